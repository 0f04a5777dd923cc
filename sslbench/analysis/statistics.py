"""The tests behind the report's claims."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special  # `scipy.stats` alone would take a second to import

ROPE = 0.01  # the region of practical equivalence, on the metric's own scale
ALPHA = 0.05
POSTERIOR_SAMPLES = 10_000
FIRST_SAMPLES = 1_000  # if all of these agree, more would hardly change a probability by 0.003


class Estimate(NamedTuple):
    """A mean with its 95% interval. The margin is NaN if there is too little to tell it from."""

    mean: float = np.nan
    margin: float = np.nan

    @property
    def low(self) -> float:
        return self.mean - self.margin

    @property
    def high(self) -> float:
        return self.mean + self.margin

    @property
    def sign(self) -> int:
        """1 or -1 if the interval excludes zero, else 0."""
        return int(round(self.low, 12) > 0) - int(round(self.high, 12) < 0)


def mean_estimate(values: np.ndarray, families: np.ndarray) -> Estimate:
    """Student's interval, with a standard error that takes each family as one observation."""
    if not len(values):
        return Estimate()
    mean = float(values.mean())
    residuals = np.bincount(np.unique(families, return_inverse=True)[1], values - mean)
    if (n := len(residuals)) < 2:
        return Estimate(mean)
    error = np.sqrt(n / (n - 1) * residuals @ residuals) / len(values)
    return Estimate(mean, float(special.stdtrit(n - 1, 1 - ALPHA / 2) * error))


class Verdict(NamedTuple):
    better: float
    equivalent: float
    worse: float


def signed_rank_test(leads: np.ndarray) -> Verdict:
    """The Bayesian signed-rank test of Benavoli et al. (2014), on paired differences.

    baycomp loops over its samples, about a second a test. Here they are two matrix products.
    """
    return _signed_rank_test(tuple(leads)) if len(leads) > 1 else Verdict(np.nan, np.nan, np.nan)


@lru_cache(maxsize=512)  # the paper's tables ask for each test twice
def _signed_rank_test(leads: tuple[float, ...]) -> Verdict:
    observed = np.append(0, leads)  # the prior is one pseudo-observation of no difference
    sums = np.add.outer(observed, observed)
    beyond = [np.heaviside(side - 2 * ROPE, 0.5).astype("f4") for side in (sums, -sums)]
    for samples in (FIRST_SAMPLES, POSTERIOR_SAMPLES):
        weights = _dirichlet_weights(len(leads))[:samples]
        better, worse = (np.einsum("sn,sn->s", weights @ side, weights) for side in beyond)
        likeliest = np.argmax([better, 1 - better - worse, worse], axis=0)
        if (likeliest == likeliest[0]).all():
            break
    return Verdict(*np.bincount(likeliest, minlength=3) / samples)


@lru_cache(maxsize=8)
def _dirichlet_weights(observations: int) -> np.ndarray:
    strengths = np.append(0.5, np.ones(observations))
    return np.random.default_rng(0).dirichlet(strengths, POSTERIOR_SAMPLES).astype("f4")


def wins_ties_losses(leads: np.ndarray) -> tuple[int, int, int]:
    leads = leads.round(12)
    return int(sum(leads > ROPE)), int(sum(abs(leads) <= ROPE)), int(sum(leads < -ROPE))


def friedman_p(ranks: pd.DataFrame) -> float:
    """Friedman's test on datasets × methods. Unlike SciPy's, it takes two methods as well."""
    methods = ranks.shape[1]
    centred = ranks.to_numpy() - (methods + 1) / 2
    if not centred.any():
        return 1.0
    statistic = (methods - 1) * np.sum(centred.sum(axis=0) ** 2) / np.sum(centred**2)
    return float(special.chdtrc(methods - 1, statistic))


def critical_difference(methods: int, datasets: int) -> float:
    """The smallest gap in mean rank that Nemenyi's test calls significant."""
    # The distribution of the range of `methods` normal values, by integration over the largest.
    largest, ranges = np.linspace(-6, 8, 141), np.linspace(2, 9, 701)
    within = special.ndtr(largest) - special.ndtr(largest - ranges[:, None])
    density = methods * np.exp(-(largest**2) / 2) / np.sqrt(2 * np.pi) * within ** (methods - 1)
    quantile = np.interp(1 - ALPHA, np.trapezoid(density, largest), ranges)
    return float(quantile * np.sqrt(methods * (methods + 1) / (12 * datasets)))


def cliques(sorted_ranks: np.ndarray, difference: float) -> list[tuple[int, int]]:
    """First and last position of each longest stretch of methods that cannot be told apart."""
    ends = np.searchsorted(sorted_ranks, sorted_ranks + difference) - 1
    return [
        (start, int(end))
        for start, end in enumerate(ends)
        if end > start and (start == 0 or end > ends[start - 1])
    ]


def holm(p_values: pd.Series) -> pd.Series:
    """P-values adjusted for having looked at all of them."""
    from statsmodels.stats.multitest import multipletests

    known = p_values.dropna()
    adjusted = multipletests(known, method="holm")[1] if len(known) else []
    return pd.Series(adjusted, known.index, float).reindex(p_values.index)


def kendall_tau(first: np.ndarray, second: np.ndarray) -> float:
    one, other = (np.sign(np.subtract.outer(values, values)).ravel() for values in (first, second))
    return float(one @ other / (np.sqrt((one @ one) * (other @ other)) or 1))
