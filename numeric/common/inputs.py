"""From arrays, lists and data frames to checked numbers that keep their labels."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from numeric.errors import DataError, require, require_count

Vector: TypeAlias = NDArray[np.float64]
Matrix: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]
Mask: TypeAlias = NDArray[np.bool_]
Seed: TypeAlias = int | np.random.Generator | None

EPS = float(np.finfo(float).eps)
BLOCK = 2048  # rows handled at a time: they stay in the cache, and no temporary is as large as the data


def blocks(n: int, size: int = BLOCK) -> Iterator[slice]:
    return (slice(start, min(start + size, n)) for start in range(0, n, size))


def as_floats(values: Any, name: str) -> Matrix:
    """Return an array of floats, with NaN for whatever is missing."""
    try:
        if hasattr(values, "iloc"):
            kinds = {dtype.kind for dtype in (values.dtypes if values.ndim == 2 else [values.dtype])}
            if not kinds & set("cmM"):
                return values.to_numpy(dtype=float, na_value=np.nan)
        elif isinstance(values, np.ma.MaskedArray):
            return np.ma.filled(values.astype(float), np.nan)
        elif (array := np.asarray(values)).dtype.kind not in "cmM":
            return array.astype(float, copy=False)
    except (TypeError, ValueError) as error:
        raise DataError(f"{name} must hold numbers only, with categories coded as dummies ({error})") from None
    raise DataError(f"{name} must hold real numbers, not dates, durations or complex numbers")


def as_vector(values: ArrayLike, name: str, length: int | None = None, repeat: bool = False) -> Vector:
    """With `repeat`, a single number stands for `length` copies of itself."""
    vector = as_floats(values, name)
    if repeat and vector.ndim == 0:
        return np.full(length or 0, vector)
    if vector.ndim == 2 and vector.shape[1] == 1:
        vector = vector[:, 0]
    if vector.ndim != 1:
        raise DataError(f"{name} must be one column of numbers, but its shape is {vector.shape}")
    if length is not None and len(vector) != length:
        raise DataError(f"{name} has {len(vector):,} entries, but {length:,} are needed")
    return vector


def as_sample(values: ArrayLike, name: str) -> tuple[Vector, int]:
    """Return the values that are not missing, and how many were."""
    vector = as_vector(values, name)
    require(not np.isinf(vector).any(), f"{name} has an infinite value")
    sample = vector[~np.isnan(vector)]
    return sample, len(vector) - len(sample)


def as_matrix(values: ArrayLike, name: str = "X") -> Matrix:
    matrix = as_floats(values, name)
    if matrix.ndim not in (1, 2):
        raise DataError(f"{name} must be a table of rows and columns, but its shape is {matrix.shape}")
    return matrix[:, None] if matrix.ndim == 1 else matrix


def as_codes(groups: Any, name: str, length: int) -> tuple[Indices, list[Any]]:
    """Number the sorted levels of a factor from 0. A missing label gets -1."""
    labels = np.asarray(groups, dtype=None if hasattr(groups, "dtype") else object)
    require(labels.shape == (length,), f"{name} must have one label for each of the {length:,} rows")
    if labels.dtype.kind == "i" and length and labels.min() >= 0 and labels.max() < 2 * length:  # no need to sort
        occurs = np.bincount(labels) > 0
        return (occurs.cumsum() - 1)[labels], occurs.nonzero()[0].tolist()
    if hasattr(groups, "isna"):
        present = ~np.asarray(groups.isna())
    else:
        present = (labels == labels) & (np.not_equal(labels, np.array(None)) if labels.dtype == object else True)
    try:
        levels, inverse = np.unique(labels[present], return_inverse=True)
    except TypeError:
        raise DataError(f"the labels of {name} must be all numbers or all text") from None
    codes = np.full(length, -1, dtype=np.intp)
    codes[present] = inverse
    return codes, levels.tolist()


def shared_index(*columns: Any) -> Any:
    """Return the row labels of the pandas objects among these. Rows are paired by position, so they must agree."""
    indexes = [column.index for column in columns if hasattr(column, "iloc")]
    if any(len(index) == len(indexes[0]) and not index.equals(indexes[0]) for index in indexes[1:]):
        raise DataError("the row labels of the inputs differ: align them, or pass arrays to pair rows by position")
    return indexes[0] if indexes else None


def column_names(X: Any) -> tuple[str, ...] | None:
    if hasattr(X, "columns"):
        return tuple(map(str, X.columns))
    return None if getattr(X, "name", None) is None else (str(X.name),)


class NewRows(NamedTuple):
    X: Matrix
    offset: Vector | None
    labels: Any


class Origin(Protocol):
    """The formula that the columns of X were made by."""

    @property
    def terms(self) -> Mapping[str, Sequence[int]]:
        """The columns of each term but the intercept."""

    def sum_coded(self) -> Matrix:
        """Return X with the contrasts of every factor summing to zero."""

    def new_rows(self, data: Any) -> NewRows | None:
        """Code a table of the formula's variables as X was coded. Return None for rows that are coded already."""


@dataclass(frozen=True)
class Data:
    """The complete rows of a regression. X and y are copies, so later changes to the inputs do not reach a fit."""

    X: Matrix
    y: Vector
    weights: Vector | None
    offset: Vector | None
    names: tuple[str, ...]
    named: bool  # by the user
    rows: Indices  # positions in the input
    labels: Any  # of those rows
    missing: int  # rows dropped for a missing value
    origin: Origin | None = None

    @property
    def n(self) -> int:
        """The number of rows that count: a row of weight 0 does not."""
        return len(self.y) if self.weights is None else int(np.count_nonzero(self.weights))

    @property
    def target(self) -> Vector:
        """What the columns have to explain."""
        return self.y if self.offset is None else self.y - self.offset

    @property
    def counted(self) -> Mask | slice:
        """Selects the rows of positive weight."""
        return slice(None) if self.weights is None or self.weights.all() else self.weights > 0

    def weigh(self, values: Matrix, rows: slice | Indices = slice(None)) -> Matrix:
        """Multiply each row by the root of its weight, which gives every error the same variance."""
        return values if self.weights is None else (values.T * np.sqrt(self.weights[rows])).T

    def total(self, values: Vector) -> float:
        return float(values.sum() if self.weights is None else (self.weights * values).sum())

    def squares(self, values: Vector) -> float:
        """Return the weighted sum of squares. A long sum is taken in pairs, so that its rounding does not pile up."""
        return float(values.dot(values)) if self.weights is None and len(values) <= BLOCK else self.total(values**2)

    def centred(self, values: Vector) -> Vector:
        """Subtract the weighted mean, twice, because the first is rounded."""
        size = len(values) if self.weights is None else self.weights.sum()
        values = values - self.total(values) / size
        return values - self.total(values) / size

    def constant_column(self) -> int | None:
        ends = enumerate(zip(self.X[0].tolist(), self.X[-1].tolist(), strict=True))
        return next((j for j, (first, last) in ends if first == last != 0 and (self.X[:, j] == first).all()), None)

    def column(self, key: int | str) -> int:
        """Return the position of a column, given by name or position."""
        if isinstance(key, str):
            require(key in self.names, f"there is no column {key!r}; the columns are {', '.join(self.names)}")
            return self.names.index(key)
        require_count("the position of a column", key, 0, len(self.names) - 1)
        return int(key)

    def with_columns(self, columns: Sequence[int] | Indices) -> "Data":
        return replace(self, X=self.X[:, list(columns)], names=tuple(self.names[j] for j in columns), origin=None)

    def with_rows(self, rows: Indices | Mask | slice) -> "Data":
        weights, offset = (None if v is None else v[rows] for v in (self.weights, self.offset))
        X, y, labels = self.X[rows], self.y[rows], self.labels[rows]
        return replace(self, X=X, y=y, weights=weights, offset=offset, rows=self.rows[rows], labels=labels)

    def codes(self, groups: Any, name: str) -> tuple[Indices, list[Any]]:
        """Return `as_codes` on the complete rows, from a label for each of those or for each row of the input."""
        if np.shape(groups) == self.y.shape:
            return as_codes(groups, name, len(self.y))
        codes, levels = as_codes(groups, name, len(self.y) + self.missing)
        return codes[self.rows], levels

    def new_rows(self, X: Any, offset: ArrayLike | None) -> NewRows:
        """Return the rows to predict at, from the columns of the design or the variables of its formula."""
        new = self.origin.new_rows(X) if self.origin else None
        if new is None:
            matrix = new_rows(X, self.names, self.named)
            new = NewRows(matrix, None, X.index if hasattr(X, "iloc") and len(X) == len(matrix) else range(len(matrix)))
        if offset is not None:
            return new._replace(offset=as_vector(offset, "offset", len(new.X), repeat=True))
        require(new.offset is not None or self.offset is None, "the fit has an offset, so the new rows need one")
        return new

    def notes(self) -> list[str]:
        """Say which rows were left out."""
        reasons = {"with missing values": self.missing, "of weight 0": len(self.y) - self.n}
        return [line for reason, count in reasons.items() for line in dropped_note(count, reason)]


def dropped_note(count: int, reason: str = "with missing values") -> list[str]:
    return [f"{count:,} row{'s' * (count > 1)} {reason} left out"] if count else []


def prepare(
    X: ArrayLike,
    y: ArrayLike,
    weights: ArrayLike | None = None,
    offset: ArrayLike | None = None,
    names: Sequence[str] | None = None,
) -> Data:
    """Check the inputs of a regression, and drop the rows with a missing value."""
    matrix = as_matrix(X)
    n, p = matrix.shape
    given = column_names(X) if names is None else tuple(map(str, names))
    columns = given or tuple(f"x{j}" for j in range(p))
    require(len(columns) == p, f"there are {len(columns)} names for {p} columns")
    vectors = {"y": as_vector(y, "y", n)}
    vectors |= {name: as_vector(v, name, n) for name, v in (("weights", weights), ("offset", offset)) if v is not None}
    index = shared_index(X, y, weights, offset)

    complete = np.full(n, True)
    for name, values in {"X": matrix, **vectors}.items():
        if not np.isfinite(values).all():
            if (infinite := np.argwhere(np.isinf(values))).size:
                where = f"column {columns[infinite[0, 1]]}" if name == "X" else name
                raise DataError(
                    f"{where} is infinite in row {infinite[0, 0] if index is None else index[infinite[0, 0]]}"
                )
            complete &= ~np.isnan(values).reshape(n, -1).any(axis=1)
    rows = complete.nonzero()[0]
    require(len(rows), "every row has a missing value" if n else "there are no rows")

    copy = np.empty((len(rows), p), order="F")
    for block in blocks(len(rows)):
        copy[block] = matrix[block if len(rows) == n else rows[block]]
    kept = {name: values[complete] for name, values in vectors.items()}
    if (w := kept.get("weights")) is not None:
        require(w.min() >= 0, f"weights cannot be negative, but one is {w.min():g}")
        require(w.any(), "every weight is 0")
    labels = rows if index is None else index[rows]
    return Data(copy, kept["y"], w, kept.get("offset"), columns, given is not None, rows, labels, n - len(rows))


def new_rows(X: ArrayLike, names: tuple[str, ...], named: bool) -> Matrix:
    """Return rows to predict at. Named columns are matched by name, and a flat list is one row if it can be."""
    matrix, given = as_matrix(X), column_names(X)
    if np.ndim(X) == 1 and len(names) > 1:
        matrix, given = matrix.T, tuple(map(str, getattr(X, "index", ()))) if hasattr(X, "iloc") else None
    if named and given is not None and given != names:
        lacking = [name for name in names if name not in given]
        require(not lacking, f"the new rows lack the column {', '.join(lacking)}")
        matrix = matrix[:, [given.index(name) for name in names]]
    require(matrix.shape[1] == len(names), f"the new rows have {matrix.shape[1]} columns, but the fit has {len(names)}")
    require(not np.isinf(matrix).any(), "the new rows have an infinite value")
    return matrix
