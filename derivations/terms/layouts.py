"""Layouts with several indices, kept as one long column; and which terms are whole numbers."""

from collections.abc import Sequence
from functools import reduce

from derivations.terms import build
from derivations.terms.dims import ONE, Dim
from derivations.terms.operators import declare
from derivations.terms.term import Term

declare("cell", example=lambda: cell([build.index("i", "n"), build.index("j", "p")], [Dim.of("n"), Dim.of("p")]))


def cell(places: Sequence[Term], limits: Sequence[Dim]) -> Term:
    """The unit column of one cell of a layout, whose last index runs fastest; ``data`` holds the limits."""
    for place, n in zip(places, limits, strict=True):
        build.entry(build.ones(n), place)
    return Term("cell", tuple(places), tuple(limits), (reduce(Dim.times, limits), ONE))


def is_whole(t: Term) -> bool:
    """Whether this is a whole number by the way it is built, from sizes and indices."""
    if t.op in ("num", "size", "index"):
        return t.data.denominator == 1 if t.op == "num" else not t.args
    inner = t.args[:1] if t.op == "name" else t.args
    return t.op in ("name", "add", "neg", "mul", "abs", "position") and all(map(is_whole, inner))
