"""Kronecker and entrywise products, vec, and the law of a matrix."""

from derivations.latex import readers
from derivations.latex.errors import Cause, fault
from derivations.latex.givens import Givens
from derivations.latex.names import label_of
from derivations.latex.scope import Definition
from derivations.latex.statements import Chain
from derivations.terms import build, mentions, subterms
from derivations.terms.kronecker import hadamard, kron, unvec, vec

readers.FUNCTIONS |= {"otimes": kron, "odot": hadamard, "vec": vec}


@readers.states
def _law_of_a_matrix(g: Givens, chain: Chain) -> bool:
    """The law belongs to the stacked columns, and the matrix becomes a name for them, folded."""
    left, right = chain.sides[0], chain.sides[-1]
    if chain.operators != ("~",) or (left.kind, left.data) != ("call", ("vec", 1)) or right.kind != "law":
        return False
    label, law = label_of(left.args[0]), g.term(right)
    old = g.scope.table.get(label or "")
    if label is None or (old and old.term.op != "sym") or law.op not in ("normal", "moments") or law.random:
        raise fault("this is read for a new matrix, with a fixed mean and covariance", left.start, right.end)
    products = [part for part in subterms(law.args[1]) if part.op == "kron" and part.shape == law.args[1].shape]
    if old is None and not products:
        raise fault(f"declare the shape of `{label}` first", left.start, left.end, Cause.UNDEFINED)
    shape = old.term.shape if old else (products[0].args[1].shape[0], products[0].args[0].shape[0])
    earlier = [
        *(d.term for d in g.scope.table.values() if d is not old),
        *(t for h in g.scope.hypotheses for t in h[1:]),
    ]
    if old and any(mentions(term, old.term) for term in (law, *earlier)):
        raise fault(f"give the law of `{label}` before it is used", left.start, right.end, Cause.CONFLICT)
    g.take_over(label, shape)
    stacked = g.declare(rf"\operatorname{{vec}}({label})", law.shape, "random")
    g.scope.symbols = tuple(symbol for symbol in g.scope.symbols if not (old and symbol is old.term))
    g.scope.laws += ((stacked, law),)
    g.scope.table[label] = Definition(build.name(label, g.make(left, unvec, stacked, *shape, lenient=True)))
    return True
