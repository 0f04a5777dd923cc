"""Put the sections together, and write the page with its tables and figures."""

from collections.abc import Sequence
from pathlib import Path

import jinja2

from sslbench.analysis.document import Advice, Plot, Section, Summary, exhibits
from sslbench.analysis.evidence import Evidence
from sslbench.analysis.export import FORMATS
from sslbench.analysis.plots import style
from sslbench.analysis.sections import (
    answers,
    conditions,
    cost,
    coverage,
    curves,
    datasets,
    duels,
    gaps,
    leaderboard,
    meta,
    paper,
    studies,
    unlabeled,
)
from sslbench.paths import atomic_write

SECTIONS = (
    leaderboard.leaderboard,
    curves.curves,
    duels.against_baseline,
    unlabeled.unlabeled_rows,
    conditions.conditions,
    gaps.sslaes_lead,
    gaps.validation_labels,
    cost.cost,
    meta.when_it_works,
    datasets.datasets,
    studies.side_studies,
    paper.beside_the_paper,
    coverage.coverage,
)
TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("page")),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters["kind"] = lambda block: type(block).__name__


def write_report(evidence: Evidence) -> tuple[Path, Summary]:
    """Write `report/` in the results folder. Returns the page's path and its first screen."""
    summary, sections = answers.summary(evidence), [build(evidence) for build in SECTIONS]
    if evidence.listed:  # advice to run methods would be wrong if they are only not listed
        sections = [s for s in sections if s.name == "unlabeled" or not _is_only_advice(s)]
    with style.applied():
        files, page = _render(evidence, summary, sections)
    folder = evidence.folder / "report"
    for kind in ("figures", "tables"):
        (folder / kind).mkdir(parents=True, exist_ok=True)
    # A table of an earlier report, perhaps in another metric, must not pass for one of this.
    for pattern in ("index.html", "figures/*.pdf", *(f"tables/*.{suffix}" for suffix in FORMATS)):
        for path in folder.glob(pattern):
            path.unlink(missing_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)
    with atomic_write(folder / "index.html") as scratch:
        scratch.write_bytes(page.encode())
    return folder / "index.html", summary


def _is_only_advice(section: Section) -> bool:
    return all(isinstance(block, Advice) for block in section.blocks)


def _render(
    evidence: Evidence, summary: Summary, sections: Sequence[Section]
) -> tuple[dict[str, bytes], str]:
    blocks = [summary.plot, *(block for section in sections for block in section.blocks)]
    files, images = {}, {}
    for exhibit in exhibits(blocks):
        name = exhibit.name
        if isinstance(exhibit, Plot):
            figure = exhibit.draw()
            files[f"figures/{name}.pdf"] = style.to_pdf(figure)
            images[name] = style.for_the_page(style.to_svg(figure), name)
        else:
            for suffix, convert in FORMATS.items():
                files[f"tables/{name}.{suffix}"] = convert(exhibit).encode()
    page = TEMPLATES.get_template("index.html")
    return files, page.render(evidence=evidence, summary=summary, sections=sections, images=images)
