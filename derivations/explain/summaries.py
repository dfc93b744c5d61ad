"""Models with a few named columns, where everything can be written in such summaries as x̄ and S_xx."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import TYPE_CHECKING

from derivations.explain import algebra, forms
from derivations.explain.forms import split, times
from derivations.explain.rules import blocks, brackets, matrices, names, parts, sums
from derivations.explain.rules.base import Rewrite, because, by_lemma, everywhere, first, on, on_runs
from derivations.explain.rules.moments import stated_law
from derivations.terms import Context, Relation, Term, build
from derivations.terms.rewrite import summands, unfolded
from derivations.terms.term import MOMENTS

if TYPE_CHECKING:
    from derivations.explain.board import Board

LONGEST = 22  # the size of a formula that is still worth stating


@dataclass
class Summaries:
    """What is known of one context. It depends on no claim, so it is kept from one to the next."""

    products: dict[Term, tuple[Term, Relation]] = field(default_factory=dict)
    """For an inner product of the data, either way round: its value, and the formula for the summary that it is in."""

    explicit: dict[Term, Term] = field(default_factory=dict)


@lru_cache(maxsize=16)
def of(context: Context) -> Summaries | None:
    designs = (name for name in context.names if name.args[0].op == "block")
    return Summaries() if any(name.shape[0].parts and not name.shape[1].parts for name in designs) else None


def find(board: Board, known: Summaries) -> None:
    """Solve each definition such as S_xx := Σ(x_i - x̄)² for the one inner product in it that is new."""
    scalars = [
        name for name in board.context.names if name.is_scalar and not name.indices and name.args[0].op != "name"
    ]
    for name in sorted(scalars, key=lambda name: name.depth):
        board.rewrites.clear()
        if not (found := everywhere(sums.as_matrices, board, name.args[0])):
            continue
        pieces = summands(algebra.expanded(_worked(board, found.term), board.same))
        new = [(piece, base) for piece in pieces for base, _ in split(piece).scalars if forms.is_word(base)]
        if len(new) == 1 and all(_is_data(board, factor) for factor in new[0][1].args):
            (piece, word), latest = new[0], [other for other in scalars if other.args[0] is name.args[0]][-1]
            rest = forms.plus(latest, *(forms.minus(other) for other in pieces if other is not piece))
            entry = (forms.over(rest, forms.over(piece, word)), Relation("=", latest, forms.plus(*pieces)))
            known.products[word] = known.products[build.mul(*map(forms.transposed, word.args[::-1]))] = entry


def _is_data(board: Board, factor: Term) -> bool:
    factor = factor.args[0] if factor.op == "transpose" else factor
    return forms.is_column(factor) and (not factor.args or stated_law(board, factor) is not None)


def _products(board: Board) -> dict[Term, tuple[Term, Relation]]:
    return board.summaries.products if board.summaries else {}


def is_basic(board: Board, name: Term) -> bool:
    """Whether it is one of the summaries, in any spelling, or one of the columns of data."""
    while name.args[0].op == "name":
        name = name.args[0]
    return any(name in (formula.left, *word.args) for word, (_, formula) in _products(board).items())


@on("sum")
def fold(board: Board, term: Term) -> Rewrite | None:
    return (
        names.fold(board, term)
        if any(is_basic(board, name) for name, _ in board.names_with_value(term) if name.args)
        else None
    )


@on("name")
def definitions(board: Board, name: Term) -> Rewrite | None:
    return None if is_basic(board, name) else because(names.meaning(name), "definition of ", name)


@on_runs(2)
def summarise(board: Board, run: tuple[Term, ...]) -> Rewrite | None:
    """Write an inner product of the data in terms of the summaries."""
    if (known := _products(board).get(build.mul(*run))) is None:
        return None
    value, lemma = known
    if lemma.right.op != "add":
        return because(value, "definition of ", lemma.left)
    return because(value, lemma, lemmas=[lemma]) if board.may_cite(lemma) else None


def spread(board: Board, term: Term) -> Rewrite | None:
    """Multiply out the brackets round vectors, and take scalars into blocks."""
    product = split(term)
    if len(product.chain) == 1 and product.chain[0].op == "block" and product.coefficient() is not forms.UNITY:
        return because(
            forms.mapped(product.chain[0], lambda cell: times(product.coefficient(), cell)), "scale each entry"
        )
    if term.op == "mul" and any("add" in (f.op, forms.transposed(f).op) for f in term.args if not f.is_scalar):
        return because(algebra.expanded(term, board.same, lambda t: t is term or not t.is_scalar), "expand")
    return matrices.norms(board, term)


def _worked(board: Board, term: Term) -> Term:
    rules = (
        *(
            blocks.arithmetic,
            blocks.ones,
            matrices.transposes,
            parts.entries,
            parts.entry_of_product,
            matrices.traces,
        ),
        *(matrices.inverses, spread, summarise, blocks.inverse, blocks.determinant),
    )
    for _ in range(60):
        if (found := first(rules, board, term)) is None:
            break
        term = found.term
    return term


def _explicit(board: Board, known: dict[Term, Term], term: Term) -> Term:
    """The term with the matrices of the model multiplied out."""
    if term not in known:
        if term.op == "name":
            kept = is_basic(board, term) or _is_parameter(term)
            known[term] = term if kept else _explicit(board, known, term.args[0])
        elif found := sums.as_matrices(board, term):
            known[term] = _explicit(board, known, found.term)
        else:
            result = _worked(board, forms.mapped(term, lambda part: _explicit(board, known, part)))
            tidy = partial(brackets.tidied, board)
            known[term] = forms.mapped(result, tidy) if result.op == "block" else tidy(result)
    return known[term]


def _is_parameter(name: Term) -> bool:
    return name.args[0].op == "entry" and name.args[0].args[0].op == "sym"


def explicit_form(board: Board, term: Term) -> Term | None:
    """A formula in the summaries for a scalar, or for each entry of a small matrix, where there is a short one."""
    if not board.summaries or any(size.parts for size in term.shape) or not forms.ops(term).isdisjoint(MOMENTS):
        return None
    with board.unchecked():
        result = _explicit(board, board.summaries.explicit, term)
    cells = result.args if result.op == "block" else (result,)
    inside = (sub for cell in cells for sub in forms.visible(cell))
    if any(sub.op not in ("sym", "random", "name") and not sub.is_scalar for sub in inside):
        return None
    return None if max(map(forms.size, cells)) > LONGEST or board.same(result) == board.same(term) else result


def _by_formula(board: Board, term: Term) -> Rewrite | None:
    form = explicit_form(board, term)
    if form is None or board.is_goal(term) or (term.op == "name" and board.equal(form) == board.equal(term.args[0])):
        return None
    return by_lemma(term, form) if board.may_cite(Relation("=", term, form)) else None


@on("name")
def formulas(board: Board, name: Term) -> Rewrite | None:
    return _by_formula(board, name)


@on_runs(2)
def cross_products(board: Board, run: tuple[Term, ...]) -> Rewrite | None:
    """XᵀX and Xᵀy."""
    whole = build.mul(*run)
    plain = all(unfolded(f).op in ("block", "sym", "random") for f in (forms.transposed(run[0]), run[1]))
    return _by_formula(board, whole) if plain and not whole.is_scalar and "block" not in forms.ops(whole) else None


@on("inv")
def inverses(board: Board, term: Term) -> Rewrite | None:
    return _by_formula(board, term) if term.args[0].op == "mul" and "block" not in forms.ops(term) else None


@on("div")
def denominators(board: Board, term: Term) -> Rewrite | None:
    """Tidy a determinant before it is copied into each entry of an inverse."""
    return (
        because(forms.over(term.args[0], brackets.tidied(board, term.args[1])), "simplify")
        if term.args[0] is forms.UNITY
        else None
    )
