"""Two ways from texts to vectors: TF-IDF of their n-grams, and a sentence-embedding model."""

from functools import cache
from threading import Lock
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_matrix, hstack
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer

from sslbench.errors import UserError

MAX_NGRAMS = 20_000  # of each of the two kinds
REMEMBERED_TEXTS = 200_000
SEPARATE = r"[\pP+<=>|]|(\p{Han})"  # punctuation goes, and a Chinese character is a word


class Ngrams:
    """TF-IDF of words and pairs of words, beside that of 3 and 4 characters within words."""

    def __init__(self, texts: list[str]) -> None:
        self.kinds = [_Tfidf(*counted) for counted in _count_ngrams(texts)]

    def __call__(self, texts: list[str]) -> csr_matrix:
        pairs = zip(self.kinds, _count_ngrams(texts), strict=True)
        return hstack([kind(*counted) for kind, counted in pairs], "csr")


class _Tfidf:
    """Of the commonest n-grams. `counts` has a column for each of `names`."""

    def __init__(self, counts: csr_matrix, names: pd.Index) -> None:
        n_texts = counts.getnnz(0)
        kept = np.argsort(-n_texts, kind="stable")[:MAX_NGRAMS]
        self.names = names[kept[n_texts[kept] >= min(2, n_texts.max())]]
        self.weights = TfidfTransformer(sublinear_tf=True).fit(self._known(counts, names))

    def __call__(self, counts: csr_matrix, names: pd.Index) -> csr_matrix:
        return self.weights.transform(self._known(counts, names), copy=False)

    def _known(self, counts: csr_matrix, names: pd.Index) -> csr_matrix:
        counts.resize(counts.shape[0], len(names) + 1)  # an empty column, for position -1
        return counts[:, names.get_indexer(self.names)]


def _count_ngrams(texts: list[str]) -> list[tuple[csr_matrix, pd.Index]]:
    """Arrow splits the texts, so that only the distinct words pass through Python."""

    def counted(tokens: pa.Array, rows: np.ndarray) -> tuple[csr_matrix, pd.Index]:
        codes, names = pd.factorize(tokens.to_pandas())
        ones = np.ones(len(rows), np.float32)
        return csr_matrix((ones, (rows, codes)), (len(texts), len(names))), names

    spaced = pc.replace_substring_regex(pa.array(texts, pa.string()), SEPARATE, r" \1 ")
    lists = pc.utf8_split_whitespace(pc.utf8_trim_whitespace(spaced))
    words, rows = lists.flatten(), pc.list_parent_indices(lists).to_numpy()
    in_one_text = rows[:-1] == rows[1:]
    pairs = pc.binary_join_element_wise(words[:-1], words[1:], " ").filter(in_one_text)
    phrases = counted(pa.concat_arrays([words, pairs]), np.r_[rows, rows[1:][in_one_text]])

    counts, names = counted(words, rows)
    letters = CountVectorizer(analyzer="char_wb", ngram_range=(3, 4), dtype=np.float32)
    counts = counts @ letters.fit_transform([name or "\0" for name in names])  # a blank is a word
    return [phrases, (counts, pd.Index(letters.get_feature_names_out()))]


class SentenceModel:
    """Holds only the model's name, so that a pickle stays small."""

    _lock = Lock()

    def __init__(self, name: str) -> None:
        self.name = name

    def __call__(self, texts: list[str]) -> np.ndarray:
        with self._lock:
            # `predict` encodes a table several times, and the model is by far the slowest step.
            model, known = _loaded(self.name)
            if len(known) > REMEMBERED_TEXTS:
                known.clear()
            if new := [text for text in texts if text not in known]:
                vectors = model.encode(new, normalize_embeddings=True, show_progress_bar=False)
                known.update(zip(new, vectors, strict=True))
            return np.array([known[text] for text in texts], np.float32)


@cache
def _loaded(name: str) -> tuple[Any, dict[str, np.ndarray]]:
    """The model, and a store for its embeddings."""
    try:
        from sentence_transformers import SentenceTransformer
    except ImportError:
        raise UserError("A text model needs an extra: pip install 'sslbench[text]'") from None
    try:
        return SentenceTransformer(name, device="cpu"), {}
    except (OSError, ValueError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise UserError(f"Cannot load the text model '{name}': {cause}") from None
