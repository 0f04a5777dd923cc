"""From no labels to a decision: `--next`, `--accept`, the verdict and the warnings."""

import re

import numpy as np
import pandas as pd
import pytest

from sslbench import SemiSupervisedClassifier
from sslbench.errors import UserError
from tests.labeling.customers import as_typed, customers, save

FRAME, TRUTH = customers(400, 0)


def words(printed):
    return " ".join(printed.split())


def answer(path, truth, target="label", **style):
    """Types the classes that were asked for, and returns the file as the user left it."""
    rows = as_typed(path, **style)
    asked = rows["label_next"] != ""
    rows.loc[asked, target] = truth[asked]
    rows.to_csv(path, index=False, **style)
    return rows


@pytest.mark.parametrize("frame", [FRAME, FRAME.drop(columns="label")])
def test_rounds_lead_from_no_label_to_the_classes(tmp_path, predict, frame):
    path, asked = save(tmp_path, frame), set()
    for _ in range(3):
        printed = predict(path, "--next", 10)
        path = path.with_suffix(".predicted.csv")
        rows = answer(path, TRUTH)
        numbers = rows["label_next"][rows["label_next"] != ""]
        assert sorted(numbers.astype(int)) == list(range(1, 11)) and asked.isdisjoint(numbers.index)
        asked.update(numbers.index)
    assert rows["label_source"].value_counts().to_dict() == {"": 370, "chosen": 24, "random": 6}
    assert list(rows)[:8] == [*FRAME, "label_next", "label_source"] and rows.shape[1] == 12
    assert (rows["prediction"] == TRUTH).mean() > 0.95
    assert "Cross-validated on 4 labelled rows" in printed and "Warning" not in printed
    assert len(printed.splitlines()) <= 24


def test_a_file_without_a_header_takes_the_same_command_in_every_round(tmp_path, predict):
    path = save(tmp_path, FRAME.to_csv(index=False, header=False, sep=";"))
    for _ in range(3):
        predict(path, "--next", 10, "--no-header", "--target", "last")
        path = path.with_suffix(".predicted.csv")
        rows = answer(path, TRUTH, "6", sep=";")
    assert rows.shape == (400, 12) and (rows["prediction"] == TRUTH).mean() > 0.95


def test_python_asks_for_the_rows_that_the_command_does(tmp_path, predict):
    frame = FRAME[["income", "visits"]].astype(float)
    model = SemiSupervisedClassifier("linear", config_dir=tmp_path / "my_conf")
    for n_labeled in (0, 1, 30):
        y = np.where(np.arange(400) < n_labeled, TRUTH, "")
        predict(save(tmp_path, frame.assign(label=y)), "--next", 12)
        numbers = pd.read_csv(tmp_path / "table.predicted.csv")["label_next"].dropna()
        found = model.label_next(frame, y if n_labeled else None, 12)
        assert found.tolist() == numbers.sort_values().index.tolist()
    assert not [name for name in vars(model) if name.endswith("_")]


def test_estimates_come_from_the_random_rows(tmp_path, predict):
    rng = np.random.default_rng(0)
    x = rng.normal(size=3000)
    truth = np.where(x + rng.normal(0, 0.3, 3000) > 0, "yes", "no")
    source = np.where(np.arange(3000) < 100, "Random", np.where(abs(x) < 0.15, "chosen", ""))
    frame = pd.DataFrame({"x": x, "label": np.where(source != "", truth, "")})
    printed = predict(save(tmp_path, frame.assign(label_source=source)))
    out = as_typed(tmp_path / "table.predicted.csv")
    is_right = out["prediction"] == truth
    assert is_right[source != ""].mean() < 0.7
    assert f"Accuracy: {is_right[:100].sum()}/100 = " in printed
    assert out["label_source"].tolist() == np.char.lower(source).tolist()
    positive, is_yes, fresh = out["probability_yes"].astype(float), truth == "yes", source == ""
    expected = is_yes[~fresh].sum() + (positive[fresh] + (is_yes - positive)[:100].mean()).sum()
    low, high = re.search(r"\nyes +[\d,]+ \((\S+) to (\S+)\)", printed.replace(",", "")).groups()
    assert (int(low) + int(high)) / 2 == pytest.approx(expected, abs=1)
    assert "keep its column 'label_source'" in words(predict(save(tmp_path, frame)))

    own = np.where(source == "chosen", "", source)
    printed = words(predict(save(tmp_path, frame.assign(label_source=own))))
    assert f"leave out {np.sum(source == 'chosen')} rows that you picked" in printed


def test_a_model_no_better_than_guessing_is_called_so(tmp_path, predict):
    frame = FRAME.assign(label=np.where(np.arange(400) % 5, "no", "yes"))
    frame.loc[300:, "label"] = ""
    printed = predict(save(tmp_path, frame))
    assert "beat always guessing 'no'? No.\n" in printed and "Guessing gets 80%" in printed
    assert "? Yes.\n" in predict(save(tmp_path, customers()[0]))


def test_accept_marks_the_surest_unlabelled_rows_or_asks_for_more_labels(tmp_path, predict):
    frame, truth = customers(600, 200)
    frame["income"] = frame["income"].astype(float) + np.random.default_rng(0).normal(0, 900, 600)
    printed = predict(save(tmp_path, frame), "--accept", "90%")
    out = pd.read_csv(tmp_path / "table.predicted.csv")
    taken, left = out[out["accepted"]], out[200:][~out["accepted"][200:]]
    assert f"{len(taken)} of 400 predictions" in printed and taken.index.min() >= 200
    assert (taken["prediction"] == truth[taken.index]).mean() >= 0.9
    assert taken["confidence"].min() >= left["confidence"].max()
    assert "an earlier run: 'prediction'" in predict(tmp_path / "table.predicted.csv")
    assert "accepted" not in as_typed(tmp_path / "table.predicted.predicted.csv")

    printed = predict(save(tmp_path, customers(600, 20)[0]), "--accept", 0.9)
    assert re.search(r"none yet.* about \d+ more labels", printed)
    assert not pd.read_csv(tmp_path / "table.predicted.csv")["accepted"].any()


def test_the_users_own_columns_of_the_new_names_survive(tmp_path, predict):
    frame = customers()[0].assign(label_source=["expert", "crowd"] * 60)
    predict(save(tmp_path, frame))
    edited = as_typed(tmp_path / "table.predicted.csv").assign(accepted=["True", "False"] * 60)
    predict(save(tmp_path, edited), "--accept", 0.8, "--next", 5)
    predict(tmp_path / "table.predicted.csv", "--accept", 0.8, "--next", 5)
    out = as_typed(tmp_path / "table.predicted.predicted.csv")
    pd.testing.assert_frame_equal(out.iloc[:, :8], edited[[*frame, "accepted"]])
    assert out.shape[1] == 15 and out.columns[8:].str.startswith("sslbench_").all()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"joined": "2025-06-01"}, "'joined' lies past the labelled rows. Label some recent rows"),
        ({"income": FRAME["income"].astype(float) * 100}, "'income' is on another scale"),
        (
            {"income": FRAME["income"].mask(FRAME.index % 2 == 0, "")},
            "'income' is more often blank",
        ),
        ({"city": FRAME["city"].replace(["Oslo", "Zürich"], "Lima")}, "'city' has values that no"),
        ({"city": "Oslo"}, "They differ in 'city'. So the estimates may not hold there"),
    ],
)
def test_a_warning_names_its_cause(tmp_path, predict, change, cause):
    known = save(tmp_path, customers(200, 150, seed=1)[0])
    new = save(tmp_path, FRAME.assign(**change), "new.csv")
    printed = words(predict(known, "--apply", new, "--accept", 0.8))
    assert cause in printed and printed.count("Warning") == 1 and "Hand-picked" not in printed
    assert ("none, because of this warning" in printed) == ("differ in" not in cause)


def test_repeated_rows_neither_flatter_nor_warn(tmp_path, predict):
    (tmp_path / "my_conf/method/forest.yaml").write_text(
        "_target_: sklearn.ensemble.ExtraTreesClassifier\nn_estimators: 10\n"
    )
    rng = np.random.default_rng(0)
    once = pd.DataFrame(rng.normal(size=(400, 4)), columns=[*"pqrs"])
    once["label"] = np.where(once.index < 100, rng.choice(["no", "yes"], 400), "")
    printed = predict(save(tmp_path, pd.concat([once, once])), "--method", "forest")
    assert int(re.search(r"Accuracy: (\d+)/200", printed)[1]) < 125 and "Warning" not in printed


def test_many_classes_fit_a_screen(tmp_path, predict):
    labels = np.arange(600) % 30
    frame = pd.DataFrame({"x": labels + np.random.default_rng(0).normal(size=600) / 10})
    frame["label"] = [f"c{label}" for label in labels[:300]] + [""] * 300
    printed = predict(save(tmp_path, frame))
    assert len(printed.splitlines()) <= 26


@pytest.mark.parametrize(
    ("frame", "more", "message"),
    [
        (FRAME, ["--next", 0], "Ask for 1 to 1,000 rows"),
        (FRAME.assign(label=TRUTH), ["--next", 5], "Every row of table.csv is labelled"),
        (FRAME.rename(columns={"label": "labels"}), ["--next", 5], "Did you mean 'labels'"),
        (FRAME, [], "add --next 25"),
    ],
)
def test_a_round_that_cannot_be_is_refused(tmp_path, predict, frame, more, message):
    with pytest.raises(UserError, match=message):
        predict(save(tmp_path, frame), *more)
    assert not (tmp_path / "table.predicted.csv").exists()


@pytest.mark.parametrize("more", [["--accept", 95], ["--accept", 1], ["--next", 5, "--apply", "x"]])
def test_wrong_options_are_refused(tmp_path, predict, capsys, more):
    with pytest.raises(SystemExit):
        predict(save(tmp_path, FRAME), *more)
    assert f"error: {'argument ' * (len(more) == 2)}{more[0]}" in capsys.readouterr().err
