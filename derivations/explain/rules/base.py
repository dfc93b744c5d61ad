"""What a rule returns, and how one is applied throughout a term."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import wraps
from typing import TYPE_CHECKING, NamedTuple

from derivations.explain import forms
from derivations.explain.derivation import Words
from derivations.terms import SCALAR, Relation, Term, build

if TYPE_CHECKING:
    from derivations.explain.board import Board


class Rewrite(NamedTuple):
    term: Term
    reasons: tuple[Words, ...]
    lemmas: tuple[Relation, ...] = ()


def because(term: Term, *words: str | Term | Relation, lemmas: Iterable[Relation] = ()) -> Rewrite:
    return Rewrite(term, (words,), tuple(lemmas))


def by_lemma(old: Term, new: Term) -> Rewrite:
    lemma = Relation("=", old, new)
    return because(new, lemma, lemmas=[lemma])


def combined(term: Term, parts: Sequence[Rewrite]) -> Rewrite:
    reasons = dict.fromkeys(words for part in parts for words in part.reasons)
    return Rewrite(term, tuple(reasons), tuple(dict.fromkeys(lemma for part in parts for lemma in part.lemmas)))


Rule = Callable[["Board", Term], Rewrite | None]
RunRule = Callable[["Board", tuple[Term, ...]], Rewrite | None]


_PLACES: dict[Rule, frozenset[str]] = {}


def on(*ops: str) -> Callable[[Rule], Rule]:
    """Make a rule apply to these kinds of term only."""

    def decorate(rewrite: Rule) -> Rule:
        @wraps(rewrite)
        def rule(board: Board, term: Term) -> Rewrite | None:
            return rewrite(board, term) if term.op in ops else None

        _PLACES[rule] = frozenset(ops)
        return rule

    return decorate


def everywhere(rule: Rule, board: Board, term: Term) -> Rewrite | None:
    """Apply a rule at each outermost place where it fits."""
    if rule in _PLACES and _PLACES[rule].isdisjoint(forms.ops(term)):
        return None
    key = (rule, term)
    if key not in board.rewrites:
        board.rewrites[key] = None
        found = rule(board, term)
        if found is None or found.term is term:
            parts = {part: hit for part in forms.children(term) if (hit := everywhere(rule, board, part))}
            changed = forms.mapped(term, lambda part: parts[part].term if part in parts else part) if parts else term
            found = None if changed is term else combined(changed, list(parts.values()))
        board.rewrites[key] = found
    return board.rewrites[key]


def chains(term: Term) -> Iterator[tuple[Term, ...]]:
    """The chains of matrices in a product: its own, and those of its 1×1 words."""
    if term.op == "mul":
        product = forms.split(term)
        yield product.chain
        yield from (base.args for base, _ in product.scalars if forms.is_word(base))


def spliced(term: Term, chain: tuple[Term, ...], start: int, end: int, new: Term) -> Term:
    """Put `new` for a run of one of the product's chains."""
    product = forms.split(term)
    whole = build.mul(*chain)
    result = forms.times(*chain[:start], _sealed(new), *chain[end:])
    if chain == product.chain:
        return forms.times(product.coefficient(), result)
    scalars = [(result if base is whole else base, count) for base, count in product.scalars]
    return forms.times(forms.assemble(product.number, scalars, (), SCALAR), *_matrices(product))


def _sealed(new: Term) -> Term:
    return forms.times(new) if new.op == "mul" else new


def _matrices(product: forms.Product) -> Sequence[Term]:
    return product.chain or [forms.identity(product.shape)]


def runs(term: Term, lengths: Iterable[int]) -> Iterator[tuple[tuple[Term, ...], int, int]]:
    """Yield (chain, start, end) for each run of factors of these lengths."""
    for length in lengths:
        for chain in chains(term):
            for start in range(len(chain) - length + 1):
                yield chain, start, start + length


def on_runs(*lengths: int) -> Callable[[RunRule], Rule]:
    """Make a rule for products from one that rewrites a run of neighbouring matrices."""

    def decorate(rewrite: RunRule) -> Rule:
        @on("mul")
        @wraps(rewrite)
        def rule(board: Board, term: Term) -> Rewrite | None:
            for chain, start, end in runs(term, lengths):
                if found := rewrite(board, chain[start:end]):
                    return found._replace(term=spliced(term, chain, start, end, found.term))
            return None

        return rule

    return decorate


def first(rules: Iterable[Rule], board: Board, term: Term) -> Rewrite | None:
    """What the first rule that fits makes of a term."""
    return next(filter(None, (everywhere(rule, board, term) for rule in rules)), None)
