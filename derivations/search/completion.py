"""Turning equations into rewrite rules, and finding their consequences: bounded Knuth–Bendix (Gröbner) completion."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from heapq import heappop, heappush
from itertools import count
from typing import TYPE_CHECKING, Any

from derivations.kernel.algebra import FUNCTIONS, UNIT, Atom, Key, Poly, Word, chain, flip, of, product, total
from derivations.kernel.indices import is_generic
from derivations.kernel.rewriting import find, without
from derivations.kernel.rules import equations, functions, order
from derivations.search import reciprocals
from derivations.search.polynomials import (
    atoms_in,
    coefficients,
    divide,
    eye_like,
    factored,
    is_square,
    monomial,
    prefixes,
    word_poly,
)
from derivations.terms import SCALAR

if TYPE_CHECKING:
    from derivations.search.attempt import ProofAttempt

MAX_RULES, MAX_WORD, MAX_TERMS = 160, 16, 200
Combination = Sequence[tuple[Poly, Poly, Poly]]


class Completion:
    """The equations that wait to become rules. The newest inverse or root is always eliminated first."""

    def __init__(self, w: ProofAttempt) -> None:
        self.w = w
        self.queue: list[tuple[int, int, Combination, tuple[Key, ...]]] = []
        self.tickets = count()
        self.ages: dict[Atom, int] = {}

    # ---- The order on terms

    def age(self, a: Atom) -> int:
        """0 for a plain letter; for a function or the rival of an optimum, when it was first seen."""
        a = a.T if a.flipped else a
        if (a.kind in FUNCTIONS and a.kind != "symmetric") or (a.kind == "sym" and a.data[0].startswith("#")):
            if a not in self.ages and a.kind != "sym":
                for inner in atoms_in(a.data[0]):
                    self.age(inner)
            return self.ages.setdefault(a, len(self.ages) + 1)
        return max(map(self.age, atoms_in(a.data[0])), default=0) if a.kind in ("diag", "sum", "prod") else 0

    def weight(self, word: Word) -> tuple[Any, ...]:
        return sorted(filter(None, map(self.age, word)), reverse=True), len(word), word

    def key(self, key: Key) -> tuple[Any, ...]:
        scalars: Iterator[tuple[Any, ...]] = (
            (*self.weight(a.data if a.kind in ("word", "trace") else (a,)), a) if a.kind != "size" else ([], 0, (), a)
            for a in key[0]
        )
        return self.weight(key[1]), sorted(scalars, reverse=True)

    # ---- Adding

    def add(self, z: Poly) -> None:
        if z:
            self.push(0, [(UNIT, z, UNIT)])

    def push(self, priority: int, parts: Combination, parents: tuple[Key, ...] = ()) -> None:
        heappush(self.queue, (priority, next(self.tickets), parts, parents))

    def eliminate(self, z: Poly, a: Atom) -> None:
        """Use z = 0, in which the atom stands alone, to remove that atom from everything."""
        [key] = of(a).terms
        rest = z - of(a) * z.terms.get(key, 0)
        if key not in z.terms or not self.w.is_live(a) or {a, a.T} & set(atoms_in(self.w.reduce(rest))):
            self.add(z)
            return
        z = equations.combine(self.w.state, of(a) * z.terms[key] + self.w.reduce(rest), [(UNIT, z, UNIT)])
        self.orient(z, key, eliminating=True)
        if a.T != a:
            self.orient(equations.combine(self.w.state, z.T, [(UNIT, z.T, UNIT)]), ((), (a.T,)), eliminating=True)
        elif z.shape != SCALAR:
            self.add(equations.combine(self.w.state, z.T, [(UNIT, z.T, UNIT)]))

    def orient(self, z: Poly, lead: Key, eliminating: bool = False) -> None:
        state, rules = self.w.state, self.w.state.rewriter.rules
        if z.terms[lead] != 1:
            scale = UNIT * (1 / Fraction(z.terms[lead]))
            z = equations.combine(state, scale * z, [(scale, z, UNIT)])
        for old, value in list(rules.items()):
            if _reduces(lead, old) or (eliminating and any(_reduces(lead, key) for key in value.terms)):
                left = Poly({old: 1}, value.shape)
                equations.retire(state, left)
                self.push(-1 if len(old[0] + old[1]) == 1 else 0, [(UNIT, left - value, UNIT)], (old,) * 3)
        equations.orient(state, z, Poly({lead: 1}, z.shape))
        self.w.failed.clear()
        if not eliminating:
            for other in list(rules):
                self._overlap(lead, other)
                if other != lead:
                    self._overlap(other, lead)
            self._outer_overlaps(z, lead)

    # ---- Completing

    def run(self, pairs: int, done: Callable[[], bool] | None = None) -> None:
        """Make rules of all waiting equations, and of up to so many overlaps."""
        rules = self.w.state.rewriter.rules
        while self.queue and (self.queue[0][0] <= 0 or (pairs > 0 and len(rules) < MAX_RULES)):
            priority, _, parts, parents = heappop(self.queue)
            if priority > 0 and not all(parent in rules for parent in parents):
                continue
            if priority < 0:  # an elimination that was set aside while another went in
                self.eliminate(parts[0][1], (parents[0][0] + parents[0][1])[0])
                continue
            pairs -= priority > 0
            raw = [left * z * right for left, z, right in parts]
            p = self.w.reduce(total(raw, raw[0].shape))
            if p and self._use(p, parts) and done is not None and done():
                return

    def _use(self, p: Poly, parts: Combination) -> bool:
        w, state = self.w, self.w.state
        top, taken = state.rewriter.cleared(p)
        if not top and p.shape == SCALAR and all(any(map(is_generic, u.leaves)) for u in taken):
            self.orient(equations.combine(state, p, []), max(p.terms, key=self.key))  # partial fractions
            return True
        if not top or len(top.terms) > MAX_TERMS or max(len(word) for _, word in top.terms) > MAX_WORD:
            return False
        below = product(state.rewriter.denominators[u] for u in taken)
        z = w.attempt(equations.combine, top, [(below * left, z, right) for left, z, right in parts])
        if z is None:
            return False
        for k in (0, 1):
            if blocks := state.rewriter.partitions.get(z.shape[k]):
                for e in map(of, blocks):
                    self.push(0, [(UNIT, z, e) if k else (e.T, z, UNIT)])
                return False
        if z.shape != SCALAR and not any(word for _, word in z.terms):
            self.add(equations.trace_zero(state, z))
            return False
        letter = next(iter(z.terms))[1]
        if len(letter) == 1 and letter[0].kind == "sym" and z.terms.keys() == {((), letter), ((), flip(letter))}:
            a = letter[0].T if letter[0].flipped else letter[0]
            if z == -z.T and w.first_time("symmetric", a):
                twin = w.attempt(
                    equations.combine, of(a) - of(a.T), [(UNIT * (1 / Fraction(z.terms[(), (a,)])), z, UNIT)]
                )
                self.eliminate(functions.symmetric(state, of(a)) if twin else z, a)
                return True
        oriented = self._scalar_lead(z) if z.shape == SCALAR else self._matrix_lead(z)
        if oriented is None:
            return False
        z, lead = oriented
        if w.reduce(Poly({lead: 1}, z.shape)).terms != {lead: 1}:  # dividing has made new rules
            self.add(z)
            return False
        self.orient(z, lead)
        if z.shape != SCALAR:
            self.push(0, [(UNIT, z.T, UNIT)])
            self._consequences(z)
        return True

    def _scaled(self, z: Poly, wanted: Poly, factor: Poly) -> Poly:
        return self.w.attempt(equations.combine, wanted, [(factor, z, UNIT)]) or z

    def _scalar_lead(self, z: Poly) -> tuple[Poly, Key] | None:
        """Divide by what is known not to be 0, so that the leading term is as plain as it can be."""
        for factor in factored(z)[1] if len(z.terms) <= 12 else ():
            quotient = divide(z, factor)
            if quotient is not None and (u := reciprocals.reciprocal(self.w, factor, depth=0)) is not None:
                z = self._scaled(z, quotient, u)
        _, factors, _ = factored(z) if len(z.terms) <= 12 else (0, (), 0)
        if len(factors) > 1 and len(set(factors)) == 1 and (root := self._nilpotent(z, factors)) is not None:
            z = root
        lead = max(z.terms, key=self.key)
        units = tuple(a for a in lead[0] if self.w.state.is_invertible(of(a)))
        if not lead[0]:
            return None  # the givens contradict each other, and will have no witness
        if (
            0 < len(units) < len(lead[0])
            and (u := reciprocals.reciprocal(self.w, monomial(units), depth=0)) is not None
        ):
            plain = monomial(without(lead[0], units) or (), z.terms[lead])
            wanted = plain + self.w.reduce(u * (z - Poly({lead: z.terms[lead]})))
            if (scaled := self._scaled(z, wanted, u)) is wanted:
                return scaled, next(iter(plain.terms))
        return z, lead

    def _nilpotent(self, z: Poly, factors: tuple[Poly, ...]) -> Poly | None:
        f = factors[0]
        if len(factors) == 2 and self._scaled(z, f * f, UNIT * (1 / factored(z)[0])) == f * f:
            return self.w.attempt(order.null, f, UNIT)
        return None

    def _matrix_lead(self, z: Poly) -> tuple[Poly, Key] | None:
        table = coefficients(z)
        word = max(table, key=self.weight)
        c = table[word]
        if any(_reduces(((), word), (m, ())) for m, _ in z.terms):  # Hv → (vᵀHv)v would rewrite for ever
            shared = {m for m, _ in z.terms}
            return (z, (shared.pop(), word)) if len(shared) == 1 else None
        if c.constant is None and (u := reciprocals.reciprocal(self.w, c, depth=1)) is not None:
            plain = word_poly(word, z.shape)
            z = self._scaled(z, plain + self.w.reduce(u * (z - c * plain)), u)
        return z, max((key for key in z.terms if key[1] == word), key=self.key)

    def _equation(self, lead: Key) -> Poly:
        value = self.w.state.rewriter.rules[lead]
        return Poly({lead: 1}, value.shape) - value

    def _overlap(self, first: Key, second: Key) -> None:
        for left1, right1, left2, right2 in self._meetings(first, second):
            extra1, extra2 = Counter(second[0]) - Counter(first[0]), Counter(first[0]) - Counter(second[0])
            z1, z2 = self._equation(first), self._equation(second)
            parts = [
                (monomial(tuple(extra1.elements())) * chain(left1), z1, chain(right1)),
                (monomial(tuple(extra2.elements()), -1) * chain(left2), z2, chain(right2)),
            ]
            length = len(left1 + first[1] + right1) + len(first[0]) + extra1.total()
            urgent = not first[1] and length <= 3 and any(a.kind == "inv" for a in first[0])
            self.push(0 if urgent else 4 * length + len(z1.terms) + len(z2.terms), parts, (first, second))

    def _meetings(self, first: Key, second: Key) -> Iterator[tuple[Word, Word, Word, Word]]:
        """The ways in which two left sides can compete for one term."""
        (m1, w1), (m2, w2) = first, second
        for k in range(1, min(len(w1), len(w2))):
            if w1[-k:] == w2[:k]:
                yield (), w2[k:], w1[:-k], ()
        if first != second and w1 and w2 and (m1 or m2) and (k := find(w1, w2)) >= 0:
            yield (), (), w1[:k], w1[k + len(w2) :]
        if m1 < m2 and not (w1 or w2) and not set(m1).isdisjoint(m2):
            # Reciprocals need no completion, as `vanishes` clears them; except under a sum, where it cannot.
            fractions = [a for a in m1 + m2 if a in self.w.state.rewriter.denominators]
            if all(any(map(is_generic, a.leaves)) for a in fractions):
                yield (), (), (), ()

    def _outer_overlaps(self, z: Poly, lead: Key) -> None:
        """A rule that ends in an outer product is lost when a column follows, so multiply by the columns in it."""
        if lead[1] and lead[1][-1].shape[0] == SCALAR[0] and len(lead[1]) > 1 and z.shape[0] != SCALAR[0]:
            for a in self.columns(z):
                self.push(4 * len(lead[1]) + len(z.terms), [(UNIT, z, of(a))], (lead,))
        for a in self.columns(z.T) if lead[0] and lead[1] else ():  # cv = 0 gives c vᵀv = 0
            self.push(4 * len(lead[1]) + len(z.terms), [(of(a.T), z, UNIT)], (lead,))

    @staticmethod
    def columns(z: Poly) -> list[Atom]:
        return [b for a in atoms_in(z) for b in {a, a.T} if b.shape == (z.shape[1], SCALAR[1]) != SCALAR]

    def _consequences(self, z: Poly) -> None:
        """What does not follow by algebra alone: AB = I gives BA = I if they are square, and AᵀAM = 0 gives AM = 0."""
        w = self.w
        c = z.terms.get(((), ()), 0)
        for a, b in prefixes((z - eye_like(z) * c) * (-1 / Fraction(c))) if c else ():
            fresh = is_square(a) and not (a.atom and a.atom.kind == "inv") and a not in w.inverses
            if fresh and not w.vanishes(b * a - eye_like(a)) and w.applies(equations.inverse, a, b):
                w.inverses[a] = b
                self.add(b * a - eye_like(a))
        for start, rest in prefixes(z):
            word = next(iter(start.terms))[1]
            half = len(word) // 2
            if half and word[-half:] == flip(word[:half]):
                b = chain(word[-half:]) * rest
                core = chain(word[half:-half]) if len(word) % 2 else eye_like(b)
                if w.reduce(core * b) and w.state.holds(">=", core) and w.applies(order.null, b, core):
                    self.add(core * b)


def _reduces(lead: Key, key: Key) -> bool:
    """Whether a rule with this left side could rewrite the term."""
    (m, w), (scalars, word) = lead, key
    if without(scalars, m) is not None and find(word, w) >= 0:
        return True
    for a in scalars + word:
        if a.kind == "diag" and any(_reduces(lead, inner) for inner in a.data[0].terms):
            return True
        if a.kind in ("word", "trace") and w and not m:
            text = a.data * 2 if a.kind == "trace" and len(w) <= len(a.data) else a.data
            if find(text, w) >= 0 or find(flip(text), w) >= 0:
                return True
    return False
