"""Each method against itself without the unlabelled rows."""

from functools import partial

from sslbench.analysis.document import Beside, Plot, Section
from sslbench.analysis.evidence import Evidence
from sslbench.analysis.plots import scores as plots
from sslbench.analysis.sections.duels import duels_of, lead_table
from sslbench.wording import budget_name, listing


def unlabeled_rows(evidence: Evidence) -> Section:
    section = Section("unlabeled", "Do the unlabelled rows help?")
    controls, metric = evidence.controls(), evidence.metric
    duels = duels_of(evidence, [(n, controls[n]) for n in evidence.methods if n in controls])
    if not duels:
        text = (
            "This needs a semi-supervised method beside its control, which uses labels alone. "
            "For a method of your own, name the folder of its file with --config-dir."
        )
        overrides = "method=sslae,slae_matched data=abalone,car,german"
        section.blocks = [evidence.advice(text, overrides)]
        return section
    only = f": {duels[0].rival}" if len({duel.rival for duel in duels}) == 1 else ""
    table = lead_table(evidence, "unlabeled_rows", f"Lead over the control{only}", duels)
    section.blocks = ["A method's control is the same method without the unlabelled rows.", table]
    if drawn := [duel for duel in duels if evidence.is_on_grid(duel.comparison)]:
        budgets = evidence.headline.budgets
        gains = {d.method: d.comparison.lead(d.method, d.rival) for d in drawn}
        gains = dict(sorted(gains.items(), key=lambda item: -item[1].mean))
        label = f"lead over the control, in {metric.unit}"
        note = (
            f"Means over {listing(map(budget_name, budgets))} labels, with 95% intervals; "
            "in colour where they exclude zero."
        )
        draw = partial(plots.leads, gains, metric, label, [evidence.own or ""])
        plot = Plot("unlabeled_rows", "What the unlabelled rows give", note, draw)
        section.blocks[-1] = Beside([plot, table])
    return section
