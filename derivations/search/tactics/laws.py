"""Symbols with named laws: where they lie, and the means of powers and exponentials."""

from collections import Counter

from derivations.kernel.algebra import (
    UNIT,
    Atom,
    Key,
    Number,
    Poly,
    RuleError,
    function,
    identity,
    of,
    product,
    size,
    total,
    trace,
)
from derivations.kernel.moments import NOT_POLYNOMIAL, degree, randoms
from derivations.kernel.rules import law_moments, laws, order, wishart
from derivations.kernel.state import leaf
from derivations.search import inverses, logarithms, preparation, signs
from derivations.search.attempt import ProofAttempt
from derivations.search.gaussian_integrands import bells
from derivations.search.laws import Finder, find_law
from derivations.search.polynomials import atoms_in, coefficients, divide, factored, power
from derivations.search.quotients import fraction, lowest_terms, over
from derivations.search.reciprocals import reciprocal
from derivations.search.tables import begins, prepares
from derivations.terms import SCALAR, Term

Powers = Counter[Poly]  # the exponent of each base, in halves


@prepares("positive", "nonnegative")
def _signed(w: ProofAttempt, t: Term) -> None:
    p = w.lower(t.args[0])
    evident = signs.show(w, p, t.op == "positive", 2)
    w.lower(t)
    if not evident and w.state.holds(*w.state.needs[t]):
        preparation.take(w, *w.state.needs[t])
        if p.shape != SCALAR and coefficients(p).keys() == {()}:  # cI
            order.invariants(w.state, w.state.needs[t][1])
            w.give(trace(w.state.needs[t][1]))


@begins
def _supports(w: ProofAttempt) -> None:
    goal = w.state.goal
    for symbol, law in goal.context.laws.items():
        if law.op not in laws.NAMED or symbol not in goal.number or law not in goal.number:
            continue
        family, parameters = laws.written(w.state, law)
        if family == "beta":
            for extra in (0, 1):
                preparation.settle(w, function("inv", parameters[0] + parameters[1] + UNIT * extra))
        if family == "wishart":
            if any(t.op in ("mean", "inv") for t in goal.terms) or goal.relation.op == "~":
                continue  # a matrix that is known to be symmetric becomes another letter
            signs.show(w, parameters[1], strict=True)
            signs.show(w, parameters[0] - size(symbol.shape[0]))
        for op, p in laws.support(w.state, goal.number[symbol]):
            w.assume(op, p)


def _named(w: ProofAttempt, p: Poly) -> dict[Atom, Term]:
    found = {leaf(s): s for s, law in w.state.goal.context.laws.items() if law.op in laws.NAMED}
    return {z: found[z] for z in randoms(p) if z in found}


def _is_plain(w: ProofAttempt, p: Poly) -> bool:
    """Whether the kernel's own lowering is as good as anything here."""
    given = w.state.goal.context.laws
    with_laws = frozenset(leaf(s) for s, law in given.items() if law.op == "normal" or law.op in laws.NAMED)
    if not with_laws & p.leaves:
        return True
    if any(law.random and law.args[-1].random for s, law in given.items() if leaf(s) in p.leaves):
        return False  # a random variance or rate may be anything
    return degree(p, with_laws) < NOT_POLYNOMIAL and all(
        degree(p, frozenset({z})) <= 2 and w.state.two_moments(given[s]) for z, s in _named(w, p).items()
    )


@prepares("mean")
def _mean(w: ProofAttempt, t: Term) -> None:
    if t in w.state.values or w.state.goal.parts[t] != t.args or not w.state.almost_surely:
        return
    p = w.lower(t.args[0])
    try:
        if _is_plain(w, p) or _is_plain(w, rest := law_moments.residue(w.state, p)):
            return
        if find_mean(w, rest):
            return
        factors = t.args[0].args if t.args[0].op == "mul" and p.shape == SCALAR else ()
        if not _of_power(w, p, p, 2) and len(factors) == 2 and factors[0].is_scalar:
            _of_power(w, p, w.lower(factors[0]), 4)
    except RuleError:
        return


def find_mean(w: ProofAttempt, p: Poly) -> bool:
    """Make the kernel know the mean of p, from the laws of its parts."""
    return any(method(w, p) for method in (_of_wishart, _in_parts, _of_direction, _of_bell))


def _of_direction(w: ProofAttempt, p: Poly) -> bool:
    top, below = fraction(w, p)
    random = [d for d in below if randoms(d)]
    whole = signs.signed(w, random[0]) if len(set(random)) == 1 else None
    law = find_law(w, whole) if whole else None
    if not whole or not law or law.family != "chi2" or not (inverse := reciprocal(w, whole)):
        return False
    (c, d, _), root = law.parameters, function("sqrt", whole)
    if (q := divide(top, root)) is not None:
        q, u = w.reduce(q * over(below) * whole), w.reduce(root * inverse)
        return signs.show(w, u) and w.applies(law_moments.mean_of_direction, p, lowest_terms(w, q), whole, 1, u)
    order, q = 2 * len(random), lowest_terms(w, p * power(whole, len(random)))
    mean = reciprocal(w, product(c * (d + UNIT * k) for k in range(0, order, 2)))
    return bool(mean) and w.applies(law_moments.mean_of_direction, p, q, whole, order, mean)


def _of_bell(w: ProofAttempt, p: Poly) -> bool:
    z, *others = randoms(p)
    law = w.state.laws(p).get(z)
    if others or not law or not signs.show(w, law.covariance, strict=True) or len(found := bells(w, p, z) or []) != 1:
        return False
    f, *exponent = found[0]
    preparation.settle(w, function("inv", law.covariance))
    a = law_moments.against_density(law, *exponent)[0]
    if not (signs.show(w, a, strict=True) and inverses.inverse(w, a)):
        return False
    return _settled(w, w.attempt(law_moments.mean_of_bell, p, f, of(z), *exponent))


def _settled(w: ProofAttempt, value: Poly | None) -> bool:
    if value is not None:
        preparation.settle(w, value)
    return value is not None


def _of_power(w: ProofAttempt, p: Poly, x: Poly, halves: int) -> bool:
    if p.shape != SCALAR or not (law := find_law(w, x)):
        return False
    found = law_moments.power_moment(law, halves)
    if not all(signs.show(w, q, strict=True) for q in found.positive):
        return False
    for q in (*found.above, *found.below):
        preparation.settle(w, q)
    below = [reciprocal(w, q) for q in found.below]
    if not all(below) or (halves % 2 and not signs.show(w, p)):
        return False
    return w.applies(law_moments.moment, p, x, halves, w.reduce(product([*found.above, *filter(None, below)])))


def _in_parts(w: ProofAttempt, p: Poly) -> bool:
    """Group the terms by what in them is no polynomial, or is a power of a named variable."""
    top, below = fraction(w, p)
    variables, named = frozenset(randoms(p)), _named(w, p)
    groups: dict[tuple[Atom, ...], dict[Key, Number]] = {}
    for (m, word), c in top.terms.items():
        hard = tuple(a for a in m if degree(of(a), variables) >= NOT_POLYNOMIAL or not a.leaves.isdisjoint(named))
        groups.setdefault(hard, {})[tuple(a for a in m if a not in hard), word] = c
    fixed, parts = over([d for d in below if not randoms(d)]), []
    for hard, terms in groups.items():
        f, powers = Poly(terms, p.shape) * fixed, Powers()
        for base, halves in [*((of(a), 2) for a in hard), *((d, -2) for d in below if randoms(d))]:
            if base.atom and base.atom.kind == "sqrt":
                base, halves = base.atom.data[0], halves // 2
            elif halves < 0 and (signed := signs.signed(w, base)) is not None and signed != base:
                base, f = signed, -f
            powers[base] += halves
        if (part := _part(w, f, powers)) is None:
            return False
        parts.append(part)
    return w.applies(law_moments.mean_in_parts, p, parts)


def _part(w: ProofAttempt, f: Poly, powers: Powers) -> tuple[Poly, Poly] | None:
    """A scalar and a cofactor whose product is f times these powers, and whose means are known."""
    exponentials = {base: halves for base, halves in powers.items() if base.atom and base.atom.kind == "exp"}
    g = UNIT
    if exponentials:
        line = total((base.atom.data[0] * (halves // 2) for base, halves in exponentials.items() if base.atom), SCALAR)
        g = logarithms.exp(w, line)
        if _settled(w, w.attempt(law_moments.tilt, whole := w.reduce(f * g), f, line)):
            f, g = whole, UNIT
        elif not _generated(w, g, line):
            return None
    for base, halves in powers.items():
        if base not in exponentials and halves:
            root = [function("sqrt", base)] * (halves % 2)
            u = base if halves > 0 else reciprocal(w, base)
            if u is None or not _of_power(
                w, factor := w.reduce(product([power(u, abs(halves // 2)), *root])), base, halves
            ):
                return None
            if g != UNIT and not w.applies(law_moments.mean_in_parts, g * factor, [(g, factor)]):
                return None
            g *= factor
    return g, f


def _generated(w: ProofAttempt, p: Poly, line: Poly) -> bool:
    top, _ = fraction(w, line)
    x = product(f for f in factored(top)[1] if randoms(f))
    for base in (x, -x):
        if (law := find_law(w, base)) and (t := Finder(w).multiple(line, base)):
            signs.show(w, law_moments.cumulant_function(law, t)[1], strict=True)
            logarithms.exp(w, t * base)
            if _settled(w, w.attempt(law_moments.generating, p, t, base)):
                return True
    return False


def _of_wishart(w: ProofAttempt, p: Poly) -> bool:
    named = _named(w, p)
    if len(named) != 1 or w.state.goal.context.laws[symbol := next(iter(named.values()))].op != "wishart":
        return False
    x = of(leaf(symbol))
    law = find_law(w, x)
    if not law or w.applies(wishart.wishart_mean, p, x):
        return bool(law)
    n, spread = law.parameters
    u, k = reciprocal(w, n - size(x.shape[0]) - UNIT), function("inv", x)
    if u is None or k.atom not in atoms_in(p) + [a.T for a in atoms_in(p)] or inverses.inverse(w, spread) is None:
        return False
    signs.show(w, u, strict=True)
    f = total((_inverted(Poly({key: c}, p.shape), k, x) for key, c in p.terms.items()), p.shape)
    return w.applies(wishart.wishart_inverse_mean, p, x, f, u)


def _inverted(term: Poly, k: Poly, x: Poly) -> Poly:
    """The term with W in the place of W⁻¹."""
    [((m, word), c)] = term.terms.items()

    def image(a: Atom) -> Poly:
        if a.kind in ("word", "trace"):
            return trace(product(map(image, a.data)))
        return x if of(a) == k else x.T if of(a) == k.T else of(a)

    return product([*map(image, m), *map(image, word)]) * c * (UNIT if word else identity(term.shape[0]))
