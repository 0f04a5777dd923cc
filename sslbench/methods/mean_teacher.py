"""Mean Teacher (Tarvainen and Valpola, 2017): agree with the moving average of past weights."""

from torch import Tensor, nn

from sslbench.methods.consistency import PenaltyMethod
from sslbench.methods.parts.soft_labels import probabilities, squared_error
from sslbench.training.batch import Batch


class MeanTeacher(PenaltyMethod):
    def penalty(self, network: nn.Module, batch: Batch) -> Tensor:
        targets = probabilities(batch.teacher(self.noisy(batch.unlabeled, batch)))
        return squared_error(network(self.noisy(batch.unlabeled, batch)), targets)
