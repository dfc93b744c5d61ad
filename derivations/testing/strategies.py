"""Hypothesis strategies for regression data.

Each builds what it promises, without rejection, and shrinks to few rows of small integers. A size is a number,
a pair (least, most), or None for a small one.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from derivations.errors import InputError
from derivations.terms.keywords import keyword
from derivations.testing import builders
from derivations.testing.drawing import STYLES, Drawer, Wish
from derivations.testing.extras import require
from derivations.testing.formulas import Formula, arguments
from derivations.testing.problems import Array, Problem, require_kind

if TYPE_CHECKING:
    from hypothesis import strategies as st
else:
    st = require("hypothesis.strategies", "testing")

Size = int | tuple[int, int] | None


def _supply(draw: st.DrawFn) -> builders.Supply:
    return lambda low, high, count: np.array([draw(st.integers(low, high)) for _ in range(count)], dtype=np.int64)


def _range(size: Size, least: int, default: tuple[int, int], what: str) -> tuple[int, int]:
    low, high = default if size is None else size if isinstance(size, tuple) else (size, size)
    if high < max(low, least):
        raise InputError(f"these options need at least {max(low, least)} {what}, not {high}")
    return max(low, least), high


def designs(
    n: Size = None,
    p: Size = None,
    *,
    rank: int | None = None,
    condition: float | None = None,
    intercept: bool = False,
    dummies: int = 0,
    repeated_rows: bool = False,
    high_leverage: bool = False,
    scales: bool = False,
    offsets: bool = False,
) -> st.SearchStrategy[Array]:
    """Design matrices with n rows and p columns; n > p unless n is given.

    rank           the exact rank (numerical, if a condition is chosen too); p by default
    condition      the ratio of the largest singular value to the smallest that is not zero
    intercept      the first column is all ones
    dummies        this many columns, after the intercept, are indicators of the levels of one factor
    repeated_rows  some row occurs twice
    high_leverage  the last row has a leverage of at least 0.99, and below 1
    scales         the numeric columns are multiplied by powers of two, from 2⁻²⁰ to 2²⁰
    offsets        the numeric columns are moved by 10³ to 10⁶; needs an intercept
    """
    design = builders.DesignSpec(rank, condition, intercept, dummies, repeated_rows, high_leverage, scales, offsets)
    least = rank or design.least_rank
    fewest, most = _range(p, least, (least, least + 4), "columns")
    if n is not None:
        most_rows = _range(n, design.least_rows(rank or fewest), (0, 0), "rows")[1]
        most = most if rank else min(most, most_rows - design.least_rows(0))

    @st.composite
    def design_matrices(draw: st.DrawFn) -> Array:
        columns = draw(st.integers(fewest, most))
        needed = design.least_rows(rank or columns)
        rows = draw(st.integers(*_range(n, needed, (columns + 1, max(columns, needed) + 10), "rows")))
        return design.build(_supply(draw), rows, columns)

    return design_matrices()


@st.composite
def responses(
    draw: st.DrawFn, X: ArrayLike, *, noise: bool = True, scales: bool = False, offsets: bool = False
) -> Array:
    """Responses Xb + e. ``offsets`` adds 10³ to 10⁹, and ``scales`` multiplies by 2⁻⁴⁰ to 2⁴⁰."""
    return builders.response(_supply(draw), np.asarray(X, dtype=float), noise, scales, offsets)


@st.composite
def weights(draw: st.DrawFn, X: ArrayLike, *, zeros: bool = False, scales: bool = False) -> Array:
    """Weights from 1 to 5 for the rows of X; ``scales`` multiplies each by 2⁻¹⁵ to 2¹⁵.

    With ``zeros`` some are 0, if X has two rows more than its rank. The other rows keep the rank, and outnumber it.
    """
    return builders.weights(_supply(draw), np.asarray(X, dtype=float), zeros, scales)


def covariances(n: int, *, condition: float | None = None) -> st.SearchStrategy[Array]:
    """Symmetric positive definite n×n matrices: of integers, unless a condition number is chosen."""
    if condition is not None:
        builders.require_condition(condition)
    _range(n, 2 if (condition or 1) > 1 else 1, (0, 0), "rows")
    return st.composite(lambda draw: builders.covariance(_supply(draw), n, condition))()


def ar1_covariances(n: int, *, rho: float | None = None) -> st.SearchStrategy[Array]:
    """The n×n matrices with entries ρ^|i − j|."""
    if rho is not None and not -1 < rho < 1:
        raise InputError(f"rho must lie strictly between -1 and 1, not {rho}")
    return st.composite(lambda draw: builders.ar1_covariance(_supply(draw), n, rho))()


@st.composite
def binary_data(draw: st.DrawFn, design: st.SearchStrategy[Array] | None = None) -> tuple[Array, Array]:
    """Pairs (X, y) with y of 0 and 1, not separated even weakly, so that the logistic estimate exists.

    X is a matrix from ``design``, followed by copies of as many of its rows as its rank.
    """
    X = draw(designs() if design is None else design)
    return builders.overlapping(X, _supply(draw)(0, 1, len(X)).astype(float))


def problems(like: str = "ols", design: st.SearchStrategy[Array] | None = None) -> st.SearchStrategy[Problem]:
    """Whole problems for one kind of estimator: call it as ``fit(**problem.arguments)``."""
    require_kind(like)

    @st.composite
    def whole_problems(draw: st.DrawFn) -> Problem:
        if like == "logistic":
            return Problem(like, *draw(binary_data(design)))
        X = draw(designs() if design is None else design)
        problem = Problem(like, X, draw(responses(X)))
        if like == "wls":
            return problem.but(weights=draw(weights(X, zeros=draw(st.booleans()))))
        if like == "gls":
            return problem.but(V=draw(covariances(len(X)) | ar1_covariances(len(X))))
        return problem if like == "ols" else problem.but(lam=2.0 ** draw(st.integers(-8, 8)))

    return whole_problems()


def wishes(drawer: Drawer) -> st.SearchStrategy[Wish]:
    """Sizes of 1 are where NumPy drops axes, so they are left to hard data. Now and then the longest size is long."""
    sizes = {name: st.integers(1 if drawer.hard else 2, 8 if name == "n" else 4) for name in drawer.chooser.names}
    slack = st.sampled_from([2, 3, 1, 4, 5, 6, 2, 3, 0, 30])
    return st.builds(Wish, st.fixed_dictionaries(sizes), slack, st.sampled_from(STYLES), st.integers(0, 2**32))


def instances(
    model: str = "linear", given: Sequence[Any] | str = (), *, formula: Any = "0", hard: bool = False
) -> st.SearchStrategy[dict[str, Any]]:
    """Values of all the symbols of a model and givens, by keyword, that satisfy them.

    formula  also gets a value, on data that are well conditioned for it; its undeclared symbols are drawn too
    hard     also ill-conditioned, badly scaled and degenerate values
    """
    read = Formula(formula, model, given)
    drawer = Drawer(read.context, [read.term], hard)
    symbols = {keyword(symbol.data): symbol for symbol in drawer.problem.symbols}
    return wishes(drawer).map(lambda wish: arguments(drawer.draw(wish), symbols))
