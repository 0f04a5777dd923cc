"""The first screen: three questions, each answered from the leaderboard's runs alone."""

import math
import re
from functools import partial

from sslbench.analysis.comparison import Comparison
from sslbench.analysis.document import Answer, Plot, Summary
from sslbench.analysis.evidence import Evidence
from sslbench.analysis.plots import scores as plots
from sslbench.analysis.sections.coverage import notices
from sslbench.analysis.sections.leaderboard import about_blend, descriptions
from sslbench.analysis.statistics import ROPE, Estimate
from sslbench.wording import budget_name, count, listing

YES, NO, OPEN = "Yes", "No", "Can't tell"
MOST_DRAWN = 14


def summary(evidence: Evidence) -> Summary:
    headline, metric = evidence.headline, evidence.metric
    over = "datasets" if headline.families.max() else "seeds, and say nothing of other datasets"
    scope = (
        f"{count(len(headline.names), 'method')} on {count(len(headline.datasets), 'dataset')} "
        f"with {listing(map(budget_name, headline.budgets))} labels, under the protocol "
        f"{evidence.protocol}. Numbers are means over the datasets and budgets. Brackets are 95% "
        f"intervals over {over}."
    )
    found = answers(evidence)
    direction = "higher" if metric.sign > 0 else "lower"
    terms = {"score": f"{metric.label}, on test rows: {metric.meaning}; {direction} is better"}
    words = re.findall(r"\w+", " ".join(f"{a.verdict} {a.reason}" for a in found))
    terms |= {name: descriptions()[name] for name in words if name in descriptions()}
    remarks = [*filter(None, [about_blend(headline)]), *notices(evidence)]
    return Summary(scope, found, _plot(evidence), terms, remarks)


def answers(evidence: Evidence) -> list[Answer]:
    found = [_best(evidence.headline), _unlabeled_rows(evidence)]
    if evidence.own and evidence.rivals:
        found.insert(0, _own(evidence, evidence.own))
    return found


def _best(headline: Comparison) -> Answer:
    metric, (best, *others) = headline.metric, headline.methods
    answer = partial(Answer, "Is one method best?", section="leaderboard")
    score = metric.show(headline.score(best).mean)
    if not others:
        return answer(OPEN, f"Only {best} covers these runs. It scores {score}.")
    rival, lead = _closest(headline, best)
    against = _against(headline, rival, lead)
    if lead.sign > 0:
        return answer(f"{YES}: {best}", f"It scores {score} and beats every other. {against}")
    if max(-lead.low, lead.high) < ROPE:
        return answer(NO, f"{best} scores best, {score}, but has a practical equal. {against}")
    return answer(OPEN, f"{best} scores best, {score}, but that may be chance. {against}")


def _closest(comparison: Comparison, method: str) -> tuple[str, Estimate]:
    """The best rival that clearly beats it, else the best that it does not clearly beat."""
    leads = {name: comparison.lead(method, name) for name in comparison.methods if name != method}
    return min(leads.items(), key=lambda item: item[1].sign)


def _against(comparison: Comparison, rival: str, lead: Estimate) -> str:
    if math.isnan(lead.mean):
        return f"It shares too few seeds with {rival} for a test."
    alone = ", from too few runs for an interval" if math.isnan(lead.margin) else ""
    return f"Its lead over {rival} is {comparison.metric.spoken(lead)}{alone}."


def _own(evidence: Evidence, own: str) -> Answer:
    answer = partial(Answer, f"Does your method, {own}, beat the others?", section="against")
    headline = evidence.headline
    if own not in headline.names:
        return answer(OPEN, "It has not run on all of these datasets and budgets.")
    if len(headline.names) == 1:
        return answer(OPEN, "No other method covers its runs. --with-reference adds ours.")
    rival, lead = _closest(headline, own)
    place = f"place {headline.methods.index(own) + 1} of {len(headline.names)}"
    score = evidence.metric.show(headline.score(own).mean)
    reason = f"It takes {place} with a score of {score}. {_against(headline, rival, lead)}"
    return answer((OPEN, YES, NO)[lead.sign], reason)


def _unlabeled_rows(evidence: Evidence) -> Answer:
    """For the user's method or else the best, so that no lucky lead is picked out of many."""
    answer = partial(Answer, "Do the unlabelled rows help?", section="unlabeled")
    controls, metric = evidence.controls(), evidence.metric
    names = sorted(evidence.headline.methods, key=lambda name: name != evidence.own)
    pairs = {name: evidence.compare(name, controls[name]) for name in names if name in controls}
    gains = {n: p.lead(n, controls[n]) for n, p in pairs.items() if evidence.is_on_grid(p)}
    if not gains:
        return answer(OPEN, "No method has its control beside it on all of these runs.")
    (name, gain), *others = gains.items()
    verdict = YES if gain.sign > 0 else NO if round(gain.high, 12) <= 0 else OPEN
    reason = f"Against itself without them, it gains {metric.spoken(gain)}"
    if len(budgets := pairs[name].budgets) > 1:
        fewest = pairs[name].lead(name, controls[name], budgets[0])
        reason += f", and at {budget_name(budgets[0])} labels {metric.spoken(fewest)}"
    signs, rest = [lead.sign for _, lead in others], count(len(others), "other method")
    if any(signs):
        helped, hurt = (signs.count(sign) or "none" for sign in (1, -1))
        reason += f". Of {rest}, they clearly help {helped} and hurt {hurt}"
    elif others:
        reason += f". For {rest} they make no clear difference"
    if evidence.own in evidence.headline.names and evidence.own not in gains:
        reason += f". {evidence.own} has no control here; --config-dir finds one that has run"
    return answer(f"{verdict}, for {name}", f"{reason}.")


def _plot(evidence: Evidence) -> Plot:
    headline, metric = evidence.headline, evidence.metric
    best, own = headline.methods[0], evidence.roles.own(headline.methods)[:MOST_DRAWN]
    names = [n for i, n in enumerate(headline.methods) if i < MOST_DRAWN or n in own]
    leads = {name: headline.lead(name, best) for name in names}
    scores = [metric.show(headline.score(name).mean) for name in names]
    label = f"lead over the best, in {metric.unit}"
    note = "Paired, with 95% intervals; in colour where they exclude zero."
    if own:
        note += " Yours are named in blue."
    if len(names) < len(headline.names):
        note += f" The leaderboard has all {len(headline.names)} methods."
    draw = partial(plots.leads, leads, metric, label, own, scores)
    return Plot("leaderboard", "How far behind the best", note, draw)
