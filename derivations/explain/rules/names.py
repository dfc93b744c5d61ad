"""Unfolding names, folding them back, and the other forms that a name is known to have."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from derivations.explain import forms, linear, summaries
from derivations.explain.forms import split, times
from derivations.explain.keys import is_alias
from derivations.explain.rules import blocks
from derivations.explain.rules.base import Rewrite, because, by_lemma, everywhere, runs, spliced
from derivations.terms import Relation, Term, build
from derivations.terms.rewrite import summands

if TYPE_CHECKING:
    from derivations.explain.board import Board


def meaning(name: Term) -> Term:
    """The body of a name, looking through other spellings of it."""
    return meaning(name.args[0]) if name.args[0].op == "name" else name.args[0]


def unfolded(term: Term, chosen: Sequence[Term]) -> Rewrite:
    def visit(t: Term) -> Term:
        return meaning(t) if t in chosen else forms.mapped(t, visit)

    return Rewrite(visit(term), tuple(("definition of ", name) for name in chosen))


def unfoldings(term: Term, goal: Term | None) -> Iterator[Rewrite]:
    names = [sub for sub in forms.visible(term) if sub.op == "name"]
    foreign = [name for name in names if goal is None or name not in forms.visible(goal)]
    groups = [foreign, [name for name in names if name.random], *([name] for name in names)]
    for chosen in dict.fromkeys(tuple(group) for group in groups if group):
        yield unfolded(term, chosen)


def fold(board: Board, term: Term) -> Rewrite | None:
    """Put a name for what it stands for."""
    if term.op in ("name", "sym", "random", "num", "size", "eye", "zero", "ones") or forms.size(term) > 25:
        return None
    if found := _named(board, term):
        return found
    for chain, start, end in runs(term, range(6, 1, -1)):
        if found := _named(board, build.mul(*chain[start:end])):
            return found._replace(term=spliced(term, chain, start, end, found.term))
    if term.op == "add" and len(term.args) > 2:
        for k in range(len(term.args) - 1):
            if found := _named(board, build.add(*term.args[k : k + 2])):
                return found._replace(term=forms.plus(*term.args[:k], found.term, *term.args[k + 2 :]))
    return None


def _named(board: Board, term: Term) -> Rewrite | None:
    for name, new in board.names_with_value(term):
        if forms.size(new) >= forms.size(term):
            continue
        if name.op == "name" and board.equal(forms.replaced(new, name, meaning(name))) == board.equal(term):
            return because(new, "definition of ", name)
        if forms.size(term) <= 10 and board.may_cite(lemma := Relation("=", new, term)):
            return because(new, lemma, lemmas=[lemma])
    return None


def other_forms(board: Board, term: Term, goal: Term | None) -> Iterator[Rewrite]:
    parts = forms.visible(term)
    wanted = set(forms.visible(goal)) if goal else set()
    for part in parts:
        for found in _forms_of(board, part, wanted):
            if all(map(board.may_cite, found.lemmas)):
                yield found._replace(term=forms.replaced(term, part, found.term))
    if board.summaries and (summarised := everywhere(summaries.summarise, board, term)):
        yield summarised


def _forms_of(board: Board, part: Term, wanted: set[Term]) -> Iterator[Rewrite]:
    if part.op in ("name", "random") and part.random and forms.is_column(part):
        yield from _solved_for(board, part)
    if part.op == "name" and part.random and part not in wanted and not is_alias(part):
        for source in (z for z in linear.sources(board, part) if z in wanted and z is not part):
            if (form := linear.in_terms_of(board, part, source)) and form is not meaning(part):
                yield by_lemma(part, form)
    if part.op == "name" and (form := _updated(board, part)):
        yield by_lemma(part, form)
    if board.summaries and part.op in ("name", "inv", "entry") and (form := summaries.explicit_form(board, part)):
        yield by_lemma(part, form)


def _solved_for(board: Board, part: Term) -> Iterator[Rewrite]:
    """From ê := y - ŷ, that y = ŷ + ê."""
    for name in board.context.names:
        pieces = summands(name.args[0])
        if len(pieces) == 2 and pieces[0] is part:
            form = forms.plus(forms.minus(pieces[1]), name)
            yield because(form, Relation("=", part, form))


def _updated(board: Board, name: Term) -> Term | None:
    """How the solution of Ab = w changes when uvᵀ is added to A, and cu to w."""
    chain = split(meaning(name)).chain
    if len(chain) != 2 or chain[0].op != "inv" or not (update := blocks.update_of(board, chain[0].args[0])):
        return None
    a, u, v = update
    if not forms.is_column(u) or len(pieces := summands(chain[1])) != 2:
        return None
    w, extra = pieces
    if split(extra).chain != split(u).chain:
        return None
    base = board.folded(times(build.inv(a), w))
    miss = board.folded(
        forms.difference(forms.over(split(extra).coefficient(), split(u).coefficient()), times(v, base))
    )
    below = forms.plus(forms.UNITY, board.folded(times(v, build.inv(a), u)))
    return forms.plus(base, times(forms.over(miss, below), build.inv(a), u))
