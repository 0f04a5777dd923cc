import os

import pytest
from hypothesis import settings

os.environ["OMP_NUM_THREADS"] = "1"
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def data_cache(tmp_path_factory, monkeypatch):
    """No test sees the user's cache."""
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("SSLBENCH_DATA_DIR", str(folder))
    return folder


@pytest.fixture(scope="session")
def configs():
    from sslbench.study.configs import Configs

    return Configs.standalone()
