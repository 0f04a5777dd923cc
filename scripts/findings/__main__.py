"""Rewrites each generated table in the docs, and the README's figure.

python -m scripts.findings
"""

import re
from pathlib import Path

from scripts.findings import advice, claims, conditions, tables
from sslbench.analysis.evidence import Evidence
from sslbench.analysis.metrics import METRICS
from sslbench.analysis.plots import style
from sslbench.analysis.plots.scores import learning_curves
from sslbench.paths import REFERENCE_DIR
from sslbench.study.store import Store

DOCS = Path(__file__).parents[2] / "docs"
PAGES = [*DOCS.glob("*.md"), REFERENCE_DIR / "README.md"]
GENERATED = re.compile(r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
TABLES = {t.__name__: t for module in (advice, claims, conditions, tables) for t in module.TABLES}
DRAWN = ("blend", "catboost", "random_forest", "sslae", "slae_matched", "slae", "vime_semi")


def reference() -> Evidence:
    return Evidence(
        REFERENCE_DIR, Store(REFERENCE_DIR).read(compact=True), METRICS["auprc_macro"], "paper"
    )


def renewed(text: str, evidence: Evidence) -> str:
    def markdown(found: re.Match[str]) -> str:
        frame = TABLES[found[2]](evidence).fillna("–")
        rules = [":--" if column in tables.TEXT else "--:" for column in frame]
        rows = [list(frame), rules, *frame.to_numpy().tolist()]
        return found[1] + "".join(f"| {' | '.join(map(str, row))} |\n" for row in rows) + found[3]

    return GENERATED.sub(markdown, text)


def main() -> None:
    evidence = reference()
    for page in PAGES:
        page.write_text(renewed(page.read_text("utf-8"), evidence), "utf-8")
    with style.applied():
        drawn = tables.on_half(evidence, "held_out_half", *DRAWN)
        image = style.to_svg(learning_curves(drawn, "sslae"))
    (DOCS / "figures/learning_curves.svg").write_text(image, "utf-8")


if __name__ == "__main__":
    main()
