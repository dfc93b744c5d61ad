"""Checks of the arguments that say how much to penalise, and how many to draw or keep."""

from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from numeric.errors import require
from numeric.inputs import Vector, as_floats


def require_count(name: str, value: object) -> None:
    require(isinstance(value, Integral) and int(value) > 0, f"{name} must be a whole number above 0, not {value!r}")


def as_penalties(lams: ArrayLike, name: str = "lams") -> Vector:
    values = np.atleast_1d(as_floats(lams, name)).copy()
    require(values.ndim == 1 and len(values), f"{name} must be a number or a list of numbers")
    require(np.isfinite(values).all() and values.min() >= 0, f"{name} must be finite and not negative")
    return values
