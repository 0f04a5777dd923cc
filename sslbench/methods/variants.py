"""Fits problems that each have their own settings of one method."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from sslbench.data.problem import Problem
from sslbench.methods.base import Fit, Method
from sslbench.methods.spec import MethodSpec
from sslbench.training.logs import Log


def fit_each(
    specs: Mapping[Problem, MethodSpec], device: str, logs: Mapping[Problem, Log]
) -> Iterator[Fit]:
    """Those whose settings differ only in the keys of `per_run` may share a stack."""
    built: dict[str, Method] = {}
    alike: dict[str, dict[Problem, Method]] = defaultdict(dict)
    for problem, spec in specs.items():
        if (key := repr(spec.config)) not in built:
            built[key] = spec.build(device)
            built[key].logs = logs
        alike[spec.stack_key][problem] = built[key]
    for methods in alike.values():
        yield from next(iter(methods.values())).fit_variants(methods)
