"""`sslbench predict`: label a user's table, and say how far to trust the labels."""

import argparse
import os
from dataclasses import fields
from pathlib import Path

from sslbench.data.files.options import DATE_ORDERS, DECIMAL_MARKS, MISSING_LABELS, Options

DEFAULT_METHOD = "blend"


def main(arguments: list[str]) -> int:
    given = _parser().parse_args(arguments)
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # the folds already run in parallel
    _label(given)
    return 0


def _label(given: argparse.Namespace) -> None:
    # These take seconds to import, which `--help` should not wait for.
    from sslbench.cli import prediction_report as report
    from sslbench.data.files import output
    from sslbench.data.files.formats import read_sheet
    from sslbench.data.files.kinds import Kind
    from sslbench.data.files.user_table import UserTable
    from sslbench.labeling.new_rows import read_new_rows
    from sslbench.labeling.prediction import predict
    from sslbench.study.configs import Configs, run_ids

    keys = [field.name for field in fields(Options) if field.name in given]
    options = Options.from_settings({key: getattr(given, key) for key in keys}, Options.syntax)
    [(_, seed)] = run_ids(1, given.seed)
    configs = Configs.standalone(given.config_dir)
    method = configs.method(given.method)
    sheet = read_sheet(given.file, [options.target], options)
    known, new_rows = UserTable(sheet, options), None
    locale = known.locale
    if given.apply:
        sheet = read_sheet(given.apply, list(known.columns), options)
        new_rows, locale = read_new_rows(known, sheet)
    out = given.out or output.default_output(sheet.path)
    inputs = [given.file, sheet.path]
    output.check_output(out, inputs)
    table = known.table
    report.show_reading(known.account(), table, method, seed)

    control = configs.control(method)
    prediction = predict(table, method, control, new_rows, seed)
    decimal = locale.defaults.get(Kind.NUMBER)
    added = output.write_output(
        out, inputs, sheet, table.classes, prediction.probabilities, decimal
    )
    report.show_quality(prediction, table.classes)
    report.show_gain(prediction, table, method, control, configs)
    report.show_resemblance(prediction, given.apply)
    report.show_output(out, added, prediction, table, given.apply is None)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="sslbench predict",
        description="Learn from a table's labelled and unlabelled rows, and write it again with a "
        "prediction for every row.",
    )
    add = parser.add_argument
    add("file", metavar="FILE", type=Path, help="CSV or other text, a workbook, parquet or ARFF")
    add("--target", metavar="COLUMN", required=True, help="the class column; blank is unlabelled")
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
    add("--encoding", metavar="NAME", help="such as cp1252 or utf-16 (default: utf-8)")
    add("--sheet", metavar="NAME", help="of a workbook (default: the one with the target)")
    add("--decimal", choices=DECIMAL_MARKS, help="if the file does not show how to read 1.234")
    add("--dates", choices=DATE_ORDERS, help="if the file does not show how to read 01/02/2024")
    return parser
