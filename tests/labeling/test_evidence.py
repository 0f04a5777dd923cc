"""Cross-validation, the comparison with a control, and the check of resemblance."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import average_precision_score, precision_score, recall_score
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.naive_bayes import GaussianNB

from sslbench.data.splits import folds_of
from sslbench.labeling import importance, labeler
from sslbench.labeling.acceptance import threshold
from sslbench.labeling.cross_validation import HeldOut
from sslbench.labeling.intervals import HitRate
from sslbench.labeling.prediction import CONFIDENCE, predict
from sslbench.labeling.resemblance import Cause, differing
from sslbench.methods.spec import MethodSpec
from tests.tables import learnable, table_of


def method_of(target, **settings):
    config = {"_target_": f"sklearn.{target}", **settings}
    return MethodSpec.of("made_up", config, config, [])


BAYES = method_of("naive_bayes.GaussianNB", encoding="codes")


def test_held_out_predictions_are_scikit_learns():
    rng = np.random.default_rng(0)
    truth = rng.integers(3, size=300)
    x = rng.normal(size=(300, 4)) + truth[:, None] / 2
    table = table_of(x, np.where(np.arange(300) < 90, truth, -1))
    result = predict(table, BAYES, None)
    held_out = result.held_out
    rows, y = held_out.rows, truth[held_out.rows]
    assert sorted(rows) == list(range(90))
    folds = PredefinedSplit(held_out.fold)
    expected = cross_val_predict(GaussianNB(), x[rows], y, cv=folds, method="predict_proba")
    np.testing.assert_allclose(result.probabilities[rows], expected, atol=1e-4)
    rest = GaussianNB().fit(x[:90], truth[:90]).predict_proba(x[90:])
    np.testing.assert_allclose(result.probabilities[90:], rest, atol=1e-4)
    for ours, theirs in ((held_out.precision, precision_score), (held_out.recall, recall_score)):
        shares = [ours(label).hits / ours(label).total for label in range(3)]
        assert shares == pytest.approx(theirs(y, expected.argmax(1), average=None))


def test_every_fold_leaves_each_class_a_row_to_learn_from():
    labels = np.array([0] * 23 + [1, 1, 2, -1])
    folds = folds_of(labels, 5, seed=3)
    assert sorted(np.concatenate(folds)) == list(range(25))
    assert all(set(np.delete(labels, fold)) == {-1, 0, 1, 2} for fold in folds)


def test_wilsons_interval():
    assert HitRate(8, 10).interval == pytest.approx((0.490, 0.943), abs=1e-3)
    assert HitRate(200, 200).interval[1] == 1 and HitRate(0, 7).interval[0] == 0


def held_out_with(signal, labels, rng):
    positive = 1 / (1 + np.exp(-(signal * (2 * labels - 1) + rng.normal(size=len(labels)))))
    rows = np.arange(len(labels))
    return HeldOut(rows, rows % 5, rows, labels, np.stack([1 - positive, positive], 1))


def test_a_real_gain_is_found_and_chance_is_not_mistaken_for_one():
    rng = np.random.default_rng(0)
    labels = np.arange(200) % 2
    good, poor = held_out_with(1.5, labels, rng), held_out_with(0.2, labels, rng)
    gain = good.gain_over(poor)
    scores = [average_precision_score(np.eye(2)[labels], h.probabilities) for h in (good, poor)]
    assert gain.value == pytest.approx(scores[0] - scores[1]) and gain.low > 0
    equals = [
        held_out_with(0.5, labels, rng).gain_over(held_out_with(0.5, labels, rng))
        for _ in range(20)
    ]
    assert sum(not low < 0 < high for _, low, high in equals) <= 3  # at 5%, all but certain


def calibrated(n_rows, rng, bias=0.0):
    """Labels drawn from the probabilities, which then are made too high by `bias`."""
    logits = rng.normal(-1, 3, n_rows)
    labels = (rng.logistic(size=n_rows) < logits).astype(int)
    positive, rows = stats.logistic.cdf(logits + bias), np.arange(n_rows)
    return HeldOut(rows, rows % 5, rows, labels, np.stack([1 - positive, positive], 1))


@pytest.mark.parametrize("copies", [1, 4])
def test_intervals_hold_the_truth_with_a_biased_model_and_with_repeated_rows(copies):
    rng, held, widths = np.random.default_rng(0), [], []
    for _ in range(200):
        sample = calibrated(60, rng, bias=1.5)[np.repeat(np.arange(60), copies)]
        rest = calibrated(2000, rng, bias=1.5)
        _, low, high = sample.class_counts(rest.probabilities)[1]
        least, most = sample.accuracy_interval(rest.probabilities)
        held.append([low <= rest.labels.sum() <= high, least <= rest.correct.mean() <= most])
        widths.append([(high - low) / 2000, most - least])
    assert np.mean(held, 0).min() > 0.91 and np.mean(widths, 0).max() < 0.27


def test_accepted_rows_keep_the_promise_even_if_the_model_is_overconfident():
    rng = np.random.default_rng(0)
    rest = calibrated(20_000, rng, bias=1.5)
    least = [threshold(calibrated(500, rng, bias=1.5), 0.9).confidence for _ in range(100)]
    taken = [rest.correct[rest.probabilities.max(1) >= c] for c in least if np.isfinite(c)]
    assert len(taken) > 20 and np.mean([own.mean() >= 0.9 for own in taken]) > 0.8


def test_a_promise_takes_as_many_rows_as_wilsons_interval_needs():
    def all_right(n_rows):
        rows = np.arange(n_rows)
        return HeldOut(rows, rows % 5, rows, 0 * rows, np.tile([1.0, 0.0], (n_rows, 1)))

    needed = next(
        n for n in range(1, 200) if stats.binomtest(n, n).proportion_ci(method="wilson").low >= 0.95
    )
    assert threshold(all_right(needed), 0.95).confidence == 1
    assert threshold(all_right(needed - 1), 0.95) == (np.inf, 1)
    assert threshold(all_right(20), 0.95) == (np.inf, needed - 20)


@pytest.mark.parametrize("most_columns", [40, 4])
def test_the_columns_that_decide_the_class_matter_most(monkeypatch, most_columns):
    monkeypatch.setattr(importance, "MOST_COLUMNS", most_columns)
    x = np.random.default_rng(0).normal(size=(400, 10))
    table = table_of(x, np.where(np.arange(400) < 200, 2 * x[:, 7] + x[:, 2] > 0, -1))
    assert predict(table, BAYES, None).important[:2] == list(table.features.columns[[7, 2]])
    noise = table_of(x, np.arange(400) % 2)
    assert predict(noise, BAYES, None).important == []


def test_random_samples_rarely_raise_the_alarm():
    rng = np.random.default_rng(0)

    def sample(n_rows):
        return {
            "x": pd.Series(rng.normal(size=n_rows)),
            "c": pd.Series(rng.geometric(0.3, n_rows), dtype="category"),
        }

    assert sum(bool(differing(sample(60), sample(500))) for _ in range(60)) <= 1
    shifted = sample(60) | {"x": pd.Series(rng.normal(1, size=60))}
    assert differing(shifted, sample(500)) == {"x": Cause.SHARES}


def test_labelling_only_clear_cases_shows_in_the_confidence():
    x = np.random.default_rng(0).normal(size=(2000, 12))
    margin = x.sum(1) / 12**0.5
    picked = np.isin(np.arange(2000), np.flatnonzero(np.abs(margin) > 0.8)[:150])
    table = table_of(x, np.where(picked, margin > 0, -1))
    linear = method_of("linear_model.LogisticRegression")
    assert predict(table, linear, None).differences.keys() == {CONFIDENCE}


def test_a_long_table_trains_on_a_sample_and_is_predicted_in_chunks(monkeypatch):
    x = np.random.default_rng(0).normal(size=(500, 2))
    table = table_of(x, np.where(np.arange(500) < 50, x[:, 0] > 0, -1))
    monkeypatch.setattr(labeler, "TRAINING_CELLS", 200)
    monkeypatch.setattr(labeler, "PREDICTION_CELLS", 64)
    spreading = method_of("semi_supervised.LabelSpreading", uses_unlabeled=True, gamma=2)
    [model] = labeler.fit_labelers(table, spreading, [np.arange(0)], seed=0)
    assert len(model.fit.model.estimator.X_) == 50 + 100
    assert (model.predict_proba(table.features).argmax(1) == (x[:, 0] > 0)).mean() > 0.9


def test_chunks_predicted_by_threads_come_back_in_order(configs, monkeypatch):
    table = learnable(200)
    [model] = labeler.fit_labelers(table, configs.method("blend"), [np.arange(150)], seed=0)
    whole = model.predict_proba(table.features)
    monkeypatch.setattr(labeler, "PREDICTION_CELLS", 300)
    np.testing.assert_allclose(model.predict_proba(table.features, threads=3), whole, atol=1e-9)
