"""What a proof has established so far, and the lowering of terms to polynomials.

Each rule records itself in `steps`. A State is no theorem: the search has its own, as a scratch pad, and only the steps
that it recorded go to `theorem.check`.
"""

from __future__ import annotations

from collections.abc import Callable
from copy import copy
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from derivations.kernel.algebra import (
    UNIT,
    Atom,
    Poly,
    RuleError,
    atom,
    function,
    identity,
    of,
    ones,
    product,
    selector,
    size,
    total,
    trace,
)
from derivations.kernel.goal import Goal
from derivations.kernel.indices import bind, generic, substitute, summed
from derivations.kernel.moments import MomentLaw, degree, mean, mean_over, randoms
from derivations.kernel.rewriting import Rewriter
from derivations.kernel.tables import compares, has_moments, locates, lowers
from derivations.terms import ONE, Dim, Relation, Term
from derivations.terms.dims import ZERO

Arguments = ParamSpec("Arguments")
Outcome = TypeVar("Outcome")
RULES: dict[str, Callable[..., Any]] = {}
# What each operation needs of its argument. The last two do nothing else; see `law_families`.
CONDITIONS = {"inv": "!=", "sqrt": ">=", "log": ">", "positive": ">", "nonnegative": ">="}
ORDERS = {">=": ">=", "succeq": ">=", ">": ">", "succ": ">", "<=": ">=", "preceq": ">=", "<": ">", "prec": ">"}


def rule(apply: Callable[Concatenate[State, Arguments], Outcome]) -> Callable[Concatenate[State, Arguments], Outcome]:
    """Register a rule, and record each use that succeeds. A rule checks its premises before it changes anything."""

    @wraps(apply)
    def recorded(state: State, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Outcome:
        outcome = apply(state, *args, **kwargs)
        state.steps.append((apply.__name__, args))
        return outcome

    RULES[apply.__name__] = recorded
    return recorded


def need(holds: object, what: str) -> None:
    if not holds:
        raise RuleError(f"needed {what}")


class State:
    def __init__(self, goal: Goal, fuel: int) -> None:
        self.goal = goal
        self.rewriter = Rewriter(fuel)
        self.zeros: set[Poly] = set()
        self.signs: dict[Poly, bool] = {}  # symmetric and ⪰ 0; True if ≻ 0
        self.invertibles: dict[Poly, None] = {}
        self.values: dict[Term, Poly] = {}
        self.needs: dict[Term, tuple[str, Poly]] = {}  # the side condition of each term that has one
        self.assumed: dict[Term, str] = {}  # the side conditions that were not known before they were assumed
        self.facts: dict[tuple[Any, ...], None] = {}  # of other kinds, each named by its first item
        self.choices: dict[Term, Poly] = {}
        self.outer: tuple[State, Term] | None = None  # while a rival is supposed to differ from the chosen point
        self.steps: list[tuple[str, tuple[Any, ...]]] = []
        self.proved = False

    def fork(self) -> State:
        other = copy(self)
        for name in ("zeros", "signs", "invertibles", "values", "needs", "assumed", "facts", "choices"):
            setattr(other, name, copy(getattr(self, name)))
        other.rewriter = self.rewriter.fork()
        return other

    # ---- Looking up and adding facts

    @property
    def almost_surely(self) -> bool:
        """Whether the facts hold at almost every outcome, so that they may be used inside a mean."""
        return not self.goal.pointwise and self.outer is None

    def is_zero(self, p: Poly) -> bool:
        return p in self.zeros or self.rewriter.vanishes(p)

    def sign(self, p: Poly) -> bool | None:
        """True if p is known to be ≻ 0, False if only ⪰ 0, and otherwise None."""
        c, a = p.constant, p.atom
        if c is not None and p.shape[0] == p.shape[1]:
            return c > 0 if c >= 0 else self.signs.get(p)
        if a is not None and a.kind in ("size", "pi", "exp"):
            return True
        return self.signs.get(p, False if a is not None and a.kind in ("sqrt", "rank") else None)

    def is_invertible(self, p: Poly) -> bool:
        return bool(p.constant or p in self.invertibles or p.T in self.invertibles or self.sign(p))

    def holds(self, op: str, p: Poly) -> bool:
        """Whether it is known that p op 0, where "!=" means invertible."""
        need(op in ("=", "!=", ">=", ">"), "one of =, !=, >= and >")
        if op in ("=", "!="):
            return self.is_zero(p) if op == "=" else self.is_invertible(p)
        return self.sign(p) is not None if op == ">=" else self.sign(p) is True

    def learn(self, op: str, p: Poly) -> Poly:
        if op == "=":
            self.zeros.add(p)
        elif op == "!=":
            self.invertibles[p] = None
        else:
            self.zeros.add(p - p.T)
            self.signs[p] = op == ">" or self.signs.get(p, False)
        return p

    def difference(self, relation: Relation) -> tuple[str, Poly]:
        """Turn a relation into "p op 0"."""
        if (found := compares.ask(relation.op, self, relation)) is not None:
            return found
        p = self.value(relation.left) - self.value(relation.right)
        if relation.op == "!=":
            return ("!=", p) if p.shape == UNIT.shape else (">", trace(p.T * p))
        need(relation.op == "=" or relation.op in ORDERS, "an equation or an inequality")
        return ORDERS.get(relation.op, "="), -p if relation.op[0] in "<p" else p

    def laws(self, *polys: Poly) -> dict[Atom, MomentLaw]:
        """The laws of the random symbols in these polynomials."""
        found, wanted = {}, {z for p in polys for z in randoms(p)}
        for symbol, law in self.goal.context.laws.items():
            if (z := leaf(symbol)) in wanted and not law.random and (known := self.two_moments(law)):
                found[z] = known
        return found

    def two_moments(self, law: Term) -> MomentLaw | None:
        if law.op in ("normal", "moments"):
            return MomentLaw(law.op == "normal", *map(self.value, law.args))
        if law.op == "bernoulli":
            return MomentLaw(False, centre := self.value(law.args[0]), _bernoulli_spread(centre))
        return has_moments.ask(law.op, self, law)

    def averaged(self, p: Poly, symbol: Term) -> Poly | None:
        """The mean of p over one symbol's law, with all else held fixed; None if the law's moments do not give it."""
        z, law = leaf(symbol), self.two_moments(self.goal.context.laws[symbol])
        if law is None or degree(p, frozenset({z})) > (12 if law.normal else 2):
            return None if z in p.leaves else p
        return mean_over(p, z, law, self.rewriter.spend)

    def mean(self, p: Poly) -> Poly:
        """E[p]. Symbols with conditional laws are averaged out first, from the last."""
        for symbol, law in reversed([*self.goal.context.laws.items()]):
            if law.random and leaf(symbol) in p.leaves:
                if (inner := self.averaged(p, symbol)) is None:
                    return function("mean", self.rewriter.reduce(p))
                p = inner
        return self.rewriter.reduce(mean(p, self.laws(p), self.rewriter.spend))

    # ---- Lowering

    def value(self, t: Term) -> Poly:
        """The polynomial that equals a term of the goal. Lowering a term assumes its side condition, where allowed."""
        if t not in self.values:
            self._lower(t)
            self.steps.append(("lower", (self.goal.number[t],)))  # so that a replay assumes it at the same point
        return self.rewriter.reduce(self.values[t])

    def _lower(self, t: Term) -> Poly:
        if t not in self.values:
            need(t in self.goal.parts, "a term of the goal")
            parts = [self._lower(part) for part in self.goal.parts[t]]
            self.values[t] = parts[0] if t in self.goal.rewritten else self.lowered(t, parts)
            if t.op in CONDITIONS and t not in self.goal.rewritten:
                self.needs[t] = (CONDITIONS[t.op], parts[0])
                if t in self.goal.defined:
                    if not self.holds(*self.needs[t]):
                        self.assumed[t] = CONDITIONS[t.op]
                    self.learn(*self.needs[t])
            elif t.op == "var" and t in self.goal.defined:
                self.learn(">=", self.values[t])
        return self.rewriter.reduce(self.values[t])

    def lowered(self, t: Term, parts: list[Poly]) -> Poly:
        if (found := lowers.ask(t.op, self, t, parts)) is not None:
            return found
        a = parts[0] if parts else UNIT
        match t.op:
            case "num":
                return UNIT * t.data
            case "size":
                return size(t.data)
            case "sym" | "random" | "groups" | "chosen" | "pi":
                return of(leaf(t))
            case "argmin" | "argmax":
                return of(atom("chosen", (f"best {self.goal.optima[t].chosen.data}",), t.shape))
            case "index":  # as a number; `unit` below gives its column
                e = self.unit(t, t.data[1])
                return UNIT if e == UNIT else of(atom("positions", (), e.shape)).T * e
            case "counts":
                return of(atom("counts", (a,), t.shape))
            case "eye":
                return identity(t.shape[0])
            case "zero":
                return Poly({}, t.shape)
            case "ones":
                return ones(t.shape[0])
            case "unit":
                return self.unit(t.args[0], t.shape[0])
            case "add":
                return total(parts, t.shape)
            case "positive" | "nonnegative":
                return a
            case "neg":
                return -a
            case "mul":
                for factor in parts[1:]:
                    a = self.rewriter.reduce(a * factor)
                return a
            case "transpose":
                return a.T
            case "trace":
                return trace(a)
            case "mean":
                return self.mean(a)
            case "inv" | "pinv" | "sqrt" | "log" | "exp" | "det" | "rank" | "power":
                return function(t.op.removeprefix("p") if t.op == "pinv" else t.op, *parts)
            case "entry" | "row" | "column":
                left = UNIT if t.op == "column" else self.unit(t.args[1], a.shape[0]).T
                right = self.unit(t.args[-1], a.shape[1]) if t.op == "column" or len(t.args) == 3 else UNIT
                return left * a * right
            case "part":
                return selector(t.data, t.shape[0], a.shape[0]).T * a
            case "block":
                rows = selectors([cell.shape[0] for cell in parts[:: t.data]])
                columns = selectors([cell.shape[1] for cell in parts[: t.data]])
                placed = (rows[k // t.data] * cell * columns[k % t.data].T for k, cell in enumerate(parts))
                return total(placed, t.shape)
            case "diag" if a.shape[0] != ONE:
                e = of(i := generic(a.shape[0], a.leaves))
                return summed(e * (e.T * a) * e.T if a.shape[1] == ONE else e * (e.T * a * e), i)
            case "diag":
                return a
            case "sum" | "prod":
                return self._over(t.op, self.goal.parts[t][0], parts[1])
        raise RuleError(f"{t.op} has no value")

    def unit(self, position: Term, n: Dim) -> Poly:
        """The column of the n×n identity at an index or a numbered position."""
        if (found := locates.ask(position.op, self, position, n)) is not None:
            return found
        if n == ONE:
            return UNIT
        if position.op != "index":
            need(position.op in ("num", "size"), "an index, a number or a size as a subscript")
            place = position.data if position.op == "size" else Dim(int(position.data))
            return selector(place.minus(ONE), ONE, n)
        if not position.args:
            return of(atom("index", (position.data[0],), (n, ONE)))
        grouping, group = position.args
        inside = (position.data[0], of(leaf(grouping)), self.unit(group, grouping.shape[1]))
        return of(atom("member", inside, (n, ONE)))

    def _over(self, op: str, index: Term, body: Poly) -> Poly:
        e = self.unit(index, index.data[1]).atom
        if e is None:
            return body
        if e.kind == "member":  # over all rows, weighted by whether each is in the group
            need(op == "sum", "a product over all rows")
            row = generic(e.shape[0], body.leaves | e.leaves)
            body, e = product([of(row.T) * e.data[1] * e.data[2], substitute(body, {e: of(row)})]), row
        return summed(body, e) if op == "sum" else bind(op, body, e)


def leaf(t: Term) -> Atom:
    return atom(t.op, () if t.data is None else (t.data,), t.shape)


def selectors(widths: list[Dim]) -> list[Poly]:
    starts = [ZERO]
    for width in widths:
        starts.append(starts[-1].plus(width))
    return [selector(start, width, starts[-1]) for start, width in zip(starts, widths, strict=False)]


def _bernoulli_spread(chances: Poly) -> Poly:
    if chances.shape[0] == ONE:
        return chances * (UNIT - chances)
    e = of(i := generic(chances.shape[0], chances.leaves))
    return summed(e * _bernoulli_spread(e.T * chances) * e.T, i)
