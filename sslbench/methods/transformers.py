"""TabTransformer (Huang et al., 2020) and FT-Transformer (Gorishniy et al., 2021).

`tab-transformer-pytorch` builds and initialises the layers. The forward passes here compute what
its own do, in less time and memory.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import tab_transformer_pytorch as library
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from sslbench.data.problem import Problem
from sslbench.methods.base import Fit
from sslbench.methods.neural import NeuralMethod
from sslbench.methods.parts.attention import attend, dropout
from sslbench.methods.parts.settings import Count, DropRate, NonNegative, Positive
from sslbench.training.epochs import labeled_batches
from sslbench.training.layers import PerRun
from sslbench.training.losses import label_loss
from sslbench.training.optimizers import Adam
from sslbench.training.stage import Stage

TOKENS_AT_ONCE = 1500  # more rows than this holds go through the blocks in parts, to stay in cache


class TabTransformerNetwork(PerRun):
    """Nominal columns attend to each other, and then join the numbers in an MLP."""

    def __init__(self, model: library.TabTransformer) -> None:
        super().__init__()
        self.model = model

    def forward(self, x: Tensor) -> Tensor:
        model = self.model
        numbers, codes = x.tensor_split([model.num_continuous], 1)
        features = torch.cat([self.contextual(rows) for rows in _in_parts(codes)])
        if model.num_continuous:
            features = torch.cat([features, model.norm(numbers)], 1)
        return model.mlp(features)

    def contextual(self, codes: Tensor) -> Tensor:
        model = self.model
        own = model.category_embed(codes.long() + model.categories_offset)
        tokens = torch.cat([own, model.shared_category_embed.expand(len(codes), -1, -1)], 2)
        for attention, feed_forward in model.transformer.layers:
            tokens = tokens + _self_attention(attention.fn, attention.norm(tokens))
            tokens = tokens + _feed_forward(feed_forward.fn.net, feed_forward.norm(tokens))
        return tokens.flatten(1)


class FTTransformerNetwork(PerRun):
    """Every column is a token, and a class token gathers the prediction."""

    def __init__(self, model: library.FTTransformer) -> None:
        super().__init__()
        self.model = model

    def forward(self, x: Tensor) -> Tensor:
        return self.model.to_logits(torch.cat([self.class_token(rows) for rows in _in_parts(x)]))

    def class_token(self, x: Tensor) -> Tensor:
        model = self.model
        numbers, codes = x.tensor_split([model.num_continuous], 1)
        embedded = [model.cls_token.expand(len(x), -1, -1)]
        if model.num_categories:
            embedded.append(model.categorical_embeds(codes.long() + model.categories_offset))
        if model.num_continuous:
            embedded.append(model.numerical_embedder(numbers))
        tokens = torch.cat(embedded, 1)
        blocks = model.transformer.layers
        for number, (attention, (norm, *feed_forward)) in enumerate(blocks, 1):
            if number < len(blocks):
                tokens = tokens + _self_attention(attention, attention.norm(tokens))
            else:  # nothing reads what the last block makes of the other tokens
                tokens = tokens[:, 0] + _first_attends(attention, attention.norm(tokens))
            tokens = tokens + _feed_forward(feed_forward, norm(tokens))
        return tokens


@dataclass
class Transformer(NeuralMethod):
    width: Count
    depth: Count
    heads: Count
    attention_dropout: DropRate
    feed_forward_dropout: DropRate
    learning_rate: Positive
    weight_decay: NonNegative
    batch_size: Count
    epochs: Count
    patience: Count

    stack_size = 1  # dropout uses torch's generator, and large products gain little from a stack

    def arguments(self, problem: Problem) -> dict[str, Any]:
        return {
            "categories": [levels + 1 for levels in problem.layout.levels],
            "num_continuous": problem.layout.n_numeric,
            "dim": self.width,
            "depth": self.depth,
            "heads": self.heads,
            "dim_out": problem.n_classes,
            "attn_dropout": self.attention_dropout,
            "ff_dropout": self.feed_forward_dropout,
        }

    def stages(self) -> list[Stage]:
        stage = Stage(
            label_loss,
            labeled_batches(self.batch_size),
            Adam(self.learning_rate, self.weight_decay),
            self.epochs,
            self.patience,
        )
        return [stage]

    def _attention_bytes(self, n_tokens: int) -> int:
        """Each block keeps a byte of dropout for each pair of tokens, and a dozen wide tensors."""
        per_token = self.heads * n_tokens * bool(self.attention_dropout) + 12 * 4 * 4 * self.width
        return self.depth * self.batch_size * n_tokens * per_token


class TabTransformer(Transformer):
    def network(self, problem: Problem) -> nn.Module:
        model = library.TabTransformer(**self.arguments(problem))
        if problem.layout.levels:
            return TabTransformerNetwork(model)
        return nn.Sequential(model.norm, model.mlp.mlp)

    def fit(self, problems: Sequence[Problem]) -> Iterator[Fit]:
        # Without nominal columns the network is a plain MLP, which does gain from a stack.
        self.stack_size = 1 if any(problem.layout.levels for problem in problems) else 50
        return super().fit(problems)

    def _step_bytes(self, problem: Problem) -> int:
        return self._attention_bytes(len(problem.layout.levels))


class FTTransformer(Transformer):
    def network(self, problem: Problem) -> nn.Module:
        return FTTransformerNetwork(library.FTTransformer(**self.arguments(problem)))

    def _step_bytes(self, problem: Problem) -> int:
        return self._attention_bytes(problem.width + 1)


def _in_parts(x: Tensor) -> Sequence[Tensor]:
    return x.split(max(1, TOKENS_AT_ONCE // x.shape[1])) if x.is_cpu else [x]


def _self_attention(layer: Any, tokens: Tensor) -> Tensor:
    """(rows, tokens, width) to the update of each token."""
    projected = F.linear(tokens, _projections(layer).flatten(0, 2))
    by_head = projected.unflatten(2, (3, layer.heads, -1)).permute(2, 0, 3, 1, 4).flatten(1, 2)
    query, key, value = by_head.unbind()
    mixed = attend(query, key, value, layer.dropout.p if layer.training else 0.0)
    return layer.to_out(mixed.unflatten(0, (-1, layer.heads)).transpose(1, 2).flatten(2))


def _first_attends(layer: Any, tokens: Tensor) -> Tensor:
    """The update of the first token alone, for which the others need no keys and values."""
    to_query, to_key, to_value = _projections(layer)
    query = (tokens[:, 0] @ to_query.mT @ to_key).transpose(0, 1)  # (rows, heads, width)
    mixed = attend(query, tokens, tokens, layer.dropout.p if layer.training else 0.0)
    return layer.to_out((mixed.transpose(0, 1) @ to_value.mT).transpose(0, 1).flatten(1))


def _projections(layer: Any) -> Tensor:
    """(3, heads, head width, width): to queries, which are scaled for `attend`, keys and values."""
    weight = layer.to_qkv.weight.unflatten(0, (3, layer.heads, -1))
    return torch.cat([weight[:1] * (layer.scale / math.log(2)), weight[1:]])


def _feed_forward(layers: Any, tokens: Tensor) -> Tensor:
    expand, _, drop, contract = layers
    # Two products, because GELU is slow on the strided half of one.
    values, gates = map(F.linear, (tokens, tokens), expand.weight.chunk(2), expand.bias.chunk(2))
    return contract(dropout(values * F.gelu(gates), drop.p if drop.training else 0.0))
