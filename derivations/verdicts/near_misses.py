"""Equations that fail, and yet may be written on purpose: approximations, and equations that are to be solved."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

from derivations.instances import Instance, NoValueError
from derivations.instances.budget import Budget
from derivations.instances.evaluation import Valuation
from derivations.instances.matrices import Matrix, cells, scale, table
from derivations.instances.scalars import Scalar, sign
from derivations.terms import Context, Relation, Term, build, subterms
from derivations.terms.rewrite import substitute

_DENSITIES = frozenset({"density", "log_density", "evidence", "pi"})
_LINEAR = frozenset({"sym", "num", "add", "neg", "mul"})
_ELEMENTARY = _LINEAR | {"div", "inv", "power", "sqrt", "exp", "log", "abs"}
_SPREAD = re.compile(r"\\(sigma|tau)|[sv]\b")
_TINY, _CLOSE, _HALF = Fraction(1, 10**6), Fraction(1, 20), Fraction(1, 2)
_NEGATIVE, _SMALL, _LARGE = (-100, -3, -1, -_TINY), (_TINY, _HALF, 1 - _TINY), (1 + _TINY, 5 * _HALF, 3, 10, 100)


def _is_below(small: Scalar, large: Scalar, share: Fraction = Fraction(1, 3000)) -> bool:
    return sign(share * share * large * large - small * small) > 0


@dataclass
class Probe:
    """An equation near a generic instance on which it fails. What cannot be evaluated raises `NoValueError`."""

    context: Context
    step: Relation
    instance: Instance

    def __post_init__(self) -> None:
        laws = (self.context.laws.get(t, t) for t in self.context.sources(*subterms(*self.step[1:])))
        self.leaves = [t for t in subterms(*self.step[1:], *laws) if t.op in ("sym", "random")]
        self.ops = {t.op for t in subterms(*self.step[1:])}

    def _sides(self, values: Mapping[str, Matrix], **sizes: int) -> list[Scalar]:
        """Each as one number, at the first place of its indices."""
        first = dict.fromkeys(self.step.left.indices | self.step.right.indices, build.num(1))
        instance = Instance({**self.instance.sizes, **sizes}, {**self.instance.values, **values}, self.instance.skew)
        scope = Valuation(instance, self.context, Budget())
        try:
            found = [scope.value(substitute(side, first), {}) for side in self.step[1:]]
        except ValueError as error:  # there is no such place
            raise NoValueError from error
        return [sum(k * x for k, x in enumerate(cells(value), 1)) for value in found]

    def _scaled(self, factor: Scalar, *symbols: Term) -> list[Scalar]:
        return self._sides({t.data: scale(factor, self.instance.values[t.data]) for t in symbols})

    def omits_a_symbol(self) -> bool:
        """Whether one side varies with a symbol and the other does not, as if the symbol had a value."""
        here = self._scaled(1)
        moves = (
            [_is_below(_TINY**4, a - b) for a, b in zip(here, self._scaled(_HALF, t), strict=True)] for t in self.leaves
        )
        return any(left != right for left, right in moves)

    def improves_with_size(self) -> bool:
        """Whether the sides draw together as a size grows. All fixed symbols must be scalars."""

        def at(name: str, n: int) -> list[Scalar]:
            sizes = {**self.instance.sizes, name: n}
            shapes = {t.data: [dim.value(sizes) for dim in t.shape] for t in self.context.laws if not t.is_scalar}
            return self._sides({x: table(m, n, lambda i, j: 1 + i % 2) for x, (m, n) in shapes.items()}, **sizes)

        pairs = ((at(name, 5), at(name, 10)) for name in self.instance.sizes)
        return any(_is_below((c - d) * a, (a - b) * c, Fraction(3, 4)) for (a, b), (c, d) in pairs)

    def excuses(self) -> Iterator[str]:
        """Why the equation may be meant, though it fails."""
        fixed = [t for t in self.leaves if t.op == "sym"]
        located = set(subterms(*self.context.laws.values())) if self.ops & {"mean", "var", "cov"} else set()
        small = [t for t in fixed if (_SPREAD.match(t.data) or t not in located) and "grad" not in self.ops]
        for group in (*([t] for t in small), [t for t in small if t.is_scalar], small):
            with suppress(NoValueError):
                (left, right), (further, _) = (self._scaled(k * _TINY, *group) for k in (1, 2))
                if _is_below(left - right, further - left) and _is_below(further - left, 1):
                    yield "the sides agree to first order at 0, so an approximation may be meant"
        is_density = bool(self.ops & _DENSITIES)
        for leaf in self.leaves if is_density or ("log" in self.ops and "grad" not in self.ops) else ():
            with suppress(NoValueError):
                (a, b), (c, d) = self._scaled(1), self._scaled(_HALF, leaf)
                if any(_is_below(x, c - a, _TINY) for x in (a - b - c + d, *[a * d - b * c] * is_density)):
                    yield "the sides differ by a term or a factor that may have been dropped as a constant"
        with suppress(NoValueError):
            pairs = (self._scaled(k, *fixed) for k in (1, _HALF))
            is_chance = "probability" in self.ops
            has_decimals = any(t.op == "num" and t.data.denominator > 1 for t in subterms(*self.step[1:]))
            is_numeric = (has_decimals or not fixed) and not self.ops <= _LINEAR
            if is_numeric and all(_is_below(a - b, 1 if is_chance else b, _CLOSE) for a, b in pairs):
                yield "the sides are close, so an approximation may be meant"
        if len(self.leaves) == 1 and self.leaves[0].is_scalar and self.ops <= _ELEMENTARY and self._has_a_solution():
            yield f"it holds for some `{self.leaves[0].data}`, so it may be an equation to solve"

    def _has_a_solution(self) -> bool:
        """Other than 0 and, for powers, 1, which satisfy many a false rule. A mere rearrangement is no exercise."""

        def signs(points: tuple[Scalar, ...]) -> Iterator[int]:
            for point in points:
                with suppress(NoValueError):
                    left, right = self._sides({self.leaves[0].data: [[point]]})
                    yield sign(left - right)

        left, right = ({t for t in subterms(side) if not t.args} for side in self.step[1:])
        stretches = (
            [_NEGATIVE, _SMALL + _LARGE] if self.ops <= _LINEAR else [_NEGATIVE, _SMALL, _LARGE] * (left != right)
        )
        return any(a != b for points in stretches for a, b in pairwise(signs(points)))
