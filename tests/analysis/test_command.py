"""`sslbench report`, from the results folder to the files."""

import csv
import re
import shutil
from html.parser import HTMLParser
from pathlib import Path

import pandas as pd
import pytest

from sslbench.cli.report import main
from sslbench.errors import UserError
from tests.analysis.made_up import noise, page_of, runs, stored

pytestmark = pytest.mark.filterwarnings("error")
NAMES = ["<script>alert(1)</script>", "=1+1", "a_b&c%", r"$\frac$ | [x] 'y\" {z}"]


class Page(HTMLParser):
    def __init__(self, folder):
        super().__init__()
        self.tags, self.texts, self.links = [], [], []
        self.feed(page_of(folder))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name in ("href", "src")]

    def handle_data(self, data):
        self.texts.append(data)


@pytest.fixture(scope="module")
def oddly_named(tmp_path_factory):
    folder = tmp_path_factory.mktemp("results")
    grids = [runs("m", noise(0.5, i), NAMES, variant=name) for i, name in enumerate(NAMES)]
    failed = runs(NAMES[1], None, NAMES, status="failed", error=NAMES[0])
    stored(folder, *grids, failed)
    assert main([str(folder)]) == 0
    return folder


def test_names_stay_text_in_the_page(oddly_named):
    page = Page(oddly_named)
    assert page.tags.count("script") == 1
    assert {*NAMES, *(f"m[{name}]" for name in NAMES)} <= {*page.texts}


def test_names_stay_text_in_csv(oddly_named):
    def fields(path):
        return [field for row in csv.reader(path.read_text("utf-8").splitlines()) for field in row]

    tables = oddly_named / "report/tables"
    assert {NAMES[0], "'=1+1", *NAMES[2:]} <= {*fields(tables / "datasets.csv")}
    assert not [f for path in tables.glob("*.csv") for f in fields(path) if f.startswith("=")]


def test_names_stay_text_in_markdown_and_latex(oddly_named):
    markdown = (oddly_named / "report/tables/datasets.md").read_text("utf-8")
    assert r"| \<script\>alert(1)\</script\> |" in markdown
    rows = [line for line in markdown.splitlines() if line.startswith("|")]
    assert len({len(re.findall(r"(?<!\\)\|", row)) for row in rows}) == 1
    latex = (oddly_named / "report/tables/datasets.tex").read_text("utf-8")
    assert "\n" + r"a\_b\&c\% & " in latex
    assert r"\textless{}script\textgreater{}" in latex
    assert r"\$\textbackslash{}frac\$ \textbar{} {[}x{]}" in latex


def test_the_page_links_to_every_file_and_to_nothing_else(oddly_named):
    report = oddly_named / "report"
    linked = {link for link in Page(oddly_named).links if not link.startswith(("#", "data:"))}
    assert linked == {path.relative_to(report).as_posix() for path in report.glob("*/*")}
    assert all(path.read_bytes().startswith(b"%PDF") for path in report.glob("figures/*"))


@pytest.mark.parametrize(
    "grids",
    [
        pytest.param([runs("x", 0.5, "a", [50], [0])], id="one run"),
        pytest.param([runs("x", 0.5, "a"), runs("y", 0.6, "b")], id="nothing shared"),
        pytest.param(
            [runs(m, 1.0, budgets=[0.1, 50], fit_seconds=0.0) for m in "xy"], id="all tied"
        ),
        pytest.param(
            [runs("sslae", 0.5, ["car"], [70]), runs("slae", float("nan"))], id="no score"
        ),
        pytest.param([runs("mlp", 0.8, ["adult"], [0.1], protocol="thesis")], id="thesis only"),
    ],
)
def test_scant_results_give_a_report_that_says_what_to_run(tmp_path, grids, capsys):
    stored(tmp_path, *grids)
    stale = tmp_path / "report/tables/lambda_study.csv"
    stale.parent.mkdir(parents=True)
    stale.touch()
    assert main([str(tmp_path)]) == 0
    assert "index.html" in capsys.readouterr().out
    text = " ".join(Page(tmp_path).texts)
    assert "python -m sslbench -m experiment=" in text
    assert not re.search(r"\bnan\b", text)
    assert not stale.exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--metric", "auc"], "Unknown metric 'auc'. Choose from auprc_macro"),
        (["--metric", "roc_auc"], "No run in .* has a score for roc_auc"),
        (["--metric", "mcc"], "needs predictions.*rerun=true"),
        (["--metric", "nowhere.score"], "no function of .* that can be imported"),
        (["--methods", "sslae,sslae[a=1,b=[2,3]]"], r"'sslae\[a=1,b=\[2,3\]\]' has no scores"),
        (["--against", "sslea"], "Did you mean 'sslae'"),
        (["--pair", "sslae", "sslae"], "two different methods"),
        (["--protocol", "strict"], "These have: paper"),
    ],
)
def test_a_mistake_names_its_fix(tmp_path, arguments, message):
    stored(tmp_path, runs("sslae", 0.5, roc_auc=None))
    with pytest.raises(UserError, match=message):
        main([str(tmp_path), *arguments])


def test_a_folder_of_format_1_gives_a_report_on_all_of_its_runs(tmp_path):
    shutil.copy(Path(__file__).parents[1] / "study/stored/format_1/runs.parquet", tmp_path)
    assert main([str(tmp_path)]) == 0
    counted = pd.read_csv(tmp_path / "report/tables/coverage.csv").filter(like="runs: ")
    assert counted.sum(axis=None) == len(pd.read_parquet(tmp_path / "runs.parquet"))


def test_an_empty_folder_is_left_empty(tmp_path):
    with pytest.raises(UserError, match="no runs"):
        main([str(tmp_path)])
    assert not [*tmp_path.iterdir()]
