"""`tabicl` through the real library on a tiny checkpoint, and how its weights are found."""

import pickle
import shutil
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import numpy as np
import pytest

from sslbench.cli import fetch
from sslbench.errors import UserError
from sslbench.methods import revisions
from sslbench.methods.configs import MethodConfigs
from sslbench.methods.pretrained import fetch_weights
from sslbench.study.plan import Plan
from sslbench.study.store import Store
from sslbench.study.sweep.grid import expand
from tests.tables import learnable, problems_of, table_of

tabicl = pytest.importorskip("tabicl", reason="needs sslbench[foundation]")
from huggingface_hub import constants  # noqa: E402

from tests.methods.tiny_tabicl import CHECKPOINT, tiny_weights  # noqa: E402


def method(name="tabicl"):
    return MethodConfigs.standalone().method(name)


def predictor(spec):
    [problem] = problems_of(learnable(200), [40], needs=spec.needs)
    [fit] = spec.build().fit([problem])
    return fit.model, problem.features


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        is_there = self.server.is_open and self.path == f"/jingang/TabICL/resolve/main/{CHECKPOINT}"
        body = Path(tiny_weights(), CHECKPOINT).read_bytes() if is_there else b""
        self.send_response(200 if is_there else 403)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", '"tiny"')
        self.send_header("X-Repo-Commit", "a" * 40)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    do_HEAD = do_GET

    def log_message(self, *arguments):
        pass


@pytest.fixture(autouse=True)
def hub(tmp_path, monkeypatch):
    """An empty cache, and the hub's address on loopback."""
    server = HTTPServer(("127.0.0.1", 0), Hub)
    server.requests, server.is_open = [], True
    url = f"http://127.0.0.1:{server.server_port}"
    template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, url)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    monkeypatch.setattr(constants, "ENDPOINT", url)
    monkeypatch.setattr(constants, "HF_HOME", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("SSLBENCH_WEIGHTS_DIR", raising=False)
    threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


@pytest.mark.parametrize("n_classes", [3, 7], ids=["few classes", "more than the model has"])
def test_in_parts_it_gives_the_librarys_probabilities(monkeypatch, n_classes):
    monkeypatch.setattr("sslbench.methods.tabicl.CELLS_AT_ONCE", 1)
    monkeypatch.setenv("SSLBENCH_WEIGHTS_DIR", tiny_weights())
    table, spec = learnable(200, n_classes=n_classes), method()
    table = table_of(table.features, table.labels + 1)  # class 0 has no row
    [problem] = problems_of(table, [40], [3], spec.needs)
    [fit] = spec.build().fit([problem])
    found = fit.model.predict_proba(problem.features)

    library = tabicl.TabICLClassifier(
        model_path=Path(tiny_weights(), CHECKPOINT), device="cpu", random_state=3
    ).fit(problem.features[problem.labeled], problem.labels[problem.labeled])
    np.testing.assert_allclose(found[:, 1:], library.predict_proba(problem.features), atol=1e-5)
    assert not found[:, 0].any() and found[:, 1:].std(0).mean() > 0.05
    assert spec.config["checkpoint"] == library.checkpoint_version


def test_fetched_weights_serve_both_methods_without_the_network(hub, capsys):
    assert fetch.main(["tabicl"]) == 0 and "tabicl ready" in capsys.readouterr().out
    assert hub.requests
    hub.requests.clear()
    [path] = fetch_weights(method("tabicl_self_training").config)
    assert path.read_bytes() == Path(tiny_weights(), CHECKPOINT).read_bytes()
    model, features = predictor(method())
    assert model.predict_proba(features).shape == (len(features), 3)
    assert not hub.requests


def test_a_refused_download_names_the_cause_and_the_other_way(hub, capsys):
    hub.is_open = False
    assert fetch.main(["tabicl", "car"]) == 1
    printed = capsys.readouterr()
    assert "403" in printed.err and "SSLBENCH_WEIGHTS_DIR" in printed.err
    assert "car ready" in printed.out


@pytest.mark.parametrize("is_open", [True, False], ids=["served", "refused"])
def test_a_sweeps_plan_fetches_them_or_fails_only_their_runs(configs, hub, tmp_path, is_open):
    hub.is_open, store = is_open, Store(tmp_path / "results")
    plan = Plan(expand(configs, ["method=tabicl,mlp", "data=car", "budget=50"], {}, []), store)
    pending = {job.setup.method.name for job in plan.pending}
    assert pending == ({"tabicl", "mlp"} if is_open else {"mlp"})
    assert any((tmp_path / "hub").rglob(f"snapshots/*/{CHECKPOINT}")) == is_open
    assert [(status, "403" in cause) for status, cause in plan.tally.causes] == (
        [] if is_open else [("failed", True)]
    )


def test_a_saved_model_finds_the_hubs_weights_in_another_cache(tmp_path, monkeypatch):
    model, features = predictor(method())
    expected, saved = model.predict_proba(features), pickle.dumps(model)
    shutil.rmtree(tmp_path / "hub")
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "other"))
    np.testing.assert_array_equal(pickle.loads(saved).predict_proba(features), expected)


@pytest.mark.parametrize("name", ["tabicl", "tabicl_self_training"])
def test_a_folder_must_hold_the_file_and_another_file_makes_runs_stale(
    hub, name, tmp_path, monkeypatch
):
    monkeypatch.setenv("SSLBENCH_WEIGHTS_DIR", str(tmp_path))
    with pytest.raises(UserError, match=f"has no file '{CHECKPOINT}'"):
        method(name)
    found = []
    for content in (b"one", b"other", b"one"):
        (tmp_path / CHECKPOINT).write_bytes(content)
        found.append(method(name).revision)
    assert found[0] == found[2] != found[1]
    assert not hub.requests


def test_without_the_extra_a_glob_leaves_it_out_unless_it_matches_nothing_else(
    configs, monkeypatch
):
    def matched(pattern):
        jobs = expand(configs, [f"method=glob({pattern})", "data=car"], {}, [])
        return {job.setup.method.name for job in jobs}

    assert matched("[tabicl,mlp]") == {"tabicl", "mlp"}
    find_spec = revisions.find_spec
    monkeypatch.setattr(revisions, "find_spec", lambda n: None if n == "tabicl" else find_spec(n))
    assert matched("[tabicl,mlp]") == {"mlp"}
    with pytest.raises(UserError, match=r"pip install 'sslbench\[foundation\]'"):
        matched("tabicl*")
