"""Ways to argue that a statistic has a law, or that two are independent."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import product

from derivations.explain import forms, linear_forms, matrix_forms, schemas
from derivations.explain.derivation import Step
from derivations.explain.forms import assemble, meaning, over, split, times, transposed
from derivations.explain.linear_forms import around, stated_law
from derivations.explain.patterns import widened, word
from derivations.explain.rewrite_paths import joined
from derivations.explain.rules import brackets
from derivations.explain.rules.table import TOTALS
from derivations.explain.setting import Setting
from derivations.explain.typesetting.lines import listed
from derivations.explain.writer import Stuck, Way, Writer
from derivations.search import closed_form
from derivations.terms import SCALAR, Relation, Term, build, subterms
from derivations.terms.rewrite import substitute

_PLANS = schemas.table("""
    z ~ X  if is_stated(z, X)                                 | by assumption
    z ~ normal(u, X)  if gaussian(z); mean(z) = u; var(z) = X | it is linear in the normal {sources(z)}
    z ~ moments(u, X)  if mean(z) = u; var(z) = X             | these are its moments
    a + b ~ chi2(k)  if independent(a, b)                     | independent chi-squared variables add
    a + b ~ noncentral_chi2(k, c)  if independent(a, b)       | independent chi-squared variables add
    a ~ X  if is_chi2(X); core(a) is b b; gaussian(b); b ~ standard(b, 1 / scale(a))  | the square of a standard normal
    a ~ X  if is_chi2(X); core(a) is u' M u; not u is b; fixed(M); gaussian(u); u ~ standard(u, inv(M) / scale(a))
                                                   | once whitened, a sum of {rows(u)} squared standard normals
    a + b ~ gamma(c, d)  if given a ~ gamma(j, d); given b ~ gamma(k, d)  | independent gamma variables of one rate add
    a + b ~ poisson(c)  if given a ~ poisson(j); given b ~ poisson(k)     | independent Poisson variables add
    B A B' ~ wishart(k, X)  if given A ~ wishart(k, S)  | {A} adds {k} independent outer products of normal vectors
    u' A u / c ~ chi2(k)  if given A ~ wishart(k, S)    | {A} adds {k} independent outer products of normal vectors
    a ~ student(k)  if b := above(a); c := below(a a); d := chi_squared(c, k); b ~ standard(b, b b k / (squared(a) d));
        d ~ chi2(k); b perp c                      | definition of the t law: the unknown scale cancels
    a ~ fisher(j, k)  if d := chi_squared(below(a), k); a j d / k ~ chi2(j); d ~ chi2(k); above(a) perp below(a)
                                                   | definition of the F law: each is divided by its degrees of freedom
    a ~ noncentral_fisher(j, k, c)
        if d := chi_squared(below(a), k); a j d / k ~ noncentral_chi2(j, c); d ~ chi2(k); above(a) perp below(a)
                                                   | definition of the F law: each is divided by its degrees of freedom
""")


def ways(writer: Writer, claim: Relation) -> Iterator[Way]:
    setting, (op, statistic, law) = writer.setting, claim
    if op == "perp":
        yield from (partial(_functions, writer, claim, found) for found in _known_independent(setting, claim))
        yield from (partial(_independent, writer, claim, flags[::-1]) for flags in product((False, True), repeat=2))
        return
    yield from (partial(_restated, writer, claim, known) for known in _known_laws(setting, claim))
    if law.op in ("student", "fisher", "noncentral_fisher"):  # what is written in ratios such as R² is first opened
        *_, path = setting.walked(statistic, TOTALS)
        if path.moves and any(a.is_scalar and meaning(a).op == "add" != a.op for a in forms.visible(statistic)):
            plain = brackets.tidied(setting, path.term)
            yield lambda: [*writer.fact(Relation("=", statistic, plain), 5), *writer.fact(Relation(op, plain, law), 6)]
    yield from writer.plans(claim, _PLANS)
    if is_chi2(setting, law):
        yield from (partial(_projected, writer, claim, z) for z in linear_forms.sources(setting, statistic))


# ---- The words of the table


@word
def is_stated(setting: Setting, statistic: Term, law: Term) -> bool:
    """Whether the givens state this law, of the symbol or of a name such as ε that only shifts it."""
    stated = stated_law(setting, setting.name_of(statistic) or statistic) if law.op in ("normal", "moments") else None
    return setting.context.laws.get(statistic) is law or stated == law.args


@word
def is_chi2(setting: Setting, law: Term) -> bool:
    return law.op in ("chi2", "noncentral_chi2")


@word
def sources(setting: Setting, statistic: Term) -> list[Term]:
    return [part for part in subterms(statistic) if part.op == "random"]


@word
def core(setting: Setting, statistic: Term) -> Term:
    return meaning(around(meaning(statistic))[1])


@word
def scale(setting: Setting, statistic: Term) -> Term:
    return around(meaning(statistic))[0]


@word
def standard(setting: Setting, u: Term, spread: Term) -> Term | None:
    """The centred normal law with this variance, unless the instance shows that u has another."""
    spread = widened(spread, (u.shape[0], u.shape[0]))
    return (
        build.normal(forms.zero(u.shape), spread) if setting.is_plausible(Relation("=", spread, build.var(u))) else None
    )


@word
def chi_squared(setting: Setting, part: Term, degrees: Term) -> Term | None:
    """A random factor, scaled to have the mean of a χ² law."""
    mean = setting.worked_out(build.mean(part))
    if mean is None or forms.size(mean) > 9:
        mean = min(filter(None, (mean, closed_form(setting.context, build.mean(part)))), key=forms.size, default=None)
    return mean and over(times(degrees, part), mean)


def _random_powers(statistic: Term, times: Fraction = Fraction(1)) -> Iterator[tuple[Term, Fraction]]:
    """Yield the random factors with their powers, looking inside roots and the names of ratios."""
    for base, count in split(statistic).scalars:
        inner, power = forms.as_power(meaning(base))
        if power.denominator == 2 or (base.op == "name" and sum(b.random for b, _ in split(inner).scalars) > 1):
            yield from _random_powers(inner, times * count * power)
        elif base.random:
            yield base, times * count


def _side(statistic: Term, sign: int) -> Term | None:
    powers: dict[Term, Fraction] = {}
    for base, power in _random_powers(statistic):
        powers[base] = powers.get(base, 0) + sign * power
    kept = [(base, int(power)) for base, power in powers.items() if power >= 1]
    return assemble(Fraction(1), kept, (), SCALAR) if kept else None


@word
def above(setting: Setting, statistic: Term) -> Term | None:
    return _side(statistic, 1)


@word
def below(setting: Setting, statistic: Term) -> Term | None:
    return _side(statistic, -1)


@word
def squared(setting: Setting, statistic: Term) -> Term:
    """The square, with the roots in it undone."""
    roots = {s: meaning(s) for s in forms.visible(statistic) if s.op == "name" and meaning(s).op == "sqrt"}
    return times(times(*[substitute(statistic, roots)] * 2))


# ---- What earlier theorems give


def _known_laws(setting: Setting, claim: Relation) -> Iterator[Relation]:
    """Earlier theorems that give this law to the same statistic, spelled in another way."""
    for known in (each.relation for each in setting.citations.results if each.relation.op == "~"):
        if known.right.op == claim.right.op != "normal" and setting.agree(known.left, claim.left):
            alike = all(map(setting.agree, known.right.args, claim.right.args))
            yield from [known] * bool(alike and setting.citations.stating(known))


def _restated(writer: Writer, claim: Relation, known: Relation) -> list[Step]:
    plain = (forms.spelled_out(side.left) for side in (claim, known))
    if len(set(map(writer.setting.equal, plain))) == 1 and forms.size(known.left) < 8:
        return [writer.line(claim, known, lemmas=[known])]
    steps = writer.fact(Relation("=", claim.left, known.left), 8)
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


# ---- Forms in a normal vector


def _as_form(setting: Setting, statistic: Term, z: Term) -> tuple[Term, Term]:
    """The A and the expression zᵀAz, with z centred if need be, that a statistic comes to."""
    try:
        matrix = setting.simplest(linear_forms.curvature(setting, statistic, z))
    except matrix_forms.NoMatrixForm:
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
    p, pairs = setting.simplest(times(scale, matrix, spread)), [(core, form)]
    if not setting.agree(build.mul(p, p), p):
        raise Stuck
    if law.op == "noncentral_chi2":
        pairs.append((times(scale, transposed(centre), matrix, centre), law.args[1]))
    elif z in forms.chain_of(form):
        pairs.append((times(matrix, centre), forms.zero(z.shape)))
    premises = [Relation("=", *pair) for pair in (*pairs, (build.mul(p, p), p), (build.trace(p), law.args[0]))]
    if split(spread).chain:
        why = "the matrix of the form, times ", build.var(z), ", is idempotent of this rank"
        return writer.hence(claim, premises, *why)
    return writer.hence(claim, premises, "a projection of this rank, in the normal ", z)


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


def _independent(writer: Writer, claim: Relation, as_forms: tuple[bool, ...]) -> list[Step]:
    """The sides are functions of uncorrelated normal vectors. A side that is taken as a form zᵀAz is one of Az."""
    setting, premises, sides = writer.setting, list[Relation](), list[list[Term]]()
    if not ({*subterms(claim.left)} & {*subterms(claim.right)} & setting.context.laws.keys()):
        return [writer.line(claim, "they are made of independent symbols")]
    for side, as_form in zip(claim[1:], as_forms, strict=True):
        if as_form:
            z = next((z for z in linear_forms.sources(setting, side) if z.op == "random"), side)
            matrix, form = _as_form(setting, around(side)[1], z)
            z = next((part for part in forms.visible(form) if part.op == "add" and z in part.args), z)
            premises.append(Relation("=", around(side)[1], form))
        sides.append([times(*split(matrix).chain, z)] if as_form else _carriers(setting, side))
    zeros = [Relation("=", c := build.cov(u, v), forms.zero(c.shape)) for u, v in product(*sides)]
    if not all(setting.agree(*zero[1:]) for zero in zeros):
        raise Stuck
    pair = claim if zeros[1:] else Relation("perp", *zeros[0].left.args)
    steps = writer.hence(
        pair, premises + zeros, "functions of vectors that are " * bool(zeros[1:]) + "jointly normal and uncorrelated"
    )
    told = (
        (a, " is a function of ", *listed(found)) for a, found in zip(claim[1:], sides, strict=True) if found != [a]
    )
    why = joined(told) if sum(map(forms.size, claim[1:])) < 14 else ("functions of independent vectors",)
    return steps if pair == claim else [*steps, writer.line(claim, *why)]
