"""The chance that a test finds a true effect, and the sample size that makes it enough."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import optimize, special, stats

from numeric.common.inputs import as_vector
from numeric.common.tables import Result, Table, one_row
from numeric.errors import DataError, require, require_between, require_choice, require_probability
from numeric.linear.inference import t_critical

_LEAST_N = 1.5
_CERTAIN = 1e8  # SciPy's series for the non-central laws stop converging some way beyond this non-centrality


@dataclass(frozen=True, repr=False)
class Power(Result):
    """A design and its power. `n` is for each group, and is not rounded."""

    title: str
    n: float
    delta: float  # the difference of means; for ANOVA, the largest
    sd: float
    alpha: float
    ncp: float  # the non-centrality of the statistic
    power: float

    def table(self) -> Table:
        values = {name: getattr(self, name) for name in ("n", "delta", "sd", "alpha", "ncp", "power")}
        return one_row(self.title, values, ["n is for each group"])


def power_f(df1: float, df2: float, ncp: float, alpha: float = 0.05) -> float:
    """Return the power of an F test whose numerator has non-centrality ‖(H − H₀)Xβ‖²/σ².

    Theorem: ``noncentrality_of_f``.
    """
    require_between("df1", df1, 0)
    require_between("df2", df2, 0)
    require_between("ncp", ncp)
    require(ncp >= 0, f"ncp cannot be negative, but it is {ncp}")
    require_probability("alpha", alpha)
    share = special.betaincinv(df2 / 2, df1 / 2, alpha)  # of the error in the total, at the critical value
    critical = df2 / df1 * (1 - share) / share
    return alpha if ncp < 1e-15 else float(stats.ncf.sf(critical, df1, df2, min(ncp, _CERTAIN)))


def _check_design(n: float | None, sd: float) -> None:
    require_between("sd", sd, 0)
    if n is not None:
        require_between("n", n, 1)


def _solve(power_at: Callable[[float], float], power: float, name: str, least: float) -> float:
    """Return where an increasing power reaches the one asked for."""
    require_probability("power", power)
    require(power_at(least) < power, f"the power is {power_at(least):.3g} already at {name} = {least:g}")
    for most in least + 4.0 ** np.arange(25):
        if power_at(most) >= power:
            return float(optimize.brentq(lambda x: power_at(x) - power, least, most, xtol=1e-300, rtol=1e-14))
    raise DataError(f"no {name} gives a power of {power:g}")


def power_t(
    n: float | None = None,
    delta: float | None = None,
    sd: float = 1.0,
    *,
    power: float | None = None,
    alpha: float = 0.05,
    kind: str = "two-sample",
    alternative: str = "two-sided",
) -> Power:
    """Given two of `n`, `delta` and `power`, find the third. A two-sided test counts both tails.

    A "one-sided" test looks for a positive delta. For "paired", `sd` is that of the differences.
    Theorem: ``noncentrality_of_t``.
    """
    require_choice("kind", kind, "two-sample", "one-sample", "paired")
    require_choice("alternative", alternative, "two-sided", "one-sided")
    require_probability("alpha", alpha)
    _check_design(n, sd)
    if delta is not None:
        require_between("delta", delta)
    groups = 2 if kind == "two-sample" else 1

    def power_at(n: float, delta: float) -> float:
        df, ncp = groups * (n - 1), np.sqrt(n / groups) * delta / sd
        if alternative == "two-sided":
            return power_f(1, df, ncp**2, alpha)
        return float(stats.nct.sf(t_critical(1 - alpha, df, sides=1), df, np.clip(ncp, -40, _CERTAIN**0.5)))

    if n is not None and delta is not None and power is None:
        size, effect = n, delta
    elif n is None and delta is not None and power is not None:
        size, effect = _solve(lambda n: power_at(n, delta), power, "n", _LEAST_N), delta
    elif n is not None and delta is None and power is not None:
        size, effect = n, sd * _solve(lambda d: power_at(n, d * sd), power, "delta", 0)
    else:
        raise DataError("give exactly two of n, delta and power")
    ncp = float(np.sqrt(size / groups) * effect / sd)
    return Power(f"Power of the {kind} t test, {alternative}", size, effect, sd, alpha, ncp, power_at(size, effect))


def power_anova(
    means: ArrayLike, n: float | None = None, sd: float = 1.0, *, power: float | None = None, alpha: float = 0.05
) -> Power:
    """Given `n` or `power` for a one-way table with these true means, find the other.

    Theorem: ``noncentrality_of_f``.
    """
    mu = as_vector(means, "means")
    require(len(mu) > 1 and np.isfinite(mu).all(), "means needs a finite value for each of at least 2 groups")
    require((n is None) != (power is None), "give exactly one of n and power")
    _check_design(n, sd)
    k, effect = len(mu), float((((mu - mu.mean()) / sd) ** 2).sum())

    def power_at(n: float) -> float:
        return power_f(k - 1, k * (n - 1), n * effect, alpha)

    size = _solve(power_at, power or 0, "n", _LEAST_N) if n is None else n
    return Power("Power of the one-way F test", size, float(np.ptp(mu)), sd, alpha, size * effect, power_at(size))
