"""The reader and the printer. Text flows through `tokens`, `syntax` and `meaning`; `shapes` infers what is unsaid."""

from derivations.latex.errors import Misfit, ReadError
from derivations.latex.printer import to_latex, to_text
from derivations.latex.reading import Claim, read_claim, read_context, read_expression

__all__ = ["Claim", "Misfit", "ReadError", "read_claim", "read_context", "read_expression", "to_latex", "to_text"]
