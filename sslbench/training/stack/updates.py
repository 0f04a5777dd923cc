"""Optimiser and teacher state of a stack, in which a run or a parameter can skip a step."""

from collections.abc import Sequence

import torch
from torch import Tensor

from sslbench.training.optimizers import Optimizer, Tensors
from sslbench.training.stack.feed import Step, merge_spans
from sslbench.training.stack.weights import Span, Weights
from sslbench.training.stage import Stage


class Updater:
    """The runs of a cohort skip the same steps, so Adam needs one step count for each cohort."""

    def __init__(
        self,
        stage: Stage,
        optimizers: Sequence[Optimizer],  # one for each run
        weights: Weights,
        parameters: list[str],
        cohorts: list[Span],
    ) -> None:
        self.stage = stage
        self.optimizer = optimizers[0]
        self.rates_and_decays: list[Weights] = []
        if any(optimizer != self.optimizer for optimizer in optimizers):
            pairs = [(each.learning_rate, each.weight_decay) for each in optimizers]
            self.rates_and_decays = [weights.per_run(own) for own in zip(*pairs, strict=True)]
        self.weights = weights
        self.cohorts = cohorts
        self.moments = [weights.zeros(parameters) for _ in range(self.optimizer.n_moments)]
        self.teacher = weights.copy() if stage.teacher_decay else None
        self.counts = {name: [0] * len(cohorts) for name in parameters}
        self.steps = [0] * len(cohorts)
        self._members: dict[Span, slice] = {}

    def keep(self, runs: Tensor, cohorts: dict[int, Span]) -> None:
        """Keep only these runs. `cohorts` maps a remaining cohort's old index to its new span."""
        for state in (*self.moments, *self.rates_and_decays, self.teacher):
            if state is not None:
                state.keep(runs)
        self.cohorts = list(cohorts.values())
        self.counts = {name: [old[i] for i in cohorts] for name, old in self.counts.items()}
        self.steps = [self.steps[i] for i in cohorts]
        self._members = {}

    def update(self, step: Step, gradients: dict[str, Tensor], rate_factor: float) -> None:
        if self.stage.max_gradient_norm is not None:
            gradients = _clipped(gradients, self.stage.max_gradient_norm)
        members = self._cohorts_in(step.span)
        cohorts = self.cohorts[members]
        skipped = () if all(step.has_labels) else self.stage.rests_without_labels
        pieces: list[tuple[Span, str]] = []
        piece_gradients, piece_counts = [], []
        for name, gradient in gradients.items():
            # The fused kernel pairs elements by their place in memory.
            gradient = gradient.contiguous()
            counts = self.counts[name]
            first, some_skip = counts[members.start], name.startswith(skipped)
            if not some_skip and counts[members].count(first) == len(cohorts):
                counts[members] = [first + 1] * len(cohorts)
                pieces.append((step.span, name))
                piece_gradients.append(gradient)
                piece_counts.append(first + 1)
                continue
            for i, part in enumerate(gradient.split_with_sizes([b - a for a, b in cohorts])):
                if step.has_labels[i] or not some_skip:
                    counts[members.start + i] += 1
                    pieces.append((cohorts[i], name))
                    piece_gradients.append(part)
                    piece_counts.append(counts[members.start + i])
        weights, *moments = [state.pieces(pieces) for state in (self.weights, *self.moments)]
        tensors = Tensors(weights, piece_gradients, moments, piece_counts)
        if self.rates_and_decays:
            rates, decays = (state.pieces(pieces) for state in self.rates_and_decays)
            rates = rates if rate_factor == 1 else [rate * rate_factor for rate in rates]
            self.optimizer.update_each(tensors, rates, decays)
        else:
            self.optimizer.update(tensors, self.optimizer.learning_rate * rate_factor)
        self.steps[members] = [n + 1 for n in self.steps[members]]
        self._update_teacher(cohorts, self.steps[members])

    def _update_teacher(self, cohorts: Sequence[Span], steps: Sequence[int]) -> None:
        if self.teacher is None or self.stage.teacher_decay is None:
            return
        for decay, span in merge_spans(cohorts, [self.stage.teacher_decay(n) for n in steps]):
            student = self.weights.view(span)
            for name, average in self.teacher.view(span).items():
                if average.is_floating_point():
                    average.lerp_(student[name], 1 - decay)

    def _cohorts_in(self, span: Span) -> slice:
        if span not in self._members:
            inside = [i for i, (first, _) in enumerate(self.cohorts) if span[0] <= first < span[1]]
            self._members[span] = slice(inside[0], inside[-1] + 1)
        return self._members[span]


def _clipped(gradients: dict[str, Tensor], max_norm: float) -> dict[str, Tensor]:
    """`clip_grad_norm_` for each run on its own."""
    norms = [g.reshape(len(g), -1).norm(dim=1) for g in gradients.values()]
    # With the runs first, a run's norm is rounded the same in any stack.
    scale = (max_norm / (torch.stack(norms, 1).norm(dim=1) + 1e-6)).clamp(max=1)
    return {name: g * scale.view(-1, *[1] * (g.dim() - 1)) for name, g in gradients.items()}
