"""Interpolation Consistency Training (Verma et al., 2019): mixed rows get mixed predictions."""

from dataclasses import dataclass

from torch import Tensor, nn

from sslbench.methods.consistency import PenaltyMethod
from sslbench.methods.parts.augmentations import beta_shares, mixup
from sslbench.methods.parts.settings import Positive
from sslbench.methods.parts.soft_labels import probabilities, squared_error
from sslbench.training.batch import Batch


@dataclass
class ICT(PenaltyMethod):
    mixup_alpha: Positive

    def penalty(self, network: nn.Module, batch: Batch) -> Tensor:
        x, n_rows = self.noisy(batch.unlabeled, batch), self.unlabeled_batch_size
        mix = batch.draw.permutation(n_rows), beta_shares(n_rows, self.mixup_alpha, batch.draw)
        targets = mixup(probabilities(batch.teacher(x)), *mix)
        return squared_error(network(mixup(x, *mix)), targets)
