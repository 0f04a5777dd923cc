"""Manifold Mixup (Verma et al., 2019): the perceptron, with rows mixed at a random layer."""

from dataclasses import dataclass
from itertools import pairwise

from torch import Tensor, nn

from sslbench.data.problem import Problem
from sslbench.methods.mlp import MLP
from sslbench.methods.parts.augmentations import beta_shares, mixup
from sslbench.methods.parts.settings import Positive
from sslbench.methods.parts.soft_labels import one_hot, soft_cross_entropy
from sslbench.training.batch import Batch


@dataclass
class ManifoldMixup(MLP):
    mixup_alpha: Positive

    def network(self, problem: Problem) -> nn.Sequential:
        widths = [problem.width, *self.hidden]
        hidden = [nn.Sequential(nn.Linear(*sizes), nn.ReLU()) for sizes in pairwise(widths)]
        return nn.Sequential(*hidden, nn.Linear(widths[-1], problem.n_classes))

    def loss(self, network: nn.Sequential, batch: Batch) -> Tensor:
        x, n_rows = batch.x, batch.x.shape[1]
        partners = batch.draw.permutation(n_rows)
        shares = beta_shares(n_rows, self.mixup_alpha, batch.draw)
        chosen = batch.draw.each(lambda rng: rng.integers(len(network), size=(1, 1)))
        # Runs choose different layers, so all mix at every layer: elsewhere with a share of 0.
        for number, layer in enumerate(network):
            x = layer(mixup(x, partners, shares * (chosen == number)))
        return soft_cross_entropy(x, mixup(one_hot(batch.y, x), partners, shares))
