"""The choices that make one reading: which definition is live, which kind a symbol has, which equation is assumed."""

from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

from derivations.documents.context.expressions import Expr


class Met(NamedTuple):
    """A choice that a reading came to, the cost of each option, and the one that it took."""

    costs: Sequence[float]
    taken: int
    concerns: Sequence[Expr]  # what its options bring in or take away
    usual: Sequence[int] = ()  # the options that are taken when definitions are


class Choices:
    """Takes the picks that it was given, and elsewhere the default. It notes what it met, for the next readings."""

    def __init__(self, picks: Mapping[Hashable, int]) -> None:
        self.picks = picks
        self.met: dict[Hashable, Met] = {}

    def choose(
        self,
        key: Hashable,
        costs: Sequence[float],
        default: int = 0,
        concerns: Sequence[Expr] = (),
        usual: Sequence[int] = (),
    ) -> int:
        if key not in self.met:
            taken = self.picks.get(key, default)
            self.met[key] = Met(costs, taken if taken < len(costs) else default, concerns, usual)
        return min(self.met[key].taken, len(costs) - 1)

    def wants(self, key: Hashable, cost: float, concerns: Sequence[Expr] = ()) -> bool:
        return bool(self.choose(key, (0, cost), 0, concerns))
