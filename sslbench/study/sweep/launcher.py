"""Starts a sweep's supervisors, on this computer or as a Slurm array, and waits for them."""

import os
import sys
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from hydra._internal.callbacks import Callbacks
from hydra.core.config_loader import ConfigLoader
from hydra.core.plugins import Plugins
from hydra.types import HydraContext
from omegaconf import DictConfig, read_write

from sslbench.errors import UserError
from sslbench.methods.configs import plain
from sslbench.study.job import Job
from sslbench.study.sweep.placement import local_workers, visible_gpus
from sslbench.study.sweep.queue import Queue
from sslbench.study.sweep.supervisor import serve

SLURM_ARRAY_LIMIT = 1000  # Slurm's default MaxArraySize is 1,001
GRACE_SECONDS = 10  # for tasks to end by themselves once the queue has stopped


class Launcher:
    """Follows the settings of `hydra.launcher`."""

    def __init__(self, loader: ConfigLoader, config: DictConfig, arguments: Sequence[str]) -> None:
        if sys.platform == "win32":
            raise UserError("Sweeps need Linux or macOS. On Windows use WSL, or run without -m.")
        self.loader, self.config, self.settings = loader, config, config.hydra.launcher
        # Hydra composes each worker's config, and makes the folders that it names.
        self.overrides = [a for a in arguments if a.startswith(("results_dir=", "experiment="))]
        self.folder = Path(config.hydra.sweep.dir).resolve()
        self.on_slurm = "array_parallelism" in self.settings
        if self.on_slurm:
            self.n_workers = min(self.settings.array_parallelism, SLURM_ARRAY_LIMIT)
        else:
            self.n_workers = max(self.settings.get("n_jobs", 0), 0) or local_workers()

    def gpus_for(self, jobs: Sequence[Job]) -> list[str]:
        """Those to hand out, one to a worker. On Slurm each task comes with its own."""
        needed = not self.on_slurm and any(job.setup.device == "cuda" for job in jobs)
        return visible_gpus()[: self.n_workers] if needed else []

    def by_device(self, jobs: Sequence[Job]) -> list[tuple[list[Job], int]]:
        """The jobs for GPUs and then the others, each with the number of workers for them."""
        n_gpus = len(self.gpus_for(jobs))
        return [
            ([job for job in jobs if job.setup.device == "cuda"], n_gpus or self.n_workers),
            ([job for job in jobs if job.setup.device != "cuda"], max(self.n_workers - n_gpus, 1)),
        ]

    def launch(self, queue: Queue, results_dir: Path, n_workers: int) -> list[str]:
        """Returns once no supervisor is left, with the cause of death of each that died."""
        start = self._submit if "submitit_folder" in self.settings else self._launch_here
        try:
            complaints, deaths = start(queue, results_dir.resolve(), n_workers)
        except Exception as error:
            raise UserError(
                f"The launcher stopped: {_first_line(error)}\n"
                "Finished runs are stored. Run the command again to go on."
            ) from error
        if any(complaints):
            raise UserError(max(complaints))
        return deaths

    def _launch_here(
        self, queue: Queue, results_dir: Path, n_workers: int
    ) -> tuple[list[str], list[str]]:
        with read_write(self.settings):
            if "n_jobs" in self.settings:
                self.settings.n_jobs = n_workers
        launcher = Plugins.instance().instantiate_launcher(
            hydra_context=HydraContext(self.loader, Callbacks(self.config)),
            task_function=partial(serve, queue.folder, results_dir, os.getpid()),
            config=self.config,
        )
        returns = launcher.launch([self.overrides] * n_workers, initial_job_idx=0)
        return [result.return_value for result in returns], []

    def _submit(
        self, queue: Queue, results_dir: Path, n_workers: int
    ) -> tuple[list[str], list[str]]:
        """Calls submitit itself, since Hydra's launcher stops waiting when one task dies."""
        from sslbench.study.sweep.cluster import submit_array

        cluster = "slurm" if self.on_slurm else "local"
        tasks = submit_array(cluster, plain(self.settings), n_workers, queue.folder, results_dir)
        try:
            while not (queue.stopped or all(task.done() for task in tasks)):
                time.sleep(0.5)
        finally:
            queue.stop()
            limit = time.monotonic() + GRACE_SECONDS
            while time.monotonic() < limit and not all(task.done() for task in tasks):
                time.sleep(0.2)
            ended = [task for task in tasks if task.done()]
            for task in (task for task in tasks if task not in ended):
                task.cancel(check=False)  # most likely it has not started yet
        errors = {task: task.exception() for task in ended}
        return (
            [task.result() for task, error in errors.items() if error is None],
            [_first_line(error) for error in errors.values() if error is not None],
        )


def _first_line(error: Exception) -> str:
    return str(error).strip().split("\n")[0]
