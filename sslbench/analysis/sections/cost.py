"""What the leaderboard's methods cost."""

from functools import partial

from sslbench.analysis.document import Beside, Column, Plot, ReportTable, Section
from sslbench.analysis.evidence import Evidence
from sslbench.analysis.plots import scores as plots
from sslbench.analysis.sections.columns import score_columns
from sslbench.wording import duration, listing


def cost(evidence: Evidence) -> Section:
    headline, note = evidence.headline, evidence.covers(evidence.headline)
    times = evidence.seconds(headline)
    seconds, names = times.means.mean(), times.methods
    columns = [Column("method", names), *score_columns(times, names)]
    if len(times.budgets) > 1:
        columns.append(Column("mean", seconds[names], ".3f", times.metric.label, sign=-1))
    about = f"± is the deviation over seeds. {note}"
    table = ReportTable("run_times", "Run times, fastest first", about, columns)
    scores = headline.means.mean()
    draw = partial(plots.score_against_cost, scores, seconds, evidence.metric, evidence.baseline)
    about = f"Means over all budgets. No cheaper method beats those on the line. {note}"
    section = Section("cost", "Cost")
    section.blocks = [
        "These are CPU times, which depend on the processor. A run that trained in a stack is "
        "charged its share of the stack's time, so it would take longer alone.",
        *_other_clocks(evidence),
        Beside([Plot("score_against_cost", "Score against cost", about, draw), table]),
    ]
    if len(names) > 1:
        quoted = dict.fromkeys([names[0], headline.methods[0], names[-1]])
        costs = listing(f"{duration(seconds[name])} for {name}" for name in quoted)
        section.findings.append(f"From fastest to slowest, a run takes {costs}.")
    return section


def _other_clocks(evidence: Evidence) -> list[str]:
    runs = evidence.grid_runs(evidence.protocol)
    runs = runs[runs["name"].isin(evidence.headline.names)]
    remarks = {
        "Runs from sslbench 0.4.0 or earlier have wall times instead, which load inflates": (
            runs["device"].isna()
        ),
        "Runs on a GPU have the time of the core that drove it": runs["device"] == "cuda",
    }
    return [
        f"{remark}: those of {listing(runs.loc[applies, 'name'].unique())}."
        for remark, applies in remarks.items()
        if applies.any()
    ]
