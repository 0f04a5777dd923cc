"""`sslbench report`: turn a results folder into one page, with its tables and figures."""

import argparse
import textwrap
from pathlib import Path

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
        help=f"{', '.join(METRICS)} (default: the first)",
    )
    parser.add_argument(
        "--against",
        metavar="METHOD",
        help="compare every method with this one (default: sslae, else the best)",
    )
    parser.add_argument(
        "--pair",
        nargs=2,
        metavar=("METHOD", "RIVAL"),
        help="ask when METHOD beats RIVAL (default: sslae slae)",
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
    if options.metric not in METRICS:
        raise UserError(f"Unknown metric '{options.metric}'. Choose from {', '.join(METRICS)}.")
    runs = Store(options.folder).read()
    if runs.empty and not options.with_reference:
        raise UserError(
            f"There are no runs in {options.folder}. Name a results folder, or make some first: "
            "python -m sslbench method=sslae data=abalone"
        )

    # These take seconds to import, which `--help` and a typo should not wait for.
    from sslbench.analysis import comparison, evidence, report

    page, findings = report.write_report(
        evidence.Evidence(
            options.folder,
            runs,
            comparison.METRICS[options.metric],
            options.protocol,
            options.against,
            options.pair and tuple(options.pair),
            Store(REFERENCE_DIR).read() if options.with_reference else None,
            options.config_dir,
        )
    )
    for finding in findings:
        print(textwrap.fill(finding, 100, initial_indent="- ", subsequent_indent="  "))
    print(f"\nReport: {page}")
    return 0
