"""Giving values to one group of symbols, by moving a drawn guess onto the solutions of its conditions."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import chain

from derivations.instances import matrices, matrix_families, relations
from derivations.instances.checking import Condition
from derivations.instances.errors import UndefinedError, UnsureError
from derivations.instances.evaluation import Valuation
from derivations.instances.matrices import Matrix, cells, folded, product, transpose
from derivations.instances.matrix_families import ValueSource
from derivations.instances.polynomials import HALF, rational_roots, variable
from derivations.instances.scalars import Scalar
from derivations.terms import Relation, Term, build
from derivations.terms.conditioning import PLAIN, conditions_of
from derivations.terms.operators import LINEAR
from derivations.terms.rewrite import unfolded

Group = tuple[Term, ...]  # symbols that are solved for together
System = tuple[Matrix, list[int]]  # linear equations in echelon form, with the constant last; and their pivots
MAX_UNKNOWNS, MAX_PROJECTED = 1_000, 40


class SymbolGroup:
    def __init__(
        self,
        scope: Valuation,
        values: dict[str, Matrix],
        group: Group,
        shapes: list[tuple[int, int]],
        due: list[Condition],
        almost_surely: bool,
    ) -> None:
        self.almost_surely = almost_surely
        self.scope, self.values, self.group, self.shapes, self.due = scope, values, group, shapes, due
        self.count = sum(rows * columns for rows, columns in shapes)
        self.known = dict(scope.known)
        self.system: System | None = None
        self.solved = False  # whether there are linear equations
        self.forced = False  # whether they leave only 0
        self.hopeless = False  # whether no other draw can succeed

    def place(self, entries: list[Scalar], unknowns: int = 0) -> None:
        self.scope.budget.spend(10 + 2 * len(entries))
        self.scope.known, self.scope.ensembles, self.scope.unknowns = dict(self.known), {}, unknowns
        for symbol, (rows, columns) in zip(self.group, self.shapes, strict=True):
            self.values[symbol.data], entries = folded(entries[: rows * columns], columns), entries[rows * columns :]

    def _accepts(self, entries: list[Scalar]) -> bool:
        self.place(entries)
        return all(condition.holds(self.scope) for condition in self.due)

    def fit(self, drawn: list[Matrix], source: ValueSource) -> bool:
        guess = [x for value in drawn for x in cells(value)]
        if self._accepts(guess):
            return True
        if self.count > MAX_UNKNOWNS:
            return False
        if self.system is None:
            self.system = self._reduced(
                [h for c in self.due if c.relation for h in _forms(c.relation)] + list(self._supports())
            )
            self.solved = bool(self.system[1])
            self.forced = len(self.system[1]) == self.count and not any(row[-1] for row in self.system[0])
            self.hopeless = len(self.system[1]) >= self.count or self.count in self.system[1]
        if any(map(self._accepts, self._solutions(self.system, guess))):
            return True
        special = (entries for solver in _SOLVERS for entries in solver(self, guess, source))
        others = chain(special, self._with_slack(guess, source), self._on_a_line(self.system, guess, source))
        return not self.hopeless and any(map(self._accepts, others))

    def _on_a_line(self, system: System, guess: list[Scalar], source: ValueSource) -> Iterator[list[Scalar]]:
        """Points at which an equation that is not linear holds, on a line of solutions of those that are."""
        curved = [c.relation for c in self.due if c.relation and c.relation.op == "="]
        curved = [h for h in curved if not may_be_linear(h, self.group) and self.scope.shape(h.left) == (1, 1)]
        if not curved:
            return
        k = source.rng.randrange(self.count)
        other = source.rng.choice(([x + (j == k) for j, x in enumerate(guess)], [0] * self.count))
        start, end = (next(self._solutions(system, point), point) for point in (guess, other))
        relation, roots = source.rng.choice(curved), []
        self.place([x + variable(0) * (y - x) for x, y in zip(start, end, strict=True)], 1)
        with suppress(UndefinedError, UnsureError):
            at = next(self.scope.places(relation.left, relation.right))
            left, right = self.scope.scalar(relation.left, at), self.scope.scalar(relation.right, at)
            roots = rational_roots(left - right)
        for root in source.rng.sample(roots, len(roots)):
            yield [x + root * (y - x) for x, y in zip(start, end, strict=True)]

    def _supports(self) -> Iterator[Relation]:
        """An outcome differs from its mean by something in the range of its covariance."""
        for symbol in self.group:
            law = self.scope.context.laws.get(symbol)
            if (
                law
                and law.op in ("normal", "moments")
                and any(symbol in c.symbols and not c.relation for c in self.due)
            ):
                gap = build.sub(symbol, law.args[0])
                yield Relation("=", gap, build.mul(law.args[1], build.pinv(law.args[1]), gap))

    def _reduced(self, stated: list[Relation], extra: Matrix | None = None) -> System:
        """The echelon form of those relations that are linear equations in the group."""
        rows = [[0] * (self.count + 1), *(extra or [])]
        stated = [relation for relation in stated if relation.op == "=" or relation.op in relations.LOEWNER]
        self.place([variable(k) for k in range(self.count)], self.count)
        for relation in stated:
            if may_be_linear(relation, self.group):
                try:
                    rows += relations.equations(self.scope, relation, self.count, self.almost_surely)
                except (UndefinedError, UnsureError):
                    continue
        rows = [row for row in rows if matrices.whole([row])]
        short = min(len(rows), self.count)
        width = sum(map(bool, cells(rows))) // len(rows)  # sparse equations are cheap
        self.scope.budget.spend(len(rows) * self.count * (1 + min(short, width**2) + short // 8) // 4)
        return matrices.echelon(rows)

    def _solutions(self, system: System, guess: list[Scalar]) -> Iterator[list[Scalar]]:
        """The solution that keeps the guess's free entries, and then the one nearest to the guess."""
        rows, pivots = system
        if not pivots or self.count in pivots:
            return
        misses = product(rows, [[x] for x in (*guess, 1)])
        kept = list(guess)
        for pivot, [miss] in zip(pivots, misses, strict=True):
            kept[pivot] -= miss
        yield kept
        if len(pivots) < self.count <= MAX_PROJECTED:
            self.scope.budget.spend(len(rows) ** 2 * self.count)
            normals = [row[:-1] for row in rows]
            shifts = product(matrices.inverse(product(normals, transpose(normals))), misses)
            yield [x - shift for x, [shift] in zip(guess, product(transpose(normals), shifts), strict=True)]

    def _with_slack(self, guess: list[Scalar], source: ValueSource) -> Iterator[list[Scalar]]:
        """Solutions in which one inequality is an equation, but for a gap that is drawn."""
        orders = [c.relation for c in self.due if c.relation and c.relation.op in _DIRECTIONS]
        orders = [h for h in orders if h.right.op != "zero" or h.left not in self.group]
        if not orders or self.system is None:
            return
        op, left, right = source.rng.choice(orders)
        n = self.scope.shape(left)[0]
        gap = source.rng.choice((matrix_families.semidefinite, matrix_families.definite))(source, n, n)
        slack = Term("sym", data="", shape=left.shape)
        self.known[slack] = matrices.scale(_DIRECTIONS[op], gap)
        yield from self._solutions(self._reduced([Relation("=", left, build.add(right, slack))], self.system[0]), guess)


Solver = Callable[[SymbolGroup, list[Scalar], ValueSource], Iterator[list[Scalar]]]
_SOLVERS: list[Solver] = []


def solves(solver: Solver) -> Solver:
    """Add a way to turn a guess into entries for the step's group. Whatever it yields is checked."""
    _SOLVERS.append(solver)
    return solver


def _forms(relation: Relation) -> Iterator[Relation]:
    """A hypothesis, and what follows on undoing an inverse or a root that is one whole side of it."""
    yield relation
    for side, other in (relation[1:], relation[:0:-1]) if relation.op == "=" else ():
        side = unfolded(side)
        exponent = side.args[1].data if side.op == "power" and side.args[1].op == "num" else _EXPONENTS.get(side.op)
        if exponent in (-1, HALF, -HALF):
            yield Relation("=", side.args[0], build.power(other, build.num(1 / Fraction(exponent))))


_EXPONENTS: dict[str, Scalar] = {"inv": -1, "sqrt": HALF}
_DIRECTIONS = {**relations.LOEWNER, "<": -1, "<=": -1, ">=": 1, ">": 1}


def may_be_linear(relation: Relation, group: Group) -> bool:
    """A quick look at the degree in the group, which spares expanding large polynomials."""
    degrees: dict[Term, int] = dict.fromkeys(group, 1)

    def degree(term: Term) -> int:
        if term not in degrees:
            inner = [degree(arg) for arg in term.args]
            op = PLAIN.get(term.op, term.op)
            if any(map(degree, conditions_of(term))):
                degrees[term] = 2
            elif op in ("mul", "cov"):
                degrees[term] = sum(inner)
            elif op in LINEAR or op in ("mean", "grad", "plim", "where") or (term.op == "div" and not inner[1]):
                degrees[term] = max(inner) if term.op != "grad" else min(inner[0], 1)
            else:
                degrees[term] = 2 * any(inner)
        return degrees[term]

    return max(degree(relation.left), degree(relation.right)) <= 1
