"""The main command: one job in this process, or with `-m` a sweep."""

import os
import re
import sys

import hydra
from hydra.core.global_hydra import GlobalHydra
from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig

from sslbench.cli import COMMANDS, complain
from sslbench.errors import UserError, suggestion
from sslbench.paths import CONF_DIR


def main(arguments: list[str]) -> int:
    if arguments and arguments[0].isalpha():
        hint = suggestion(arguments[0], COMMANDS) or " Settings are written key=value; see --help."
        raise UserError(f"Unknown command '{arguments[0]}'.{hint}")
    # The same rounding as in a sweep's workers; these tables are too small to gain from threads.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    os.environ["HYDRA_FULL_ERROR"] = "1"  # Hydra then raises its errors instead of printing them
    # The config lists none of the Trainer's many keys, so Hydra must be told to add them.
    arguments = [re.sub(r"^\+?(?=trainer\.)", "++", argument) for argument in arguments]
    is_sweep = "-m" in arguments or "--multirun" in arguments
    sys.argv[1:] = _options_first([*_declared(arguments), *arguments] if is_sweep else arguments)
    try:
        _run()
    except Exception:
        from sslbench.study.configs import Configs

        running = GlobalHydra.instance()
        configs = Configs(running.config_loader()) if running.hydra else Configs.standalone()
        with configs.explained(arguments):
            raise
    return 0


@hydra.main(config_path=str(CONF_DIR), config_name="config", version_base="1.3")
def _run(config: DictConfig) -> None:
    from sslbench.cli.job import run_here  # not needed for --help

    loader = GlobalHydra.instance().config_loader()
    try:
        status = run_here(loader, config, HydraConfig.get().runtime.choices)
    except (UserError, OSError) as error:
        status = complain(error)
    raise SystemExit(status)  # Hydra drops return values, and adds its own words to errors


def _options_first(arguments: list[str]) -> list[str]:
    """Hydra's parser refuses an option between two overrides."""
    return sorted(arguments, key=lambda argument: "=" in argument and argument[0] != "-")


def _declared(arguments: list[str]) -> list[str]:
    """Hydra first tries a sweep's settings on the default method, which may lack them.

    The grid keeps only the last override of a key, so each swept method still checks its own.
    """
    keys = (argument.partition("=") for argument in arguments)
    return [f"++{key}=null" for key, _, value in keys if key.startswith("method.") and value]
