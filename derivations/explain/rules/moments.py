"""Means, variances and covariances."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derivations.explain import algebra, forms
from derivations.explain.forms import UNITY, assemble, plus, split, times, transposed
from derivations.explain.rules import sums
from derivations.explain.rules.base import Rewrite, because, on
from derivations.explain.rules.matrices import flipped
from derivations.explain.rules.parts import line
from derivations.terms import SCALAR, Relation, Term, build, subterms
from derivations.terms.rewrite import summands, with_args
from derivations.terms.term import MOMENTS

if TYPE_CHECKING:
    from derivations.explain.board import Board

_A, _B, _Z, _W = build.sym("A", "m", "n"), build.sym("B", "m", "n"), build.random("z", "n"), build.random("w", "n")
VARIANCE_RULE = Relation("=", build.var(build.mul(_A, _Z)), build.mul(_A, build.var(_Z), build.transpose(_A)))
COVARIANCE_RULE = Relation(
    "=", build.cov(build.mul(_A, _Z), build.mul(_B, _W)), build.mul(_A, build.cov(_Z, _W), build.transpose(_B))
)


def around(term: Term) -> tuple[Term, Term, Term]:
    """Write a random product as fixed × random × fixed, with as little as possible in the middle."""
    product = split(term)
    fixed = assemble(product.number, [pair for pair in product.scalars if not pair[0].random], (), SCALAR)
    scalars, chain = [pair for pair in product.scalars if pair[0].random], product.chain
    places = [k for k, factor in enumerate(chain) if factor.random]
    if not places:
        core = assemble(UNITY.data, scalars, (), SCALAR)
        left = times(fixed, *chain or [forms.identity(term.shape)])
        if not forms.is_word(core) or sum(factor.random for factor in core.args) > 1:
            return left, core, UNITY
        word = core.args if not core.args[0].random else transposed_chain(core.args)
        if term.shape[1] != SCALAR[1] or not word[-1].random:
            return left, core, UNITY
        return times(left, *word[:-1]), word[-1], UNITY
    core = assemble(
        UNITY.data, scalars, chain[places[0] : places[-1] + 1], (chain[places[0]].shape[0], chain[places[-1]].shape[1])
    )
    return times(fixed, *chain[: places[0]]), core, times(*chain[places[-1] + 1 :])


def transposed_chain(chain: tuple[Term, ...]) -> tuple[Term, ...]:
    return tuple(transposed(factor) for factor in reversed(chain))


def affine(term: Term) -> dict[Term, Term]:
    """The fixed matrix that multiplies each random part of a column."""
    parts: dict[Term, list[Term]] = {}
    for piece in summands(term):
        if piece.random:
            left, core, right = around(piece)
            core = times(core, right) if right is not UNITY else core
            parts.setdefault(core, []).append(left)
    return {
        core: lefts[0] if len(lefts) == 1 else plus(*(_widened(left, core, term) for left in lefts))
        for core, lefts in parts.items()
    }


def _widened(left: Term, core: Term, whole: Term) -> Term:
    return times(left, forms.identity((whole.shape[0], core.shape[0]))) if left.is_scalar else left


def _linear_mean(a: Term) -> Term:
    if not a.random:
        return a
    if a.op == "add":
        return plus(*map(_linear_mean, a.args))
    if a.op in ("transpose", "trace", "entry", "part", "block"):
        return with_args(a, [_linear_mean(arg) for arg in a.args])
    if a.op == "sum":
        return build.sum(a.args[0], _linear_mean(a.args[1]))
    left, core, right = around(a)
    return build.mean(a) if left is right is UNITY else times(left, _linear_mean(core), right)


@on(*MOMENTS)
def linearity(board: Board, term: Term) -> Rewrite | None:
    if not all(arg.random for arg in term.args):
        return because(term.args[0] if term.op == "mean" else forms.zero(term.shape), "it is not random")
    if term.op == "mean":
        inner = term.args[0]
        if inner.op == "sum" and not board.linear(inner.args[1]) and (found := sums.as_matrices(board, inner)):
            return found._replace(term=build.mean(found.term))
        return because(_linear_mean(inner), "linearity of expectation")
    u, v = term.args[0], term.args[-1]
    if u.op == v.op == "entry" and len(u.args) == len(v.args) == 2:
        return because(
            build.entry(_cov(u.args[0], v.args[0]), u.args[1], v.args[1]), "an entry of the covariance matrix"
        )
    whole = all(list(affine(w)) == [w] and not (w.op == "name" and w.is_scalar) for w in (u, v))
    if term.op == "cov" and whole and u.op == "entry" and len(u.args) == 2:
        return because(line("row", _cov(u.args[0], v), u.args[1]), "a row of the covariance matrix")
    if term.op == "cov" and whole and v.op == "entry" and len(v.args) == 2:
        return because(transposed(line("row", _cov(v.args[0], u), v.args[1])), "a column of the covariance matrix")
    if term.op == "var" and u.op == "sum" and _uncorrelated(board, u):
        return because(build.sum(u.args[0], build.var(u.args[1])), "the terms are uncorrelated")
    first, second = affine(u), affine(v)
    if term.op == "var" and len(first) > 1:
        return _variance_of_sum(board, u)
    pieces = [times(a, _cov(z, w), flipped(board, b)) for z, a in first.items() for w, b in second.items()]
    if all(left is UNITY for left in (*first.values(), *second.values())) and len(pieces) == 1:
        return because(
            pieces[0],
            "a variance is a covariance with itself"
            if u is v and term.op == "cov"
            else "a constant shift changes nothing",
        )
    if all(left.is_scalar for left in (*first.values(), *second.values())) or len(pieces) > 1:
        return because(plus(*pieces), "constants come out squared" if term.op == "var" else "covariance is bilinear")
    return because(pieces[0], VARIANCE_RULE if term.op == "var" else COVARIANCE_RULE)


def _cov(u: Term, v: Term) -> Term:
    return build.var(u) if u is v else build.cov(u, v)


def _leaves(term: Term) -> set[Term]:
    return {sub for sub in subterms(term) if sub.op == "random"}


def independent(board: Board, u: Term, v: Term) -> bool:
    """Whether they are made of different random symbols, of which the givens say that they are independent."""
    left, right = _leaves(u), _leaves(v)
    return not left & right and (left <= board.context.laws.keys() or right <= board.context.laws.keys())


def _variance_of_sum(board: Board, u: Term) -> Rewrite:
    parts = [times(left, core) for core, left in affine(u).items()]
    parts = [forms.minus(part) if split(part).number < 0 else part for part in parts]
    signs = [build.num(-1 if split(left).number < 0 else 1) for left in affine(u).values()]
    pieces = [build.var(part) for part in parts]
    for k, a in enumerate(parts):
        for m, b in enumerate(parts):
            if k != m and not independent(board, a, b) and (k < m or not u.is_scalar):
                pieces.append(times(build.num(1 + u.is_scalar), signs[k], signs[m], build.cov(a, b)))
    apart = len(pieces) == len(parts)
    return because(plus(*pieces), "variances of independent terms add" if apart else "variance of a sum")


def _uncorrelated(board: Board, total: Term) -> bool:
    """Whether term i of the sum is a fixed multiple of entry i of a vector with a scalar or diagonal covariance."""
    cores = list(affine(total.args[1]))
    core = cores[0].args[0] if cores[0].op == "name" and cores[0].args[0].op == "entry" else cores[0]
    if len(cores) > 1 or core.op != "entry" or core.args[1:] != total.args[:1]:
        return False
    law = stated_law(board, core.args[0])
    return law is not None and all(factor.op == "diag" for factor in split(law[1]).chain)


def stated_law(board: Board, term: Term) -> tuple[Term, Term] | None:
    """The mean and the variance that the givens state for a symbol, or for a name that only shifts one."""
    if term.op == "name":
        pieces = summands(term.args[0])
        moving = [piece for piece in pieces if piece.random]
        if len(moving) != 1 or (law := stated_law(board, moving[0])) is None:
            return None
        return algebra.collected(
            [p for piece in pieces for p in summands(law[0] if piece.random else piece)], board.same
        ), law[1]
    stated = board.context.laws.get(term)
    if stated is None:
        return None
    if stated.op != "bernoulli":
        return stated.args[0], stated.args[1]
    chances, i = stated.args[0], build.index("i", term.shape[0])
    chance = forms.listed_entry(build.entry(chances, i)) or build.entry(chances, i)
    return chances, build.diag(build.vector(i, build.mul(chance, build.sub(UNITY, chance))))


@on(*MOMENTS)
def assumptions(board: Board, term: Term) -> Rewrite | None:
    if term.op == "cov" and independent(board, *term.args):
        return because(forms.zero(term.shape), "by independence")
    if term.op == "cov" and all(laws := [stated_law(board, arg) for arg in term.args]) and laws[0]:
        return because(laws[0][1], "by assumption, ", Relation("=", term, laws[0][1]))
    if term.op in ("mean", "var") and (law := stated_law(board, term.args[0])):
        value = law[term.op == "var"]
        return (
            because(value, "by assumption, ", Relation("=", term, value))
            if forms.size(value) < 6
            else because(value, "by assumption")
        )
    return None


def quadratic_form(term: Term) -> tuple[Term, Term | None, Term] | None:
    """Read a random scalar as uᵀAv for a fixed A, which is None where it would be the identity."""
    if forms.exponent(term) == 2:
        base = term.args[0]
        base = base.args[0] if base.op == "norm" else base
        return (base, None, base) if base.shape[1] == SCALAR[1] else None
    if forms.is_word(term) and term.args[0].random and term.args[-1].random:
        middle = term.args[1:-1]
        if not any(factor.random for factor in middle):
            return transposed(term.args[0]), build.mul(*middle) if middle else None, term.args[-1]
    product = split(term)
    if term.is_scalar and [count for _, count in product.scalars] == [1, 1] and product.number == 1:
        return product.scalars[0][0], None, product.scalars[1][0]
    return None


@on("mean", "var")
def quadratics(board: Board, term: Term) -> Rewrite | None:
    if not term.args[0].random:
        return None
    inner = term.args[0]
    if term.op == "mean" and len(chain := split(inner).chain) == 2 and forms.is_column(chain[0]):
        u, v = chain[0], transposed(chain[1])
        if u.random and v.random and split(inner).coefficient() is UNITY:
            return because(
                plus(_cov(u, v), times(build.mean(u), transposed(build.mean(v)))), "definition of the covariance"
            )
    form = quadratic_form(inner)
    if form is None:
        return None
    u, matrix, v = form
    middle = [] if matrix is None else [matrix]
    if term.op == "mean":
        spread = times(*middle, _cov(v, u))
        if matrix is None and u is v:
            centre = forms.square(build.mean(u))
        else:
            centre = times(transposed(build.mean(u)), *middle, build.mean(v))
        if u.is_scalar:
            return because(
                plus(spread, centre), "variance plus squared mean" if u is v else "definition of the covariance"
            )
        return because(plus(build.trace(spread), centre), "mean of a quadratic form")
    if u is not v or not board.normal(u) or (matrix is not None and not board.symmetric(matrix)):
        return None
    spread, mean = times(*middle, build.var(u)), build.mean(u)
    twice = times(spread, spread)
    shifted = times(build.num(4), transposed(mean), spread, *middle, mean)
    result = plus(times(build.num(2), twice if twice.is_scalar else build.trace(twice)), shifted)
    return because(result, "variance of a quadratic form in a normal vector")


def observations(term: Term) -> Term | None:
    """The random vector of which this is one entry, or a plain sum of entries."""
    while term.op == "sum":
        term = term.args[1]
    return term.args[0] if term.op == "entry" and len(term.args) == 2 and term.args[1].op == "index" else None


@on("var", "cov")
def shared_terms(board: Board, term: Term) -> Rewrite | None:
    """Sums of uncorrelated entries of one variance have that variance for each entry that they share."""
    vector, *others = map(observations, term.args)
    law = stated_law(board, vector) if vector and others in ([], [vector]) else None
    if law is None or split(law[1]).chain or (term.op == "cov" and "sum" not in forms.ops(term)):
        return None
    indices = (sub.args[0] for sub in forms.visible(term) if sub.op == "sum")
    for count in (UNITY, *map(sums.count, indices), build.size(law[1].shape[0])):
        if count.indices <= term.indices and board.agree(term, value := times(count, split(law[1]).coefficient())):
            return because(
                value,
                "the entries of ",
                vector or term,
                " are uncorrelated, each of variance ",
                split(law[1]).coefficient(),
            )
    return None
