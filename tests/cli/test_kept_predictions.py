from pathlib import Path

import pytest
from sklearn import metrics

from sslbench.data.sources import load_dataset
from sslbench.study.store import Store

SCRIPTED = "--config-dir", Path(__file__).parent / "conf", "method=scripted", "data=car"


@pytest.mark.parametrize("how", [(), ("-m", "hydra/launcher=submitit_local")])
def test_each_stored_score_follows_from_the_stored_predictions(sslbench, how):
    sslbench(*SCRIPTED, "budget=[50,100]", "seed=[0,1]", *how)
    store, table = Store("results"), load_dataset("car")
    runs = store.read()
    found = dict(store.predictions.read(runs))

    assert len(found) == len(runs) == 4
    for label, kept in found.items():
        truth, given = table.labels[kept.rows], kept.probabilities
        assert (kept.truth == truth).all()
        expected = {
            "auprc_macro": metrics.average_precision_score(truth, given),
            "accuracy": metrics.accuracy_score(truth, given.argmax(1)),
            "roc_auc": metrics.roc_auc_score(truth, given, multi_class="ovr"),
            "log_loss": metrics.log_loss(truth, given),
        }
        assert runs.loc[label, list(expected)].to_dict() == pytest.approx(expected, abs=1e-12)


def test_turning_predictions_off_makes_no_variant(sslbench, tmp_path):
    sslbench(*SCRIPTED, "budget=50", "predictions=false")
    assert "0 done, 1 reused" in sslbench(*SCRIPTED, "budget=50").out
    assert not (tmp_path / "results/predictions").exists()
