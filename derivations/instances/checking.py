"""Checking one instance against the givens and the claim. Whatever is built, only this decides."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from derivations.instances import calculus, joint_laws, laws, relations
from derivations.instances.budget import Budget
from derivations.instances.display import contrasted, text
from derivations.instances.errors import NoValueError, UndefinedError, UnsureError, WorkLimitError
from derivations.instances.evaluation import Places, Valuation
from derivations.instances.evidence import AGREES, HOLDS, InstanceEvidence, fails
from derivations.instances.instance import Instance
from derivations.instances.problem import InstanceProblem, is_polynomial
from derivations.terms import Context, Relation, Term
from derivations.terms.operators import LAWS
from derivations.terms.rewrite import unfolded
from derivations.terms.term import MOMENTS, OPTIMA, parts_of, speaks_of_chance

CHANCE_STEPS = 400_000
_SKIPPED = InstanceEvidence(why="too much work")
_WORST_FIRST = ("fails", "open", "agrees", "holds")


class Condition(NamedTuple):
    """Something that every instance must satisfy, and the symbols on which that depends."""

    symbols: set[Term]
    test: Callable[[Valuation], bool]
    relation: Relation | None = None

    def holds(self, scope: Valuation) -> bool:
        try:
            return self.test(scope)
        except (UndefinedError, UnsureError):
            return False


Requirement = Callable[[InstanceProblem], Iterator[Condition]]
Caution = Callable[[Valuation, Relation, Places, Callable[[], InstanceEvidence]], InstanceEvidence]
_REQUIREMENTS: list[Requirement] = []
_CAUTIONS: list[Caution] = []


def requires(requirement: Requirement) -> Requirement:
    """Add conditions that every instance of some problems must meet."""
    _REQUIREMENTS.append(requirement)
    return requirement


def claims(caution: Caution) -> Caution:
    """Add a last word on how a claim is judged. It is given the usual judge."""
    _CAUTIONS.append(caution)
    return caution


def conditions(problem: InstanceProblem) -> Iterator[Condition]:
    def grouping(symbol: Term) -> Condition:
        def test(scope: Valuation) -> bool:
            rows = scope.value(symbol, {})
            single = all(sorted(row) == [0] * (len(row) - 1) + [1] for row in rows)
            return single and all(map(any, zip(*rows, strict=True)))

        return Condition({symbol}, test)

    def hypothesis(stated: Relation) -> Condition:
        symbols = problem.needs(stated.left, stated.right)
        return Condition(symbols, lambda scope: relations.holds(scope, stated, problem.almost_surely), stated)

    def law(symbol: Term) -> Condition:
        return Condition(problem.needs(symbol), lambda scope: joint_laws.is_possible(scope, symbol))

    def written(term: Term) -> Condition:
        return Condition(problem.needs(term), lambda scope: all(scope.value(term, at) for at in scope.places(term)))

    yield from (grouping(symbol) for symbol in problem.symbols if symbol.op == "groups")
    yield from map(hypothesis, problem.context.hypotheses)
    yield from map(law, problem.context.laws)
    yield from (written(term) for term in problem.context.written if not (problem.has_limits and term.random))
    yield from (condition for requirement in _REQUIREMENTS for condition in requirement(problem))


def _require_defined(scope: Valuation, term: Term, at: Places) -> None:
    """Raise unless the term is defined, without working out the moments of polynomials in normal symbols."""
    given = [scope.context.laws.get(part) for part in parts_of(term) if part.op == "random"]
    finite = (
        term.op in MOMENTS and all(map(is_polynomial, term.args)) and all(law and law.op == "normal" for law in given)
    )
    if finite or (term.op in ("add", "neg", "mul", "name", "trace", "transpose") and not term.random and given):
        for arg in term.args:
            _require_defined(scope, arg, at)
    elif term.op in LAWS:
        laws.parameters(scope, term, at)
    else:
        scope.value(term, at)


def _decide_or_skip(scope: Valuation, relation: Relation, at: Places) -> InstanceEvidence:
    """Where laws and moments are too much work, as with n = 100, the instance may still be a witness."""
    if not speaks_of_chance(relation):
        return _decide(scope, relation, at)
    try:
        with scope.budget.at_most(CHANCE_STEPS):
            return _decide(scope, relation, at)
    except WorkLimitError:
        with scope.budget.at_most(CHANCE_STEPS):
            for side in relation[1:]:
                _require_defined(scope, side, at)
        return _SKIPPED


def _decide(scope: Valuation, relation: Relation, at: Places) -> InstanceEvidence:
    """As `relations.decide`; but a claimed optimum that cannot be worked out is compared with other points."""
    try:
        return relations.decide(scope, relation, at)
    except UnsureError:
        for side, other in (relation[1:], relation[:0:-1]):
            if relation.op == "=" and unfolded(side).op in OPTIMA:
                claimed = scope.value(other, at)
                better = calculus.better_point(scope, unfolded(side), claimed, at)
                if not better:
                    return AGREES
                values = contrasted([[better[1]]], [[better[2]]])
                shown = f"not {text(claimed)}", claimed
                why = f"the objective is {values[0]} at {text(better[0])}, but {values[1]} at the claimed optimum"
                return fails(why, *(shown if side is relation.left else shown[::-1]))
        raise


def outcome(scope: Valuation, relation: Relation) -> tuple[InstanceEvidence, Places] | None:
    """The worst finding over the places of the free indices; None if the sides are nowhere known to be defined."""
    found = []
    for at in scope.places(relation.left, relation.right):
        try:
            judge = partial(_decide_or_skip, scope, relation, at)
            for caution in _CAUTIONS:
                judge = partial(caution, scope, relation, at, judge)
            finding = judge()
        except (UndefinedError, UnsureError):
            continue
        if finding.status == "fails" or finding is _SKIPPED:
            return finding, at
        found.append(finding)
    return (min(found, key=lambda f: _WORST_FIRST.index(f.status), default=HOLDS), {}) if found else None


def check_witness(context: Context, relation: Relation, instance: Instance) -> bool:
    """Whether the instance satisfies the givens and makes both sides defined. Nothing is searched."""
    problem = InstanceProblem(context, relation)
    if not problem.fits(instance.sizes, instance.values):
        return False
    scope = Valuation(instance, problem.context, Budget())
    try:
        return all(c.holds(scope) for c in conditions(problem)) and outcome(scope, relation) is not None
    except NoValueError:
        return False
