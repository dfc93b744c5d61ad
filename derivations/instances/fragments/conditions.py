"""Conditions on indices."""

from derivations.instances import relations
from derivations.instances.errors import OutsideError, UndefinedError, UnsureError
from derivations.instances.evaluation import Places, Valuation, evaluates
from derivations.instances.evidence import InstanceEvidence
from derivations.instances.matrices import Matrix
from derivations.instances.scalars import Number, is_zero, sign
from derivations.terms import Relation, Term

_SIGNS = {"<": (-1,), "<=": (-1, 0), ">=": (0, 1), ">": (1,)}


@evaluates("indicator")
def _indicator(scope: Valuation, term: Term, at: Places) -> Matrix:
    gap = scope.scalar(term.args[0], at) - scope.scalar(term.args[1], at)
    return [[int(sign(gap) in _SIGNS[term.data] if term.data in _SIGNS else is_zero(gap) == (term.data == "="))]]


@evaluates("cases")
def _cases(scope: Valuation, term: Term, at: Places) -> Matrix:
    test, then, otherwise = term.args
    return scope.value(otherwise if is_zero(scope.scalar(test, at)) else then, at)


def _allowed(scope: Valuation, where: Term, at: Places) -> Term:
    if is_zero(scope.scalar(where.args[1], at)):
        raise OutsideError
    return where.args[0]


@evaluates("where")
def _where(scope: Valuation, term: Term, at: Places) -> Matrix:
    return scope.value(_allowed(scope, term, at), at)


@relations.judges("where")
def _restricted(scope: Valuation, relation: Relation, at: Places) -> InstanceEvidence:
    return relations.decide(scope, relation._replace(left=_allowed(scope, relation.left, at)), at)


@evaluates("position")
def _position(scope: Valuation, term: Term, at: Places) -> Matrix:
    place = scope.scalar(term.args[0], at)
    if isinstance(place, Number):
        raise UnsureError
    if place.denominator != 1:
        raise UndefinedError
    return [[int(place)]]
