from dataclasses import dataclass

from torch import Tensor, nn

from sslbench.data.problem import Problem
from sslbench.methods.neural import NeuralMethod
from sslbench.training.batch import Batch
from sslbench.training.epochs import paired_batches
from sslbench.training.layers import mlp
from sslbench.training.losses import cross_entropy, run_mean
from sslbench.training.optimizers import Adam
from sslbench.training.stage import Stage


@dataclass
class NoisyStudent(NeuralMethod):
    noise: float
    unlabeled_weight: float

    def network(self, problem: Problem) -> nn.Module:
        return mlp(problem.width, 64, problem.n_classes)

    def loss(self, network: nn.Module, batch: Batch) -> Tensor:
        rows = batch.unlabeled  # (runs, rows, width)
        noisy = rows + self.noise * batch.draw.normal(*rows.shape[1:])
        gap = network(noisy).softmax(-1) - network(rows).softmax(-1).detach()
        return cross_entropy(network(batch.x), batch.y) + self.unlabeled_weight * run_mean(gap**2)

    def stages(self) -> list[Stage]:
        return [Stage(self.loss, paired_batches(32, 64, steps=25), Adam(0.003), epochs=12)]
