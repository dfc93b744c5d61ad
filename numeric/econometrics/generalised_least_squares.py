"""Generalised least squares: whiten the errors, then fit as usual."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg

from numeric.algorithms.maximisation import highest
from numeric.algorithms.qr import factorise, quick_triangle
from numeric.common.inputs import EPS, Data, Matrix, Vector, as_floats, blocks, prepare
from numeric.errors import ConvergenceError, DataError, require, require_between, require_choice
from numeric.linear.inference import Estimates
from numeric.linear.least_squares import Fit, fit_data, normal_loglik


@dataclass(frozen=True, repr=False)
class GlsFit(Estimates):
    """A fit with Var(ε) = σ²V. Diagnostics apply to `whitened`, whose errors are uncorrelated."""

    whitened: Fit
    fitted: Vector
    residuals: Vector  # y − fitted
    sigma: float
    loglik: float
    rho: float | None  # of AR(1) errors

    @property
    def n(self) -> int:
        return self.whitened.n

    @property
    def df_resid(self) -> int:
        return self.whitened.df_resid

    def notes(self) -> list[str]:
        rho = "" if self.rho is None else f", ρ = {self.rho:.5g}"
        summary = f"n = {self.n:,}, σ̂ = {self.sigma:.5g}{rho}, log-likelihood {self.loglik:.6g}"
        return [summary, *super().notes(), *self.whitened.data.notes()]


def _from_whitened(title: str, data: Data, white: Fit, sigma: float, loglik: float, rho: float | None) -> GlsFit:
    """Theorems: ``gls_as_whitened_ols``, ``variance_of_gls``."""
    fitted = data.X @ np.nan_to_num(white.coef)
    estimates = title, white.names, white.coef, white.cov_root, white.df_test
    return GlsFit(*estimates, white, fitted, data.y - fitted, sigma, loglik, rho)


def _cholesky(V: Matrix) -> Matrix:
    require(np.isfinite(V).all(), "V has a missing or infinite entry")
    require((V.diagonal() > 0).all(), "V must be positive definite, but a variance on its diagonal is not positive")
    sd = np.sqrt(V.diagonal())
    for rows in blocks(len(V), 256):
        require((np.abs(V[rows] - V[:, rows].T) <= 1e-10 * np.outer(sd[rows], sd)).all(), "V must be symmetric")
    try:
        L = linalg.cholesky(V, lower=True)
    except np.linalg.LinAlgError:
        raise DataError("V must be positive definite") from None
    require(((L.diagonal() / sd) ** 2 > 10 * len(V) * EPS).all(), "V must be positive definite, but it is singular")
    return L


def gls(X: ArrayLike, y: ArrayLike, V: ArrayLike, *, names: Sequence[str] | None = None) -> GlsFit:
    """Minimise (y − Xβ)ᵀV⁻¹(y − Xβ). A row with a missing value takes its row and column of V with it.

    Theorems: ``gls_whitening``, ``gls_closed_form``, ``aitken``.
    """
    data, covariance = prepare(X, y, names=names), as_floats(V, "V")
    n = data.n + data.missing
    require(covariance.shape == (n, n), f"V must be {n:,}×{n:,}, but its shape is {covariance.shape}")
    L = _cholesky(covariance[np.ix_(data.rows, data.rows)] if data.missing else covariance)
    white_X, white_y = (linalg.solve_triangular(L, A, lower=True, check_finite=False) for A in (data.X, data.y))
    white = fit_data(replace(data, X=white_X, y=white_y))
    loglik = white.loglik - float(np.log(L.diagonal()).sum())
    return _from_whitened("Generalised least squares", data, white, white.sigma, loglik, None)


def _loglik(rss: float, df: int, log_det: float, R_diagonal: Vector, method: str) -> float:
    """The likelihood of y, or for REML that of its residuals. `log_det` is of V, and R is of the whitened X."""
    penalty = np.log(np.abs(R_diagonal)).sum() if method == "REML" else 0
    return float(normal_loglik(rss, df) - log_det / 2 - penalty)


def _ar1_profile(data: Data, method: str) -> Callable[[float], float]:
    """Return the log-likelihood, up to a constant, as a function of ρ that never goes back to the rows.

    With r = ρ^gap, a whitened row is (step + (1 − r)·previous)/√(1 − r²). So its products follow from those of
    steps and previous rows, summed once for each length of gap. Orthonormal columns keep those sums accurate.
    """
    factor = factorise(data, quick_triangle)
    e = data.y - factor.columns(data.X) @ (factor.inverse @ factor.effects)
    p, size = len(factor.kept), linalg.norm(e)
    require(data.n > p + 1, "estimating ρ needs at least 2 residual degrees of freedom")
    require(size > 4 * EPS * linalg.norm(data.y), "the fit is exact, so there are no residuals to estimate ρ from")
    gaps = np.diff(data.rows)
    counts = np.bincount(gaps)
    sums = {gap: np.zeros((2 * p + 2, 2 * p + 2)) for gap in np.flatnonzero(counts)}
    for rows in blocks(data.n - 1):
        span = slice(rows.start, rows.stop + 1)
        pairs = np.empty((2 * p + 2, span.stop - span.start))
        steps, Z = pairs[: p + 1], pairs[p + 1 :]
        Z[:p], Z[p] = factor.coordinates(data.X[span]).T, e[span] / size
        np.subtract(Z[:, 1:], Z[:, :-1], out=steps[:, :-1])
        for gap in sums if len(sums) == 1 else np.unique(gaps[rows]):
            chosen = pairs[:, :-1] if len(sums) == 1 else pairs[:, np.flatnonzero(gaps[rows] == gap)]
            sums[gap] += chosen @ chosen.T
    first = np.append(factor.coordinates(data.X[:1]), e[0] / size)
    gap, products = np.array(list(sums)), np.reshape(list(sums.values()), (-1, 2, p + 1, 2, p + 1))

    def loglik(rho: float) -> float:
        r = rho**gap
        mix, variance = np.array([np.ones(len(r)), 1 - r]), (1 - r) * (1 + r)
        gram = np.outer(first, first) + np.einsum("ag,bg,gaibj->ij", mix / variance, mix, products)
        diagonal = linalg.lapack.dpotrf(gram)[0].diagonal()
        df = data.n - p * (method == "REML")
        return _loglik(diagonal[-1] ** 2, df, counts[gap] @ np.log(variance), diagonal[:-1], method)

    return loglik


def _estimate_rho(data: Data, method: str) -> float:
    profile = _ar1_profile(data, method)
    z = highest(lambda z: profile(np.tanh(z)), np.linspace(-8, 8, 41))
    if z is None:
        raise ConvergenceError(
            "the likelihood rises all the way to |ρ| = 1, so the errors do not look stationary: "
            "difference the data, or give rho"
        )
    return float(np.tanh(z))


def gls_ar1(
    X: ArrayLike, y: ArrayLike, rho: float | None = None, *, method: str = "REML", names: Sequence[str] | None = None
) -> GlsFit:
    """Fit with Cov(εᵢ, εⱼ) = σ²ρ^|i−j|, in time and memory proportional to n. A missing row leaves a gap in time.

    Unless given, ρ maximises the likelihood ("ML") or that of the residuals ("REML"), and σ̂² divides by n or by
    n − p to match. Standard errors use n − p, and take ρ as known. Theorem: ``ar1_whitening``.
    """
    require_choice("method", method, "REML", "ML")
    data = prepare(X, y, names=names)
    rho = _estimate_rho(data, method) if rho is None else rho
    require_between("rho", rho, -1, 1)
    r = rho ** np.diff(data.rows) if data.missing else rho
    sd = np.sqrt((1 - r) * (1 + r))

    def whiten(A: Any) -> Any:
        white = np.empty_like(A)
        white[0], later = A[0], white[1:].T
        np.multiply(A[:-1].T, -r, out=later)
        later += A[1:].T
        later /= sd
        return white

    white = fit_data(replace(data, X=whiten(data.X), y=whiten(data.y)))
    df = white.df_resid if method == "REML" else white.n
    require(white.df_resid > 0, "there are no residual degrees of freedom")
    log_det = 2 * np.broadcast_to(np.log(sd), data.n - 1).sum()
    loglik = _loglik(white.rss, df, log_det, white.factor.R.diagonal(), method)
    title = f"Generalised least squares, AR(1) errors ({method})"
    return _from_whitened(title, data, white, float(np.sqrt(white.rss / df)), loglik, rho)
