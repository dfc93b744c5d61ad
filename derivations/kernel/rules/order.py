"""Signs of scalars and the Loewner order. "P ⪰ 0" always includes that P is symmetric."""

from collections.abc import Sequence

from derivations.kernel.algebra import UNIT, Poly, function, identity, product, scalar, size, square, total, trace
from derivations.kernel.state import State, need, rule

Part = tuple[Sequence[Poly], Poly, Poly]  # scalars c₁, c₂, ..., B and S, which stand for c₁c₂⋯ BᵀSB


def _op(strict: object) -> str:
    return ">" if strict else ">="


def _injective(state: State, b: Poly) -> bool:
    gram = b.T * b
    return bool(state.is_invertible(b) or state.sign(gram) or state.sign(state.rewriter.reduce(gram)))


@rule
def positive(state: State, p: Poly, parts: Sequence[Part]) -> Poly:
    """P ≡ Σ c BᵀSB with c ≥ 0 and S ⪰ 0 ⊢ P ⪰ 0; and P ≻ 0 if in some part c > 0, S ≻ 0 and BᵀB ≻ 0."""
    strict = False
    for scalars, b, s in parts:
        signs = [state.sign(known) for known in (*map(scalar, scalars), s)]
        need(None not in signs and s.shape[1] == b.shape[0], "parts that are known to be ⪰ 0")
        strict = strict or (all(signs) and _injective(state, b))
    added = total((product(scalars) * (b.T * s * b) for scalars, b, s in parts), square(p).shape)
    need(state.is_zero(p - added), "the parts to add up")
    return state.learn(_op(strict), p)


@rule
def injective(state: State, b: Poly, left: Poly) -> Poly:
    """LB ≡ I ⊢ BᵀB ≻ 0."""
    need(left.shape == b.shape[::-1] and state.is_zero(left * b - identity(b.shape[1])), "a left inverse")
    return state.learn(">", b.T * b)


@rule
def definite(state: State, p: Poly) -> Poly:
    """P ⪰ 0 and P is invertible ⊢ P ≻ 0."""
    need(state.holds(">=", p) and state.is_invertible(p), "an invertible matrix that is ⪰ 0")
    return state.learn(">", p)


@rule
def projection(state: State, p: Poly, s: Poly, c: Poly) -> Poly:
    """P ≡ Pᵀ, PSP ≡ cP, S ≻ 0 and c ≥ 0 ⊢ P ⪰ 0, since S^½ P S^½ has no eigenvalues but 0 and c."""
    need(s.shape == p.shape and state.holds(">", s) and state.holds(">=", scalar(c)), "S ≻ 0 and c ≥ 0")
    need(state.is_zero(p - p.T) and state.is_zero(p * s * p - c * p), "a multiple of a projection")
    return state.learn(">=", p)


@rule
def invariants(state: State, p: Poly) -> None:
    """P ⪰ 0 ⊢ tr P ≥ 0 and det P ≥ 0, strictly if P ≻ 0."""
    need(state.holds(">=", p), "a matrix that is ⪰ 0")
    for value in (trace(p), function("det", p)):
        state.learn(_op(state.sign(p)), value)


@rule
def null(state: State, b: Poly, s: Poly) -> Poly:
    """S ⪰ 0 and tr(BᵀSB) ≤ 0 ⊢ SB = 0."""
    length = trace(b.T * s * b)
    need(s.shape[1] == b.shape[0] and state.holds(">=", s), "a matrix that is ⪰ 0")
    need(state.holds(">=", -length) or state.is_zero(length), "a quadratic form that is 0")
    return state.learn("=", s * b)


@rule
def antisymmetry(state: State, p: Poly) -> Poly:
    """P ⪰ 0 and −P ⪰ 0 ⊢ P = 0."""
    need(state.holds(">=", p) and state.holds(">=", -p), "both inequalities")
    return state.learn("=", p)


@rule
def compare_squares(state: State, a: Poly, b: Poly) -> Poly:
    """A ⪰ 0, B ≡ Bᵀ and A² ⪰ B² ⊢ A ⪰ B, strictly if the squares are."""
    gap = a * a - b * b
    need(state.holds(">=", a) and state.is_zero(b - b.T) and state.holds(">=", gap), "ordered squares")
    return state.learn(_op(state.sign(gap)), a - b)


@rule
def increasing(state: State, kind: str, a: Poly, b: Poly) -> Poly:
    """a ≥ b ⊢ exp a ≥ exp b, log a ≥ log b if b > 0, and det A ≥ det B if B ⪰ 0; strictly if a > b."""
    allowed = {"exp": True, "log": state.holds(">", b), "det": state.holds(">=", b)}
    need(state.holds(">=", a - b) and allowed.get(kind), "ordered arguments")
    return state.learn(_op(state.sign(a - b)), function(kind, a) - function(kind, b))


@rule
def tangent(state: State, t: Poly) -> Poly:
    """T ≻ 0 ⊢ log det T ≤ tr(T − I), strictly if T − I is invertible. For a scalar this is log t ≤ t − 1."""
    need(state.holds(">", t), "a positive argument")
    gap = t - identity(t.shape[0])
    return state.learn(_op(state.is_invertible(gap)), trace(gap) - function("log", function("det", t)))


@rule
def cauchy_schwarz(state: State, u: Poly, s: Poly, v: Poly) -> Poly:
    """S ⪰ 0 ⊢ tr(UᵀSU) tr(VᵀSV) ≥ tr(UᵀSV)²."""
    need(state.holds(">=", s) and u.shape == v.shape and u.shape[0] == s.shape[0], "a metric ⪰ 0 for both")
    return state.learn(">=", trace(u.T * s * u) * trace(v.T * s * v) - trace(u.T * s * v) * trace(u.T * s * v))


@rule
def dimension(state: State, p: Poly) -> Poly:
    """⊢ a matrix has at least one row."""
    return state.learn(">=", size(p.shape[0]) - UNIT)


@rule
def whole(state: State, p: Poly) -> Poly:
    """p > 0 is a whole number, being made of sizes and ranks ⊢ p ≥ 1."""
    integral = all(c.denominator == 1 and all(a.kind in ("size", "rank") for a in m) for (m, _), c in p.terms.items())
    need(integral and state.holds(">", scalar(p)), "a positive whole number")
    return state.learn(">=", p - UNIT)
