"""Ways to argue that a statistic has a law, or that two are independent."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from itertools import combinations

from derivations.explain import forms, linear_forms, matrix_forms
from derivations.explain.derivation import Step
from derivations.explain.forms import UNITY, assemble, meaning, over, split, times, transposed
from derivations.explain.linear_forms import around, quadratic_form, stated_law
from derivations.explain.rules import brackets
from derivations.explain.rules.table import TOTALS
from derivations.explain.setting import Setting
from derivations.explain.typesetting.lines import listed
from derivations.explain.writer import Stuck, Writer
from derivations.search import closed_form
from derivations.terms import SCALAR, Relation, Term, build, subterms
from derivations.terms.laws import noncentral_chi2
from derivations.terms.rewrite import substitute, summands


def ways(writer: Writer, claim: Relation) -> Iterator[Callable[[], list[Step]]]:
    statistic, law = claim[1:]
    yield from (partial(_restated, writer, claim, known) for known in _known_laws(writer.setting, claim))
    if claim.op == "perp":
        yield from (partial(_functions, writer, claim, found) for found in _known_independent(writer.setting, claim))
        yield partial(_independent, writer, claim, (False, False))
        yield from (
            partial(_independent, writer, claim, flags) for flags in ((True, False), (False, True), (True, True))
        )
    elif _is_stated(writer.setting, statistic, law):
        yield lambda: [writer.line(claim, "by assumption")]
    elif law.op in ("normal", "moments"):
        yield partial(_located, writer, claim)
    elif law.op in ("chi2", "noncentral_chi2"):
        pieces = summands(statistic)
        if pieces[1:] and all(linear_forms.independent(writer.setting, *pair) for pair in combinations(pieces, 2)):
            yield lambda: [writer.line(claim, "independent chi-squared variables add")]
        yield partial(_standardised, writer, claim)
        yield from (partial(_projected, writer, claim, z) for z in linear_forms.sources(writer.setting, statistic))
    elif law.op in ("student", "fisher", "noncentral_fisher"):
        if any(sub.op == "name" and sub.is_scalar and sub.args[0].op == "add" for sub in forms.visible(statistic)):
            yield partial(_in_sums_of_squares, writer, claim)
        yield partial(_student if law.op == "student" else _fisher, writer, claim)


def _is_stated(setting: Setting, statistic: Term, law: Term) -> bool:
    """Whether the givens state this law, of the symbol or of a name such as ε that only shifts it."""
    stated = stated_law(setting, setting.name_of(statistic) or statistic) if law.op in ("normal", "moments") else None
    return setting.context.laws.get(statistic) is law or stated == law.args


def _known_laws(setting: Setting, claim: Relation) -> Iterator[Relation]:
    """Earlier theorems that give this law to the same statistic, spelled in another way."""
    for known in (each.relation for each in setting.citations.results if each.relation.op == claim.op == "~"):
        if known.right.op == claim.right.op != "normal" and setting.agree(known.left, claim.left):
            alike = all(map(setting.agree, known.right.args, claim.right.args))
            yield from [known] * bool(alike and setting.citations.stating(known))


def _restated(writer: Writer, claim: Relation, known: Relation) -> list[Step]:
    plain = (forms.spelled_out(side.left) for side in (claim, known))
    if len(set(map(writer.setting.equal, plain))) == 1 and forms.size(known.left) < 8:
        return [writer.line(claim, known, lemmas=[known])]
    steps = writer.fact(Relation("=", claim.left, known.left), longest=8)
    return [*steps, writer.line(claim._replace(left=known.left), lemmas=[known])]


def _is_function(term: Term, of: Term, spare: set[Term]) -> bool:
    """Whether all that is random in a term comes through another (at any index), or is in the spare symbols."""
    if not term.random or term is of or term in spare or (term.op == of.op == "name" and term.data == of.data):
        return True
    return bool(term.args) and all(_is_function(arg, of, spare) for arg in term.args)


def _known_independent(setting: Setting, claim: Relation) -> Iterator[Relation]:
    """Earlier theorems that make u and v independent, where the sides are functions of those."""
    for known in reversed([each.relation for each in setting.citations.results if each.relation.op == "perp"]):
        own = linear_forms.leaves(known.left) | linear_forms.leaves(known.right)
        left, right = (linear_forms.leaves(side) - own for side in claim[1:])
        if left & right or not left | right <= setting.context.laws.keys():
            continue
        for u, v in (known[1:], known[:0:-1]):
            fits = _is_function(claim.left, u, left) and _is_function(claim.right, v, right)
            if fits and setting.citations.stating(known):
                yield known


def _functions(writer: Writer, claim: Relation, known: Relation) -> list[Step]:
    others = [*(linear_forms.leaves(claim.left) | linear_forms.leaves(claim.right)) - linear_forms.leaves(known.left)]
    also = (", and of the independent ", *listed(sorted(others, key=repr))) if others else ()
    return [writer.line(claim, "functions of the two sides of ", known, *also, lemmas=[known])]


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
    steps = writer.fact(Relation("=", build.mean(statistic), law.args[0]), "its mean", longest=5)
    steps += writer.fact(Relation("=", build.var(statistic), law.args[1]), "its variance", longest=5)
    why = (
        ("it is linear in the normal ", *listed([sub for sub in subterms(statistic) if sub.op == "random"]))
        if law.op == "normal"
        else ("these are its moments",)
    )
    return [*steps, writer.line(claim, *why)]


def _centred_normal(setting: Setting, u: Term, implied: Term) -> Relation:
    """The law of u, with its variance as the statistic implies it, if that is right."""
    spread = implied if setting.agree(implied, build.var(u)) else _moment(setting, build.var(u))
    return Relation("~", u, build.normal(forms.zero(u.shape), spread))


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
    middle = form[1] or forms.identity((u.shape[0], u.shape[0]))
    inverse = middle.args[0] if middle.op == "inv" else middle if form[1] is None else build.inv(middle)
    law = _centred_normal(setting, u, over(inverse, scale))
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
    if law.op == "noncentral_chi2":
        shift = Relation("=", times(scale, transposed(centre), matrix, centre), law.args[1])
        steps += (
            writer.fact(shift, "the non-centrality", longest=3)
            if setting.same(shift.left) != setting.same(shift.right)
            else []
        )
    elif not forms.is_zero(centre) and z in forms.chain_of(form):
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


def _rootless(term: Term) -> Term:
    """A square, with the roots in it undone."""
    product = split(term)
    return times(build.num(product.number), *(build.power(base, build.num(count)) for base, count in product.scalars))


def _student(writer: Writer, claim: Relation) -> list[Step]:
    setting, degrees = writer.setting, claim.right.args[0]
    above, below = _ratio(claim.left, 2)
    chi = _chi_squared(setting, below, degrees)
    roots = {s: meaning(s) for s in forms.visible(claim.left) if s.op == "name" and meaning(s).op == "sqrt"}
    twice = times(*[substitute(claim.left, roots)] * 2)
    normal = _centred_normal(setting, above, over(times(above, above, degrees), times(_rootless(twice), chi.left)))
    steps = [*writer.fact(normal, "a normal law", longest=1), *writer.fact(chi, "a chi-squared law", longest=1)]
    steps += writer.fact(Relation("perp", above, below), "independence", longest=1)
    why = "definition of the t law: the unknown scale cancels"
    return [*steps, writer.line(claim, why)]


def _fisher(writer: Writer, claim: Relation) -> list[Step]:
    parts, degrees = _ratio(claim.left, 1), claim.right.args
    laws = [_chi_squared(writer.setting, parts[1], degrees[1])]
    above = times(claim.left, degrees[0], over(laws[0].left, degrees[1]))
    laws.insert(0, Relation("~", above, noncentral_chi2(*degrees[::2]) if degrees[2:] else build.chi2(degrees[0])))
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
