"""Textbook steps for a claim. The search is untrusted: the kernel checks every line that is printed.

General facts are entries in tables (`schemas`), which one matcher reads (`patterns`). `rules` has the named rewrites,
and `premises` turns hypotheses and earlier theorems into more of them. `rewrite_search` strings them together,
`arguments` knows the plans for each kind of claim, `writer` makes checked lines, `audience` fits those to the
reader, and `typesetting` prints them.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from derivations.explain.derivation import Derivation, Known, Step

if TYPE_CHECKING:
    from derivations.explain.audience import Audience, explain

__all__ = ["Audience", "Derivation", "Known", "Step", "explain"]


def __getattr__(name: str) -> Any:
    """The search is loaded on first use, since the library needs only the data."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.audience"), name)
