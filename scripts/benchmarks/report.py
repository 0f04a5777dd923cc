"""Time the report, and what keeping the predictions adds to SSLAE's grid.

python -m scripts.benchmarks.report
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from pyarrow.parquet import read_metadata

from scripts.benchmarks.release import ROOT, unpack_release
from sslbench.analysis.datasets import design_half
from sslbench.paths import REFERENCE_DIR
from sslbench.study.predictions import PredictionFiles
from sslbench.study.store import Store

BUNDLED = "abalone,car,contraceptive,german,wine_quality_white,digits"


def cpu_seconds(*arguments: str | Path, checkout: Path = ROOT) -> float:
    """Of one command on one thread, with its start-up."""
    threads = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [sys.executable, "-m", "sslbench", *map(str, arguments)]
    environment = os.environ | threads | {"PYTHONPATH": str(checkout)}
    subprocess.run(command, cwd=checkout, env=environment, check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def time_reports(scratch: Path) -> None:
    for name, checkout in ("This version", ROOT), ("0.4.0", unpack_release(scratch / "release")):
        seconds = cpu_seconds("report", scratch / "empty", "--with-reference", checkout=checkout)
        n_runs = read_metadata(checkout / "results/reference/runs.parquet").num_rows
        print(f"{name}, on its reference of {n_runs:,} runs: {seconds:.1f} s")
    # The reference's runs of one method stand in for a user's.
    runs = Store(REFERENCE_DIR).read().query("method == 'mlp' and protocol == 'paper' and seed < 3")
    for datasets in (BUNDLED.split(","), design_half()):
        own = runs[runs["data"].isin(datasets)].assign(method="mine")
        folder = scratch / str(len(datasets))
        folder.mkdir()
        own.to_parquet(Store(folder).path)
        seconds = cpu_seconds("report", folder, "--with-reference", "--methods=mine,blend,catboost")
        print(f"One's own method on {own['data'].nunique()} datasets, --methods: {seconds:.1f} s")


def time_predictions(scratch: Path) -> None:
    """Two sweeps differ by more than this takes, so the same writing is timed on its own."""
    store, copy = Store(scratch / "grid"), PredictionFiles(scratch / "copy")
    grid = "method=sslae", f"data={BUNDLED}", "seed=range(10)", "hydra.launcher.n_jobs=1"
    sweep = cpu_seconds("-m", *grid, f"results_dir={store.folder}")
    runs = store.read()
    rows = [runs.loc[i].to_dict() | {"predictions": p} for i, p in store.predictions.read(runs)]
    start = time.process_time()
    for row in rows:  # a file for each run is the worst case
        copy.add([row])
    copy.prune(rows)
    seconds = time.process_time() - start
    size = sum(path.stat().st_size for path in store.predictions.folder.rglob("*.parquet"))
    numbers = sum(row["predictions"].probabilities.size for row in rows)
    print(f"{len(rows)} runs of SSLAE: {sweep:.1f} s, {seconds / sweep:.1%} of it for predictions")
    print(f"These take {size / 1e6:.1f} MB, or {size / numbers:.1f} bytes for each probability")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        time_reports(Path(scratch))
        time_predictions(Path(scratch))


if __name__ == "__main__":
    main()
