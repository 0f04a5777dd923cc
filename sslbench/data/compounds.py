"""Cells that hold several values: a list such as `tea;milk`, or a pair such as `120/80`."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sslbench.data.encoding import MAX_LEVELS

AROUND_ITEM = " '\"[]{}"
_SMALL = r"(?:0|[1-9]\d{0,2})(?:[.,]\d\d?)?"  # not 2019/042, which is a case number
_DEGREES = r"-?\d{1,3}[.,]\d+"
PAIR = (
    rf"{_SMALL} ?/ ?{_SMALL}( ?mm ?hg)?"
    rf"|(point ?)?[(\[]?{_DEGREES}[,; ]+{_DEGREES}[)\]]?"
    r"""|[3-7]['’] ?\d\d?["”'’]*"""
)
BOTH_NUMBERS = r"^\D*?(?P<first>-?\d+(?:[.,]\d+)?)\D+?(?P<second>-?\d+(?:[.,]\d+)?)\D*$"


def mentions(lists: pa.Array) -> pd.DataFrame:
    """A row for each item of each list, with that list's position."""
    split = pc.split_pattern_regex(lists, "[,;|]")
    items = pc.utf8_trim(split.flatten(), AROUND_ITEM).to_pandas()
    return pd.DataFrame({"list": pc.list_parent_indices(split), "item": items})[items != ""]


def common_items(cells: pd.Series) -> pd.Index:
    codes, lists = _distinct(cells)
    found = mentions(lists)
    counts = found.assign(rows=np.bincount(codes)[found["list"]]).groupby("item")["rows"].sum()
    return counts[counts > 1].nlargest(MAX_LEVELS).index


def item_flags(cells: pd.Series, items: pd.Index) -> np.ndarray:
    codes, lists = _distinct(cells)
    found = mentions(lists)
    flags = np.zeros((len(lists), len(items) + 1), bool)  # the last takes the other items
    flags[found["list"], items.get_indexer(found["item"])] = True
    return flags[codes, :-1]


def both_numbers(cells: pd.Series) -> list[np.ndarray]:
    codes, pairs = _distinct(cells)
    parts = pc.extract_regex(pairs, BOTH_NUMBERS).flatten()
    return [np.array(pc.replace_substring(p, ",", ".").cast(pa.float64()))[codes] for p in parts]


def _distinct(cells: pd.Series) -> tuple[np.ndarray, pa.Array]:
    codes, names = pd.factorize(cells)
    return codes, pa.array(names.tolist(), pa.string())
