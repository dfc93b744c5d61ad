"""A repair of a side, as the smallest edit of the page's source."""

from derivations.documents.formulas.displays import Side, cut
from derivations.latex import ReadError
from derivations.latex.tex import scan
from derivations.repairs.source_edits import Edit, carried_over, trimmed


def amend(side: Side, before: str, after: str) -> Edit | None:
    """The edit that makes a side say `after` where it now says `before`, both in LaTeX, or None if none is sure."""
    try:
        (old,), (new,) = ([node for chain in cut(scan(text)) for node in chain.sides] for text in (before, after))
    except (ReadError, ValueError):
        return None
    source = side.span.source.text
    edit = carried_over(source, side.node, old, new, after)
    return edit and trimmed(source, edit)
