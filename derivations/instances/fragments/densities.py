"""Densities, proportionality, divergences, integrals, and claims of a conditional law."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction

from derivations.instances import calculus, joint_laws, matrices, named_laws, polynomials, relations
from derivations.instances.display import text
from derivations.instances.dual_numbers import Dual
from derivations.instances.errors import NoValueError, UndefinedError, UnsureError
from derivations.instances.evaluation import Places, Valuation, evaluates
from derivations.instances.evidence import AGREES, InstanceEvidence, equal, fails
from derivations.instances.gaussian import Gaussian, integral, varies
from derivations.instances.matrices import Matrix, cells
from derivations.instances.polynomials import Exponentials, variable
from derivations.instances.scalars import Number, Scalar, exp, reciprocal, sign
from derivations.terms import Relation, Term
from derivations.terms.densities import log_density, logarithm, selected
from derivations.terms.labels import plain
from derivations.terms.laws import by_entries
from derivations.terms.term import parts_of


def _log_at(scope: Valuation, x: Matrix, law: Term, at: Places) -> Scalar:
    if entries := by_entries(law):
        return sum(_log_at(scope, [row], entries[1], {**at, entries[0]: k}) for k, row in enumerate(x))
    if law.op == "normal":
        centre, spread = (scope.value(arg, at) for arg in law.args)
        scope.budget.eliminate(spread, 3)
        return named_laws.log_normal(x, centre, spread)
    given, [[point]] = named_laws.parameters(scope, law, at), x
    if not isinstance(point, Number) and not named_laws.allows(law.op, given, point):
        raise UndefinedError
    return named_laws.log_density(law.op, given, point)


@evaluates("log_density")
def _log_density(scope: Valuation, term: Term, at: Places) -> Matrix:
    [inner] = term.args
    if inner.op == "implied":
        return scope.value(logarithm(inner), at)
    return [[_log_at(scope, scope.value(inner.args[0], at), inner.args[1], at)]]


@evaluates("density", "implied")
def _density(scope: Valuation, term: Term, at: Places) -> Matrix:
    return [[exp(scope.scalar(log_density(term), at))]]


@evaluates("varied")
def _varied(scope: Valuation, term: Term, at: Places) -> Matrix:
    return scope.value(term.args[0], at)


def _parts(entries: list[Scalar]) -> list[Scalar]:
    """The values and the slopes, under a derivative."""
    return [part for x in entries for part in (_parts([x.value, x.slope]) if isinstance(x, Dual) else [x])]


@evaluates("kl")
def _divergence(scope: Valuation, term: Term, at: Places) -> Matrix:
    first, second = term.args

    def gap(x: Matrix) -> Scalar:
        return _log_at(scope, x, first, at) - _log_at(scope, x, second, at)

    if first.op != "normal":  # the gap is then affine in the point
        if not first.is_scalar:
            raise UnsureError
        return [[gap([[0]]) + scope.scalar(first.args[0], at) * (gap([[1]]) - gap([[0]]))]]
    x, axes = joint_laws.located(scope, first, at)
    means = _parts(cells(x) + cells(scope.value(second.args[0], at)))
    used = 1 + max((k for mean in means if varies(mean) for m in polynomials.parts(mean)[0] for k in m), default=-1)
    for k, (_, axis) in enumerate(axes, used):  # the variables of random means stay as they are
        x = matrices.add(x, matrices.scale(variable(k), axis))
    if any(map(varies, _parts(cells(scope.value(second.args[1], at))))):
        raise UnsureError
    return [[Gaussian([0] * used + [v for v, _ in axes], used, scope.budget.spend).mean(gap(x))]]


@evaluates("integral")
def _integral(scope: Valuation, term: Term, at: Places) -> Matrix:
    f, x = term.args
    if scope.unknowns or any(varies(entry) for value in scope.replaced.values() for entry in cells(value)):
        raise UnsureError
    count = scope.shape(x)[0]
    inner = calculus.moved(scope, x, [variable(k) for k in range(count)], at)
    inner.unknowns = count

    def whole(value: Scalar) -> Scalar:
        if not isinstance(value, Exponentials):
            raise UnsureError
        return sum(integral(w, exponent, count, scope.budget.spend) for exponent, w in value.weights.items())

    return [[value and whole(value) for value in row] for row in inner.value(f, at)]


# ---- Proportionality


def _elsewhere(scope: Valuation, variables: Sequence[Term], at: Places) -> Iterator[tuple[str, Valuation]]:
    """Scopes in which one variable has moved, and the hypotheses on it still hold."""
    for piece in variables:
        point, symbol = cells(scope.value(piece, at)), selected(piece)
        stated = [h for h in scope.context.hypotheses if symbol in parts_of(h.left) + parts_of(h.right)]
        shifts = [[x + step * (k + 1) for k, x in enumerate(point)] for step in (1, -1)]
        for entries in (*shifts, [x * Fraction(1, 2) for x in point], [x + (k == 0) for k, x in enumerate(point)]):
            with suppress(NoValueError):
                inner = calculus.moved(scope, piece, entries, at)
                if entries != point and all(relations.holds(inner, h) for h in stated):
                    name = plain(piece.data) if isinstance(piece.data, str) and not piece.indices else "the variable"
                    yield f"{name} is {text(matrices.folded(entries, scope.shape(piece)[1]))}", inner


def constant_in(
    scope: Valuation, variables: Sequence[Term], at: Places, value: Callable[[Valuation], Scalar], what: str
) -> InstanceEvidence:
    here, found = value(scope), InstanceEvidence()
    for moved, inner in _elsewhere(scope, variables, at):
        with suppress(UndefinedError, UnsureError):
            why = f"{what} is one number here (left), and another when {moved} (right)"
            if (found := equal([[here]], [[value(inner)]], why)).status == "fails":
                return found
            found = AGREES
    return found


@relations.decides("propto")
def _proportional(scope: Valuation, relation: Relation, at: Places) -> InstanceEvidence:
    def ratio(inner: Valuation) -> Scalar:
        return inner.scalar(relation.left, at) * reciprocal(inner.scalar(relation.right, at))

    if sign(ratio(scope)) <= 0:
        return fails("the ratio of the sides is not positive", *(scope.value(side, at) for side in relation[1:]))
    return constant_in(scope, relation.left.args[1:], at, ratio, "up to a constant, the ratio of the sides")
