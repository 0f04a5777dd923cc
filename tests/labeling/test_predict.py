"""`sslbench predict`, from the file that goes in to the file that comes out."""

import os

import numpy as np
import pandas as pd
import pytest

from sslbench.cli import predict as command
from sslbench.errors import UserError
from tests.labeling.customers import as_typed, customers, save

FRAME, TRUTH = customers()
ADDED = ["prediction", "confidence", "probability_no", "probability_yes"]


def test_every_row_comes_back_as_typed_with_its_true_class(tmp_path, predict):
    frame = FRAME.rename(columns={"label": "Label "})
    frame.loc[50:55, "customer"] = ["007", " NA ", 'say "hi", twice\r\nplease', "1e3", "=1+1", ""]
    path = save(tmp_path, frame)
    before = path.read_bytes()
    printed = predict(path)
    out = as_typed(tmp_path / "table.predicted.csv")
    pd.testing.assert_frame_equal(out.drop(columns=ADDED), frame)
    assert path.read_bytes() == before
    assert (out["prediction"] == TRUTH).mean() > 0.97
    probabilities = out[ADDED[2:]].astype(float)
    assert np.allclose(probabilities.sum(axis=1), 1, atol=1e-5)
    assert (out["confidence"].astype(float) == probabilities.max(axis=1)).all()
    hits = ((out["prediction"] == "yes") & (frame["Label "] == "yes")).sum()
    assert f"{hits}/{(frame['Label '] == 'yes').sum()} = " in printed
    assert "Left out, identifier: 'customer'" in printed and "Warning" not in printed


def test_the_output_is_written_as_the_input_was(tmp_path, predict):
    frame = FRAME.assign(income=FRAME["income"].str.replace(".", ","))
    visits = str(FRAME["visits"].astype(int).sum())
    text = "Report\n" + frame.to_csv(index=False, sep=";") + f"Total;;{visits};;;\n"
    predict(save(tmp_path, text, encoding="cp1252"), "--encoding", "cp1252")
    out = as_typed(tmp_path / "table.predicted.csv", sep=";", encoding="cp1252")
    pd.testing.assert_frame_equal(out[:-1].drop(columns=ADDED), frame)
    assert out["confidence"][:-1].str.fullmatch(r"[01],\d+").all()
    assert out.iloc[-1].tolist() == ["Total", "", visits, *[""] * 7]


@pytest.mark.parametrize("deleted", [[], ["confidence"], ADDED[2:], ADDED[:2]])
def test_a_second_round_learns_only_from_the_users_columns(tmp_path, predict, deleted):
    predict(save(tmp_path, FRAME))
    edited = as_typed(tmp_path / "table.predicted.csv").drop(columns=deleted)
    edited.loc[40:59, "label"] = TRUTH[40:60]
    predict(save(tmp_path, edited, "again.csv"))
    predict(save(tmp_path, edited[FRAME.columns], "clean.csv"))
    again, clean = (as_typed(tmp_path / f"{name}.predicted.csv") for name in ("again", "clean"))
    assert again.iloc[:, -4:].to_numpy().tolist() == clean[ADDED].to_numpy().tolist()
    assert deleted or list(again) == list(clean)


def test_its_own_prediction_is_no_target(tmp_path, predict):
    predict(save(tmp_path, FRAME))
    with pytest.raises(UserError, match="output of an earlier run"):
        predict(tmp_path / "table.predicted.csv", "--target", "prediction")


def test_the_users_columns_of_the_same_names_are_kept(tmp_path, predict):
    own = {"prediction": "rain", "confidence": FRAME["visits"], "probability_of_hail": "0.1"}
    predict(save(tmp_path, FRAME.assign(**own)))
    predict(tmp_path / "table.predicted.csv", "--out", tmp_path / "second.csv")
    out = as_typed(tmp_path / "second.csv")
    assert list(out) == [*FRAME, *own, *(f"sslbench_{name}" for name in ADDED)]
    assert out["confidence"].equals(FRAME["visits"])


def test_only_an_untouched_output_is_replaced(tmp_path, predict):
    path, out = save(tmp_path, FRAME), tmp_path / "table.predicted.csv"
    predict(path)
    first = out.read_bytes()
    predict(save(tmp_path, FRAME.assign(label=TRUTH)))
    assert out.read_bytes() != first
    with pytest.raises(UserError, match="is the input"):
        predict(out, "--out", out)
    out.write_bytes(edited := out.read_bytes().replace(b",no,", b",yes,", 1))
    stranger = save(tmp_path, "precious", "other.csv")
    for more in ([], ["--out", stranger]):
        with pytest.raises(UserError, match="not overwritten"):
            predict(path, *more)
    assert out.read_bytes() == edited and stranger.read_text() == "precious"


def test_an_edit_made_during_the_run_survives(tmp_path, predict, monkeypatch):
    path, out = save(tmp_path, FRAME), tmp_path / "table.predicted.csv"
    predict(path)
    monkeypatch.setattr("sslbench.cli.prediction_report.say", lambda *_: out.write_text("typed"))
    with pytest.raises(UserError, match="not overwritten"):
        predict(path)
    assert out.read_text() == "typed"


def test_apply_matches_columns_by_name(tmp_path, predict):
    path = save(
        tmp_path, FRAME.assign(label=TRUTH, verdict=TRUTH).rename(columns={"visits": "visits_p_a"})
    )
    new, truth = customers(seed=1)
    new = new.drop(columns="label").assign(verdict="", extra="x")
    new["joined"] = pd.to_datetime(new["joined"]).dt.strftime("%d %b %Y")
    new.loc[0, "city"] = "Lima"
    new = new.iloc[:, ::-1].rename(columns=str.upper).rename(columns={"VISITS": "Visits (p.a.)"})
    printed = predict(path, "--apply", save(tmp_path, new, "new.csv"))
    out = as_typed(tmp_path / "new.predicted.csv")
    assert list(out) == [*new, *ADDED] and (out["prediction"] == truth).mean() > 0.97
    assert "Left out, empty in new.csv: 'verdict'" in printed
    abroad = save(tmp_path, new.assign(CITY="Lima"), "new.csv")
    assert "Left out, only new values in new.csv: 'city'" in predict(path, "--apply", abroad)
    with pytest.raises(UserError, match=r"new\.csv lacks 'income'"):
        predict(path, "--apply", save(tmp_path, new.drop(columns="INCOME"), "new.csv"))
    with pytest.raises(UserError, match="'income' holds numbers"):
        predict(path, "--apply", save(tmp_path, new.assign(INCOME="high"), "new.csv"))


def applied(tmp_path, predict, known, new, *more):
    """The probabilities for the rows of `new`, and what was printed."""
    if isinstance(new, str):
        new = save(tmp_path, new, "new.csv")
    out = tmp_path / "out.parquet"
    printed = predict(save(tmp_path, known), "--apply", new, "--out", out, *more)
    return pd.read_parquet(out)["probability_yes"].tolist(), printed


def test_new_rows_have_their_own_decimal_mark(tmp_path, predict):
    weight = (FRAME["income"].astype(float) / 1000).round(2)
    german = FRAME[["label"]].assign(weight=weight).to_csv(index=False, sep=";", decimal=",")
    expected, printed = applied(tmp_path, predict, german, "weight\n3,1230\n5,2040\n")
    assert expected[0] < 0.5 < expected[1] and "Assumed" not in printed
    for more in ([], ["--decimal", "comma"]):
        found, printed = applied(tmp_path, predict, german, "weight,x\n3.123,1\n5.204,2\n", *more)
        assert found == expected and "Assumed decimals" in printed
    large = FRAME[["income", "label"]].replace(r"\.", ",", regex=True).to_csv(index=False, sep=";")
    with pytest.raises(UserError, match="--decimal point or --decimal comma"):
        applied(tmp_path, predict, large, "income,x\n3.123,1\n5.204,2\n")


def test_the_date_order_of_new_rows_is_their_own_or_is_named(tmp_path, predict):
    days = pd.date_range("2024-01-01", periods=120, freq="3D")
    known = pd.DataFrame({"day": days.strftime("%m/%d/%Y"), "label": ["no"] * 60 + ["yes"] * 60})
    found, printed = applied(tmp_path, predict, known, "day\n01/11/2024\n02/11/2024\n")
    assert max(found) < 0.5 and "month-first, as in table.csv. If not, add --dates day" in printed
    found, _ = applied(tmp_path, predict, known, "day\n01/11/2024\n", "--dates", "day-first")
    assert min(found) > 0.5
    found, printed = applied(tmp_path, predict, known, "day\n01/11/2024\n13/11/2024\n")
    assert min(found) > 0.5 and "Assumed" not in printed


def test_percentages_and_booleans_mean_the_same_in_every_form(tmp_path, predict):
    rate = (FRAME["income"].astype(float) // 100).astype(int)
    known = FRAME[["label"]].assign(rate=rate.astype(str) + "%", member=FRAME["city"] == "Oslo")
    expected, _ = applied(tmp_path, predict, known, "rate,member\n26%,True\n55%,False\n")
    pd.DataFrame({"rate": [0.26, 0.55], "member": [1, 0]}).to_excel(tmp_path / "new.xlsx")
    assert applied(tmp_path, predict, known, tmp_path / "new.xlsx")[0] == expected
    found, printed = applied(tmp_path, predict, known, "rate,member\n26,TRUE\n55,FALSE\n")
    assert found == expected and "Took 26 for 26%" in printed


def test_new_rows_without_a_header_may_lack_the_target(tmp_path, predict):
    frame = FRAME[["label", "income", "visits"]]
    known, new = (f.to_csv(index=False, header=False) for f in (frame, frame.iloc[:, 1:]))
    found, _ = applied(tmp_path, predict, known, new, "--no-header", "--target", "1")
    assert ((np.array(found) > 0.5) == (TRUTH == "yes")).mean() > 0.97
    with pytest.raises(UserError, match="needs the columns of table"):
        applied(tmp_path, predict, known, "1,2,3,4\n", "--no-header", "--target", "1")


def test_classes_that_differ_in_letter_case_survive_a_second_round(tmp_path, predict):
    predict(save(tmp_path, FRAME.replace({"label": {"yes": "AA", "no": "aa"}})))
    predict(tmp_path / "table.predicted.csv", "--out", tmp_path / "second.csv")
    out = as_typed(tmp_path / "second.csv")
    assert list(out) == [*FRAME, *ADDED[:2], "probability_AA", "probability_aa"]
    assert ((out["prediction"] == "AA") == (TRUTH == "yes")).mean() > 0.97


def test_a_workbook_keeps_its_types_in_parquet(tmp_path, predict):
    frame = FRAME.astype({"income": float}).assign(mixed=[1, "a"] * 60, some=[2, 2.5, None] * 40)
    frame.to_excel(tmp_path / "t.xlsx", index=False)
    predict(tmp_path / "t.xlsx", "--out", tmp_path / "out.parquet")
    out = pd.read_parquet(tmp_path / "out.parquet")
    pd.testing.assert_frame_equal(out[["income", "some"]], frame[["income", "some"]])
    assert out["mixed"][:2].tolist() == ["1", "a"]


@pytest.mark.skipif(os.name != "posix", reason="needs permission bits")
@pytest.mark.parametrize(
    ("known", "new", "expected"), [(0o600, 0o644, 0o600), (0o644, 0o440, 0o640)]
)
def test_an_output_is_as_private_as_its_inputs(tmp_path, predict, known, new, expected):
    paths = save(tmp_path, FRAME), save(tmp_path, FRAME, "new.csv")
    usual = paths[0].stat().st_mode
    for path, mode in zip(paths, (known, new), strict=True):
        path.chmod(mode)
    for out in (tmp_path / "out.csv", tmp_path / "out.parquet"):
        predict(paths[0], "--apply", paths[1], "--out", out)
        assert out.stat().st_mode & 0o777 == expected & usual


def test_text_stays_text_in_a_spreadsheet_and_on_the_terminal(tmp_path, predict):
    frame = FRAME.replace({"label": {"yes": "=1+1", "no": "-1"}}).rename(
        columns={"city": "\x1b[2J"}
    )
    frame.loc[0, "customer"] = "@SUM(A1)"
    frame.to_parquet(tmp_path / "table.parquet")
    printed = predict(tmp_path / "table.parquet")
    out = as_typed(tmp_path / "table.predicted.csv")
    assert out["customer"][0] == "'@SUM(A1)" and set(out["prediction"]) == {"'=1+1", "-1"}
    assert "\x1b" not in printed
    assert "output of an earlier run" in predict(tmp_path / "table.predicted.csv")
    predict(tmp_path / "table.parquet", "--out", tmp_path / "out.parquet")
    assert pd.read_parquet(tmp_path / "out.parquet")["customer"][0] == "@SUM(A1)"


@pytest.mark.parametrize("labels", [["a", "b"], ["a", "a", "b"], [*"aaabbb", "c"]])
def test_a_class_with_one_labelled_row(tmp_path, predict, labels):
    printed = predict(save(tmp_path, FRAME.assign(label=labels + [""] * (120 - len(labels)))))
    assert "cannot be checked" in printed or f"as mistakes: '{labels[-1]}'" in printed
    assert (pd.read_csv(tmp_path / "table.predicted.csv")[f"probability_{labels[-1]}"] > 0).all()


def test_hand_picked_labels_are_pointed_out(tmp_path, predict):
    picked = np.where((FRAME["city"] == "Oslo") | (FRAME.index % 9 == 0), TRUTH, "")
    printed = predict(save(tmp_path, FRAME.assign(label=picked)))
    assert "do not resemble the rest. They differ in 'city'.\n  Hand-picked labels" in printed


def test_the_default_method_says_how_to_find_out(tmp_path, capsys):
    path = save(tmp_path, FRAME.assign(label=["a", "b"] + [""] * 118))
    assert command.main([str(path), "--target", "label"]) == 0
    assert "Did the unlabelled rows help? Can't tell" in capsys.readouterr().out


def test_a_supervised_method_names_its_semi_supervised_version(tmp_path, predict):
    path = save(tmp_path, FRAME)
    (tmp_path / "my_conf/method/linear_self.yaml").write_text(
        "_target_: sklearn.semi_supervised.SelfTrainingClassifier\nuses_unlabeled: true\n"
        "control: linear\nestimator: {_target_: sklearn.linear_model.LogisticRegression}\n"
    )
    assert "--method linear_self\n" in predict(path)
    printed = predict(path, "--method", "linear_self")
    assert "Can't tell.\n  linear_self against its control, linear: " in printed


def test_the_default_method_says_whether_the_unlabelled_rows_helped(tmp_path, capsys):
    assert command.main([str(save(tmp_path, FRAME)), "--target", "label"]) == 0
    assert "blend against its control, blend_supervised" in capsys.readouterr().out
    assert (as_typed(tmp_path / "table.predicted.csv")["prediction"] == TRUTH).mean() > 0.97
