"""Arguments that several methods take: penalties, terms and a source of random numbers."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from numeric.common.inputs import Data, Seed, Vector, as_floats
from numeric.errors import DataError, require

Terms: TypeAlias = Mapping[str, Sequence[int | str]]


def as_generator(rng: Seed) -> np.random.Generator:
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError):
        raise DataError("rng must be a NumPy generator, or a seed: a whole number that is not negative") from None


def as_terms(terms: Terms, data: Data) -> dict[str, list[int]]:
    """Return the positions of each term's columns."""
    require(
        isinstance(terms, Mapping) and all(isinstance(k, Iterable) and not isinstance(k, str) for k in terms.values()),
        "terms must map each label to a list of columns, such as {'colour': ['red', 'blue']}",
    )
    found = {str(label): [data.column(key) for key in keys] for label, keys in terms.items()}
    listed = [j for columns in found.values() for j in columns]
    require(len(set(listed)) == len(listed), "a column can belong to only one term")
    return found


def as_penalties(lams: ArrayLike, name: str = "lams") -> Vector:
    values = np.atleast_1d(as_floats(lams, name)).copy()
    require(values.ndim == 1 and len(values), f"{name} must be a number or a list of numbers")
    require(np.isfinite(values).all() and values.min() >= 0, f"{name} must be finite and not negative")
    return values
