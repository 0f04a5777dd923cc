"""What `sslbench reproduce` runs, and in which order."""

from itertools import groupby

import pytest
from scipy import stats

from sslbench.analysis.published import methods_of
from sslbench.analysis.roles import controls, method_files
from sslbench.data.catalog import catalog
from sslbench.errors import UserError
from sslbench.methods import revisions
from sslbench.study.job import run_keys
from sslbench.study.passes import LISTED, passes, preset_jobs
from sslbench.study.sweep.placement import in_short_pieces
from tests.methods.schedules import METHODS


def runs_of(jobs):
    return [key for job in jobs for key in run_keys(job)]


@pytest.fixture(scope="module")
def everything(configs):
    return passes(configs)


def test_the_first_pass_completes_the_papers_tables(everything):
    runs = runs_of(everything[0].jobs)
    datasets = {name for name, dataset in catalog().items() if dataset.study == "sslae"}
    assert {run for run in runs if run[-1] == 0} == {
        (data, method, "", "paper", budget, 0)
        for data in datasets
        for method in methods_of("1") | methods_of("9")
        for budget in (50, 100, 200, 350, 500)
    }
    assert {run[1] for run in runs if run[-1] > 0} == {"sslae", "slae"}


def test_each_experiment_has_a_pass_before_any_gets_more_seeds(everything):
    first_seeds = [min(run[-1] for run in runs_of(each.jobs)) for each in everything]
    n_passes = len(LISTED) - ("tabicl" not in METHODS)
    assert first_seeds == [0] * n_passes + [1] * n_passes


def test_the_passes_hold_each_run_of_the_presets_once(configs, everything):
    runs = runs_of(job for each in everything for job in each.jobs)
    assert len(runs) == len(set(runs))
    for preset in ("study", "lambda", "tuning"):
        assert set(runs_of(preset_jobs(configs, preset))) <= set(runs)
    assert {run[1] for run in runs} == set(METHODS)


def test_datasets_come_one_by_one_in_an_order_that_ignores_their_size(everything):
    order = [name for name, _ in groupby(job.data_name for job in everything[0].jobs)]
    assert len(order) == len(set(order)) == 90
    for key in (str, lambda name: catalog()[name].rows, lambda name: catalog()[name].features):
        ranks = [sorted(order, key=key).index(name) for name in order]
        assert abs(stats.spearmanr(range(90), ranks).statistic) < 0.3


def test_long_jobs_are_split_in_place_but_stacks_are_not(everything):
    jobs = [job for job in everything[0].jobs if job.data_name == "car"]
    pieces = in_short_pieces(jobs, lambda job: 50 * len(job.runs))
    assert [key[:2] for key in runs_of(pieces)] == [key[:2] for key in runs_of(jobs)]
    sizes = {job.identity[1]: len(job.runs) for job in pieces}
    assert [sizes[name] for name in ("catboost", "ft_transformer", "sslae")] == [1, 1, 50]


def test_every_method_meets_its_control(configs, everything):
    variants = {job.identity[1:3] for each in everything for job in each.jobs}
    names = {f"{method}[{variant}]" if variant else method for method, variant in variants}
    semi_supervised = {name for name in METHODS if configs.method(name).needs.uses_unlabeled}
    assert controls(names, method_files(names, configs)).keys() == semi_supervised - {
        "slae_matched"
    }


def test_strict_has_the_methods_whose_runs_it_changes(configs, everything):
    jobs = [job for each in everything if "strict" in each.title for job in each.jobs]
    needs = {name: configs.method(name).needs for name in METHODS if "tabicl" not in name}
    assert {(job.identity[1], job.identity[3]) for job in jobs} == {
        (name, "strict") for name, own in needs.items() if own.uses_unlabeled or own.uses_validation
    }


def test_an_experiment_can_be_had_without_the_others_that_use_its_methods(configs):
    [only] = passes(configs, 1, ["car"], ["sslae"], ["strict"])
    budgets = 50, 100, 200, 350, 500
    assert runs_of(only.jobs) == [("car", "sslae", "", "strict", n, 0) for n in budgets]


def test_an_epoch_of_the_thesis_is_a_pass_over_the_unlabelled_rows(everything):
    unlabeled = {"adult": 23_443, "covertype": 339_891, "mnist": 43_200}
    lengths = {}
    for job in (job for each in everything for job in each.jobs if job.data_name in unlabeled):
        config = job.setup.method.config
        if config.get("epochs") == 150:
            assert config["min_epoch_steps"] == -(-unlabeled[job.data_name] // config["batch_size"])
            lengths.setdefault(job.setup.method.name, set()).add(job.data_name)
    assert lengths == {"learned_augment": set(unlabeled), "mlp": set(unlabeled)}


def test_a_method_without_its_extra_is_named_with_the_command_and_left_out(configs, monkeypatch):
    monkeypatch.setattr(revisions, "EXTRAS", {"tabicl": "foundation", "tabm": "other"})
    monkeypatch.setattr(revisions, "find_spec", lambda name: None)
    with pytest.raises(UserError, match=r"pip install 'sslbench\[foundation\]'"):
        configs.method("tabicl")
    monkeypatch.setattr(revisions, "_own_sources", lambda package: None)
    notes = []
    [only] = passes(
        configs, 1, ["car"], ["tabm", "mlp", "tabicl"], ["study", "foundation"], tell=notes.append
    )
    assert {run[1] for run in runs_of(only.jobs)} == {"mlp"}
    assert notes == [
        "Left out of the pass 'the other methods': an extra is missing for tabm. "
        "Run: pip install 'sslbench[other]'",
        "Left out the whole pass 'the foundation model': an extra is missing for tabicl. "
        "Run: pip install 'sslbench[foundation]'",
    ]
