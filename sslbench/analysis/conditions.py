"""What each condition of a protocol, such as wrong labels, does to a method and its control."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from sslbench.analysis.comparison import Comparison
from sslbench.analysis.pool import Pool
from sslbench.analysis.statistics import Estimate
from sslbench.data.protocol import IDEAL

# Foreign rows leave fewer classes to learn, so no share of them compares with none.
BASELINES = {key: str(level) for key, level in IDEAL.items()} | {"foreign_rows": "0.01"}


class Effect(NamedTuple):
    method: str
    level: str
    gain: Estimate  # the method's lead over its control
    shift: Estimate  # that gain, minus the baseline's
    change: Estimate  # the control's lead over itself at the baseline
    comparison: Comparison


def levels(pool: Pool, protocol: str, key: str) -> dict[str, str]:
    """The protocol of each level that has run and changes this key alone, with the baseline."""
    found = {new[key]: name for name, new in pool.conditions(protocol).items() if [*new] == [key]}
    if found and key != "foreign_rows":
        found[BASELINES[key]] = protocol
    if key == "labels":
        return dict(sorted(found.items(), key=lambda item: (item[0] != BASELINES[key], item[0])))
    return dict(sorted(found.items(), key=lambda item: float(item[0].replace("all", "inf"))))


def effects(pool: Pool, protocol: str, key: str) -> list[Effect]:
    """By method and level. The baseline counts only on the runs that another level has."""
    protocols = levels(pool, protocol, key)
    changed = [name for name in protocols.values() if name != protocol]
    pairs = {m: control for name in changed for m, control in pool.controls(name).items()}
    ran = {method for name in changed for method in pool.scores(name)}
    pairs |= dict.fromkeys(ran - {*pairs, *pairs.values()}, "")
    return [e for pair in sorted(pairs.items()) for e in _effects(pool, protocols, key, *pair)]


def _effects(
    pool: Pool, protocols: dict[str, str], key: str, method: str, control: str
) -> Iterator[Effect]:
    """A method without a control stands in for it, and has no gain."""
    names = [method, control or method]
    scores = {
        level: pool.scores(name, also=names).reindex(columns=names).dropna()
        for level, name in protocols.items()
    }
    baseline = scores.pop(BASELINES[key], None)
    if baseline is not None:
        if scores:
            baseline = baseline[baseline.index.isin(pd.concat(scores.values()).index)]
        scores[BASELINES[key]] = baseline

    def paired(index: pd.Index, new: np.ndarray, old: np.ndarray) -> Comparison:
        return Comparison(pd.DataFrame({"new": new, "old": old}, index), pool.metric).complete()

    for level in (level for level in protocols if len(scores[level])):
        index, (with_rows, without) = scores[level].index, scores[level].to_numpy().T
        pair, shift, change = paired(index, with_rows, without), Estimate(), Estimate()
        if baseline is not None and level != BASELINES[key]:
            was_with, was_without = baseline.reindex(index).to_numpy().T
            change = paired(index, without, was_without).lead("new", "old")
            shift = paired(index, with_rows - without, was_with - was_without).lead("new", "old")
        gains = (pair.lead("new", "old"), shift) if control else (Estimate(), Estimate())
        yield Effect(method, level, *gains, change, pair)
