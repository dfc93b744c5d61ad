"""Minima and maxima: set the gradient to zero, solve, and say why that point is the best."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from derivations.explain import algebra, forms, scalars, signs
from derivations.explain.derivation import Step
from derivations.explain.forms import UNITY, plus, split, times
from derivations.explain.rules.calculus import Derivative
from derivations.explain.search import Path, best_form, pending
from derivations.terms import Relation, Term, build
from derivations.terms.rewrite import summands

if TYPE_CHECKING:
    from derivations.explain.board import Board
    from derivations.explain.writer import Writer


class Stationary(NamedTuple):
    """The gradient is scale · (matrix · variable - target), if it is linear, and it is zero at `point`."""

    gradient: Term
    point: Term
    scale: Term | None = None
    matrix: Term = UNITY
    target: Term = UNITY


def _gradient(board: Board, optimum: Term) -> Path | None:
    """The gradient, with a scalar variable brought out of every vector."""
    f, variable = optimum.args
    moves = Derivative(board, variable).moves

    def score(t: Term) -> float | None:
        buried = variable.is_scalar and any(moves(sub) for sub in forms.visible(t) if not sub.is_scalar)
        return None if pending(t) or buried else 0

    return best_form(board, build.grad(f, variable), score, budget=12, patience=0)


def stationary(board: Board, optimum: Term) -> Stationary | None:
    variable = optimum.args[1]
    with board.unchecked():
        path = _gradient(board, optimum)
    if path is None:
        return None
    moves = Derivative(board, variable).moves
    if variable.is_scalar:
        point = scalars.solved(path.term, variable, board.same)
        return Stationary(path.term, point) if point is not None and not moves(point) else None
    pieces = summands(algebra.expanded(path.term, board.same, moves))
    linear = [split(piece) for piece in pieces if moves(piece)]
    if not linear or any(product.chain[-1:] != (variable,) for product in linear):
        return None
    scale = linear[0].coefficient()
    identity = build.eye(variable.shape[0])
    matrix = plus(*(times(forms.over(p.coefficient(), scale), *p.chain[:-1] or [identity]) for p in linear))
    target = plus(forms.zero(variable.shape), *(forms.minus(forms.over(p, scale)) for p in pieces if not moves(p)))
    if moves(matrix) or moves(scale):
        return None
    return Stationary(
        path.term, times(matrix if matrix is identity else build.inv(matrix), target), scale, matrix, target
    )


def argue(writer: Writer, optimum: Term, answer: Term) -> list[Step]:
    from derivations.explain.writer import Stuck

    board, (f, variable) = writer.board, optimum.args
    found, path = stationary(board, optimum), _gradient(board, optimum)
    if found is None or path is None:
        raise Stuck
    steps = writer.chain(path.moves)
    vanishes = (Relation("=", path.term, forms.zero(variable.shape)),)
    solution = Relation("=", variable, found.point)
    least = optimum.op == "argmin"
    if found.scale is None:
        steps.append(writer.line(solution, "set the derivative to zero, and solve", assuming=vanishes))
        gap = forms.difference(variable, found.point) if least else forms.difference(found.point, variable)
        scale = scalars.tidied(forms.over(path.term, gap), board.same)
        steps.append(writer.line(Relation("=", build.grad(f, variable), times(scale, gap)), "factor the derivative"))
        before, after = ("negative", "positive") if least else ("positive", "negative")
        why = f"the derivative is {before} before this point, and {after} after it"
    else:
        normal = Relation("=", times(found.matrix, variable), found.target)
        steps.append(writer.line(normal, "set the gradient to zero", assuming=vanishes))
        if normal != solution:
            steps.append(writer.line(solution, "solve for ", variable, assuming=vanishes))
        hessian = times(found.scale, found.matrix)
        if forms.is_column(variable):  # of a matrix variable, it is the Hessian in each column
            steps.append(writer.line(Relation("=", build.hessian(f, variable), hessian), "differentiate again"))
        sign = board.sign(hessian if least else forms.minus(hessian), strict=True) or signs.Sign(
            (("it is invertible and semidefinite",),)
        )
        definite = Relation("succ" if least else "prec", hessian, forms.zero(hessian.shape))
        steps.append(
            writer.line(definite, *sign.reasons[-1] if sign.reasons else ("it is definite",), lemmas=sign.lemmas)
        )
        why = f"the stationary point of a strictly {'convex' if least else 'concave'} function"
    if board.same(answer) == board.same(found.point):
        return [*steps, writer.line(Relation("=", optimum, answer), why)]
    return [
        *steps,
        writer.line(Relation("=", optimum, found.point), why),
        *writer.fact(Relation("=", found.point, answer)),
    ]
