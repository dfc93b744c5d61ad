"""Checking one instance against the givens and the claim. Whatever is built, only this decides."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from derivations.instances import calculus, chance, relations
from derivations.instances.display import contrasted, text
from derivations.instances.errors import NoValueError, UndefinedError, UnsureError
from derivations.instances.evaluation import Budget, Places, Scope
from derivations.instances.findings import AGREES, HOLDS, Finding, fails
from derivations.instances.instance import Instance
from derivations.instances.problem import Problem
from derivations.terms import Context, Relation, Term
from derivations.terms.rewrite import unfolded

_WORST_FIRST = ("fails", "open", "agrees", "holds")


class Condition(NamedTuple):
    """Something that every instance must satisfy, and the symbols on which that depends."""

    symbols: set[Term]
    test: Callable[[Scope], bool]
    relation: Relation | None = None

    def holds(self, scope: Scope) -> bool:
        try:
            return self.test(scope)
        except (UndefinedError, UnsureError):
            return False


def conditions(problem: Problem) -> Iterator[Condition]:
    def grouping(symbol: Term) -> Condition:
        def test(scope: Scope) -> bool:
            rows = scope.value(symbol, {})
            single = all(sorted(row) == [0] * (len(row) - 1) + [1] for row in rows)
            return single and all(map(any, zip(*rows, strict=True)))

        return Condition({symbol}, test)

    def hypothesis(stated: Relation) -> Condition:
        symbols = problem.needs(stated.left, stated.right)
        return Condition(symbols, lambda scope: relations.holds(scope, stated, problem.almost_surely), stated)

    def law(symbol: Term) -> Condition:
        return Condition(problem.needs(symbol), lambda scope: chance.is_possible(scope, symbol))

    def written(term: Term) -> Condition:
        return Condition(problem.needs(term), lambda scope: all(scope.value(term, at) for at in scope.places(term)))

    yield from (grouping(symbol) for symbol in problem.symbols if symbol.op == "groups")
    yield from map(hypothesis, problem.context.hypotheses)
    yield from map(law, problem.context.laws)
    yield from map(written, problem.context.written)


def _decide(scope: Scope, relation: Relation, at: Places) -> Finding:
    """As `relations.decide`; but a claimed optimum that cannot be worked out is compared with other points."""
    try:
        return relations.decide(scope, relation, at)
    except UnsureError:
        for side, other in (relation[1:], relation[:0:-1]):
            if relation.op == "=" and unfolded(side).op in ("argmin", "argmax"):
                claimed = scope.value(other, at)
                better = calculus.better_point(scope, unfolded(side), claimed, at)
                if not better:
                    return AGREES
                values = contrasted([[better[1]]], [[better[2]]])
                shown = f"not {text(claimed)}", claimed
                why = f"the objective is {values[0]} at {text(better[0])}, but {values[1]} at the claimed optimum"
                return fails(why, *(shown if side is relation.left else shown[::-1]))
        raise


def outcome(scope: Scope, relation: Relation) -> tuple[Finding, Places] | None:
    """The worst finding over the places of the free indices; None if the sides are nowhere known to be defined."""
    found = []
    for at in scope.places(relation.left, relation.right):
        try:
            finding = _decide(scope, relation, at)
        except (UndefinedError, UnsureError):
            continue
        if finding.status == "fails":
            return finding, at
        found.append(finding)
    return (min(found, key=lambda f: _WORST_FIRST.index(f.status), default=HOLDS), {}) if found else None


def check_witness(context: Context, relation: Relation, instance: Instance) -> bool:
    """Whether the instance satisfies the givens and makes both sides defined. Nothing is searched."""
    problem = Problem(context, relation)
    if not problem.fits(instance.sizes, instance.values):
        return False
    scope = Scope(instance, context, Budget())
    try:
        return all(c.holds(scope) for c in conditions(problem)) and outcome(scope, relation) is not None
    except NoValueError:
        return False
