"""Conditional moments. What the conditions determine is frozen, and then the rules for plain moments serve."""

from collections.abc import Sequence

from derivations.explain import forms, linear_forms, premises
from derivations.explain.forms import MOMENTS, plus
from derivations.explain.rules import brackets, moments, names
from derivations.explain.rules.rule import Rewrite, because, rule
from derivations.explain.setting import Setting
from derivations.search import closed_form
from derivations.terms import Relation, Term, build, conditioning, subterms
from derivations.terms.conditioning import PLAIN, conditions_of
from derivations.terms.rewrite import unfolded, with_args


def is_determined(term: Term, conditions: Sequence[Term]) -> bool:
    if not term.random or unfolded(term) in map(unfolded, conditions):
        return True
    return bool(term.args) and all(is_determined(part, conditions) for part in conditions_of(term) or term.args)


def _as_if_fixed(setting: Setting, term: Term) -> Rewrite | None:
    conditions, frozen = conditions_of(term), dict[Term, Term]()

    def freeze(t: Term) -> Term:
        whole = t.op in (*forms.LETTERS, *forms.PENDING, "entry", "row") or t in conditions
        if whole and is_determined(t, conditions) and (t.random or t.op in forms.PENDING):
            frozen[stand_in := Term("frozen", tuple(t.indices), t, t.shape)] = t
            return stand_in
        return with_args(t, [freeze(arg) if arg in forms.children(t) else arg for arg in t.args])

    def thaw(t: Term) -> Term:
        if t.op in MOMENTS:
            return getattr(conditioning, t.op)(*map(thaw, t.args), *conditions)
        return frozen.get(t) or forms.mapped(t, thaw)

    plain = Term(PLAIN[term.op], tuple(map(freeze, forms.children(term))), shape=term.shape)
    for each in (moments.linearity, moments.quadratics):
        if (found := each(setting, plain)) and found.term is not plain:
            taken = [("take out what is known",)] if frozen and each is moments.linearity else found.reasons
            return Rewrite(thaw(found.term), tuple(taken))
    return None


@rule(*PLAIN)
def given_conditions(setting: Setting, term: Term) -> Rewrite | None:
    conditions, operands = conditions_of(term), forms.children(term)
    law = setting.context.laws.get(operands[0]) if len(operands) == 1 else None
    if law and law.random and all(is_determined(a, conditions) for a in law.args):
        if law.op in ("normal", "moments"):
            return because(law.args[term.op != "mean_given"], "by assumption")
        if value := closed_form(setting.context, term):
            return because(value, "a moment of the conditional law of ", operands[0])
    if all(linear_forms.independent(setting, a, c) for a in operands for c in conditions):
        return because(Term(PLAIN[term.op], operands, shape=term.shape), "by independence")
    for stated in (h for h in setting.context.hypotheses if h.left.op == term.op and not h.right.random):
        if stated.left.args[0] is operands[0] and setting.proof(Relation("=", term, stated.right)):
            return because(stated.right, "by assumption, ", stated)
    visible = (part for operand in operands for part in forms.visible(operand))
    hiding = [part for part in visible if names.definition(setting, part) and not is_determined(part, conditions)]
    tangled = term.op != "mean_given" and len(hiding) > 1
    if not tangled and (found := _as_if_fixed(setting, term)):
        return found
    if hiding:
        return names.opened(setting, term, [max(hiding, key=lambda name: name.depth)])
    found = brackets.expand(setting, operands[0]) if term.op == "mean_given" else None
    return found and found._replace(term=with_args(term, (found.term, *conditions)))


def _conditions_for(setting: Setting, term: Term) -> Sequence[Term]:
    """What the givens suggest conditioning on: they state a moment or a law, given that, of something in the term."""
    own = linear_forms.leaves(term)
    for inner in (part for part in forms.visible(term) if part.op == "mean_given" and term.op != "mean"):
        if not all(is_determined(arg, conditions_of(inner)) for arg in term.args):
            return conditions_of(inner)
    for symbol, law in setting.context.laws.items():
        if symbol in own and law.random:
            return sorted(law.depends, key=repr)
    for stated in (h.left for h in setting.context.hypotheses if h.left.op in PLAIN):
        for (moment,) in premises.reindexed([stated], term.indices):
            if own & linear_forms.leaves(moment.args[0]) and not is_determined(term.args[0], conditions_of(moment)):
                return conditions_of(moment)
    return ()


@rule(*MOMENTS)
def iterated(setting: Setting, term: Term) -> Rewrite | None:
    conditions = _conditions_for(setting, term)
    if not conditions or all(is_determined(arg, conditions) for arg in term.args):
        return None
    means = [conditioning.mean(arg, *conditions) for arg in term.args]
    if term.op == "mean":
        return because(build.mean(means[0]), "iterated expectations")
    within = build.mean(getattr(conditioning, term.op)(*term.args, *conditions))
    return because(plus(within, with_args(term, means)), f"law of total {'co' * (term.op == 'cov')}variance")


@rule("mean", "mean_given", reversible=True)
def tower(setting: Setting, term: Term) -> Rewrite | None:
    """E[g E[a | c]] = E[g a], where c determines g and the outer conditions."""
    for inner in (base for base in forms.visible(term.args[0]) if base.op == "mean_given"):
        is_square = term.args[0] is forms.square(inner) and inner.is_scalar
        opened = forms.times(inner.args[0], inner) if is_square else forms.replaced(term.args[0], inner, inner.args[0])
        result = with_args(term, (opened, *term.args[1:]))
        if setting.may_cite(Relation("=", term, result)) or setting.agree(term, result):
            return because(result, "iterated expectations")
    return None


@rule("var", "cov", "var_given", "cov_given", reversible=True)
def as_means(setting: Setting, term: Term) -> Rewrite | None:
    if term.op in MOMENTS and linear_forms.leaves(term) <= setting.context.laws.keys():
        return None
    u, v = forms.children(term)[0], forms.transposed(forms.children(term)[-1])
    product, left, right = (conditioning.mean(a, *conditions_of(term)) for a in (forms.times(u, v), u, v))
    return because(forms.difference(product, forms.times(left, right)), "mean of the product less product of the means")


@rule(*MOMENTS, *PLAIN, reversible=True, minor=True)
def named_moments(setting: Setting, term: Term) -> Rewrite | None:
    """Q, for E[xᵢxᵢᵀ] or its transpose. A definition keeps such a moment as that of the first draw."""
    first = conditioning.of_first_draw(term, setting.context.samples)
    for name in setting.context.names:
        if name.args[0].op == term.op and not any(part is name for part in subterms(term)):
            turned = with_args(term, [forms.transposed(first.args[0]), *first.args[1:]])
            if name.shape == term.shape and setting.equal(name.args[0]) == setting.equal(first):
                return because(name, "definition of ", name)
            if name.shape == term.shape[::-1] and setting.equal(name.args[0].args[0]) == setting.equal(turned.args[0]):
                return because(forms.transposed(name), "definition of ", name)
    return None
