"""Expands a multirun's overrides into jobs, folding budgets and seeds into each."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override, ValueType

from sslbench.data.catalog import described
from sslbench.data.sources import table_name
from sslbench.errors import UserError
from sslbench.methods.configs import plain
from sslbench.methods.revisions import install_command
from sslbench.study.configs import Configs, run_ids
from sslbench.study.job import Job

Axes = dict[str, list[str]]  # for each key, its overrides

MAX_RUNS = 5_000_000
# These need more settings, so `data=glob(*)` leaves them out.
TEMPLATES = ("data=file", "data=openml", "data=pmlb")


def expand(
    configs: Configs,
    arguments: Sequence[str],
    params: Mapping[str, Any],
    grids: Sequence[Mapping[str, Any]],
) -> list[Job]:
    """One job for each dataset, method and variant, however often the axes name it."""
    typed = _axes(configs, arguments)
    preset = _axes(configs, [f"{key}={value}" for key, value in params.items()])
    jobs: dict[tuple[str, ...], Job] = {}
    for grid in grids or [{}]:
        own = _axes(configs, [f"{key}={value}" for key, value in grid.items()])
        narrowed = {key: [o for o in own[key] if o in typed.get(key, own[key])] for key in own}
        if all(narrowed.values()):
            for job in _jobs(configs, preset | typed | narrowed):
                earlier = jobs.get(job.identity)
                runs = tuple(dict.fromkeys(earlier.runs + job.runs)) if earlier else job.runs
                jobs[job.identity] = replace(job, runs=runs)
    if not jobs:
        raise UserError("The preset has no run with these settings.")
    return list(jobs.values())


def _axes(configs: Configs, arguments: Sequence[str]) -> Axes:
    with configs.explained(arguments):
        overrides = OverridesParser.create(configs.loader).parse_overrides(list(arguments))
    return {override.key_or_group: _spell(configs, override) for override in overrides}


def _spell(configs: Configs, override: Override) -> list[str]:
    key = override.get_key_element()
    if not override.is_sweep_override():
        return [str(override.input_line)]
    if override.key_or_group in ("experiment", "results_dir"):
        raise UserError(f"A sweep has one {key}. Run one command for each.")
    if not override.is_discrete_sweep():
        raise UserError(f"'{override.input_line}' has no list of values. Use a,b or range().")
    values = []
    for value in override.sweep_string_iterator():
        if override.value_type != ValueType.GLOB_CHOICE_SWEEP or f"{key}={value}" not in TEMPLATES:
            values.append(f"{key}={value}")
        if len(values) > 100_000:
            raise UserError(f"'{override.input_line}' has over 100,000 values.")
    if not values:
        raise UserError(f"'{override.input_line}' matches nothing.")
    if key == "method" and override.value_type == ValueType.GLOB_CHOICE_SWEEP:
        # A glob leaves out the methods that lack their extra, unless it matches no others.
        files = {value: configs.defaults(key, value.partition("=")[2]) for value in values}
        return [value for value in values if not install_command(files[value])] or values
    return values


def _jobs(configs: Configs, axes: Axes) -> Iterator[Job]:
    """Composing is slow, so datasets and setups are each composed once, not once per pair."""
    folded = {key: _numbers(axes.pop(key)) for key in ("budget", "seed") if key in axes}
    data_keys = [key for key in axes if key.split(".")[0] == "data"]
    datasets = list(product(*(axes.pop(key) for key in data_keys)))
    setups = list(product(*axes.values()))

    tables: list[dict[str, Any]] = []
    for overrides in setups:
        config = configs.compose([*overrides, *datasets[0]])
        runs = run_ids(*(folded.get(key) or plain(config[key]) for key in ("budget", "seed")))
        if len(setups) * len(datasets) * len(runs) > MAX_RUNS:
            raise UserError(f"This sweep has over {MAX_RUNS:,} runs. Split it into several.")
        for key in ("method", "data", "protocol"):
            unresolved = str(config[key])
            if any(f"${{{axis}" in unresolved for axis in _axes_but(key)):
                raise UserError(
                    f"In a sweep, {key} settings cannot refer to another axis by ${{}}."
                )
        setup = configs.setup(config, config.hydra.runtime.choices)
        tables = tables or [_data(configs, overrides, chosen) for chosen in datasets]
        for data in tables:
            yield Job(table_name(data), data, setup, runs)


def _axes_but(key: str) -> list[str]:
    return [axis for axis in ("method", "data", "protocol", "budget", "seed") if axis != key]


def _data(configs: Configs, setup: Sequence[str], chosen: Sequence[str]) -> dict[str, Any]:
    # A catalogue entry is its file, and composing all of them would take seconds.
    if len(chosen) == 1 and (name := chosen[0].removeprefix("data=")) in described():
        return described()[name]
    return plain(configs.compose([*setup, *chosen]).data)


def _numbers(overrides: Sequence[str]) -> list[Any]:
    """`budget=50` and `budget=[100,200]` together give [50, 100, 200]."""
    values = [parsed.value() for parsed in OverridesParser.create().parse_overrides([*overrides])]
    return [n for value in values for n in (value if value and type(value) is list else [value])]
