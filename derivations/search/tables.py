"""The tables through which the modules under `tactics/` add to the search."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from derivations.kernel.tables import Hooks, Table

if TYPE_CHECKING:
    from derivations.kernel.algebra import Atom, Poly
    from derivations.search.workspace import Workspace
    from derivations.search.writing import Writer
    from derivations.terms import Term

begins: Hooks[Callable[[Workspace], None]] = Hooks()
"""Called once the hypotheses are taken in."""

prepares: Table[Callable[[Workspace, Term], None]] = Table()
"""Called on a term of the goal, by its operator, once its parts are ready."""

normalises: Table[Callable[[Workspace, Atom], None]] = Table()
"""Called on a function of polynomials, by its kind, when it appears and at each further effort."""

finds_signs: Hooks[Callable[[Workspace, Poly, Poly, bool, int], bool]] = Hooks()
"""Shows that a polynomial, given with its normal form, is ⪰ 0 or strictly so, to a depth of search."""

inverts: Hooks[Callable[[Workspace, Poly, int], Iterator[Poly]]] = Hooks()
"""Guesses at the inverse of a matrix, to a depth of search."""

concludes: Hooks[Callable[[Workspace, int], bool]] = Hooks()
"""Tried at each effort. True says that a rule has concluded the goal."""

writes: Table[Callable[[Writer, Atom], Term | None]] = Table()
"""An atom as a term, by its kind."""
