"""Our own runs, which ship with the package, joined to a user's."""

from typing import NamedTuple

import pandas as pd

from sslbench.analysis.comparison import CELL, RUN
from sslbench.analysis.runs import current, is_among
from sslbench.study.loading import scores_first

SPLIT = ["protocol", *RUN]
CHECKSUMS = ["data_checksum", "split_checksum"]


class Joined(NamedTuple):
    runs: pd.DataFrame  # `borrowed` from the reference, or one's own and `beyond` its datasets
    left_out: list[str]
    on_other_splits: list[str]  # datasets of which the user has another copy


def join(own: pd.DataFrame, reference: pd.DataFrame | None) -> Joined:
    """The reference's runs, of all seeds, on the datasets and budgets that the user has scored.

    A user without runs gets all of them. A user's own score of a run replaces the reference's.
    """
    if reference is None:
        return Joined(*current(own.assign(borrowed=False, beyond=False)), [])
    if own.empty:
        return Joined(*current(reference.assign(borrowed=True, beyond=False)), [])
    scored = own[own["status"] == "ok"]
    reference = reference[reference["data"].isin(scored["data"]) & (reference["status"] == "ok")]
    # Some runs of `paper` count under `strict` too.
    wanted = pd.concat([scored, scored[scored["protocol"] == "strict"].assign(protocol="paper")])
    reference = reference[is_among(reference, wanted, ["protocol", *CELL])]
    is_usual = ~reference["variant"].str.contains("protocol.", regex=False)
    # Changed settings of a protocol give other splits on purpose, and are ranked apart.
    usual = scored[~scored["variant"].str.contains("protocol.", regex=False)]
    met = usual.merge(reference[is_usual].drop_duplicates(SPLIT), on=SPLIT, suffixes=("", "_there"))
    differs = met[CHECKSUMS].fillna("").ne(met[[f"{c}_there" for c in CHECKSUMS]].fillna("").values)
    differing = sorted(met.loc[differs.any(axis=1), "data"].unique())
    ours = reference.groupby("data")["data_checksum"].first()
    own = own.assign(
        # A download may order its rows otherwise. It is the same dataset, and no older copy.
        data_checksum=own["data"].map(ours).combine_first(own["data_checksum"]),
        borrowed=False,
        beyond=~is_among(own, reference, CELL),
    )
    both = pd.concat([own, reference.assign(borrowed=True, beyond=False)], ignore_index=True)
    runs, left_out = current(both)
    return Joined(scores_first(runs), left_out, differing)
