"""From Hydra's configs to jobs."""

from collections.abc import Sequence
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import Any

from omegaconf import DictConfig, OmegaConf

from sslbench.data.protocol import Protocol
from sslbench.data.sources import table_name
from sslbench.errors import UserError, suggestion
from sslbench.methods.configs import MethodConfigs, plain
from sslbench.methods.spec import MethodSpec
from sslbench.paths import CONF_DIR
from sslbench.study.job import Job, RunId, Setup, changes
from sslbench.training.logs import LOGGERS

KEYS = (
    "method",
    "data",
    "protocol",
    "experiment",
    "budget",
    "seed",
    "results_dir",
    "device",
    "rerun",
    "predictions",
    "logger",
    "trainer",
    "tune",
    "tuning",
    "hydra",
)


class Configs(MethodConfigs):
    def job(self, config: DictConfig, choices: DictConfig) -> Job:
        data = plain(config.data)
        runs = run_ids(plain(config.budget), plain(config.seed))
        return Job(table_name(data), data, self.setup(config, choices), runs)

    def setup(self, config: DictConfig, choices: DictConfig) -> Setup:
        _refuse_unknown([str(key) for key in config], KEYS)
        for key in ("rerun", "predictions", "tune"):
            if not isinstance(config[key], bool):
                raise UserError(f"{key} is true or false, not {config[key]!r}.")
        if config.logger not in (None, "none", *LOGGERS):
            raise UserError(f"logger is csv or tensorboard, not {config.logger!r}.")
        if not isinstance(trainer := plain(config.trainer), dict):
            raise UserError(
                "Give trainer's settings by name, such as trainer.precision=bf16-mixed."
            )
        method = self.method(choices.method, plain(config.method)).with_trainer(trainer)
        protocol = _protocol(plain(config.protocol))
        usual_protocol = _protocol(self.defaults("protocol", choices.protocol))
        changed = [*changes(asdict(protocol), asdict(usual_protocol), "protocol.")]
        if config.tune:
            if not method.config.get("search_space"):
                raise UserError(f"tune=true needs a search_space, and {method.name} has none.")
            method = replace(method, tuning=plain(config.tuning))
            usual = plain(OmegaConf.load(CONF_DIR / "config.yaml").tuning)
            changed += ["tuned", *changes(method.tuning, usual, "tuning.")]
        return Setup(
            method,
            choices.protocol,
            protocol,
            tuple(changed),
            device_of(config.device, method),
            config.rerun,
            config.predictions,
            results_dir=Path(str(config.results_dir)).expanduser().resolve(),
            logger=config.logger if config.logger in LOGGERS and method.has_trainer else None,
        )


def run_ids(budget: Any, seed: Any) -> tuple[RunId, ...]:
    """Each is a number or a list of numbers."""
    budgets, seeds = (value if isinstance(value, list) else [value] for value in (budget, seed))
    for value in budgets or [budget]:
        if type(value) not in (int, float) or not (0 < value < 1 or (value > 0 and value % 1 == 0)):
            raise UserError(
                f"A budget is a whole number of labelled rows, or a share between 0 and 1; "
                f"{value!r} is neither."
            )
    for value in seeds or [seed]:
        if type(value) is not int or not 0 <= value < 2**31:
            raise UserError(f"A seed is a whole number from 0 to {2**31 - 1}, not {value!r}.")
    return tuple(dict.fromkeys((float(b), s) for s in seeds for b in budgets))


def device_of(name: str, method: MethodSpec) -> str:
    if name not in ("auto", "cpu", "cuda"):
        raise UserError(f"device is auto, cpu or cuda, not {name!r}.")
    # For most methods a GPU is worth only a few cores, so `auto` is the CPU.
    return "cuda" if name == "cuda" and not method.is_classifier else "cpu"


def _protocol(settings: dict[str, Any]) -> Protocol:
    _refuse_unknown(list(settings), [field.name for field in fields(Protocol)], "protocol.")
    return Protocol(**settings)


def _refuse_unknown(keys: Sequence[str], known: Sequence[str], prefix: str = "") -> None:
    for key in keys:
        if key not in known:
            raise UserError(f"Unknown key '{prefix}{key}'.{suggestion(key, known)}")
