"""Finding the law of a polynomial, by taking it apart into normal, χ² and named variables."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from typing import TYPE_CHECKING

from derivations.kernel.algebra import UNIT, Atom, Key, Number, Poly, RuleError, function, of, product, size, trace
from derivations.kernel.law_families import SCALED, NamedLaw
from derivations.kernel.moments import degree
from derivations.kernel.random_sources import Sources
from derivations.kernel.rules import equations, laws, wishart
from derivations.kernel.state import leaf
from derivations.search import inverses, roots, signs
from derivations.search.polynomials import atoms_in, divide, eye_like, factored, sandwiched
from derivations.search.quotients import fraction, lowest_terms, over
from derivations.search.reciprocals import reciprocal
from derivations.terms import ONE, SCALAR, Term

if TYPE_CHECKING:
    from derivations.search.attempt import ProofAttempt

ZERO = UNIT * 0
Found = Iterator[
    tuple[Poly, NamedLaw | None]
]  # polynomials equal to the one in question, each with its law if it has one


def quotient(w: ProofAttempt, p: Poly, q: Poly) -> Poly | None:
    """p/q for a scalar q: by exact division, or else if q is not 0."""
    (top, below), (bottom, under) = fraction(w, p), fraction(w, q)
    if not top or (exact := divide(top, bottom)) is None:
        return top if not top else (u := reciprocal(w, q)) and lowest_terms(w, p * u)
    return lowest_terms(w, exact * product(under) * over(below))


class Finder:
    def __init__(self, w: ProofAttempt) -> None:
        self.w, self.sources = w, Sources(w.state)
        laws_ = w.state.goal.context.laws
        self.named = {leaf(s): s for s, law in laws_.items() if law.op != "normal" and s in w.state.goal.number}

    def degree(self, p: Poly) -> int:
        return degree(p, self.sources.moving(p))

    def law(self, x: Poly, hint: NamedLaw | None = None) -> NamedLaw | None:
        """Make the kernel know a law of x. The hint is the law that is claimed."""
        w, r = self.w, lowest_terms(self.w, x)
        named = sorted(self.sources.moving(r) & self.named.keys())
        methods = [self._named] if len(named) == 1 else []
        methods += (
            [self._ratio, self._hotelling] if self.degree(r) > 2 else [self._sum] if named else [self._polynomial]
        )
        for method in methods:
            for found, law in method(r, hint):
                if law and (found == x or (law := w.attempt(laws.law_of_multiple, x, UNIT, found))):
                    return law
        return None

    def by_shape(self, p: Poly) -> dict[Key, Poly]:
        """The fixed coefficient of each product of random scalars and a word."""
        moving = self.sources.moving(p)
        table: dict[Key, dict[Key, Number]] = {}
        for (m, word), c in p.terms.items():
            fixed = tuple(a for a in m if a.leaves.isdisjoint(moving))
            table.setdefault((tuple(a for a in m if a not in fixed), word), {})[fixed, ()] = c
        return {key: Poly(terms) for key, terms in table.items()}

    def multiple(self, p: Poly, q: Poly) -> Poly | None:
        """The fixed scalar c with p = cq, if there is one."""
        if p.shape != q.shape:
            return None
        (top, below), (bottom, under) = fraction(self.w, p), fraction(self.w, q)
        mine, theirs = self.by_shape(top * product(under)), self.by_shape(bottom * product(below))
        if not theirs or mine.keys() != theirs.keys():
            return None
        key = min(theirs, key=lambda key: len(theirs[key].terms))
        c = quotient(self.w, mine[key], theirs[key])
        return c if c is not None and self.w.vanishes(p - c * q) else None

    # ---- Polynomials in normal variables

    def _polynomial(self, x: Poly, hint: NamedLaw | None) -> Found:
        w, sources = self.w, self.sources
        if self.degree(x) <= 1 and (hint is None or hint.family == "normal"):
            yield x, w.attempt(laws.normal, x)
        elif x.shape != SCALAR:
            yield from self._gram(x)
        else:
            if hint and hint.family == "chi2":
                yield x, w.attempt(laws.chi_squared, x, *hint.parameters)
            elif hint is None:
                yield x, self._quadratic(x, sources.polynomial(x, 2), None)

    def _quadratic(self, x: Poly, p: Poly, degrees: Poly | None) -> NamedLaw | None:
        """A form c·χ²_d(λ) is cλ at the mean, has the mean c(d + λ), and has |∇Q|² = 4cQ."""
        w, sources = self.w, self.sources
        offset = w.reduce(sources.at_mean(p))
        spread = sources.mean(p) - offset
        c = quotient(w, spread, degrees) if degrees else None
        if c is None:
            c = self.multiple(sources.gradients_product(p, p), p * 4)
            degrees = c and quotient(w, spread, c)
        shift = c and quotient(w, offset, c)
        return w.attempt(laws.chi_squared, x, c, degrees, shift) if c and degrees and shift is not None else None

    def chi2(self, q: Poly, degrees: Poly | None) -> NamedLaw | None:
        if self.degree(q) == 2 and self.sources.moving(q).isdisjoint(self.named):
            return self._quadratic(q, self.sources.polynomial(q, 2), degrees)
        return law if (law := self.law(q)) and law.family == "chi2" else None

    # ---- Functions of symbols with named laws

    def _bases(self, x: Poly, z: Atom) -> Found:
        """The symbol, or those of its entries and sums of entries that x uses."""
        number = self.w.state.goal.number[self.named[z]]
        if z.shape[1] != ONE or z.shape == SCALAR:
            yield self.w.lower(self.named[z]), self.w.attempt(laws.given_law, number, UNIT)
        for a in dict.fromkeys(a for m, _ in x.terms for a in m if a.kind == "word" and len(a.data) == 2):
            if z.shape[1] == ONE and z in a.leaves:
                weights = of(a.data[1] if a.data[0] == z.T else a.data[0].T)
                yield of(a), self.w.attempt(laws.given_law, number, weights)

    def _named(self, x: Poly, hint: NamedLaw | None) -> Found:
        w, [z] = self.w, self.sources.moving(x) & self.named.keys()
        for base, law in self._bases(x, z):
            if law is None:
                continue
            if base.shape == x.shape and w.vanishes(x - base):
                yield base, law
            if law.family == "wishart":
                yield from self._wishart(x, base, law)
                continue
            images = [(base, law)] if x.shape == SCALAR else []
            for k, (above, below, _, _) in enumerate(laws.images(base, law) if images else ()):
                if (u := reciprocal(w, below)) is not None:
                    images.append((y := w.reduce(above * u), w.attempt(laws.law_of_image, y, base, k)))
            for y, image in images:
                c = image and self.multiple(x, y)
                if image and c and (c == UNIT or image.family in SCALED) and self._fits(image, c, hint):
                    yield x, w.attempt(laws.law_of_multiple, x, c, y)

    def _fits(self, law: NamedLaw, c: Poly, hint: NamedLaw | None) -> bool:
        """Whether c times a variable of this law has the hinted one, if there is a hint."""
        if hint is None or law.family != hint.family:
            return hint is None
        scaled = (c * law.parameters[0], *law.parameters[1:])
        return all(self.w.vanishes(p - q) for p, q in zip(scaled, hint.parameters, strict=True))

    def _wishart(self, x: Poly, matrix: Poly, law: NamedLaw) -> Found:
        w, spread = self.w, law.parameters[1]
        written = self._written()
        fixed = [
            b
            for b in dict.fromkeys([*written, *map(of, atoms_in(x)), eye_like(matrix)])
            if b.shape == (matrix.shape[0], x.shape[0]) and not self.sources.moving(b)
        ]
        for b in fixed:
            if (c := self.multiple(x, b.T * matrix * b)) and signs.show(w, c):
                yield x, w.attempt(wishart.wishart_form, x, c, b, matrix)
        if x.shape != SCALAR or inverses.inverse(w, spread) is None:
            return
        if c := self.multiple(x, y := trace(function("inv", spread) * matrix)):
            yield x, w.attempt(wishart.wishart_trace, y, matrix) and w.attempt(laws.law_of_multiple, x, c, y)
        for a in (b for b in fixed if b.shape[1] == ONE and self.degree(x) > 2):
            u = reciprocal(w, a.T * function("inv", matrix) * a, 0)
            if u and (c := self.multiple(x, y := w.reduce(a.T * function("inv", spread) * a * u))):
                yield (
                    x,
                    w.attempt(wishart.wishart_inverse_form, y, a, matrix) and w.attempt(laws.law_of_multiple, x, c, y),
                )

    def _written(self) -> list[Poly]:
        """The values of the goal's terms, and their transposes."""
        values = [self.w.reduce(p) for p in list(self.w.state.values.values())]
        return list(dict.fromkeys(q for p in values for q in (p, p.T) if q))

    def _gram(self, x: Poly) -> Found:
        """XᵀMX, for a normal matrix X and a fixed M. Columns j and k of MX have the covariance Σⱼₖ P."""
        w, sources, written = self.w, self.sources, self._written()
        pairs = [(b, eye_like(b)) for b in written if b.shape[1] == x.shape[0] and self.degree(b) == 1]
        for matrix, middle in [*filter(None, [sandwiched(x)]), *pairs]:
            rows = w.reduce(middle * matrix)
            c = self.multiple(x, rows.T * rows) if self.degree(rows) == 1 else None
            if c and signs.show(w, c):
                rows = w.reduce(roots.root(w, c) * rows)
                p = sources.polynomial(rows, 1)
                outer, inner = sources.mean(p * p.T), sources.mean(p.T * p)  # tr Σ · P, and tr P · Σ
                scale = outer if outer.shape == SCALAR else signs.eigenvalue(w, outer, eye_like(outer))
                projection = scale and quotient(w, outer, scale)
                if projection and (u := reciprocal(w, trace(projection))):
                    yield x, w.attempt(wishart.wishart_of_rows, x, rows, projection, w.reduce(u * inner))

    def _hotelling(self, x: Poly, hint: NamedLaw | None) -> Found:
        w = self.w
        for matrix in [p for op, p in w.state.needs.values() if op == "!=" and x.shape == SCALAR != p.shape]:
            law = self.law(matrix) if self.sources.moving(matrix) else None
            if not law or law.family != "wishart":
                continue
            (n, spread), p = law.parameters, size(matrix.shape[0])
            for z in (z for z in self._written() if z.shape == (matrix.shape[0], ONE) and self.degree(z) == 1):
                c, own = self.multiple(x, z.T * function("inv", matrix) * z), w.attempt(laws.normal, z)
                k = own and self.multiple(own.parameters[1], spread)
                if c and k and reciprocal(w, k) and inverses.inverse(w, spread):
                    signs.show(w, n - p + UNIT, strict=True)
                    found = w.attempt(wishart.hotelling, x, z, matrix, k, quotient(w, c * k * p, n - p + UNIT) or UNIT)
                    yield x, found

    def _sum(self, x: Poly, hint: NamedLaw | None) -> Found:
        """Split off what depends on one named symbol."""
        z = min(self.sources.moving(x) & self.named.keys())
        own = Poly({key: c for key, c in x.terms.items() if any(z in a.leaves for a in key[0] + key[1])}, x.shape)
        if own != x and self.law(own) and self.law(x - own):
            yield x, self.w.attempt(laws.law_of_sum, own, x - own)

    # ---- Ratios

    def _ratio(self, x: Poly, hint: NamedLaw | None) -> Found:
        top, below = fraction(self.w, x)
        random = [d for d in below if self.sources.moving(d)]
        if x.shape != SCALAR or not random:
            return
        above, bottom = top * over([d for d in below if d not in random]), product(random)
        wanted = hint.family if hint else None
        if self.degree(above) > 2 and wanted in (None, "student"):
            yield x, self._student(x, top, below, hint)
        elif self.degree(above) <= 2 and reciprocal(self.w, bottom) is not None:
            if wanted in (None, "fisher"):
                yield x, self._fisher(x, above, bottom, hint)
            a, b = (d * 2 for d in hint.parameters) if hint and wanted == "beta" else (None, None)
            if wanted in (None, "beta") and self.chi2(above, a) and self.chi2(bottom - above, b):
                yield x, self.w.attempt(laws.beta, x, above, bottom - above)

    def _fisher(self, x: Poly, above: Poly, below: Poly, hint: NamedLaw | None) -> NamedLaw | None:
        c, a, b = hint.parameters[:3] if hint else (None, None, None)
        if not (second := self.chi2(below, b)):
            return None
        u, b = second.parameters[:2]
        v = c and a and quotient(self.w, c * u * b, a)
        if v and hint and self.w.applies(laws.chi_squared, above, v, a, hint.parameters[3]):
            return self.w.attempt(laws.fisher, x, above, below, c)
        if not (first := self.chi2(above, None)):
            return None
        c = quotient(self.w, first.parameters[0] * first.parameters[1], u * b)
        return (c and self.w.attempt(laws.fisher, x, above, below, c)) or None

    def _student(self, x: Poly, top: Poly, below: list[Poly], hint: NamedLaw | None) -> NamedLaw | None:
        """Write x as Zr, where r ≥ 0 and Z is linear."""
        w = self.w
        k, factors, _ = factored(top)
        numerator = [f for f in factors if self.degree(f) == 1 or not (self.degree(f) or signs.show(w, f, depth=1))]
        z, r = product(numerator) * Fraction(1 if k > 0 else -1), over(below) * abs(k)
        r = w.reduce(product([r, *(f for f in factors if f not in numerator)]))
        if (signed := signs.signed(w, r)) is None:
            return None
        z, r = (z if signed == r else -z), signed
        square, under = fraction(w, r * r)
        if (inverse := reciprocal(w, square)) is None or not (first := w.attempt(laws.normal, z)):
            return None
        q, (centre, v) = lowest_terms(w, inverse * product(under)), first.parameters
        w.attempt(equations.inverse, q, r * r)
        c, degrees, shift = hint.parameters if hint else (None, None, None)
        u = quotient(w, v, degrees * c * c) if c and degrees else None
        second = (u and w.attempt(laws.chi_squared, q, u, degrees, ZERO)) or self.chi2(q, None)
        if not second:
            return None
        if c is None:
            ratio = quotient(w, v, second.parameters[0] * second.parameters[1])
            c = ratio and roots.root(w, ratio)
        s = UNIT if w.vanishes(centre) else roots.root(w, v)
        shift = quotient(w, centre, s) if shift is None else shift
        if not c or shift is None or not (signs.show(w, c) and signs.show(w, s)):
            return None
        return w.attempt(laws.student, x, z, r, q, c, s, shift)


def find_law(w: ProofAttempt, x: Poly, hint: NamedLaw | None = None) -> NamedLaw | None:
    try:
        return Finder(w).law(x, hint)
    except RuleError:
        return None


def _is_share(w: ProofAttempt, share: Term, whole: Term) -> bool:
    finder, (top, below) = Finder(w), fraction(w, w.lower(share))
    bottom = product(d for d in below if finder.sources.moving(d))
    part, c = top * over([d for d in below if not finder.sources.moving(d)]), finder.multiple(w.lower(whole), bottom)
    is_split = c and part.shape == SCALAR and find_law(w, part) and find_law(w, bottom - part)
    return bool(is_split) and w.applies(laws.share_independent, part, bottom - part, c)


def conclude(w: ProofAttempt) -> bool:
    op, left, right = w.state.goal.relation
    if op == "perp":
        return w.applies(laws.independent) or any(_is_share(w, *pair) for pair in ((left, right), (right, left)))
    if right.op == "moments":
        return w.applies(laws.two_moments)
    x = w.lower(left)
    return bool(find_law(w, x, laws.written(w.state, right))) and w.applies(laws.conclude_law, x)
