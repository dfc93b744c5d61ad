"""Eigenvalues as best values."""

from derivations.kernel.algebra import UNIT, Poly, function, identity, of, product, trace
from derivations.kernel.goal import Goal, Optimum
from derivations.kernel.indices import is_generic
from derivations.kernel.rules.spectra import ends
from derivations.kernel.state import State, leaf, need, rule
from derivations.terms import ONE, Dim, Term, build, mentions
from derivations.terms.conditions import position
from derivations.terms.rewrite import as_dim
from derivations.terms.spectra import eigenvalue
from derivations.terms.spectra import gram as gram_of


def _best(state: State, number: int) -> tuple[Term, Optimum, bool]:
    """A best value over a plain symbol, its layout, and whether it is a minimum."""
    value = state.goal.terms[number]
    need(value.op == "optimum" and state.outer is None and value.args[0].args[1].op == "sym", "a best value")
    need(value.args[0] not in state.choices, "a point that is not yet chosen")
    return value, state.goal.optima[value.args[0]], value.args[0].op == "argmin"


def _conditions(state: State, optimum: Optimum) -> list[tuple[str, Poly]]:
    """What must hold at a point for the objective to be defined there. A sum of squares always has a root."""
    state.value(optimum.at_rival)
    norms = {state.goal.parts[t][0] for t in state.goal.terms if t.op in ("norm", "abs")}
    return [needed for t, needed in state.needs.items() if mentions(t, optimum.rival) and t not in norms]


def _fixed(optimum: Optimum, *polys: Poly) -> None:
    moving = {leaf(optimum.rival), leaf(optimum.chosen)}
    need(all(moving.isdisjoint(p.leaves) and not any(map(is_generic, p.leaves)) for p in polys), "fixed matrices")


@rule
def rayleigh(state: State, number: int, m: Poly, b: Poly, r: Poly, power: int) -> Poly:
    """The objective, or its square if it is ≥ 0, is aᵀMa/aᵀBa, over all a ≠ 0 or all with aᵀBa = 1; M is symmetric and
    RᵀBR ≡ I ⊢ it ranges from the smallest to the largest eigenvalue of RᵀMR."""
    value, optimum, least = _best(state, number)
    _fixed(optimum, m, b, r)
    a, c, objective = of(leaf(optimum.rival)), of(leaf(optimum.chosen)), state.value(optimum.at_rival)
    need(a.shape[1] == ONE and m.shape == b.shape == r.shape == (a.shape[0],) * 2, "square matrices for a column")
    need(state.is_zero(m - m.T) and state.is_zero(b - b.T), "symmetric matrices")
    need(state.is_zero(r.T * b * r - identity(a.shape[0])), "a basis in which B is I")
    length = c.T * b * c
    for op, p in map(state.difference, optimum.constraints):
        on_it = op == "=" and any(state.is_zero(p - q + UNIT) for q in (length, function("sqrt", length)))
        need(on_it or (op == ">" and state.is_zero(p - c.T * c)), "a sphere, or all of the space")
    conditions = _conditions(state, optimum)
    divisors = (a.T * b * a, function("sqrt", a.T * b * a))
    need(all(op == "!=" and p in divisors for op, p in conditions), "an objective that is defined in every direction")
    need(optimum.constraints or conditions, "the origin to be left out")
    need(power == 1 or (power == 2 and state.holds(">=", objective)), "the objective or its square")
    need(state.is_zero(product([objective] * power) * (a.T * b * a) - a.T * m * a), "a Rayleigh quotient")
    end = ends(r.T * m * r)[least]
    return state.learn("=", state.value(value) - (end if power == 1 else function("sqrt", end)))


@rule
def leading_eigenvalues(state: State, number: int, m: Poly, total: int) -> Poly:
    """Ky Fan: for a symmetric M, the largest tr(WᵀMW) with WᵀW = Iₖ is the sum of its first k eigenvalues.

    Eckart and Young: the least ‖M − B‖² with rank B ≤ k is the sum of the eigenvalues of MᵀM after the kth. The term
    numbered `total` must be that sum.
    """
    value, optimum, least = _best(state, number)
    _fixed(optimum, m)
    z, objective, written = of(leaf(optimum.rival)), state.value(optimum.at_rival), state.goal.terms[total]
    need(len(optimum.limits) == 1 and not _conditions(state, optimum), "one constraint")
    op, left, right = optimum.limits[0]
    if least:
        count = as_dim(right)
        need((op, left) == ("<=", build.rank(optimum.rival)) and m.shape == z.shape, "a bound on the rank")
        need(state.is_zero(objective - trace((m - z).T * (m - z))), "a squared distance")
        m = m.T * m
    else:
        count, gram = z.shape[1], build.mul(build.transpose(optimum.rival), optimum.rival)
        need((op, left, right) == ("=", gram, build.eye(count)) and state.is_zero(m - m.T), "orthonormal columns")
        need(state.is_zero(objective - trace(z.T * m * z)), "a trace")
    need(count is not None and count.at_least(Dim()) and written in partial_sums(state.goal), "a sum of eigenvalues")
    matrix, kept = partial_sums(state.goal)[written]
    need(kept == (">" if least else "<=", count) and state.is_zero(state.value(matrix) - m), "the right eigenvalues")
    return state.learn("=", state.value(value) - state.value(written))


def partial_sums(goal: Goal) -> dict[Term, tuple[Term, tuple[str, Dim]]]:
    """The goal's sums of the eigenvalues up to a place, or after it: their matrix, "<=" or ">", and the place."""
    found = {}
    for t in (t for t in goal.terms if t.op == "sum" and not t.indices):
        j, body = t.args
        kept: tuple[str, Dim | None] = ("<=", j.data[1])
        if body.op == "cases":
            test, body, otherwise = body.args
            if test.op != "indicator" or test.args[0] is not j or otherwise.op != "zero" or test.data[0] not in "<>":
                continue
            place = as_dim(test.args[1])
            kept = (
                "<=" if test.data[0] == "<" else ">",
                place and place.minus(ONE if test.data in ("<", ">=") else Dim()),
            )
        if body.op == "power" and body.args[0].op == "singular" and body.args[1] is build.num(2):
            body = eigenvalue(gram_of(body.args[0].args[0], body.args[0].data), body.args[0].args[1])
        if body.op == "entry" and body.args[0].op == "spectrum" and not body.args[0].indices and not j.args:
            whole = body.args[1] is j  # or else the index runs over a shorter size
            if kept[1] is not None and (whole or (body.args[1] is position(j) and t.args[1].op != "cases")):
                found[t] = body.args[0].args[0], (kept[0], kept[1])
    return found
