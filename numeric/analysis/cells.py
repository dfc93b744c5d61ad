"""From a column of text to numbers or to a factor. What could be either is an error that names the cell."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from numeric.analysis.dates import DATE, in_calendar_order, readings
from numeric.analysis.values import Column, Factor, Numbers, level_text

MISSING = ("", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "<NA>")
LITERAL = "\N{WORD JOINER}"  # the reader puts it after a word such as NA that stood in quotation marks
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
_PAIR = re.compile(r"(0(?=,\d$)|[1-9]\d?),(?!\1$)([1-9]\d?)")  # two different choices, or one decimal number
_MOST_CHOICES = 20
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


class NumberFormat(NamedTuple):
    """How numbers are written. If the file does not show its decimal mark, `doubted` is a mark that may be it."""

    decimal: str = "."
    doubted: str | None = None
    stated: bool = False  # by the user
    missing: tuple[str, ...] = MISSING


class ParsedColumn(NamedTuple):
    values: Column
    is_date: bool = False


Refuse: TypeAlias = Callable[[Callable[[str], object], str], None]


def _plain(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).strip().casefold().replace("−", "-")


def number(cell: str, decimal: str) -> float | None:
    """Read a number, perhaps with its thousands set apart.

    >>> number("1.234,5", ","), number("−2e3", "."), number("1,5", ".")
    (1234.5, -2000.0, None)
    """
    plain = _plain(cell)
    return float(plain.translate(_TO_PYTHON[decimal])) if _NUMBER[decimal].fullmatch(plain) else None


def find_notation(cells: Iterable[str], separator: str) -> NumberFormat:
    """Tell the decimal mark from the cells that only one mark can explain, such as 0,25 but not 1,250.

    Where commas separate the cells, a few small pairs such as "2,3" show nothing: they may be lists of choices.
    """
    cells = [cell.strip() for cell in cells]
    pairs = set(filter(_PAIR.fullmatch, cells))
    if separator == "," and len({choice for pair in pairs for choice in pair.split(",")}) <= _MOST_CHOICES:
        cells = [cell for cell in cells if cell not in pairs]
    votes: Counter[str] = Counter()
    for cell in cells:
        marks = [mark for mark in ".," if number(cell, mark) is not None]
        if len(marks) == 1:
            votes[marks[0]] += 1
    if len(votes) == 1:
        return NumberFormat(next(iter(votes)))
    if votes:
        (usual, _), (other, _) = votes.most_common()
        return NumberFormat(usual, doubted=other)
    return NumberFormat(",", doubted=".") if separator == ";" else NumberFormat(".", doubted=",")


def cell_texts(cells: pa.ChunkedArray) -> Factor:
    """Return the cells as they are written, with a level for each text in the order of their first rows."""
    encoded = cells.combine_chunks().dictionary_encode()
    texts = [unicodedata.normalize("NFC", text).strip() for text in encoded.dictionary.to_pylist()]
    written = Factor(_array(encoded.indices, np.int32).astype(np.intp), tuple(texts))
    return written.with_levels(list(dict.fromkeys(texts)))


def read_cells(cells: pa.ChunkedArray, notation: NumberFormat, as_labels: bool = False) -> ParsedColumn:
    """Return numbers, dates as days, truth values or a factor with sorted levels: months by the calendar.

    With `as_labels`, any mixture is a factor, and so are dates, and numerals that numbers would not tell apart.
    """
    if not as_labels:
        if not notation.stated:
            _refuse_thousands(cells, notation.decimal)
        if notation.missing == MISSING and (plain := _plain_numbers(cells, notation)) is not None:
            return ParsedColumn(plain)
    written = cell_texts(cells)
    codes, texts = written.codes, written.levels

    def refuse(is_wrong: Callable[[str], object], problem: str) -> None:
        """Point to the first such cell."""
        for k, text in enumerate(texts):
            if is_wrong(text):
                raise CellError(int(np.argmax(codes == k)), f"{text[:60]!r} {problem}")

    def by_row(values: dict[str, Any]) -> Numbers:
        return np.array([values.get(text) for text in texts], dtype=float)[codes]

    counts = zip(texts, written.counts().tolist(), strict=True)
    tally = Counter({text: count for text, count in counts if text and text not in notation.missing})
    truths = {text for text in tally if not text.endswith(LITERAL)}
    if truths and truths <= _TRUTH.keys():
        truth = by_row({text: _TRUTH[text] for text in truths})
        return ParsedColumn(Factor.of_truth(truth == 1, np.isnan(truth)))

    filled = [text for text in tally if _plain(text).rstrip(LITERAL) not in _MISSING_NUMBER]
    values = {text: number(text, notation.decimal) for text in filled}
    numerals = {text: value for text, value in values.items() if value is not None}
    doubted = {text for text in numerals if notation.doubted and notation.doubted in text}
    if len(numerals) == len(values) and (numerals or not tally):
        if as_labels and (doubted or not _tells_apart(numerals)):
            return ParsedColumn(written.with_levels(sorted(numerals, key=lambda text: (numerals[text], text))))
        refuse(doubted.__contains__, _ambiguous(notation.doubted or ""))
        return ParsedColumn(by_row(numerals))
    if not as_labels:
        if 2 * sum(tally[text] for text in filled if DATE.fullmatch(text)) > sum(tally[text] for text in filled):
            return ParsedColumn(by_row(_dates(filled, refuse)), is_date=True)
        if values:
            _refuse_spoilt_numbers(tally, values, notation, refuse)
        for slip, usual in _slips(tally).items():
            refuse(slip.__eq__, f"is written {usual!r} elsewhere; correct it or, if both are meant, {_AS_FACTOR}")
    kept = written.with_levels(list(tally))
    levels = tuple(text.rstrip(LITERAL) for text in tally)
    return ParsedColumn(Factor(kept.codes, levels).with_levels(in_calendar_order(levels) or sorted(set(levels))))


def _tells_apart(numerals: dict[str, float]) -> bool:
    """Whether each label is kept by its number: not so for 1.1 beside 1.10, 2 beside 2.0, or 20 digits."""
    exact = all(abs(value) < 2**53 or not text.isdigit() for text, value in numerals.items())
    return exact and len(set(map(_plain, numerals))) == len(set(map(level_text, numerals.values())))


def _dates(texts: Collection[str], refuse: Refuse) -> dict[str, float]:
    days, *others = readings(texts)
    remedy = f"write the dates as in 2024-01-31, or {_AS_FACTOR}"
    refuse(lambda text: text in texts and text not in days, f"is not a date in the format of its column; {remedy}")
    for other in others:
        differing = {text for text in days if other[text] != days[text]}
        refuse(differing.__contains__, f"is a date that does not show which number is the day; {remedy}")
    return days


def _ambiguous(mark: str) -> str:
    return f'has a "{mark}" that may mark decimals or thousands; give the decimal mark: --decimal . or --decimal ,'


def _refuse_thousands(cells: pa.ChunkedArray, mark: str) -> None:
    """Stop at a column such as 950, 1.070, 1.250, in which every mark may set thousands apart.

    Whole numbers among them give it away: they are far larger, or lack the zeros that the others are padded with.
    """
    thousands = rf"^\s*-?[1-9]\d{{0,2}}[{mark}]\d{{3}}\s*$"
    for part in cells.slice(0, 100), cells:  # the first rows nearly always settle it
        has_mark = pc.match_substring(part, mark)
        marked = part.filter(has_mark)
        if len(marked) and not pc.all(pc.match_substring_regex(marked, thousands)).as_py():
            return
    if not len(marked):
        return
    whole = cells.filter(pc.match_substring_regex(cells, r"^\s*-?[1-9]\d{0,2}\s*$"))
    if not len(whole):
        return
    sizes, whole_sizes = (np.abs(_floats(pc.replace_substring(c, ",", ".").combine_chunks())) for c in (marked, whole))
    padded = pc.any(pc.match_substring_regex(marked, r"0\s*$")).as_py()
    if padded or whole_sizes.max() > 10 * np.median(sizes):
        row = pc.indices_nonzero(has_mark)[0].as_py()
        raise CellError(row, f"{marked[0].as_py()!r} {_ambiguous(mark)}")


def _refuse_spoilt_numbers(
    tally: Counter[str],
    values: dict[str, float | None],
    notation: NumberFormat,
    refuse: Refuse,
) -> None:
    """Stop at a column that is meant as numbers although some of its cells are not."""
    others = {text for text, value in values.items() if value is None}
    digits = {text for text in values if text not in others or _DIGITS_ALONE.fullmatch(_plain(text))}
    words = values.keys() - digits
    if sum(tally[text] for text in digits) >= sum(tally[text] for text in words) or len(digits) > 2 * len(words):
        if notation.doubted == "," and all(map(_PAIR.fullmatch, others)):
            remedies = f"for numbers give --decimal , and for categories {_AS_FACTOR}"
            refuse(others.__contains__, f"is ambiguous: it may be a decimal number or a list; {remedies}")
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


def _plain_numbers(cells: pa.ChunkedArray, notation: NumberFormat) -> Numbers | None:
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
