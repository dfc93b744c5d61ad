"""Sizes that are not written: of I, of 0, of ones, of indices and of undeclared symbols.

Each is an unknown, named ``?statement:place``. A statement is read with the unknowns settled so far, and stops at the
first clash with the `Options` that would mend it. `solve` tries them, and keeps the reading of least cost.
"""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import count

from derivations.latex.errors import Cause, Misfit, ReadError
from derivations.latex.scope import Restart, Scope
from derivations.terms import ONE, Dim
from derivations.terms.dims import factors

Binding = Mapping[str, Dim]
Equations = Sequence[tuple[Dim, Dim]]
UNKNOWN = re.compile(r"\?\d+:\w+")
FAR_FETCHED = 30  # the cost from which a reading that fails does not explain the failure
_SECOND_THOUGHTS = 60  # how many other options are tried after the first ones


class Options(Exception):
    """Ways to go on, best first, and the error to give if there is none."""

    def __init__(self, options: Sequence[Equations], cost: int, error: ReadError | None = None) -> None:
        self.options, self.cost, self.error = options, cost, error
        self.reached: float = 0  # how far the reading had come


def unknowns(*dims: Dim) -> list[str]:
    return [name for dim in dims for part, _ in dim.parts if "?" in part for name in factors(part) if name[0] == "?"]


def owner(unknown: str) -> int:
    return int(unknown[1 : unknown.index(":")])


def replaced(dim: Dim, values: Binding) -> Dim:
    return dim.substitute(values) if any(name in values or "·" in name for name, _ in dim.parts) else dim


def isolate(gap: Dim, name: str) -> Dim | None:
    """The value of a named size that makes the gap 0, if that is whole."""
    times = dict(gap.parts).get(name)
    if times is None or "·" in name or any(name in factors(part) for part, _ in gap.parts if part != name):
        return None
    rest = gap.plus(Dim.of(name), -times)
    if rest.constant % times or any(k % times for _, k in rest.parts):
        return None
    value = Dim(-rest.constant // times, tuple((other, -k // times) for other, k in rest.parts))
    return value if value.constant >= 1 or any(k > 0 for _, k in value.parts) else None


def _factorwise(left: Dim, right: Dim) -> Equations:
    """Two products are equal if the factors that they do not share are, in order."""
    if any(dim.constant or [k for _, k in dim.parts] != [1] for dim in (left, right)):
        return []
    a, b = (Counter(factors(dim.parts[0][0])) for dim in (left, right))
    mine, theirs = sorted((a - b).elements()), sorted((b - a).elements())
    fits = len(mine) == len(theirs) and a.total() > 1
    return [(Dim.of(x), Dim.of(y)) for x, y in zip(mine, theirs, strict=True)] if fits else []


def _unified(binding: Binding, equations: Equations) -> Binding | None:
    for left, right in equations:
        gap = replaced(left, binding).minus(replaced(right, binding))
        if gap != Dim():
            latest = sorted(unknowns(gap), key=owner, reverse=True)
            found = next(({name: value} for name in latest if (value := isolate(gap, name))), None)
            if found is None and (pairs := _factorwise(replaced(left, binding), replaced(right, binding))):
                if (further := _unified(binding, pairs)) is None:
                    return None
                binding = further
                continue
            if found is None:
                return None
            binding = {name: replaced(dim, found) for name, dim in binding.items()} | found
    return binding


def solve(attempt: Callable[[Binding], Scope]) -> Scope:
    """Find the most natural shapes with which every statement can be read."""
    stack: list[tuple[Binding, Options | None]] = [({}, None)]  # each with the fault that it is to mend
    best: tuple[Scope, Binding] | None = None
    failures: list[Options] = []
    ends = 0
    while stack and ends <= _SECOND_THOUGHTS and not (best and best[0].cost == 0):
        binding, mended = stack.pop()
        try:
            scope = attempt(binding)
        except Options as stop:
            further = [new for option in stop.options if (new := _unified(binding, option)) not in (None, binding)]
            if further and not (best and stop.cost >= best[0].cost):
                stack += reversed([(new, stop if stop.error else mended) for new in further if new])
                continue
            if (failure := stop if stop.error else mended) and not (failures and stop.cost >= FAR_FETCHED):
                failures.append(failure)
        else:
            best = (scope, binding) if best is None or scope.cost < best[0].cost else best
        ends += 1
    if best is None:
        furthest = max((failure.reached for failure in failures), default=0)
        raise _blame([f.error for f in failures if f.error and f.reached == furthest], exhausted=not stack)
    scope, binding = best
    return attempt(_named(scope, binding)) if scope.roles else scope


def _blame(errors: list[ReadError], exhausted: bool) -> ReadError:
    """Shapes cannot fit only if every option was tried, and each failed on shapes."""
    if not errors:
        return ReadError("no shapes fit", cause=Cause.SHAPE)
    error = next((error for error in errors if not isinstance(error, Misfit)), errors[0])
    if not exhausted:
        error = ReadError(error.message, error.text, error.start, error.end, error.cause)
    error.alternatives = frozenset().union(*(each.alternatives for each in errors))
    return error


def _named(scope: Scope, binding: Binding) -> Binding:
    """Settle the sizes that nothing fixes. Most become a new letter, so that the claim is read at its most general."""
    roles: dict[str, set[str]] = {}
    for dim, role in sorted(scope.roles):
        for name in unknowns(dim):
            roles.setdefault(name, set()).add(role)
    taken = scope.sizes.keys() | scope.table.keys() | scope.indices.keys()
    letters = (new for k in count() for letter in "mqrd" if (new := letter + f"_{k}" * (k > 0)) not in taken)
    n = scope.sizes.get("n", None if "n" in scope.table else Dim.of("n"))
    loose = [letter for letter in "np" if letter in scope.inferred and scope.inferred[letter].is_scalar]
    unnamed = [kinds for kinds in roles.values() if kinds != {"zero"}]
    if len(loose) == len(unnamed) == 1 and "symbol" in unnamed[0]:  # the letter can only be that size
        raise Restart(scope.hints._replace(sizes=scope.hints.sizes | {(loose[0], Dim.of(loose[0]))}, spare=loose[0]))
    values = {}
    for name, kinds in roles.items():
        if kinds & {"index", "ones"} and "n" in scope.inferred and scope.inferred["n"].is_scalar:
            raise Restart(scope.hints._replace(sizes=scope.hints.sizes | {("n", Dim.of("n"))}))
        if "counted" in kinds and kinds <= {"counted", "eye", "zero"}:
            raise ReadError("the size of I matters here, and nothing fixes it: write I_n")
        if scope.hints.spare and kinds != {"zero"}:
            values[name] = scope.sizes[scope.hints.spare]
        elif "ones" in kinds and not kinds & {"index", "symbol"} and "n" in scope.sizes:
            values[name] = scope.sizes["n"]
        elif n and (kinds & {"index", "ones"} or "n" not in scope.sizes) and kinds != {"zero"}:
            values[name], n = n, None
        else:
            values[name] = ONE if kinds == {"zero"} else Dim.of(next(letters))
    return {name: replaced(dim, values) for name, dim in binding.items()} | values
