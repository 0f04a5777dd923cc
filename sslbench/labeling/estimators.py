"""The benchmark's methods as scikit-learn classifiers."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from copy import copy
from functools import cache
from numbers import Integral
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
import yaml
from numpy.typing import ArrayLike
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import accuracy_score
from sklearn.utils import Tags, check_consistent_length, check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from sslbench.data.files.classes import is_unlabeled
from sslbench.data.files.columns import contents_of
from sslbench.data.files.limits import check_size
from sslbench.data.files.options import MISSING_LABELS
from sslbench.data.files.text import listed
from sslbench.data.groups import find_groups
from sslbench.data.table import UNLABELED, Table
from sslbench.errors import UserError, suggestion
from sslbench.labeling.frames import FrameReader
from sslbench.labeling.labeler import Labeler, fit_labelers
from sslbench.labeling.next_rows import check_next, next_rows
from sslbench.methods.configs import MethodConfigs
from sslbench.methods.spec import NEEDS, MethodSpec
from sslbench.paths import CONF_DIR

Seed = int | np.random.RandomState | None
Marks = Sequence[str | int] | None

_built_in_configs = cache(MethodConfigs.standalone)
_SSLAE = yaml.safe_load((CONF_DIR / "method/sslae.yaml").read_bytes())


class _MethodClassifier(ClassifierMixin, BaseEstimator, ABC):
    unlabeled: Marks
    text_model: str | None
    random_state: Seed

    @abstractmethod
    def _method(self) -> MethodSpec: ...

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from all rows of `X`. In `y`, an unlabelled row has -1, None or NaN."""
        table, reader, classes = self._read(X, y)
        if len(classes) < 2:
            raise UserError(_too_few_classes(classes, table.labels != UNLABELED))
        self.labeler_ = self._fitted(table, self._seed())
        self.classes_, self.reader_, self.left_out_ = classes, reader, reader.left_out
        return self

    def label_next(self, X: ArrayLike, y: ArrayLike | None = None, n: int = 25) -> np.ndarray:
        """The positions of the `n` rows to label next, as `predict --next` finds them.

        It needs no label yet and no call of `fit`, and leaves this classifier as it is.
        """
        table, _, classes = copy(self)._read(X, np.full(np.shape(X)[0], None) if y is None else y)
        check_next(table, n)
        seed = self._seed()
        model = self._fitted(table, seed).predict_proba if len(classes) > 1 else None
        return next_rows(table, model, n, seed).rows

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """A column for each of `classes_`."""
        check_is_fitted(self, "labeler_")
        return self.labeler_.predict_proba(self.reader_.read(self._frame(X, reset=False)))

    def predict(self, X: ArrayLike) -> np.ndarray:
        best = self.predict_proba(X).argmax(1)
        return self.classes_[best]

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Accuracy on the labelled rows, so that a search's folds may hold unlabelled rows."""
        known, values = _known_labels(y, self.unlabeled)
        if not known.any():
            return np.nan
        weights = None if sample_weight is None else np.asarray(sample_weight)[known]
        return accuracy_score(values, self.predict(X)[known], sample_weight=weights)

    def _read(self, X: ArrayLike, y: ArrayLike) -> tuple[Table, FrameReader, np.ndarray]:
        frame = self._frame(X, reset=True)
        if y is None:
            raise UserError(
                f"{type(self).__name__} requires y to be passed, but the target y is None."
            )
        known, values = _known_labels(y, self.unlabeled)
        check_consistent_length(frame, known)
        classes, codes = np.unique(values, return_inverse=True)
        labels = np.full(len(frame), UNLABELED)
        labels[known] = codes
        reader = FrameReader(frame)
        features, contents = (
            reader.read(frame),
            contents_of(reader.columns.values(), self.text_model),
        )
        groups = find_groups(features, {}).numbers
        table = Table(
            "X", features, labels, tuple(map(str, classes)), groups=groups, contents=contents
        )
        return table, reader, classes

    def _fitted(self, table: Table, seed: int) -> Labeler:
        return fit_labelers(table, self._method(), [np.arange(0)], seed)[0]

    def _seed(self) -> int:
        seed = self.random_state
        if isinstance(seed, Integral):
            return int(seed)
        # None must not draw from NumPy's global generator.
        source = np.random.RandomState() if seed is None else check_random_state(seed)
        return int(source.randint(2**31 - 1))

    def _frame(self, X: ArrayLike, reset: bool) -> pd.DataFrame:
        if isinstance(X, pd.DataFrame) and not X.empty:
            frame = validate_data(self, X, reset=reset, skip_check_array=True)
        else:
            array = validate_data(
                self, X, reset=reset, dtype=None, accept_sparse=True, ensure_all_finite=False
            )
            if issparse(array):  # every method takes dense rows
                check_size(Path("X"), *array.shape)
                array = array.toarray()
            frame = pd.DataFrame(array)
        return frame.infer_objects()

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.sparse = True
        # On scikit-learn's two-column test table, SSLAE's layers have only two units each.
        tags.classifier_tags.poor_score = True
        return tags


class SemiSupervisedClassifier(_MethodClassifier):
    """Any method of the benchmark, by name.

    Parameters
    ----------
    method : a file of `conf/method/`, such as "vime_semi" or "catboost_self_training".
    settings : changes to that file, such as `{"epochs": 50}` or `{"estimator.depth": 4}`.
    config_dir : a folder with your own `method/<name>.yaml`.
    unlabeled : what marks an unlabelled row besides None, NaN and "". By default -1, and text
        such as "NA". With `[]`, nothing else does.
    text_model : a sentence-embedding model for columns of text, by its name on the Hugging Face
        hub or its folder. None encodes text by its n-grams.
    random_state : decides the validation rows and all of the method's randomness.

    Attributes
    ----------
    classes_ : the labels seen in `y`, without the marks of unlabelled rows.
    left_out_ : for each column that was not learnt from, the reason.
    """

    def __init__(
        self,
        method: str = "blend",
        *,
        settings: Mapping[str, Any] | None = None,
        config_dir: str | Path | None = None,
        unlabeled: Marks = None,
        text_model: str | None = None,
        random_state: Seed = 0,
    ) -> None:
        self.method = method
        self.settings = settings
        self.config_dir = config_dir
        self.unlabeled = unlabeled
        self.text_model = text_model
        self.random_state = random_state

    def _method(self) -> MethodSpec:
        configs = (
            MethodConfigs.standalone(self.config_dir) if self.config_dir else _built_in_configs()
        )
        return _with_settings(configs, self.method, self.settings or {})


class SSLAEClassifier(_MethodClassifier):
    """The semi-supervised autoencoder, with the paper's settings as its defaults.

    Parameters
    ----------
    reconstruction_weight : λ, the share of the loss that comes from reconstructing the rows.
    latent_size : None takes the TwoNN estimate of the labelled rows' intrinsic dimension.
    dropout, learning_rate, weight_decay, batch_size, epochs : of the network and of Adam.
    patience : epochs without progress on the validation rows, a fifth of the labelled ones.
    unlabeled, text_model : as in `SemiSupervisedClassifier`.
    random_state : decides the validation rows, the initial weights and the batches.

    Attributes
    ----------
    classes_, left_out_ : as in `SemiSupervisedClassifier`.
    """

    def __init__(
        self,
        reconstruction_weight: float = _SSLAE["reconstruction_weight"],
        *,
        latent_size: int | None = _SSLAE["latent_size"],
        dropout: float = _SSLAE["dropout"],
        learning_rate: float = _SSLAE["learning_rate"],
        weight_decay: float = _SSLAE["weight_decay"],
        batch_size: int = _SSLAE["batch_size"],
        epochs: int = _SSLAE["epochs"],
        patience: int = _SSLAE["patience"],
        unlabeled: Marks = None,
        text_model: str | None = None,
        random_state: Seed = 0,
    ) -> None:
        self.reconstruction_weight = reconstruction_weight
        self.latent_size = latent_size
        self.dropout = dropout
        self.learning_rate = learning_rate
        self.weight_decay = weight_decay
        self.batch_size = batch_size
        self.epochs = epochs
        self.patience = patience
        self.unlabeled = unlabeled
        self.text_model = text_model
        self.random_state = random_state

    def _method(self) -> MethodSpec:
        settings = self.get_params()
        del settings["random_state"], settings["unlabeled"], settings["text_model"]
        return _with_settings(_built_in_configs(), "sslae", settings)


def _with_settings(configs: MethodConfigs, name: str, settings: Mapping[str, Any]) -> MethodSpec:
    method = configs.method(name)
    # A library's class takes more settings than its YAML file lists, and checks them itself.
    if method.is_built_in:
        for key in settings:
            if key.split(".")[0] not in (*method.config, *NEEDS):
                raise UserError(f"{name} has no setting '{key}'.{suggestion(key, method.config)}")
    # A search passes NumPy scalars, which a config cannot hold.
    plain = {key: v.item() if isinstance(v, np.generic) else v for key, v in settings.items()}
    return configs.method(name, method.changed(plain).config)


def _known_labels(y: ArrayLike, marks: Marks) -> tuple[np.ndarray, np.ndarray]:
    """Which rows are labelled, and their labels."""
    # As one array of text, NumPy would turn the None and NaN of a list into classes.
    if isinstance(y, list | tuple) or isinstance(
        getattr(y, "dtype", None), pd.api.extensions.ExtensionDtype
    ):
        y = np.asarray(pd.Series(y, dtype=object).tolist(), dtype=object)
    column = column_or_1d(y, warn=True)
    cells = pd.Series(column)
    given = (UNLABELED, *MISSING_LABELS) if marks is None else np.atleast_1d(marks)
    known = ~is_unlabeled(cells, [str(mark) for mark in given])
    if marks is None and (words := set(cells[~known & ~is_unlabeled(cells, ["-1", "nan"])])):
        warnings.warn(
            f"Rows with {listed(sorted(words))} in y are unlabelled. "
            "To keep a class of that name, set the parameter `unlabeled`.",
            stacklevel=3,
        )
    values = column[known]
    if values.dtype == object:
        kinds = {isinstance(value, str) for value in values}
        if len(kinds) > 1:
            raise UserError("y mixes text and numbers. Only -1, None and NaN mark unlabelled rows.")
        values = values if kinds == {True} else np.array(values.tolist())
    check_classification_targets(values)
    return known, values


def _too_few_classes(classes: np.ndarray, known: np.ndarray) -> str:
    if not len(classes):
        return "y has no labelled rows: every value is -1, None or NaN."
    if known.all():
        return f"y has only one class, {classes[0]}. At least two are needed."
    return (
        f"y has only one class, {classes[0]}, because -1, None and NaN mark unlabelled rows. "
        "If -1 is a class, set unlabeled=[]."
    )
