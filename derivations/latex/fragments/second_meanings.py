"""Parameters and logarithms on which books differ."""

from derivations.latex import readers
from derivations.latex.alternatives import Alternative
from derivations.latex.meaning import Meaning, by_entries
from derivations.latex.nodes import Node
from derivations.latex.shape_conventions import label_of, letter_of
from derivations.terms import Term, build

_PRECISIONS = frozenset({r"\alpha", r"\beta", r"\lambda", r"\tau", r"\Lambda"})


@readers.reads("law")
def _last_parameter(m: Meaning, node: Node) -> Term | None:
    (name, count), last = node.data, node.args[node.data[1] - 1]
    letter = letter_of(label_of(last) or "") if last.kind in ("symbol", "sub") else None
    is_figure = last.kind == "number" and last.data != 1 and "given" in m.above
    if name in ("gamma", "exponential") and m.takes(Alternative.SCALE):
        value = m.make(node, build.inv, m.term(last), lenient=True)
    elif name == "normal" and (letter in ("s", r"\sigma") or is_figure) and m.takes(Alternative.DEVIATION):
        value = m.make(node, build.power, m.term(last), build.num(2), lenient=True)
    elif name == "normal" and letter in _PRECISIONS and m.takes(Alternative.PRECISION):
        value = m.make(node, build.inv, m.term(last), lenient=True)
    elif name in ("noncentral chi2", "noncentral fisher") and m.takes(Alternative.HALF):
        value = m.make(node, build.mul, build.num(2), m.term(last), lenient=True)
    else:
        return None
    return m.make(node, m.constructor(readers.LAWS, name, count, node), *map(m.term, node.args[: count - 1]), value)


def logarithm(m: Meaning, a: Term, node: Node) -> Term:
    """That of a number, or of a power of one, may be to base 10 or 2."""
    natural = m.make(node, by_entries, build.log, a, lenient=True)
    if not any(part.op == "num" for part in a.args or [a]):
        return natural
    base = 10 if m.takes(Alternative.DECIMAL) else 2 if m.takes(Alternative.BINARY) else None
    return build.div(natural, build.log(build.num(base))) if base else natural
