"""Where SSLAE's lead over SLAE comes from, and what the validation labels are worth."""

import pandas as pd

from sslbench.analysis.comparison import Comparison
from sslbench.analysis.document import Column, ReportTable, Section
from sslbench.analysis.evidence import Evidence
from sslbench.analysis.sections.columns import INTERVALS, coverage_columns, lead_columns
from sslbench.wording import budget_name, count

WHOLE, STEPS, ROWS = "SSLAE's lead over SLAE", "from more steps", "from the unlabelled rows"
PARTS = {
    WHOLE: ("sslae", "slae"),
    STEPS: ("slae_matched", "slae"),
    ROWS: ("sslae", "slae_matched"),
}


def under_both_protocols(evidence: Evidence) -> dict[str, Comparison]:
    """For each method that takes validation rows, its runs under `paper` and `strict`."""
    scores = {protocol: evidence.scores(protocol) for protocol in ("paper", "strict")}
    validating = {*evidence.scored.loc[evidence.scored["n_val"] > 0, "name"].unique()}
    found = {
        name: Comparison(pd.DataFrame({p: s[name] for p, s in scores.items()}), evidence.metric)
        for name in sorted(validating.intersection(*scores.values()))
    }
    return {name: comparison.complete() for name, comparison in found.items() if comparison}


def sslaes_lead(evidence: Evidence) -> Section:
    section = Section("lead", "Where SSLAE's lead comes from")
    names = "sslae", "slae_matched", "slae"
    if not ({*names} <= {*evidence.scores()} and (trio := evidence.compare(*names))):
        text = "This needs sslae, slae_matched and slae on the same runs."
        section.blocks = [evidence.advice(text, f"experiment=quick method={','.join(names)}")]
        return section
    metric, note = evidence.metric, f"{INTERVALS} {evidence.covers(trio)}"
    columns = [Column("part", PARTS), *lead_columns([*map(trio.only, PARTS.values())], metric)]
    section.blocks = [
        "SSLAE's epoch runs over the unlabelled rows too, so it takes many more optimiser steps "
        "than SLAE's. slae_matched takes the same steps without learning from those rows: its "
        "lead over SLAE is what the steps give, and SSLAE's lead over it is what the rows give.",
        ReportTable("lead_of_sslae", WHOLE, note, columns),
    ]
    budget = trio.budgets[0]
    whole, steps, rows = (metric.spoken(trio.lead(*pair, budget)) for pair in PARTS.values())
    section.findings = [
        f"At {budget_name(budget)} labels, on {count(len(trio.datasets), 'dataset')}, "
        f"SSLAE's lead over SLAE is {whole}: {steps} from taking more steps, and "
        f"{rows} from the unlabelled rows."
    ]
    return section


def validation_labels(evidence: Evidence) -> Section:
    section, metric = Section("strict", "What the validation labels are worth"), evidence.metric
    compared = under_both_protocols(evidence)
    if not compared:
        text = "This needs a method that stops early, under the protocols paper and strict."
        section.blocks = [evidence.advice(text, "experiment=quick protocol=paper,strict")]
        return section
    columns = [
        Column("method", compared),
        *lead_columns(list(compared.values()), metric),
        *coverage_columns(list(compared.values())),
    ]
    failures = " ".join(evidence.failures(compared, protocol) for protocol in ("paper", "strict"))
    title = "Lead of the protocol paper over strict"
    section.blocks = [
        "Under paper a method stops on validation labels from outside its budget. Under strict it "
        "gives up a fifth of its budget for that. So the gap holds two things: the extra "
        "validation labels, and the training labels given up.",
        ReportTable("paper_against_strict", title, f"{INTERVALS} {failures}", columns),
    ]
    name = next((n for n in (evidence.baseline, "sslae") if n in compared), next(iter(compared)))
    budget = compared[name].budgets[0]
    section.findings = [
        f"At {budget_name(budget)} labels, validation labels from outside the budget are worth "
        f"{metric.spoken(compared[name].lead('paper', 'strict', budget))} to {name}."
    ]
    return section
