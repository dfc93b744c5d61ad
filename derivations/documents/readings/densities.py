"""The densities that a page states, or that its laws and its model give."""

from __future__ import annotations

from collections.abc import Iterator

from derivations.documents.context.expressions import (
    ONE,
    TWO,
    ZERO,
    Expr,
    Name,
    call,
    is_capital,
    letter_of,
    named,
    operation,
    over,
    reindexed,
    summands,
)
from derivations.documents.context.facts import DATA, Fact, is_density, key_of, loosely, target
from derivations.documents.context.passage import Passage
from derivations.documents.readings.laws import densities_of, normal


def density(points: tuple[Expr, ...], given: tuple[Expr, ...] = ()) -> Expr:
    texts = (", ".join(map(repr, each)) for each in (points, given) if each)
    written = "p({})".format(r" \mid ".join(texts))
    return Expr("apply", (named("p"), *points, *given), len(points), lambda: written)


def parts_so_far(passage: Passage) -> Iterator[Expr]:
    return (part for side in passage.here.sides[: passage.step.k + 2] for part in side.parts)


def logged(e: Expr) -> Expr:
    """The logarithm of a density, as a sum."""
    if e.kind == "big" and e.data[0] == "prod":
        return Expr("big", (logged(e.args[0]), *e.args[1:]), ("sum", e.index))
    if e.kind in ("mul", "div"):
        first, *others = map(logged, e.args)
        return operation("add", first, *(Expr("neg", (log,)) if e.kind == "div" else log for log in others))
    if e.kind == "constant":
        return ZERO
    if e.kind == "power":
        return operation("mul", e.args[1], logged(e.args[0]))
    return e.args[0] if e.kind == "call" and e.data[0] == "exp" else ZERO if e == ONE else call("log", e)


def likelihoods(passage: Passage, e: Expr) -> list[Fact]:
    """The density of the data: the response, or else a sample."""
    found = (from_laws(passage, density((named(data),), (named(r"\theta"),))) for data in (passage.setting.y, "x"))
    return next(filter(None, map(list, found)), [])


def usual_normal(formula: Expr, e: Expr) -> Expr | None:
    """The normal density, if this function is set equal to a formula in just its point, π, a μ and a σ or Σ."""
    if e.kind != "apply" or e.data != 1 or e.args[1].kind != "name" or r"\pi" not in formula.labels:
        return None
    others = {part for part in formula.parts if part.kind == "name" and part.label not in (r"\pi", *"nNdDpk")}
    others -= {e.args[1]}
    centres, spreads = ([x for x in others if letter_of(x.label).lower() == letter] for letter in (r"\mu", r"\sigma"))
    if len(others) != 2 or not centres or not spreads or formula.has("big") or e.args[1] not in formula.parts:
        return None
    return normal(e.args[1], centres[0], spreads[0] if is_capital(spreads[0].label) else Expr("power", (*spreads, TWO)))


def defined(passage: Passage, e: Expr) -> list[Fact]:
    """What the page gives as this density, with just these points and with or without the data."""

    def is_alike(other: Expr) -> bool:
        differing = loosely(*other.given) ^ loosely(*e.given)
        is_conditioned = not e.given or loosely(e.given[0]) <= loosely(*other.given)
        return other.arguments == e.arguments and is_conditioned and differing.isdisjoint(DATA)

    return [fact for fact in passage.definitions(key_of(e)) if is_density(fact.left) and is_alike(fact.left)]


def stated_densities(passage: Passage, e: Expr) -> list[Fact]:
    return [*defined(passage, e), *from_laws(passage, e)][:2]


def derived(e: Expr, body: Expr, cost: float, *sources: Fact) -> Fact:
    steps = tuple(sorted(step for source in sources for step in source.steps))
    is_firm = len(sources) == 1 and (body.args[0] if body.kind == "big" else body).kind == "density"
    return Fact(":=", e, body, cost, True, is_firm, "", sources[0].statement, steps)


def from_laws(passage: Passage, e: Expr) -> Iterator[Fact]:
    """The density of a symbol whose law is stated, or that is a mean plus a normal error."""
    point = target(e)
    symbol = point.args[0] if point.kind == "power" else point  # as σ² is
    if symbol.kind != "name":
        return
    event = e.arguments[0] if e.arguments[0].kind == "relation" else None
    if event and event.data != ("=",):
        return
    stem = symbol.data.stem if symbol.indices else symbol.label
    stated = [each for each in _laws(passage, stem, e.given) if each[0].kind == point.kind]
    for cost, (subject, law, source) in enumerate(stated[:2]):
        if subject.indices and point.indices:
            law = reindexed(law, dict(zip(subject.indices, point.indices, strict=False)))
        is_each = bool(subject.indices and not point.indices and not event)
        place = event.args[1] if event else named(Name(stem, ("#",), subject.indices[:1])) if is_each else point
        is_read = not point.indices or subject.indices or not law.has("mul")
        for k, body in enumerate(densities_of(place, law) if is_read and law.kind == "law" else ()):
            yield derived(e, over("prod", subject.indices[0], body) if is_each else body, 0.7 + cost + k / 2, source)


def _laws(passage: Passage, stem: str, given: tuple[Expr, ...]) -> Iterator[tuple[Expr, Expr, Fact]]:
    is_given, is_posterior = bool(given), not loosely(*given).isdisjoint(DATA)
    for fact in passage.laws(stem):
        is_conditional = fact.left.kind in ("call", "apply") and bool(fact.left.given)
        is_prior = is_given and not is_conditional and letter_of(stem)[0] == "\\"
        is_learnt = is_conditional and not loosely(*fact.left.given).isdisjoint(DATA)
        if (is_given or not is_conditional) and not is_prior and is_learnt == is_posterior:
            yield target(fact.left), fact.right, fact
    forms = dict.fromkeys(
        [stem + "_{#}", stem, stem.swapcase() + "_{#}", stem.swapcase()][: 4 if len(stem) == 1 else 2]
    )
    for fact in sorted((fact for label in forms for fact in passage.definitions(label)), key=lambda fact: fact.cost):
        *mean, (_, error) = summands(fact.right)
        if mean and error.kind == "name" and passage.is_noise(error.data.stem) and fact.left.kind == "name":
            stated = [law.right for law in passage.laws(error.data.stem) if law.right.args[:1] == (ZERO,)]
            said = [fact.right for fact in passage.moments(error.data.stem) if fact.left.data == ("var", 1)]
            variance = stated[0].args[-1] if stated else said[0] if said else passage.noise()[1]
            centre = operation("add", *(term if sign > 0 else Expr("neg", (term,)) for sign, term in mean))
            if variance and (stated or passage.says("normal", 99)):
                yield fact.left, Expr("law", (centre, variance), ("normal", 2)), fact
