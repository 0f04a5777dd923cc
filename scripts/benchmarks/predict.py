"""Times `sslbench predict` on made-up CSV files of 30 columns with 200 labels."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from string import ascii_lowercase

N_LABELS = 200


def write_table(path: Path, n_rows: int, n_classes: int, n_words: int) -> None:
    """24 columns of numbers, 4 of categories, a date, an identifier and perhaps free text."""
    import numpy as np
    import pandas as pd
    import pyarrow as pa
    from pyarrow import csv
    from sklearn.datasets import make_classification

    rng = np.random.default_rng(0)
    x, y = make_classification(n_rows, 24, n_informative=10, n_classes=n_classes, random_state=0)
    frame = pd.DataFrame(x.round(4)).add_prefix("x")
    for number in range(4):
        frame[f"c{number}"] = rng.choice(list("abcdefgh"), n_rows)
    frame["day"] = (np.datetime64("2020-01-01") + rng.integers(0, 1500, n_rows)).astype(str)
    frame["record"] = [f"R{row}" for row in range(n_rows)]
    if n_words:
        words = ["".join(word) for word in rng.choice(list(ascii_lowercase), (5000, 6))]
        drawn = np.take(words, rng.zipf(1.3, (n_rows, n_words)) % len(words))
        frame["note"] = [" ".join(row) for row in drawn]
    frame["label"] = np.where(np.arange(n_rows) < N_LABELS, y.astype(str), "")
    csv.write_csv(pa.table(frame), path, csv.WriteOptions(quoting_style="none"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to predict.")
    parser.add_argument("--rows", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--classes", type=int, default=2)
    parser.add_argument("--words", type=int, default=0, help="of free text in each row")
    given, rest = parser.parse_known_args()
    for n_rows in given.rows:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "table.csv"
            # A child's peak memory starts at its parent's, so this process must stay small.
            with ProcessPoolExecutor(1) as pool:
                pool.submit(write_table, path, n_rows, given.classes, given.words).result()
            command = [sys.executable, "-m", "sslbench", "predict", str(path), "--target", "label"]
            command += ["--categorical", "label"]
            started = time.perf_counter()
            process = subprocess.Popen([*command, *rest], stdout=subprocess.DEVNULL)
            _, status, used = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"predict failed on {n_rows:,} rows")
        print(
            f"{n_rows:>9,} rows: {time.perf_counter() - started:5.1f} s wall, "
            f"{used.ru_utime + used.ru_stime:5.1f} s CPU, {used.ru_maxrss / 2**20:.2f} GB",
            flush=True,
        )


if __name__ == "__main__":
    main()
