"""A number keeps its value, whatever is written beside it."""

import numpy as np
import pandas as pd
import pytest

from tests.labeling.customers import customers, read, save

FRAME, _ = customers()
ROWS = np.arange(len(FRAME))
VALUES = (1 + ROWS % 57 / 2).tolist()


def column_of(tmp_path, cells):
    known = read(save(tmp_path, FRAME.assign(x=np.resize(cells, len(FRAME)))))
    return known.table.features["x"][: len(cells)], "\n".join(known.account())


UNITS = {
    "letter case": lambda x: f"{x} {'KG' if x % 2 else 'kg'}",
    "often left off": lambda x: f"{x}{' kg' * (x % 2 > 0)}",
    "plural": lambda x: f"{x:g} minute{'s' * (x != 1)}",
    "abbreviated": lambda x: f"{x} lb{'s.' * (x > 20)}",
    "two words": lambda x: f"{x} sq ft",
    "squared": lambda x: f"{x} {'m2' if x % 2 else 'm²'}",
    "signed": lambda x: f"{x:+} °C",
    "kelvins": lambda x: f"{x}{' K' * (x != 5)}",
    "metres": lambda x: f"{x}{'m' * (x != 5)}",
}


@pytest.mark.parametrize("way", UNITS)
def test_a_unit_may_be_typed_loosely(tmp_path, way):
    assert column_of(tmp_path, [*map(UNITS[way], VALUES)])[0].tolist() == VALUES


def test_thousands_may_be_spaced_before_a_unit(tmp_path):
    found, _ = column_of(tmp_path, [f"{x * 1000:,.0f} km".replace(",", " ") for x in VALUES])
    assert found.tolist() == [x * 1000 for x in VALUES]


@pytest.mark.parametrize("other", ["350 mm", "350 ms", "2 km", "1m50"])
def test_a_cell_in_another_unit_is_missing_and_named(tmp_path, other):
    found, summary = column_of(tmp_path, [other, *(f"{x} m" for x in VALUES[1:])])
    assert found.isna().tolist() == (ROWS == 0).tolist() and f"such as '{other}'" in summary


SHORTHAND = {
    "mostly thousands": {"850": 850} | {f"{n}.5K": n * 1000 + 500 for n in range(1, 20)},
    "mostly plain": {"1.2k": 1200} | {str(n): n for n in range(100, 130)},
    "money": {"€565K": 565e3, "€0": 0, "€1.5B": 1.5e9} | {f"€{n}M": n * 1e6 for n in range(1, 5)},
    "no thousands": {"950,000": 95e4} | {f"{n}.5M": n * 1e6 + 5e5 for n in range(1, 20)},
    "French": {"2,5 M€": 25e5, "900 €": 900} | {f"{n},5 k€": n * 1000 + 500 for n in range(1, 6)},
    "British": {"£1.25m": 125e4, "£2bn": 2e9} | {f"£{n}k": n * 1000 for n in range(1, 6)},
}


@pytest.mark.parametrize("way", SHORTHAND)
def test_k_m_and_b_multiply(tmp_path, way):
    assert column_of(tmp_path, [*SHORTHAND[way]])[0].tolist() == [*SHORTHAND[way].values()]


@pytest.mark.parametrize("unit", ["", " mg/l"])
def test_a_value_past_a_limit_is_that_limit(tmp_path, unit):
    limits = {"<5": 5, "≤ 0.5": 0.5, ">=40": 40, "65+": 65, "~7": 7}
    limits |= {"Under 3": 3, "less than 2": 2, "40 or more": 40}
    found, _ = column_of(tmp_path, [f"{cell}{unit}" for cell in [*limits, *VALUES[8:]]])
    assert found.tolist() == [*limits.values(), *VALUES[8:]]


DURATIONS = {
    "finishing times": lambda h, m, s: f"{h}:{m:02}:{s:02}" if h else f"{m}:{s:02}",
    "laps": lambda h, m, s: f"{60 * h + m}:{s:02}.000" if h or m else f"{s:02}.00",
    "letters": lambda h, m, s: f"{h}h " * (h > 0) + f"{m}m {s}s",
    "words": lambda h, m, s: f"{h} Hours, {m} mins {s} sec.",
    "ISO 8601": lambda h, m, s: "PT" + f"{h}H" * (h > 0) + f"{m}M" * (m > 0) + f"{s}S",
}


@pytest.mark.parametrize("way", DURATIONS)
def test_a_duration_is_its_length_in_days(tmp_path, way):
    lengths = pd.to_timedelta(pd.Series(20 + ROWS * 47), "s")
    parts = lengths.dt.components[["hours", "minutes", "seconds"]].to_numpy().tolist()
    found, _ = column_of(tmp_path, [DURATIONS[way](*row) for row in parts])
    np.testing.assert_allclose(found, lengths / pd.Timedelta(days=1))


def test_a_bare_number_among_durations_is_missing_and_named(tmp_path):
    found, summary = column_of(tmp_path, ["45", "0", *(f"1h {x}m" for x in VALUES[2:])])
    assert found.isna().tolist() == (ROWS == 0).tolist() and "such as '45'" in summary


def test_times_of_day_may_leave_off_their_seconds(tmp_path):
    cells = [f"{n % 24}:{n % 60:02}" + ":00" * (n % 2) for n in ROWS]
    np.testing.assert_allclose(column_of(tmp_path, cells)[0], ROWS % 24 / 24 + ROWS % 60 / 1440)


CODES = {
    "bands": ["<30", ">30"],
    "incomes": ["<=50K", ">50K"],
    "stages": ["1", "2", "1a", "2a", "3a", "4a"],
    "seats": [f"{row}{seat}" for row in range(1, 4) for seat in "ABCK"],
    "addresses": [f"{n}@school.edu" for n in range(100, 110)],
}


@pytest.mark.parametrize("way", CODES)
def test_codes_stay_apart(tmp_path, way):
    found, _ = column_of(tmp_path, CODES[way])
    assert found.dtype == "category" and found.is_unique
