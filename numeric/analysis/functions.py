"""The functions that a formula may call, with the meanings that they have in R.

An argument is a column, a `Block`, a single number, text or truth value, or the tuple that ``c(...)`` makes.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce
from itertools import pairwise, product
from math import prod
from typing import Any

import numpy as np

from numeric.analysis.errors import listing
from numeric.analysis.stateful_transforms import learnt
from numeric.analysis.values import TRUTH, Block, Factor, Numbers, is_missing, level_text
from numeric.errors import optional

MAX_DEGREE = 25
MAX_SEQUENCE = 10_000
MAX_PRODUCTS = 2_000  # in poly() and interaction()


class ArgumentError(Exception):
    """An argument of the wrong kind. The caller adds which expression it was in."""


# ---- arguments ----


def numbers(x: Any) -> Numbers:
    if isinstance(x, Factor) and x.logical:
        return np.where(x.codes < 0, np.nan, x.codes)
    if isinstance(x, Factor | str):
        found = listing(map(repr, x.levels if isinstance(x, Factor) else [x]), 3)
        raise ArgumentError(f"numbers are needed, but there is text: {found}")
    if isinstance(x, Block | tuple):
        raise ArgumentError("one number or one column of numbers is needed")
    return np.asarray(x, dtype=float)


def _single(x: Any) -> float:
    value = numbers(x)
    if value.ndim or not np.isfinite(value):
        raise ArgumentError("a single number is needed")
    return float(value)


def _whole(x: Any, low: int, high: int) -> int:
    if not (_single(x).is_integer() and low <= _single(x) <= high):
        raise ArgumentError(f"a whole number from {low} to {high} is needed, not {level_text(_single(x))}")
    return int(_single(x))


def _present(x: Any) -> Numbers:
    values = numbers(x)
    if np.isnan(values).all():
        raise ArgumentError("there are no values")
    return values[~np.isnan(values)]


def _labels(x: Any) -> list[str]:
    items = x if isinstance(x, tuple) else (x,)
    return [v if isinstance(v, str) else TRUTH[v] if isinstance(v, bool) else level_text(_single(v)) for v in items]


def _levels_of(x: Factor, wanted: Any) -> list[str]:
    """Return labels, having checked that each is a level: a misspelt one would silently match no row."""
    for label in _labels(wanted):
        if label not in x.levels:
            raise ArgumentError(f"there is no level {label!r}; the levels are {listing(map(repr, x.levels))}")
    return _labels(wanted)


# ---- operators ----


def arithmetic(operation: Callable[..., Any]) -> Callable[..., Numbers]:
    return lambda *operands: operation(*map(numbers, operands))


def comparison(operation: Callable[..., Any]) -> Callable[[Any, Any], Factor]:
    def compare(left: Any, right: Any) -> Factor:
        if operation in (np.equal, np.not_equal):
            left, right = (right, left) if isinstance(left, str) else (left, right)
            if isinstance(left, Factor) and not left.logical and isinstance(right, str | float):
                return Factor.of_truth(operation(among(left, right).codes, 1), is_missing(left))
        left, right = numbers(left), numbers(right)
        return Factor.of_truth(operation(left, right), np.isnan(left) | np.isnan(right))

    return compare


def connective(settled_by: int) -> Callable[..., Factor]:
    """Make & or |. One false operand settles &, and one true operand |, even if another is missing."""

    def connect(*operands: Any) -> Factor:
        values = [np.abs(np.sign(numbers(operand))) for operand in operands]
        settled = reduce(np.logical_or, [value == settled_by for value in values])
        return Factor.of_truth(settled == settled_by, ~settled & reduce(np.logical_or, map(np.isnan, values)))

    return connect


def among(x: Any, options: Any) -> Factor:
    levelled = _factor(x)
    wanted = _levels_of(x, options) if isinstance(x, Factor) else _labels(options)
    return Factor.of_truth(levelled.with_levels(wanted).codes >= 0, np.asarray(False))


def sequence(first: Any, last: Any) -> tuple[float, ...]:
    start, stop = (_whole(end, -MAX_SEQUENCE, MAX_SEQUENCE) for end in (first, last))
    step = 1 if stop >= start else -1
    return tuple(map(float, range(start, stop + step, step)))


# ---- numbers ----


def _entrywise(function: Callable[..., Any]) -> Callable[[Any], Numbers]:
    return lambda x: function(numbers(x))


def _summary(function: Callable[..., Any]) -> Callable[..., Numbers]:
    """Missing values are left out, whatever ``na.rm`` says: their rows are dropped in any case."""
    return lambda x, na_rm=True: learnt(lambda: np.asarray(function(_present(x))))


def _log(x: Any, base: Any = None) -> Numbers:
    return np.log(numbers(x)) if base is None else np.log(numbers(x)) / np.log(_single(base))


def _round(x: Any, digits: Any = 0.0) -> Numbers:
    """Take the nearer of the two candidates as they are stored, and the even one in a tie."""
    values, scale = numbers(x), 10.0 ** _whole(digits, -15, 15)
    steps = np.floor(values * scale)
    down, up = steps / scale, np.ceil(values * scale) / scale
    return np.where((values - down < up - values) | (values - down == up - values) & (steps % 2 == 0), down, up)


def _sd(x: Numbers) -> float:
    return float(np.sqrt(np.sum((x - x.mean()) ** 2) / (x.size - 1)))


def _scale(x: Any, center: Any = True, scale: Any = True) -> Numbers:
    centred = numbers(x) - (learnt(lambda: _present(x).mean()) if center is True else _single(center))
    if scale is True:
        return centred / learnt(lambda: np.sqrt(np.sum(_present(centred) ** 2) / (_present(centred).size - 1)))
    return centred if scale is False else centred / _single(scale)


def orthogonal_polynomials(x: Numbers, degree: int) -> Callable[[Numbers], Numbers]:
    """Return the polynomials of degrees 1 to `degree` that are orthonormal on x, with positive leading coefficients."""
    if (distinct := len(np.unique(x))) <= degree:
        raise ArgumentError(f"the degree must be less than the number of distinct values, which is {distinct}")
    polynomials = partial(_polynomials, x.mean(), np.ptp(x), degree, {})
    polynomials(x)
    return polynomials


def _polynomials(centre: float, width: float, degree: int, recurrence: dict[str, Any], x: Numbers) -> Numbers:
    """Return a row for each degree. The first call fills in the recurrence; x is scaled, so no power overflows."""
    return np.asarray(optional("formulaic.transforms").poly((x - centre) / width, degree, _state=recurrence)).T


def _powers(x: Any, degree: int, raw: bool) -> list[Numbers]:
    values = np.atleast_1d(numbers(x))
    if raw:
        return [values**k for k in range(1, degree + 1)]
    present = np.isfinite(values)
    columns = np.tile(values, (degree, 1))
    columns[:, present] = learnt(lambda: orthogonal_polynomials(values[present], degree))(values[present])
    return list(columns)


def _poly(x: Any, *others: Any, degree: Any = 1.0, raw: Any = False) -> Block:
    """Of several variables, take the products of their polynomials up to a total degree."""
    if len(others) == 1 and not numbers(others[0]).ndim:
        degree, others = others[0], ()
    most, variables = _whole(degree, 1, MAX_DEGREE), (x, *others)
    if (most + 1) ** len(variables) > MAX_PRODUCTS:
        raise ArgumentError(f"there are more than the limit of {MAX_PRODUCTS:,} products")
    bases: list[list[Any]] = [[1.0, *_powers(variable, most, bool(_single(raw)))] for variable in variables]
    degrees = [each[::-1] for each in product(range(most + 1), repeat=len(variables)) if 0 < sum(each) <= most]
    columns: list[Any] = [prod(basis[k] for basis, k in zip(bases, each, strict=True)) for each in degrees]
    return Block(columns, [".".join(map(str, each)) for each in degrees])


def _as_numeric(x: Any) -> Numbers:
    """A factor gives the position of each row's level, from 1."""
    return np.where(x.codes < 0, np.nan, x.codes + 1) if isinstance(x, Factor) and not x.logical else numbers(x)


def _ifelse(test: Any, yes: Any, no: Any) -> Numbers | Factor:
    chosen = numbers(test)
    if isinstance(yes, str) and isinstance(no, str):
        return Factor(Factor.of_truth(chosen != 0, np.isnan(chosen)).codes, (no, yes)).with_levels(sorted({yes, no}))
    return np.where(np.isnan(chosen), np.nan, np.where(chosen != 0, numbers(yes), numbers(no)))


def _cbind(first: Any, *others: Any) -> Block:
    columns = np.broadcast_arrays(*map(numbers, (first, *others)))
    return Block(columns, [str(k + 1) for k in range(len(columns))])


# ---- factors ----


def _factor(x: Any, levels: Any = None, labels: Any = None, *, ordered: Any = False) -> Factor:
    made = x.without_unused() if isinstance(x, Factor) else Factor.of_numbers(np.atleast_1d(numbers(x)))
    made = made.after_levels(learnt(lambda: made.levels))
    if levels is not None:
        made = made.with_levels(list(dict.fromkeys(_labels(levels))))
    if labels is not None:
        names = _labels(labels)
        if len(names) != len(made.levels):
            raise ArgumentError(f"{len(made.levels)} labels are needed, one for each level")
        made = replace(made, levels=tuple(names)).with_levels(list(dict.fromkeys(names)))
    return replace(made, ordered=bool(_single(ordered)), logical=False)


def _relevel(x: Any, ref: Any) -> Factor:
    made = _factor(x)
    if isinstance(ref, float):  # as in R, a number is a position
        ref = made.levels[_whole(ref, 1, len(made.levels)) - 1]
    return made.with_levels(list(dict.fromkeys([*_levels_of(made, ref), *made.levels])))


def _interaction(first: Any, *others: Any) -> Factor:
    """Make a level of each combination; the first factor's levels vary fastest."""
    factors = [_factor(x) for x in reversed((first, *others))]
    sizes = [len(factor.levels) for factor in factors]
    if not 0 < prod(sizes) <= MAX_PRODUCTS:
        raise ArgumentError(f"there must be from 1 to {MAX_PRODUCTS:,} combinations of levels")
    codes = np.ravel_multi_index([factor.codes for factor in factors], sizes, mode="clip")
    levels = [".".join(reversed(each)) for each in product(*(factor.levels for factor in factors))]
    return Factor(np.where(reduce(np.logical_or, map(is_missing, factors)), -1, codes), tuple(levels))


def _cut(x: Any, breaks: Any, labels: Any = None, include_lowest: Any = False, right: Any = True) -> Factor:
    values, closed_right = numbers(x), bool(_single(right))
    if isinstance(breaks, tuple):
        edges = np.unique([numbers(edge).ravel()[0] for edge in breaks])
    else:
        edges = np.linspace(
            *learnt(lambda: (_present(x).min(), _present(x).max())), _whole(breaks, 2, MAX_SEQUENCE) + 1
        )
        edges[[0, -1]] += np.array([-1, 1]) * (edges[-1] - edges[0]) / 1000
    spellings = ([f"{edge:.{digits}g}".replace("inf", "Inf") for edge in edges] for digits in range(3, 18))
    ends = next((spelling for spelling in spellings if len(set(spelling)) == len(edges)), [])
    if len(ends) < 2:
        raise ArgumentError("at least two different breaks are needed")
    ends[-1] = ends[-1].replace("Inf", " Inf")  # as R writes it
    names = [f"({low},{high}]" if closed_right else f"[{low},{high})" for low, high in pairwise(ends)]
    codes = np.searchsorted(edges, values, side="left" if closed_right else "right") - 1
    if _single(include_lowest):
        end = 0 if closed_right else -1
        codes = np.where(values == edges[end], end % len(names), codes)
        names[end] = f"[{names[end][1:-1]}]"
    return _factor(Factor(np.where(codes < len(names), codes, -1), tuple(names)), tuple(names), labels)


def _combine(*items: Any) -> tuple[Any, ...]:
    return tuple(entry for item in items for entry in (item if isinstance(item, tuple) else (item,)))


FUNCTIONS: dict[str, Callable[..., Any]] = {
    "I": lambda x: x,
    "offset": numbers,
    "log": _log,
    **{
        name: _entrywise(getattr(np, name))
        for name in ("log2", "log10", "log1p", "exp", "expm1", "sqrt", "abs", "sign", "floor", "sin", "cos", "tan")
    },
    **{f"a{name}": _entrywise(getattr(np, f"arc{name}")) for name in ("sin", "cos", "tan", "sinh")},
    "ceiling": _entrywise(np.ceil),
    "round": _round,
    "pmin": lambda x, y: np.minimum(numbers(x), numbers(y)),
    "pmax": lambda x, y: np.maximum(numbers(x), numbers(y)),
    **{name: _summary(getattr(np, name)) for name in ("mean", "median", "min", "max", "sum")},
    "sd": _summary(_sd),
    "scale": _scale,
    "poly": _poly,
    "ifelse": _ifelse,
    "is.na": lambda x: Factor.of_truth(is_missing(x if isinstance(x, Factor) else numbers(x)), np.asarray(False)),
    "as.numeric": _as_numeric,
    "as.integer": lambda x: np.trunc(_as_numeric(x)),
    "factor": _factor,
    "as.factor": lambda x: _factor(x),
    "ordered": lambda x, levels=None, labels=None: _factor(x, levels, labels, ordered=True),
    "relevel": _relevel,
    "interaction": _interaction,
    "cut": _cut,
    "c": _combine,
    "cbind": _cbind,
}
# A column given to one of these is meant as categories, so it may mix numbers and words.
TAKE_LABELS = {"factor", "as.factor", "ordered", "relevel", "interaction"}
