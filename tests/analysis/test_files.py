"""A table is the same however it was saved, or the message names the cause."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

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
        ("y,y\n1,2\n", "could mean columns 1 and 2"),
        ("yy,x\n1,2\n", "did you mean yy"),
        ("1,2\n3,4\n", "has no header"),
        ("y,x\n", "no rows of data"),
        ("\n\n", "is empty"),
        ("y,é\n1,2\n".encode("latin-1"), "not UTF-8"),
        ("y,x\n1,2\n".encode("utf-16"), "not UTF-8"),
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
