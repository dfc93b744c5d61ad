"""Rows that summarise a group are named, and rows that only have such a name are data."""

import numpy as np
import pytest

from numeric.analysis.errors import AnalysisError
from numeric.analysis.files import read_table

GROUPS = {
    "A": np.array([[11, 1], [12.2, 2], [12.9, 3], [14.4, 4]]),
    "B": np.array([[15, 5], [16.1, 6]]),
    "C": np.array([[17.3, 9], [13.6, 7], [19.9, 12]]),
    "D": np.array([[21.5, 8], [10.4, 14]]),
}
A, B, C, D = GROUPS.values()
ALL = np.vstack([A, B, C, D])


def items(group, label="item"):
    return [(label, *row) for row in group]


def summary(label, *groups, statistic=np.sum):
    return [(label, *statistic(np.vstack(groups), axis=0).round(2))]


@pytest.fixture
def read(tmp_path):
    def read(rows, header="id,y,x"):
        path = tmp_path / "data.csv"
        path.write_text("\n".join([header, *(",".join(map(str, row)) for row in rows)]))
        return read_table(path, ["y", "x"])

    return read


@pytest.mark.parametrize(
    ("label", "statistic"),
    [
        *((label, np.sum) for label in ("Subtotal", "Total", "{} Total", "Total {}", "{} Ergebnis", "{}", "")),
        ("{} Total", np.mean),
        ("{} Average", np.mean),
        ("{} Max", np.max),
        ("{} StdDevp", np.std),
        ("{} Count", np.count_nonzero),
    ],
)
@pytest.mark.parametrize(("step", "lines"), [(1, "6, 9, 13 and 16"), (-1, "2, 5, 9 and 12")])
def test_subtotals_below_or_above_their_groups(read, label, statistic, step, lines):
    rows = [row for k, g in GROUPS.items() for row in items(g) + summary(label.format(k), g, statistic=statistic)]
    with pytest.raises(AnalysisError, match=f"lines {lines}: these rows"):
        read(rows[::step])


@pytest.mark.parametrize("label", ["Subtotal", "Total", "A Total"])
def test_one_subtotal_in_the_middle(read, label):
    with pytest.raises(AnalysisError, match=f"line 6: this row, '{label}'"):
        read(items(A) + summary(label, A) + items(B))


def test_a_last_row_called_total_is_a_brand_unless_it_dwarfs_the_others(read):
    assert read([*items(A), ("Total", 15.1, 5)]).rows == 5
    with pytest.raises(AnalysisError, match="line 6: this row, 'Total'"):
        read(items(A) + summary("Total", A, B))


def test_several_statistics_and_their_grand_totals(read):
    rows = [
        row
        for k, g in (("A", A), ("C", C))
        for row in items(g) + summary(f"{k} Average", g, statistic=np.mean) + summary(f"{k} Total", g)
    ]
    with pytest.raises(AnalysisError, match="lines 6, 7, 11, 12, 13 and 14:"):
        read(rows + summary("Grand Average", A, C, statistic=np.mean) + summary("Grand Total", A, C))


def test_groups_within_groups(read):
    def half(name, *groups):
        inner = [("", *row) for g in groups for row in items(g) + summary("Subtotal", g)]
        return [*inner, (f"{name} Total", *summary("", *groups)[0])]

    with pytest.raises(AnalysisError, match="lines 6, 9, 10, 14, 17 and 18:"):
        read(half("East", A, B) + half("West", C, D), "region,id,y,x")


def test_a_pivot_table_in_compact_form(read):
    rows = [row for k, g in GROUPS.items() for row in summary(k, g) + items(g)]
    with pytest.raises(AnalysisError, match="lines 2, 7, 10, 14 and 17:"):
        read(rows + summary("Grand Total", ALL))


def test_a_ratio_a_year_and_a_grade_hide_no_subtotal(read):
    rows = [row for g in (A, C) for row in items(g) + summary("Total", g)] + items(B)
    rows = [(name, y, x, y / x, 2024, "average" * (k in (1, 6))) for k, (name, y, x) in enumerate(rows)]
    with pytest.raises(AnalysisError, match="lines 6 and 10:"):
        read(rows, "id,y,x,ratio,year,grade")


@pytest.mark.parametrize(
    "names", [["Ann", "Max", "Bo"], ["Shell", "Total"], ["Eni", "BP", "Total Energies"], ["poor", "average", "good"]]
)
@pytest.mark.parametrize("largest", [1, 5, 100])
def test_names_and_grades_are_data(read, names, largest):
    rng = np.random.default_rng(0)
    for n in 12, 30, 60, 600:
        for labels in np.resize(names, n), rng.choice(names, n):
            assert read(zip(labels, *rng.integers(largest + 1, size=(2, n)), strict=True)).rows == n
