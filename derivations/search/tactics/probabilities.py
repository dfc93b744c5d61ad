"""Probabilities: each comparison is solved for a pivot, whose law is known."""

from collections.abc import Iterator

from derivations.kernel.algebra import UNIT, Atom, Poly, function, product
from derivations.kernel.law_families import SCALED
from derivations.kernel.moments import randoms
from derivations.kernel.rules import laws, probabilities
from derivations.kernel.rules.special_functions import STANDARD_LAWS
from derivations.search import preparation, roots, signs
from derivations.search.attempt import ProofAttempt
from derivations.search.laws import Finder, find_law, quotient
from derivations.search.polynomials import factored
from derivations.search.reciprocals import fraction, over, reciprocal
from derivations.search.tables import prepares, writes
from derivations.search.term_writer import TermWriter
from derivations.terms import Relation, Term, build
from derivations.terms.conditions import indicator
from derivations.terms.laws import probability

Split = tuple[Poly, Poly]  # A and B, with the gap equal to A − B


@prepares("chance")
def _chance(w: ProofAttempt, t: Term) -> None:
    w.lower(t)
    gaps, flags = ([w.lower(part) for part in t.args[k::2]] for k in (0, 1))
    if len(gaps) == 2 and (both := w.state.values[t].atom):
        gaps = list(both.data[::2])
    signed = [(gap, term, -1 if flag else 1) for gap, term, flag in zip(gaps, t.args[::2], flags, strict=True)]
    factors = [
        _tail(w, gap * sign, [(a * sign, b * sign) for a, b in _splits(w, gap, term)]) for gap, term, sign in signed
    ]
    if len(gaps) == 2 and both and (a := factors[1]) and (b := factors[0]):
        signs.show(w, a * gaps[0] + b * gaps[1], strict=True)
        if z := w.attempt(probabilities.two_sided, w.state.values[t], a, b):
            w.equations.eliminate(z, both)


def _splits(w: ProofAttempt, gap: Poly, term: Term) -> Iterator[Split]:
    """Ways to write a gap as a bound less a variable: by the roots in it, as it is written, and by what is fixed."""
    moving = Finder(w).sources.moving(gap)
    top, below = fraction(w, gap)

    def those(test: bool, roots_only: bool) -> Poly:
        kept = {
            key: c
            for key, c in top.terms.items()
            if any(a.leaves & moving and (a.kind == "sqrt" or not roots_only) for a in key[0]) == test
        }
        return Poly(kept) * over(below)

    first, second = (w.lower(arg) for arg in term.args)
    written = [(first, -second), (second, -first)]
    yield from (pair for pair in written if not pair[0].leaves & moving)
    if not any(d.leaves & moving for d in below):
        if rooted := those(True, roots_only=True):
            yield rooted, -those(False, roots_only=True)
        yield those(False, roots_only=False), -those(True, roots_only=False)
    yield from (pair for pair in written if pair[0].leaves & moving)


def _tail(w: ProofAttempt, gap: Poly, splits: list[Split]) -> Poly | None:
    """Find P(gap ≥ 0). Returns the positive factor by which the gap exceeds that between the pivot and its bound."""
    finder = Finder(w)
    for bound, x in splits:
        factor = _random_factor(w, finder, bound) if finder.sources.moving(bound) else UNIT
        if factor is None or (u := reciprocal(w, factor)) is None:
            continue
        bound, x = w.reduce(bound * u), w.reduce(x * u)  # so that the bound is fixed
        if (found := _standardised(w, x)) is None:
            continue
        sign, centre, s = found
        factor, x, point = factor * sign, x * sign, quotient(w, bound * sign - centre, s)
        positive = signs.signed(w, factor, strict=True)
        if point is None or positive is None or randoms(point):
            continue
        if z := w.attempt(probabilities.tail, gap, factor, x, s, point):
            whole = function("at least", gap)
            preparation.settle(w, whole - z)
            assert whole.atom is not None
            w.equations.eliminate(z, whole.atom)
            return positive * s if signs.show(w, positive * s) else None
    return None


def _random_factor(w: ProofAttempt, finder: Finder, bound: Poly) -> Poly | None:
    """The bound without its fixed factors, once the χ² variables in it are known to be positive."""
    top, below = fraction(w, bound)
    moving = finder.sources.moving(bound)
    factors = [f for f in factored(top)[1] if f.leaves & moving]
    for f in factors:
        q = signs.signed(w, f.atom.data[0] if f.atom and f.atom.kind == "sqrt" else f)
        law = find_law(w, q) if q else None
        if q and law and law.family == "chi2" and all(signs.show(w, p, strict=True) for p in law.parameters[:2]):
            w.assume(">", laws.continuous(w.state, q))
    return signs.signed(w, product(factors) * over([d for d in below if d.leaves & moving]), strict=True)


def _standardised(w: ProofAttempt, x: Poly) -> tuple[int, Poly, Poly] | None:
    """The sign that gives x a positive scale, and the centre and the scale of its law then."""
    for sign in (1, -1):
        law = find_law(w, x * sign)
        if law is None or law.family not in STANDARD_LAWS:
            continue
        first, *rest = law.parameters
        centre, s = (first, roots.root(w, rest[0])) if law.family == "normal" else (UNIT * 0, first)
        s = s if law.family == "normal" or law.family in SCALED else UNIT
        degrees = law.parameters if law.family == "beta" else () if law.family == "normal" else rest[:-1]
        if all(signs.show(w, p, strict=True) for p in (s, *degrees)):
            return sign, centre, s
    return None


@writes("at least", "both")
def _written(writer: TermWriter, a: Atom) -> Term:
    pairs = zip(a.data[::2], a.data[1::2] or [Poly({})], strict=True)
    return probability(indicator(*(Relation(">" if flag else ">=", writer.term(g), build.num(0)) for g, flag in pairs)))
