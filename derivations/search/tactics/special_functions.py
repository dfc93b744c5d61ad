"""Γ, distribution functions and quantiles: each new value is compared with those that came before."""

from fractions import Fraction

from derivations.kernel.algebra import UNIT, Atom, Poly, RuleError, function, of
from derivations.kernel.rules import special_functions
from derivations.kernel.rules.special_functions import STANDARD_LAWS, LawArguments
from derivations.search import preparation, signs
from derivations.search.attempt import ProofAttempt
from derivations.search.reciprocals import reciprocal
from derivations.search.tables import normalises, prepares, writes
from derivations.search.term_writer import TermWriter
from derivations.terms import Term, build, laws

MAX_STEPS, HALF = 20, Fraction(1, 2)


def _earlier(w: ProofAttempt, kind: str) -> list[Atom]:
    return sorted(key[1] for key in w.done if key[0] == "special" and key[1].kind == kind)


@prepares("gamma_function", "cdf", "quantile")
def _prepare(w: ProofAttempt, t: Term) -> None:
    w.lower(t)
    preparation.settle(w, w.state.values[t])


@normalises("Gamma")
def _gamma(w: ProofAttempt, a: Atom) -> None:
    """Of arguments that differ by whole numbers, only the least keeps its Γ."""
    p, others = a.data[0], [b.data[0] for b in _earlier(w, "Gamma")]
    if not signs.show(w, p, strict=True) or not w.first_time("special", a):
        return
    special_functions.gamma_step(w.state, p)
    w.assume(">", of(a))
    if (c := w.reduce(p).constant) is not None:
        others.append(UNIT * (c % 1 or 1))
    for q in others:
        steps = w.reduce(p - q).constant
        low = q if (steps or 0) > 0 else p
        if steps in (HALF, -HALF) and w.state.goal.relation.op != "=":
            w.give(w.attempt(special_functions.gamma_convex, low))
        if steps is not None and steps.denominator == 1 and abs(int(steps)) <= MAX_STEPS:
            for k in range(abs(int(steps))):
                higher = function("Gamma", low + UNIT * (k + 1)).atom
                if signs.show(w, low + UNIT * k, strict=True) and higher:
                    w.equations.eliminate(special_functions.gamma_step(w.state, low + UNIT * k), higher)


@normalises(*(f"Q {family}" for family in STANDARD_LAWS))
def _quantile(w: ProofAttempt, a: Atom) -> None:
    point = LawArguments.of(of(a), "Q")
    for other in _earlier(w, a.kind):
        if other != a and w.is_live(other) and (z := w.attempt(special_functions.same_arguments, of(a), of(other))):
            return w.equations.eliminate(z, a)
    for p in (point.x, UNIT - point.x, *point.degrees):
        signs.show(w, p, strict=True)
    if w.first_time("special", a) and (z := w.attempt(special_functions.cdf_of_quantile, of(a))):
        if w.state.holds(">", of(a)):
            w.assume(">", of(a))
        at = point._replace(x=of(a))
        _learn(w, z, at)
        if point.family in ("normal", "student"):
            _mirror(w, at._replace(x=UNIT * 0), "opposite")
        _compare(w, at)
        for how in special_functions.mirrored(at):
            _mirror(w, at, how)
    return None


@normalises(*(f"F {family}" for family in STANDARD_LAWS))
def _distribution(w: ProofAttempt, a: Atom) -> None:
    if ("special", a) not in w.done:
        _compare(w, point := LawArguments.of(of(a)))
        chances = any(t.op == "chance" for t in w.state.goal.terms)
        for how in special_functions.mirrored(point) if w.is_live(a) else ():
            if how == "opposite" or chances:
                _mirror(w, point, how)


def _learn(w: ProofAttempt, z: Poly, point: LawArguments) -> None:
    a = point.below().atom
    assert a is not None
    w.equations.eliminate(z, a)


def _mirror(w: ProofAttempt, point: LawArguments, how: str) -> None:
    image = special_functions.mirrored(point)[how][0]
    if how != "opposite":
        signs.show(w, point.x, strict=True)
        reciprocal(w, point.x) if how == "reciprocal" else None
    if w.first_time("mirror", point, how) and (z := w.attempt(special_functions.cdf_of_image, point.below(), how)):
        _learn(w, z, image)
        _compare(w, image)


def _compare(w: ProofAttempt, point: LawArguments) -> None:
    """Learn how a value of F stands to the others under the same law, or how their points do."""
    p = point.below()
    assert p.atom is not None
    others = [LawArguments.of(of(a)) for a in _earlier(w, p.atom.kind)]
    if not w.first_time("special", p.atom):
        return
    for op, bound in special_functions.cdf_bounds(w.state, p):
        w.assume(op, bound) if w.is_live(p.atom) else signs.show(w, bound, strict=True)
    for other in others:
        q = other.below()
        if not all(w.vanishes(u - v) for u, v in zip(point.parameters, other.parameters, strict=True)):
            continue
        if w.vanishes(point.x - other.x):
            w.equations.eliminate(special_functions.same_arguments(w.state, p, q), p.atom)
        elif w.vanishes(p - q):
            if (found := w.attempt(special_functions.cdf_increasing, p, q)) and found[0] == "=":
                w.equations.add(found[1])
        else:
            _order(w, point, other) or _order(w, other, point)
    w.equations.run(0)


def _order(w: ProofAttempt, high: LawArguments, low: LawArguments) -> bool:
    p, q = high.below(), low.below()
    if any(a.kind.startswith("F ") for m, _ in w.reduce(p - q).terms for a in m):
        is_ordered = signs.show(w, high.x - low.x, True, 1) or signs.show(w, high.x - low.x, depth=1)
    else:
        is_ordered = not w.state.holds(">=", high.x - low.x) and signs.show(w, p - q, True, 2)
    if is_ordered and (found := w.attempt(special_functions.cdf_increasing, p, q)):
        w.assume(*found)
    return is_ordered


@writes("Gamma")
def _written_gamma(writer: TermWriter, a: Atom) -> Term:
    return laws.gamma_function(writer.term(a.data[0]))


@writes(*(f"{name} {family}" for name in "FQ" for family in STANDARD_LAWS))
def _written_point(writer: TermWriter, a: Atom) -> Term:
    point = LawArguments.of(of(a), a.kind[0])
    if not point.is_central():
        raise RuleError("only the distribution function of a central law has a name")
    law = getattr(build, point.family)(*map(writer.term, point.degrees)) if point.degrees else laws.STANDARD
    return (laws.cdf if a.kind[0] == "F" else laws.quantile)(writer.term(point.x), law)
