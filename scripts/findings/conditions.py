"""The tables of `experiment=conditions`."""

from collections import defaultdict

import pandas as pd

from scripts.findings.tables import covers, table, with_interval
from sslbench.analysis.comparison import Comparison
from sslbench.analysis.conditions import BASELINES, effects, levels
from sslbench.analysis.evidence import Evidence

PROTOCOL = "strict"


def conditions(evidence: Evidence) -> pd.DataFrame:
    """What the unlabelled rows give: each method's lead over its control."""
    return _by_level(evidence, "gain")


def condition_shifts(evidence: Evidence) -> pd.DataFrame:
    """Whether they give more or less than under the baseline condition."""
    return _by_level(evidence, "shift")


def condition_controls(evidence: Evidence) -> pd.DataFrame:
    """Each control's change against the baseline condition."""
    return _by_level(evidence, "change")


def _by_level(evidence: Evidence, part: str) -> pd.DataFrame:
    rows: dict[str, dict[str, str]] = defaultdict(dict)
    for key, baseline in BASELINES.items():
        found = effects(evidence, PROTOCOL, key)
        for level in levels(evidence, PROTOCOL, key):
            is_default = level == baseline and key != "foreign_rows"
            at_level = [effect for effect in found if effect.level == level]
            if not at_level or (level == baseline and part != "gain"):
                continue
            row = rows["default" if is_default else f"`{key}={level}`"]
            for effect in at_level:
                control = evidence.roles.controls.get(effect.method, effect.method)
                name = control if part == "change" else effect.method
                row[f"`{name}`"] = with_interval(getattr(effect, part))
            row["Runs"] = covers(*(effect.comparison for effect in at_level))
    found_rows = table("Condition", dict(sorted(rows.items(), key=lambda row: row[0] != "default")))
    return found_rows[sorted(found_rows, key=lambda column: column == "Runs")]


def chosen_labels(evidence: Evidence) -> pd.DataFrame:
    """What choosing the labels is worth, beside what the unlabelled rows are. The best is first."""
    draws = levels(evidence, PROTOCOL, "labels")
    controls = evidence.controls(draws["chosen"])
    scores = {
        f"{name} {draw}": evidence.scores(draws[draw])[name]
        for draw in ("stratified", "random", "chosen")
        for name in (*controls, *controls.values())
    }
    runs = Comparison(pd.DataFrame(scores), evidence.metric).complete()
    methods = sorted(controls, key=lambda name: -runs.score(f"{name} stratified").mean)
    rows = {}
    for method in methods:
        control, best = controls[method], methods[0]
        leads = {
            "The unlabelled rows give": (f"{method} stratified", f"{control} stratified"),
            "Chosen labels give it": (f"{method} chosen", f"{method} stratified"),
            "They give its control": (f"{control} chosen", f"{control} stratified"),
            "The same, against random labels": (f"{control} chosen", f"{control} random"),
            f"Its control with chosen labels, against `{best}`": (
                f"{control} chosen",
                f"{best} stratified",
            ),
        }
        rows[f"`{method}`"] = {
            "Score": evidence.metric.show(runs.score(f"{method} stratified").mean),
            **{heading: with_interval(runs.lead(*pair)) for heading, pair in leads.items()},
            "Runs": covers(runs),
        }
    return table("Method", rows)


TABLES = (conditions, condition_shifts, condition_controls, chosen_labels)
