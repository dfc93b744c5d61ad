"""Named laws beyond the normal and the central χ², t and F; their quantiles; and probabilities."""

from derivations.terms import build
from derivations.terms.conditions import indicator
from derivations.terms.dims import ONE
from derivations.terms.operators import declare
from derivations.terms.rewrite import fresh_index, substitute
from derivations.terms.term import Relation, Term

DISCRETE = ("bernoulli", "binomial", "poisson")
_D, _Q, _I = build.size("d"), build.div(build.num(1), build.num(3)), build.index("i", "n")

declare("noncentral_chi2", law=True, example=lambda: noncentral_chi2(_D, _Q))
declare("noncentral_student", law=True, example=lambda: noncentral_student(_D, _Q))
declare("noncentral_fisher", law=True, example=lambda: noncentral_fisher(_D, _D, _Q))
declare("gamma", law=True, call=(r"\operatorname{Gamma}", "Gamma"), example=lambda: gamma(_D, _Q))
declare("beta", law=True, call=(r"\operatorname{Beta}", "Beta"), example=lambda: beta(_D, _D))
declare("poisson", law=True, call=(r"\operatorname{Poisson}", "Poisson"), example=lambda: poisson(_Q))
declare("binomial", law=True, call=(r"\operatorname{Binomial}", "Binomial"), example=lambda: binomial(_D, _Q))
declare("wishart", law=True, example=lambda: wishart(_D, build.eye("p")))
declare("each", law=True, binds=True, example=lambda: each(_I, poisson(_I)))
declare("gamma_function", call=(r"\Gamma", "Γ"), example=lambda: gamma_function(_D))
declare("factorial", example=lambda: factorial(_D))
declare("cdf", example=lambda: cdf(_Q, STANDARD))
declare("quantile", example=lambda: quantile(_Q, build.chi2(_D)))
declare("probability", averages=1, example=lambda: probability(indicator(Relation("<=", build.random("x"), _Q))))

STANDARD: Term = build.normal(build.num(0), build.num(1))


def _law(op: str, *parameters: Term) -> Term:
    return Term(op, tuple(build.scalar(a, "a parameter of this law") for a in parameters))


def noncentral_chi2(degrees: Term, shift: Term) -> Term:
    """The law of ‖z‖² for z ~ N(μ, I), where the shift ‖μ‖² is not halved."""
    return _law("noncentral_chi2", degrees, shift)


def noncentral_student(degrees: Term, shift: Term) -> Term:
    """N(shift, 1) over the root of an independent χ² per degree of freedom."""
    return _law("noncentral_student", degrees, shift)


def noncentral_fisher(above: Term, below: Term, shift: Term) -> Term:
    """The F law whose numerator is a `noncentral_chi2`."""
    return _law("noncentral_fisher", above, below, shift)


def gamma(shape: Term, rate: Term) -> Term:
    """The density is ∝ x^(shape − 1) exp(−rate x), and both are > 0."""
    return _law("gamma", shape, rate)


def beta(a: Term, b: Term) -> Term:
    """The density is ∝ x^(a − 1) (1 − x)^(b − 1), and both are > 0."""
    return _law("beta", a, b)


def poisson(mean: Term) -> Term:
    """The mean is > 0."""
    return _law("poisson", mean)


def binomial(trials: Term, chance: Term) -> Term:
    return _law("binomial", trials, chance)


def wishart(degrees: Term, spread: Term) -> Term:
    """The sum of zzᵀ over so many independent z ~ N(0, spread)."""
    return Term("wishart", (build.scalar(degrees, "degrees of freedom"), spread), shape=build.square(spread, "Wishart"))


def each(i: Term, law: Term) -> Term:
    """The law of a column whose entries are independent, entry i having this law."""
    return Term("each", (i, build.scalar(law, "the law of an entry")), shape=(i.data[1], ONE))


def entry_law(law: Term, position: Term) -> Term | None:
    """The law of one entry, if the entries are independent by the kind of law."""
    if law.op == "bernoulli":
        return build.bernoulli(build.entry(law.args[0], position))
    return substitute(law.args[1], {law.args[0]: position}) if law.op == "each" else None


def by_entries(law: Term, *avoid: Term) -> tuple[Term, Term] | None:
    """A new index and the law of that entry, for a column of independent entries."""
    i = fresh_index(build.index("", law.shape[0]), law, *avoid)
    found = None if law.is_scalar and law.op != "each" else entry_law(law, i)
    return None if found is None else (i, found)


def gamma_function(a: Term) -> Term:
    """Γ(a), for a > 0."""
    return Term("gamma_function", (build.scalar(a, "the argument of Γ"),))


def factorial(a: Term) -> Term:
    """a!, which is Γ(a + 1)."""
    return Term("factorial", (build.scalar(a, "the argument of a factorial"),))


def _tabulated(op: str, a: Term, law: Term) -> Term:
    if law is not STANDARD and (law.op not in ("chi2", "student", "fisher") or law.random):
        raise ValueError("quantiles are read for the standard normal law, and the central χ², t and F")
    return Term(op, (build.scalar(a, "this argument"), law))


def cdf(x: Term, law: Term) -> Term:
    """The chance of at most x, under the standard normal law (Φ) or a central χ², t or F."""
    return _tabulated("cdf", x, law)


def quantile(chance: Term, law: Term) -> Term:
    """The point with this chance below it, which is strictly between 0 and 1."""
    return _tabulated("quantile", chance, law)


def probability(test: Term) -> Term:
    """The mean of an `indicator`."""
    return Term("probability", (test,))
