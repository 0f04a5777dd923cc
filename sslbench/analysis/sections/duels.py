"""Each method against the baseline: leads, Bayesian tests, and wins and losses."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pandas as pd

from sslbench.analysis.comparison import Comparison
from sslbench.analysis.document import Beside, Column, Plot, ReportTable, Section, Tabs
from sslbench.analysis.evidence import Evidence
from sslbench.analysis.plots import scores as plots
from sslbench.analysis.sections.columns import INTERVALS, coverage_columns, lead_columns
from sslbench.analysis.statistics import ROPE, Verdict, signed_rank_test, wins_ties_losses
from sslbench.wording import budget_name, count, first_and_last, listing

CREDIBLE = 0.95


@dataclass
class Duel:
    """Two methods on all the runs that they share, whatever a third one lacks."""

    method: str
    rival: str
    comparison: Comparison

    @cached_property
    def leads(self) -> dict[float, np.ndarray]:
        return self.comparison.leads(self.method, self.rival)

    @cached_property
    def verdicts(self) -> pd.DataFrame:
        return self.by_budget(signed_rank_test, Verdict._fields)

    def by_budget(
        self, measure: Callable[[np.ndarray], tuple], names: Sequence[str]
    ) -> pd.DataFrame:
        return pd.DataFrame(map(measure, self.leads.values()), list(self.leads), list(names))


def duels_of(evidence: Evidence, pairs: Sequence[tuple[str, str]]) -> list[Duel]:
    duels = [Duel(method, rival, evidence.compare(method, rival)) for method, rival in pairs]
    return [duel for duel in duels if duel.comparison]


def _panel(frames: Sequence[pd.DataFrame]) -> dict[float, pd.DataFrame]:
    """From a frame of budgets for each duel to a frame of duels for each budget."""
    stacked = pd.concat(frames, keys=range(len(frames)))
    return {
        budget: part.droplevel(1).reindex(range(len(frames)))
        for budget, part in stacked.groupby(level=1)
    }


def _table(
    evidence: Evidence, name: str, title: str, about: str, duels: Sequence[Duel], body: list[Column]
) -> ReportTable:
    columns = [Column("method", (duel.method for duel in duels))]
    if len({duel.rival for duel in duels}) > 1:
        columns.append(Column("against", (_rival(duel) for duel in duels)))
    note = f"{about} Each row covers the runs that its two methods share."
    if alone := [duel.method for duel in duels if len(duel.comparison.datasets) == 1]:
        note += (
            f" With one dataset ({listing(alone)}) the comparison is over seeds, "
            "and says nothing about other datasets."
        )
    names = dict.fromkeys(name for duel in duels for name in (duel.method, duel.rival))
    columns += [*body, *coverage_columns([duel.comparison for duel in duels])]
    return ReportTable(name, title, f"{note} {evidence.failures(names)}", columns)


def _rival(duel: Duel) -> str:
    """A variant of the method itself is known by its changes."""
    is_variant = duel.rival.startswith(f"{duel.method}[")
    return duel.rival.removeprefix(duel.method) if is_variant else duel.rival


def bayesian_table(evidence: Evidence, name: str, title: str, duels: Sequence[Duel]) -> ReportTable:
    columns = [
        Column(outcome, chances, ".3f", f"{budget_name(budget)} labels", bold=chances >= CREDIBLE)
        for budget, verdicts in _panel([duel.verdicts for duel in duels]).items()
        for outcome, chances in verdicts.rename(columns={"equivalent": "same"}).items()
    ]
    about = (
        "The probability that the method is better, practically the same "
        f"(within {ROPE} of {evidence.metric.title}), or worse, by the Bayesian signed-rank test. "
        f"Bold from {CREDIBLE}. A test needs at least two datasets or seeds."
    )
    return _table(evidence, name, title, about, duels, columns)


def lead_table(evidence: Evidence, name: str, title: str, duels: Sequence[Duel]) -> ReportTable:
    columns = lead_columns([duel.comparison for duel in duels], evidence.metric)
    about = (
        f"Mean difference in {evidence.metric.label}; positive if the method is better. {INTERVALS}"
    )
    return _table(evidence, name, title, about, duels, columns)


def against_baseline(evidence: Evidence) -> Section:
    baseline = evidence.baseline
    section = Section("against", f"Against {baseline}")
    duels = duels_of(evidence, [(rival, baseline) for rival in evidence.rivals])
    if not duels:
        text = f"No other method shares a run with {baseline}."
        section.blocks = [evidence.advice(text, "experiment=quick")]
        return section

    outcomes = _panel([d.by_budget(wins_ties_losses, ["won", "tied", "lost"]) for d in duels])
    about = f"Datasets won, tied (within {ROPE} of {evidence.metric.title}) and lost."
    counts = [
        Column(
            outcome,
            numbers,
            ".0f",
            f"{budget_name(budget)} labels",
            sign=-1 if outcome == "lost" else 1,
        )
        for budget, frame in outcomes.items()
        for outcome, numbers in frame.items()
    ]
    title = f"Wins and losses against {baseline}"
    wins = _table(evidence, "wins_and_losses", title, about, duels, counts)
    names = [duel.method for duel in duels]
    draw = partial(plots.wins_and_losses, {b: f.set_axis(names) for b, f in outcomes.items()})
    section.blocks = [
        Tabs(
            {
                "Lead": [lead_table(evidence, "leads", f"Lead over {baseline}", duels)],
                "Bayesian test": [
                    bayesian_table(evidence, "bayesian", f"Bayesian test against {baseline}", duels)
                ],
                "Wins and losses": [
                    Beside([Plot("wins_and_losses", title, wins.note, draw), wins])
                ],
            }
        )
    ]
    if quoted := [duel for duel in duels if evidence.is_on_grid(duel.comparison)]:
        budgets = first_and_last(evidence.headline.budgets)
        section.findings = [_summary(quoted, baseline, budget) for budget in budgets]
    return section


def _summary(duels: Sequence[Duel], baseline: str, budget: float) -> str:
    verdicts = _panel([duel.verdicts for duel in duels])[budget]
    datasets = len(duels[0].comparison.datasets)
    where = f"on {datasets} datasets" if datasets > 1 else "over the seeds of a single dataset"
    opening = f"At {budget_name(budget)} labels, {where}"
    phrases = {"better": "is beaten by", "equivalent": "is practically equal to", "worse": "beats"}
    clauses = [
        f"{phrase} {listing(names, most=4)}"
        for outcome, phrase in phrases.items()
        if (names := [duels[i].method for i in verdicts.index[verdicts[outcome] >= CREDIBLE]])
    ]
    if not clauses:
        return f"{opening}, the runs cannot tell any method from {baseline} with confidence."
    still_open = int((verdicts.max(axis=1) < CREDIBLE).sum())
    rest = f" The test leaves it open for {count(still_open, 'method')}." if still_open else ""
    return f"{opening}, {baseline} {'; it '.join(clauses)} (probability at least {CREDIBLE}).{rest}"
