"""A method as its YAML file describes it: all that is known without importing its code."""

import re
import sys
from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import asdict, dataclass, field, fields, replace
from functools import cached_property
from typing import Any, Self

from hydra.errors import InstantiationException
from hydra.utils import get_object, instantiate

from sslbench.data.problem import Needs
from sslbench.errors import UserError
from sslbench.methods.base import Method
from sslbench.methods.classifier import Classifier
from sslbench.methods.revisions import has_own_code, revision_of
from sslbench.methods.trainer_settings import sorted_out

NEEDS = tuple(field.name for field in fields(Needs))
# These keys describe a method but do not change what it computes.
NOTES = ("revision", "libraries", "control", "search_space", "gains_from_stacks", "per_run")
# To scikit-learn, these are counts if they are whole numbers and else shares: 1 is not 1.0.
COUNT_OR_SHARE = re.compile(
    r"max_features|max_samples|min_samples_.*|n_components|n_features_.*|validation_fraction"
)


@dataclass(frozen=True)
class MethodSpec:
    name: str
    config: dict[str, Any]  # the YAML file's content after overrides
    defaults: dict[str, Any]  # and before them
    revision: str
    folders: tuple[str, ...] = ()  # where a user's modules are found
    tuning: dict[str, Any] = field(default_factory=dict)  # empty unless `tune=true`
    watching: dict[str, Any] = field(default_factory=dict)  # `trainer` keys that change no score

    @classmethod
    def of(
        cls, name: str, config: dict[str, Any], defaults: dict[str, Any], folders: Sequence[str]
    ) -> Self:
        if "_target_" not in config:
            raise UserError(f"method/{name}.yaml needs a _target_: the class that it builds.")
        _make_importable(folders)
        if config["_target_"].startswith("sslbench."):
            config = {key: _typed(key, value, defaults.get(key)) for key, value in config.items()}
        # A search space is left alone, since there 1 and 1.0 give different distributions.
        config = config | _respelled({k: v for k, v in config.items() if k not in NOTES}, defaults)
        spec = cls(name, config, defaults, revision_of(config, folders), tuple(folders))
        spec.needs  # noqa: B018 - refuses a bad encoding before any work starts
        return spec

    @property
    def needs(self) -> Needs:
        return Needs(**{key: self.config[key] for key in NEEDS if key in self.config})

    @property
    def settings(self) -> dict[str, Any]:
        """The keys that affect the scores."""
        return _settings(self.config, self.tuning)

    @property
    def default_settings(self) -> dict[str, Any]:
        settings = _settings(self.defaults, self.tuning)
        # So that a variant names each of the Trainer's keys.
        return {"trainer": {}, **settings} if "trainer" in self.config else settings

    @property
    def is_built_in(self) -> bool:
        return self.config["_target_"].startswith("sslbench.")

    @cached_property
    def has_own_code(self) -> bool:
        return has_own_code(self.config)

    @cached_property
    def is_neural(self) -> bool:
        """Whether it is a `NeuralMethod`. Only a user's class must be imported to tell."""
        if not self.has_own_code:
            return self.is_built_in and "torch" in self.config.get("libraries", ())
        return getattr(self._target, "trains_in_stacks", False)

    @cached_property
    def lightning(self) -> str | None:
        """If it is a plain `LightningModule`, the name under which it imports Lightning."""
        bases = () if self.is_built_in else getattr(self._target, "__mro__", ())
        homes = [base.__module__ for base in bases if base.__name__ == "LightningModule"]
        return homes[-1].partition(".core.")[0] if homes else None

    @property
    def has_trainer(self) -> bool:
        return self.is_neural or self.lightning is not None

    @property
    def is_classifier(self) -> bool:
        """Whether it is a scikit-learn classifier, which is not told of a GPU."""
        return not self.has_trainer and hasattr(self._target, "predict_proba")

    @property
    def gains_from_stacks(self) -> bool:
        return self.config.get("gains_from_stacks", True) and self.is_neural

    @property
    def per_run(self) -> Sequence[str]:
        """The settings in which the runs of one stack may differ."""
        return self.config.get("per_run") or ()

    @property
    def stack_key(self) -> str:
        """Equal for the variants of a method that can share a stack."""
        shared = {key: value for key, value in self.config.items() if key not in self.per_run}
        return repr((shared, self.watching))

    def with_trainer(self, settings: Mapping[str, Any]) -> Self:
        """Those that can change scores become settings of the method, and so make a variant."""
        if not ((settings or "trainer" in self.config) and self.has_trainer):
            return self

        def resolved(config: dict[str, Any], more: Mapping[str, Any]) -> list[dict[str, Any]]:
            scoring, watching = sorted_out(
                {**(config.get("trainer") or {}), **more}, self.lightning
            )
            rest = {key: value for key, value in config.items() if key != "trainer"}
            return [rest | ({"trainer": scoring} if scoring else {}), watching]

        config, watching = resolved(self.config, settings)
        defaults, _ = resolved(self.defaults, {})
        return replace(self, config=config, defaults=defaults, watching=watching)

    def changed(self, settings: Mapping[str, Any]) -> Self:
        """The same method with other settings. A nested one is named `estimator.max_depth`."""
        config = deepcopy(self.config)
        for key, value in settings.items():
            *parents, leaf = key.split(".")
            node = config
            for parent in parents:
                node = node[parent]
            node[leaf] = value
        return replace(self, config=config)

    def build(self, device: str = "cpu") -> Method:
        """A `Method` as it is, and anything else as a scikit-learn classifier."""
        _make_importable(self.folders)
        built = self._instantiate()
        if self.has_trainer:
            built.trainer = (self.config.get("trainer") or {}) | self.watching
        if not isinstance(built, Method):
            if not hasattr(built, "predict_proba"):
                raise UserError(
                    f"{self.config['_target_']} is neither a Method "
                    "nor a classifier with predict_proba."
                )
            built = Classifier(built)
        built.device = device
        built.undeclared = [key for key in NEEDS if key not in self.config]
        return built

    def refuse_bad_settings(self) -> None:
        """A typing mistake should not leave failed runs in the results."""
        try:
            self.build()
        except UserError:
            raise
        except Exception:
            return  # a fault of the method, which the runner records with its place

    @property
    def _target(self) -> Any:
        _make_importable(self.folders)
        try:
            return get_object(self.config["_target_"])
        except Exception:  # the module is broken, which its runs will report
            return None

    def _instantiate(self) -> Any:
        ours = [*NEEDS, *NOTES, *["trainer"] * self.has_trainer]
        arguments = {key: value for key, value in self.config.items() if key not in ours}
        if self.lightning is None:
            return instantiated(arguments)
        from sslbench.methods.lightning_module import LightningMethod

        batches = arguments.pop("batches", None) or {}
        unlabeled = self.needs.uses_unlabeled
        return LightningMethod(self._target, self.lightning, arguments, batches, unlabeled)


def instantiated(arguments: Mapping[str, Any]) -> Any:
    """Raises the class's own errors, and not Hydra's wrapping of them."""
    try:
        return instantiate(arguments, _convert_="all")
    except InstantiationException as error:
        raise (error.__cause__ or error) from None


def _settings(config: dict[str, Any], tuning: dict[str, Any]) -> dict[str, Any]:
    notes = set(NOTES) - ({"search_space"} if tuning else set())
    return asdict(Needs()) | {key: value for key, value in config.items() if key not in notes}


def _typed(key: str, value: Any, default: Any) -> Any:
    """A built-in method's setting must have the type of its default."""
    if type(default) is float and type(value) is int:
        return float(value)
    if (
        type(default) in (bool, int, float)
        and value is not None
        and type(value) is not type(default)
    ):
        kind = {bool: "true or false", int: "a whole number", float: "a number"}[type(default)]
        raise UserError(f"method.{key} must be {kind}, not {value!r}.")
    return value


def _respelled(value: Any, default: Any) -> Any:
    """Writes a whole number as its default is written, so that `5` and `5.0` are one variant."""
    if isinstance(value, dict):
        usual = default if isinstance(default, dict) else {}
        return {
            key: each if COUNT_OR_SHARE.fullmatch(str(key)) else _respelled(each, usual.get(key))
            for key, each in value.items()
        }
    if isinstance(value, list):
        items = default if isinstance(default, list) and default else [None]
        return [_respelled(each, items[min(i, len(items) - 1)]) for i, each in enumerate(value)]
    if type(value) in (int, float) and value % 1 == 0 and abs(value) < 2**53:
        return float(value) if type(default) is float else int(value)
    return value


def _make_importable(folders: Sequence[str]) -> None:
    sys.path.extend(folder for folder in folders if folder not in sys.path)
