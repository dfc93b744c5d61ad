"""A formula's symbols as the keywords of a Python function, and arrays as their values."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from derivations.errors import InputError
from derivations.terms.dims import ONE, Dim, describe
from derivations.terms.identifiers import identifier
from derivations.terms.term import Term, subterms

Array = NDArray[np.floating[Any]]


def keyword(label: str) -> str:
    return "lam" if label == r"\lambda" else identifier(label)


class Keywords:
    """What the value of a term depends on, by keyword."""

    def __init__(self, term: Term) -> None:
        parts = list(subterms(term))
        self.symbols = {keyword(part.data): part for part in parts if part.op in ("sym", "random", "groups")}
        self.indices = {keyword(i.data[0]): i for i in sorted(term.indices, key=lambda i: (i.depth, i.data))}
        dims = [dim for part in parts for dim in part.shape]
        dims += [part.data[1] if part.op == "index" else part.data for part in parts if part.op in ("index", "size")]
        self.sizes = {keyword(name): name for name in sorted({name for dim in dims for name in dim.names})}
        shown = {min(dim.names) for s in self.symbols.values() for dim in s.shape if len(dim.names) == 1}
        self.needed = [*self.symbols, *self.indices, *(word for word, name in self.sizes.items() if name not in shown)]
        """A size is needed only if no array shows it."""


def as_matrix(symbol: Term, value: Any) -> Array:
    array = np.asarray(value, dtype=float)
    if array.ndim > 2 or (array.ndim < 2 and ONE not in symbol.shape):
        raise InputError(f"`{keyword(symbol.data)}` must be {describe(symbol.shape)}, but its shape is {array.shape}")
    return array if array.ndim == 2 else array.reshape((-1, 1) if symbol.shape[1] == ONE else (1, -1))


def as_python(term: Term, matrix: Iterable[Iterable[Any]]) -> Any:
    """A float for a scalar, a one-dimensional array for a column, and otherwise a matrix."""
    array = np.array(matrix, dtype=float)
    return array.item() if term.is_scalar else array[:, 0] if term.shape[1] == ONE else array


def measured(values: Mapping[Term, Array], stated: Mapping[str, int]) -> dict[str, int]:
    """The sizes that were stated, and those that the arrays show."""
    sizes = dict(stated)
    sides: list[tuple[Term, Dim, int]] = [
        (symbol, dim, length) for symbol, a in values.items() for dim, length in zip(symbol.shape, a.shape, strict=True)
    ]
    for symbol, dim, length in sorted(sides, key=lambda side: len(side[1].names)):
        unknown = [name for name in dim.names if name not in sizes]
        if len(unknown) == 1:  # right if the size is linear in it, and otherwise refused below
            at_0, at_1 = (dim.value({**sizes, unknown[0]: k}) for k in (0, 1))
            sizes[unknown[0]] = (length - at_0) // ((at_1 - at_0) or 1)
        if len(unknown) < 2 and dim.value(sizes) != length:
            raise InputError(
                f"`{keyword(symbol.data)}` must be {describe(symbol.shape)} with {dim} = {dim.value(sizes)}, "
                f"but its shape is {values[symbol].shape}"
            )
    return sizes
