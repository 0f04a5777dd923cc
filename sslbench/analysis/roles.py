"""What each name in a report is: a method, the user's own, a variant, or a control."""

import re
from collections.abc import Collection, Sequence
from functools import cache
from typing import Any

import pandas as pd
from omegaconf import OmegaConf

from sslbench.analysis.runs import method_of
from sslbench.methods.configs import MethodConfigs
from sslbench.paths import CONF_DIR
from sslbench.study.job import changes


class Roles:
    def __init__(
        self, runs: pd.DataFrame, configs: MethodConfigs, requested: Sequence[str]
    ) -> None:
        names = runs["name"].unique().tolist()
        self._files = method_files(names, configs)
        self.controls = controls(names, self._files)
        self._requested = requested
        # Beside the reference, a setting that it lacks is what the user is trying out.
        ours = {*runs.loc[runs["borrowed"], "name"].unique(), *self.controls.values()}
        tried = [n for n in names if "[" in n and n not in ours and is_built_in(n)]
        self._tried = tried if runs["borrowed"].any() else []

    def main(self, names: Sequence[str]) -> list[str]:
        """Without the controls and variants of the others, unless the user asked for them."""
        extras = {name for name in names if "[" in name and method_of(name) in names}
        # A control with other code, such as `xgboost`, is a method in its own right.
        code = {name: file.get("_target_") for name, file in self._files.items()}
        for method, control in self.controls.items():
            if method in names and code.get(control) == code.get(method):
                extras.add(control)
        extras -= {*self._requested, *self._tried}
        return [name for name in names if name not in extras]

    def own(self, names: Sequence[str]) -> list[str]:
        """Those that are the user's."""
        return [name for name in self.main(names) if name in self._tried or not is_built_in(name)]


@cache
def is_built_in(name: str) -> bool:
    return method_of(name) in {path.stem for path in CONF_DIR.glob("method/*.yaml")}


def method_files(names: Collection[str], configs: MethodConfigs) -> dict[str, Any]:
    """The settings of those methods that have a file."""
    known = [name for name in configs.loader.get_group_options("method") if name in names]
    return {name: OmegaConf.to_container(configs.file("method", name)) for name in known}


def controls(names: Collection[str], files: dict[str, dict[str, Any]]) -> dict[str, str]:
    """Among these names, each method's control, as its file declares it."""
    spellings = {_without_point_zero(name): name for name in names}
    found = {}
    for method in names:
        defaults = files.get(method, {})
        control = defaults.get("control") or f"{method}[uses_unlabeled=false]"
        if isinstance(control, dict):
            control = f"{method}[{','.join(sorted(changes(defaults | control, defaults)))}]"
        # The exact spelling comes first: to scikit-learn, `max_features=1` is not `1.0`.
        name = control if control in names else spellings.get(_without_point_zero(control))
        if name and name != method:
            found[method] = name
    return found


def _without_point_zero(name: str) -> str:
    """A user's method keeps a setting as it was typed: `0` where its file has `0.0`."""
    return re.sub(r"(?<=\d)\.0(?=[,\]])", "", name)
