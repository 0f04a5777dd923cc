"""A file gives the same table however it was saved, or one clear message."""

import bz2
import gzip
import lzma
import unicodedata
from zipfile import ZipFile

import numpy as np
import openpyxl
import pandas as pd
import pytest

from sslbench.data.files import delimited, limits
from sslbench.data.files.formats import read_sheet
from sslbench.data.files.options import Options
from sslbench.errors import UserError
from tests.labeling.customers import customers, read, save

FRAME, _ = customers()
CSV = FRAME.to_csv(index=False)
HEADER, BODY = CSV.split("\n", 1)
TYPED = FRAME.astype({"income": float, "visits": int, "joined": "datetime64[s]"})
TOTALS = f"Total,{TYPED['income'].sum():.0f},{TYPED['visits'].sum()},,,"


def dated(pattern):
    return FRAME.assign(joined=pd.to_datetime(FRAME["joined"]).dt.strftime(pattern))


def grouped(thousands, decimal):
    marks = str.maketrans({",": thousands, ".": decimal})
    return FRAME.assign(
        income=[f"{float(x):,.2f}".translate(marks) for x in FRAME["income"]],
        visits=[f"{int(x):,}".translate(marks) for x in FRAME["visits"]],
    )


def as_r_writes(separator, missing="NA"):
    """`write.table` quotes text, escapes quotes with a backslash, and names no first column."""
    frame = TYPED.assign(joined=FRAME["joined"], customer=FRAME["customer"])
    if separator == " ":
        frame["customer"] += ' \\"Jo\\"'
    lines = [[f'"{name}"' for name in frame]] + [
        [f'"{3 * i}"', *(f'"{c}"' if isinstance(c, str) else str(c) for c in row)]
        for i, *row in frame.itertuples()
    ]
    text = "".join(separator.join(line) + "\n" for line in lines)
    return text.replace('""\n', missing + "\n")


SAME = {
    "plain": CSV,
    "byte-order mark": "\ufeff" + FRAME.iloc[:, ::-1].to_csv(index=False, quoting=1),
    "tabs": FRAME.to_csv(index=False, sep="\t"),
    "decimal commas": grouped("", ",").to_csv(index=False, sep=";"),
    "thousands points": grouped(".", ",").to_csv(index=False, sep=";"),
    "thousands spaces": grouped("\u00a0", ",").to_csv(index=False, sep=";"),
    "thousands commas": grouped(",", "."),
    "currency": FRAME.assign(income="$" + FRAME["income"]),
    "commas in a semicolon file": FRAME.assign(customer=FRAME["customer"] + ",a" * 9).to_csv(
        index=False, sep=";"
    ),
    "title": "Customers, 2024\n\n" + CSV,
    "padded title that is the target's name": "Label,,,,,\n,,,,,\n" + CSV,
    "sep line": "sep=;\n" + FRAME.to_csv(index=False, sep=";"),
    "units": f"{HEADER}\n,EUR,per year,,,class\n{BODY}",
    "totals": f"{CSV}{TOTALS}20\n",
    "a gap, totals and a remark": f"{CSV},,,,,\n{TOTALS}\nSource: sales\n",
    "fence": f"```csv\n{CSV}```\n",
    "header again": CSV.replace("C0050", f"{HEADER}\nC0050"),
    "empty rows": CSV.replace("C0007", "\n  \nC0007") + ",,,,,\n",
    "old line ends": CSV.replace("\n", "\r"),
    "spaces": CSV.replace(",", ", ").replace("Oslo", '"Oslo"'),
    "single spaces": FRAME.iloc[:, ::-1].to_csv(index=False, sep=" "),
    "aligned": FRAME.replace("New York", '"New York"').to_string(index=False),
    "R, spaces": as_r_writes(" "),
    "R, commas": as_r_writes(","),
    "R, tabs and blanks": as_r_writes("\t", ""),
    "a unit in every cell": FRAME.assign(income=FRAME["income"] + " CHF"),
    "trailing separators": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "last cell left off": CSV.replace(",\n", "\n"),
    "header case": HEADER.title().replace(",", " ,") + " \n" + BODY,
    "value case": CSV.replace("Oslo", "OSLO ", 9).replace("yes", "Yes ", 3),
    "decomposed accents": CSV.replace("Zürich", unicodedata.normalize("NFD", "Zürich"), 9),
    "day first": dated("%d/%m/%Y"),
    "month first": dated("%m/%d/%y"),
    "dotted dates": dated("%d.%m.%Y"),
    "month names": dated("%d %b %Y"),
    "long dates": dated("%A, %B %d, %Y 12:00 AM"),
    "time zone": dated("%Y-%m-%dT02:00:00+02:00"),
}


def assert_is_the_table(table):
    features = table.features
    assert [name.lower() for name in features] == ["city", "income", "joined", "visits"]
    city, income, joined, visits = (column for _, column in features.items())
    assert income.tolist() == [float(x) for x in FRAME["income"]]
    assert visits.tolist() == [int(x) for x in FRAME["visits"]]
    new_year = 44927  # what a spreadsheet calls 2023-01-01
    days = (pd.to_datetime(FRAME["joined"]) - pd.Timestamp("2023-01-01")).dt.days
    assert joined.tolist() == (new_year + days).tolist()
    assert city.cat.codes.tolist() == FRAME["city"].astype("category").cat.codes.tolist()
    assert table.classes == ("no", "yes")
    assert table.labels.tolist() == FRAME["label"].map({"": -1, "no": 0, "yes": 1}).tolist()


@pytest.mark.parametrize("form", SAME)
def test_every_way_of_saving_gives_the_same_table(tmp_path, form):
    assert_is_the_table(read(save(tmp_path, SAME[form], "t[1].CSV")).table)


def test_parquet(tmp_path):
    keys = [bytes([128 + row]) for row in range(len(TYPED))]
    TYPED.replace({"label": {"": None}}).assign(key=keys).to_parquet(tmp_path / "t.parquet")
    assert_is_the_table(read(tmp_path / "t.parquet").table)


@pytest.mark.parametrize("name", ["t.csv.gz", "t.GZ", "t.data.bz2", "t.xz", "t.test", "t.2024"])
def test_text_is_read_whatever_its_suffix_and_compression(tmp_path, name):
    opener = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
    path = tmp_path / name
    with opener.get(path.suffix.lower(), open)(path, "wb") as file:
        file.write(CSV.encode())
    assert_is_the_table(read(path).table)


def test_a_zip_holds_one_table_of_any_format(tmp_path):
    TYPED.to_excel(tmp_path / "t.xlsx", index=False)
    with ZipFile(tmp_path / "t.zip", "w") as archive:
        archive.write(tmp_path / "t.xlsx", "data/t.xlsx")
        archive.writestr("__MACOSX/data/._t.xlsx", "what macOS adds")
    assert_is_the_table(read(tmp_path / "t.zip").table)
    with ZipFile(tmp_path / "t.zip", "a") as archive:
        archive.writestr("other.csv", CSV)
    with pytest.raises(UserError, match=r"'data/t\.xlsx' and 'other\.csv'"):
        read(tmp_path / "t.zip")


@pytest.mark.parametrize("separator", [",", ";", " "])
def test_a_file_without_a_header(tmp_path, separator):
    frame = grouped("", "," if separator == ";" else ".")
    path = save(tmp_path, frame.to_csv(index=False, header=False, sep=separator))
    for target in ("label", "last", FRAME["label"][0]):
        with pytest.raises(UserError, match="--no-header"):
            read(path, target)
    for target in ("last", "6"):
        table = read(path, target, header=False).table
        assert table.features["2"].tolist() == TYPED["income"].tolist()
        assert np.count_nonzero(table.labels >= 0) == 40


@pytest.mark.parametrize("lines", ["1.5   4\ta\n12.5  7\tb\n", "1.5\t4\ta\n12.5\t\t7\tb\n"])
def test_columns_aligned_with_spaces_and_tabs(tmp_path, lines):
    table = read(save(tmp_path, lines * 3), "last", header=False).table
    assert table.features[:2].to_numpy().tolist() == [[1.5, 4], [12.5, 7]]


def test_numbers_can_be_a_header(tmp_path):
    frame = pd.DataFrame({0: TYPED["income"], 1: TYPED["visits"], 2: np.arange(120) % 3})
    assert list(read(save(tmp_path, frame), "2").table.features) == ["0", "1"]


def test_row_names_are_found_where_the_last_column_is_blank(tmp_path):
    path = save(tmp_path, '"x","label"\n"1",5.5,\n"2",7,\n')
    assert read_sheet(path, ["x"], Options("label")).cells["x"].tolist() == ["5.5", "7"]


def test_repeated_names_are_different_columns(tmp_path):
    features = read(save(tmp_path, CSV.replace("visits", "income"))).table.features
    assert features["income"].tolist() == TYPED["income"].tolist()
    assert features["income (column 3)"].tolist() == TYPED["visits"].tolist()


DATA_ROWS = {
    "a labelled brand": CSV + "Total,3000.5,700,,,yes\n",
    "an unlabelled brand": CSV + "Total,3000.5,700,,,\n",
    "a class of its own": CSV + "Total,3000.5,700,,,maybe\n",
    "a label beside sums": f"{CSV}{TOTALS}yes\n",
    "only an identifier": CSV + "C0120,,,,,\n",
    "only marks": CSV + "NA,NA,NA,NA,NA,NA\n",
    "only blanks": CSV.replace("C0050", ",,,,,\nC0050"),
    "words in the first row": f"{HEADER}\nX,unknown,unknown,,,yes\n{BODY}",
}


@pytest.mark.parametrize("case", DATA_ROWS)
def test_a_row_that_may_be_data_is_kept(tmp_path, case):
    assert len(read(save(tmp_path, DATA_ROWS[case])).table.labels) == len(FRAME) + 1


def test_typed_cells_keep_their_value_beside_text_with_decimal_commas(tmp_path):
    mixed = pd.Series([1.234, "2,5", 7, "1.000"] * 30, dtype=object)
    FRAME[["label"]].assign(x=mixed, y=[1.234, 5.678] * 60).to_excel(tmp_path / "t.xlsx")
    features = read(tmp_path / "t.xlsx", decimal="comma").table.features
    assert features["x"][:4].tolist() == [1.234, 2.5, 7, 1000]
    assert features["y"][:2].tolist() == [1.234, 5.678]


def test_merged_cells_errors_and_formulas_in_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    page = book.active
    page.append(["Sales"])
    page.append(["region", "x", "twice", "label"])
    for row, label in enumerate(["a", "b", "#N/A", None, "a", "b"], 3):
        page.append(["east" if row < 6 else "west", row / 2, f"=2*B{row}", label])
    page.append(["As of May"])
    for cells in ("A1:D1", "A3:A5", "A6:A8", "A9:D9"):
        page.merge_cells(cells)
    book.save(tmp_path / "t.xlsx")
    known = read(tmp_path / "t.xlsx")
    assert known.table.labels.tolist() == [0, 1, -1, -1, 0, 1]
    assert known.table.features["region"].tolist() == ["east"] * 3 + ["west"] * 3
    assert known.left_out["twice"].startswith("formulas without a saved value")
    with pytest.raises(UserError, match="'twice' holds formulas without"):
        read(tmp_path / "t.xlsx", "twice")


def ods_cell(value, attributes=""):
    if isinstance(value, str):
        rest = f'office:value-type="string"><text:p>{value}</text:p>'
    elif isinstance(value, pd.Timestamp):
        rest = f'office:value-type="date" office:date-value="{value:%F}">'
    else:
        rest = f'office:value-type="float" office:value="{value}">'
    return f"<table:table-cell {attributes} {rest}</table:table-cell>"


def ods_row(*cells, attributes=""):
    return f"<table:table-row {attributes}>{''.join(cells)}</table:table-row>"


def save_ods(path, **sheets):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    tables = "".join(
        f'<table:table table:name="{name}">{"".join(rows)}</table:table>'
        for name, rows in sheets.items()
    )
    with ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", f"<office:body {spaces}>{tables}</office:body>")
    return path


def test_an_open_document_spreadsheet(tmp_path):
    rows = [ods_row(*map(ods_cell, row)) for row in [list(TYPED), *TYPED.to_numpy().tolist()]]
    assert_is_the_table(read(save_ods(tmp_path / "t.ods", a=rows)).table)


def test_merged_cells_in_an_open_document_spreadsheet(tmp_path):
    covered, down = "<table:covered-table-cell/>", 'table:number-rows-spanned="3"'
    twice = ods_cell(0.5, 'table:number-columns-repeated="2"')
    rows = [
        ods_row("<table:table-cell/>", attributes='table:number-rows-repeated="2"'),
        ods_row(*map(ods_cell, ["x", "y", "label"])),
        ods_row(twice, ods_cell("a", down)),
        ods_row(ods_cell(1.5), ods_cell(7.5), covered),
        ods_row(ods_cell(2.5), ods_cell(3.5), covered),
        ods_row(ods_cell(0.1), ods_cell(4.5), "<table:table-cell/>"),
        ods_row(ods_cell(9.5), ods_cell(1.1), ods_cell("b")),
    ]
    notes = [ods_row(ods_cell("A"), ods_cell("B"), ods_cell("C", 'table:number-rows-spanned="9"'))]
    path = save_ods(tmp_path / "t.ods", notes=notes, data=rows)
    assert read(path).table.labels.tolist() == [0, 0, 0, -1, 1]
    uncovered = [row.replace(covered, "<table:table-cell/>") for row in rows]
    assert read(save_ods(path, data=uncovered)).table.labels.tolist() == [0, -1, -1, -1, 1]


def test_workbook_with_notes_first_and_the_table_offset(tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        pd.DataFrame({"notes": ["see the next sheet"]}).to_excel(
            book, sheet_name="About", index=False
        )
        TYPED.to_excel(book, sheet_name="Data", index=False, startrow=2, startcol=1)
    assert_is_the_table(read(tmp_path / "t.xlsx").table)
    with pytest.raises(UserError, match="no column 'label'"):
        read(tmp_path / "t.xlsx", sheet="about")


def test_arff(tmp_path):
    rows = FRAME.replace({"label": {"": "?"}}).to_csv(index=False, header=False)
    text = (
        "@relation t\n@attribute customer string\n@attribute income numeric\n"
        "@attribute visits integer\n@attribute city {Zürich,'New York',Oslo}\n"
        '@attribute joined date "yyyy-MM-dd"\n@attribute label {no,yes}\n@data\n'
    ) + rows.replace("New York", "'New York'")
    assert_is_the_table(read(save(tmp_path, text, "t.arff")).table)


def test_arff_as_weka_reads_it(tmp_path):
    text = """% a comment
        @RELATION t
        @ATTRIBUTE 'net weight'\tREAL % in kg
        @attribute day date "yy.MM.dd 'at' HH'h'"
        @attribute shop {'it\\'s', "50% off" plain}
        @attribute label{NA,-1,EU} % classes, as declared
        @data
        1.5 '24.01.02 at 06h' plain NA
        2.5,\t'24.01.03 at 12h', "50% off", -1, {0.5} % weighted
        ?,?,?,?
        {1 '24.01.04 at 00h', 3 EU}, {2}
        {0 7, 1 ?, 2 plain}
    """
    table = read(save(tmp_path, text, "t.arff")).table
    assert table.classes == ("-1", "EU", "NA") and table.labels.tolist() == [2, 0, -1, 1, 2]
    np.testing.assert_equal(table.features["net weight"].tolist(), [1.5, 2.5, np.nan, 0, 7])
    days = table.features["day"] - 45292  # what a spreadsheet calls 2024-01-01
    np.testing.assert_equal(days.tolist(), [1.25, 2.5, np.nan, 3, np.nan])
    assert table.features["shop"].tolist() == ["plain", "50% off", "", "it's", "plain"]
    with pytest.raises(UserError, match=r"Line 10 of t\.arff has 3 values"):
        read(save(tmp_path, text.replace("?,?,?,?", "?,?,?"), "t.arff"))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_must_be_named(tmp_path, encoding):
    path = save(tmp_path, CSV, encoding=encoding)
    with pytest.raises(UserError, match=r"not UTF-8.*--encoding"):
        read(path)
    assert_is_the_table(read(path, encoding=encoding).table)


def test_what_can_be_read_two_ways_is_asked_about(tmp_path):
    path = save(tmp_path, "day;x;label\n01/02/2024;1.234;a\n01/03/2024;950;b\n")
    with pytest.raises(UserError, match=r"'01/02/2024'.*--dates day-first"):
        read(path)
    with pytest.raises(UserError, match=r"'1\.234'.*--decimal comma"):
        read(path, dates="day-first")
    features = read(path, dates="day-first", decimal="comma").table.features
    assert np.diff(features["day"]) == 29 and features["x"].tolist() == [1234, 950]
    features = read(path, dates="month-first", decimal="point").table.features
    assert np.diff(features["day"]) == 1 and features["x"].tolist() == [1.234, 950]


REFUSED = {
    "no column 'label'. Did you mean 'labels'": CSV.replace("label", "labels"),
    "no labelled rows": FRAME.assign(label=""),
    "only one class, 'yes'": CSV.replace(",no", ",YES"),
    "continuous": FRAME.assign(label=FRAME["income"]),
    "120 classes, and the limit is 100": FRAME.assign(label=FRAME["customer"]),
    "More than one column is named 'label'": CSV.replace("visits", "label "),
    "Line 3 of table.csv has 2 cells": "label  x  y\na      1  2\nb         4\na      5  6\n",
    "is empty": "",
    "not UTF-8 text": CSV.replace("ü", "u").encode("utf-16-le").decode(),
    "is empty.": "\n,,\n",
    "header but no rows": HEADER,
    "Line 4 of table.csv has 7 cells": CSV.replace("C0002", "Smith, J"),
    "Line 102 of table.csv has 7 cells": CSV.replace("C0100", "Smith, J"),
    "Line 5 of table.csv has a quote": CSV.replace("C0003", '"C0003'),
    "no column to learn from.*identifier": FRAME[["customer", "label"]],
    "day first and others the month": "d,label\n31/01/2024,a\n01/31/2024,b\n",
    "10,001 columns": "label" + "".join(f",x{i}" for i in range(10_000)) + "\n1\n",
}


@pytest.mark.parametrize("message", REFUSED)
def test_a_bad_file_gets_one_clear_line(tmp_path, message):
    with pytest.raises(UserError, match=message) as error:
        read(save(tmp_path, REFUSED[message]))
    assert "\n" not in str(error.value)


@pytest.mark.parametrize("name", ["t.xlsx", "t.parquet", "t.arff", "t.xls", "t.gz", "t.zip"])
def test_a_file_that_is_not_what_its_name_says(tmp_path, name):
    with pytest.raises(UserError, match=f"Cannot read {name}"):
        read(save(tmp_path, CSV, name))


@pytest.mark.parametrize("suffix", ["json", "feather", "json.gz"])
def test_another_format_is_named_as_the_cause(tmp_path, suffix):
    kind, path = suffix.split(".")[0], tmp_path / f"t.{suffix}"
    getattr(FRAME, f"to_{kind}")(path)
    with pytest.raises(UserError, match=f"is a .{kind} file, a format that sslbench does not"):
        read(path)


def test_a_surveys_two_rows_of_descriptions_are_no_answers(tmp_path):
    questions = {name: f"What is your {name}?" for name in FRAME}
    keys = {name: f'{{"ImportId":"QID{i}"}}' for i, name in enumerate(FRAME)}
    known = read(save(tmp_path, pd.concat([pd.DataFrame([questions, keys]), FRAME])))
    clean = read(save(tmp_path, FRAME)).table
    assert known.table.features.equals(clean.features) and known.table.classes == clean.classes
    assert "  Not data, so not predicted: 2 rows with descriptions." in known.account()


@pytest.mark.parametrize("end", ["\n", "\r", "\r\n"])
def test_too_many_rows_are_refused_before_they_are_parsed(tmp_path, monkeypatch, end):
    monkeypatch.setattr(limits, "MAX_ROWS", 120)
    read(save(tmp_path, CSV.replace("\n", end)))
    with pytest.raises(UserError, match="121 rows, and the limit is 120"):
        read(save(tmp_path, CSV.replace("\n", end) + 'a,"broken row'))


@pytest.mark.parametrize(
    ("limit", "filling", "message"),
    [
        ("MAX_ROWS", b"1,a\n", "rows, and the limit"),
        ("MAX_CELLS", b"1,a\n", "cells, and the limit"),
        ("MAX_BYTES", b"1,a\n", "bytes, and the limit"),
        ("MAX_LINE", b"1111", "a line of over"),
    ],
)
def test_unpacking_stops_at_a_limit(tmp_path, monkeypatch, limit, filling, message):
    """The archive's end is cut off, so reading all of it would give another error."""
    for module in (limits, delimited):
        monkeypatch.setattr(module, "MAX_LINE", 10_000)
    monkeypatch.setattr(limits, limit, 10_000)
    (tmp_path / "t.gz").write_bytes(gzip.compress(b"x,label\n" + filling * 500_000)[:-20])
    with pytest.raises(UserError, match=message):
        read(tmp_path / "t.gz")
