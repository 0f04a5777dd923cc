"""Which stored runs can be compared in one report, and their names there."""

import json
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from sslbench.data.catalog import catalog
from sslbench.data.protocol import IDEAL
from sslbench.study.loading import scores_first
from sslbench.study.store import KEY
from sslbench.wording import count

OUTSIDE_THE_METHOD = ("protocol.", "tuning.")


def changes(variant: str) -> list[str]:
    """The parts of a variant. A comma inside a value, as in `widths=[8,4]`, does not split it."""
    return re.split(r",(?=[\w.]+=|~|tuned(?:,|$))", variant) if variant else []


def named(runs: pd.DataFrame) -> pd.DataFrame:
    """Add each run's `name`, and move changes of the protocol from `variant` to `protocol`.

    Another test share gives other splits, so such runs are never compared with the others.
    """
    parts = {variant: changes(variant) for variant in runs["variant"].unique()}
    of_method, of_protocol = {}, {}
    for variant, found in parts.items():
        of_method[variant] = ",".join(c for c in found if not c.startswith("protocol."))
        of_protocol[variant] = ",".join(
            c.removeprefix("protocol.") for c in found if c.startswith("protocol.")
        )
    variant = runs["variant"].map(of_method)
    return runs.assign(
        variant=variant,
        name=_qualified(runs["method"], variant),
        protocol=_qualified(runs["protocol"], runs["variant"].map(of_protocol)),
    )


def _qualified(name: pd.Series, change: pd.Series) -> pd.Series:
    change = change.astype(str)
    return name.where(change == "", name + "[" + change + "]")


def conditions_of(protocol: str) -> tuple[str, dict[str, str]]:
    """Splits a name such as `strict[label_noise=0.2]` into `strict` and its changed conditions."""
    name, _, changed = protocol.removesuffix("]").partition("[")
    found = dict(change.partition("=")[::2] for change in changes(changed))
    rest = ",".join(f"{key}={value}" for key, value in found.items() if key not in IDEAL)
    conditions = {key: value for key, value in found.items() if key in IDEAL}
    return f"{name}[{rest}]" if rest else name, conditions


def method_of(name: str) -> str:
    return name.partition("[")[0]


def settings(params: str) -> dict[str, Any]:
    """A run's stored settings under dotted names, such as `method.batch_size`."""
    return dict(_leaves(json.loads(params)))


def _leaves(node: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in node.items():
        if isinstance(value, dict):
            yield from _leaves(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def current(runs: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Drop the scores that newer ones must not be mixed with, and say what was dropped."""
    origin = ["data", "data_checksum", "method", "revision", "variant", "protocol", "params"]
    scored = runs.loc[runs["status"] == "ok", [*origin, "created"]]
    grouped = scored.groupby(origin, dropna=False, sort=False)
    jobs = grouped["created"].agg(["max", "size"]).reset_index()
    jobs = jobs.sort_values("max", ascending=False, kind="stable")
    left_out = []
    for subject, reason, is_outdated in (
        ("data", "on an older copy of the table", lambda s: _older(s, "data_checksum", ["data"])),
        ("method", "of an older revision", _older_revision),
        ("method", "with older default settings", _older_defaults),
    ):
        outdated = is_outdated(jobs)
        left_out += [
            f"{name}: {count(n, 'run')} {reason}"
            for name, n in jobs[outdated].groupby(subject)["size"].sum().items()
        ]
        jobs = jobs[~outdated]
    if left_out:
        runs = runs.drop(scored.index[~grouped.ngroup().isin(jobs.index)])
    return runs, left_out


def _older(newest_first: pd.DataFrame, version: str, subject: list[str]) -> pd.Series:
    versions = newest_first[version].astype(object).fillna("")
    return versions != versions.groupby([newest_first[c] for c in subject]).transform("first")


def _older_revision(newest_first: pd.DataFrame) -> pd.Series:
    """Torch's version may differ between protocols, which are never ranked together.

    That lets one protocol run on a GPU machine, which often comes with another torch.
    """
    code = newest_first["revision"].str.replace(r" torch=\S+", "", regex=True)
    jobs = newest_first.assign(code=code)
    other_torch = _older(jobs, "revision", ["method", "code", "protocol"])
    return _older(jobs, "code", ["method"]) | other_torch


def _older_defaults(newest_first: pd.DataFrame) -> pd.Series:
    """Runs in which a default setting differs from that of a newer run."""
    identity = ["method", "variant", "protocol", "params"]
    newest: dict[tuple[str, ...], Any] = {}
    outdated = []
    for run in newest_first[identity].drop_duplicates().itertuples(index=False):
        changed = [change.partition("=")[0].lstrip("~") for change in changes(run.variant)]
        changed = [n if n.startswith(OUTSIDE_THE_METHOD) else f"method.{n}" for n in changed]
        # A protocol's defaults are compared over all methods; a method's over its variants.
        defaults: dict[tuple[str, ...], Any] = {
            (run.protocol, "" if name.startswith("protocol.") else run.method, name): value
            for name, value in settings(run.params).items()
            if not any(f"{name}.".startswith(f"{change}.") for change in changed)
        }
        defaults[run.protocol, run.method, run.variant, "as a whole"] = run.params
        if any(newest.get(key, value) != value for key, value in defaults.items()):
            outdated.append(tuple(run))
        else:
            newest |= defaults
    found = pd.MultiIndex.from_frame(newest_first[identity]).isin(outdated)
    return pd.Series(found, newest_first.index)


def reconstruction_weights(runs: pd.DataFrame) -> dict[str, float]:
    """The λ of SSLAE with its defaults, and of each variant that changes nothing else."""
    only_lambda = runs["variant"].str.fullmatch(r"(reconstruction_weight=[^,]*)?")
    chosen = runs[(runs["method"] == "sslae") & only_lambda & (runs["status"] == "ok")]
    params = chosen.groupby("name")["params"].first()
    weights = params.map(lambda text: settings(text).get("method.reconstruction_weight"))
    return weights.dropna().astype(float).sort_values().to_dict()


def tuned_names(runs: pd.DataFrame) -> dict[str, str]:
    """For each tuned method, the name of its tuned runs; of several searches, the most run."""
    tuned = runs[runs["variant"].str.fullmatch(r"tuned(,tuning\.[^,]*)*")]
    return dict(tuned.value_counts(["method", "name"], ascending=True).index.tolist())


def without_copies(runs: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, str]]:
    """One name for each table, however often it was moved or copied, and the names given up.

    Two of the study's datasets are equal too. They stay apart as in the paper, in one family.
    """
    scored = runs.loc[runs["status"] == "ok", ["data_checksum", "data", "created"]]
    first_runs = scored.groupby(["data_checksum", "data"])["created"].min().sort_values()
    kept: dict[str, str] = {}
    copies = {}
    for checksum, name in sorted(first_runs.index, key=lambda table: table[1] not in catalog()):
        if kept.setdefault(checksum, name) != name and name not in catalog():
            copies[name] = kept[checksum]
    if copies:
        runs = scores_first(runs.assign(data=runs["data"].replace(copies)).sort_values("created"))
    return runs, copies


def also_strict(runs: pd.DataFrame) -> pd.DataFrame:
    """The runs of `paper` that saw only their labelled rows, which `strict` would repeat.

    They are `repeated` under that name, unless it has a score of its own. The runs are `named`.
    """
    same = runs[
        (runs["protocol"] == "paper")
        & (runs["status"] == "ok")
        & (runs["n_val"] == 0)
        & (runs["n_unlabeled"] == 0)
    ]
    # Under `strict` the validation rows are unlabelled, so a method that asks for some gets them.
    asking = [p for p in same["params"].unique() if settings(p).get("method.uses_unlabeled")]
    same = same[~same["params"].isin(asking)].assign(protocol="strict", repeated=True)
    strict = runs[(runs["protocol"] == "strict") & (runs["status"] == "ok")]
    return same[~is_among(same, strict, KEY)]


def is_among(runs: pd.DataFrame, others: pd.DataFrame, columns: list[str]) -> np.ndarray:
    """Which of the runs agree with one of the others in all these columns."""
    found = runs[columns].merge(others[columns].drop_duplicates(), "left", indicator=True)
    return (found["_merge"] == "both").to_numpy()
