"""The blackboard on which a theorem's derivation is written. It only records: `Theorem` reads and checks the lines."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, Self

from derivations.errors import InputError


class Citable(Protocol):
    """An earlier theorem."""

    @property
    def title(self) -> str: ...


Reason = str | Citable | tuple[str | Citable, ...]


class WrittenChain(NamedTuple):
    """Formulas joined by relations: its pieces, put together, are a claim in LaTeX."""

    pieces: list[str]
    reasons: list[Reason]


class Need(NamedTuple):
    """An assumption, in words, and the setting that lacks it."""

    what: str
    model: str | None
    given: tuple[str, ...] | None


class Calc:
    """A derivation, line by line. The first line starts from the left side of the claim.

    A reason (`by`) is a phrase with formulas between dollars, an earlier theorem, or a tuple of these.
    """

    def __init__(self, claim: str, left: str) -> None:
        self._claim = claim
        self._open: WrittenChain | None = WrittenChain([left], [])
        self.chains: list[WrittenChain] = []
        self.needed: list[Need] = []

    def start(self, formula: str) -> Self:
        """Begin another chain, from this formula."""
        self._open = WrittenChain([formula], [])
        return self

    def have(self, relation: str, *, by: Reason) -> None:
        """State a relation on a line of its own."""
        self.chains.append(WrittenChain([relation], [by]))
        self._open = None

    def hence(self, *, by: Reason) -> None:
        """State the claim itself, as following from the lines above."""
        self.have(self._claim, by=by)

    def needs(self, what: str, *, model: str | None = None, given: Sequence[str] | None = None) -> None:
        """Say that the claim fails without `what`, which this model or these givens lack. A counterexample is found."""
        self.needed.append(Need(what, model, None if given is None else tuple(given)))

    def _line(self, sign: str, formula: str, by: Reason) -> None:
        if self._open is None:
            raise InputError(f"nothing is on the left of `{sign} {formula}`: call calc.start first")
        if not self._open.reasons:
            self.chains.append(self._open)
        self._open.pieces.append(f"{sign} {formula}")
        self._open.reasons.append(by)

    def eq(self, formula: str, *, by: Reason) -> None:
        self._line("=", formula, by)

    def le(self, formula: str, *, by: Reason) -> None:
        self._line(r"\le", formula, by)

    def lt(self, formula: str, *, by: Reason) -> None:
        self._line("<", formula, by)

    def ge(self, formula: str, *, by: Reason) -> None:
        self._line(r"\ge", formula, by)

    def gt(self, formula: str, *, by: Reason) -> None:
        self._line(">", formula, by)

    def preceq(self, formula: str, *, by: Reason) -> None:
        self._line(r"\preceq", formula, by)

    def prec(self, formula: str, *, by: Reason) -> None:
        self._line(r"\prec", formula, by)

    def succeq(self, formula: str, *, by: Reason) -> None:
        self._line(r"\succeq", formula, by)

    def succ(self, formula: str, *, by: Reason) -> None:
        self._line(r"\succ", formula, by)

    def sim(self, law: str, *, by: Reason) -> None:
        self._line(r"\sim", law, by)
