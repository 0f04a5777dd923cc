"""Our own runs, which ship with the package, joined to a user's."""

from typing import NamedTuple

import pandas as pd

from sslbench.analysis.comparison import RUN
from sslbench.analysis.runs import current
from sslbench.study.store import KEY

SPLIT = ["protocol", *RUN]
CHECKSUMS = ["data_checksum", "split_checksum"]


class Joined(NamedTuple):
    runs: pd.DataFrame  # with the column `borrowed`, which is true for the reference's
    left_out: list[str]
    on_other_splits: list[str]  # datasets of which the user has another copy


def join(own: pd.DataFrame, reference: pd.DataFrame) -> Joined:
    """The reference's runs on the datasets, budgets and seeds that the user has scored.

    A user without runs gets all of them. A user's own score of a run replaces the reference's.
    """
    own, left_out = current(own)
    scored = own[own["status"] == "ok"]
    if not own.empty:
        matched = pd.MultiIndex.from_frame(reference[SPLIT]).isin(scored.set_index(SPLIT).index)
        reference = reference[matched & (reference["status"] == "ok")]
    # Changed settings of a protocol give other splits on purpose, and are ranked apart.
    usual = scored[~scored["variant"].str.contains("protocol.", regex=False)]
    met = usual.merge(reference.drop_duplicates(SPLIT), on=SPLIT, suffixes=("", "_there"))
    differs = met[CHECKSUMS].fillna("").ne(met[[f"{c}_there" for c in CHECKSUMS]].fillna("").values)
    differing = sorted(met.loc[differs.any(axis=1), "data"].unique())
    ours = reference.groupby("data")["data_checksum"].first()
    # A download may order its rows otherwise. It is the same dataset, so no copy is the older one.
    own = own.assign(data_checksum=own["data"].map(ours).combine_first(own["data_checksum"]))

    both = pd.concat([own.assign(borrowed=False), reference.assign(borrowed=True)])
    runs, also_left_out = current(both.reset_index(drop=True))
    runs = runs.sort_values("status", key=lambda status: status != "ok", kind="stable")
    return Joined(runs.drop_duplicates(KEY), left_out + also_left_out, differing)
