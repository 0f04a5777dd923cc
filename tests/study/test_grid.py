import pytest
import torch
from hydra.types import RunMode
from omegaconf import OmegaConf

from sslbench import memory
from sslbench.data.catalog import catalog
from sslbench.errors import UserError
from sslbench.paths import CONF_DIR
from sslbench.study.configs import plain
from sslbench.study.passes import LISTED
from sslbench.study.sweep.grid import expand
from sslbench.study.sweep.launcher import Launcher
from sslbench.study.sweep.placement import bundled, spread
from sslbench.study.sweep.queue import Queue, Ticket


def jobs_of(configs, command, params=None, grids=()):
    return expand(configs, command.split(), params or {}, grids)


def test_budgets_and_seeds_fold_into_one_job_per_dataset_method_and_variant(configs):
    axes = "method=sslae,slae data=car,german budget=50,[100,200] seed=range(4)"
    jobs = jobs_of(configs, f"{axes} method.dropout=0,0.0,0.2")
    assert sorted(job.identity for job in jobs) == [
        (data, method, variant, "paper")
        for data in ("car", "german")
        for method in ("slae", "sslae")
        for variant in ("", "dropout=0.2")
    ]
    expected = sorted((budget, seed) for budget in (50, 100, 200) for seed in range(4))
    assert all(sorted(job.runs) == expected for job in jobs)


def test_the_study_has_the_papers_72000_runs(configs):
    sweeper = configs.compose(["experiment=study"]).hydra.sweeper
    jobs = jobs_of(configs, "experiment=study", plain(sweeper.params))
    assert sum(len(job.runs) for job in jobs) == 72_000
    assert {job.data_name for job in jobs} == {
        n for n, d in catalog().items() if d.study == "sslae"
    }


@pytest.mark.parametrize(
    "overrides",
    [
        "method.dropout=0.3 method=slae protocol.labels=biased protocol=strict seed=4",
        "experiment=thesis method=mlp ++trainer.max_time.hours=1 ~method.search_space",
        "data=file data.path=a.csv data.path=b.csv +method.new={a:[1]} hydra.launcher.n_jobs=3",
    ],
)
def test_a_config_is_hydras_own_whatever_was_composed_before(configs, overrides):
    overrides = overrides.split()
    configs.compose([*overrides, "tuning.trials=1"]).rerun = True
    ours = configs.compose(overrides)
    theirs = configs.loader.load_configuration("config", overrides, RunMode.RUN)
    assert ours.hydra.launcher == theirs.hydra.launcher
    assert ours.hydra.runtime.choices == theirs.hydra.runtime.choices
    ours, theirs = (OmegaConf.to_container(each) | {"hydra": None} for each in (ours, theirs))
    assert ours == theirs


@pytest.mark.parametrize(
    ("group", "name"), [("method", "xgboost"), ("method", "slae_matched"), ("protocol", "strict")]
)
def test_a_file_alone_has_the_settings_that_hydra_composes(configs, group, name):
    whole = configs.loader.load_configuration("config", [f"{group}={name}"], RunMode.RUN)
    assert configs.defaults(group, name) == plain(whole[group])


@pytest.mark.parametrize("path", sorted(CONF_DIR.glob("experiment/*.yaml")), ids=lambda p: p.stem)
def test_every_preset_expands(configs, path):
    sweeper = configs.compose([f"experiment={path.stem}"]).hydra.sweeper
    narrowed = f"experiment={path.stem} seed=7" + " data=car" * (not sweeper.grids)
    if path.stem in {entry["preset"] for entry in LISTED}:  # test_passes expands all of these
        grid = plain(sweeper.params) | next(iter(plain(sweeper.grids) or ()), {})
        narrowed += f" method={grid['method'].split(',')[0]}"
    jobs = jobs_of(configs, narrowed, plain(sweeper.params), plain(sweeper.grids))
    assert {seed for job in jobs for _, seed in job.runs} == {7}


def test_the_command_line_narrows_grids_without_mixing_their_settings(configs):
    grids = [{"data": "car,digits", "method.epochs": 1}, {"data": "german", "method.epochs": 2}]
    jobs = jobs_of(configs, "data=car,german", grids=grids)
    assert [job.identity[::2] for job in jobs] == [("car", "epochs=1"), ("german", "epochs=2")]


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("seed=range(1000000000)", "over 100,000 values"),
        ("data=glob(zzz*)", "matches nothing"),
        ("experiment=quick,study", "has one experiment"),
        ("method.epochs=${seed}", "another axis"),
        ("method=catboost_self_training method.estimator.iterations=${seed}", "another axis"),
    ],
)
def test_sweeps_that_cannot_work_are_refused(configs, command, cause):
    with pytest.raises(UserError, match=cause):
        jobs_of(configs, command)


@pytest.mark.parametrize(("method", "n_jobs"), [("sslae", 4), ("xgboost", 16)])
def test_few_jobs_are_spread_over_the_workers(configs, method, n_jobs):
    [job] = jobs_of(configs, f"method={method} data=car seed=range(10)")
    parts = spread([job], {"car": 1}, n_workers=4)
    assert len(parts) == n_jobs
    assert sorted(run for part in parts for run in part.runs) == sorted(job.runs)


def test_only_jobs_that_differ_in_per_run_settings_are_bundled(configs):
    axes = "data=car,german method.dropout=0,0.2,0.4 method.batch_size=16,32"
    bundles = bundled(jobs_of(configs, axes), n_workers=2)
    assert [len(bundle) for bundle in bundles] == [3] * 4
    for bundle in bundles:
        assert len({(job.data_name, job.setup.method.config["batch_size"]) for job in bundle}) == 1
    assert len(bundled(jobs_of(configs, axes), n_workers=12)) == 12


def test_each_gpu_gets_one_worker_and_trees_get_the_others(configs, monkeypatch, tmp_path):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "3,5")
    config = configs.compose(["hydra.launcher.n_jobs=8", "hydra.sweep.dir=sweeps"])
    launcher = Launcher(configs.loader, config, [])
    network, forest = jobs = jobs_of(configs, "method=sslae,random_forest data=car device=cuda")
    assert launcher.by_device(jobs) == [([network], 2), ([forest], 6)]

    tickets = [Ticket(b"forest", []), Ticket(b"network", [], needs_gpu=True)]
    queue = Queue.create(tmp_path, tickets * 2, launcher.gpus_for(jobs))
    assert [queue.claim_gpu() for _ in range(3)] == ["3", "5", None]
    taken = []
    for has_gpu in (True, False, False, False):
        with queue.take(has_gpu) as ticket:
            taken.append(ticket and ticket.jobs)
    assert taken == [b"network", b"forest", b"forest", None]


def test_a_parent_control_groups_memory_limit_counts(tmp_path):
    files = {"proc/self/cgroup": "0::/a/b", "sys/fs/cgroup/a/memory.max": "5000\n"}
    for name, text in (files | {"sys/fs/cgroup/a/b/memory.max": "max\n"}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert memory._cgroup_memory_limits(tmp_path) == [5000]


def test_an_interrupted_worker_returns_its_unfinished_runs(tmp_path):
    queue = Queue.create(tmp_path, [Ticket(b"job", [(50, 0), (50, 1)])])
    with pytest.raises(SystemExit), queue.take() as ticket:
        ticket.runs.pop(0)
        raise SystemExit  # as submitit does at the time limit
    with queue.take() as ticket, queue.take() as nothing:
        assert (ticket.runs, nothing) == ([(50, 1)], None)
