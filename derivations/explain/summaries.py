"""Models with a few named columns, where everything can be written in such summaries as x̄ and S_xx."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING

from derivations.explain import algebra, forms, scalars
from derivations.explain.forms import split, times
from derivations.explain.rules import blocks, brackets, matrices, sums
from derivations.explain.rules.base import Rewrite, because, everywhere, on_runs
from derivations.explain.rules.moments import stated_law
from derivations.terms import Relation, Term, build
from derivations.terms.rewrite import summands

if TYPE_CHECKING:
    from derivations.explain.board import Board


def find(board: Board) -> None:
    """Solve each definition such as S_xx := Σ(x_i - x̄)² for the one inner product in it that is new."""
    names = board.context.names
    if not any(name.args[0].op == "block" and not name.shape[1].parts and name.shape[0].parts for name in names):
        return
    for name in sorted((name for name in names if name.is_scalar and not name.indices), key=lambda name: name.depth):
        body = name.args[0]
        if not any(sub.op == "sum" or forms.is_word(sub) or sub.op == "norm" for sub in forms.visible(body)):
            continue
        body = _worked(board, found.term if (found := everywhere(sums.as_matrices, board, body)) else body)
        words = {base for piece in summands(body) for base, _ in split(piece).scalars if forms.is_word(base)}
        if len(words) == 1 and all(_is_data(board, factor) for factor in min(words).args):
            word = words.pop()
            if value := scalars.solved(forms.difference(body, name), word, board.same):
                board.summaries[board.same(word)] = (word, value, name)
    for key, (word, value, name) in board.summaries.items():  # a later name for the same thing is the model's own
        latest = next(
            other
            for other in reversed(names)
            if other.args[0].op != "name" and not other.indices and board.agree(other, name)
        )
        board.summaries[key] = (word, forms.replaced(value, name, latest), latest)


def _is_data(board: Board, factor: Term) -> bool:
    factor = factor.args[0] if factor.op == "transpose" else factor
    return forms.is_column(factor) and (not factor.args or stated_law(board, factor) is not None)


@on_runs(2)
def _inner_products(board: Board, run: tuple[Term, ...]) -> Rewrite | None:
    key: Hashable = board.same(word := build.mul(*run))
    if not word.is_scalar or key not in board.summaries:
        return None
    word, value, name = board.summaries[key]
    lemma = Relation("=", word, value)
    if not any(sub.op == "add" for sub in forms.visible(value)):
        return because(value, "definition of ", name)
    return because(value, lemma, lemmas=[lemma]) if board.may_cite(lemma) else None


def summarise(board: Board, term: Term) -> Rewrite | None:
    """Write each inner product of the data in terms of the summaries."""
    if forms.exponent(term) == 2 and term.args[0].op == "norm" and _is_data(board, v := term.args[0].args[0]):
        term = build.mul(build.transpose(v), v)
    found = _inner_products(board, term)
    while found and (more := _inner_products(board, found.term)):
        found = Rewrite(more.term, found.reasons + more.reasons, found.lemmas + more.lemmas)
    return found


def _worked(board: Board, term: Term) -> Term:
    for _ in range(40):
        rules = (
            blocks.arithmetic,
            matrices.transposes,
            matrices.entries,
            matrices.traces,
            matrices.inverses,
            _spread,
            blocks.inverse,
            blocks.determinant,
            summarise,
        )
        found = next(filter(None, (everywhere(rule, board, term) for rule in rules)), None)
        if found is None:
            break
        term = found.term
    return term


def _spread(board: Board, term: Term) -> Rewrite | None:
    """Multiply out the brackets round vectors, and take scalars into blocks."""
    product = split(term)
    if len(product.chain) == 1 and product.chain[0].op == "block" and product.coefficient() is not forms.UNITY:
        return because(forms.mapped(product.chain[0], lambda cell: times(product.coefficient(), cell)))
    if term.op in ("mul", "power") and any(sub.op == "add" and not sub.is_scalar for sub in forms.visible(term)):
        return because(algebra.expanded(term, board.same, lambda t: any(not s.is_scalar for s in forms.visible(t))))
    return matrices.norms(board, term)


def explicit(board: Board, term: Term) -> Term:
    """The term with the matrices of the model multiplied out."""
    if term not in board.explicit:
        if term.op == "name":
            kept = stated_law(board, term) or any(term is name for _, _, name in board.summaries.values())
            result = term if kept else explicit(board, term.args[0])
        else:
            found = sums.as_matrices(board, term)
            result = _worked(
                board, explicit(board, found.term) if found else forms.mapped(term, lambda part: explicit(board, part))
            )
            result = tidy.term if (tidy := everywhere(brackets.tidy, board, result)) else result
        board.explicit[term] = result
    return board.explicit[term]


def explicit_form(board: Board, term: Term) -> Term | None:
    """A formula in the summaries for a scalar, or for each entry of a small matrix, where there is a short one."""
    if any(size.parts for size in term.shape) or any(sub.op in ("mean", "var", "cov") for sub in forms.visible(term)):
        return None
    with board.unchecked():
        result = explicit(board, term)
    cells = result.args if result.op == "block" else (result,)
    opaque = any(
        sub.op not in ("sym", "random", "name") and not sub.is_scalar for cell in cells for sub in forms.visible(cell)
    )
    if (
        opaque
        or any(forms.size(cell) > 22 or not cell.is_scalar for cell in cells)
        or board.same(result) == board.same(term)
    ):
        return None
    return None if term.op == "name" and board.equal(result) == board.equal(term.args[0]) else result
