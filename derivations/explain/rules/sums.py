"""Sums over an index, and the products of matrices that they are."""

from collections.abc import Callable
from functools import partial

from derivations.explain import expansion, forms, matrix_forms
from derivations.explain.forms import UNITY, assemble, plus, split, times, transposed
from derivations.explain.rules.entries import entry_in_scalars
from derivations.explain.rules.rule import Rewrite, because, by_lemma, rule, run_rule
from derivations.explain.setting import Setting
from derivations.terms import SCALAR, Term, build, conditions
from derivations.terms.rewrite import summands


def summed(i: Term, body: Term) -> Term:
    """The sum of a product, with its constant factors outside."""
    if i not in body.indices:
        return times(forms.count(i), body)
    if body.random and (found := forms.through_words(body, lambda part: i in part.indices, partial(summed, i))):
        return found
    product = split(body)
    moving = [pair for pair in product.scalars if i in pair[0].indices]
    fixed = assemble(product.number, [pair for pair in product.scalars if pair not in moving], (), SCALAR)
    places = [k for k, factor in enumerate(product.chain) if i in factor.indices]
    if not places:
        inner = assemble(UNITY.data, moving, (), SCALAR)
        sizes = inner.args[0] if inner.op == "name" else inner
        whole = sizes.op == "entry" and sizes.args[0].op == "counts"
        total = build.size(sizes.args[0].args[0].shape[0]) if whole else build.sum(i, inner)
        return times(fixed, total, *product.chain or [forms.identity(body.shape)])
    before, middle, after = (
        product.chain[: places[0]],
        product.chain[places[0] : places[-1] + 1],
        product.chain[places[-1] + 1 :],
    )
    return times(fixed, *before, build.sum(i, times(assemble(UNITY.data, moving, (), SCALAR), *middle)), *after)


@rule("sum", reversible=True, minor=True)
def constants(setting: Setting, term: Term) -> Rewrite | None:
    i, body = term.args
    if body.op == "cases" and i not in body.args[1].indices and forms.is_zero(body.args[2]):
        ends = [side for each in conditions.comparisons(body.args[0]) for side in each[1:] if side is not i]
        spans = (*ends, *(build.sub(forms.count(i), end) for end in ends))
        counts = (plus(span, build.num(k)) for span in spans for k in (0, 1, -1))
        total = next((each for count in counts if setting.agree(term, each := times(count, body.args[1]))), None)
        return because(total, "count the equal terms") if total else None
    result = summed(i, body)
    if result.op == "sum" and setting.same(result) == setting.same(term):
        return None
    return because(result, "take constants out of the sum" if i in body.indices else "the terms of the sum are equal")


@rule("sum", reversible=True)
def of_powers(setting: Setting, term: Term) -> Rewrite | None:
    """The sums of the first n numbers, of their squares and of their cubes."""
    (i, body), n = term.args, forms.count(term.args[0])
    base, power = forms.as_power(body)
    if base is not i or power not in (1, 2, 3) or setting.is_goal(term):
        return None
    first = forms.over(times(n, plus(n, UNITY)), build.num(2))
    second = forms.over(times(first, plus(times(build.num(2), n), UNITY)), build.num(3))
    return by_lemma(term, (first, second, times(first, first))[int(power) - 1])


def _opened(setting: Setting, term: Term, whole: Callable[[Term], bool]) -> Term:
    """Multiply out what depends on the index, but for the brackets to keep `whole`, and sum each term."""
    i, body = term.args
    body = _opened(setting, body, whole) if body.op == "sum" else body
    pieces = summands(expansion.expanded(body, setting.same, lambda part: i in part.indices and not whole(part)))
    return plus(*(summed(i, piece) for piece in pieces)) if len(pieces) > 1 else term


def is_deviation(term: Term) -> bool:
    """Whether it is like x_i - x̄."""
    return (
        term.op == "add" and [piece.op for piece in term.args] == ["entry", "neg"] and term.args[1].args[0].op == "name"
    )


@rule("sum", reversible=True)
def termwise(setting: Setting, term: Term) -> Rewrite | None:
    return because(_opened(setting, term, lambda _: False), "sum term by term")


@rule("sum", reversible=True)
def in_deviations(setting: Setting, term: Term) -> Rewrite | None:
    """Sum term by term, but leave each deviation from a mean in its brackets."""
    return because(_opened(setting, term, is_deviation), "sum term by term")


@rule("sum", reversible=True)
def as_matrices(setting: Setting, term: Term) -> Rewrite | None:
    found = matrix_forms.of_sum(term, setting.same)
    return because(found, "write the sum with matrices") if found else None


def written_out(setting: Setting, word: Term) -> Term | None:
    """The inner product of two columns, as a sum."""
    if not forms.is_word(word) or len(word.args) != 2 or word.indices:
        return None
    i = build.index("i", word.args[1].shape[0])
    return summed(i, times(*(entry_in_scalars(setting, v, i) for v in (transposed(word.args[0]), word.args[1]))))


@run_rule(2, reversible=True, minor=True)
def inner_products(setting: Setting, run: tuple[Term, ...]) -> Rewrite | None:
    total = written_out(setting, build.mul(*run))
    return because(total, "write it as a sum") if total and forms.in_scalars(total) else None
