"""Whether labelled rows look like the rows to be predicted. If not, cross-validation misleads."""

from collections.abc import Mapping
from enum import Enum, auto

import numpy as np
import pandas as pd
from scipy import stats

SAMPLE_ROWS = 5000
FALSE_ALARMS = 0.01  # the significance level, Bonferroni-corrected over the columns
SMALLEST_GAP = 0.1  # between two shares of rows; many labels make smaller ones significant
COMMONEST = 20  # categories compared in each column
OTHER_UNIT = 8  # times the size and the spread


class Cause(Enum):
    """How the rows to be predicted differ in a column."""

    MORE_BLANKS = auto()
    FEWER_BLANKS = auto()
    NEW_VALUES = auto()
    SCALE = auto()
    PAST = auto()  # the range of the labelled rows
    BEFORE = auto()
    SHARES = auto()  # the same values, but not as often


def sample_of(rows: np.ndarray, groups: np.ndarray | None, seed: int) -> np.ndarray:
    """Positions in `rows`: one for each group, as the tests take their rows to be independent."""
    order = np.random.default_rng(seed).permutation(len(rows))
    if groups is not None:
        order = order[~pd.Index(groups[rows[order]]).duplicated()]
    return order[:SAMPLE_ROWS]


def differing(
    labeled: Mapping[str, pd.Series], others: Mapping[str, pd.Series]
) -> dict[str, Cause]:
    """The columns that are distributed differently, the largest gap first."""
    names = list(labeled.keys())
    tests = {name: _compare(labeled[name], others[name]) for name in names}
    found = [
        n for n, (gap, p) in tests.items() if gap >= SMALLEST_GAP and p < FALSE_ALARMS / len(names)
    ]
    found.sort(key=lambda name: -tests[name][0])
    return {name: _cause(labeled[name], others[name], tests[name][0]) for name in found}


def _compare(ours: pd.Series, theirs: pd.Series) -> tuple[float, float]:
    """The largest gap between shares of rows, and its p-value."""
    if isinstance(ours.dtype, pd.CategoricalDtype):
        counts = pd.DataFrame({"ours": _counts(ours), "theirs": _counts(theirs)}).fillna(0)
        counts = counts.loc[counts.sum(axis=1).nlargest(COMMONEST).index].astype(int)
        mine, both = counts["ours"].to_numpy(), counts.sum(axis=1).to_numpy()
        draws = len(ours) + len(theirs), both, len(ours)
        tail = np.minimum(stats.hypergeom.cdf(mine, *draws), stats.hypergeom.sf(mine - 1, *draws))
        gaps = np.abs(mine / len(ours) - (both - mine) / len(theirs))
        return float(gaps.max()), float(2 * len(counts) * tail.min())
    # Missing cells count as the lowest value, so that a difference in their number shows too.
    result = stats.ks_2samp(ours.fillna(-np.inf), theirs.fillna(-np.inf), method="asymp")
    return float(result.statistic), float(result.pvalue)


def _cause(ours: pd.Series, theirs: pd.Series, gap: float) -> Cause:
    """The first one that explains most of the gap."""
    is_nominal = isinstance(ours.dtype, pd.CategoricalDtype)
    if is_nominal:
        ours, theirs = (values.astype("str").replace("", None) for values in (ours, theirs))
    if abs(more_blanks := theirs.isna().mean() - ours.isna().mean()) > gap * 2 / 3:
        return Cause.MORE_BLANKS if more_blanks > 0 else Cause.FEWER_BLANKS
    ours, theirs = ours.dropna(), theirs.dropna()
    if is_nominal:
        by_chance = (ours.value_counts() == 1).sum() / len(ours)  # Good and Turing's estimate
        is_new = (~theirs.isin(ours)).mean() - by_chance > max(gap, 0.5) * 2 / 3
        return Cause.NEW_VALUES if is_new else Cause.SHARES
    sizes = np.array([[v.abs().median(), stats.iqr(v)] for v in (ours, theirs)], float)
    if (sizes > OTHER_UNIT * sizes[::-1]).all(1).any() and sizes.all():
        return Cause.SCALE
    # Of the labelled rows, a few may be late by a slip.
    low, high = ours.quantile([0.02, 0.98])
    if (theirs > high).mean() > max(gap * 2 / 3, 0.5):
        return Cause.PAST
    return Cause.BEFORE if (theirs < low).mean() > max(gap * 2 / 3, 0.5) else Cause.SHARES


def _counts(values: pd.Series) -> pd.Series:
    return values.astype("str").value_counts()
