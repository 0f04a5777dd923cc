"""Sets two ways to compute the same runs side by side: their CPU seconds and their scores.

    python -m scripts.benchmarks.engine tuning lambda module precision

Each side is a whole command, with its imports. Both run at once, so they meet the same load.
"""

import argparse
import os
import sys
from pathlib import Path
from subprocess import DEVNULL, Popen
from tempfile import TemporaryDirectory

import pandas as pd

from scripts.benchmarks.release import ROOT, unpack_release
from scripts.benchmarks.tables import DRAWN, EVERY_OTHER
from sslbench.cli.console import say, show_table

TABLES = f"data={','.join(EVERY_OTHER)}"
SWEEP = "-m hydra.launcher.n_jobs=1"
MODULE = f"--config-dir={Path(__file__).parent / 'plain'} method=sslae_module"
RELEASE = ""  # the same command in 0.4.0

# What both commands share; what the baseline adds; what the other side adds.
COMPARISONS = {
    "module": (f"{SWEEP} {TABLES} budget=200 seed=range(10)", MODULE, "method=sslae"),
    "precision": (
        f"{SWEEP} method=ft_transformer data=car,contraceptive,german budget=200 seed=range(5)",
        "trainer.precision=32-true",
        "trainer.precision=bf16-mixed",
    ),
    "tuning": (
        f"method=sslae data={DRAWN[0]} tune=true budget=200 seed=[0,1,2,3,4,5,6,7,8,9]",
        RELEASE,
        "",
    ),
    "lambda": (f"{SWEEP} experiment=lambda {TABLES}", RELEASE, ""),
}


def compare(name: str) -> None:
    shared, *sides = COMPARISONS[name]
    with TemporaryDirectory() as scratch:
        homes = [unpack_release(Path(scratch, "release")) if sides[0] == RELEASE else ROOT, ROOT]
        folders = [Path(scratch, side) for side in ("baseline", "other")]
        commands = [
            Popen(
                [sys.executable, "-m", "sslbench", *f"{shared} {own}".split(), f"results_dir={to}"],
                cwd=home,
                env=os.environ | {"PYTHONPATH": str(home)},
                stdout=DEVNULL,
            )
            for own, home, to in zip(sides, homes, folders, strict=True)
        ]
        seconds = [cpu_seconds(command) for command in commands]
        baseline, other = (pd.read_parquet(folder / "runs.parquet") for folder in folders)
    say(f"{name}: {seconds[0]:.0f} s against {seconds[1]:.0f} s, {seconds[0] / seconds[1]:.2f}×")
    # Both files are sorted by run.
    scores = 100 * pd.DataFrame(
        {"baseline": baseline["auprc_macro"], "other": other["auprc_macro"]}
    )
    scores["lead"] = scores["other"] - scores["baseline"]
    rows = [
        [str(data), *(f"{value:.2f}" for value in (*runs.mean(), runs["lead"].sem()))]
        for data, runs in [*scores.groupby(baseline["data"]), ("all", scores)]
    ]
    show_table(["auprc_macro", "baseline", "other", "lead", "standard error"], rows)


def cpu_seconds(command: Popen) -> float:
    _, status, usage = os.wait4(command.pid, 0)
    command.returncode = os.waitstatus_to_exitcode(status)
    if command.returncode:
        raise SystemExit(f"{command.args!r} failed.")
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("comparisons", nargs="+", choices=COMPARISONS)
    for name in parser.parse_args().comparisons:
        compare(name)


if __name__ == "__main__":
    main()
