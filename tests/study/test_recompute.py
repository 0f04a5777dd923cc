import pytest

from scripts.recompute import overrides, recomputed
from sslbench.paths import REFERENCE_DIR
from sslbench.study.store import Store


@pytest.fixture(scope="module")
def stored():
    return Store(REFERENCE_DIR).read(compact=True).query("status == 'ok'")


@pytest.mark.parametrize("part", ["tuned", "protocol.labels=biased,unlabeled", "hidden=[128,128]"])
def test_a_stored_runs_overrides_give_its_settings(configs, stored, part):
    variant = next(variant for variant in stored["variant"].unique() if part in variant)
    run = stored[stored["variant"] == variant].iloc[0]
    config = configs.compose(overrides(run))
    columns = configs.setup(config, config.hydra.runtime.choices).columns
    assert (columns["variant"], columns["params"]) == (variant, run["params"])


def test_a_run_of_the_reference_is_computed_again(stored):
    run = stored.query(
        "data == 'german' and method == 'logistic_regression' and protocol == 'paper' and seed == 0"
    ).iloc[2]
    assert recomputed(run, stored)["auprc_macro"] == pytest.approx(run["auprc_macro"], abs=1e-3)
