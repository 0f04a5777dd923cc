"""The comparisons that a report's sections share, and the captions that go with them."""

import shlex
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from pathlib import Path

import pandas as pd

from sslbench.analysis.comparison import CELL, Comparison
from sslbench.analysis.datasets import Datasets
from sslbench.analysis.document import Advice
from sslbench.analysis.headline import headline_runs
from sslbench.analysis.metrics import SECONDS, Metric
from sslbench.analysis.pool import Pool
from sslbench.errors import UserError
from sslbench.wording import count, listing


class Evidence(Pool):
    def __init__(
        self,
        folder: Path,
        stored: pd.DataFrame,
        metric: Metric,
        protocol: str | None = None,
        against: str | None = None,
        pair: tuple[str, str] | None = None,
        reference: pd.DataFrame | None = None,
        config_dir: Path | None = None,
        methods: Sequence[str] = (),
    ) -> None:
        if pair and pair[0] == pair[1]:
            raise UserError("--pair needs two different methods.")
        requested = [*dict.fromkeys([*methods, *filter(None, [against]), *(pair or ())])]
        listed = requested if methods else []
        super().__init__(folder, stored, reference, metric, protocol, requested, listed, config_dir)
        self.datasets = Datasets(folder, self.scored.groupby("data")["data_checksum"].first())
        self.grid_runs = cache(self._grid_runs)
        self.ranked = self.contenders(self.protocol)
        self.headline = self.leaderboard(self.protocol)
        # Best first. Controls, variants and the methods that miss the headline follow.
        others = Comparison(self.ranked, metric, paired=False).methods
        self.methods = [*dict.fromkeys([*self.headline.methods, *others])]
        self.own = next(iter(self.roles.own(self.methods)), None)
        self.baseline = against or self.own or self.methods[0]
        self.rivals = [name for name in self.roles.main(self.methods) if name != self.baseline]
        self.pair = pair or self._default_pair()

    def _default_pair(self) -> tuple[str, str] | None:
        if {"sslae", "slae"} <= {*self.methods} and not self.own:
            return "sslae", "slae"
        others = self.rivals or [name for name in self.methods if name != self.baseline]
        return (self.baseline, others[0]) if others else None

    def _grid_runs(self, protocol: str) -> pd.DataFrame:
        """The contenders' runs on the leaderboard's datasets and budgets."""
        runs = self.runs_of(protocol)
        is_ranked = runs["name"].isin(self.contenders(protocol).columns)
        runs = runs[is_ranked & runs[self.metric.column].notna()]
        return headline_runs(runs, self.listed, self.condition_cells(protocol))

    def leaderboard(self, protocol: str, with_extras: bool = False) -> Comparison:
        """The methods that cover its datasets and budgets, each with all of its seeds."""
        datasets, budgets = (self.grid_runs(protocol)[level].unique() for level in CELL)
        everyone = Comparison(self.contenders(protocol), self.metric, paired=False)
        everyone = everyone.on(datasets, budgets)
        names = [*filter(everyone.covers_all, everyone.names)]
        if with_extras:
            return everyone.only(names)
        # A variant that only stands in under `strict` is a control whose method has not run.
        runs = self.grid_runs(protocol)
        ran = {*runs["name"][~runs["repeated"]].unique(), *self.requested}
        main = [name for name in self.roles.main(names) if name in ran or "[" not in name]
        return everyone.only(main or names)

    def compare(self, *methods: str) -> Comparison:
        """On all seeds that they share, and on the headline's grid if they cover it."""
        shared = Comparison(self.scores(also=methods)[list(methods)], self.metric)
        on_grid = shared.on(self.headline.datasets, self.headline.budgets)
        return on_grid if self.is_on_grid(on_grid) else shared.complete()

    def is_on_grid(self, comparison: Comparison) -> bool:
        grid = self.headline.datasets, self.headline.budgets
        is_whole = comparison.covers_all(comparison.names[0])
        return is_whole and (comparison.datasets, comparison.budgets) == grid

    def seconds(self, comparison: Comparison, protocol: str = "") -> Comparison:
        """The times of the same runs."""
        times = self.scores(protocol, SECONDS.column).reindex_like(comparison.scores)
        return Comparison(times.where(comparison.scores.notna()), SECONDS, comparison.paired)

    def covers(self, comparison: Comparison, protocol: str = "") -> str:
        """The caption that says which runs a table or figure covers."""
        note = f"Covers {comparison.coverage}. {self.failures(comparison.methods, protocol)}"
        if marked := [name for name in comparison.datasets if name in self.on_other_splits]:
            note += f" Compared with the reference on other splits: {listing(marked)}."
        return note

    def failures(self, methods: Iterable[str], protocol: str = "") -> str:
        protocol = protocol or self.protocol
        failed = self._failed.get(protocol, {})
        found = [f"{name} ({count(failed[name], 'run')})" for name in methods if name in failed]
        return f"Protocol {protocol}; " + (
            f"failed: {listing(found)}." if found else "no run failed."
        )

    @cached_property
    def _failed(self) -> dict[str, dict[str, int]]:
        failed = self.runs[self.runs["status"] == "failed"].groupby("protocol")["name"]
        return {protocol: names.value_counts().to_dict() for protocol, names in failed}

    def advice(self, text: str, overrides: str) -> Advice:
        """What to run, as a command that adds to this folder."""
        if self.folder != Path("results"):
            overrides += " " + shlex.quote(f"results_dir={self.folder}")
        return Advice(text, f"python -m sslbench -m {overrides}")
