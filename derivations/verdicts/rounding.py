"""Decimals are exact, but an author who writes √2 = 1.414 has rounded."""

import re
from fractions import Fraction

from derivations.instances import examine
from derivations.terms import Context, Relation, build

_DECIMAL = re.compile(r"(\d*)\.(\d+)")


def holds_as_rounded(text: str, context: Context, relation: Relation) -> bool:
    """Whether the sides of an equation agree to the significant digits of the longest decimal in the text."""
    digits = max((int(whole + part) for whole, part in _DECIMAL.findall(text)), default=0)
    op, left, right = relation
    if op != "=" or digits < 10:
        return False
    slack = build.mul(build.num(Fraction(2, 2 * digits + 1)), build.norm(right))
    found = examine(context, Relation("<=", build.norm(build.sub(left, right)), slack), "quick")
    return found.counterexample is None
