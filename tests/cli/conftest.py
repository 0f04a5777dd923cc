import os
import sys
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pytest
from hydra.core.global_hydra import GlobalHydra

from sslbench import cli


@dataclass
class Outcome:
    status: int
    out: str
    err: str


@pytest.fixture
def sslbench(tmp_path, monkeypatch, capfd):
    """Runs a command line in this process, in an empty folder."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["sslbench", *map(str, arguments)])
        try:
            status = cli.main()
        except SystemExit as stop:
            status = stop.code
        GlobalHydra.instance().clear()
        return Outcome(status, *capfd.readouterr())

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setenv("HYDRA_FULL_ERROR", "1")
    monkeypatch.setenv("PYTHONPATH", str(Path(cli.__file__).parents[2]), prepend=os.pathsep)
    return run


@pytest.fixture
def stored(tmp_path):
    return lambda folder="results": pd.read_parquet(tmp_path / folder / "runs.parquet")
