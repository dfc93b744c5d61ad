"""Means of polynomials in random symbols."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

from derivations.kernel.algebra import (
    UNIT,
    Atom,
    Poly,
    RuleError,
    Word,
    function,
    of,
    product,
    total,
    trace,
)
from derivations.kernel.dependence import support
from derivations.kernel.indices import generic, opened, rebound, substitute, summed
from derivations.kernel.linearity import pulled_out, unsummed
from derivations.kernel.tables import Hooks
from derivations.terms.dims import ONE

NOT_POLYNOMIAL = 1 << 20
MULTILINEAR: set[str] = set()  # functions that are linear in each argument

bases: Hooks[Callable[[Poly, Atom, frozenset[Atom]], tuple[Poly, list[Atom]] | None]] = Hooks()
"""Another way to run through the unit columns of a symbol in a polynomial: a column, and its new indices."""


class MomentLaw(NamedTuple):
    normal: bool
    mean: Poly
    covariance: Poly


def randoms(p: Poly) -> list[Atom]:
    if any(leaf.kind == "chosen" for leaf in p.leaves):
        raise RuleError("an optimum has to be found before its law can be")
    return sorted(leaf for leaf in p.leaves if leaf.kind == "random")


def degree(p: Poly, variables: frozenset[Atom]) -> int:
    """The degree of p in the variables, as it is written; at least NOT_POLYNOMIAL if it is no polynomial in them."""
    return max((sum(_degree_of(a, variables) for a in m + w) for m, w in p.terms), default=0)


def _degree_of(a: Atom, variables: frozenset[Atom]) -> int:
    if a.leaves.isdisjoint(variables):
        return 0
    if a.kind in ("word", "trace"):
        return sum(_degree_of(letter, variables) for letter in a.data)
    if a.kind in MULTILINEAR:
        return sum(degree(arg, variables) for arg in a.data)
    if a.kind in ("diag", "sum"):
        return degree(a.data[0], variables)
    return 1 if a in variables or a.T in variables else NOT_POLYNOMIAL


def derivative(p: Poly, z: Atom, direction: Poly) -> Poly:
    """The derivative of a polynomial in z along a direction."""

    def of_product(atoms: tuple[Atom, ...]) -> list[Poly]:
        moving = [k for k, a in enumerate(atoms) if z in a.leaves]
        return [product(of_atom(a) if k == j else of(a) for k, a in enumerate(atoms)) for j in moving]

    def of_atom(a: Atom) -> Poly:
        if a.flipped:
            return of_atom(a.T).T
        if a == z:
            return direction
        if a.kind in ("word", "trace"):
            return total(map(trace, of_product(a.data)), UNIT.shape)
        if a.kind in MULTILINEAR:
            moved = ((k, derivative(arg, z, direction)) for k, arg in enumerate(a.data) if z in arg.leaves)
            return total((function(a.kind, *a.data[:k], d, *a.data[k + 1 :]) for k, d in moved), a.shape)
        if a.kind not in ("diag", "sum"):
            raise RuleError(f"{a!r} is not a polynomial in {z!r}")
        body, e = opened(a, direction.leaves | {z})
        return rebound(a.kind, derivative(body, z, direction), e)

    parts = []
    for (m, w), c in p.terms.items():
        parts += [change * Poly({((), w): c}, p.shape) for change in of_product(m)]
        parts += [Poly({(m, ()): c}) * change for change in of_product(w)]
    return total(parts, p.shape)


def paired(p: Poly, z: Atom, w: Atom, covariance: Poly) -> Poly:
    """Σᵢⱼ covarianceᵢⱼ ∂²p / ∂zᵢ ∂wⱼ."""
    if w.shape[0] == ONE:
        return derivative(derivative(p, w, UNIT), z, covariance)
    taken = p.leaves | covariance.leaves
    e = generic(w.shape[0], taken)
    unit, indices = next(filter(None, (basis(p, w, taken) for basis in bases)), (of(e), [e]))
    return reduce(summed, indices, derivative(derivative(p, w, unit), z, covariance * unit))


def mean(p: Poly, laws: Mapping[Atom, MomentLaw], spend: Callable[[int], None]) -> Poly:
    """E[p]. Each symbol with a law is independent of the rest, so they are averaged out one at a time."""
    for z in randoms(p):
        if z in laws:
            p = mean_over(p, z, laws[z], spend)
    return total((_unknown(Poly({key: c}, p.shape)) for key, c in p.terms.items()), p.shape)


def mean_over(p: Poly, z: Atom, law: MomentLaw, spend: Callable[[int], None]) -> Poly:
    """Average one symbol out of each term in which its law's moments allow that."""
    return total((_averaged(Poly({key: c}, p.shape), z, law, spend) for key, c in p.terms.items()), p.shape)


def _averaged(term: Poly, z: Atom, law: MomentLaw, spend: Callable[[int], None]) -> Poly:
    """Isserlis's theorem, as E f(z) = Σₖ (Δ/2)ᵏ f(μ) / k!. Up to degree 2 it needs no normality."""
    order = degree(term, frozenset({z}))
    if not 0 < order <= (12 if law.normal else 2):
        return term
    series = [term]
    for k in range(1, order // 2 + 1):
        spend(len(series[-1].terms) * order**3)  # roughly the work that follows
        series.append(paired(series[-1], z, z, law.covariance) * Fraction(1, 2 * k))
    return substitute(total(series, term.shape), {z: law.mean})


def _unknown(term: Poly) -> Poly:
    """Name a mean that no law gives, after taking out of it what is fixed."""

    def is_fixed(letters: Word) -> bool:
        return not support(letters)

    if found := unsummed(term, is_fixed):
        body, e = found
        return summed(total((_unknown(Poly({key: c}, body.shape)) for key, c in body.terms.items()), body.shape), e)
    return pulled_out(term, is_fixed, lambda core: function("mean", core))
