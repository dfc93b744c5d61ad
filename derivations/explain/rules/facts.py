"""Using the hypotheses, and the lemmas that people cite. A lemma is spotted by its value on an instance."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from derivations.explain import forms
from derivations.explain.derivation import Words
from derivations.explain.forms import split, times
from derivations.explain.rules import sums
from derivations.explain.rules.base import Rewrite, because, by_lemma, everywhere, on, on_runs, runs, spliced
from derivations.explain.rules.matrices import flipped
from derivations.explain.rules.moments import stated_law
from derivations.terms import ONE, Relation, Term, build
from derivations.terms.rewrite import substitute
from derivations.terms.term import MOMENTS, OPTIMA

if TYPE_CHECKING:
    from derivations.explain.board import Board

SMALL = 4.5  # the size of I - H, and a little more


class Equation(NamedTuple):
    old: Term
    new: Term
    words: Words


def equations(board: Board) -> list[Equation]:
    """Each hypothesis that is an equation, read both ways, with what follows from it at a glance."""
    found: list[Equation] = []

    def add(left: Term, right: Term, *words: str | Relation) -> None:
        turned = (flipped(board, left), flipped(board, right))
        for old, new in ((left, right), (right, left), turned, turned[::-1]):
            if old.op not in ("zero", "eye", "num") and all((old, new) != other[:2] for other in found):
                found.append(Equation(old, new, words))

    for given in board.context.hypotheses:
        op, left, right = given
        if op != "=" or left is build.transpose(right) or right is build.transpose(left):
            continue
        add(left, right, "by assumption, ", given)
        chain = split(left).chain
        if right.op == "eye" and len(chain) == 2 and all(factor.shape == right.shape for factor in chain):
            add(build.mul(*chain[::-1]), right, given, ", and a one-sided inverse of a square matrix is two-sided")
            found += [Equation(build.inv(a), b, ("by assumption, ", given)) for a, b in (chain, chain[::-1])]
        if left.is_scalar and len(free := left.indices | right.indices) == 1 and left.op == "entry":
            try:
                i = next(iter(free))
                add(sums.entries(i, left), sums.entries(i, right), "by assumption, ", given)
            except sums.NoMatrixForm:
                continue
    for grouping in (symbol for symbol in board.context.symbols if symbol.op == "groups"):
        add(
            build.mul(grouping, build.ones(grouping.shape[1])),
            build.ones(grouping.shape[0]),
            "each row is in one group",
        )
    return found


def _use(equation: Equation, board: Board, term: Term) -> Rewrite | None:
    old, new, words = equation
    if (
        len(old.indices) == len(term.indices) == 1
        and (i := next(iter(old.indices))).data[1] == (j := next(iter(term.indices))).data[1]
    ):
        old, new = (substitute(side, {i: j}) for side in (old, new))
    if term.shape == old.shape and board.same(term) == board.same(old):
        return because(new, *words)
    length = len(forms.chain_of(old)) if forms.exponent(old) != 2 else 2
    for chain, start, end in runs(term, [length] if length > 1 else []):
        run = build.mul(*chain[start:end])
        if run.shape == old.shape and board.same(run) == board.same(old):
            return because(spliced(term, chain, start, end, new), *words)
    if term.op == "add" == old.op and len(term.args) > len(old.args):
        rest = [piece for piece in term.args if board.same(piece) not in map(board.same, old.args)]
        if term.shape == old.shape and len(rest) == len(term.args) - len(old.args):
            return because(forms.plus(new, *rest), *words)
    return None


def _shortens(equation: Equation) -> bool:
    old, new, _ = equation
    if new.op in ("zero", "eye", "num") or (old.op == "mul" and forms.ops(new) <= {"ones", "transpose"}):
        return True
    return old.op in ("mul", "power") and set(forms.chain_of(new) or [new]) < {*forms.visible(old)}


def shortening_hypotheses(board: Board, term: Term) -> Rewrite | None:
    return next(
        filter(None, (_use(equation, board, term) for equation in board.equations if _shortens(equation))), None
    )


def hypotheses(board: Board, term: Term) -> Iterator[Rewrite]:
    for equation in board.equations:
        if not _shortens(equation) and (found := everywhere(partial(_use, equation), board, term)):
            yield found


@on_runs(2, 3, 4)
def short_products(board: Board, run: tuple[Term, ...]) -> Rewrite | None:
    """Such facts as HX = X and Xᵀê = 0: a short product of named things that comes to 0, I or a part of itself."""
    whole = build.mul(*run)
    projects = len(run) == 4 and "inv" in (run[1].op, run[2].op)
    if not all(map(_is_brief, run)) or (len(run) == 4 and not projects) or whole.shape[0] == ONE == run[0].shape[1]:
        return None
    if "add" in forms.ops(whole) and board.goals and _is_short_product(board.goals[-1]):
        return None
    if "name" not in forms.ops(whole) and not board.equations:
        return None
    parts = [run[0], run[-1], *([build.mul(*run[:2]), build.mul(*run[1:])] if len(run) == 3 else [])]
    square = [forms.identity(whole.shape)] * (whole.shape[0] == whole.shape[1] and not whole.is_scalar)
    for candidate in (forms.zero(whole.shape), *square, *parts):
        if board.agree(whole, candidate):
            turned = Relation("=", times(*(flipped(board, f) for f in reversed(run))), flipped(board, candidate))
            lemma = min(Relation("=", whole, candidate), _without_flips(board, turned), key=_awkwardness)
            return because(candidate, lemma, lemmas=[lemma]) if board.may_cite(lemma) else None
    return None


def _is_brief(factor: Term) -> bool:
    """Whether it is a letter, or as short as I - H or (XᵀX)⁻¹."""
    ops = forms.ops(factor)
    bracket = "add" in ops and factor.shape[0] != factor.shape[1]
    return forms.size(factor) <= SMALL and not bracket and ops.isdisjoint({*MOMENTS, "block"})


def _is_short_product(goal: Relation) -> bool:
    """Such a goal is proved by opening its brackets, and not by another of its kind."""
    return goal.op == "=" and any(s.op == "mul" and not s.random and all(map(_is_brief, s.args)) for s in goal[1:])


def _awkwardness(lemma: Relation) -> tuple[float, bool]:
    return forms.size(lemma.left), lemma.left.args[0].random


def _without_flips(board: Board, relation: Relation) -> Relation:
    """A lemma about XᵀH is cited as the one about HX."""

    def plain(side: Term) -> Term:
        chain = forms.chain_of(side)
        return (
            times(*(f.args[0] if f.op == "transpose" and board.symmetric(f.args[0]) else f for f in chain))
            if chain
            else side
        )

    return Relation("=", plain(relation.left), plain(relation.right))


@on("add")
def vanishing(board: Board, term: Term) -> Rewrite | None:
    """A cross term that comes to zero."""
    for piece in term.args:
        for base, count in split(piece).scalars:
            crossed = base.op == "sum" or (forms.is_word(base) and any(sub.op == "add" for sub in forms.visible(base)))
            if (
                crossed
                and count == 1
                and board.agree(base, zero := build.num(0))
                and board.may_cite(lemma := Relation("=", base, zero))
            ):
                return because(
                    forms.plus(zero, *(other for other in term.args if other is not piece)),
                    "the cross term vanishes",
                    lemmas=[lemma],
                )
    return None


@on(*MOMENTS, "trace", "argmin", "argmax")
def known_values(board: Board, term: Term) -> Rewrite | None:
    """A moment or the trace of a name, or an optimum, is worked out once, as a lemma."""
    named = term.op in ("mean", "var", "cov", "trace") and all(arg.op in ("name", "random") for arg in term.args)
    if term.op == "cov" and any(stated_law(board, arg) for arg in term.args):
        return None
    if not (named or term.op in OPTIMA) or board.is_goal(term):
        return None
    value = board.worked_out(term, 4 if board.summaries and term.is_scalar else 3)
    if value is None or (term.op == "trace" and any(sub.op == "trace" for sub in forms.visible(value))):
        return None
    return by_lemma(term, value) if board.may_cite(Relation("=", term, value)) else None


def substitutions(board: Board, term: Term) -> Rewrite | None:
    """Use each hypothesis that gives a symbol in terms of others, or that makes a product shorter."""
    for equation in board.equations:
        old, new, _ = equation
        defines = old.op == "sym" and old not in forms.visible(new) and (new.op != "sym" or new.data < old.data)
        if (defines or (old.op == "mul" and new.args and forms.size(new) < forms.size(old))) and (
            found := _use(equation, board, term)
        ):
            return found
    return None
