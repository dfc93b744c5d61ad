"""Variance components by restricted maximum likelihood, for tables that need not be balanced."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import linalg, optimize, sparse

from numeric.common.inputs import Matrix, Vector, dropped_note
from numeric.common.progress import status
from numeric.common.tables import Result, Table
from numeric.comparisons.groups import Grouping
from numeric.errors import ConvergenceError, require
from numeric.linear.least_squares import Fit, fit_data, require_least_squares

MOST_LEVELS = 2_000


@dataclass(frozen=True, repr=False)
class VarianceComponents(Result):
    """A variance for each random factor. The last is for the residuals."""

    terms: tuple[str, ...]
    variances: Vector
    notes: Sequence[str]

    def table(self) -> Table:
        columns = {"variance": self.variances, "sd": np.sqrt(self.variances)}
        return Table("Variance components (REML)", self.terms, columns, self.notes)


@dataclass(frozen=True)
class _Contrasts:
    """The residuals of the fixed part, turned so that the random effects reach only the first few, t.

    Var(t) = σ²(I + Σ γₖBₖBₖᵀ), where γₖ is the variance of factor k over σ². The others have variance σ².
    """

    B: list[Matrix]
    t: Vector
    other_ss: float
    df: int

    @classmethod
    def of(cls, fit: Fit, factors: Mapping[str, Grouping]) -> "_Contrasts":
        Q, e, root_weights = fit.factor.q(), fit.pearson_residuals, fit.data.weigh(np.ones(fit.n))
        dummies = [sparse.csr_array((root_weights, (np.arange(fit.n), f.codes))) for f in factors.values()]
        Z = sparse.hstack(dummies, format="csr")
        fixed, gram = np.reshape([Z.T @ q for q in Q.T], (-1, Z.shape[1])).T, (Z.T @ Z).toarray()
        values, axes = np.linalg.eigh(gram - fixed @ fixed.T)  # of Zᵀ(I − H)Z
        reached = values > 1e-10 * gram.max()
        size, axes = np.sqrt(values[reached]), axes[:, reached]
        t = (Z.T @ e) @ axes / size
        explained = Z @ (axes @ (t / size))
        others = e - explained + Q @ (explained @ Q)
        B = np.split((axes * size).T, np.cumsum([Z_k.shape[1] for Z_k in dummies])[:-1], axis=1)
        for name, B_k in zip(factors, B, strict=True):
            require(
                (B_k**2).sum() > 1e-9 * gram.max(), f"the columns of X already have a mean for each level of {name}"
            )
        require(len(t) < fit.df_resid, "the random factors leave no degrees of freedom for the residual variance")
        require(
            others @ others > 1e-24 * fit.rss, "y does not vary within the groups, so the likelihood has no maximum"
        )
        return cls(B, t, float(others @ others), fit.df_resid)

    def evaluate(self, ratios: Vector) -> tuple[float, Vector, float]:
        """Return −2 log L up to a constant, its gradient in γ, and the σ² that goes with γ."""
        V = np.eye(len(self.t)) + sum(ratio * B @ B.T for ratio, B in zip(ratios, self.B, strict=True))
        L = np.linalg.cholesky(V)
        t, *whitened = (linalg.solve_triangular(L, A, lower=True) for A in (self.t, *self.B))
        sigma2 = float(self.other_ss + t @ t) / self.df
        gradient = np.array([(B**2).sum() - ((t @ B) ** 2).sum() / sigma2 for B in whitened])
        return 2 * np.log(L.diagonal()).sum() + self.df * np.log(sigma2), gradient, sigma2


def _best_ratios(contrasts: _Contrasts) -> Vector:
    """Search over φ = log(1 + γ·size), which is 0 at the boundary and on which the likelihood is evenly curved."""
    shapes = np.array([[((A.T @ B) ** 2).sum() for A in contrasts.B] for B in contrasts.B])
    scale = np.sqrt(shapes.diagonal())
    distinct = np.linalg.eigvalsh(shapes / np.outer(scale, scale))[0] > 1e-10
    require(distinct, "some random factors group the rows alike, so their variances cannot be told apart")
    size, k = scale / np.sqrt(len(contrasts.t)), len(scale)

    with status("REML") as show:

        def objective(phi: Vector) -> tuple[float, Vector]:
            value, gradient, _ = contrasts.evaluate(np.expm1(phi) / size)
            show(f"−2 log L = {value:.6g}")
            return value, gradient * np.exp(phi) / size

        # An unbalanced table can have a second maximum, so start both at the boundary and well inside.
        settings = {"jac": True, "method": "L-BFGS-B", "bounds": [(0, 30)] * k, "options": {"ftol": 1e-13}}
        tries = [optimize.minimize(objective, np.full(k, start), **settings) for start in (0.0, 4.0)]
        phi = min(tries, key=lambda found: found.fun).x
        inside = np.eye(k)[phi > 0]
        if len(inside):  # the zero of the gradient is sharper than the top
            slope = optimize.root(lambda x: inside @ objective(np.clip(x, 0, 30) @ inside)[1], inside @ phi)
            phi = np.clip(slope.x, 0, 30) @ inside
        gradient = objective(phi)[1]
    if np.where(phi > 0, np.abs(gradient), -gradient).max() > 1e-4:
        raise ConvergenceError("REML did not converge; one variance may be too many times another")
    return np.expm1(phi) / size


def reml(fit: Fit, factors: Mapping[str, Any]) -> VarianceComponents:
    """Add to the fit a random effect for each level of each factor, and estimate their variances, none below 0.

    A factor has a label for each row of the input. For a balanced table, the estimates are those of the analysis
    of variance if these are all positive. Theorem: ``random_effects_mean_square_between``.
    """
    require_least_squares(fit, "reml")
    require(isinstance(factors, Mapping) and factors, "reml needs factors by name, such as {'subject': labels}")
    coded = {name: fit.data.codes(labels, name) for name, labels in factors.items()}
    counted = fit.data.counted
    data = fit.data.with_rows(counted)
    labelled = np.all([codes[counted] >= 0 for codes, _ in coded.values()], axis=0)
    require(labelled.any(), "every row lacks the level of a factor")
    data = data if labelled.all() else data.with_rows(labelled)
    groupings = {name: Grouping.of(codes[counted][labelled], levels) for name, (codes, levels) in coded.items()}
    levels = sum(len(grouping.levels) for grouping in groupings.values())
    require(levels <= MOST_LEVELS, f"reml is limited to {MOST_LEVELS:,} levels in all, and these have {levels:,}")
    contrasts = _Contrasts.of(fit if data.n == len(fit.rows) else fit_data(data), groupings)
    ratios = _best_ratios(contrasts)
    notes = [*fit.data.notes(), *dropped_note(int((~labelled).sum()), "without a level")]
    return VarianceComponents((*factors, "Residuals"), np.append(ratios, 1) * contrasts.evaluate(ratios)[2], notes)
