"""Trains variants of a neural method in one stack, where some of their settings differ by run."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import wraps
from typing import Any, NoReturn

from torch import Tensor

from sslbench.data.problem import Problem
from sslbench.errors import UserError
from sslbench.methods.base import Fit
from sslbench.training.batch import Batch, SomeAreZero
from sslbench.training.stage import Loss, Stage


def fit_together(methods: Mapping[Problem, Any]) -> Iterator[Fit]:
    """Methods that differ only in attributes of type float share their stacks."""
    alike: dict[Hashable, dict[Problem, Any]] = defaultdict(dict)
    for problem, method in methods.items():
        alike[_all_but_floats(method)][problem] = method
    for waiting in alike.values():
        try:
            for fit in _for_all(dict(waiting)).fit(list(waiting)):
                del waiting[fit.problem]
                yield fit
        except SomeAreZero as split:
            zero = {p: method for p, method in waiting.items() if not getattr(method, split.name)}
            yield from fit_together(zero)
            yield from fit_together({p: method for p, method in waiting.items() if p not in zero})


@dataclass
class Variants:
    methods: Mapping[Problem, Any]
    names: Sequence[str]  # of the attributes in which they differ

    def of_run(self, problem: Problem) -> dict[str, Any]:
        method = self.methods[problem]
        return {
            "settings": {name: getattr(method, name) for name in self.names},
            "optimizers": [stage.optimizer for stage in method.stages()],
        }

    def stages(self, shared: Any) -> list[Stage]:
        """While one of their losses runs, the shared method has the settings of its runs."""

        def with_settings(loss: Loss) -> Loss:
            @wraps(loss)
            def compute(network: Any, batch: Batch) -> Tensor:
                attributes.update(batch._settings)
                try:
                    return loss(network, batch)
                finally:
                    attributes.update(unknown)

            return compute

        attributes = vars(shared)
        unknown = {name: attributes[name] for name in self.names}
        first = next(iter(self.methods.values()))
        return [
            replace(
                stage,
                loss=with_settings(stage.loss),
                validation_loss=stage.validation_loss and with_settings(stage.validation_loss),
                optimizer=own.optimizer,
            )
            for stage, own in zip(shared.stages(), first.stages(), strict=True)
        ]


class Unknown:
    """A setting that differs by run, as it is seen from code that serves a whole stack."""

    def __init__(self, name: str) -> None:
        self.name = name

    def refuse(self, *_: Any) -> NoReturn:
        raise UserError(
            f"{self.name} is used outside the network, the loss and the optimiser's arguments, "
            "so it cannot differ within a stack. Remove it from per_run in the YAML file."
        )

    __bool__ = __float__ = __int__ = __round__ = __neg__ = refuse
    __eq__ = __lt__ = __le__ = __gt__ = __ge__ = refuse
    __add__ = __sub__ = __mul__ = __truediv__ = __pow__ = refuse
    __radd__ = __rsub__ = __rmul__ = __rtruediv__ = __rpow__ = refuse


def _for_all(methods: Mapping[Problem, Any]) -> Any:
    first, *others = methods.values()
    names = [
        name
        for name, value in vars(first).items()
        if type(value) is float and any(getattr(other, name) != value for other in others)
    ]
    if not names:
        return first
    shared = copy(first)
    vars(shared).update({name: Unknown(name) for name in names}, _variants=Variants(methods, names))
    return shared


def _all_but_floats(method: Any) -> Hashable:
    if getattr(method, "__slots__", ()):  # `vars` would miss these attributes
        return id(method)
    plain = int, str, list, tuple, dict, type(None)
    return tuple(
        (name, repr(value) if isinstance(value, plain) else id(value))
        for name, value in vars(method).items()
        if type(value) is not float and name != "logs"
    )
