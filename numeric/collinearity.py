"""How far the columns of a design repeat one another."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from numeric.inference import ratio
from numeric.inputs import Matrix, Vector
from numeric.least_squares import Model, require_model
from numeric.qr import lengths, triangle, triangular_inverse
from numeric.tables import Result, Table


@dataclass(frozen=True, repr=False)
class Collinearity(Result):
    """An entry for each column but the intercept. An aliased column has NaN, and the others are taken without it."""

    names: tuple[str, ...]
    vif: Vector
    correlation: Matrix  # Theorem: ``correlation_bounds``
    eigenvalues: Vector  # of the correlations, largest first
    notes: Sequence[str]

    @property
    def condition_number(self) -> float:
        return float(np.sqrt(ratio(self.eigenvalues[0], self.eigenvalues[-1]))) if self.eigenvalues.size else np.nan

    def table(self) -> Table:
        columns = {"vif": self.vif, "r2_on_others": 1 - 1 / self.vif}
        note = f"eigenvalues of the correlations: {', '.join(f'{value:.3g}' for value in self.eigenvalues)}"
        return Table("Collinearity", self.names, columns, [note, *self.notes])


def vif(fit: Model) -> Collinearity:
    """Return each column's variance inflation factor 1/(1 − R²ⱼ), the correlations and their eigenvalues.

    They carry the fit's weights, and are about zero if X has no constant column.
    Theorem: ``variance_inflation_factor``.
    """
    require_model(fit, "vif")
    constant, kept = fit.data.constant_column(), fit.factor.kept
    R, others = fit.factor.R, kept != constant
    if not others.all():  # taking the constant out of the other columns centres them
        R = triangle(np.column_stack([R[:, ~others], R[:, others]]))[1:, 1:]
    R = R / lengths(R)
    p, kept = len(fit.names), kept[others]
    factors, correlation = np.full(p, np.nan), np.full((p, p), np.nan)
    factors[kept] = lengths(triangular_inverse(R).T) ** 2
    correlation[np.ix_(kept, kept)] = np.clip(R.T @ R, -1, 1)
    shown = [j for j in range(p) if j != constant]
    eigenvalues = np.linalg.svd(R, compute_uv=False) ** 2
    names = tuple(fit.names[j] for j in shown)
    return Collinearity(names, factors[shown], correlation[np.ix_(shown, shown)], eigenvalues, fit.data.notes())
