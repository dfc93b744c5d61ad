"""Where the gradient of an objective is zero."""

from typing import NamedTuple

from derivations.explain import expansion, forms, rational_functions
from derivations.explain.forms import UNITY, plus, split, times
from derivations.explain.rules import calculus
from derivations.explain.setting import Setting
from derivations.terms import Term, build
from derivations.terms.rewrite import summands


class Stationary(NamedTuple):
    """The gradient is scale · (matrix · variable - target), if it is linear, and it is zero at `point`."""

    gradient: Term
    point: Term
    scale: Term | None = None
    matrix: Term = UNITY
    target: Term = UNITY


def gradient(setting: Setting, f: Term, variable: Term) -> Term | None:
    """The gradient, with a scalar variable brought out of every vector and every sum."""

    def score(t: Term) -> float | None:
        holders = (sub for sub in forms.visible(t) if not sub.is_scalar or sub.op == "sum")
        buried = variable.is_scalar and any(calculus.moves(sub, variable) for sub in holders)
        return None if forms.pending(t) or buried else forms.size(t) * setting.in_sums

    return setting.guess(build.grad(f, variable), score, patience=2 * setting.in_sums)


def stationary(setting: Setting, optimum: Term) -> Stationary | None:
    f, variable = optimum.args
    if (slope := gradient(setting, f, variable)) is None:
        return None

    def moves(term: Term) -> bool:
        return calculus.moves(term, variable)

    if variable.is_scalar:
        point = rational_functions.solved(slope, variable, setting.same)
        return Stationary(slope, point) if point is not None and not moves(point) else None
    pieces = summands(expansion.expanded(slope, setting.same, moves))
    linear = [split(piece) for piece in pieces if moves(piece)]
    if not linear or any(product.chain[-1:] != (variable,) for product in linear):
        return None
    scale = linear[0].coefficient()
    identity = build.eye(variable.shape[0])
    matrix = plus(*(times(forms.over(p.coefficient(), scale), *p.chain[:-1] or [identity]) for p in linear))
    target = plus(forms.zero(variable.shape), *(forms.minus(forms.over(p, scale)) for p in pieces if not moves(p)))
    if moves(matrix) or moves(scale):
        return None
    return Stationary(slope, times(matrix if matrix is identity else build.inv(matrix), target), scale, matrix, target)
