"""What the two papers claim, with their number, ours, and a verdict by a fixed rule."""

from collections.abc import Iterator

import pandas as pd

from scripts.findings.tables import (
    PAPER,
    compare,
    covers,
    printed_scores,
    signed,
    thesis_accuracies,
    with_interval,
)
from sslbench.analysis import meta_model
from sslbench.analysis.comparison import Comparison, performance_areas
from sslbench.analysis.evidence import Evidence
from sslbench.analysis.meta_data import meta_data
from sslbench.analysis.published import PAPER_DATASETS, methods_of, published
from sslbench.analysis.statistics import ALPHA, ROPE

Claim = tuple[str, str, str, str, str]
HEADINGS = ["Claim", "Theirs", "Ours", "Runs", "Holds"]
TREES = ("catboost", "random_forest", "xgboost", "lightgbm")
SEMI = ("autoencoder", "manifold_mixup", "vime_semi", "contrastive_mixup")
LINKED = {
    "can_cor.min": "linear separability",
    "f4.min": "class overlap",
    "nre": "the entropy of the classes",
    "freq_class.mean": "the number of classes",
}


def paper_claims(evidence: Evidence) -> pd.DataFrame:
    rows = [*_leads(evidence), *_side_studies(evidence), *_meta_analysis(evidence)]
    return pd.DataFrame(rows, columns=HEADINGS)


def _leads(evidence: Evidence) -> Iterator[Claim]:
    printed = printed_scores()

    def lead(text: str, method: str, rival: str, budget: int = 50) -> Claim:
        theirs = printed.loc[budget, method] - printed.loc[budget, rival]
        pair = compare(evidence, PAPER, method, rival)
        pair = pair.on(pair.datasets, [budget])
        return _beats(f"{text}, at {budget} labels", theirs, pair, method, rival, budget)

    yield from (lead("SSLAE beats SLAE", "sslae", "slae", budget) for budget in (50, 500))
    weights = published("3").query("budget == 50").set_index("variant")["value"]
    yield _beats(
        "It gains from the unlabelled rows: λ = 0.5 beats λ = 0, at 50 labels",
        weights["lambda=0.5"] - weights["lambda=0.0"],
        compare(evidence, PAPER, "sslae", "slae_matched"),
        "sslae",
        "slae_matched",
    )
    for rival in sorted(methods_of("1") - {"sslae", "slae"}):
        yield lead(f"SSLAE beats `{rival}`", "sslae", rival)
    yield from (lead(f"`{tree}` beats SSLAE", tree, "sslae") for tree in TREES[:2])
    for tree in TREES[:3]:
        yield lead(f"`{tree}` beats its self-training", tree, f"{tree}_self_training")


def _beats(
    text: str, theirs: float, pair: Comparison, method: str, rival: str, budget: int = 50
) -> Claim:
    ours = pair.lead(method, rival, budget)
    verdict = _verdict(ours.sign > 0, ours.sign < 0)
    return text, signed(theirs), with_interval(ours), covers(pair), verdict


def _side_studies(evidence: Evidence) -> Iterator[Claim]:
    middling = {name: weight for name, weight in evidence.lambdas.items() if 0.1 <= weight <= 0.8}
    runs = compare(evidence, PAPER, *middling)
    printed = published("3").pivot_table("value", "budget", "variant")
    printed = printed[[f"lambda={weight}" for weight in middling.values()]]
    theirs, ours = ((s.max(axis=1) - s.min(axis=1)).max() for s in (printed, 100 * runs.means))
    text = "λ hardly matters from 0.1 to 0.8: the widest spread at any budget"
    yield text, f"{theirs:.1f}", f"{ours:.1f}", covers(runs), _verdict(ours < 100 * ROPE)

    printed = published("6").query("measure == 'auprc'").groupby(["method", "variant"])["value"]
    for method, tuned in sorted(evidence.tuned.items()):
        pair = compare(evidence, PAPER, tuned, method)
        theirs = printed.mean()[method, "tuned"] - printed.mean()[method, "default"]
        gain = pair.lead(tuned, method)
        text = f"Tuning adds little to `{method}`: its mean gain"
        verdict = _verdict(gain.high < ROPE, gain.low > ROPE)
        yield text, signed(theirs), with_interval(gain), covers(pair), verdict


def _meta_analysis(evidence: Evidence) -> Iterator[Claim]:
    printed = published("text").query("method == 'slae'").set_index("measure")["value"]
    pair = compare(evidence, PAPER, "sslae", "slae")
    areas = performance_areas(pair.scores, "sslae", "slae", PAPER)
    yield (
        "SSLAE beats SLAE on most datasets",
        f"{printed['datasets_won_by_sslae']:.0f} of {PAPER_DATASETS}",
        f"{sum(areas > 0)} of {len(areas)}",
        covers(pair),
        _verdict((areas > 0).mean() > 0.5),
    )
    data = meta_data(evidence, areas)
    trends = meta_model.trends(data.features[list(LINKED)], data.areas, data.families)
    for name, meaning in LINKED.items():
        p, adjusted = trends.loc[name, ["p", "adjusted_p"]]
        verdict = "yes" if adjusted < ALPHA else "only by its test" if p < ALPHA else "not shown"
        text = f"Its lead depends on {meaning} (`{name}`): p of the slope"
        yield text, f"{printed[f'p:{name}']:.1g}", f"{p:.1g}", covers(pair), verdict


def thesis_claims(evidence: Evidence) -> pd.DataFrame:
    accuracies = thesis_accuracies(evidence).dropna()
    whole, rows = ("learned_augment", ""), []
    for data, part in accuracies.groupby("data"):
        part = part.droplevel("data")
        rivals = {
            "beats the supervised `mlp`": part.loc[[("mlp", "")]],
            "beats the best semi-supervised baseline": part[part.index.isin(SEMI, level="method")],
            "beats its ablations": part[part.index.get_level_values("variant") != ""],
        }
        for text, others in rivals.items():
            ours, theirs = part.loc[whole] - others.max()
            if theirs > 0:  # else the thesis does not claim it, or the reference lacks the runs
                verdict = _verdict(ours >= 100 * ROPE, ours < 0)
                rows.append((f"On `{data}` it {text}", signed(theirs), signed(ours), verdict))
    return pd.DataFrame(rows, columns=["Claim", "Theirs", "Ours", "Holds"])


def _verdict(holds: bool, fails: bool = True) -> str:
    return "yes" if holds else "**no**" if fails else "not shown"


TABLES = (paper_claims, thesis_claims)
