"""What the members learn from: views of the rows, and folds of their labels."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
from scipy.special import softmax

from sslbench.data.encoding import Layout
from sslbench.data.splits import folds_of, stratified_order
from sslbench.data.table import UNLABELED
from sslbench.methods.blend.additive import Ridge, Terms, term_scales
from sslbench.methods.blend.gaussians import in_shares
from sslbench.methods.blend.kernel import KernelRidge, relevances
from sslbench.methods.blend.views import (
    TINY,
    Chain,
    Projection,
    Ranked,
    Scaled,
    Transform,
    principal_axes,
)

# A kernel costs the cube of its rows, so past these counts it takes a stratified sample.
KERNEL_ROWS = 2000
TUNING_ROWS = 500
N_FOLDS = 4
TEXT_CAUTION = 0.5  # since the kernels can raise the weight of a text again


@dataclass(frozen=True)
class View:
    transform: Transform
    labeled: np.ndarray
    unlabeled: np.ndarray

    @property
    def everything(self) -> np.ndarray:
        return np.concatenate([self.labeled, self.unlabeled])

    def through(self, step: Transform) -> "View":
        return View(Chain(self.transform, step), step(self.labeled), step(self.unlabeled))

    def rotated(self) -> "View":
        return self.through(principal_axes(self.everything))


class Rows:
    """`labels` numbers the classes from 0 without gaps, and is UNLABELED for the other rows."""

    def __init__(
        self,
        features: np.ndarray,
        labels: np.ndarray,
        n_unlabeled: int,
        seed: int,
        layout: Layout | None = None,
        groups: np.ndarray | None = None,
    ) -> None:
        rng, known = np.random.default_rng(seed), labels != UNLABELED
        order = np.flatnonzero(known)[stratified_order(labels[known], rng)]
        self.seed, self.layout = seed, layout or Layout(features.shape[1])
        self.all_labeled, self.all_labels = features[order], labels[order]
        self.labels = self.all_labels[:KERNEL_ROWS]
        self.targets = np.eye(labels.max() + 1)[self.labels]
        keys = order if groups is None else groups[order]
        _, self.all_groups = np.unique(keys, return_inverse=True)
        self.groups = self.all_groups[:KERNEL_ROWS]
        folds = folds_of(self.labels, N_FOLDS, seed, None if groups is None else self.groups)
        self.folds = [Fold(self, held) for held in folds or [np.arange(0)]]
        self.held = np.concatenate([fold.held for fold in self.folds])

        unlabeled = features[rng.permutation(np.flatnonzero(~known))[:n_unlabeled]]
        plain = View(Chain(), self.all_labeled[:KERNEL_ROWS].astype(float), unlabeled.astype(float))
        scaled, ranked = Scaled(plain.everything), Ranked(plain.everything, sum(self.layout.text))
        terms = Terms(plain.everything, self.layout, scaled, ranked)
        self.scaled, self.ranked = plain.through(scaled), plain.through(ranked)
        self.terms, self.term_sources = plain.through(terms), terms.sources
        if self.layout.text:
            self.scaled, self.ranked = map(self._with_text_weighted, (self.scaled, self.ranked))
        self.rotated = self.scaled.rotated()

    @property
    def without_text(self) -> Transform:
        """For the members that a useless text would swamp. A table of text alone keeps it."""
        columns = np.arange(len(self.layout.sources))
        return partial(np.take, indices=columns[sum(self.layout.text) % len(columns) :], axis=1)

    def _with_text_weighted(self, view: View) -> View:
        """A text's variance beside the other columns' follows its part in the additive model.

        This one number for each text is all that a fold's members learn from its held rows.
        """
        blocks, n_texts = self.layout.blocks, len(self.layout.text)
        squares = np.mean([fold.term_scales**2 for fold in self.folds], axis=0)
        variances = np.bincount(blocks, view.everything.var(0)) + TINY
        parts = np.bincount(self.term_sources, squares * self.terms.everything.var(0)) + TINY
        texts, others = slice(n_texts), slice(n_texts, len(variances))
        unit = (variances[others].sum() + TINY) / (parts[others].sum() + TINY)
        factors = np.ones(len(variances))
        factors[texts] = np.sqrt(TEXT_CAUTION * unit * parts[texts] / variances[texts])
        return view.through(partial(np.multiply, factors[blocks]))


class Fold:
    """Whatever is fitted to labels here never sees those of the `held` rows."""

    def __init__(self, rows: Rows, held: np.ndarray) -> None:
        self.rows, self.held = rows, held
        self.known = np.setdiff1d(np.arange(len(rows.labels)), held)
        self.targets = rows.targets[self.known]

    def points(self, view: View) -> np.ndarray:
        """The rows with known labels, and then the unlabelled ones."""
        return np.concatenate([view.labeled[self.known], view.unlabeled])

    def sample(self, view: View) -> tuple[np.ndarray, np.ndarray]:
        """Points and targets to tune a kernel on."""
        return view.labeled[self.known[:TUNING_ROWS]], self.targets[:TUNING_ROWS]

    @cached_property
    def relevances(self) -> tuple[np.ndarray, float]:
        layout = self.rows.layout
        plain = replace(layout, n_numeric=len(layout.sources), levels=())  # a weight for each value
        return relevances(*self.sample(self.rows.scaled), plain.blocks)

    @cached_property
    def term_scales(self) -> np.ndarray:
        return term_scales(*self.sample(self.rows.terms), self.rows.term_sources)

    @cached_property
    def guesses(self) -> np.ndarray:
        """Class probabilities of the unlabelled rows."""
        (factors, ridge), view = self.relevances, self.rows.scaled
        teacher = KernelRidge(view.labeled[self.known] * factors, self.targets, 1, ridge)
        return self._sharpened(teacher(view.unlabeled * factors))

    @cached_property
    def additive_guesses(self) -> np.ndarray:
        scales, view = self.term_scales, self.rows.terms
        teacher = Ridge(view.labeled[self.known] * scales, self.targets, np.arange(0))
        return self._sharpened(teacher(view.unlabeled * scales))

    def _sharpened(self, scores: np.ndarray) -> np.ndarray:
        sharpness = 6 + 2 * np.sqrt(self.targets.shape[1])
        return in_shares(softmax(sharpness * scores, axis=1), self.targets.mean(0))

    @cached_property
    def relevant_axes(self) -> Projection:
        """Principal axes of the scaled columns, once those are weighted by relevance."""
        factors, _ = self.relevances
        factors = factors / np.sqrt(np.mean(factors**2))
        axes = principal_axes(self.points(self.rows.scaled) * factors)
        return Projection(axes.center / factors, factors[:, None] * axes.matrix)
