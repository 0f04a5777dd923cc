"""What a column writes beside its numbers: 5.3 kg, CHF 5.30, 1.2K and <8."""

import re
from statistics import mode

import pyarrow as pa
import pyarrow.compute as pc

from sslbench.data.files.durations import are_durations, in_days
from sslbench.data.files.text import fold, matches, normalize, rewritten

AMOUNT = r"(?:[<>≤≥~]=? ?)?[-+−]?[\d.,]+(?:[ '’]\d{3}[\d.,]*)*"
UNIT_PLACES = (
    rf"^{AMOUNT} ?(?P<unit>[^\d\s.,%@_-][^\d,%@_]{{0,15}}[23]?)$",
    r"^(?P<unit>\pL{2,3}\.?) -?[\d.,'’ ]+[.,]\d\d$",  # without cents it may be a serial number
)
ENDING = re.compile(r"((?<=[a-z]{2})s)?\.?$")  # "lbs." is "lb", but "ms" is not "m"

DURATION = "hours, minutes and seconds"
SHORTHAND = "thousands, millions and billions"  # the unit of a column such as 850, 1.2K and 3M
# One such cell shows that the letters multiply. It is not 300 K or 2700K, which are kelvins.
SURE_SHORTHAND = r"\D*\d{1,3}((\D\d+)?(K| ?k)|[.,]\d+([MB]|bn))\PL*"
EXPONENTS = ((r"(\d) ?k\b", r"\1e3"), (r"(\d) ?m\b", r"\1e6"), (r"(\d) ?bn?\b", r"\1e9"))
BOUNDS = (
    (r"^[<>≤≥~]=? ?|\+$", ""),
    (r"^(under|over|(less|fewer|more) than) | (or|and) (less|fewer|more|under|over|older)$", ""),
)


def unit_of(text: pa.Array) -> str:
    """The unit that most cells have, if the others have none. A few values are codes."""
    n_values = len(text.unique())
    if n_values <= 5 or matches(text, r"[\d.-]*").all():
        return ""
    if are_durations(text):
        return DURATION
    is_shorthand = matches(text, rf"(?i)\PL*({AMOUNT}) ?([kmb]|bn)?\PL*").mean() >= 0.9
    if is_shorthand and matches(normalize(text), SURE_SHORTHAND).any():
        return SHORTHAND
    text = fold(text)
    for pattern in UNIT_PLACES:
        found = pc.extract_regex(text, pattern).field("unit").to_pylist()
        units = [ENDING.sub("", unit) for unit in found if unit]
        unit = mode(units or [""])
        share = units.count(unit) / len(text)
        # Among few values, 2a beside 2 may be a code, such as a tumour's stage.
        if share >= (0.5 if n_values > 20 else 0.9) and share + matches(text, AMOUNT).mean() >= 0.9:
            return unit
    return ""


def without_unit(text: pa.Array, unit: str) -> pa.Array:
    """A cell in another unit keeps it, and so is no number."""
    if not unit:
        return text
    if unit == DURATION:
        return in_days(text)
    word = rf"{re.escape(unit)}{'s?' * (len(unit) > 1)}\.?"
    places = ((rf"(\PL) ?{word}$", r"\1"), (rf"^(-?){word} ?", r"\1"))
    return rewritten(fold(text), EXPONENTS if unit == SHORTHAND else places)


def without_bound(text: pa.Array) -> pa.Array:
    """Of <8 and 65+, the bound is all that is known, and far nearer the truth than the mean."""
    return rewritten(fold(text), BOUNDS)
