"""The classifiers of the blend. Each gives scores that are roughly class probabilities."""

from collections.abc import Callable, Iterable
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from sslbench.methods.blend.additive import Ridge
from sslbench.methods.blend.forest import Forest
from sslbench.methods.blend.gaussians import Gaussians, class_moments, refined_gaussians
from sslbench.methods.blend.graph import Graph, NeighbourMean
from sslbench.methods.blend.kernel import KernelRidge, likeliest, relevances
from sslbench.methods.blend.rows import TUNING_ROWS, Fold, Rows, View
from sslbench.methods.blend.views import MAX_AXES, TINY, Chain, Projection, Transform, matrix_power
from sslbench.methods.classifier import seed_estimator


@dataclass(frozen=True)
class Mean:
    models: tuple[Transform, ...]

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        return np.mean([model(rows) for model in self.models], axis=0)


# A model, and its out-of-fold scores for the labelled rows.
Fitted = tuple[Transform, np.ndarray]


def relevance(rows: Rows) -> Fitted:
    """A kernel in which each column counts as much as the labels say."""
    view = rows.scaled
    return _joined(view, (_weighted_kernel(fold, view, *fold.relevances) for fold in rows.folds))


def ranks(rows: Rows) -> Fitted:
    """The same on ranks, for skewed columns."""
    view = rows.ranked

    def fit(fold: Fold) -> Fitted:
        return _weighted_kernel(fold, view, *relevances(*fold.sample(view), rows.layout.blocks))

    return _joined(view, map(fit, rows.folds))


def whitened(rows: Rows) -> Fitted:
    """A kernel in which a small difference between correlated columns counts like a large one."""
    view = rows.scaled.through(rows.without_text).rotated() if rows.layout.text else rows.rotated
    covariance = np.diag(view.everything.var(0))
    view = view.through(Projection(0, matrix_power(covariance, -0.5, floor=0.01)))
    settings = likeliest(view.labeled[:TUNING_ROWS], rows.targets[:TUNING_ROWS], (0.1, 0.6, 4))
    model = KernelRidge(view.labeled, rows.targets, *settings, rows.groups)
    return Chain(view.transform, model), model.left_out[rows.held]


def components(rows: Rows) -> Fitted:
    """A kernel in which each principal component counts as much as the labels say."""
    variances = rows.rotated.everything.var(0)
    view = rows.rotated.through(partial(np.multiply, (variances + TINY) ** -0.25))

    def fit(fold: Fold) -> Fitted:
        return _weighted_kernel(
            fold, view, *relevances(*fold.sample(view), np.arange(len(variances)))
        )

    return _joined(view, map(fit, rows.folds))


def directions(rows: Rows) -> Fitted:
    """A kernel stretched along the directions in which a first kernel's scores change most."""

    def fit(fold: Fold) -> Fitted:
        sample = fold.sample(rows.rotated)
        slopes = KernelRidge(*sample, *likeliest(*sample)).slope_covariance()
        stretch = matrix_power(matrix_power(slopes, 0.75, floor=0), 0.5, floor=0.05)
        return _projected_kernel(fold, rows.rotated, Projection(0, stretch))

    return _joined(rows.rotated, map(fit, rows.folds))


def discriminant(rows: Rows) -> Fitted:
    """A kernel on Fisher's axes, which best separate the means of the classes."""

    def fit(fold: Fold) -> Fitted:
        axes = fold.relevant_axes
        means, within = class_moments(axes(rows.scaled.labeled[fold.known]), fold.targets)
        whitener = matrix_power(within, -0.5, floor=0.05)
        between = np.cov(means @ whitener, rowvar=False, aweights=fold.targets.sum(0), ddof=0)
        stretch = matrix_power(matrix_power(np.atleast_2d(between), 0.5, floor=0), 0.5, floor=0.1)
        return _projected_kernel(fold, rows.scaled, axes.then(whitener @ stretch))

    return _joined(rows.scaled, map(fit, rows.folds))


def forest(rows: Rows) -> Fitted:
    """A random forest, for thresholds, and for more labels than a kernel can hold."""
    step = rows.without_text
    model = Forest(step(rows.all_labeled), rows.all_labels, rows.all_groups, rows.seed)
    return Chain(step, model), model.out_of_bag[rows.held]


def additive(rows: Rows) -> Fitted:
    """A sum of smooth curves, one for each feature."""

    def fit(fold: Fold) -> Fitted:
        step = partial(np.multiply, fold.term_scales)
        model = Ridge(step(rows.terms.labeled), rows.targets, rows.groups)
        return Chain(step, model), model.left_out[fold.held]

    return _joined(rows.terms, map(fit, rows.folds))


def gaussians(rows: Rows) -> Fitted:
    """Classes as Gaussians of one shape, which start from the guessed classes."""
    view = rows.rotated
    fits = (_gaussians(fold, view, Chain(), fold.guesses, 5, floor=0.1) for fold in rows.folds)
    return _joined(view, fits)


def rank_gaussians(rows: Rows) -> Fitted:
    """The same on ranks, from the labels alone, so that a bad guess does not mislead both."""
    view = rows.ranked.rotated()

    def fit(fold: Fold) -> Fitted:
        start = Gaussians(view.labeled[fold.known], fold.targets, floor=2)
        return _gaussians(fold, view, Chain(), start(view.unlabeled), 8, floor=0.3)

    return _joined(view, map(fit, rows.folds))


def additive_gaussians(rows: Rows) -> Fitted:
    """The same on the additive model's largest terms, from its guesses."""
    sizes = rows.terms.everything.std(0)

    def fit(fold: Fold) -> Fitted:
        largest = np.argsort(-fold.term_scales * sizes, kind="stable")[:MAX_AXES]
        step = Chain(
            partial(np.take, indices=largest, axis=1),
            partial(np.multiply, fold.term_scales[largest]),
        )
        return _gaussians(fold, rows.terms, step, fold.additive_guesses, 5, floor=0.3)

    return _joined(rows.terms, map(fit, rows.folds))


def shaped_gaussians(rows: Rows) -> Fitted:
    """Classes as Gaussians that each have their own shape, on a few relevant axes."""

    def fit(fold: Fold) -> Fitted:
        axes = fold.relevant_axes.first(24)
        return _gaussians(fold, rows.scaled, axes, fold.guesses, 3, floor=0.03, own_shapes=True)

    return _joined(rows.scaled, map(fit, rows.folds))


def neighbours(rows: Rows) -> Fitted:
    """Labels and guesses, spread over a graph of nearest neighbours."""
    view = rows.scaled
    graph = Graph(view.everything)
    spread, scores = [], []
    for fold in rows.folds:
        unknown = np.tile(fold.targets.mean(0), (len(view.labeled), 1))
        spread.append(
            graph.spread(np.concatenate([unknown, fold.guesses]), fold.known, fold.targets)
        )
        scores.append(spread[-1][graph.nearest[fold.held]].mean(1))
    model = NeighbourMean(graph.index, np.mean(spread, axis=0))
    return Chain(view.transform, model), np.concatenate(scores)


def classifier(unfitted: Any, rows: Rows) -> Fitted:
    """Any scikit-learn classifier. It is fitted without each fold, and then to all labels."""

    def fitted(kept: np.ndarray) -> Transform:
        model = deepcopy(unfitted)
        seed_estimator(model, rows.seed)
        model.fit(rows.all_labeled[kept], rows.all_labels[kept])
        return model.predict_proba

    scores = [rows.targets[:0]]
    for held in (fold.held for fold in rows.folds if len(fold.held)):
        model = fitted(~np.isin(rows.all_groups, rows.groups[held]))
        scores.append(model(rows.all_labeled[held]))
    return fitted(np.arange(len(rows.all_labels))), np.concatenate(scores)


MEMBERS: dict[str, Callable[[Rows], Fitted]] = {
    member.__name__: member
    for member in (
        relevance,
        ranks,
        whitened,
        components,
        directions,
        discriminant,
        forest,
        additive,
        gaussians,
        rank_gaussians,
        additive_gaussians,
        shaped_gaussians,
        neighbours,
    )
}


def _joined(view: View, fits: Iterable[Fitted]) -> Fitted:
    """New rows get the mean of the folds' models."""
    models, scores = zip(*fits, strict=True)
    return Chain(view.transform, Mean(models)), np.concatenate(scores)


def _weighted_kernel(fold: Fold, view: View, factors: np.ndarray, ridge: float) -> Fitted:
    return _kernel(fold, view, partial(np.multiply, factors), 1, ridge)


def _projected_kernel(fold: Fold, view: View, step: Transform) -> Fitted:
    points, targets = fold.sample(view)
    return _kernel(fold, view, step, *likeliest(step(points), targets))


def _kernel(fold: Fold, view: View, step: Transform, scale: float, ridge: float) -> Fitted:
    """The metric is learnt without the fold; the regression is scored by leave-one-out."""
    model = KernelRidge(step(view.labeled), fold.rows.targets, scale, ridge, fold.rows.groups)
    return Chain(step, model), model.left_out[fold.held]


def _gaussians(
    fold: Fold,
    view: View,
    step: Transform,
    guesses: np.ndarray,
    rounds: int,
    floor: float,
    own_shapes: bool = False,
) -> Fitted:
    points = step(fold.points(view))
    model = Chain(step, refined_gaussians(points, fold.targets, guesses, rounds, floor, own_shapes))
    return model, model(view.labeled[fold.held])
