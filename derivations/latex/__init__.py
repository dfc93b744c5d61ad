"""The reader and the printer.

Text flows through `lexer`, `syntax` and `meaning`, and `shapes` infers the sizes that are unsaid. `reading` runs them
over the givens and then the claim.
"""

from derivations.latex.errors import Misfit, ReadError
from derivations.latex.printer import to_latex, to_text
from derivations.latex.reading import Claim, read_claim, read_context, read_expression

__all__ = ["Claim", "Misfit", "ReadError", "read_claim", "read_context", "read_expression", "to_latex", "to_text"]
