"""What an instance of a claim must provide: its sizes, its symbols, and the conditions on them."""

from collections.abc import Mapping
from dataclasses import replace

from derivations.instances.matrices import Matrix
from derivations.terms import Context, Dim, Relation, Term
from derivations.terms.conditioning import conditions_of
from derivations.terms.limits import SEQUENTIAL, N
from derivations.terms.operators import LINEAR
from derivations.terms.term import parts_of, speaks_of_chance

MAX_SIZE = 128
MAX_OUTCOMES = 16
LEAVES = frozenset({"sym", "random", "groups"})


def is_polynomial(term: Term) -> bool:
    """Whether a term is a polynomial in the random symbols."""

    def is_allowed(part: Term) -> bool:
        if part.op == "power":
            return part.args[1].op == "num" and part.args[1].data >= 0 and part.args[1].data.denominator == 1
        return part.op in LINEAR or part.op in ("random", "mul") or (part.op == "div" and not part.args[1].random)

    return all(is_allowed(part) for part in parts_of(term) if part.random)


def _with_draws(context: Context, symbols: list[Term]) -> Context:
    """A random symbol with n rows and no law needs one for each n. Independent draws will do."""
    taken = {*context.laws, *(symbol for sample in context.samples for symbol in sample)}
    rest = tuple(s for s in symbols if s.op == "random" and s.shape[0] == N and s not in taken)
    return replace(context, samples=(*context.samples, rest)) if rest else context


class InstanceProblem:
    def __init__(self, context: Context, relation: Relation | None = None) -> None:
        self.context, self.relation = context, relation
        claims = (relation,) if relation else ()
        sides = [side for stated in (*context.hypotheses, *claims) for side in stated[1:]]
        roots = (*context.symbols, *context.laws, *context.laws.values(), *context.written, *sides)
        self.terms = dict.fromkeys(term for root in roots for term in parts_of(root))
        self.symbols = [term for term in self.terms if term.op in LEAVES]
        shapes = {term.shape for term in self.terms}
        self.dims: set[Dim] = {dim for shape in shapes for dim in shape}
        self.dims.update(term.data[1] for term in self.terms if term.op == "index")
        numbers = {term.data for term in self.terms if term.op in ("size", "part")}
        self.sizes = sorted({name for dim in self.dims | numbers for name in dim.names})
        conditional = any(conditions_of(term) for term in self.terms)
        self.almost_surely = conditional or any(map(speaks_of_chance, claims))
        """Whether a hypothesis on random symbols is about all outcomes, and not just the one in question."""
        self.has_limits = any(term.op in SEQUENTIAL for term in self.terms)
        if self.has_limits:
            self.context = context = _with_draws(context, self.symbols)
        self.drawn = [s for sample in context.samples for s in sample if s in self.terms]
        self.lawless = [s for s in self.symbols if s.op == "random" and s not in context.laws and s not in self.drawn]
        self.has_chance = self.almost_surely or any(map(speaks_of_chance, context.hypotheses))

    def needs(self, *terms: Term) -> set[Term]:
        """The symbols on which the terms, or the laws of their random symbols, depend."""
        found = {part for term in terms for part in parts_of(term) if part.op in LEAVES}
        laws = [self.context.laws[symbol] for symbol in found if symbol in self.context.laws]
        return found | self.needs(*laws) if laws else found

    def fits(self, sizes: Mapping[str, int], values: Mapping[str, Matrix]) -> bool:
        """Whether every size and symbol has a value of the right shape."""
        if not (all(sizes.get(name, 0) >= 1 for name in self.sizes) and all(s.data in values for s in self.symbols)):
            return False
        if not all(1 <= dim.value(sizes) <= 2 * MAX_SIZE for dim in self.dims):
            return False
        outcomes = max((len(values[s.data]) // s.shape[0].value(sizes) for s in self.lawless), default=1)
        heights = {s: s.shape[0].value(sizes) * (outcomes if s in self.lawless else 1) for s in self.symbols}
        for sample in self.context.samples:  # a row for each value of a draw
            heights |= dict.fromkeys(sample, max((len(values.get(s.data, ())) for s in sample), default=0) or 1)
        return 1 <= outcomes <= MAX_OUTCOMES and all(
            [len(row) for row in values[s.data]] == [s.shape[1].value(sizes)] * heights[s] for s in self.symbols
        )
