"""The probability of one comparison, or of two, through the law of a pivot."""

from derivations.kernel.algebra import UNIT, Atom, Poly, atom, declare_function, function, of, scalar
from derivations.kernel.moments import randoms
from derivations.kernel.rules.laws import law_of
from derivations.kernel.rules.special_functions import STANDARD_LAWS, LawArguments
from derivations.kernel.state import State, need, rule
from derivations.kernel.tables import defines, lowers
from derivations.terms import Context, Dim, Relation, Term, build
from derivations.terms.conditions import comparisons
from derivations.terms.densities import density
from derivations.terms.laws import DISCRETE, entry_law
from derivations.terms.rewrite import unfolded, with_args

MAX_COUNT = 16
_ONE = build.num(1)


def _fixed_leaves(*polys: Poly) -> frozenset[Atom]:
    return frozenset(leaf for p in polys for leaf in p.leaves if leaf.kind != "random")


@declare_function("at least", leaves=_fixed_leaves)
def _at_least(gap: Poly) -> Poly:
    """P(gap ≥ 0)."""
    return of(atom("at least", (scalar(gap),)))


@declare_function("both", arity=4, leaves=_fixed_leaves)
def _both(*polys: Poly) -> Poly:
    """The chance that two gaps are both ≥ 0. Each is followed by a flag, which unless it is 0 asks for > 0."""
    return of(atom("both", tuple(map(scalar, polys))))


def one_sided(gap: Poly, strict: Poly) -> Poly:
    need(strict.constant is not None, "a flag")
    return UNIT - function("at least", -gap) if strict else function("at least", gap)


def _counted(context: Context, relation: Relation) -> Term | None:
    """The chance that a Bernoulli or Poisson symbol, or an entry of one, stands so to a whole number."""
    op, left, bound = relation
    y = unfolded(left)
    symbol = unfolded(y.args[0]) if y.op == "entry" and len(y.args) == 2 else y
    law = context.laws.get(symbol)
    law = entry_law(law, y.args[1]) if law and symbol is not y else law
    if law is None or law.random or law.op not in ("bernoulli", "poisson"):
        return None
    if (op, law.op, bound.op) == ("=", "poisson", "size") and bound.data.at_least(Dim()):
        return density(bound, law)
    if bound.op != "num" or bound.data not in range(MAX_COUNT):
        return None
    k = int(bound.data)
    values = [k] if op in ("=", "!=") else range(k + (op in ("<=", ">")))
    if law.op == "bernoulli":
        masses = [(build.sub(_ONE, law.args[0]), law.args[0])[j] for j in values if j < 2]
    else:
        masses = [density(build.num(j), law) for j in values]
    total = build.add(*masses or [build.num(0)])
    return total if op in ("=", "<", "<=") else build.sub(_ONE, total)


def _is_nonnegative(context: Context, t: Term) -> bool:
    t = unfolded(t)
    if t.op in ("mul", "div"):
        return all(arg.is_scalar and _is_nonnegative(context, arg) for arg in t.args)
    stated = any(h[:2] == (">", t) and h.right is build.num(0) for h in context.hypotheses)
    return stated or t.op in ("sqrt", "abs", "norm", "exp") or (t.op == "num" and t.data >= 0)


def _unsigned(context: Context, t: Term) -> Term | None:
    """An a for which the term is |a|: it holds a random absolute value, and its other factors are not negative."""
    t = unfolded(t)
    if t.op == "abs":
        return t.args[0] if t.random else None
    for k, arg in enumerate(t.args if t.op in ("mul", "div") and _is_nonnegative(context, t) else ()):
        if inner := _unsigned(context, arg):
            return with_args(t, (*t.args[:k], inner, *t.args[k + 1 :]))
    return None


@defines("probability")
def _probability(t: Term, context: Context) -> Term:
    """A `chance` is the probability that some gaps are ≥ 0, or > 0 where the number after one is 1."""
    found = comparisons(t.args[0])
    if len(found) == 1 and (mass := _counted(context, found[0])):
        return mass
    laws = [context.laws[s] for s in context.sources(t.args[0]) if s in context.laws]
    if all(law.op in (*DISCRETE, "moments") for law in laws) or any(h.op in ("=", "!=") for h in found):
        return build.mean(t.args[0])
    gaps: list[Term] = []
    for op, *sides in found:
        low, high = sides if op[0] == "<" else sides[::-1]
        strict, opposite = build.num(len(op) == 1), build.num(len(op) != 1)
        if len(found) == 1 and high.random and (inner := _unsigned(context, high)):
            return build.sub(_ONE, Term("chance", (build.sub(low, inner), opposite, build.add(low, inner), opposite)))
        if low.random and (inner := _unsigned(context, low)):
            gaps += [build.sub(high, inner), strict, build.add(high, inner), strict]
        else:
            gaps += [build.sub(high, low), strict]
    return Term("chance", tuple(gaps)) if len(gaps) <= 4 else build.mean(t.args[0])


@lowers("chance")
def _chance(state: State, t: Term, parts: list[Poly]) -> Poly:
    for p in parts:
        randoms(p)  # refuses an optimum that is not yet found
    return one_sided(*parts) if len(parts) == 2 else function("both", *parts)


@rule
def two_sided(state: State, p: Poly, a: Poly, b: Poly) -> Poly:
    """aG + bH > 0 with a, b ≥ 0, so that one of two events is sure ⊢ P(both) = P(first) + P(second) − 1."""
    need(p.atom and p.atom.kind == "both" and state.almost_surely, "the chance of two events")
    assert p.atom is not None
    g, first, h, second = p.atom.data
    need(state.holds(">=", scalar(a)) and state.holds(">=", scalar(b)), "weights that are not negative")
    need(state.holds(">", a * g + b * h), "events of which one is sure")
    return state.learn("=", p - one_sided(g, first) - one_sided(h, second) + UNIT)


@rule
def tail(state: State, gap: Poly, factor: Poly, x: Poly, s: Poly, u: Poly) -> Poly:
    """x has a continuous law, with centre m and scale s > 0, and G ≡ a(m + su − x) ⊢ P(G ≥ 0) = F(u) if a > 0.

    If a < 0 it is 1 − F(u). The factor a may be random.
    """
    family, parameters = law_of(state, scalar(x), *STANDARD_LAWS)
    if family == "normal":
        centre, is_scale, parameters = parameters[0], state.is_zero(s * s - parameters[1]), ()
    else:
        scale, parameters = (UNIT, parameters) if family == "beta" else (parameters[0], parameters[1:])
        centre, is_scale = UNIT * 0, state.is_zero(s - scale)
    point = LawArguments(u, family, parameters)
    need(state.almost_surely and is_scale and state.holds(">", s), "the scale of the law")
    need(all(state.holds(">", d) for d in point.degrees), "positive degrees of freedom")
    need(not any(map(randoms, (u, *parameters))), "a fixed point and a fixed law")
    need(state.holds(">", scalar(factor)) or state.holds(">", -factor), "a factor of known sign")
    need(state.is_zero(gap - factor * (centre + s * u - x)), "a comparison of the variable with a point")
    below = point.below() if state.holds(">", factor) else UNIT - point.below()
    return state.learn("=", function("at least", gap) - below)
