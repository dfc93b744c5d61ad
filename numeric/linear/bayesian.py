"""Bayesian linear regression with a conjugate prior, whose posterior has a closed form."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import lgamma, log, pi
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import lapack

from numeric.algorithms.qr import lengths, quick_triangle, triangle, triangular_inverse
from numeric.common.inputs import Data, Matrix, Vector, as_floats, as_vector, prepare
from numeric.common.tables import Result, Table
from numeric.errors import require, require_between, require_probability
from numeric.linear.inference import t_critical
from numeric.linear.prediction import Prediction


@dataclass(frozen=True, repr=False)
class Posterior(Result):
    """The law of β given the data: normal if σ² is known, and otherwise t, with σ² inverse gamma."""

    data: Data
    coef: Vector  # the posterior mean
    scale_root: Matrix  # its products with its transpose are the scale matrix of that law
    df: float  # infinite if σ² is known
    sigma2: float  # as given, or else 1/E[1/σ² | y]: then σ² has the shape df/2 and the rate sigma2·df/2
    log_evidence: float  # log p(y); NaN under an improper prior

    @property
    def names(self) -> tuple[str, ...]:
        return self.data.names

    @property
    def _variance_over_scale(self) -> float:
        return 1 / (1 - 2 / self.df) if self.df > 2 else np.nan

    @property
    def cov(self) -> Matrix:
        return self._variance_over_scale * (self.scale_root @ self.scale_root.T)

    @property
    def sd(self) -> Vector:
        return np.sqrt(self._variance_over_scale) * lengths(self.scale_root.T)

    def interval(self, level: float = 0.95) -> Matrix:
        """Return a row (lower, upper) for each coefficient, which holds it with this posterior probability."""
        return self.coef[:, None] + t_critical(level, self.df) * lengths(self.scale_root.T)[:, None] * np.array([-1, 1])

    def predict(self, X: Any, level: float = 0.95) -> Prediction:
        """Return credible intervals for the mean at new rows, and for a new observation there."""
        require_probability("level", level)
        new, _, labels = self.data.new_rows(X, None)
        scale = lengths((new @ self.scale_root).T)
        spread = np.hypot(scale, np.sqrt(self.sigma2))
        return Prediction(labels, new @ self.coef, scale, spread, np.ones(len(new), dtype=bool), level, self.df)

    def table(self) -> Table:
        lower, upper = self.interval().T
        sigma = f"{np.sqrt(self.sigma2):.5g}"
        law = f"σ = {sigma}, known" if self.df == np.inf else f"σ near {sigma}, t with {self.df:g} df"
        evidence = "" if np.isnan(self.log_evidence) else f", log evidence {self.log_evidence:.6g}"
        columns = {"mean": self.coef, "sd": self.sd, "2.5%": lower, "97.5%": upper}
        notes = [f"n = {self.data.n:,}, {law}{evidence}", *self.data.notes()]
        return Table("Bayesian linear regression", self.names, columns, notes)


def _prior_root(prior_cov: ArrayLike, p: int) -> Matrix:
    """Return L with LLᵀ = the prior covariance, which is a matrix, its diagonal, or one variance for all."""
    V = as_floats(prior_cov, "prior_cov")
    require(V.shape in ((), (p,), (p, p)), f"prior_cov must be a number, {p} variances or a {p}×{p} matrix")
    require(np.isfinite(V).all(), "prior_cov must be finite")
    if V.ndim < 2:
        require((V > 0).all(), "prior_cov must be positive")
        return np.eye(p) * np.sqrt(V)
    L, failed = lapack.dpotrf(V, lower=True)
    is_symmetric = (np.abs(V - V.T) <= 1e-8 * np.sqrt(np.abs(np.outer(V.diagonal(), V.diagonal())))).all()
    require(is_symmetric and not failed, "prior_cov must be symmetric and positive definite")
    return L


def bayes(
    X: ArrayLike,
    y: ArrayLike,
    prior_cov: ArrayLike,
    prior_mean: ArrayLike = 0.0,
    *,
    sigma2: float | None = None,
    shape: float = 0.0,
    rate: float = 0.0,
    names: Sequence[str] | None = None,
) -> Posterior:
    """Return the posterior of β in y ~ N(Xβ, σ²I), for X as given. It may have more columns than rows.

    With `sigma2` known, the prior is β ~ N(m, V), for m = `prior_mean` and V = `prior_cov`, and the posterior has the
    covariance (XᵀX/σ² + V⁻¹)⁻¹. Without it, the prior is β | σ² ~ N(m, σ²V) with 1/σ² ~ Gamma(`shape`, `rate`);
    the default is the improper p(σ²) ∝ 1/σ².
    Theorem: ``posterior_mode``.

    >>> bayes([[1], [1], [1]], [1, 2, 5], prior_cov=1, sigma2=1).coef
    array([2.])
    """
    data = prepare(X, y, names=names)
    n, p = data.X.shape
    require(p, "X has no columns")
    L, mean = _prior_root(prior_cov, p), as_vector(prior_mean, "prior_mean", p, repeat=True)
    require(np.isfinite(mean).all(), "prior_mean must be finite")
    for name, value in ("shape", shape), ("rate", rate):
        require_between(name, value)
        require(value >= 0, f"{name} cannot be negative")
    if sigma2 is not None:
        require_between("sigma2", sigma2, 0)
        require(not shape and not rate, "shape and rate are the prior of σ², so they cannot go with a known sigma2")
        L = L / np.sqrt(sigma2)

    # With β = m + Lθ the prior is p more rows, which say that θ is 0; least squares on all rows is the posterior.
    joint = quick_triangle(data)
    stacked = np.zeros((2 * p + 1, p + 1))
    stacked[: p + 1, :p], stacked[: p + 1, p] = joint[:, :p] @ L, joint[:, p] - joint[:, :p] @ mean
    stacked[p + 1 :, :p] = np.eye(p)
    R = triangle(stacked)
    root, squares = L @ triangular_inverse(R[:p, :p]), float(R[p, p] ** 2)
    evidence = -n / 2 * log(2 * pi) - float(np.log(np.abs(R.diagonal()[:p])).sum())
    if sigma2 is None:
        a, b = shape + n / 2, rate + squares / 2
        evidence += shape * log(rate) - a * log(b) + lgamma(a) - lgamma(shape) if shape and rate else np.nan
        df, sigma2 = 2 * a, b / a
    else:
        evidence -= (n * log(sigma2) + squares / sigma2) / 2
        df = np.inf
    return Posterior(data, mean + root @ R[:p, p], np.sqrt(sigma2) * root, df, float(sigma2), evidence)
