"""Sums over an index, and the products of matrices that they are."""

from collections.abc import Callable
from functools import partial

from derivations.explain import expansion, forms, matrix_forms
from derivations.explain.forms import plus, times, transposed
from derivations.explain.rules.entries import entry_in_scalars
from derivations.explain.rules.rule import Rewrite, because, identities, rule, run_rule
from derivations.explain.setting import Setting
from derivations.terms import Term, build, conditions
from derivations.terms.rewrite import summands


def summed(i: Term, body: Term) -> Term:
    """The sum of a product, with its constant factors outside."""
    if i not in body.indices:
        return times(forms.count(i), body)
    if body.random and (found := forms.through_words(body, lambda part: i in part.indices, partial(summed, i))):
        return found
    left, core, right = forms.around(body, lambda part: i in part.indices)
    if matrix_forms.is_count(core):
        return times(left, build.size(forms.meaning(core).args[0].args[0].shape[0]))
    return times(left, build.sum(i, core), right)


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


closed_forms = identities(
    """
    sum(i, i) = k (k + 1) / 2  if k := count(i)
    sum(i, i^2) = k (k + 1) (2 k + 1) / 6  if k := count(i)
    sum(i, i^3) = k^2 (k + 1)^2 / 4  if k := count(i)
    sum(i, sum(j, cases(X, a, 0))) = b  if b := sum(i, sum(j, a)) / 2; agree(it, b)  | each pair is counted twice
    """,
    reversible=True,
)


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
    return because(_opened(setting, term, is_deviation), "sum term by term") if setting.in_sums else None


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
