"""A closed form as a NumPy function. It follows the formula as written, so it is no more stable than the formula."""

import inspect
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

import numpy as np

from derivations.errors import InputError
from derivations.terms.build import LAWS
from derivations.terms.dims import ONE
from derivations.terms.keywords import Array, Keywords, as_matrix, as_python, measured
from derivations.terms.term import Term, subterms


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
    "kron": np.kron,
    "hadamard": np.multiply,
    "vec": lambda a: a.reshape((-1, 1), order="F"),
    "sign": np.sign,
    "max": lambda *terms: reduce(np.maximum, terms),
    "min": lambda *terms: reduce(np.minimum, terms),
    "largest": np.max,
    "spectrum": lambda a: np.linalg.eigvalsh(a)[::-1, None],
    "ginv": np.linalg.pinv,
    "where": lambda a, test: a if test.item() else a * np.nan,
    "position": np.rint,
    "counts": lambda grouping: grouping.sum(axis=0)[:, None],
    "diag": lambda a: np.diagflat(a) if a.shape[1] == 1 else np.diag(a)[:, None],
}

_COMPARISONS: dict[str, Any] = {"=": np.equal, "!=": np.not_equal, "<": np.less, "<=": np.less_equal, ">": np.greater}
_COMPARISONS[">="] = np.greater_equal
_STRUCTURAL = {"sym", "random", "groups", "num", "size", "index", "name", "unit", "eye", "zero", "ones", "mul"}
_STRUCTURAL |= {"sum", "prod", "vector", "entry", "row", "column", "part", "block", "unvec", "singular"}
_STRUCTURAL |= {"indicator", "cases"}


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
        if term.op == "cases":
            return self.value(term.args[1 if self.value(term.args[0], at).item() else 2], at)
        args = [self.value(arg, at) for arg in term.args]
        if term.op in _OPERATIONS:
            return _OPERATIONS[term.op](*args)
        places = [int(arg.item()) - 1 for arg in args[1:]] if term.op in ("entry", "row", "column") else []
        match term.op:
            case "num":
                return float(term.data)
            case "size":
                return term.data.value(self.sizes)
            case "indicator":
                return _COMPARISONS[term.data](*args)
            case "singular":
                return np.r_[np.linalg.svd(args[0], compute_uv=False), np.zeros(max(args[0].shape))][
                    int(args[1].item()) - 1
                ]
            case "name":
                return args[0]
            case "mul":
                scale = np.prod([value for arg, value in zip(term.args, args, strict=True) if arg.is_scalar])
                chain = [value for arg, value in zip(term.args, args, strict=True) if not arg.is_scalar] or [np.eye(1)]
                if term.shape[1] == ONE and all(a.shape[1] > 1 for a in chain[:-1]):  # from the right, all are columns
                    return scale * reduce(lambda right, left: left @ right, reversed(chain))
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
        if term.op == "unvec":
            return args[0].reshape((rows, columns), order="F")
        if term.op == "part":
            return args[0][term.data.value(self.sizes) :][:rows]
        if term.op == "unit":
            return np.eye(rows, 1, 1 - int(args[0].item()))
        return np.eye(rows) if term.op == "eye" else np.full((rows, columns), term.op == "ones")


def as_function(term: Term) -> Callable[..., Any]:
    """A function of the symbols, the free indices (from 1) and any sizes that no array shows, all by keyword.

    It returns a float, a one-dimensional array for a column, or a matrix; for a law, the tuple of its parameters.
    Keywords that it has no use for are ignored, so one set of data serves every result of a model.
    """
    results = term.args if term.op in LAWS else (term,)
    if any(sub.op not in _OPERATIONS and sub.op not in _STRUCTURAL for sub in subterms(*results)):
        raise InputError("a moment, a derivative, an optimum or the like is left in this, so it has no NumPy function")
    keywords = Keywords(term)

    def function(**given: Any) -> Any:
        if missing := [word for word in keywords.needed if word not in given]:
            raise InputError(f"this needs the keywords {', '.join(keywords.needed)}, and lacks {', '.join(missing)}")
        values = {symbol: as_matrix(symbol, given[word]) for word, symbol in keywords.symbols.items()}
        sizes = measured(values, {name: int(given[word]) for word, name in keywords.sizes.items() if word in given})
        at = {i: int(given[word]) for word, i in keywords.indices.items()}
        for i, place in at.items():
            if not 1 <= place <= i.data[1].value(sizes):
                raise InputError(f"the index {i.data[0]} runs from 1 to {i.data[1].value(sizes)}")
        evaluation = _Evaluation(values, sizes)
        found = tuple(as_python(result, evaluation.value(result, at)) for result in results)
        return found if term.op in LAWS else found[0]

    parameters = [inspect.Parameter(word, inspect.Parameter.KEYWORD_ONLY) for word in keywords.needed]
    function.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return function
