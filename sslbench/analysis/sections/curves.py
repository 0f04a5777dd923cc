"""Learning curves and critical differences of the leaderboard's methods."""

from functools import partial

from sslbench.analysis.document import Beside, Block, Plot, Section, Tabs
from sslbench.analysis.evidence import Evidence
from sslbench.analysis.plots import scores as plots
from sslbench.analysis.statistics import ALPHA, critical_difference, friedman_p
from sslbench.wording import budget_name


def curves(evidence: Evidence) -> Section:
    headline, note = evidence.headline, evidence.covers(evidence.headline)
    if len(plots.looks(headline.methods, evidence.baseline)) < len(headline.methods):
        note = f"The best methods are in colour; --methods chooses others. {note}"
    draw = partial(plots.learning_curves, headline, evidence.baseline)
    blocks = [Plot("learning_curves", "Learning curves", note, draw), _differences(evidence)]
    return Section("curves", "Curves and ranks", [Beside(blocks)])


def _differences(evidence: Evidence) -> Block:
    options: dict[str, list[Block]] = {}
    for budget, ranks in evidence.headline.ranks.groupby("budget"):
        if min(ranks.shape) < 2:
            text = "A critical-difference diagram needs two methods on two datasets."
            return evidence.advice(text, "experiment=quick")
        difference = critical_difference(ranks.shape[1], len(ranks))
        p, labels = friedman_p(ranks), f"{budget_name(budget)} labels"
        note = (
            f"A bar joins methods that Nemenyi's test cannot tell apart at {ALPHA:.0%}. "
            f"Friedman's test of equal ranks: p = {p:.2g}"
            f"{'' if p < ALPHA else ', so no difference is established'}. "
            f"{evidence.covers(evidence.headline)}"
        )
        draw = partial(plots.critical_difference_diagram, ranks.mean(), difference)
        title = f"Critical differences at {labels}"
        options[labels] = [Plot(f"critical_difference_{budget:g}", title, note, draw)]
    return Tabs(options)
