"""Linear algebra of equations: combination, rewriting, indices, blocks, inverses and rank."""

from collections.abc import Sequence
from fractions import Fraction

from derivations.kernel.algebra import Poly, function, identity, size, square, total, trace
from derivations.kernel.indices import is_generic, is_unit, substitute, summed
from derivations.kernel.state import State, need, rule, selectors
from derivations.terms import SCALAR


@rule
def combine(state: State, p: Poly, parts: Sequence[tuple[Poly, Poly, Poly]]) -> Poly:
    """P ≡ Σ L Z R, where each Z or its transpose is 0 ⊢ P = 0."""
    need(all(z.T in state.zeros or state.is_zero(z) for _, z, _ in parts), "each part to be 0")
    need(state.is_zero(p - total((left * z * right for left, z, right in parts), p.shape)), "the parts to add up")
    return state.learn("=", p)


@rule
def trace_zero(state: State, z: Poly) -> Poly:
    """Z = 0 ⊢ tr Z = 0."""
    need(state.is_zero(z), "a matrix that is 0")
    return state.learn("=", trace(z))


@rule
def orient(state: State, z: Poly, lead: Poly) -> None:
    """Z = 0: from now on, rewrite the term `lead` of Z into the others."""
    [key] = lead.terms
    need(key in z.terms and (key[1] or (key[0] and z.shape == SCALAR)), "a term of the equation, other than I")
    need(state.is_zero(z), "a proved equation")
    state.rewriter.rules[key] = Poly({key: 1}, z.shape) - z * (1 / Fraction(z.terms[key]))
    state.rewriter.changed()


@rule
def retire(state: State, lead: Poly) -> None:
    """Stop rewriting a term."""
    [key] = lead.terms
    del state.rewriter.rules[key]
    state.rewriter.changed()


@rule
def partition(state: State, blocks: Sequence[Poly]) -> None:
    """⊢ I = Σ E Eᵀ over blocks as tall as these: from now on, write out by blocks whatever has their total size."""
    letters = tuple(a for e in selectors([block.shape[0] for block in blocks]) if (a := e.atom))
    need(len(letters) == len(blocks) > 1, "at least two blocks")
    state.rewriter.partitions[letters[0].shape[0]] = letters
    state.rewriter.changed()


@rule
def instance(state: State, op: str, p: Poly, index: Poly, unit: Poly) -> Poly:
    """P op 0 for a generic index ⊢ the same at any unit column."""
    e, target = index.atom, unit.atom
    need(e and is_generic(e) and target and is_unit(target) and state.holds(op, p), "a generic fact and a unit column")
    assert e is not None
    return state.learn(op, substitute(p, {e: unit}))


@rule
def sum_over(state: State, op: str, p: Poly, index: Poly) -> Poly:
    """P = 0, P ⪰ 0 or P ≻ 0 for a generic index ⊢ the same of its sum, which is never empty."""
    e = index.atom
    need(op != "!=" and e and is_generic(e) and state.holds(op, p), "a generic equation or sign")
    assert e is not None
    need(all(leaf.kind != "member" for leaf in p.leaves), "a fact that is not about the members of one group")
    return state.learn(op, summed(p, e))


@rule
def cancel(state: State, p: Poly) -> list[Poly]:
    """P is invertible ⊢ P P⁻¹ = I and P⁻¹ P = I."""
    need(state.is_invertible(p), "an invertible matrix")
    k, one = function("inv", p), identity(p.shape[0])
    state.learn("!=", k)
    if p.shape == SCALAR and k.atom:
        state.rewriter.denominators[k.atom] = p
    return [state.learn("=", p * k - one), state.learn("=", k * p - one)]


@rule
def inverse(state: State, p: Poly, q: Poly) -> Poly:
    """P and Q are square and PQ ≡ I ⊢ both are invertible, QP = I and P⁻¹ = Q."""
    one = identity(p.shape[0])
    need(square(p).shape == q.shape and state.is_zero(p * q - one), "a product that is I")
    state.learn("!=", p)
    state.learn("!=", q)
    state.learn("=", q * p - one)
    return state.learn("=", function("inv", p) - q)


@rule
def factors_invertible(state: State, p: Poly, a: Poly, b: Poly) -> None:
    """P is invertible and P ≡ AB, each square or a scalar ⊢ A and B are invertible."""
    need(state.is_invertible(p) and state.is_zero(p - square(a) * square(b)), "an invertible product")
    state.learn("!=", a)
    state.learn("!=", b)


def _penrose(p: Poly, q: Poly) -> list[Poly]:
    need(q.shape == p.shape[::-1], "the shape of the transpose")
    return [p * q * p - p, q * p * q - q, (p * q).T - p * q, (q * p).T - q * p]


@rule
def penrose(state: State, p: Poly) -> list[Poly]:
    """⊢ Penrose's four equations for P⁺."""
    return [state.learn("=", z) for z in _penrose(p, function("inv", p))]


@rule
def pseudoinverse(state: State, p: Poly, q: Poly) -> Poly:
    """Q satisfies Penrose's four equations ⊢ P⁺ = Q."""
    need(all(map(state.is_zero, _penrose(p, q))), "Penrose's four equations")
    return state.learn("=", function("inv", p) - q)


@rule
def rank(state: State, p: Poly, q: Poly) -> Poly:
    """PQP ≡ P ⊢ rank P = tr(PQ)."""
    need(state.is_zero(_penrose(p, q)[0]), "a generalised inverse")
    return state.learn("=", function("rank", p) - trace(p * q))


@rule
def full_rank(state: State, p: Poly) -> Poly:
    """rank P ≡ the number of its columns ⊢ PᵀP ≻ 0."""
    need(state.is_zero(function("rank", p) - size(p.shape[1])), "full column rank")
    return state.learn(">", p.T * p)


@rule
def rank_bound(state: State, p: Poly, left: Poly, q: Poly, right: Poly) -> Poly:
    """P ≡ LQR ⊢ rank P ≤ rank Q."""
    need(left.shape[1] == q.shape[0] and q.shape[1] == right.shape[0], "factors that fit")
    need(state.is_zero(p - left * q * right), "a product")
    return state.learn(">=", function("rank", q) - function("rank", p))


@rule
def rank_of_sum(state: State, p: Poly, q: Poly) -> Poly:
    """⊢ rank(P + Q) ≤ rank P + rank Q."""
    return state.learn(">=", function("rank", p) + function("rank", q) - function("rank", p + q))
