"""When does it work? The meta-analysis of one pair of methods."""

import pandas as pd

from sslbench.analysis.comparison import performance_areas
from sslbench.analysis.document import Advice, Column, ReportTable, Section
from sslbench.analysis.evidence import Evidence
from sslbench.analysis.meta_data import MIN_FAMILIES, is_enough, meta_data
from sslbench.wording import count


def when_it_works(evidence: Evidence) -> Section:
    section = Section("meta", "When does it work?")
    areas = pd.Series(dtype=float)
    if evidence.pair:
        areas = performance_areas(
            evidence.compare(*evidence.pair).scores, *evidence.pair, evidence.metric
        )
    needs = (
        "The meta-analysis needs two methods at two or more budgets, on datasets of at least "
        f"{MIN_FAMILIES} families."
    )
    # A variant cannot be asked for by its name.
    pair = evidence.pair if evidence.pair and "".join(evidence.pair).isidentifier() else None
    more = evidence.advice(needs, f"experiment=study method={','.join(pair or ('sslae', 'slae'))}")
    if evidence.pair is None or areas.empty:
        section.blocks = [more]
        return section

    method, rival = evidence.pair
    shared = evidence.compare(method, rival)
    covers = f"The two share {shared.coverage}. {evidence.failures(evidence.pair)}"
    section.blocks = [
        f"A dataset's Performance Area is the area between the learning curves of {method} and "
        f"{rival}, in {evidence.metric.title} × labels. It is positive where {method} is better. "
        f"The rest of this section asks whether a dataset's metafeatures tell its sign.",
        _areas_table(areas, f"Performance Area of {method} over {rival}", covers),
    ]
    won = f"Over the whole learning curve, {method} beats {rival} on {sum(areas > 0)} of "
    section.findings = [f"{won}{count(len(areas), 'dataset')}."]
    data = meta_data(evidence, areas)
    if data:
        # It needs scikit-learn, which is slow to import.
        from sslbench.analysis.sections.meta_analysis import add_analysis

        add_analysis(section, evidence, data, method, rival)
    elif not is_enough(areas):
        section.blocks.append(more)
    elif not is_enough(data.areas):
        text = (
            f"Metafeatures need the tables, and {len(areas) - len(data.areas)} are not available."
        )
        section.blocks.append(Advice(text, "python -m sslbench fetch"))
    else:
        text = "One method wins on every dataset, so there is nothing to predict. Try another pair."
        section.blocks.append(Advice(text, "python -m sslbench report --pair METHOD RIVAL"))
    return section


def _areas_table(areas: pd.Series, title: str, note: str) -> ReportTable:
    areas = areas.sort_values(ascending=False)
    columns = [Column("dataset", areas.index), Column("Performance Area", areas, "+z.2f")]
    return ReportTable("performance_area", title, note, columns)
