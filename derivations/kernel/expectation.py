"""Conditional means of polynomials: by linearity, by the given laws, by independence and draw by draw.

Every mean that occurs is taken to be finite. A mean with no conditions is the case of an empty list.
"""

from collections.abc import Iterator
from contextlib import suppress

from derivations.kernel.algebra import Atom, Poly, RuleError, Word, of, total
from derivations.kernel.dependence import Knowledge, as_row, field, mean_atom, support, support_of
from derivations.kernel.draws import by_rows, is_polynomial, over_sample
from derivations.kernel.indices import summed
from derivations.kernel.linearity import pulled_out, unsummed
from derivations.kernel.moments import randoms
from derivations.kernel.state import State, leaf
from derivations.terms import Term
from derivations.terms.rewrite import unfolded

Symbols = frozenset[Atom]


def _symbols(*polys: Poly) -> Symbols:
    return frozenset(z for p in polys for z in randoms(p))


def _whole_symbols(side: Term) -> list[tuple[Term, Term | None]] | None:
    """The symbols that a side of ⊥ lists, each with the index of its row if only that is listed."""
    side = unfolded(side)
    if side.op in ("block", "transpose"):
        parts = [_whole_symbols(arg) for arg in side.args]
        return None if None in parts else [found for part in parts for found in part or ()]
    if side.op in ("row", "entry") and len(side.args) == 2 and side.args[0].op == "random":
        return [(side.args[0], side.args[1])]
    return [(side, None)] if side.op == "random" else None


class Expectation:
    def __init__(self, state: State) -> None:
        self.state, context = state, state.goal.context
        self.samples = [frozenset(map(leaf, sample)) for sample in context.samples]
        self.drawn = frozenset().union(*self.samples)
        self.sequences = frozenset(map(leaf, context.sequences))  # these may depend on anything
        self.lawful = {leaf(symbol): symbol for symbol in context.laws}
        self.parents = {z: frozenset(map(leaf, context.sources(context.laws[s]))) for z, s in self.lawful.items()}
        self.apart: list[tuple[Symbols, Symbols]] = []  # symbols that a hypothesis makes independent
        for h in context.hypotheses:
            if h.op == "perp" and (left := _whole_symbols(h.left)) and (right := _whole_symbols(h.right)):
                a, b = (frozenset(leaf(symbol) for symbol, _ in side) for side in (left, right))
                rows = {row for _, row in left + right}
                within_a_draw = len(rows) == 1 and any(a | b <= sample for sample in self.samples)
                if (rows == {None} or within_a_draw) and a.isdisjoint(b):
                    self.apart += [(a, b), (b, a)]

    def __call__(self, p: Poly, conditions: tuple[Poly, ...] = ()) -> Poly:
        """E[p | conditions]."""
        rewriter, known = self.state.rewriter, Knowledge(field(map(self._unscaled, conditions)))
        _symbols(p, *conditions)  # refuses an optimum that has not been found
        if known.has(p):
            return p
        rewriter.spend(10 * len(p.terms))
        return rewriter.reduce(total((self._of(Poly({k: c}, p.shape), known) for k, c in p.terms.items()), p.shape))

    def _unscaled(self, condition: Poly) -> Poly:
        """A fixed factor that is not 0 tells nothing."""
        moving = [(m, w) for m, w in condition.terms if _symbols(Poly({(m, w): 1}, condition.shape))]
        if len(moving) != 1:
            return condition
        [(m, w)] = moving
        return Poly(
            {(tuple(a for a in m if support((a,)) or not self.state.is_invertible(of(a))), w): 1}, condition.shape
        )

    def are_independent(self, p: Poly, q: Poly) -> bool:
        """By their origins, by a hypothesis, or as functions of different draws."""
        first, second = _symbols(p), _symbols(q)
        shared = self._origins(first) & self._origins(second)
        for sample in (sample for sample in self.samples if sample in shared):
            rows = [{e for z, e in support_of(side) if z in sample} for side in (p, q)]
            is_direct = sample.isdisjoint(self._with_parents((first | second) - sample))
            if is_direct and all(e and f and self.state.is_zero(of(e.T) * of(f)) for e in rows[0] for f in rows[1]):
                shared.remove(sample)
        return not shared or any(first <= a and second <= b for a, b in self.apart)

    def _of(self, term: Poly, known: Knowledge) -> Poly:
        if known.has(term):
            return term
        conditions, reduce = known.conditions, self.state.rewriter.reduce
        present, behind = _symbols(term), self._with_parents(_symbols(*conditions))
        for z, symbol in reversed(self.lawful.items()) if present.isdisjoint(self.sequences) else ():
            is_last = z in present and z not in behind and not any(z in self.parents.get(y, ()) for y in present)
            if is_last and (averaged := self.state.averaged(term, symbol)) is not None and z not in averaged.leaves:
                return self(averaged, conditions)
        taken = frozenset().union(*(c.leaves for c in conditions))
        if found := unsummed(term, known.has_stretch, taken):
            return summed(self(reduce(found[0]), conditions), found[1])
        for group in self._independent_groups(term, known):
            with suppress(RuleError):
                return self(self._over(group, term, known), conditions)
        for sample in self.samples:
            hidden = any(z in sample for z, _ in known.lacks(term))
            if hidden and self._stands_alone(sample, term, conditions) and is_polynomial(term, sample, known):
                with suppress(RuleError):
                    if found := by_rows(term, sample, known.has_stretch, taken):
                        return summed(self(reduce(found[0]), conditions), found[1])
                    return self(over_sample(term, sample, known, reduce), conditions)
        return pulled_out(
            term,
            known.has_stretch,
            lambda core: mean_atom(core, conditions),
            lambda row: row[0] in self.drawn or row in known.rows,
            taken,
        )

    def _with_parents(self, symbols: Symbols) -> Symbols:
        if symbols & self.sequences:
            return symbols.union(self.drawn, self.lawful)
        return symbols.union(*(self.parents.get(z, ()) for z in symbols))

    def _origins(self, symbols: Symbols) -> set[object]:
        """Symbols with no origin in common are independent. All that have no law, and are in no sample, share one."""
        return {
            z if z in self.lawful else next((sample for sample in self.samples if z in sample), None)
            for z in self._with_parents(symbols)
        }

    def _stands_alone(self, sample: Symbols, term: Poly, conditions: tuple[Poly, ...]) -> bool:
        """Whether all that tells of the sample, in the term and the conditions, is its own symbols and rows."""
        others = _symbols(term) - sample | _symbols(*(c for c in conditions if not as_row(c)))
        return sample.isdisjoint(self._with_parents(others | (_symbols(*conditions) - sample)))

    def _independent_groups(self, term: Poly, known: Knowledge) -> Iterator[Symbols]:
        """Sets of symbols, unknown in the term, that are independent of all else in it and in the conditions."""
        every = _symbols(term, *known.conditions)
        hidden = sorted({z for z, _ in known.lacks(term)})
        ties = [_symbols(c) for c in known.conditions]
        for z in hidden:
            group = frozenset({z})
            for _ in every:
                group = frozenset(y for y in every if self._origins(frozenset({y})) & self._origins(group))
                group = group.union(*(tie for tie in ties if tie & group))
            if group != every:
                yield group
        for a, b in self.apart:
            if not a.isdisjoint(hidden) and every & b and every <= a | b and not any(tie & a for tie in ties):
                yield every & a

    def _over(self, group: Symbols, term: Poly, known: Knowledge) -> Poly:
        """Average over an independent group, given the conditions that speak of it, with all else held fixed."""
        conditions = tuple(c for c in known.conditions if _symbols(c) & group)

        def knows(letters: Word) -> bool:
            return known.has_stretch(letters) or all(z not in group for z, _ in support(letters))

        def average(core: Poly) -> Poly:
            if not _symbols(core) <= group:
                raise RuleError("the group is tangled with something else that is random")
            return self(core, conditions)

        taken = frozenset().union(*(c.leaves for c in known.conditions))
        return pulled_out(term, knows, average, lambda row: row[0] in self.drawn or row in known.rows, taken)
