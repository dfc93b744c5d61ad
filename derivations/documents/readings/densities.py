"""What p(y | θ), a likelihood, an integral, a bar and a few functions may stand for, each as a definition."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from derivations.documents.context import customs
from derivations.documents.context.expressions import (
    ONE,
    TWO,
    ZERO,
    Expr,
    Name,
    bare,
    call,
    is_capital,
    is_greek,
    letter_of,
    named,
    operation,
    over,
    reindexed,
    substituted,
    summands,
)
from derivations.documents.context.facts import DATA, NORMAL, Fact, is_density, key_of, loosely, solved, target
from derivations.documents.context.integrals import is_total
from derivations.documents.context.passage import Passage
from derivations.documents.readings.events import given_event
from derivations.documents.readings.laws import Linear, completed, conditional, densities_of, normal
from derivations.documents.readings.symbols import BAYES

_COVARIANCES = frozenset({r"\Sigma", r"\Lambda", r"\Omega", "K", "V", "C"})  # whose blocks mirror each other


def meanings(passage: Passage, e: Expr) -> Iterator[Fact]:
    if e == passage.step.left and not passage.step.k and (bell := _usual_normal(passage.step.right, e)):
        yield Fact(":=", e, bell, 1.0, is_firm=False, note=f"`{e!r}` is the normal density")
    if is_density(e):
        yield from _of_density(passage, e)
    elif e.kind == "density" and e.args[1].kind == "law" and e.args[1].data != NORMAL:
        yield from (Fact(":=", e, body, 0.3 + k) for k, body in enumerate(densities_of(*e.args)))
    elif is_total(e):
        yield from _of_total(passage, e)
    elif e.kind == "name" and (body := _over_dots(passage, e.data)):
        yield Fact(":=", e, body, 0.4)
    elif e.kind == "name" and e.label.startswith(r"\bar") and len(e.data.subscript) <= 1 and e.label[-1] != "*":
        stem, (_, subscript, indices) = e.data.stem.removeprefix(r"\bar").strip(), e.data
        i = "l" if "i" in indices else "i"
        is_grouped = indices == ("i",)
        member = Name(stem, ("#", *subscript), (*indices, i) if is_grouped else (i, *indices))
        yield Fact(":=", e, over("average", i, named(member)), 0.5, is_firm=not subscript)
    elif e.label in ("L", r"\ell", "l") and not e.indices:
        for fact in _likelihoods(passage, e):
            for k, body in enumerate((fact.right, _logged(fact.right))[:: 1 if e.label == "L" else -1]):
                yield replace(fact, left=e, right=body, cost=0.5 + fact.cost + k, is_default=not k, is_firm=False)
    elif e.is_moment and e.data in (("mean", 1), ("var", 1)) and e.given and e.args[0].kind == "name":
        yield from _of_moment(passage, e)
        yield from given_event(passage, e)
    elif e.is_moment:
        yield from given_event(passage, e)
    elif e.kind == "name" and not passage.step.k and (solved(passage.step.left, ZERO) or (None,))[0] == e:
        yield from _of_parameter(passage, e)
        for fact in passage.objectives(bare(e.label)) if bare(e.label) != e.label else ():
            is_likelihood = fact.left.label in ("l", r"\ell") or (fact.left.label == "L" and fact.right.has("call"))
            best = Expr("optimum", (fact.right, fact.left.args[1]), "argmax" if is_likelihood else "argmin")
            yield replace(fact, left=e, right=best, cost=0.9, is_firm=False)
    elif e.kind == "name" and letter_of(e.label) in _COVARIANCES and not e.indices:
        parts = e.data.subscript
        for other in (named(e.data._replace(subscript=parts[k:] + parts[:k])) for k in range(1, len(parts))):
            if other.label < e.label and passage.is_used(other.label):
                note = f"`{e!r}` is the transpose of `{other!r}`"
                yield Fact(":=", e, Expr("transpose", (other,)), 0.9, is_firm=False, note=note)
    elif e.kind == "name" and e.data.subscript[:2] == ("1", ":"):  # y_{1:n} holds the y_i
        members = over("vector", "i", named(Name(e.data.stem, ("#",), ("i",))))
        yield Fact(":=", e, members, 0.5, note=f"`{e!r}` holds the `{members.args[0]!r}`")
    elif e.kind == "apply" and e.label == "MSE" and e.data == 1 and e.args[1].label != bare(e.args[1].label):
        error = operation("add", e.args[1], Expr("neg", (named(bare(e.args[1].label).partition("_")[0]),)))
        for k, size in enumerate((error, Expr("norm", (error,)))):
            yield Fact(":=", e, call("mean", Expr("power", (size, TWO))), 0.3 + 0.1 * k)
    elif e.kind == "apply" and e.label.endswith("'") and len(e.args) == 2 and e.args[1].kind == "name":
        label, order = e.label.rstrip("'"), len(e.label) - len(e.label.rstrip("'"))
        slope = Expr("derivative", (Expr("apply", (named(label), e.args[1]), 1), *[e.args[1]] * order))
        yield Fact(":=", e, slope, 0.9, bool(passage.definitions(label)), note="a prime marks a derivative")
    elif e.kind == "call" and len(e.arguments) == 1:
        for k, form in enumerate(customs.FUNCTIONS.get(e.data[0].lstrip("?").lower(), ())):
            estimated = named(bare(e.args[0].label) or "z")
            body = substituted(customs.formula(form)[1], {named("z"): e.args[0], named(r"\theta"): estimated})
            yield Fact(":=", e, body, 0.9 + 0.1 * k, is_firm=not e.has_moments or e.data[0] == "bias")


def _over_dots(passage: Passage, name: Name) -> Expr | None:
    """In a table of the y_ij, a dot stands for a sum, or under a bar for a mean. A bare ȳ has two dots."""
    stem = name.stem.removeprefix(r"\bar").strip()
    is_short = stem != name.stem and not name.subscript and stem + "_{##}" in passage.own
    places = ("*", "*") if is_short else name.places
    is_table = len(places) == 2 and "*" in places and all(p == "*" or p in name.indices for p in places)
    if not is_table or not passage.is_used(stem + "_{##}") or (stem == name.stem and stem not in ("y", "Y")):
        return None
    indices = tuple(new if place == "*" else place for place, new in zip(places, ("i'", "j'"), strict=True))
    body = named(Name(stem, ("#", "#"), indices))
    for index in (index for index in indices if index not in name.indices):
        body = over("sum" if stem == name.stem else "average", index, body)
    return body


def density(points: tuple[Expr, ...], given: tuple[Expr, ...] = ()) -> Expr:
    texts = (", ".join(map(repr, each)) for each in (points, given) if each)
    written = "p({})".format(r" \mid ".join(texts))
    return Expr("apply", (named("p"), *points, *given), len(points), lambda: written)


def _joint(*members: Expr) -> Expr:
    return density(tuple(sorted(set(members), key=repr)))


def _parts(passage: Passage) -> Iterator[Expr]:
    return (part for side in passage.here.sides[: passage.step.k + 2] for part in side.parts)


def _logged(e: Expr) -> Expr:
    """The logarithm of a density, as a sum."""
    if e.kind == "big" and e.data[0] == "prod":
        return Expr("big", (_logged(e.args[0]), *e.args[1:]), ("sum", e.index))
    if e.kind in ("mul", "div"):
        first, *others = map(_logged, e.args)
        return operation("add", first, *(Expr("neg", (log,)) if e.kind == "div" else log for log in others))
    if e.kind == "constant":
        return ZERO
    if e.kind == "power":
        return operation("mul", e.args[1], _logged(e.args[0]))
    return e.args[0] if e.kind == "call" and e.data[0] == "exp" else ZERO if e == ONE else call("log", e)


def _likelihoods(passage: Passage, e: Expr) -> list[Fact]:
    """The density of the data: the response, or else a sample."""
    found = (_from_laws(passage, density((named(data),), (named(r"\theta"),))) for data in (passage.setting.y, "x"))
    return next(filter(None, map(list, found)), [])


def _usual_normal(formula: Expr, e: Expr) -> Expr | None:
    """The normal density, if this function is set equal to a formula in just its point, π, a μ and a σ or Σ."""
    if e.kind != "apply" or e.data != 1 or e.args[1].kind != "name" or r"\pi" not in formula.labels:
        return None
    others = {part for part in formula.parts if part.kind == "name" and part.label not in (r"\pi", *"nNdDpk")}
    others -= {e.args[1]}
    centres, spreads = ([x for x in others if letter_of(x.label).lower() == letter] for letter in (r"\mu", r"\sigma"))
    if len(others) != 2 or not centres or not spreads or formula.has("big") or e.args[1] not in formula.parts:
        return None
    return normal(e.args[1], centres[0], spreads[0] if is_capital(spreads[0].label) else Expr("power", (*spreads, TWO)))


def _of_density(passage: Passage, e: Expr) -> Iterator[Fact]:
    yield from _from_laws(passage, e)
    if e.data == 1 and e.args[1].data == ("=",) and e.args[1].args[1] == ZERO:
        other = (Expr("relation", (e.args[1].args[0], ONE), ("=",)), *e.given)
        for fact in (fact for fact in passage.definitions(key_of(e)) if fact.left.args[1:] == other):
            body = operation("add", ONE, Expr("neg", (fact.right,)))
            yield replace(fact, left=e, right=body, is_firm=False, note=f"`{target(e)!r}` is 0 or 1")
    for part in (part for part in _parts(passage) if part.kind == "big" and not e.indices):
        is_logged = part.data[0] == "sum" and part.args[0].kind == "call" and part.args[0].data == ("log", 1)
        each = part.args[0].args[0] if is_logged else part.args[0]
        is_factor = is_density(each) and loosely(*each.arguments) == loosely(*e.arguments)
        is_factor = is_factor and bool(each.arguments[0].indices) and _letters(each.given) == _letters(e.given)
        if is_factor and (is_logged or part.data[0] == "prod" or part is passage.step.right):
            whole = call("exp", part) if is_logged else Expr("big", part.args, ("prod", part.data[1]))
            yield Fact(":=", e, whole, 1.0, note="the observations are independent")
    if e.data == 1 and target(e).kind == "name":
        yield from _of_parts(passage, e)
        yield from _by_bayes(passage, e, any(part.kind == "law" for part in passage.step.right.parts))
        yield from _marginals(passage, e)


def _defined(passage: Passage, e: Expr) -> list[Fact]:
    """What the page gives as this density, with just these points and with or without the data."""

    def is_alike(other: Expr) -> bool:
        differing = loosely(*other.given) ^ loosely(*e.given)
        is_conditioned = not e.given or loosely(e.given[0]) <= loosely(*other.given)
        return other.arguments == e.arguments and is_conditioned and differing.isdisjoint(DATA)

    return [fact for fact in passage.definitions(key_of(e)) if is_density(fact.left) and is_alike(fact.left)]


def _stated(passage: Passage, e: Expr) -> list[Fact]:
    return [*_defined(passage, e), *_from_laws(passage, e)][:2]


def _from(e: Expr, body: Expr, cost: float, *sources: Fact) -> Fact:
    steps = tuple(sorted(step for source in sources for step in source.steps))
    is_firm = len(sources) == 1 and (body.args[0] if body.kind == "big" else body).kind == "density"
    return Fact(":=", e, body, cost, True, is_firm, "", sources[0].statement, steps)


def _by_bayes(passage: Passage, e: Expr, as_law: bool) -> Iterator[Fact]:
    """A posterior is in proportion to the likelihood times the prior."""
    point, observed = target(e), [given for given in e.given if given.kind == "name" and not is_greek(given.label)]
    learnt = DATA | loosely(named(passage.setting.y))
    data = next((given for given in observed if loosely(given) <= learnt), observed[0] if observed else None)
    is_unknown = any(map(is_greek, point.stems)) or (data and loosely(data) <= learnt and point.label in "wfz")
    if not (data and is_unknown):
        return
    rest = tuple(given for given in e.given if given is not data)
    likelihood, prior, constant = density((data,), (point, *rest)), density((point,)), Expr("constant", data=e)
    priors = _stated(passage, prior)
    for each in _stated(passage, likelihood)[:1] if priors else ():
        linear = Linear.of(each.right, priors[0].right)
        if linear and as_law:
            yield _from(e, linear.posterior(), 0.5 if passage.step.op == "=" else 1.5, each, priors[0])
        yield from (_from(e, operation("mul", constant, each.right, f.right), 0.2 + f.cost, each, f) for f in priors)
    for fact in priors[:1]:
        yield _from(e, operation("mul", constant, likelihood, fact.right), 1.1, fact)
    written = next((part for part in _parts(passage) if is_density(part) and part.args[1:] == (point,)), prior)
    yield Fact(":=", e, operation("mul", constant, likelihood, written), 1.2 if priors else 1.0, note=BAYES)


def implied_laws(passage: Passage, subject: Expr, stated: Fact | None = None) -> list[Fact]:
    """The normal densities that the page gives to β | y, or to y with β summed out, other than by the `stated` law."""
    point = target(subject)
    if point.kind != "name" or subject.kind == "name":
        return []
    e, end = density((point,), subject.given), stated.steps[0] if stated and stated.steps else passage.step.number
    found = [*_of_parts(passage, e), *_by_bayes(passage, e, True), *_marginals(passage, e)]
    found += [] if stated or loosely(*e.given) & DATA else _from_laws(passage, e)
    kernels = [*(fact for fact in _defined(passage, e) if fact.steps[-1:] < (end,)), *found]
    for fact in [fact for fact in kernels if fact.right.has("constant", "big") and fact.steps][:1]:
        found.insert(0, _from(e, completed(point, _logged(fact.right)), 0.4, fact))
    return [fact for fact in found if fact.right.kind == "density"]


def _of_parameter(passage: Passage, e: Expr) -> Iterator[Fact]:
    """After "β | y is N(m, S)", the line that says what m is can be checked: m is the mean of β | y."""
    for law in (law for law in passage.normals[:3] if law.statement and passage.is_near(law.statement, 3)):
        for k, parameter in enumerate(law.right.args[:2]):
            for fact in implied_laws(passage, law.left, law)[:2] if e.label in parameter.labels else ():
                definition = solved(parameter, fact.right.args[1].args[k])
                if definition and definition[0] == e:
                    yield replace(fact, left=e, right=definition[1], cost=fact.cost - 0.3, is_firm=False)


def _of_moment(passage: Passage, e: Expr) -> Iterator[Fact]:
    """The mean and the variance of a posterior, or of one part of a normal vector given the other."""
    k, own = ("mean", "var").index(e.data[0]), density(e.arguments, e.given)
    found = [*_stated(passage, own), *implied_laws(passage, own)] if loosely(*e.given) & DATA else []
    for fact in [fact for fact in (*found, *_of_parts(passage, own)) if fact.right.kind == "density"][:2]:
        yield replace(fact, left=e, right=fact.right.args[1].args[k])


def _of_parts(passage: Passage, e: Expr) -> Iterator[Fact]:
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
                yield _from(e, conditional(point, other, (first, second), blocks), 0.3, law)
            elif loosely(*e.given).isdisjoint(DATA):
                yield _from(e, normal(point, first, blocks[0]), 0.5, law)
            return


def _marginals(passage: Passage, e: Expr) -> Iterator[Fact]:
    """The density of y, where a normal symbol in its mean is not given. Given data, that symbol has its posterior."""
    point, data = target(e), tuple(given for given in e.given if loosely(given) <= DATA)
    candidates = [*passage.definitions(key_of(e)), *_from_laws(passage, density((point,), (ONE,)))]
    for fact in (fact for fact in candidates if fact.right.kind == "density" and fact.right.args[0] == point):
        for hidden in dict.fromkeys(part for part in fact.right.args[1].args[0].parts if part.kind == "name"):
            if loosely(hidden).isdisjoint(loosely(*e.given)):
                for prior in _stated(passage, density((hidden,), data))[:1]:
                    if linear := Linear.of(fact.right, prior.right):
                        yield _from(e, linear.marginal(), 0.6, fact, prior)


def _of_total(passage: Passage, e: Expr) -> Iterator[Fact]:
    """An integral or a sum over all values of a variable is a marginal density, or a mean."""
    variable = named(e.index) if e.kind == "big" else e.args[1]
    body = next((fact.right for fact in _of_total(passage, e.args[0])), e.args[0]) if is_total(e.args[0]) else e.args[0]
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
        pair = [[Fact(":=", f, f)] if f.kind == "density" else _stated(passage, f) for f in (others[0], weight)]
        if all(pair) and (linear := Linear.of(pair[0][0].right, pair[1][0].right)):
            yield _from(e, times(linear.marginal()), 0.4, pair[0][0], pair[1][0])
    elif e.kind != "big" and (mean := _as_mean(passage, operation("mul", *others), variable, weight)):
        yield Fact(":=", e, times(mean), 0.4, is_firm=False)


def _as_written(passage: Passage, e: Expr) -> Expr:
    """The step's own spelling of a density. Authors drop inputs and hyperparameters as they go, but not the data."""
    for part in (*passage.step.left.parts, *passage.step.right.parts):
        if is_density(part) and set(part.arguments) == set(e.arguments):
            differing = set(part.given) ^ set(e.given)
            is_nested = differing <= set(part.given) or differing <= set(e.given)
            hidden = {each.args[1] for each in _parts(passage) if is_total(each) and each.kind != "big"}
            hidden |= {point for each in _parts(passage) if is_density(each) for point in each.arguments}
            if is_nested and loosely(*differing).isdisjoint(DATA) and hidden.isdisjoint(differing & set(part.given)):
                return part
    return e


def _as_mean(passage: Passage, body: Expr, variable: Expr, weight: Expr) -> Expr | None:
    """A mean averages over all that is random, under one law. So there must be no other variable, or other density."""
    letters = loosely(body) & set("xyzuvwt")
    totals = [part for part in _parts(passage) if is_total(part)]
    if letters != loosely(variable) or weight.kind == "density" or any(weight not in total.parts for total in totals):
        return None
    if variable.kind != "name":
        return None
    capital = named(variable.label.upper())
    is_capital = any(capital in part.parts for part in _parts(passage) if part.is_moment)
    return call("mean", substituted(body, {variable: capital}) if is_capital else body)


def by_joints(passage: Passage, e: Expr) -> Iterator[Fact]:
    """p(a | b) is p(a, b) / p(b). A condition that no density of the step is about stays the same throughout."""
    found = [part for side in (passage.step.left, passage.step.right) for part in side.parts if is_density(part)]
    is_summed = any(map(is_total, _parts(passage)))
    given = [
        each
        for each in e.given
        if any(each in other.arguments for other in found) or (is_summed and loosely(each) <= DATA)
    ]
    joint = _joint(*e.arguments, *given)
    priors = [density((member,)) for member in joint.arguments]
    is_apart = passage.says("independent", 1) or all(_stated(passage, prior) for prior in priors)
    written = [other.args[1:] for other in found]
    if e == joint and len(priors) > 1 and all(prior.args[1:] in written for prior in priors) and is_apart:
        yield Fact(":=", e, operation("mul", *priors), -1, note="the priors are independent")
    if e != joint:
        yield Fact(":=", e, Expr("div", (joint, _joint(*given))) if given else joint, -1, note=BAYES)


def _letters(given: tuple[Expr, ...]) -> set[str]:
    return {letter_of(stem) for stem in loosely(*given)}


def _from_laws(passage: Passage, e: Expr) -> Iterator[Fact]:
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
            yield _from(e, over("prod", subject.indices[0], body) if is_each else body, 0.7 + cost + k / 2, source)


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
            variance = stated[0].args[-1] if stated else passage.noise()[1]
            centre = operation("add", *(term if sign > 0 else Expr("neg", (term,)) for sign, term in mean))
            if variance and (stated or passage.says("normal", 99)):
                yield fact.left, Expr("law", (centre, variance), ("normal", 2)), fact
