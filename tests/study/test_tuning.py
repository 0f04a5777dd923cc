from dataclasses import replace

import numpy as np
import optuna
import pytest
from sklearn.metrics import average_precision_score
from sklearn.neighbors import KNeighborsClassifier

from sslbench.methods.spec import MethodSpec
from sslbench.study.tuning import Search, Tuned, distributions
from tests.methods.schedules import METHODS, SHORT, limited
from tests.tables import learnable, problems_of

NEIGHBOURS = {
    "_target_": "sklearn.neighbors.KNeighborsClassifier",
    "search_space": {"n_neighbors": {"low": 1, "high": 35}, "p": [1, 2]},
}


@pytest.fixture
def spec():
    return MethodSpec.of("neighbours", NEIGHBOURS, NEIGHBOURS, [])


def test_the_search_is_optunas_on_plain_cross_validation(spec):
    def cross_validate(problem, trial):
        settings = trial.suggest_int("n_neighbors", 1, 35), trial.suggest_categorical("p", [1, 2])
        x, y, found = problem.features, problem.labels, []
        for held_out in Search(problem, 3).held_out.values():
            rest = np.setdiff1d(problem.labeled, held_out)
            model = KNeighborsClassifier(settings[0], p=settings[1]).fit(x[rest], y[rest])
            found.append(average_precision_score(y[held_out], model.predict_proba(x[held_out])))
        return np.mean(found)

    problems = problems_of(learnable(numeric=1, nominal=1), [60, 90], [0, 1], spec.needs)
    for fit in Tuned(spec, trials=12, folds=3, minutes=None).fit(problems):
        sampler = optuna.samplers.TPESampler(seed=fit.problem.seed)
        study = optuna.create_study(direction="maximize", sampler=sampler)
        study.optimize(lambda trial, p=fit.problem: cross_validate(p, trial), n_trials=12)
        assert fit.tuned_params == study.best_params
        assert fit.model.estimator.n_neighbors == study.best_params["n_neighbors"]
        assert fit.model.estimator.n_samples_fit_ == len(fit.problem.labeled)


def test_folds_are_stratified_and_hide_their_held_out_labels():
    [problem] = problems_of(learnable(), [45])
    folds = Search(problem, 3).held_out
    assert sorted(np.concatenate(list(folds.values()))) == list(problem.labeled)
    for fold, held_out in folds.items():
        assert list(np.bincount(problem.labels[held_out])) == [5, 5, 5]
        assert (fold.labels[held_out] == -1).all()
        assert not {*held_out} & {*fold.labeled, *fold.unlabeled, *fold.validation}


def test_the_time_cap_ends_the_search(spec, monkeypatch):
    built = []
    build = MethodSpec.build
    monkeypatch.setattr(MethodSpec, "build", lambda *a: built.append(1) or build(*a))
    tuned = Tuned(spec, trials=30, folds=3, minutes=0)
    list(tuned.fit(problems_of(learnable(), [60], needs=spec.needs)))
    assert len(built) == 2  # one trial, and the final fit


@pytest.mark.parametrize("name", METHODS)
def test_search_spaces_name_settings_that_exist(configs, name):
    spec = configs.method(name)
    assert set(distributions(spec.config.get("search_space", {}))) <= set(spec.config)


def test_a_tuned_neural_run_does_not_depend_on_the_others(configs):
    spec = limited(configs.method("sslae"), SHORT)
    problems = problems_of(learnable(), [30, 60])
    tuned = Tuned(spec, trials=3, folds=3, minutes=None)
    together = {fit.problem: fit.tuned_params for fit in tuned.fit(problems)}
    [alone] = tuned.fit(problems[1:])
    assert alone.tuned_params == together[problems[1]]


def test_folds_keep_groups_together():
    [problem] = problems_of(learnable(), [60])
    problem = replace(problem, groups=np.arange(len(problem.labels)) % 12)
    folds = Search(problem, 3).held_out
    assert sorted(np.concatenate(list(folds.values()))) == list(problem.labeled)
    for fold, held_out in folds.items():
        assert not {*problem.groups[held_out]} & {*problem.groups[fold.labeled]}
