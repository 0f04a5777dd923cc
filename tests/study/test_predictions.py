"""Predictions belong to exactly one stored score, whatever is killed or computed again."""

import errno

import numpy as np
import pyarrow.parquet as pq
import pytest

from sslbench.errors import UserError
from sslbench.study.predictions import Predictions
from sslbench.study.store import Store, StoreError
from tests.study.test_store import row, truncate


def predicted(share, seed=0):
    probabilities = np.array([[share, 1 - share], [1 - 1e-12, 1e-12]])
    kept = Predictions(np.array([3, 8]), np.array([1, 0]), probabilities, ("no", "yes"))
    return row(seed, accuracy=share, predictions=kept)


def shares(store):
    runs = store.read()
    found = store.predictions.read(runs)
    return {runs["seed"][label]: kept.probabilities[0, 0] for label, kept in found}


def files(store):
    return list(store.folder.glob("predictions/*/*.parquet"))


@pytest.fixture
def store(tmp_path):
    store = Store(tmp_path)
    store.add([predicted(0.1), predicted(0.2, seed=1), row(2, "failed")])
    store.merge()
    return store


def test_predictions_come_back_exactly(store):
    [(_, kept)] = store.predictions.read(store.read()[:1])
    assert kept.frame().to_dict("list") == {
        "row": [3, 8],
        "truth": ["yes", "no"],
        "probability_no": [0.1, 1 - 1e-12],
        "probability_yes": [0.9, 1e-12],
    }


def test_a_run_computed_again_has_its_new_predictions_or_none(store):
    store.add([predicted(0.3)])
    assert shares(store) == {0: 0.3, 1: 0.2}
    store.merge()
    assert shares(store) == {0: 0.3, 1: 0.2}

    store.add([row(1, accuracy=0.4), row(0, "failed")])
    assert shares(store) == {0: 0.3}
    store.merge()
    assert (shares(store), len(files(store))) == ({0: 0.3}, 1)


def test_a_kill_between_predictions_and_scores_leaves_the_old_pair(store):
    store.predictions.add([predicted(0.3)])
    assert shares(store) == {0: 0.1, 1: 0.2}
    store.add([predicted(0.4)])
    store.merge()
    assert (shares(store), len(files(store))) == ({0: 0.4, 1: 0.2}, 2)


def test_a_merge_spares_predictions_whose_scores_are_still_to_come(store):
    late = predicted(0.3)
    store.predictions.add([late])
    store.add([predicted(0.5, seed=5)])
    store.merge()
    store.add([late | {"predictions": None}])
    assert shares(store) == {0: 0.3, 1: 0.2, 5: 0.5}


def test_no_score_is_stored_without_its_predictions(store, monkeypatch):
    def fail(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(pq, "ParquetWriter", fail)
    with pytest.raises(StoreError, match="No space left"):
        store.add([predicted(0.3)])
    assert store.read()["accuracy"][0] == 0.1
    assert not list(store.folder.rglob("*.tmp"))


def test_a_damaged_file_is_named_and_stops_no_merge(store):
    [path] = files(store)
    truncate(path)
    store.add([predicted(0.3)])
    store.merge()
    with pytest.raises(UserError, match=f"{path.name} cannot be read"):
        shares(store)
