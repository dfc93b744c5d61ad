"""Limits in probability: the law of large numbers, and continuous functions of averages."""

from fractions import Fraction

from derivations.explain import forms
from derivations.explain.forms import UNITY, meaning, plus, split, times, transposed
from derivations.explain.rules import brackets, names
from derivations.explain.rules.entries import line
from derivations.explain.rules.rule import Rewrite, because, rule
from derivations.explain.setting import Setting
from derivations.terms import Term, build
from derivations.terms.limits import GROWING, N, plim

SIZE = build.size(N)


class NoLimit(Exception):
    """It is not a function of averages that we can see."""


def one_draw(setting: Setting, total: Term) -> Term | None:
    """The term of a sum over the draws, written with ∑ or as a product such as XᵀZ, if it uses one draw alone."""
    if total.op == "sum" and total.args[0].data[1] == N:
        i, body = total.args
        parts = (part for part in forms.visible(body) if part.op in ("name", "sum") and part.random)
        return body if all(i in part.indices for part in parts) else None
    if total.op != "mul" or len(total.args) != 2 or total.args[1].shape[0] != N:
        return None
    i, ends = build.index("i", N), (transposed(total.args[0]), total.args[1])
    if any(end.op not in ("random", "ones") for end in ends):
        return None
    rows = [line(setting, "row", end, i) for end in ends]
    return times(transposed(rows[0]), rows[1])


def factors(setting: Setting, term: Term) -> list[tuple[Term, int]]:
    """The factors of a product with their powers, where each pair that is summed over the draws counts as one."""
    product, chain = split(term), list[Term]()
    for factor in term.args if forms.is_word(term) else product.chain:
        chain.append(build.mul(chain.pop(), factor) if chain and chain[-1].shape[1] == N else factor)
    scalars = [] if forms.is_word(term) else [(build.num(product.number), 1), *product.scalars]
    return [*scalars, *((factor, 1) for factor in chain or [forms.identity(term.shape)])]


def leading(setting: Setting, t: Term) -> tuple[Fraction, Term]:
    """The k and the L for which t/nᵏ tends to L, written with the limits of averages."""
    if t.op == "size" and GROWING in t.data.names:
        return Fraction(1), build.num(dict(t.data.parts)[GROWING])
    if not t.random and (
        t.op != "sum" and not any(p.op == "size" and GROWING in p.data.names for p in forms.visible(t))
    ):
        return Fraction(0), t
    if one_draw(setting, t):
        return Fraction(1), plim(build.mul(build.div(UNITY, SIZE), t))
    if t.op == "add":
        parts = [leading(setting, arg) for arg in t.args]
        order = max(k for k, _ in parts)
        return order, plus(*(limit for k, limit in parts if k == order))
    if t.op in ("mul", "div", "neg") and (pieces := factors(setting, t))[-1][0] is not t:
        parts = [leading(setting, base) for base, _ in pieces]
        powers = (forms.raised(limit, k) for (_, limit), (_, k) in zip(parts, pieces, strict=True))
        return sum((order * k for (order, _), (_, k) in zip(parts, pieces, strict=True)), Fraction(0)), times(*powers)
    if t.op in ("sum", "mul") or N in t.shape or t.indices:
        raise NoLimit
    if t.op in ("name", "random"):
        order = leading(setting, meaning(t))[0] if t.op == "name" and "sum" in forms.ops(meaning(t)) else Fraction(0)
        return order, plim(times(t, forms.raised(SIZE, -order)))
    order, limit = leading(setting, t.args[0])
    power = forms.as_power(t)[1] if t.op in ("inv", "sqrt", "power") else 1
    return order * power, forms.rebuild(t, [limit, *t.args[1:]])


def opened(setting: Setting, term: Term) -> Rewrite | None:
    """Open what hides the draws: a lone name, names as long as the sample, and then brackets."""
    long = [part for part in forms.visible(term) if part.op == "name" and (N in part.shape or part is term)]
    if long:
        return names.opened(setting, term, long)
    return brackets.expand.everywhere(setting, term)


@rule("plim")
def probability_limits(setting: Setting, term: Term) -> Rewrite | None:
    a = term.args[0]
    if draw := one_draw(setting, times(SIZE, a)):
        return because(build.mean(draw), "law of large numbers")
    try:
        order, limit = leading(setting, a)
    except NoLimit:
        order, limit = Fraction(1), term
    if order <= 0 and limit is not term:
        why = "the limit of a continuous function of averages" if a.random else "let n grow"
        return because(limit if order == 0 else forms.zero(term.shape), why)
    found = opened(setting, a)
    return found and found._replace(term=plim(found.term))
