"""From a factorisation to the coefficients and residuals that exact arithmetic on the same doubles would give.

QR alone loses digits in proportion to the condition number, or to its square if the residuals are large.
Iterative refinement wins them back: find XᵀW(y − Xb) in extra precision, and correct b by (XᵀWX)⁻¹ times that.
"""

from math import fsum

import numpy as np

from numeric.algorithms import compensated
from numeric.algorithms.qr import Factorisation, lengths
from numeric.common.inputs import Vector, blocks

_CLOSE_FIT = 1e-4  # residuals below this share of the terms of Xb need more than one slice of extra precision


def _light_pass(factor: Factorisation, coef: Vector, size: Vector, reach: float) -> tuple[Vector, Vector]:
    """Return e = y − Xb and Xᵀe/size. Only e takes extra precision, which is enough if X is well conditioned.

    `size` bounds each column, and `reach` the terms of Xb. The leading bits of X and of b then multiply exactly.
    """
    y, leading = factor.data.target, compensated.leading(coef, reach / size)
    residuals, gradient = np.empty(len(y)), 0.0 * size
    for rows in blocks(len(y)):
        X = factor.columns(factor.data.X[rows])
        part = compensated.leading(X, size)
        e = y[rows] - part @ leading
        e -= part @ (coef - leading)
        part -= X
        e += part @ coef
        residuals[rows] = e
        gradient += e @ X
    return residuals, gradient / size


def _full_pass(factor: Factorisation, coef: Vector, tail: Vector, size: Vector) -> tuple[Vector, Vector]:
    """Return e = y − Xb and XᵀWe/size, both in extra precision. b is `coef` plus the `tail` that rounding cut off."""
    data, y = factor.data, factor.data.target
    residuals, terms = np.empty(len(y)), []
    for rows in blocks(len(y)):
        block = factor.columns(data.X[rows])
        X = compensated.cut(block)
        fitted, remainder = compensated.times(X, coef)
        remainder += block @ tail
        high, low = compensated.two_sum(y[rows], -fitted)
        high, low = compensated.two_sum(high, low - remainder)
        residuals[rows] = high
        if data.weights is not None:
            high, low = high * data.weights[rows], low * data.weights[rows]
        terms.append(compensated.transposed_times(X, high, low) * (X.unit / size))
    return residuals, np.array([fsum(column) for column in np.concatenate(terms).T.tolist()])


def solve(factor: Factorisation) -> tuple[Vector, Vector]:
    """Return the coefficients of the kept columns, and the residuals."""
    data, root, coef = factor.data, factor.root, factor.inverse @ factor.effects
    size = compensated.power_above(lengths(factor.R))  # dividing by it keeps XᵀWe from overflowing
    reach = float(compensated.power_above(np.abs(coef) @ size))
    tail = np.zeros(len(coef))

    def correction(gradient: Vector) -> Vector:
        return root @ (gradient @ (root * size[:, None]))

    if factor.mild and data.weights is None and 1e-100 < _CLOSE_FIT * reach < factor.unexplained < 1e100:
        residuals, gradient = _light_pass(factor, coef, size, reach)
        step = correction(gradient)
        coef += step
    else:
        for _ in range(1 if factor.condition < 1e5 else 3):
            residuals, gradient = _full_pass(factor, coef, tail, size)
            step = correction(gradient)
            coef, tail = compensated.two_sum(coef, tail + step)
    residuals -= data.X @ factor.spread(step, 0.0)
    return coef, residuals
