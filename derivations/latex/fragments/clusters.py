"""A matrix for each cluster, or a vector for each member of one. They are the blocks, or the rows, of one matrix."""

from functools import reduce

from derivations.latex import readers
from derivations.latex.givens import Givens
from derivations.latex.names import label_of
from derivations.latex.statements import Chain
from derivations.terms import Dim, build
from derivations.terms.kronecker import kron


@readers.states
def _stacked(g: Givens, chain: Chain) -> bool:
    name, members = chain.sides[0], chain.sides[-1]
    if chain.operators != ("in",) or name.kind != "sub" or (members.kind, members.data) != ("set", "real"):
        return False
    letters, head = [token.text for token in name.data if token.text != ","], label_of(name.args[0])
    ranged = {label for label, _ in chain.ranges}
    if (
        head is None
        or g.known(head)
        or (len(letters), len(members.args)) not in ((1, 2), (2, 1))
        or ranged != set(letters)
    ):
        return False
    g.set_conditions(chain)
    indices, sizes = [g.index(letter, name) for letter in letters], [g.dim(size) for size in members.args]
    picks = [build.transpose(build.unit(i)) for i in indices] + [build.eye(n) for n in sizes[:-1]]
    whole = g.declare(head, (reduce(Dim.times, (pick.shape[1] for pick in picks)), sizes[-1]))
    part = build.mul(reduce(kron, picks), whole)
    g.name(name, part if len(sizes) == 2 else build.transpose(part), ())
    return True
