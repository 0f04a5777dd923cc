"""The runs that a report may use, by protocol, and their scores in its metric."""

from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

import pandas as pd

from sslbench.analysis.comparison import CELL, RUN
from sslbench.analysis.metrics import Metric, from_predictions
from sslbench.analysis.reference import join
from sslbench.analysis.roles import Roles
from sslbench.analysis.runs import (
    also_strict,
    conditions_of,
    is_among,
    named,
    reconstruction_weights,
    tuned_names,
    without_copies,
)
from sslbench.errors import UserError, suggestion
from sslbench.methods.configs import MethodConfigs
from sslbench.study.store import Store
from sslbench.wording import listing


class Pool:
    """If methods are `listed`, its `runs` and `scores` are theirs alone."""

    def __init__(
        self,
        folder: Path,
        stored: pd.DataFrame,
        reference: pd.DataFrame | None,
        metric: Metric,
        protocol: str | None,
        requested: Sequence[str],
        listed: Sequence[str],
        config_dir: Path | None,
    ) -> None:
        self.folder, self.metric, self.requested, self.listed = folder, metric, requested, listed
        self.has_reference = reference is not None
        stored, self.left_out, self.on_other_splits = join(stored, reference)
        runs, self.copies = without_copies(stored)
        runs = named(runs).assign(repeated=False)
        for name in requested:
            _require("method", name, runs.loc[runs["status"] == "ok", "name"].unique())
        self.roles = Roles(runs, MethodConfigs.standalone(config_dir), requested)
        self.lambdas, self.tuned = reconstruction_weights(runs), tuned_names(runs)

        is_ok, is_wanted = runs["status"] == "ok", self._is_wanted(runs)
        if metric.scorer:
            needed = is_wanted | runs["name"].isin([*map(self.roles.controls.get, listed)])
            as_stored = stored.loc[runs.index[needed & is_ok & ~runs["borrowed"]]]
            runs[metric.column] = from_predictions(Store(folder), as_stored, metric.scorer)
        self.runs, self.scored, ok = runs[is_wanted], runs[is_wanted & is_ok], runs[is_ok]
        self._wanted = self.runs["name"].unique().tolist()
        self._by_protocol = dict([*pd.concat([ok, also_strict(ok)]).groupby("protocol")])
        self._pivot = cache(self._pivoted)

        self.protocols = self._protocols()
        self.protocol = protocol or self.protocols[0]
        _require("protocol", self.protocol, self.protocols)
        for name in requested:
            _require("method", name, self.scores().columns)

    def _is_wanted(self, runs: pd.DataFrame) -> pd.Series:
        """A listed method brings its variants of the papers' side studies."""
        if not self.listed:
            return pd.Series(True, runs.index)
        in_a_study = runs["name"].isin([*self.lambdas, *self.tuned.values()])
        in_a_study |= runs["protocol"] == "thesis"
        return runs["name"].isin(self.listed) | in_a_study & runs["method"].isin(self.listed)

    def _protocols(self) -> list[str]:
        """Most runs first, not counting what the study of conditions adds."""
        runs = self.scored.loc[self.scored[self.metric.column].notna()]
        if runs.empty:
            hint = "`sslbench status` says what failed."
            if self.metric.scorer:
                hint = "It needs predictions: compute the runs again with rerun=true."
            raise UserError(f"No run in {self.folder} has a score for {self.metric.column}. {hint}")
        weights = {}
        for protocol, part in runs[["protocol", "borrowed", *CELL]].groupby("protocol"):
            borrowed = part["borrowed"][~is_among(part, self.condition_cells(protocol), CELL)]
            weights[protocol] = not conditions_of(protocol)[1], (~borrowed).sum(), len(borrowed)
        protocols = sorted(weights, key=weights.__getitem__, reverse=True)
        if "strict" not in protocols and not self.scores("strict").empty:
            protocols.append("strict")
        return protocols

    def runs_of(self, protocol: str) -> pd.DataFrame:
        """All scored runs that count under it, of any method."""
        return self._by_protocol.get(protocol, self.scored[:0])

    def conditions(self, protocol: str) -> dict[str, dict[str, str]]:
        """The protocols that are this one under other conditions, each with what it changes."""
        split = {name: conditions_of(name) for name in self._by_protocol}
        return {name: new for name, (base, new) in split.items() if new and base == protocol}

    def condition_cells(self, protocol: str) -> pd.DataFrame:
        runs = [self.scored[:0], *map(self.runs_of, self.conditions(protocol))]
        return pd.concat([each[CELL] for each in runs])

    def _pivoted(self, protocol: str, column: str) -> pd.DataFrame:
        runs = self.runs_of(protocol)[[*RUN, "name", column]].dropna()
        return runs.pivot(index=RUN, columns="name", values=column).sort_index()

    def scores(
        self, protocol: str = "", column: str = "", also: Iterable[str] = ()
    ) -> pd.DataFrame:
        """Runs × methods of one protocol: by default the report's own, in the report's metric.

        `also` names methods that are needed even if they are not listed.
        """
        scores = self._pivot(protocol or self.protocol, column or self.metric.column)
        if not self.listed:
            return scores
        return scores.loc[:, scores.columns.isin([*self._wanted, *also])].dropna(how="all")

    def contenders(self, protocol: str) -> pd.DataFrame:
        """Scores without the variants of the λ and tuning studies, which have their own tables."""
        scores = self.scores(protocol)
        side_studies = {name for method, name in self.tuned.items() if method in scores}
        if "sslae" in scores:
            side_studies |= self.lambdas.keys() - {"sslae"}
        side_studies -= {*self.requested}
        return scores[[name for name in scores if name not in side_studies]].dropna(how="all")

    def controls(self, protocol: str = "") -> dict[str, str]:
        """Each method whose control has run too, be that listed or not."""
        ran = self._pivot(protocol or self.protocol, self.metric.column).columns
        pairs = self.roles.controls.items()
        return {m: name for m, name in pairs if m in self._wanted and m in ran and name in ran}


def _require(kind: str, name: str, known: Iterable[str]) -> None:
    names = list(known)
    if name not in names:
        hint = suggestion(name, names) or f" These have: {listing(names) or 'none'}."
        raise UserError(f"The {kind} '{name}' has no scores in this report.{hint}")
