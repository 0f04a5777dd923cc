"""Plays a user who labels in rounds, and checks what `predict` tells them against the truth.

    python -m scripts.labeling_rounds rounds.jsonl --files TABLES/*.parquet

`scripts.everyday` writes such files: the class is in the column `target`.
Finished trials are kept in the first argument.
"""

import argparse
import json
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from sslbench.data.files.own_columns import Source
from sslbench.data.files.user_table import load_file_table
from sslbench.data.protocol import Protocol
from sslbench.data.sources import load_dataset
from sslbench.data.splits import split
from sslbench.data.table import UNLABELED, Table
from sslbench.labeling.acceptance import acceptance
from sslbench.labeling.labeler import Labeler, fit_labelers
from sslbench.labeling.next_rows import next_rows
from sslbench.labeling.prediction import Prediction, predict
from sslbench.methods.choosing import choose
from sslbench.methods.configs import MethodConfigs
from sslbench.methods.metrics import scores

# numpy.random.default_rng(0).choice(sorted(names), 20, replace=False), of the study's 90
DATASETS = """
    abalone ada_prior allbp cardiotocogramy10 compas_two_years delta_ailerons kr_vs_kp letter
    mfeat_karhunen mfeat_pixel mofn_3_7_10 mushroom nursery pendigits quake ringnorm satimage
    sylvine wall_robot_navigation waveform_40
"""
ROUND, BUDGETS, SHARES = 25, (50, 100, 200), (0.9, 0.95)
POOL = 4000  # rows at most, as in the everyday tables
METHOD = MethodConfigs.standalone().method("blend")
Record = dict[str, Any]


def trial(table: Table, policy: str, seed: int) -> Iterator[Record]:
    """`policy` is `random`, `rule`, or `next`, which mixes the two."""
    rows = split(table, Protocol(validation_share=0), len(table.classes), seed)
    order = np.random.default_rng(seed).permutation(np.r_[rows.labeled, rows.unlabeled])
    pool, test = table.take(order[:POOL]), table.take(rows.test[:: 1 + len(rows.test) // POOL])
    known = replace(pool, labels=np.full(len(pool.labels), UNLABELED))
    sources = np.full(len(pool.labels), Source.USER)
    model: Labeler | None = None
    for budget in (*BUDGETS, 400) if policy == "random" else range(ROUND, 201, ROUND):
        predict_proba = None if model is None else model.predict_proba
        if policy == "random":
            bought = np.arange(budget)
        elif policy == "rule":
            bought = choose(known, predict_proba, ROUND, seed)
        else:
            bought, is_random = next_rows(known, predict_proba, ROUND, seed)
            sources[bought] = np.where(is_random, Source.RANDOM, Source.CHOSEN)
        known.labels[bought] = pool.labels[bought]
        seen = np.unique(known.labels[known.labels != UNLABELED])
        record: Record = {"budget": budget}
        probabilities = np.zeros((len(test.labels), len(table.classes)))
        probabilities[:, seen] = 1
        if len(seen) > 1:
            typed = _with_classes(known, seen)
            # A check takes six fits, so the small budget has one seed.
            if policy != "rule" and (budget == 200 or (budget, seed) == (50, 0)):
                prediction = predict(typed, METHOD, None, None, seed, sources)
                model = prediction.model
                record |= _checks(prediction, _with_classes(pool, seen).labels)
            else:
                [model] = fit_labelers(typed, METHOD, [np.arange(0)], seed)
        if budget in (*BUDGETS, 400):
            if model is not None:
                probabilities[:, seen] = model.predict_proba(test.features)
            scored = scores(test.labels, probabilities)
            yield record | {name: 100 * scored[name] for name in ("auprc_macro", "accuracy")}


def _with_classes(table: Table, seen: np.ndarray) -> Table:
    """A user's file has only the classes that they have typed."""
    classes = tuple(table.classes[label] for label in seen)
    return replace(table, labels=pd.Index(seen).get_indexer(table.labels), classes=classes)


def _checks(prediction: Prediction, truth: np.ndarray) -> Record:
    if prediction.sample is None:
        return {}
    fresh, probabilities = prediction.is_fresh, prediction.probabilities
    is_right = probabilities.argmax(1) == truth
    low, high = prediction.sample.accuracy_interval(probabilities[fresh])
    counts = prediction.sample.class_counts(probabilities[fresh])
    held = [c.low <= np.sum(truth[fresh] == label) <= c.high for label, c in enumerate(counts)]
    record = {
        "accuracy is in its interval": low <= is_right[fresh].mean() <= high,
        "width of that interval": high - low,
        "counts in their intervals": np.mean(held),
        "width of those, as a share": np.mean([c.high - c.low for c in counts]) / fresh.sum(),
        "warns": bool(prediction.differences),
    }
    for share in SHARES:
        accepted = acceptance(prediction, share).rows
        record[f"{share}: accepts any"] = accepted.any()
        if accepted.any():
            record[f"{share}: share of rows accepted"] = accepted[fresh].mean()
            record[f"{share}: promise kept"] = is_right[accepted].mean() >= share
    return {name: float(value) for name, value in record.items()}


def summarize(trials: pd.DataFrame) -> None:
    by_table = trials.groupby(["policy", "budget", "table"])[["auprc_macro", "accuracy"]].mean()
    print(f"{trials['table'].nunique()} tables, {trials['seed'].nunique()} seeds")
    for policy in ("rule", "next"):
        for budget in BUDGETS:
            gains = (by_table.loc[policy, budget] - by_table.loc["random", budget])["auprc_macro"]
            losses = f"{np.sum(gains < -3)} tables lose over 3"
            print(f"{policy}, {budget} labels: AUPRC {_mean(gains)}; {losses}")
        lead = (by_table.loc[policy, 200] - by_table.loc["random", 400])["accuracy"]
        print(f"{policy}, 200 labels against 400 random ones: accuracy {_mean(lead)}")
    checks = trials.drop(columns=["table", "seed", "auprc_macro", "accuracy"])
    checks = checks.dropna(subset="warns")
    print(checks.groupby(["policy", "budget"]).mean().T.sort_index().round(3).to_string())


def _mean(values: pd.Series) -> str:
    values = values.dropna()
    margin = stats.t.ppf(0.975, len(values) - 1) * values.sem()
    return f"{values.mean():+.2f} ± {margin:.2f}"


def load(name: str) -> Table:
    if name.endswith(".parquet"):
        return load_file_table({"path": name, "target": "target", "unlabeled": [""]})
    return load_dataset(name)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kept", type=Path)
    parser.add_argument("--datasets", nargs="*", default=DATASETS.split())
    parser.add_argument("--files", nargs="*", default=[])
    parser.add_argument("--seeds", nargs="*", type=int, default=[0, 1, 2])
    given = parser.parse_args()
    given.kept.touch()
    records = [json.loads(line) for line in given.kept.read_text().splitlines()]
    done = {(record["table"], record["seed"]) for record in records}
    for seed, name in product(given.seeds, [*given.files, *given.datasets]):
        if (Path(name).stem, seed) not in done:
            table = load(name)
            new = [
                {"table": Path(name).stem, "seed": seed, "policy": policy} | record
                for policy in ("random", "rule", "next")
                for record in trial(table, policy, seed)
            ]
            with given.kept.open("a") as file:
                file.write("".join(json.dumps(record) + "\n" for record in new))
            records += new
    summarize(pd.DataFrame(records))


if __name__ == "__main__":
    main()
