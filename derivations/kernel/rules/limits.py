"""Limits in probability, in law, and at a point. Each is read off a series."""

from collections.abc import Callable, Iterator
from fractions import Fraction

from derivations.kernel.algebra import UNIT, Atom, Poly, RuleError, atom, of, total, trace
from derivations.kernel.expansion import Expansion, NearAPoint, Notice
from derivations.kernel.goal import Goal
from derivations.kernel.indices import substitute
from derivations.kernel.large_samples import LargeSample, given_limits
from derivations.kernel.moments import degree, derivative, paired, randoms
from derivations.kernel.rules.given import finish
from derivations.kernel.state import State, leaf, need, rule
from derivations.kernel.tables import extends, lays_out, lowers
from derivations.terms import ONE, SCALAR, Term, build, mentions, subterms
from derivations.terms.limits import GROWING, SEQUENTIAL
from derivations.terms.operators import LAWS, LINEAR, MOMENTS
from derivations.terms.rewrite import substitute as replaced

_TOTAL = ("mul", "div", "inv", "sqrt", "power", "log", "exp", "det", "norm", "abs")  # they need all their arguments


def _fixed_parts(t: Term, moves: Callable[[Term], bool]) -> Iterator[Term]:
    """The largest parts that do not move. These are assumed to be defined."""
    if not (moves(t) or t.indices or t.op == "position"):
        yield t
    elif t.op in LINEAR or t.op in _TOTAL:
        for arg in t.args:
            yield from _fixed_parts(arg, moves)


def _approach(t: Term) -> tuple[Term, Term]:
    """The function of a `lim`, in a variable of which nothing is assumed; and that variable."""
    variable = build.sym(f"{t.args[1].data}→")
    return replaced(t.args[0], {t.args[1]: variable}), variable


@lays_out(*SEQUENTIAL)
def _sequential(goal: Goal, t: Term) -> tuple[Term, ...]:
    """A given limit of a matrix or a sum may have no rate, so there A⁻¹A must cancel before it is expanded."""
    given = [part.shape for term, limit in given_limits(goal.context) for part in subterms(term) if part.random]
    if any(GROWING in rows.names or ONE not in (rows, columns) for rows, columns in given):
        return t.args
    goal.include(t.args[0])
    return tuple(dict.fromkeys(_fixed_parts(t.args[0], lambda part: part.random)))


@lays_out("lim")
def _at_a_point(goal: Goal, t: Term) -> tuple[Term, ...]:
    context, (f, variable) = goal.context, _approach(t)
    if any(part.op in MOMENTS for part in subterms(f)):
        stated = [h for h in context.hypotheses if any(part.op == "random" for part in subterms(h.left, h.right))]
        about_laws = [*context.laws.values(), *(side for h in stated for side in (h.left, h.right))]
        need(not any(mentions(term, t.args[1]) for term in about_laws), "laws that stay put")
    goal.include(f)
    return tuple(dict.fromkeys([*t.args[2:], *_fixed_parts(f, lambda part: mentions(part, variable))]))


@extends
def _given_limits(goal: Goal) -> None:
    for term, limit in given_limits(goal.context):
        for part in (term, *(limit.args if limit.op in LAWS else (limit,))):
            goal.include(part)


def limit_of(state: State, t: Term, *notice: Notice) -> Poly:
    """The limit of a `plim` or a `lim`. That of a `dlim` holds the letters of limiting laws."""
    if t.op in SEQUENTIAL:
        return _in_a_large_sample(LargeSample(state, *notice), t)
    (f, variable), point = _approach(t), state.value(t.args[2]) if t.args[2:] else None
    sides: list[Expansion] = [NearAPoint(state, leaf(variable), point, s, *notice) for s in (1, -1) if s != -t.data]
    limits = [side.of_term(f).limit() for side in sides]
    need(state.is_zero(limits[0] - limits[-1]), "the same limit from both sides")
    return limits[0]


def _in_a_large_sample(sample: LargeSample, t: Term) -> Poly:
    need(sample.state.almost_surely, "facts that hold almost surely")
    try:
        limit = sample.of_term(t.args[0]).limit()
    except RuleError:
        limit = _in_mean_square(sample, t.args[0])
    need(sample.is_steady(limit) and (t.op == "dlim" or not _letters(limit)), "a limit that is not random")
    return limit


def _in_mean_square(sample: LargeSample, a: Term) -> Poly:
    """By Chebyshev's inequality, what has a variance that tends to 0 tends to the limit of its mean."""
    p = sample.state.value(a)
    need(degree(p, frozenset(randoms(p))) <= 2, "a quadratic, or a term that has a series")
    mean, square = (sample.mean(q) for q in (p, trace(p.T * p)))
    variance = square - trace(mean.T * mean)
    for q in (mean, variance):
        sample.ring.notice("sums", q)
    need(not sample.of_poly(variance).limit(), "a variance that tends to 0")
    return sample.of_poly(mean).limit()


def _letters(p: Poly) -> list[Atom]:
    return sorted(z for z in p.leaves if z.kind == "copy")


@lowers("plim", "lim")
def _limit(state: State, t: Term, parts: list[Poly]) -> Poly:
    """A limit that a given speaks of exists, so it may stay a letter."""
    try:
        return limit_of(state, t)
    except RuleError:
        context = state.goal.context
        stated = [*context.written, *(side for h in state.goal.hypotheses for side in (h.left, h.right))]
        is_given = any(t in _fixed_limits(term) for term in stated)
        need(is_given and not (t.indices or t.random), "a limit that can be worked out")
        return of(atom("sym", (f"limit {state.goal.number[t]}",), t.shape))


def _fixed_limits(t: Term) -> set[Term]:
    return set(_fixed_parts(t, lambda part: part.op not in ("plim", "lim")))


@lowers("dlim")
def _no_value(state: State, t: Term, parts: list[Poly]) -> Poly:
    """A limiting law has no value, and stands only on the left of ~, which no other rule concludes from this letter."""
    return of(atom("chosen", ("a limiting law",), t.shape))


def _beside(z: Atom) -> Atom:
    return atom("copy", (f"beside {z.data[0]}",), z.shape)


class NormalLimit:
    """The limit of a term, as a polynomial in letters that are jointly normal."""

    def __init__(self, state: State, t: Term, *notice: Notice) -> None:
        self.state, self.sample = state, LargeSample(state, *notice)
        self.value = _in_a_large_sample(self.sample, t)
        letters = _letters(self.value)
        need(all(z.leaves.isdisjoint(set(letters) - {z}) for z in letters), "fluctuations of fixed functions")
        self.order = degree(self.value, frozenset(letters))
        self.fluctuations = [z for z in letters if z not in self.sample.tending]
        self.given = {z: self.sample.tending[z] for z in letters if z in self.sample.tending}

    def require_normal(self, most: int) -> None:
        need(self.order <= most, f"a limit of degree at most {most}")
        need(all(law.op == "normal" for _, law in self.given.values()), "normal limits")
        sources = [frozenset(map(leaf, term.depends)) for term, _ in self.given.values()]
        apart = len(sources) == 2 and any(sources[0] <= a and sources[1] <= b for a, b in self.sample.expect.apart)
        need(bool(self.fluctuations) + len(sources) <= 1 or (apart and not self.fluctuations), "a joint law")

    def at_the_mean(self) -> Poly:
        means = {z: self.state.value(law.args[0]) for z, (_, law) in self.given.items()}
        return substitute(self.value, means | {z: Poly({}, z.shape) for z in self.fluctuations})

    def _along(self, p: Poly) -> Poly:
        """The derivative along an independent deviation with the same covariances: g − Eg at one draw, or a copy."""
        directions = {z: of(_beside(z)) for z in self.given}
        directions |= {z: (g := z.data[0].data[0]) - self.sample.expect(g) for z in self.fluctuations}
        moves = (derivative(p, z, d) for z, d in directions.items())
        return self.state.rewriter.reduce(total(moves, p.shape))

    def _averaged(self, p: Poly) -> Poly:
        """The mean of a quadratic form in that deviation."""
        if not self.given:
            self.sample.ring.notice("mean", mean := self.sample.expect(p))
            return mean
        copies = {_beside(z): law for z, (_, law) in self.given.items()}
        pairs = (paired(p, z, z, self.state.value(law.args[1])) for z, law in copies.items())
        return total(pairs, p.shape) * Fraction(1, 2)

    def spread(self) -> Poly:
        """∇ᵀΣ∇, which for a linear limit is its variance."""
        slope = self._along(self.value)
        return self._averaged(slope * slope.T)

    def curvature(self) -> Poly:
        """tr(AΣ), for a limit whose quadratic part is zᵀAz."""
        return self._averaged(self._along(self._along(self.value))) * Fraction(1, 2)


def gaps(limit: NormalLimit, law: Term) -> list[Poly]:
    """What must be 0 for the limit to have this law.

    In standard normals a quadratic is wᵀAw + 2bᵀw + c. If |∇Q|² = 4Q, then A² = A, Ab = b and c = bᵀb,
    so that Q = |Aw + b|².
    """
    parameters = [limit.state.value(arg) for arg in law.args]
    for z, (_, known) in limit.given.items():
        if limit.value == of(z) and (known.op, known.data) == (law.op, law.data):
            return [limit.state.value(arg) - p for arg, p in zip(known.args, parameters, strict=True)]
    if law.op in ("normal", "moments"):
        limit.require_normal(1)
        return [limit.at_the_mean() - parameters[0], limit.spread() - parameters[1]]
    need(law.op in ("chi2", "noncentral_chi2") and limit.value.shape == SCALAR, "a normal or a χ² law")
    limit.require_normal(2)
    degrees, shift, *_ = *parameters, UNIT * 0
    return [limit.spread() - limit.value * 4, limit.curvature() - degrees, limit.at_the_mean() - shift]


@rule
def converges(state: State) -> None:
    """The goal is a →ᵈ L, and a tends to a function of jointly normal letters that has the law L ⊢ the goal."""
    op, left, law = state.goal.relation
    need(op == "~" and left.op == "dlim" and not law.random, "a claim of a limiting law, with fixed parameters")
    need(all(map(state.is_zero, gaps(NormalLimit(state, left), law))), "the parameters of the limiting law")
    finish(state)
