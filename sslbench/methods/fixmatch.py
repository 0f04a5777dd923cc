"""FixMatch (Sohn et al., 2020): a confident guess on a weak view is the label of a strong one."""

import math
from dataclasses import dataclass, replace

import torch
from torch import Tensor, nn

from sslbench.methods.consistency import PenaltyMethod
from sslbench.methods.parts.augmentations import swap_noise
from sslbench.methods.parts.settings import Share
from sslbench.methods.parts.soft_labels import one_hot, probabilities, soft_cross_entropy
from sslbench.training.batch import Batch
from sslbench.training.optimizers import NesterovSGD
from sslbench.training.stage import Stage


@dataclass
class FixMatch(PenaltyMethod):
    threshold: Share
    corruption_rate: Share

    def penalty(self, network: nn.Module, batch: Batch) -> Tensor:
        with torch.no_grad():
            weak = probabilities(network(self.noisy(batch.unlabeled, batch)))
        confidence, guesses = weak.max(-1)
        # A row below the threshold has no target, but still counts in the mean.
        targets = one_hot(guesses, weak) * (confidence >= self.threshold)[..., None]
        strong = self.noisy(swap_noise(batch.unlabeled, self.corruption_rate, batch), batch)
        return soft_cross_entropy(network(strong), targets)

    def stages(self) -> list[Stage]:
        [stage] = super().stages()
        return [
            replace(
                stage,
                optimizer=NesterovSGD(self.learning_rate, self.weight_decay),
                learning_rate_factor=lambda epoch: math.cos(
                    7 / 16 * math.pi * epoch / stage.epochs
                ),
            )
        ]
