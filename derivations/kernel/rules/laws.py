"""Normal, χ², t and F laws, and independence. Each reduces to equations between polynomials."""

from derivations.kernel.algebra import FUNCTIONS, UNIT, Atom, Key, Number, Poly, atom, of, scalar, total
from derivations.kernel.indices import generic, substitute
from derivations.kernel.moments import NOT_POLYNOMIAL, degree, paired, randoms
from derivations.kernel.rules.given import finish
from derivations.kernel.state import State, need, rule
from derivations.terms import ONE, SCALAR


def _claimed(state: State, *kinds: str) -> list[Poly]:
    """The statistic of the goal, and the parameters of its law."""
    op, statistic, law = state.goal.relation
    need(op == "~" and law.op in kinds and not law.random, f"a claim of the law {kinds[0]}, with fixed parameters")
    return [state.value(term) for term in (statistic, *law.args)]


def _need_normal(state: State, p: Poly, most: int) -> None:
    laws = state.laws(p)
    need(all(z in laws and laws[z].normal for z in randoms(p)), "normal variables")
    need(degree(p, frozenset(laws)) <= most, f"a polynomial of degree at most {most} in them")


def variance(state: State, p: Poly) -> Poly:
    centre = state.mean(p)
    return state.mean(p * p.T) - centre * centre.T


def _gradients_product(state: State, f: Poly, g: Poly, apart: bool) -> Poly:
    """Σ ∇fᵀ Σ ∇g over the symbols that both use; with `apart`, g is taken at an independent copy of them."""
    shared = [z for z in randoms(f) if z in g.leaves]
    laws, copies = state.laws(f), {z: atom("copy", z.data, z.shape) for z in shared}
    need(all(z in laws and laws[z].normal for z in shared), "the shared variables to be normal")
    both = f * substitute(g, {z: of(copy) for z, copy in copies.items()})
    result = total((paired(both, z, copy, laws[z].covariance) for z, copy in copies.items()), SCALAR)
    return result if apart else substitute(result, {copy: of(z) for z, copy in copies.items()})


def _need_chi2(state: State, q: Poly, scale: Poly, degrees: Poly) -> None:
    """Q is v times a central χ²_d, or v = 0 = Q.

    In standard normals Q = wᵀAw + 2bᵀw + c. If it is 0 at the mean and |∇Q|² = 4vQ, then b = c = 0 and A² = vA.
    """
    _need_normal(state, scalar(q), 2)
    need(not randoms(scale), "a fixed scale")
    at_mean = substitute(q, {z: law.mean for z, law in state.laws(q).items()})
    need(state.is_zero(at_mean), "a central quadratic form")
    need(state.is_zero(_gradients_product(state, q, q, apart=False) - scale * q * 4), "an idempotent quadratic form")
    need(state.is_zero(state.mean(q) - scale * degrees), "these degrees of freedom")


def _ingredients(p: Poly) -> list[Poly]:
    """Scalar polynomials in the random symbols, of which p is a function."""
    variables = frozenset(randoms(p))
    groups: dict[tuple[Atom, ...], dict[Key, Number]] = {}
    for (m, w), c in p.terms.items():
        hard = tuple(a for a in m if degree(of(a), variables) >= NOT_POLYNOMIAL)
        groups.setdefault(hard, {})[tuple(a for a in m if a not in hard), w] = c
    inner = sorted({a for hard in groups for a in hard})
    need(all(a.kind in FUNCTIONS for a in inner), "functions of polynomials")
    return [Poly(terms, p.shape) for terms in groups.values()] + [
        found for a in inner for arg in a.data for found in _ingredients(arg)
    ]


def _any_entry(p: Poly, taken: frozenset[Atom]) -> Poly:
    for _ in range(2):
        p = (p if p.shape[0] == ONE else of(generic(p.shape[0], taken | p.leaves).T) * p).T
    return p


def _need_independent(state: State, f: Poly, g: Poly) -> None:
    """Polynomials whose gradients are always uncorrelated are functions of independent normal projections."""
    laws = state.laws(f, g)
    need(any(all(z in laws for z in randoms(p)) for p in (f, g)), "one side to have known laws")
    if not f.leaves.isdisjoint(randoms(g)):
        for first in (_any_entry(p, g.leaves | f.leaves) for p in _ingredients(f)):
            for second in (_any_entry(p, first.leaves | g.leaves) for p in _ingredients(g)):
                need(state.is_zero(_gradients_product(state, first, second, apart=True)), "uncorrelated gradients")


@rule
def independent(state: State) -> None:
    """⊢ the goal F ⊥ G."""
    op, left, right = state.goal.relation
    need(op == "perp", "a claim of independence")
    _need_independent(state, state.value(left), state.value(right))
    finish(state)


@rule
def normal(state: State) -> None:
    """An affine function of normal variables has the claimed mean and covariance ⊢ the goal."""
    statistic, centre, spread = _claimed(state, "normal", "moments")
    if state.goal.relation.right.op == "normal":
        _need_normal(state, statistic, 1)
    need(state.is_zero(state.mean(statistic) - centre), "this mean")
    need(state.is_zero(variance(state, statistic) - spread), "this covariance")
    finish(state)


@rule
def chi_squared(state: State, q: Poly) -> None:
    """The statistic ≡ Q, a central idempotent quadratic form with mean d ⊢ the goal."""
    statistic, degrees = _claimed(state, "chi2")
    need(state.is_zero(statistic - q), "the statistic")
    _need_chi2(state, q, UNIT, degrees)
    finish(state)


@rule
def student(state: State, z: Poly, r: Poly, q: Poly) -> None:
    """The statistic ≡ Zr, with Z ~ N(0, v), r ≥ 0, r²Q ≡ d and an independent Q ~ v χ²_d ⊢ the goal."""
    statistic, degrees = _claimed(state, "student")
    _need_normal(state, scalar(z), 1)
    need(state.is_zero(statistic - z * r) and state.is_zero(state.mean(z)), "a centred normal numerator")
    need(state.holds(">=", r) and state.is_zero(r * r * q - degrees), "the root of a mean square below")
    _need_chi2(state, q, variance(state, z), degrees)
    _need_independent(state, z, q)
    finish(state)


@rule
def fisher(state: State, above: Poly, below: Poly, scale: Poly) -> None:
    """The statistic ≡ (Q₁/a)/(Q₂/b), with independent Q₁ ~ v χ²_a and Q₂ ~ v χ²_b, and Q₂ ≠ 0 ⊢ the goal."""
    statistic, a, b = _claimed(state, "fisher")
    need(state.is_invertible(below) and state.is_zero(statistic * below * a - above * b), "a ratio of mean squares")
    _need_chi2(state, above, scale, a)
    _need_chi2(state, below, scale, b)
    _need_independent(state, above, below)
    finish(state)
