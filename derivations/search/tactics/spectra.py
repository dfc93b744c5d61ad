"""Eigenvalues are reduced to those of simpler matrices, bounded by Weyl's inequality, and summed as traces."""

from collections.abc import Iterator
from fractions import Fraction

from derivations.kernel.algebra import UNIT, Atom, Poly, chain, of, product, selector
from derivations.kernel.indices import generic
from derivations.kernel.rules import equations, functions, optima
from derivations.kernel.rules import spectra as rules
from derivations.kernel.rules.spectra import polynomial, spectrum
from derivations.search import determinants, inverses, logarithms, signs
from derivations.search.attempt import ProofAttempt
from derivations.search.polynomials import (
    argument,
    atoms_in,
    coefficients,
    eye_like,
    factored,
    monomial,
    powers_of,
    prefixes,
)
from derivations.search.reciprocals import fraction, over, reciprocal
from derivations.search.tables import concludes, normalises, prepares, writes
from derivations.search.term_writer import TermWriter
from derivations.terms import ONE, SCALAR, Dim, Term, pointwise, spectra

NONE = Poly({})
MAX_MATRICES = 40


@writes("spectrum", "ginv")
def _written(writer: TermWriter, a: Atom) -> Term:
    return getattr(spectra, a.kind)(writer.term(a.data[0]))


@writes("smooth")
def _written_function(writer: TermWriter, a: Atom) -> Term | None:
    order = a.data[2].constant
    return None if order is None else pointwise.smooth(writer.term(a.data[1]), writer.term(a.data[0]), int(order))


@normalises("ginv")
def _generalised(w: ProofAttempt, a: Atom) -> None:
    """Besides PGP = P: for an invertible P it is the inverse; and for P = BᵀB, the products BGBᵀ and BGP are known."""
    p = a.data[0]
    if not w.first_time("ginv", a):
        return
    z = rules.generalised_inverse(w.state, p)
    if (k := inverses.inverse(w, p, 1)) is not None:
        w.equations.push(0, [(k, z, k)])
    elif (k := inverses.one_sided(w, p)) is not None:
        w.equations.push(0, [(k, z, UNIT) if w.vanishes(k * p - eye_like(k)) else (UNIT, z, k)])
    w.equations.add(z)
    w.equations.run(2 * inverses.EAGER_PAIRS)


@concludes
def _rank_by_a_generalised_inverse(w: ProofAttempt, effort: int) -> bool:
    """rank P = tr(PQ) for any Q with PQP = P, and the goal's own generalised inverses give some."""
    terms = [t for t in w.state.goal.terms if t.op in ("rank", "ginv") and t in w.visited and not effort]
    for p, g in ((w.lower(a.args[0]), w.lower(b)) for a in terms for b in terms if (a.op, b.op) == ("rank", "ginv")):
        for q in (
            g,
            g.T,
            *([g * p.T] if g.shape[1] == p.shape[1] else ()),
            *([p.T * g] if g.shape[0] == p.shape[0] else ()),
        ):
            if q.shape == p.shape[::-1] and (z := w.attempt(equations.rank, p, q)):
                w.equations.add(z)
                w.equations.run(0)
    return False


def _units(w: ProofAttempt, p: Poly) -> list[Poly]:
    n = p.shape[0]
    return [of(generic(n, p.leaves)), selector(Dim(), ONE, n), selector(n.minus(ONE), ONE, n)]


def _settle(w: ProofAttempt, p: Poly) -> None:
    if (a := spectrum(p).atom) and a.kind == "spectrum":
        _simplify(w, a)


@normalises("spectrum")
def _simplify(w: ProofAttempt, a: Atom) -> None:
    p = a.data[0]
    if not w.is_live(a) or not w.vanishes(p - p.T) or not w.first_time("spectrum", a):
        return
    if z := next(filter(None, _by_simpler(w, p)), None):
        w.equations.eliminate(z, a)
        w.equations.run(0)
        return
    units = _units(w, p)
    for side in (p, -p):
        if signs.show(w, side, True, 2) or signs.show(w, side, False, 2):
            pair = (p, p * 0) if side is p else (p * 0, p)
            for unit in units:
                w.give(w.attempt(rules.weyl, *pair, unit))
            break
    for gap in rules.extreme_eigenvalues(w.state, p, units[0]):
        w.give(gap)
    for z in _at_the_ends(w, p):
        w.equations.add(z)
    if (c := signs.eigenvalue(w, w.reduce(p), eye_like(p))) is not None:  # a multiple of a projection
        w.assume(*rules.spectral_roots(w.state, p, units[0], [NONE, -c, UNIT]))
    w.equations.run(0)


def _by_simpler(w: ProofAttempt, p: Poly) -> Iterator[Poly | None]:
    """Equations that give all the eigenvalues of P by those of a simpler matrix."""
    r = w.reduce(p)
    if r != p:
        _settle(w, r)
        yield w.attempt(functions.congruent, "spectrum", p, r)
    shift = coefficients(r).get((), NONE)
    if not (rest := r - shift * eye_like(r)):
        return
    top, below = fraction(w, rest)
    c, scalars, q = factored(top)
    scale = product(scalars) * over(below) * c
    if q != r and -q != r and (signed := signs.signed(w, scale)) is not None:
        q = q if signed == scale else -q
        _settle(w, q)
        yield w.attempt(rules.increasing_spectrum, p, q, [shift, signed])
    [(scalars_of_word, word), *others] = r.terms
    if others or scalars_of_word or r.terms[(), word] != 1:
        return
    for k in range(len(word), 1, -1):
        q = chain(word[: len(word) // k])
        if word == word[: len(word) // k] * k and signs.show(w, q):
            _settle(w, q)
            yield w.attempt(rules.increasing_spectrum, p, q, [*[NONE] * k, UNIT])
    for first, last in prefixes(r):
        turned = w.reduce(last * first)
        simpler = max((len(each) for _, each in turned.terms), default=0), sorted(turned.terms)
        if turned.shape == r.shape == first.shape and simpler < (len(word), [((), word)]):
            _settle(w, last * first)
            yield w.attempt(rules.exchanged_spectrum, first, last)


def _at_the_ends(w: ProofAttempt, p: Poly) -> Iterator[Poly]:
    """Equations on the largest and the smallest eigenvalue alone, or that give those of a matrix from its root's."""
    a = p.atom
    other = argument(a) if a and a.kind == "inv" else -p if factored(p)[0] == -1 else None
    if other is not None and (other == -p or signs.show(w, other, strict=True)):
        _settle(w, other)
        yield from w.attempt(rules.reversed_spectrum, p, other) or ()
    if a and a.kind == "sqrt" and (z := w.attempt(rules.increasing_spectrum, a.data[0], p, [NONE, NONE, UNIT])):
        yield z
    present = [w.lower(t.args[0]) for t in w.state.goal.terms if t.op == "spectrum" and t in w.visited]
    for first, last in prefixes(p):
        turned = last * first
        wanted = turned.shape != p.shape and (turned.shape == SCALAR or w.reduce(turned) in present)
        if wanted and signs.show(w, turned) and signs.show(w, first * last):
            yield w.attempt(rules.exchanged_spectrum, first, last) or NONE


def _eigenvalue_in(x: Atom) -> tuple[Poly, Poly] | None:
    """The matrix and the unit column of a scalar that is one eigenvalue."""
    if x.kind != "word" or len(x.data) != 2:
        return None
    pairs = ((x.data[1], x.data[0].T), (x.data[0].T, x.data[1]))
    return next(((a.data[0], of(e)) for a, e in pairs if a.kind == "spectrum" and e.kind in ("index", "slice")), None)


def _coefficients_in(p: Poly, x: Atom) -> list[Poly]:
    table = powers_of(p, x)
    return [table.get(k, NONE) for k in range(max(table, default=0) + 1)]


@prepares("sum", "prod")
def _over_the_spectrum(w: ProofAttempt, t: Term) -> None:
    index, inside = w.state.goal.parts[t]
    if not inside.is_scalar or not any(part.op == "spectrum" for part in w.visited):
        return
    unit, body = w.state.unit(index, index.data[1]), w.lower(inside)
    for x in atoms_in(body, deep=True):
        if (found := _eigenvalue_in(x)) is None or found[1] != unit:
            continue
        p, logs = found[0], [a for a in atoms_in(body) if a.kind == "log" and x in atoms_in(a.data[0])]
        for factor in [body] if t.op == "prod" else [a.data[0] for a in logs]:
            f = _coefficients_in(factor, x)
            signs.show(w, factor, strict=True) if logs else None
            determinant = determinants.det(w, polynomial(f, p))
            logarithms.log(w, determinant) if logs else None
            for z in w.attempt(rules.spectral_product, p, unit, f) or ():
                w.equations.add(z)
        if t.op == "sum" and not logs:
            _as_trace(w, p, unit, x, body)


def _as_trace(w: ProofAttempt, p: Poly, unit: Poly, x: Atom, body: Poly) -> None:
    top, below = fraction(w, body)
    f, g = _coefficients_in(top, x), _coefficients_in(product(below), x)
    if reciprocal(w, product(below)) is None or not w.applies(rules.spectral_roots, p, unit, g):
        return
    k: Poly | None = eye_like(p)
    for d in below:
        matrix = polynomial(each := _coefficients_in(d, x), p)
        inverse = inverses.inverse(w, matrix) if w.applies(rules.spectral_roots, p, unit, each) else None
        k = None if k is None or inverse is None else w.reduce(inverse * k)
    w.equations.run(inverses.EAGER_PAIRS)
    if k is not None and (z := w.attempt(rules.spectral_sum, p, unit, f, g, body, w.reduce(k * polynomial(f, p)))):
        w.equations.add(z)


def _under_traces(w: ProofAttempt) -> None:
    """λₙ tr S ≤ tr(PS) ≤ λ₁ tr S, for each matrix S ⪰ 0 of the goal."""
    values = list(dict.fromkeys(map(w.reduce, w.state.values.values())))[:MAX_MATRICES]
    for p in (w.lower(t.args[0]) for t in w.state.goal.terms if t.op == "spectrum" and t in w.visited):
        (top, bottom), one = rules.ends(p), eye_like(p)
        for s in (
            s for s in values if s.shape == p.shape != SCALAR and s.constant is None and signs.show(w, s, depth=1)
        ):
            for gap in (top * one - p, p - bottom * one):
                if signs.show(w, gap, depth=1):
                    w.give(w.attempt(optima.definite_trace, one, gap, s))


@concludes
def _by_weyl(w: ProofAttempt, effort: int) -> bool:
    """Read a bound on one eigenvalue as a bound on its matrix, with the other eigenvalues as numbers or matrices."""
    goal = w.state.goal
    if (
        effort != 1
        or goal.relation.op not in ("<", "<=", ">", ">=", "=")
        or all(t.op != "spectrum" for t in goal.terms)
    ):
        return False
    op, gap = w.state.difference(goal.relation)
    _under_traces(w)
    linear = {m[0]: c for (m, _), c in gap.terms.items() if len(m) == 1 and _eigenvalue_in(m[0])}
    for x, c in linear.items():
        p, unit = _eigenvalue_in(x) or (NONE, NONE)
        bound = of(x) - gap * (1 / Fraction(c))
        guesses = [bound * eye_like(p)]
        for y, d in linear.items():
            q, place = _eigenvalue_in(y) or (NONE, NONE)
            if place == unit and d * c < 0:
                share = -Fraction(d) / c
                guesses.append(q * share + (bound - monomial((y,), share)) * eye_like(p))
        for q in guesses:
            for larger, smaller in [(p, q), (q, p)] if op == "=" else [(p, q) if c > 0 else (q, p)]:
                if signs.show(w, larger - smaller, op == ">", 2):
                    _settle(w, q)
                    w.give(w.attempt(rules.weyl, larger, smaller, unit))
    return False
