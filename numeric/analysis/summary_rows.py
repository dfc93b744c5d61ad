"""Rows of totals and means, which would pass for observations, and influential ones."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from numeric.analysis.values import Numbers

_ENDS = 30  # rows at the top and at the bottom in which labels are looked for
_TOTAL = r"(grand |sub-?)?(totals?|totale|totaal|sum|summe|suma|somme|gesamt|insgesamt)"
_STATISTIC = (
    r"all|overall|means?|averages?|avg|median|sd|st(d|andard)?\.? ?(dev|deviation)?|variance|min(imum)?|max(imum)?|"
    r"count|mittel(wert)?|durchschnitt|moyenne|media|promedio|gemiddelde"
)
_LABEL = re.compile(rf"\s*((?P<total>{_TOTAL})|{_STATISTIC})\.?( ?\(.*\))?:?\s*", re.IGNORECASE)


def summary_rows(cells: pa.Table, numbers: Sequence[Numbers]) -> dict[int, str]:
    """Return the rows that summarise the others, each with its label. `numbers` are those columns that hold numbers.

    A label alone shows it only for a total at the bottom, since Max and Total are also names and "average" is a grade.
    Otherwise the row's numbers must bear the label out. A last row without one must be the exact sum of the others.
    """
    n = cells.num_rows
    labels: dict[int, re.Match[str]] = {}
    for column in cells.columns:
        for start in {0, max(n - _ENDS, 0)}:
            for row, text in enumerate(column.slice(start, _ENDS).to_pylist(), start):
                if (label := _LABEL.fullmatch(text)) and pc.sum(pc.match_substring(column, text)).as_py() == 1:
                    labels[row] = label
    last_plain = next((row for row in reversed(range(n)) if row not in labels), -1)
    at_bottom = [row for row in labels if row > last_plain]
    others = [np.delete(column, list(labels)) for column in numbers] if labels else []

    def is_borne_out(row: int) -> bool:
        filled = [(column[row], rest) for column, rest in zip(numbers, others, strict=True) if np.isfinite(column[row])]
        agreeing = sum(_summarises(value, rest) for value, rest in filled)
        at_an_end = row == 0 or row > last_plain
        return 2 * agreeing >= len(filled) > 0 if at_an_end else agreeing == len(filled) > 1

    found = {row for row, label in labels.items() if (label["total"] and row > last_plain) or is_borne_out(row)}
    if found.intersection(at_bottom):
        found.update(at_bottom)
    if not found and _ends_in_sums(numbers):
        return {n - 1: "the sum of the rows above"}
    return {row: repr(labels[row][0].strip()) for row in sorted(found)}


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
