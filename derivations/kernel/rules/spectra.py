"""Eigenvalues and generalised inverses.

``spectrum(P)`` is the column λ(P) of the eigenvalues of the symmetric part of P, the largest first. A polynomial is
given by its coefficients, from the constant on.
"""

from collections.abc import Sequence
from functools import reduce

from derivations.kernel.algebra import (
    UNIT,
    Poly,
    atom,
    declare_function,
    function,
    identity,
    of,
    ones,
    scalar,
    selector,
    square,
    trace,
)
from derivations.kernel.indices import bind, generic, is_generic, is_unit, summed
from derivations.kernel.state import State, need, rule
from derivations.kernel.tables import defines, lowers
from derivations.terms import ONE, SCALAR, Context, Dim, Term, build
from derivations.terms.spectra import eigenvalue, gram


@declare_function("spectrum")
def spectrum(p: Poly) -> Poly:
    n = square(p).shape[0]
    if not any(word for _, word in p.terms):  # cI
        return Poly(p.terms) * ones(n)
    return of(atom("spectrum", (p,), (n, ONE)))


@declare_function("ginv")
def _generalised(p: Poly) -> Poly:
    """Some generalised inverse, of which nothing else is assumed: not even that it commutes with transposition."""
    return of(atom("ginv", (p,), p.shape[::-1]))


@lowers("spectrum", "ginv")
def _lowered(state: State, t: Term, parts: list[Poly]) -> Poly:
    return function(t.op, parts[0])


@defines("singular")
def _singular(t: Term, context: Context) -> Term:
    return build.sqrt(eigenvalue(gram(t.args[0], t.data), t.args[1]))


@rule
def generalised_inverse(state: State, p: Poly) -> Poly:
    """⊢ P P⁻ P = P."""
    return state.learn("=", p * function("ginv", p) * p - p)


def ends(p: Poly) -> tuple[Poly, Poly]:
    """The largest and the smallest eigenvalue."""
    n = p.shape[0]
    return selector(Dim(), ONE, n).T * spectrum(p), selector(n.minus(ONE), ONE, n).T * spectrum(p)


def _symmetric(state: State, *matrices: Poly) -> None:
    need(all(square(p).shape != SCALAR and state.is_zero(p - p.T) for p in matrices), "symmetric matrices")


def _at(p: Poly, unit: Poly) -> Poly:
    """An eigenvalue. A fact about it holds for each value of a generic index, so P must not depend on that."""
    e = unit.atom
    need(e and is_unit(e) and e.shape[0] == p.shape[0] and e not in p.leaves and e.kind != "member", "a unit column")
    return unit.T * spectrum(p)


@rule
def extreme_eigenvalues(state: State, p: Poly, unit: Poly) -> list[Poly]:
    """P ≡ Pᵀ ⊢ λₙI ⪯ P ⪯ λ₁I, and λₙ ≤ λⱼ ≤ λ₁; and λ₁ ≤ tr P if P ⪰ 0."""
    _symmetric(state, p)
    (top, bottom), one, x = ends(p), identity(p.shape[0]), _at(p, unit)
    gaps = [top * one - p, p - bottom * one, top - x, x - bottom, top - bottom]
    return [state.learn(">=", gap) for gap in gaps + [trace(p) - top] * state.holds(">=", p)]


@rule
def weyl(state: State, p: Poly, q: Poly, unit: Poly) -> Poly:
    """P and Q are symmetric and P ⪰ Q ⊢ λⱼ(P) ≥ λⱼ(Q), strictly if P ≻ Q."""
    _symmetric(state, p, q)
    need(state.holds(">=", p - q), "ordered matrices")
    return state.learn(">" if state.sign(p - q) else ">=", _at(p, unit) - _at(q, unit))


def polynomial(coefficients: Sequence[Poly], x: Poly) -> Poly:
    one = identity(x.shape[0])
    return reduce(lambda value, c: value * x + scalar(c) * one, reversed(coefficients), one * 0)


@rule
def increasing_spectrum(state: State, p: Poly, q: Poly, coefficients: Sequence[Poly]) -> Poly:
    """P ≡ f(Q), where f has no negative coefficient but its constant, and is linear or Q ⪰ 0 ⊢ λ(P) = f(λ(Q))."""
    _symmetric(state, q)
    need(all(state.holds(">=", scalar(c)) for c in coefficients[1:]), "an increasing polynomial")
    need(len(coefficients) <= 2 or state.holds(">=", q), "a matrix that is ⪰ 0")
    need(state.is_zero(p - polynomial(coefficients, q)), "a polynomial in the matrix")
    e = generic(q.shape[0], q.leaves.union(*(c.leaves for c in coefficients)))
    return state.learn("=", spectrum(p) - summed(of(e) * polynomial(coefficients, _at(q, of(e))), e))


@rule
def reversed_spectrum(state: State, p: Poly, q: Poly) -> list[Poly]:
    """P ≡ −Q ⊢ λ₁(P) = −λₙ(Q); and Q ≻ 0, PQ ≡ I ⊢ λ₁(P) λₙ(Q) = 1. Likewise with 1 and n exchanged."""
    _symmetric(state, p, q)
    negated = state.is_zero(p + q)
    need(negated or (state.holds(">", q) and state.is_zero(p * q - identity(p.shape[0]))), "a negative or an inverse")
    return [state.learn("=", a + b if negated else a * b - UNIT) for a, b in zip(ends(p), ends(q)[::-1], strict=True)]


@rule
def exchanged_spectrum(state: State, a: Poly, b: Poly) -> Poly:
    """AB and BA are symmetric ⊢ they have the same eigenvalues if A is square, and the same largest if both are ⪰ 0."""
    need(a.shape == b.shape[::-1], "matrices that multiply both ways")
    p, q = a * b, b * a
    need(state.is_zero(p - p.T) and state.is_zero(q - q.T), "symmetric products")
    if a.shape[0] == a.shape[1]:
        return state.learn("=", spectrum(p) - spectrum(q))
    need(state.holds(">=", p) and state.holds(">=", q), "products that are ⪰ 0")
    return state.learn("=", ends(p)[0] - ends(q)[0])


def _at_each(state: State, p: Poly, index: Poly, *polynomials: Sequence[Poly]) -> list[Poly]:
    """The polynomials at a generic eigenvalue."""
    _symmetric(state, p)
    e = index.atom
    need(e and is_generic(e) and not any(e in c.leaves for each in polynomials for c in each), "a fresh index")
    return [polynomial(each, _at(p, index)) for each in polynomials]


@rule
def spectral_roots(state: State, p: Poly, index: Poly, f: Sequence[Poly]) -> tuple[str, Poly]:
    """For symmetric P: f(P) = 0 ⊢ each f(λⱼ) = 0; and each f(λⱼ) ≠ 0 ⊢ f(P) is invertible."""
    [value] = _at_each(state, p, index, f)
    if state.is_invertible(value):
        return "!=", state.learn("!=", polynomial(f, p))
    need(state.is_zero(polynomial(f, p)), "a polynomial that is 0 at the matrix, or at no eigenvalue")
    return "=", state.learn("=", value)


@rule
def spectral_sum(state: State, p: Poly, index: Poly, f: Sequence[Poly], g: Sequence[Poly], h: Poly, m: Poly) -> Poly:
    """For symmetric P: g(λⱼ) ≠ 0, g(λⱼ) hⱼ ≡ f(λⱼ) and g(P) M ≡ f(P) ⊢ Σ hⱼ = tr M."""
    above, below = _at_each(state, p, index, f, g)
    e = index.atom
    assert e is not None
    need(state.is_invertible(below) and state.is_zero(below * scalar(h) - above), "a quotient of polynomials")
    need(m.shape == p.shape and e not in m.leaves and all(v.kind != "member" for v in h.leaves), "a matrix like P")
    need(state.is_zero(polynomial(g, p) * m - polynomial(f, p)), "the same quotient of matrices")
    return state.learn("=", summed(h, e) - trace(m))


@rule
def spectral_product(state: State, p: Poly, index: Poly, f: Sequence[Poly]) -> list[Poly]:
    """For symmetric P ⊢ det f(P) = Π f(λⱼ); and log det f(P) = Σ log f(λⱼ), if each f(λⱼ) > 0."""
    [value] = _at_each(state, p, index, f)
    e, determinant = index.atom, function("det", polynomial(f, p))
    assert e is not None
    zeros = [bind("prod", value, e) - determinant]
    zeros += [summed(function("log", value), e) - function("log", determinant)] * state.holds(">", value)
    return [state.learn("=", z) for z in zeros]
