"""Sums over an index as products of matrices, and scalars with an index as entries of columns."""

from collections.abc import Sequence
from functools import partial

from derivations.explain import expansion, forms
from derivations.explain.forms import UNITY, assemble, plus, split, times, transposed
from derivations.terms import ONE, SCALAR, Term, build
from derivations.terms.rewrite import summands


class NoMatrixForm(Exception):
    """It is not made of matrices in a way that we can write."""


def of_sum(term: Term, key: expansion.Key) -> Term | None:
    """A sum written with matrices; None if it is no sum, or has no such form."""
    if term.op != "sum":
        return None
    i, body = term.args
    if body.op == "sum" and body.args[0].args[1:] == (i,):  # over the groups, and within each
        i, body = body.args
    elif i.args:
        return None
    try:
        return _total(i, body)
    except NoMatrixForm:
        try:
            return plus(*(_total(i, piece) for piece in summands(expansion.expanded(body, key))))
        except NoMatrixForm:
            return None


def throughout(term: Term, key: expansion.Key) -> Term:
    """The term with each of its sums written with matrices, where that can be done."""
    return of_sum(term, key) or forms.mapped(term, lambda part: throughout(part, key))


def _moves(i: Term, term: Term) -> bool:
    return i in term.indices or (bool(i.args) and i.args[1] in term.indices)


def _total(i: Term, body: Term) -> Term:
    """Σ uᵢᵀwᵢvᵢ = UᵀWV, for rows or scalars uᵢ and vᵢ, and scalar weights."""
    if body.op == "add":
        return plus(*(_total(i, piece) for piece in body.args))
    left, core, right = forms.around(body, partial(_moves, i))
    _, scalars, chain, _ = split(core)
    if core is UNITY:
        return times(left, build.size(i.data[1]))
    if not chain and (whole := diagonal_of(i, core)):
        return times(left, build.trace(whole))
    if not chain and [power for _, power in scalars] == [2]:
        return times(left, forms.square(stacked(i, scalars[0][0])))
    plain = [base for base, power in scalars if not is_count(base) for _ in range(power)]
    rows = [factor for factor in chain[-1:] if factor.shape[0] == ONE]
    columns = [transposed(factor) for factor in chain[:1] if factor.shape[1] == ONE]
    if len(rows + columns) != len(chain):
        raise NoMatrixForm
    v, u = (given[0] if given else plain.pop() if plain else UNITY for given in (rows, columns))
    weights = split(forms.over(assemble(UNITY.data, scalars, (), SCALAR), times(*(a for a in (u, v) if a.is_scalar))))
    return times(left, transposed(stacked(i, u)), *_weights(i, weights.scalars), stacked(i, v), right)


def is_count(term: Term) -> bool:
    term = term.args[0] if term.op == "name" else term
    return term.op == "entry" and term.args[0].op == "counts"


def diagonal_of(i: Term, term: Term) -> Term | None:
    """The matrix of which this is the i-th diagonal entry."""
    if term.op == "name":
        return diagonal_of(i, term.args[0])
    if term.op == "entry" and term.args[1:] == (i, i) and i not in term.args[0].indices:
        return term.args[0]
    left, core, _ = forms.around(term, partial(_moves, i))
    if left is not UNITY and (whole := diagonal_of(i, core)):
        return times(left, whole)
    if forms.is_word(term) and [k for k, a in enumerate(term.args) if _moves(i, a)] == [0, len(term.args) - 1]:
        return times(stacked(i, term.args[0]), *term.args[1:-1], transposed(stacked(i, transposed(term.args[-1]))))
    return None


def _weights(i: Term, factors: Sequence[tuple[Term, int]]) -> list[Term]:
    if len(factors) > 1 and not i.args and not any(is_count(base) for base, _ in factors):
        return [build.diag(build.vector(i, assemble(UNITY.data, factors, (), SCALAR)))]
    matrices = []
    for base, power in factors:
        grouping = forms.meaning(base).args[0].args[0] if is_count(base) and not i.args else None
        matrix = build.mul(build.transpose(grouping), grouping) if grouping else build.diag(stacked(i, base))
        matrices += [matrix if power > 0 else build.inv(matrix)] * abs(power)
    return matrices


def stacked(i: Term, term: Term) -> Term:
    """The column whose entry i is this scalar, or the matrix whose row i is this row."""
    op, a = term.op, term.args[0] if term.args else term
    if not _moves(i, term):
        return times(build.ones(i.data[1]), term)
    if i.args and i not in term.indices:  # it is the same throughout a group
        return times(i.args[0], stacked(i.args[1], term))
    if op == "name":
        return build.vector(i, term) if term.is_scalar and "exp" in forms.ops(a) else stacked(i, a)
    if op == "add":
        return plus(*(stacked(i, arg) for arg in term.args))
    if op == "transpose" and a.op in ("name", "transpose", "add", "neg"):
        return plus(*(stacked(i, transposed(piece)) for piece in summands(forms.meaning(a))))
    if op == "transpose" and a.op == "column" and a.args[1] is i and not _moves(i, a.args[0]):
        return transposed(a.args[0])
    if op == "entry" and len(term.args) == 3 and not _moves(i, a):
        row, column = term.args[1:]
        return (
            build.diag(a) if row is column else build.column(a, column) if row is i else transposed(build.row(a, row))
        )
    if op in ("entry", "row") and not _moves(i, a) and not (op == "row" and a.op == "random" and a.data.islower()):
        return a  # but a stack of draws has no name
    if op == "sum" and a.args[1:] == (i,):
        return times(transposed(a.args[0]), stacked(*term.args))
    if forms.is_word(term):
        first, *rest = term.args if _moves(i, a) else forms.turned(term)
        if not any(_moves(i, factor) for factor in rest):
            return times(stacked(i, first), *rest)
    left, core, _ = forms.around(term, partial(_moves, i))
    scalars = split(core).scalars
    if left is not UNITY and left.is_scalar:
        return times(left, stacked(i, core))
    if not term.is_scalar or scalars == ((term, 1),):
        raise NoMatrixForm
    last = next((base for base, power in reversed(scalars) if power > 0 and not is_count(base)), UNITY)
    return times(*_weights(i, split(forms.over(core, last)).scalars), stacked(i, last))
