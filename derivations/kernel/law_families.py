"""Each named law in the kernel's own form: one of a few families, with the conditions on its parameters.

| family   | parameters | the law of                         |
| normal   | m, S       |                                    |
| chi2     | c, d, λ    | c·χ²_d(λ); so every Gamma law too  |
| student  | c, d, δ    | c·t_d(δ)                           |
| fisher   | c, a, b, λ | c·F_ab(λ)                          |
| beta     | a, b       |                                    |
| poisson  | μ          |                                    |
| binomial | n, κ       | so a Bernoulli law too             |
| wishart  | n, Σ       |                                    |

Where the scale c is 0, the variable is 0 and the other parameters say nothing.
"""

from typing import NamedTuple

from derivations.kernel.algebra import Poly, RuleError
from derivations.terms import Term, build

SCALED = ("chi2", "student", "fisher")
_ZERO, _ONE, _TWO = map(build.num, range(3))


class NamedLaw(NamedTuple):
    """A law, as a family and its parameters."""

    family: str
    parameters: tuple[Poly, ...]


def positive(a: Term) -> Term:
    """The same value, defined only where it is > 0, or ≻ 0."""
    return Term("positive", (a,), shape=a.shape)


def nonnegative(a: Term) -> Term:
    return Term("nonnegative", (a,), shape=a.shape)


def chance(a: Term, strict: bool = True) -> Term:
    """The same value, defined only where it lies between 0 and 1."""
    signed = positive if strict else nonnegative
    return build.sub(_ONE, signed(build.sub(_ONE, signed(a))))


def family_of(law: Term) -> tuple[str, tuple[Term, ...]]:
    a, b, c = (*law.args, _ZERO, _ZERO)[:3]
    match law.op:
        case "normal":
            return "normal", (a, b)
        case "chi2" | "student":
            return law.op, (_ONE, a, _ZERO)
        case "fisher":
            return law.op, (_ONE, a, b, _ZERO)
        case "noncentral_chi2":
            return "chi2", (_ONE, positive(a), nonnegative(b))
        case "noncentral_student":
            return "student", (_ONE, positive(a), b)
        case "noncentral_fisher":
            return "fisher", (_ONE, positive(a), positive(b), nonnegative(c))
        case "gamma":
            return "chi2", (build.div(_ONE, build.mul(_TWO, positive(b))), build.mul(_TWO, positive(a)), _ZERO)
        case "beta" | "poisson":
            return law.op, tuple(map(positive, law.args))
        case "binomial":
            return law.op, (a, chance(b, strict=False))
        case "bernoulli" if law.is_scalar:
            return "binomial", (_ONE, a)
        case "wishart":
            return law.op, (positive(a), nonnegative(b))
    raise RuleError(f"there is no rule for the law {law.op}")
