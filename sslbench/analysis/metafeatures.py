"""Numbers that describe a table, measured with pymfe as in the paper's appendix D.4."""

import warnings

import numpy as np
import pandas as pd

from sslbench.data.table import UNLABELED, Table

PAPER_SIX = {
    "can_cor.min": "the weakest canonical correlation between features and classes",
    "f4.min": "the share of rows that no feature separates, in the easiest pair of classes",
    "nre": "the entropy of the classes: high means more classes or more even ones",
    "w_lambda": "Wilks' lambda: the share of variance that the classes leave unexplained",
    "iq_range.min": "the smallest interquartile range of a standardised feature",
    "freq_class.mean": "one over the number of classes",
}
GROUPS = ("general", "statistical", "landmarking", "clustering", "concept", "complexity")
# These take time in proportion to the rows, so they can see all of a study's table.
LINEAR_GROUPS = ("general", "statistical")
LINEAR_MEASURES = ("nre", "f1", "f2", "f3", "f4", "c1", "c2", "t2", "t3", "t4")
MOST_ROWS = 30_000
# The rest compare every pair of rows, or cross-validate a model.
SAMPLED_ROWS = 1_000


def measure(table: Table) -> dict[str, float]:
    """Every metafeature of the paper's six groups; NaN where one is undefined."""
    from pymfe.mfe import MFE  # takes a second, and small reports never need it
    from sklearn.utils import resample

    cells, nominal = _prepare(table.features[table.labels != UNLABELED])
    labels = table.labels[table.labels != UNLABELED]
    linear = {*MFE.valid_metafeatures(LINEAR_GROUPS), *LINEAR_MEASURES}
    costly = {*MFE.valid_metafeatures(GROUPS)} - linear
    measured: dict[str, float] = {}
    for names, most_rows, shared_work in (
        (linear, MOST_ROWS, list(LINEAR_GROUPS)),
        (costly, SAMPLED_ROWS, "all"),
    ):
        rows = np.arange(len(labels))
        if len(rows) > most_rows:
            rows = resample(
                rows, n_samples=most_rows, replace=False, stratify=labels, random_state=0
            )
        with warnings.catch_warnings(action="ignore"):
            extractor = MFE(GROUPS, sorted(names), summary=["min", "max", "mean"], random_state=0)
            extractor.fit(
                cells[rows],
                labels[rows],
                cat_cols=nominal or None,
                transform_num=False,
                transform_cat="one-hot-full" if len(nominal) == cells.shape[1] else None,
                precomp_groups=shared_work,
                suppress_warnings=True,
            )
            measured.update(zip(*extractor.extract(suppress_warnings=True), strict=True))
    return {name: float(np.real(value)) for name, value in measured.items()}


def _prepare(features: pd.DataFrame) -> tuple[np.ndarray, list[int]]:
    """Standardised numbers and category codes without gaps, and the positions of the codes."""
    columns: list[pd.Series] = []
    nominal = []
    for _, column in features.items():
        if column.nunique() < 2:
            continue  # it would make every correlation undefined
        if isinstance(column.dtype, pd.CategoricalDtype):
            nominal.append(len(columns))
            columns.append(column.fillna(column.mode()[0]).cat.codes)
        else:
            numbers = column.astype(float).fillna(column.mean())
            columns.append((numbers - numbers.mean()) / numbers.std(ddof=0))
    return np.column_stack(columns).astype(float), nominal
