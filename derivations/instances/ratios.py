"""The laws of ratios of quadratics in normal variables, as in t and F statistics.

Let A and B be sums of squares, where B has b of them and a zero at which A is not 0. As x grows, P(A/B > x) is
asymptotic to K·x^(−b/2), where K is the density of B's lines at 0, times E[A^(b/2) | B = 0], times the volume of
{B < 1}. A law with another b or K is another law, and the same holds for B/A.
"""

from contextlib import suppress
from itertools import combinations
from math import prod

from derivations.instances import matrices
from derivations.instances.display import number
from derivations.instances.errors import UnsureError
from derivations.instances.evidence import AGREES, HOLDS, InstanceEvidence, fails
from derivations.instances.gaussian import Gaussian, Squares
from derivations.instances.matrices import product, transpose
from derivations.instances.polynomials import HALF, Polynomial, Powers, degree
from derivations.instances.scalars import Scalar, differs, exp, is_zero, power, ratio, reciprocal, sign, sqrt

NAMES = {"chi2": "χ²", "student": "t", "fisher": "F"}


def _fraction(x: Scalar) -> tuple[Scalar, Scalar]:
    """x as a ratio of polynomials of degree at most 2."""
    x = Powers.factored(x)
    above = Powers.of(x.constant, {base: e for base, e in x.factors.items() if e > 0})
    below = Powers.of(1, {base: -e for base, e in x.factors.items() if e < 0})
    if degree(above) > 2 or degree(below) > 2:
        raise UnsureError
    return above, below


def _has_zero(squares: Squares) -> bool:
    return not all(map(is_zero, squares.lines[-1][:-1]))


def _is_bounded(above: Squares, below: Squares) -> bool:
    return matrices.rank(above.lines + below.lines) == len(below.lines)


def _moment_limits(gaussian: Gaussian, x: Powers) -> tuple[Scalar, Scalar] | None:
    """If the factors of x are independent: the k from which E|x|ᵏ is infinite, and that for 1/x. None means never."""
    if not all(gaussian.independent([a], [b]) for a, b in combinations(x.factors, 2)):
        return None
    above: list[Scalar] = []
    below: list[Scalar] = []
    for base, exponent in x.factors.items():
        square, share = (base * base, exponent * HALF) if degree(base) == 1 else (base, exponent)
        found = gaussian.squares(square) if degree(square) == 2 else None
        if not found:
            return None
        if _has_zero(found):  # a sum of r squares is then below t with a chance of order t^(r/2)
            (above if share > 0 else below).append(len(found.lines) * HALF / max(share, -share))
    return min(below, default=None), min(above, default=None)


def extremes(gaussian: Gaussian, x: Scalar) -> str | None:
    """Say if x ≥ 0 is bounded but not constant, or has heavy tails, which no normal or χ² law is or has."""
    if isinstance(x, Powers) and (limits := _moment_limits(gaussian, x)):
        return "a law with heavy tails" if limits[0] else None
    above, below = (gaussian.squares(part) for part in _fraction(x))
    if not above or not below:
        return None
    if _is_bounded(above, below):
        return None if _is_bounded(below, above) else "a bounded law"
    return "a law with heavy tails" if _has_zero(below) else None


def compare(gaussian: Gaussian, x: Powers, kind: str, degrees: list[Scalar], law: str) -> InstanceEvidence:
    """Compare x with a χ², t or F law."""
    with suppress(UnsureError):
        if (found := _by_form(gaussian, x, kind, degrees, law)).status != "open":
            return found
    expected = {"chi2": (None, degrees[0] * HALF), "student": (degrees[0], 1)}.get(kind)
    limits = zip(_moment_limits(gaussian, x) or (), expected or [d * HALF for d in degrees[::-1]], strict=False)
    for (mine, theirs), moment in zip(limits, ("E|x|ᵏ", "E|1/x|ᵏ"), strict=False):
        if mine != theirs:
            ranges = [f"finite for {f'0 < k < {limit}' if limit else 'all k > 0'}" for limit in (mine, theirs)]
            return fails(f"{moment} is finite for other k than under {law}", *ranges)
    return InstanceEvidence()


def _by_form(gaussian: Gaussian, x: Powers, kind: str, degrees: list[Scalar], law: str) -> InstanceEvidence:
    odd = [base for base, exponent in x.factors.items() if exponent % 2 == 1 and not base.is_positive]
    changes_sign = len(odd) == 1 and degree(odd[0]) <= 2
    if kind == "student":
        if not odd:
            return fails("a t law is symmetric", "a law on one side of 0", law)
        if changes_sign and degree(odd[0]) == 1 and differs(gaussian.mean(odd[0])):
            return fails("the numerator's mean is not 0", "a law whose median is not 0", law)
        found = _fisher(gaussian, x * x, 1, degrees[0], law, squared=True)
        return found if found is not HOLDS or (changes_sign and degree(odd[0]) == 1) else AGREES
    if changes_sign or (not odd and sign(x.constant) < 0):
        return fails(f"{law} is positive", "a law with negative values", law)
    if kind == "fisher":
        return _fisher(gaussian, x, degrees[0], degrees[1], law, squared=False)
    whole = all(exponent.denominator == 1 for exponent in x.factors.values())
    if shape := extremes(gaussian, x if whole else x * x):
        return fails("the tails differ", shape, law)
    return InstanceEvidence()


def _fisher(gaussian: Gaussian, x: Scalar, a: Scalar, b: Scalar, law: str, squared: bool) -> InstanceEvidence:
    if isinstance(x, Powers) and any(exponent.denominator != 1 for exponent in x.factors.values()):
        return InstanceEvidence()
    top, bottom = _fraction(x)
    above, below = gaussian.squares(top), gaussian.squares(bottom)
    if not above or not below:
        return InstanceEvidence()
    if _is_bounded(above, below):
        return fails("the numerator is part of the denominator", "a bounded law", law)
    if _is_bounded(below, above):
        return fails("the denominator is part of the numerator", "a law that keeps away from 0", law)
    if not (_has_zero(above) and _has_zero(below)):
        return fails("the numerator or the denominator keeps away from 0", "a law with a lighter tail", law)
    found = len(above.lines), len(below.lines)
    laws = gaussian.chi_square(top), gaussian.chi_square(bottom)
    apart = gaussian.independent([top], [bottom])
    own = f"t({found[1]})" if squared else f"F({found[0]}, {found[1]})"
    if laws[0] and laws[1] and apart:
        scale = laws[0][0] * found[0] * reciprocal(laws[1][0] * found[1])
        if found == (a, b) and is_zero(scale - 1):
            return HOLDS
        factor = "" if scale == 1 else f"{number(sqrt(scale) if squared else scale)} · "
        return fails(f"the {'scales' if found == (a, b) else 'degrees of freedom'} differ", factor + own, law)
    if found != (a, b):
        return fails("the degrees of freedom differ", f"a law with the tails of {own}", law)
    # The characteristic function of log χ² has no zero, so an independent χ² can be divided out of the law.
    skewed = apart and any(laws)
    if skewed or _tail_differs(gaussian, top, below, found[0]) or _tail_differs(gaussian, bottom, above, found[1]):
        why = f"the {'denominator' if laws[0] else 'numerator'} is no multiple of a central χ²"
        return fails(why if apart else "the numerator and the denominator are dependent", "another law", law)
    return InstanceEvidence()


def _tail_differs(gaussian: Gaussian, top: Polynomial, below: Squares, a: int) -> bool:
    """Whether K is certainly not that of F(a, b). Its mean is exact only for an even b."""
    b = len(below.lines)
    if b not in (2, 4):
        return False
    spread, centre = gaussian.covariance(below.lines, below.lines), [[line[-1]] for line in below.lines]
    distance = product(transpose(centre), product(matrices.inverse(spread), centre))[0][0]
    rest = gaussian.given_zero(top, below.lines)
    moment = gaussian.mean_of_product(rest, power(rest, b // 2 - 1))
    expected = prod(ratio(b * (a + 2 * k), a) for k in range(b // 2))
    return differs(
        moment * moment * exp(-distance) - expected * expected * matrices.determinant(spread) * prod(below.weights)
    )
