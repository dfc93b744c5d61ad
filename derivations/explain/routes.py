"""Set routes towards a plain form, for when a short search finds nothing. Both sides take the same route."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from derivations.explain import forms, summaries
from derivations.explain.keys import is_alias
from derivations.explain.rules import blocks, brackets, facts, matrices, moments, names, sums
from derivations.explain.rules.base import Rewrite, Rule, because, on
from derivations.terms import Term, subterms

if TYPE_CHECKING:
    from derivations.explain.board import Board

Route = tuple[tuple[Rule, ...], ...]
"""Stages, each a list of rules from the most to the least urgent."""


@on("name")
def all_names(board: Board, name: Term) -> Rewrite | None:
    return because(names.meaning(name), "definition of ", name)


@on("name")
def scalar_names(board: Board, name: Term) -> Rewrite | None:
    """Scalars that stand for sums of squares and the like. Means and entries are left for later."""
    return all_names(board, name) if name.is_scalar and not name.indices and not board.linear(name) else None


@on("name")
def _all_but_aliases(board: Board, name: Term) -> Rewrite | None:
    return None if is_alias(name) or name.args[0].op == "block" else all_names(board, name)


def _fold_matrices(board: Board, term: Term) -> Rewrite | None:
    """Put H back, but no statistic."""
    return names.fold(board, term, fixed=True)


@on("random")
def _fit_and_residual(board: Board, data: Term) -> Rewrite | None:
    return next((found for found in names.solved_for(board, data) if all(a.random for a in found.term.args)), None)


@on("name")
def _all_but_residuals(board: Board, name: Term) -> Rewrite | None:
    """Open a fit down to its coefficients, but keep what it is subtracted from."""
    body = names.meaning(name)
    through_data = name.random and any(core.op == "random" for core in moments.affine(body))
    return (
        None if through_data or _is_part(name) or (not name.random and body.op != "block") else all_names(board, name)
    )


@on("name")
def _all_but_summaries(board: Board, name: Term) -> Rewrite | None:
    kept = summaries.is_basic(board, name) or _is_part(name) or moments.stated_law(board, name)
    coefficients = name.random and not name.shape[0].parts and forms.is_column(name)
    return None if kept or coefficients else all_names(board, name)


def _is_part(name: Term) -> bool:
    body = names.meaning(name)
    return body.op in ("part", "entry") and not body.indices


_OPEN = (sums.as_matrices, matrices.norms)
_MATRICES: Route = (
    (names.updates, scalar_names, *_OPEN),
    (_fold_matrices, names.in_the_data, *_OPEN),
    (_fold_matrices, brackets.expand, matrices.gather_entries),
    (facts.substitutions, _all_but_aliases, *_OPEN, matrices.inverse_of_product, brackets.expand),
    (all_names, *_OPEN, brackets.expand, blocks.inverse, blocks.determinant, brackets.absorb),
)
_FITS: Route = (
    (scalar_names, *_OPEN),
    (_fit_and_residual, blocks.partition, _all_but_residuals, brackets.expand),
)
_SUMS: Route = ((names.fold,), (sums.termwise, _all_but_aliases, brackets.expand))
_SUMMARIES: Route = (
    (summaries.fold, blocks.partition, summaries.inverses, matrices.entry_of_product, _all_but_summaries, *_OPEN),
    (summaries.summarise, summaries.spread, blocks.partition, summaries.formulas),
    (summaries.fold, summaries.inverses, summaries.formulas, summaries.summarise, summaries.spread, brackets.tidy),
    (
        *(summaries.summarise, summaries.inverses, summaries.formulas, matrices.entry_of_product),
        *(summaries.definitions, *_OPEN, blocks.inverse, blocks.determinant, summaries.spread),
    ),
)


def routes(board: Board, *sides: Term) -> Iterator[Route]:
    if board.summaries:
        yield _SUMMARIES
    if any(sub.op == "part" for sub in subterms(*sides)):
        yield _FITS
    yield _MATRICES
    if any(sub.op == "sum" for sub in subterms(*sides)):
        yield _SUMS
