"""Densities: equal or proportional products are compared by their logarithms, and integrals are Gaussian."""

from collections.abc import Iterator
from fractions import Fraction

from derivations.kernel.algebra import UNIT, Atom, Poly, chain, function, of
from derivations.kernel.rules import bayes, densities, equations, functions, order
from derivations.kernel.state import ORDERS, leaf
from derivations.search import inverses, logarithms, preparation, signs
from derivations.search.attempt import ProofAttempt
from derivations.search.gaussian_integrands import bells
from derivations.search.polynomials import atoms_in, eye_like, monomial
from derivations.search.quotients import lowest_terms
from derivations.search.tables import concludes, inverts, normalises, prepares, writes
from derivations.search.term_writer import TermWriter
from derivations.terms import Term
from derivations.terms.densities import integral


@prepares("kl")
def _divergence(w: ProofAttempt, t: Term) -> None:
    if w.state.goal.relation.op not in ("=", "~") and (p := w.attempt(densities.gibbs, w.state.goal.number[t])):
        w.assume(">=", p)


def _logarithms(w: ProofAttempt, left: Poly, right: Poly) -> Poly | None:
    if not (signs.show(w, left, strict=True) and signs.show(w, right, strict=True)):
        return None
    return logarithms.log(w, left) - logarithms.log(w, right)


def _lowest(w: ProofAttempt, p: Poly) -> Poly:
    preparation.refresh(w, p)
    return lowest_terms(w, p)


@concludes
def _by_densities(w: ProofAttempt, effort: int) -> bool:
    goal = w.state.goal
    op, left, right = goal.relation
    if op == "propto":
        sides = w.lower(left), w.lower(right)
        gap = _logarithms(w, *sides)
        return gap is not None and w.applies(densities.proportional, *sides, _lowest(w, gap))
    if op == "~" and (found := bayes.by_densities(goal)):
        return w.applies(bayes.posterior, _lowest(w, w.lower(found[0]) - w.lower(found[1])))
    if op == "~" and (found := bayes.by_regression(goal)):
        for term in found if effort else ():
            preparation.refresh(w, w.lower(term))
        return w.applies(bayes.conditional_normal)
    if op in ("=", *ORDERS) and effort and left.is_scalar:
        sides = w.lower(left), w.lower(right)
        _compare_products(w, ORDERS.get(op, op), *(sides[::-1] if op[0] in "<p" else sides))
    return False


def _compare_products(w: ProofAttempt, op: str, left: Poly, right: Poly) -> None:
    """Exponents may be equal, or ordered, only once they are added up, which the exponentials cannot see."""
    if w.vanishes(left - right) or not any(a.kind == "exp" for a in atoms_in(left - right, deep=True)):
        return
    if max(len(left.terms), len(right.terms)) > 4 or (gap := _logarithms(w, left, right)) is None:
        return
    logs = function("log", left), function("log", right)
    if op == "=":
        found = None if _lowest(w, gap) else w.attempt(functions.congruent, "exp", *logs)
    else:
        found = signs.show(w, logs[0] - logs[1], op == ">") and w.attempt(order.increasing, "exp", *logs)
    if found:
        first, second = (functions.exp_of_log(w.state, side) for side in (left, right))
        same = equations.combine(w.state, left - right - found, [(-UNIT, first, UNIT), (UNIT, second, UNIT)])
        w.equations.add(same)
        w.equations.run(0)
        if op == "=":
            w.attempt(equations.combine, left - right, [(UNIT, found, UNIT), (UNIT, same, UNIT)])
        else:
            w.attempt(order.positive, left - right, [signs.itself(found)])


@normalises("sqrt")
def _root_of_exponential(w: ProofAttempt, a: Atom) -> None:
    """√exp p = exp(p/2), in the root of one exponential, or in each such root that a product has been split into."""
    for root in [b for b in atoms_in(w.reduce(of(a))) if b.kind == "sqrt"]:
        if (inner := root.data[0].atom) and inner.kind == "exp" and w.is_live(root):
            half = logarithms.exp(w, inner.data[0] * Fraction(1, 2))
            if signs.show(w, half) and (z := w.attempt(functions.root, root.data[0], half)):
                w.equations.eliminate(z, root)


@inverts
def _woodbury(w: ProofAttempt, r: Poly, depth: int) -> Iterator[Poly]:
    """(A + L P⁻¹ R)⁻¹, where P + R A⁻¹ L is shorter than P: as when a posterior covariance is inverted."""
    for letter, p in list(w.letters.items()):
        using = [(key, c) for key, c in r.terms.items() if letter in key[1]]
        if len(using) != 1 or len(r.terms) == 1 or len(p.terms) == 1 or using[0][0][1].count(letter) > 1:
            continue
        [((m, word), c)], k = using, using[0][0][1].index(letter)
        left, right = (chain(part) if part else eye_like(p) for part in (word[:k], word[k + 1 :]))
        left = monomial(m, c) * left
        if (a := inverses.inverse(w, r - left * of(letter) * right, min(depth, 1))) is None:
            continue
        core = w.reduce(p + right * a * left)
        if len(core.terms) < len(p.terms) and (inner := inverses.inverse(w, core, min(depth, 1))) is not None:
            yield a - a * left * inner * right * a


@prepares("integral")
def _integral(w: ProofAttempt, t: Term) -> None:
    body, variable = densities.integrand(t)
    p, x = preparation.visit(w, body), leaf(variable)
    whole = w.lower(t)
    found = bells(w, p, x)
    if whole.atom and found and all(signs.show(w, a, True) and inverses.inverse(w, a) for _, a, _, _ in found):
        if (z := w.attempt(densities.gaussian_integral, whole, found)) is None:
            return
        preparation.settle(w, whole - z)
        w.equations.eliminate(z, whole.atom)


@writes("integrated")
def _written(writer: TermWriter, a: Atom) -> Term:
    x: Atom = a.data[1].atom
    writer.leaves.setdefault(x, Term("sym", data=x.data[0], shape=x.shape))
    return integral(writer.term(a.data[0]), writer.leaves[x])
