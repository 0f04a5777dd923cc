"""A job: the runs of one method and variant on one dataset, which can share a stack."""

import json
from collections.abc import Container, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from sslbench.data.protocol import Protocol
from sslbench.methods.spec import MethodSpec

RunId = tuple[float, int]  # budget, seed


@dataclass(frozen=True, eq=False)
class Setup:
    """A method under a protocol: all of a job but its dataset and runs."""

    method: MethodSpec
    protocol_name: str
    protocol: Protocol
    other_changes: tuple[str, ...] = ()  # those of the protocol and of tuning
    device: str = "cpu"
    rerun: bool = False
    keeps_predictions: bool = False
    results_dir: Path | None = None
    logger: str | None = None

    @cached_property
    def columns(self) -> dict[str, str]:
        """What this setup writes into each of its rows."""
        method = self.method
        variant = [*changes(method.settings, method.default_settings), *self.other_changes]
        params = {"method": method.settings, "protocol": self.protocol.settings}
        if method.tuning:
            params["tuning"] = method.tuning
        return {
            "method": method.name,
            "variant": ",".join(sorted(variant)),
            "protocol": self.protocol_name,
            "params": json.dumps(params, sort_keys=True),
            "revision": method.revision,
        }


@dataclass(frozen=True)
class Job:
    data_name: str
    data: dict[str, Any]
    setup: Setup
    runs: tuple[RunId, ...]

    @property
    def identity(self) -> tuple[str, str, str, str]:
        columns = self.setup.columns
        return self.data_name, columns["method"], columns["variant"], columns["protocol"]

    @property
    def stack_key(self) -> Hashable:
        """Equal for jobs whose runs can share a stack."""
        setup, method = self.setup, self.setup.method
        if method.tuning or not method.per_run:
            return id(self)
        others = {name: getattr(setup, name) for name in Setup.__dataclass_fields__}
        return repr((self.data, method.name, others | {"method": method.stack_key}))


def run_keys(job: Job) -> list[tuple[Any, ...]]:
    """What identifies each run in the results file."""
    identity = job.identity
    return [(*identity, *run) for run in job.runs]


def without_runs(jobs: Iterable[Job], keys: Container[tuple[Any, ...]]) -> list[Job]:
    """Removes these runs from the jobs, and drops a job that has none left."""
    remaining = []
    for job in jobs:
        runs = tuple(key[-2:] for key in run_keys(job) if key not in keys)
        remaining += [replace(job, runs=runs)] if runs else []
    return remaining


def changes(
    settings: Mapping[str, Any], defaults: Mapping[str, Any], prefix: str = ""
) -> Iterator[str]:
    """The differences as overrides, such as `estimator.max_depth=3`."""
    for key, value in settings.items():
        if isinstance(value, Mapping) and isinstance(defaults.get(key), Mapping):
            yield from changes(value, defaults[key], f"{prefix}{key}.")
        elif key not in defaults or (value, type(value)) != (defaults[key], type(defaults[key])):
            spelled = value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))
            yield f"{prefix}{key}={spelled}"
    yield from (f"~{prefix}{key}" for key in defaults if key not in settings)
