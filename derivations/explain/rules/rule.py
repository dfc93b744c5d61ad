"""What a rule is, what it returns, and how one is applied throughout a term."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from derivations.explain import forms, schemas, signs
from derivations.explain.patterns import Match, widened
from derivations.explain.setting import Setting
from derivations.explain.typesetting.lines import Words
from derivations.terms import SCALAR, Relation, Term, build


class Rewrite(NamedTuple):
    term: Term
    reasons: tuple[Words, ...]
    lemmas: tuple[Relation, ...] = ()

    def within(self, whole: Term, old: Term) -> "Rewrite":
        """The same rewrite of `old`, made where that is part of a larger term."""
        return self._replace(term=forms.replaced(whole, old, self.term))


def because(term: Term, *words: str | Term | Relation, lemmas: Iterable[Relation] = ()) -> Rewrite:
    return Rewrite(term, (words,), tuple(lemmas))


def by_lemma(old: Term, new: Term) -> Rewrite:
    lemma = Relation("=", old, new)
    return because(new, lemma, lemmas=[lemma])


def combined(term: Term, parts: Sequence[Rewrite]) -> Rewrite:
    reasons = dict.fromkeys(words for part in parts for words in part.reasons)
    return Rewrite(term, tuple(reasons), tuple(dict.fromkeys(lemma for part in parts for lemma in part.lemmas)))


Local = Callable[[Setting, Term], Rewrite | None]
Options = Callable[[Setting, Term, Term | None], Iterator[tuple[Rewrite, ...]]]


@dataclass(frozen=True, eq=False)
class Rule:
    """A way to rewrite. It is `local` and looks at one subterm, or else it `proposes` with the goal in view."""

    local: Local | None = None
    proposes: Options | None = None
    ops: frozenset[str] = frozenset()  # the kinds of subterm that it is for; if none, all
    may_fit: Callable[[frozenset[str]], object] = bool  # a term that prints these kinds of subterm
    reversible: bool = False  # whether its reason reads as well backwards
    minor: bool = False  # whether a lecturer does several such steps in one line
    cost: float = 1.0

    def __call__(self, setting: Setting, term: Term) -> Rewrite | None:
        """Apply it to the whole term. A rule that builds something ill-shaped does not apply."""
        if self.local is None or (self.ops and term.op not in self.ops):
            return None
        try:
            found = self.local(setting, term)
        except build.ShapeError:
            return None
        return found if found and found.term.shape == term.shape else None

    def everywhere(self, setting: Setting, term: Term) -> Rewrite | None:
        """Apply it at each outermost place where it fits."""
        if (self.ops and self.ops.isdisjoint(forms.ops(term))) or not self.may_fit(forms.ops(term)):
            return None
        key, cache = (self, term), setting.rewrites
        if key not in cache:
            cache[key] = None
            found = self(setting, term)
            if found is None or found.term is term:
                hits = {part: hit for part in forms.children(term) if (hit := self.everywhere(setting, part))}
                changed = forms.mapped(term, lambda part: hits[part].term if part in hits else part) if hits else term
                found = None if changed is term else combined(changed, list(hits.values()))
            cache[key] = found
        return cache.get(key)

    def applied(self, setting: Setting, term: Term) -> Term:
        return found.term if (found := self.everywhere(setting, term)) else term

    def options(self, setting: Setting, term: Term, goal: Term | None) -> Iterator[tuple[Rewrite, ...]]:
        """Yield each thing that it might do next, as its steps."""
        if self.proposes:
            yield from self.proposes(setting, term, goal)
        elif found := self.everywhere(setting, term):
            yield (found,)


def rule(*ops: str, **traits: Any) -> Callable[[Local], Rule]:
    """Make a rule for these kinds of subterm."""
    return lambda local: Rule(local, ops=frozenset(ops), **traits)


def proposal(**traits: Any) -> Callable[[Options], Rule]:
    return lambda proposes: Rule(proposes=proposes, **traits)


def run_rule(*lengths: int, **traits: Any) -> Callable[[Callable[[Setting, tuple[Term, ...]], Rewrite | None]], Rule]:
    """Make a rule for products from a function that rewrites a run of this many neighbouring matrices."""

    def decorate(rewrite: Callable[[Setting, tuple[Term, ...]], Rewrite | None]) -> Rule:
        def local(setting: Setting, term: Term) -> Rewrite | None:
            for chain, start, end in runs(term, lengths):
                if found := rewrite(setting, chain[start:end]):
                    return found._replace(term=spliced(term, chain, start, end, found.term))
            return None

        return Rule(local, ops=frozenset({"mul"}), **traits)

    return decorate


def identities(text: str, **traits: Any) -> Rule:
    """Make a rule of a table of `schemas`. The first that fits is used, and one with no name is shown as a lemma.

    In them, `it` is the term in hand, and `first` and `last` are the ends of the run of factors that is matched.
    """
    fitting = schemas.table(text, sides=1)

    def local(setting: Setting, term: Term) -> Rewrite | None:
        for schema in fitting(forms.ops(term)):
            for start, old, put in _places(Match(setting, {"it": term}), schema.conclusion.left, term):
                for match in schema.cases(start):
                    with suppress(build.ShapeError):
                        if found := _use(schema, match, old):
                            return found._replace(term=put(found.term))
        return None

    return Rule(local, **{"may_fit": fitting, **traits})


def _places(match: Match, pattern: Term, term: Term) -> Iterator[tuple[Match, Term, Callable[[Term], Term]]]:
    """Yield each match, with what it matches and how to replace that. A product may match any run of factors."""
    if pattern.op != "mul":
        yield from ((found, term, lambda new: new) for found in match.of(pattern, term))
    for chain, start, _ in runs(term, [2]) if pattern.op == "mul" else ():
        for found, left in match.along(pattern.args, chain[start:]):
            end = len(chain) - left
            ends = found._replace(values={**found.values, "first": chain[start], "last": chain[end - 1]})
            yield ends, build.mul(*chain[start:end]), partial(spliced, term, chain, start, end)


def _use(schema: schemas.Schema, match: Match, old: Term) -> Rewrite | None:
    setting, new = match.setting, widened(match(schema.conclusion.right), old.shape)
    itself = Relation("=", old, new)
    lemmas = [premise for premise in match.premises if premise.op == "="] + [itself] * (not schema.name)
    plain = (signs.of_relation(setting, p) for p in match.premises if p.op != "=")
    if new is old or new.shape != old.shape or any(s.doubts for s in plain) or not all(map(setting.may_cite, lemmas)):
        return None
    return because(new, *schema.words(match) or [itself], lemmas=lemmas)


def first(rules: Iterable[Rule], setting: Setting, term: Term) -> Rewrite | None:
    """What the first rule that fits makes of a term."""
    return next(filter(None, (each.everywhere(setting, term) for each in rules)), None)


def runs(term: Term, lengths: Iterable[int]) -> Iterator[tuple[tuple[Term, ...], int, int]]:
    """Yield (chain, start, end) for each run of factors of these lengths, in a product or in its 1×1 words."""
    if term.op == "mul":
        product = forms.split(term)
        chains = [product.chain, *(base.args for base, _ in product.scalars if forms.is_word(base))]
        for length in lengths:
            yield from ((chain, start, start + length) for chain in chains for start in range(len(chain) - length + 1))


def spliced(term: Term, chain: tuple[Term, ...], start: int, end: int, new: Term) -> Term:
    """Put `new` for a run of one of the product's chains."""
    product, whole = forms.split(term), build.mul(*chain)
    result = forms.times(*chain[:start], forms.times(new) if new.op == "mul" else new, *chain[end:])
    if chain == product.chain:
        return forms.times(product.coefficient(), result)
    scalars = [(result if base is whole else base, count) for base, count in product.scalars]
    return forms.times(forms.assemble(product.number, scalars, (), SCALAR), product.matrix())
