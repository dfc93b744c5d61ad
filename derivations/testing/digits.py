"""How many digits of an estimator's coefficients are correct, as the condition number grows."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from derivations.testing import builders
from derivations.testing.adapters import BadAnswer, adapt
from derivations.testing.cases import Domain, Maker
from derivations.testing.extras import require
from derivations.testing.oracle import sigmoid
from derivations.testing.problems import ITERATIVE, Array, Problem
from derivations.testing.tolerances import EPS
from derivations.testing.trials import Trial

ALL_DIGITS = float(-np.log10(EPS))


@dataclass(frozen=True)
class Accuracy:
    """Correct digits, with a row of ``digits`` for each condition number and a column for each data set."""

    name: str
    conditions: Array
    digits: Array

    def __repr__(self) -> str:
        lines = [f"Correct digits of {self.name}", "", "condition  median  worst  stable"]
        for condition, row, stable in zip(self.conditions, self.digits, self._losing(1), strict=True):
            lines.append(f"{condition:9.0e}{np.median(row):8.1f}{row.min():7.1f}{stable:8.1f}")
        return "\n".join(lines)

    def _losing(self, power: int) -> Array:
        return np.maximum(ALL_DIGITS - power * np.log10(self.conditions), 0)

    def plot(self, path: str | Path | None = None) -> Any:
        """Return a Matplotlib figure, and save it if a path is given."""
        figure = require("matplotlib.figure", "fit").Figure(figsize=(6.4, 4), layout="constrained")
        axes = figure.subplots()
        axes.plot(self.conditions, self._losing(1), "--", color="0.4", label="error ∝ κ (backward stable)")
        axes.plot(self.conditions, self._losing(2), ":", color="0.4", label="error ∝ κ² (normal equations)")
        axes.fill_between(self.conditions, self.digits.min(axis=1), self.digits.max(axis=1), alpha=0.2)
        axes.plot(self.conditions, np.median(self.digits, axis=1), "o-", label=f"{self.name}: median and range")
        axes.set(xscale="log", xlabel="condition number κ of X", ylabel="correct digits", ylim=(-0.5, 16.5))
        axes.spines[["top", "right"]].set_visible(False)
        figure.legend(loc="outside upper center", ncols=2, frameon=False)
        if path is not None:
            figure.savefig(path, dpi=120)
        return figure


def accuracy(estimator: Any, like: str = "ols", *, seed: int = 0) -> Accuracy:
    """Measure −log₁₀(‖b − exact‖ / ‖exact‖) on seven data sets at each power of ten of the condition number.

    The responses lie in the span of X and the penalties are slight, so that a stable algorithm for least squares
    loses only log₁₀ κ digits. An exception counts as no correct digit.
    """
    adapted = adapt(estimator, like)
    domain = Domain(like, adapted.intercept)
    maker = Maker(domain, seed)
    conditions = 10.0 ** np.arange(7 if like in ITERATIVE else 15)
    digits = [[_digits(Trial(adapted, domain, _problem(maker, kappa))) for _ in range(7)] for kappa in conditions]
    return Accuracy(adapted.name, conditions, np.array(digits))


def _problem(maker: Maker, condition: float) -> Problem:
    like, intercept, rng = maker.domain.like, maker.domain.intercept, maker.rng
    n, p = 40 if like == "logistic" else 12, 4
    X = builders.DesignSpec(condition=condition, intercept=intercept).build(maker.supply, n, p)
    y: Array = X @ rng.normal(size=p)
    if like == "logistic":
        X, y = builders.overlapping(X, 1.0 * (rng.random(n) < sigmoid(y)))
    weights = rng.uniform(0.5, 2, n) if like == "wls" else None
    V = builders.ar1_covariance(maker.supply, n, 0.25) if like == "gls" else None
    return Problem(like, X, y, weights, V, 0.1 / condition**2 if like in ("ridge", "lasso") else 0.0, intercept)


def _digits(trial: Trial) -> float:
    try:
        with np.errstate(all="ignore"):
            error = float(np.linalg.norm(trial.coef - trial.exact.coef) / np.linalg.norm(trial.exact.coef))
    except BadAnswer:
        return 0.0
    return float(-np.log10(max(error, EPS))) if error < 1 else 0.0
