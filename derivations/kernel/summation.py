"""A normal form for sums whose limits, subscripts and exponents are linear in the indices.

Each index becomes a whole-number variable, and each range or comparison a product of steps. A variable that stands
only in powers of itself and in exponents is summed in closed form, by an antidifference. Any other is shifted until
its last subscript is the variable itself, and its sum is G(high) - G(low - 1) for the partial sums G, where G(m + c)
is G(m) and c more terms. All this holds formally, whatever values a sequence is given outside its range.

Powers are multiplied as if no base were 0. That extends to 0 by continuity, since no exponent at the start or the end
may be negative unless its base has a reciprocal.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import lru_cache, reduce
from itertools import count, permutations
from math import comb
from typing import NamedTuple

from derivations.kernel.algebra import (
    FUNCTIONS,
    UNIT,
    Atom,
    LimitError,
    Poly,
    RuleError,
    Word,
    atom,
    chain,
    of,
    ones,
    product,
    selector,
    size,
    total,
    trace,
)
from derivations.kernel.indices import generic, substitute, summed
from derivations.kernel.integer_functions import at, equal, inside, mapped, number, raised, step, within
from derivations.kernel.integers import Facts, between, entails, forced, impossible, negated, solved, times_of
from derivations.terms import ONE, SCALAR, Dim

VARIABLE = "#t"  # how the name of a whole-number variable starts
MAX_OFFSET, MAX_DEGREE, MAX_ORDERED, MAX_STEPS = 12, 12, 4, 10_000
_PLACES = ("at", "index", "slice")


class UndecidedError(RuleError):
    """The normal form depends on whether `gap` ≥ 0."""

    def __init__(self, gap: Dim) -> None:
        super().__init__(f"needed the sign of {gap}")
        self.gap = gap


class Field(NamedTuple):
    """What the normal form may use of the real numbers. Each raises a RuleError if it cannot answer."""

    start: Callable[[Poly], Poly]  # simplifies, before any sum is taken
    nonzero: Callable[[Poly], object]  # checks a base that has a negative exponent from the start
    reciprocal: Callable[[Poly], Poly]
    finish: Callable[[Poly], Poly]


class Range(NamedTuple):
    name: str
    last: Dim  # the variable runs from 1 to this
    limit: Dim  # the size of the index that it came from


class Summand(NamedTuple):
    body: Poly
    open: tuple[Range, ...] = ()  # summed over all whole numbers; the steps of the body bound them
    closed: tuple[Range, ...] = ()  # partial sums, the innermost first


def variable(name: str) -> Atom:
    return atom("sym", (name,)) if name.startswith(VARIABLE) else atom("size", (name,))


def poly(d: Dim) -> Poly:
    return total(
        (
            UNIT * d.constant,
            *(size(Dim.of(name)) * k if "·" in name else of(variable(name)) * k for name, k in d.parts),
        ),
        SCALAR,
    )


def _power(p: Poly, k: int) -> Poly:
    if k > 4 * MAX_OFFSET:
        raise LimitError("the size of an exponent")
    return product([p] * k)


def _monomials(p: Poly) -> Iterator[Poly]:
    return (Poly({key: c}) for key, c in p.terms.items())


def _factors(monomial: Poly) -> tuple[Poly, Word]:
    [((m, _), c)] = monomial.terms.items()
    return UNIT * c, m


def _is_place(a: Atom) -> bool:
    return a.kind in _PLACES and ONE in a.shape


def _is_known(a: Atom) -> bool:
    """Whether every entry of this column or row is known."""
    return _is_place(a) or a.kind in ("ones", "positions")


def _numbered_place(a: Atom) -> Poly | None:
    """An index at a fixed place, as a number."""
    if a.kind != "word" or sorted(b.kind for b in a.data) != ["positions", "slice"] or len(a.data) != 2:
        return of(a)
    return size(next(b for b in a.data if b.kind == "slice").data[0].plus(ONE))


@lru_cache(maxsize=1 << 12)
def _linear(p: Poly) -> Dim | None:
    """The polynomial as a whole combination of sizes and variables, if it is one."""
    d = Dim()
    for (m, _), c in mapped(p, _numbered_place).terms.items():
        whole = all(a.kind == "size" or (a.kind == "sym" and a.data[0].startswith(VARIABLE)) for a in m)
        if len(m) > 1 or not whole or c.denominator != 1 or p.shape != SCALAR:
            return None
        d = d.plus(Dim.of(m[0].data[0]) if m else ONE, int(c))
    return d


class SumNormaliser:
    """The normal form where some facts hold of the sizes and of the free indices, which have these names."""

    def __init__(self, facts: Facts, free: dict[Atom, str], field: Field) -> None:
        self.values = forced(facts)
        self.facts = frozenset(d.substitute(self.values) for d in facts)
        self.free, self.field = free, field
        self.inverses: dict[Atom, Poly] = {}
        self.layouts: dict[Dim, list[Dim]] = {}
        self.names = (f"{VARIABLE}{k:04}" for k in count())

    def normal(self, p: Poly) -> Poly:
        cells = ([n for _, n in self.places(a)] for a in within(p) if a.kind == "at" and len(a.data) > 2)
        self.layouts = {reduce(Dim.times, limits): limits for limits in cells}
        for e, name in self.free.items():
            p = self.put(p, e, [Dim.of(name).substitute(self.values)], [e.shape[0]])
        groups: dict[tuple[Range, ...], list[Poly]] = {}
        reduced = (s._replace(body=self.field.start(s.body)) for s in self.expanded(Summand(p)))
        work = [self.checked(piece) for s in reduced for piece in self.expanded(s)]
        steps = count()
        while work:
            if next(steps) > MAX_STEPS:
                raise LimitError("the number of terms in a sum")
            body, opened, closed = work.pop()
            for monomial in _monomials(body):
                if (more := self.advanced(Summand(monomial, opened, closed))) is None:
                    groups.setdefault(closed, []).append(self.merged(monomial))
                else:
                    work += [piece for s in more for piece in self.expanded(s)]
        p = total((self.written(total(bodies, SCALAR), closed) for closed, bodies in groups.items()), SCALAR)
        return substitute(p, {variable(name): number(e) for e, name in self.free.items()})

    # ---- From polynomials to sums over variables

    def linear(self, p: Poly) -> Dim | None:
        d = _linear(p)
        return d.substitute(self.values) if d is not None and self.values else d

    def put(self, p: Poly, e: Atom, places: list[Dim], limits: list[Dim]) -> Poly:
        """Put a place or a cell, which is known to be in its range, for an index."""
        column = at(*(item for place, n in zip(places, limits, strict=True) for item in (poly(place), ones(n))))
        values = {e: column} | ({n: poly(places[0])} if len(places) == 1 and (n := number(e).atom) else {})
        return mapped(p, lambda a: values.get(a) if e in a.leaves else of(a))

    def expanded(self, s: Summand) -> Iterator[Summand]:
        """Write out each sum that hides in a product of matrices, and each product of columns that are known."""
        for monomial in _monomials(s.body):
            c, m = _factors(monomial)
            found = next(((k, new) for k, a in enumerate(m) if (new := self.unfolded(a))), None)
            if found is None:
                yield s._replace(body=monomial)
                continue
            k, (body, opened, _) = found
            rest = product([c, *map(of, m[:k] + m[k + 1 :])])
            yield from self.expanded(Summand(rest * body, s.open + opened, s.closed))

    def over(self, e: Atom, body: Poly, before: Word = (), after: Word = ()) -> Summand:
        """The sum over an index, or over the cells of its layout, of a body between two words."""
        limits = self.layouts.get(e.shape[0], [e.shape[0]])
        ranges = tuple(Range(next(self.names), n, n) for n in limits)
        body = trace(chain(before) * self.put(body, e, [Dim.of(r.name) for r in ranges], limits) * chain(after))
        return Summand(product([body, *(inside(of(variable(r.name)), size(r.limit)) for r in ranges)]), ranges)

    def unfolded(self, a: Atom) -> Summand | None:
        if a.kind == "sum":
            return self.over(a.data[1], a.data[0])
        if a.kind == "size" and a.data[0] in self.values:
            return Summand(poly(self.values[a.data[0]]))
        if a.kind == "power":
            return Summand(raised(*a.data))
        if a.kind == "raised" and len(a.data[0].terms) == 1 and a.data[0].atom is None:
            return self.distributed(*a.data)
        if a.kind not in ("word", "trace"):
            return None
        word = a.data
        if a.kind == "word" and len(word) == 2 and all(map(_is_known, word)) and (met := self.met(word[0].T, word[1])):
            return met
        for k, letter in enumerate(word):
            if letter.kind in ("diag", "sum"):
                body, e = (letter.data[0].T if letter.flipped else letter.data[0]), letter.data[1]
                body = of(e) * body * of(e.T) if letter.kind == "diag" else body
                return self.over(e, body, word[:k], word[k + 1 :])
        for k, letter in enumerate(word):
            n = letter.shape[1]
            if n != ONE and self.is_cut(letter, word[(k + 1) % len(word)]):
                return self.over(e := generic(n), of(e) * of(e.T), word[: k + 1], word[k + 1 :])
        return None

    def is_cut(self, left: Atom, right: Atom) -> bool:
        """Whether to write out the sum between two letters, as it has known entries, or only one."""
        if _is_place(left) or _is_place(right):
            return False
        single = left.shape[1].substitute(self.values) == ONE
        return single or "positions" in (left.kind, right.kind)

    def distributed(self, base: Poly, exponent: Poly) -> Summand | None:
        c, m = _factors(base)
        ratio = Fraction(c.constant or 1)
        if not m and ratio.denominator == 1:
            return None
        numbers = raised(UNIT * ratio.numerator, exponent) * raised(UNIT * ratio.denominator, -exponent)
        return Summand(product([numbers, *(raised(of(a), exponent) for a in m)]))

    def places(self, a: Atom) -> list[tuple[Poly, Dim]]:
        if a.kind == "index":
            raise RuleError("needed every index to be a variable")
        if a.kind == "slice":
            return [(poly(a.data[0].plus(ONE)), a.shape[0])]
        return [(p, column.shape[0]) for p, column in zip(a.data[::2], a.data[1::2], strict=True)]

    def met(self, a: Atom, b: Atom) -> Summand | None:
        """The inner product of two columns that are known."""
        a, b = (a, b) if _is_place(a) else (b, a)
        if not _is_place(a):
            return None
        mine = self.places(a)
        there = product(inside(p, size(n)) for p, n in mine)
        if b.kind == "ones" or (b.kind == "positions" and len(mine) == 1):
            return Summand(there if b.kind == "ones" else there * mine[0][0])
        if not _is_place(b) or [n for _, n in mine] != [n for _, n in self.places(b)]:
            return None
        return Summand(there * product(equal(p, q) for (p, _), (q, _) in zip(mine, self.places(b), strict=True)))

    def parted(self, monomial: Poly) -> tuple[Facts, dict[Poly, Dim], Poly]:
        """The conditions of a monomial, the exponent of each base, and the rest."""
        c, m = _factors(monomial)
        conditions, exponents, rest = set(), dict[Poly, Dim](), []
        for a in m:
            d = self.linear(a.data[-1]) if a.kind in ("step", "raised") else None
            if d is not None and a.kind == "step":
                conditions.add(d)
            elif d is not None and not any(
                v.kind == "sym" and v.data[0].startswith(VARIABLE) for v in a.data[0].leaves
            ):
                exponents[a.data[0]] = exponents.get(a.data[0], Dim()).plus(d)
            else:
                rest.append(of(a))
        for base in [factor for factor in rest if factor in exponents]:
            exponents[base] = exponents[base].plus(ONE)
            rest.remove(base)
        return frozenset(conditions), exponents, product([c, *rest])

    def joined(self, conditions: Facts, exponents: dict[Poly, Dim], rest: Poly) -> Poly:
        steps = (step(poly(d)) for d in conditions)
        return product([rest, *steps, *(raised(base, poly(d)) for base, d in exponents.items())])

    def merged(self, monomial: Poly) -> Poly:
        return self.joined(frozenset(), *self.parted(monomial)[1:])

    def checked(self, s: Summand) -> Summand:
        """Demand a reciprocal of each base whose exponent may be negative."""
        facts = self.facts | self.parted(s.body)[0]
        for a in _factors(s.body)[1]:
            if a.kind == "raised" and ((d := self.linear(a.data[1])) is None or not entails(facts, d)):
                self.field.nonzero(a.data[0])
        return s

    # ---- Summing

    def advanced(self, s: Summand) -> list[Summand] | None:
        """One step towards the normal form; None if this is in it."""
        conditions, exponents, rest = self.parted(s.body)
        if impossible(self.facts | conditions):
            return []
        for k, r in enumerate(s.closed):
            if r.last.constant or not r.last.parts:
                return self.peeled(s, k)
        if not s.open:
            if unknown := sorted(d for d in conditions if not entails(self.facts, d)):
                raise UndecidedError(unknown[0])
            return None
        for d in sorted(conditions):
            for r in s.open:
                if abs(times_of(d, r.name)) == 1 and Dim().minus(d) in conditions and not self.meets_closed(d, s):
                    return [
                        self.moved(s._replace(open=tuple(o for o in s.open if o is not r)), r.name, solved(d, r.name))
                    ]
        plain = [r for r in s.open if self.is_plain(r.name, rest, s)]
        r = (plain or s.open)[-1]
        if not plain and (shift := self.shift(r.name, rest, s)) != Dim.of(r.name):
            return [self.moved(s, r.name, shift)]
        others, found = tuple(o for o in s.open if o is not r), []
        for low, high, remaining in self.ranges(r.name, conditions):
            ends = ((high, UNIT), (low.minus(ONE), -UNIT))
            if plain:
                whole = self.antidifference(r.name, exponents, rest)
                found += [
                    Summand(
                        self.joined(remaining, {}, sign * substitute(whole, {variable(r.name): poly(end.plus(ONE))})),
                        others,
                        s.closed,
                    )
                    for end, sign in ends
                ]
            else:
                found += [
                    Summand(self.joined(remaining, exponents, sign * rest), others, (*s.closed, r._replace(last=end)))
                    for end, sign in ends
                ]
        return found

    def meets_closed(self, d: Dim, s: Summand) -> bool:
        return any(times_of(d, r.name) for r in s.closed)

    def is_plain(self, name: str, rest: Poly, s: Summand) -> bool:
        v = variable(name)
        return all(a == v or v not in a.leaves for a in _factors(rest)[1]) and not any(
            times_of(r.last, name) for r in s.closed
        )

    def moved(self, s: Summand, name: str, value: Dim) -> Summand:
        closed = tuple(r._replace(last=r.last.substitute({name: value})) for r in s.closed)
        return Summand(substitute(s.body, {variable(name): poly(value)}), s.open, closed)

    def shift(self, name: str, rest: Poly, s: Summand) -> Dim:
        """What to put for a variable so that its simplest, last subscript is the variable itself."""
        found = [
            (a.kind != "at", d) for a in within(rest) if a.kind in FUNCTIONS for p in a.data if (d := self.linear(p))
        ]
        usable = [(other, d) for other, d in found if abs(times_of(d, name)) == 1 and not self.meets_closed(d, s)]
        if not usable:
            return Dim.of(name)
        _, d = min(usable, key=lambda pair: (pair[0], len(pair[1].parts), -times_of(pair[1], name), -pair[1].constant))
        return solved(d, name).plus(Dim.of(name), times_of(d, name))

    def ranges(self, name: str, conditions: Facts) -> Iterator[tuple[Dim, Dim, Facts]]:
        """Each pair of bounds that may be the tightest, with the conditions on the other variables when it is."""
        rest = frozenset(d for d in conditions if not times_of(d, name))
        if any(abs(times_of(d, name)) > 1 for d in conditions):
            raise RuleError("needed an index that stands once in each of its bounds")
        known = self.facts | rest

        def tightest(side: int) -> Iterator[tuple[Dim, Facts]]:
            bounds = sorted(solved(d, name) for d in conditions if times_of(d, name) == side)
            for b in bounds[:]:
                if any(other is not b and entails(known, Dim().plus(other.minus(b), side)) for other in bounds):
                    bounds.remove(b)
            if not bounds:
                raise RuleError("needed a sum with both its limits")
            for k, b in enumerate(bounds):
                gaps = (Dim(-(j < k)).plus(b.minus(other), side) for j, other in enumerate(bounds) if j != k)
                yield b, frozenset(gaps)

        for low, below in tightest(1):
            for high, above in tightest(-1):
                case, length = rest | below | above, high.minus(low).plus(ONE)
                if not impossible(self.facts | case | {length.minus(ONE)}):
                    yield low, high, case if entails(self.facts | case, length) else case | {length.minus(ONE)}

    def antidifference(self, name: str, exponents: dict[Poly, Dim], rest: Poly) -> Poly:
        """The F for which F(v + 1) - F(v) is this product of a constant, a power of v and bases raised to v."""
        v, (c, m) = variable(name), _factors(rest)
        degree, rates = m.count(v), {base: times_of(d, name) for base, d in exponents.items()}
        if degree > MAX_DEGREE:
            raise LimitError("the degree of a summand")
        top, bottom = (product(_power(b, max(k * side, 0)) for b, k in rates.items()) for side in (1, -1))
        ratio = product(raised(base, UNIT * k) for base, k in rates.items())
        found: list[Poly] = []
        for k in range(degree + 1):
            if not any(rates.values()):
                lower = total((f * comb(k + 1, j) for j, f in enumerate(found)), SCALAR)
                found.append((_power(of(v), k + 1) - lower) * Fraction(1, k + 1))
            else:
                lower = total((f * comb(k, j) for j, f in enumerate(found)), SCALAR)
                scale = product(raised(base, UNIT * max(-rate, 0)) for base, rate in rates.items())
                found.append((_power(of(v), k) - ratio * lower) * scale * self.formal_inverse(top - bottom))
        return self.joined(frozenset(), exponents, product([c, found[-1], *(of(a) for a in m if a != v)]))

    def formal_inverse(self, d: Poly) -> Poly:
        """1/d as one atom until the end, so that nothing cancels by what holds only at the value of a base."""
        formal = atom("inv", (d, d))  # like no atom of a claim
        self.inverses[formal] = self.field.reciprocal(d)
        return of(formal)

    def peeled(self, s: Summand, k: int) -> list[Summand]:
        r, others = s.closed[k], s.closed[:k] + s.closed[k + 1 :]
        offset, base = r.last.constant, Dim(0, r.last.parts)
        if abs(offset) > MAX_OFFSET:
            raise LimitError("the shift of an index")
        single = Summand(s.body if offset > 0 else -s.body, s.open, others)
        places = range(1, offset + 1) if offset > 0 else range(offset + 1, 1)
        found = [self.moved(single, r.name, base.plus(Dim(j))) for j in places]
        return found + [s._replace(closed=(*others[:k], r._replace(last=base), *others[k:]))] * bool(base.parts)

    # ---- Back to polynomials

    def written(self, body: Poly, closed: tuple[Range, ...]) -> Poly:
        facts, ranges = self.facts, list[Range]()
        for r in reversed(closed):
            subscripted = [
                n for a in within(body) if a.kind == "at" for p, n in self.places(a) if p == of(variable(r.name))
            ]
            fitting = (
                n
                for n in (*subscripted, r.limit)
                if all(entails(facts, d) for d in between(Dim(), r.last, n.substitute(self.values)))
            )
            if (limit := next(fitting, None)) is None:
                raise UndecidedError(next(d for d in sorted(between(Dim(), r.last, r.limit)) if not entails(facts, d)))
            facts |= between(ONE, Dim.of(r.name), r.last)
            ranges.insert(0, r._replace(limit=limit))
        body = total((self.lowest(monomial, facts, bool(closed)) for monomial in _monomials(body)), SCALAR)
        if len(ranges) != 2 or ranges[0].last != Dim.of(ranges[1].name) or ranges[0].limit != ranges[1].limit:
            return self.bound(body, ranges)
        # The lower triangle is half of the square and the diagonal, and of its own excess over the upper triangle.
        (inner, outer), (i, j) = ranges, (variable(r.name) for r in ranges)
        square = self.bound(body, [inner._replace(last=outer.last), outer])
        diagonal = self.bound(substitute(body, {i: of(j)}), [outer])
        excess = self.bound(body, ranges) - self.bound(substitute(body, {i: of(j), j: of(i)}), ranges)
        return (square + diagonal + excess) * Fraction(1, 2)

    def lowest(self, monomial: Poly, facts: Facts, summed_over: bool) -> Poly:
        """Give each power the least exponent that is never negative, and write the rest of it as a product."""
        _, exponents, rest = self.parted(monomial)
        c, m = _factors(rest)
        rest = product([c, *(self.inverses.get(a, of(a)) for a in m)])
        for base, d in exponents.items():
            if not (summed_over or entails(facts, d) or entails(facts, negated(d))):
                raise UndecidedError(d)
            least = next((c for c in range(-MAX_OFFSET, MAX_OFFSET) if entails(facts, Dim(c, d.parts))), 0)
            extra = d.constant - least
            rest *= raised(base, poly(Dim(least, d.parts))) * _power(
                base if extra >= 0 else self.field.reciprocal(base), abs(extra)
            )
            if not entails(facts, Dim(least, d.parts)):
                self.field.reciprocal(base)
        return rest

    def bound(self, body: Poly, ranges: list[Range]) -> Poly:
        """These sums as the kernel writes them. Whole sums may go in any order, so the least result is taken."""
        ranges, taken = ranges[:], set(body.leaves) | set(self.free)
        values, indices = {}, []
        body = self.numbered(body)
        for r in ranges:
            if r.last != r.limit.substitute(self.values):
                body *= step(poly(r.last.minus(Dim.of(r.name))))
            values[variable(r.name)] = UNIT if r.limit == ONE else number(e := generic(r.limit, taken))
            if r.limit != ONE:
                taken.add(e)
                indices.append(e)

        def in_order(p: Poly, order: tuple[Atom, ...]) -> Poly:
            for e in order:
                p = summed(p, e)
            return self.field.finish(p)

        body = substitute(substitute(body, {variable(name): number(e) for e, name in self.free.items()}), values)
        orders = list(permutations(indices)) if len(indices) <= MAX_ORDERED else [tuple(indices)]
        results = (
            min((in_order(p, order) for order in orders), key=lambda q: sorted(q.terms))
            for p in _monomials(self.field.finish(body))
        )
        return total(results, SCALAR)

    def numbered(self, p: Poly) -> Poly:
        """Write a column at a size as the kernel's other rules know it, if there is such a column."""

        def column(a: Atom) -> Poly | None:
            if not _is_place(a) or a.kind == "index" or len(found := self.places(a)) > 1:
                return None
            [(place, n)] = found
            if (d := self.linear(place)) is None:
                return None
            exists = all(entails(self.facts, gap) for gap in between(ONE, d, n.substitute(self.values)))
            fixed = not any(name.startswith(VARIABLE) for name, _ in d.parts)
            return selector(d.minus(ONE), ONE, n) if exists and fixed else at(poly(d), ones(n))

        return mapped(p, column)
