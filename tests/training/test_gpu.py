"""`device=cuda`, where there is a GPU."""

import numpy as np
import pandas as pd
import pytest
import torch

from sslbench.paths import CONF_DIR
from sslbench.training.stack import stack
from tests.cli.conftest import sslbench  # noqa: F401
from tests.methods.predicting import predictions
from tests.methods.schedules import METHODS, SHORT, limited
from tests.tables import learnable, problems_of

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
PLAIN = CONF_DIR.resolve().parents[1] / "scripts/benchmarks/plain"


@pytest.fixture(params=METHODS)
def network(configs, request):
    if not (spec := configs.method(request.param)).is_neural:
        pytest.skip("is no network")
    spec = limited(spec, SHORT)
    problems = problems_of(learnable(300), [30, 70], [0, 1], spec.needs)
    return spec, problems, problems[0].features[:40]


def test_with_the_same_noise_a_gpu_predicts_what_the_cpu_does(network, monkeypatch):
    monkeypatch.setattr(stack, "HOST_DRAWS", ("cpu", "cuda"))
    spec, *rest = network
    if spec.name in ("tabm", "tab_transformer", "ft_transformer"):  # torch draws their dropout
        spec = spec.changed({key: 0.0 for key in spec.config if key.endswith("dropout")})
    torch.cuda.reset_peak_memory_stats()
    found, expected = (predictions(spec, *rest, device) for device in ("cuda", "cpu"))
    assert torch.cuda.max_memory_allocated() > torch.cuda.memory_allocated()
    if spec.name == "tabnet_self":  # it magnifies rounding on one of these rows, on a CPU too
        assert np.isclose(found, expected, atol=1e-3).mean() > 0.99
    else:
        np.testing.assert_allclose(found, expected, atol=1e-3)


def test_a_run_is_the_same_alone_and_in_a_stack(network):
    spec, problems, features = network
    [alone] = predictions(spec, problems[3:], features, "cuda")
    np.testing.assert_allclose(predictions(spec, problems, features, "cuda")[3], alone, atol=1e-3)


@pytest.mark.parametrize(
    "command",
    [
        "method=sslae logger=csv",
        "method=sslae trainer.precision=bf16-mixed",
        "method=sslae tune=true tuning.trials=2",
        "method=realmlp",
        f"--config-dir={PLAIN} method=sslae_module",
        "-m method=slae,random_forest hydra.launcher.n_jobs=2",
    ],
)
def test_commands_train_networks_there(sslbench, command):  # noqa: F811
    outcome = sslbench(*command.split(), "data=digits", "budget=200", "seed=[0,1]", "device=cuda")
    assert outcome.status == 0, outcome.err
    runs = pd.read_parquet("results/runs.parquet")
    assert (runs["accuracy"] > 0.3).all()  # guessing gets 0.1
    assert ((runs["device"] == "cuda") == (runs["method"] != "random_forest")).all()
