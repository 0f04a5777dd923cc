"""Which stored runs count as the same variant, and as today's version."""

import shutil
from pathlib import Path

import pytest

from sslbench import load_predictions
from sslbench.analysis.runs import current
from tests.tables import learnable, save_as_pmlb

CONF = Path(__file__).parent / "conf"
EXAMPLES = Path(__file__).parents[2] / "docs/examples/my_conf"


def test_5_and_5_point_0_are_one_variant(sslbench, stored):
    job = "--config-dir", CONF, "method=scripted", "data=car", "budget=50"
    printed = [sslbench(*job, f"method.shrink={value}").out for value in ("1", "1.0", "5", "5.0")]
    assert ["1 reused" in text for text in printed] == [False, True, False, True]
    assert stored()["variant"].tolist() == ["", "shrink=5.0"]


def test_a_count_and_a_share_of_scikit_learn_stay_apart(configs):
    def built(value):
        config = {"_target_": "sklearn.ensemble.ExtraTreesClassifier", "max_features": value}
        return configs.method("sslae", config).settings["max_features"]

    assert [repr(built(1)), repr(built(1.0))] == ["1", "1.0"]


@pytest.mark.parametrize("edited", ["scripted.py", "scripted.yaml", "the table"])
def test_after_an_undone_edit_the_reused_runs_are_current(
    sslbench, stored, tmp_path, data_cache, edited
):
    def run(budget, is_edited, *more):
        shutil.copytree(CONF, tmp_path / "mine", dirs_exist_ok=True)
        save_as_pmlb(learnable(seed=int(is_edited and edited == "the table")), data_cache, "mine")
        if is_edited and (path := tmp_path / "mine/method" / edited).exists():
            path.write_text(path.read_text().replace("shrink: 1.0", "shrink: 0.5") + "\n")
        job = "--config-dir=mine", "method=scripted", "data=pmlb", "data.name=mine"
        return sslbench(*job, f"budget={budget}", *more).out

    run("[50,100]", False)
    before = stored()
    run(60, True, "protocol.test_share=0.2")
    assert "0 done, 2 reused" in run("[50,100]", False)
    kept, [left_out] = current(stored())
    assert kept.drop(columns="created").equals(before.drop(columns="created"))
    assert "1 run" in left_out
    for budget in (50, 100):
        assert len(load_predictions(data=before["data"][0], method="scripted", budget=budget))

    run(70, False, "method.shrink=2")
    dates = stored()["created"]
    run("[50,100]", False)
    assert stored()["created"].equals(dates)  # another variant is not another version


def test_a_gpus_score_is_not_reused_for_the_cpu(sslbench, stored, tmp_path):
    job = "--config-dir", CONF, "method=scripted", "data=car", "budget=50"
    sslbench(*job)
    stored().assign(device="cuda").to_parquet(tmp_path / "results/runs.parquet")
    assert "1 done, 0 reused" in sslbench(*job).out


def test_another_trainer_setting_is_a_variant_and_not_a_version(sslbench, stored):
    job = "--config-dir", EXAMPLES, "method=noisy_module", "data=car", "method.batches.steps=1"
    for epochs in (1, 2):
        sslbench(*job, "budget=50", f"trainer.max_epochs={epochs}")
    kept, _ = current(stored())
    assert kept["epochs"].tolist() == [1, 2]
