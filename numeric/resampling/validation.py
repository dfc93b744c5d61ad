"""How well a fit predicts rows that it has not seen: a test set, k folds, or one row at a time."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from numeric.common.arguments import as_generator
from numeric.common.inputs import Data, Indices, Mask, Matrix, Seed, Vector
from numeric.common.progress import progress
from numeric.common.tables import Result, Table, one_row
from numeric.diagnostics.influence import deleted_residuals
from numeric.errors import require, require_choice, require_count, require_probability
from numeric.linear.least_squares import Fit, fit_data, require_least_squares
from numeric.linear.prediction import estimable

Folds = int | str | ArrayLike


def train_test_split(n: int, test: float = 0.25, rng: Seed = None) -> tuple[Indices, Indices]:
    """Return the positions of the training rows and of the test rows, which are that share of n, drawn at random."""
    require_probability("test", test)
    require_count("the number of rows", n, 2)
    order, size = as_generator(rng).permutation(n), min(max(round(test * n), 1), n - 1)
    return np.sort(order[size:]), np.sort(order[:size])


def assign_folds(data: Data, folds: Folds, test: float | None, rng: Seed) -> tuple[Indices, str]:
    """Return the fold that tests each row that counts, or −1 if it only trains, and a name for the scheme."""
    n = data.n
    if test is not None:
        fold = np.full(n, -1)
        fold[train_test_split(n, test, rng)[1]] = 0
        return fold, "a test set"
    if isinstance(folds, str):
        require_choice("folds, if it is not a number or a label for each row,", folds, "loo")
        return np.arange(n), "leave-one-out"
    if np.ndim(folds) == 0:
        require_count("folds", folds, 2, n)
        return as_generator(rng).permutation(n) % np.array(folds, dtype=np.intp), f"{folds} folds"
    codes = data.codes(folds, "folds")[0][data.counted]
    require(codes.min() >= 0, "a row has no fold")
    levels, fold = np.unique(codes, return_inverse=True)
    require(len(levels) > 1, "at least 2 folds are needed")
    return fold, f"{len(levels)} folds"


def mean_and_se(totals: Matrix, sizes: Indices) -> tuple[Vector, Vector]:
    """Return the mean loss and its standard error, from the total loss and the size of each of some groups of rows."""
    mean = totals.sum(axis=0) / sizes.sum()
    spread = sizes @ (totals / sizes[:, None] - mean) ** 2 / sizes.sum()
    return mean, np.sqrt(spread / (len(sizes) - 1 or np.nan))


@dataclass(frozen=True, repr=False)
class Validation(Result):
    """An entry for each row tested. An error is NaN if the training rows do not determine that prediction."""

    scheme: str
    rows: Indices
    labels: Any
    fold: Indices
    errors: Vector  # y − prediction, times the root of any weight
    training_mse: float  # too small. Theorem: ``optimism_of_training_error``
    notes: tuple[str, ...]

    @property
    def press(self) -> float:
        return float(self.errors @ self.errors)

    @property
    def mse(self) -> float:
        return self.press / len(self.errors)

    @property
    def se(self) -> float:
        """The standard error of `mse`: between the folds, or between the rows of a test set."""
        groups = self.fold if self.fold.any() else np.arange(len(self.fold))
        totals = np.bincount(groups, self.errors**2).astype(float)
        return float(mean_and_se(totals[:, None], np.bincount(groups))[1][0])

    def table(self) -> Table:
        values = {"mse": self.mse, "se": self.se, "training_mse": self.training_mse, "rows": len(self.errors)}
        lost = np.isnan(self.errors).sum()
        warning = [f"the training rows do not determine {lost:,} of the predictions"] if lost else []
        return one_row(f"Prediction error, by {self.scheme}", values, [*warning, *self.notes])


def _held_out_errors(data: Data, held: Mask) -> Vector:
    trained, tested = fit_data(data.with_rows(~held)), data.with_rows(held)
    errors = tested.weigh(tested.target - tested.X @ np.nan_to_num(trained.coef))
    return np.where(estimable(trained.factor, tested.X), errors, np.nan)


def cross_validate(fit: Fit, folds: Folds = 10, *, test: float | None = None, rng: Seed = None) -> Validation:
    """Estimate the mean squared error of prediction of a least-squares fit.

    `folds` is a number of random folds, a label for each row of the input, or "loo", which needs no refit.
    With `test`, that share of the rows is held out once instead. Theorem: ``loocv_shortcut``.
    """
    require_least_squares(fit, "cross_validate")
    data = fit.data.with_rows(fit.data.counted)
    fold, scheme = assign_folds(fit.data, folds, test, rng)
    if fold.max() == len(fold) - 1:
        errors = data.weigh(deleted_residuals(fit)[fit.data.counted])
    else:
        errors = np.zeros(len(fold))
        for k in progress(range(fold.max() + 1), "cross-validation"):
            errors[fold == k] = _held_out_errors(data, fold == k)
    tested, notes = fold >= 0, tuple(fit.data.notes())
    return Validation(
        scheme, data.rows[tested], data.labels[tested], fold[tested], errors[tested], fit.rss / fit.n, notes
    )


def loocv(fit: Fit) -> Validation:
    """Predict each row from all the others. Theorem: ``loocv_shortcut``."""
    return cross_validate(fit, "loo")
