"""The plan of a proof search: prepare the goal, try to conclude, and work harder step by step."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import TypeVar

from derivations.kernel import certificate
from derivations.kernel.algebra import LimitError, Poly, RuleError, of, trace
from derivations.kernel.goal import Goal
from derivations.kernel.rules import equations, given, order
from derivations.kernel.state import State
from derivations.kernel.theorem import KernelTheorem, check
from derivations.search import cones, inequality_lemmas, inverses, laws, preparation, roots, signs, squares, tactics
from derivations.search.attempt import ProofAttempt
from derivations.search.polynomials import atoms_in, eye_like
from derivations.search.tables import concludes
from derivations.terms import ONE, SCALAR, Context, Relation
from derivations.terms.operators import LAWS

BUDGET = 400_000  # rewriting steps for each way of laying out the goal
Found = TypeVar("Found")
assert squares and tactics  # importing them fills the tables


def attempts(
    context: Context, relation: Relation, finish: Callable[[ProofAttempt], Found | None], budget: int
) -> Found | None:
    """Prepare the goal in each promising way, until `finish` finds what it is after."""
    try:
        goal = Goal(context, relation)
    except (RuleError, ValueError):
        return None
    blocks = preparation.partitions(goal.terms)
    layouts = [(True, False)]
    if any(n.parts for n in blocks):
        layouts.append((True, True))
    if blocks and not any(t.op == "block" and not t.shape[1].parts for t in goal.terms):
        layouts.insert(0 if all(t.op not in ("block", "part", "entry") for t in goal.terms) else 2, (False, False))
    for layout in layouts:
        w = ProofAttempt(State(goal, budget), *layout)
        try:
            preparation.prepare(w)
            if (found := finish(w)) is not None:
                return found
        except (RuleError, LimitError, RecursionError):
            continue
    return None


@lru_cache(maxsize=512)
def find_proof(context: Context, relation: Relation, budget: int = BUDGET) -> KernelTheorem | None:
    """Search for a proof that the relation holds for all sizes and values, wherever both sides are defined."""

    def finish(w: ProofAttempt) -> KernelTheorem | None:
        if any(_conclude(w, effort) for effort in efforts(w)):
            return check(context, relation, certificate.encode(w.state))
        return None

    return attempts(context, relation, finish, budget)


def _sides(w: ProofAttempt) -> list[Poly]:
    _, left, right = w.state.goal.relation
    return [w.lower(t) for t in (left, *(w.state.goal.parts[right] if right.op in LAWS else [right]))]


def efforts(w: ProofAttempt) -> Iterator[int]:
    """Draw more and more consequences from what is known, pausing after each round."""
    relation = w.state.goal.relation
    left, *right = _sides(w)
    done = (lambda: w.vanishes(left - right[0])) if relation.op == "=" and relation.left is not relation.right else None
    yield 0
    w.equations.run(100, done)
    for side in _sides(w):
        preparation.refresh(w, side)
    yield 1
    inverses.of_givens(w)
    for a in [a for side in _sides(w) for a in atoms_in(side) if a.kind == "sym" and a.shape != SCALAR]:
        inverses.inverse(w, of(a), 0)
    letters = [of(b) for side in _sides(w) for a in atoms_in(side, deep=True) for b in {a, a.T}]
    roots.commute(w, letters + [p for _, p in w.given])
    w.equations.run(400, done)
    for side in _sides(w):
        preparation.refresh(w, side)
    yield 2


def _conclude(w: ProofAttempt, effort: int) -> bool:
    relation = w.state.goal.relation
    if any(conclude(w, effort) for conclude in concludes):
        return True
    if relation.op in ("~", "perp"):
        return laws.conclude(w)
    if relation.op == "propto":
        return False
    op, p = w.state.difference(relation)
    if op == "=":
        _show_zero(w, p, effort)
    elif op == "!=":
        inverses.invertible(w, p, 3)
    else:
        if not signs.show(w, p, op == ">", 1 if effort == 0 else 3):
            inequality_lemmas.learn(w, p)
            signs.show(w, p, op == ">", 3 + (effort == 2))
    return w.applies(given.conclude, p)


def _show_zero(w: ProofAttempt, p: Poly, effort: int) -> None:
    if effort == 0 or w.vanishes(p):
        return
    for b in (p, p.T) if len(p.terms) <= 20 and p.shape != SCALAR else ():
        for s in (eye_like(b), *(s for op, s in w.given if op == ">" and s.shape == eye_like(b).shape)):
            if w.applies(order.null, b, s):
                w.equations.add(s * b)
                w.equations.run(30) if s.constant or inverses.inverse(w, s) else None
    if effort == 2:
        _zero_squares(w)
        inequality_lemmas.squeeze(w, p)
        _zero_in_a_metric(w, p)
        if p.shape == SCALAR and signs.show(w, p, depth=2) and signs.show(w, -p, depth=2):
            order.antisymmetry(w.state, p)


def _zero_in_a_metric(w: ProofAttempt, p: Poly) -> None:
    """P is 0 if tr(PᵀSPS) is, for some S ≻ 0. This is how a count of dimensions shows that subspaces fill the space."""
    for s in cones.metrics(w, p) if p.shape[0] == p.shape[1] != ONE and len(p.terms) <= 8 else ():
        if w.vanishes(trace(w.reduce(p.T * s) * w.reduce(p * s))) and (k := inverses.inverse(w, s)) is not None:
            half = roots.root(w, s)
            z = w.attempt(order.null, p * half, s)
            if z is not None and w.applies(equations.combine, p, [(k, z, half * k)]):
                return


def _zero_squares(w: ProofAttempt) -> None:
    """A norm that is 0 belongs to a matrix that is 0."""
    for t in w.state.goal.terms:
        if t.op == "norm" or (t.op == "mul" and len(t.args) == 2 and t.args[0].op == "transpose"):
            b = w.state.values.get(t.args[-1])
            if b is not None and w.reduce(b) and w.applies(order.null, b, eye_like(b)):
                w.equations.add(b)
    w.equations.run(60)
