"""Which integrals and sums run over all the values of a variable."""

from derivations.documents.context.expressions import Expr


def is_total(e: Expr) -> bool:
    """Whether this sums a function, such as a density, over the whole range of one variable."""
    if e.kind == "big":
        is_whole = e.data[0] == "sum" and any(part.kind == "name" and part.label == e.index for part in e.args[0].parts)
    else:
        is_whole = e.kind == "opaque" and e.data[0] == "integral" and len(e.args) == 2 and e.data[2] in ("", r"\infty")
        is_whole = is_whole and (not e.data[2] or e.data[1] in ("0", r"-\infty"))
    return is_whole and e.has("apply", "density")
