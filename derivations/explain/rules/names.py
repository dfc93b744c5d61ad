"""Unfolding names, folding them back, and the other forms that a name is known to have."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import TYPE_CHECKING

from derivations.explain import forms, linear
from derivations.explain.forms import split, times
from derivations.explain.keys import is_alias
from derivations.explain.rules import blocks, brackets, moments, sums
from derivations.explain.rules.base import Rewrite, because, by_lemma, combined, everywhere, on, runs, spliced
from derivations.terms import Relation, Term, build
from derivations.terms.rewrite import summands, with_args
from derivations.terms.term import MOMENTS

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


def fold(board: Board, term: Term, fixed: bool = False) -> Rewrite | None:
    """Put a name for what it stands for. With `fixed`, only that of a fixed matrix."""
    if term.op in ("name", "sym", "random", "num", "size", "eye", "zero", "ones") or forms.size(term) > 25:
        return None
    if found := _named(board, term, fixed):
        return found
    for chain, start, end in runs(term, range(6, 1, -1)):
        if found := _named(board, build.mul(*chain[start:end]), fixed):
            return found._replace(term=spliced(term, chain, start, end, found.term))
    if term.op == "add" and len(term.args) > 2:
        for k in range(len(term.args) - 1):
            if found := _named(board, build.add(*term.args[k : k + 2]), fixed):
                return found._replace(term=forms.plus(*term.args[:k], found.term, *term.args[k + 2 :]))
    return None


def _named(board: Board, term: Term, fixed: bool) -> Rewrite | None:
    """Only what follows from the definitions by algebra is folded, so that no lemma hides the work."""
    for name, new in () if fixed and (term.random or term.is_scalar) else board.names_with_value(term):
        if forms.size(new) >= forms.size(term):
            continue
        if name.op == "name" and board.equal(forms.replaced(new, name, meaning(name))) == board.equal(term):
            return because(new, "definition of ", name)
        if forms.size(term) > 10 or board.equal(forms.spelled_out(new)) != board.equal(forms.spelled_out(term)):
            continue
        lemma = Relation("=", new, term)
        if name.op == "random":
            return because(new, lemma)
        if board.may_cite(lemma):
            return because(new, lemma, lemmas=[lemma])
    return None


def other_forms(board: Board, term: Term, goal: Term | None) -> Iterator[Rewrite]:
    wanted = set(forms.visible(goal)) if goal else set()
    for part in forms.visible(term) if forms.ops(term).isdisjoint(MOMENTS) else ():
        for found in _forms_of(board, part, wanted, term):
            if all(map(board.may_cite, found.lemmas)):
                yield found._replace(term=forms.replaced(term, part, found.term))


def _forms_of(board: Board, part: Term, wanted: set[Term], whole: Term) -> Iterator[Rewrite]:
    if part.op in ("name", "random") and part.random and forms.is_column(part):
        yield from (found for found in solved_for(board, part) if wanted.intersection(summands(found.term)))
    if part.op != "name":
        return
    if part.random and part not in wanted and not is_alias(part):
        for source in (z for z in linear.sources(board, part) if z in wanted and z is not part):
            if (form := linear.in_terms_of(board, part, source)) and form is not meaning(part):
                yield by_lemma(part, form)
    if form := _updated(board, part):
        yield by_lemma(part, form)
    if part.is_scalar and not part.indices:
        others = [sub for sub in (*forms.visible(whole), *sorted(wanted, key=repr)) if sub.op == "name"]
        others = [other for other in dict.fromkeys(others) if other.is_scalar and other is not part][:6]
        totals = (build.add(*pair) for pair in combinations(others, 2))
        yield from (by_lemma(part, total) for total in totals if board.agree(part, total))


def solved_for(board: Board, part: Term) -> Iterator[Rewrite]:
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


@on("name")
def updates(board: Board, name: Term) -> Rewrite | None:
    form = _updated(board, name)
    return by_lemma(name, form) if form and board.may_cite(Relation("=", name, form)) else None


def _in_the_data(board: Board, name: Term) -> Rewrite:
    """A statistic as a matrix times the data, as in ê = (I - H)y; or failing that, its definition."""
    cores = moments.affine(meaning(name)) if forms.is_column(name) else {}
    if any(core.op == "name" and not moments.stated_law(board, core) for core in cores):
        for source in linear.sources(board, name):
            form = linear.in_terms_of(board, name, source) if source.op == "random" else None
            if form and forms.size(form) < 12 and board.may_cite(Relation("=", name, form)):
                return by_lemma(name, form)
    return because(meaning(name), "definition of ", name)


@on("name")
def in_the_data(board: Board, name: Term) -> Rewrite | None:
    return _in_the_data(board, name) if name.random and not moments.stated_law(board, name) else None


@on("var", "cov")
def untangle(board: Board, term: Term) -> Rewrite | None:
    """A sum of statistics of the same data is one matrix times the data."""
    for arg in term.args:
        cores = list(moments.affine(arg))
        if any(not moments.independent(board, *pair) for pair in combinations(cores, 2)):
            return open_moments(board, term)
    return None


@on(*MOMENTS)
def open_moments(board: Board, term: Term) -> Rewrite | None:
    """Look inside the names and the sums of a moment that no rule fits."""
    inner = term.args[0]
    if inner.op == "name" and len(term.args) == 1 and (term.op == "mean" or len(moments.affine(meaning(inner))) == 1):
        return because(with_args(term, [meaning(inner)]), "definition of ", inner)
    for rule in (in_the_data, sums.as_matrices, brackets.expand):
        parts = {arg: found for arg in term.args if (found := everywhere(rule, board, arg))}
        if parts and (rule is not brackets.expand or not all(linear.is_linear(board, arg) for arg in term.args)):
            return combined(with_args(term, [parts[a].term if a in parts else a for a in term.args]), [*parts.values()])
    return None
