"""A closed form as a NumPy function. It follows the formula as written, so it is no more stable than the formula."""

import inspect
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from derivations.errors import InputError
from derivations.explain import forms
from derivations.terms import ONE, Dim, Term, subterms
from derivations.terms.build import LAWS
from derivations.terms.dims import describe
from derivations.terms.identifiers import identifier

Array = NDArray[np.float64]


def _times(a: Array, b: Array) -> Array:
    return a * b if (1, 1) in (a.shape, b.shape) else a @ b


def _power(a: Array, exponent: Array) -> Array:
    count = exponent.item()
    if a.shape == (1, 1):
        return a**count
    if count.is_integer():
        return np.linalg.matrix_power(a, int(count))
    values, vectors = np.linalg.eigh(a)
    return (vectors * np.maximum(values, 0) ** count) @ vectors.T


_OPERATIONS: dict[str, Callable[..., Any]] = {
    "pi": lambda: np.pi,
    "add": lambda *terms: reduce(np.add, terms),
    "neg": np.negative,
    "div": np.divide,
    "transpose": np.transpose,
    "inv": np.linalg.inv,
    "pinv": np.linalg.pinv,
    "sqrt": lambda a: _power(a, np.array(0.5)),
    "power": _power,
    "log": np.log,
    "exp": np.exp,
    "abs": np.abs,
    "trace": np.trace,
    "det": np.linalg.det,
    "rank": np.linalg.matrix_rank,
    "norm": np.linalg.norm,
    "counts": lambda grouping: grouping.sum(axis=0)[:, None],
    "diag": lambda a: np.diagflat(a) if a.shape[1] == 1 else np.diag(a)[:, None],
}


class _Evaluation:
    def __init__(self, values: Mapping[Term, Array], sizes: Mapping[str, int]) -> None:
        self.sizes = sizes
        self.known: dict[object, Array] = {(symbol,): value for symbol, value in values.items()}

    def value(self, term: Term, at: Mapping[Term, int]) -> Array:
        """`at` has the place of each index, from 1."""
        key = (term, *(at[i] for i in term.indices))
        if key not in self.known:
            self.known[key] = np.atleast_2d(np.asarray(self._value(term, at), dtype=float))
        return self.known[key]

    def _value(self, term: Term, at: Mapping[Term, int]) -> Any:
        if term.op in ("sum", "prod", "vector"):
            i, body = term.args
            members = np.arange(i.data[1].value(self.sizes))
            if i.args:
                members = np.flatnonzero(self.value(i.args[0], at)[:, int(self.value(i.args[1], at).item()) - 1])
            parts = [self.value(body, {**at, i: k + 1}) for k in members]
            return np.vstack(parts) if term.op == "vector" else getattr(np, term.op)(parts, axis=0)
        if term.op == "index":
            return at[term]
        args = [self.value(arg, at) for arg in term.args]
        if term.op in _OPERATIONS:
            return _OPERATIONS[term.op](*args)
        places = [int(arg.item()) - 1 for arg in args[1:]] if term.op in ("entry", "row", "column") else []
        match term.op:
            case "num":
                return float(term.data)
            case "size":
                return term.data.value(self.sizes)
            case "name":
                return args[0]
            case "mul":
                scale = np.prod([value for arg, value in zip(term.args, args, strict=True) if arg.is_scalar])
                chain = [value for arg, value in zip(term.args, args, strict=True) if not arg.is_scalar] or [np.eye(1)]
                if term.shape[1] == ONE and forms.chain_of(term) == term.args:  # from the right, all stay columns
                    return reduce(lambda right, left: left @ right, reversed(chain))
                return scale * reduce(_times, chain)
            case "entry":
                return args[0][places[0], (*places, 0)[1]]
            case "row":
                return args[0][places]
            case "column":
                return args[0][:, places]
            case "block":
                return np.block([args[k : k + term.data] for k in range(0, len(args), term.data)])
        rows, columns = (dim.value(self.sizes) for dim in term.shape)
        if term.op == "part":
            return args[0][term.data.value(self.sizes) :][:rows]
        if term.op == "unit":
            return np.eye(rows, 1, 1 - int(args[0].item()))
        return np.eye(rows) if term.op == "eye" else np.full((rows, columns), term.op == "ones")


def _keyword(label: str) -> str:
    return "lam" if label == r"\lambda" else identifier(label)


def _size_names(term: Term) -> list[str]:
    dims = [dim for sub in subterms(term) for dim in sub.shape]
    dims += [sub.data[1] if sub.op == "index" else sub.data for sub in subterms(term) if sub.op in ("index", "size")]
    return sorted({name for dim in dims for name, _ in dim.parts})


def _as_matrix(symbol: Term, value: Any) -> Array:
    array = np.asarray(value, dtype=float)
    if array.ndim > 2 or (array.ndim < 2 and ONE not in symbol.shape):
        raise InputError(f"`{_keyword(symbol.data)}` must be {describe(symbol.shape)}, but its shape is {array.shape}")
    return array if array.ndim == 2 else array.reshape((-1, 1) if symbol.shape[1] == ONE else (1, -1))


def _measured(values: Mapping[Term, Array], sizes: dict[str, int]) -> dict[str, int]:
    """Add the sizes that the arrays show to those that were stated."""
    sides: list[tuple[Term, Dim, int]] = [
        (symbol, dim, length) for symbol, a in values.items() for dim, length in zip(symbol.shape, a.shape, strict=True)
    ]
    for symbol, dim, length in sorted(sides, key=lambda side: len(side[1].parts)):
        unknown = [(name, count) for name, count in dim.parts if name not in sizes]
        if len(unknown) == 1:
            sizes[unknown[0][0]] = (length - dim.value({**sizes, unknown[0][0]: 0})) // unknown[0][1]
        if len(unknown) < 2 and dim.value(sizes) != length:
            shapes = (
                f"{describe(symbol.shape)} with {dim} = {dim.value(sizes)}, but its shape is {values[symbol].shape}"
            )
            raise InputError(f"`{_keyword(symbol.data)}` must be {shapes}")
    return sizes


def as_function(term: Term) -> Callable[..., Any]:
    """A function of the symbols, the free indices (from 1) and any sizes that no array shows, all by keyword.

    It returns a float, a one-dimensional array for a column, or a matrix; for a law, the tuple of its parameters.
    Keywords that it has no use for are ignored, so one set of data serves every result of a model.
    """
    if any(sub.op in forms.PENDING for sub in subterms(term)):
        raise InputError("a moment, a derivative or an optimum is left in this, so it has no NumPy function")
    symbols = {_keyword(sub.data): sub for sub in subterms(term) if sub.op in ("sym", "random", "groups")}
    indices = {_keyword(i.data[0]): i for i in sorted(term.indices, key=repr)}
    shown = {
        name for symbol in symbols.values() for dim in symbol.shape if len(dim.parts) == 1 for name, _ in dim.parts
    }
    sizes = {_keyword(name): name for name in _size_names(term)}
    needed = [*symbols, *indices, *(keyword for keyword, name in sizes.items() if name not in shown)]

    def function(**given: Any) -> Any:
        if missing := [keyword for keyword in needed if keyword not in given]:
            raise InputError(f"this needs the keywords {', '.join(needed)}, and lacks {', '.join(missing)}")
        values = {symbol: _as_matrix(symbol, given[keyword]) for keyword, symbol in symbols.items()}
        lengths = _measured(values, {name: int(given[keyword]) for keyword, name in sizes.items() if keyword in given})
        at = {i: int(given[keyword]) for keyword, i in indices.items()}
        for i, place in at.items():
            if not 1 <= place <= i.data[1].value(lengths):
                raise InputError(f"the index {i.data[0]} runs from 1 to {i.data[1].value(lengths)}")
        evaluation = _Evaluation(values, lengths)

        def result(part: Term) -> Any:
            array = evaluation.value(part, at)
            return array.item() if part.is_scalar else array[:, 0] if part.shape[1] == ONE else array

        return tuple(map(result, term.args)) if term.op in LAWS else result(term)

    parameters = [inspect.Parameter(keyword, inspect.Parameter.KEYWORD_ONLY) for keyword in needed]
    function.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return function
