"""Labels and columns mean what the user meant."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sslbench.data.encoding import Encoder
from sslbench.data.files.dates import parse_dates
from sslbench.data.files.numbers import parse_numbers
from sslbench.data.sources import load_table, table_name
from sslbench.errors import UserError
from tests.labeling.customers import customers, read, save

FRAME, TRUTH = customers()
N = len(FRAME)
RNG = np.random.default_rng(0)
LABELED = FRAME["label"] != ""


def labels_of(tmp_path, typed, **options):
    """The class that each of the typed cells gets, and the summary."""
    known = read(save(tmp_path, FRAME.assign(label=np.resize(typed, N))), **options)
    classes = [known.table.classes[i] if i >= 0 else None for i in known.table.labels]
    return classes[: len(typed)], "\n".join(known.account())


def test_marks_of_a_missing_label_are_unlabelled_and_counted(tmp_path):
    marks = ["", " ", "?", "NA", "N/A", "NULL", "null", "NaN", "nan", r"\N", "#N/A", "NA "]
    found, summary = labels_of(tmp_path, ["None", "Na", "K", *marks])
    assert found == ["None", "Na", "K"] + [None] * len(marks)
    assert "Unlabelled: 'NA' (16), '?' (8), " in summary and "--unlabeled" in summary


def test_the_user_can_choose_the_marks(tmp_path):
    typed = ["NA", "EU", "?", "", "-1.0", "tbd"]
    assert labels_of(tmp_path, typed, unlabeled=("",))[0] == ["NA", "EU", "?", None, "-1.0", "tbd"]
    assert labels_of(tmp_path, typed, unlabeled=("-1", "TBD"))[0] == [*typed[:3], None, None, None]


@pytest.mark.parametrize("mark", ["-1", "-999", "-", "unknown"])
def test_a_possible_mark_is_asked_about_unless_blanks_show_what_is_meant(tmp_path, mark):
    typed = [mark, mark, "0", "1"]
    with pytest.raises(UserError, match=f"--unlabeled {mark}. .*--unlabeled ''"):
        labels_of(tmp_path, typed)
    assert labels_of(tmp_path, typed, unlabeled=("",))[0] == typed
    found, summary = labels_of(tmp_path, [*typed, ""])
    assert found == [*typed, None] and f"Took '{mark}' for a class" in summary


@pytest.mark.parametrize("typed", [["-1", "1"], ["-2", "-1", "0", "1"], ["+", "-"]])
def test_signed_classes_need_no_question(tmp_path, typed):
    found, summary = labels_of(tmp_path, typed)
    assert found == typed and "Kept apart" not in summary


SPELLINGS = {
    "words": (["Yes", "yes", "yes ", "NO", "no"], 2),
    "whole numbers": (["0", "0.0", "1"], 2),
    "a slip in a code": (["M"] * 9 + ["m", "F", "F"], 2),
    "genotypes": (["AA", "Aa", "aa"], 3),
    "a rare genotype": (["AA"] * 18 + ["Aa", "aa"], 3),
    "two genes": (["AaBb", "aaBB", "AABB"], 3),
    "units": (["mW", "MW", "kW"], 3),
    "codes that show that case matters": (["A", "a"] * 5 + ["B"] * 9 + ["b"], 4),
}


@pytest.mark.parametrize("case", SPELLINGS)
def test_only_slips_are_merged(tmp_path, case):
    typed, n_meant = SPELLINGS[case]
    found, summary = labels_of(tmp_path, typed)
    assert len(set(found)) == n_meant
    assert ("Taken as one class" in summary) == (case in ("words", "a slip in a code"))
    known = read(save(tmp_path, FRAME.assign(x=np.resize(typed, N))), categorical=("x",))
    assert known.table.features["x"].nunique() == n_meant


def test_classes_that_differ_only_in_punctuation_get_a_remark(tmp_path):
    found, summary = labels_of(tmp_path, ["<=50K", "<=50K.", ">50K", "not-sure", "not sure"])
    assert len(set(found)) == 5 and summary.count("Kept apart") == 2
    assert "'<=50K' and '<=50K.'" in summary and "'not sure' and 'not-sure'" in summary


def test_numbered_classes_are_not_continuous_but_ages_are(tmp_path):
    assert len(read(save(tmp_path, FRAME.assign(label=np.arange(N) % 40))).table.classes) == 40
    assert len(read(save(tmp_path, FRAME.assign(label=np.arange(N) % 9 / 2))).table.classes) == 9
    with pytest.raises(UserError, match="continuous"):
        read(save(tmp_path, FRAME.assign(label=18 + np.arange(N) % 40)))


def test_scattered_class_numbers_are_read_once_they_are_called_categories(tmp_path):
    codes = 100 + 7 * (np.arange(N) % 40)
    path = save(tmp_path, FRAME.assign(label=codes))
    with pytest.raises(UserError, match="If each number is a class, add --categorical 'label'"):
        read(path)
    table = read(path, categorical=("Label",)).table
    assert [int(table.classes[label]) for label in table.labels] == codes.tolist()
    assert "label" not in table.features


LEFT_OUT = {
    "": (np.arange(N), "identifier"),
    "shuffled": (RNG.permutation(N) + 7000, "identifier"),
    "filtered": (RNG.permutation(3 * N)[:N], "identifier"),
    "Unnamed: 0": (np.arange(N) % 70, "row names"),
    "ORDERID": (RNG.integers(10**9, size=N), "identifier"),
    "invoice no.": (RNG.integers(10**9, size=N), "identifier"),
    "nothing": ("", "empty"),
    "unit": ("kg", "constant"),
    "year": ("2024", "constant"),
    "reviewer": (np.where(LABELED, TRUTH, ""), "filled only in labelled rows"),
    "score": (np.where(LABELED, FRAME["income"], "n/a"), "filled only in labelled rows"),
}


@pytest.mark.parametrize("name", LEFT_OUT)
def test_a_column_that_would_mislead_is_left_out_and_named(tmp_path, name):
    cells, reason = LEFT_OUT[name]
    known = read(save(tmp_path, FRAME.drop(columns="customer").assign(**{name: cells})))
    assert list(known.table.features) == ["city", "income", "joined", "visits"]
    assert f"  Left out, {reason}: '{name or 'column 6'}'" in known.account()


def test_useful_columns_that_look_like_those_stay(tmp_path):
    frame = FRAME.assign(
        paid=RNG.integers(10**9, size=N),
        store_id=RNG.integers(5, size=N),
        zip=RNG.choice(["01234", "90210"], N),
        tick=RNG.choice(["x", ""], N),
        region=RNG.choice(["NA", "EU"], N),
        confidence=RNG.random(N),
    )
    features = read(
        save(tmp_path, frame.to_csv(index=False) + "C1,,,,,,,,,,,\n" * 5)
    ).table.features
    assert features["paid"].dtype == features["confidence"].dtype == float
    for name in ("store_id", "zip", "tick", "region"):
        assert features[name][:N].nunique() == frame[name].nunique()
        assert features[name].dtype == "category"


def test_stray_cells_leave_a_column_numeric(tmp_path):
    frame = FRAME.copy()
    frame.loc[:3, "income"] = ["n/a", "#DIV/0!", "inf", "1 200,5 €"]
    known = read(save(tmp_path, frame))
    np.testing.assert_equal(
        known.table.features["income"][:4].tolist(), [np.nan, np.nan, np.inf, 1200.5]
    )
    assert any("1 cell such as '#DIV/0!'" in line for line in known.account())


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet"])
def test_the_index_of_a_filtered_frame_is_no_feature(tmp_path, suffix):
    frame = FRAME.drop(columns="customer").set_axis(np.arange(N) ** 2)
    path = tmp_path / f"t{suffix}"
    getattr(frame, {".csv": "to_csv", ".xlsx": "to_excel"}.get(suffix, "to_parquet"))(path)
    assert list(read(path).table.features) == ["city", "income", "joined", "visits"]


def test_a_named_index_in_parquet_is_kept_only_where_it_repeats(tmp_path):
    frame = FRAME.assign(customer=np.arange(N) ** 2).set_index(["customer", "city"])
    frame.to_parquet(tmp_path / "t.parquet")
    known = read(tmp_path / "t.parquet")
    assert known.left_out == {"customer": "row names"} and "city" in known.table.features


def test_a_percentage_is_a_fraction_also_where_its_sign_is_left_off(tmp_path):
    for typed in (["26%", "7.5 %"], ["26%", "7.5"], ["26%", "0.075"]):
        features = read(save(tmp_path, FRAME.assign(x=np.resize(typed, N)))).table.features
        assert features["x"][:2].tolist() == [0.26, 0.075]


AMOUNTS = {
    "trailing minus": lambda x: f"{abs(x):,.2f}{'-' * (x < 0)}",
    "dash for no cents": lambda x: f"{x:.2f}".replace(".", ",").replace(",00", ",-"),
    "reais": lambda x: f"R$ {x:,.2f}".translate(str.maketrans(",.", ".,")),
    "US dollars": lambda x: f"{'-' * (x < 0)}US${abs(x):,.2f}",
    "francs": lambda x: f"CHF {x:,.2f}".replace(",", "'"),
    "rupees": lambda x: f"Rs. {x:,.2f}",
}


@pytest.mark.parametrize("way", AMOUNTS)
def test_money_is_read_as_ledgers_write_it(tmp_path, way):
    amounts = (np.random.default_rng(0).integers(-9000, 9000, N) / 4).tolist()
    known = read(save(tmp_path, FRAME.assign(balance=[*map(AMOUNTS[way], amounts)])))
    assert known.table.features["balance"].tolist() == amounts


@pytest.mark.parametrize("typed", ["{}-", "INV {}", "E{}.65"])
def test_grades_and_codes_are_no_amounts(tmp_path, typed):
    cells = [typed.format(10 + row % 8) for row in range(N)]
    assert read(save(tmp_path, FRAME.assign(x=cells))).table.features["x"].dtype == "category"


def test_ten_thousand_values_do_not_become_ten_thousand_inputs(tmp_path):
    rows = np.arange(30_000)
    frame = pd.DataFrame({"shop": [f"shop {i % 10_000}" for i in rows], "label": rows % 2})
    known = read(save(tmp_path, frame))
    assert len(Encoder(known.table.features, "one_hot").layout.sources) == 100
    assert "'shop' has 10,000 values" in known.account()[-1]


@given(st.integers(-(10**12), 10**12), st.sampled_from([",.", ".,", " ,", "'."]))
def test_numbers_are_read_as_python_formats_them(cents, marks):
    text = f"{cents / 100:,.2f}".translate(str.maketrans(",.", marks))
    for assumed in ("point", "comma"):
        assert parse_numbers(pa.array([text]), assumed)[0] == cents / 100


@given(
    st.datetimes(pd.Timestamp("1900-03-01"), pd.Timestamp("2200-01-01")),
    st.sampled_from(["%Y-%m-%dT%H:%M:%SZ", "%d/%m/%Y %I:%M:%S %p", "%b %d, %Y %H:%M:%S"]),
)
def test_dates_are_read_as_python_formats_them(moment, pattern):
    seconds = (moment.replace(microsecond=0) - pd.Timestamp("1899-12-30")).total_seconds()
    days = parse_dates(pa.array([moment.strftime(pattern)]), "day-first")[0]
    assert days * 86400 == pytest.approx(seconds, abs=0.01)


MOMENTS = pd.Timestamp("2021-01-01") + pd.to_timedelta(RNG.integers(10**8, size=N), "s")
DAY_SPELLINGS = ["%d%b%Y", "%d%b%y", "%Y-%b-%d", "%d. %m. %Y"]
DAY_SPELLINGS += ["%Y年%m月%d日", "%Y년 %m월 %d일", "%Y. %m. %d."]
TIME_SPELLINGS = [
    "%d%b%Y:%H:%M:%S",
    "%d/%b/%Y:%H:%M:%S +0000",
    "%a %b %e %H:%M:%S %Y",
    "%a %b %d %H:%M:%S +0000 %Y",
    "%B %d, %Y at %I:%M:%S %p",
    "%Y-%m-%d %H:%M:%S,000",
    "%Y-%m-%d %H:%M:%S CEST",
    "%Y/%m/%d %I:%M:%S %p GMT+0",
]


@pytest.mark.parametrize("pattern", DAY_SPELLINGS + TIME_SPELLINGS)
def test_dates_as_other_programs_export_them_equal_iso_dates(tmp_path, pattern):
    iso = MOMENTS.strftime("%F" if pattern in DAY_SPELLINGS else "%F %T")
    known = read(save(tmp_path, FRAME.assign(iso=iso, other=MOMENTS.strftime(pattern))))
    assert known.table.features["other"].tolist() == known.table.features["iso"].tolist()


GERMAN = "Jan Feb März Apr Mai Juni Juli Aug Sep Okt Nov Dez"


def test_dates_with_german_months_equal_iso_dates(tmp_path):
    german = [f"{day.day}. {GERMAN.split()[day.month - 1]} {day.year}" for day in MOMENTS]
    known = read(save(tmp_path, FRAME.assign(iso=MOMENTS.strftime("%F"), other=german)))
    assert known.table.features["other"].tolist() == known.table.features["iso"].tolist()


MONTH_NAMES = {
    "Dienstag, 2. März 2021 14:30": "2021-03-02 14:30",
    "02-Mrz-21": "2021-03-02",
    "mar. 5 janv. 2021": "2021-01-05",
    "1er août 2021": "2021-08-01",
    "14 juil. 2021": "2021-07-14",
    "miércoles, 1 de diciembre de 2021": "2021-12-01",
    "terça-feira, 5 de outubro de 2021": "2021-10-05",
    "Jan-21": "2021-01-01",
    "Dec-99": "1999-12-01",
    "1960 Feb": "1960-02-01",
    "2021-March": "2021-03-01",
    "2019Q4": "2019-10-01",
    "1998 Q1": "1998-01-01",
    "Q2 2021": "2021-04-01",
    "q3-2021": "2021-07-01",
    "2021 Q5": "",
    "2021 markets": "",
    "7-Nov": "2000-11-07",
    "February 29": "2000-02-29",
    "3 markets": "",
    "market-21": "",
    "GIUGNO 2021": "2021-06-01",
    "lørdag den 1. maj 2021": "2021-05-01",
    "14 jui 2021": "",  # June or July
    "paid 5 mai 2021": "",
    "2 sets 10": "",
    "31. Februar 2021": "",
}


def test_months_and_quarters_by_name():
    expected = pd.to_datetime([*MONTH_NAMES.values()], format="ISO8601")
    days = (expected - pd.Timestamp("1899-12-30")) / pd.Timedelta(days=1)
    np.testing.assert_allclose(parse_dates(pa.array([*MONTH_NAMES]), "month-first"), days, 1e-12)


def test_a_zone_and_an_afternoon_may_be_typed_loosely():
    typed = ["2021-01-05 15:30", "2021-01-05 3:30 p.m.", "2021-01-05 4:30 PM GMT+1"]
    assert parse_dates(pa.array(typed), "day-first").tolist() == [44201 + 15.5 / 24] * 3


def test_a_duration_may_have_hundreds_of_hours():
    assert parse_dates(pa.array(["164:30:00"]), "day-first").tolist() == [164.5 / 24]


def test_opening_hours_are_categories(tmp_path):
    hours = np.resize(["09:00-17:00", "08:00-18:00", "10:00-16:00"], N)
    column = read(save(tmp_path, FRAME.assign(hours=hours))).table.features["hours"]
    assert column.tolist() == hours.tolist()


def test_a_duration_that_pandas_saved_is_its_length_in_days(tmp_path):
    waited = MOMENTS - pd.Timestamp("2022-01-01")
    features = read(save(tmp_path, FRAME.assign(waited=waited))).table.features
    assert features["waited"].tolist() == pytest.approx(list(waited.total_seconds() / 86400))


def test_the_data_config_names_columns_and_tables(tmp_path, configs):
    path = save(tmp_path, FRAME)
    plain = configs.defaults("data", "file") | {"path": str(path), "target": "label"}
    changed = plain | {"drop": ["City", "joined"], "categorical": "visits"}
    table = load_table(changed)
    assert list(table.features) == ["income", "visits"]
    assert table.features["visits"].dtype == "category"
    assert "  Left out, identifier: 'customer'" in table.notes
    (tmp_path / "other").mkdir()
    elsewhere = plain | {"path": str(save(tmp_path / "other", FRAME))}
    assert len({table_name(s) for s in (plain, changed, elsewhere)}) == 3
    assert table.name == table_name(changed) and table.name.startswith("file:table:label:")
    rows = save(tmp_path, FRAME.replace({"label": {"": "-1"}}).to_csv(index=False, header=False))
    bare = plain | {"path": str(rows), "target": "last"}
    with pytest.raises(UserError, match=r"data\.header=false"):
        load_table(bare)
    with pytest.raises(UserError, match=r"data\.unlabeled=-1"):
        load_table(bare | {"header": False})
    table = load_table(bare | {"header": False, "unlabeled": -1})
    assert (table.labels >= 0).tolist() == LABELED.tolist()
    assert table.name != table_name(bare)
    with pytest.raises(UserError, match=r"data\.encoding=cp1252"):
        load_table(plain | {"path": str(save(tmp_path, FRAME, encoding="cp1252"))})
    with pytest.raises(UserError, match="Did you mean 'income'"):
        load_table(plain | {"path": str(save(tmp_path, FRAME)), "drop": ["incom"]})


def test_features_do_not_depend_on_the_labels_or_on_other_rows(tmp_path):
    frame = FRAME.copy()
    frame.loc[0, "income"] = ""
    before = read(save(tmp_path, frame)).table.features
    frame.loc[LABELED, "label"] = RNG.permutation(frame["label"][LABELED])
    frame.loc[1, "income"] = "99999999"
    after = read(save(tmp_path, frame)).table.features
    pd.testing.assert_frame_equal(before.drop(index=1), after.drop(index=1))
