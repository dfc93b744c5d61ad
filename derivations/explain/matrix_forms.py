"""Sums over an index as products of matrices, and scalars with an index as entries of columns."""

from derivations.explain import expansion, forms
from derivations.explain.forms import UNITY, assemble, plus, split, times, transposed
from derivations.terms import ONE, SCALAR, Term, build
from derivations.terms.rewrite import summands


class NoMatrixForm(Exception):
    """The terms of the sum are not entries of matrices that we can write."""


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
    if body.op == "add":
        return plus(*(_total(i, piece) for piece in body.args))
    product = split(body)
    fixed = assemble(product.number, [pair for pair in product.scalars if not _moves(i, pair[0])], (), SCALAR)
    moving = [pair for pair in product.scalars if _moves(i, pair[0])]
    places = [k for k, factor in enumerate(product.chain) if _moves(i, factor)]
    if not places:
        return times(fixed, _scalar_total(i, moving), *product.chain or [forms.identity(body.shape)])
    before, run, after = (
        product.chain[: places[0]],
        product.chain[places[0] : places[-1] + 1],
        product.chain[places[-1] + 1 :],
    )
    if len(run) == 2 and run[0].shape[1] == ONE:
        middle = [transposed(_rows(i, transposed(run[0]))), *_weights(i, moving), _rows(i, run[1])]
    elif len(run) == 1 and run[0].shape[1] == ONE:
        middle = [transposed(_rows(i, transposed(run[0]))), _column(i, moving)]
    elif len(run) == 1 and run[0].shape[0] == ONE:
        middle = [transposed(_column(i, moving)), _rows(i, run[0])]
    else:
        raise NoMatrixForm
    return times(fixed, *before, *middle, *after)


def _scalar_total(i: Term, moving: list[tuple[Term, int]]) -> Term:
    if not moving:
        return build.size(i.data[1])
    if len(moving) == 1 and moving[0][1] == 1 and (whole := diagonal_of(i, moving[0][0])):
        return build.trace(whole)
    if len(moving) == 1 and moving[0][1] == 2:
        return forms.square(entries(i, moving[0][0]))
    plain = [base for base, power in moving if power > 0 and not _is_count(base) for _ in range(power)]
    weights = [(base, power) for base, power in moving if power < 0 or _is_count(base)] + [
        (base, 1) for base in plain[:-2]
    ]
    ends = [entries(i, base) for base in plain[-2:]]
    ends = [build.ones(i.data[1])] * (2 - len(ends)) + ends
    return times(transposed(ends[0]), *_weights(i, weights), ends[1])


def _is_count(term: Term) -> bool:
    term = term.args[0] if term.op == "name" else term
    return term.op == "entry" and term.args[0].op == "counts"


def diagonal_of(i: Term, term: Term) -> Term | None:
    """The matrix of which this is the i-th diagonal entry."""
    if term.op == "name":
        return diagonal_of(i, term.args[0])
    if term.op == "entry" and term.args[1:] == (i, i) and i not in term.args[0].indices:
        return term.args[0]
    product = split(term)
    moving = [pair for pair in product.scalars if i in pair[0].indices]
    if len(moving) == 1 and moving[0][1] == 1 and moving[0][0] is not term and (whole := diagonal_of(i, moving[0][0])):
        return times(forms.over(term, moving[0][0]), whole)
    if forms.is_word(term) and [i in factor.indices for factor in term.args] == [
        True,
        *[False] * (len(term.args) - 2),
        True,
    ]:
        return times(_rows(i, term.args[0]), *term.args[1:-1], transposed(_rows(i, transposed(term.args[-1]))))
    return None


def _weights(i: Term, factors: list[tuple[Term, int]]) -> list[Term]:
    if len(factors) > 1 and not i.args and not any(_is_count(base) for base, _ in factors):
        return [build.diag(build.vector(i, assemble(UNITY.data, factors, (), SCALAR)))]
    matrices = []
    for base, power in factors:
        if _is_count(base) and not i.args:
            grouping = (base.args[0] if base.op == "name" else base).args[0].args[0]
            matrix = build.mul(build.transpose(grouping), grouping)
        else:
            matrix = build.diag(entries(i, base))
        matrices += [matrix if power > 0 else build.inv(matrix)] * abs(power)
    return matrices


def _column(i: Term, factors: list[tuple[Term, int]]) -> Term:
    """The column of a product of scalars that vary with i."""
    last = next((pair for pair in reversed(factors) if pair[1] > 0 and not _is_count(pair[0])), None)
    if last is None:
        return times(*_weights(i, factors), build.ones(i.data[1]))
    rest = [(base, power - (base is last[0])) for base, power in factors]
    rest = [pair for pair in rest if pair[1]]
    return times(*_weights(i, rest), entries(i, last[0]))


def entries(i: Term, term: Term) -> Term:
    """The column whose entry i is this scalar."""
    if not _moves(i, term):
        return times(term, build.ones(i.data[1]))
    if i.args and i not in term.indices and i.args[1] in term.indices:
        return times(i.args[0], entries(i.args[1], term))
    if term.op == "name":
        return build.vector(i, term) if "exp" in forms.ops(term.args[0]) else entries(i, term.args[0])
    if term.op == "add":
        return plus(*(entries(i, arg) for arg in term.args))
    if term.op == "entry" and not _moves(i, term.args[0]):
        a, *positions = term.args
        if len(positions) == 1:
            return a
        if positions[0] is positions[1]:
            return build.diag(a)
        return build.column(a, positions[1]) if positions[0] is i else build.transpose(build.row(a, positions[0]))
    if term.op == "sum" and term.args[0].args[1:] == (i,):
        return times(transposed(term.args[0].args[0]), entries(*term.args))
    if forms.is_word(term):
        word = term.args if _moves(i, term.args[0]) else tuple(map(transposed, reversed(term.args)))
        if any(_moves(i, factor) for factor in word[1:]):
            raise NoMatrixForm
        return times(_rows(i, word[0]), *word[1:])
    product = split(term)
    moving = [pair for pair in product.scalars if _moves(i, pair[0])]
    if moving == [(term, 1)]:
        raise NoMatrixForm
    return times(
        assemble(product.number, [p for p in product.scalars if p not in moving], (), SCALAR), _column(i, moving)
    )


def _rows(i: Term, term: Term) -> Term:
    """The matrix whose row i is this row."""
    if not _moves(i, term):
        return times(build.ones(i.data[1]), term)
    if term.op == "name":
        return _rows(i, term.args[0])
    if term.op in ("add", "neg"):
        return plus(*(_rows(i, arg) for arg in term.args)) if term.op == "add" else forms.minus(_rows(i, term.args[0]))
    unnamed = term.op == "row" and term.args[0].op == "random" and term.args[0].data.islower()  # a stack of draws
    if term.op == "row" and term.args[1] is i and not _moves(i, term.args[0]) and not unnamed:
        return term.args[0]
    if term.op == "transpose":
        inner = term.args[0]
        if inner.op in ("name", "transpose"):
            return _rows(i, transposed(inner.args[0]) if inner.op == "name" else inner.args[0])
        if inner.op == "add":
            return plus(*(_rows(i, transposed(arg)) for arg in inner.args))
        if inner.op == "column" and inner.args[1] is i and not _moves(i, inner.args[0]):
            return transposed(inner.args[0])
    raise NoMatrixForm
