"""Whether neighbouring residuals are correlated."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from numeric.common.inputs import Matrix, Vector, as_vector, blocks
from numeric.common.tables import Result, Table
from numeric.errors import require, require_choice, require_count
from numeric.linear.inference import ALTERNATIVES, Test, chi_squared_test, sided
from numeric.linear.least_squares import Fit, Model, require_least_squares

EXACT_ROWS = 500  # up to here the Durbin–Watson p-value is exact by default; that takes an n×n matrix
MOST_EXACT_ROWS = 5_000


def series(values: Model | ArrayLike) -> Vector:
    """Return the residuals of a fit, or the numbers given, in order."""
    e = values.pearson_residuals[values.data.counted] if isinstance(values, Model) else as_vector(values, "the series")
    require(np.isfinite(e).all(), "the series has a missing or infinite value, so its lags are not defined")
    require(len(e) > 1 and np.ptp(e) > 0, "the series does not vary")
    return e


@dataclass(frozen=True, repr=False)
class Autocorrelation(Result):
    """An entry for each lag from 0."""

    autocovariance: Vector
    n: int

    @property
    def acf(self) -> Vector:
        return self.autocovariance / self.autocovariance[0]

    @property
    def band(self) -> float:
        """White noise stays within ± this at 95% of the lags."""
        return float(special.ndtri(0.975) / np.sqrt(self.n))

    def table(self) -> Table:
        columns = {"acf": self.acf, "autocovariance": self.autocovariance}
        return Table("Autocorrelation by lag", range(len(self.acf)), columns, [f"95% band: ±{self.band:.3g}"])


def acf(values: Model | ArrayLike, lags: int | None = None) -> Autocorrelation:
    """Return the autocovariances (divisor n) and autocorrelations of a series, or of a fit's residuals.

    Theorem: ``durbin_watson``.
    """
    e = series(values)
    e, n = e - e.mean(), len(e)
    lags = min(int(10 * np.log10(n)), n - 1) if lags is None else lags
    require_count("lags", lags, 1, n - 1)
    return Autocorrelation(np.array([e[k:] @ e[: n - k] for k in range(lags + 1)]) / n, n)


def ljung_box(values: Model | ArrayLike, lags: int | None = None, fitted_parameters: int = 0) -> Test:
    """Test that the first autocorrelations are all 0: n(n + 2) Σ ρ̂ₖ²/(n − k) is near χ².

    Theorem: ``chi_squared_of_mahalanobis``.
    """
    found = acf(values, lags)
    n, k = found.n, np.arange(1, len(found.acf))
    require_count("fitted_parameters, being fewer than the lags,", fitted_parameters, 0, len(k) - 1)
    statistic = n * (n + 2) * float((found.acf[1:] ** 2 / (n - k)).sum())
    return chi_squared_test("Ljung–Box test of no autocorrelation", statistic, len(k) - fitted_parameters)


def _probability_negative(weights: Vector) -> float:
    """Return P(Σ wᵢzᵢ² < 0) for independent standard normal zᵢ, to full relative accuracy however small it is.

    The moment generating function M is inverted along the vertical line through the saddle point of M(s)/s.
    """
    if weights.min() >= 0 or weights.max() <= 0:
        return float(weights.min() < 0)
    edge = 0.5 / weights.min()  # M exists between this and 0
    grid = edge * special.expit(np.linspace(-12, 12, 241))
    c = grid[np.argmin(-np.log1p(-2 * np.outer(grid, weights)).sum(axis=1) / 2 - np.log(-grid))]
    tilted = 2 * weights / (1 - 2 * c * weights)
    width = 1 / np.sqrt(tilted @ tilted + c**-2)
    step = 1 / 16
    u = np.arange(step / 2, 4 + 80 / len(weights) ** 0.75, step)  # the midpoint rule in u converges geometrically
    t = width * np.sinh(u)
    shape = np.exp(-np.log(1 - 1j * np.outer(t, tilted)).sum(axis=1) / 2) / -(c + 1j * t)
    height = np.exp(-np.log1p(-2 * c * weights).sum() / 2)
    return float(np.clip(height * (shape.real @ np.cosh(u)) * width * step / np.pi, 0, 1))


def _exact_tails(fit: Fit, d: float) -> tuple[float, float]:
    Q = fit.factor.q()[fit.data.counted]
    complement = np.linalg.qr(Q, mode="complete")[0][:, Q.shape[1] :]
    differences = np.diff(complement, axis=0)
    weights = np.linalg.eigvalsh(differences.T @ differences) - d
    return _probability_negative(weights), _probability_negative(-weights)


def _beta_tails(fit: Fit, d: float) -> tuple[float, float]:
    """Match d/4 to a beta law by its exact mean and variance. With D for differencing, d = êᵀDᵀDê/êᵀê."""
    n, p = fit.n, fit.rank
    counted = None if n == len(fit.rows) else np.arange(len(fit.rows))[fit.data.counted]

    def differences(rows: slice) -> Matrix:
        return np.diff(fit.factor.q_rows(rows if counted is None else counted[rows]), axis=0)

    inner = np.zeros((p, p))  # QᵀAQ, for A = DᵀD
    squares = float((differences(slice(2)) ** 2).sum() + (differences(slice(-2, None)) ** 2).sum())  # ‖AQ‖²
    for rows in blocks(n - 1):
        DQ = differences(slice(rows.start, rows.stop + 2))
        own = DQ[: rows.stop - rows.start]
        inner += own.T @ own
        squares += float((np.diff(DQ, axis=0) ** 2).sum())
    trace, trace_of_square = 2 * (n - 1) - np.trace(inner), 2 * (3 * n - 4) - 2 * squares + (inner**2).sum()
    mean = trace / (n - p)
    variance = 2 * (trace_of_square - trace * mean) / ((n - p) * (n - p + 2))
    size = mean * (4 - mean) / variance - 1
    a, b = size * mean / 4, size * (1 - mean / 4)
    return float(special.betainc(a, b, d / 4)), float(special.betainc(b, a, 1 - d / 4))


def durbin_watson(fit: Fit, alternative: str = "greater", exact: bool | None = None) -> Test:
    """Test for lag-1 autocorrelation by d = Σ(êᵢ − êᵢ₋₁)²/Σêᵢ², which is near 2(1 − ρ̂₁).

    "greater" is positive autocorrelation. The p-value is exact for normal errors up to 500 rows, and comes from
    a beta law with the exact mean and variance beyond. Theorem: ``durbin_watson``.
    """
    require_least_squares(fit, "durbin_watson")
    require_choice("alternative", alternative, *ALTERNATIVES)
    require(fit.df_resid > 1 and fit.rss > 0, "the test needs residuals, with at least 2 degrees of freedom")
    exact = fit.n <= EXACT_ROWS if exact is None else exact
    require(not exact or fit.n <= MOST_EXACT_ROWS, f"the exact p-value is limited to {MOST_EXACT_ROWS:,} rows")
    e = fit.pearson_residuals[fit.data.counted]
    d = float((np.diff(e) ** 2).sum() / (e @ e))
    below, above = (_exact_tails if exact else _beta_tails)(fit, d)
    note = f"alternative: autocorrelation {ALTERNATIVES[alternative]} 0; {'exact' if exact else 'approximate'} p-value"
    return Test("Durbin–Watson test", d, (), sided(alternative, less=above, greater=below), [note, *fit.data.notes()])
