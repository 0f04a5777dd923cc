"""Scores our methods on the splits for which scores of TabICL and TabPFN are published.

    python -m scripts.foundation blend catboost

The study is the GitHub repository dansuissa/tabular-foundation-ssl.
"""

import sys
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import train_test_split

from sslbench import SemiSupervisedClassifier
from sslbench.data.sources import load_dataset
from sslbench.data.table import UNLABELED, Table
from sslbench.methods.metrics import scores

FOLDER = Path(__file__).parents[1] / "results/supplement/foundation"
METHODS = ("blend", "catboost")
SEEDS = range(3)


def in_openml_order(table: Table) -> Table:
    """OpenML has a standard test set first."""
    return table.take(np.roll(np.arange(len(table.labels)), -(table.standard_test_start or 0)))


def their_split(labels: np.ndarray, budget: int, seed: int) -> tuple[np.ndarray, ...]:
    """Labelled, unlabelled and test rows. A fifth of the budget is set aside to validate."""

    def four_fifths(rows: np.ndarray, state: int) -> list[np.ndarray]:
        return train_test_split(rows, test_size=0.2, stratify=labels[rows], random_state=state)

    pool, test = four_fifths(np.arange(len(labels)), seed)
    # Each class gets a minimum, and its share of the rest by largest remainders.
    sizes, minimum = np.bincount(labels[pool]), 3 if budget == 50 else 5
    wholes, remainders = np.divmod((budget - minimum * len(sizes)) * sizes / len(pool), 1)
    counts = minimum + wholes.astype(int)
    counts[np.argsort(-remainders)[: budget - counts.sum()]] += 1
    rng = np.random.RandomState(seed + 1)
    picks = [rng.choice(pool[labels[pool] == label], n, False) for label, n in enumerate(counts)]
    drawn = rng.permutation(np.concatenate(picks))
    return four_fifths(drawn, seed + 2)[0], np.setdiff1d(pool, drawn), test


def roc_auc(method: str, table: Table, budget: int, seed: int) -> float:
    labeled, unlabeled, test = their_split(table.labels, budget, seed)
    rows = table.features.take([*labeled, *unlabeled])
    known = np.append(table.labels[labeled], np.full(len(unlabeled), UNLABELED))
    model = SemiSupervisedClassifier(method, random_state=seed).fit(rows, known)
    return scores(table.labels[test], model.predict_proba(table.features.take(test)))["roc_auc"]


def main() -> None:
    published, rows = pd.read_csv(FOLDER / "published.csv"), []
    for data, budgets in published.groupby("data")["budget"]:
        table = in_openml_order(load_dataset(str(data)))
        for method, budget in product(sys.argv[1:] or METHODS, budgets.unique()):
            mean = np.mean([roc_auc(method, table, budget, seed) for seed in SEEDS])
            rows.append((data, method, budget, round(mean, 4)))
    new = pd.DataFrame(rows, columns=published.columns)
    others = pd.read_csv(FOLDER / "ours.csv").query("method not in @new.method")
    pd.concat([others, new]).to_csv(FOLDER / "ours.csv", index=False)


if __name__ == "__main__":
    main()
