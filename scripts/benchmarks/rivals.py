"""Times `tabm` and `realmlp` beside their libraries used directly, in CPU seconds on one thread.

    python -m scripts.benchmarks.rivals
    python -m scripts.benchmarks.rivals realmlp --data car --epochs 256

Each side fits 50 and 500 labels for the same number of epochs, and predicts the test rows.
"Stacked" is the library's time for five networks in one stack, against five alone.
"""

import argparse
import time
import warnings
from collections.abc import Callable
from copy import deepcopy
from typing import Any

import numpy as np
import pandas as pd
import tabm
import torch
import torch.nn.functional as F
from pytabkit import RealMLP_TD_Classifier
from rtdl_num_embeddings import PiecewiseLinearEmbeddings, compute_bins
from sklearn.preprocessing import QuantileTransformer, StandardScaler
from threadpoolctl import threadpool_limits
from torch import Tensor

from scripts.benchmarks.tables import EVERY_OTHER
from sslbench.cli.console import show_table
from sslbench.data.problem import Problem, pose
from sslbench.data.protocol import Protocol
from sslbench.data.sources import load_dataset
from sslbench.data.splits import split
from sslbench.methods.spec import MethodSpec
from sslbench.study.configs import Configs

EPOCHS = {"tabm": 3, "realmlp": 32}
STACK = 5


def library_realmlp(problem: Problem, test: np.ndarray, **settings: Any) -> np.ndarray:
    def frame(features: np.ndarray) -> pd.DataFrame:
        nominal = range(problem.layout.n_numeric, problem.width)
        return pd.DataFrame(features).astype(dict.fromkeys(nominal, object))

    model = RealMLP_TD_Classifier(device="cpu", n_threads=1, random_state=problem.seed, **settings)
    x, y, training, validation = (
        problem.features,
        problem.labels,
        problem.labeled,
        problem.validation,
    )
    model.fit(frame(x[training]), y[training], frame(x[validation]), y[validation])
    return model.predict_proba(frame(test))


class LibraryTabM:
    """The recipe of the package's example, on standardised numbers. None may be constant."""

    def __init__(self, problem: Problem, **settings: Any) -> None:
        self.problem, self.epochs = problem, 0
        numbers = problem.features[problem.labeled, : problem.layout.n_numeric].astype(float)
        embeddings = None
        if numbers.size:
            noise = np.random.default_rng(0).normal(0, 1e-5, numbers.shape)
            self.scaler = StandardScaler().fit(numbers)
            self.quantiles = QuantileTransformer(
                n_quantiles=max(min(len(numbers) // 30, 1000), 10), output_distribution="normal"
            ).fit(self.scaler.transform(numbers) + noise)
            bins = compute_bins(self.inputs(problem.features[problem.labeled])["x_num"], 48)
            embeddings = PiecewiseLinearEmbeddings(bins, 16, activation=False, version="B")
        self.model = tabm.TabM.make(
            n_num_features=problem.layout.n_numeric,
            cat_cardinalities=[levels + 1 for levels in problem.layout.levels],
            d_out=problem.n_classes,
            num_embeddings=embeddings,
            **settings,
        )

    def inputs(self, features: np.ndarray) -> dict[str, Tensor]:
        numbers, codes = np.split(features, [self.problem.layout.n_numeric], axis=1)
        found = {"x_cat": torch.tensor(codes).long()} if codes.size else {}
        if numbers.size:
            scores = self.quantiles.transform(self.scaler.transform(numbers.astype(float)))
            found["x_num"] = torch.tensor(scores.astype(features.dtype))
        return found

    def fit(self, epochs: int, shuffle: Callable[[int], Any] = torch.randperm) -> "LibraryTabM":
        problem, model = self.problem, self.model
        inputs = self.inputs(problem.features[problem.labeled])
        labels = torch.tensor(problem.labels[problem.labeled])
        optimizer = torch.optim.AdamW(model.parameters(), lr=2e-3, weight_decay=3e-4)
        best_accuracy, best_epoch = -1.0, 0
        while self.epochs < epochs and self.epochs - best_epoch <= 16:
            model.train()
            for rows in torch.as_tensor(shuffle(len(labels))).split(256):
                logits = model(**{name: x[rows] for name, x in inputs.items()})
                optimizer.zero_grad()
                F.cross_entropy(logits.mT, labels[rows, None].expand(-1, model.k)).backward()
                torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
                optimizer.step()
            self.epochs += 1
            guesses = self.predict_proba(problem.features[problem.validation]).argmax(1)
            if (accuracy := (guesses == problem.labels[problem.validation]).mean()) > best_accuracy:
                best_accuracy, best_epoch = accuracy, self.epochs
                best = deepcopy(model.state_dict())
        model.load_state_dict(best)
        return self

    def predict_proba(self, features: np.ndarray) -> np.ndarray:
        with torch.inference_mode():
            return self.model.eval()(**self.inputs(features)).softmax(-1).mean(1).numpy()


def seconds(work: Callable[[], Any]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def time_tabm(problem: Problem, test: np.ndarray, epochs: int) -> tuple[float, float]:
    """The library's seconds, and its gain from a stack in a forward and backward pass."""
    alone = seconds(lambda: LibraryTabM(problem).fit(epochs).predict_proba(test))

    # The library cannot be mapped over runs. More members on shared weights bound a stack's gain.
    def one_step(n_members: int) -> float:
        library = LibraryTabM(problem, k=n_members)
        inputs = library.inputs(problem.features[problem.labeled[:256]])
        return seconds(lambda: library.model(**inputs).sum().backward())

    return alone, STACK * one_step(32) / one_step(32 * STACK)


def time_realmlp(problem: Problem, test: np.ndarray, epochs: int) -> tuple[float, float]:
    alone = seconds(lambda: library_realmlp(problem, test, n_epochs=epochs))
    stacked = seconds(lambda: library_realmlp(problem, test, n_epochs=epochs, n_cv=STACK))
    return alone, STACK * alone / stacked


def measure(spec: MethodSpec, data: str, budget: int) -> list[str]:
    table = load_dataset(data)
    rows = split(table, Protocol(), budget, 0)
    [(problem, encoder)] = pose(table, [rows], spec.needs)
    test, method = encoder.transform(table.features.take(rows.test)), spec.build()
    ours = seconds(lambda: next(method.fit([problem])).model.predict_proba(test))
    timer = time_tabm if spec.name == "tabm" else time_realmlp
    library, stacked = timer(problem, test, spec.config["epochs"])
    figures = f"{ours:.2f}", f"{library:.2f}", f"{library / ours:.2f}×", f"{stacked:.2f}×"
    return [spec.name, data, str(budget), *figures]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("methods", nargs="*", default=list(EPOCHS))
    parser.add_argument("--data", nargs="+", default=EVERY_OTHER)
    parser.add_argument("--epochs", type=int, help=f"by default {EPOCHS}")
    given, rows = parser.parse_args(), []
    for name in given.methods:
        spec = Configs.standalone().method(name)
        measure(spec.changed({"epochs": 1}), "contraceptive", 50)  # the libraries warm up
        spec = spec.changed({"epochs": given.epochs or EPOCHS[name]})
        rows += [measure(spec, data, budget) for data in given.data for budget in (50, 500)]
    headers = ["method", "data", "labels", "ours (s)", "library (s)", "gain", "stacked"]
    show_table(headers, rows, n_labels=2)


if __name__ == "__main__":
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        main()
