"""Minima and maxima: set the gradient to zero, solve, and say why that point is the best."""

from derivations.explain import forms, rational_functions, signs
from derivations.explain.derivation import Step
from derivations.explain.forms import times
from derivations.explain.stationary_points import eliminations, stationary, unknowns
from derivations.explain.writer import Stuck, Writer
from derivations.terms import Relation, Term, build


def _normal_equations(writer: Writer, optimum: Term, answer: Term) -> list[Step]:
    """Set each partial derivative to zero, and solve by elimination."""
    setting, f = writer.setting, optimum.args[0]
    steps, vanishing = list[Step](), tuple[Relation, ...]()
    with setting.speaking(in_sums=True):
        if (found := eliminations(setting, optimum)) is None or (solution := stationary(setting, optimum)) is None:
            raise Stuck
        for each in found:
            steps += writer.rewritten(build.grad(f, each.unknown), each.derivative, 12)
    for k, (unknown, derivative, value) in enumerate(found):
        vanishing += (Relation("=", derivative, build.num(0)),)
        why = "put this into the next normal equation, and solve" if k else "set the first derivative to zero"
        steps.append(writer.line(Relation("=", unknown, value), why, assuming=vanishing))
    shape = "convex" if optimum.op == "argmin" else "concave"
    steps.append(writer.line(Relation("=", optimum, solution.point), f"the one stationary point of a {shape} function"))
    if setting.same(answer) == setting.same(solution.point):
        return steps
    return [*steps, *writer.fact(Relation("=", solution.point, answer), longest=3)]


def argue(writer: Writer, optimum: Term, answer: Term) -> list[Step]:
    setting, (f, variable) = writer.setting, optimum.args
    if unknowns(optimum):
        return _normal_equations(writer, optimum, answer)
    if (found := stationary(setting, optimum)) is None:
        raise Stuck
    steps = writer.rewritten(build.grad(f, variable), found.gradient, 12)
    vanishes = (Relation("=", found.gradient, forms.zero(variable.shape)),)
    solution = Relation("=", variable, found.point)
    least = optimum.op == "argmin"
    if found.scale is None:
        steps.append(writer.line(solution, "set the derivative to zero, and solve", assuming=vanishes))
        gap = forms.difference(variable, found.point) if least else forms.difference(found.point, variable)
        scale = rational_functions.tidied(forms.over(found.gradient, gap), setting.same)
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
        sign = signs.sign(setting, hessian if least else forms.minus(hessian), strict=True) or signs.Sign(
            (("it is invertible and semidefinite",),)
        )
        definite = Relation("succ" if least else "prec", hessian, forms.zero(hessian.shape))
        steps.append(
            writer.line(definite, *sign.reasons[-1] if sign.reasons else ("it is definite",), lemmas=sign.lemmas)
        )
        why = f"the stationary point of a strictly {'convex' if least else 'concave'} function"
    if setting.same(answer) == setting.same(found.point):
        return [*steps, writer.line(Relation("=", optimum, answer), why)]
    return [
        *steps,
        writer.line(Relation("=", optimum, found.point), why),
        *writer.fact(Relation("=", found.point, answer)),
    ]
