"""Groups of unequal sizes, on a page where some sum runs to n_i. Then y_ij is an entry of one long column."""

from __future__ import annotations

from abc import ABC
from functools import cached_property

from derivations.documents.context.expressions import ONE, Expr, Name, named
from derivations.documents.readings.operators import Operators
from derivations.terms import Term, build


class Groups(Operators, ABC):
    @cached_property
    def grouping(self) -> Term:
        return build.groups(r"\mathcal{G}", self.sizes.new("rows"), self.sizes.new("columns"))

    def within(self, letter: str, group: str) -> Term:
        self.sizes.unify(self.index(group).data[1], self.grouping.shape[1])
        return build.index(letter, self.grouping.shape[0], (self.grouping, self.index(group)))

    def name(self, e: Expr) -> Term:
        counts = self.passage.group_sizes
        if not counts:
            return super().name(e)
        stem, subscript, indices = e.data
        if e.label == counts.label:
            return self.make(build.entry, build.counts(self.grouping), self.index(indices[0]))
        if stem.startswith(r"\bar") and set(subscript) <= {"#", "*"} and len(indices) < 2:
            return build.name(repr(e), self.mean(stem.removeprefix(r"\bar").strip(), counts, *indices))
        if subscript != ("#", "#"):
            return super().name(e)
        if defined := self.defined(e):
            return defined
        inner, outer = indices if self.is_inner(indices[0]) else indices[::-1]
        if inner not in self.bound and inner not in self.free:
            self.free[inner] = self.within(inner, outer)
        return self.make(build.entry, self.leaf(stem, named(stem), "column", e.label), self.index(inner))

    def is_inner(self, letter: str) -> bool:
        return letter in self.bound and bool(self.bound[letter].args)

    def mean(self, stem: str, counts: Expr, group: str = "") -> Term:
        """Of one group, or of all."""
        outer, inner = group or "i'", "j'"
        size = named(counts.data._replace(indices=(outer,)))
        total = Expr("big", (named(Name(stem, ("#", "#"), (outer, inner))), ONE, size), ("sum", inner))
        if group:
            return self.term(Expr("div", (total, size)))
        return build.div(self.term(Expr("big", (total, ONE), ("sum", outer))), build.size(self.grouping.shape[0]))

    def _big(self, e: Expr) -> Term:
        counts = self.passage.group_sizes
        if not counts or e.data[0] != "sum" or e.args[1] != ONE or e.args[-1].label != counts.label:
            return super()._big(e)
        j, outer = self.within(e.index, e.args[-1].indices[0]), self.bound
        self.bound = {**outer, e.index: j}
        try:
            return self.make(build.sum, j, self.term(e.args[0]))
        finally:
            self.bound = outer
