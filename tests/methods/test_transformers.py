"""The transformers against `tab-transformer-pytorch`'s own forward passes."""

import numpy as np
import pytest
import tab_transformer_pytorch as library
import torch
import torch.nn.functional as F
from torch import nn

from scripts.benchmarks.plain.tab_transformer import library_logits
from sslbench.data.encoding import Layout
from sslbench.data.problem import Problem
from sslbench.methods.parts import attention
from sslbench.training.networks import start_run
from sslbench.training.stack.run import seeded_torch
from tests.tables import learnable, problems_of

MODELS = {"tab_transformer": library.TabTransformer, "ft_transformer": library.FTTransformer}
both = pytest.mark.parametrize("name", MODELS)


def method_and_problem(configs, name, numeric, nominal, **settings):
    spec = configs.method(name).changed({"depth": 2} | settings)
    [problem] = problems_of(learnable(200, numeric, nominal), [30], needs=spec.needs)
    return spec.build(), problem


def library_model(name, method, problem):
    with seeded_torch(problem.seed):
        return MODELS[name](**method.arguments(problem))


def assert_same_logits_and_gradients(ours, theirs, network, model):
    torch.testing.assert_close(ours, theirs)
    direction = torch.randn(ours.shape, dtype=ours.dtype)
    found = torch.autograd.grad(ours, list(network.parameters()), direction)
    expected = torch.autograd.grad(theirs, list(model.parameters()), direction, allow_unused=True)
    torch.testing.assert_close(found, tuple(g for g in expected if g is not None))


@both
@pytest.mark.parametrize(("numeric", "nominal"), [(4, 2), (3, 0), (0, 1), (2, 24)])
def test_logits_and_gradients_are_the_librarys(configs, name, numeric, nominal):
    method, problem = method_and_problem(configs, name, numeric, nominal)
    network = start_run(method.network, problem).network.double().eval()
    model = library_model(name, method, problem).double().eval()
    # With 24 tokens these rows, and their heads, go through in several parts.
    x = torch.tensor(problem.features[:70]).double()
    x[0, numeric:] = torch.tensor(problem.layout.levels)  # values that no training row has
    assert_same_logits_and_gradients(network(x), library_logits(model, x), network, model)


@both
@pytest.mark.parametrize("nominal", [3, 24])
def test_dropout_is_the_librarys_given_the_same_masks(configs, monkeypatch, name, nominal):
    # The wider table goes through attention in parts, which the backward pass computes again.
    monkeypatch.setattr(attention, "MANY_TOKENS", 20)
    monkeypatch.setattr(attention, "WEIGHTS_AT_ONCE", 2**15)
    rates = {"attention_dropout": 0.3, "feed_forward_dropout": 0.2}
    method, problem = method_and_problem(configs, name, 2, nominal, **rates)
    network = start_run(method.network, problem).network.double()
    model = library_model(name, method, problem).double()
    masks, draw = [], attention.kept_cells

    def recording(shape, rate):
        masks.append((draw(shape, rate), rate))
        return masks[-1][0]

    def replaying(layer, inputs, _):
        [x], (kept, rate) = inputs, masks.pop(0)
        assert rate == layer.p
        # A mask for the class token alone is spread over all tokens.
        return x * kept.view(*x.shape[:-2], -1, x.shape[-1]) / (1 - rate)

    monkeypatch.setattr(attention, "kept_cells", recording)
    for layer in model.modules():
        if isinstance(layer, nn.Dropout):
            layer.register_forward_hook(replaying)
    x = torch.tensor(problem.features[:20]).double()
    assert_same_logits_and_gradients(network(x), library_logits(model, x), network, model)
    assert not masks


@pytest.mark.parametrize("size", [0.5, 30])
def test_attention_is_torchs_for_scores_of_any_size(size):
    with seeded_torch(0):
        inputs = (size * torch.randn(3, 4, 9, 16, dtype=torch.float64)).requires_grad_()
    found = attention.attend(*inputs, 0.0)
    expected = F.scaled_dot_product_attention(*inputs, scale=np.log(2))
    gradients = [torch.autograd.grad(each.sum(), inputs) for each in (found, expected)]
    torch.testing.assert_close((found, gradients[0]), (expected, gradients[1]))


@pytest.mark.parametrize("rate", [0.1, 0.45])
def test_masks_drop_independent_cells_at_the_rate(rate):
    with seeded_torch(0):
        first, second = (attention.kept_cells((999, 1001), rate).double() for _ in range(2))
    assert first.mean() == pytest.approx(1 - rate, abs=2e-3)
    for other in (second, first.roll(1)):
        assert (first * other).mean() == pytest.approx((1 - rate) ** 2, abs=2e-3)


@both
@pytest.mark.parametrize("nominal", [0, 2])
def test_training_is_a_plain_loop_over_the_librarys_model(configs, name, nominal):
    settings = {"attention_dropout": 0.0, "feed_forward_dropout": 0.0, "epochs": 3}
    method, problem = method_and_problem(configs, name, 4, nominal, **settings)
    model = library_model(name, method, problem)
    x, y = torch.tensor(problem.features), torch.tensor(problem.labels)
    optimizer = torch.optim.Adam(model.parameters(), 1e-3)
    for _ in range(3):  # the 30 labelled rows are one batch
        optimizer.zero_grad()
        F.cross_entropy(library_logits(model, x[problem.labeled]), y[problem.labeled]).backward()
        optimizer.step()
    [fit] = method.fit([problem])
    expected = library_logits(model, x).softmax(1).detach()
    np.testing.assert_allclose(fit.model.predict_proba(problem.features), expected, atol=1e-4)


@pytest.mark.parametrize(
    ("name", "count", "per_code"),
    [("tab_transformer", 524_560, 28), ("ft_transformer", 176_100, 32)],
)
def test_default_sizes_are_those_of_the_librarys_readme(configs, name, count, per_code):
    """`count` is for 10 numbers, 5 columns of 4 values and 4 classes; we add a code for "other"."""
    rows = np.arange(0)
    problem = Problem(np.zeros((0, 15)), rows, rows, rows, rows, 4, Layout(10, (4,) * 5, False), 0)
    network = configs.method(name).build().network(problem)
    assert sum(p.numel() for p in network.parameters()) == count + 5 * per_code
