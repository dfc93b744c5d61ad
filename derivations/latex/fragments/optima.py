r"""\min and \max: over a variable, whether one point attains the best value or many, and over an index."""

from derivations.latex import readers, trees
from derivations.latex.errors import Cause, fault
from derivations.latex.meaning import Meaning
from derivations.latex.nodes import Node
from derivations.latex.tokens import spell
from derivations.terms import Term, build
from derivations.terms.optima import best_value
from derivations.terms.pointwise import largest
from derivations.terms.rewrite import fresh_index


@readers.reads("optimum")
def _value(m: Meaning, node: Node) -> Term | None:
    op, low = node.data
    if op not in ("min", "max"):
        return None
    if not _runs_over_an_index(m, node):
        return best_value(m.term(node._replace(data=("arg" + op, low))))
    whole = m.term(node._replace(kind="big", data=("sum", low)))
    if whole.op != "sum" or whole.args[1].op == "cases" or whole.args[0].args:
        raise fault("this is read only over all the values of one index", node.start, node.end, Cause.UNSUPPORTED)
    i, body = whole.args
    found = largest(m.make(node, build.vector, i, body if op == "max" else build.neg(body), lenient=True))
    return found if op == "max" else build.neg(found)


def _runs_over_an_index(m: Meaning, node: Node) -> bool:
    subscripts = {token.text for part in trees.walk(node.args[0]) if part.kind == "sub" for token in part.data}
    return any(token.text in subscripts and m.could_index(token.text) for token in node.data[1])


@readers.reads("sub")
def _maximum_norm(m: Meaning, node: Node) -> Term | None:
    if node.args[0].kind != "norm" or spell(node.data).strip() != r"\infty":
        return None
    a = m.term(node.args[0].args[0])
    i = fresh_index(build.index("j", a.shape[0]), a)
    return largest(build.vector(i, build.abs(m.make(node, build.entry, a, i, lenient=True))))
