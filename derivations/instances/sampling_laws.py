"""Recognising a function of normal variables as a multiple of a χ², t or F variable, central or not."""

from __future__ import annotations

from typing import NamedTuple

from derivations.instances.display import number
from derivations.instances.evidence import AGREES, HOLDS, InstanceEvidence, equal, fails
from derivations.instances.gaussian import Gaussian
from derivations.instances.polynomials import Polynomial, Powers, degree
from derivations.instances.ratios import NAMES
from derivations.instances.scalars import Scalar, reciprocal, sign, sqrt


class Form(NamedTuple):
    """A law. No two forms are the same law, as the scale of a t is taken to be positive."""

    family: str
    scale: Scalar
    degrees: tuple[Scalar, ...]
    shift: Scalar

    @staticmethod
    def of(kind: str, given: list[Scalar]) -> Form | None:
        """The form of a named law; for a Beta law, that of the odds x/(1 − x)."""
        if kind == "gamma":
            return Form("chi2", reciprocal(2 * given[1]), (2 * given[0],), 0)
        if kind == "beta":
            return Form("fisher", given[0] * reciprocal(given[1]), (2 * given[0], 2 * given[1]), 0)
        return Form(kind, 1, tuple(given[:-1]), given[-1]) if kind in NAMES else None

    def __str__(self) -> str:
        shift = f"; noncentrality {number(self.shift)}" if self.shift else ""
        scale = "" if self.scale == 1 else f"{number(self.scale)} · "
        return f"{scale}{NAMES[self.family]}({', '.join(map(number, self.degrees))}{shift})"

    def against(self, other: Form, subject: str) -> InstanceEvidence:
        mine, theirs = ([[form.scale, form.shift, *form.degrees]] for form in (self, other))
        found = equal(mine, theirs, "") if self.family == other.family else None
        if found is None or found.status == "fails":
            return fails(f"the laws{subject and f' of {subject}'} differ", str(self), str(other))
        return found if found in (HOLDS, AGREES) else InstanceEvidence()


def identified(gaussian: Gaussian, x: Scalar) -> Form | None:
    x = Powers.factored(x)
    if all(exponent.denominator == 1 for exponent in x.factors.values()):
        return _ratio(gaussian, x)
    lines = [base for base, exponent in x.factors.items() if exponent == 1 and degree(base) == 1]
    rest = Powers(1, {base: exponent for base, exponent in x.factors.items() if base not in lines})
    square = _ratio(gaussian, Powers.factored(x * x)) if len(lines) == 1 and sign(rest) > 0 else None
    if not square or square.family != "fisher" or square.degrees[0] != 1:
        return None
    side = sign(x.constant) * sign(gaussian.mean(lines[0]))
    return Form("student", sqrt(square.scale), square.degrees[1:], side * sqrt(square.shift))


def _ratio(gaussian: Gaussian, x: Powers) -> Form | None:
    if any(exponent.denominator != 1 for exponent in x.factors.values()):
        return None
    top, bottom = (Powers.of(1, {b: side * e for b, e in x.factors.items() if side * e > 0}) for side in (1, -1))
    above = gaussian.noncentral(top) if degree(top) == 2 else None
    if not above or not isinstance(bottom, Polynomial):
        return above and Form("chi2", above[0] * x.constant, (above[1],), above[2])
    below = gaussian.chi_square(bottom) if degree(bottom) == 2 else None
    if not below or not gaussian.independent([top], [bottom]):
        return None
    scale = x.constant * above[0] * above[1] * reciprocal(below[0] * below[1])
    return Form("fisher", scale, (above[1], below[1]), above[2])
