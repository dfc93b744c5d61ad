"""Set routes towards a plain form, for when a short search finds nothing. Both sides take the same route."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING

from derivations.explain import forms, summaries
from derivations.explain.keys import is_alias
from derivations.explain.rules import blocks, brackets, facts, matrices, moments, names, parts, sums
from derivations.explain.rules.base import Rewrite, Rule, because, on
from derivations.explain.rules.names import meaning
from derivations.terms import Term, subterms

if TYPE_CHECKING:
    from derivations.explain.board import Board

Route = tuple[tuple[Rule, ...], ...]
"""Stages, each a list of rules from the most to the least urgent."""

REVERSIBLE: list[Rule] = []
"""The rules made here. Each only puts a definition for a name or a name for it, so it reads as well backwards."""


def _unfolding(wanted: Callable[[Board, Term, Term], object]) -> Rule:
    """Make a rule that unfolds the names that are wanted, given the board, the name and its meaning."""

    @on("name")
    def rule(board: Board, name: Term) -> Rewrite | None:
        return because(meaning(name), "definition of ", name) if wanted(board, name, meaning(name)) else None

    REVERSIBLE.append(rule)
    return rule


def _folding(wanted: Callable[[Term], bool]) -> Rule:
    REVERSIBLE.append(partial(names.fold, wanted=wanted))
    return REVERSIBLE[-1]


def _is_part(body: Term) -> bool:
    return body.op in ("part", "entry") and not body.indices


@_unfolding
def _everything(board: Board, name: Term, body: Term) -> bool:
    return True


@_unfolding
def _whole_things(board: Board, name: Term, body: Term) -> bool:
    return not is_alias(name) and body.op != "block"


@_unfolding
def _ratios(board: Board, name: Term, body: Term) -> bool:
    """Scalars that are made of other scalars alone, as R² is."""
    return all(part.is_scalar and not part.indices for part in forms.visible(body))


@_unfolding
def _squares(board: Board, name: Term, body: Term) -> bool:
    """Sums of squares and the like. Means and entries are left for later."""
    return name.is_scalar and not name.indices and (not board.linear(name) or "add" in forms.ops(body))


@_unfolding
def _estimates(board: Board, name: Term, body: Term) -> bool:
    return name.random and body.op == "mul" and "inv" in forms.ops(body)


@_unfolding
def _differences(board: Board, name: Term, body: Term) -> bool:
    return name.random and body.op == "add"


@_unfolding
def _fits(board: Board, name: Term, body: Term) -> bool:
    """Open a fit down to its coefficients, but keep what it is subtracted from."""
    through_data = name.random and any(core.op == "random" for core in moments.affine(body))
    return not through_data and not _is_part(body) and (name.random or body.op == "block")


@_unfolding
def _all_but_summaries(board: Board, name: Term, body: Term) -> bool:
    coefficients = _is_part(body) or (name.random and forms.is_column(name) and not name.shape[0].parts)
    return not (coefficients or summaries.is_basic(board, name))


@_folding
def _matrices(part: Term) -> bool:
    return not part.random and not part.is_scalar


@_folding
def _means(part: Term) -> bool:
    return forms.is_word(part) and len(part.args) == 2 and "ones" in forms.ops(part) and "name" not in forms.ops(part)


@_folding
def _entries(part: Term) -> bool:
    return forms.is_word(part) and bool(part.indices)


@on("name")
def _vectors(board: Board, name: Term) -> Rewrite | None:
    return None if name.is_scalar else names.in_the_data(board, name)


@on("random")
def _fit_and_residual(board: Board, data: Term) -> Rewrite | None:
    return next((found for found in names.solved_for(board, data) if all(a.random for a in found.term.args)), None)


_OPEN = (sums.as_matrices, matrices.norms, matrices.powers)
TOTALS: Route = ((_ratios, names.totals),)  # so short that it is tried before any search
_MATRICES: Route = (
    (names.updates, _squares, *_OPEN),
    (_matrices, _vectors, *_OPEN),
    (_matrices, _means, brackets.expand, parts.gather_entries),
    (facts.substitutions, _whole_things, *_OPEN, matrices.inverse_of_product, brackets.expand),
    (_everything, *_OPEN, brackets.expand, blocks.inverse, blocks.determinant, brackets.absorb),
)
_ENTRIES: Route = (
    (names.updates, _entries, _squares, summaries.spread),
    (_entries, _estimates),
    (_entries, _differences),
    (_entries, sums.as_matrices, _fits, _estimates, summaries.spread),
)
_FITS: Route = ((_squares, sums.as_matrices), (_fit_and_residual, _fits, *_OPEN, brackets.expand))
_INVERSES: Route = ((_whole_things, *_OPEN), (brackets.absorb, brackets.expand))
_SUMS: Route = ((names.fold,), (facts.substitutions, sums.termwise, _whole_things, brackets.expand))
_FORMULAS = (summaries.fold, summaries.inverses, summaries.cross_products, summaries.summarise)
_SUMMARIES: Route = (
    (_ratios, summaries.fold, summaries.formulas),
    (*_FORMULAS, parts.entry_of_product, _all_but_summaries, *_OPEN),
    (*_FORMULAS, summaries.spread, summaries.formulas),
    (
        *_FORMULAS,
        summaries.formulas,
        summaries.definitions,
        blocks.inverse,
        blocks.determinant,
        summaries.denominators,
        summaries.spread,
    ),
    (brackets.tidy,),
)


def routes(board: Board, *sides: Term) -> Iterator[Route]:
    """Yield the routes that might suit, best first."""
    inside = list(subterms(*sides))
    by_columns = blocks.splits_columns(*sides)
    if board.summaries and by_columns:
        yield _SUMMARIES
    if any(side.indices for side in sides) or any(
        part.op == "name" and part.indices and part.random for part in inside
    ):
        yield _ENTRIES
    if by_columns and any(part.op == "part" for part in inside):
        yield _FITS
    yield _MATRICES
    if not by_columns and all(side.random for side in sides):
        yield _FITS
    if any(part.op == "inv" and part.args[0].op == "add" for part in inside):
        yield _INVERSES
    if any(part.op == "sum" for part in inside):
        yield _SUMS
    if board.summaries and not by_columns:
        yield _SUMMARIES
