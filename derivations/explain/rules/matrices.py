"""Transposes, inverses, powers, traces and determinants."""

from __future__ import annotations

from fractions import Fraction
from typing import TYPE_CHECKING

from derivations.explain import algebra, forms
from derivations.explain.forms import HALF, UNITY, assemble, plus, split, times, transposed
from derivations.explain.rules.base import Rewrite, because, by_lemma, on, on_runs
from derivations.terms import Relation, Term, build
from derivations.terms.rewrite import summands, unfolded

if TYPE_CHECKING:
    from derivations.explain.board import Board


def flipped(board: Board, term: Term) -> Term:
    """The transpose, with no sign on what is symmetric by its form or by assumption."""
    if term.is_scalar or board.plainly_symmetric(term):
        return term
    if term.op in ("mul", "neg", "div"):
        product = split(term)
        chain = [flipped(board, factor) for factor in reversed(product.chain)]
        return assemble(product.number, product.scalars, chain, (term.shape[1], term.shape[0]))
    if term.op == "inv":
        return build.inv(flipped(board, term.args[0]))
    if term.op == "add" and not forms.is_column(term):
        return plus(*(flipped(board, arg) for arg in term.args))
    return transposed(term)


@on("transpose")
def transposes(board: Board, term: Term) -> Rewrite | None:
    inner = term.args[0]
    if board.plainly_symmetric(inner) and not inner.is_scalar and inner.op != "mul":
        return because(inner, inner, " is symmetric") if forms.size(inner) < 9 else because(inner, "by symmetry")
    if inner.op == "name" and board.symmetric(inner) and board.may_cite(Relation("=", term, inner)):
        return by_lemma(term, inner)
    if inner.op in ("mul", "neg", "div", "inv", "transpose", "add") or inner.is_scalar:
        what = {"inv": "an inverse", "add": "a sum", "transpose": "a transpose"}.get(inner.op, "a product")
        kept = [f for f in split(inner).chain if f is not inner and f.op == "inv" and board.plainly_symmetric(f)]
        also = ("; ", kept[0], " is symmetric") if kept and forms.size(kept[0]) < 9 else ()
        return because(flipped(board, inner), "transpose of " + ("a scalar" if inner.is_scalar else what), *also)
    return None


def as_power(term: Term) -> tuple[Term, Fraction]:
    count = {"inv": Fraction(-1), "sqrt": HALF}.get(term.op, forms.exponent(term))
    if count is None:
        return term, Fraction(1)
    base, inner = as_power(term.args[0])
    return (base, inner * count) if count.denominator == 1 or inner == -1 else (term.args[0], count)


def raised(base: Term, count: Fraction) -> Term:
    if count in (0, 1, -1):
        return build.inv(base) if count == -1 else base if count else forms.identity(base.shape)
    return build.power(base, build.num(count))


@on_runs(2, 3, 4, 5, 6)
def cancel(board: Board, run: tuple[Term, ...]) -> Rewrite | None:
    """An inverse, or a root, beside the product that it is a power of."""
    for end, others in ((run[0], run[1:]), (run[-1], run[:-1])):
        base, count = as_power(end)
        if count == 1:
            continue
        other, more = as_power(others[0]) if len(others) == 1 else (build.mul(*others), Fraction(1))
        if other.shape != base.shape or (count * more > 0 and count.denominator == more.denominator == 1):
            continue
        if board.same(other) == board.same(base):
            whole = count.denominator == more.denominator == 1
            return because(raised(base, count + more), "cancel the inverse" if whole else "add the exponents")
    return None


@on("inv")
def inverses(board: Board, term: Term) -> Rewrite | None:
    if term.is_scalar:
        return None
    inner, product = term.args[0], split(term.args[0])
    if inner.op in ("inv", "eye"):
        return because(
            inner.args[0] if inner.args else inner, "inverse of " + ("an inverse" if inner.args else "the identity")
        )
    if inner.op == "add" and all(not split(piece).chain for piece in summands(inner)):
        return because(
            forms.over(build.eye(term.shape[0]), plus(*(split(p).coefficient() for p in summands(inner)))),
            "inverse of a multiple of the identity",
        )
    if product.coefficient() is not UNITY:
        rest = build.inv(build.mul(*product.chain)) if product.chain else build.eye(term.shape[0])
        return because(forms.over(rest, product.coefficient()), "take the scalar out of the inverse")
    return None


@on("inv")
def inverse_of_product(board: Board, term: Term) -> Rewrite | None:
    """Reverse a product of square matrices, with each run that is square counted as one of them."""
    if term.is_scalar:
        return None
    squares, run = list[Term](), list[Term]()
    for factor in split(term.args[0]).chain:
        run.append(factor)
        if factor.shape[1] == term.shape[0]:
            squares, run = [*squares, build.mul(*run)], []
    if len(squares) < 2 or split(term.args[0]).coefficient() is not UNITY:
        return None
    return because(times(*map(build.inv, reversed(squares))), "inverse of a product")


@on("pinv")
def pseudoinverses(board: Board, term: Term) -> Rewrite | None:
    if board.full_column_rank(a := term.args[0]):
        return because(times(build.inv(times(transposed(a), a)), transposed(a)), a, " has full column rank")
    return None


@on_runs(3)
def penrose(board: Board, run: tuple[Term, ...]) -> Rewrite | None:
    for plus_sign in (factor for factor in run if factor.op == "pinv"):
        a = plus_sign.args[0]
        at = transposed(a)
        if run in ((a, plus_sign, a), (plus_sign, a, plus_sign)):
            return because(run[0], "Penrose condition ", Relation("=", build.mul(*run), run[0]))
        if run in ((at, a, plus_sign), (plus_sign, a, at)):
            pair = build.mul(*(run[1:] if run[0] is at else run[:2]))
            return because(at, pair, " is symmetric, and ", Relation("=", build.mul(a, plus_sign, a), a))
    return None


@on("trace")
def traces(board: Board, term: Term) -> Rewrite | None:
    inner, product = term.args[0], split(term.args[0])
    if inner.is_scalar:
        return because(inner, "a scalar is its own trace")
    if inner.op == "add" or product.coefficient() is not UNITY:
        parts = [split(piece) for piece in summands(inner)]
        return because(plus(*(times(p.coefficient(), _trace(p.chain, inner)) for p in parts)), "the trace is linear")
    if (whole := unfolded(inner)).op == "diag" and whole.args[0].op == "vector":
        return because(build.sum(*whole.args[0].args), "add up the diagonal")
    if inner.op == "eye":
        return because(build.size(inner.shape[0]), "trace of the identity")
    for turn in range(1, len(product.chain)):
        turned = times(*product.chain[turn:], *product.chain[:turn])
        if turned.is_scalar:
            return because(turned, "the trace is cyclic")
        if board.shrinks(turned) and not board.shrinks(inner):
            return because(build.trace(turned), "the trace is cyclic")
    return None


def _trace(chain: tuple[Term, ...], like: Term) -> Term:
    return build.trace(build.mul(*chain)) if chain else build.size(like.shape[0])


@on("rank")
def ranks(board: Board, term: Term) -> Rewrite | None:
    a = term.args[0]
    if a.op == "eye":
        return because(build.size(a.shape[0]), "rank of the identity")
    if a.shape[0] == a.shape[1] and board.agree(twice := build.mul(a, a), a):
        lemma = Relation("=", twice, a)
        return because(build.trace(a), "the rank of an idempotent matrix is its trace", lemmas=[lemma])
    chain = split(a).chain
    if len(chain) == 2 and chain[0] is transposed(chain[1]):
        return because(build.rank(chain[chain[1].op != "transpose"]), "a Gram matrix has the rank of its factor")
    return because(build.rank(a.args[0]), "rank of a transpose") if a.op == "transpose" else None


@on("det")
def determinants(board: Board, term: Term) -> Rewrite | None:
    a, product = term.args[0], split(term.args[0])
    if a.is_scalar or a.op == "eye":
        return because(a if a.is_scalar else UNITY, "determinant of " + ("a scalar" if a.is_scalar else "the identity"))
    if a.op == "transpose":
        return because(build.det(a.args[0]), "determinant of a transpose")
    if a.op == "inv":
        return because(forms.over(UNITY, build.det(a.args[0])), "determinant of an inverse")
    if product.coefficient() is not UNITY:
        rest = build.det(build.mul(*product.chain)) if product.chain else UNITY
        return because(times(build.power(product.coefficient(), build.size(a.shape[0])), rest), "each row is scaled")
    if len(product.chain) > 1 and all(factor.shape == a.shape for factor in product.chain):
        return because(times(*map(build.det, product.chain)), "determinant of a product")
    return None


@on("det")
def determinant_lemma(board: Board, term: Term) -> Rewrite | None:
    """det(A + UV) = det(A) det(I + V A⁻¹ U)."""
    if len(pieces := summands(term.args[0])) != 2:
        return None
    for a, update in (pieces, pieces[::-1]):
        product = split(update)
        if len(product.chain) > 1 and not board.singular(a):
            middle = [] if a.op == "eye" else [build.inv(a)]
            small = times(product.coefficient(), *product.chain[1:], *middle, product.chain[0])
            small = plus(forms.identity(small.shape), small)
            result = times(*map(build.det, [a] * bool(middle)), small if small.is_scalar else build.det(small))
            return because(result, "Sylvester's determinant identity")
    return None


def norms(board: Board, term: Term) -> Rewrite | None:
    """‖v‖² = vᵀv."""
    if forms.exponent(term) != 2 or term.args[0].op != "norm":
        return None
    v = term.args[0].args[0]
    gram = times(flipped(board, v), v)
    return because(gram if gram.is_scalar else build.trace(gram), "write out the squared length")


@on("add")
def collect(board: Board, term: Term) -> Rewrite | None:
    pieces = summands(term)
    result = algebra.collected(pieces, board.same)
    return because(result, "collect terms") if len(summands(result)) < len(pieces) or forms.is_zero(result) else None


@on("log", "exp")
def logarithms(board: Board, term: Term) -> Rewrite | None:
    a, product = term.args[0], split(term.args[0])
    if {term.op, a.op} == {"log", "exp"}:
        return because(a.args[0], "the logarithm undoes the exponential")
    if term.op == "log" and product.number > 0 and (a is UNITY or a.op in ("div", "mul", "power", "inv")):
        logs = [
            times(build.num(count), base.args[0] if base.op == "exp" else build.log(base))
            for base, count in product.scalars
        ]
        logs += [build.log(build.num(product.number))] * (product.number != 1)
        if all(board.sign(base, strict=True) for base, _ in product.scalars) and logs != [term]:
            return because(plus(build.num(0), *logs), "rules of logarithms")
    return None


@on("power")
def powers(board: Board, term: Term) -> Rewrite | None:
    count = forms.exponent(term)
    if term.is_scalar or count not in (2, 3, -2):
        return None
    return because(times(*[raised(term.args[0], count / abs(count))] * abs(int(count))), "write out the power")
