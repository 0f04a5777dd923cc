"""Put the sections together, and write the page with its tables and figures."""

from base64 import b64encode
from collections.abc import Sequence
from pathlib import Path

import jinja2
import matplotlib

from sslbench.analysis.document import DatasetPicker, Plot, Section, exhibits
from sslbench.analysis.evidence import Evidence
from sslbench.analysis.export import FORMATS
from sslbench.analysis.plots import style
from sslbench.analysis.sections import (
    coverage,
    datasets,
    duels,
    gaps,
    meta,
    paper,
    ranking,
    studies,
)
from sslbench.paths import atomic_write

SECTIONS = (
    ranking.ranking,
    duels.against_baseline,
    duels.unlabeled_rows,
    gaps.sslaes_lead,
    gaps.validation_labels,
    ranking.cost,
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
TEMPLATES.filters["base64"] = lambda content: b64encode(content).decode()
TEMPLATES.filters["kind"] = lambda block: type(block).__name__


def write_report(evidence: Evidence) -> tuple[Path, list[str]]:
    """Write `report/` in the results folder. Returns the page's path and its findings."""
    with matplotlib.rc_context(style.STYLE):
        sections = [build(evidence) for build in SECTIONS]
        files = _render(evidence, sections)
    folder = evidence.folder / "report"
    for name, content in files.items():
        with atomic_write(folder / name) as scratch:
            scratch.write_bytes(content)
    # A table of an earlier report, perhaps in another metric, must not pass for one of this.
    for pattern in ("figures/*.pdf", *(f"tables/*.{suffix}" for suffix in FORMATS)):
        for path in folder.glob(pattern):
            if path.relative_to(folder).as_posix() not in files:
                path.unlink()
    return folder / "index.html", [text for section in sections for text in section.findings]


def _render(evidence: Evidence, sections: Sequence[Section]) -> dict[str, bytes]:
    blocks = [block for section in sections for block in section.blocks]
    drawn_by_the_page = {block.plot.name for block in blocks if isinstance(block, DatasetPicker)}
    files, images = {}, {}
    for exhibit in exhibits(blocks):
        name = exhibit.name
        if isinstance(exhibit, Plot):
            pdf, images[name] = style.save(exhibit.panels, name not in drawn_by_the_page)
            files[f"figures/{name}.pdf"] = pdf
        else:
            for suffix, convert in FORMATS.items():
                files[f"tables/{name}.{suffix}"] = convert(exhibit).encode()
    page = TEMPLATES.get_template("index.html")
    files["index.html"] = page.render(evidence=evidence, sections=sections, images=images).encode()
    return files
