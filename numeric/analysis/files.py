"""Reading a table from delimited text or a workbook, as spreadsheets and people save it."""

import csv
import io
import os
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import reduce
from itertools import chain, islice, pairwise
from typing import Any, NamedTuple, TypeAlias

import chardet
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from numeric.analysis.cells import LITERAL, MISSING, NumberFormat, find_notation
from numeric.analysis.errors import AnalysisError, counted, listing
from numeric.analysis.summary_rows import summary_rows
from numeric.analysis.table import SECOND_HEADER, DataTable, loose_name
from numeric.analysis.values import Indices
from numeric.analysis.workbooks import SIGNATURES, sheet_as_csv

MAX_BYTES = 2_000_000_000
MAX_COLUMNS = 20_000
SEPARATORS = ",;\t| "
HEADER_WITHIN = 100  # lines
_WITH_ROW_NAMES = " \t"  # R's write.table gives the row names no heading, so its header is one cell short
_SAMPLE_CELLS = 2_000
_SMALL_TABLE = 100_000  # cells: up to here every column helps to find rows of totals, and beyond only those wanted
ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")  # the last covers Latin-1
_NOT_TEXT = 'is not text in UTF-8, UTF-16 or Windows-1252; save it as "CSV UTF-8"'

FilePath: TypeAlias = str | os.PathLike[str]


class _Layout(NamedTuple):
    separator: str
    names: list[str]
    header_line: int  # the last, if the header has several
    header_bytes: int  # up to its end


def read_table(
    path: FilePath,
    wanted: Collection[str] = (),
    decimal: str | None = None,
    sheet: str | None = None,
    missing: tuple[str, ...] = MISSING,
) -> DataTable:
    """Read a file. The names `wanted` help to tell its header from the lines above it."""
    with open(path, "rb") as file:
        size = os.fstat(file.fileno()).st_size  # 0 for a pipe
        data = b"" if size > MAX_BYTES else file.read(size or MAX_BYTES + 1)
    if max(size, len(data)) > MAX_BYTES:
        raise AnalysisError(f"{path} is larger than the limit of {MAX_BYTES // 10**9} GB")
    if data.startswith(SIGNATURES):
        data, decimal, separators = sheet_as_csv(data, path, sheet, wanted, HEADER_WITHIN), ".", ","
    elif sheet is not None:
        raise AnalysisError(f"{path} is not a workbook, so it has no sheet {sheet!r}")
    else:
        data, separators = _as_utf8(data, path), SEPARATORS
    try:
        layout = _find_layout(data, wanted, separators, path)
        if missing == MISSING:
            data = _with_literals(data, layout)
        body, lines = _read_regular(data, layout) or _read_irregular(data, layout, path)
    except UnicodeError:
        raise AnalysisError(f"{path} {_NOT_TEXT}") from None
    del data

    names = [""] * (body.num_columns - len(layout.names)) + layout.names
    body, lines = _without_empty_rows(body, lines)
    if not body.num_rows:
        raise AnalysisError(f"{path} has no rows of data below its header, on line {layout.header_line}")
    for k, name in enumerate(names):
        if k and not name.strip() and pc.max(pc.binary_length(body[k])).as_py():
            names[k] = f"column {k + 1}"  # an unnamed first column numbers or names the rows; a later one is data
    head = body.slice(0, max(10, _SAMPLE_CELLS // body.num_columns))
    sample = chain.from_iterable(column.to_pylist() for column in head.columns)
    notation = NumberFormat(decimal, stated=True) if decimal else find_notation(sample, layout.separator)
    notation = notation._replace(missing=missing)
    table = DataTable(names, body.columns, body.num_rows, title=str(path), notation=notation, lines=lines)
    _refuse_summary_rows(table, body, lines, wanted)
    return table


def _as_utf8(data: bytes, path: FilePath) -> bytes:
    encoding = chardet.detect(data, max_bytes=MAX_BYTES, include_encodings=ENCODINGS)["encoding"]
    with suppress(UnicodeError):
        if encoding is not None:
            return data if encoding in ("ascii", "utf-8") else data.decode(encoding).encode()
    raise AnalysisError(f"{path} {_NOT_TEXT}")


def _with_literals(data: bytes, layout: _Layout) -> bytes:
    """Mark each "NA" in quotation marks as a word, unless the file quotes every cell and so means nothing by it."""
    if data.find(b'"', layout.header_bytes) < 0:
        return data
    edge = re.escape(layout.separator) + r"\s"
    unquoted = b"".join(data[layout.header_bytes : layout.header_bytes + 10_000].split(b'"')[::2])
    if not re.search(f"[^{edge}]".encode(), unquoted):
        return data
    words = "|".join(map(re.escape, filter(None, MISSING)))
    return re.sub(f'"(?<=[{edge}]")(?:{words})(?="(?![^{edge}]))'.encode(), rf"\g<0>{LITERAL}".encode(), data)


def _lines(data: bytes) -> io.TextIOWrapper:
    return io.TextIOWrapper(pa.BufferReader(data), encoding="utf-8", newline="")


def _records(lines: Iterator[str], separator: str, strict: bool = False) -> Any:
    if separator == " ":
        lines = (line.strip() + "\n" for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _find_layout(data: bytes, wanted: Collection[str], separators: str, path: FilePath) -> _Layout:
    """Choose the separator and the line that give the most wanted names and, after that, the likeliest header."""
    top = list(islice(_lines(data), HEADER_WITHIN))
    keys = set(map(loose_name, wanted))
    best: tuple[tuple[int, ...], _Layout, list[tuple[int, list[str]]]] | None = None
    for separator in separators:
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
                best = score, _Layout(separator, cells, line, len("".join(top[:line]).encode())), rows
    if best is None:
        raise AnalysisError(f"{path} is empty" if not "".join(top).strip() else f"{path} does not hold a table")
    if not best[0][0] and not best[0][-1]:
        raise AnalysisError(f"{path} has no header; its first line should name the columns")
    if len(best[1].names) > MAX_COLUMNS:
        raise AnalysisError(f"{path} has more than the limit of {MAX_COLUMNS:,} columns")
    _refuse_second_table(best[1], best[2], keys, path)
    return best[1]


def _refuse_second_table(layout: _Layout, rows: list[tuple[int, list[str]]], keys: set[str], path: FilePath) -> None:
    """Stop if another line names the same wanted columns, with numbers between the two: either could be meant."""
    names = {loose_name(name) for name in layout.names if name.strip()}
    needed = keys & names
    headers = []
    for line, cells in rows:
        words = set(map(loose_name, cells))
        if needed and needed <= words and len(words & names) >= min(2, len(names)):
            headers.append(line)
    for first, second in pairwise(headers):
        if any(re.match(r"\s*-?\.?\d", cell) for line, cells in rows if first < line < second for cell in cells):
            raise AnalysisError(f"{path}, line {second}: {SECOND_HEADER} (the first is on line {first})")


def _read_regular(data: bytes, layout: _Layout) -> tuple[pa.Table, Indices] | None:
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


def _count(data: bytes, text: str) -> int:
    """Count where the text occurs. Finding one byte is many times quicker, so look only where its last one can be."""
    start = data.find(text[-1].encode())
    return 0 if start < 0 else data.count(text.encode(), max(start - len(text), 0), data.rfind(text[-1].encode()) + 1)


def _read_irregular(data: bytes, layout: _Layout, path: FilePath) -> tuple[pa.Table, Indices]:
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
                rows.append(cells)
                lines.append(line)
            line = layout.header_line + reader.line_num + 1
    except csv.Error:
        raise AnalysisError(f"{path}, line {line}: a quotation mark is not closed, or a cell is too long") from None
    if _has_row_names(rows, layout, quoted=data[layout.header_bytes :].lstrip().startswith(b'"')):
        width = named = width + 1
    for line, cells in zip(lines, rows, strict=True):
        if len(cells) < named or any(map(str.strip, cells[width:])):
            raise AnalysisError(f"{path}, line {line}: {_ragged(cells, named, layout)}")
        cells += [""] * (width - len(cells))
    columns = [pa.array([row[k] for row in rows], pa.string()) for k in range(width)]
    return pa.table(columns, names=[str(k) for k in range(width)]), np.array(lines, dtype=np.intp)


def _has_row_names(rows: list[list[str]], layout: _Layout, quoted: bool) -> bool:
    """Whether each row starts with a name that has no heading, as R's write.table saves it.

    A heading may also have been forgotten, or a decimal comma may have split a cell. So the names must differ and,
    if they are bare numbers, count upwards; and where commas separate them, the decimal mark must show.
    """
    width = len(layout.names) + 1
    full = [cells for cells in rows if len(cells) == width]
    if 2 * len(full) <= len(rows) or not any(cells[-1].strip() for cells in full):
        return False
    names = [cells[0].strip() for cells in full]
    if len(set(names)) < len(names):
        return False
    if quoted or layout.separator in _WITH_ROW_NAMES:
        return True
    may_be_split = layout.separator == "," and not any(re.search(r"\d\.\d", cell) for row in full for cell in row)
    if all(name.isdecimal() and len(name) < 20 for name in names):
        return not may_be_split and all(int(a) < int(b) for a, b in pairwise(names))
    return not may_be_split and not any(re.fullmatch(r"[-+\d.,e]+", name) for name in names)


def _is_comment(cells: list[str], filled: int, width: int) -> bool:
    """A full row that starts with # is data, such as #N/A, unless a spreadsheet has padded it with empty cells."""
    return cells[0].startswith("#") and (len(cells) < width or (filled == 1 and cells[0].startswith("# ")))


def _ragged(cells: list[str], width: int, layout: _Layout) -> str:
    found = f"{counted(len(cells), 'cell')}, but the header on line {layout.header_line} has {width}"
    if len(cells) < width:
        return f"{found}; complete the row or, if it is a note, start it with #"
    return f"{found}; a cell that holds {layout.separator!r} needs quotation marks round it, and each column a heading"


def _without_empty_rows(body: pa.Table, lines: Indices) -> tuple[pa.Table, Indices]:
    empty = None
    for column in body.columns:
        blank = pc.or_(pc.utf8_is_space(column), pc.invert(pc.cast(pc.binary_length(column), pa.bool_())))
        empty = blank if empty is None else pc.and_(empty, blank)
        if not pc.any(empty).as_py():
            return body, lines
    return body.filter(pc.invert(empty)), np.delete(lines, pc.indices_nonzero(empty).to_pylist())


def _refuse_summary_rows(table: DataTable, body: pa.Table, lines: Indices, wanted: Collection[str]) -> None:
    is_small = body.num_rows * body.num_columns <= _SMALL_TABLE
    columns = []
    for k in range(body.num_columns) if is_small else {table.match(name) for name in wanted}:
        with suppress(AnalysisError):  # a faulty column matters only if the formula reads it as values
            columns += [] if k is None else [table.column_at(k)]
    if found := summary_rows(body, [column for column in columns if isinstance(column, np.ndarray)]):
        places, labels = listing(lines[list(found)]), listing(dict.fromkeys(found.values()))
        if len(found) > 1:
            raise AnalysisError(f"{table.title}, lines {places}: these rows, {labels}, look like totals; delete them")
        raise AnalysisError(f"{table.title}, line {places}: this row, {labels}, looks like a total; delete it")
