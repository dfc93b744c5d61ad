"""Means, variances and covariances."""

from collections.abc import Sequence
from itertools import combinations, permutations

from derivations.explain import forms, linear_forms
from derivations.explain.forms import MOMENTS, UNITY, meaning, over, plus, split, times, transposed
from derivations.explain.linear_forms import affine, around, independent, stated_law
from derivations.explain.patterns import constructor, word
from derivations.explain.rules import brackets, names, results, sums
from derivations.explain.rules.entries import entries, entry_in_scalars
from derivations.explain.rules.rule import Rewrite, Rule, because, combined, identities, rule
from derivations.explain.setting import Setting
from derivations.terms import Relation, Term, build, conditions
from derivations.terms.rewrite import as_dim, fresh_index, substitute, unfolded, with_args

_A, _B, _Z, _W = build.sym("A", "m", "n"), build.sym("B", "m", "n"), build.random("z", "n"), build.random("w", "n")
VARIANCE_RULE = Relation("=", build.var(build.mul(_A, _Z)), build.mul(_A, build.var(_Z), build.transpose(_A)))
COVARIANCE_RULE = Relation(
    "=", build.cov(build.mul(_A, _Z), build.mul(_B, _W)), build.mul(_A, build.cov(_Z, _W), build.transpose(_B))
)
_cov = constructor("cov")


@word
def has_variance(setting: Setting, term: Term) -> bool:
    """Whether the givens state the variance of each random symbol in it, so that a variance is progress."""
    stated = (h.left.args[0] for h in setting.context.hypotheses if h.left.op in ("var", "var_given"))
    visible = (part for part in forms.visible(term) if part.random and part.op in ("random", "name"))
    known = set(setting.context.laws).union(*map(linear_forms.leaves, stated))
    return term.random and all(linear_forms.leaves(part) & known for part in visible)


def _mean(a: Term) -> Term:
    """The mean of a row is written as that of a column."""
    return transposed(build.mean(transposed(a))) if forms.is_column(transposed(a)) else build.mean(a)


def _linear_mean(a: Term, in_sums: bool) -> Term:
    if not a.random:
        return a
    if a.op == "add":
        return plus(*(_linear_mean(arg, in_sums) for arg in a.args))
    if a.op in ("transpose", "trace", "part", "block", "sum", "vec") or (a.op == "entry" and not in_sums):
        return with_args(a, [_linear_mean(arg, in_sums) for arg in a.args])
    left, core, right = around(a)
    if left is right is UNITY:
        return forms.through_words(a, lambda part: part.random, _mean) or _mean(a)
    return times(left, _linear_mean(core, in_sums), right)


@rule(*MOMENTS)
def linearity(setting: Setting, term: Term) -> Rewrite | None:
    if not all(arg.random for arg in term.args):
        return because(term.args[0] if term.op == "mean" else forms.zero(term.shape), "it is not random")
    if term.op == "mean":
        inner = term.args[0]
        quadratic = (
            inner.op == "sum"
            and not linear_forms.binary_entry(setting, inner.args[1])
            and not setting.in_sums
            and not linear_forms.is_linear(setting, inner.args[1])
        )
        if quadratic and (found := sums.as_matrices(setting, inner)):
            return found._replace(term=build.mean(found.term))
        return because(_linear_mean(inner, setting.in_sums), "linearity of expectation")
    u, v = term.args[0], term.args[-1]
    first, second = affine(u), affine(v)
    if term.op == "var" and len(first) > 1:
        return _variance_of_sum(setting, u)
    pieces = [times(a, _cov(z, w), setting.flipped(b)) for z, a in first.items() for w, b in second.items()]
    if all(left is UNITY for left in (*first.values(), *second.values())) and len(pieces) == 1:
        return because(
            pieces[0],
            "a variance is a covariance with itself"
            if u is v and term.op == "cov"
            else "a constant shift changes nothing",
        )
    if all(left.is_scalar for left in (*first.values(), *second.values())) or len(pieces) > 1:
        return because(plus(*pieces), "constants come out squared" if term.op == "var" else "covariance is bilinear")
    return because(pieces[0], VARIANCE_RULE if term.op == "var" else COVARIANCE_RULE)


@word
def is_whole(setting: Setting, u: Term) -> bool:
    """Whether no rule would take a constant out of it, or open it."""
    return list(affine(u)) == [u] and not (u.op == "name" and u.is_scalar)


of_entries = identities("""
    var(entry(u, i)) = entry(var(u), i, i)                       | an entry of the covariance matrix
    cov(entry(u, i), entry(v, j)) = entry(cov(u, v), i, j)       | an entry of the covariance matrix
    cov(entry(u, i), v) = row(cov(u, v), i)  if is_whole(v)      | a row of the covariance matrix
    cov(a, entry(v, j)) = entry(cov(v, a), j)  if is_whole(a)    | an entry of the covariance
    cov(u, entry(v, j)) = column(cov(u, v), j)  if is_whole(u)   | a column of the covariance matrix
""")


@rule("var", "cov")
def of_sums(setting: Setting, term: Term) -> Rewrite | None:
    """The covariance of a sum with anything. The instance tells whether terms with different indices are correlated."""
    u, v = sorted((term.args[0], term.args[-1]), key=lambda side: side.op != "sum")
    if u.op != "sum" or not (term.is_scalar or u is v):
        return None
    i, body = u.args
    if v.op == "sum" and v.args[0].args == i.args and forms.same_range(i, v.args[0]):
        matched = build.sum(i, _cov(body, other := substitute(v.args[1], {v.args[0]: i})))
        for test in (body.args[0], other.args[0]) if body.op == other.op == "cases" else ():
            shared = conditions.cases(test, _cov(body.args[1], other.args[1]), build.num(0))
            matched = build.sum(i, shared) if setting.agree(term, build.sum(i, shared)) else matched
        if setting.agree(term, matched):
            return because(matched, "terms with different ", i, " are uncorrelated")
    for j in (
        j for j in sorted(v.indices, key=repr) if forms.same_range(i, j) and (setting.in_sums or body.op == "cases")
    ):
        if setting.agree(term, matched := _cov(substitute(body.args[1] if body.op == "cases" else body, {i: j}), v)):
            return because(matched, "only one term of the sum is correlated with ", v)
    if not setting.in_sums:
        return None
    k = fresh_index(i, term) if any(j.data[0] == i.data[0] for j in v.indices) or v.op == "sum" else i
    return because(build.sum(k, build.cov(substitute(body, {i: k}), v)), "covariance is bilinear")


def _variance_of_sum(setting: Setting, u: Term) -> Rewrite:
    parts = list(affine(u).items())
    pieces = [times(a, build.var(z), setting.flipped(a)) for z, a in parts]
    for (z, a), (w, b) in (combinations if u.is_scalar else permutations)(parts, 2):
        if not independent(setting, z, w):
            pieces.append(times(build.num(1 + u.is_scalar), a, build.cov(z, w), setting.flipped(b)))
    apart = len(pieces) == len(parts)
    return because(plus(*pieces), "variances of independent terms add" if apart else "variance of a sum")


def _law(setting: Setting, term: Term) -> tuple[Term, Term] | None:
    """The stated mean and variance of a symbol or, with sums, of one of its entries."""
    if not (setting.in_sums and term.op == "entry" and len(term.args) == 2):
        return stated_law(setting, term)
    if (law := stated_law(setting, term.args[0])) is None:
        return None
    i, spread = term.args[1], build.entry(law[1], term.args[1], term.args[1])
    found = entries(setting, spread)
    return entry_in_scalars(setting, law[0], i), found.term if found else spread


@rule(*MOMENTS)
def assumptions(setting: Setting, term: Term) -> Rewrite | None:
    if term.op == "cov" and independent(setting, *term.args):
        return because(forms.zero(term.shape), "by independence")
    if term.op == "cov" and all(laws := [stated_law(setting, arg) for arg in term.args]) and laws[0]:
        return because(laws[0][1], "by assumption, ", Relation("=", term, laws[0][1]))
    apart = setting.conditions and term.is_scalar and term.args[0].indices.isdisjoint(term.args[-1].indices)
    if term.op == "cov" and apart and all(arg.indices for arg in term.args) and setting.agree(term, build.num(0)):
        return because(build.num(0), "they use different observations")
    if term.op in ("mean", "var") and (law := _law(setting, term.args[0])):
        value = law[term.op == "var"]
        return (
            because(value, "by assumption, ", Relation("=", term, value))
            if forms.size(value) < 6
            else because(value, "by assumption")
        )
    return None


quadratics = identities("""
    mean(u' u) = trace(var(u)) + norm(mean(u))^2  if not u is a; has_variance(u)  | mean of a quadratic form
    mean(a a) = var(a) + mean(a)^2  if has_variance(a)                   | variance plus squared mean
    mean(b a) = cov(a, b) + mean(a) mean(b)  if single(b); has_variance(a); has_variance(b)
                                                   | definition of the covariance
    mean(u' M v) = trace(M cov(v, u)) + mean(u)' M mean(v)  if fixed(M); has_variance(u); has_variance(v)
                                                   | mean of a quadratic form
    mean(u v') = cov(u, v) + mean(u) mean(v)'  if has_variance(u); has_variance(v)  | definition of the covariance
    var(u' M u) = 2 trace(M var(u) M var(u)) + 4 mean(u)' M var(u) M mean(u)  if gaussian(u); fixed(M); symmetric(M)
                                                   | variance of a quadratic form in a normal vector
    cov(u' M u, v' N v) = 2 trace(M cov(u, v) N cov(v, u)) + 4 mean(u)' M cov(u, v) N mean(v)
        if gaussian(u, v); fixed(M, N); symmetric(M); symmetric(N)  | covariance of quadratic forms in a normal vector
    cov(u, v' M v) = 2 cov(u, v) M mean(v)  if gaussian(u, v); fixed(M); symmetric(M)
                                                   | covariance of a linear and a quadratic form in a normal vector
    cov(v' M v, u) = 2 mean(v)' M cov(v, u)  if gaussian(u, v); fixed(M); symmetric(M)
                                                   | covariance of a linear and a quadratic form in a normal vector
""")


@rule("mean", "var")
def of_chi_squared(setting: Setting, term: Term) -> Rewrite | None:
    """The variance and the whole powers of a statistic that is known to be a multiple of a χ² variable."""
    product = split(term.args[0])
    if len(product.scalars) != 1 or product.number != 1 or product.chain:
        return None
    statistic, power = product.scalars[0]
    for known in (each.relation for each in setting.citations.results if each.relation.right.op == "chi2"):
        scale, d = over(statistic, known.left), known.right.args[0]
        if scale.random or not setting.citations.stating(known) or not setting.proof(known):
            continue
        if term.op == "var" and power == 1:
            return because(times(build.num(2), d, scale, scale), "variance of ", known, lemmas=[known])
        if term.op == "mean" and power != 1 and abs(power) < 5 and as_dim(d):
            shifted = (as_dim(plus(d, build.num(2 * k))) for k in (range(power) if power > 0 else range(power, 0)))
            factors = times(*(build.size(dim) for dim in shifted if dim is not None))
            moment = factors if power > 0 else over(UNITY, factors)
            return because(times(build.power(scale, build.num(power)), moment), "moments of ", known, lemmas=[known])
    return None


@rule("mean")
def of_two_values(setting: Setting, term: Term) -> Rewrite | None:
    """A function of one Bernoulli response has two values."""
    inner = term.args[0]
    if (response := linear_forms.binary_entry(setting, inner)) is None or linear_forms.is_linear(setting, inner):
        return None
    chance = entry_in_scalars(setting, setting.context.laws[response.args[0]].args[0], response.args[1])
    one, nought = (forms.replaced(inner, response, build.num(value)) for value in (1, 0))
    return because(plus(times(chance, one), times(build.sub(UNITY, chance), nought)), response, " is 1 or 0")


@rule("entry")
def _as_product(setting: Setting, term: Term) -> Rewrite | None:
    a, i = term.args[:2]
    whole = a.op == "random" and forms.is_column(a)
    return because(times(forms.picking(a.shape[0], i), a), "write the entry as a product") if whole else None


@rule(*MOMENTS)
def by_shorter_form(setting: Setting, term: Term) -> Rewrite | None:
    """A theorem may give a statistic that is written at length a shorter form."""
    inner = term.args[0]
    for found in (
        results.uses(setting, inner, lambda equation: equation.lemma is not None)
        if inner.op == "add" and not setting.in_sums
        else ()
    ):
        if forms.size(found.term) < forms.size(inner) + 2 and len(affine(found.term)) < len(affine(inner)):
            return found.within(term, inner)
    return None


@rule("var", "cov")
def untangle(setting: Setting, term: Term) -> Rewrite | None:
    """A sum of statistics of the same data is one matrix times the data."""
    for cores in (list(affine(arg)) for arg in term.args):
        tangled = any(not independent(setting, *pair) for pair in combinations(cores, 2))
        if tangled and not setting.in_sums and not all(unfolded(core).op == "entry" for core in cores):
            bracketed = any(core.op == "add" for core in cores) and _inside(setting, term, (brackets.expand,))
            return bracketed or opened(setting, term)
    return None


def _inside(setting: Setting, term: Term, rules: Sequence[Rule]) -> Rewrite | None:
    """Rewrite what a moment is of. Only what is not linear is multiplied out."""
    linear = all(linear_forms.is_linear(setting, arg) for arg in term.args)
    for each in (*rules, *[brackets.expand] * (not linear)):
        if hits := {arg: found for arg in term.args if (found := each.everywhere(setting, arg))}:
            return combined(with_args(term, [hits[a].term if a in hits else a for a in term.args]), [*hits.values()])
    return None


@rule(*MOMENTS)
def opened(setting: Setting, term: Term) -> Rewrite | None:
    """Look inside the names and the sums of a moment that no rule fits."""
    if setting.in_sums:
        return _in_the_observations(setting, term)
    inner = term.args[0]
    for found in results.uses(setting, inner, lambda equation: equation.use == "formula"):
        if forms.is_word(found.term) and "sum" in forms.ops(meaning(inner)):  # a sum of squares, as a quadratic form
            return found.within(term, inner)
    parts = forms.visible(meaning(inner)) if inner.op == "name" and meaning(inner).op != "part" else ()
    direct = parts and (len(affine(parts[0])) == 1 or sum(a.random and a.op in forms.LETTERS for a in parts) == 1)
    if len(term.args) == 1 and (direct or (inner.op == "name" and term.op == "mean")):
        return because(with_args(term, [meaning(inner)]), "definition of ", inner)
    return _inside(setting, term, (names.in_the_data, sums.as_matrices, *[_as_product] * (term.op != "mean")))


def _in_the_observations(setting: Setting, term: Term) -> Rewrite | None:
    """Open the latest statistic in a moment, by the formula or the definition that is nearest to the data."""
    statistics = (p for arg in term.args for p in forms.visible(arg) if p.random and p.op in ("name", "entry"))
    for part in sorted(statistics, key=lambda part: -part.depth):
        ways = [*results.uses(setting, part, lambda equation: equation.use == "formula")]
        ways += [names.opened(setting, part, [part])] if names.definition(setting, part) else []
        if ways := [way for way in ways if forms.in_scalars(way.term) and part.is_scalar and not _law(setting, part)]:
            best = min(ways, key=lambda way: _distance(setting, way.term))
            return best._replace(term=forms.untangled(best.within(term, part).term))
    return _inside(setting, term, ())


def _distance(setting: Setting, formula: Term) -> tuple[bool, int, float]:
    statistics = [part for part in forms.visible(formula) if part.op == "name" and part.random]
    quadratic_sum = "sum" in forms.ops(formula) and not linear_forms.is_linear(setting, formula)
    return quadratic_sum, len(statistics), forms.size(formula)
