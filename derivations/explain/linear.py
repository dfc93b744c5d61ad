"""Statistics as linear and quadratic forms in a random vector."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derivations.explain import algebra, forms
from derivations.explain.forms import UNITY, plus, times, transposed
from derivations.explain.rules import sums
from derivations.explain.rules.matrices import flipped
from derivations.explain.rules.moments import affine, around, quadratic_form, stated_law
from derivations.terms import ONE, Term, build, subterms
from derivations.terms.rewrite import summands

if TYPE_CHECKING:
    from derivations.explain.board import Board


class NotLinear(Exception):
    """The statistic has no such form that we can find."""


def sources(board: Board, term: Term) -> list[Term]:
    """The random vectors with a stated law in a statistic, in any spelling (y or ε); centred ones first."""
    leaves = {sub for sub in subterms(term) if sub.op == "random"}
    found = {
        z: law
        for z in (*(symbol for symbol in board.context.symbols if symbol in leaves), *board.context.names)
        if z.random and not z.indices and (law := stated_law(board, z)) and leaves.intersection(subterms(z))
    }
    return sorted(found, key=lambda z: not forms.is_zero(found[z][0]))


def slope(board: Board, term: Term, z: Term) -> Term:
    """The fixed A for which a column is Az plus what does not vary with z."""
    shape = (term.shape[0], z.shape[0])
    own = {sub for sub in subterms(z) if sub.op == "random"}
    if not own.intersection(subterms(term)) or not term.random:
        if term.random and not stated_law(board, term):
            return plus(forms.zero(shape), *(times(left, slope(board, core, z)) for core, left in _inside(board, term)))
        return forms.zero(shape)
    if stated_law(board, term):
        return forms.identity(shape)
    whole = plus(*(times(left, slope(board, core, z)) for core, left in _inside(board, term)))
    return board.folded(whole) if term.op == "name" else whole


def _inside(board: Board, term: Term) -> list[tuple[Term, Term]]:
    if term.op == "name":
        return [(term.args[0], UNITY)]
    if term.op == "entry" and len(term.args) == 2:
        a, i = term.args
        return [(a, transposed(build.unit(i)) if i.op == "index" else build.row(build.eye(a.shape[0]), i))]
    if term.op == "part":
        return [(term.args[0], build.part(build.eye(term.args[0].shape[0]), term.data, term.shape[0]))]
    if term.op == "sum":
        if term.args[0].args and is_linear(board, term.args[1]):
            i = term.args[0]
            return [(sums.entries(i, term.args[1]), transposed(build.column(*i.args)))]
        if found := sums.as_matrices(board, term):
            return [(found.term, UNITY)]
    parts = affine(term) if term.shape[1] == ONE else {term: UNITY}
    if term in parts:
        raise NotLinear
    return list(parts.items())


def is_linear(board: Board, term: Term) -> bool:
    if not term.random or stated_law(board, term):
        return True
    if term.op == "block":
        return all(is_linear(board, cell) for cell in term.args)
    try:
        return all(is_linear(board, core) for core, _ in _inside(board, term))
    except (NotLinear, sums.NoMatrixForm):
        return False


def in_terms_of(board: Board, term: Term, z: Term) -> Term | None:
    """The statistic as a constant plus Az."""
    if (
        not forms.is_column(term)
        or not is_linear(board, term)
        or len({s for s in subterms(term) if s.op == "random"}) > 1
    ):
        return None
    moving = times(board.simplest(slope(board, term, z)), z)
    if board.agree(term, moving):
        return moving
    centre = board.worked_out(build.mean(term))
    return plus(centre, moving) if centre and board.agree(term, plus(centre, moving)) else None


def curvature(board: Board, term: Term, z: Term) -> Term:
    """The symmetric A for which a scalar is zᵀAz plus terms of lower degree."""
    shape = (z.shape[0], z.shape[0])
    if is_linear(board, term):
        return forms.zero(shape)
    if term.op == "name":
        return board.simplest(curvature(board, term.args[0], z))
    if term.op == "add":
        return algebra.collected(summands(plus(*(curvature(board, arg, z) for arg in term.args))), board.same)
    if term.op == "sum" and (found := sums.as_matrices(board, term)):
        return curvature(board, found.term, z)
    left, core, _ = around(term)
    if core is not term and left.is_scalar and left is not UNITY:
        return times(left, curvature(board, core, z))
    form = quadratic_form(core)
    if form is None:
        raise NotLinear
    u, middle, v = form
    whole = times(
        flipped(board, board.simplest(slope(board, u, z))), middle or UNITY, board.simplest(slope(board, v, z))
    )
    return (
        whole
        if board.agree(whole, transposed(whole))
        else times(build.num(forms.HALF), plus(whole, flipped(board, whole)))
    )
