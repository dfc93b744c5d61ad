"""Principal components, and regression on the first few."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from numeric.common.inputs import Indices, Matrix, Vector, as_matrix, new_rows, prepare
from numeric.common.tables import Result, Table
from numeric.errors import require
from numeric.linear.inference import ratio
from numeric.shrinkage.centring import Centred, FitPath, centre
from numeric.shrinkage.spectrum import Spectrum, spectrum


@dataclass(frozen=True, repr=False)
class Components(Result):
    """The directions in which the data vary, by falling variance. Those of variance 0 are left out."""

    centred: Centred
    variance: Vector  # divisor n − 1. Theorem: ``pca_variance``
    loadings: Matrix  # a column for each component, with its largest entry positive

    @property
    def names(self) -> tuple[str, ...]:
        return self.centred.data.names

    @property
    def sdev(self) -> Vector:
        return np.sqrt(self.variance)

    @property
    def share(self) -> Vector:
        """Of the total variance. Theorem: ``pca_total_variance``."""
        return self.variance / self.variance.sum()

    @property
    def scores(self) -> Matrix:
        """The complete rows, in the new coordinates. Theorem: ``pca_scores_uncorrelated``."""
        return self.centred.data.X @ self.loadings

    def transform(self, X: ArrayLike) -> Matrix:
        """Return the scores of new rows."""
        rows = new_rows(X, self.names, self.centred.data.named)
        return (rows - self.centred.means) / self.centred.scales @ self.loadings

    def table(self) -> Table:
        columns = {"sdev": self.sdev, "variance": self.variance, "share": self.share, "cumulative": self.share.cumsum()}
        labels = [f"PC{k + 1}" for k in range(len(self.variance))]
        return Table("Principal components", labels, columns, self.centred.data.notes())


def pca(X: ArrayLike, *, standardize: bool = False) -> Components:
    """Find the eigenvectors of the covariances of X, or with `standardize` of its correlations, without forming them.

    Theorem: ``pca_stationary_points``.
    """
    centred = centre(prepare(X, np.zeros(len(as_matrix(X)))), standardize, ddof=1)
    svd = spectrum(centred.data)
    require(len(svd.d), "no column of X varies")
    size = np.abs(svd.V)
    largest = (size >= size.max(axis=0) * (1 - 1e-12)).argmax(axis=0)  # of equals, the first
    signs = np.sign(svd.V[largest, np.arange(len(svd.d))])
    return Components(centred, svd.d**2 / (centred.data.n - 1), svd.V * signs)


@dataclass(frozen=True, repr=False)
class PcrPath(FitPath):
    """An entry for each number of components."""

    components: Indices
    r2: Vector

    def table(self) -> Table:
        columns = {"components": self.components, "r2": self.r2, **self._coefficient_columns()}
        return Table("Principal components regression", range(len(self.r2)), columns, self.centred.data.notes())


def pcr_slopes(svd: Spectrum, components: Indices) -> Matrix:
    """Return the sum of vⱼuⱼᵀy/dⱼ over the first k components, a row for each k. Theorem: ``pcr_coefficients``."""
    return ((np.arange(len(svd.d)) < components[:, None]) * (svd.effects / svd.d)) @ svd.V.T


def fit_pcr(centred: Centred, components: ArrayLike | None) -> PcrPath:
    svd, y = spectrum(centred.data), centred.data.y
    possible = np.arange(len(svd.d) + 1)
    counts = possible if components is None else np.atleast_1d(components)
    require(
        counts.ndim == 1 and len(counts) and np.isin(counts, possible).all(),
        f"components must be whole numbers from 0 to {len(svd.d)}, the rank of the centred X",
    )
    counts = counts.astype(np.intp)
    r2 = ratio(np.cumsum([0, *svd.effects**2])[counts], y @ y)
    return PcrPath(centred, centred.restore(pcr_slopes(svd, counts)), counts, r2)


def pcr(X: ArrayLike, y: ArrayLike, components: ArrayLike | None = None, *, standardize: bool = False) -> PcrPath:
    """Regress y on an intercept and the first k components, for each k given; by default, for every k from 0.

    Theorem: ``pcr_coefficients``.
    """
    return fit_pcr(centre(prepare(X, y), standardize), components)
