"""What a launcher runs: takes jobs from the queue and has a child process compute them.

A method that kills its process therefore takes neither the launcher nor other jobs with it.
"""

import os
import signal
import subprocess
import sys
import threading
import time
import uuid
from contextlib import suppress
from multiprocessing import Pipe
from pathlib import Path

from sslbench.errors import UserError
from sslbench.study.halving import attempts
from sslbench.study.sweep.queue import Queue, Run, Ticket

ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)


def serve(folder: Path, results_dir: Path, launcher_pid: int | None, _config: object = None) -> str:
    """Work until the queue is empty or stopped, or the process `launcher_pid` has died.

    Returns the error that stopped it, or "".
    """
    if launcher_pid not in (None, os.getpid()):
        threading.Thread(target=_exit_with, args=[launcher_pid], daemon=True).start()
    queue = Queue(folder)
    supervisor = Supervisor(queue, results_dir)
    try:
        while not queue.stopped:
            with queue.take(has_gpu=supervisor.gpu is not None) as ticket:
                if ticket is None:
                    break
                supervisor.complete(ticket)
    except (UserError, OSError) as error:
        return str(error)
    finally:
        supervisor.dismiss()
    return ""


class Supervisor:
    def __init__(self, queue: Queue, results_dir: Path) -> None:
        self.queue = queue
        self.results_dir = results_dir
        self.log = queue.folder / "logs" / f"{uuid.uuid4().hex[:8]}.log"
        self.child: subprocess.Popen[bytes] | None = None
        self.gpu = queue.claim_gpu()

    def complete(self, ticket: Ticket) -> None:
        for runs in attempts(ticket.runs):
            crash = self._ask(ticket, runs, failure=None)
            is_culprit = crash is not None and len(runs) == 1 and runs[0] in ticket.runs
            if is_culprit and self._ask(ticket, runs, failure=crash) is not None:
                raise UserError(f"A worker cannot start: {crash}. Its output is in {self.log}.")

    def dismiss(self) -> int:
        """The child stores what it has finished and exits once its input is closed."""
        if self.child is None:
            return 0
        child, self.child = self.child, None
        with suppress(subprocess.TimeoutExpired):
            child.communicate(timeout=2)
        child.kill()
        self.connection.close()
        return child.wait()

    def _ask(self, ticket: Ticket, runs: list[Run], failure: str | None) -> str | None:
        """Have the runs computed, or stored as failed. Returns how the child died, if it did."""
        if self.queue.stopped:
            return None
        if self.child is None:
            self._start_child()
        assert self.child is not None
        with suppress(EOFError, ConnectionError):
            self.connection.send((ticket.jobs, runs, failure))
            while not self.queue.stopped:
                if not self.connection.poll(0.5):
                    # Processes that the method started may keep a dead child's pipe open.
                    if self.child.poll() is not None and not self.connection.poll():
                        raise EOFError
                elif self._handle(self.connection.recv(), ticket):
                    break
            return None
        return _cause_of_death(self.dismiss())

    def _handle(self, message: object, ticket: Ticket) -> bool:
        """True once the child is done."""
        if isinstance(message, str):  # results cannot be stored
            self.queue.stop()
            raise UserError(message)
        if isinstance(message, list):  # these runs are stored
            ticket.runs[:] = [run for run in ticket.runs if run not in message]
        return message is None

    def _start_child(self) -> None:
        self.connection, theirs = Pipe()
        worker = [sys.executable, "-m", "sslbench.study.sweep.worker"]
        own_gpu = {} if self.gpu is None else {"CUDA_VISIBLE_DEVICES": self.gpu}
        with self.log.open("ab") as log, theirs:
            self.child = subprocess.Popen(
                [*worker, str(theirs.fileno()), self.results_dir, self.queue.folder],
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                pass_fds=[theirs.fileno()],
                env=os.environ | ONE_THREAD | own_gpu,
            )


def _cause_of_death(status: int) -> str:
    if status >= 0:
        return f"the process exited with status {status}"
    name = signal.Signals(-status).name
    return f"the process was killed by {name}" + ", perhaps for lack of memory" * (
        name == "SIGKILL"
    )


def _exit_with(parent: int | None) -> None:
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)
