"""`tabm` and `realmlp` against their libraries used directly."""

import os
import random
import signal
import warnings
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
import tabm
import torch
from pytabkit import RealMLP_TD_Classifier
from pytabkit.models.training.lightning_modules import TabNNModule

from scripts.benchmarks.rivals import LibraryTabM, library_realmlp
from sslbench.data.table import UNLABELED
from tests.methods.schedules import METHODS, SHORT, limited
from tests.tables import learnable, problems_of

RIVALS = [name for name in ("tabm", "realmlp", "tabicl") if name in METHODS]


def fitted(spec, problem):
    [fit] = spec.build().fit([problem])
    return fit


def quick(configs, name, **table):
    spec = limited(configs.method(name), SHORT)
    return spec, problems_of(learnable(200, **table), [60], needs=spec.needs)[0]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("numeric", "nominal"), [(3, 2), (3, 0), (0, 3)])
def test_tabm_trains_as_in_the_librarys_example(configs, monkeypatch, numeric, nominal):
    monkeypatch.setattr("sslbench.methods.tabm.CELLS_AT_ONCE", 100 * 3 * 16)
    spec = configs.method("tabm").changed({"n_members": 3, "width": 16, "dropout": 0.0})
    [problem] = problems_of(learnable(700, numeric, nominal), [300], [4], spec.needs)
    problem = replace(problem, features=problem.features.astype(np.float64))
    fit = fitted(spec, problem)

    batch_order, _ = np.random.default_rng([problem.seed, 2, 0]).spawn(2)
    torch.manual_seed(problem.seed)
    torch.set_default_dtype(torch.float64)
    try:
        library = LibraryTabM(problem, k=3, d_block=16, dropout=0.0)
        expected = library.fit(10**9, batch_order.permutation).predict_proba(problem.features)
    finally:
        torch.set_default_dtype(torch.float32)
    assert fit.epochs == library.epochs > 18
    np.testing.assert_allclose(fit.model.predict_proba(problem.features), expected, atol=1e-6)


@pytest.mark.parametrize("numeric", [0, 2])
def test_tabms_defaults_are_the_librarys(configs, numeric):
    spec = configs.method("tabm")
    [problem] = problems_of(learnable(300, numeric), [100], needs=spec.needs)
    ours = spec.build().network(problem).members.model
    assert isinstance(ours, tabm.TabM)
    library = LibraryTabM(problem).model
    assert repr(ours).replace("FastDropout", "Dropout") == repr(library)
    assert [p.shape for p in ours.parameters()] == [p.shape for p in library.parameters()]


def test_tabm_ignores_a_columns_unit(configs):
    spec, problem = quick(configs, "tabm", nominal=0)
    tiny = replace(problem, features=problem.features * np.float32(2**-30))
    both = [fitted(spec, each).model.predict_proba(each.features) for each in (problem, tiny)]
    np.testing.assert_allclose(*both, atol=1e-5)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("numeric", "nominal"), [(3, 2), (0, 3)])
def test_realmlp_gives_the_librarys_probabilities_to_the_bit(configs, numeric, nominal):
    spec = configs.method("realmlp").changed({"epochs": 8})
    [problem] = problems_of(learnable(400, numeric, nominal, 12), [100], [4], spec.needs)
    found = fitted(spec, problem).model.predict_proba(problem.features)
    np.testing.assert_array_equal(found, library_realmlp(problem, problem.features, n_epochs=8))


def test_realmlps_epochs_are_the_librarys(configs):
    assert (
        configs.method("realmlp").config["epochs"]
        == RealMLP_TD_Classifier().get_config()["n_epochs"]
    )


def test_realmlp_runs_in_a_slurm_job_of_several_tasks(configs, monkeypatch):
    spec, problem = quick(configs, "realmlp")
    expected = fitted(spec, problem).model.predict_proba(problem.features)
    monkeypatch.setenv("SLURM_NTASKS", "8")
    found = fitted(spec, problem).model.predict_proba(problem.features)
    np.testing.assert_array_equal(found, expected)
    assert os.environ["SLURM_NTASKS"] == "8"


def test_ctrl_c_interrupts_realmlp_and_still_works_afterwards(configs, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(TabNNModule, "training_step", interrupt)
    handler = signal.getsignal(signal.SIGINT)
    with pytest.raises(KeyboardInterrupt):
        fitted(*quick(configs, "realmlp"))
    assert signal.getsignal(signal.SIGINT) == handler


@pytest.mark.parametrize("name", RIVALS)
def test_it_leaves_no_trace_and_ignores_global_settings(
    configs, name, tmp_path, monkeypatch, capfd
):
    spec, problem = quick(configs, name)
    monkeypatch.chdir(tmp_path)

    def probabilities(_=None):
        return fitted(spec, problem).model.predict_proba(problem.features)

    def state():
        generators = torch.get_rng_state().tolist(), np.random.get_state()[1].tolist()
        return generators, random.getstate(), torch.get_num_threads(), torch.get_default_dtype()

    with warnings.catch_warnings(action="error"):
        expected = probabilities()
    torch.manual_seed(1)
    torch.set_default_dtype(torch.float64)
    try:
        before = state()
        with ThreadPoolExecutor(2) as pool:
            for found in pool.map(probabilities, range(2)):
                np.testing.assert_array_equal(found, expected)
        assert state() == before
    finally:
        torch.set_default_dtype(torch.float32)
    assert not [*tmp_path.iterdir()] and capfd.readouterr() == ("", "")


@pytest.mark.parametrize("name", RIVALS)
@pytest.mark.parametrize("labels", [[2], [1, 1, 1], [0, 2]], ids=str)
def test_a_few_labels_that_miss_classes(configs, name, labels):
    spec, problem = quick(configs, name)
    rows, known = problem.labeled[: len(labels)], np.full_like(problem.labels, UNLABELED)
    known[rows], known[problem.validation] = labels, problem.labels[problem.validation]
    for validation in (problem.validation, problem.validation[:0]):
        few = replace(problem, labels=known, labeled=rows, validation=validation)
        found = fitted(spec, few).model.predict_proba(problem.features)
        assert found.shape == (len(problem.features), 3)
        np.testing.assert_allclose(found.sum(1), 1, atol=1e-5)


@pytest.mark.parametrize("name", RIVALS)
def test_labelled_rows_that_are_all_alike(configs, name):
    spec, problem = quick(configs, name, nominal=0)
    features = problem.features.copy()
    features[problem.labeled] = 1
    found = fitted(spec, replace(problem, features=features)).model.predict_proba(features)
    np.testing.assert_allclose(found.sum(1), 1, atol=1e-5)
