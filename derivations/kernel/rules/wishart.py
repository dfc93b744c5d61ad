"""Wishart matrices: where they come from, the laws of their forms, and their means."""

from derivations.kernel.algebra import UNIT, Poly, atom, function, of, scalar, size, square, total, trace
from derivations.kernel.indices import generic, substitute
from derivations.kernel.law_families import NamedLaw
from derivations.kernel.moments import MomentLaw, degree, mean_over, randoms
from derivations.kernel.random_sources import Sources
from derivations.kernel.rules.law_moments import learn_mean
from derivations.kernel.rules.laws import ZERO, has, law_of, need_fixed
from derivations.kernel.state import State, need, rule
from derivations.terms import ONE

# ---- Laws


@rule
def wishart_form(state: State, y: Poly, c: Poly, b: Poly, x: Poly) -> NamedLaw:
    """W ~ W(n, Σ) and y ≡ c BᵀWB, with B and c ≥ 0 fixed ⊢ y ~ W(n, c BᵀΣB), which for a scalar is a scaled χ²_n."""
    sources, (n, spread) = Sources(state), law_of(state, x, "wishart").parameters
    need_fixed(sources, c)
    need(not sources.moving(b) and b.shape[0] == x.shape[0] and state.holds(">=", c), "a fixed matrix, and c ≥ 0")
    need(state.is_zero(y - c * (b.T * x * b)), "a quadratic form")
    spread = c * (b.T * spread * b)
    return has(state, y, "chi2", spread, n, ZERO) if y.shape[0] == ONE else has(state, y, "wishart", n, spread)


@rule
def wishart_trace(state: State, y: Poly, x: Poly) -> NamedLaw:
    """W ~ W_p(n, Σ) with Σ invertible, and y ≡ tr(Σ⁻¹W) ⊢ y ~ χ²_np."""
    n, spread = law_of(state, x, "wishart").parameters
    need(state.is_invertible(spread) and state.is_zero(y - trace(function("inv", spread) * x)), "tr(Σ⁻¹W)")
    return has(state, y, "chi2", UNIT, n * size(x.shape[0]), ZERO)


@rule
def wishart_inverse_form(state: State, y: Poly, a: Poly, x: Poly) -> NamedLaw:
    """W ~ W_p(n, Σ) is invertible, and y ≡ aᵀΣ⁻¹a / aᵀW⁻¹a for a fixed column a ⊢ y ~ χ² on n − p + 1."""
    n, spread = law_of(state, x, "wishart").parameters
    need(not Sources(state).moving(a) and a.shape == (x.shape[0], ONE), "a fixed column")
    above, below = (a.T * function("inv", square(m)) * a for m in (spread, x))
    need(state.is_invertible(x) and state.is_invertible(below) and state.is_zero(y * below - above), "this ratio")
    return has(state, y, "chi2", UNIT, n - size(x.shape[0]) + UNIT, ZERO)


@rule
def wishart_of_rows(state: State, y: Poly, x: Poly, rows: Poly, spread: Poly) -> NamedLaw:
    """X is normal with mean 0, Cov(Xeⱼ, Xeₖ) ≡ Σⱼₖ P for a projection P, and y ≡ XᵀX ⊢ y ~ W(tr P, Σ)."""
    sources = Sources(state)
    matrix, (n, p) = sources.polynomial(x, 1), x.shape
    taken = matrix.leaves | rows.leaves | spread.leaves
    j, k = (UNIT, UNIT) if p == ONE else (of(first := generic(p, taken)), of(generic(p, taken | {first})))
    need(
        rows.shape == (n, n) and spread.shape == (p, p) and not sources.moving(rows) | sources.moving(spread), "P and Σ"
    )
    need(state.is_zero(rows.T * rows - rows) and state.is_zero(sources.mean(matrix)), "a projection, and the mean 0")
    need(state.is_zero(sources.mean((matrix * j) * (matrix * k).T) - (j.T * spread * k) * rows), "these covariances")
    need(state.is_zero(y - x.T * x) and state.is_invertible(trace(rows)), "the Gram matrix of at least one row")
    return has(state, y, "wishart", trace(rows), spread)


@rule
def hotelling(state: State, y: Poly, z: Poly, x: Poly, k: Poly, c: Poly) -> NamedLaw:
    """z ~ N(m, kΣ) and W ~ W_p(n, Σ) are independent, W is invertible, and k·p·y ≡ c(n − p + 1) zᵀW⁻¹z.

    Then y ~ c·F with p and n − p + 1 degrees of freedom, and the noncentrality mᵀ(kΣ)⁻¹m.
    """
    (centre, own), (n, spread) = law_of(state, z, "normal").parameters, law_of(state, x, "wishart").parameters
    p = size(x.shape[0])
    need_fixed(sources := Sources(state), k, c)
    need(state.is_zero(own - k * spread) and state.is_invertible(k) and state.is_invertible(x), "one covariance")
    need(state.is_zero(k * p * y - c * (n - p + UNIT) * (z.T * function("inv", x) * z)), "Hotelling's statistic")
    sources.need_independent(z, x)
    shift = function("inv", k) * (centre.T * function("inv", spread) * centre)
    return has(state, y, "fisher", c, p, n - p + UNIT, shift)


# ---- Means


def _wishart(state: State, x: Poly) -> tuple[Poly, Poly]:
    n, spread = law_of(state, x, "wishart").parameters
    need(not (randoms(n) or randoms(spread)), "fixed parameters")
    return n, spread


@rule
def wishart_mean(state: State, p: Poly, x: Poly) -> Poly:
    """⊢ the mean of a polynomial of degree at most 2 in W, as W is a sum of n independent zzᵀ."""
    (n, spread), w = _wishart(state, x), x.atom
    need(w and randoms(p) == [w] and degree(p, frozenset({w})) <= 2, "a quadratic in one Wishart symbol")
    assert w is not None
    z, parts = atom("copy", w.data, (w.shape[0], ONE)), []
    for key, c in p.terms.items():
        term = Poly({key: c}, p.shape)
        order = degree(term, frozenset({w}))
        own = mean_over(
            substitute(term, {w: of(z) * of(z.T)}), z, MomentLaw(True, of(z) * 0, spread), state.rewriter.spend
        )
        need(not order or substitute(term, {w: x * 2}) == term * 2**order, "terms of one degree each")
        parts += [n * own, n * (n - UNIT) * substitute(term, {w: spread}) * (order - 1)] if order else [term]
    return learn_mean(state, p, total(parts, p.shape))


@rule
def wishart_inverse_mean(state: State, p: Poly, x: Poly, f: Poly, u: Poly) -> Poly:
    """P ≡ F(W⁻¹), with F affine, Σ invertible and (n − p − 1)u ≡ 1 with u > 0 ⊢ E P = F(uΣ⁻¹).

    F is given as a polynomial in W itself.
    """
    (n, spread), w = _wishart(state, x), x.atom
    need(w and randoms(f) == [w] and degree(f, frozenset({w})) == 1, "an affine function of one Wishart symbol")
    need(state.holds(">", scalar(u)) and state.is_zero(u * (n - size(x.shape[0]) - UNIT) - UNIT), "n > p + 1")
    assert w is not None
    need(state.is_invertible(spread) and state.is_zero(p - substitute(f, {w: function("inv", x)})), "this function")
    return learn_mean(state, p, substitute(f, {w: u * function("inv", spread)}))
