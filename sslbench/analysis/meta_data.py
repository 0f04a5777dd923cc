"""The datasets of a meta-analysis, and how well its model predicts those that it has not seen."""

from dataclasses import dataclass

import pandas as pd

from sslbench.analysis.datasets import families
from sslbench.analysis.evidence import Evidence
from sslbench.analysis.metafeatures import PAPER_SIX
from sslbench.analysis.statistics import mean_estimate

MIN_FAMILIES = 15


@dataclass
class MetaData:
    """Metafeatures and Performance Areas of the same datasets."""

    features: pd.DataFrame
    areas: pd.Series

    def __bool__(self) -> bool:
        return is_enough(self.areas) and self.wins.iloc[:, 0].nunique() > 1

    @property
    def wins(self) -> pd.DataFrame:
        return (self.areas > 0).to_frame()

    @property
    def families(self) -> pd.Series:
        return families(self.areas.index)


def is_enough(areas: pd.Series | pd.DataFrame) -> bool:
    return families(areas.index).nunique() >= MIN_FAMILIES


def meta_data(evidence: Evidence, areas: pd.Series) -> MetaData:
    """Metafeatures take seconds for each dataset, so they are measured only if they can be used."""
    features = evidence.datasets.metafeatures(areas.index if is_enough(areas) else [])
    return MetaData(features, areas[features.index])


def held_out_accuracies(data: MetaData) -> pd.DataFrame:
    """In percent for each predictor, with its `gain` over guessing and that gain's `margin`."""
    from sslbench.analysis import meta_model  # scikit-learn is slow to import

    won = data.areas > 0
    guess = pd.Series(won.mean() > 0.5, won.index)
    six = data.features[list(PAPER_SIX)]
    ours = "our selection, made anew in each fold"
    predictions = {
        "always the commoner outcome": guess,
        "the paper's six": meta_model.held_out_predictions(six, won, data.families, False),
        ours: meta_model.held_out_predictions(data.features, won, data.families, True),
    }
    right = pd.DataFrame(predictions).eq(won, axis=0) * 100
    gains = right.sub(right.iloc[:, 0], axis=0)
    margins = [mean_estimate(gains[n].to_numpy(), data.families.to_numpy()).margin for n in gains]
    balanced = right.groupby(won).mean().mean()
    columns = {"accuracy": right.mean(), "balanced": balanced, "gain": gains.mean()}
    return pd.DataFrame(columns | {"margin": margins})
