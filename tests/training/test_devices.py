"""What can be known of a GPU's path, and of a network's size, without a GPU or the memory."""

import logging
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from pytorch_lightning.accelerators import CUDAAccelerator
from scipy import stats

from sslbench.data.protocol import Protocol
from sslbench.methods.parts.tabnet_network import sorted_sparsemax, sparsemax
from sslbench.study.job import Job, Setup
from sslbench.study.runner import run_job
from sslbench.training import size
from sslbench.training.networks import start_run
from sslbench.training.stack import stack
from sslbench.training.stack.noise import DeviceDraws
from sslbench.training.trainer import contained_lightning
from tests.methods.schedules import METHODS, SHORT, limited
from tests.tables import learnable, problems_of, table_of


@pytest.mark.parametrize("device", ["meta", "cpu"])
@pytest.mark.parametrize("name", METHODS)
def test_a_loss_works_in_bfloat16_and_never_waits_for_a_device(configs, name, device):
    """Like a GPU, the meta device refuses the host's tensors. It has no values to wait for."""
    if "torch" not in configs.defaults("method", name).get("libraries", ()):
        pytest.skip("trains no stack")
    if (name, device) == ("tabm", "meta"):
        pytest.skip("scikit-learn transforms its numbers, on the host")
    spec = limited(configs.method(name), SHORT)
    method, problems = spec.build(), problems_of(learnable(200), [30], [0, 1], spec.needs)
    for stage in method.stages():
        runs = [start_run(method.network, problem) for problem in problems]
        for run in runs if stage.prepare else ():
            with torch.no_grad():
                run.problem = stage.prepare(run.problem, run.network, np.random.default_rng(0))
        on_device = stack.Stack(replace(stage, prepare=None), runs, torch.device(device))
        on_device.autocasts = device == "cpu"
        _, gradients = on_device.loss_and_gradients(on_device.plan_epoch()[0])
        assert gradients and all(
            each.is_meta or each.isfinite().all() for each in gradients.values()
        )


def test_noise_on_the_device_is_random():
    draw = DeviceDraws([], torch.device("cpu"), torch.tensor([0, 1]))
    first, second = draw.uniform(20_000), draw.uniform(20_000)
    assert stats.kstest(first.ravel(), "uniform").pvalue > 0.01
    assert stats.kstest(draw.normal(20_000).ravel(), "norm").pvalue > 0.01
    assert (
        np.abs(np.corrcoef(torch.cat([first, second, first.roll(1, 1)])) - np.eye(6)).max() < 0.03
    )
    assert [sorted(set(own.tolist())) for own in draw.integers([2, 3], 99)] == [[0, 1], [0, 1, 2]]
    assert draw.permutation(50).sort().values.tolist() == [list(range(50))] * 2


def test_with_noise_on_the_device_a_run_is_the_same_in_any_stack(configs, monkeypatch):
    monkeypatch.setattr(stack, "HOST_DRAWS", ())
    method = configs.method("sslae").changed({"epochs": 3, "dropout": 0.5}).build()
    problems = problems_of(learnable(), [30, 90], [0, 1])
    for fit in method.fit(problems):
        [alone], features = method.fit([fit.problem]), fit.problem.features
        found, expected = (each.model.predict_proba(features) for each in (fit, alone))
        np.testing.assert_allclose(found, expected, atol=1e-5)


def test_lightning_does_not_announce_the_gpu(caplog, monkeypatch):
    monkeypatch.setattr("pytorch_lightning.accelerators.cuda.num_cuda_devices", lambda: 1)
    monkeypatch.setenv("CUDA_DEVICE_ORDER", "")  # Lightning sets it
    monkeypatch.setattr(logging.getLogger("pytorch_lightning"), "propagate", True)
    caplog.set_level(logging.INFO, CUDAAccelerator.__module__)
    with contained_lightning():
        CUDAAccelerator.set_nvidia_flags(0)
    assert not caplog.records
    CUDAAccelerator.set_nvidia_flags(0)
    assert "CUDA_VISIBLE_DEVICES" in caplog.text


def test_sparsemax_by_sorting_is_the_cpus():
    x = torch.randn(50, 9, generator=torch.manual_seed(0), dtype=torch.float64, requires_grad=True)
    found, expected = sorted_sparsemax(x), sparsemax(x)
    torch.testing.assert_close(found, expected)
    torch.testing.assert_close(
        *(torch.autograd.grad(y.square().sum(), x) for y in (found, expected))
    )


@pytest.mark.parametrize(
    ("name", "n_columns", "reason"),
    [
        ("tab_transformer", 300, "1,106.2 million weights, and training it takes about 27.0 GB"),
        ("ft_transformer", 2000, "about 8.5 GB"),
    ],
)
def test_a_network_too_large_for_the_memory_is_skipped_unbuilt(
    configs, monkeypatch, name, n_columns, reason
):
    monkeypatch.setattr(size, "free_memory", lambda: 4 * 10**9)
    monkeypatch.setattr("sslbench.methods.neural.start_run", None)
    answers = np.random.default_rng(0).integers(2, size=(n_columns, 60))
    columns = answers.T
    if name == "tab_transformer":
        columns = {
            str(i): pd.Categorical.from_codes(c, ["no", "yes"]) for i, c in enumerate(answers)
        }
    job = Job("made_up", {}, Setup(configs.method(name), "paper", Protocol()), ((20.0, 0),))
    [row] = run_job(job, table_of(columns, answers[0]))
    assert row["status"] == "skipped"
    assert reason in row["error"]
