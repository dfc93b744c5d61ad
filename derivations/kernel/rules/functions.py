"""Roots, logarithms, exponentials, products and determinants."""

from collections.abc import Sequence
from itertools import permutations

from derivations.kernel.algebra import (
    FUNCTIONS,
    UNIT,
    Poly,
    function,
    identity,
    is_pointwise,
    of,
    product,
    scalar,
    size,
    square,
    total,
)
from derivations.kernel.indices import bind, is_generic, summed
from derivations.kernel.state import State, need, rule, selectors
from derivations.terms import ONE, SCALAR

Powers = Sequence[tuple[Poly, int]]


def _ratio(powers: Powers) -> tuple[Poly, Poly]:
    need(all(abs(k) <= 200 for _, k in powers), "exponents up to 200")
    above, below = (product(scalar(p) for p, k in powers for _ in range(sign * k)) for sign in (1, -1))
    return above, below


@rule
def congruent(state: State, kind: str, p: Poly, q: Poly) -> Poly:
    """P ≡ Q ⊢ f(P) = f(Q). For a mean, they must be equal almost surely."""
    need(is_pointwise(kind) or state.almost_surely, "facts that hold almost surely")
    need(kind in FUNCTIONS and state.is_zero(p - q), "equal arguments")
    return state.learn("=", function(kind, p) - function(kind, q))


@rule
def binary_cases(state: State, kind: str, p: Poly, b: Poly, one: Poly, zero: Poly) -> Poly:
    """b² ≡ b and P ≡ bU + (1 − b)V ⊢ f(P) = b f(U) + (1 − b) f(V), since b is 1 or 0. Here f is no mean."""
    need(is_pointwise(kind), "a function of the value at one outcome")
    need(state.is_zero(scalar(b) * b - b) and state.is_zero(p - b * one - (UNIT - b) * zero), "a mixture by 0 or 1")
    return state.learn("=", function(kind, p) - b * function(kind, one) - (UNIT - b) * function(kind, zero))


@rule
def symmetric(state: State, p: Poly) -> Poly:
    """P ≡ Pᵀ ⊢ P = its symmetric part, a letter that is its own transpose."""
    need(state.is_zero(p - p.T), "a symmetric matrix")
    return state.learn("=", p - function("symmetric", p))


@rule
def root_squared(state: State, p: Poly) -> Poly:
    """P ⪰ 0 ⊢ (P^½)² = P."""
    need(state.holds(">=", p), "a matrix that is ⪰ 0")
    return state.learn("=", function("sqrt", p) * function("sqrt", p) - p)


@rule
def root(state: State, p: Poly, r: Poly) -> Poly:
    """R ⪰ 0 and R² ≡ P ⊢ P^½ = R."""
    need(state.holds(">=", r) and state.is_zero(r * r - p), "a root that is ⪰ 0")
    return state.learn("=", function("sqrt", p) - r)


@rule
def roots_intertwine(state: State, p: Poly, b: Poly, q: Poly) -> Poly:
    """P ⪰ 0, Q ⪰ 0 and PB ≡ BQ ⊢ P^½ B = B Q^½."""
    need(b.shape == (p.shape[0], q.shape[0]) and state.holds(">=", p) and state.holds(">=", q), "matrices ⪰ 0")
    need(state.is_zero(p * b - b * q), "PB = BQ")
    return state.learn("=", function("sqrt", p) * b - b * function("sqrt", q))


@rule
def logarithm(state: State, p: Poly, powers: Powers) -> Poly:
    """p ≡ Π aᵏ with each a > 0 ⊢ log p = Σ k log a."""
    above, below = _ratio(powers)
    need(all(state.holds(">", a) for a, _ in powers) and state.is_zero(p * below - above), "positive factors")
    return state.learn("=", function("log", p) - total((function("log", a) * k for a, k in powers), SCALAR))


@rule
def exponential(state: State, p: Poly, powers: Powers) -> Poly:
    """p ≡ Σ k a ⊢ exp p = Π (exp a)ᵏ, with the negative powers multiplied across."""
    above, below = _ratio([(function("exp", a), k) for a, k in powers])
    need(state.is_zero(p - total((a * k for a, k in powers), SCALAR)), "the parts to add up")
    return state.learn("=", function("exp", p) * below - above)


@rule
def exp_of_log(state: State, p: Poly) -> Poly:
    """p > 0 ⊢ exp log p = p."""
    need(state.holds(">", p), "a positive argument")
    return state.learn("=", function("exp", function("log", p)) - p)


@rule
def power_of_positive(state: State, p: Poly, n: Poly) -> Poly:
    """p > 0 ⊢ pⁿ = exp(n log p)."""
    need(state.holds(">", scalar(p)), "a positive base")
    return state.learn("=", function("power", p, n) - function("exp", n * function("log", p)))


@rule
def product_of_positive(state: State, p: Poly, log: Poly) -> Poly:
    """Each factor g of a product is > 0, and log g ≡ L ⊢ Π g = exp Σ L."""
    a = p.atom
    need(a and a.kind == "prod" and state.holds(">", a.data[0]), "a product of positive factors")
    assert a is not None
    need(state.is_zero(function("log", a.data[0]) - log), "the logarithm of a factor")
    need(all(leaf.kind != "member" for leaf in log.leaves), "a factor that is not about one group")
    return state.learn("=", p - function("exp", summed(log, a.data[1])))


def _det(p: Poly) -> Poly:
    return function("det", square(p))


@rule
def det_product(state: State, p: Poly, a: Poly, b: Poly) -> Poly:
    """P ≡ AB, all of one square shape ⊢ det P = det A det B."""
    need(a.shape == b.shape and state.is_zero(p - a * b), "a product")
    return state.learn("=", _det(p) - _det(a) * _det(b))


@rule
def det_exchange(state: State, p: Poly, a: Poly, b: Poly) -> Poly:
    """P ≡ I + AB ⊢ det P = det(I + BA)."""
    need(a.shape == b.shape[::-1] and state.is_zero(p - identity(a.shape[0]) - a * b), "I plus a product")
    return state.learn("=", _det(p) - _det(identity(b.shape[0]) + b * a))


@rule
def det_diagonal(state: State, p: Poly, entry: Poly, index: Poly) -> Poly:
    """P ≡ diag(gᵢ) ⊢ det P = Π gᵢ, which is gⁿ if g does not depend on i."""
    e = index.atom
    need(e and is_generic(e) and e not in p.leaves and all(v.kind != "member" for v in entry.leaves), "a fresh index")
    assert e is not None
    need(state.is_zero(p - summed(of(e) * scalar(entry) * of(e.T), e)), "a diagonal matrix")
    value = bind("prod", entry, e) if e in entry.leaves else function("power", entry, size(e.shape[0]))
    return state.learn("=", _det(p) - value)


def leibniz(entries: Sequence[Sequence[Poly]]) -> Poly:
    """The determinant of a table of scalars."""
    orders = permutations(range(len(entries)))
    signed = ((order, sum(a > b for k, a in enumerate(order) for b in order[k:])) for order in orders)
    terms = (product(row[j] for row, j in zip(entries, order, strict=True)) * (-1) ** swaps for order, swaps in signed)
    return total(terms, SCALAR)


@rule
def det_small(state: State, p: Poly) -> Poly:
    """⊢ Leibniz's formula, for a matrix of a stated size up to 4."""
    n = square(p).shape[0]
    need(not n.parts and n.constant <= 4, "a size up to 4")
    units = selectors([ONE] * n.constant)
    return state.learn("=", _det(p) - leibniz([[state.rewriter.reduce(e.T * p * f) for f in units] for e in units]))


@rule
def det_nonzero(state: State, p: Poly) -> None:
    """P is invertible ⊣⊢ det P ≠ 0."""
    need(state.is_invertible(p) or state.is_invertible(_det(p)), "an invertible matrix, or a determinant ≠ 0")
    state.learn("!=", p)
    state.learn("!=", _det(p))


@rule
def det_singular(state: State, p: Poly, b: Poly) -> Poly:
    """PB ≡ 0 ⊢ (det P) B = 0."""
    need(p.shape[1] == b.shape[0] and state.is_zero(p * b), "a product that is 0")
    return state.learn("=", _det(p) * b * UNIT)
