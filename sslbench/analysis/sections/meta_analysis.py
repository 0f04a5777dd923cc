"""The tables and figures of a meta-analysis, and whether it predicts."""

from functools import partial

import numpy as np
import pandas as pd

from sslbench.analysis import meta_model
from sslbench.analysis.comparison import performance_areas
from sslbench.analysis.document import Beside, Block, Column, Plot, ReportTable, Section, Tabs
from sslbench.analysis.evidence import Evidence
from sslbench.analysis.meta_data import MetaData, held_out_accuracies, is_enough
from sslbench.analysis.metafeatures import PAPER_SIX
from sslbench.analysis.plots import meta as plots
from sslbench.analysis.published import methods_of
from sslbench.analysis.sections.columns import MARGIN
from sslbench.analysis.statistics import ALPHA
from sslbench.wording import listing

MOST_RIVALS = 8
MOST_PANELS = 6
NEARLY_ALL = 0.75


def add_analysis(
    section: Section, evidence: Evidence, data: MetaData, method: str, rival: str
) -> None:
    covers = (
        f"Covers {method} against {rival} on {len(data.areas)} datasets of "
        f"{data.families.nunique()} families. {evidence.failures([method, rival])}"
    )
    selection = meta_model.select(data.features)
    candidates = list(dict.fromkeys([*PAPER_SIX, *selection.correlations]))
    trends = meta_model.trends(data.features[candidates], data.areas, data.families)
    groups = _rival_groups(evidence, method, data.areas.index)
    sets = {
        "The paper's six metafeatures": ("paper", list(PAPER_SIX)),
        f"Our own {len(selection.chosen)}": ("ours", selection.chosen),
    }
    held_out, verdict = _held_out(data, covers)
    about = (
        f"Of {data.features.shape[1]} metafeatures, {len(selection.clusters)} have no gap, no "
        "outlier and some variation. Ward's linkage, cut at the best silhouette "
        f"({selection.silhouette:.2f}), gives {len(selection.chosen)} clusters. The most "
        f"variable member of each, in colour, is our selection. {covers}"
    )
    draw = partial(plots.clustering, selection)
    clusters = Plot("metafeature_clusters", "Clusters of metafeatures", about, draw)
    section.blocks += [
        held_out,
        Beside([clusters, _trends_table(trends.sort_values("rank_p"), covers)]),
        Tabs(
            {
                label: _exhibits(evidence, suffix, data, trends.loc[names], groups, covers)
                for label, (suffix, names) in sets.items()
            }
        ),
    ]
    section.findings[0] += f" {_describe_trends(trends)}"
    section.findings.append(verdict)


def _describe_trends(trends: pd.DataFrame) -> str:
    found = trends[trends["adjusted_p"] < ALPHA].sort_values("rank_p")
    tried = trends["adjusted_p"].count()
    if found.empty:
        return f"Allowing for the {tried} metafeatures tried, none is clearly related to its lead."
    name, strongest = found.index[0], found.iloc[0]
    meaning = f", {PAPER_SIX[name]}" if name in PAPER_SIX else ""
    return (
        f"Of {tried} metafeatures, {len(found)} can be linked to its lead. The clearest link: it "
        f"gains {'more' if strongest['rho'] > 0 else 'less'} with a higher {name}{meaning} "
        f"(ρ = {strongest['rho']:+.2f}, adjusted p = {strongest['adjusted_p']:.2g})."
    )


def _trends_table(trends: pd.DataFrame, covers: str) -> ReportTable:
    line, rank = "regression over datasets", "rank correlation over families"
    columns = [
        Column("metafeature", trends.index),
        Column("slope", trends["slope"], ".3g", line),
        Column("R²", trends["r2"], ".2f", line),
        Column("p", trends["p"], ".2g", line),
        Column("ρ", trends["rho"], "+z.2f", rank),
        Column("p", trends["rank_p"], ".2g", rank),
        Column("adjusted p", trends["adjusted_p"], ".2g", rank, bold=trends["adjusted_p"] < ALPHA),
    ]
    note = (
        "The regression is the paper's test. The findings rest on the rank correlation, which "
        f"counts each family once and is adjusted by Holm's method for all rows. {covers}"
    )
    return ReportTable(
        "metafeature_trends", "Performance Area against each metafeature", note, columns
    )


def _held_out(data: MetaData, covers: str) -> tuple[ReportTable, str]:
    found = held_out_accuracies(data)
    gains, margins = found["gain"], found["margin"].mask(found["gain"].index == found.index[0])
    columns = [
        Column("predictor", found.index),
        Column("accuracy (%)", found["accuracy"], ".1f"),
        Column("balanced (%)", found["balanced"], ".1f"),
        Column("gain over guessing", gains, "+z.1f", "", margins, gains > margins, kind=MARGIN),
    ]
    note = (
        f"The paper's random forest, cross-validated in {meta_model.FOLDS} folds that keep each "
        f"family together. ± gives the 95% interval over families. {covers}"
    )
    guessed, with_six, with_ours = found["accuracy"]
    predicts = (gains > margins).any()
    verdict = (
        f"Metafeatures {'do' if predicts else 'are not shown to'} predict the winner on "
        f"unseen families of datasets: the meta-model is right {with_six:.0f}% of the time with "
        f"the paper's six and {with_ours:.0f}% with our selection, against {guessed:.0f}% for "
        "always guessing the commoner outcome."
    )
    return ReportTable(
        "meta_model_held_out", "Does the meta-model predict?", note, columns
    ), verdict


def _exhibits(
    evidence: Evidence,
    suffix: str,
    data: MetaData,
    trends: pd.DataFrame,
    groups: dict[str, pd.DataFrame],
    covers: str,
) -> list[Block]:
    assert evidence.pair
    method, rival = evidence.pair
    features = data.features[trends.index]
    losses = meta_model.importances(features, data.wins)
    ordered = losses.mean().sort_values(ascending=False).index
    about = (
        f"Over {meta_model.SEEDS} seeds, each with its own split and forest. The seeds share their "
        f"datasets, so noise can look important; the held-out test above is the check. {covers}"
    )
    columns = [
        Column("metafeature", ordered),
        Column("importance", losses.mean()[ordered], "z.3f", spreads=losses.std()[ordered]),
    ]
    if ordered.isin(PAPER_SIX).all():
        columns.append(Column("meaning", ordered.map(PAPER_SIX)))
    scatters = partial(plots.scatters, features[ordered[:MOST_PANELS]], data.areas, trends)
    lines = (
        f"The most important metafeatures. {method} is better above the dashed line. "
        f"The p-values are not adjusted. {covers}"
    )
    tree = partial(plots.tree, meta_model.decision_tree(features, data.wins), rival)
    title = "Permutation importance"
    figures = [
        Plot(f"importance_{suffix}", title, about, partial(plots.importance, losses)),
        Plot(f"scatter_{suffix}", "Performance Area by metafeature", lines, scatters),
        Plot(f"tree_{suffix}", "Decision tree", f"{_about_trees(method)} {covers}", tree),
    ]
    table = ReportTable(f"importance_{suffix}", title, about, columns)
    return [table, Beside(figures), *_group_exhibits(suffix, features, groups, method, evidence)]


def _about_trees(method: str) -> str:
    return (
        f"Each number counts the datasets on which {method} wins; a leaf is marked if it mostly "
        "does. A tree describes these datasets, and finds splits in noise too."
    )


def _rival_groups(evidence: Evidence, method: str, datasets: pd.Index) -> dict[str, pd.DataFrame]:
    """Wins against the rivals of appendices E and F.2, and against the best of the others."""
    rivals = [name for name in evidence.roles.main(evidence.methods) if name != method]
    neural, trees = methods_of("1"), methods_of("9")
    members = {
        "neural": [name for name in rivals if name in neural and name != "slae"],
        "tree": [name for name in rivals if name in trees and name not in neural],
        "other": [name for name in rivals if name not in neural | trees][:MOST_RIVALS],
    }
    if all(len(names) < 2 for names in members.values()):
        members = {"other": rivals}
    groups = {}
    for kind, names in members.items():
        areas = {n: performance_areas(evidence.scores(), method, n, evidence.metric) for n in names}
        found = pd.DataFrame(areas, index=datasets)
        # A rival with far fewer datasets would take the others' away.
        second = found.count().nlargest(2).min()
        found = found.loc[:, found.count() >= NEARLY_ALL * second].dropna()
        if found.shape[1] > 1 and is_enough(found):
            groups[kind] = found > 0
    return groups


def _group_exhibits(
    suffix: str,
    features: pd.DataFrame,
    groups: dict[str, pd.DataFrame],
    method: str,
    evidence: Evidence,
) -> list[Block]:
    if not groups:
        text = f"A multi-target tree needs {method} and two rivals on these datasets."
        return [evidence.advice(text, "experiment=study")]
    blocks: list[Block] = []
    for kind, wins in groups.items():
        known = features.loc[wins.index]
        order = meta_model.importances(known, wins).mean().sort_values(ascending=False)
        note = (
            f"{_about_trees(method)} Permutation importance over all rivals: "
            f"{listing((f'{name} {loss:z.3f}' for name, loss in order.items()), len(order))}. "
            f"Covers {len(wins)} datasets. {evidence.failures([method, *wins])}"
        )
        leaves = [node for node in meta_model.decision_tree(known, wins) if node.is_leaf]
        sizes = np.array([leaf.datasets for leaf in leaves])
        columns = [
            Column("leaf of the tree", (" and ".join(leaf.rule) or "all" for leaf in leaves))
        ]
        columns.append(Column("datasets", sizes, "d"))
        for rival, won in zip(wins, np.transpose([leaf.wins for leaf in leaves]), strict=True):
            columns.append(Column(str(rival), won, "d", "wins against", bold=2 * won > sizes))
        title = f"{method} against the {kind} methods"
        blocks.append(ReportTable(f"tree_{kind}_methods_{suffix}", title, note, columns))
    return blocks
