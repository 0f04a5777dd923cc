"""Dates and times as a spreadsheet's serial numbers: days since 30 December 1899."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sslbench.data.files.month_names import in_english
from sslbench.data.files.text import captured_number, fold, matches, rewritten

DAY_ZERO = pd.Timestamp("1899-12-30", tz="UTC")

_MONTH_START = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_MONTH = f"{_MONTH_START}[a-z]*"
_DAY = r"\d\d?(st|nd|rd|th)?"
_EAST_ASIAN = r"[\p{Han}\p{Hangul}. ]"
UNAMBIGUOUS = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d{4}[-/]\d\d|\d\d?/\d{4}|([a-z]+,? )?"
    rf"({_DAY}[-./ ]+{_MONTH}[-.,/ ]+(\d\d)?\d\d|{_MONTH}[-. ]+({_DAY}[-, ]+)?\d{{4}})"
)
YEAR_LAST = r"\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?[-/]\d\d?[-/]\d\d|\d\d\.\d\d\.\d\d"
DAY_AND_TIME = (
    r"^(?P<day>.*?)(?:(?:^|,? at |[t,: ]+\+?)"
    r"(?P<hour>\d{1,3}):(?P<minute>\d\d)(?::(?P<second>\d\d(?:[.,]\d+)?))?"
    r" ?(?:(?P<half>[ap])\.? ?m\.?)? ?(?:z|utc|[a-z]{2,3}t)?"
    r"(?:(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?)?)?$"
)
# In "Tue Jan 5 10:00:00 2021" the year follows the time.
YEAR_BEFORE_TIME = ((r"^(.*) (\d\d:\d\d:\d\d.*) (\d{4})$", r"\1 \3 \2"),)
DAY_SPELLINGS = (
    (rf"^(\d{{4}}){_EAST_ASIAN}+(\d\d?){_EAST_ASIAN}+(\d\d?){_EAST_ASIAN}*$", r"\1-\2-\3"),
    (r"^(\d\d?)\. (\d\d?)\. (\d{4})$", r"\1.\2.\3"),
    (r"^(\d\d?)([a-z]{3})((?:\d\d)?\d\d)$", r"\1 \2 \3"),  # 05jan2021, from SAS or Stata
    (r"^(\d{4})[-/ ]([a-z]{3,})[-/ ](\d\d?)$", r"\3 \2 \1"),
    (rf"^(\d{{4}})[-/ ]({_MONTH})$", r"\2 \1"),
    *(
        (rf"^(\d{{4}})[-/ ]?q{quarter}$|^q{quarter}[-/ ]?(\d{{4}})$", rf"\1\2-{month:02}")
        for quarter, month in enumerate((1, 4, 7, 10), 1)
    ),
    (rf"^{_MONTH_START}-(\d\d)$", r"1 \1 \2"),  # Jan-21, as Excel saves the month 2021-01
    (rf"^(\d\d?[- ]{_MONTH})$", r"\1 2000"),  # 7-Nov: any leap year keeps the days in order
    (rf"^({_MONTH} \d\d?)$", r"\1 2000"),
)


def days_of(moments: pd.Series) -> np.ndarray:
    """A duration is its length in days."""
    if isinstance(moments.dtype, pd.ArrowDtype):
        moments = pa.array(moments).to_pandas(date_as_object=False)
    elapsed = moments
    if moments.dtype.kind == "M":
        elapsed = pd.to_datetime(moments, utc=True).dt.as_unit("ms") - DAY_ZERO
    return (elapsed / pd.Timedelta(days=1)).to_numpy(np.float64, na_value=np.nan)


def parse_dates(text: pa.Array, order: str) -> np.ndarray:
    """NaN for what is no date. A time of day alone is a fraction of a day."""
    parts = _parts(text)
    encoded = parts.field("day").dictionary_encode()
    spelt = in_english(rewritten(encoded.dictionary, DAY_SPELLINGS))
    written = spelt.to_pandas()
    days = written.str.extract(r"^(-?\d+) days?$")[0].to_numpy(float, copy=True)  # a duration
    for pattern, day_first in ((UNAMBIGUOUS, False), (YEAR_LAST, order == "day-first")):
        if (chosen := matches(spelt, pattern)).any():
            days[chosen] = days_of(
                pd.to_datetime(written[chosen], format="mixed", dayfirst=day_first, errors="coerce")
            )
    only_time = matches(parts.field("day"), "") & matches(parts.field("hour"), ".+")
    # 9:00-17:00 is a span of hours, not a time and its zone.
    only_time &= ~(matches(parts.field("sign"), "-") & matches(parts.field("second"), ""))
    return np.where(only_time, 0, days[encoded.indices.to_numpy()]) + _seconds(parts) / 86400


def orders_possible(text: pa.Array) -> set[str]:
    """Of day-first and month-first, those under which every cell is a date."""
    days = rewritten(_parts(text).field("day"), DAY_SPELLINGS)
    days = days.filter(matches(days, YEAR_LAST))
    pairs = pc.extract_regex(days, r"^(?P<first>\d+)\D(?P<second>\d+)")
    first, second = captured_number(pairs, "first") > 12, captured_number(pairs, "second") > 12
    # Nobody writes the month first with points.
    dotted = matches(days, r"[\d.]+") & ~second
    ruled_out = {"day-first": second & ~first, "month-first": (first & ~second) | dotted}
    return {order for order, cells in ruled_out.items() if not cells.any()}


def _parts(text: pa.Array) -> pa.StructArray:
    return pc.extract_regex(rewritten(fold(text), YEAR_BEFORE_TIME), DAY_AND_TIME)


def _seconds(parts: pa.StructArray) -> np.ndarray:
    hour, half = captured_number(parts, "hour"), parts.field("half")
    hour = np.where(matches(half, ""), hour, hour % 12 + 12 * matches(half, "p"))
    zone = 60 * captured_number(parts, "hours") + captured_number(parts, "minutes")
    zone = np.where(matches(parts.field("sign"), "-"), -zone, zone)
    return 60 * (60 * hour + captured_number(parts, "minute") - zone) + captured_number(
        parts, "second"
    )
