"""Student's t tests of one mean, or of the difference of two."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from numeric.common.inputs import Vector, as_sample, as_vector, dropped_note, shared_index
from numeric.common.tables import Table
from numeric.comparisons.groups import summarise
from numeric.errors import require, require_between, require_choice, require_probability
from numeric.linear.inference import ALTERNATIVES, Test, sided, t_below, t_critical


@dataclass(frozen=True, repr=False, kw_only=True)
class TTest(Test):
    """The test, and the estimate behind it. A one-sided interval has an infinite end."""

    estimate: float
    se: float
    interval: tuple[float, float]

    def table(self) -> Table:
        table = super().table()
        values = {"estimate": self.estimate, "se": self.se, "lower": self.interval[0], "upper": self.interval[1]}
        return replace(table, columns={**{name: [value] for name, value in values.items()}, **table.columns})


def _moments(sample: Vector, origin: float) -> tuple[float, float]:
    """Return the mean, measured from `origin`, and the sum of squares about it."""
    cell = summarise(sample - origin, np.zeros(len(sample), dtype=np.intp))
    return float(cell.means[0]), cell.within_ss


def _one_sample(x: Vector) -> tuple[float, float, float]:
    """Return the estimate, its variance and the degrees of freedom. Theorem: ``one_sample_t``."""
    n = len(x)
    require(n > 1, "a t test needs at least 2 values")
    mean, ss = _moments(x, 0)
    return mean, ss / (n - 1) / n, n - 1


def _two_samples(x: Vector, y: Vector, pooled: bool) -> tuple[float, float, float]:
    """Theorem: ``variance_of_difference_of_means``."""
    n = np.array([len(x), len(y)])
    require(n.min() > 1 or (pooled and n.min() and n.sum() > 2), f"samples of {n[0]} and {n[1]} values are too small")
    means, ss = np.transpose([_moments(sample, x[0]) for sample in (x, y)])
    if pooled or not ss.any():
        df = int(n.sum()) - 2
        return means[0] - means[1], ss.sum() / df * (1 / n).sum(), df
    variances = ss / (n - 1) / n
    shares = variances / variances.sum()
    return means[0] - means[1], variances.sum(), 1 / (shares**2 / (n - 1)).sum()


def t_test(
    x: ArrayLike,
    y: ArrayLike | None = None,
    kind: str = "welch",
    *,
    mu: float = 0.0,
    alternative: str = "two-sided",
    level: float = 0.95,
) -> TTest:
    """Test that the mean of x is `mu`; or, given y, that the mean of x minus that of y is.

    Two samples may have different variances ("welch") or the same ("pooled"), or be "paired".
    Theorems: ``one_sample_t``, ``pooled_t_eq_slope_t``.
    """
    require_choice("kind", kind, "welch", "pooled", "paired")
    require_choice("alternative", alternative, *ALTERNATIVES)
    require_probability("level", level)
    require_between("mu", mu)
    first, missing = as_sample(x, "x")
    if y is None:
        require(kind == "welch", f"a {kind} test needs a second sample")
        kind, (estimate, variance, df) = "one-sample", _one_sample(first)
    elif kind == "paired":
        shared_index(x, y)
        differences, missing = as_sample(as_vector(x, "x") - as_vector(y, "y", len(first) + missing), "y")
        estimate, variance, df = _one_sample(differences)
    else:
        second, also_missing = as_sample(y, "y")
        missing += also_missing
        estimate, variance, df = _two_samples(first, second, kind == "pooled")
    require(variance > 0, "the data do not vary, so t is not defined")

    estimate, se = float(estimate), float(np.sqrt(variance))
    t = (estimate - mu) / se
    margin = se * t_critical(level, df, sides=2 if alternative == "two-sided" else 1)
    lower = -np.inf if alternative == "less" else estimate - margin
    upper = np.inf if alternative == "greater" else estimate + margin
    p_value = sided(alternative, less=float(t_below(t, df)), greater=float(t_below(-t, df)))
    what = "mean" if y is None else "difference of means"
    notes = [f"alternative: {what} {ALTERNATIVES[alternative]} {mu:g}; {100 * level:g}% interval"]
    notes += dropped_note(missing)
    name = f"{kind.capitalize()} t test"
    return TTest(name, t, (float(df),), p_value, notes, estimate=estimate, se=se, interval=(lower, upper))
