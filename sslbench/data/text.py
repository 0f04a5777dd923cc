"""From a column of free text to a block of numbers."""

import numpy as np
import pandas as pd
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from sslbench.data.text_vectors import Ngrams, SentenceModel

N_COMPONENTS = 128
BLOCK_VARIANCE = 2.0  # of all components together; a scaled numeric column has 1
FITTED_TEXTS = 5000  # a random sample, where there are more
MAX_CHARACTERS = 2000  # of a cell
TEXTS_AT_ONCE = 10_000


class TextEncoder:
    """Latent semantic analysis of the cells' n-grams, or of a model's embeddings."""

    def __init__(self, cells: pd.Series, model: str | None) -> None:
        codes, texts = _distinct(cells.sample(min(len(cells), FITTED_TEXTS), random_state=0))
        self.vectors = Ngrams(texts) if model is None else SentenceModel(model)
        vectors = self.vectors(texts)
        _, strengths, axes = randomized_svd(vectors, N_COMPONENTS, n_iter=2, random_state=0)
        # Few labels can learn only what many rows share, so the strongest axes count extra.
        self.axes = np.ascontiguousarray(axes.T * np.sqrt(strengths))
        points = normalize(vectors @ self.axes)[codes]
        self.center = points.mean(0)
        self.scale = np.sqrt(BLOCK_VARIANCE / (points.var(0).sum() + 1e-6))

    @property
    def width(self) -> int:
        return self.axes.shape[1]

    def transform(self, cells: pd.Series) -> np.ndarray:
        codes, texts = _distinct(cells)
        points = np.empty((len(texts), self.width), np.float32)
        for start in range(0, len(texts), TEXTS_AT_ONCE):
            part = slice(start, start + TEXTS_AT_ONCE)
            points[part] = (
                normalize(self.vectors(texts[part]) @ self.axes) - self.center
            ) * self.scale
        return points[codes]


def _distinct(cells: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Each cell's position among the distinct texts, and those."""
    codes, texts = pd.factorize(cells)
    return codes, [text[:MAX_CHARACTERS] for text in texts.tolist()]
