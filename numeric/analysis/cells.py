"""From a column of text to numbers or to a factor. What could be either is an error that names the cell."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from numeric.analysis.values import Column, Factor, Numbers

MISSING = ("", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "<NA>")
_MISSING_CELLS = pa.Array.from_buffers(  # `pa.array` would load pandas
    pa.string(),
    len(MISSING),
    [None, pa.py_buffer(np.cumsum([0, *map(len, MISSING)], dtype=np.int32)), pa.py_buffer("".join(MISSING).encode())],
)
_MISSING_NUMBER = {".", "null", *map(str.casefold, MISSING)}  # among words, these may be levels: Na is sodium
_TRUTH = {"TRUE": 1.0, "True": 1.0, "true": 1.0, "T": 1.0, "FALSE": 0.0, "False": 0.0, "false": 0.0, "F": 0.0}
_SPACES = " '’"
_DIGITS_ALONE = re.compile(r"[-+(]?[$€£¥]? ?-?[.,]?\d[\d.,' ]* ?[$€£¥%]?[-)]?")
_MEASUREMENT = re.compile(r"-?\d+(?:[.,]\d+)? ?(?P<unit>[^\d\s]{1,8})")
_AS_FACTOR = "put the column in factor()"
_MOST_DOSES = 12  # so many values with one unit may be levels, such as 5mg and 10mg; more are measurements
_RARE = 0.1  # a spelling that has less than this share of a label's rows, or one row, is taken for a slip


def _number_pattern(decimal: str, group: str) -> re.Pattern[str]:
    whole = rf"[1-9]\d{{0,2}}(?:[{group}{_SPACES}]\d{{3}})+|\d+"
    return re.compile(rf"[-+]?(?:(?:(?:{whole})(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:e[-+]?\d+)?|inf(?:inity)?)")


_NUMBER = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}
_TO_PYTHON = {".": str.maketrans("", "", "," + _SPACES), ",": str.maketrans(",", ".", "." + _SPACES)}


class CellError(Exception):
    """A cell that cannot be read: its row from 0, and a phrase about it. The table adds where that is."""

    def __init__(self, row: int, problem: str) -> None:
        self.row, self.problem = row, problem


class Notation(NamedTuple):
    """How numbers are written. If the file does not show its decimal mark, `doubted` is a mark that may be it."""

    decimal: str = "."
    doubted: str | None = None
    stated: bool = False  # by the user


def _plain(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).strip().casefold().replace("−", "-")


def number(cell: str, decimal: str) -> float | None:
    """Read a number, perhaps with its thousands set apart.

    >>> number("1.234,5", ","), number("−2e3", "."), number("1,5", ".")
    (1234.5, -2000.0, None)
    """
    plain = _plain(cell)
    return float(plain.translate(_TO_PYTHON[decimal])) if _NUMBER[decimal].fullmatch(plain) else None


def find_notation(cells: Iterable[str], separator: str) -> Notation:
    """Tell the decimal mark from the cells that only one mark can explain, such as 0,25 but not 1,250."""
    votes: Counter[str] = Counter()
    for cell in cells:
        marks = [mark for mark in ".," if number(cell, mark) is not None]
        if len(marks) == 1:
            votes[marks[0]] += 1
    if len(votes) == 1:
        return Notation(next(iter(votes)))
    if votes:
        (usual, _), (other, _) = votes.most_common()
        return Notation(usual, doubted=other)
    return Notation(",", doubted=".") if separator == ";" else Notation(".", doubted=",")


def read_cells(cells: pa.ChunkedArray, notation: Notation, as_labels: bool = False) -> Column:
    """Return numbers, truth values or a factor with sorted levels. With `as_labels`, any mixture is a factor."""
    if notation.decimal == "." and not notation.stated:
        _refuse_thousands_points(cells.slice(0, 1000).to_pylist())
    plain = _plain_numbers(cells, notation)
    if plain is not None:
        return plain
    encoded = cells.combine_chunks().dictionary_encode()
    codes = _array(encoded.indices, np.int32).astype(np.intp)
    texts = [unicodedata.normalize("NFC", text).strip() for text in encoded.dictionary.to_pylist()]
    counts = np.bincount(codes, minlength=len(texts)).tolist()

    def refuse(is_wrong: Callable[[str], object], problem: str) -> None:
        """Point to the first such cell; the texts are in the order of their first rows."""
        for k, text in enumerate(texts):
            if is_wrong(text):
                raise CellError(int(np.argmax(codes == k)), f"{text[:60]!r} {problem}")

    tally: Counter[str] = Counter()
    for text, count in zip(texts, counts, strict=True):
        if text not in MISSING:
            tally[text] += count
    if tally and tally.keys() <= _TRUTH.keys():
        truth = np.array([_TRUTH.get(text, np.nan) for text in texts])[codes]
        return Factor.of_truth(truth == 1, np.isnan(truth))

    values = {text: number(text, notation.decimal) for text in tally if _plain(text) not in _MISSING_NUMBER}
    others = {text for text, value in values.items() if value is None}
    if not others:
        if notation.doubted:
            mark = notation.doubted
            refuse(lambda text: text in values and mark in text, _ambiguous(mark))
        return np.array([values.get(text) for text in texts], dtype=float)[codes]
    if not as_labels:
        _refuse_spoilt_numbers(tally, values, notation, refuse)
        slips = _slips(tally)
        for slip, usual in slips.items():
            refuse(slip.__eq__, f"is written {usual!r} elsewhere; correct it or, if both are meant, {_AS_FACTOR}")
    return Factor(codes, tuple(texts)).with_levels(sorted(tally))


def _ambiguous(mark: str) -> str:
    return f'has a "{mark}" that may mark decimals or thousands; give the decimal mark: --decimal . or --decimal ,'


def _refuse_thousands_points(head: list[str]) -> None:
    """Stop at a column such as 850, 920, 1.030: mostly hundreds, and otherwise only what may be thousands."""
    pointed = [k for k, text in enumerate(head) if "." in text]
    hundreds = sum(bool(re.fullmatch(r"-?[1-9]\d\d", text.strip())) for text in head)
    thousands = all(re.fullmatch(r"-?[1-9]\d?\.\d{3}", head[k].strip()) for k in pointed)
    if pointed and thousands and 10 * hundreds > len(head):
        raise CellError(pointed[0], f"{head[pointed[0]]!r} {_ambiguous('.')}")


def _refuse_spoilt_numbers(
    tally: Counter[str],
    values: dict[str, float | None],
    notation: Notation,
    refuse: Callable[[Callable[[str], object], str], None],
) -> None:
    """Stop at a column that is meant as numbers although some of its cells are not."""
    others = {text for text, value in values.items() if value is None}
    digits = {text for text in values if text not in others or _DIGITS_ALONE.fullmatch(_plain(text))}
    words = values.keys() - digits
    if sum(tally[text] for text in digits) >= sum(tally[text] for text in words) or len(digits) > 2 * len(words):
        refuse(
            others.__contains__,
            f'is not a number (the decimal mark here is "{notation.decimal}"); '
            f"correct it, leave it empty if it is missing, or {_AS_FACTOR} if it holds categories",
        )
    matches = [match for text in others if (match := _MEASUREMENT.fullmatch(text))]
    if len(matches) == len(others) and len({match["unit"] for match in matches}) == 1 and len(others) > _MOST_DOSES:
        refuse(others.__contains__, f"is a number with a unit; remove the unit, or {_AS_FACTOR}")


def _slips(tally: Counter[str]) -> dict[str, str]:
    """Map each rare spelling to the usual one that it differs from only in case, width or a full stop."""
    usual: dict[str, str] = {}
    slips = {}
    for text, count in tally.most_common():
        first = usual.setdefault(_plain(text).rstrip(".\0"), text)
        rare = count <= max(1, _RARE * tally[first]) and count < tally[first]
        if rare and len(text) > 1:
            slips[text] = first
    return slips


def _plain_numbers(cells: pa.ChunkedArray, notation: Notation) -> Numbers | None:
    """Read, without a loop in Python, a column of nothing but bare numbers and missing values."""
    if notation.decimal == "," and pc.any(pc.match_substring(cells, ".")).as_py():
        return None

    def read(chunk: pa.Array) -> Numbers:
        return _floats(pc.replace_substring(chunk, ",", ".") if notation.decimal == "," else chunk)

    try:
        read(cells.slice(0, 20).combine_chunks())  # Arrow would word an error for every cell of a column of words
        with ThreadPoolExecutor(pa.cpu_count()) as pool:
            return np.concatenate([np.empty(0), *pool.map(read, cells.chunks)])
    except pa.ArrowInvalid:
        return None


def _floats(cells: pa.Array) -> Numbers:
    try:
        return _array(pc.cast(cells, pa.float64()), np.float64)
    except pa.ArrowInvalid:
        cells = pc.utf8_trim_whitespace(cells)
    present = pc.invert(pc.is_in(cells, _MISSING_CELLS))
    values = np.full(len(cells), np.nan)
    found = _array(pc.cast(cells.filter(present), pa.float64()), np.float64)
    values[_array(pc.cast(present, pa.uint8()), np.bool_)] = found
    return values


def _array(values: pa.Array, dtype: type) -> NDArray[Any]:
    """View an array that has no nulls. Arrow's own `to_numpy` would load pandas, which is slow."""
    return np.frombuffer(values.buffers()[1] or b"", dtype)[values.offset : values.offset + len(values)]
