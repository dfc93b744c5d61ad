"""Reading a table from delimited text, as spreadsheets and people save it."""

import csv
import io
import mmap
import os
import re
from collections.abc import Collection, Iterator
from functools import reduce
from itertools import chain, islice
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from numeric.analysis.cells import Notation, find_notation
from numeric.analysis.errors import AnalysisError, counted
from numeric.analysis.table import Table, loose_name
from numeric.analysis.values import Indices

MAX_BYTES = 2_000_000_000
MAX_COLUMNS = 20_000
SEPARATORS = ",;\t| "
HEADER_WITHIN = 100  # lines
_WITH_ROW_NAMES = " \t"  # R's write.table gives the row names no heading, so its header is one cell short
_SAMPLE_CELLS = 2_000
_TOTAL = re.compile(r"\s*(grand )?(totals?|sum|summe|gesamt):?\s*", re.IGNORECASE)

FilePath: TypeAlias = str | os.PathLike[str]
Content: TypeAlias = bytes | mmap.mmap


class _Layout(NamedTuple):
    separator: str
    names: list[str]
    header_line: int  # the last, if the header has several
    header_bytes: int  # up to its end


def read_table(path: FilePath, wanted: Collection[str] = (), decimal: str | None = None) -> Table:
    """Read a UTF-8 file. The names `wanted` help to tell its header from the lines above it."""
    with open(path, "rb") as file:
        size = os.fstat(file.fileno()).st_size  # 0 for a pipe
        data: Content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if size else file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise AnalysisError(f"{path} is larger than the limit of {MAX_BYTES // 10**9} GB")
    if data[:4] in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
        raise AnalysisError(f'{path} is a workbook or an archive; save the sheet as "CSV UTF-8"')
    try:
        layout = _find_layout(data, wanted, path)
        body, lines = _read_regular(data, layout) or _read_irregular(data, layout, path)
    except UnicodeDecodeError:
        raise AnalysisError(f'{path} is not UTF-8 text; save it as "CSV UTF-8"') from None

    names = [""] * (body.num_columns - len(layout.names)) + layout.names
    body, lines = _without_empty_rows(body, lines)
    if not body.num_rows:
        raise AnalysisError(f"{path} has no rows of data below its header, on line {layout.header_line}")
    _refuse_total(body, f"{path}, line {lines[-1]}")
    for k, name in enumerate(names):
        if k and not name.strip() and pc.max(pc.binary_length(body[k])).as_py():
            names[k] = f"column {k + 1}"  # an unnamed first column numbers or names the rows; a later one is data
    head = body.slice(0, max(10, _SAMPLE_CELLS // body.num_columns))
    sample = chain.from_iterable(column.to_pylist() for column in head.columns)
    notation = Notation(decimal, stated=True) if decimal else find_notation(sample, layout.separator)
    return Table(names, body.columns, body.num_rows, title=str(path), notation=notation, lines=lines)


def _lines(data: Content) -> io.TextIOWrapper:
    return io.TextIOWrapper(pa.BufferReader(data), encoding="utf-8-sig", newline="")


def _records(lines: Iterator[str], separator: str, strict: bool = False) -> Any:
    if separator == " ":
        lines = (line.strip() + "\n" for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _find_layout(data: Content, wanted: Collection[str], path: FilePath) -> _Layout:
    """Choose the separator and the line that give the most wanted names and, after that, the likeliest header."""
    top = list(islice(_lines(data), HEADER_WITHIN))
    keys = set(map(loose_name, wanted))
    best: tuple[tuple[int, ...], _Layout] | None = None
    for separator in SEPARATORS:
        reader = _records(iter(top), separator)
        try:
            rows = [(reader.line_num, cells) for cells in reader if any(map(str.strip, cells))]
        except csv.Error:  # a field too long: the separator is another
            continue
        for k, (line, cells) in enumerate(rows):
            if k and sum(map(len, top[:line])) > 1_000_000:
                break
            below = [len(row) for _, row in rows[k + 1 : k + 6]]
            fits = sum(0 <= width - len(cells) <= (separator in _WITH_ROW_NAMES) for width in below) * 2 >= len(below)
            words = {loose_name(cell) for cell in cells if cell.strip()}
            named = sum(not re.match(r"\.?\d", word) for word in words)
            # Any sentence splits at its spaces, so they count only where the lines below agree.
            score = (len(keys & words) * (fits or separator != " "), fits, separator != " ", named)
            if best is None or score > best[0]:
                best = score, _Layout(separator, cells, line, len("".join(top[:line]).encode()))
    if best is None:
        raise AnalysisError(f"{path} is empty" if not "".join(top).strip() else f"{path} does not hold a table")
    if not best[0][0] and not best[0][-1]:
        raise AnalysisError(f"{path} has no header; its first line should name the columns")
    if len(best[1].names) > MAX_COLUMNS:
        raise AnalysisError(f"{path} has more than the limit of {MAX_COLUMNS:,} columns")
    return best[1]


def _read_regular(data: Content, layout: _Layout) -> tuple[pa.Table, Indices] | None:
    """Read at Arrow's speed a file in which every line is one full row; return None for any other."""
    if layout.separator == " " or _count(data, '"') % 2 or _count(data, f'{layout.separator} "') or _count(data, "\n#"):
        return None
    quoted = data.find(b'"', layout.header_bytes) >= 0  # looking for line breaks inside cells doubles the time
    keys = [str(k) for k in range(len(layout.names))]
    try:
        body = pyarrow.csv.read_csv(
            pa.py_buffer(data),
            pyarrow.csv.ReadOptions(skip_rows=layout.header_line, column_names=keys, block_size=1 << 21),
            pyarrow.csv.ParseOptions(delimiter=layout.separator, newlines_in_values=quoted, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(keys, pa.string())),
        )
    except pa.ArrowInvalid:
        return None
    lines = np.arange(body.num_rows) + layout.header_line + 1
    if quoted and _count(data, "\n") >= layout.header_line + body.num_rows + (data[-1:] == b"\n"):
        breaks = reduce(pc.add, (pc.count_substring(column, "\n") for column in body.columns))
        lines += np.cumsum([0, *breaks.to_pylist()])[:-1]
    return body, lines


def _count(data: Content, text: str) -> int:
    """Count where the text occurs. Finding one byte is many times quicker, so look only where its last one can be."""
    start = data.find(text[-1].encode())
    return 0 if start < 0 else data[max(start - len(text), 0) : data.rfind(text[-1].encode()) + 1].count(text.encode())


def _read_irregular(data: Content, layout: _Layout, path: FilePath) -> tuple[pa.Table, Indices]:
    """Pass over blank lines and comments and stray separators, and name the line that is too long or too short."""
    below = islice(_lines(data), layout.header_line, None)
    reader = _records(below, layout.separator, strict=_count(data, '"') % 2 == 1)
    width = len(layout.names)
    named = max(k for k, name in enumerate(layout.names, 1) if name.strip())
    rows: list[list[str]] = []
    lines = []
    line = layout.header_line + 1
    try:
        for cells in reader:
            filled = [cell for cell in cells if cell.strip()]
            if filled and not _is_comment(cells, len(filled), named):
                if not rows and layout.separator in _WITH_ROW_NAMES and len(cells) == width + 1 and cells[-1].strip():
                    width = named = width + 1
                if len(cells) < named or any(map(str.strip, cells[width:])):
                    raise AnalysisError(f"{path}, line {line}: {_ragged(cells, named, layout)}")
                rows.append(cells[:width] + [""] * (width - len(cells)))
                lines.append(line)
            line = layout.header_line + reader.line_num + 1
    except csv.Error:
        raise AnalysisError(f"{path}, line {line}: a quotation mark is not closed, or a cell is too long") from None
    columns = [pa.array([row[k] for row in rows], pa.string()) for k in range(width)]
    return pa.table(columns, names=[str(k) for k in range(width)]), np.array(lines, dtype=np.intp)


def _is_comment(cells: list[str], filled: int, width: int) -> bool:
    """A full row that starts with # is data, such as #N/A, unless a spreadsheet has padded it with empty cells."""
    return cells[0].startswith("#") and (len(cells) < width or (filled == 1 and cells[0].startswith("# ")))


def _ragged(cells: list[str], width: int, layout: _Layout) -> str:
    found = f"{counted(len(cells), 'cell')}, but the header on line {layout.header_line} has {width}"
    if len(cells) < width:
        return f"{found}; complete the row or, if it is a note, start it with #"
    return f"{found}; a cell that holds {layout.separator!r} needs quotation marks round it"


def _without_empty_rows(body: pa.Table, lines: Indices) -> tuple[pa.Table, Indices]:
    empty = None
    for column in body.columns:
        blank = pc.or_(pc.utf8_is_space(column), pc.invert(pc.cast(pc.binary_length(column), pa.bool_())))
        empty = blank if empty is None else pc.and_(empty, blank)
        if not pc.any(empty).as_py():
            return body, lines
    return body.filter(pc.invert(empty)), np.delete(lines, pc.indices_nonzero(empty).to_pylist())


def _refuse_total(body: pa.Table, place: str) -> None:
    """A last row of totals would pass for an observation, and an influential one."""
    for column in body.columns:
        last = column[-1].as_py()
        if _TOTAL.fullmatch(last) and pc.sum(pc.match_substring(column, last)).as_py() == 1:
            raise AnalysisError(f"{place}: this row, {last.strip()!r}, looks like a total and not data; delete it")
