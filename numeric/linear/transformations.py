"""Which power of the response makes a linear model fit best."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from numeric.algorithms.maximisation import highest
from numeric.common.inputs import Vector, as_floats, as_vector, dropped_note
from numeric.common.tables import Result, Table, one_row
from numeric.errors import ConvergenceError, require, require_between, require_probability
from numeric.linear.least_squares import Fit, normal_loglik, require_least_squares

_LARGEST_EXPONENT = 300.0  # squares of e³⁰⁰ still fit in a double


def boxcox_transform(y: ArrayLike, lam: float) -> Vector:
    """Return (y^λ − 1)/λ, which is log y at λ = 0. Theorem: ``box_cox_limit``."""
    require_between("lam", lam)
    values = as_floats(y, "y")
    require(not (values <= 0).any(), "a power transformation needs every y to be positive")
    return special.boxcox(values, lam)


@dataclass(frozen=True, repr=False)
class BoxCox(Result):
    """The best λ, and the profile log-likelihood `loglik` at each of `lambdas`."""

    estimate: float
    interval: tuple[float, float]  # where the profile is above `cutoff`; an end is infinite if it never falls there
    level: float
    max_loglik: float
    cutoff: float
    lambdas: Vector
    loglik: Vector
    missing: int

    def table(self) -> Table:
        values = {"λ": self.estimate, "lower": self.interval[0], "upper": self.interval[1], "loglik": self.max_loglik}
        return one_row(f"Box–Cox, with a {100 * self.level:g}% interval", values, dropped_note(self.missing))


def _profile(fit: Fit, log_y: Vector) -> Callable[[float], float]:
    """Return the log-likelihood as a function of λ alone. Theorem: ``box_cox_profile_likelihood``."""
    data, Q = fit.data.with_rows(fit.data.counted), fit.factor.q()[fit.data.counted]
    log_g = log_y.mean()
    u, ones = log_y - log_g, data.weigh(np.ones(fit.n))

    def residuals(z: Vector) -> Vector:
        return z - Q @ (z @ Q)

    absorbs_constants = np.linalg.norm(residuals(ones)) < 1e-9 * np.linalg.norm(ones)
    jacobian = np.log(ones).sum() - log_y.sum()  # Theorem: ``box_cox_jacobian``

    def loglik(lam: float) -> float:
        # The transformed y over g^λ, for the geometric mean g: it neither overflows nor depends on the unit of y.
        z = u * special.exprel(lam * u)
        if not absorbs_constants:
            z += log_g * special.exprel(-lam * log_g)
        e = residuals(z * ones)
        return float(normal_loglik(e @ e, fit.n) + jacobian)

    return loglik


def _crossing(profile: Callable[[float], float], cutoff: float, start: float, end: float) -> float:
    """Return where the profile first falls to the cutoff, on the way from its top to `end`."""
    from scipy.optimize import brentq

    inside = start
    for outside in start + (end - start) * 2.0 ** np.arange(-12, 1):
        if profile(outside) < cutoff:
            return float(brentq(lambda lam: profile(lam) - cutoff, inside, outside, xtol=1e-13))
        inside = outside
    return float(np.copysign(np.inf, end - start))


def boxcox(fit: Fit, lambdas: ArrayLike | None = None, level: float = 0.95) -> BoxCox:
    """Estimate the λ for which (y^λ − 1)/λ follows the fit's linear model, by maximum likelihood.

    `lambdas` says only where the profile is reported. Theorem: ``box_cox_profile_likelihood``.
    """
    require_least_squares(fit, "boxcox")
    require_probability("level", level)
    y = fit.data.y[fit.data.counted]
    require(y.min() > 0, f"a power transformation needs every y to be positive, but one is {y.min():g}")
    require(fit.data.offset is None, "an offset is on the scale of y, so y cannot be transformed")
    require(np.ptp(y) > 0 and fit.df_resid > 1, "Box–Cox needs a y that varies, and 2 residual degrees of freedom")
    log_y = np.log(y)
    profile = _profile(fit, log_y)
    spread = np.ptp(log_y)  # λ acts through λ·spread
    limit = _LARGEST_EXPONENT / (spread if fit.intercept else max(spread, np.abs(log_y).max()))
    reach = np.arcsinh(limit * spread)
    scaled = highest(lambda t: profile(t / spread), np.sinh(np.linspace(-reach, reach, 41)))
    if scaled is None:
        raise ConvergenceError("the Box–Cox likelihood has no maximum: it rises for ever as λ moves away from 0")
    estimate = float(scaled / spread)
    top = profile(estimate)
    require(np.isfinite(top), f"the fit is exact at λ = {estimate:.6g}, so the likelihood is infinite there")
    cutoff = top - float(special.chdtri(1, 1 - level)) / 2
    lower, upper = (_crossing(profile, cutoff, estimate, end) for end in (-limit, limit))
    if lambdas is None:
        margin = upper - lower
        lambdas = np.linspace(max(min(-2, lower - margin), -limit), min(max(2, upper + margin), limit), 101)
        lambdas = np.union1d(lambdas, [lam for lam in (lower, estimate, upper) if np.isfinite(lam)])
    shown = as_vector(lambdas, "lambdas")
    require((np.abs(shown) <= limit).all(), f"for this y, lambdas must lie within ±{limit:.3g}")
    loglik = np.array([profile(lam) for lam in shown])
    return BoxCox(estimate, (lower, upper), level, top, cutoff, shown, loglik, fit.missing)
