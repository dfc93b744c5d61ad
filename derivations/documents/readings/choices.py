"""Drafting a reading meets choices. The first draft takes the likeliest option at each; later ones depart from it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeVar

from derivations.documents.context.page import Definition, Step

T = TypeVar("T")
Picks = dict[str, int]


class Meaning(NamedTuple):
    """Some givens, for a symbol or an assumption.

    A proof counts only if every meaning is `sound`: the page says it, or says nothing against the custom. A meaning
    that is not sound can still excuse a step. One that is not `firm` is a guess, and a refutation needs more evidence.
    """

    givens: tuple[str, ...] = ()
    origin: str = "model"  # or page, usual, described, entry, unknown, assumption, premise, hedge
    sound: bool = True
    firm: bool = True
    step: Step | None = None  # where the page says so
    definition: Definition | None = None
    needs: str | None = None  # the symbol of which this one is an entry, or the whole
    note: str = ""


class Choices:
    """The choices that one draft has met, each with whether its options are sound."""

    def __init__(self, picks: Picks) -> None:
        self.picks = picks
        self.met: dict[str, list[bool]] = {}

    def pick(self, name: str, soundness: Sequence[bool]) -> int:
        self.met[name] = list(soundness)
        return min(self.picks.get(name, 0), len(soundness) - 1)

    def choose(self, name: str, options: Sequence[tuple[T, bool]]) -> T:
        return options[self.pick(name, [sound for _, sound in options])][0]

    def takes(self, name: str, sound: bool = True) -> bool:
        """Whether this draft takes an option that the first one leaves."""
        return bool(self.pick(name, [True, sound]))

    @property
    def sound(self) -> bool:
        return all(options[min(self.picks.get(name, 0), len(options) - 1)] for name, options in self.met.items())

    def departures(self, hedged: bool) -> Iterator[Picks]:
        """Yield the picks that differ from these in one more choice."""
        for name, options in self.met.items():
            if name not in self.picks:
                yield from (self.picks | {name: k} for k, sound in enumerate(options) if k and (sound or hedged))
