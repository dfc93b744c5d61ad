"""Which rules are applied at once, which are choices for the search, and what joins two nearly equal terms."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from derivations.explain import forms
from derivations.explain.derivation import Words
from derivations.explain.rules import blocks, brackets, calculus, facts, matrices, moments, names, parts, sums
from derivations.explain.rules.base import Rewrite, Rule, everywhere
from derivations.terms import Relation, Term, build
from derivations.terms.rewrite import summands

if TYPE_CHECKING:
    from derivations.explain.board import Board

FORCED: tuple[Rule, ...] = (
    moments.shared_terms,
    names.untangle,
    moments.linearity,
    moments.assumptions,
    facts.known_values,
    moments.quadratics,
    names.open_moments,
    matrices.transposes,
    matrices.inverses,
    matrices.cancel,
    facts.shortening_hypotheses,
    facts.short_products,
    matrices.pseudoinverses,
    matrices.penrose,
    blocks.ones,
    matrices.collect,
    facts.vanishing,
    calculus.derivatives,
    blocks.arithmetic,
    matrices.traces,
    matrices.ranks,
    matrices.determinants,
    parts.entries,
    parts.units,
    matrices.logarithms,
    sums.logarithm_of_product,
    sums.constants,
)
OPTIONAL: tuple[Rule, ...] = (
    names.fold,
    sums.as_matrices,
    sums.termwise,
    brackets.expand,
    brackets.expand_outer,
    brackets.factor,
    brackets.factor_within,
    brackets.absorb,
    brackets.common_inverse,
    brackets.tidy,
    matrices.norms,
    matrices.powers,
    parts.gather_entries,
    matrices.inverse_of_product,
    matrices.determinant_lemma,
    blocks.inverse,
    blocks.determinant,
    blocks.low_rank_update,
)
BRIDGE = 75  # the most that may be read, on both sides together, in one line of plain algebra


class Move(NamedTuple):
    before: Term
    after: Term
    reasons: tuple[Words, ...]
    lemmas: tuple[Relation, ...] = ()
    rule: object = None
    cost: float = 1.0


def move_of(term: Term, rewrite: Rewrite, rule: object, cost: float = 1.0) -> Move:
    return Move(term, rewrite.term, rewrite.reasons, rewrite.lemmas, rule, cost)


def applied(rule: Rule, board: Board, term: Term, cost: float = 0.7) -> Move | None:
    found = everywhere(rule, board, term)
    return found and move_of(term, found, rule, cost)


def forced(board: Board, term: Term) -> Move | None:
    return next(filter(None, (applied(rule, board, term) for rule in FORCED)), None)


def choices(board: Board, term: Term, goal: Term | None) -> Iterator[tuple[Move, ...]]:
    """Yield each thing that one might do next, as its moves."""
    for found in names.unfoldings(term, goal):
        yield (move_of(term, found, names.unfoldings, 0.6),)
    for rule in OPTIONAL:
        if hit := everywhere(rule, board, term):
            yield (move_of(term, hit, rule, 3.0 if rule in (blocks.low_rank_update, blocks.inverse) else 1.0),)
    for found in facts.hypotheses(board, term):
        yield (move_of(term, found, facts.hypotheses),)
    for found in names.other_forms(board, term, goal):
        yield (move_of(term, found, names.other_forms, 1.2),)
    for first, second in brackets.add_and_subtract(board, term, goal):
        yield move_of(term, first, brackets.add_and_subtract, 0.3), move_of(first.term, second, brackets.expand, 0.3)


def bridge(board: Board, a: Term, b: Term) -> Move | None:
    """The line between two terms that algebra makes equal, or None if that is too much for one line."""
    if board.same(a) == board.same(b):
        if len(summands(a)) == len(summands(b)) and abs(forms.size(a) - forms.size(b)) < 3:
            return Move(a, b, (), cost=0)
        return Move(a, b, (("simplify",),), rule=bridge, cost=0.8)
    total = forms.size(a) + forms.size(b)
    why = _algebra(board, a, b) if total <= BRIDGE else None
    if why is None or (why == "take the entries" and total > BRIDGE / 2):
        return None
    return Move(a, b, ((why,),), rule=bridge, cost=0.8 + (total / 30) ** 2)


def _algebra(board: Board, a: Term, b: Term) -> str:
    changed = {board.same(sub): sub for sub in forms.visible(a)}
    for sub in forms.visible(b):
        changed[board.same(sub)] = build.num(0) if board.same(sub) in map(board.same, forms.visible(a)) else sub
    ops = {sub.op for sub in changed.values()}
    for op, words in (
        ("trace", "the trace is linear and cyclic"),
        ("log", "rules of logarithms"),
        ("block", "simplify each entry"),
    ):
        if op in ops:
            return words
    if any(
        sub.op in ("entry", "row", "column") and sub.args[0].op in ("mul", "add", "transpose")
        for sub in changed.values()
    ):
        return "take the entries"
    if a.is_scalar and ops & {"div", "sqrt"}:
        return "simplify"
    first, second = (any(sub.op == "add" for piece in summands(t) for sub in forms.visible(piece)) for t in (a, b))
    if first != second and (len(summands(b)) > len(summands(a))) == first:
        return "expand" if first else "factor"
    return "expand and collect" if first or second else "simplify"
