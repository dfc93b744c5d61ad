"""Building instances that fit the hypotheses.

Symbols get their values in turn, and each must meet the conditions that it completes. A value is drawn from a family,
then moved onto the solutions of the equations that are linear in it. When that fails, the order of the symbols changes.
"""

from collections.abc import Callable
from random import Random

from derivations.instances import matrix_families
from derivations.instances.budget import Budget
from derivations.instances.checking import Condition
from derivations.instances.evaluation import Valuation
from derivations.instances.instance import Instance
from derivations.instances.matrices import Matrix
from derivations.instances.matrix_families import Family, ValueSource
from derivations.instances.problem import InstanceProblem
from derivations.instances.sizes import Sizes
from derivations.instances.solving import Group, SymbolGroup, may_be_linear
from derivations.terms import ONE, Relation, Term, build
from derivations.terms.conditioning import conditions_of, rows_used
from derivations.terms.limits import SEQUENTIAL
from derivations.terms.operators import MOMENTS
from derivations.terms.rewrite import unfolded

DRAWS, MAX_SAMPLES = 24, 64
_WITH_SPREAD = ("normal", "moments", "wishart")  # laws whose last parameter is ⪰ 0
Proposal = Callable[[InstanceProblem, Term], list[Family]]
_PROPOSALS: list[Proposal] = []


def proposes(proposal: Proposal) -> Proposal:
    """Add a way to choose the families from which a symbol is usually drawn. It gives none for other symbols."""
    _PROPOSALS.append(proposal)
    return proposal


class Builder:
    def __init__(self, problem: InstanceProblem, conditions: list[Condition], rng: Random, budget: Budget) -> None:
        self.problem, self.conditions, self.rng, self.budget = problem, conditions, rng, budget
        defined = {unfolded(h.left) for h in problem.context.hypotheses if h.op == "="}
        self.known = known = {
            s for term in problem.terms for condition in conditions_of(term) for s in condition.depends
        }
        last = sorted(problem.symbols, key=lambda s: (s.op == "random", s.random and s not in known, s in defined))
        for h in (h for h in problem.context.hypotheses if h.left.op == "plim" and h.right.op == "sym"):
            last.remove(h.right)  # a limit that only has a name is solved for, as soon as it can be
            last.insert(1 + max((last.index(s) for s in problem.needs(h.left) - {h.right}), default=-1), h.right)
        self.conditional = any(map(conditions_of, problem.terms))
        self.whole_sample = any(
            rows_used(term.args, sample) is None
            for term in problem.terms
            for sample in problem.context.samples
            if term.op in MOMENTS and term.op not in SEQUENTIAL
        )
        self.plan: list[Group] = [(symbol,) for symbol in last]
        self.proposed = {s: [kind for proposal in _PROPOSALS for kind in proposal(problem, s)] for s in problem.symbols}
        self.usual = {symbol: self._usual(symbol) for symbol in problem.symbols}
        self.steep = any(term.op == "exp" for term in problem.terms)  # large values would cost intervals their digits
        self.built = 0
        self.zeroed: Term | None = None  # until an instance is built, some attempts set a blamed symbol to 0
        self.blamed: set[Term] = set()  # symbols whose usual values have left no room for later ones
        self.worked: dict[Term, list[Family]] = {symbol: [] for symbol in problem.symbols}

    def _usual(self, symbol: Term) -> list[Family]:
        """The families that the hypotheses on this symbol alone suggest."""
        laws = self.problem.context.laws
        if symbol.op == "groups":
            return [matrix_families.grouping]
        if symbol in laws and laws[symbol].op == "bernoulli":
            return [matrix_families.binary]
        if self.proposed[symbol]:
            return self.proposed[symbol]
        orders = {h.op for h in self.problem.context.hypotheses if h.left is symbol}
        orders.update("succeq" for law in laws.values() if law.args[-1] is symbol and law.op in _WITH_SPREAD)
        if Relation("=", build.transpose(symbol), symbol) in self.problem.context.hypotheses and not orders:
            return [matrix_families.symmetric]
        if symbol.is_scalar or not orders & {"succ", "succeq"}:
            return [matrix_families.positive if orders & {">", "succ"} else ValueSource.any]
        if any(map(_is_matrix_root, self.problem.terms)):
            return [matrix_families.squared]
        return [
            matrix_families.definite,
            matrix_families.dominant if "succ" in orders else matrix_families.semidefinite,
        ]

    def build(self, sizes: Sizes, style: str, degenerate: bool = False) -> Valuation | None:
        """Try once to build an instance of these sizes. The scope that is returned satisfies every condition."""
        source = ValueSource(self.rng, "fine" if self.steep and style in ("generic", "wide") else style)
        source.outcomes = outcomes = self._outcomes(sizes)
        values: dict[str, Matrix] = {}
        scope = Valuation(Instance(sizes, values, self.rng.randint(1, 3)), self.problem.context, self.budget)
        waiting, placed = self.conditions, set[Term]()
        aligned = bool(self.blamed) and self.rng.random() < 0.25
        if aligned:
            self.plan = [
                (symbol,) for symbol in sorted(self.problem.symbols, key=lambda symbol: symbol.shape.count(ONE))
            ]
        suspects = [s for s in self.problem.symbols if s in self.blamed and s.op == "sym"]
        self.zeroed = self.rng.choice(suspects) if suspects and not self.built and self.rng.random() < 0.2 else None
        for group in [(), *self.plan]:
            placed.update(group)
            due = [condition for condition in waiting if condition.symbols <= placed]
            waiting = [condition for condition in waiting if not condition.symbols <= placed]
            shapes = [self._stored(symbol, *scope.shape(symbol), outcomes) for symbol in group]
            step = SymbolGroup(scope, values, group, shapes, due, self.problem.almost_surely)
            if not self._draw(step, source, degenerate, aligned):
                self._replan(group, due)
                return None
            if step.forced or (step.solved and self.rng.random() < 0.2):
                self._replan(group, due)
        self.built += 1
        return scope

    def _outcomes(self, sizes: Sizes) -> int:
        """How many equally likely cases a law should have, where nothing names one."""
        problem = self.problem
        if not (problem.has_chance and (problem.lawless or problem.drawn)):
            return 1
        widths = [s.shape[s in problem.drawn].value(sizes) for s in (*problem.lawless, *problem.drawn)]
        least = min(8, max(widths) + 1) * (2 if self.conditional else 1)
        counts = [k for k in ((4, 8, 8, 8, 16) if self.conditional else (2, 3, 4, 4, 8)) if k >= least]
        rows = sum(sample[0].shape[0].value(sizes) for sample in problem.context.samples) if self.whole_sample else 1
        return self.rng.choice([count for count in counts if count**rows <= MAX_SAMPLES] or [2])

    def _stored(self, symbol: Term, rows: int, columns: int, outcomes: int) -> tuple[int, int]:
        if symbol in self.problem.drawn and self.problem.has_chance:
            return outcomes, columns
        return rows * (outcomes if symbol in self.problem.lawless else 1), columns

    def _draw(self, step: SymbolGroup, source: ValueSource, degenerate: bool, aligned: bool) -> bool:
        """Draw from one family after another, until a value can be made to fit."""
        source.begin_symbol()
        for attempt in range(1 if not step.group else DRAWS if source.outcomes < 8 else DRAWS // 4):
            kinds = [self._family(symbol, attempt, degenerate, aligned) for symbol in step.group]
            self.budget.spend(sum(rows * columns * min(rows, columns) for rows, columns in step.shapes) // 8)
            if step.fit(
                [self._value(source, *drawn) for drawn in zip(step.group, kinds, step.shapes, strict=True)], source
            ):
                for symbol, kind in zip(step.group, kinds, strict=True):
                    if kind not in (*matrix_families.DEGENERATE, *self.worked[symbol]):
                        self.worked[symbol].append(kind)
                return True
            if step.hopeless:
                break
        return False

    def _value(self, source: ValueSource, symbol: Term, kind: Family, shape: tuple[int, int]) -> Matrix:
        """A random square matrix is drawn a case at a time, so that each case can be of its family."""
        is_square = symbol.shape[0] == symbol.shape[1] and not symbol.is_scalar
        if is_square and symbol in self.problem.lawless and kind not in self.proposed[symbol]:
            return [row for _ in range(source.outcomes) for row in kind(source, shape[1], shape[1])]
        return kind(source, *shape)

    def _family(self, symbol: Term, attempt: int, degenerate: bool, aligned: bool) -> Family:
        if self.usual[symbol] in ([matrix_families.grouping], [matrix_families.binary]):
            return self.usual[symbol][0]
        if symbol is self.zeroed and not attempt:
            return matrix_families.zero
        if aligned and attempt < 4:
            return matrix_families.aligned
        square = matrix_families.SQUARE if symbol.shape[0] == symbol.shape[1] and not symbol.is_scalar else ()
        square = () if symbol in self.problem.drawn else square
        if attempt < 2 and symbol in self.blamed and self.rng.random() < 0.5:
            return self.rng.choice(matrix_families.GENERAL + square)
        if degenerate and attempt < 2 and self.rng.random() < 0.5:
            return self.rng.choice(matrix_families.DEGENERATE * 2 + matrix_families.GENERAL + square)
        if attempt < 2 or attempt % 4 == 0:
            return self.rng.choice(self.usual[symbol])
        if attempt % 4 == 2 and self.worked[symbol]:
            return self.rng.choice(self.worked[symbol])
        return self.rng.choice(matrix_families.GENERAL + square + (matrix_families.DEGENERATE if attempt > 15 else ()))

    def _replan(self, group: Group, due: list[Condition]) -> None:
        """Let another symbol of these conditions come after the group, or be solved for together with it."""
        involved = {symbol for condition in due if condition.relation for symbol in condition.symbols}
        others = [s for s in self.problem.symbols if s in involved and s.op != "groups" and (s,) != group]
        self.blamed.update(involved.difference(group))
        others = [s for s in others if s not in self.known]  # a law is built given what is conditioned on
        if not others:
            return
        [other] = self.rng.choices(others, [(9, 3, 1)[s.shape.count(ONE)] for s in others])
        rest = tuple(symbol for symbol in group if symbol is not other)
        tied = [c.relation for c in due if c.relation and other in c.symbols and len(c.symbols) > 1]
        together = len(group) == 1 and all(may_be_linear(h, (*rest, other)) for h in tied) and self.rng.random() < 0.5
        moved = [(*rest, other)] if together else [*((s,) for s in rest), (other,)]
        plan: list[Group] = []
        for old in self.plan:
            plan += moved if old == group else [tuple(symbol for symbol in old if symbol is not other)]
        self.plan = [kept for kept in plan if kept]


def _is_matrix_root(term: Term) -> bool:
    halved = term.op == "power" and term.args[1].op == "num" and term.args[1].data.denominator == 2
    return not term.is_scalar and (halved or term.op == "sqrt")
