"""Ways to argue that a statistic has a law, or that two are independent."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial

from derivations.explain import forms, linear_forms, matrix_forms
from derivations.explain.derivation import Step
from derivations.explain.forms import (
    UNITY,
    assemble,
    meaning,
    over,
    split,
    times,
    transposed,
)
from derivations.explain.linear_forms import around, quadratic_form, stated_law
from derivations.explain.rules import brackets
from derivations.explain.rules.table import TOTALS
from derivations.explain.setting import Setting
from derivations.explain.typesetting.lines import listed
from derivations.explain.writer import Stuck, Writer
from derivations.search import closed_form
from derivations.terms import SCALAR, Relation, Term, build, subterms


def ways(writer: Writer, claim: Relation) -> Iterator[Callable[[], list[Step]]]:
    statistic, law = claim[1:]
    if claim.op == "perp":
        yield partial(_independent, writer, claim, (False, False))
        yield from (
            partial(_independent, writer, claim, flags) for flags in ((True, False), (False, True), (True, True))
        )
    elif writer.setting.context.laws.get(statistic) is law:
        yield lambda: [writer.line(claim, "by assumption")]
    elif law.op in ("normal", "moments"):
        yield partial(_located, writer, claim)
    elif law.op == "chi2":
        yield partial(_standardised, writer, claim)
        yield from (partial(_projected, writer, claim, z) for z in linear_forms.sources(writer.setting, statistic))
    elif law.op in ("student", "fisher"):
        if any(sub.op == "name" and sub.is_scalar and sub.args[0].op == "add" for sub in forms.visible(statistic)):
            yield partial(_in_sums_of_squares, writer, claim)
        yield partial(_student if law.op == "student" else _fisher, writer, claim)


def _moment(setting: Setting, term: Term) -> Term:
    value = setting.worked_out(term)
    if value is None or (term.is_scalar and forms.size(value) > 9):
        value = min(filter(None, (value, closed_form(setting.context, term))), key=forms.size, default=None)
    if value is None:
        raise Stuck
    return value


def _located(writer: Writer, claim: Relation) -> list[Step]:
    statistic, law = claim[1:]
    if law.op == "normal" and not linear_forms.is_normal(writer.setting, statistic):
        raise Stuck
    longest = 4 if len(writer.setting.goals) == 1 else 2
    steps = writer.fact(Relation("=", build.mean(statistic), law.args[0]), "its mean", longest=longest)
    steps += writer.fact(Relation("=", build.var(statistic), law.args[1]), "its variance", longest=longest)
    why = (
        ("it is linear in the normal ", *listed([sub for sub in subterms(statistic) if sub.op == "random"]))
        if law.op == "normal"
        else ("these are its moments",)
    )
    return [*steps, writer.line(claim, *why)]


def _centred_normal(setting: Setting, u: Term) -> Relation:
    return Relation("~", u, build.normal(forms.zero(u.shape), _moment(setting, build.var(u))))


def _standardised(writer: Writer, claim: Relation) -> list[Step]:
    """uᵀ Var(u)⁻¹ u, for a normal u of mean zero."""
    setting, statistic = writer.setting, claim.left
    while statistic.op == "name":
        statistic = meaning(statistic)
    scale, core, _ = around(statistic)
    form = quadratic_form(meaning(core) if core.op == "name" else core)
    if form is None or form[0] is not form[2] or not linear_forms.is_normal(setting, u := form[0]):
        raise Stuck
    if not setting.agree(times(scale, form[1] or UNITY, build.var(u)), forms.identity((u.shape[0], u.shape[0]))):
        raise Stuck
    law = _centred_normal(setting, u)
    whitened = (
        ("the square of a standard normal",)
        if u.is_scalar
        else ("once whitened, a sum of ", build.size(u.shape[0]), " squared standard normals")
    )
    return [*writer.fact(law, "a normal law", longest=5), writer.line(claim, *whitened)]


def _as_form(setting: Setting, statistic: Term, z: Term) -> tuple[Term, Term]:
    """The A and the expression zᵀAz, with z centred if need be, that a statistic comes to."""
    try:
        matrix = setting.simplest(linear_forms.curvature(setting, statistic, z))
    except (linear_forms.NotLinear, matrix_forms.NoMatrixForm):
        raise Stuck from None
    for v in (z, forms.difference(z, (stated_law(setting, z) or [z])[0])):
        if setting.agree(form := times(transposed(v), matrix, v), statistic):
            return matrix, form
    raise Stuck


def _projected(writer: Writer, claim: Relation, z: Term) -> list[Step]:
    """zᵀAz, where A Var(z) is idempotent."""
    setting, (statistic, law) = writer.setting, claim[1:]
    scale, core, _ = around(statistic)
    matrix, form = _as_form(setting, core, z)
    centre, spread = stated_law(setting, z) or (z, z)
    steps = (
        []
        if setting.same(form) == setting.same(core)
        else writer.fact(Relation("=", core, form), "a quadratic form", longest=4)
    )
    if not forms.is_zero(centre) and z in forms.chain_of(form):
        steps += writer.fact(Relation("=", times(matrix, centre), forms.zero(z.shape)), "it is central")
    p = setting.simplest(times(scale, matrix, spread))
    if not setting.agree(build.mul(p, p), p):
        raise Stuck
    steps += writer.fact(Relation("=", build.mul(p, p), p), "idempotent")
    degrees = Relation("=", build.trace(p), law.args[0])
    steps += writer.fact(degrees, "its rank", longest=3)
    if split(spread).chain:
        return [
            *steps,
            writer.line(claim, "the matrix of the form, times ", build.var(z), ", is idempotent of this rank"),
        ]
    return [*steps, writer.line(claim, "a projection of this rank, in the normal ", z)]


def _chi_squared(setting: Setting, part: Term, degrees: Term) -> Relation:
    """A random factor, scaled to have the mean of a χ² law."""
    mean = _moment(setting, build.mean(part))
    return Relation("~", over(times(degrees, part), mean), build.chi2(degrees))


def _random_powers(statistic: Term) -> dict[Term, Fraction]:
    powers: dict[Term, Fraction] = {}
    for base, count in split(statistic).scalars:
        inner = meaning(base) if base.op == "name" else base
        root = inner.op == "sqrt" or (forms.exponent(inner) or 1).denominator == 2
        if base.random and (root or (base.op == "name" and sum(b.random for b, _ in split(inner).scalars) > 1)):
            times_ = count * (forms.exponent(inner) or forms.HALF) if root else Fraction(count)
            for factor, power in _random_powers(inner.args[0] if root else inner).items():
                powers[factor] = powers.get(factor, Fraction(0)) + power * times_
        elif base.random:
            powers[base] = powers.get(base, Fraction(0)) + count
    return {base: power for base, power in powers.items() if power}


def _ratio(statistic: Term, below: int) -> tuple[Term, Term]:
    """The random factors above the line, and those below it raised to this power."""
    powers = _random_powers(statistic)
    sides = [[(base, power * scale) for base, power in powers.items() if power * scale > 0] for scale in (1, -below)]
    if not all(sides) or any(power.denominator != 1 for side in sides for _, power in side):
        raise Stuck
    above, under = (assemble(Fraction(1), [(base, int(power)) for base, power in side], (), SCALAR) for side in sides)
    return above, under


def _regrouped(writer: Writer, claim: Relation, ratio: Term, name: str) -> list[Step]:
    why = f"definition of the {name} law"
    if writer.setting.same(ratio) == writer.setting.same(claim.left) and forms.size(ratio) == forms.size(claim.left):
        return [writer.line(claim, why)]
    if not writer.setting.proof(same := Relation("=", claim.left, ratio)):
        return [writer.line(claim, why)]
    return [writer.line(same, "regroup"), writer.line(Relation("~", ratio, claim.right), why)]


def _student(writer: Writer, claim: Relation) -> list[Step]:
    setting, degrees = writer.setting, claim.right.args[0]
    above, below = _ratio(claim.left, 2)
    normal, chi = _centred_normal(setting, above), _chi_squared(setting, below, degrees)
    steps = [*writer.fact(normal, "a normal law", longest=1), *writer.fact(chi, "a chi-squared law", longest=1)]
    steps += writer.fact(Relation("perp", above, below), "independence", longest=1)
    ratio = build.div(build.div(above, build.sqrt(normal.right.args[1])), build.sqrt(build.div(chi.left, degrees)))
    return steps + _regrouped(writer, claim, ratio, "t")


def _fisher(writer: Writer, claim: Relation) -> list[Step]:
    parts, degrees = _ratio(claim.left, 1), claim.right.args
    laws = [_chi_squared(writer.setting, *pair) for pair in zip(parts, degrees, strict=True)]
    steps = [step for law in laws for step in writer.fact(law, "a chi-squared law", longest=1)]
    steps += writer.fact(Relation("perp", *parts), "independence", longest=1)
    return [*steps, writer.line(claim, "definition of the F law: each is divided by its degrees of freedom")]


def _carriers(setting: Setting, term: Term) -> list[Term]:
    """The normal vectors of which a statistic is a function."""
    if not term.random:
        return []
    if term.op == "transpose" or not linear_forms.is_normal(setting, term):
        if found := matrix_forms.of_sum(term, setting.same):
            return _carriers(setting, found)
        if not term.args:
            raise Stuck
        parts = term.args[:1] if term.op == "name" else term.args
        return list(dict.fromkeys(carrier for part in parts for carrier in _carriers(setting, part)))
    return [term]


def _independent(writer: Writer, claim: Relation, as_forms: tuple[bool, bool]) -> list[Step]:
    setting, steps, sides = writer.setting, [], []
    if not ({*subterms(claim.left)} & {*subterms(claim.right)} & setting.context.laws.keys()):
        return [writer.line(claim, "they are made of independent symbols")]
    forms_needed = []
    for side, as_form in zip(claim[1:], as_forms, strict=True):
        if not as_form:
            sides.append(_carriers(setting, side))
            continue
        core = around(side)[1]
        z = next((z for z in linear_forms.sources(setting, side) if z.op == "random"), side)
        matrix, form = _as_form(setting, core, z)
        z = next((part for part in forms.visible(form) if part.op == "add" and z in part.args), z)
        forms_needed.append(Relation("=", core, form))
        sides.append([times(*split(matrix).chain, z)])
    zeros = [Relation("=", c := build.cov(u, v), forms.zero(c.shape)) for u in sides[0] for v in sides[1]]
    if not all(setting.agree(*zero[1:]) for zero in zeros):
        raise Stuck
    for relation in (r for r in forms_needed if setting.same(r.left) != setting.same(r.right)):
        steps += writer.fact(relation, "a quadratic form")
    for zero in zeros:
        steps += writer.fact(zero, "uncorrelated", longest=6 if len(zeros) == 1 else 2)
    if len(zeros) == 1:
        pair = Relation("perp", *zeros[0].left.args)
        steps.append(writer.line(pair, "jointly normal and uncorrelated"))
        if pair == claim:
            return steps
    functions = [
        (side, " is a function of ", *listed(found), "; ")
        for side, found in zip(claim[1:], sides, strict=True)
        if found != [side]
    ]
    why = (
        [word for words in functions for word in words][:-1]
        if sum(map(forms.size, claim[1:])) < 14
        else ["functions of independent vectors"]
    )
    return [*steps, writer.line(claim, *why, *["; jointly normal and uncorrelated"] * (len(zeros) != 1))]


def _in_sums_of_squares(writer: Writer, claim: Relation) -> list[Step]:
    """A statistic that is written in ratios such as R² is first written in what they are made of."""
    *_, path = writer.setting.walked(claim.left, TOTALS)
    plain = brackets.tidied(writer.setting, path.term)
    if not path.moves:
        raise Stuck
    return [
        *writer.fact(Relation("=", claim.left, plain), longest=5),
        *writer.fact(claim._replace(left=plain), longest=6),
    ]
