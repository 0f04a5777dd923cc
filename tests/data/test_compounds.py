"""A cell that holds a list or a pair of numbers is learnt from part by part."""

import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import MultiLabelBinarizer

from sslbench import SemiSupervisedClassifier
from sslbench.cli.predict import main
from sslbench.data.files.kinds import Kind, kind_of
from sslbench.data.user_encoding import encoder_of
from tests.labeling.customers import as_typed, read, save

N = 300
RNG = np.random.default_rng(0)
LANGUAGES = ["Python", "C", "C++", "C#", "R", "HTML/CSS", "Visual Basic", "Go", "Rust", "SQL"]
TICKED = [[name for name in LANGUAGES if RNG.random() < 0.35] for _ in range(N)]
HIGH, LOW = RNG.integers(95, 180, N), RNG.integers(55, 99, N)


def encoded(tmp_path, **columns):
    frame = pd.DataFrame(columns).assign(label=np.resize(["a", "b"], N))
    table = read(save(tmp_path, frame)).table
    encoder = encoder_of(table.features, table.contents, "one_hot")
    matrix = encoder.transform(table.features)
    assert matrix.shape[1] == len(encoder.layout.sources)
    return matrix


def as_set(matrix):
    return sorted(map(tuple, matrix.T.tolist()))


LISTS = {
    "semicolons": ";".join,
    "bars": "|".join,
    "commas": ",".join,
    "spaced, in any order and case": lambda x: ", ".join(x[::-1]).upper() if x[1:] else "".join(x),
    "Python": str,
    "braces": lambda x: "{" + ",".join(f'"{item}"' for item in x) + "}",
    "numbered": lambda x: ",".join(str(LANGUAGES.index(item) + 1) for item in x),
}


@pytest.mark.parametrize("way", LISTS)
def test_each_item_of_a_list_gets_a_flag(tmp_path, way):
    found = encoded(tmp_path, skills=[*map(LISTS[way], TICKED)])
    assert as_set(found) == as_set(MultiLabelBinarizer().fit_transform(TICKED))


def test_parquet_s_lists_are_lists(tmp_path):
    frame = pd.DataFrame({"skills": TICKED, "label": np.resize(["a", "b"], N)})
    frame.to_parquet(tmp_path / "t.parquet")
    table = read(tmp_path / "t.parquet").table
    found = encoder_of(table.features, table.contents, "one_hot").transform(table.features)
    assert as_set(found) == as_set(MultiLabelBinarizer().fit_transform(TICKED))


PAIRS = {
    "{}/{}": (HIGH, LOW),
    "{} / {} mmHg": (HIGH, LOW),
    "({}, {})": (LOW / 8, -HIGH / 8),
    "{},{}": (-LOW / 8, HIGH / 8),
    "POINT ({} {})": (-HIGH / 8, LOW / 8),
    "{}'{}\"": (5 + HIGH % 2, LOW % 12),
}


@pytest.mark.parametrize("way", PAIRS)
def test_a_pair_is_encoded_as_its_two_columns_would_be(tmp_path, way):
    first, second = PAIRS[way]
    found = encoded(tmp_path, x=[*map(way.format, first, second)])
    np.testing.assert_allclose(found, encoded(tmp_path, x=first, y=second), atol=1e-6)


def test_what_is_no_pair_is_missing_and_named(tmp_path):
    cells = ["refused", "", "120", *map("{}/{}".format, HIGH[3:], LOW[3:])]
    high, low = (np.r_[[np.nan] * 3, numbers[3:]] for numbers in (HIGH, LOW))
    expected = encoded(tmp_path, x=high, y=low)
    np.testing.assert_allclose(encoded(tmp_path, x=cells), expected, atol=1e-6)
    assert "2 cells such as 'refused'" in "\n".join(read(tmp_path / "table.csv").account())


NEITHER = {
    "name": [f"Family{a % 30}, Given{b % 30}" for a, b in zip(HIGH, LOW, strict=True)],
    "town": [f"Town{a}, {'NY' if a % 2 else 'TX'}" for a in HIGH],
    "answer": np.resize(["Yes, always", "Yes, sometimes", "No", "No, never"], N),
    "answers": [";".join(RNG.choice(["yes", "no"], 4)) for _ in range(N)],
    "case": [f"2019/{n:03}" for n in range(N)],
    "case no": [f"{n}/19" for n in range(N)],
}


@pytest.mark.parametrize("name", NEITHER)
def test_other_cells_with_separators_stay_whole(name):
    assert kind_of(name, pd.Series(NEITHER[name], dtype="str")) is Kind.CATEGORY


def test_another_item_changes_the_checksum(tmp_path):
    frame = pd.DataFrame({"skills": [*map(";".join, TICKED)], "label": np.resize(["a", "b"], N)})
    before = read(save(tmp_path, frame)).table
    frame["skills"] = frame["skills"].str.replace("SQL", "SQL;Go")
    after = read(save(tmp_path, frame)).table
    assert before.features["skills"].cat.codes.equals(after.features["skills"].cat.codes)
    assert before.checksum != after.checksum


def patients():
    truth = np.array(["R" in ticked for ticked in TICKED]) | (HIGH > 160)
    pressure = [*map("{}/{}".format, HIGH, LOW)]
    return pd.DataFrame({"skills": [*map(";".join, TICKED)], "pressure": pressure}), truth


def test_predict_learns_from_both_and_applies_it_to_new_items(tmp_path, capsys):
    frame, truth = patients()
    known = save(tmp_path, frame[:100].assign(label=truth[:100]))
    new = frame[100:].assign(skills=frame["skills"].str.replace(";", ", ") + ", Zig")
    new = save(tmp_path, new, "new.csv")
    main([str(known), "--target", "label", "--apply", str(new), "--method", "random_forest"])
    printed = capsys.readouterr().out
    assert "Lists: 'skills'" in printed and "Pairs of numbers: 'pressure'" in printed
    predicted = as_typed(tmp_path / "new.predicted.csv")["prediction"] == "True"
    assert np.mean(predicted == truth[100:]) > 0.95


def test_the_classifier_predicts_a_single_or_blank_row():
    frame, truth = patients()
    model = SemiSupervisedClassifier("random_forest").fit(frame[:100], truth[:100])
    together = model.predict_proba(frame[100:])
    np.testing.assert_allclose(model.predict_proba(frame[100:101]), together[:1])
    assert np.mean(together.argmax(1) == truth[100:]) > 0.95
    blank = model.predict_proba(pd.DataFrame({"skills": [np.nan], "pressure": [np.nan]}))
    assert blank.sum() == pytest.approx(1)
