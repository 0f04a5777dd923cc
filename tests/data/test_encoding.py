import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, OrdinalEncoder, StandardScaler

from sslbench.data.encoding import MAX_LEVELS, Encoder
from tests.tables import learnable

NUMERIC, NOMINAL = ["x0", "x1", "x2", "constant"], ["c0", "c1"]


def messy_rows():
    frame = learnable(200, numeric=3).features.assign(constant=0.1)
    frame = frame.mask(np.random.default_rng(0).random(frame.shape) < 0.1)
    frame["c0"] = frame["c0"].cat.add_categories("late")
    frame.loc[190:, "c0"] = "late"
    return frame[:150], frame


def oracle(training, rows, scaler, coder):
    columns = make_column_transformer(
        (make_pipeline(SimpleImputer(), scaler), NUMERIC),
        (make_pipeline(SimpleImputer(strategy="most_frequent"), coder), NOMINAL),
        sparse_threshold=0,
    )
    return columns.fit(training).transform(rows)


def test_one_hot_agrees_with_scikit_learn():
    training, rows = messy_rows()
    encoder = Encoder(training, "one_hot")
    expected = oracle(training, rows, StandardScaler(), OneHotEncoder(handle_unknown="ignore"))
    np.testing.assert_allclose(encoder.transform(rows), expected, atol=1e-6)
    assert list(encoder.layout.sources) == [0, 1, 2, 3, 4, 4, 4, 4, 5, 5, 5, 5]


def test_codes_agree_with_scikit_learn():
    training, rows = messy_rows()
    coder = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=4)
    expected = oracle(training, rows, "passthrough", coder)
    np.testing.assert_allclose(Encoder(training, "codes").transform(rows), expected, atol=1e-6)


def test_range_scaling_covers_one_hot_columns():
    training, rows = messy_rows()
    plain = oracle(training, rows, "passthrough", OneHotEncoder(handle_unknown="ignore"))
    expected = MinMaxScaler((-1, 1)).fit(plain[:150]).transform(plain)
    expected[:, 3] = 0  # the constant column is centred
    encoded = Encoder(training, "one_hot", "range").transform(rows)
    np.testing.assert_allclose(encoded, expected, atol=1e-6)


def test_identifiers_go_and_large_nominal_columns_are_capped():
    rows = pd.DataFrame({"id": range(3000), "town": np.arange(3000) // 2}).astype("category")
    assert Encoder(rows, "one_hot").layout.levels == (MAX_LEVELS,)


def test_extreme_and_empty_columns_stay_finite():
    rows = pd.DataFrame({"a": [1, np.inf, 3], "b": np.nan, "c": [1e300, -1e300, 0]})
    for encoding in ("one_hot", "codes"):
        encoded = Encoder(rows, encoding).transform(rows)
        assert np.isfinite(encoded).all()
        assert encoded[1, 0] == encoded[:, 0].mean()
        assert encoded[0, 2] > encoded[2, 2] > encoded[1, 2]


def test_new_rows_are_matched_by_value():
    encoder = Encoder(pd.DataFrame({"c": pd.Categorical(["a", "a", "b"])}), "one_hot")
    new = pd.DataFrame({"c": pd.Categorical(["b", "a"], categories=["z", "b", "a"])})
    assert encoder.transform(new).tolist() == [[0, 1], [1, 0]]
