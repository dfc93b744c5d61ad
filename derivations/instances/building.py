"""Building instances that fit the hypotheses.

Symbols get their values in turn, and each must meet the conditions that it completes. A value is drawn from a family,
then moved onto the solutions of the equations that are linear in it. When that fails, the order of the symbols changes.
"""

from collections.abc import Iterator
from random import Random

from derivations.instances import families, matrices, relations
from derivations.instances.checking import Condition
from derivations.instances.errors import UndefinedError, UnsureError
from derivations.instances.evaluation import Budget, Scope
from derivations.instances.families import Family, Source
from derivations.instances.instance import Instance
from derivations.instances.matrices import Matrix, cells, folded, product, transpose
from derivations.instances.polynomials import variable
from derivations.instances.problem import Problem
from derivations.instances.scalars import Number, Scalar
from derivations.instances.sizes import Sizes
from derivations.terms import Relation, Term, build

Group = tuple[Term, ...]  # symbols that are solved for together
MAX_UNKNOWNS = 150


class Builder:
    def __init__(self, problem: Problem, conditions: list[Condition], rng: Random, budget: Budget) -> None:
        self.problem, self.conditions, self.rng, self.budget = problem, conditions, rng, budget
        last = sorted(problem.symbols, key=lambda symbol: symbol.op == "random")
        self.plan: list[Group] = [(symbol,) for symbol in last]
        self.usual = {symbol: self._usual(symbol) for symbol in problem.symbols}
        self.worked: dict[Term, list[Family]] = {symbol: [] for symbol in problem.symbols}

    def _usual(self, symbol: Term) -> list[Family]:
        """The families that the hypotheses on this symbol alone suggest."""
        laws = self.problem.context.laws
        if symbol.op == "groups":
            return [families.grouping]
        if symbol in laws and laws[symbol].op == "bernoulli":
            return [families.binary]
        orders = {h.op for h in self.problem.context.hypotheses if h.left is symbol}
        orders.update("succeq" for law in laws.values() if law.args[-1] is symbol and law.op != "bernoulli")
        if symbol.is_scalar or not orders & {"succ", "succeq"}:
            return [families.positive if orders & {">", "succ"} else Source.any]
        if any(map(_is_matrix_root, self.problem.terms)):
            return [families.squared]
        return [families.definite, families.dominant if "succ" in orders else families.semidefinite]

    def build(self, sizes: Sizes, style: str, degenerate: bool = False) -> Scope | None:
        """Try once to build an instance of these sizes. The scope that is returned satisfies every condition."""
        source = Source(self.rng, style)
        outcomes = self.rng.choice((2, 3, 4, 4, 8)) if self.problem.has_chance and self.problem.lawless else 1
        values: dict[str, Matrix] = {}
        scope = Scope(Instance(sizes, values, self.rng.randint(1, 3)), self.problem.context, self.budget)
        waiting, placed = self.conditions, set[Term]()
        for group in [(), *self.plan]:
            placed.update(group)
            due = [condition for condition in waiting if condition.symbols <= placed]
            waiting = [condition for condition in waiting if not condition.symbols <= placed]
            shapes = [scope.shape(symbol) for symbol in group]
            shapes = [(r * outcomes ** (s in self.problem.lawless), c) for s, (r, c) in zip(group, shapes, strict=True)]
            step = _Step(scope, values, group, shapes, due)
            chosen = ([self._family(s, attempt, degenerate) for s in group] for attempt in range(self._tries(group)))
            for kinds in chosen:
                if step.fit([kind(source, *shape) for kind, shape in zip(kinds, shapes, strict=True)], source):
                    for symbol, kind in zip(group, kinds, strict=True):
                        self.worked[symbol] += [kind] * (kind not in (*families.DEGENERATE, *self.worked[symbol]))
                    break
                if step.hopeless:
                    self._replan(group, due)
                    return None
            else:
                self._replan(group, due)
                return None
            if step.forced or (step.solved and self.rng.random() < 0.2):
                self._replan(group, due)
        return scope

    def _tries(self, group: Group) -> int:
        return 24 if group else 1

    def _family(self, symbol: Term, attempt: int, degenerate: bool) -> Family:
        if symbol.op == "groups":
            return families.grouping
        square = families.SQUARE if symbol.shape[0] == symbol.shape[1] and not symbol.is_scalar else ()
        square = () if symbol in self.problem.lawless else square
        if degenerate and attempt < 2 and self.rng.random() < 0.5:
            return self.rng.choice(families.DEGENERATE * 2 + families.GENERAL + square)
        if attempt < 2 or attempt % 4 == 0:
            return self.rng.choice(self.usual[symbol])
        if attempt % 4 == 2 and self.worked[symbol]:
            return self.rng.choice(self.worked[symbol])
        return self.rng.choice(families.GENERAL + square + (families.DEGENERATE if attempt > 15 else ()))

    def _replan(self, group: Group, due: list[Condition]) -> None:
        """Let another symbol of these conditions come after the group, or be solved for together with it."""
        involved = {symbol for condition in due if condition.relation for symbol in condition.symbols}
        others = [s for s in self.problem.symbols if s in involved and s.op != "groups" and (s,) != group]
        if not others:
            return
        other = self.rng.choice(others)
        rest = tuple(symbol for symbol in group if symbol is not other)
        moved = [(*rest, other)] if len(group) == 1 and self.rng.random() < 0.3 else [*((s,) for s in rest), (other,)]
        plan: list[Group] = []
        for old in self.plan:
            plan += moved if old == group else [tuple(symbol for symbol in old if symbol is not other)]
        self.plan = [kept for kept in plan if kept]


def _is_matrix_root(term: Term) -> bool:
    halved = term.op == "power" and term.args[1].op == "num" and term.args[1].data.denominator == 2
    return not term.is_scalar and (halved or term.op == "sqrt")


class _Step:
    """Giving values to one group of symbols."""

    def __init__(
        self, scope: Scope, values: dict[str, Matrix], group: Group, shapes: list[tuple[int, int]], due: list[Condition]
    ) -> None:
        self.scope, self.values, self.group, self.shapes, self.due = scope, values, group, shapes, due
        self.count = sum(rows * columns for rows, columns in shapes)
        self.known = dict(scope.known)
        self.system: tuple[Matrix, list[int]] | None = None
        self.solved = False  # whether there are linear equations
        self.forced = False  # whether they leave only 0
        self.hopeless = False  # whether no other draw can succeed

    def _place(self, entries: list[Scalar]) -> None:
        self.scope.budget.spend(10 + 2 * len(entries))
        self.scope.known, self.scope.ensembles = dict(self.known), {}
        for symbol, (rows, columns) in zip(self.group, self.shapes, strict=True):
            self.values[symbol.data], entries = folded(entries[: rows * columns], columns), entries[rows * columns :]

    def _accepts(self, entries: list[Scalar]) -> bool:
        self._place(entries)
        rational = not any(isinstance(x, Number) for x in entries)
        return rational and all(condition.holds(self.scope) for condition in self.due)

    def fit(self, drawn: list[Matrix], source: Source) -> bool:
        guess = [x for value in drawn for x in cells(value)]
        if self._accepts(guess):
            return True
        if self.count > MAX_UNKNOWNS:
            return False
        if self.system is None:
            self.system = self._reduced([c.relation for c in self.due if c.relation] + list(self._supports()))
            self.solved = bool(self.system[1])
            self.forced = len(self.system[1]) == self.count and not any(row[-1] for row in self.system[0])
            self.hopeless = len(self.system[1]) >= self.count or self.count in self.system[1]
        if any(map(self._accepts, self._solutions(self.system, guess))):
            return True
        return not self.hopeless and any(map(self._accepts, self._with_slack(guess, source)))

    def _supports(self) -> Iterator[Relation]:
        """An outcome differs from its mean by something in the range of its covariance."""
        for symbol in self.group:
            law = self.scope.context.laws.get(symbol)
            if law and law.op != "bernoulli" and any(symbol in c.symbols and not c.relation for c in self.due):
                gap = build.sub(symbol, law.args[0])
                yield Relation("=", gap, build.mul(law.args[1], build.pinv(law.args[1]), gap))

    def _reduced(self, stated: list[Relation], extra: Matrix | None = None) -> tuple[Matrix, list[int]]:
        """The echelon form of those relations that are linear equations in the group."""
        rows = [[0] * (self.count + 1), *(extra or [])]
        stated = [relation for relation in stated if relation.op == "=" or relation.op in relations.LOEWNER]
        self._place([variable(k) for k in range(self.count)])
        for relation in stated:
            if _may_be_linear(relation, self.group):
                try:
                    rows += relations.equations(self.scope, relation, self.count)
                except (UndefinedError, UnsureError):
                    continue
        rows = [row for row in rows if matrices.whole([row])]
        self.scope.budget.spend(len(rows) * self.count * min(len(rows), self.count) // 8)
        return matrices.echelon(rows)

    def _solutions(self, system: tuple[Matrix, list[int]], guess: list[Scalar]) -> Iterator[list[Scalar]]:
        """The solution that keeps the guess's free entries, and then the one nearest to the guess."""
        rows, pivots = system
        if not pivots or self.count in pivots:
            return
        misses = product(rows, [[x] for x in (*guess, 1)])
        kept = list(guess)
        for pivot, [miss] in zip(pivots, misses, strict=True):
            kept[pivot] -= miss
        yield kept
        if len(pivots) < self.count:
            self.scope.budget.spend(len(rows) ** 2 * self.count // 2)
            normals = [row[:-1] for row in rows]
            shifts = product(matrices.inverse(product(normals, transpose(normals))), misses)
            yield [x - shift for x, [shift] in zip(guess, product(transpose(normals), shifts), strict=True)]

    def _with_slack(self, guess: list[Scalar], source: Source) -> Iterator[list[Scalar]]:
        """Solutions in which one inequality is an equation, but for a gap that is drawn."""
        orders = [c.relation for c in self.due if c.relation and c.relation.op in _DIRECTIONS]
        orders = [h for h in orders if h.right.op != "zero" or h.left not in self.group]
        if not orders or self.system is None:
            return
        op, left, right = source.rng.choice(orders)
        n = self.scope.shape(left)[0]
        gap = source.rng.choice((families.semidefinite, families.definite))(source, n, n)
        slack = Term("sym", data="", shape=left.shape)
        self.known[slack] = matrices.scale(_DIRECTIONS[op], gap)
        yield from self._solutions(self._reduced([Relation("=", left, build.add(right, slack))], self.system[0]), guess)


_DIRECTIONS = {**relations.LOEWNER, "<": -1, "<=": -1, ">=": 1, ">": 1}
_LINEAR = frozenset(
    {"name", "add", "neg", "transpose", "trace", "entry", "row", "column", "part", "block", "diag", "vector", "sum"}
)


def _may_be_linear(relation: Relation, group: Group) -> bool:
    """A quick look at the degree in the group, which spares expanding large polynomials."""
    degrees: dict[Term, int] = dict.fromkeys(group, 1)

    def degree(term: Term) -> int:
        if term not in degrees:
            inner = [degree(arg) for arg in term.args]
            if term.op in ("mul", "cov"):
                degrees[term] = sum(inner)
            elif term.op in _LINEAR or term.op in ("mean", "grad") or (term.op == "div" and not inner[1]):
                degrees[term] = max(inner) if term.op != "grad" else min(inner[0], 1)
            else:
                degrees[term] = 2 * any(inner)
        return degrees[term]

    return max(degree(relation.left), degree(relation.right)) <= 1
