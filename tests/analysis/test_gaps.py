import numpy as np
import pytest
from scipy import stats

from sslbench.analysis.document import Advice
from sslbench.analysis.sections.gaps import ROWS, STEPS, WHOLE, sslaes_lead, validation_labels
from tests.analysis.made_up import evidence_of, runs, tables_of

NAMES = [f"d{number}" for number in range(40)]


def test_the_lead_splits_into_steps_and_rows_with_the_usual_intervals(tmp_path):
    gains = dict(zip(NAMES, np.random.default_rng(0).normal(0, 0.02, 40), strict=True))
    evidence = evidence_of(
        tmp_path,
        runs("slae", 0.5, NAMES),
        runs("slae_matched", 0.53, NAMES),
        runs("sslae", lambda data, *_: 0.53 + gains[data], NAMES),
        runs("sslae", 0.9, ["only here"]),
    )
    table = tables_of(sslaes_lead(evidence))["lead_of_sslae"].filter(like=": 50")
    points = 100 * np.array([*gains.values()])
    margin = stats.t.ppf(0.975, 39) * stats.sem(points)
    np.testing.assert_allclose(table.loc[STEPS], [3, 0], atol=1e-9)
    np.testing.assert_allclose(table.loc[ROWS], [points.mean(), margin])
    np.testing.assert_allclose(table.loc[WHOLE], [points.mean() + 3, margin])


def test_relatives_count_as_one_observation(tmp_path):
    related = [f"mfeat_{name}" for name in ("factors", "fourier", "karhunen", "pixel")]
    gains = dict.fromkeys(related, 0.05) | {"car": 0.04}
    grids = [runs(name, 0.5, gains) for name in ("slae", "slae_matched")]
    evidence = evidence_of(tmp_path, *grids, runs("sslae", lambda d, *_: 0.5 + gains[d], gains))
    margin = tables_of(sslaes_lead(evidence))["lead_of_sslae"].loc[ROWS].iloc[1]
    assert margin > 5 * stats.t.ppf(0.975, 4) * stats.sem([5, 5, 5, 5, 4])


@pytest.mark.parametrize(("metric", "lead"), [("auprc_macro", 10), ("log_loss", -0.1)])
def test_the_protocols_meet_on_shared_runs_of_methods_that_validate(tmp_path, metric, lead):
    evidence = evidence_of(
        tmp_path,
        runs("net", lambda _, __, seed: 0.7 if seed < 2 else 0.1, seeds=range(3), n_val=300),
        runs("net", 0.6, protocol="strict", n_val=10),
        *(runs("tree", 0.8, protocol=protocol, n_val=0) for protocol in ("paper", "strict")),
        metric=metric,
    )
    table = tables_of(validation_labels(evidence))["paper_against_strict"]
    assert table.iloc[:, 0].to_dict() == pytest.approx({"net": lead})


@pytest.mark.parametrize("section", [sslaes_lead, validation_labels])
def test_without_the_runs_it_says_what_to_run(tmp_path, section):
    [advice] = section(evidence_of(tmp_path, runs("sslae", 0.5))).blocks
    assert isinstance(advice, Advice)
