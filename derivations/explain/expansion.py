"""Expanding, collecting and factoring, with names left folded."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from fractions import Fraction
from itertools import product as choices

from derivations.explain import forms
from derivations.explain.forms import Product, assemble, plus, split, times, transposed
from derivations.terms import ONE, SCALAR, Term, build
from derivations.terms.rewrite import summands

Key = Callable[[Term], Hashable]
MOST_TERMS = 12


class TooLong(Exception):
    """The expansion has more terms than a reader could follow."""


def monomials(term: Term, wanted: Callable[[Term], bool] = lambda _: True, depth: int = 9) -> list[Term]:
    """Multiply out the brackets that are `wanted`, down to this depth of brackets."""
    if not wanted(term):
        return [term]
    if term.op == "add":
        if depth < 0:
            return [term]
        return [piece for arg in term.args for piece in monomials(arg, wanted, depth - 1 if arg.op == "add" else depth)]
    if term.op == "neg":
        return [forms.minus(piece) for piece in monomials(term.args[0], wanted, depth)]
    if term.op == "transpose":
        return [transposed(piece) for piece in monomials(term.args[0], wanted, depth)]
    if term.op == "div":
        return [forms.over(piece, term.args[1]) for piece in monomials(term.args[0], wanted, depth)]
    factors = _factors(term)
    if factors is None:
        return [term]
    parts = [_bracket(factor, wanted, depth) for factor in factors]
    if all(len(part) == 1 for part in parts) and term.op == "power" and term.args[0].op != "norm":
        return [times(term) if term.is_scalar else term]
    count = 1
    for part in parts:
        count *= len(part)
    if count > MOST_TERMS:
        raise TooLong
    return [times(*choice) for choice in choices(*parts)]


def _bracket(factor: Term, wanted: Callable[[Term], bool], depth: int) -> list[Term]:
    if depth > 0:
        return monomials(factor, wanted, depth)
    inner = factor.args[0] if factor.op == "transpose" else factor
    if inner.op != "add" or not wanted(inner):
        return [factor]
    return [transposed(arg) if inner is not factor else arg for arg in inner.args]


def _factors(term: Term) -> Sequence[Term] | None:
    if term.op == "mul":
        return term.args
    if forms.exponent(term) not in (2, 3):
        return None
    base, count = term.args[0], int(forms.exponent(term) or 0)
    if base.op == "norm" and count == 2 and base.args[0].shape[1] == ONE:
        return (build.transpose(base.args[0]), base.args[0])
    return (base,) * count


def collected(pieces: Sequence[Term], key: Key) -> Term:
    """Add up the terms that differ only by a number."""
    totals: dict[Hashable, tuple[Fraction, Product, Term | None]] = {}
    for piece in pieces:
        product = split(piece)
        body = key(assemble(Fraction(1), *product[1:]))
        if body in totals:
            totals[body] = (totals[body][0] + product.number, totals[body][1], None)
        else:
            totals[body] = (product.number, product, piece)
    kept = [alone or assemble(number, *product[1:]) for number, product, alone in totals.values() if number]
    return _sum(kept) if kept else forms.zero(pieces[0].shape)


def _sum(pieces: Sequence[Term]) -> Term:
    return build.add(*pieces) if any(piece.op == "add" for piece in pieces) else plus(*pieces)


def expanded(term: Term, key: Key, wanted: Callable[[Term], bool] = lambda _: True, depth: int = 9) -> Term:
    try:
        pieces = monomials(term, wanted, depth)
    except TooLong:
        return term
    result = collected(pieces, key)
    return term if len(summands(result)) > MOST_TERMS else result


def factored(term: Term, key: Key, left: bool = True, right: bool = True) -> Term:
    """Take the common scalars, and the common matrices at either end, out of a sum."""
    products = [_opened(split(piece)) for piece in summands(term)]
    if len(products) < 2:
        return term
    chains = [product.chain for product in products]
    before = _shared(chains, key) if left else 0
    after = _shared([chain[before:][::-1] for chain in chains], key) if right else 0
    common = {}
    for base, _ in products[0].scalars:
        counts = [dict(product.scalars).get(base, 0) for product in products]
        if min(counts) > 0 or max(counts) < 0:
            common[base] = min(counts, key=abs)
    sizes = {abs(product.number) for product in products}
    number = sizes.pop() if len(sizes) == 1 else Fraction(1)
    number *= -1 if all(product.number < 0 for product in products) else 1
    if not (before or after or common or abs(number) != 1):
        return term
    head, tail = chains[0][:before], chains[0][len(chains[0]) - after :]
    shape = (head[-1].shape[1] if head else term.shape[0], tail[0].shape[0] if tail else term.shape[1])
    inner = []
    for product in products:
        scalars = [(base, count - common.get(base, 0)) for base, count in product.scalars]
        middle = product.chain[before : len(product.chain) - after]
        inner.append(
            times(
                assemble(product.number / number, [s for s in scalars if s[1]], (), SCALAR),
                *middle or [forms.identity(shape)],
            )
        )
    if any(piece.shape != shape for piece in inner):
        return term
    return times(assemble(number, common.items(), (), SCALAR), *head, plus(*inner), *tail)


def _opened(product: Product) -> Product:
    """Treat a scalar's one word as its chain, so that xᵀAx + xᵀBx can be factored."""
    words = [base for base, count in product.scalars if forms.is_word(base) and count == 1]
    if product.chain or len(words) != 1:
        return product
    return product._replace(scalars=tuple(s for s in product.scalars if s[0] is not words[0]), chain=words[0].args)


def _shared(chains: Sequence[Sequence[Term]], key: Key) -> int:
    count = 0
    while all(len(chain) > count for chain in chains) and len({key(chain[count]) for chain in chains}) == 1:
        count += 1
    return count


def partly_factored(term: Term, key: Key) -> Iterator[Term]:
    """Yield the sum with each group of terms that start or end alike put in a bracket."""
    pieces = summands(term)
    for end in (0, -1):
        groups: dict[Hashable, list[Term]] = {}
        for place, piece in enumerate(pieces):
            chain = split(piece).chain
            groups.setdefault(key(chain[end]) if chain else place, []).append(piece)
        if 1 < len(groups) < len(pieces):
            yield plus(*(factored(build.add(*group), key) for group in groups.values()))
