"""Finds a method by its name among Hydra's configs, with short messages for a user's mistakes."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from functools import cache
from pathlib import Path
from typing import Any, Self, cast

from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.config_repository import CachingConfigRepository
from hydra._internal.defaults_list import create_defaults_list
from hydra._internal.utils import create_config_search_path
from hydra.core.config_loader import ConfigLoader
from hydra.core.config_search_path import SearchPathQuery
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.errors import HydraException, MissingConfigException, OverrideParseException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException
from yaml import YAMLError

from sslbench.errors import UserError, suggestion
from sslbench.methods.spec import MethodSpec
from sslbench.paths import CONF_DIR

SETTING = re.compile(r"[+~]*(?!hydra\.)\w+\.")  # an override such as method.dropout=0.2


class MethodConfigs:
    """The files of `conf/` and of a user's `--config-dir`."""

    def __init__(self, loader: ConfigLoader) -> None:
        self.loader = cast(ConfigLoaderImpl, loader)  # `file` needs this class's internals
        self.defaults = cache(self._defaults)
        self._composed = cache(self._compose)

    @classmethod
    def standalone(cls, config_dir: str | Path | None = None) -> Self:
        """For use from Python: leaves Hydra's global state alone."""
        search_path = create_config_search_path(str(CONF_DIR))
        if config_dir is not None:
            if not Path(config_dir).is_dir():
                raise UserError(f"The config folder '{config_dir}' does not exist.")
            folder = f"file://{Path(config_dir).resolve()}"
            search_path.prepend("command-line", folder, SearchPathQuery(provider="schema"))
        return cls(ConfigLoaderImpl(search_path))

    def compose(self, overrides: Sequence[str]) -> DictConfig:
        """Hydra takes 60 ms to read its files, so each choice of them is composed only once."""
        settings = [*filter(SETTING.match, overrides)]
        with self.explained(overrides):
            config = deepcopy(self._composed(*(o for o in overrides if o not in settings)))
            parsed = OverridesParser.create().parse_overrides(settings)
            ConfigLoaderImpl._apply_overrides_to_config(parsed, config)
        return config

    def file(self, group: str, name: str) -> DictConfig:
        """With the files it builds on, but without Hydra's own, which take four times as long."""
        files = CachingConfigRepository(self.loader.repository)
        with self.explained([]):
            found = create_defaults_list(
                files, f"{group}/{name}", [], prepend_hydra=False, skip_missing=False
            )
            config = self.loader._compose_config_from_defaults_list(found.defaults, files)
        return config.get(group, DictConfig({}))

    def method(self, name: str, config: dict[str, Any] | None = None) -> MethodSpec:
        defaults = self.defaults("method", name)
        # A user's Python file may lie beside its YAML file or in the config folder.
        sources = [s.path for s in self.loader.get_sources() if s.scheme() == "file"]
        own = [Path(path) for path in sources if Path(path) != CONF_DIR]
        if (CONF_DIR / "method" / f"{name}.yaml").exists():
            for path in (root / "method" / f"{name}.yaml" for root in own):
                if path.exists() and not path.samefile(CONF_DIR / "method" / path.name):
                    raise UserError(f"{path} has the name of a built-in method. Rename it.")
        folders = [str(folder) for root in own for folder in (root / "method", root)]
        return MethodSpec.of(name, config or defaults, defaults, folders)

    def control(self, method: MethodSpec) -> MethodSpec | None:
        """The same method without unlabelled rows: another file, or other settings of this one."""
        control = method.config.get("control")
        if not isinstance(control, str):
            return method.changed(control) if control else None
        other = self.method(control)
        # It shares the user's changes to any setting in which the two files agree.
        shared = [key for key, value in method.defaults.items() if other.config.get(key) == value]
        return other.changed({key: method.config[key] for key in shared if key in method.config})

    @contextmanager
    def explained(self, overrides: Sequence[str]) -> Iterator[None]:
        """Turn Hydra's complaints about these overrides into a line that names the fix."""
        try:
            yield
        except MissingConfigException as error:
            group, _, name = str(error.missing_cfg_file).rpartition("/")
            hint = suggestion(name, self.loader.get_group_options(group))
            kind = "dataset" if group == "data" else group or "config"
            raise UserError(f"Unknown {kind} '{name}'.{hint or ' --help lists them.'}") from None
        except OverrideParseException as error:
            raise UserError(
                f"Cannot read '{error.override}'. Write key=value, and put a value with special "
                "characters in both kinds of quotes: \"key='a,b'\"."
            ) from None
        except (HydraException, OmegaConfBaseException, YAMLError) as error:
            raise UserError(self._explain(error, overrides)) from None

    def _explain(self, error: Exception, overrides: Sequence[str]) -> str:
        message = str(error) or str(error.__cause__)
        if unknown := re.match(r"Could not override '([^']+)'", message):
            key = unknown[1]
            groups = [o for o in overrides if re.fullmatch(r"(method|data|protocol)=[\w.-]+", o)]
            config = OmegaConf.to_container(self.compose(groups))
            known = [name for name in _dotted(config) if not name.startswith("hydra.")]
            # `dropout=0.2` most likely means `method.dropout=0.2`.
            hint = suggestion(key, [name for name in known if name.endswith(f".{key}")] or known)
            hint = hint or suggestion(f"method.{key}", known) or f" To add it, write +{key}=…"
            return f"Unknown key '{key}'.{hint}"
        if sweep := re.match(r"(?:Ambiguous value for argument|Sweep parameters) '(.*)'", message):
            return f"'{sweep[1]}' has several values: add -m to sweep over them."
        return " ".join(message.split("\n")[:2])

    def _compose(self, *overrides: str) -> DictConfig:
        return self.loader.load_configuration("config", list(overrides), RunMode.RUN)

    def _defaults(self, group: str, name: str) -> dict[str, Any]:
        return plain(self.file(group, name))


def plain(node: Any) -> Any:
    return OmegaConf.to_container(node, resolve=True) if OmegaConf.is_config(node) else node


def _dotted(node: Any, prefix: str = "") -> Iterator[str]:
    for key, value in node.items() if isinstance(node, dict) else ():
        yield f"{prefix}{key}"
        yield from _dotted(value, f"{prefix}{key}.")
