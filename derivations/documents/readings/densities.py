"""What p(y | θ), a likelihood, a bar and a few named functions may stand for. Each is offered as a definition."""

from __future__ import annotations

from collections.abc import Iterator

from derivations.documents.context import customs
from derivations.documents.context.expressions import (
    ZERO,
    Expr,
    Name,
    bare,
    call,
    is_greek,
    letter_of,
    named,
    operation,
    over,
    reindexed,
    substituted,
    summands,
)
from derivations.documents.context.facts import Fact, is_density, loosely, target
from derivations.documents.context.passage import Passage
from derivations.documents.readings.symbols import BAYES


def meanings(passage: Passage, e: Expr) -> Iterator[Fact]:
    if is_density(e):
        yield from _of_density(passage, e)
    elif e.kind == "name" and e.label.startswith(r"\bar") and len(e.data.subscript) <= 1 and e.label[-1] != "*":
        stem, (_, subscript, indices) = e.data.stem.removeprefix(r"\bar").strip(), e.data
        i = "l" if "i" in indices else "i"
        is_grouped = indices == ("i",)
        member = Name(stem, ("#", *subscript), (*indices, i) if is_grouped else (i, *indices))
        yield Fact(":=", e, over("average", i, named(member)), 0.5, is_firm=not subscript)
    elif e.label in ("L", r"\ell", "l") and not e.indices:
        response = named(passage.setting.y)
        for fact in _from_laws(passage, Expr("apply", (named("p"), response, named(r"\theta")), 1)):
            for k, body in enumerate((fact.right, call("log", fact.right))[:: 1 if e.label == "L" else -1]):
                yield Fact(":=", e, body, 1.2 + k, not k, False, statement=fact.statement, steps=fact.steps)
    elif e.kind == "call" and len(e.arguments) == 1:
        for form in customs.FUNCTIONS.get(e.data[0].lstrip("?").lower(), ()):
            estimated = named(bare(e.args[0].label) or "z")
            body = substituted(customs.formula(form)[1], {named("z"): e.args[0], named(r"\theta"): estimated})
            yield Fact(":=", e, body, 0.9)


def _joint(*members: Expr) -> Expr:
    return Expr("apply", (named("p"), *sorted(set(members), key=repr)), len(set(members)))


def _of_density(passage: Passage, e: Expr) -> Iterator[Fact]:
    yield from _from_laws(passage, e)
    sides = (*passage.here.sides[: passage.step.k + 2],)
    for part in (part for side in sides for part in side.parts if part.kind == "big" and part.data[0] == "prod"):
        each = part.args[0]
        is_factor = is_density(each) and loosely(*each.arguments) == loosely(*e.arguments) and not e.indices
        if is_factor and each.arguments[0].indices and _letters(each.given) == _letters(e.given):
            yield Fact(":=", e, part, 1.0, note="the observations are independent")
    point, response = target(e), loosely(named(passage.setting.y))
    if any(map(is_greek, point.stems)) and response <= loosely(*e.given):
        data = next(given for given in e.given if loosely(given) == response or given is e.given[-1])
        rest = (*(given for given in e.given if given is not data), *e.arguments)
        likelihood, prior = Expr("apply", (e.args[0], data, *rest), 1), Expr("apply", e.args[: 1 + e.data], e.data)
        yield Fact(":=", e, operation("mul", Expr("constant", data=e), likelihood, prior), 1.0, note=BAYES)


def by_joints(passage: Passage, e: Expr) -> Iterator[Fact]:
    """p(a | b) is p(a, b) / p(b). A condition that no density of the step is about stays the same throughout."""
    found = [part for side in (passage.step.left, passage.step.right) for part in side.parts if is_density(part)]
    given = [each for each in e.given if any(each in other.arguments for other in found)]
    joint = _joint(*e.arguments, *given)
    if e != joint:
        yield Fact(":=", e, Expr("div", (joint, _joint(*given))) if given else joint, -1, note=BAYES)


def _letters(given: tuple[Expr, ...]) -> set[str]:
    return {letter_of(stem) for stem in loosely(*given)}


def _from_laws(passage: Passage, e: Expr) -> Iterator[Fact]:
    """The density of a symbol whose law is stated, or that is a mean plus a normal error."""
    point = target(e)
    if point.kind != "name":
        return
    stem = point.data.stem if point.indices else point.label
    for cost, (subject, law, source) in enumerate(list(_laws(passage, stem, bool(e.given)))[:2]):
        if subject.indices and point.indices:
            law = reindexed(law, dict(zip(subject.indices, point.indices, strict=False)))
        is_each = subject.indices and not point.indices
        density = Expr("density", (named(Name(stem, ("#",), subject.indices[:1])) if is_each else point, law))
        body = over("prod", subject.indices[0], density) if is_each else density
        if not point.indices or subject.indices or not law.has("mul"):
            yield Fact(":=", e, body, 0.7 + cost, statement=source.statement, steps=source.steps)


def _laws(passage: Passage, stem: str, is_given: bool) -> Iterator[tuple[Expr, Expr, Fact]]:
    for fact in passage.laws(stem):
        is_conditional = fact.left.kind in ("call", "apply") and bool(fact.left.given)
        is_prior = is_given and not is_conditional and letter_of(stem)[0] == "\\"
        if (is_given or not is_conditional) and not is_prior:
            yield target(fact.left), fact.right, fact
    forms = dict.fromkeys(
        [stem + "_{#}", stem, stem.swapcase() + "_{#}", stem.swapcase()][: 4 if len(stem) == 1 else 2]
    )
    for fact in sorted((fact for label in forms for fact in passage.definitions(label)), key=lambda fact: fact.cost):
        *mean, (_, error) = summands(fact.right)
        if mean and error.kind == "name" and passage.is_noise(error.data.stem) and fact.left.kind == "name":
            stated = [law.right for law in passage.laws(error.data.stem) if law.right.args[:1] == (ZERO,)]
            variance = stated[0].args[-1] if stated else passage.noise()[1]
            centre = operation("add", *(term if sign > 0 else Expr("neg", (term,)) for sign, term in mean))
            if variance and (stated or passage.says("normal", 99)):
                yield fact.left, Expr("law", (centre, variance), ("normal", 2)), fact
