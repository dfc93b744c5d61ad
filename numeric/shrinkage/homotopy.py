"""The exact path of the lasso and the elastic net, followed from one change of the active set to the next.

With t = lam/2, b is optimal if xⱼᵀ(y − Xb) − ridge·bⱼ is t·sign(bⱼ) where bⱼ ≠ 0, and within ±t elsewhere.
While the active columns and their signs stay the same, b and these correlations are linear in t.
Theorem: ``lasso_kkt``.
"""

from math import copysign, sqrt

import numpy as np
from scipy.linalg import blas

from numeric.common.inputs import Matrix, Vector
from numeric.common.progress import status
from numeric.errors import ConvergenceError

_TIE = 1 - 1e-12  # events this close happen together
_NOISE = 1e-14  # a correlation of less than this share of ‖x‖‖y‖ is rounding
_SHAKY = 1e-4  # a column that adds less than this share of its length costs the basis that many digits,
_ALIASED = 1e-8  # and below this, letting it in would be further from the optimum than leaving it out
_MOST_STEPS = 50  # for each column


def _add_outer(A: Matrix, scale: float, left: Vector, right: Vector) -> None:
    """A += scale · left rightᵀ, in place, for an A that is contiguous by rows."""
    blas.dger(scale, right, left, 1, 1, A.T, 1, 1, 1)


class _ActiveSet:
    """An orthonormal basis of the active columns of [X; √ridge·I]. Theorem: ``elastic_net_as_lasso``.

    Each column is taken with its sign, so its coefficient is positive. The row of `basis` for the vector that is made
    with coefficients c is (yᵀXc, −Σc, Xc, c). Its first two entries, times (1, t), are the fit's coordinate along it.
    """

    def __init__(self, X: Matrix, y: Vector, ridge: float) -> None:
        m, p = X.shape
        room = (p if ridge else min(m, p)) + 1
        self.X, self.y, self.ridge = X, y, ridge
        self.first = 2 + m  # where the coefficients start in a row
        self.basis = np.zeros((room, self.first + room))
        self.columns, self.signs = np.zeros(room, dtype=np.intp), np.zeros(room)
        self.lengths = np.sqrt(np.einsum("ij,ij->j", X, X))
        self.noise = _NOISE * self.lengths * sqrt(y @ y)  # of each correlation
        self.negligible = 10 * self.noise / (self.lengths**2 + ridge)  # of each coefficient
        self.clear()

    def clear(self) -> None:
        self.size, self.shaky = 0, False
        # Both have two rows: the value at t = 0, and its slope in t.
        self.correlation = np.vstack([self.y @ self.X, np.zeros(len(self.lengths))])  # Xᵀ(y − Xb)
        self.coefficients = np.zeros((2, len(self.basis)))

    def add(self, j: int, sign: float) -> bool:
        """Make a column active, unless it is a combination of those that are."""
        k, first = self.size, self.first
        rows, new = self.basis[:k], self.basis[k]
        x, c = new[2:first], new[first:]
        new[1], x[:], c[k] = -sign, self.X[:, j], sign
        length = whole = float(self.lengths[j])
        for _ in range(2):  # Gram–Schmidt, and again if much has cancelled
            along = rows[:, 2:first] @ x
            if self.ridge:
                along += self.ridge * (rows[:, first:] @ c)
            new -= along.dot(rows)
            before, length = length, sqrt(x.dot(x) + (self.ridge and self.ridge * c.dot(c)))
            if length > before / 4:
                break
        if length <= _ALIASED * whole or k == len(self.basis) - 1:
            new[:] = 0
            return False
        self.shaky |= length < _SHAKY * whole
        new[0] = x.dot(self.y)
        new *= 1 / length
        _add_outer(self.correlation, -1, new[:2], x.dot(self.X))
        _add_outer(self.coefficients, 1, new[:2], c)
        self.columns[k], self.signs[k], self.size = j, sign, k + 1
        return True

    def drop(self, j: int) -> None:
        """Reflect the basis so that only its last vector uses column j, and take that vector away."""
        k, first = self.size - 1, self.first
        i = int((self.columns[: k + 1] == j).argmax())
        rows = self.basis[: k + 1]
        if self.shaky:  # what rounding did to the basis would outlast the column that caused it
            rows[:] = 0
            self.clear()
            for column, sign in np.delete([self.columns[: k + 1], self.signs[: k + 1]], i, axis=1).T:
                self.add(int(column), sign)
            return
        mirror = rows[:, first + i].copy()
        mirror[k] += copysign(sqrt(mirror @ mirror), mirror[k])
        _add_outer(rows, -2 / (mirror @ mirror), mirror, mirror @ rows)
        _add_outer(self.correlation, 1, rows[k, :2], rows[k, 2:first] @ self.X)
        _add_outer(self.coefficients, -1, rows[k, :2], rows[k, first:])
        rows[k] = 0
        for by_column in rows[:, first:], self.coefficients:
            by_column[:, i] = by_column[:, k]
            by_column[:, k] = 0
        self.columns[i], self.signs[i], self.size = self.columns[k], self.signs[k], k

    def events(self, floor: Vector) -> Vector:
        """Return the t at which each column enters, as its correlation reaches ±t, or leaves, as b reaches 0."""
        c, k = self.correlation[0], self.size
        times = c / (np.copysign(1.0, c) - self.correlation[1])
        np.putmask(times, np.abs(c) <= floor, 0.0)
        b = self.coefficients[0, :k]
        leaving = (b < 0).nonzero()[0]
        if len(leaving):
            times[self.columns[leaving]] = b[leaving] / self.coefficients[1][leaving]
        return np.abs(times, out=times)

    def at(self, t: float) -> Vector:
        columns, b = self.columns[: self.size], np.zeros(len(self.lengths))
        sizes = np.dot((1.0, t), self.coefficients)[: self.size]
        b[columns] = np.where(sizes > self.negligible[columns], self.signs[: self.size] * sizes, 0.0)
        return b

    def check(self, lam: float, b: Vector) -> None:
        """Refuse coefficients that rounding has taken far from the optimum."""
        pull = (self.y - self.X @ b) @ self.X - self.ridge * b
        excess = np.where(b == 0, np.abs(pull) - lam / 2, np.abs(pull - lam / 2 * np.sign(b)))
        if (excess > 1e-6 / _NOISE * self.noise).any():
            raise _lost(lam)


def _lost(lam: float) -> ConvergenceError:
    return ConvergenceError(
        f"the lasso path is lost near lam = {lam:.6g}, where columns are very nearly aliased: give larger penalties"
    )


@np.errstate(divide="ignore", invalid="ignore")
def follow(X: Matrix, y: Vector, ridge: float, lams: Vector | None) -> dict[float, Vector]:
    """Return the coefficients at each of `lams`, or else at each knot of the path and at 0, by falling penalty."""
    p, active = X.shape[1], _ActiveSet(X, y, ridge)
    floor = active.noise.copy()  # what a correlation must exceed to enter: ∞ if its column is active or aliased
    is_active, was_shaky = np.zeros(p, dtype=bool), False
    wanted, t = [0.0] if lams is None else sorted(lams.tolist()), np.inf
    path: dict[float, Vector] = {}
    at_knot: list[float] = []  # the penalties that were wanted at t
    with status("lasso path") as show:
        for step in range(_MOST_STEPS * (p + 10)):
            events = active.events(floor)
            j = int(events.argmax())
            if events.item(j) >= t * _TIE:
                j = int((events >= t * _TIE).argmax())  # taking ties by least index cannot cycle (Murty's rule)
            else:
                t, at_knot = events.item(j), []
                if lams is None:
                    wanted.append(2 * t)
                while wanted and wanted[-1] >= 2 * t * _TIE:
                    lam = wanted.pop()
                    path[lam] = active.at(lam / 2)
                    if lam * _TIE <= 2 * t:
                        at_knot.append(lam)
                if not t or not (wanted or at_knot):
                    for lam in path if was_shaky else ():
                        active.check(lam, path[lam])
                    return path
            if is_active[j]:
                active.drop(j)
                path |= {lam: active.at(lam / 2) for lam in at_knot}  # without j, whose zero is then exact
                is_active[j] = False
                floor = np.where(is_active, np.inf, active.noise)
            else:
                is_active[j], floor[j] = active.add(j, copysign(1, active.correlation[0, j])), np.inf
            was_shaky |= active.shaky
            if not step % 16:
                show(f"{active.size:,} columns active")
    raise _lost(2 * t)
