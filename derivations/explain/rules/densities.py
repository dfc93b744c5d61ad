"""Densities and posteriors, and the moments of named laws."""

from derivations.explain import forms, linear_forms
from derivations.explain.forms import difference, plus, times
from derivations.explain.patterns import word
from derivations.explain.rules.calculus import tidy
from derivations.explain.rules.rule import Rewrite, because, identities, rule
from derivations.explain.setting import Setting
from derivations.kernel.calculus import simpler
from derivations.search import closed_form
from derivations.terms import Relation, Term, build, conditioning
from derivations.terms.rewrite import summands, with_args

_DEFINITIONS = {
    "implied": "the laws that are given",
    "density": "write out the density",
    "log_density": "write out the log density",
    "kl": "definition of the divergence",
}


@rule(*_DEFINITIONS, reversible=True)
def definitions(setting: Setting, term: Term) -> Rewrite | None:
    """The kernel's own definition of an operation, a step at a time."""
    if term.op == "implied" and term.data == 1 and term.args[0].op == "density" and term.args[0].args[1].op == "normal":
        a, *conditions = term.args[1:]
        if term.args[0].args[1] is not setting.context.laws.get(a):
            law = build.normal(conditioning.mean(a, *conditions), conditioning.var(a, *conditions))
            return because(with_args(term.args[0], (a, law)), "it is linear in normal vectors")
    found = simpler(term, setting.context)
    if found and term.op == "density":
        found = (exponent := simpler(found.args[0], setting.context)) and build.exp(exponent)
    return because(tidy(setting, found), _DEFINITIONS[term.op]) if found else None


@word
def jointly_normal(setting: Setting, term: Term) -> bool:
    laws = (setting.context.laws.get(symbol) for symbol in setting.context.sources(*linear_forms.leaves(term)))
    return term.args[-1].op != "event" and all(law and law.op == "normal" for law in laws)


regressions = identities(
    """
    mean_given(u, z) = mean(u) + cov(u, z) inv(var(z)) (z - mean(z))  if jointly_normal(it)
                                                       | conditional moments of jointly normal vectors
    var_given(u, z) = var(u) - cov(u, z) inv(var(z)) cov(z, u)  if jointly_normal(it)
                                                       | conditional moments of jointly normal vectors
    cov_given(u, v, z) = cov(u, v) - cov(u, z) inv(var(z)) cov(z, v)  if jointly_normal(it)
                                                       | conditional moments of jointly normal vectors
    """,
    reversible=True,
)


@rule("mean_given", "var_given", cost=0.5)
def posteriors(setting: Setting, term: Term) -> Rewrite | None:
    """With a normal prior and a normal likelihood that is linear in it, precisions add."""
    b, *data = term.args
    prior, law = (setting.context.laws.get(z) for z in (b, data[0]))
    if not (prior and law and prior.op == law.op == "normal") or data[1:] or law.args[1].random or prior.random:
        return None
    if list(slopes := linear_forms.affine(law.args[0])) != [b]:
        return None
    weighted, precision = times(setting.flipped(slopes[b]), build.inv(law.args[1])), build.inv(prior.args[1])
    observed = difference(data[0], plus(forms.zero(data[0].shape), *(p for p in summands(law.args[0]) if not p.random)))
    spread = build.inv(setting.folded(plus(precision, times(weighted, slopes[b]))))
    centre = times(spread, plus(times(precision, prior.args[0]), times(weighted, observed)))
    posterior = build.normal(setting.folded(centre), setting.folded(spread))
    lemma = Relation("~", conditioning.given(b, *data), posterior)
    return because(posterior.args[term.op == "var_given"], "read off the posterior", lemmas=[lemma])


@rule("mean", "var")
def of_named_laws(setting: Setting, term: Term) -> Rewrite | None:
    """What a table of laws would give: the moments of one variable, and the mean of the exponential of a normal."""
    a = term.args[0]
    if term.op == "mean" and a.op == "exp" and linear_forms.is_normal(setting, z := a.args[0]):
        return because(build.exp(plus(build.mean(z), forms.over(build.var(z), build.num(2)))), "the normal mgf")
    z = forms.as_power(times(a) if a.op != "div" or a.args[0] is not forms.UNITY else a.args[1])[0]
    law = setting.context.laws.get(z)
    declared = z.op == "name" and all(leaf.data.startswith(r"\vec") for leaf in linear_forms.leaves(z))  # as χ² is
    if not z.random or not (declared or (law and not law.random and law.op not in ("normal", "moments", "bernoulli"))):
        return None
    value = closed_form(setting.context, term)
    return because(value, "a moment of the law of ", z) if value else None
