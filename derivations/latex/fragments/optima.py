r"""\min and \max: the best value, whether one point attains it or many."""

from derivations.latex import readers
from derivations.latex.meaning import Meaning
from derivations.latex.nodes import Node
from derivations.terms import Term
from derivations.terms.optima import best_value


@readers.reads("optimum")
def _value(m: Meaning, node: Node) -> Term | None:
    op, low = node.data
    return best_value(m.term(node._replace(data=("arg" + op, low)))) if op in ("min", "max") else None
