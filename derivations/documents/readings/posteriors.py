"""What follows from a page's densities by Bayes' rule, and by conditioning or summing out a normal symbol."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from derivations.documents.context.expressions import (
    ONE,
    ZERO,
    Expr,
    is_greek,
    named,
    operation,
)
from derivations.documents.context.facts import DATA, Fact, is_density, key_of, loosely, solved, target
from derivations.documents.context.integrals import is_total
from derivations.documents.context.passage import Passage
from derivations.documents.readings.densities import (
    defined,
    density,
    derived,
    from_laws,
    logged,
    parts_so_far,
    stated_densities,
)
from derivations.documents.readings.laws import Linear, completed, conditional, normal
from derivations.documents.readings.symbols import BAYES


def by_bayes(passage: Passage, e: Expr, as_law: bool) -> Iterator[Fact]:
    """A posterior is in proportion to the likelihood times the prior."""
    point, observed = target(e), [given for given in e.given if given.kind == "name" and not is_greek(given.label)]
    learnt = DATA | loosely(named(passage.setting.y))
    data = next((given for given in observed if loosely(given) <= learnt), observed[0] if observed else None)
    is_unknown = any(map(is_greek, point.stems)) or (data and loosely(data) <= learnt and point.label in "wfz")
    if not (data and is_unknown):
        return
    rest = tuple(given for given in e.given if given is not data)
    likelihood, prior, constant = density((data,), (point, *rest)), density((point,)), Expr("constant", data=e)
    priors = stated_densities(passage, prior)
    for each in stated_densities(passage, likelihood)[:1] if priors else ():
        linear = Linear.of(each.right, priors[0].right)
        if linear and as_law:
            yield derived(e, linear.posterior(), 0.5 if passage.step.op == "=" else 1.5, each, priors[0])
        yield from (derived(e, operation("mul", constant, each.right, f.right), 0.2 + f.cost, each, f) for f in priors)
    for fact in priors[:1]:
        yield derived(e, operation("mul", constant, likelihood, fact.right), 1.1, fact)
    written = next((part for part in parts_so_far(passage) if is_density(part) and part.args[1:] == (point,)), prior)
    yield Fact(":=", e, operation("mul", constant, likelihood, written), 1.2 if priors else 1.0, note=BAYES)


def _joint(*members: Expr) -> Expr:
    return density(tuple(sorted(set(members), key=repr)))


def by_joints(passage: Passage, e: Expr) -> Iterator[Fact]:
    """p(a | b) is p(a, b) / p(b). A condition that no density of the step is about stays the same throughout."""
    found = [part for side in (passage.step.left, passage.step.right) for part in side.parts if is_density(part)]
    is_summed = any(map(is_total, parts_so_far(passage)))
    given = [
        each
        for each in e.given
        if any(each in other.arguments for other in found) or (is_summed and loosely(each) <= DATA)
    ]
    joint = _joint(*e.arguments, *given)
    priors = [density((member,)) for member in joint.arguments]
    is_apart = passage.says("independent", 1) or all(stated_densities(passage, prior) for prior in priors)
    written = [other.args[1:] for other in found]
    if e == joint and len(priors) > 1 and all(prior.args[1:] in written for prior in priors) and is_apart:
        yield Fact(":=", e, operation("mul", *priors), -1, note="the priors are independent")
    if e != joint:
        yield Fact(":=", e, Expr("div", (joint, _joint(*given))) if given else joint, -1, note=BAYES)


def implied_laws(passage: Passage, subject: Expr, stated: Fact | None = None) -> list[Fact]:
    """The normal densities that the page gives to β | y, or to y with β summed out, other than by the `stated` law."""
    point = target(subject)
    if point.kind != "name" or subject.kind == "name":
        return []
    e, end = density((point,), subject.given), min([passage.step.number, *(stated.steps if stated else ())])
    found = [*of_parts(passage, e), *by_bayes(passage, e, True), *marginals(passage, e)]
    found += [] if stated or loosely(*e.given) & DATA else from_laws(passage, e)
    kernels = [*(fact for fact in defined(passage, e) if fact.steps[-1:] < (end,)), *found]
    for fact in [fact for fact in kernels if fact.right.has("constant", "big") and fact.steps][:1]:
        found.insert(0, derived(e, completed(point, logged(fact.right)), 0.4, fact))
    return [fact for fact in found if fact.right.kind == "density"]


def of_parameter(passage: Passage, e: Expr) -> Iterator[Fact]:
    """After "β | y is N(m, S)", the line that says what m is can be checked: m is the mean of β | y."""
    for law in passage.normals_about:
        for k, parameter in enumerate(law.right.args[:2]):
            for fact in implied_laws(passage, law.left, law)[:2] if e.label in parameter.labels else ():
                definition = solved(parameter, fact.right.args[1].args[k])
                if definition and definition[0] == e:
                    yield replace(fact, left=e, right=definition[1], cost=fact.cost - 0.3, is_firm=False)


def of_moment(passage: Passage, e: Expr) -> Iterator[Fact]:
    """The mean and the variance of a posterior, or of one part of a normal vector given the other."""
    k, own = ("mean", "var").index(e.data[0]), density(e.arguments, e.given)
    found = [*stated_densities(passage, own), *implied_laws(passage, own)] if loosely(*e.given) & DATA else []
    for fact in [fact for fact in (*found, *of_parts(passage, own)) if fact.right.kind == "density"][:2]:
        yield replace(fact, left=e, right=fact.right.args[1].args[k])


def of_parts(passage: Passage, e: Expr) -> Iterator[Fact]:
    """The density of one of two symbols that are jointly normal: given the other, or alone."""
    point = target(e)
    for law in passage.normals:
        subject = law.left.args[0] if law.left.kind == "call" else law.left
        subject = subject.args[1] if is_density(subject) and subject.data == 1 else subject
        members = subject.arguments if is_density(subject) else passage.blocks(subject)
        centre, blocks = law.right.args[0], passage.blocks(law.right.args[1])
        centres = (ZERO, ZERO) if centre == ZERO else passage.blocks(centre)
        if point in members and len(members) == len(centres) == 2 and len(blocks) == 4:
            order = 1 if members[0] == point else -1
            (_, other), (first, second), blocks = members[::order], centres[::order], blocks[::order]
            if loosely(other) <= loosely(*e.given):
                yield derived(e, conditional(point, other, (first, second), blocks), 0.3, law)
            elif loosely(*e.given).isdisjoint(DATA):
                yield derived(e, normal(point, first, blocks[0]), 0.5, law)
            return


def marginals(passage: Passage, e: Expr) -> Iterator[Fact]:
    """The density of y, where a normal symbol in its mean is not given. Given data, that symbol has its posterior."""
    point, data = target(e), tuple(given for given in e.given if loosely(given) <= DATA)
    candidates = [*passage.definitions(key_of(e)), *from_laws(passage, density((point,), (ONE,)))]
    for fact in (fact for fact in candidates if fact.right.kind == "density" and fact.right.args[0] == point):
        for hidden in dict.fromkeys(part for part in fact.right.args[1].args[0].parts if part.kind == "name"):
            if loosely(hidden).isdisjoint(loosely(*e.given)):
                for prior in stated_densities(passage, density((hidden,), data))[:1]:
                    if linear := Linear.of(fact.right, prior.right):
                        yield derived(e, linear.marginal(), 0.6, fact, prior)
