"""Do a dataset's metafeatures tell which of two methods wins? The paper's analysis, and its test.

`features` has a row for each dataset; `wins` has the same rows and a column for each rival.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform
from sklearn import config_context
from sklearn.metrics import silhouette_score
from sklearn.model_selection import GroupKFold
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from sslbench.analysis.statistics import holm

MIN_LEAF = 5
OUTLIER_DEVIATIONS = 3
SEEDS = 10
TEST_SHARE = 0.3
PERMUTATIONS = 10
FOLDS = 10
MOST_LEAVES = 8


@dataclass(frozen=True)
class Selection:
    correlations: pd.DataFrame  # of the usable metafeatures
    linkage: np.ndarray
    clusters: pd.Series
    silhouette: float
    chosen: list[str]


def usable(features: pd.DataFrame) -> pd.DataFrame:
    """Without those that have a gap, an outlier, or no variation beyond rounding."""
    spread = features.std()
    extreme = (features - features.mean()).abs().max() > OUTLIER_DEVIATIONS * spread
    return features.loc[:, features.notna().all() & (spread > 1e-3) & ~extreme]


def select(features: pd.DataFrame) -> Selection:
    """Cluster the metafeatures by correlation, and keep the most variable one of each cluster."""
    features = usable(features)
    correlations = features.corr("spearman")
    distances = (1 - correlations.abs()).clip(lower=0).to_numpy()
    linkage = hierarchy.ward(squareform(distances, checks=False))
    cuts = list(hierarchy.cut_tree(linkage, range(2, len(distances))).T)
    # The paper wants two members in every cluster. Where no cut has them, halving comes closest.
    cuts = [cut for cut in cuts if np.bincount(cut).min() > 1] or cuts[:1]
    silhouettes = [silhouette_score(distances, cut, metric="precomputed") for cut in cuts]
    clusters = pd.Series(cuts[np.argmax(silhouettes)], features.columns)
    chosen = list(features.var().groupby(clusters).idxmax())
    return Selection(correlations, linkage, clusters, max(silhouettes), chosen)


def trends(features: pd.DataFrame, areas: pd.Series, families: pd.Series) -> pd.DataFrame:
    """The paper's regression line for each metafeature, and a stricter test beside it.

    That test counts a family once, uses ranks so that one extreme dataset cannot carry it, and
    allows for the number of metafeatures tried.
    """
    rows = {}
    for name, values in features.items():
        pairs = pd.DataFrame({"x": values, "y": areas}).dropna()
        merged = pairs.groupby(families).mean()
        if merged.nunique().min() > 1 and len(merged) > 2:
            line = stats.linregress(pairs["x"], pairs["y"])
            rank = stats.spearmanr(merged["x"], merged["y"])
            rows[name] = (line.slope, line.intercept, line.rvalue**2, line.pvalue, *rank)
    columns = ["slope", "intercept", "r2", "p", "rho", "rank_p"]
    found = pd.DataFrame(rows.values(), list(rows), columns, float).reindex(features.columns)
    return found.assign(adjusted_p=holm(found["rank_p"]))


def forest_predictions(
    features: np.ndarray, wins: np.ndarray, asked: np.ndarray, seed: int
) -> np.ndarray:
    """What the paper's random forest, fitted to datasets × targets, says of the rows `asked`.

    On tables this small, `RandomForestClassifier` spends nine tenths of its time on checks.
    A regression tree on 0 and 1 makes the same splits as one that uses Gini's impurity.
    """
    (rows, targets), random = wins.shape, np.random.RandomState(seed)
    features, asked = (np.ascontiguousarray(each, np.float32) for each in (features, asked))
    outcomes, votes = wins.astype(float), []
    tree = DecisionTreeRegressor(
        min_samples_leaf=MIN_LEAF, max_features="sqrt", random_state=random
    )
    with config_context(skip_parameter_validation=True, assume_finite=True):
        for _ in range(100 if targets == 1 else 30):
            weights = np.bincount(random.randint(rows, size=rows), minlength=rows).astype(float)
            # The class weights of several targets multiply, and a few odd datasets would dominate.
            if targets == 1:
                won = wins[:, 0].astype(int)
                weights /= np.maximum(np.bincount(won, weights), 1)[won]
            tree.fit(features, outcomes, weights, check_input=False)
            votes.append(tree.tree_.predict(asked).reshape(len(asked), targets))
    return np.mean(votes, axis=0) > 0.5


def balanced_accuracy(wins: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """Of predictions shaped (..., datasets, targets), averaged over the targets."""
    right = predicted == wins
    outcomes = [wins[:, t] == won for t in range(wins.shape[1]) for won in (False, True)]
    recalls = [right[..., rows, i // 2].mean(-1) for i, rows in enumerate(outcomes) if rows.any()]
    return np.mean(recalls, axis=0)


def importances(features: pd.DataFrame, wins: pd.DataFrame) -> pd.DataFrame:
    """Seeds × metafeatures: the balanced accuracy that a forest loses when one is shuffled."""
    values, outcomes = features.to_numpy(), wins.to_numpy()
    width = values.shape[1]
    losses = []
    for seed in range(SEEDS):
        random = np.random.default_rng(seed)
        # Even steps through the rows, sorted by outcome, make a stratified sample.
        order = np.lexsort([random.random(len(values)), outcomes.sum(axis=1)])
        step = 1 / TEST_SHARE
        test = order[np.arange(random.random() * step, len(order), step).astype(int)]
        train = np.setdiff1d(order, test)
        # The last copy is not shuffled. All are predicted at once, since each call is slow.
        copies = np.tile(values[test], (width + 1, PERMUTATIONS, 1, 1))
        for column in range(width):
            copies[column, ..., column] = random.permuted(copies[column, ..., column], axis=1)
        asked = copies.reshape(-1, width)
        predicted = forest_predictions(values[train], outcomes[train], asked, seed)
        scores = balanced_accuracy(outcomes[test], predicted.reshape(*copies.shape[:3], -1))
        losses.append(scores[-1, 0] - scores[:-1].mean(axis=1))
    return pd.DataFrame(losses, columns=features.columns)


def held_out_predictions(
    features: pd.DataFrame, won: pd.Series, families: pd.Series, reselect: bool
) -> pd.Series:
    """Cross-validation by family. If asked, the metafeatures are selected within each fold."""
    predicted = pd.Series(False, won.index)
    folds = GroupKFold(min(FOLDS, families.nunique()), shuffle=True, random_state=0)
    for seed, (train, test) in enumerate(folds.split(features, groups=families)):
        chosen = features[select(features.iloc[train]).chosen] if reselect else features
        values = chosen.to_numpy()
        known = values[train], won.to_numpy()[train, None]
        predicted.iloc[test] = forest_predictions(*known, values[test], seed)[:, 0]
    return predicted


@dataclass(frozen=True)
class Node:
    rule: tuple[str, ...]  # the conditions from the root down
    datasets: int
    wins: np.ndarray  # for each rival
    is_leaf: bool


def decision_tree(features: pd.DataFrame, wins: pd.DataFrame) -> list[Node]:
    """Depth first, without the splits that change no prediction."""
    values, outcomes = features.to_numpy(), wins.to_numpy()
    model = DecisionTreeClassifier(
        min_samples_leaf=MIN_LEAF, max_leaf_nodes=MOST_LEAVES, random_state=0
    ).fit(values, outcomes)
    tree, reached = model.tree_, model.decision_path(values).toarray().astype(bool).T

    def outline(node: int, *rule: str) -> list[Node]:
        below = []
        if tree.children_left[node] >= 0:
            name, threshold = features.columns[tree.feature[node]], tree.threshold[node]
            below = [
                *outline(tree.children_left[node], *rule, f"{name} ≤ {threshold:.3g}"),
                *outline(tree.children_right[node], *rule, f"{name} > {threshold:.3g}"),
            ]
        if len({tuple(2 * n.wins > n.datasets) for n in below if n.is_leaf}) < 2:
            below = []
        here = outcomes[reached[node]]
        return [Node(rule, len(here), here.sum(axis=0), not below), *below]

    return outline(0)
