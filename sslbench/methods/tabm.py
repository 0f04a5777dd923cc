"""TabM (Gorishniy et al., 2025): the `tabm` package's network, trained as in its example."""

import warnings
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
import tabm as library
import torch
from rtdl_num_embeddings import PiecewiseLinearEmbeddings, compute_bins
from sklearn.preprocessing import QuantileTransformer, StandardScaler
from torch import Tensor, nn

from sslbench.data.problem import Problem
from sslbench.methods.neural import NeuralMethod
from sslbench.methods.parts.attention import dropout
from sslbench.methods.parts.settings import Count, DropRate, NonNegative, Positive, Several
from sslbench.training.batch import Batch
from sslbench.training.epochs import labeled_batches
from sslbench.training.layers import PerRun
from sslbench.training.losses import cross_entropy
from sslbench.training.optimizers import Adam
from sslbench.training.stage import Stage

CELLS_AT_ONCE = 2**19  # of a hidden layer; more rows go through in parts, to stay in cache


class NormalScores:
    """Maps each numeric column that varies among these rows to a normal distribution."""

    def __init__(self, numbers: np.ndarray) -> None:
        varying = np.ptp(numbers, axis=0) > 0
        # The library needs a column, and it cannot embed a constant one.
        self.columns = np.flatnonzero(varying if varying.any() else ~varying)
        numbers = numbers[:, self.columns].astype(np.float64)
        n_quantiles = min(np.clip(len(numbers) // 30, 10, 1000), len(numbers))
        self.quantiles = QuantileTransformer(
            n_quantiles=n_quantiles, output_distribution="normal", subsample=None
        )
        self.scaler = StandardScaler()  # or the noise would drown a column of tiny numbers
        if numbers.size:
            noise = np.random.default_rng(0).normal(0, 1e-5, numbers.shape)  # separates ties
            self.quantiles.fit(self.scaler.fit_transform(numbers) + noise)

    def __call__(self, x: Tensor) -> Tensor:
        numbers = x.cpu().double().numpy()[:, self.columns]
        if numbers.size:
            numbers = self.quantiles.transform(self.scaler.transform(numbers))
        return x.new_tensor(numbers)


class FastDropout(nn.Dropout):
    def forward(self, x: Tensor) -> Tensor:
        return dropout(x, self.p if self.training else 0.0)


class Members(PerRun):
    """(rows, width) to the logits of each member: (rows, members, classes)."""

    def __init__(self, model: library.TabM, scores: NormalScores, n_nominal: int) -> None:
        super().__init__()
        self.model, self.scores, self.n_nominal = model, scores, n_nominal

    def forward(self, x: Tensor) -> Tensor:
        inputs = self.scores(x), x[:, x.shape[1] - self.n_nominal :].long()
        cells = self.model.k * self.model.output.in_features
        n_rows = max(1, CELLS_AT_ONCE // cells) if x.is_cpu else len(x)
        parts = zip(*(tensor.split(n_rows) for tensor in inputs), strict=True)
        return torch.cat([self.model(*(t if t.shape[1] else None for t in part)) for part in parts])


class Ensemble(nn.Module):
    def __init__(self, members: Members) -> None:
        super().__init__()
        self.members = members

    def forward(self, x: Tensor) -> Tensor:
        """Logits of the members' mean probabilities."""
        return self.members(x).log_softmax(-1).logsumexp(-2)


@dataclass
class TabM(NeuralMethod):
    n_members: Count
    blocks: Count
    width: Count
    dropout: DropRate
    bins: Several
    embedding_width: Annotated[int, "0 or more", lambda value: value >= 0]
    learning_rate: Positive
    weight_decay: NonNegative
    max_gradient_norm: Positive
    batch_size: Count
    epochs: Count
    patience: Count

    stack_size = 1  # the members already fill the matrix products

    def network(self, problem: Problem) -> nn.Module:
        rows, levels = problem.features[problem.labeled], problem.layout.levels
        scores = NormalScores(rows[:, : problem.layout.n_numeric])
        embeddings = self._embeddings(scores(torch.tensor(rows)))
        model = library.TabM.make(
            n_num_features=len(scores.columns),
            cat_cardinalities=[n + 1 for n in levels],
            d_out=problem.n_classes,
            num_embeddings=embeddings,
            k=self.n_members,
            n_blocks=self.blocks + (embeddings is None),
            d_block=self.width,
            dropout=self.dropout,
        )
        for block in model.backbone.blocks:
            block[-1] = FastDropout(self.dropout)
        return Ensemble(Members(model, scores, len(levels)))

    def stages(self) -> list[Stage]:
        stage = Stage(
            _members_loss,
            labeled_batches(self.batch_size),
            Adam(self.learning_rate, self.weight_decay, decoupled=True),
            self.epochs,
            self.patience + 1,  # the authors stop after more than `patience` epochs
            keep_best=True,
            validation_loss=_mistakes,
            max_gradient_norm=self.max_gradient_norm,
        )
        return [stage]

    def _embeddings(self, numbers: Tensor) -> nn.Module | None:
        n_bins = min(self.bins, len(numbers) - 1)
        if not (self.embedding_width and n_bins > 1 and (numbers != numbers[0]).any()):
            return None
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".* has just two bin edges")  # a column of 0 and 1
            edges, width = compute_bins(numbers, n_bins), self.embedding_width
            return PiecewiseLinearEmbeddings(edges, width, activation=False, version="B")


def _members_loss(network: Any, batch: Batch) -> Tensor:
    logits = network.members(batch.x)
    return cross_entropy(logits.flatten(1, 2), batch.y.repeat_interleave(logits.shape[2], 1))


def _mistakes(network: Any, batch: Batch) -> Tensor:
    return (network(batch.x).argmax(-1) != batch.y).sum(1)
