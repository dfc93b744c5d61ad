"""What the statements read so far have declared, defined and assumed."""

from collections.abc import Hashable
from dataclasses import dataclass, field, fields
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from derivations.latex.alternatives import Alternative
from derivations.latex.nodes import Grammar
from derivations.latex.shape_conventions import Use
from derivations.latex.statements import Chain
from derivations.terms import Context, Dim, Relation, Term, subterms


class Definition(NamedTuple):
    """A name, with the indices in its label, as in h_i, and its arguments in brackets, as in Q(b)."""

    term: Term
    indices: tuple[Term, ...] = ()
    arguments: tuple[Term, ...] = ()
    first: int | None = 1  # the least value of its first index, if a subscript must be checked against its range


class Hints(NamedTuple):
    """What a later statement says of an earlier one, so that reading must start again."""

    sizes: frozenset[tuple[str, Dim]] = frozenset()  # letters that are sizes, and what each equals
    random: frozenset[str] = frozenset()
    spare: str = ""  # the letter of the one size that nothing else names
    taken: frozenset[Alternative] = frozenset()  # the second meanings that this reading takes


class Restart(Exception):
    def __init__(self, hints: Hints) -> None:
        self.hints = hints


@dataclass(eq=False)
class Scope:
    """A scope is changed only by the statement that copied it, so finished scopes can be shared."""

    hints: Hints = field(default_factory=Hints)
    number: int = 0  # of the statements read
    grammar: Grammar = field(default_factory=Grammar)
    table: dict[str, Definition] = field(default_factory=dict)  # by label, with # for each index in it
    sizes: dict[str, Dim] = field(default_factory=dict)
    inferred: dict[str, Term] = field(default_factory=dict)  # the symbols that nobody declared
    constrained: frozenset[str] = frozenset()  # those that exist only under an optimum, with its constraint
    roles: frozenset[tuple[Dim, str]] = frozenset()  # where each size that is still unknown comes from
    cost: int = 0  # how unnatural the shapes taken so far are
    symbols: tuple[Term, ...] = ()
    laws: tuple[tuple[Term, Term], ...] = ()
    hypotheses: tuple[Relation, ...] = ()
    defaults: frozenset[Relation] = frozenset()  # the hypotheses that the model gave
    written: tuple[Term, ...] = ()
    indices: dict[str, Term] = field(default_factory=dict)  # the free indices of the claim, or of the last given
    limits: tuple[Relation, ...] = ()  # the conditions that follow this statement
    conditions: tuple[Chain, ...] = ()  # the givens that restrict free indices
    last: Term | None = None  # the last side of the claim that is not a law
    relations: tuple[Relation, ...] = ()
    modelled: frozenset[str] = frozenset()  # the keys of the table that the model gave
    tables: frozenset[str] = frozenset()  # the letters that first came with two indices
    stale: dict[Term, str] = field(default_factory=dict)  # names that lost their meaning, and by whose redefinition
    released: frozenset[Term] = frozenset()  # parameters for which a law now has a value, though they have none
    crossed: dict[tuple[Term, Term], Term] = field(default_factory=dict)  # covariances of symbols that have laws
    uses: dict[str, Use] = field(default_factory=dict)  # how the letters of this statement are written, anywhere
    unsure: str = ""  # why a failure would not refute the claim
    alternatives: frozenset[Alternative] = frozenset()  # the second meanings that it passed over
    facts: dict[str, Hashable] = field(default_factory=dict)  # further fields of the context, by name
    notes: dict[str, Any] = field(default_factory=dict)  # what a fragment remembers; replace a value, never change it

    def following(self) -> "Scope":
        values = ((item.name, getattr(self, item.name)) for item in fields(self))
        scope = Scope(**{name: value.copy() if isinstance(value, dict) else value for name, value in values})  # type: ignore[arg-type]
        scope.number += 1
        return scope

    @property
    def grouping(self) -> Term | None:
        return next((symbol for symbol in self.symbols if symbol.op == "groups"), None)

    @property
    def samples(self) -> tuple[tuple[Term, ...], ...]:
        return self.facts.get("samples", ())  # type: ignore[return-value]

    def draw_together(self, symbols: list[Term]) -> None:
        """Put some symbols in one sample, with any that are in a sample with them already."""
        joined = [sample for sample in self.samples if not set(sample).isdisjoint(symbols)]
        sample = tuple(dict.fromkeys([*(symbol for old in joined for symbol in old), *symbols]))
        self.facts["samples"] = (*(old for old in self.samples if old not in joined), sample)

    def outdated(self, term: Term) -> str | None:
        """The name whose redefinition left this term without a meaning."""
        return next((self.stale[t] for t in subterms(term) if t in self.stale), None) if self.stale else None

    @cached_property
    def context(self) -> Context:
        terms = dict.fromkeys(d.term for d in self.table.values() if not self.outdated(d.term))
        names = tuple(term for term in terms if term.op == "name" and term.args[0].op not in ("num", "size"))
        return _context(self.symbols, self.laws, self.hypotheses, self.written, names, **self.facts)


@lru_cache(maxsize=256)
def _context(
    symbols: tuple[Term, ...],
    laws: tuple[tuple[Term, Term], ...],
    hypotheses: tuple[Relation, ...],
    written: tuple[Term, ...],
    names: tuple[Term, ...],
    **facts: Any,
) -> Context:
    """Equal assumptions give one object, so that work on them can be remembered."""
    return Context(symbols, dict(laws), hypotheses, written, names, **facts)
