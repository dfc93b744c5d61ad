"""A table is the same however it was saved, or the message names the cause."""

from datetime import date

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from numeric.analysis import fit
from numeric.analysis.errors import AnalysisError
from numeric.analysis.files import read_table
from numeric.analysis.table import from_frame

CLEAN = "y,x,group\n1.5,10,a\n-2.25,NA,b\n1300.5,30,a\n"
NAN = np.nan


@pytest.fixture
def read(tmp_path):
    def read(content, wanted=("y",), **options):
        path = tmp_path / "data.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, wanted, **options)

    return read


def labels(factor):
    return [factor.levels[code] if code >= 0 else None for code in factor.codes]


SAVED = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "row names": "y,x,group\n0,1.5,10,a\n1,-2.25,NA,b\n2,1300.5,30,a\n",
    "write.table with commas": '"y","x","group"\n"k",1.5,10,"a"\n"b",-2.25,NA,"b"\n"c",1300.5,30,"a"\n',
    "every cell quoted": '"y","x","group"\n"1.5","10","a"\n"-2.25","NA","b"\n"1300.5","30","a"\n',
    "a quoted NA among numbers": CLEAN.replace("NA", '"NA"'),
    "windows": CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.rstrip(),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "thousands points": "y;x;group\n1,5;10;a\n-2,25;;b\n1.300,5;30;a\n",
    "thousands commas": CLEAN.replace("1300.5", '"1,300.5"'),
    "quoted decimal commas": 'y,x,group\n"1,5",10,a\n"-2,25",,b\n"1300,5",30,a\n',
    "tabs": CLEAN.replace(",", "\t"),
    "aligned by spaces": "     y   x group\n   1.5  10 a\n -2.25  NA b\n1300.5  30 a\n",
    "write.table": '"y" "x" "group"\n"1" 1.5 10 "a"\n"2" -2.25 NA "b"\n"3" 1300.5 30 "a"\n',
    "write.csv": '"","y","x","group"\n"1",1.5,10,"a"\n"2",-2.25,NA,"b"\n"3",1300.5,30,"a"\n',
    "title": "Growth of y by group, in spring, at three sites, 2024\n\n" + CLEAN,
    "padded title": "y,,\n,,\n" + CLEAN,
    "excel's sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "empty rows": CLEAN.replace("a\n", "a\n\n,,\n"),
    "rows of spaces": CLEAN.replace("a\n", "a\n  \n"),
    "comments": "# made by hand\n" + CLEAN.replace("b\n", "b\n# second day\n"),
    "spaces": CLEAN.replace(",", " , "),
    "spaces and quotes": CLEAN.replace(",a", ', "a"'),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "some trailing separators": CLEAN.replace("a\n", "a,\n"),
    "capitals": CLEAN.replace("y,x,group", "Y,X,Group"),
    "minus sign": CLEAN.replace("-", "−"),
    "excel's missing value": CLEAN.replace("NA", "#N/A"),
    "stata's missing value": CLEAN.replace("NA", "."),
}


@pytest.mark.parametrize("way", SAVED)
def test_every_way_of_saving_gives_the_same_table(read, way):
    table = read(SAVED[way])
    np.testing.assert_array_equal(table.column("y"), [1.5, -2.25, 1300.5])
    np.testing.assert_array_equal(table.column("x"), [10, NAN, 30])
    assert labels(table.column("group")) == ["a", "b", "a"]
    assert len(table.predictors()) == 3


@given(st.lists(st.floats(allow_nan=False), min_size=1, max_size=20), st.sampled_from([".", ","]))
def test_numbers_are_read_to_the_last_bit(tmp_path_factory, values, decimal):
    path = tmp_path_factory.mktemp("bits") / "data.csv"
    path.write_text("y;x\n" + "".join(f"{value!r};0.5\n".replace(".", decimal) for value in values))
    assert read_table(path, ["y"]).column("y").tolist() == values


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Title\n\ny,x\n1,2\n\n3,4\noops,5\n", r"line 7 \(data row 3\), column y: 'oops' is not a number"),
        ("y\n1\n2\n#DIV/0!\n", "'#DIV/0!' is not a number"),
        ("y,x\n1,2\n#DIV/0!,\n3,4\n", "'#DIV/0!' is not a number"),
        ("y,x\nkg,cm\n1,2\n3,4\n", "line 2 .*'kg' is not a number"),
        ("y,x\n12%,1\n15%,2\n", "'12%' is not a number"),
        ("y,x\n$12,1\n$15,2\n", r"'\$12' is not a number"),
        ("y,x\n" + "".join(f"{k} kg,1\n" for k in range(20)), "'0 kg' is a number with a unit"),
        ("y;x\n1,5;1\n2,5;2\n3.5;3\n", "line 4 .*'3.5' is not a number"),
        ('y,x\n"1,250",1\n300,2\n', "may mark decimals or thousands"),
        ("y;x\n1.250;0.5\n300;2\n", "may mark decimals or thousands"),
        ("y\nyes\nno\nyes\nyes.\n", "'yes.' is written 'yes' elsewhere"),
        ("y;x\n1.250;1\n300;2\n", "may mark decimals or thousands"),
        ("y,x\nyes,1\nno,2\nyes,3\nYes,4\n", "line 5 .*'Yes' is written 'yes' elsewhere"),
        ("y,x\n1,2\n3,4,5\n6,7\n", "line 3: 3 cells, but the header on line 1 has 2"),
        ("y,x\n1,2\n6,7\n3\n", "line 4: 1 cell, but"),
        ('y,x\n1,a\n2,"b\n3,c\n', "line 3: a quotation mark is not closed"),
        ("name,y\na,1\nb,2\nTotal,3\n", "line 4: .* looks like a total"),
        ("id,y\na,1\nb,2\nc,6\nTotal,9\nMean,3\n", "lines 5 and 6: these rows, 'Total' and 'Mean'"),
        ("id,y\na,1\nb,2\nc,7\nAverage,3.3\n", "line 5: this row, 'Average'"),
        ("id,y,x\nTotal,10,7\na,1,1\nb,2,4\nc,7,2\n", "line 2: this row, 'Total'"),
        ("id,y,x\na,1,1\nb,2,4\nc,7,2\nd,1,1\n,11,8\n", "line 6: this row, the sum of the rows above"),
        ("y,x\n1,1\n2,3\n\ny,x,z\n1,2,3\n4,5,6\n", r"line 5: this is a second header.*first is on line 1"),
        ("y,x\n" + "1,1\n" * 200 + "y,x\n1,2\n", "line 202 .*second header"),
        ('y,x\n1,1\n"2,3",2\n"1,2",3\n', "line 3 .*'2,3' is ambiguous: it may be a decimal number or a list"),
        ("y,x\n" + "1.250,1\n" * 2000 + "950,2\n", "column y: '1.250' has a .* --decimal"),
        ("y;x\n1,250;1\n2,375;1\n950;2\n", "column y: '1,250' has a .* --decimal"),
        ("y,x\n1,2,5\n2,3,7\n3,1,2\n", "line 2: 3 cells"),
        ("y,x\n1.5,2,a\n2.5,3,b\n3.5,1,c\n", "line 2: 3 cells"),
        ("y,x\n01/02/2024,1\n03/02/2024,2\n", "line 2 .* does not show which number is the day"),
        ("y,x\n2024-01-30,1\n2024-02-30,2\n2024-03-01,3\n", "line 3 .*'2024-02-30' is not a date"),
        ("y,x\n5. Januar 2024,1\n6. Januar 2024,2\n", "'5. Januar 2024' is not a date"),
        ("y,y\n1,2\n", "could mean columns 1 and 2"),
        ("yy,x\n1,2\n", "did you mean yy"),
        ("1,2\n3,4\n", "has no header"),
        ("y,x\n", "no rows of data"),
        ("\n\n", "is empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "is not text"),
        (b"y,x\n" + "1,é\n".encode() * 9 + b"2,\xc3", "is not text"),
        (b"PK\x03\x04", "workbook"),
    ],
)
def test_what_cannot_be_read_is_named(read, content, message):
    with pytest.raises(AnalysisError, match=message):
        read(content).column("y")


def test_the_decimal_mark_settles_an_ambiguous_file(read):
    assert read("y;x\n1.250;1\n", decimal=".").column("y").tolist() == [1.25]
    assert read("y;x\n1.250;1\n", decimal=",").column("y").tolist() == [1250]


def test_one_column_with_decimal_commas(read):
    assert read("y\n1,5\n2,25\n3\n").column("y").tolist() == [1.5, 2.25, 3]


def test_words_that_only_look_missing_are_levels(read):
    assert labels(read("y,x\nNa,1\nNone,2\nNA,3\nnull,4\n").column("y")) == ["Na", "None", None, "null"]


def test_a_mixed_column_is_a_factor_on_request(read):
    assert read("y\n1\n2\n3+\n").column("y", as_labels=True).levels == ("1", "2", "3+")


def test_levels_that_differ_in_case_on_purpose_stay_apart(read):
    assert read("y\nAA\nAa\naa\nAA\nAa\naa\n").column("y").levels == ("AA", "Aa", "aa")


def test_a_cell_may_hold_separators_and_newlines(read):
    assert labels(read('x,y\n1,"a, b"\n2,"c\nd"\n').column("y")) == ["a, b", "c\nd"]


def test_newlines_in_cells_survive_the_edges_of_blocks(read):
    cell = "a" + "\n7,b" * 50
    table = read("x,y\n" + f'1,"{cell}"\n' * 30_000)
    assert (table.rows, table.column("y").levels) == (30_000, (cell,))


def test_a_frame_keeps_its_categories_and_its_index():
    frame = pd.DataFrame(
        {
            "size": pd.Categorical(["low", "high", None], categories=["low", "high"]),
            "count": pd.array([1, None, 3], dtype="Int64"),
            "flag": [True, False, True],
            "mixed": [1.5, "oops", 2],
        },
        index=["Ann", "Bo", "Cy"],
    )
    table = from_frame(frame)
    assert table.column("size").levels == ("low", "high")
    np.testing.assert_array_equal(table.column("count"), [1, NAN, 3])
    assert labels(table.column("flag")) == ["TRUE", "FALSE", "TRUE"]
    with pytest.raises(AnalysisError, match="row Bo, column mixed: 'oops'"):
        table.column("mixed")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
def test_accents_survive_every_encoding(read, encoding):
    table = read("Größe;y\n1;Zürich\n2;“5 €”\n".encode(encoding))
    assert (table.names, labels(table.column("y"))) == (["Größe", "y"], ["Zürich", "“5 €”"])


@pytest.mark.parametrize(
    "cells", [["1.1", "1.10", "1.2"], ["1", "01", "2"], [str(10**20 + k) for k in range(3)], ['"1,2"', '"2,3"', "1"]]
)
def test_the_levels_of_a_factor_are_the_cells_text(read, cells):
    table = read("y,x\n" + "".join(f"{cell},0.5\n" for cell in cells))
    assert labels(table.column("y", as_labels=True)) == [cell.strip('"') for cell in cells]


def test_one_number_in_two_spellings_is_two_levels_with_a_warning(tmp_path):
    path = tmp_path / "data.csv"
    path.write_text("y,id\n" + "".join(f"{k * k},{cell}\n" for k, cell in enumerate(["1.0", "1.00", "1", "2"] * 3)))
    assert fit(path, "y ~ factor(id)").terms[1:] == ["factor(id)1.0", "factor(id)1.00", "factor(id)2"]
    for found in fit(path, "y ~ factor(id)"), fit(path, "y ~ 1", cluster="id"):
        assert "keeps '1', '1.0' and '1.00' apart" in found.advice[0].text
    merged = fit(path, "y ~ factor(as.numeric(id))")
    assert len(merged.terms) == 2
    assert "Levels" not in {check.topic for check in merged.advice}


def test_na_is_a_word_if_it_is_quoted_or_if_other_cells_are_named_as_missing(read):
    assert labels(read('x,y\n1,"NA"\n2,NA\n3,"EU"\n').column("y")) == ["NA", None, "EU"]
    table = read("x,y\n-99,NA\nNA,\n3,EU\n", missing=("-99",))
    assert labels(table.column("y")) == ["NA", None, "EU"]
    np.testing.assert_array_equal(table.column("x"), [NAN, NAN, 3])


def test_names_that_only_look_like_summaries_are_data(read):
    assert read("id,y,x\nShell,1,4\nTotal,5,2\nEni,2,9\nMax,9,1\n").rows == 4
    assert read("y,x\n1.234,1\n2,2\n3.456,3\n").column("y").tolist() == [1.234, 2, 3.456]


@pytest.mark.parametrize(
    "way", ["%Y-%m-%d", "%Y-%m-%d 00:00", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d %b %Y", '"%B %d, %Y"']
)
def test_dates_are_days(read, way):
    days = date(2024, 1, 31), date(2024, 2, 1)
    table = read("y,x\n,0\n" + "".join(f"{day.strftime(way)},1\n" for day in days))
    np.testing.assert_array_equal(table.column("y"), [NAN, 19753, 19754])


@pytest.mark.parametrize(
    ("cell", "hours"),
    [
        *((cell, 0) for cell in ("Friday, January 05, 2024", "05Jan2024", "05JAN24", "5th of January, 2024")),
        *((cell, 0) for cell in ("Jan. 5th, 2024", "2024-Jan-05", "05/Jan/2024", "Fri 05.01.2024", "Jan-05-24")),
        *((cell, 6) for cell in ("05JAN2024:06:00:00", "Fri Jan  5 06:00:00 2024", "Fri, 05 Jan 2024 06:00:00 GMT")),
        ("January 5, 2024 at 6:00pm", 18),
        ("Jan\u00a05,\u00a02024, 6:00\u202fPM", 18),
        ("5 Jan 2024 7:00:00.000 +0100", 6),
    ],
)
def test_a_full_date_is_read_however_it_is_spelt(read, cell, hours):
    assert read(f'y,x\n"{cell}",1\n').column("y").tolist() == [19727 + hours / 24]


@pytest.mark.parametrize("way", ["%Y-%m", "%b-%y", "%b %Y", "%B %Y", "%m/%Y", "%Y %b", "%b%y", "%YM%m"])
@pytest.mark.parametrize("as_labels", [False, True])
def test_months_are_levels_in_calendar_order(read, way, as_labels):
    months = [date(*month, 1).strftime(way) for month in ((2023, 12), (2024, 1), (2024, 4), (2025, 1))]
    table = read("y,x\n" + "".join(f"{months[k]},1\n" for k in (2, 0, 3, 1, 0)))
    assert list(table.column("y", as_labels).levels) == months


@pytest.mark.parametrize(
    "cells",
    [["Feb 10-16", "Jan 10-16"], ["01MARK22", "12-MARKER-01"], ["April", "June", "May"], ["2023-24", "2024-25"]],
)
def test_labels_that_only_look_like_dates_are_sorted_as_text(read, cells):
    assert list(read("y,x\n" + "".join(f"{cell},1\n" for cell in cells[::-1])).column("y").levels) == cells


def test_a_workbook_is_read_from_the_sheet_that_has_the_columns(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "data.xlsx"
    book.active.append(["Notes on the data"])
    sheet = book.create_sheet("data")
    for row in ["A title"], [], ["y", "day", "code"], [1.125, date(1970, 1, 3), "1.1"], [950, None, "1.10"]:
        sheet.append(row)
    book.save(path)
    table = read_table(path, ["y"])
    np.testing.assert_array_equal([table.column("y"), table.column("day")], [[1.125, 950], [2, NAN]])
    assert table.column("code", as_labels=True).levels == ("1.1", "1.10")
    assert "line 5" in table.place(1)
    book.copy_worksheet(sheet)
    book.save(path)
    with pytest.raises(AnalysisError, match="could be on sheets 'data' and 'data Copy'"):
        read_table(path, ["y"])
    assert read_table(path, ["y"], sheet="data Copy").rows == 2
