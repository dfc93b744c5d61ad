"""Results print as tidy tables, in a terminal and in a notebook."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

import numpy as np

from numeric.errors import optional

_MOST_ROWS = 40  # a longer table shows its first and last rows
_END_ROWS = 8


def _cell(value: Any) -> str:
    if isinstance(value, float | np.floating):
        return "–" if np.isnan(value) else f"{value + 0.0:.5g}"
    return str(value)


@dataclass(frozen=True, repr=False)
class Table:
    """Named columns of equal length, with a label for each row."""

    title: str
    labels: Any
    columns: Mapping[str, Any]
    notes: Sequence[str] = ()

    def _cells(self) -> list[list[str]]:
        n = len(self.labels)
        shown = range(n) if n <= _MOST_ROWS else [*range(_END_ROWS), *range(n - _END_ROWS, n)]
        rows = [[_cell(self.labels[i]), *(_cell(column[i]) for column in self.columns.values())] for i in shown]
        if n > _MOST_ROWS:
            rows.insert(_END_ROWS, ["…"] * len(rows[0]))
        return [["", *self.columns], *rows]

    def _is_text(self) -> list[bool]:
        return [True, *(len(column) > 0 and isinstance(column[0], str) for column in self.columns.values())]

    def __repr__(self) -> str:
        cells = self._cells()
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        formats = [f"{'<' if text else '>'}{width}" for text, width in zip(self._is_text(), widths, strict=True)]
        lines = ["  ".join(map(format, row, formats)).rstrip() for row in cells]
        return "\n".join([self.title, *lines, *self.notes])

    def _repr_html_(self) -> str:
        header, *rows = ([escape(cell) for cell in row] for row in self._cells())
        head = "".join(f"<th>{cell}</th>" for cell in header)
        body = "".join(f"<tr><th>{label}</th>{''.join(f'<td>{c}</td>' for c in row)}</tr>" for label, *row in rows)
        notes = "<br>".join(map(escape, self.notes))
        return (
            f"<p><b>{escape(self.title)}</b></p>"
            f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table><p>{notes}</p>"
        )

    def to_frame(self) -> Any:
        return optional("pandas").DataFrame(dict(self.columns), index=self.labels)


class Result:
    """Anything that has a table."""

    def table(self) -> Table:
        raise NotImplementedError

    def to_frame(self) -> Any:
        """Return the table as a pandas data frame."""
        return self.table().to_frame()

    def __repr__(self) -> str:
        return repr(self.table())

    def _repr_html_(self) -> str:
        return self.table()._repr_html_()


def one_row(title: str, values: Mapping[str, Any], notes: Sequence[str] = ()) -> Table:
    return Table(title, [""], {name: [value] for name, value in values.items()}, notes)
