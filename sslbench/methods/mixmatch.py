"""MixMatch (Berthelot et al., 2019): guess labels from noisy views, then mix all rows together."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from sslbench.methods.consistency import ConsistencyMethod
from sslbench.methods.parts.augmentations import beta_shares, mixup
from sslbench.methods.parts.schedules import linear_ramp
from sslbench.methods.parts.settings import Count, Positive
from sslbench.methods.parts.soft_labels import (
    guess_labels,
    one_hot,
    soft_cross_entropy,
    squared_error,
)
from sslbench.training.batch import Batch


@dataclass
class MixMatch(ConsistencyMethod):
    n_views: Count
    temperature: Positive
    mixup_alpha: Positive

    def loss(self, network: nn.Module, batch: Batch) -> Tensor:
        x, n_labeled = self.noisy(batch.x, batch), self.batch_size
        if self.unlabeled_weight:
            views = self.noisy(batch.unlabeled[:, None].expand(-1, self.n_views, -1, -1), batch)
            with torch.no_grad():
                guesses = guess_labels(network(views), self.temperature)
            x = torch.cat([x, views.flatten(1, 2)], 1)

        shares = beta_shares(x.shape[1], self.mixup_alpha, batch.draw)
        # A row keeps the larger share of itself, and so stays labelled or unlabelled.
        mix = batch.draw.permutation(x.shape[1]), shares.minimum(1 - shares)
        logits = network(mixup(x, *mix))
        labels = one_hot(batch.y, logits)
        if not self.unlabeled_weight:
            return soft_cross_entropy(logits, mixup(labels, *mix))

        targets = mixup(torch.cat([labels, *[guesses] * self.n_views], 1), *mix)
        loss = soft_cross_entropy(logits[:, :n_labeled], targets[:, :n_labeled])
        error = squared_error(logits[:, n_labeled:], targets[:, n_labeled:])
        return loss + self.unlabeled_weight * linear_ramp(batch, self.ramp_share) * error
