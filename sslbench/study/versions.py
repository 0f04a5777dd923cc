"""After an edit is undone, makes the reused version the newest, which the report then shows."""

import json
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

import pandas as pd

from sslbench.study.job import Setup, changes
from sslbench.study.store import Store

VERSION = ["method", "revision", "variant", "protocol", "params"]


def renew_reused(store: Store, scored: pd.DataFrame, reused: Mapping[Setup, Sequence[int]]) -> None:
    """Stores a run again with today's date, where a newer one is of other code, settings or data.

    `reused` holds index labels of `scored`.
    """
    versions = scored.groupby(VERSION)["created"].max().reset_index()
    behind = []
    for setup, labels in reused.items():
        dates = scored["created"][labels]
        newer = versions[versions["method"] == setup.method.name]
        newer = newer[newer["created"] > dates.max()]
        if any(_is_other_version(run, setup) for run in newer.itertuples()):
            behind.append(dates.idxmax())
    newest = scored.loc[scored.groupby("data")["created"].idxmax()].set_index("data")
    tables = scored.loc[[label for labels in reused.values() for label in labels]]
    tables = tables.drop_duplicates("data")
    behind += list(
        tables.index[tables["data"].map(newest["data_checksum"]) != tables["data_checksum"]]
    )
    if behind:
        runs = scored.loc[sorted(set(behind))]
        predictions = dict(store.predictions.read(runs))
        rows = runs.convert_dtypes().assign(created=datetime.now(UTC)).to_dict("index")
        store.add([row | {"predictions": predictions.get(label)} for label, row in rows.items()])


def _is_other_version(run: Any, setup: Setup) -> bool:
    own = setup.columns
    if run.revision != own["revision"]:
        return True
    if (run.variant, run.protocol) == (own["variant"], own["protocol"]):
        return run.params != own["params"]
    # Another variant is of this version if its name spells every change from today's defaults.
    defaults = setup.method.default_settings
    settings = {"trainer": {}, **json.loads(run.params)["method"]}
    return any(
        change not in run.variant and not change.lstrip("~").startswith("search_space")
        for change in changes(settings, {"trainer": {}, **defaults})
    )
