"""`sslbench report`: turn a results folder into one page, with its tables and figures."""

import argparse
import gc
import textwrap
from pathlib import Path

import pandas as pd

from sslbench.errors import UserError
from sslbench.paths import REFERENCE_DIR
from sslbench.study.store import METRICS, Store


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="sslbench report", description="Write DIR/report/index.html from the runs in DIR."
    )
    parser.add_argument("folder", metavar="DIR", nargs="?", type=Path, default=Path("results"))
    parser.add_argument(
        "--with-reference",
        action="store_true",
        help="rank the runs among those that ship with sslbench; without runs, report on those",
    )
    parser.add_argument(
        "--metric",
        metavar="NAME",
        default=METRICS[0],
        help=f"{', '.join(METRICS)} (default: the first); from kept predictions also mcc, brier, "
        "ece, or the dotted name of a function of (truth, probabilities)",
    )
    parser.add_argument(
        "--methods",
        metavar="A,B",
        default="",
        help="narrow every table, test and figure to these methods",
    )
    parser.add_argument(
        "--against",
        metavar="METHOD",
        help="compare every method with this one (default: your own, else the best)",
    )
    parser.add_argument(
        "--pair",
        nargs=2,
        metavar=("METHOD", "RIVAL"),
        help="ask when METHOD beats RIVAL (default: your own and the best other, else sslae slae)",
    )
    parser.add_argument(
        "--protocol",
        metavar="NAME",
        help="report on this protocol (default: the one with most runs)",
    )
    parser.add_argument(
        "--config-dir",
        metavar="DIR",
        type=Path,
        help="a folder with your own method/NAME.yaml, to set each method against its control",
    )
    options = parser.parse_args(arguments)
    runs = Store(options.folder).read(compact=True)
    if runs.empty and not options.with_reference:
        raise UserError(
            f"There are no runs in {options.folder}. Name a results folder, or make some first: "
            "python -m sslbench method=sslae data=abalone"
        )

    gc.disable()  # it would take a tenth of the time, and free little
    try:
        return _report(options, runs)
    finally:
        gc.enable()


def _report(options: argparse.Namespace, runs: pd.DataFrame) -> int:
    # These take seconds to import, which `--help` and a typo should not wait for.
    from sslbench.analysis import evidence, metrics, report

    page, summary = report.write_report(
        evidence.Evidence(
            options.folder,
            runs,
            metrics.metric_named(options.metric, options.config_dir),
            options.protocol,
            options.against,
            options.pair and tuple(options.pair),
            Store(REFERENCE_DIR).read(compact=True) if options.with_reference else None,
            options.config_dir,
            _names(options.methods),
        )
    )
    answers = [f"{a.question} {a.verdict}. {a.reason}" for a in summary.answers]
    score = f"The score is {summary.terms['score']}."
    for text in (f"{summary.scope} {score}", *answers, *summary.notices):
        print(textwrap.fill(text, 100, break_on_hyphens=False), end="\n\n")
    print(f"Report: {page}")
    return 0


def _names(text: str) -> list[str]:
    """Split at the commas that lie outside a variant's brackets."""
    names: list[str] = []
    for piece in text.split(","):
        is_open = names and names[-1].count("[") > names[-1].count("]")
        names.append(f"{names.pop()},{piece}" if is_open else piece)
    return [name.strip() for name in names if name.strip()]
