"""What has run, what failed, and what the report left out."""

from sslbench.analysis.document import Column, ReportTable, Section
from sslbench.analysis.evidence import Evidence
from sslbench.wording import count, listing

STATUSES = ("ok", "failed", "skipped")
LONGEST_ERROR = 200
OUTDATED = "Left out, since newer runs cannot be mixed with them: "
NEEDS_PREDICTIONS = (
    " It is computed from predictions, which the reference, make reproduce and sslbench 0.5.0 or "
    "earlier do not keep."
)


def coverage(evidence: Evidence) -> Section:
    runs, key = evidence.runs, ["protocol", "name"]
    counts = runs.groupby([*key, "status"]).size().unstack(fill_value=0)
    counts = counts.reindex(columns=STATUSES, fill_value=0)
    reach = evidence.scored.groupby(key)[["data", "budget", "seed"]].nunique()
    reach = reach.reindex(counts.index, fill_value=0).set_axis(
        ["datasets", "budgets", "seeds"], axis=1
    )
    columns = [
        Column("method", counts.index.get_level_values("name")),
        Column("protocol", counts.index.get_level_values("protocol")),
        *(Column(heading, numbers, ",d", "scored on") for heading, numbers in reach.items()),
        *(Column(status, numbers, ",d", "runs") for status, numbers in counts.items()),
    ]
    if evidence.has_reference:
        borrowed = runs.groupby(key)["borrowed"].sum()
        columns.append(Column("from the reference", borrowed, ",d", "runs"))
    note = "A skipped run cannot exist, such as one whose budget exceeds the table."
    section = Section(
        "coverage", "What has run", [ReportTable("coverage", "Stored runs", note, columns)]
    )

    unscored = runs[runs["status"] != "ok"]
    if not unscored.empty:
        last_line = unscored["error"].fillna("").str.strip().str.split("\n").str[-1]
        causes = unscored.assign(cause=last_line.str[:LONGEST_ERROR]).groupby(["status", "cause"])
        columns = [
            Column("status", (status for (status, _), _ in causes)),
            Column("runs", causes.size(), ",d"),
            Column("methods", (listing(names, 3) for names in causes["name"].unique())),
            Column("datasets", (listing(names, 3) for names in causes["data"].unique())),
            Column("cause", (cause for (_, cause), _ in causes)),
        ]
        note = "No table fills these gaps; each is narrowed to the runs that exist."
        section.blocks.append(ReportTable("failures", "Failed and skipped runs", note, columns))
    if evidence.left_out:
        section.blocks.append(f"{OUTDATED}{'; '.join(evidence.left_out)}.")
    return section


def notices(evidence: Evidence) -> list[str]:
    """What a reader must know before trusting the answers."""
    found, metric = [], evidence.metric
    failed = evidence.runs["name"][evidence.runs["status"] == "failed"]
    if len(failed):
        found.append(f"{count(len(failed), 'run')} failed, of {listing(failed.unique(), most=4)}.")
    lacking = evidence.scored[evidence.scored[metric.column].isna()]
    if len(lacking):
        cause = NEEDS_PREDICTIONS if metric.scorer else ""
        found.append(
            f"Left out for want of a score in {metric.title}: {count(len(lacking), 'run')} of "
            f"{listing(lacking['name'].unique(), most=4)}.{cause}"
        )
    if evidence.left_out:
        found.append(f"{OUTDATED}{listing(evidence.left_out, most=3)}.")
    found += [
        f"{a} is a copy of {b}, so they count as one dataset." for a, b in evidence.copies.items()
    ]
    if evidence.has_reference:
        found.append(_about_the_reference(evidence))
    return found


def _about_the_reference(evidence: Evidence) -> str:
    borrowed = evidence.scored["borrowed"]
    if borrowed.all():
        return "All of these runs are the reference's."
    if not borrowed.any():
        return "The reference adds no run on the datasets, budgets and protocols of yours."
    text = (
        f"The reference adds {count(borrowed.sum(), 'run')} on the datasets and budgets of "
        "yours. Its times come from another computer."
    )
    if names := evidence.on_other_splits:
        text += (
            f" Your copy of {listing(names, len(names))} differs from the reference's, as when a "
            "download orders its rows otherwise, so there the two are compared on other splits."
        )
    return text
