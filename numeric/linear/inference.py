"""Tests and intervals that every kind of fit shares."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from numeric.algorithms.qr import lengths, triangle
from numeric.common.inputs import Mask, Matrix, Vector, as_floats
from numeric.common.tables import Result, Table, one_row
from numeric.errors import require, require_probability, require_result

_SIDES = np.array([-1.0, 1.0])
ALTERNATIVES = {"two-sided": "≠", "less": "<", "greater": ">"}


def sided(alternative: str, less: float, greater: float) -> float:
    """Return the p-value for an alternative, from the two one-sided ones."""
    return {"less": less, "greater": greater}.get(alternative, float(np.minimum(2 * min(less, greater), 1)))


@np.errstate(divide="ignore", invalid="ignore")
def ratio(top: ArrayLike, bottom: ArrayLike) -> Vector:
    """Divide in silence: an exact fit has t = ∞, and 0/0 is NaN."""
    return np.divide(top, bottom)


def t_below(t: ArrayLike, df: float) -> Vector:
    """Return P(T ≤ t). With infinite degrees of freedom T is normal."""
    return special.ndtr(t) if df == np.inf else special.stdtr(df, t)


def t_critical(level: float, df: float, sides: int = 2) -> float:
    """Return c with P(|T| ≤ c) = level, or for one side P(T ≤ c) = level."""
    require_probability("level", level)
    tail = (1 - level) / sides
    return -float(special.ndtri(tail) if df == np.inf else special.stdtrit(df, tail))


@dataclass(frozen=True, repr=False)
class Test(Result):
    """A statistic, its degrees of freedom and its p-value."""

    __test__ = False  # not one of pytest's

    name: str
    statistic: float
    df: tuple[float, ...]
    p_value: float
    notes: Sequence[str] = ()

    def table(self) -> Table:
        df = {"df": ", ".join(f"{df:.10g}" for df in self.df)} if self.df else {}
        return one_row(self.name, {"statistic": self.statistic, **df, "p": self.p_value}, self.notes)


def f_test(name: str, ss: float, df: float, error_ss: float, error_df: float) -> Test:
    f = float(ratio(ss / df, error_ss / error_df)) if df and error_df else np.nan
    return Test(name, f, (df, error_df), float(special.fdtrc(df, error_df, f)))


def chi_squared_test(name: str, statistic: float, df: int) -> Test:
    return Test(name, statistic, (df,), float(special.chdtrc(df, statistic)) if df else np.nan)


@dataclass(frozen=True, repr=False)
class Estimates(Result):
    """Coefficients and their covariance. An aliased column has NaN throughout."""

    title: str
    names: tuple[str, ...]
    coef: Vector
    cov_root: Matrix  # a row for each coefficient; its products with its transpose are `cov`
    df_test: float  # of the t law; infinite for z tests

    @property
    def aliased(self) -> Mask:
        return np.isnan(self.coef)

    @cached_property
    def cov(self) -> Matrix:
        return np.where(self.aliased | self.aliased[:, None], np.nan, self.cov_root @ self.cov_root.T)

    @cached_property
    def se(self) -> Vector:
        return np.where(self.aliased, np.nan, lengths(self.cov_root.T))

    @property
    def statistic(self) -> Vector:
        """t, or z. Theorem: ``t_of_coefficient``."""
        return ratio(self.coef, self.se)

    @property
    def p_value(self) -> Vector:
        return 2 * t_below(-np.abs(self.statistic), self.df_test)

    def confint(self, level: float = 0.95) -> Matrix:
        """Return a row (lower, upper) for each coefficient."""
        return self.coef[:, None] + t_critical(level, self.df_test) * self.se[:, None] * _SIDES

    def notes(self) -> list[str]:
        lost = [name for name, aliased in zip(self.names, self.aliased, strict=True) if aliased]
        return [f"aliased with earlier columns, so not estimated: {', '.join(lost)}"] if lost else []

    def table(self) -> Table:
        lower, upper = self.confint().T
        letter = "z" if self.df_test == np.inf else "t"
        columns = {"coef": self.coef, "se": self.se, letter: self.statistic, "p": self.p_value}
        return Table(self.title, self.names, {**columns, "2.5%": lower, "97.5%": upper}, self.notes())


def linear_hypothesis(fit: Estimates, C: ArrayLike, d: ArrayLike = 0.0) -> Test:
    """Test Cβ = d, with a row of C for each restriction: by F, or by χ² where the fit has z tests.

    Theorem: ``f_of_linear_hypothesis``.
    """
    require_result("linear_hypothesis", fit, Estimates, "a fit or of robust")
    rows, values = np.atleast_2d(as_floats(C, "C")), as_floats(d, "d").ravel()
    q, kept = len(rows), ~fit.aliased
    require(rows.shape == (q, len(kept)) and q, f"C needs a column for each of the {len(kept)} coefficients")
    require(len(values) in (1, q), f"d needs an entry for each of the {q} rows of C")
    require(np.isfinite(rows).all() and np.isfinite(values).all(), "C and d must be finite")
    require(not rows[:, ~kept].any(), "the hypothesis involves an aliased coefficient")
    require(np.isfinite(fit.se[kept]).all() and fit.se[kept].any(), "the fit leaves no error variance to test against")
    root = (rows[:, kept] @ fit.cov_root[kept]).T
    R = triangle(root)  # RᵀR = C Var(β̂) Cᵀ
    require((np.abs(R.diagonal()) > 1e-12 * lengths(root)).all(), "the rows of C are linearly dependent")
    z = np.linalg.solve(R.T, rows[:, kept] @ fit.coef[kept] - values)
    if fit.df_test == np.inf:
        return chi_squared_test("Wald χ² test of Cβ = d", float(z @ z), q)
    return f_test("F test of Cβ = d", float(z @ z), q, fit.df_test, fit.df_test)
