"""SymPy's `Indexed` as entries of matrices."""

from collections.abc import Iterator
from typing import Any

import sympy
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations.errors import InputError

Range = tuple[Any, Any]  # the first and the last value of an index


def with_entries(item: Any) -> Any:
    """Make each `IndexedBase` a matrix. It has no first index of its own, so the sums over it give its range."""
    ranges: dict[Any, dict[int, set[Range]]] = {entry.base: {} for entry in item.atoms(sympy.Indexed)}
    for entry, axis, run in _summed(item, {}):
        ranges[entry.base].setdefault(axis, set()).add(run)
    entries = {}
    for entry in item.atoms(sympy.Indexed):
        axes = [ranges[entry.base].get(axis, set()) for axis in range(entry.rank)]
        if entry.rank > 2 or any(len(axis) != 1 for axis in axes):
            raise InputError(
                f"`{entry.base}` needs one or two indices, each summed over one range; or write it in LaTeX"
            )
        if set(entry.base.assumptions0) - set(sympy.Symbol("x", real=True).assumptions0):
            raise InputError(f"the assumptions on `{entry.base}` cannot be stated here; write them as a given")
        limits = [*(min(axis) for axis in axes), (0, 0)][:2]
        matrix = sympy.MatrixSymbol(entry.base.name, *(last - first + 1 for first, last in limits))
        places = [getattr(index, "label", index) for index in (*entry.indices, 0)]
        entries[entry] = MatrixElement(
            matrix, *(place - first for place, (first, _) in zip(places, limits, strict=False))
        )
    entries |= {index: index.label for index in item.atoms(sympy.Idx)}
    return _rebuilt(item, entries) if entries else item


def _summed(e: Any, bound: dict[Any, Range]) -> Iterator[tuple[Any, int, Range]]:
    if isinstance(e, sympy.Sum | sympy.Product):
        bound = bound | {index: (first, last) for index, first, last in e.limits}
    if isinstance(e, sympy.Indexed):
        yield from ((e, axis, bound[index]) for axis, index in enumerate(e.indices) if index in bound)
    for arg in e.args:
        yield from _summed(arg, bound)


def _rebuilt(item: Any, entries: dict[Any, Any]) -> Any:
    if isinstance(item, sympy.Rel):
        return item.func(*(side.xreplace(entries) for side in item.args), evaluate=False)
    return item.xreplace(entries)
