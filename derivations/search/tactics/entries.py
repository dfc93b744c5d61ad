"""Sums that do not contract, as in entrywise products, are compared entry by entry, and in each order of summing."""

from itertools import permutations

from derivations.kernel.algebra import UNIT, Atom, Poly, of, product, trace
from derivations.kernel.indices import generic, opened
from derivations.kernel.rules import equations, given, nested_sums
from derivations.search.attempt import ProofAttempt
from derivations.search.polynomials import atoms_in
from derivations.search.tables import concludes
from derivations.terms import ONE

MAX_INDICES = 3


@concludes
def _by_entries(w: ProofAttempt, effort: int) -> bool:
    if effort != 1 or w.state.goal.relation.op != "=":
        return False
    _, p = w.state.difference(w.state.goal.relation)
    _exchange_sums(w, p)
    if not any(a.kind in ("sum", "diag") for _, word in p.terms for a in word):
        return False
    i = generic(p.shape[0], p.leaves)
    j = generic(p.shape[1], p.leaves | {i})
    left, right = (UNIT if e.shape[0] == ONE else of(e) for e in (i, j))
    entry = left.T * p * right
    _exchange_sums(w, w.reduce(entry))
    z = w.attempt(equations.combine, left * entry * right.T, [(left, entry, right.T)])
    for unit in (left, right):
        z = z if z is None or unit is UNIT else w.attempt(equations.sum_over, "=", z, unit)
    return z is not None and w.applies(given.conclude, z)


def _unrolled(a: Atom, taken: frozenset[Atom]) -> tuple[Poly, list[Atom]]:
    """A scalar as the summand of a sum over the indices of all the diagonals in it."""
    k = (
        next((k for k, letter in enumerate(a.data) if letter.kind == "diag"), None)
        if a.kind in ("word", "trace")
        else None
    )
    if k is None:
        return of(a), []
    body, e = opened(a.data[k], taken)
    summand = trace(product([*map(of, a.data[:k]), of(e) * body * of(e.T), *map(of, a.data[k + 1 :])]))
    if len(summand.terms) != 1:
        return summand, [e]
    [((scalars, _), c)] = summand.terms.items()
    found, indices = UNIT * c, [e]
    for scalar in scalars:
        inner, more = _unrolled(scalar, taken.union(indices))
        found, indices = found * inner, indices + more
    return found, indices


def _exchange_sums(w: ProofAttempt, p: Poly) -> None:
    for a in atoms_in(p):
        if a.kind in ("word", "trace") and a.leaves <= p.leaves and w.first_time("exchange", a):
            summand, indices = _unrolled(a, a.leaves)
            units, summand = [*map(of, indices)], w.reduce(summand)
            for order in [*permutations(units)][1:] if len(units) <= MAX_INDICES else ():
                w.equations.add(w.attempt(nested_sums.exchange_sums, summand, units, list(order)) or p * 0)
    w.equations.run(0)
