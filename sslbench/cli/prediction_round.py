"""One round of `predict`: read the file, fit, write the output, and say what was found."""

import argparse
from dataclasses import fields, replace
from pathlib import Path

import numpy as np

from sslbench.cli import prediction_report as report
from sslbench.cli.prediction_warnings import show_warnings
from sslbench.data.files import output
from sslbench.data.files import own_columns as own
from sslbench.data.files.formats import read_sheet
from sslbench.data.files.kinds import Kind
from sslbench.data.files.options import Options
from sslbench.data.files.sheet import Sheet
from sslbench.data.files.user_table import UserTable
from sslbench.data.table import UNLABELED
from sslbench.errors import suggestion
from sslbench.labeling.acceptance import acceptance
from sslbench.labeling.new_rows import read_new_rows
from sslbench.labeling.next_rows import check_next, next_rows
from sslbench.labeling.prediction import predict
from sslbench.study.configs import Configs, run_ids


def run(given: argparse.Namespace) -> None:
    keys = [field.name for field in fields(Options) if field.name in given]
    options = Options.from_settings({key: getattr(given, key) for key in keys}, Options.syntax)
    [(_, seed)] = run_ids(1, given.seed)
    configs = Configs.standalone(given.config_dir)
    method = configs.method(given.method)
    wants_next = given.next is not None
    sheet, options = _read(given.file, options, wants_next)
    known, new_rows = UserTable(sheet, options, needs_classes=not wants_next), None
    locale = known.locale
    if given.apply:
        sheet = read_sheet(given.apply, list(known.columns), options)
        new_rows, locale = read_new_rows(known, sheet)
    table = known.table
    if wants_next:
        check_next(table, given.next)
    out = given.out or output.default_output(sheet.path)
    inputs = [given.file, sheet.path]
    output.check_output(out, inputs)
    report.show_reading(known.account(), table, method, seed)

    control = configs.control(method)
    prediction = accepted = proposed = None
    columns = {}
    if len(table.classes) > 1:
        sources = own.read_sources(known.sheet.data())
        prediction = predict(table, method, control, new_rows, seed, sources)
        accepted = acceptance(prediction, given.accept) if given.accept else None
        marks = None if accepted is None else accepted.rows
        columns = own.prediction_columns(table.classes, prediction.probabilities, marks)
    sources = own.read_sources(sheet.data())
    if wants_next:
        model = None if prediction is None else prediction.model.predict_proba
        proposed = next_rows(table, model, given.next, seed)
        sources = np.where(table.labels == UNLABELED, own.Source.USER, sources)
        sources[proposed.rows] = np.where(proposed.is_random, own.Source.RANDOM, own.Source.CHOSEN)
    columns = own.labeling_columns(sources, None if proposed is None else proposed.rows) | columns
    added = output.write_output(out, inputs, sheet, columns, locale.defaults.get(Kind.NUMBER))

    if prediction is None:
        report.say("Nothing is predicted until two classes have a label.")
    else:
        report.show_quality(prediction, table, method, given.apply)
        report.show_gain(prediction, table, method, control, configs)
        show_warnings(prediction, known, given.apply)
        if accepted is not None:
            report.show_acceptance(accepted, given.accept, prediction)
    report.show_output(out, added, known.target, proposed)


def _read(path: Path, options: Options, may_lack_target: bool) -> tuple[Sheet, Options]:
    sheet = read_sheet(path, [options.target], options)
    if not options.header and own.is_output_header(sheet.cells.iloc[0]):
        return _read(path, replace(options, header=True), may_lack_target)
    is_typo = bool(suggestion(options.target, sheet.names, cutoff=0.8))
    if may_lack_target and sheet.find(options.target) is None and not is_typo:
        sheet.add_column(options.target.strip())
    return sheet, options
