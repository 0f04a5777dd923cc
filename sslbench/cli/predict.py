"""`sslbench predict`: label a user's table, and say how far to trust the labels."""

import argparse
import os
from contextlib import suppress
from pathlib import Path

from sslbench.data.files.options import DATE_ORDERS, DECIMAL_MARKS, MISSING_LABELS

DEFAULT_METHOD = "blend"


def main(arguments: list[str]) -> int:
    parser = _parser()
    given = parser.parse_args(arguments)
    if given.apply and given.next is not None:
        parser.error("--next picks rows of FILE, so it does not go with --apply")
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # the folds already run in parallel
    from sslbench.cli.prediction_round import run  # takes seconds, which `--help` should not

    run(given)
    return 0


def _share(text: str) -> float:
    with suppress(ValueError):
        share = float(text.replace(",", ".").removesuffix("%")) / (100 if "%" in text else 1)
        if 0 < share < 1:
            return share
    raise argparse.ArgumentTypeError(f"give a share above 0 and below 1, such as 0.95, not {text}")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="sslbench predict",
        description="Learn from a table's labelled and unlabelled rows, and write it again with a "
        "prediction for every row.",
    )
    add = parser.add_argument
    add("file", metavar="FILE", type=Path, help="CSV or other text, a workbook, parquet or ARFF")
    add("--target", metavar="COLUMN", required=True, help="the class column; blank is unlabelled")
    add("--next", metavar="N", type=int, help="number the N rows to label next; needs no label yet")
    add(
        "--accept",
        metavar="SHARE",
        type=_share,
        help="mark the predictions that are right at least this often, such as 0.95",
    )
    add("--apply", metavar="NEW", type=Path, help="label this file instead; columns match by name")
    add(
        "--out",
        metavar="FILE",
        type=Path,
        help=".csv, .tsv or .parquet (default: <name>.predicted.csv)",
    )
    add("--method", metavar="NAME", default=DEFAULT_METHOD, help="(default: %(default)s)")
    add("--config-dir", metavar="DIR", type=Path, help="a folder with your own method/NAME.yaml")
    add("--seed", metavar="N", type=int, default=0, help="(default: %(default)s)")

    add = parser.add_argument_group("reading the file").add_argument
    add(
        "--unlabeled",
        metavar="MARK",
        nargs="+",
        action="extend",
        help="what marks an unlabelled row besides a blank; '' for nothing else "
        f"(default: {' '.join(MISSING_LABELS)})",
    )
    add(
        "--no-header",
        dest="header",
        action="store_false",
        help="the first row is data; name columns by their number from 1, or 'last'",
    )
    add("--group", metavar="COLUMN", help="rows that share it, as a customer's, stay in one fold")
    for name, meaning in (
        ("--drop", "columns not to learn from"),
        ("--categorical", "columns whose numbers are categories"),
        ("--numeric", "columns of numbers that were taken for categories or identifiers"),
    ):
        add(name, metavar="COLUMN", nargs="+", action="extend", help=meaning)
    add(
        "--text-model",
        metavar="NAME",
        help="encode text with this sentence-embedding model, from the Hugging Face hub or a "
        "folder; needs sslbench[text] (default: n-grams)",
    )
    add("--encoding", metavar="NAME", help="such as cp1252 or utf-16 (default: utf-8)")
    add("--sheet", metavar="NAME", help="of a workbook (default: the one with the target)")
    add("--decimal", choices=DECIMAL_MARKS, help="if the file does not show how to read 1.234")
    add("--dates", choices=DATE_ORDERS, help="if the file does not show how to read 01/02/2024")
    return parser
