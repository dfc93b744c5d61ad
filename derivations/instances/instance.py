"""An instance: a number for every size, and an exact value for every symbol."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from derivations.instances.matrices import Matrix
from derivations.instances.problem import MAX_OUTCOMES, MAX_SIZE, InstanceProblem
from derivations.instances.scalars import Scalar, ratio
from derivations.terms import Context, Relation

_RATIONAL = re.compile(r"-?[0-9]{1,1000}(/[1-9][0-9]{0,999})?")


@dataclass(frozen=True)
class Instance:
    """Sizes and values by label: ``Instance.of({"n": 2, "p": 1}, {"X": [[1], [0]], "y": [3, 1], r"\\sigma": 1})``."""

    sizes: Mapping[str, int]
    values: Mapping[str, Matrix] = field(default_factory=dict)
    """A random symbol's value is its outcome. One without a law may have several, stacked, all equally likely.

    That of a sample has a row for each of the equally likely values of a draw; its outcome runs through them in turn.
    """

    skew: int = 1
    """Chooses the law of the symbols of which only the mean and the covariance are given."""

    @staticmethod
    def of(sizes: Mapping[str, int], values: Mapping[str, Any]) -> Instance:
        """Take each value as a number, a column of numbers or a list of rows. A float is taken exactly."""
        return Instance(dict(sizes), {label: _matrix(value) for label, value in values.items()})

    def to_json(self) -> dict[str, Any]:
        values = {label: [[str(x) for x in row] for row in value] for label, value in self.values.items()}
        return {"sizes": dict(self.sizes), "values": values, "skew": self.skew}

    @staticmethod
    def from_json(data: Any, context: Context, relation: Relation) -> Instance:
        """Read what `to_json` wrote for this claim, and raise ValueError for anything else."""
        if not (
            isinstance(data, dict) and isinstance(data.get("sizes"), dict) and isinstance(data.get("values"), dict)
        ):
            raise ValueError("an instance must have sizes and values")
        if not all(type(n) is int and 1 <= n <= MAX_SIZE for n in (*data["sizes"].values(), data.get("skew"))):
            raise ValueError(f"the sizes and the skew of an instance must be whole numbers from 1 to {MAX_SIZE}")
        problem = InstanceProblem(context, relation)
        if data["sizes"].keys() != set(problem.sizes) or data["values"].keys() != {s.data for s in problem.symbols}:
            raise ValueError("the instance does not have the sizes and symbols of the claim")
        instance = Instance(data["sizes"], {k: _read(rows) for k, rows in data["values"].items()}, data["skew"])
        if not problem.fits(instance.sizes, instance.values):
            raise ValueError("a value of the instance has the wrong shape")
        return instance


def _exact(number: Any) -> Scalar:
    value = Fraction(number)
    return ratio(int(value.numerator), int(value.denominator))


def _matrix(value: Any) -> Matrix:
    rows = value if hasattr(value, "__len__") else [value]
    return [[_exact(x) for x in (row if hasattr(row, "__len__") else [row])] for row in rows]


def _read(rows: Any) -> Matrix:
    if not (isinstance(rows, list) and len(rows) <= MAX_SIZE * MAX_OUTCOMES):
        raise ValueError("a value of an instance must be a list of rows, and not a huge one")
    for row in rows:
        if not (isinstance(row, list) and all(isinstance(x, str) and _RATIONAL.fullmatch(x) for x in row)):
            raise ValueError('a row of an instance must be a list of fractions, such as "-2/3"')
    return _matrix(rows)
