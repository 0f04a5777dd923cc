"""What kind of values a column holds, and whether it is of any use."""

import re
from enum import StrEnum

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sslbench.data.compounds import PAIR, mentions
from sslbench.data.encoding import MAX_LEVELS
from sslbench.data.files.dates import parse_dates
from sslbench.data.files.numbers import parse_numbers
from sslbench.data.files.text import MISSING_WORDS, as_text, fold, is_among, matches
from sslbench.data.files.units import unit_of, without_unit

SAMPLE_CELLS = 2000  # enough to see what a column holds and how it is written
MOSTLY = 0.9
FEW_VALUES = 10  # so few different cells are categories, however they are worded
CASE_ROWS = 20  # the most rows, on average, that share a value of an identifier
IDENTIFIER = "identifier"
ID_NAME = re.compile(
    r"^id[\W_]|^(?!.*(paid|bid|acid|lipid|fluid|liquid|solid|valid|grid|humid|oid)$).*id$", re.I
)
SERIAL_NAME = re.compile(r"((^|[\W_])(no|nr|num|key|ref|row)|number|index|code|#)\.?$", re.I)
# An unnamed first column, and what pandas and R call an index once it has been saved.
INDEX_NAME = re.compile(r"column 1|Unnamed: 0(\.\d+)*|__index_level_\d+__|\.\.\.1|row[._]?names")

# Some scripts have no spaces, and about two characters to a word.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}"
WORD = rf"[{UNSPACED}]{{2}}|\pL[^\s,;|{UNSPACED}]+"
SENTENCE_WORDS = 4


class Kind(StrEnum):
    NUMBER = "numbers"
    DATE = "dates"
    CATEGORY = "categories"
    TEXT = "text"
    LIST = "lists"
    PAIR = "pairs of numbers"


COMPOSITE = (Kind.TEXT, Kind.LIST, Kind.PAIR)  # the encoder takes their cells apart


def is_text(cells: pd.Series) -> bool:
    return cells.dtype.kind not in "iufbmM"


def kind_of(name: str, cells: pd.Series) -> Kind:
    if cells.dtype.kind in "mM":
        return Kind.DATE
    text = as_text(cells)
    sample = sample_of(text)
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return _kind_of_words(name, sample)
    # A check box: one value, or blank. As a number it would be constant once it is imputed.
    if len(sample.unique()) < 2 and len(sample_of(text.unique())) < 2:
        return Kind.CATEGORY
    numbers = parse_numbers(without_unit(sample, unit_of(sample)), "point")
    is_number = ~np.isnan(numbers)
    # Many different numbers beside a few words, such as "not measured", are still a quantity.
    varied = len(np.unique(numbers[is_number])) > 20 and len(set(sample.filter(~is_number))) <= 10
    if is_number.mean() >= MOSTLY or varied:
        is_postcode = matches(sample, r"\d{5,}").all() and matches(sample, r"0\d+").any()
        is_key = ID_NAME.search(name) and matches(sample, r"\d+(\.0)?").mean() >= MOSTLY
        return Kind.CATEGORY if is_postcode or is_key else Kind.NUMBER
    is_date = ~np.isnan(parse_dates(sample, "day-first"))
    return Kind.DATE if is_date.mean() >= MOSTLY else _kind_of_words(name, sample)


def _kind_of_words(name: str, sample: pa.Array) -> Kind:
    folded = fold(sample)
    if len(folded.unique()) <= FEW_VALUES:
        return Kind.CATEGORY
    are_pairs = matches(folded, PAIR).mean() >= MOSTLY
    if are_pairs and not ID_NAME.search(name) and not SERIAL_NAME.search(name):
        return Kind.PAIR
    if not are_pairs and _are_lists(folded):
        return Kind.LIST
    return _text_or_category(name, sample)


def _are_lists(sample: pa.Array) -> bool:
    """Few items in many combinations. Unlike the parts of `Smith, John`, they change places."""
    found = mentions(sample)
    items = found.assign(place=found.groupby("list").cumcount()).groupby("item")["place"]
    # A list names an item once. Cells such as yes;no;yes hold answers to several questions.
    if items.ngroups >= len(sample.unique()) or found.duplicated().mean() > 1 - MOSTLY:
        return False
    return bool(items.size()[items.nunique() > 1].nlargest(MAX_LEVELS).sum() > len(found) / 2)


def _text_or_category(name: str, sample: pa.Array) -> Kind:
    """Text has several words to a cell, and too many different cells to be categories."""
    words = pc.count_substring_regex(sample, WORD).to_numpy().mean()
    # Short cells that differ only in their digits are serial numbers.
    distinct = len(pc.replace_substring_regex(fold(sample), r"\d+", "").unique())
    if words >= SENTENCE_WORDS and distinct > 1:
        distinct = len(fold(sample).unique())
    if distinct <= max(FEW_VALUES, min(MAX_LEVELS, len(sample) / 2)):
        return Kind.CATEGORY
    # Two words that never repeat are a person's name; two that do may be a job title.
    fewest = 2.5 if distinct > MOSTLY * len(sample) else 1.5
    is_key = ID_NAME.search(name) and words < SENTENCE_WORDS
    return Kind.TEXT if words >= fewest and not is_key else Kind.CATEGORY


def why_useless(name: str, values: pd.Series, kind: Kind) -> str | None:
    """The reason to leave out a column that has been read, if there is one."""
    if kind in COMPOSITE:
        return None
    filled = values.dropna() if kind is Kind.CATEGORY else values[np.isfinite(values)]
    if filled.empty:
        return "empty"
    is_whole = kind is Kind.NUMBER and not (filled % 1).any()
    if INDEX_NAME.fullmatch(name) and (is_whole or filled.is_unique):
        return "row names"
    if kind is Kind.CATEGORY:
        distinct = len(values.cat.categories)
        if distinct == 1 and len(filled) == len(values):
            return "constant"
        return IDENTIFIER if distinct > 1 and _identifies(name, filled) else None
    if (span := filled.max() - filled.min()) == 0:
        return "constant"
    # Row numbers give the class away in a sorted table. Unlike a measurement they never repeat,
    # even where chance would give ten ties, which is at n² > 20 × span.
    is_serial = len(filled) > min(MOSTLY * span, (20 * span) ** 0.5) or SERIAL_NAME.search(name)
    return IDENTIFIER if is_whole and is_serial and len(filled) > 9 and filled.is_unique else None


def _identifies(name: str, filled: pd.Series) -> bool:
    """Whether categories name single cases. A customer may have a few rows, a store has many."""
    rows_per_value = len(filled) / len(filled.cat.categories)
    is_many = len(filled.cat.categories) > MAX_LEVELS and rows_per_value <= CASE_ROWS
    if ID_NAME.search(name):
        return rows_per_value <= 2 or is_many
    if rows_per_value < 1 / MOSTLY:
        return True
    is_code = is_many and matches(as_text(filled.iloc[:SAMPLE_CELLS]), r"\S*\d\S*").mean() >= MOSTLY
    # Among diagnosis codes, say, a few are common.
    return bool(is_code and filled.value_counts().iloc[:MAX_LEVELS].sum() < len(filled) / 2)


def sample_of(text: pa.Array) -> pa.Array:
    """A sample of the cells that are not missing."""
    filled = pc.indices_nonzero(pc.binary_length(text)).to_numpy()
    if len(filled) > SAMPLE_CELLS:
        filled = np.random.default_rng(0).choice(filled, SAMPLE_CELLS, replace=False)
    text = text.take(filled)
    return text.filter(~is_among(fold(text), MISSING_WORDS))
