"""The tables through which the modules under `rules/` add operators to the kernel. Whatever is in them is trusted.

Several handlers may share an operator. The first that does not return None decides.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Generic, TypeVar

if TYPE_CHECKING:
    from derivations.kernel.algebra import Atom, Poly
    from derivations.kernel.goal import Goal
    from derivations.kernel.moments import Law
    from derivations.kernel.rewriting import Rewriter
    from derivations.kernel.state import State
    from derivations.terms import Context, Dim, Relation, Term

Handler = TypeVar("Handler", bound=Callable[..., Any])


class Table(Generic[Handler]):
    """Handlers by name. The table itself is the decorator that enters one."""

    def __init__(self) -> None:
        self.handlers: dict[str, list[Handler]] = {}

    def __call__(self, *names: str) -> Callable[[Handler], Handler]:
        def enter(handler: Handler) -> Handler:
            for name in names:
                self.handlers.setdefault(name, []).append(handler)
            return handler

        return enter

    def __contains__(self, name: str) -> bool:
        return name in self.handlers

    def ask(self, name: str, *arguments: Any) -> Any:
        for handler in self.handlers.get(name, ()):
            if (answer := handler(*arguments)) is not None:
                return answer
        return None


class Hooks(list[Handler]):
    """Handlers that are all called. The list itself is the decorator that enters one."""

    def __call__(self, handler: Handler) -> Handler:
        self.append(handler)
        return handler


defines: Table[Callable[[Term, Context], Term | None]] = Table()
"""A more basic term that is equal to this one, and defined wherever it is."""

lays_out: Table[Callable[[Goal, Term], tuple[Term, ...] | None]] = Table()
"""The terms from which this one is computed, if they are not its arguments."""

lowers: Table[Callable[[State, Term, list[Poly]], Poly | None]] = Table()
"""The polynomial of a term, from those of its parts."""

locates: Table[Callable[[State, Term, Dim], Poly | None]] = Table()
"""The unit column of a subscript."""

differentiates: Table[Callable[[Term, list[Term | None]], Term | None]] = Table()
"""The change of a term, from those of its arguments."""

compares: Table[Callable[[State, Relation], tuple[str, Poly] | None]] = Table()
"""A relation as "p op 0"."""

has_moments: Table[Callable[[State, Term], Law | None]] = Table()
"""The mean and the covariance of a law."""

simplifies: Table[Callable[[Rewriter, Atom], Poly | None]] = Table()
"""A simpler value of a letter or a scalar atom that is not transposed, by its kind."""

meets: Table[Callable[[Atom, Atom], Poly | None]] = Table()
"""The product of two neighbouring letters, by the kind of either."""

letter: Table[Callable[[Atom], bool]] = Table()
"""Whether a letter in a certificate is well formed."""

extends: Hooks[Callable[[Goal], None]] = Hooks()
"""Adds to a goal the terms that some rules need."""
