"""Building blocks for a method's network."""

from itertools import pairwise

from torch import nn


class PerRun(nn.Module):
    """Base of a module that is written for one run, such as a library's network.

    It is mapped over the runs with `torch.func.vmap`, as is any layer with weights other than
    `nn.Linear` and `nn.BatchNorm1d`. If it draws random numbers other than by `nn.Dropout`, it
    needs `stack_size = 1`.
    """


def mlp(*widths: int, dropout: float | None = None, bias: bool = True) -> nn.Sequential:
    """Linear layers with ReLU, and dropout after it, between them."""
    layers: list[nn.Module] = [nn.Linear(widths[0], widths[1], bias)]
    for inputs, outputs in pairwise(widths[1:]):
        layers += [nn.ReLU(), *([nn.Dropout(dropout)] if dropout is not None else [])]
        layers.append(nn.Linear(inputs, outputs, bias))
    return nn.Sequential(*layers)
