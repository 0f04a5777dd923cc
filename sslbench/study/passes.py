"""The passes of `sslbench reproduce`: complete first, precise later."""

import hashlib
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

import yaml

from sslbench.errors import UserError, suggestion
from sslbench.methods.configs import plain
from sslbench.methods.revisions import install_command
from sslbench.paths import CONF_DIR
from sslbench.study.configs import Configs
from sslbench.study.job import Job, run_keys, without_runs
from sslbench.study.sweep.grid import expand

LISTED: list[dict[str, Any]] = yaml.safe_load((CONF_DIR / "reproduce.yaml").read_bytes())["passes"]
EXPERIMENTS = list(dict.fromkeys(entry["experiment"] for entry in LISTED))


@dataclass(frozen=True)
class Pass:
    title: str
    jobs: Sequence[Job]  # dataset by dataset, in a fixed random order


def passes(
    configs: Configs,
    seeds: int | None = None,
    datasets: Sequence[str] = (),
    methods: Sequence[str] = (),
    experiments: Sequence[str] = (),
    has_estimate: Callable[[Job], bool] = lambda job: True,
    tell: Callable[[str], None] = lambda note: None,
) -> list[Pass]:
    """Only the first `seeds` seeds, and of each list only what it names, if it names any.

    Methods without their extra or without an estimate are left out, and `tell` gets a note of it.
    """
    for kind, names, known in (
        ("data", datasets, configs.loader.get_group_options("data")),
        ("method", methods, configs.loader.get_group_options("method")),
        ("experiment", experiments, EXPERIMENTS),
    ):
        for name in set(names) - set(known):
            raise UserError(f"Unknown {kind} '{name}'.{suggestion(name, known)}")
    first, later, notes = [], [], []
    for entry in (e for e in LISTED if not experiments or e["experiment"] in experiments):
        named = {name for grid in _grids(configs, entry["preset"]) for name in _methods(grid)}
        chosen = sorted(named & set(methods or named))
        commands = {name: install_command(configs.defaults("method", name)) for name in chosen}
        absent = {name: command for name, command in commands.items() if command}
        jobs = preset_jobs(configs, entry["preset"], only=commands.keys() - absent.keys())
        jobs = [
            _with_seeds(job, seeds)
            for job in sorted(jobs, key=_shuffled)
            if not datasets or job.data_name in datasets
        ]
        unknown = sorted({job.setup.method.name for job in jobs if not has_estimate(job)})
        jobs = [job for job in jobs if has_estimate(job)]
        notes += _notes(entry, absent, unknown, whole=not jobs)
        all_seeds = entry.get("all_seeds", ())
        early = [j if j.setup.method.name in all_seeds else _with_seeds(j, 1) for j in jobs]
        first.append(Pass(entry["title"], early))
        later.append(Pass(f"{entry['title']}: more seeds", jobs))

    found: list[Pass] = []
    taken: set[tuple] = set()  # experiments overlap, and the first to have a run computes it
    for candidate in first + later:
        if jobs := without_runs(candidate.jobs, taken):
            found.append(replace(candidate, jobs=jobs))
            taken.update(key for job in jobs for key in run_keys(job))
    for note in notes:
        tell(note)
    if notes and not found:
        raise UserError("That leaves nothing to run.")
    if not found:
        which = f"among {', '.join(experiments)}" if experiments else "of the two papers"
        raise UserError(f"No experiment {which} has these methods on these datasets.")
    return found


def preset_jobs(configs: Configs, preset: str, only: Collection[str] | None = None) -> list[Job]:
    """Those of all its methods, or `only` of these."""
    grids = [
        grid | {"method": ",".join(names)}
        for grid in _grids(configs, preset)
        if (names := [name for name in _methods(grid) if only is None or name in only])
    ]
    return expand(configs, [f"experiment={preset}"], {}, grids) if grids else []


def _grids(configs: Configs, preset: str) -> list[dict[str, Any]]:
    sweeper = configs.compose([f"experiment={preset}"]).hydra.sweeper
    return [plain(sweeper.params) | grid for grid in plain(sweeper.grids) or [{}]]


def _methods(grid: dict[str, Any]) -> list[str]:
    return grid["method"].replace(",", " ").split()


def _notes(
    entry: dict[str, Any], absent: dict[str, str], unknown: list[str], whole: bool
) -> list[str]:
    start = f"Left out {'the whole' if whole else 'of the'} pass '{entry['title']}':"
    notes = []
    if absent:
        commands = "; ".join(dict.fromkeys(absent.values()))
        notes.append(f"{start} an extra is missing for {', '.join(absent)}. Run: {commands}")
    if unknown:
        notes.append(
            f"{start} the reference has no CPU time of {', '.join(unknown)} to estimate from. Run: "
            f"python -m sslbench -m experiment={entry['preset']} method={','.join(unknown)}"
        )
    return notes


def _with_seeds(job: Job, count: int | None) -> Job:
    return replace(job, runs=tuple(run for run in job.runs if count is None or run[1] < count))


def _shuffled(job: Job) -> bytes:
    """A sort key that is unrelated to a dataset's size, so a pass cut short is a fair sample."""
    return hashlib.sha256(job.data_name.encode()).digest()
