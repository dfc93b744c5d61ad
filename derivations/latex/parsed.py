"""A given or a claim, parsed once. It keeps its text, for messages and certificates."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

from derivations.latex.nodes import Grammar, head_of
from derivations.latex.ranges import compared_letters
from derivations.latex.shape_conventions import Use, label_of, usage
from derivations.latex.statements import Chain, declared_words, parse


@dataclass(frozen=True, eq=False)
class Parsed:
    text: str
    chains: tuple[Chain, ...]
    uses: dict[str, Use]  # how each letter is written here
    grammar: Grammar  # with the words and functions that it adds

    @cached_property
    def defined(self) -> tuple[str, ...]:
        """The labels that stand alone on the left of an equation or a definition."""
        sides = (chain.sides[0] for chain in self.chains if chain.operators in (("=",), (":=",)))
        return tuple(filter(None, map(label_of, sides)))


def _free(uses: dict[str, Use]) -> set[str]:
    return {label for label in "ijklst" if Use.FREE in uses.get(label, Use.NONE)}


@lru_cache(maxsize=2048)
def parsed(text: str, grammar: Grammar) -> Parsed:
    """In `A_ij = 0, i ≠ j`, the second chain is a condition of the first."""
    found = parse(text, grammar)
    uses = usage((chain.sides, chain.operators) for chain in found)
    free = _free(uses) if len(found) > 1 else set()
    limits = tuple(chain for chain in found if compared_letters(chain) & free)
    chains = tuple(chain._replace(conditions=chain.conditions + limits) for chain in found if chain not in limits)
    return Parsed(text, chains, uses, grammar._replace(functions=grammar.functions.union(_functions(chains))))


def _functions(chains: Iterable[Chain]) -> Iterator[str]:
    for name in (chain.sides[0] for chain in chains if chain.operators[:1] == (":=",)):
        if name.kind in ("apply", "product") and (head := head_of(name.args[0])):
            yield head


@lru_cache(maxsize=256)
def parsed_givens(texts: tuple[str, ...], before: tuple[Parsed, ...] = ()) -> tuple[Parsed, ...]:
    """Each is parsed in the grammar that those before it leave."""
    found, grammar = [], grammar_after(before)
    for text in texts:
        found.append(parsed(text, grammar._replace(words=grammar.words | declared_words(text))))
        grammar = found[-1].grammar
    return tuple(found)


def after_its_letters(givens: tuple[Parsed, ...], model: tuple[Parsed, ...]) -> tuple[Parsed, ...]:
    """In "β̂ = A⁻¹c, where A = ... and c = ...", the formula for the model's name is read last."""
    if len(givens) < 2:
        return givens
    found, names = [*givens], {label for each in model for label in each.defined}
    taken = set().union(*(each.uses for each in model))
    for formula in (each for each in givens if not names.isdisjoint(each.defined)):
        k, own, needed = found.index(formula), set(formula.defined), formula.uses.keys() - taken
        later = (j for j in range(k + 1, len(found)) if not needed.isdisjoint(found[j].defined))
        last = max((j for j in later if own.isdisjoint(found[j].uses)), default=k)
        found.insert(last, found.pop(k))
    return tuple(found)


def in_order(givens: tuple[Parsed, ...], subject: Parsed | None) -> tuple[Parsed, ...]:
    """A condition on indices restricts what follows it. If nothing there has them, it belongs to the given before."""
    found = [*givens]
    for k in range(1, len(found)):
        indices = _free(found[k - 1].uses) & set().union(*map(compared_letters, found[k].chains))
        if indices and not any(indices <= _free(later.uses) for later in (*found[k + 1 :], subject) if later):
            found[k - 1 : k + 1] = found[k], found[k - 1]
    return tuple(found)


def grammar_after(givens: tuple[Parsed, ...]) -> Grammar:
    return givens[-1].grammar if givens else Grammar()


@dataclass(frozen=True)
class Question:
    """All that is to be read: the givens of a model, the author's own, and a claim or an expression."""

    model: tuple[Parsed, ...]
    given: tuple[Parsed, ...]
    subject: Parsed | None

    @property
    def own(self) -> tuple[Parsed, ...]:
        return (*self.given, self.subject) if self.subject else self.given

    @property
    def uses(self) -> dict[str, Use]:
        """How the author writes each letter, anywhere."""
        found: dict[str, Use] = {}
        for label, use in (item for each in self.own for item in each.uses.items()):
            found[label] = found.get(label, Use.NONE) | use
        return found
