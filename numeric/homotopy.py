"""The exact path of the lasso and the elastic net, followed from one change of the active set to the next.

With t = lam/2, b is optimal if xⱼᵀ(y − Xb) − ridge·bⱼ is t·sign(bⱼ) where bⱼ ≠ 0, and within ±t elsewhere.
While the active columns and their signs stay the same, b and these correlations are linear in t.
Theorem: ``lasso_kkt``.
"""

from math import copysign, sqrt

import numpy as np

from numeric.errors import ConvergenceError
from numeric.inputs import Matrix, Vector
from numeric.progress import status
from numeric.qr import ALIASED

_TIE = 1 - 1e-12  # events this close happen together
_NOISE = 1e-14  # a correlation of less than this share of ‖x‖‖y‖ is rounding
_MOST_STEPS = 50  # for each column


class _ActiveSet:
    """An orthonormal basis of the active columns of [X; √ridge·I]. Theorem: ``elastic_net_as_lasso``.

    The row of `basis` for the vector that is made with coefficients c is (yᵀXc, −signsᵀc, Xc, c).
    Its first two entries, times (1, t), are the coordinate of the fit along that vector.
    """

    def __init__(self, X: Matrix, y: Vector, ridge: float) -> None:
        m, p = X.shape
        room = p if ridge else min(m, p)
        self.X, self.y, self.ridge, self.size = X, y, ridge, 0
        self.first = 2 + m  # where the coefficients start in a row
        self.basis = np.zeros((room + 1, self.first + room + 1))
        self.columns, self.signs = np.zeros(room + 1, dtype=np.intp), np.zeros(room + 1)
        self.lengths = np.sqrt(np.einsum("ij,ij->j", X, X))
        self.correlation = np.vstack([y @ X, np.zeros(p)])  # Xᵀ(y − Xb): at t = 0, and its slope in t

    def coefficients(self) -> Matrix:
        """Return those of the active columns: at t = 0, and their slope in t."""
        rows = self.basis[: self.size]
        return rows[:, :2].T @ rows[:, self.first : self.first + self.size]

    def add(self, j: int, sign: float) -> bool:
        """Make a column active, unless it is a combination of those that are."""
        k, first = self.size, self.first
        rows, new = self.basis[:k, : first + k + 1], self.basis[k, : first + k + 1]
        x, c = new[2:first], new[first:]
        new[1], x[:], c[:k], c[k] = -sign, self.X[:, j], 0, 1
        length = self.lengths[j]
        for _ in range(2):  # Gram–Schmidt, and again if much has cancelled
            along = rows[:, 2:first] @ x
            if self.ridge:
                along += self.ridge * (rows[:, first:] @ c)
            new -= along @ rows
            before, length = length, sqrt(x @ x + (self.ridge and self.ridge * (c @ c)))
            if length > before / 2:
                break
        if length <= ALIASED * self.lengths[j] or k == len(self.basis) - 1:
            return False
        new /= length
        new[0] = x @ self.y
        self.correlation -= new[:2, None] * (x @ self.X)
        self.columns[k], self.signs[k], self.size = j, sign, k + 1
        return True

    def drop(self, j: int) -> None:
        """Reflect the basis so that only its last vector uses column j, and take that vector away."""
        k, first = self.size - 1, self.first
        i = int((self.columns[: k + 1] == j).argmax())
        rows = self.basis[: k + 1, : first + k + 1]
        mirror = rows[:, first + i].copy()
        mirror[k] += copysign(sqrt(mirror @ mirror), mirror[k])
        rows -= mirror[:, None] * (mirror @ rows * (2 / (mirror @ mirror)))
        self.correlation += rows[k, :2, None] * (rows[k, 2:first] @ self.X)
        rows[:, first + i] = rows[:, first + k]
        rows[:, first + k] = 0
        self.columns[i], self.signs[i], self.size = self.columns[k], self.signs[k], k


@np.errstate(divide="ignore", invalid="ignore")
def knots(X: Matrix, y: Vector, ridge: float, down_to: float) -> tuple[Vector, Matrix]:
    """Return the falling penalties at which the path bends, ending with `down_to`, and the coefficients at each."""
    p, active = X.shape[1], _ActiveSet(X, y, ridge)
    noise = _NOISE * active.lengths * sqrt(y @ y)
    floor = noise.copy()  # what a correlation must exceed for its column to enter: ∞ if it is active or aliased
    is_active = np.zeros(p, dtype=bool)
    levels: list[float] = []
    path: list[Vector] = []
    t, end = np.inf, down_to / 2
    with status("lasso path") as show:
        for _ in range(_MOST_STEPS * (p + 10)):
            columns, signs = active.columns[: active.size], active.signs[: active.size]
            (b, b_slope), (c, c_slope) = active.coefficients(), active.correlation
            # A column enters when its correlation reaches ±t, and leaves when its coefficient reaches 0.
            side = np.sign(c)
            strength = side * c
            events = np.where(strength > floor, strength / np.abs(1 - side * c_slope), 0)
            events[columns] = np.where(b * signs < 0, np.abs(b / b_slope), 0)
            j = int(events.argmax())
            if events[j] >= t * _TIE > end:
                j = int((events >= t * _TIE).argmax())  # taking ties by least index cannot cycle (Murty's rule)
            else:
                t = max(min(float(events[j]), t), end)
                levels.append(t)
                path.append(np.zeros(p))
                path[-1][columns] = signs * np.maximum(signs * (b + t * b_slope), 0)
                if t == end:
                    return 2 * np.array(levels), np.array(path)
                show(f"{active.size:,} columns active")
            if is_active[j]:
                active.drop(j)
                path[-1][j], is_active[j] = 0, False
                floor = np.where(is_active, np.inf, noise)
            else:
                is_active[j], floor[j] = active.add(j, side[j]), np.inf
    raise ConvergenceError(f"the lasso path is stuck near lam = {2 * t:.6g}: some columns are very nearly aliased")
