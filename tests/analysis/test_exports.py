"""Tables and figures fit a paper's page."""

import re
import shutil
import subprocess

import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text

from sslbench.analysis.document import Column, Plot, ReportTable, exhibits
from sslbench.analysis.latex import to_latex
from sslbench.analysis.plots import style
from sslbench.analysis.report import SECTIONS
from sslbench.analysis.sections.answers import summary
from tests.analysis.made_up import evidence_of, noise, runs

BUDGETS = (20, 50, 100, 200, 350, 500, 1000)
DATA = ["car", "a_b&c%", "/data/" + "a_long_folder/" * 8 + "table.csv", "W" * 70]
LONG = "estimator.max_depth=3,estimator.min_child_weight=0.25,threshold=0.9"


@pytest.fixture(scope="module")
def everything(tmp_path_factory):
    names = ["sslae", "slae", "slae_matched", "random_forest_self_training", r"$\frac$ | [x] {z}"]
    names += [f"method_{number}" for number in range(8)]
    grids = [runs(name, noise(0.5, i), DATA, BUDGETS) for i, name in enumerate(names)]
    grids += [runs(m, noise(0.4), DATA, [50], variant="protocol.labels=biased") for m in names[:3]]
    evidence = evidence_of(
        tmp_path_factory.mktemp("results"),
        *grids,
        runs("xgboost", noise(0.9), DATA, BUDGETS, variant=LONG),
        runs("broken", None, DATA, status="failed", error="ValueError: " + "no room left, " * 20),
    )
    blocks = [block for build in SECTIONS for block in build(evidence).blocks]
    return [summary(evidence).plot, *exhibits(blocks)]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_every_table_fits_an_article_and_stays_legible(everything, tmp_path):
    tables = [to_latex(table) for table in everything if isinstance(table, ReportTable)]
    assert any("longtable" in table for table in tables)
    (tmp_path / "all.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs,graphicx,longtable}\let\resize\resizebox"
        r"\renewcommand\resizebox[3]{\sbox0{#3}\typeout{natural: \the\wd0}"
        r"\resize{#1}{#2}{\usebox0}}"
        + r"\begin{document}"
        + r"\clearpage".join(tables)
        + r"\end{document}",
        "utf-8",
    )
    command = ["pdflatex", "-halt-on-error", "-interaction=batchmode", "-draftmode", "all.tex"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    log = (tmp_path / "all.log").read_text("latin-1")
    assert not re.findall(r"Overfull \\[hv]box.*|Float too large.*", log)
    widest = max(map(float, re.findall(r"natural: ([\d.]+)pt", log)))
    assert 8 * 345 / widest >= 7  # the size of its type, once it is shrunk to the text width


def test_a_table_cut_into_parts_keeps_every_number_beside_its_name():
    columns = [Column(str(n), [n + 0.25], ".2f", f"group {n // 3}", [0.5]) for n in range(100, 130)]
    latex = to_latex(ReportTable("wide", "Wide", "", [Column("method", ["mine"]), *columns]))
    rows = [line for line in latex.splitlines() if line.startswith("mine & ")]
    assert len(rows) > 2
    assert re.findall(r"(\d+)\.25\$_\{\\pm 0\.50", "".join(rows)) == [*map(str, range(100, 130))]


def test_every_figure_is_a_column_wide_and_keeps_its_text_on_the_page(everything):
    with style.applied():
        for plot in (exhibit for exhibit in everything if isinstance(exhibit, Plot)):
            if re.fullmatch(r"critical_difference_\d\d\d+", plot.name):
                continue  # as at the other budgets
            figure = plot.draw()
            used = figure.get_tightbbox(FigureCanvasAgg(figure).get_renderer())
            assert figure.get_figwidth() <= 3.3
            assert min(text.get_size() for text in figure.findobj(Text)) >= 7
            assert figure.bbox_inches.count_contains(used.padded(-0.01).corners()) == 4, plot.name
        pdf = style.to_pdf(figure)
    assert b"/Count 1" in pdf and b"/FontFile2" in pdf
