"""Choose a penalty, or a number of components, by the error on rows that were held out."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from numeric.common.inputs import Data, Indices, Matrix, Seed, Vector, blocks, prepare
from numeric.common.progress import progress
from numeric.common.tables import Result, Table
from numeric.errors import require
from numeric.resampling.validation import Folds, assign_folds, mean_and_se
from numeric.shrinkage.centring import Centred, FitPath, centre
from numeric.shrinkage.components import fit_pcr, pcr_slopes
from numeric.shrinkage.lasso import fit_lasso, largest_penalty, lasso_slopes
from numeric.shrinkage.ridge import deleted_errors, fit_ridge, ridge_slopes
from numeric.shrinkage.spectrum import spectrum


@dataclass(frozen=True, repr=False)
class Tuning(Result):
    """An entry for each value tried. `path` holds the fits to all the rows."""

    title: str
    parameter: str  # "lam" or "components"
    values: Vector | Indices
    error: Vector  # mean squared
    se: Vector
    path: FitPath

    @property
    def index(self) -> int:
        """The position of the least error."""
        return int(np.nanargmin(self.error))

    @property
    def index_1se(self) -> int:
        """The position of the simplest fit whose error is within a standard error of the least."""
        near = np.flatnonzero(self.error <= self.error[self.index] + np.nan_to_num(self.se[self.index]))
        return int(near[self.values[near].argmax() if self.parameter == "lam" else self.values[near].argmin()])

    @property
    def best(self) -> float:
        return self.values[self.index].item()

    @property
    def best_1se(self) -> float:
        return self.values[self.index_1se].item()

    @property
    def coef(self) -> Vector:
        """At the best value, with the intercept first."""
        return self.path.coef[self.index]

    def predict(self, X: ArrayLike) -> Vector:
        return self.path.predict(X)[:, self.index]

    def table(self) -> Table:
        chosen = [self.index, self.index_1se]
        columns = {self.parameter: self.values[chosen], "error": self.error[chosen], "se": self.se[chosen]}
        notes = self.path.centred.data.notes()
        if self.parameter == "lam" and self.best and self.best in (self.values.min(), self.values.max()):
            notes.append("the least error is at an end of the penalties tried")
        return Table(self.title, ["least error", "simplest within 1 se"], columns, notes)


def _by_rows(errors: Iterable[Matrix]) -> tuple[Vector, Vector]:
    """Return the mean squared error and its standard error between rows, from blocks of rows."""
    n, second, fourth = np.sum([[np.full(e.shape[1], len(e)), (e**2).sum(0), (e**4).sum(0)] for e in errors], axis=0)
    return second / n, np.sqrt(np.maximum(fourth / n - (second / n) ** 2, 0) / np.where(n > 1, n - 1, np.nan))


def _validate(data: Data, fold: Indices, standardize: bool, slopes: Callable[[Data], Matrix]) -> tuple[Vector, Vector]:
    """Centre, scale and fit each training set by itself, so that nothing of the held-out rows leaks in."""

    def errors(k: int) -> Iterator[Matrix]:
        train, held = centre(data.with_rows(fold != k), standardize), np.flatnonzero(fold == k)
        coef = train.restore(slopes(train.data))
        for rows in blocks(len(held)):
            yield data.y[held[rows], None] - coef[:, 0] - data.X[held[rows]] @ coef[:, 1:].T

    if fold.max() == 0:
        return _by_rows(errors(0))
    totals = [sum((e**2).sum(axis=0) for e in errors(k)) for k in progress(range(fold.max() + 1), "cross-validation")]
    return mean_and_se(np.array(totals), np.bincount(fold))


def _start(
    X: ArrayLike, y: ArrayLike, standardize: bool, folds: Folds, test: float | None, rng: Seed
) -> tuple[Centred, Indices, str]:
    centred = centre(prepare(X, y), standardize)
    return centred, *assign_folds(centred.data, folds, test, rng)


def tune_ridge(
    X: ArrayLike,
    y: ArrayLike,
    lams: ArrayLike | None = None,
    *,
    standardize: bool = False,
    folds: Folds = "loo",
    test: float | None = None,
    rng: Seed = None,
) -> Tuning:
    """Choose among the fits of `ridge_path`. `folds` and `test` are as in `cross_validate`.

    Theorem: ``ridge_deleted_residual``.
    """
    centred, fold, scheme = _start(X, y, standardize, folds, test, rng)
    path = fit_ridge(centred, lams)
    if fold.max() == len(fold) - 1:
        error, se = _by_rows(deleted_errors(centred.data, path.spectrum, path.lams))
        require(np.isfinite(error).any(), "a row has leverage 1, so try penalties above 0")
    else:
        error, se = _validate(centred.data, fold, standardize, lambda data: ridge_slopes(spectrum(data), path.lams))
    return Tuning(f"Ridge, tuned by {scheme}", "lam", path.lams, error, se, path)


def tune_lasso(
    X: ArrayLike,
    y: ArrayLike,
    lams: ArrayLike | None = None,
    *,
    ridge: float = 0.0,
    standardize: bool = False,
    folds: Folds = 10,
    test: float | None = None,
    rng: Seed = None,
) -> Tuning:
    """Choose among the fits of `lasso_path`, or with `ridge` of `elastic_net_path`.

    By default 100 penalties are tried, down from the least that leaves no slope. Theorem: ``expected_test_error``.
    """
    centred, fold, scheme = _start(X, y, standardize, folds, test, rng)
    if lams is None:
        n, p = centred.data.X.shape
        lams = largest_penalty(centred.data) * np.geomspace(1, 1e-4 if n > p else 1e-2, 100)
    path = fit_lasso(centred, lams, ridge)
    error, se = _validate(centred.data, fold, standardize, lambda data: lasso_slopes(data, path.lams, path.ridge)[1])
    return Tuning(f"{'Elastic net' if ridge else 'Lasso'}, tuned by {scheme}", "lam", path.lams, error, se, path)


def tune_pcr(
    X: ArrayLike,
    y: ArrayLike,
    components: ArrayLike | None = None,
    *,
    standardize: bool = False,
    folds: Folds = 10,
    test: float | None = None,
    rng: Seed = None,
) -> Tuning:
    """Choose among the fits of `pcr`, finding the components anew in each fold. Theorem: ``expected_test_error``."""
    centred, fold, scheme = _start(X, y, standardize, folds, test, rng)
    path = fit_pcr(centred, components)
    error, se = _validate(centred.data, fold, standardize, lambda data: pcr_slopes(spectrum(data), path.components))
    return Tuning(f"PCR, tuned by {scheme}", "components", path.components, error, se, path)
