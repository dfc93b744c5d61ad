"""Linear equations in unknowns that have names, such as the unit of y or the height of X."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from derivations.documents.context.expressions import Expr

Form = dict[str, float]  # how many times it has each unknown


class Link(NamedTuple):
    op: str
    left: Expr
    right: Expr


class Balance(NamedTuple):
    """Two parts of a formula that must agree. They do if the `gap` is 0."""

    first: Expr
    second: Expr
    gap: Form
    is_pure: bool = False  # whether one of them is a plain number


def combined(*terms: tuple[float, Form]) -> Form:
    total: Form = {}
    for times, form in terms:
        for key, count in form.items():
            total[key] = total.get(key, 0) + times * count
    return {key: count for key, count in total.items() if abs(count) > 1e-9}


class Solution:
    """What some equations imply: each solved unknown in terms of the free ones."""

    def __init__(self, solved: dict[str, Form] | None = None) -> None:
        self.solved = solved or {}

    def of(self, form: Form) -> Form:
        return combined(*[(count, self.solved.get(key, {key: 1})) for key, count in form.items()])

    def meeting(self, gaps: Iterable[Form]) -> Solution:
        """The solution in which these are 0 too."""
        new = Solution(dict(self.solved))
        for gap in filter(None, map(new.of, gaps)):
            key, count = gap.popitem()
            value = combined((-1 / count, gap))
            for other, form in new.solved.items():
                if key in form:
                    new.solved[other] = combined((1, form), (form[key], {**value, key: -1}))
            new.solved[key] = value
        return new

    def rank(self, forms: Iterable[Form]) -> int:
        """How many of these can still be chosen freely."""
        return len(Solution().meeting(map(self.of, forms)).solved)

    @property
    def zeros(self) -> set[str]:
        return {key for key, form in self.solved.items() if not form}
