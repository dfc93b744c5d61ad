"""Tidy scalars with the search's factorisation. What algebra cannot look into is an unknown."""

from collections import Counter
from collections.abc import Hashable, Iterable
from fractions import Fraction

from derivations.explain import expansion, forms
from derivations.explain.expansion import Key
from derivations.kernel.algebra import UNIT, Atom, Poly, atom, of, product, total
from derivations.search import polynomials
from derivations.terms import SCALAR, Term, build
from derivations.terms.rewrite import summands

LARGEST = 150  # the size of an expression that is still worth factoring


class Factored:
    """A scalar as a number times powers of irreducible polynomials."""

    def __init__(self, term: Term, key: Key) -> None:
        self._key, self._atoms, self.terms = key, dict[Hashable, Atom](), dict[Atom, Term]()
        self.number, self.powers = self._read(term)
        self.top = product(f for f, k in self.powers.items() for _ in range(k)) * self.number
        self.below = {f: k for f, k in self.powers.items() if k < 0}

    def _read(self, t: Term) -> tuple[Fraction, Counter[Poly]]:
        number, scalars, *_ = forms.split(t)
        if t.op == "size" and t.data.parts != ((str(t.data), 1),):
            sizes = (forms.times(build.num(k), build.size(name)) for name, k in t.data.parts)
            t = build.add(*sizes, build.num(t.data.constant))
        powers = Counter[Poly]()
        if t.op == "add":
            parts = list(map(self._read, t.args))
            powers.update({f: min(own[f] for _, own in parts) for _, each in parts for f in each})
            tops = (product(f for f, k in powers.items() for _ in range(own[f] - k)) * c for c, own in parts)
            number, factors, _ = polynomials.factored(top) if (top := total(tops, SCALAR)) else (Fraction(0), (), top)
            powers.update(factors)
        elif (number, scalars) == (1, ((t, 1),)):
            unknown = self._atoms.setdefault(self._key(t), atom("unknown", (len(self._atoms),)))
            self.terms.setdefault(unknown, t)
            powers[of(unknown)] = 1
        for base, count in scalars if not powers and t.op != "add" else ():
            c, own = self._read(base)
            number *= c**count
            powers.update({f: k * count for f, k in own.items()})
        return number, powers

    def written(self, top: Poly, others: dict[Poly, int]) -> Term:
        """A polynomial in factors, times these powers. Signs are turned so that it reads (n - 1)/(1 - h)."""
        number, factors, _ = polynomials.factored(top) if top else (Fraction(0), (), top)
        powers, scalars = Counter(factors), []
        powers.update(others)
        for f, k in sorted(powers.items(), key=lambda pair: min(a.data for a in polynomials.atoms_in(pair[0]))):
            first, *rest = pieces = self._pieces(f)
            negative = [forms.split(piece).number < 0 for piece in pieces]
            is_complement = len(rest) == 1 and forms.minus(rest[0]) in (forms.UNITY, forms.minus(forms.UNITY))
            if negative[is_complement and "size" not in forms.ops(first)]:
                number, pieces = number * Fraction(-1) ** k, list(map(forms.minus, pieces))
            scalars.append((pieces, k))
        mixed = (pieces for pieces, k in scalars if k == 1 and any(piece.op == "neg" for piece in pieces))
        if number < 0 and (turned := next(mixed, None)):
            number, turned[:] = -number, map(forms.minus, turned)
        return forms.assemble(number, [(_ordered(pieces), k) for pieces, k in scalars if k], (), SCALAR)

    def _pieces(self, p: Poly) -> list[Term]:
        """Its monomials, in the order in which their unknowns first came."""
        ordered = sorted(p.terms.items(), key=lambda item: [-item[0][0].count(a) for a in self.terms])
        return [
            forms.times(build.num(c), *(t for a, t in self.terms.items() for _ in range(m.count(a))))
            for (m, _), c in ordered
        ]

    def in_factors(self) -> Term:
        return self.written(UNIT * self.number, self.powers)

    def grouped(self, parts: Iterable[Poly]) -> Term:
        """The whole, with each of these parts of its numerator over the denominator."""
        return forms.plus(build.num(0), *(self.written(part, self.below) for part in parts))


def _ordered(pieces: Iterable[Term]) -> Term:
    return forms.plus(*sorted(pieces, key=lambda piece: (forms.split(piece).number < 0, forms.size(piece))))


def factored(term: Term, key: Key) -> Term:
    """A scalar over one denominator, in factors."""
    if not term.is_scalar or forms.size(term) > LARGEST:
        return term
    return Factored(term, key).in_factors()


def tidied(term: Term, key: Key) -> Term:
    """The shortest of a scalar's forms: as it is, factored, multiplied out, or by the powers of one unknown."""
    if forms.size(term) > LARGEST or not any(sub.op == "add" and sub.is_scalar for sub in forms.visible(term)):
        return term
    whole = Factored(term, key)
    candidates = [term, whole.in_factors()]
    if all(f.atom for f in whole.below):
        spread = _ordered(summands(whole.grouped(Poly(dict([item])) for item in whole.top.terms.items())))
        candidates += [expansion.factored(spread, key), spread]
    for a in whole.terms:
        parts = sorted(polynomials.powers_of(whole.top, a).items())
        candidates += [whole.grouped(part * polynomials.power(of(a), k) for k, part in parts)] if parts[1:] else []
    return min(candidates, key=forms.size)


def solved(term: Term, unknown: Term, key: Key) -> Term | None:
    """The one root of a scalar whose numerator is linear in the unknown, a symbol or its square."""
    whole, (base, degree) = Factored(term, key), forms.as_power(unknown)
    for a in (a for a, t in whole.terms.items() if key(t) == key(base)):
        for parts in (polynomials.powers_of(f, a) for f, k in whole.powers.items() if k > 0):
            if parts.keys() == {0, degree}:
                number, factors, _ = polynomials.factored(parts[int(degree)])
                return whole.written(parts[0] * (-1 / number), {f: -k for f, k in Counter(factors).items()})
    return None
