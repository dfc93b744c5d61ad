"""The tables through which the modules under `rules/` add operators to the kernel. Whatever is in them is trusted.

Several handlers may share an operator. The first that does not return None decides.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Generic, TypeVar

if TYPE_CHECKING:
    from derivations.kernel.algebra import Atom, Poly
    from derivations.kernel.goal import Goal
    from derivations.kernel.moments import MomentLaw
    from derivations.kernel.rewriting import Rewriter
    from derivations.kernel.state import State
    from derivations.terms import Context, Dim, Relation, Term

Handler = TypeVar("Handler", bound=Callable[..., Any])


class HandlerTable(Generic[Handler]):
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


defines: HandlerTable[Callable[[Term, Context], Term | None]] = HandlerTable()
"""A more basic term that is equal to this one, and defined wherever it is."""

lays_out: HandlerTable[Callable[[Goal, Term], tuple[Term, ...] | None]] = HandlerTable()
"""The terms from which this one is computed, if they are not its arguments."""

lowers: HandlerTable[Callable[[State, Term, list[Poly]], Poly | None]] = HandlerTable()
"""The polynomial of a term, from those of its parts."""

locates: HandlerTable[Callable[[State, Term, Dim], Poly | None]] = HandlerTable()
"""The unit column of a subscript."""

differentiates: HandlerTable[Callable[[Term, list[Term | None]], Term | None]] = HandlerTable()
"""The change of a term, from those of its arguments."""

compares: HandlerTable[Callable[[State, Relation], tuple[str, Poly] | None]] = HandlerTable()
"""A relation as "p op 0"."""

has_moments: HandlerTable[Callable[[State, Term], MomentLaw | None]] = HandlerTable()
"""The mean and the covariance of a law."""

simplifies: HandlerTable[Callable[[Rewriter, Atom], Poly | None]] = HandlerTable()
"""A simpler value of a letter or a scalar atom that is not transposed, by its kind."""

meets: HandlerTable[Callable[[Atom, Atom], Poly | None]] = HandlerTable()
"""The product of two neighbouring letters, by the kind of either."""

letter: HandlerTable[Callable[[Atom], bool]] = HandlerTable()
"""Whether a letter in a certificate is well formed."""

extends: Hooks[Callable[[Goal], None]] = Hooks()
"""Adds to a goal the terms that some rules need."""
