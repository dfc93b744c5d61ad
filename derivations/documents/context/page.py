"""What a page says: its steps, models, definitions, assumptions and descriptions, each with its place.

Nothing here depends on a verdict, so the steps can be judged in any order, on any core.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from derivations.documents.context.conventions import Setting
from derivations.documents.context.directives import Directives
from derivations.documents.formats.macros import Macros
from derivations.documents.formats.scanner import Piece
from derivations.documents.formulas.atoms import Atom, Atoms, walk
from derivations.documents.formulas.chains import Chain, Side
from derivations.documents.formulas.dots import DOTS
from derivations.documents.formulas.symbols import Head, head, is_constant, key, used

EQUALS = ("=", ":=", "=:", r"\equiv")
ORDERS = ("<", ">", r"\le", r"\ge", r"\succ", r"\succeq", r"\prec", r"\preceq")
LAWS = (r"\sim", r"\perp")
REACH = 2  # paragraphs for which an "if" stays in force
SHORT = 13  # atoms, with those in scripts
MEMORY = 40  # how many of the latest statements of one kind are looked at, so that a step of a book costs no more

Traits = dict[str, tuple[str, ...]]  # each with the formulas that it captured


class Place(NamedTuple):
    section: int
    paragraph: int
    sentence: int


@dataclass(eq=False)
class Step:
    """Relation number `k` of a chain."""

    number: int
    chain: Chain
    k: int
    place: Place
    lead: str | None
    moods: frozenset[str]
    directives: Directives
    role: str | None = None  # why it is taken as given, if that is plain from its form
    family: str | None = None  # of the latest model

    @property
    def left(self) -> Side:
        """After ``= … =``, this is the side before the dots; after a law, it is what has that law."""
        if self._restates_law:
            return self.chain.sides[self.chain.ops.index(r"\sim")]
        return self.chain.sides[self.k - (self.k > 0 and self.chain.sides[self.k].latex == DOTS)]

    @property
    def _restates_law(self) -> bool:
        return (
            self.k > 0 and r"\sim" in self.chain.ops[: self.k] and self.chain.ops[self.k] in ("=", r"\sim", r"\equiv")
        )

    @property
    def right(self) -> Side:
        return self.chain.sides[self.k + 1]

    @property
    def op(self) -> str:
        return r"\sim" if self._restates_law else self.chain.ops[self.k]

    @cached_property
    def atoms(self) -> Atoms:
        return (*self.left.atoms, Atom("=" if self.op in EQUALS else self.op), *self.right.atoms)

    @cached_property
    def symbols(self) -> dict[str, Atom]:
        return used(self.atoms)

    @cached_property
    def subject(self) -> Head | None:
        """The name that this step may define: it starts the chain, alone or after other names."""
        names = [head(side.atoms) for side in self.chain.sides[: self.k + 1]] if self.k < 3 else [None]
        return names[-1] if all(names) and self.op in EQUALS else None

    @property
    def name(self) -> str | None:
        return key(self.subject.symbol) if self.subject else None

    @property
    def is_closed(self) -> bool:
        """Whether one side is only a constant, as in an equation being solved."""
        return self.op not in LAWS and (is_constant(self.left.atoms) or is_constant(self.right.atoms))

    @property
    def is_short(self) -> bool:
        """Whether it is no longer than conditions are."""
        return sum(1 for _ in walk(self.atoms)) <= SHORT

    def governs(self, step: Step) -> bool:
        """Whether what this step assumes still holds, or already holds, at another."""
        gap = step.place.paragraph - self.place.paragraph
        if self.place.section != step.place.section:
            return False
        if self.number > step.number:
            return self.place.sentence <= step.place.sentence + (self.lead == "where")
        return gap <= REACH or self.lead != "if"


class Definition(NamedTuple):
    head: Head
    body: Atoms
    step: Step  # the step that holds this body


class Said(NamedTuple):
    """Something that the page says of a symbol."""

    place: Place
    traits: Traits
    passing: bool = False  # it was said under an "if"


class Stated(NamedTuple):
    setting: Setting
    place: Place


@dataclass
class Page:
    macros: Macros
    steps: list[Step] = field(default_factory=list)
    problems: list[tuple[int, Piece]] = field(default_factory=list)  # each with the number of steps before it
    settings: list[Stated] = field(default_factory=list)
    definitions: dict[str, list[Definition]] = field(default_factory=lambda: defaultdict(list))
    descriptions: dict[str, list[Said]] = field(default_factory=lambda: defaultdict(list))
    hypotheses: list[Step] = field(default_factory=list)
    moods: dict[str, list[Place]] = field(default_factory=lambda: defaultdict(list))
    letters: dict[int, dict[str, str]] = field(default_factory=dict)  # by section: its n, its penalty, and so on
    retracted: frozenset[int] = frozenset()  # the steps known to be mistakes, whose word is no longer taken
    plain: set[str] = field(default_factory=set)  # the symbols that are not always followed by a bracket

    def near(self, mood: str, step: Step, before: int = REACH, after: int = 0) -> bool:
        """Whether a sentence within so many paragraphs of the step, and in its section, has this mood."""
        section, paragraph, _ = step.place
        places = self.moods.get(mood, [])
        k = bisect_left(places, (section, paragraph - before, 0))
        return k < len(places) and places[k][:2] <= (section, paragraph + after)

    def in_section(self, mood: str, step: Step) -> bool:
        """Whether the section has had this mood, up to the paragraph after the step."""
        return self.near(mood, step, before=step.place.paragraph, after=1)

    def so_far(self, mood: str, step: Step) -> bool:
        return mood in self.moods and self.moods[mood][0].paragraph <= step.place.paragraph + 1

    def definitions_of(self, name: str, step: Step) -> tuple[list[Definition], list[Definition]]:
        """Return a name's definitions in other chains: those before the step, and the next few."""
        found = self.definitions.get(name, [])
        k = bisect_left(found, step.number, key=lambda definition: definition.step.number)
        earlier, later = found[max(0, k - MEMORY) : k], found[k : k + 4]
        earlier, later = ([d for d in part if self.is_heeded(d.step, step)] for part in (earlier, later))
        return earlier, later

    def is_heeded(self, source: Step, step: Step) -> bool:
        return source.chain is not step.chain and source.number not in self.retracted

    def traits(self, name: str, step: Step) -> Traits:
        """Gather what has been said of a symbol since it last took a shape, and is said later in the section.

        It is "stale" if none of that is from this section or the one before.
        """
        everything = self.descriptions.get(name, [])
        k = bisect_right(everything, step.place.paragraph, key=lambda said: said.place.paragraph)
        found: Traits = {}
        section = None
        for said in everything[max(0, k - MEMORY) : k]:
            if said.traits.keys() & {"matrix", "vector"} and said.place.section != section:
                found = {trait: found[trait] for trait in ("variance", "normal") if trait in found}
            section = said.place.section
            if said.passing and step.place.paragraph - said.place.paragraph > REACH:
                found |= {"special": ()} if section == step.place.section else {}
            elif "law" not in said.traits or said.place != step.place:
                found |= said.traits
        if section is not None and section < step.place.section - 1:
            found["stale"] = ()
        for said in everything[k : k + MEMORY]:
            if said.place.section == step.place.section and not said.passing:
                found = {trait: value for trait, value in said.traits.items() if trait != "law"} | found
        return found

    def described_since(self, name: str, place: Place, step: Step, *traits: str) -> bool:
        """Whether a symbol has been given one of these traits after a place, up to the step."""
        everything = self.descriptions.get(name, [])
        k = bisect_right(everything, step.place, key=lambda said: said.place)
        return any(said.place > place and said.traits.keys() & traits for said in everything[max(0, k - MEMORY) : k])

    def reached(self, step: Step) -> set[str]:
        """Return the step's symbols, and those of their nearest definitions."""
        found = set(step.symbols)
        for name in step.symbols:
            earlier, later = self.definitions_of(name, step)
            nearest = [d for d in later[:1] if d.step.lead == "where" and d.step.governs(step)] or earlier[-1:]
            found.update(symbol for definition in nearest for symbol in used(definition.body))
        return found

    def premise(self, step: Step) -> Step | None:
        """Return the last step of the equation on the line before, if this step starts an equation of its own."""
        before = self.steps[step.number - 1] if step.number and not step.k and step.op == "=" else None
        if not before or before.role or before.place.section != step.place.section or "disowned" in before.moods:
            return None
        is_next = step.chain.arrow or step.lead == "result" or (step.chain.display and before.chain.display)
        is_near = is_next and step.place.paragraph - before.place.paragraph <= 1
        return before if is_near and all(op in EQUALS for op in before.chain.ops) else None
