import tomllib
from pathlib import Path

import yaml

ROOT = Path(__file__).parents[2]


def test_the_command_and_the_citation_give_the_packages_version(sslbench):
    version = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    assert sslbench("--version").out == f"sslbench {version}\n"
    assert yaml.safe_load((ROOT / "CITATION.cff").read_bytes())["version"] == version
