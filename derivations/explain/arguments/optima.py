"""Minima and maxima: set the gradient to zero and solve, or compare the answer with any other point."""

from collections.abc import Iterator
from functools import partial

from derivations.explain import forms, rational_functions, signs
from derivations.explain.derivation import Step
from derivations.explain.forms import times
from derivations.explain.rewrite_paths import joined
from derivations.explain.rules import entries
from derivations.explain.stationary_points import eliminations, stationary, unknowns
from derivations.explain.writer import Stuck, Way, Writer
from derivations.terms import Relation, Term, build, mentions
from derivations.terms.rewrite import substitute


def ways(writer: Writer, optimum: Term, answer: Term) -> Iterator[Way]:
    variable = (optimum.args[0] if optimum.op == "optimum" else optimum).args[1]
    constraints = [h for h in writer.setting.context.hypotheses if any(mentions(side, variable) for side in h[1:])]
    if optimum.op != "optimum" and (variable.is_scalar or all(each.op != "=" for each in constraints)):
        yield partial(_by_gradient, writer, optimum, answer)
    if constraints or optimum.op != "optimum":
        yield partial(_by_comparison, writer, optimum, answer, constraints)


def _by_comparison(writer: Writer, optimum: Term, answer: Term, constraints: list[Relation]) -> list[Step]:
    """The answer meets the constraints, and no other point that does so is as good."""
    claim, point = Relation("=", optimum, answer), optimum.args[0] if optimum.op == "optimum" else optimum
    (f, variable), order = point.args, ">=" if point.op == "argmin" else "<="
    if point is not optimum:
        return writer.hence(claim, [Relation(order, f, answer)], "this bound is attained")
    met = [Relation(op, *(substitute(side, {variable: answer}) for side in sides)) for op, *sides in constraints]
    best = entries.entries.applied(writer.setting, substitute(f, {variable: answer}))
    why = "it meets the constraints, and " * bool(met) + "equality holds only at this point"
    return writer.hence(claim, [*met, Relation(order, f, best)], why)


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
    return steps + _concluded(
        writer, optimum, solution.point, answer, f"the one stationary point of a {shape} function"
    )


def _concluded(writer: Writer, optimum: Term, point: Term, answer: Term, why: str) -> list[Step]:
    if writer.setting.same(answer) == writer.setting.same(point):
        return [writer.line(Relation("=", optimum, answer), why)]
    return [writer.line(Relation("=", optimum, point), why), *writer.fact(Relation("=", point, answer), 3)]


def _by_gradient(writer: Writer, optimum: Term, answer: Term) -> list[Step]:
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
        sign = signs.reduced(setting, hessian if least else forms.minus(hessian), strict=True)
        reason = ("it is invertible and semidefinite",) if sign.doubts else joined(sign.reasons) or ("it is definite",)
        definite = Relation("succ" if least else "prec", hessian, forms.zero(hessian.shape))
        steps.append(writer.line(definite, *reason, lemmas=sign.lemmas))
        why = f"the stationary point of a strictly {'convex' if least else 'concave'} function"
    return steps + _concluded(writer, optimum, found.point, answer, why)
