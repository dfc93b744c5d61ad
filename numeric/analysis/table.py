"""Named columns, from a file or a data frame. A column is read only when a formula uses it."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa

from numeric.analysis.cells import MISSING, CellError, NumberFormat, cell_texts, read_cells
from numeric.analysis.errors import AnalysisError, closest, listing
from numeric.analysis.tokens import quoted
from numeric.analysis.values import Column, Factor, Indices, Mask, is_missing, level_text
from numeric.errors import optional

Source: TypeAlias = Column | pa.ChunkedArray

SECOND_HEADER = "this is a second header; keep one table in a file, under one header"


def tidy_name(name: object) -> str:
    return " ".join(unicodedata.normalize("NFC", str(name)).split())


def loose_name(name: str) -> str:
    """Return what a name shares with its other spellings: ``Body mass`` with R's ``body.mass``."""
    return re.sub(r"\W|_", ".", tidy_name(name).casefold())


class DataTable:
    """Columns of equal length.

    `labels` name the rows in what is printed; by default they are counted from 1. `lines` has the line of the file
    that each row came from.
    """

    def __init__(
        self,
        names: Sequence[object],
        sources: Sequence[Source],
        rows: int,
        *,
        title: str = "the data",
        notation: NumberFormat | None = None,
        labels: Any = None,
        lines: Indices | None = None,
    ) -> None:
        self.names = [tidy_name(name) for name in names]
        self.rows, self.title = rows, title
        self.labels = np.arange(1, rows + 1) if labels is None else labels
        self._sources, self._lines = list(sources), lines
        self._notation = notation or NumberFormat(".", doubted=",")
        self.dates: list[str] = []  # the columns that were read as days
        self._read: dict[tuple[int, bool], Column] = {}
        self._exact: dict[str, list[int]] = {}
        self._loose: dict[str, list[int]] = {}
        for k, name in enumerate(self.names):
            self._exact.setdefault(name, []).append(k)
            self._loose.setdefault(loose_name(name), []).append(k)

    def _candidates(self, name: str) -> list[int]:
        return self._exact.get(tidy_name(name)) or self._loose.get(loose_name(name), [])

    def match(self, name: str) -> int | None:
        """Return the position of the one column that this name can mean."""
        found = self._candidates(name)
        return found[0] if len(found) == 1 else None

    def find(self, name: str) -> int:
        """Like `match`, but say what is wrong when there is no such column."""
        found = self._candidates(name)
        if len(found) > 1:
            places = listing(k + 1 for k in found)
            raise AnalysisError(f"{quoted(name)} could mean columns {places} of {self.title}; rename one of them")
        if not found:
            known = [name for name in self.names if name]
            meant = closest(name, known)
            hint = f"did you mean {quoted(meant)}?" if meant else f"its columns are {listing(map(quoted, known), 20)}"
            raise AnalysisError(f"there is no column {quoted(name)} in {self.title}; {hint}")
        return found[0]

    def predictors(self) -> list[int]:
        """Return the columns that ``.`` stands for: those that have a name."""
        return [k for k, name in enumerate(self.names) if name]

    def column(self, name: str, as_labels: bool = False) -> Column:
        """Return a column's values. With `as_labels`, one that mixes numbers and words is a factor, not an error."""
        return self.column_at(self.find(name), as_labels)

    def column_at(self, k: int, as_labels: bool = False) -> Column:
        source = self._sources[k]
        if (k, as_labels) not in self._read:
            if not isinstance(source, pa.ChunkedArray):
                return source
            try:
                self._read[k, as_labels], is_date = read_cells(source, self._notation, as_labels)
            except CellError as error:
                problem = SECOND_HEADER if self._repeats_names(error.row) else error.problem
                raise AnalysisError(f"{self.place(error.row)}, column {self.names[k]}: {problem}") from None
            self.dates += [self.names[k]] * is_date
        return self._read[k, as_labels]

    def _repeats_names(self, row: int) -> bool:
        cells = {tidy_name(column[row].as_py()) for column in self._sources if isinstance(column, pa.ChunkedArray)}
        return len(cells.intersection(filter(None, self.names))) > 1

    def missing(self, name: str) -> Mask:
        """Return the rows that lack a value, whatever the others hold."""
        k = self.find(name)
        return is_missing(self.column_at(k, as_labels=(k, False) not in self._read))

    def column_like(self, name: str, model: Column) -> Column:
        """Read a column as one of the same kind as another table's, although its own few cells may not show that."""
        source = self._sources[self.find(name)]
        if not isinstance(model, Factor) or model.logical:
            values = self.column(name)
            if isinstance(values, Factor) and not values.logical:
                raise AnalysisError(f"{quoted(name)} holds categories in {self.title}, but it did not in the fit")
            if isinstance(model, Factor) and not isinstance(values, Factor):
                return Factor.of_truth(values != 0, np.isnan(values))
            return values
        if isinstance(source, pa.ChunkedArray):
            written = cell_texts(source)
            present = [text for text in written.levels if text in model.levels or text not in self._notation.missing]
            source = written.with_levels(present)
        return (source if isinstance(source, Factor) else Factor.of_numbers(source)).after_levels(model.levels)

    def release_text(self) -> None:
        """Keep only the values of the columns that were read, since their text takes more room than a fit."""
        for (k, as_labels), values in self._read.items():
            if not as_labels:
                self._sources[k] = values
        pa.default_memory_pool().release_unused()

    def label(self, row: int) -> str:
        """Return the name of a row, given its position from 0."""
        return str(self.labels[row])

    def place(self, row: int) -> str:
        """Say where to find a row."""
        if self._lines is None:
            return f"row {self.label(row)}"
        return f"{self.title}, line {self._lines[row]} (data row {row + 1})"


def from_frame(frame: Any, missing: tuple[str, ...] = MISSING, title: str = "the data") -> DataTable:
    """Take a pandas data frame, whose index then names the rows, or a mapping from names to columns."""
    pd = optional("pandas")
    labels = frame.index if isinstance(frame, pd.DataFrame) else None
    if labels is None:
        if not isinstance(frame, Mapping) and not hasattr(frame, "__arrow_c_stream__"):
            raise AnalysisError(f"the data must be a path, a data frame or a mapping, not {type(frame).__name__}")
        try:
            frame = pd.DataFrame(dict(frame)) if isinstance(frame, Mapping) else pa.table(frame).to_pandas()
        except ValueError as error:
            raise AnalysisError(f"the columns do not make a table: {error}") from None

    def source(series: Any) -> Source:
        if isinstance(series.dtype, pd.CategoricalDtype):
            levels = [level_text(v) if isinstance(v, float) else str(v) for v in series.cat.categories]
            return Factor(series.cat.codes.to_numpy().astype(np.intp), tuple(levels))
        if series.dtype.kind == "m":
            series = series.dt.total_seconds() / 86_400
        too_long_for_floats = series.dtype.kind in "iu" and (series.abs() >= 2**53).any()
        if series.dtype.kind in "biuf" and not too_long_for_floats:
            values = series.to_numpy(dtype=float, na_value=np.nan)
            return Factor.of_truth(values == 1, np.isnan(values)) if series.dtype.kind == "b" else values
        return pa.chunked_array([pa.array(series.astype("string").fillna("").tolist(), pa.string())])

    sources, notation = [source(series) for _, series in frame.items()], NumberFormat(".", ",", missing=missing)
    return DataTable(list(frame.columns), sources, len(frame), title=title, notation=notation, labels=labels)
