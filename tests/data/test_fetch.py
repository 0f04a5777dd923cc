"""The `fetch` command, and the child process that downloads."""

import time

import pytest

from sslbench.cli import fetch
from sslbench.data import catalog
from sslbench.data.sources import load_dataset
from sslbench.errors import UserError
from tests.data.mirror import STALL


def test_fetch_is_quiet_and_writes_only_the_cache(
    mirror, flowers, cache_dir, tmp_path, monkeypatch, capfd
):
    for variable in ("HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "OPENML_CACHE_DIR"):
        monkeypatch.setenv(variable, str(tmp_path / variable))
    mirror.add_openml(7, flowers, default_target_attribute="kind")
    assert fetch.main(["openml:7", "car", "car"]) == 0
    lines = ["[1/2] openml:7 ready", "[2/2] car ready (bundled)"]
    assert capfd.readouterr() == ("\n".join([*lines, f"2 ready. The cache is {cache_dir}\n"]), "")
    assert set(tmp_path.rglob("*")) == {cache_dir, cache_dir / "openml-7.parquet"}


def test_a_failure_is_reported_and_the_rest_go_on(mirror, rice, cache_dir, capsys):
    assert fetch.main(["hypo", "pmlb:phonem", "pgp", "rice"]) == 1
    output, errors = capsys.readouterr()
    assert "3 attempts at uci failed (HTTPError: HTTP Error 404" in errors
    assert f"save it as {cache_dir / 'hypo.parquet'}" in errors
    assert "Did you mean 'phoneme'" in errors
    assert "3 failed, 1 ready" in output
    assert mirror.requests.count("/uci/102/thyroid+disease.zip") == 3
    assert [path.name for path in cache_dir.iterdir()] == ["rice.parquet"]


def test_no_names_means_the_studys_datasets(in_process, rice, monkeypatch, capsys):
    few = {name: catalog.catalog()[name] for name in ("rice", "mnist", "pgp")}
    monkeypatch.setattr(catalog, "catalog", lambda: few)
    assert fetch.main([]) == 0
    output = capsys.readouterr().out
    assert "1 ready, 1 skipped" in output
    assert "mnist" not in output


def test_a_typo_stops_the_command_before_any_download(mirror, rice):
    with pytest.raises(UserError, match="Did you mean 'yeast'"):
        fetch.main(["rice", "yeats"])
    assert not mirror.requests


def test_unreachable_source_gives_the_cause_and_the_way_round(mirror):
    mirror.close()
    with pytest.raises(UserError) as caught:
        load_dataset("yeast")
    cause, fix = str(caught.value).splitlines()
    assert cause.endswith("Connection refused).")
    assert len(cause) < 130
    assert "yeast.parquet" in fix


def test_stalled_download_ends_at_the_deadline(mirror, rice, monkeypatch):
    monkeypatch.setenv("SSLBENCH_DOWNLOAD_TIMEOUT", "1.5")
    mirror.mishaps[rice] = [STALL]
    start = time.monotonic()
    with pytest.raises(UserError, match=r"over 1\.5 s"):
        load_dataset("rice")
    assert time.monotonic() - start < 10


@pytest.mark.parametrize("text", ["soon", "0", "-1", "inf"])
def test_bad_deadline_is_explained(text, mirror, monkeypatch):
    monkeypatch.setenv("SSLBENCH_DOWNLOAD_TIMEOUT", text)
    with pytest.raises(UserError, match="must be a number of seconds"):
        load_dataset("rice")
