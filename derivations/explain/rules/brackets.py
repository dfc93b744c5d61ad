"""Opening and closing brackets, and the tricks that put them where they help."""

from collections.abc import Iterator

from derivations.explain import expansion, forms, matrix_forms, rational_functions
from derivations.explain.forms import UNITY, assemble, plus, split, times, transposed
from derivations.explain.patterns import word
from derivations.explain.rules.rule import Rewrite, because, identities, proposal, rule, run_rule
from derivations.explain.setting import Setting
from derivations.terms import ONE, Term, build
from derivations.terms.rewrite import substitute, summands


@rule("mul", "add", "neg", "power", "div", reversible=True)
def expand(setting: Setting, term: Term) -> Rewrite | None:
    result = expansion.expanded(term, setting.same)
    for sub in (sub for sub in forms.visible(result) if sub.op == "transpose" and sub not in forms.visible(term)):
        if sub.args[0].op == "inv" and setting.plainly_symmetric(sub.args[0]):
            result = forms.replaced(result, sub, sub.args[0])
    return because(result, "expand") if setting.same(result) != setting.same(term) else None


@rule("mul", reversible=True)
def expand_outer(setting: Setting, term: Term) -> Rewrite | None:
    """Open one bracket of a product: the one with the most in it, or else the last."""
    brackets = [arg for arg in term.args if arg.op == "add"]
    if not brackets:
        return None
    chosen = max(reversed(brackets), key=forms.size)
    place = len(term.args) - 1 - term.args[::-1].index(chosen)
    return because(plus(*(times(*term.args[:place], arg, *term.args[place + 1 :]) for arg in chosen.args)), "expand")


@run_rule(2, reversible=True, cost=2.0)
def expand_pair(setting: Setting, run: tuple[Term, ...]) -> Rewrite | None:
    """Multiply two neighbouring brackets, and leave what is around them."""
    return expand(setting, build.mul(*run)) if run[0].op == run[1].op == "add" else None


@rule("add", minor=True)
def collect(setting: Setting, term: Term) -> Rewrite | None:
    pieces = summands(term)
    result = expansion.collected(pieces, setting.same)
    return because(result, "collect terms") if len(summands(result)) < len(pieces) or forms.is_zero(result) else None


@rule("add", reversible=True)
def factor(setting: Setting, term: Term) -> Rewrite | None:
    result = expansion.factored(term, setting.same)
    return because(next(expansion.partly_factored(term, setting.same), term) if result is term else result, "factor")


@word
def less(setting: Setting, inverse: Term, part: Term) -> Term:
    """What is inverted, kept in its brackets, less a part of it."""
    return build.add(forms.meaning(inverse).args[0], forms.minus(part))


absorb = identities("""
    meant(inv(A + B)) A = I - first B             | write {A = less(first, B)}
    A meant(inv(B + A)) = I - B last              | write {A = less(last, B)}
    meant(inv(B - A)) A = first B - I             | write {-A = less(first, B)}
    A meant(inv(B - A)) = B last - I              | write {-A = less(last, B)}
""")


def tidied(setting: Setting, term: Term) -> Term:
    """Bring scalars over a common denominator, and add up the multiples of each matrix."""
    groups: dict[object, list[forms.Product]] = {}
    for piece in summands(term):
        product = split(piece)
        groups.setdefault(tuple(map(setting.same, product.chain)), []).append(product)
    pieces = []
    for group in groups.values():
        coefficient = rational_functions.tidied(plus(*(p.coefficient() for p in group)), setting.same)
        pieces.append(times(coefficient, group[0].matrix()))
    result = plus(*pieces)
    return result if forms.size(result) < forms.size(term) - 0.5 else term


@rule("add", "mul", "div", "neg", "power", reversible=True)
def tidy(setting: Setting, term: Term) -> Rewrite | None:
    return because(tidied(setting, term), "simplify") if setting.tidying else None


def _square_of(term: Term) -> tuple[Term, Term | None] | None:
    """The u and the W of uᵀWu."""
    if forms.exponent(term) == 2:
        base = term.args[0].args[0] if term.args[0].op == "norm" else term.args[0]
        return (base, None) if base.shape[1] == ONE or term.args[0].op == "norm" else None
    if forms.is_word(term) and term.args[0] is transposed(term.args[-1]):
        return term.args[-1], build.mul(*term.args[1:-1]) if len(term.args) > 2 else None
    return None


def squares(term: Term, depth: int = 0) -> Iterator[tuple[Term, Term, Term | None]]:
    """Yield (square, u, W) for each square in a term, looking inside names to this depth."""
    for sub in forms.visible(term):
        if found := _square_of(sub):
            yield sub, *found
        elif sub.op == "name" and depth and sub.is_scalar:
            yield from squares(sub.args[0], depth - 1)


def _parts(setting: Setting, u: Term, goal: Term | None) -> Iterator[Term]:
    """What one might want to split off from u: the things that are squared on the other side."""
    for _, v, _ in squares(goal, 2) if goal else ():
        for own in sorted(v.indices - u.indices, key=repr):
            match = next((i for i in u.indices if i.data[1] == own.data[1] and len(i.args) == len(own.args)), None)
            v = substitute(v, {own: match}) if match else v
        if v.indices <= u.indices and v.shape == u.shape:
            yield v.args[0] if v.op == "name" and v.args[0].op == "add" else v
        elif v.is_scalar and len(v.indices - u.indices) == 1:
            try:
                column = matrix_forms.stacked(next(iter(v.indices - u.indices)), v)
            except matrix_forms.NoMatrixForm:
                continue
            if column.shape == u.shape:
                yield column.args[0] if column.op == "name" and column.args[0].op == "add" else column


@proposal(cost=0.3)
def add_and_subtract(setting: Setting, term: Term, goal: Term | None) -> Iterator[tuple[Rewrite, ...]]:
    """Write what is squared as the sum of two parts, and open the square with the parts kept whole."""
    for square, u, weight in squares(term):
        for v in dict.fromkeys(_parts(setting, u, goal) if u.op == "add" else ()):
            rest = expansion.collected([*summands(u), *map(forms.minus, summands(v))], setting.same)
            own = {setting.same(piece) for piece in summands(u)}
            new = [piece for piece in summands(v) if setting.same(piece) not in own]
            if len(new) != 1 or len(summands(rest)) > len(summands(u)) or len(summands(v)) < 2:
                continue
            a, b = (v, rest) if setting.same(summands(u)[0]) in map(setting.same, summands(v)) else (rest, v)
            middle = [weight] if weight else []
            whole = forms.replaced(square, u, build.add(a, b))
            outer = [forms.square(w) if not middle else times(transposed(w), *middle, w) for w in (a, b)]
            pieces = [outer[0], times(build.num(2), transposed(a), *middle, b), outer[1]]
            first = forms.replaced(term, square, whole)
            added = new[0] if split(new[0]).number > 0 else forms.minus(new[0])
            yield (
                because(first, "add and subtract ", added),
                because(_spread(first, whole, pieces), "expand the square"),
            )


def _spread(term: Term, old: Term, pieces: list[Term]) -> Term:
    """Put a sum for `old`, and give each of its terms its own summation signs."""
    if term is old:
        return plus(*pieces)
    if old not in forms.visible(term):
        return term
    if term.op == "sum":
        return plus(*(_within(term.args[0], piece) for piece in summands(_spread(term.args[1], old, pieces))))
    return forms.mapped(term, lambda part: _spread(part, old, pieces))


def _within(i: Term, piece: Term) -> Term:
    product = split(piece)
    return times(build.num(product.number), build.sum(i, assemble(UNITY.data, *product[1:])))


common_inverse = identities("""
    r I + s inv(A) M = inv(A) (r A + s M)         | take out {inv(A)}
""")
