"""Why a text was not read, and where."""

from derivations.errors import InputError
from derivations.terms import Context, Dim

_WINDOW = 50


class ReadError(InputError):
    """`text` is the claim or the given at fault, and the fault lies from `start` to `end`."""

    def __init__(self, message: str, text: str = "", start: int = 0, end: int = 0) -> None:
        super().__init__(message)
        self.message, self.text, self.start, self.end = message, text, start, end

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


def fault(message: str, start: int, end: int) -> ReadError:
    """An error in the statement that is being read. Its text is added by whoever has it."""
    return ReadError(message, "", start, end)
