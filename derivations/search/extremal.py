"""Best values that are eigenvalues, or sums of them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import TYPE_CHECKING

from derivations.kernel.algebra import Poly, identity, product
from derivations.kernel.goal import Optimum
from derivations.kernel.rules import extremal as rules
from derivations.kernel.rules.spectra import ends, spectrum
from derivations.kernel.state import leaf
from derivations.search import inverses, roots, signs
from derivations.search.quadratics import matrix_quadratic, quadratic
from derivations.search.reciprocals import fraction
from derivations.search.tables import normalises
from derivations.terms import ONE, SCALAR, Term

if TYPE_CHECKING:
    from derivations.search.attempt import ProofAttempt

Visit = Callable[[Term], Poly]


def settle(w: ProofAttempt, number: int, visit: Visit) -> bool:
    """Replace the best value that has this number in the goal, if it is of these kinds."""
    value = w.state.goal.terms[number]
    optimum = w.state.goal.optima[value.args[0]]
    ways = _quotients if optimum.rival.shape[1] == ONE else _partial_sums
    if (z := next(filter(None, ways(w, number, optimum, visit)), None)) and (a := w.state.values[value].atom):
        w.equations.eliminate(z, a)
    return z is not None


def _quotients(w: ProofAttempt, number: int, optimum: Optimum, visit: Visit) -> Iterator[Poly | None]:
    a, objective = leaf(optimum.rival), visit(optimum.at_rival)
    sides = ((h.left.op, visit(h.left.args[0] if h.left.op == "norm" else h.left)) for h in optimum.constraints)
    lengths = [
        quadratic(w, p.T * p if op == "norm" else p, leaf(optimum.chosen))
        for op, p in sides
        if op == "norm" or p.shape == SCALAR
    ]
    for power in (1, 2):
        top, below = fraction(w, product([objective] * power))
        length = next(filter(None, [*lengths, quadratic(w, product(below), a)]), None)
        form = quadratic(w, top, a)
        if not length or not form or not signs.show(w, length[0], strict=True):
            continue
        m, b = (form[0] + form[0].T) * Fraction(1, 2), length[0]
        r = b if b == identity(b.shape[0]) else inverses.inverse(w, roots.root(w, b))
        if r is None or (power == 2 and not signs.show(w, objective)):
            continue
        if z := w.attempt(rules.rayleigh, number, m, b, r, power):
            if (found := spectrum(r.T * m * r).atom) and found.kind == "spectrum":
                normalises.ask("spectrum", w, found)
            for end in ends(r.T * m * r) if power == 2 else ():
                roots.root(w, end)
            yield z


def _partial_sums(w: ProofAttempt, number: int, optimum: Optimum, visit: Visit) -> Iterator[Poly | None]:
    z = leaf(optimum.rival)
    if form := matrix_quadratic(visit(optimum.at_rival), z):
        for written in rules.partial_sums(w.state.goal):
            visit(written)
            for m in (form[0], -form[2]):
                yield w.attempt(rules.leading_eigenvalues, number, m, w.state.goal.number[written])
