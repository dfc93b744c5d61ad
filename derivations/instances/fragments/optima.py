"""Best values: worked out where the best point is, and otherwise compared with allowed points."""

from contextlib import suppress

from derivations.instances import calculus, relations
from derivations.instances.display import contrasted, text
from derivations.instances.errors import NoValueError, UndefinedError, UnsureError
from derivations.instances.evaluation import Places, Scope, evaluates
from derivations.instances.findings import AGREES, Finding, fails
from derivations.instances.matrices import Matrix, cells
from derivations.instances.scalars import differs, sign
from derivations.terms import Relation, Term, build


@evaluates("optimum")
def _best_value(scope: Scope, term: Term, at: Places) -> Matrix:
    f, variable = term.args[0].args
    try:
        point = scope.value(term.args[0], at)
    except UndefinedError:  # there may be many best points
        raise UnsureError from None
    return calculus.moved(scope, variable, cells(point), at).value(f, at)


@relations.judges("optimum")
def _bounded(scope: Scope, relation: Relation, at: Places) -> Finding:
    """The instance's own value of the variable is an allowed point, so the best value is at least as good."""
    op, left, right = relation
    with suppress(UnsureError):
        scope.value(left, at)
        return relations.decide(scope, relation._replace(left=build.name("", left)), at)
    (f, variable), better = left.args[0].args, 1 if left.args[0].op == "argmax" else -1
    claimed, points = scope.value(right, at), [scope.value(variable, at)]
    scope.value(f, at)
    with suppress(NoValueError):
        points += [found[0] for found in [calculus.better_point(scope, left.args[0], points[0], at)] if found]
    for point in points if op in ("=", *(("<", "<=") if better > 0 else (">", ">="))) else ():
        reached = calculus.moved(scope, variable, cells(point), at).value(f, at)
        if differs(gain := reached[0][0] - claimed[0][0]) and sign(gain) == better:
            shown = contrasted(reached, claimed)[0]
            return fails(
                f"the objective is {shown} at {text(point)}", f"at {'least' if better > 0 else 'most'} {shown}", claimed
            )
    return AGREES
