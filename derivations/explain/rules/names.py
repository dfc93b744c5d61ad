"""Unfolding names, folding them back, and the other forms that a name is known to have."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import combinations
from typing import TYPE_CHECKING

from derivations.explain import forms, linear
from derivations.explain.forms import split, times
from derivations.explain.keys import is_alias
from derivations.explain.rules import blocks, brackets, moments, sums
from derivations.explain.rules.base import Rewrite, because, by_lemma, combined, everywhere, on, runs, spliced
from derivations.terms import Relation, Term, build, subterms
from derivations.terms.dims import ZERO
from derivations.terms.rewrite import summands, unfolded, with_args
from derivations.terms.term import MOMENTS

if TYPE_CHECKING:
    from derivations.explain.board import Board


def meaning(name: Term) -> Term:
    """The body of a name, looking through other spellings of it."""
    return meaning(name.args[0]) if name.args[0].op == "name" else name.args[0]


def _opened(term: Term, chosen: Sequence[Term]) -> Rewrite:
    def visit(t: Term) -> Term:
        return meaning(t) if t in chosen else forms.mapped(t, visit)

    return Rewrite(visit(term), tuple(("definition of ", name) for name in chosen))


def unfoldings(term: Term, goal: Term | None) -> Iterator[Rewrite]:
    names = [sub for sub in forms.visible(term) if sub.op == "name"]
    if goal and not blocks.splits_columns(term, goal) and any(sub.op == "inv" for sub in subterms(term, goal)):
        names = [name for name in names if name.args[0].op != "block" or name.shape[0] != name.args[0].args[0].shape[0]]
    foreign = [name for name in names if goal is None or name not in forms.visible(goal)]
    groups = [foreign, [name for name in names if name.random], *([name] for name in names)]
    for chosen in dict.fromkeys(tuple(group) for group in groups if group):
        yield _opened(term, chosen)


def fold(board: Board, term: Term, wanted: Callable[[Term], bool] = lambda _: True) -> Rewrite | None:
    """Put a name for what it stands for, in the parts that are `wanted`."""

    def named(part: Term) -> Rewrite | None:
        return _named(board, part) if forms.size(part) <= 25 and wanted(part) else None

    if term.op in ("name", "sym", "random", "num", "size", "eye", "zero", "ones"):
        return None
    if found := named(term):
        return found
    for chain, start, end in runs(term, range(6, 1, -1)):
        if found := named(build.mul(*chain[start:end])):
            return found._replace(term=spliced(term, chain, start, end, found.term))
    for k in range(len(term.args) - 1) if term.op == "add" and len(term.args) > 2 else ():
        if found := named(build.add(*term.args[k : k + 2])):
            return found._replace(term=forms.plus(*term.args[:k], found.term, *term.args[k + 2 :]))
    return None


def _named(board: Board, term: Term) -> Rewrite | None:
    """Only what follows from the definitions by algebra is folded, so that no lemma hides the work."""
    for name, new in board.names_with_value(term) if forms.ops(term).isdisjoint(forms.PENDING) else ():
        if forms.size(new) >= forms.size(term):
            continue
        if name.op == "name" and board.equal(forms.replaced(new, name, meaning(name))) == board.equal(term):
            return because(new, "definition of ", name)
        if forms.size(term) > 10 or _written_out(board, new) != _written_out(board, term):
            continue
        lemma = Relation("=", new, term)
        if name.op == "random":
            return because(new, lemma)
        if "sum" in forms.ops(term) | forms.ops(meaning(name)):
            return because(new, "definition of ", name)
        if term.indices:
            return because(new, lemma)
        if board.may_cite(lemma):
            return because(new, lemma, lemmas=[lemma])
    return None


def _written_out(board: Board, term: Term) -> Hashable:
    term = forms.spelled_out(term)
    while found := everywhere(sums.as_matrices, board, term):
        term = found.term
    return board.equal(term)


@on("name")
def totals(board: Board, name: Term) -> Rewrite | None:
    """A sum of squares that is the sum of two others."""
    squares = [n for n in board.context.names if n.args[0].op in ("sum", "mul") and n.is_scalar and not n.indices]
    for pair in combinations(squares if name.is_scalar and not name.indices else (), 2):
        if board.agree(name, total := build.add(*pair)) and not any(board.agree(name, part) for part in pair):
            return None if board.is_goal(name) or Relation("=", name, total) in board.banned else by_lemma(name, total)
    return None


def other_forms(board: Board, term: Term, goal: Term | None) -> Iterator[Rewrite]:
    wanted = set(forms.visible(goal)) if goal else set()
    for part in forms.visible(term) if forms.ops(term).isdisjoint(MOMENTS) else ():
        for found in _forms_of(board, part, wanted):
            if all(map(board.may_cite, found.lemmas)):
                yield found._replace(term=forms.replaced(term, part, found.term))


def _forms_of(board: Board, part: Term, wanted: set[Term]) -> Iterator[Rewrite]:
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


def _partialled(board: Board, name: Term) -> Term | None:
    """One of two blocks of a least-squares solution, with the other block of columns projected out."""
    body = meaning(name)
    chain = split(unfolded(body.args[0])).chain if body.op == "part" else ()
    design = unfolded(forms.transposed(chain[1])) if len(chain) == 3 and chain[0].op == "inv" else body
    if design.op != "block" or not design.data == len(design.args) == 2:
        return None
    own, other = design.args if body.data == ZERO else design.args[::-1]
    projection = times(other, build.inv(times(forms.transposed(other), other)), forms.transposed(other))
    weighted = times(forms.transposed(own), board.folded(build.sub(build.eye(own.shape[0]), projection)))
    return times(build.inv(times(weighted, own)), weighted, chain[2])


def _in_the_data(board: Board, name: Term) -> Rewrite:
    """A statistic as a matrix times the data, as in ê = (I - H)y; or failing that, its definition."""
    if (form := _partialled(board, name)) and board.may_cite(Relation("=", name, form)):
        return by_lemma(name, form)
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
        entries = all(unfolded(core).op == "entry" for core in cores) or all(map(moments.observations, cores))
        if not entries and any(not moments.independent(board, *pair) for pair in combinations(cores, 2)):
            return open_moments(board, term)
    return None


@on(*MOMENTS)
def open_moments(board: Board, term: Term) -> Rewrite | None:
    """Look inside the names and the sums of a moment that no rule fits."""
    inner = term.args[0]
    direct = inner.op == "name" and meaning(inner).op != "part" and len(moments.affine(meaning(inner))) == 1
    if len(term.args) == 1 and (direct or (inner.op == "name" and term.op == "mean")):
        return because(with_args(term, [meaning(inner)]), "definition of ", inner)
    for rule in (in_the_data, sums.as_matrices, sums.group_totals, brackets.expand):
        parts = {arg: found for arg in term.args if (found := everywhere(rule, board, arg))}
        if parts and (rule is not brackets.expand or not all(linear.is_linear(board, arg) for arg in term.args)):
            return combined(with_args(term, [parts[a].term if a in parts else a for a in term.args]), [*parts.values()])
    return None
