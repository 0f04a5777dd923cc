import pandas as pd
import pytest

from sslbench.data import clients, download
from tests.data.mirror import Mirror


@pytest.fixture
def cache_dir(tmp_path, monkeypatch):
    monkeypatch.setenv("SSLBENCH_DATA_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def mirror(cache_dir, monkeypatch):
    """An empty cache, and every source's address on loopback."""
    server = Mirror()
    for variable, value in server.environment.items():
        monkeypatch.setenv(variable, value)
    yield server
    server.close()


@pytest.fixture
def in_process(mirror, tmp_path, monkeypatch):
    """The real clients without their child process, whose imports take seconds each time."""
    for variable in ("HOME", "XDG_CONFIG_HOME", "OPENML_CACHE_DIR"):
        monkeypatch.setenv(variable, str(tmp_path))
    monkeypatch.setattr(download, "_run_client", lambda origin, timeout: clients.read(origin))
    monkeypatch.setattr(clients, "PAUSES", [0] * len(clients.PAUSES))


@pytest.fixture
def flowers():
    """A small table with a number, a category, free text and a missing cell in each."""
    return pd.DataFrame(
        {
            "height": [1.5, None, 3.25, 4.0],
            "colour": pd.Categorical(["red", "blue", None, "red"], ["red", "green", "blue"]),
            "soil": ["sand", None, "clay", "clay"],
            "kind": pd.Categorical(["rose", "iris", "rose", "rose"], ["rose", "iris"]),
        }
    )


@pytest.fixture
def rice(mirror):
    """Serves made-up grains with the shape of `rice`, and returns the path of their archive."""
    kinds = ["Osmancik"] * 2180 + ["Cammeo"] * 1630
    rows = "".join(f"{i},2,3,4,0.5,6,0.75,{kind}\r\n" for i, kind in enumerate(kinds))
    text = f"% Grains\r\n@RELATION rice\r\n@ATTRIBUTE Area Integer\r\n\r\n@DATA\r\n{rows}%\r\n"
    mirror.add_uci(545, "rice+cammeo+and+osmancik.zip", "Rice_Cammeo_Osmancik.arff", text)
    return "/uci/545/rice+cammeo+and+osmancik.zip"
