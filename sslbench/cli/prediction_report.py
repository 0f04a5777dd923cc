"""What `predict` prints."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from sslbench.cli.console import method_label, say, show_table
from sslbench.data.files.text import listed, printable, shown
from sslbench.data.table import UNLABELED, Table
from sslbench.labeling.acceptance import Acceptance
from sslbench.labeling.cross_validation import HeldOut
from sslbench.labeling.intervals import HitRate
from sslbench.labeling.labeler import skipped_rows
from sslbench.labeling.next_rows import NextRows
from sslbench.labeling.prediction import Prediction
from sslbench.methods.spec import MethodSpec
from sslbench.study.configs import Configs
from sslbench.study.job import changes
from sslbench.wording import count

SMALL_LEAD = 0.1  # in accuracy; "No" must rule out a larger one
MOST_CLASS_LINES = 10  # the other classes share lines, so that all fit a screen


def show_reading(account: Sequence[str], table: Table, method: MethodSpec, seed: int) -> None:
    say("\n".join(account))
    if method.needs.uses_unlabeled and (n_skipped := len(skipped_rows(table, seed))):
        n_used = np.count_nonzero(table.labels == UNLABELED) - n_skipped
        say(f"  Fitting {method.name} with {n_used:,} of the unlabelled rows.")
    say()


def show_quality(
    prediction: Prediction, table: Table, method: MethodSpec, new_file: Path | None
) -> None:
    held_out, sample = prediction.held_out, prediction.sample
    if held_out is None:
        say("No class has two labelled rows, so the predictions cannot be checked.")
        return
    if sample is None:
        say("None of the rows that --next marked 'random' has a label, so nothing is estimated.")
        return
    counts = np.zeros((len(table.classes), 3))
    fresh = prediction.probabilities[prediction.is_fresh]
    if len(fresh):
        counts += sample.class_counts(fresh)
    if new_file is None:
        counts += np.bincount(table.labels[table.labels != UNLABELED])[:, None]

    commonest = int(counts[:, 0].argmax())
    lead = sample.lead_over_guessing(commonest)
    is_no_better = lead.high < 0 or (lead.value <= 0 and lead.high < SMALL_LEAD)
    verdict = "Yes." if lead.low > 0 else "No." if is_no_better else "Can't tell."
    say(f"Does {method.name} beat always guessing {shown(table.classes[commonest])}? {verdict}")
    guessing = np.mean(sample.labels == commonest)
    accuracy = _rate(sample.accuracy(), sample.accuracy_interval(fresh))
    say(f"  Accuracy: {accuracy}. Guessing gets {guessing:.0%}.")
    if lead.low <= 0 and held_out.ranks_above_chance():
        say("  It does rank rows better than chance: sort by a class's probability to find it.")
    rows = count(len(sample), "labelled row")
    if len(sample) < len(held_out):
        rows += ", without those that --next chose as hard"
    say(f"  Cross-validated on {rows}, with 95% intervals.")
    say()
    _show_classes(table.classes, counts, sample, "new rows" if new_file else "rows in the table")
    if single := [table.classes[label] for label in np.unique(sample.labels[sample.fold < 0])]:
        say(f"Too few labelled rows to check, so counted as mistakes: {listed(single)}.")
    say(f"Columns that matter most: {listed(prediction.important[:5]) or 'none stands out'}.")


def _show_classes(classes: Sequence[str], counts: np.ndarray, sample: HeldOut, title: str) -> None:
    largest = np.argsort(-counts[:, 0], kind="stable")
    rows = [
        [
            printable(classes[c]),
            _count(*counts[c]),
            _rate(sample.precision(c)),
            _rate(sample.recall(c)),
        ]
        for c in np.sort(largest[:MOST_CLASS_LINES])
    ]
    show_table(["class", title, "precision", "recall"], rows)
    if others := [f"{shown(classes[c])} {_count(*counts[c])}" for c in largest[MOST_CLASS_LINES:]]:
        say(f"Smaller classes: {', '.join(others)}.")


def show_gain(
    prediction: Prediction,
    table: Table,
    method: MethodSpec,
    control: MethodSpec | None,
    configs: Configs,
) -> None:
    if not (table.labels == UNLABELED).any():
        answer = "There are none."
    elif not method.needs.uses_unlabeled:
        other = _semi_supervised_version(method.name, configs) or "sslae"
        answer = (
            f"Can't tell: {method.name} learns from the labelled rows alone.\n"
            f"  To find out, run this again with --method {other}"
        )
    elif control is None:
        answer = f"Can't tell: {method.name} has no control to be compared with."
    elif prediction.gain is None or np.isinf(prediction.gain.high):
        answer = "Can't tell from so few labelled rows."
    else:
        mean, low, high = (100 * value for value in prediction.gain)
        verdict = "Yes." if low > 0 else "No, they hurt." if high < 0 else "Can't tell."
        variant = ",".join(changes(control.settings, control.default_settings))
        answer = (
            f"{verdict}\n  {method.name} against its control, "
            f"{method_label(control.name, variant)}: {mean:+.1f} points of AUPRC "
            f"(95% interval {low:+.1f} to {high:+.1f})."
        )
    say(f"Did the unlabelled rows help? {answer}")


def show_acceptance(accepted: Acceptance, share: float, prediction: Prediction) -> None:
    least, more = accepted.threshold
    start = f"Accepted as right {share * 100:g}% of the time:"
    if np.isfinite(least):
        n_accepted, n_rows = accepted.rows.sum(), prediction.is_fresh.sum()
        say(
            f"{start} {n_accepted:,} of {count(n_rows, 'prediction')}, "
            f"from a confidence of {least:.3f}."
        )
    elif prediction.differs_where_it_matters:
        say(f"{start} none, because of this warning.")
    elif more is not None:
        say(f"{start} none yet. To promise it takes about {_rounded(more):,} more labels.")
    else:
        n_labels = _rounded(max(len(prediction.held_out or ()), 100))
        say(
            f"{start} none. Even the surest predictions fall short so far.\n"
            f"  Ask for a lower share, or try again with about {n_labels:,} more labels."
        )


def show_output(path: Path, added: Sequence[str], target: str, proposed: NextRows | None) -> None:
    say(f"Wrote {printable(str(path))} with the new columns {listed(added, 6)}.")
    if proposed is not None:
        say(
            f"Next: type the class into {shown(target)} for the "
            f"{count(len(proposed.rows), 'row')} that {shown(added[0])} numbers, skipping "
            "none.\n  Then run this command on that file."
        )


def _rounded(number: int) -> int:
    """Up, to two digits."""
    step = 10 ** max(1, len(str(number)) - 2)
    return max(1, -(-number // step)) * step


def _count(value: float, low: float, high: float) -> str:
    return f"{value:,.0f}" + f" ({low:,.0f} to {high:,.0f})" * bool(high > low)


def _rate(counts: HitRate, interval: tuple[float, float] | None = None) -> str:
    if not counts.total:
        return "-"
    low, high = interval or counts.interval
    rate = counts.hits / counts.total
    return f"{counts.hits:,}/{counts.total:,} = {rate:.0%} ({low:.0%} to {high:.0%})"


def _semi_supervised_version(name: str, configs: Configs) -> str | None:
    """The method that has this one as its control."""
    for other in configs.loader.get_group_options("method"):
        # Loading a config is slow, so only methods with a similar name are tried.
        is_similar = other.startswith(name) or name.startswith(other)
        if is_similar and configs.defaults("method", other).get("control") == name:
            return other
    return None
