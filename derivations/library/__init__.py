"""Theorems with derivations that the kernel checks, and the book made of them.

`calc` records a derivation, `statement` reads and checks it, `topics` holds the library's own, `catalogue` finds them,
and `writers` prints them.
"""

from derivations.library.calc import Calc
from derivations.library.catalogue import Chapter, chapters, search, theorems
from derivations.library.statement import Theorem, TheoremError, theorem
from derivations.library.writers import theorem_sections, write_book

__all__ = [
    "Calc",
    "Chapter",
    "Theorem",
    "TheoremError",
    "chapters",
    "search",
    "theorem",
    "theorem_sections",
    "theorems",
    "write_book",
]
