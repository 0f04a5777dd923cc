"""Says why `predict`'s estimates may not hold for the rows that it labels, and what to do."""

from collections import defaultdict
from pathlib import Path

from sslbench.cli.console import say
from sslbench.data.files.kinds import Kind
from sslbench.data.files.text import listed, printable
from sslbench.data.files.user_table import UserTable
from sslbench.labeling.prediction import CONFIDENCE, Prediction
from sslbench.labeling.resemblance import Cause
from sslbench.wording import count

WORDING = {
    Cause.SCALE: "is on another scale there. Check its unit and decimal mark",
    Cause.NEW_VALUES: "has values that no labelled row has. Check their spelling, label such rows",
    Cause.MORE_BLANKS: "is more often blank or unreadable there. Fill it, label such rows",
    Cause.FEWER_BLANKS: "is more often blank or unreadable in the labelled rows. Fill it",
    Cause.PAST: "lies past the labelled rows. Label some rows with higher values",
    Cause.BEFORE: "lies below the labelled rows. Label some rows with lower values",
}
OF_DATES = {
    Cause.PAST: "lies past the labelled rows. Label some recent rows",
    Cause.BEFORE: "lies before the labelled rows. Label some earlier rows",
}


def show_warnings(prediction: Prediction, known: UserTable, new_file: Path | None) -> None:
    others = f"those of {printable(new_file.name)}" if new_file else "the rest"
    if n_rows := prediction.n_set_aside:
        say(f"The estimates leave out {count(n_rows, 'row')} that you picked, unlike {others}.")
    if not prediction.differences:
        return
    columns = {name: c for name, c in prediction.differences.items() if name != CONFIDENCE}
    explained = defaultdict(list)
    for name, cause in columns.items():
        wording = WORDING | OF_DATES if known.columns[name].kind is Kind.DATE else WORDING
        if cause in wording:
            explained[wording[cause]].append(name)
    start = f"Warning: the labelled rows do not resemble {others}"
    if explained:  # which also explains why other columns and the confidence differ
        say(f"{start}, so the estimates may not hold.")
        for text, names in explained.items():
            say(f"  {'Each of ' * (len(names) > 1)}{listed(names)} {text}, or --drop it.")
        return

    in_confidence = CONFIDENCE in prediction.differences
    ways = [listed(columns)] * bool(columns) + ["how clear-cut they are"] * in_confidence
    say(f"{start}. They differ in {' and in '.join(ways)}.")
    if new_file:
        say("  So the estimates may not hold there. Add some of its rows, labelled, to yours.")
    elif in_confidence and not prediction.is_easier:
        say(
            "  Hand-picked hard rows make the estimates too low. Label some rows at random.\n"
            "  If --next chose them, keep its column 'label_source'."
        )
    else:
        say("  Hand-picked labels can make the estimates far too good. Label some rows at random.")
