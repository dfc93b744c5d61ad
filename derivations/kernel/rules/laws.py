"""Which law a polynomial has, and independence.

"x ~ L" is a fact of its own kind, in one of the families of `kernel.families`. It is the law given the held symbols,
on which alone its parameters may depend. "Fixed" and "independent" are meant given those too.
"""

from fractions import Fraction

from derivations.kernel.algebra import UNIT, Poly, function, of, ones, scalar, size
from derivations.kernel.goal import Goal, generic_index
from derivations.kernel.indices import generic, is_unit, substitute, summed
from derivations.kernel.law_families import SCALED, NamedLaw, family_of
from derivations.kernel.moments import MomentLaw, randoms
from derivations.kernel.random_sources import Sources
from derivations.kernel.rules.given import finish
from derivations.kernel.state import State, need, rule
from derivations.kernel.tables import has_moments, lays_out
from derivations.terms import ONE, Term
from derivations.terms.conditioning import conditions_of
from derivations.terms.laws import entry_law
from derivations.terms.rewrite import unfolded

ZERO, HALF = UNIT * 0, Fraction(1, 2)
NAMED: tuple[str, ...] = ("chi2", "student", "fisher", "gamma", "beta", "poisson", "binomial", "wishart", "each")
NAMED += tuple(f"noncentral_{family}" for family in SCALED)

# ---- Laws that are written


def _of_an_entry(law: Term) -> Term:
    """For a column of independent entries, the law of a generic one."""
    return (law.op == "each" and entry_law(law, generic_index(law.args[0], law.indices))) or law


@lays_out(*NAMED)
def _parameters(goal: Goal, law: Term) -> tuple[Term, ...]:
    return family_of(_of_an_entry(law))[1]


def written(state: State, law: Term) -> NamedLaw:
    """A law of the goal or the givens. For a column of independent entries, that of the first generic one."""
    if law.op == "bernoulli" and not law.is_scalar:
        return NamedLaw("binomial", (UNIT, state.rewriter.reduce(entry_of(state.value(law.args[0]), law))))
    family, parameters = family_of(_of_an_entry(law))
    return NamedLaw(family, tuple(map(state.value, parameters)))


def entry_of(x: Poly, law: Term) -> Poly:
    """The part of a symbol to which `written` refers."""
    return of(generic(x.shape[0]).T) * x if law.op in ("each", "bernoulli") and x.shape[0] != ONE else x


def mean_and_variance(law: NamedLaw) -> MomentLaw | None:
    """Of a scalar whose two moments are always finite."""
    match law:
        case "chi2", (c, d, shift):
            return MomentLaw(False, c * (d + shift), c * c * (d + shift * 2) * 2)
        case "beta", (a, b):
            u = function("inv", a + b)
            return MomentLaw(False, a * u, a * b * u * u * function("inv", a + b + UNIT))
        case "poisson", (mean,):
            return MomentLaw(False, mean, mean)
        case "binomial", (n, chance):
            return MomentLaw(False, n * chance, n * chance * (UNIT - chance))
    return None


@has_moments(*NAMED)
def _two_moments(state: State, law: Term) -> MomentLaw | None:
    if (found := mean_and_variance(written(state, law))) is None or law.is_scalar:
        return found
    e = of(i := generic(law.shape[0]))
    return MomentLaw(False, summed(e * found.mean, i), summed(e * found.covariance * e.T, i))


# ---- Facts


def has(state: State, x: Poly, family: str, *parameters: Poly) -> NamedLaw:
    state.facts["law", x, (law := NamedLaw(family, parameters))] = None
    return law


def law_of(state: State, x: Poly, *families: str) -> NamedLaw:
    """The latest law of these families, or of any, that x is known to have."""
    laws = (fact[2] for fact in reversed(state.facts) if fact[:2] == ("law", x))
    found = next((law for law in laws if not families or law.family in families), None)
    need(found, f"a variable that is known to have a {' or '.join(families) or 'named'} law")
    assert found is not None
    return found


def need_fixed(sources: Sources, *scalars: Poly) -> None:
    need(not any(sources.moving(scalar(p)) for p in scalars), "fixed parameters")


def _given(state: State, number: int) -> tuple[Poly, Term]:
    symbol, laws = state.goal.terms[number], state.goal.context.laws
    need(symbol in laws, "a symbol with a law")
    return state.value(symbol), laws[symbol]


@rule
def support(state: State, number: int) -> list[tuple[str, Poly]]:
    """⊢ a symbol with a named law, or each entry of it, lies where its law does."""
    x, law = _given(state, number)
    x, (family, parameters) = entry_of(x, law), written(state, law)
    bounds: list[tuple[str, Poly]] = []
    if family in ("chi2", "fisher", "beta"):
        bounds = [(">", x), *[(">", UNIT - x)] * (family == "beta")]
    elif family in ("poisson", "binomial"):
        bounds = [(">=", x), *[(">=", parameters[0] - x)] * (family == "binomial")]
    elif family == "wishart":
        is_full = state.holds(">", parameters[1]) and state.holds(">=", parameters[0] - size(x.shape[0]))
        bounds = [(">" if is_full else ">=", x)]
    return [(op, state.learn(op, p)) for op, p in bounds]


@rule
def given_law(state: State, number: int, weights: Poly) -> NamedLaw:
    """⊢ a symbol has its given law. Of independent entries, the `weights` pick one, or add up all that are alike."""
    sources, (x, law) = Sources(state), _given(state, number)
    need(state.goal.terms[number] not in sources.held and law.depends <= sources.held, "a law with fixed parameters")
    family, parameters = written(state, law)
    if entry_of(x, law) is x:
        return has(state, x, family, *parameters)
    i = generic(x.shape[0])
    if weights.atom and is_unit(weights.atom):
        return has(state, weights.T * x, family, *(substitute(p, {i: weights}) for p in parameters))
    need(weights == ones(x.shape[0]) and family in ADDING, "one entry, or the sum of all")
    adding = ADDING[family]
    need(all(i not in p.leaves for k, p in enumerate(parameters) if k not in adding), "entries that are alike")
    return has(state, weights.T * x, family, *(summed(p, i) if k in adding else p for k, p in enumerate(parameters)))


ADDING = {"chi2": (1, 2), "poisson": (0,), "binomial": (0,), "wishart": (0,)}  # these add up; the others must agree


@rule
def law_of_sum(state: State, x: Poly, y: Poly) -> NamedLaw:
    """Independent χ² of one scale, Poisson, binomial of one chance, or Wishart of one Σ ⊢ their sum is such too."""
    family, first = law_of(state, x, *ADDING)
    pairs = list(enumerate(zip(first, law_of(state, y, family).parameters, strict=True)))
    need(all(state.is_zero(p - q) for k, (p, q) in pairs if k not in ADDING[family]), "laws that are alike")
    Sources(state).need_independent(x, y)
    return has(state, x + y, family, *(p + q if k in ADDING[family] else p for k, (p, q) in pairs))


@rule
def law_of_multiple(state: State, y: Poly, c: Poly, x: Poly) -> NamedLaw:
    """y ≡ cx, with c fixed ⊢ y has the χ², t or F law of x with its scale times c. With c = 1, any law."""
    family, (scale, *rest) = law_of(state, x, *(() if c == UNIT else SCALED))
    need_fixed(Sources(state), c)
    need(state.is_zero(y - c * x), "a multiple")
    return has(state, y, family, c * scale, *rest)


# ---- Functions of normal variables


@rule
def normal(state: State, x: Poly) -> NamedLaw:
    """⊢ an affine function of normal variables is normal."""
    need(x.shape[1] == ONE, "a column")
    sources = Sources(state)
    p = sources.polynomial(x, 1)
    return has(state, x, "normal", sources.mean(p), sources.variance(p))


@rule
def chi_squared(state: State, q: Poly, c: Poly, degrees: Poly, shift: Poly) -> NamedLaw:
    """Q is quadratic in normal variables, with |∇Q|² ≡ 4cQ, Q ≡ cλ at their mean and EQ ≡ c(d + λ) ⊢ Q ~ c·χ²_d(λ).

    In standard normals Q = wᵀAw + 2bᵀw + k, and the first says that A² = cA, Ab = cb and bᵀb = ck.
    """
    sources = Sources(state)
    p = sources.polynomial(scalar(q), 2)
    need_fixed(sources, c, degrees, shift)
    need(state.is_zero(sources.at_mean(p) - c * shift), "this noncentrality")
    need(state.is_zero(sources.gradients_product(p, p) - c * p * 4), "an idempotent quadratic form")
    need(state.is_zero(sources.mean(p) - c * (degrees + shift)), "these degrees of freedom")
    return has(state, q, "chi2", c, degrees, shift)


@rule
def continuous(state: State, q: Poly) -> Poly:
    """Q ~ c·χ²_d(λ), with c > 0 and d > 0 ⊢ Q > 0."""
    c, degrees, _ = law_of(state, q, "chi2").parameters
    need(state.holds(">", c) and state.holds(">", degrees), "a positive scale and positive degrees of freedom")
    return state.learn(">", q)


def _denominator(state: State, above: Poly, below: Poly) -> tuple[Poly, Poly]:
    """The scale and the degrees of freedom of a central χ² that is independent of the numerator."""
    c, degrees, shift = law_of(state, below, "chi2").parameters
    need(state.is_zero(shift), "a central denominator")
    Sources(state).need_independent(above, below)
    return c, degrees


@rule
def student(state: State, x: Poly, z: Poly, r: Poly, q: Poly, c: Poly, s: Poly, shift: Poly) -> NamedLaw:
    """x ≡ Zr, with Z ~ N(δs, v), an independent Q ~ u·χ²_d that is not 0, r ≥ 0 and r²Qv ≡ c²du ⊢ x ~ c·t_d(δ).

    Here c ≥ 0; and s is the root of v, unless δ = 0.
    """
    centre, v = law_of(state, scalar(z), "normal").parameters
    u, degrees = _denominator(state, z, q)
    need_fixed(Sources(state), c, s, shift)
    need(state.is_zero(centre - shift * s), "this noncentrality")
    need(state.is_zero(shift) or (state.holds(">=", s) and state.is_zero(s * s - v)), "a standard deviation")
    need(state.is_invertible(q), "a denominator that is not 0")
    need(state.holds(">=", scalar(r)) and state.holds(">=", c) and state.is_zero(x - z * r), "a positive factor")
    need(state.is_zero(r * r * q * v - c * c * degrees * u), "the root of a mean square below")
    return has(state, x, "student", c, degrees, shift)


@rule
def fisher(state: State, x: Poly, above: Poly, below: Poly, c: Poly) -> NamedLaw:
    """x ≡ Q₁/Q₂, with independent Q₁ ~ v·χ²_a(λ) and Q₂ ~ u·χ²_b that is not 0, and cub ≡ va ⊢ x ~ c·F_ab(λ)."""
    v, a, shift = law_of(state, above, "chi2").parameters
    u, b = _denominator(state, above, below)
    need_fixed(Sources(state), c)
    need(state.is_invertible(below) and state.is_zero(x * below - above), "a ratio")
    need(state.is_zero(c * u * b - v * a), "this scale")
    return has(state, x, "fisher", c, a, b, shift)


@rule
def beta(state: State, x: Poly, part: Poly, rest: Poly) -> NamedLaw:
    """x ≡ Q₁/(Q₁ + Q₂), with independent Q₁ ~ v·χ²_a and Q₂ ~ v·χ²_b ⊢ x ~ Beta(a/2, b/2)."""
    v, a, shift = law_of(state, part, "chi2").parameters
    u, b = _denominator(state, part, rest)
    need(state.is_zero(shift) and state.is_zero(u - v), "central parts of one scale")
    need(state.is_invertible(part + rest) and state.is_zero(x * (part + rest) - part), "a share of the sum")
    return has(state, x, "beta", a * HALF, b * HALF)


# ---- Functions of one variable


def images(x: Poly, law: NamedLaw) -> list[tuple[Poly, Poly, Poly, NamedLaw]]:
    """Functions of x whose laws are known: each a numerator, a denominator, what must be 0, and the law."""
    match law:
        case "student", (c, d, shift):
            return [
                (x * x, UNIT, ZERO, NamedLaw("fisher", (c * c, UNIT, d, shift * shift))),
                (x, UNIT, ZERO, NamedLaw("student", (-c, d, -shift))),
                (x * x, c * c * d + x * x, shift, NamedLaw("beta", (UNIT * HALF, d * HALF))),
                (c * c * d, c * c * d + x * x, shift, NamedLaw("beta", (d * HALF, UNIT * HALF))),
            ]
        case "fisher", (c, a, b, shift):
            return [
                (c, x, shift, NamedLaw("fisher", (UNIT, b, a, ZERO))),
                (a * x, c * b + a * x, shift, NamedLaw("beta", (a * HALF, b * HALF))),
                (c * b, c * b + a * x, shift, NamedLaw("beta", (b * HALF, a * HALF))),
            ]
        case "beta", (a, b):
            return [
                (UNIT - x, UNIT, ZERO, NamedLaw("beta", (b, a))),
                (b * x, a * (UNIT - x), ZERO, NamedLaw("fisher", (UNIT, a * 2, b * 2, ZERO))),
                (a * (UNIT - x), b * x, ZERO, NamedLaw("fisher", (UNIT, b * 2, a * 2, ZERO))),
            ]
        case "binomial", (n, chance):
            return [(n - x, UNIT, ZERO, NamedLaw("binomial", (n, UNIT - chance)))]
    return []


@rule
def law_of_image(state: State, y: Poly, x: Poly, which: int) -> NamedLaw:
    """⊢ the laws of t², −t, 1/F, 1 − Beta and n − binomial, and the maps between t or F and Beta."""
    above, below, shift, law = images(x, law_of(state, x))[which]
    need(state.is_invertible(below) and state.is_zero(y * below - above) and state.is_zero(shift), "this function")
    return has(state, y, law.family, *law.parameters)


# ---- Concluding


def _claimed(state: State) -> tuple[Term, Term, tuple[Term, ...]]:
    """The statistic of the goal, its law, and what that is conditional on."""
    op, left, law = state.goal.relation
    need(op == "~" and left.op != "dlim", "a claim of a law")
    return (left.args[0], law, conditions_of(left)) if left.op == "given" else (left, law, ())


@rule
def conclude_law(state: State, x: Poly) -> None:
    """The statistic ≡ x, which has the claimed law ⊢ the goal. What it is conditional on must be held."""
    (statistic, law, conditions), held = _claimed(state), Sources(state).held
    need(all(c.depends <= held and c.op != "event" for c in conditions), "conditions that are held")
    need(law.depends <= set(map(unfolded, conditions)) and law.op != "each", "parameters that the conditions fix")
    need(law.is_scalar or law.op != "bernoulli", "the law of one entry")
    family, parameters = written(state, law)
    pairs = zip((x, *law_of(state, x, family).parameters), (state.value(statistic), *parameters), strict=True)
    need(all(state.is_zero(p - q) for p, q in pairs), "this statistic and these parameters")
    finish(state)


def variance(state: State, p: Poly) -> Poly:
    centre = state.mean(p)
    return state.mean(p * p.T) - centre * centre.T


@rule
def two_moments(state: State) -> None:
    """The statistic has the claimed mean and covariance ⊢ the goal x ~ (m, S)."""
    statistic, law, conditions = _claimed(state)
    need(law.op == "moments" and not (law.random or conditions), "a claim of two fixed moments")
    x, centre, spread = map(state.value, (statistic, *law.args))
    need(state.is_zero(state.mean(x) - centre), "this mean")
    need(state.is_zero(variance(state, x) - spread), "this covariance")
    finish(state)


@rule
def independent(state: State) -> None:
    """⊢ the goal F ⊥ G."""
    op, left, right = state.goal.relation
    need(op == "perp", "a claim of independence")
    Sources(state, frozenset()).need_independent(state.value(left), state.value(right))
    finish(state)


@rule
def share_independent(state: State, part: Poly, rest: Poly, c: Poly) -> None:
    """Q₁ and Q₂ are independent central χ² of one scale ⊢ the goal Q₁/(Q₁ + Q₂) ⊥ c(Q₁ + Q₂), either way round."""
    op, *sides = state.goal.relation
    need(op == "perp", "a claim of independence")
    laws, whole = [law_of(state, q, "chi2").parameters for q in (part, rest)], part + rest
    need(not any(map(randoms, (scalar(c), *laws[0], *laws[1]))), "fixed parameters")
    need(state.is_zero(laws[0][0] - _denominator(state, part, rest)[0]) and state.is_zero(laws[0][2]), "one scale")
    values = [state.value(side) for side in sides]
    pairs = (values, values[::-1]) if state.is_invertible(whole) else ()
    need(any(state.is_zero(a * whole - part) and state.is_zero(b - c * whole) for a, b in pairs), "a share and a sum")
    finish(state)
