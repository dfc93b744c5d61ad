"""The right answers, for the very floats that an estimator is given.

Least squares, ridge and the lasso are solved in rational arithmetic, and rounded at the end. The logistic
estimate is irrational: Newton's method is finished with a gradient of 40 digits.
"""

from __future__ import annotations

import decimal
import itertools
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from sympy.polys.matrices.exceptions import DMNonInvertibleMatrixError

from derivations.errors import InputError
from derivations.testing.problems import KEYWORD, Array, Problem, require_kind
from derivations.testing.rational import Rational


@dataclass(frozen=True)
class Solution:
    """An exact fit. What this kind of estimator does not define is None, and an undefined entry is NaN.

    Where X has deficient rank, a column that depends on earlier ones has the coefficient 0.
    """

    coef: Array
    fitted: Array
    rank: int
    #: The inverse of XᵀX, XᵀWX, XᵀV⁻¹X or XᵀX + lam·I, on the independent columns.
    inverse: Array
    sigma2: Array | None = None
    cov: Array | None = None
    leverage: Array | None = None
    cooks_distance: Array | None = None

    @property
    def se(self) -> Array | None:
        return None if self.cov is None else np.sqrt(np.diag(self.cov))


def exact(
    X: ArrayLike,
    y: ArrayLike,
    like: str = "ols",
    *,
    weights: ArrayLike | None = None,
    V: ArrayLike | None = None,
    lam: float | None = None,
) -> Solution:
    """Return the exact fit of y on X, rounded to floats.

    >>> exact([[1, 0], [1, 1], [1, 2]], [0, 0, 3]).coef
    array([-0.5,  1.5])
    """
    require_kind(like)
    given = {name: value for name, value in {"weights": weights, "V": V, "lam": lam}.items() if value is not None}
    if list(given) != [name for name in [KEYWORD[like]] if name]:
        raise InputError(f"like={like!r} takes {KEYWORD[like] or 'nothing'} besides X and y")
    data = {name: np.array(value, dtype=float) for name, value in {"X": X, "y": y, **given}.items()}
    if data["X"].ndim != 2 or not data["X"].any():
        raise InputError("X must be a matrix that is not zero")
    n = len(data["X"])
    shapes = {"X": data["X"].shape, "y": (n,), "weights": (n,), "V": (n, n), "lam": ()}
    for name, value in data.items():
        if value.shape != shapes[name] or not np.isfinite(value).all():
            raise InputError(f"{name} must be finite and have the shape {shapes[name]}")
        if name in ("weights", "lam") and (value < 0).any():
            raise InputError(f"{name} must not be negative")
    problem = Problem(like, data["X"], data["y"], data.get("weights"), data.get("V"), float(lam or 0))
    if "V" in data and (problem.covariance_condition == np.inf or not np.allclose(data["V"], data["V"].T, atol=0)):
        raise InputError("V must be symmetric and positive definite")
    if not problem.X[problem.row_weights > 0].any():
        raise InputError("X must not be zero in all the rows of positive weight")
    if like == "logistic" and not np.isin(problem.y, (0, 1)).all():
        raise InputError("y must hold only 0 and 1")
    return solve(problem)


def solve(problem: Problem) -> Solution:
    return {"lasso": _lasso, "logistic": _logistic}.get(problem.like, _least_squares)(problem)


def _least_squares(problem: Problem) -> Solution:
    X, y = Rational.of(problem.X), Rational.of(problem.y)

    def weighted(columns: Rational) -> Rational:
        if problem.V is not None:
            return Rational.of(problem.V).solve(columns)
        return columns if problem.weights is None else Rational.of(problem.weights[:, None]) * columns

    both = weighted(Rational.of(np.column_stack([problem.X, problem.y])))
    WX, Wy = both[:, :-1], both[:, -1]
    gram = X.T @ WX + Rational.of(np.diag(problem.penalties))
    kept = list(range(problem.p))
    try:
        inverse = gram.solve(Rational.of(np.eye(problem.p)))
    except DMNonInvertibleMatrixError:
        kept = gram.independent_columns()
        X, WX = X[:, kept], WX[:, kept]
        inverse = gram[np.ix_(kept, kept)].solve(Rational.of(np.eye(len(kept))))
    rank = len(kept)
    b = inverse @ (X.T @ Wy)
    coef = np.zeros(problem.p)
    coef[kept] = b.rounded()
    fitted = X @ b
    # With correlated rows the leverage depends on which root of V whitens them, so no one value is right.
    correlated = problem.V is not None and np.count_nonzero(problem.V) > problem.n
    hat = None if correlated else ((X @ inverse) * WX).row_sums()
    leverage = None if hat is None else hat.rounded()
    if problem.like == "ridge" or problem.observations <= rank:
        return Solution(coef, fitted.rounded(), rank, inverse.rounded(), leverage=leverage)

    residuals = y - fitted
    sigma2 = (residuals @ Wy) * Rational(1, problem.observations - rank)
    cov = (inverse * sigma2).rounded() if rank == problem.p else None
    cooks = None
    if hat is not None:
        weights = problem.row_weights if problem.V is None else 1 / np.diag(problem.V)
        squares = weights * residuals.rounded() ** 2
        cooks = _cooks(squares, hat.rounded(), (Rational(1) - hat).rounded(), rank * sigma2.rounded())
    return Solution(coef, fitted.rounded(), rank, inverse.rounded(), sigma2.rounded(), cov, leverage, cooks)


def _cooks(squared_residuals: Array, leverage: Array, slack: Array, scale: Array | float) -> Array:
    with np.errstate(all="ignore"):
        return squared_residuals * leverage / (scale * slack**2)


def _lasso(problem: Problem) -> Solution:
    """Guess the signs, solve for them, and change those that break the KKT conditions, until none does.

    After a few rounds only the first wrong sign is changed: that is Murty's rule, which cannot cycle.
    """
    X, half = Rational.of(problem.X), problem.penalties / 2
    gram, moment = X.T @ X, X.T @ Rational.of(problem.y)
    try:
        inverse = gram.solve(Rational.of(np.eye(problem.p)))
    except DMNonInvertibleMatrixError:
        raise InputError("the lasso may have many solutions, since X does not have full rank") from None
    signs = (inverse @ moment).signs()
    for attempt in itertools.count():
        active = np.flatnonzero(signs)
        b = Rational.of(np.zeros(problem.p))
        if len(active):
            part = gram[np.ix_(active, active)].solve((moment - Rational.of(half * signs))[active, None])
            b = Rational.of(np.eye(problem.p)[:, active]) @ part[:, 0]
        pull = moment - gram @ b
        too_strong = (pull * Rational.of(pull.signs()) - Rational.of(half)).signs() > 0
        wrong = np.flatnonzero(too_strong | (b.signs() * signs < 0))
        if not len(wrong):
            break
        wrong = wrong if attempt < 5 else wrong[:1]
        signs[wrong] = np.where(signs[wrong] == 0, pull.signs()[wrong], 0)
    return Solution(b.rounded(), (X @ b).rounded(), problem.p, inverse.rounded())


def sigmoid(eta: Array) -> Array:
    return np.exp(-np.logaddexp(0, -eta))


def newton(X: Array, y: Array, steps: int, largest_logit: float) -> Array | None:
    """The logistic estimate in floats, or None unless Newton's method finds it within these limits."""
    Q, R = np.linalg.qr(X)
    b = np.zeros(X.shape[1])
    for _ in range(steps):
        mu, rest = sigmoid(Q @ b), sigmoid(-Q @ b)
        try:
            step = np.linalg.solve((Q.T * (mu * rest)) @ Q, Q.T @ np.where(y == 1, rest, -mu))
            b += step
            if not np.abs(Q @ b).max() <= largest_logit:
                return None
            if np.abs(step).max() < 1e-9:
                return np.linalg.solve(R, b)
        except np.linalg.LinAlgError:
            return None
    return None


def _logistic(problem: Problem) -> Solution:
    X, y = problem.X, problem.y
    b = newton(X, y, steps=100, largest_logit=1e5) if problem.n > problem.p and problem.condition < 1e13 else None
    if b is None:
        raise InputError("found no maximum of the likelihood: the classes are separated, or X does not have full rank")
    w = sigmoid(X @ b) * sigmoid(-X @ b)
    Q, R = np.linalg.qr(X * np.sqrt(w)[:, None])
    root = np.linalg.inv(R)
    with decimal.localcontext(decimal.Context(prec=40)):
        precise = np.frompyfunc(decimal.Decimal, 1, 1)
        rows = np.asarray(precise(X))
        for _ in range(1 if problem.condition < 1e5 else 4):
            score = rows.T @ (precise(y) - 1 / (1 + np.exp(-(rows @ precise(b)))))
            b = b + root @ (root.T @ score.astype(float))
    eta = (Rational.of(X) @ Rational.of(b)).rounded()
    leverage = (Q**2).sum(axis=1)
    with np.errstate(over="ignore"):
        squared_pearson = np.exp((1 - 2 * y) * eta)
    cooks = _cooks(squared_pearson, leverage, 1 - leverage, problem.p)
    return Solution(b, sigmoid(eta), problem.p, root @ root.T, None, root @ root.T, leverage, cooks)
