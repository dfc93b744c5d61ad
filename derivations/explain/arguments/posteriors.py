"""Ways to argue a conditional law or a proportionality: Bayes's theorem, or joint normality."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from derivations.explain import expansion, forms, linear_forms
from derivations.explain.derivation import Step
from derivations.explain.rules import densities as rules
from derivations.explain.typesetting.lines import Words
from derivations.explain.writer import Stuck, Way, Writer
from derivations.terms import Relation, Term, build, conditioning, densities, mentions
from derivations.terms.rewrite import summands


def ways(writer: Writer, claim: Relation) -> Iterator[Way]:
    if claim.op == "propto":
        yield partial(_proportional, writer, claim.left.args[0], claim.right, claim.left.args[1:])
        return
    a, *conditions = claim.left.args
    if a in writer.setting.context.laws:
        yield partial(_bayes, writer, claim)
    if claim.right.op == "normal":
        moments = conditioning.mean(a, *conditions), conditioning.var(a, *conditions)
        equations = [Relation("=", *pair) for pair in zip(moments, claim.right.args, strict=True)]
        yield partial(writer.hence, claim, equations, "it is normal, given ", *conditions[:1])


def _kernel(writer: Writer, product: Term, variables: tuple[Term, ...]) -> Term:
    """A product of densities as one exponential, without the terms that are free of the variables."""
    setting, exponents = writer.setting, list[Term]()
    for base, count in forms.split(product).scalars:
        while base.op in ("implied", "density") and (found := rules.definitions(setting, base)):
            base = found.term
        exponents.append(forms.times(build.num(count), base.args[0] if base.op == "exp" else build.log(base)))
    pieces = expansion.monomials(forms.plus(*exponents), lambda t: t.is_scalar and not forms.is_word(t), depth=1)
    moving = [p for piece in pieces for p in summands(piece) if any(mentions(p, v) for v in variables)]
    *_, path = setting.walked(forms.plus(build.num(0), *moving), ((),))
    return build.exp(path.term)


def _proportional(writer: Writer, left: Term, right: Term, variables: tuple[Term, ...]) -> list[Step]:
    links: list[tuple[Term, Words]] = []
    if left.op == "implied" and left.args[0].op == "div":
        links.append((left.args[0].args[0], ("Bayes's theorem",)))
    written = _kernel(writer, links[0][0] if links else left, variables)
    links.append((written, ("write out the densities, and drop the factors free of ", variables[0])))
    normal = not any(part.op == "log" for part in forms.visible(written))
    links.append((right, ("complete the square in " if normal else "collect the terms in ", variables[0])))
    steps = []
    for after, words in links:
        line = densities.proportional(left, after, variables)
        if after is not left and (after is right or writer.setting.proof(line)):
            steps.append(writer.line(line, *words))
            left = after
    return steps


def _bayes(writer: Writer, claim: Relation) -> list[Step]:
    a, *conditions = claim.left.args
    if not any(a in writer.setting.context.sources(c) and a not in linear_forms.leaves(c) for c in conditions):
        raise Stuck
    posterior = densities.implied(writer.setting.context.laws, [a], conditions)
    with suppress(Stuck):
        steps = _proportional(writer, posterior, densities.density(a, claim.right), (a,))
        return [*steps, writer.line(claim, "a density is fixed by its shape")]
    joint = densities.logarithm(posterior.args[0].args[0])
    if (written := writer.setting.worked_out(joint)) in (None, joint):
        raise Stuck
    why = "Bayes's theorem: as a function of ", a, ", this is its log density"
    return writer.hence(claim, [Relation("=", joint, written)], *why)
