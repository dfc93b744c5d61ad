"""What a formula may stand for by its form, as ȳ, f'(x) and p(y | θ) do. Each meaning is offered as a definition."""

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
    letter_of,
    named,
    operation,
    over,
    substituted,
)
from derivations.documents.context.facts import NORMAL, Fact, is_density, key_of, loosely, solved, target
from derivations.documents.context.integrals import is_total
from derivations.documents.context.passage import Passage
from derivations.documents.readings.densities import (
    density,
    from_laws,
    likelihoods,
    logged,
    parts_so_far,
    usual_normal,
)
from derivations.documents.readings.events import at_other_values, given_event
from derivations.documents.readings.laws import densities_of
from derivations.documents.readings.posteriors import (
    by_bayes,
    implied_laws,
    marginals,
    of_moment,
    of_parameter,
    of_parts,
)
from derivations.documents.readings.totals import of_total

_COVARIANCES = frozenset({r"\Sigma", r"\Lambda", r"\Omega", "K", "V", "C"})  # whose blocks mirror each other


def meanings(passage: Passage, e: Expr) -> Iterator[Fact]:
    if e == passage.step.left and not passage.step.k and (usual := usual_normal(passage.step.right, e)):
        yield Fact(":=", e, usual, 1.0, is_firm=False, note=f"`{e!r}` is the normal density")
    if is_density(e):
        yield from _of_density(passage, e)
    elif e.kind == "density" and e.args[1].kind == "law" and e.args[1].data != NORMAL:
        yield from (Fact(":=", e, body, 0.3 + k) for k, body in enumerate(densities_of(*e.args)))
    elif is_total(e):
        yield from of_total(passage, e)
    elif e.label in ("L", r"\ell", "l") and not e.indices:
        for fact in likelihoods(passage, e):
            for k, body in enumerate((fact.right, logged(fact.right))[:: 1 if e.label == "L" else -1]):
                yield replace(fact, left=e, right=body, cost=0.5 + fact.cost + k, is_default=not k, is_firm=False)
    elif e.is_moment:
        if e.data in (("mean", 1), ("var", 1)) and e.given and e.args[0].kind == "name":
            yield from of_moment(passage, e)
            yield from at_other_values(passage, e)
        yield from given_event(passage, e)
    else:
        yield from _of_name(passage, e) if e.kind == "name" else _of_function(passage, e)


def _of_name(passage: Passage, e: Expr) -> Iterator[Fact]:
    stem, subscript, indices = e.data
    if body := _over_dots(passage, e.data):
        yield Fact(":=", e, body, 0.4)
    elif stem.startswith(r"\bar") and len(subscript) <= 1 and e.label[-1] != "*":
        i = "l" if "i" in indices else "i"
        places = (*indices, i) if indices == ("i",) else (i, *indices)
        member = Name(stem.removeprefix(r"\bar").strip(), ("#", *subscript), places)
        yield Fact(":=", e, over("average", i, named(member)), 0.5, is_firm=not subscript)
    elif not passage.step.k and (solved(passage.step.left, ZERO) or (None,))[0] == e:
        yield from of_parameter(passage, e)
        if e.label.endswith("_{MAP}"):
            posterior = density((named(bare(stem)),), (named(passage.setting.y),))
            modes = implied_laws(passage, posterior)[:1]
            yield from (replace(fact, left=e, right=fact.right.args[1].args[0], is_firm=False) for fact in modes)
        for fact in passage.objectives(bare(e.label)) if bare(e.label) != e.label else ():
            is_likelihood = fact.left.label in ("l", r"\ell") or (fact.left.label == "L" and fact.right.has("call"))
            best = Expr("optimum", (fact.right, fact.left.args[1]), "argmax" if is_likelihood else "argmin")
            yield replace(fact, left=e, right=best, cost=0.9, is_firm=False)
    elif letter_of(stem) in _COVARIANCES and not indices:
        turns = (e.data._replace(subscript=subscript[k:] + subscript[:k]) for k in range(1, len(subscript)))
        for other in (named(turn) for turn in turns if turn.label < e.label and passage.is_used(turn.label)):
            note = f"`{e!r}` is the transpose of `{other!r}`"
            yield Fact(":=", e, Expr("transpose", (other,)), 0.9, is_firm=False, note=note)
    elif subscript[:2] == ("1", ":"):
        members = over("vector", "i", named(Name(stem, ("#",), ("i",))))
        yield Fact(":=", e, members, 0.5, note=f"`{e!r}` holds the `{members.args[0]!r}`")


def _of_function(passage: Passage, e: Expr) -> Iterator[Fact]:
    if e.kind == "apply" and e.label == "MSE" and e.data == 1 and e.args[1].label != bare(e.args[1].label):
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


def _of_density(passage: Passage, e: Expr) -> Iterator[Fact]:
    yield from from_laws(passage, e)
    if e.data == 1 and e.args[1].data == ("=",) and e.args[1].args[1] == ZERO:
        other = (Expr("relation", (e.args[1].args[0], ONE), ("=",)), *e.given)
        for fact in (fact for fact in passage.definitions(key_of(e)) if fact.left.args[1:] == other):
            body = operation("add", ONE, Expr("neg", (fact.right,)))
            yield replace(fact, left=e, right=body, is_firm=False, note=f"`{target(e)!r}` is 0 or 1")
    for part in (part for part in parts_so_far(passage) if part.kind == "big" and not e.indices):
        is_logged = part.data[0] == "sum" and part.args[0].kind == "call" and part.args[0].data == ("log", 1)
        each = part.args[0].args[0] if is_logged else part.args[0]
        is_factor = is_density(each) and loosely(*each.arguments) == loosely(*e.arguments)
        is_factor = is_factor and bool(each.arguments[0].indices) and _letters(each.given) == _letters(e.given)
        if is_factor and (is_logged or part.data[0] == "prod" or part is passage.step.right):
            whole = call("exp", part) if is_logged else Expr("big", part.args, ("prod", part.data[1]))
            yield Fact(":=", e, whole, 1.0, note="the observations are independent")
    if e.data == 1 and target(e).kind == "name":
        yield from of_parts(passage, e)
        yield from by_bayes(passage, e, any(part.kind == "law" for part in passage.step.right.parts))
        yield from marginals(passage, e)


def _letters(given: tuple[Expr, ...]) -> set[str]:
    return {letter_of(stem) for stem in loosely(*given)}
