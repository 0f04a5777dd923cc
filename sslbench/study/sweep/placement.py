"""How many workers a computer takes, and how jobs are shared out among them."""

import os
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace

import joblib

from sslbench.memory import free_memory
from sslbench.study.halving import halves
from sslbench.study.job import Job

WORKER_BYTES = 2 * 2**30
SHORT_JOB_SECONDS = 60
BUNDLE_RUNS = 600  # more would not make its stacks faster


def local_workers() -> int:
    """Within the cores and the memory that this process is allowed."""
    return max(1, min(joblib.cpu_count(), free_memory() // WORKER_BYTES))


def visible_gpus() -> list[str]:
    """Their names for CUDA_VISIBLE_DEVICES. Having none is an error."""
    import torch

    from sslbench.training.trainer import require_device

    require_device("cuda")
    n_gpus, named = torch.cuda.device_count(), os.environ.get("CUDA_VISIBLE_DEVICES")
    return named.split(",")[:n_gpus] if named else [*map(str, range(n_gpus))]


def bundled(jobs: Sequence[Job], n_workers: int) -> list[list[Job]]:
    """Joins jobs that can share a stack, in their order, as long as every worker has work."""
    most_runs = min(BUNDLE_RUNS, sum(len(job.runs) for job in jobs) / n_workers)
    bundles: list[list[Job]] = []
    filling: dict[Hashable, list[Job]] = {}
    for job in jobs:
        bundle = filling.get(key := job.stack_key)
        if bundle is None or sum(len(each.runs) for each in (*bundle, job)) > most_runs:
            bundles.append(bundle := [])
            filling[key] = bundle
        bundle.append(job)
    return bundles


def spread(jobs: Sequence[Job], cells: Mapping[str, int], n_workers: int) -> list[Job]:
    """Halve jobs until every worker has work, and put the largest first."""

    def size(job: Job) -> int:
        return cells[job.data_name] * len(job.runs)

    jobs = list(jobs)
    while n_workers > 1:
        # A halved stack loses speed, so it is halved only for a worker that would be idle.
        divisible = [
            job
            for job in jobs
            if len(job.runs) > 1
            and len(jobs) < n_workers * (1 if job.setup.method.gains_from_stacks else 4)
        ]
        if not divisible:
            break
        largest = max(divisible, key=size)
        jobs.remove(largest)
        jobs += _halved(largest)
    return sorted(jobs, key=size, reverse=True)


def in_short_pieces(jobs: Sequence[Job], seconds: Callable[[Job], float]) -> list[Job]:
    """Splits long jobs and keeps their order, so that all workers end at about the same time."""
    pieces = []
    for job in jobs:
        is_long = len(job.runs) > 1 and seconds(job) > SHORT_JOB_SECONDS
        split = is_long and not job.setup.method.gains_from_stacks
        pieces += in_short_pieces(_halved(job), seconds) if split else [job]
    return pieces


def _halved(job: Job) -> list[Job]:
    runs = sorted(job.runs, key=lambda run: run[1])  # a seed's runs share work
    return [replace(job, runs=tuple(half)) for half in halves(runs)]
