"""Exact values as short text."""

from decimal import Context, Decimal

from derivations.instances.matrices import Matrix, cells
from derivations.instances.scalars import Number, Scalar, Surd, enclose

DIGITS = 6
_LONGEST = 10**15


def _is_short(x: Scalar) -> bool:
    if isinstance(x, Surd):
        return len(x.parts) <= 2 and all(m < 10**4 and _is_short(weight) for m, weight in x.parts.items())
    return not isinstance(x, Number) and abs(x.numerator) < _LONGEST and x.denominator < _LONGEST


def number(x: Scalar, digits: int = DIGITS) -> str:
    """A fraction or a short sum of roots; any other value is rounded, and marked with ≈."""
    if not _is_short(x):
        bounds = enclose(x)
        return f"≈{Context(digits).normalize(Decimal(0) if bounds.low <= 0 <= bounds.high else bounds.low):g}"
    if not isinstance(x, Surd):
        return str(x)
    pieces = []
    for radicand, weight in sorted(x.parts.items()):
        above = {1: "", -1: "-"}.get(weight.numerator, weight.numerator)
        below = f"/{weight.denominator}" * (weight.denominator != 1)
        pieces.append(str(weight) if radicand == 1 else f"{above}√{radicand}{below}")
    return "+".join(pieces).replace("+-", "-")


def text(value: Matrix | str, digits: int = DIGITS) -> str:
    if isinstance(value, str):
        return value
    rows = "; ".join(" ".join(number(x, digits) for x in row) for row in value)
    return rows if len(cells(value)) == 1 else f"[{rows}]"


def contrasted(left: Matrix | str, right: Matrix | str) -> tuple[str, str]:
    """Two values, with enough digits to tell them apart."""
    for digits in (DIGITS, 20, 45):
        pair = text(left, digits), text(right, digits)
        if pair[0].replace("≈", "") != pair[1].replace("≈", ""):
            break
    return pair
