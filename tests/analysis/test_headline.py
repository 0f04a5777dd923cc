"""Stray runs, copies and side studies change no figure of the first screen or the leaderboard."""

import re
from itertools import product
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sslbench.analysis.evidence import Evidence
from sslbench.analysis.grid import main_grid
from sslbench.analysis.sections.answers import answers
from sslbench.analysis.sections.coverage import notices
from sslbench.analysis.sections.leaderboard import leaderboard
from sslbench.study.store import SCHEMA
from tests.analysis.made_up import AUPRC, evidence_of, noise, runs, tables_of

METHODS = ["sslae", "slae_matched", "xgboost", "mlp"]


def figures(*grids, reference=(), **options):
    def frame(rows):
        return pa.Table.from_pylist(rows, SCHEMA).to_pandas()

    ours = frame([row for grid in reference for row in grid]) if reference else None
    rows = frame([row for grid in grids for row in grid])
    evidence = Evidence(Path(), rows, AUPRC, reference=ours, **options)
    said = [(a.verdict, re.findall(r"[\d.]*\d", a.reason)) for a in answers(evidence)]
    return said, evidence.headline.scores.to_csv()


@st.composite
def studies_with_strays(draw):
    """A complete grid, and any part of one more dataset, budget or method but the whole."""
    axes = [
        METHODS[: draw(st.integers(1, 4))],
        [*"abcd"][: draw(st.integers(1, 4))],
        [50, 100, 200][: draw(st.integers(1, 3))],
    ]
    study = [runs(m, noise(0.6, i), *axes[1:], range(i % 3 + 1)) for i, m in enumerate(axes[0])]
    axis = draw(st.integers(0, 2))
    axes[axis] = [draw(st.sampled_from([["catboost", "blend"], "0z", [10, 500]][axis]))]
    cells = [*product(*axes)]
    part = draw(st.lists(st.sampled_from(cells), unique=True, max_size=len(cells) - 1))
    return study, [runs(m, 0.99, [d], [b], range(4), day=1) for m, d, b in part]


@settings(max_examples=12)
@given(studies_with_strays(), st.booleans())
def test_runs_that_cover_less_than_the_rest_change_nothing(drawn, with_reference):
    study, strays = drawn
    everywhere = [*"abcd0z"], [10, 50, 100, 200, 500]
    reference = [runs("lightgbm", noise(0.6), *everywhere, day=-1)] * with_reference
    assert figures(*study, *strays, reference=reference) == figures(*study, reference=reference)


def test_no_later_slice_with_a_gap_changes_the_grid():
    random = np.random.default_rng(0)
    for _ in range(500):
        shape, axis = random.integers(1, 6, 3), random.integers(3)
        extra = (
            random.random([1 if i == axis else n for i, n in enumerate(shape)]) < random.random()
        )
        extra.flat[random.integers(extra.size)] = False
        covered = np.concatenate([np.ones(shape, bool), extra], axis)
        started = np.concatenate([random.random(shape), 1 + random.random(extra.shape)], axis)
        assert np.array_equal(main_grid(covered, started).mask, started < 1)


def test_a_trial_at_other_budgets_leaves_both_of_ones_methods_in_the_table():
    everywhere = "abcdef", (50, 100, 200, 350, 500)
    reference = [runs(m, noise(0.6, i), *everywhere, day=-1) for i, m in enumerate(METHODS)]
    study = [runs(name, noise(0.7), "abcdef", (50, 200)) for name in ("mine", "my_network")]
    trial = runs("mine", 0.997, "a", (100, 350, 500), day=1)
    before = figures(*study, reference=reference)
    assert figures(*study, trial, reference=reference) == before
    assert "my_network" in before[1]


def test_many_variants_on_a_few_datasets_do_not_outvote_their_method():
    study = runs("sslae", noise(0.6), "abcd")
    variants = [runs("sslae", 0.9, "ab", variant=f"dropout=0.{n}", day=1) for n in range(1, 8)]
    assert figures(study, *variants) == figures(study)


@pytest.mark.parametrize("protocol", ["paper", "strict"])
def test_the_study_of_conditions_changes_nothing(protocol):
    study = [runs(m, noise(0.6), "ab", protocol=protocol) for m in METHODS[:2]]
    conditions = [
        runs(m, 0.9, data, [100], protocol="strict", variant=variant, day=1)
        for m in METHODS[:2]
        for variant, data in (("", "cdefghijklm"), ("protocol.label_noise=0.1", "bcdefghijklm"))
    ]
    assert figures(*study, *conditions) == figures(*study)


def test_a_moved_table_counts_once(tmp_path):
    study = (
        runs("x", noise(0.6), ["a.csv"], seeds=range(3)),
        runs("y", 0.59, ["a.csv"], seeds=range(3)),
    )
    moved = [[row | {"data": "new/a.csv"} for row in grid] for grid in study]
    assert figures(*study, *moved) == figures(*study)
    [notice] = notices(evidence_of(tmp_path, *study, *moved))
    assert notice.startswith("new/a.csv is a copy of a.csv")


def test_listed_methods_meet_on_what_they_share(tmp_path):
    easy = {"a": 0.9, "b": 0.3}
    grids = (
        runs("whole", lambda d, b, s: easy[d]),
        runs("half", 0.8, "a", day=1),
        runs("half", None, "b", status="failed", error="boom"),
    )
    column = "macro AUPRC × 100"
    table = tables_of(leaderboard(evidence_of(tmp_path, *grids)))["leaderboard"]
    assert table[column].to_dict() == {"whole": 60}
    assert "Left out for lack of these runs: half." in table.attrs["note"]
    table = tables_of(leaderboard(evidence_of(tmp_path, methods=["half", "whole"])))["leaderboard"]
    assert table[column].to_dict() == {"whole": 90, "half": 80}
    assert "failed: half (4 runs)" in table.attrs["note"]
