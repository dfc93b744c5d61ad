"""The maximum of a smooth function of one parameter."""

from collections.abc import Callable

import numpy as np

from numeric.common.inputs import Vector

_STEP = 1e-4


def highest(f: Callable[[float], float], grid: Vector) -> float | None:
    """Return where f is highest, near its best point on the grid; or None if that is an end of the grid."""
    from scipy.optimize import minimize_scalar

    best = int(np.argmax([f(x) for x in grid]))
    if best in (0, len(grid) - 1):
        return None
    x = minimize_scalar(lambda x: -f(x), bounds=grid[[best - 1, best + 1]], options={"xatol": 1e-7}).x
    # Comparing heights gives half the digits, since the top is flat. A parabola through wider points gives more.
    left, middle, right = f(x - _STEP), f(x), f(x + _STEP)
    is_peak = middle > max(left, right)
    return float(x + _STEP / 2 * (right - left) / (2 * middle - left - right) if is_peak else x)
