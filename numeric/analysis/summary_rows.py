"""Rows of totals, subtotals and means, which would pass for observations, and influential ones."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from numeric.analysis.cells import cell_texts
from numeric.analysis.values import Indices, Mask, Numbers

_ENDS = 30  # rows at the top and at the bottom in which summaries of the whole table are looked for
_SUM = r"totals?|totale|totaal|sum|summe|suma|somme|gesamt|insgesamt"
_SURE = rf"(?:sub|sous|grand|zwischen)[- ]?(?:{_SUM})|(?:teil|gesamt)ergebnis"
_TOTAL = rf"{_SURE}|{_SUM}"
_SPREAD = r"sd|st(?:d|andard)?\.? ?(?:devp?|deviation)|std?"
_STATISTICS: dict[str, list[Callable[[Numbers], Any]]] = {
    rf"{_TOTAL}|ergebnis": [np.sum, np.mean],  # a pivot table calls its averages totals too
    "all|overall": [np.sum, np.mean],
    "means?|averages?|avg|mittel(?:wert)?|durchschnitt|moyenne|media|promedio|gemiddelde": [np.mean],
    "median": [np.median],
    _SPREAD: [partial(np.std, ddof=1), np.std],
    "variance|varp?": [partial(np.var, ddof=1), np.var],
    "min(?:imum)?": [np.min],
    "max(?:imum)?": [np.max],
    "count": [len],
}
_WORD = re.compile(rf"\b(?:{'|'.join(_STATISTICS)})\b", re.IGNORECASE)
_LABEL = re.compile(rf"\s*((?P<total>{_TOTAL})|(grand )?{_WORD.pattern})\.?( ?\(.*\))?:?\s*", re.IGNORECASE)
_TRIED = 9  # rows of each kind of label
_COINCIDENCE = 0.002  # agreement that is less likely than this is no accident
_TYPICAL = 2_000  # rows that show how likely a value is
_LEVELS = 3  # of groups within groups
_PIVOT_ROWS, _PIVOT_GROUP = 20_000, 500  # the most in a table, and in a group, whose subtotals have no label


def summary_rows(cells: pa.Table, numbers: Sequence[Numbers]) -> dict[int, str]:
    """Return the rows that summarise others, each with its label. `numbers` are those columns that hold numbers.

    A row's numbers must bear its label out, since Max and Total are also names and "average" is a grade.
    Rows without a label must be exact sums.
    """
    found = _subtotals(cells, numbers) if numbers else {}
    found |= _at_the_ends(cells, numbers, list(found))
    if len(numbers) > 1 and cells.num_rows <= _PIVOT_ROWS:
        rows = np.delete(np.arange(cells.num_rows), list(found))
        for row in _bare_subtotals(np.column_stack(numbers), rows):
            found[row] = "the sum of a group"
    if not found and _ends_in_sums(numbers):
        return {cells.num_rows - 1: "the sum of the rows above"}
    return dict(sorted(found.items()))


# ---- summaries of the whole table ----


def _at_the_ends(cells: pa.Table, numbers: Sequence[Numbers], subtotals: list[int]) -> dict[int, str]:
    n = cells.num_rows
    labels: dict[int, re.Match[str]] = {}
    for column in cells.columns:
        for start in {0, max(n - _ENDS, 0)}:
            for row, text in enumerate(column.slice(start, _ENDS).to_pylist(), start):
                if (label := _LABEL.fullmatch(text)) and pc.sum(pc.match_substring(column, text)).as_py() == 1:
                    labels[row] = label
    last_plain = next((row for row in reversed(range(n)) if row not in labels), -1)
    at_bottom = [row for row in labels if row > last_plain]
    others = [np.delete(column, [*labels, *subtotals]) for column in numbers] if labels else []

    def is_borne_out(row: int) -> bool:
        filled = [(column[row], rest) for column, rest in zip(numbers, others, strict=True) if np.isfinite(column[row])]
        agreeing = sum(_summarises(value, rest) for value, rest in filled)
        at_an_end = row == 0 or row > last_plain
        return 2 * agreeing >= len(filled) > 0 if at_an_end else agreeing == len(filled) > 1

    def is_total(row: int) -> bool:
        """Even one that no longer adds up, since rows were taken out, dwarfs the others."""
        sizes = [(abs(column[row]), np.abs(rest)) for column, rest in zip(numbers, others, strict=True)]
        large = [size >= 2 * np.nanmax(rest, initial=0) for size, rest in sizes if size > 0]
        is_blank = numbers and not large
        return bool(labels[row]["total"] and (any(large) or is_blank or re.match(_SURE, labels[row][1], re.I)))

    found = {row for row in labels if (row > last_plain and is_total(row)) or is_borne_out(row)}
    if found.union(subtotals).intersection(at_bottom):
        found.update(at_bottom)
    return {row: repr(labels[row][0].strip()) for row in found}


@np.errstate(all="ignore")
def _summarises(value: float, others: Numbers) -> bool:
    """Whether the value is their sum, mean, median or standard deviation, as far as rounding would let it show."""
    others = others[np.isfinite(others)]
    if len(others) < 2 or not np.ptp(others):
        return False
    spread = others.std(ddof=1)
    statistics = np.array([others.sum(), others.mean(), np.median(others), spread])
    return bool((np.abs(statistics - value) <= 0.05 * spread).any())


@np.errstate(all="ignore")
def _ends_in_sums(numbers: Sequence[Numbers]) -> bool:
    filled = [column for column in numbers if np.isfinite(column[-1])]
    sums = sum(
        abs(np.nansum(column[:-1]) - column[-1]) < 1e-9 * abs(column[-1]) and np.count_nonzero(column[:-1]) > 3
        for column in filled
    )
    return bool(sums >= max(2, len(filled) / 2))


# ---- summaries of groups ----


def _subtotals(cells: pa.Table, numbers: Sequence[Numbers]) -> dict[int, str]:
    """Find labelled rows that summarise the group above or below them. With those set aside, the next level shows."""
    kinds = [(k, word, rows) for k, column in enumerate(cells.columns) for word, rows in _labelled(column)]
    is_found = np.zeros(cells.num_rows, dtype=bool)
    found: dict[int, str] = {}
    for _ in range(_LEVELS):
        kinds = [(k, word, rows & ~is_found) for k, word, rows in kinds if not is_found[rows].all()]
        anywhere = np.logical_or.reduce([rows for *_, rows in kinds])
        before, left = len(found), np.flatnonzero(~is_found)
        for k, word, own in kinds:
            in_column = np.logical_or.reduce([rows for j, _, rows in kinds if j == k])
            # A label in another column may end a group, or be a grade within it.
            ends = [in_column] if (in_column == anywhere).all() else [in_column, anywhere]
            if any(_follow_groups(numbers, rows, own, end, word) for end in ends for rows in (left, left[::-1])):
                is_found |= own
                texts = (repr(text.strip()) for text in cells[k].filter(own).to_pylist())
                found.update(zip(np.flatnonzero(own).tolist(), texts, strict=True))
        if len(found) == before:
            break
    return found


def _labelled(column: pa.ChunkedArray) -> Iterator[tuple[str, Mask]]:
    """Yield the word and the rows of each kind of label. "A Total" and "B Total" are one kind, and "Total" another."""
    has_letters = any(np.frombuffer(c.buffers()[2] or b"", np.uint8).max(initial=0) >= ord("A") for c in column.chunks)
    if not has_letters or not pc.any(pc.match_substring_regex(column, _WORD.pattern, ignore_case=True)).as_py():
        return
    written = cell_texts(column)
    kinds: dict[tuple[str, bool, bool], list[int]] = {}
    for code, text in enumerate(written.levels):
        if words := list(_WORD.finditer(text)):
            word = words[-1]
            kinds.setdefault((word[0].lower(), word.start() > 0, word.end() < len(text)), []).append(code)
    for (name, *_), codes in kinds.items():
        yield name, np.isin(written.codes, codes)


def _follow_groups(numbers: Sequence[Numbers], rows: Indices, own: Mask, ends: Mask, word: str) -> bool:
    """Whether, in this order of the rows, half of those of one kind summarise the group that comes before them."""
    own, ends = own[rows], ends[rows]
    plain = np.flatnonzero(~ends)
    if not len(plain):
        return False
    firsts = plain[np.diff(plain, prepend=-2) > 1]  # of each group
    typical = rows[plain[:: len(plain) // _TYPICAL + 1]]
    tried = np.flatnonzero(own)
    groups, distinct = np.unique(np.searchsorted(firsts, tried) - 1, return_index=True)
    statistics = next((them for words, them in _STATISTICS.items() if re.fullmatch(words, word)), [])
    chances = []
    for group, row in zip(groups[:_TRIED], tried[distinct], strict=False):
        members = rows[plain[slice(*np.searchsorted(plain, [firsts[group], row]))]]
        chances.append(_chance(numbers, rows[row], members, typical, statistics))
    agreeing = sorted(chance for chance in chances if chance is not None)
    weakest = [chance for chance in agreeing if chance < 1][-3:]  # many weak signs may only show a grade's meaning
    bar = 1 if re.fullmatch(_SURE, word) else _COINCIDENCE
    return 2 * len(agreeing) >= len(chances) and bool(np.prod(weakest) < bar)


@np.errstate(all="ignore")
def _chance(
    numbers: Sequence[Numbers],
    row: int,
    members: Indices,
    typical: Indices,
    statistics: Sequence[Callable[[Numbers], Any]],
) -> float | None:
    """Return roughly how likely an observation is to be so near the group's statistics, or None if the row is not."""
    chance, sums, misses = 1.0, 0, 0
    for column in numbers:
        value, group, usual = column[row], column[members], column[typical]
        group, usual = group[np.isfinite(group)], usual[np.isfinite(usual)]
        if not np.isfinite(value) or not len(usual):
            continue
        if len(group) < 2 or (group == value).all():  # such as the year: it shows nothing
            misses += not (len(group) and (group[0] == value or len in statistics))
            continue
        unit = next((10.0**-d for d in range(9) if round(value, d) == value), 1e-8 * max(abs(value), 1))
        for statistic in statistics:
            gap = abs(statistic(group) - value)
            is_sum = statistic is np.sum and np.count_nonzero(group) > 1
            # The terms of a sum may be rounded too.
            if gap <= (min(unit * len(group) ** 0.5, abs(value) / 100) if is_sum else unit / 2) + 1e-12 * abs(value):
                width = 2 * np.abs(usual - value).mean()
                chance *= min(max((2 * gap + unit) / width, (usual == value).mean()), 1)
                sums += bool(is_sum)
                break
        else:
            misses += 1
    return chance if misses <= sums else None  # beside sums there may be ratios


@np.errstate(all="ignore")
def _bare_subtotals(table: Numbers, rows: Indices) -> list[int]:
    """Find subtotals that bear only their group's name, as in a pivot table. The groups must take up all the rows."""
    rows = rows[np.isfinite(table[rows]).any(axis=1)]
    for order in rows, rows[::-1]:
        values = table[order]
        for depth in range(1, _LEVELS + 1):  # each level of inner subtotals counts the group once more
            heads, start, telling = [], 0, 0
            while start < len(order):
                head, below = values[start], np.nan_to_num(values[start + 1 : start + 1 + _PIVOT_GROUP])
                is_sum = np.isclose(below.cumsum(axis=0), depth * head, rtol=1e-9, atol=0) | np.isnan(head)
                size = int(np.flatnonzero(is_sum.all(axis=1)).max(initial=-1)) + 1
                if not size:
                    break
                telling += int(((np.count_nonzero(below[:size], axis=0) > depth) & (np.abs(head) > 0)).sum() > 1)
                heads.append(int(order[start]))
                start += size + 1
            if start == len(order) and telling > 1:
                return heads
    return []
