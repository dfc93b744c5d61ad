"""Functions of whole numbers: a step, a power, and the unit column at a place that is worked out. All are total."""

from collections.abc import Callable, Iterator
from functools import cache, reduce

from derivations.kernel.algebra import (
    BINDING,
    UNIT,
    Atom,
    Poly,
    RuleError,
    atom,
    declare_function,
    function,
    of,
    ones,
    product,
    scalar,
    square,
    total,
    trace,
)
from derivations.terms import ONE, Dim


def number(e: Atom) -> Poly:
    """An index as a number."""
    return of(atom("positions", (), e.shape)).T * of(e)


@declare_function("step")
def step(p: Poly) -> Poly:
    """1 if P ≥ 0, and otherwise 0."""
    c = scalar(p).constant
    return of(atom("step", (p,))) if c is None else UNIT * int(c >= 0)


def equal(p: Poly, q: Poly) -> Poly:
    return step(p - q) * step(q - p)


def inside(p: Poly, limit: Poly) -> Poly:
    return step(p - UNIT) * step(limit - p)


@declare_function("raised", arity=2)
def raised(base: Poly, exponent: Poly) -> Poly:
    """A scalar to a whole power, with 0⁰ = 1 and 1/0 = 0; and 0 for any other exponent."""
    return UNIT if scalar(base) == UNIT or not scalar(exponent) else of(atom("raised", (base, exponent)))


@declare_function("at", arity=None)
def at(*data: Poly) -> Poly:
    """For a place P and the column of n ones: column P of the n×n identity, or 0 if there is none.

    For several such pairs, the unit column of that cell of a layout, whose last index runs fastest.
    """
    places, limits = data[::2], [column.shape[0] for column in data[1::2]]
    if not data or len(data) % 2 or list(data[1::2]) != [*map(ones, limits)]:
        raise RuleError("needed places, each with a column of ones")
    for e in scalar(places[0]).leaves if len(places) == 1 else ():
        if e.kind == "index" and e.shape[0] == limits[0] and places[0] == number(e):
            return of(e)
    n = reduce(Dim.times, limits)
    if n == ONE:
        return reduce(Poly.__mul__, (equal(p, UNIT) for p in places))
    return of(
        atom("at", tuple(item for p, n in zip(places, limits, strict=True) for item in (scalar(p), ones(n))), (n, ONE))
    )


@declare_function("geometric", arity=2)
def geometric(a: Poly, count: Poly) -> Poly:
    """I + A + A² + ..., with m terms, so that Aᵐ = I - this · (I - A). For m < 0 it is -(A⁻¹ + ... + Aᵐ)."""
    return of(atom("geometric", (square(a), scalar(count)), a.shape)) if count else Poly({}, square(a).shape)


def mapped(p: Poly, change: Callable[[Atom], Poly | None]) -> Poly:
    """Replace atoms at any depth, by polynomials that hold no generic index."""

    @cache
    def image(a: Atom) -> Poly:
        if a.flipped:
            return image(a.T).T
        if (new := change(a)) is not None:
            return new
        if a.kind in ("word", "trace"):
            return trace(product(map(image, a.data)))
        if a.kind in BINDING:
            return of(atom(a.kind, (whole(a.data[0]), a.data[1]), a.shape, a.kind == "diag"))
        if all(whole(item) == item for item in a.data if isinstance(item, Poly)):
            return of(a)
        return function(a.kind, *map(whole, a.data))

    def whole(q: Poly) -> Poly:
        blank = Poly({((), ()): 1}, q.shape)
        return total(
            (product([*map(image, m), product(map(image, w)) if w else blank]) * c for (m, w), c in q.terms.items()),
            q.shape,
        )

    return whole(p)


def within(p: Poly) -> Iterator[Atom]:
    """Every atom in a polynomial, at any depth."""

    def visit(a: Atom) -> Iterator[Atom]:
        yield (a := a.T if a.flipped else a)
        for item in a.data:
            yield from within(item) if isinstance(item, Poly) else visit(item) if isinstance(item, Atom) else ()

    for a in dict.fromkeys(a for m, w in p.terms for a in m + w):
        yield from visit(a)
