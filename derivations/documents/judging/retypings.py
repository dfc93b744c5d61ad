"""The slips that change a shape or a meaning, undone: each is an edit of a formula, which must then be read again."""

from __future__ import annotations

from collections.abc import Container, Iterator
from typing import NamedTuple

from derivations.documents.context import expressions as ex
from derivations.documents.context.expressions import Expr, Name, bare, hatted, is_greek, letter_of, named
from derivations.documents.context.facts import DATA, is_density, loosely
from derivations.documents.context.shapes import SCALARS
from derivations.documents.readings.densities import density


def _with_other_data(name: Name) -> Name | None:
    """The same summary of the other variable: S_xx for S_yy, or x̄ for ȳ."""
    other = str.maketrans("xyXY", "yxYX")
    if name.stem[:-1] == r"\bar " and name.stem[-1] in "xyXY":
        return name._replace(stem=name.stem.translate(other))
    is_summary = name.subscript and len(set(name.subscript)) == 1 and name.subscript[0] in tuple("xyXY")
    return name._replace(subscript=tuple(part.translate(other) for part in name.subscript)) if is_summary else None


def turned(e: Expr) -> Expr:
    return e.args[0] if e.kind == "transpose" else Expr("transpose", (e,))


class Doubts(NamedTuple):
    """What may be wrong with a step."""

    hats: Container[str] = ()  # the symbols that may have lost a hat, or gained one
    tildes: Container[str] = ()  # those that may have lost a tilde
    data: bool = False  # whether a summary of x may stand for that of y
    shapes: bool = False


def retypings(e: Expr, doubts: Doubts) -> Iterator[tuple[str, Expr]]:
    hats, tildes, is_misfit = doubts.hats, doubts.tildes, doubts.shapes
    if e.kind == "name" and e.data.stem:
        stem = e.data.stem
        if (other := _with_other_data(e.data)) and doubts.data:
            yield "data", named(other, e.bold)
        if stem in tildes:
            yield "hat", named(e.data._replace(stem=hatted(stem, r"\tilde")), e.bold)
        if bare(stem) in hats and is_greek(stem) and letter_of(stem) not in SCALARS:
            yield "hat", named(e.data._replace(stem=hatted(stem) if stem == bare(stem) else bare(stem)), e.bold)
    twice = {arg: None for k, arg in enumerate(e.args) if e.kind == "mul" and turned(arg) in e.args[:k]}
    for arg in twice:  # both ends of a quadratic form
        for kind, new in retypings(arg, doubts._replace(shapes=False)):
            yield kind, e.with_args(*({arg: new, turned(arg): turned(new)}.get(each, each) for each in e.args))
    if is_misfit and e.kind in ("name", "transpose", "add", "apply"):
        yield "shape", turned(e)
    if is_misfit and e.kind == "mul" and e.args[-2].kind == "transpose":
        yield "shape", Expr("mul", (*e.args[:-1], e.args[-2].args[0], e.args[-1]))
    if is_misfit and e.kind in ("inv", "transpose") and e.args[0].kind in ("mul", "name"):
        yield "shape", Expr("inv" if e.kind == "transpose" else "transpose", e.args)
    for symbol in dict.fromkeys(e.args) if is_misfit and e.kind == "mul" else ():
        if symbol.kind == "name" and (flipped := turned(symbol)) in e.args:
            yield "shape", e.with_args(*({symbol: flipped, flipped: symbol}.get(arg, arg) for arg in e.args))
    for k in range(len(e.args) - 1) if is_misfit and e.kind == "mul" else ():
        args = e.args
        yield "shape", Expr("mul", (*args[:k], args[k + 1], args[k], *args[k + 2 :]))
        if args[k].kind != "number":
            yield "shape", Expr("mul", (*args[:k], *map(turned, args[k : k + 2]), *args[k + 2 :]))
        if args[k + 1].kind == "inv":
            yield (
                "shape",
                ex.operation(
                    "mul", *args[:k], Expr("inv", (Expr("mul", (args[k], *args[k + 1].args)),)), *args[k + 2 :]
                ),
            )
        yield "shape", ex.operation("mul", *args[:k], *args[k + 1 :])
        if not k and args[0].kind == "name" and len(args) == 2:
            yield "shape", Expr("mul", (turned(args[0]), *args))
        if len(args) > 2 and not k:
            yield from (("shape", Expr("mul", args[j:] + args[:j])) for j in (1, -1))
    for k, arg in enumerate(e.args if e.kind != "transpose" or e.args[0].kind != "name" else ()):
        for kind, new in retypings(arg, doubts) if (e.kind, k) not in (("apply", 0), ("entry", 1)) else ():
            yield kind, e.with_args(*e.args[:k], new, *e.args[k + 1 :])


def throughout(e: Expr, is_misfit: bool) -> Iterator[tuple[str, Expr]]:
    """Slips that are made in several places at once: an inverse for each transpose, and both hats of a line lost."""
    for inverse in dict.fromkeys(part for part in e.parts if is_misfit and part.kind == "inv"):
        if e.parts.count(inverse) > 1:
            yield "shape", ex.rewritten(e, {inverse: turned(inverse.args[0])}.get)
    if {r"\beta_0", r"\beta_1"} <= e.labels:
        betas = (part for part in e.parts if part.kind == "name" and part.data.stem == r"\beta")
        yield "hat", ex.rewritten(e, {part: named(part.data._replace(stem=r"\hat\beta")) for part in betas}.get)


def other_densities(e: Expr, whole: Expr, is_factor: bool = False) -> Iterator[tuple[str, Expr]]:
    """Edits of a formula in densities, as Bayes' rule is: a symbol on the wrong side of a bar, or a lost factor."""
    found = [part for part in whole.parts if is_density(part)]
    points = list(dict.fromkeys(point for each in found for point in each.arguments))
    if is_density(e):
        (point, *others), given = e.arguments, e.given
        for k, condition in enumerate(given if not others else ()):
            yield "density", density((condition,), (*given[:k], point, *given[k + 1 :]))
            yield "density", density((condition,), (*given[:k], *given[k + 1 :]))
        for other in (other for other in points if other not in e.args):
            yield "density", density((other, *others), given)
            for k in range(len(given)):
                yield "density", density(e.arguments, (*given[:k], other, *given[k + 1 :]))
        data = tuple(x for x in whole.args[0].parts if x.kind == "name" and loosely(x) <= DATA and x not in e.args)
        if data and whole.has("opaque") and not given:
            yield "density", density(e.arguments, data[:1])
    if not is_factor and (is_density(e) or (e.kind == "mul" and any(map(is_density, e.args)))):
        unknowns = [x for each in found for x in each.args[1:] if x.kind != "relation" and any(map(is_greek, x.labels))]
        for prior in dict.fromkeys(density((x,)) for x in (*unknowns, *points)):
            yield "density", Expr("mul", (*(e.args if e.kind == "mul" else (e,)), prior))
    for k, arg in enumerate(e.args if not is_density(e) else ()):
        for kind, new in other_densities(arg, whole, e.kind == "mul"):
            yield kind, e.with_args(*e.args[:k], new, *e.args[k + 1 :])
