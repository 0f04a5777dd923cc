"""What code a score came from. A stored run is reused only while this is unchanged."""

import hashlib
import os
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from sslbench.errors import UserError
from sslbench.methods.pretrained import checksums

# Raise a number when a change moves scores; tests/methods/test_recorded_scores.py notices.
HARNESS = 1  # encodings, problems, metrics and tuning: every method
ENGINE = 1  # sslbench/training: the neural methods

EXTRAS = {"tabicl": "foundation"}  # libraries that a plain install lacks, and the extra of each
ON_TORCH = {"pytabkit", "tabicl"}  # these compute with torch, but not on the engine


def revision_of(config: Mapping[str, Any], config_folders: Sequence[str]) -> str:
    """For example `1 harness=1 engine=1 torch=2.13.0`. Imports none of the method's code."""
    parts = [str(config.get("revision", 1)), f"harness={HARNESS}"]
    libraries = set(config.get("libraries", ()))
    for package in _packages(config):
        sources = _own_sources(package)
        if sources is None:
            libraries.add(package)
        else:
            sources = list(dict.fromkeys([*sources, *_python_files(config_folders)]))
            digest = hashlib.sha256(b"\0".join(path.read_bytes() for path in sources))
            parts.append(f"{package}={digest.hexdigest()[:12]}")
            libraries.add("torch")  # a user's method may well sit on the engine
    if "torch" in libraries:
        parts.append(f"engine={ENGINE}")
    if libraries & ON_TORCH:
        libraries.add("torch")
    if command := install_command(config):
        raise UserError(f"The method needs an extra that is not installed. Run: {command}")
    parts += [f"weights={checksum}" for checksum in checksums(config)]
    return " ".join([*parts, *(f"{name}={version_of(name)}" for name in sorted(libraries))])


def install_command(config: Mapping[str, Any]) -> str | None:
    """For the extra that the method needs, if that is not installed."""
    for library in config.get("libraries", ()):
        if library in EXTRAS and find_spec(library) is None:
            return f"pip install 'sslbench[{EXTRAS[library]}]'"
    return None


def has_own_code(config: Mapping[str, Any]) -> bool:
    """Whether a `_target_` is in a user's module, and not in sslbench or an installed library."""
    return any(_own_sources(package) is not None for package in _packages(config))


@cache
def version_of(package: str) -> str:
    """By import name, without a build's suffix such as `+cpu`."""
    try:
        return metadata.version(package).split("+")[0]
    except metadata.PackageNotFoundError:
        if package not in _distributions():
            raise UserError(f"The method needs '{package}', which is not installed.") from None
        return version_of(_distributions()[package][0])


_distributions = cache(metadata.packages_distributions)


def _packages(config: Mapping[str, Any]) -> list[str]:
    return sorted({target.split(".")[0] for target in _targets(config)} - {"sslbench"})


def _targets(config: Any) -> Iterator[str]:
    if isinstance(config, Mapping):
        if "_target_" in config:
            yield config["_target_"]
        config = list(config.values())
    if isinstance(config, list):
        for value in config:
            yield from _targets(value)


def _python_files(folders: Sequence[str]) -> Iterator[Path]:
    """All that a method could import from these folders. Virtual environments are left out."""
    for top in folders:
        for folder, subfolders, files in os.walk(top):
            importable = [] if "pyvenv.cfg" in files else filter(str.isidentifier, subfolders)
            subfolders[:] = sorted(importable)
            yield from (Path(folder, name) for name in sorted(files) if name.endswith(".py"))


def _own_sources(package: str) -> list[Path] | None:
    """The Python files in the folder of a user's module, or None for an installed library."""
    spec = find_spec(package)
    if spec is None:
        raise UserError(
            f"Cannot find the module '{package}' that the method's _target_ names. "
            f"Install it, or put {package}.py beside the method's YAML file."
        )
    folders = [Path(folder) for folder in spec.submodule_search_locations or ()]
    home = folders[0] if folders else Path(str(spec.origin)).parent
    if {"site-packages", "dist-packages"} & set(home.parts):
        return None
    return sorted(home.rglob("*.py") if folders else home.glob("*.py"))
