"""Conditional expectation. Every mean that occurs is taken to be finite."""

from collections.abc import Sequence

from derivations.kernel.algebra import Poly, scalar
from derivations.kernel.dependence import Knowledge
from derivations.kernel.expectation import Expectation
from derivations.kernel.rules.given import finish
from derivations.kernel.rules.law_moments import known_mean
from derivations.kernel.state import State, need, rule
from derivations.kernel.tables import defines, lowers
from derivations.terms import Context, Term, build, conditioning


@defines("var_given", "cov_given")
def _covariance(t: Term, context: Context) -> Term:
    known = conditioning.conditions_of(t)
    a, b = t.args[0], t.args[t.op == "cov_given"]
    joint, first, second = (conditioning.mean(x, *known) for x in (build.mul(a, build.transpose(b)), a, b))
    return build.sub(joint, build.mul(first, build.transpose(second)))


@defines("mean_given")
def _on_an_event(t: Term, context: Context) -> Term | None:
    """E[a | g = 0] = E[a·1{g = 0}] / P(g = 0), and that indicator is 1 − g⁺g."""
    a, *conditions = t.args
    gaps = [build.sub(*c.args) for c in conditions if c.op == "event"]
    if not gaps:
        return None
    chance = build.mul(*(build.sub(build.num(1), _differs(g)) for g in gaps))
    known = [c for c in conditions if c.op != "event"]
    return build.div(conditioning.mean(build.mul(chance, a), *known), conditioning.mean(chance, *known))


@defines("indicator")
def _indicator(t: Term, context: Context) -> Term | None:
    """With g = a − b: g⁺g is 1 unless g = 0, and g⁺|g| is the sign of g."""
    if not t.random:
        return None
    g, one = build.sub(*t.args), build.num(1)
    if t.data in ("=", "!="):
        return build.sub(one, _differs(g)) if t.data == "=" else _differs(g)
    signed = build.mul(build.pinv(g), build.abs(g))
    strictly = build.div((build.add if t.data in (">", "<=") else build.sub)(_differs(g), signed), build.num(2))
    return strictly if t.data in ("<", ">") else build.sub(one, strictly)


def _differs(g: Term) -> Term:
    g = g if g.is_scalar else build.trace(build.mul(build.transpose(g), g))
    return build.mul(build.pinv(g), g)


@lowers("mean", "mean_given")
def _mean(state: State, t: Term, parts: list[Poly]) -> Poly | None:
    context = state.goal.context
    if (
        t.op == "mean"
        and not (context.samples or context.sequences)
        and all(h.op != "perp" for h in context.hypotheses)
    ):
        return None
    return Expectation(state)(parts[0], tuple(parts[1:]))


def _expectation(state: State) -> Expectation:
    need(state.almost_surely, "facts that hold almost surely")
    return Expectation(state)


@rule
def average(state: State, mean: Poly) -> Poly:
    """⊢ E[P | C] is what linearity, the laws, independence and the draws make of it, with the equations now known."""
    a = mean.atom
    need(a and a.kind in ("mean", "mean_given") and not a.flipped, "a mean")
    assert a is not None
    p, *conditions = map(state.rewriter.reduce, a.data)
    expect, found = _expectation(state), None if conditions else known_mean(state, p)
    return state.learn("=", mean - (expect(p, tuple(conditions)) if found is None else found))


@rule
def tower(state: State, p: Poly, q: Poly, inner: Sequence[Poly], outer: Sequence[Poly]) -> Poly:
    """E[P | C] ≡ Q, and each of D is a function of C ⊢ E[P | D] = E[Q | D]."""
    expect = _expectation(state)
    need(all(map(Knowledge(inner).has, outer)), "outer conditions that the inner ones determine")
    need(p.shape == q.shape and state.is_zero(expect(p, tuple(inner)) - q), "the inner conditional mean")
    return state.learn("=", expect(p, tuple(outer)) - expect(q, tuple(outer)))


@rule
def known_factor(state: State, g: Poly, p: Poly, h: Poly, conditions: Sequence[Poly]) -> Poly:
    """G and H are functions of C ⊢ E[GPH | C] = G E[P | C] H, where the left side is worked out term by term."""
    expect, known = _expectation(state), tuple(conditions)
    need(all(map(Knowledge(known).has, (g, h))), "factors that the conditions determine")
    whole = g * p * h
    terms = [expect(Poly({key: c}, whole.shape), known) for key, c in whole.terms.items()]
    return state.learn("=", sum(terms, -g * expect(p, known) * h))


@rule
def on_event(state: State, b: Poly, p: Poly, condition: Poly, value: Poly) -> Poly:
    """b is 0 or 1, a function of C, and 1 only where C has a fixed value ⊢ b E[b] E[P | C] = b E[bP]."""
    expect = _expectation(state)
    need(Knowledge([condition]).has(scalar(b)) and Knowledge(()).has(value), "a function of C, and a fixed value")
    need(state.is_zero(b * b - b) and state.is_zero(b * (condition - value)), "the indicator of one value")
    return state.learn("=", b * (expect(b) * expect(p, (condition,)) - expect(state.rewriter.reduce(b * p))))


@rule
def apart(state: State) -> None:
    """The goal is a ⊥ b, for functions of independent symbols or of different draws ⊢ the goal."""
    op, left, right = state.goal.relation
    need(op == "perp" and _expectation(state).are_independent(*map(state.value, (left, right))), "independent parts")
    finish(state)


@rule
def monotone(state: State, op: str, p: Poly, conditions: Sequence[Poly]) -> Poly:
    """P = 0, P ⪰ 0 or P ≻ 0, almost surely ⊢ the same of E[P | C]."""
    need(op != "!=" and state.holds(op, p), "an equation or a sign")
    return state.learn(op, _expectation(state)(p, tuple(conditions)))


@rule
def schwarz(state: State, a: Poly, b: Poly, conditions: Sequence[Poly]) -> Poly:
    """⊢ E[ab | C]² ≤ E[a² | C] E[b² | C], for scalars a and b."""
    expect, known = _expectation(state), tuple(conditions)
    aa, ab, bb = (expect(state.rewriter.reduce(p), known) for p in (scalar(a) * a, a * scalar(b), b * b))
    return state.learn(">=", aa * bb - ab * ab)
