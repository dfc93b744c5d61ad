"""Signs, the greater and the lesser of scalars, and smooth functions."""

from fractions import Fraction
from functools import reduce

from derivations.kernel.algebra import UNIT, Atom, Poly, atom, declare_function, function, of, scalar
from derivations.kernel.indices import is_generic
from derivations.kernel.rewriting import Rewriter
from derivations.kernel.state import State, need, rule
from derivations.kernel.tables import defines, differentiates, lowers, simplifies
from derivations.terms import ONE, Context, Term, build
from derivations.terms.pointwise import smooth


@defines("sign")
def _sign(t: Term, context: Context) -> Term:
    """sign a = a/|a|, where 1/0 = 0."""
    return build.mul(t.args[0], build.pinv(build.abs(t.args[0])))


@defines("max", "min")
def _extreme(t: Term, context: Context) -> Term:
    """(a + b ± |a − b|)/2."""

    def of_two(a: Term, b: Term) -> Term:
        gap = build.abs(build.sub(a, b))
        return build.mul(build.num(Fraction(1, 2)), build.add(a, b, gap if t.op == "max" else build.neg(gap)))

    return reduce(of_two, t.args)


@declare_function("largest")
def _largest(p: Poly) -> Poly:
    need(p.shape[1] == ONE, "a column")
    return p if p.shape[0] == ONE else of(atom("largest", (p,)))


@lowers("largest")
def _lowered_largest(state: State, t: Term, parts: list[Poly]) -> Poly:
    return function("largest", parts[0])


@rule
def greatest_entry(state: State, p: Poly, index: Poly, bound: Poly) -> Poly:
    """c ≥ pᵢ for a generic i ⊢ c ≥ max p, strictly if c > pᵢ. With max p for c, it needs no premise."""
    e, top = index.atom, function("largest", p)
    need(e and is_generic(e) and e.shape == p.shape and e not in p.leaves | scalar(bound).leaves, "a fresh index")
    gap = bound - index.T * p
    if bound == top:
        return state.learn(">=", gap)
    need(state.holds(">=", gap), "a bound on every entry")
    return state.learn(">" if state.sign(gap) else ">=", bound - top)


@declare_function("smooth", arity=3)
def _applied(a: Poly, which: Poly, order: Poly) -> Poly:
    """Some function of a, for each symbol and order. Nothing is assumed of it."""
    return of(atom("smooth", (scalar(a), which, scalar(order))))


@lowers("smooth")
def _lowered(state: State, t: Term, parts: list[Poly]) -> Poly:
    return function("smooth", parts[1], parts[0], UNIT * t.data)


@simplifies("smooth")
def _congruent(rewriter: Rewriter, a: Atom) -> Poly | None:
    inner = rewriter.reduce(a.data[0])
    return None if inner == a.data[0] else function("smooth", inner, *a.data[1:])


@differentiates("smooth")
def _chain_rule(t: Term, changes: list[Term | None]) -> Term | None:
    return None if changes[0] or not changes[1] else build.mul(smooth(t.args[0], t.args[1], t.data + 1), changes[1])
