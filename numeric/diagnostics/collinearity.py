"""How far the columns of a design repeat one another."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from numeric.algorithms.qr import lengths, triangle, triangular_inverse
from numeric.common.inputs import Matrix, Vector
from numeric.common.tables import Result, Table
from numeric.linear.inference import ratio
from numeric.linear.least_squares import Model, require_model


@dataclass(frozen=True, repr=False)
class Collinearity(Result):
    """An entry for each column but the intercept. An aliased column has NaN, and the others are taken without it."""

    names: tuple[str, ...]
    vif: Vector
    root: Matrix  # a triangle of the centred columns that are not aliased, each of length 1
    notes: Sequence[str]

    @cached_property
    def correlation(self) -> Matrix:
        """Theorem: ``correlation_bounds``."""
        correlation, kept = np.full((len(self.names),) * 2, np.nan), ~np.isnan(self.vif)
        correlation[np.ix_(kept, kept)] = np.clip(self.root.T @ self.root, -1, 1)
        return correlation

    @cached_property
    def eigenvalues(self) -> Vector:
        """Those of the correlations, largest first."""
        return np.linalg.svd(self.root, compute_uv=False) ** 2

    @property
    def condition_number(self) -> float:
        return float(np.sqrt(ratio(self.eigenvalues[0], self.eigenvalues[-1]))) if self.eigenvalues.size else np.nan

    def table(self) -> Table:
        columns = {"vif": self.vif, "r2_on_others": 1 - 1 / self.vif}
        note = f"eigenvalues of the correlations: {', '.join(f'{value:.3g}' for value in self.eigenvalues)}"
        return Table("Collinearity", self.names, columns, [note, *self.notes])


def vif(fit: Model) -> Collinearity:
    """Return each column's variance inflation factor 1/(1 − R²ⱼ), the correlations and their eigenvalues.

    They carry the fit's weights, and are about zero if X does not span the constant. Of columns that add up to it,
    as a full set of dummies does, the first is the baseline and has no entry.
    Theorem: ``variance_inflation_factor``.
    """
    require_model(fit, "vif")
    constant, kept, R, notes = fit.data.constant_column(), fit.factor.kept, fit.factor.R, fit.data.notes()
    shown = [j for j in range(len(fit.names)) if j != constant]
    if fit.implicit_intercept:  # the constant takes the place of the baseline
        constant = fit.implicit_intercept[0]
        R = triangle(np.where(kept == constant, (R @ fit.factor.constant_combination())[:, None], R))
        shown.remove(constant)
        notes = [f"baseline: {fit.names[constant]}", *notes]
    others = kept != constant
    if not others.all():  # taking the constant out of the other columns centres them
        R = (R if kept[0] == constant else triangle(np.column_stack([R[:, ~others], R[:, others]])))[1:, 1:]
    R = R / lengths(R)
    p, kept = len(fit.names), kept[others]
    factors = np.full(p, np.nan)
    factors[kept] = lengths(triangular_inverse(R).T) ** 2
    names = tuple(fit.names[j] for j in shown)
    return Collinearity(names, factors[shown], R, notes)
