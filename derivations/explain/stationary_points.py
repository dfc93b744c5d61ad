"""Where the gradient of an objective is zero."""

from typing import NamedTuple

from derivations.explain import expansion, forms, rational_functions
from derivations.explain.forms import UNITY, plus, split, times
from derivations.explain.rules import calculus
from derivations.explain.setting import Setting
from derivations.terms import Dim, Term, build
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
        holders = [sub for sub in forms.visible(t) if not sub.is_scalar or sub.op == "sum"]
        buried = variable.is_scalar and any(calculus.moves(sub, variable) for sub in holders)
        buried = buried or any(
            calculus.moves(sub, variable.args[0].args[0]) for sub in holders if variable.op == "name"
        )
        return None if setting.unfinished(t) or buried else 9 * ("sum" in forms.ops(t) and variable.op == "name")

    return setting.guess(build.grad(f, variable), score, patience=2 * setting.in_sums)


class Elimination(NamedTuple):
    """One of several scalar unknowns: its partial derivative, and its value given those after it, or at last."""

    unknown: Term
    derivative: Term
    value: Term


def unknowns(optimum: Term) -> list[Term]:
    """The letters, such as b₀ and b₁, that make up the variable of an optimum."""
    f, variable = optimum.args
    named = (sub for sub in forms.visible(f) if sub.op == "name" and sub.args[0].args[:1] == (variable,))
    found = sorted(named, key=lambda name: name.args[0].args[-1].data)
    return found if Dim(len(found)) == variable.shape[0] and variable not in forms.visible(f) else []


def eliminations(setting: Setting, optimum: Term) -> list[Elimination] | None:
    """Solve the normal equations in turn, putting each solution into the later ones."""
    found: list[Elimination] = []
    for unknown in unknowns(optimum):
        if (slope := gradient(setting, optimum.args[0], unknown)) is None:
            return None
        reduced = slope
        for earlier in found:
            reduced = forms.replaced(reduced, earlier.unknown, earlier.value)
        if (value := rational_functions.solved(reduced, unknown, setting.same)) is None:
            return None
        found.append(Elimination(unknown, slope, value))
    return found


def _back_substituted(found: list[Elimination]) -> Term:
    values: list[Term] = []
    for k, each in enumerate(reversed(found)):
        value = each.value
        for later, known in zip(found[::-1][:k], values, strict=True):
            value = forms.replaced(value, later.unknown, known)
        values.append(value)
    return build.block([[value] for value in reversed(values)])


def stationary(setting: Setting, optimum: Term) -> Stationary | None:
    f, variable = optimum.args
    if unknowns(optimum):
        with setting.speaking(in_sums=True):
            found = eliminations(setting, optimum)
        return Stationary(variable, _back_substituted(found)) if found else None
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
