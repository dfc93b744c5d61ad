"""An integral or a sum over all values of a variable, as a marginal density or a mean."""

from __future__ import annotations

from collections.abc import Iterator

from derivations.documents.context.expressions import (
    ONE,
    Expr,
    call,
    is_greek,
    named,
    operation,
    substituted,
)
from derivations.documents.context.facts import DATA, Fact, is_density, loosely
from derivations.documents.context.integrals import is_total
from derivations.documents.context.passage import Passage
from derivations.documents.readings.densities import (
    density,
    derived,
    parts_so_far,
    stated_densities,
)
from derivations.documents.readings.laws import Linear


def of_total(passage: Passage, e: Expr) -> Iterator[Fact]:
    """An integral or a sum over all values of a variable is a marginal density, or a mean."""
    variable = named(e.index) if e.kind == "big" else e.args[1]
    body = next((fact.right for fact in of_total(passage, e.args[0])), e.args[0]) if is_total(e.args[0]) else e.args[0]
    factors = body.args if body.kind == "mul" else (body,)
    moving = [factor for factor in factors if variable.stems & factor.stems]
    fixed = [factor for factor in factors if factor not in moving]

    def times(value: Expr) -> Expr:
        return operation("mul", *fixed, value)

    own = [f for f in moving if (f.kind == "density" or is_density(f) or f.label in ("f", "q")) and f.args[1:]]
    own = [f for f in own if variable in (f.args[:1] if f.kind == "density" else f.arguments)]
    is_half = e.kind != "big" and e.data[1] == "0"  # which is all only for a variable that is positive
    if len(own) != 1 or (is_half and not any(map(is_greek, variable.stems))):
        return
    weight, others = own[0], [factor for factor in moving if factor is not own[0]]
    rest = () if weight.kind == "density" else tuple(point for point in weight.arguments if point != variable)
    if not others:
        if is_density(weight) or weight.kind == "density":
            yield Fact(":=", e, times(_as_written(passage, density(rest, weight.given)) if rest else ONE), 0.3)
        return
    if len(others) == 1 and is_density(others[0]) and is_density(weight) and {variable, *rest} <= {*others[0].given}:
        points, given = others[0].arguments, dict.fromkeys((*weight.given, *others[0].given))
        if variable not in points and set(points).isdisjoint(given):
            marginal = density((*points, *rest), tuple(each for each in given if each not in (variable, *rest)))
            yield Fact(":=", e, times(_as_written(passage, marginal)), 0.3, note="the law of total probability")
    if rest:
        return
    if len(others) == 1 and (is_density(others[0]) or others[0].kind == "density"):
        pair = [
            [Fact(":=", f, f)] if f.kind == "density" else stated_densities(passage, f) for f in (others[0], weight)
        ]
        if all(pair) and (linear := Linear.of(pair[0][0].right, pair[1][0].right)):
            yield derived(e, times(linear.marginal()), 0.4, pair[0][0], pair[1][0])
    elif e.kind != "big" and (mean := _as_mean(passage, operation("mul", *others), variable, weight)):
        yield Fact(":=", e, times(mean), 0.4, is_firm=False)


def _as_written(passage: Passage, e: Expr) -> Expr:
    """The step's own spelling of a density. Authors drop inputs and hyperparameters as they go, but not the data."""
    for part in (*passage.step.left.parts, *passage.step.right.parts):
        if is_density(part) and set(part.arguments) == set(e.arguments):
            differing = set(part.given) ^ set(e.given)
            is_nested = differing <= set(part.given) or differing <= set(e.given)
            hidden = {each.args[1] for each in parts_so_far(passage) if is_total(each) and each.kind != "big"}
            hidden |= {point for each in parts_so_far(passage) if is_density(each) for point in each.arguments}
            if is_nested and loosely(*differing).isdisjoint(DATA) and hidden.isdisjoint(differing & set(part.given)):
                return part
    return e


def _as_mean(passage: Passage, body: Expr, variable: Expr, weight: Expr) -> Expr | None:
    """A mean averages over all that is random, under one law. So there must be no other variable, or other density."""
    letters = loosely(body) & set("xyzuvwt")
    totals = [part for part in parts_so_far(passage) if is_total(part)]
    if letters != loosely(variable) or weight.kind == "density" or any(weight not in total.parts for total in totals):
        return None
    if variable.kind != "name":
        return None
    capital = named(variable.label.upper())
    is_capital = any(capital in part.parts for part in parts_so_far(passage) if part.is_moment)
    return call("mean", substituted(body, {variable: capital}) if is_capital else body)
