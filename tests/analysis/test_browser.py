"""The page in a real browser."""

import html
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from sslbench.cli.report import main
from tests.analysis.made_up import page_of, runs, stored

CHROMIUM = shutil.which("chromium")
FLAGS = [
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
    *(["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
]
# The policy turns any attempt to load something into an event.
WATCH = """
<meta http-equiv="Content-Security-Policy" content="default-src 'unsafe-inline' data:">
<script>
window.problems = [];
addEventListener("error", (event) => problems.push(event.message), true);
addEventListener("securitypolicyviolation", (event) => problems.push(event.blockedURI));
</script>
"""


@pytest.mark.skipif(not CHROMIUM, reason="needs chromium on PATH")
def test_the_page_sorts_picks_and_loads_nothing(tmp_path):
    odd = "</script><img src=x>'"
    # As text, 9 would sort after 50.
    scores = {"x": {odd: 0.1, "b": 0.08}, "y": {odd: 0.8, "b": 0.2}, odd: {odd: 0.05, "b": 0.55}}
    stored(tmp_path, *(runs(m, lambda d, *_, m=m: scores[m][d], [odd, "b"]) for m in scores))
    main([str(tmp_path)])
    probe = Path(__file__).with_name("probe.js").read_text()
    page = tmp_path / "probed.html"
    watched = page_of(tmp_path).replace("<title>", f"{WATCH}<title>", 1)
    page.write_text(f"{watched}<script>{probe}</script>", "utf-8")

    options = [f"--user-data-dir={tmp_path / 'profile'}", "--window-size=500,900"]
    command = [CHROMIUM, *FLAGS, *options, "--enable-logging=stderr", "--dump-dom", page.as_uri()]
    browser = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True)
    assert ":CONSOLE" not in browser.stderr
    assert json.loads(html.unescape(re.sub("<.*?>", "", browser.stdout))) == {
        "problems": [],
        "orders": [["x", odd, "y"], ["y", odd, "x"]],
        "datasets": [
            {"name": odd, "table": ["y", "x", odd], "curves": ["y", "x", odd]},
            {"name": "b", "table": [odd, "y", "x"], "curves": [odd, "y", "x"]},
        ],
        "tabShown": [False, True],
        "brokenImages": 0,
        "overflow": 0,
    }
