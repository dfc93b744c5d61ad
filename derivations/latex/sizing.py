"""The state of reading one statement, and how it deals with sizes and indices."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from derivations.latex.alternatives import Alternative
from derivations.latex.errors import Misfit, ReadError, fault
from derivations.latex.nodes import Node
from derivations.latex.scope import Restart, Scope
from derivations.latex.shapes import UNKNOWN, Binding, Equations, Options, unknowns
from derivations.latex.syntax import Parser
from derivations.latex.tokens import Tokens
from derivations.terms import ONE, Dim, Relation, ShapeError, Term, build, subterms
from derivations.terms.rewrite import as_dim

T = TypeVar("T")
MAX_SIZE = 1000


def _one_for_identity(summands: Sequence[Term]) -> bool:
    """Whether this may be I - H or XᵀX + λI, written with a 1."""
    terms = [term.args[0] if term.op == "neg" else term for term in summands]
    squares = [term for term in terms if term.shape[0] == term.shape[1] != ONE]
    is_bold = any((term.args[-1] if term.op == "mul" else term).op == "ones" for term in terms)
    return any(is_bold or (build.num(1) in terms and square.op in ("name", "sym")) for square in squares)


class Sizing(ABC):
    def __init__(self, scope: Scope, binding: Binding) -> None:
        self.scope, self.binding = scope, binding
        self.bound: dict[str, Term] = {}
        self.varied: frozenset[str] = frozenset()  # the variables of the optima being read
        self.above: list[str] = []  # what the node being read stands under, other than arithmetic
        self.sizing = False  # whether an undeclared letter is a new size

    @abstractmethod
    def term(self, node: Node) -> Term: ...

    def parser(self, tokens: Tokens) -> Parser:
        return Parser(tokens, self.scope.grammar)

    def parse(self, tokens: Tokens) -> Node:
        return self.parser(tokens).inner(tokens)

    # ---- Unknowns

    def unknown(self, node: Node, role: str, which: str = "") -> Dim:
        name = f"?{self.scope.number}:{node.start}{role}{which}"
        dim = self.binding.get(name, Dim.of(name))
        if unknowns(dim):
            self.scope.roles |= {(dim, role)}
        return self.positive(dim)

    def choose(self, node: Node, costs: Sequence[int]) -> int:
        """Pick one of several readings, each with its cost."""
        name = f"?{self.scope.number}:{node.start}choice"
        if name not in self.binding:
            raise Options([[(Dim.of(name), Dim(k + 1))] for k in range(len(costs))], self.scope.cost)
        choice = self.binding[name].constant - 1
        self.scope.cost += costs[choice]
        return choice

    def takes(self, alternative: Alternative) -> bool:
        """Whether this reading gives a notation its second meaning."""
        self.scope.alternatives |= {alternative} - self.scope.hints.taken
        return alternative in self.scope.hints.taken

    def make(self, node: Node, constructor: Callable[..., T], *args: Any, lenient: bool = False) -> T:
        """Call a constructor of terms. With `lenient`, shapes that do not fit may be a notation that is not read."""
        try:
            return constructor(*args)
        except ShapeError as error:
            options: list[Equations] = [[error.clash]]
            if constructor is build.mul:
                loose = [f for f in args if unknowns(*f.shape) and set(f.shape) & set(error.clash)]
                scalars: list[Equations] = [[(dim, ONE) for dim in factor.shape] for factor in loose]
                options = scalars + options if ONE in error.clash else options + scalars
            message = self.with_letters(str(error))
            if constructor is build.add and "y" in self.scope.modelled and ONE in error.clash:
                columns = all(term.shape[1] == ONE for term in args)  # as in y - ȳ, it may be meant entry by entry
                lenient, message = lenient or columns, message + r"; for each entry, use \mathbf{1}" * columns
            if constructor is build.add and _one_for_identity(args):
                lenient, message = True, message + "; for the identity, write I"
            failure = (ReadError if lenient else Misfit)(message, "", node.start, node.end)
            if isinstance(failure, Misfit):
                failure.clash = error.clash
            raise Options(options, self.scope.cost, failure) from None
        except ValueError as error:
            raise fault(str(error), node.start, node.end) from None

    def with_letters(self, message: str) -> str:
        """Show each size that is still unknown as a letter that has no other use."""
        taken = self.scope.sizes.keys() | self.scope.table.keys() | self.scope.uses.keys()
        spare = (letter for letter in "mqrd" if letter not in taken)
        letters = dict(zip(dict.fromkeys(UNKNOWN.findall(message)), spare, strict=False))
        return UNKNOWN.sub(lambda found: letters.get(found[0], "?"), message)

    def fit(self, node: Node, found: Dim, needed: Dim, message: str) -> None:
        if found != needed:
            raise Options([[(found, needed)]], self.scope.cost, fault(self.with_letters(message), node.start, node.end))

    # ---- Sizes that are written

    def positive(self, dim: Dim) -> Dim:
        """Sizes are at least 1, so writing n - p as a size assumes that n > p."""
        if not dim.at_least(ONE) and not unknowns(dim):
            self.assume(Relation(">=", build.size(dim), build.num(1)))
        return dim

    def assume(self, relation: Relation) -> None:
        if relation not in self.scope.hypotheses:
            self.scope.hypotheses += (relation,)

    def measure(self, node: Node) -> Term:
        """Read a term in which a new letter is a size."""
        before, self.sizing = self.sizing, True
        term = self.term(node)
        self.sizing = before
        late = {(t.data, Dim.of(t.data)) for t in subterms(term) if t.op == "sym" and t.data in self.scope.inferred}
        if late - self.scope.hints.sizes:
            raise Restart(self.scope.hints._replace(sizes=self.scope.hints.sizes | late))
        return term

    def dim(self, node: Node, term: Term | None = None) -> Dim:
        dim = as_dim(term or self.measure(node), products=True)
        if dim is None or not (dim.parts or dim.constant >= 1):
            raise fault("a size is a whole number from 1, such as 3, n or p + 1", node.start, node.end)
        if max(abs(k) for k in (dim.constant, *(k for _, k in dim.parts))) > MAX_SIZE:
            raise fault(f"a number in a size may be at most {MAX_SIZE}; use a letter", node.start, node.end)
        return self.positive(dim)

    # ---- Indices

    def index(self, label: str, node: Node, limit: Dim | None = None, group: Term | None = None) -> Term:
        """The index with this label. A new one is free, and runs over all of `limit`, or its part in `group`."""
        if label in self.bound:
            return self.bound[label]
        if label not in self.scope.indices:
            within = (self.scope.grouping, group) if group and self.scope.grouping else None
            self.scope.indices[label] = build.index(label, limit or self.unknown(node, "index", label[-1]), within)
        return self.scope.indices[label]

    def is_index(self, label: str) -> bool:
        return label in self.bound or label in self.scope.indices

    @contextmanager
    def binding_index(self, index: Term) -> Iterator[None]:
        outer, self.bound = self.bound, {**self.bound, index.data[0]: index}
        yield
        self.bound = outer
