"""Derivatives of functions that the page leaves unknown, as in the product rule and the chain rule.

At one point, a function has only a value and a slope, and these are unrelated. So a claim on first derivatives holds
for every f(u) if it holds for c + d u, with d in the place of f'(u). And an approximation is a Taylor expansion if
it is exact for every polynomial of its order.
"""

from __future__ import annotations

from derivations.documents.context.expressions import Expr, Name, named, operation, rewritten


def linearised(left: Expr, right: Expr) -> tuple[Expr, Expr] | None:
    """The two sides with a straight line for each unknown function, if they differentiate any by one variable."""
    parts = (*left.parts, *right.parts)
    derivatives = [part for part in parts if part.kind == "derivative"]
    variables = {part.args[1:] for part in derivatives}
    functions = [part for each in derivatives for part in each.args[0].parts if part.kind == "apply"]
    is_nested = any(each.args[0].has("derivative") for each in derivatives) or any("'" in f.label for f in functions)
    if len(variables) != 1 or len(own := variables.pop()) != 1 or own[0].kind != "name" or is_nested or not functions:
        return None
    if any(part.kind == "big" and part.index in own[0].indices for part in parts):
        return None
    numbers = {function: k for k, function in enumerate(dict.fromkeys(functions))}

    def symbol(letter: str, function: Expr) -> Expr:
        return named(Name(f"{letter}^{{({numbers[function]})}}", ("#",) * len(function.indices), function.indices))

    def rule(part: Expr) -> Expr | None:
        if part.kind != "apply":
            return None
        primitive = Expr("apply", (named(part.label.removesuffix("'")), *part.args[1:]), part.data)
        if part not in numbers:
            return symbol("d", primitive) if primitive in numbers else None
        derived = Expr("apply", (named(part.label + "'"), *part.args[1:]), part.data)
        inner = rewritten(part.args[1], rule) if derived in parts and len(part.args) == 2 else own[0]
        slope = symbol("d", part) if inner is not own[0] or inner.indices else Expr("transpose", (symbol("d", part),))
        return operation("add", symbol("c", part), operation("mul", slope, inner))

    return rewritten(left, rule), rewritten(right, rule)


def _as_value(e: Expr) -> tuple[str, Expr, int] | None:
    """The function, the point and the order, of f(u), f'(u), ∇f(u) and ∇²f(u)."""
    if e.kind == "derivative" and (inner := _as_value(e.args[0])) and set(e.args[1:]) == {inner[1]}:
        return inner[0], inner[1], inner[2] + len(e.args) - 1
    return (e.label.rstrip("'"), e.args[1], e.label.count("'")) if e.kind == "apply" and len(e.args) == 2 else None


def as_polynomials(left: Expr, right: Expr) -> tuple[Expr, Expr] | None:
    """The two sides with a polynomial for the one function whose derivatives they have, up to the second."""
    derivatives = [(part, found) for part in right.parts if (found := _as_value(part)) and found[2]]
    functions, degree = {f for _, (f, _, _) in derivatives}, max((k for _, (_, _, k) in derivatives), default=0)
    points = {found[1] for part in (*left.parts, *right.parts) if (found := _as_value(part)) and not found[2]}
    if len(functions) != 1 or degree > 2 or not all(u in points for _, (_, u, _) in derivatives):
        return None
    is_scalar = all(part.kind == "apply" for part, _ in derivatives) and not right.has("transpose")
    c, d, h = (named(f"{letter}^{{(0)}}") for letter in ("c", "d", "h" if is_scalar else "H"))

    def turned(e: Expr) -> Expr:
        return e if is_scalar else Expr("transpose", (e,))

    def rule(part: Expr) -> Expr | None:
        if not (found := _as_value(part)) or found[0] not in functions:
            return None
        _, u, order = found
        curvature = operation("add", h, turned(h))
        lower = [[c, operation("mul", turned(d), u)], [d], []][order]
        square = [operation("mul", turned(u), h, u), operation("mul", curvature, u), curvature][order]
        return operation("add", *lower, *[square] * (degree == 2))

    return rewritten(left, rule), rewritten(right, rule)
