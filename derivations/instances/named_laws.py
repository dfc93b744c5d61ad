"""The named laws at given parameters: which are allowed, where their values lie, a draw, and the density."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from math import comb, prod
from typing import TYPE_CHECKING

from derivations.instances import matrices
from derivations.instances.errors import UndefinedError, UnsureError
from derivations.instances.gaussian import Gaussian
from derivations.instances.matrices import Matrix, cells, product, transpose
from derivations.instances.moment_variables import opaque, raw_moment
from derivations.instances.polynomials import HALF, variable
from derivations.instances.scalars import PI, Number, Scalar, exp, is_zero, log, power, reciprocal, sign, sqrt
from derivations.instances.special_functions import gamma
from derivations.terms import Term

if TYPE_CHECKING:
    from derivations.instances.evaluation import Places, Valuation
    from derivations.instances.joint_laws import Fresh

MAX_SQUARES = 8
SCALARS: tuple[str, ...] = ("chi2", "student", "fisher", "gamma", "beta", "poisson", "binomial")
SCALARS += ("noncentral_chi2", "noncentral_student", "noncentral_fisher")


def is_whole(x: Scalar) -> bool:
    return not isinstance(x, Number) and x.denominator == 1 and x >= 0


def parameters(scope: Valuation, law: Term, at: Places) -> list[Scalar]:
    """Of the law of a scalar. A central χ², t or F ends with the noncentrality 0. Raises unless it is a law."""
    found = [scope.scalar(arg, at) for arg in law.args]
    if law.op in ("chi2", "student", "fisher", "noncentral_chi2", "noncentral_student", "noncentral_fisher"):
        found += [0] * ("_" not in law.op)
        allowed = all(sign(d - 1) >= 0 for d in found[:-1]) and ("student" in law.op or sign(found[-1]) >= 0)
    elif law.op in ("binomial", "bernoulli"):
        allowed = all(map(is_whole, found[:-1])) and sign(found[-1]) >= 0 and sign(1 - found[-1]) >= 0
    elif law.op in SCALARS:
        allowed = all(sign(x) > 0 for x in found)
    else:
        raise UnsureError
    if not allowed:
        raise UndefinedError
    return found


def family(law: Term) -> str:
    return law.op.removeprefix("noncentral_")


def allows(kind: str, given: list[Scalar], x: Scalar) -> bool:
    """Whether the law has a positive density, or mass, at x."""
    if kind in ("binomial", "bernoulli"):
        n, chance = (1, *given)[-2:]
        return is_whole(x) and x <= n and not (x > 0 and is_zero(chance)) and not (x < n and is_zero(1 - chance))
    if kind == "poisson":
        return is_whole(x)
    return kind == "student" or (sign(x) > 0 and (kind != "beta" or sign(1 - x) > 0))


def _squares(count: Scalar, shift: Scalar, fresh: Fresh) -> Scalar:
    if not is_whole(count) or count > MAX_SQUARES:
        raise UnsureError
    return sum(power(fresh(1) + (0 if k else sqrt(shift)), 2) for k in range(int(count)))


def _gamma_moment(a: Scalar, b: Scalar, k: int, t: Scalar) -> Scalar:
    if sign(b - t) <= 0:
        raise UndefinedError
    return (exp(a * log(b * reciprocal(b - t))) if t else 1) * prod((a + j) * reciprocal(b - t) for j in range(k))


def _beta_moment(a: Scalar, b: Scalar, k: int, t: Scalar) -> Scalar:
    if t:
        raise UnsureError
    return prod((a + j) * reciprocal(a + b + j) for j in range(k))


def masses(n: Scalar, chance: Scalar) -> list[Scalar]:
    return [comb(int(n), j) * power(chance, j) * power(1 - chance, int(n) - j) for j in range(int(n) + 1)]


def draw(kind: str, given: list[Scalar], fresh: Fresh) -> Scalar:
    """A variable with the law: made of normal ones where it can be, and otherwise known by its moments."""
    a, b = (*given, 0)[:2]
    match kind:
        case "chi2":
            return _squares(a, b, fresh)
        case "student":
            return (fresh(1) + b) * sqrt(a * reciprocal(_squares(a, 0, fresh)))
        case "fisher":
            return _squares(a, given[2], fresh) * b * reciprocal(a * _squares(b, 0, fresh))
        case "gamma" if is_whole(2 * a) and 2 * a <= MAX_SQUARES:
            return _squares(2 * a, 0, fresh) * reciprocal(2 * b)
        case "gamma":
            return opaque(fresh, lambda k, t: _gamma_moment(a, b, k, t))
        case "beta" if is_whole(2 * a) and is_whole(2 * b) and 2 * (a + b) <= MAX_SQUARES:
            part = _squares(2 * a, 0, fresh)
            return part * reciprocal(part + _squares(2 * b, 0, fresh))
        case "beta":
            return opaque(fresh, lambda k, t: _beta_moment(a, b, k, t))
        case "poisson":
            return opaque(fresh, lambda k, t: exp(a * (exp(t) - 1)) * raw_moment([a * exp(t)] * k))
    return opaque(fresh, lambda k, t: sum(p * j**k * exp(j * t) for j, p in enumerate(masses(a, b))))


def realised(kind: str, given: list[Scalar], spend: Callable[[int], None]) -> tuple[Gaussian, Scalar]:
    """A draw by itself, with the law of the variables in it."""
    variances: list[Scalar] = []

    def fresh(variance: Scalar) -> Scalar:
        variances.append(variance)
        return variable(len(variances) - 1)

    x = draw(kind, given, fresh)
    return Gaussian(variances, 0, spend), x


def wishart(scope: Valuation, law: Term, at: Places) -> tuple[int, Matrix]:
    n, spread = scope.scalar(law.args[0], at), scope.value(law.args[1], at)
    if not matrices.is_symmetric(spread) or matrices.definite_rank(spread) is None or sign(n) <= 0:
        raise UndefinedError
    if not is_whole(n):
        raise UnsureError
    return int(n), spread


def wishart_draw(n: int, spread: Matrix, fresh: Fresh) -> Matrix:
    axes = list(matrices.squares(spread))
    rows = [
        reduce(matrices.add, (matrices.scale(fresh(v), [axis]) for v, axis in axes), [[0] * len(spread)])
        for _ in range(n)
    ]
    stacked = [row for [row] in rows]
    return product(transpose(stacked), stacked)


def log_normal(x: Matrix, centre: Matrix, spread: Matrix) -> Scalar:
    if not matrices.is_symmetric(spread) or matrices.definite_rank(spread) != len(spread):
        raise UndefinedError
    gap = matrices.subtract(x, centre)
    [distance] = cells(product(transpose(gap), product(matrices.inverse(spread), gap)))
    return -HALF * (distance + log(matrices.determinant(spread) * power(2 * PI, len(x))))


def log_density(kind: str, given: list[Scalar], x: Scalar) -> Scalar:
    """Of a scalar. The point may be a variable, if the density is a polynomial's exponential."""
    a, b = (*given, 0)[:2]
    match kind:
        case "chi2":
            return log_density("gamma", [a * HALF, HALF], x)
        case "gamma":
            return a * log(b) - log(gamma(a)) + (a - 1) * log(x) - b * x
        case "beta":
            return log(gamma(a + b) * reciprocal(gamma(a) * gamma(b))) + (a - 1) * log(x) + (b - 1) * log(1 - x)
        case "student":
            front = gamma((a + 1) * HALF) * reciprocal(gamma(a * HALF) * sqrt(a * PI))
            return log(front) - (a + 1) * HALF * log(1 + x * x * reciprocal(a))
        case "poisson":
            return x * log(a) - a - log(gamma(x + 1))
        case "bernoulli":
            return x * log(a) + (1 - x) * log(1 - a)
        case "binomial":
            return log(gamma(a + 1) * reciprocal(gamma(x + 1) * gamma(a - x + 1))) + x * log(b) + (a - x) * log(1 - b)
    raise UnsureError
