"""Best values: worked out where the best point is, and otherwise compared with allowed points."""

from contextlib import suppress

from derivations.instances import calculus, polynomials, relations
from derivations.instances.display import contrasted, text
from derivations.instances.errors import NoValueError, UndefinedError, UnsureError
from derivations.instances.evaluation import Places, Valuation, evaluates
from derivations.instances.evidence import AGREES, InstanceEvidence, fails
from derivations.instances.fragments.spectra import eigenvalues
from derivations.instances.matrices import Matrix, cells
from derivations.instances.scalars import differs, sign
from derivations.terms import ONE, Relation, Term, build
from derivations.terms.term import parts_of


def _on_the_sphere(scope: Valuation, best: Term, at: Places) -> Matrix:
    """The best of a quadratic form over the columns of length 1 is an eigenvalue."""
    f, a = best.args
    lengths = (build.mul(build.transpose(a), a), build.norm(a), build.power(build.norm(a), build.num(2)))
    limits = [h for h in scope.context.hypotheses if a in parts_of(h.left) or a in parts_of(h.right)]
    if a.shape[1] != ONE or scope.unknowns or limits not in [[("=", length, build.num(1))] for length in lengths]:
        raise UnsureError
    n = scope.shape(a)[0]
    inner = calculus.moved(scope, a, [polynomials.variable(k) for k in range(n)], at)
    inner.unknowns = n
    *rows, last = polynomials.form(inner.scalar(f, at), n)
    if any(last[:-1]):
        raise UnsureError
    return [[eigenvalues(scope, [row[:-1] for row in rows])[0 if best.op == "argmax" else -1][0] + last[-1]]]


@evaluates("optimum")
def _best_value(scope: Valuation, term: Term, at: Places) -> Matrix:
    f, variable = term.args[0].args
    with suppress(UnsureError):
        return _on_the_sphere(scope, term.args[0], at)
    try:
        point = scope.value(term.args[0], at)
    except UndefinedError:  # there may be many best points
        raise UnsureError from None
    return calculus.moved(scope, variable, cells(point), at).value(f, at)


@relations.judges("optimum")
def _bounded(scope: Valuation, relation: Relation, at: Places) -> InstanceEvidence:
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
