"""How much longer training takes without each of our departures from plain PyTorch.

    python -m scripts.benchmarks.shortcuts

One that is worth under 10% to the methods that it serves should be deleted.
"""

import time
import warnings
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from statistics import median
from typing import Any
from unittest import mock

import torch
from threadpoolctl import threadpool_limits
from torch.optim.adam import adam

from scripts.benchmarks.arithmetic import train
from sslbench.cli.console import show_table
from sslbench.training.optimizers import Adam, Tensors
from sslbench.training.stack import products

REPEATS = 9


def public_adam(self: Adam, tensors: Tensors, rate: float) -> None:
    weights, gradients, (means, squares), counts = tensors
    done = list(torch.tensor(counts, dtype=torch.float32).sub_(1))
    settings: dict[str, Any] = {"lr": rate, "weight_decay": self.weight_decay, "fused": True}
    settings |= {"beta1": 0.9, "beta2": 0.999, "eps": 1e-8, "amsgrad": False, "maximize": False}
    adam(weights, gradients, means, squares, [], done, **settings)


WITHOUT: dict[str, Callable[[], AbstractContextManager]] = {
    "Adam's private kernel": partial(mock.patch.object, Adam, "update", public_adam),
    "oneDNN": partial(mock.patch.object, products, "_onednn_pays", lambda: False),
}
# The shortcut; a method that it serves, a dataset, runs and a short schedule.
CASES = (
    ("Adam's private kernel", "sslae", "abalone", 50, {"epochs": 8}),
    ("Adam's private kernel", "sslae", "satimage", 50, {"epochs": 4}),
    ("Adam's private kernel", "slae", "car", 50, {"epochs": 40}),
    ("oneDNN", "vime_semi", "satimage", 50, {"pretraining_epochs": 1, "steps": 20}),
    ("oneDNN", "mlp", "splice", 50, {"epochs": 4}),
    ("oneDNN", "learned_augment", "splice", 5, {"epochs": 1, "batch_size": 100}),
)


def slowdown(work: Callable[[], object], without: Callable[[], AbstractContextManager]) -> float:
    """The median over pairs of runs. The two of a pair meet about the same load."""

    def seconds(context: Callable[[], AbstractContextManager]) -> float:
        with context():
            started = time.process_time()
            work()
            return time.process_time() - started

    return median(seconds(without) / seconds(nullcontext) for _ in range(REPEATS)) - 1


def main() -> None:
    warnings.simplefilter("ignore")
    rows = [
        [name, method, data, f"{slowdown(train(method, data, n, schedule), WITHOUT[name]):+.0%}"]
        for name, method, data, n, schedule in CASES
        if name != "oneDNN" or products._onednn_pays()  # else both sides are the same code
    ]
    show_table(["shortcut", "method", "dataset", "time without it"], rows, n_labels=3)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
