"""The tables through which the modules under `tactics/` add to the search."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from derivations.kernel.tables import HandlerTable, Hooks

if TYPE_CHECKING:
    from derivations.kernel.algebra import Atom, Poly
    from derivations.search.attempt import ProofAttempt
    from derivations.search.term_writer import TermWriter
    from derivations.terms import Term

begins: Hooks[Callable[[ProofAttempt], None]] = Hooks()
"""Called once the hypotheses are taken in."""

prepares: HandlerTable[Callable[[ProofAttempt, Term], None]] = HandlerTable()
"""Called on a term of the goal, by its operator, once its parts are ready."""

normalises: HandlerTable[Callable[[ProofAttempt, Atom], None]] = HandlerTable()
"""Called on a function of polynomials, by its kind, when it appears and at each further effort."""

finds_signs: Hooks[Callable[[ProofAttempt, Poly, Poly, bool, int], bool]] = Hooks()
"""Shows that a polynomial, given with its normal form, is ⪰ 0 or strictly so, to a depth of search."""

inverts: Hooks[Callable[[ProofAttempt, Poly, int], Iterator[Poly]]] = Hooks()
"""Guesses at the inverse of a matrix, to a depth of search."""

concludes: Hooks[Callable[[ProofAttempt, int], bool]] = Hooks()
"""Tried at each effort. True says that a rule has concluded the goal."""

writes: HandlerTable[Callable[[TermWriter, Atom], Term | None]] = HandlerTable()
"""An atom as a term, by its kind."""
