"""Inference after selection: choose the model on some rows, and test it on the others."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from numeric.common.inputs import Indices, Seed, prepare
from numeric.errors import require
from numeric.linear.inference import Estimates
from numeric.linear.least_squares import fit_data
from numeric.resampling.validation import train_test_split
from numeric.selection.subsets import Selection, stepwise
from numeric.shrinkage.centring import INTERCEPT
from numeric.shrinkage.tuning import Tuning


@dataclass(frozen=True, repr=False)
class SplitInference(Estimates):
    """The least-squares fit of the chosen columns to the rows that took no part in the choice."""

    columns: tuple[int, ...]  # positions in X
    selection_rows: Indices
    inference_rows: Indices
    left_out: tuple[str, ...]

    def notes(self) -> list[str]:
        used = f"chosen on {len(self.selection_rows):,} rows, and fitted to the other {len(self.inference_rows):,}"
        return [used, *super().notes(), *self.left_out]


def split_inference(
    X: ArrayLike,
    y: ArrayLike,
    select: Callable[[Any, Any], Selection | Tuning | ArrayLike] = stepwise,
    *,
    test: float = 0.5,
    rng: Seed = None,
) -> SplitInference:
    """Return valid tests and intervals for the coefficients of a model that the data choose. An intercept is added.

    `select(X, y)` sees only the training rows. It returns a `Selection`, a tuned lasso, or positions or names of
    columns. The `test` share of the rows is independent of that choice. Theorem: ``t_of_coefficient``.
    """
    require(callable(select), "select must be a function of X and y, such as stepwise")
    data = prepare(X, y)
    first, second = train_test_split(data.n, test, rng)
    frame: Any = X
    choice: Any = select(frame.iloc[data.rows[first]] if hasattr(X, "iloc") else data.X[first], data.y[first])
    if isinstance(choice, Selection):
        choice = choice.columns
    elif isinstance(choice, Tuning):
        choice = np.flatnonzero(choice.coef[1:])
    elif np.asarray(choice).dtype == bool:
        choice = np.flatnonzero(choice)
    columns = tuple(data.column(key) for key in choice)
    chosen = data.with_rows(second).with_columns(columns)
    fit = fit_data(replace(chosen, X=np.column_stack([np.ones(chosen.n), chosen.X]), names=(INTERCEPT, *chosen.names)))
    require(fit.df_resid, f"{len(columns)} columns were chosen, which is too many for the {chosen.n} rows held out")
    estimates = ("Least squares after selection", fit.names, fit.coef, fit.cov_root, fit.df_test)
    return SplitInference(*estimates, columns, data.rows[first], data.rows[second], tuple(data.notes()))
