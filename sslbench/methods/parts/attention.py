"""Attention and dropout that are fast on a CPU.

On a CPU, torch's fused attention has no dropout, and `F.dropout` is slower than the attention.
"""

import math
from functools import partial
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor
from torch.utils.checkpoint import checkpoint

WEIGHTS_AT_ONCE = 2**19  # attention weights; their temporaries then stay in cache
MANY_TOKENS = 100  # past this, computing the weights again is faster than storing them
SAFE_EXPONENT = 40  # of 2; the gradient squares such a number, which must stay finite
CHANCES = 2**16  # a dropout rate is rounded to a multiple of one in this many


def dropout(x: Tensor, rate: float) -> Tensor:
    if not rate or not x.is_cpu:
        return F.dropout(x, rate)
    return x * kept_cells(x.shape, rate).to(x.dtype).div_(1 - rate)


def attend(query: Tensor, key: Tensor, value: Tensor, dropout_rate: float) -> Tensor:
    """dropout(softmax(ln 2 · query · key)) · value, for tensors of shape (heads, tokens, width).

    The scores are in base 2, since `exp2` is four times as fast as `exp`.
    """
    if not query.is_cpu:
        options: dict[str, Any] = {"dropout_p": dropout_rate, "scale": math.log(2)}
        return F.scaled_dot_product_attention(query, key, value, **options)
    shape = (*query.shape[:2], key.shape[1])
    inputs = [query, key, value, *([kept_cells(shape, dropout_rate)] if dropout_rate else [])]
    compute = partial(_attend_heads, 1 - dropout_rate)
    n_heads = max(1, WEIGHTS_AT_ONCE // (shape[1] * shape[2]))
    if n_heads >= len(query):
        return compute(*inputs)
    if key.shape[1] > MANY_TOKENS:
        compute = partial(checkpoint, compute, use_reentrant=False)
    return torch.cat(list(map(compute, *(tensor.split(n_heads) for tensor in inputs))))


def kept_cells(shape: tuple[int, ...], rate: float) -> Tensor:
    """Bytes that are 0 with chance `rate`, and else 1. Torch's generator gives the seed."""
    size = int(np.prod(shape))
    words = np.random.SFC64(int(torch.randint(2**62, ()))).random_raw(-(-size // 4))
    kept = words.view(np.uint16)[:size] >= round(rate * CHANCES)
    return torch.from_numpy(kept.view(np.uint8).reshape(shape))


def _attend_heads(
    kept_share: float, query: Tensor, key: Tensor, value: Tensor, kept: Tensor | None = None
) -> Tensor:
    scores = torch.bmm(query, key.mT)
    # Softmax subtracts each row's maximum against overflow, which takes longer than the rest of it.
    lowest, highest = scores.detach().aminmax()
    if max(-lowest.item(), highest.item()) > SAFE_EXPONENT:
        scores = scores - scores.detach().amax(-1, keepdim=True)
    weights = scores.exp2_()
    mixed = torch.bmm(weights if kept is None else weights * kept, value)
    return mixed * (weights.sum(-1, keepdim=True) * kept_share).reciprocal()
