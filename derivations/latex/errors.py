"""Why a text was not read, and where."""

from enum import Enum

from derivations.errors import InputError
from derivations.latex.alternatives import Alternative
from derivations.terms import Context, Dim, Term

_WINDOW = 50


class Cause(Enum):
    """The kind of a fault. Programs look at this, and never at the wording."""

    MALFORMED = "malformed"  # it is no formula: a bracket is left open, or an argument is missing
    LIMIT = "limit"  # it is too long, or nested too deeply
    AMBIGUOUS = "ambiguous"  # it has two usual meanings
    UNSUPPORTED = "unsupported"  # it is mathematics that is not read
    UNDEFINED = "undefined"  # the subject needs a definition
    FUNCTION = "function"  # the subject may be a function, and is not defined as one
    NOT_RANDOM = "not random"  # a moment is taken, but the subject has no law
    SHAPE = "shape"  # the shapes do not fit, or fit only if the subject is shrunk
    CONFLICT = "conflict"  # it goes against an earlier given


class ReadError(InputError):
    """`text` is the claim or the given at fault, and the fault lies from `start` to `end`.

    `subject` is the label of the symbol that the fault is about, if there is one.
    """

    alternatives: frozenset[Alternative] = frozenset()  # the second meanings that were passed over before the fault

    def __init__(
        self,
        message: str,
        text: str = "",
        start: int = 0,
        end: int = 0,
        cause: Cause = Cause.UNSUPPORTED,
        subject: str = "",
    ) -> None:
        super().__init__(message)
        self.message, self.text, self.start, self.end = message, text, start, end
        self.cause, self.subject = cause, subject

    def __str__(self) -> str:
        if not self.text.strip():
            return self.message
        first, end = max(0, self.start - _WINDOW), min(self.end, self.start + 2 * _WINDOW)
        shown = "".join(c if c.isprintable() else " " for c in self.text[first : end + _WINDOW])
        return f"{self.message}\n    {shown}\n    {' ' * (self.start - first)}{'^' * max(1, end - self.start)}"


class Misfit(ReadError):
    """The shapes of a claim fit only if the two sizes in `clash` are equal."""

    clash: tuple[Dim, Dim]
    context: Context
    inferred: tuple[Term, ...]  # the undeclared symbols before the fault


def fault(message: str, start: int, end: int, cause: Cause = Cause.UNSUPPORTED, subject: str = "") -> ReadError:
    """An error in the statement that is being read. Its text is added by whoever has it."""
    return ReadError(message, "", start, end, cause, subject)
