"""What the unlabelled rows give when labels are biased or wrong, or the rows few or foreign."""

from collections.abc import Sequence
from functools import partial

from sslbench.analysis.conditions import BASELINES, Effect, effects, levels
from sslbench.analysis.document import Beside, Block, Column, Plot, ReportTable, Section, Tabs
from sslbench.analysis.evidence import Evidence
from sslbench.analysis.plots.conditions import by_level
from sslbench.analysis.plots.scores import looks
from sslbench.analysis.runs import conditions_of
from sslbench.analysis.sections.columns import INTERVALS, coverage_columns, lead_column
from sslbench.analysis.statistics import Estimate
from sslbench.wording import budget_name, listing

TITLES = {
    "unlabeled": ("Fewer unlabelled rows", "unlabelled rows, at most"),
    "labels": ("Other ways to draw the labels", "how the labelled rows are drawn"),
    "label_noise": ("Wrong labels", "share of the labels that is wrong"),
    "foreign_rows": ("Foreign rows", "share of the unlabelled rows from other classes"),
}
FOREIGN = (
    " Foreign rows leave fewer classes to learn, so their baseline is a share of "
    f"{BASELINES['foreign_rows']}, and tables of two classes are left out."
)


def conditions(evidence: Evidence) -> Section:
    section = Section("conditions", "Under real conditions")
    split = map(conditions_of, evidence.protocols)
    protocols = sorted({protocol for protocol, changed in split if changed})
    options = {}
    for number, protocol in enumerate(protocols, 1):
        suffix, under = (f"_{number}", f", under {protocol}") if protocols[1:] else ("", "")
        for key, (title, _) in TITLES.items():
            if found := effects(evidence, protocol, key):
                name = f"condition_{key}{suffix}"
                options[title + under] = _exhibits(evidence, protocol, key, name, found)
    if not options:
        text = "This needs runs with few or foreign unlabelled rows, or biased or wrong labels."
        section.blocks = [evidence.advice(text, "experiment=conditions")]
        return section
    section.blocks = [
        "One condition changes at a time. What the unlabelled rows give is a method's lead over "
        "its control, which is the same method without them. The control's own change shows what "
        "the condition does to learning from labels alone.",
        Tabs(options),
    ]
    return section


def _exhibits(
    evidence: Evidence, protocol: str, key: str, name: str, found: Sequence[Effect]
) -> list[Block]:
    metric, (title, label), baseline = evidence.metric, TITLES[key], BASELINES[key]
    protocols = levels(evidence, protocol, key)
    budgets = sorted({budget for effect in found for budget in effect.comparison.budgets})
    note = (
        f"In {metric.unit} of {metric.title}, under {protocol} with "
        f"{listing(map(budget_name, budgets))} labels. Changes are against protocol.{key}="
        f"{baseline}, on the same datasets and seeds.{FOREIGN * (key == 'foreign_rows')}"
    )
    failed = evidence.runs.query("status == 'failed' and protocol in @protocols.values()")
    if len(failed):
        note += f" Some runs failed, of {listing(failed['name'].unique())}."
    columns = [
        Column("method", (effect.method for effect in found)),
        Column(key, (effect.level for effect in found)),
        lead_column("gain", [effect.gain for effect in found], metric, "from unlabelled rows"),
        lead_column("change", [effect.shift for effect in found], metric, "from unlabelled rows"),
        lead_column("change", [effect.change for effect in found], metric, "control"),
        *coverage_columns([effect.comparison for effect in found]),
    ]
    drawn = looks([*dict.fromkeys(effect.method for effect in found)])
    at = {(effect.method, effect.level): effect for effect in found}
    panels = {
        heading: {
            method: [getattr(at.get((method, level)), part, Estimate()) for level in protocols]
            for method in drawn
        }
        for part, heading in (
            ("gain", "What the unlabelled rows give"),
            ("change", f"Its control, against {key}={baseline}"),
        )
    }
    figure = partial(by_level, panels, [*protocols], label, drawn, metric)
    plot = Plot(name, title, f"Bars are 95% intervals over families of datasets. {note}", figure)
    return [Beside([plot, ReportTable(name, title, f"{note} {INTERVALS}", columns)])]
