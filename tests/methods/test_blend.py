import tracemalloc
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import approx_fprime, minimize
from scipy.special import softmax
from scipy.stats import multivariate_normal, rankdata
from sklearn.datasets import make_blobs, make_classification, make_moons
from sklearn.gaussian_process.kernels import Matern
from sklearn.kernel_ridge import KernelRidge as LibraryRidge
from sklearn.linear_model import Ridge as LibraryLinear
from sklearn.metrics import log_loss
from sklearn.neighbors import KNeighborsClassifier

from sslbench import SemiSupervisedClassifier
from sslbench.data.problem import pose
from sslbench.data.splits import training_split
from sslbench.data.table import Table
from sslbench.errors import UserError
from sslbench.methods.blend import additive, kernel, weighing
from sslbench.methods.blend import rows as rows_module
from sslbench.methods.blend.classifier import Blend
from sslbench.methods.blend.gaussians import Gaussians
from sslbench.methods.blend.members import MEMBERS, classifier
from sslbench.methods.blend.rows import Rows
from sslbench.methods.blend.views import Ranked

MATERN = Matern(nu=1.5)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def one_hot(labels):
    return np.eye(labels.max() + 1)[labels]


def fitted(features, labels, n_labeled, members=tuple(MEMBERS), unlabeled=True):
    given = np.where(np.arange(len(labels)) < n_labeled, labels, -1)
    rows = slice(None if unlabeled else n_labeled)
    return Blend(list(members), 1500).fit(features[rows], given[rows])


def accuracy(model, features, labels):
    return np.mean(model.predict_proba(features).argmax(1) == labels)


def test_kernel_ridge_and_its_left_out_scores_equal_scikit_learns(rng):
    points, new = rng.normal(size=(30, 4)), rng.normal(size=(9, 4))
    targets = one_hot(rng.integers(3, size=30))
    groups = rng.integers(20, size=30)
    model = kernel.KernelRidge(points, targets, 0.4, 0.05, groups)

    def predicted(kept, rows):
        library = LibraryRidge(alpha=0.05, kernel="precomputed")
        library.fit(MATERN(0.4 * points[kept]), targets[kept] - targets.mean(0))
        return targets.mean(0) + library.predict(MATERN(0.4 * rows, 0.4 * points[kept]))

    np.testing.assert_allclose(model(new), predicted(slice(None), new), atol=1e-8)
    left_out = [predicted(groups != groups[row], points[[row]])[0] for row in range(30)]
    np.testing.assert_allclose(model.left_out, left_out, atol=1e-8)


def test_the_gradient_of_the_evidence_is_the_numerical_one(rng):
    points, residuals = rng.normal(size=(25, 3)), rng.normal(size=(25, 1))

    def evidence(settings):
        matrix = MATERN(points * np.exp(settings[:3] / 2)) + settings[3] * np.eye(25)
        amplitude = (residuals.T @ np.linalg.solve(matrix, residuals)).item() / 25
        return multivariate_normal(cov=amplitude * matrix).logpdf(residuals[:, 0])

    by_column, by_ridge = kernel.evidence_gradient(points, residuals, 0.2)
    numerical = approx_fprime(np.array([0, 0, 0, 0.2]), evidence, 1e-6)
    np.testing.assert_allclose([*by_column, by_ridge], numerical, atol=1e-4)


def test_the_additive_ridge_and_its_left_out_scores_equal_scikit_learns(rng):
    points, targets = rng.normal(size=(60, 5)), one_hot(rng.integers(3, size=60))
    groups = rng.integers(40, size=60)
    model = additive.Ridge(points, targets, groups)
    np.testing.assert_allclose(model(points), LibraryLinear().fit(points, targets).predict(points))
    left_out = [
        LibraryLinear().fit(points[groups != group], targets[groups != group]).predict([point])[0]
        for point, group in zip(points, groups, strict=True)
    ]
    np.testing.assert_allclose(
        model.left_out - (targets - targets.mean(0)) / 60, left_out, atol=2e-3
    )


def test_the_gradient_of_the_additive_evidence_is_the_numerical_one(rng):
    points, residuals = rng.normal(size=(25, 3)), rng.normal(size=(25, 1))

    def evidence(logs):
        matrix = (points * np.exp(logs)) @ points.T + np.eye(25)
        amplitude = (residuals.T @ np.linalg.solve(matrix, residuals)).item() / 25
        return multivariate_normal(cov=amplitude * matrix).logpdf(residuals[:, 0])

    numerical = approx_fprime(np.zeros(3), evidence, 1e-6)
    np.testing.assert_allclose(additive.evidence_gradient(points, residuals), numerical, atol=1e-4)


def test_the_additive_member_finds_a_curve_among_many_columns(rng):
    features = rng.normal(size=(900, 20))
    labels = (abs(features[:, 3]) > 0.7).astype(int)
    assert accuracy(fitted(features, labels, 60, ["additive"]), features, labels) > 0.9


def test_the_slopes_point_where_the_numerical_gradients_do(rng):
    points = rng.normal(size=(20, 3))
    model = kernel.KernelRidge(points, one_hot(rng.integers(3, size=20)), 1, 0.1)
    slopes = np.vstack([approx_fprime(row, lambda x: model(x[None])[0], 1e-6) for row in points])
    np.testing.assert_allclose(9 * model.slope_covariance(), slopes.T @ slopes, atol=1e-3)


def test_the_column_that_decides_the_class_is_the_most_relevant(rng):
    points = rng.normal(size=(60, 12))
    targets = one_hot((abs(points[:, 7]) > 0.7).astype(int))
    factors, _ = kernel.relevances(points, targets, np.arange(12))
    assert factors[7] > 3 * np.delete(factors, 7).max()


def test_ranks_follow_scipys(rng):
    rows = np.c_[rng.exponential(size=500), rng.integers(4, size=500)]
    expected = (rankdata(rows, axis=0) - 0.5) / 500 - 0.5
    np.testing.assert_allclose(Ranked(rows)(rows) / np.sqrt(12), expected, atol=0.02)


@pytest.mark.parametrize("own_shapes", [False, True])
def test_gaussians_give_the_odds_of_their_densities(rng, own_shapes):
    labels = rng.integers(3, size=90)
    points = rng.normal(size=(90, 2)) * (1 + labels[:, None]) + labels[:, None]
    groups = [points[labels == label] for label in range(3)]
    scatters = [np.cov(group.T, ddof=0) * len(group) for group in groups]
    shared = sum(scatters) / 90
    densities = [
        len(group)
        * multivariate_normal(
            group.mean(0), (scatter + 2 * shared) / (len(group) + 2) if own_shapes else shared
        ).pdf(points)
        for group, scatter in zip(groups, scatters, strict=True)
    ]
    odds = Gaussians(points, one_hot(labels), 0, own_shapes).log_odds(points)
    np.testing.assert_allclose(softmax(odds, 1).T, densities / np.sum(densities, 0), atol=1e-6)


def test_the_weights_are_those_of_a_general_solver(rng):
    targets = one_hot(rng.integers(3, size=80))
    skills = np.array([2, 1, 0, -2])[:, None, None]
    members = softmax(skills * targets + rng.normal(size=(4, 80, 3)), axis=-1)
    unit = (((members - targets) ** 2).sum((1, 2)).min() + 0.05) / 80

    def loss(weights):
        error = ((np.tensordot(weights, members, 1) - targets) ** 2).sum()
        return error / unit + weighing.WEIGHT_PRIOR * ((weights - 0.25) ** 2).sum()

    total = {"type": "eq", "fun": lambda weights: weights.sum() - 1}
    best = minimize(loss, np.full(4, 0.25), bounds=[(0, 1)] * 4, constraints=total, tol=1e-10).x
    np.testing.assert_allclose(weighing.convex_weights(members, targets), best, atol=1e-4)


@pytest.mark.parametrize("name", MEMBERS)
def test_no_member_looks_skilled_on_random_labels(rng, name):
    # With this many columns, any use of a held row's label would fit it.
    features, labels = rng.normal(size=(400, 60)), np.r_[np.arange(160) % 2, np.full(240, -1)]
    rows = Rows(features, labels, 1500, seed=0)
    _, scores = MEMBERS[name](rows)
    assert np.mean(scores.argmax(1) == rows.labels[rows.held]) < 0.62


@pytest.mark.parametrize("name", [*MEMBERS, "another classifier"])
def test_no_member_looks_skilled_by_knowing_a_row_of_the_same_group(rng, name):
    groups = np.arange(240) % 80
    features = rng.normal(size=(80, 20))[groups] + 0.01 * rng.normal(size=(240, 20))
    rows = Rows(features, groups % 2, 1500, seed=0, groups=groups)
    _, scores = MEMBERS.get(name, partial(classifier, KNeighborsClassifier(1)))(rows)
    assert np.mean(scores.argmax(1) == rows.labels[rows.held]) < 0.68


def test_repeated_rows_of_a_table_do_not_make_it_sure(configs, rng):
    groups = np.arange(200) % 50
    features = pd.DataFrame(rng.normal(size=(50, 8))[groups])
    table = Table("repeats", features, groups % 2, ("a", "b"), groups=groups)
    method = configs.method("blend")
    [(problem, _)] = pose(
        table, [training_split(table, np.arange(200), groups[:0], 0)], method.needs
    )
    [fit] = method.build().fit([problem])
    assert fit.model.predict_proba(rng.normal(size=(300, 8))).max(1).mean() < 0.65


def test_unlabelled_rows_help_where_classes_are_clusters():
    features, labels = make_blobs(900, 60, centers=4, center_box=(-0.6, 0.6), random_state=0)
    with_them, without = (
        accuracy(fitted(features, labels, 24, unlabeled=used), features, labels)
        for used in (True, False)
    )
    assert with_them > without + 0.05


def test_the_graph_follows_two_moons():
    features, labels = make_moons(600, noise=0.06, random_state=0)
    with_them, without = (
        accuracy(fitted(features, labels, 24, ["neighbours"], used), features, labels)
        for used in (True, False)
    )
    assert with_them > max(without + 0.05, 0.9)


def test_clusters_that_mislead_get_little_weight(rng):
    features = np.c_[rng.normal(size=(900, 2)), rng.choice([-1, 1], (900, 1)) + np.zeros((900, 5))]
    labels = (features[:, 0] * features[:, 1] > 0).astype(int)
    model = fitted(features, labels, 120, ["relevance", "gaussians", "rank_gaussians"])
    assert model.pool_.weights[0] > 0.8
    assert accuracy(model, features, labels) > 0.9


def test_its_confidence_is_its_accuracy():
    features, labels = make_classification(3000, 10, n_informative=5, flip_y=0.3, random_state=0)
    probabilities = fitted(features, labels, 300).predict_proba(features[300:])
    right = probabilities.argmax(1) == labels[300:]
    assert probabilities.max(1).mean() == pytest.approx(right.mean(), abs=0.05)
    assert log_loss(labels[300:], probabilities) < np.log(2) - 0.1


@pytest.mark.parametrize("n_rare", [1, 3])
def test_a_rare_class_gets_its_share(rng, n_rare):
    labels = np.r_[np.full(n_rare, 2), np.arange(2000) % 2]
    features = rng.normal(size=(len(labels), 6)) + (labels == 1)[:, None]
    probabilities = fitted(features, labels, 200).predict_proba(features[200:])
    assert probabilities[:, 2].mean() == pytest.approx(n_rare / 200, rel=0.35)


def test_predicting_takes_little_more_memory_than_its_result(rng):
    labels = np.arange(100) % 50
    model = fitted(rng.normal(size=(100, 2)), labels, 100, ["whitened", "gaussians"])
    rows = rng.normal(size=(100_000, 2))
    tracemalloc.start()
    result = model.predict_proba(rows)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 2 * result.nbytes


def test_any_classifier_can_be_a_member_by_its_target(rng):
    features = rng.random((1200, 2))
    labels = (features * 3).astype(int).sum(1) % 2
    member = {"_target_": "sklearn.neighbors.KNeighborsClassifier", "n_neighbors": 3}
    alone, joined, added = (
        SemiSupervisedClassifier("blend", settings={"members": first, "more_members": more})
        .fit(features[:300], labels[:300])
        .score(features[300:], labels[300:])
        for first, more in (
            (["gaussians"], []),
            (["gaussians", member], []),
            (["gaussians"], [member]),
        )
    )
    assert alone < 0.65 < 0.85 < joined == added


def test_past_the_kernels_limit_the_forest_still_learns_from_every_label(monkeypatch, rng):
    monkeypatch.setattr(rows_module, "KERNEL_ROWS", 80)
    features = rng.random((2500, 2))
    labels = (features * 5).astype(int).sum(1) % 2
    assert accuracy(fitted(features, labels, 2000), features[2000:], labels[2000:]) > 0.9


@pytest.mark.parametrize("n_rows", [2, 3, 40])
def test_identical_rows_give_probabilities(n_rows):
    labels = np.arange(n_rows) % 2
    model = fitted(np.zeros((n_rows, 3)), labels, n_rows)
    np.testing.assert_allclose(model.predict_proba(np.ones((4, 3))).sum(1), 1)


def test_an_unknown_member_is_refused():
    with pytest.raises(UserError, match="members must be a list of some of relevance"):
        Blend(["forrest"], 1500)
