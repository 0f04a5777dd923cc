"""Measures what sweeps promise. Needs an idle machine and the study's data.

python -m scripts.benchmarks.sweep [CHECK...]
"""

import argparse
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

from sslbench.methods.configs import plain
from sslbench.study.configs import Configs
from sslbench.study.plan import FINGERPRINT, Plan
from sslbench.study.store import KEY, METRICS, Store
from sslbench.study.sweep.grid import expand

TABLES = "data=car,contraceptive,german,digits,yeast,tic_tac_toe,vowel,xd6,tokyo1,segment"


def start(folder: Path, command: str) -> psutil.Popen:
    arguments = [sys.executable, "-m", "sslbench", *command.split(), f"results_dir={folder}"]
    quiet = subprocess.DEVNULL
    return psutil.Popen(arguments, stdout=quiet, stderr=quiet, start_new_session=True)


def seconds(folder: Path, command: str) -> float:
    started = time.perf_counter()
    if start(folder, command).wait():
        raise RuntimeError(f"'{command}' failed")
    return time.perf_counter() - started


def score_gap(first: Path, second: Path) -> str:
    a, b = (pd.read_parquet(folder / "runs.parquet") for folder in (first, second))
    if not a[[*KEY, "status"]].equals(b[[*KEY, "status"]]):
        return "DIFFERENT RUNS"
    gaps = (a["auprc_macro"] - b["auprc_macro"]).abs()
    return f"the same {len(a)} runs, scores apart by {gaps.mean():.1e} (at most {gaps.max():.1e})"


def folding(root: Path) -> str:
    job = "method=sslae data=car"
    listed = seconds(root / "list", f"{job} seed=[{','.join('0123456789')}]")
    swept = seconds(root / "sweep", f"-m {job} budget=50,100,200,350,500 seed=range(10)")
    return f"list {listed:.1f} s, sweep {swept:.1f} s; {score_gap(root / 'list', root / 'sweep')}"


def workers(root: Path) -> str:
    sweep = f"-m method=sslae,random_forest {TABLES} seed=range(10) hydra.launcher.n_jobs="
    one, two = (seconds(root / n, sweep + n) for n in "12")
    return f"20 jobs: one worker {one:.1f} s, two {two:.1f} s, {one / two:.2f}×"


def resuming(root: Path) -> str:
    """Fills a folder with made-up scores under the study's real fingerprints."""
    configs, store, rng = Configs.standalone(), Store(root), np.random.default_rng(0)
    params = plain(configs.compose(["experiment=study"]).hydra.sweeper.params)
    rows = pd.DataFrame(
        Plan(expand(configs, [], params, []), store).fingerprints, columns=FINGERPRINT
    )
    found = []
    for copies in (range(1), range(1, 10)):
        for copy in copies:
            scores = {metric: rng.random(len(rows)) for metric in METRICS}
            made_up = rows.assign(seed=rows["seed"] + 10 * copy, status="ok", **scores)
            store.add(made_up.assign(created=datetime.now(UTC)).to_dict("records"))
        store.merge()
        found.append(f"{seconds(root, '-m experiment=study'):.1f} s in {len(store.read()):,} rows")
    return "the finished study is recognised in " + ", ".join(found)


def kills(root: Path) -> str:
    sweep = f"-m method=slae,random_forest {TABLES} seed=range(10)"
    calm = seconds(root / "calm", sweep)
    rng, stored = random.Random(0), []
    for kill in range(20):
        process = start(root / "killed", sweep)
        time.sleep(rng.uniform(0, calm / 4))
        with suppress(ProcessLookupError):
            (os.killpg if kill % 2 else os.kill)(process.pid, signal.SIGKILL)  # all, or the parent
        process.wait()
        stored.append(len(Store(root / "killed").read()))
    seconds(root / "killed", sweep)
    return f"stored after each kill: {stored}; {score_gap(root / 'calm', root / 'killed')}"


def interrupt(root: Path) -> str:
    # A background job ignores SIGINT, and the sweep would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    process = start(root, "-m method=sslae,catboost data=digits seed=range(10)")
    time.sleep(10)
    family = [process, *process.children(recursive=True)]
    started = time.perf_counter()
    os.killpg(process.pid, signal.SIGINT)
    _, left = psutil.wait_procs(family, timeout=30)
    waited = time.perf_counter() - started
    return f"{len(family) - len(left)} of {len(family)} processes ended in {waited:.1f} s"


def memory(root: Path) -> str:
    variants = "method.learning_rate=range(0.001,0.0505,0.001) method.epochs=2"
    process = start(root, f"-m method=sslae {TABLES} {variants} hydra.launcher.n_jobs=1")
    sizes = []
    while process.poll() is None:
        time.sleep(0.5)
        with suppress(psutil.NoSuchProcess):
            if (children := process.children(recursive=True)) and any(root.glob("*/*.parquet")):
                sizes.append(sum(p.memory_info().rss for p in (process, *children)) / 2**20)
    fifths = [round(part.max()) for part in np.array_split(np.array(sizes), 5)]
    return f"{len(Store(root).read()) // 5} jobs; peak MB in each fifth of the time: {fifths}"


def main() -> None:
    checks = {f.__name__: f for f in (folding, workers, resuming, kills, interrupt, memory)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checks", nargs="*", default=list(checks), help=", ".join(checks))
    for name in parser.parse_args().checks:
        with tempfile.TemporaryDirectory() as folder:
            print(f"{name}: {checks[name](Path(folder))}", flush=True)


if __name__ == "__main__":
    main()
