"""A sheet of a workbook as comma-separated text, so that one reader finds the header and checks the cells of both."""

import csv
import io
import zipfile
from collections.abc import Collection
from typing import Any

from numeric.analysis.errors import AnalysisError, listing
from numeric.analysis.table import loose_name
from numeric.errors import optional

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
MAX_UNPACKED_BYTES = 500_000_000


def sheet_as_csv(data: bytes, path: object, sheet: str | None, wanted: Collection[str], header_within: int) -> bytes:
    """Take the sheet of this name or, without one, the sheet that has the most of the `wanted` columns."""
    calamine = optional("python_calamine")
    try:
        if data.startswith(b"PK"):
            unpacked = sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist())
            if unpacked > MAX_UNPACKED_BYTES:
                raise AnalysisError(f"{path} unpacks to more than the limit of {MAX_UNPACKED_BYTES // 10**6} MB")
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        if sheet is not None and sheet not in book.sheet_names:
            raise AnalysisError(f"{path} has no sheet {sheet!r}; it has {listing(map(repr, book.sheet_names))}")
        names = book.sheet_names if sheet is None else [sheet]
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
            for name in names
        }
    except (calamine.CalamineError, zipfile.BadZipFile) as error:
        raise AnalysisError(f"{path} cannot be opened as a workbook ({error}); save it as .xlsx or CSV") from None

    keys = set(map(loose_name, wanted))
    held = {
        name: max(len(keys & {loose_name(cell) for cell in row}) for row in rows[:header_within])
        for name, rows in sheets.items()
        if rows
    }
    best = [name for name in held if held[name] == max(held.values())]
    if len(best) > 1:
        raise AnalysisError(f"the data could be on sheets {listing(map(repr, best))} of {path}; name one with --sheet")
    text = io.StringIO()
    csv.writer(text).writerows(map(_cell_text, row) for name in best for row in sheets[name])
    return text.getvalue().encode()


def _cell_text(value: Any) -> str:
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
