"""TabNet's forward pass, for tensors of shape (..., rows, features).

`pytorch-tabnet` builds and initialises the layers, but its own forward pass takes one run only.
"""

import math
from functools import reduce
from typing import Any

import torch
import torch.nn.functional as F
from pytorch_tabnet.tab_network import TabNetNoEmbeddings
from torch import Tensor, nn

from sslbench.data.encoding import Layout
from sslbench.methods.parts.same_rounding import aligned_linear
from sslbench.training.layers import PerRun


class Embedding(PerRun):
    """Replaces each nominal code by a learned number, from one table for all columns."""

    def __init__(self, layout: Layout) -> None:
        super().__init__()
        sizes = [levels + 1 for levels in layout.levels]
        self.n_numeric = layout.n_numeric
        self.table = nn.Parameter(torch.cat([torch.randn(size) for size in sizes]))
        self.starts = nn.Buffer(torch.tensor([0, *sizes[:-1]]).cumsum(0))

    def forward(self, x: Tensor) -> Tensor:
        numbers, codes = x.tensor_split([self.n_numeric], -1)
        return torch.cat([numbers, self.table[codes.long() + self.starts]], -1)


class Network(nn.Module):
    def __init__(self, embedding: nn.Module, library: TabNetNoEmbeddings) -> None:
        super().__init__()
        self.embedding = embedding
        self.encoder = library.encoder
        self.head = library.final_mapping
        self.decoder: Any = None  # only for pretraining

    def forward(self, x: Tensor) -> Tensor:
        return self.classify(x)[0]

    def classify(self, x: Tensor) -> tuple[Tensor, list[Tensor]]:
        decisions, masks = self.encode(self.embedding(x))
        return aligned_linear(self.head, reduce(torch.add, decisions)), masks

    def reconstruct(self, embedded: Tensor, visible: Tensor) -> Tensor:
        decisions, _ = self.encode(embedded * visible, visible)
        parts = map(_transform, self.decoder.feat_transformers, decisions)
        return aligned_linear(self.decoder.reconstruction_layer, reduce(torch.add, parts))

    def encode(self, x: Tensor, prior: Tensor | float = 1.0) -> tuple[list[Tensor], list[Tensor]]:
        """Each step's decision, and its mask over the features."""
        encoder = self.encoder
        widths = [encoder.n_d, encoder.n_a]
        x = encoder.initial_bn(by_feature(x))
        _, state = _transform(encoder.initial_splitter, x).split(widths, -1)
        decisions, masks = [], []
        for attend, layers in zip(encoder.att_transformers, encoder.feat_transformers, strict=True):
            mask = sparsemax(_normalised_linear(attend, state) * prior)
            prior = (encoder.gamma - mask) * prior
            decision, state = _transform(layers, mask * x).split(widths, -1)
            decisions.append(decision.relu())
            masks.append(mask)
        return decisions, masks


def sparsemax(x: Tensor) -> Tensor:
    """The nearest point of the simplex: what exceeds a threshold, such that it sums to 1."""
    x = x - x.detach().amax(-1, keepdim=True)
    if not x.is_cpu:  # the loop below would wait for the device at each turn
        return sorted_sparsemax(x)
    # Newton's method finds the entries above the threshold exactly, and sooner than a sort.
    excess, size = (x.detach() + 1).relu_(), x.new_tensor(math.inf)
    while True:
        support = excess.sign()
        size, former_size = support.sum(-1, keepdim=True), size
        shrinks = size < former_size
        if not shrinks.any():
            return (x - ((x * support).sum(-1, keepdim=True) - 1) / size).relu()
        step = (excess.sum(-1, keepdim=True) - 1).relu_() / size
        excess.sub_(step * shrinks).relu_()


def sorted_sparsemax(x: Tensor) -> Tensor:
    """The threshold is the largest of those that the k largest entries would have."""
    sizes = torch.arange(1, x.shape[-1] + 1, device=x.device)
    thresholds = (x.sort(descending=True).values.cumsum(-1) - 1) / sizes
    return (x - thresholds.max(-1, keepdim=True).values).relu()


def by_feature(x: Tensor) -> Tensor:
    """With the strides of a stacked layer's output: torch is faster on matching strides."""
    return x.mT.contiguous().mT


def _transform(transformer: Any, x: Tensor) -> Tensor:
    """A feature transformer: gated layers, of which all but the first are residual."""
    for block in (transformer.shared, transformer.specifics):
        for position, layer in enumerate(getattr(block, "glu_layers", ())):
            gated = F.glu(_normalised_linear(layer, x).mT, -2).mT
            x = gated if block.first and position == 0 else (x + gated) * math.sqrt(0.5)
    return x


def _normalised_linear(layer: Any, x: Tensor) -> Tensor:
    """A linear map and ghost batch norm, which normalises parts of a large batch separately."""
    x, ghost = aligned_linear(layer.fc, x), layer.bn
    n_parts = math.ceil(x.shape[-2] / ghost.virtual_batch_size) if ghost.training else 1
    if n_parts == 1:
        return ghost.bn(x)
    # Batch norm rounds differently for other strides, so the parts and the result keep x's layout.
    return torch.cat([ghost.bn(by_feature(part)).mT for part in x.chunk(n_parts, -2)], -1).mT
