"""The slips that people make, undone: each is an edit of one part of a term.

There are three tables. `plain_edits` use only the part itself, `other_edits` bring in or take away something of the
claim, and `model_edits` need the names and sizes of a model.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache, partial
from itertools import chain, combinations, pairwise, product
from typing import NamedTuple

from derivations.terms import ONE, Term, build, subterms
from derivations.terms.operators import BINDERS, LAWS, MOMENTS, VARYING
from derivations.terms.rewrite import as_dim, substitute, summands, with_args

# The kinds of edit that little else could explain. The others may stand for an unsaid fact: a lost term may be 0.
PLAIN = ("sign", "number", "power", "inverse", "transpose", "order", "operator")
_SWAPS = {"sum": "prod", "prod": "sum", "argmin": "argmax", "argmax": "argmin", "mean": "var", "var": "mean"}
_WRAPPERS = frozenset({"mean", "var", "log", "exp", "trace", "det", "abs", "sum"})
_TWO = build.num(2)
Edit = tuple[str, Callable[[], Term]]
Put = Callable[[Term], Term]
Place = tuple[Term, Put, str]
Table = Callable[[Term, str, "Pool"], Iterator[Edit]]


class Pool(NamedTuple):
    """What an edit may bring in."""

    sides: tuple[Term, ...]
    symbols: list[Term]
    scalars: list[Term]
    terms: list[Term]
    indices: list[Term]
    squares: list[Term]  # matrices
    confused: Sequence[Sequence[Term]]  # groups of names, or of sizes, that are taken for one another

    @staticmethod
    def of(sides: tuple[Term, ...], laws: Iterable[Term], confused: Sequence[Sequence[Term]] = ()) -> Pool:
        written = list(dict.fromkeys(part for side in sides for part, _, _ in places(side)))
        hidden = list(subterms(*sides, *laws))
        symbols = [t for t in written if _is_atom(t)]
        symbols += [t for t in hidden if t.op in ("sym", "random", "name") and t not in symbols and not t.indices][:6]
        dims = dict.fromkeys(dim for t in hidden if _is_atom(t) or t.op == "groups" for dim in t.shape if dim.parts)
        sizes = [build.size(dim) for dim in dims]
        powers = [t for t in hidden if t.op == "power" and t.is_scalar and _is_atom(t.args[0])]
        scalars = list(dict.fromkeys([*(t for t in symbols if t.is_scalar), *powers, *sizes]))[:10]
        scalars += [t for t in written if t.op in ("det", "sqrt")][:2]
        added = [_unsigned(part) for t in written if t.op == "add" for part in summands(t)]
        terms = list(dict.fromkeys([*added, *symbols, *powers, build.num(1)]))[:16]
        indices = [t.args[0] for t in written if t.op in BINDERS] + [i for side in sides for i in side.indices]
        inverses = [t for t in hidden if t.op == "inv" and _is_atom(t.args[0])][:2]
        squares = [t for t in (*symbols, *inverses) if t.shape[0] == t.shape[1] != ONE]
        return Pool(sides, [*symbols, *sizes], scalars, terms, list(dict.fromkeys(indices)), squares, confused)


def _is_atom(term: Term) -> bool:
    return term.op in ("name", "sym", "random", "size") or (term.op == "entry" and _is_atom(term.args[0]))


@lru_cache(maxsize=4096)
def atoms(term: Term) -> tuple[Term, ...]:
    inner = term.args[:1] if term.op in VARYING or term.op == "entry" else term.args
    return (term,) if _is_atom(term) else tuple(atom for arg in inner for atom in atoms(arg))


def places(term: Term, put: Put = lambda new: new, parent: str = "") -> Iterator[Place]:
    """Each written part, with the function that puts another in its place, and the operation that holds it."""
    if parent not in ("optimum", "log_density"):  # these can hold nothing else
        yield term, put, parent
    for k, arg in enumerate(() if _is_atom(term) else term.args):
        is_fixed = arg.op == "index" or (term.op in VARYING and k) or (term.op == "entry" and k)

        def inside(new: Term, k: int = k) -> Term:
            return put(with_args(term, [*term.args[:k], new, *term.args[k + 1 :]]))

        if not is_fixed:
            yield from places(arg, inside, "exponent" if term.op == "power" and k else term.op)


def pairs(term: Term) -> Iterator[Place]:
    """Each two neighbours in a longer product, such as XᵀX in σ²XᵀX."""
    for whole, put, _ in places(term):
        for k in range(len(whole.args) - 1) if whole.op == "mul" and len(whole.args) > 2 else ():

            def inside(new: Term, k: int = k, args: tuple[Term, ...] = whole.args, put: Put = put) -> Term:
                return put(build.mul(*args[:k], new, *args[k + 2 :]))

            with suppress(ValueError):
                yield build.mul(*whole.args[k : k + 2]), inside, "mul"


def throughout(term: Term) -> Iterator[Place]:
    """Each symbol and inverse at all its places at once, as when a variance is taken for a standard deviation."""
    for old in subterms(term):
        if old.op in ("sym", "name", "inv") and not old.indices:
            yield old, lambda new, old=old: substitute(term, {old: new}), "everywhere"  # type: ignore[misc]


def _unsigned(term: Term) -> Term:
    return term.args[0] if term.op == "neg" else term


def _each(kind: str, make: Callable[[Term], Term], items: Iterable[Term]) -> Iterator[Edit]:
    return ((kind, partial(make, item)) for item in items)


def _swapped(term: Term, a: Term, b: Term) -> Term:
    if _is_atom(term):
        return b if term is a else a if term is b else term
    return with_args(term, [_swapped(arg, a, b) for arg in term.args])


def _without(term: Term, k: int) -> Term:
    rest = [*term.args[:k], *term.args[k + 1 :]]
    return build.add(*rest) if term.op == "add" else build.mul(*rest)


def _times(a: Term, b: Term) -> Term:
    return build.power(a, _TWO) if a is b else build.mul(a, b)


def _rescaled(t: Term) -> Iterator[Term]:
    """Twice and half a term. A 2 that is written is taken away, and not cancelled by another."""
    factors = t.args if t.op == "mul" else ()
    is_halved = bool(factors) and factors[0].op == "div" and factors[0].args == (build.num(1), _TWO)
    yield _without(t, 0) if is_halved else build.mul(_TWO, t)
    yield _without(t, 0) if factors[:1] == (_TWO,) else build.div(t, _TWO)


def plain_edits(t: Term, parent: str, pool: Pool) -> Iterator[Edit]:
    if t.op in LAWS:
        return
    for other in () if parent else pool.sides:
        yield from _cross_term(t, other) if other is not t else ()
    args, is_square = t.args, t.shape[0] == t.shape[1]
    is_whole = parent not in ("mul", "neg", "transpose")  # a factor's sign or scale is that of its product
    if is_whole:
        yield "sign", lambda: args[0] if t.op == "neg" else build.neg(t)
    if t.op == "num":
        values = (t.data + 1, t.data - 1, t.data * 2, t.data / 2, t.data**2, 1 / (t.data or Fraction(1)))
        kind = "power" if parent == "exponent" else "number"
        yield from ((kind, partial(build.num, v)) for v in dict.fromkeys(values) if v and v != t.data)
        return
    if t.op == "neg":
        yield from _each("number", build.neg, () if _is_atom(args[0]) else _rescaled(args[0]))
        return
    if is_whole:
        yield from _each("number", lambda new: new, _rescaled(t))
    if t.op in ("size", "add") and t.is_scalar and not any(part.op in ("sym", "random") for part in subterms(t)):
        yield from (("number", partial(_without, t, k)) for k, arg in enumerate(args) if not atoms(arg))
        yield "number", lambda: build.add(t, build.num(1))
        yield "number", lambda: build.sub(t, build.num(1))
    if t.op in ("power", "sqrt"):
        yield "power" if t.is_scalar else "factor", lambda: args[0]
    if is_square and t.op != "eye":
        yield "inverse", lambda: args[0] if t.op == "inv" else build.div(*args[::-1]) if t.op == "div" else build.inv(t)
    has_powers = t.is_scalar or (is_square and parent == "everywhere")
    if has_powers and t.op not in ("power", "sqrt") and (parent or t.op != "mul"):
        yield "power", lambda: build.power(t, _TWO)
        yield "power", lambda: build.sqrt(t)
    if is_square and not t.is_scalar:
        yield "transpose", lambda: args[0] if t.op == "transpose" else build.transpose(t)
        if t.op in ("transpose", "inv"):
            yield "inverse", lambda: (build.inv if t.op == "transpose" else build.transpose)(args[0])
        if t.op == "inv":
            yield "factor", lambda: build.mul(t, t)
    if t.op == "mul":
        arrays = [k for k, arg in enumerate(args) if not arg.is_scalar]
        for j, k in pairwise(arrays):
            yield "order", partial(build.mul, *args[:j], args[k], *args[j + 1 : k], args[j], *args[k + 1 :])
        if len(arrays) > 2:
            yield "order", lambda: build.mul(*(a for a in args if a.is_scalar), *(args[k] for k in arrays[::-1]))
    if t.op == "add" and len(args) == 2 and all(_is_atom(arg) and arg.is_scalar for arg in args):
        yield "operator", lambda: build.mul(*args)
    if t.op == "add" and all(arg.op in ("inv", "div") for arg in args) and is_square:
        yield "inverse", lambda: build.add(*(arg.args[-1] for arg in args))
    if t.op in _SWAPS:
        yield "wrapper" if t.op in MOMENTS else "operator", lambda: getattr(build, _SWAPS[t.op])(*args)
    if t.op == "power" and args[0].op in ("sum", "mean"):
        yield "power", lambda: with_args(args[0], [*args[0].args[:-1], build.power(args[0].args[-1], args[1])])
    if t.op in ("sum", "mean") and args[-1].op == "power":
        yield "power", lambda: build.power(with_args(t, [*args[:-1], args[-1].args[0]]), args[-1].args[1])
        if args[-1].args[1].data == 4:
            yield "power", lambda: build.power(with_args(t, [*args[:-1], build.power(args[-1].args[0], _TWO)]), _TWO)


def _cross_term(this: Term, other: Term) -> Iterator[Edit]:
    """Of a square of two plain numbers on the other side. That of vectors, or under a sum, may well be 0."""
    if other.op == "power" and other.args[1] is _TWO and other.args[0].op == "add" and other.is_scalar:
        first, second, *rest = other.args[0].args
        if not rest:
            combine = build.sub if second.op == "neg" else build.add
            factors = [factor for factor in (first, _unsigned(second)) if factor is not build.num(1)]
            yield "power", lambda: combine(this, build.mul(_TWO, *factors))


def other_edits(t: Term, parent: str, pool: Pool) -> Iterator[Edit]:
    if t.op != "neg" and t.op not in LAWS:
        yield from chain(_replacements(t, parent, pool), _removals(t, parent), _insertions(t, parent, pool))


def model_edits(t: Term, parent: str, pool: Pool) -> Iterator[Edit]:
    """One name or size for another, as H for I or n − p for n; and a law's parameters in the other order."""
    is_entry, size = t.op == "entry", as_dim(t)
    old = t.args[0] if is_entry else t
    for group in pool.confused:
        if old in group or (size and size.parts and size in map(as_dim, group)):
            others = (other for other in group if other.shape == old.shape)
            yield from _each("symbol", lambda new: with_args(t, [new, *t.args[1:]]) if is_entry else new, others)
    if t.op in LAWS and len(t.args) == 2 and t.args[0].shape == t.args[1].shape:
        yield "order", lambda: with_args(t, t.args[::-1])


def _replacements(t: Term, parent: str, pool: Pool) -> Iterator[Edit]:
    if _is_atom(t) or t.op in ("num", "eye"):
        yield from _each("symbol", lambda s: s, (s for s in pool.symbols if s.shape == t.shape and s is not t))
        for i, j in product(t.indices, pool.indices):
            if j.data[1] == i.data[1] and j is not i:
                yield "index", partial(substitute, t, {i: j})
    symbols = list(dict.fromkeys(atoms(t)))
    for a, b in combinations(symbols, 2) if t.op in ("add", "mul", "div") and len(symbols) <= 5 else ():
        if (a.shape, a.indices) == (b.shape, b.indices):
            yield "swap", partial(_swapped, t, a, b)
    if t.op == "div" and t is pool.sides[0] and pool.sides[-1].op == "chi2" and as_dim(t.args[1]):  # a mean square
        yield from _each("number", partial(build.div, t.args[0]), (s for s in pool.scalars if s.op == "power"))
    if parent in ("chi2", "student", "fisher"):
        sizes = [s for s in pool.symbols if s.op == "size"]
        gaps = [build.sub(a, b) for a in sizes for b in (build.num(1), *sizes) if a is not b]
        yield from _each("number", lambda degrees: degrees, [*sizes, *gaps])


def _removals(t: Term, parent: str) -> Iterator[Edit]:
    for k, arg in enumerate(t.args if t.op in ("add", "mul") else ()):
        yield "term" if t.op == "add" else "scalar" if arg.is_scalar else "factor", partial(_without, t, k)
    if t.op in _WRAPPERS:
        yield "wrapper", lambda: t.args[-1]
    if t.op == "add" and parent == "mul":
        yield from _each("term", _unsigned, t.args)
    if t.op == "div":
        yield "scalar", lambda: t.args[0]


def _insertions(t: Term, parent: str, pool: Pool) -> Iterator[Edit]:
    if parent not in ("mul", "transpose"):
        yield from _each("scalar", lambda c: _times(c, t), pool.scalars)
        yield from _each("scalar", lambda c: build.div(t, c), (c for c in pool.scalars if c is not t))
    if not t.is_scalar and t.op != "mul":
        yield from _each("factor", lambda a: _times(a, t), (a for a in pool.squares if a.shape[1] == t.shape[0]))
        after = (a for a in pool.squares if a.shape[0] == t.shape[1] and parent != "mul")
        yield from _each("factor", lambda a: _times(t, a), after)
    if parent not in ("add", "neg", "exponent") and (parent != "mul" or t.op == "add" or _is_atom(t)):
        present = set(map(_unsigned, summands(t)))
        terms = [s for s in pool.terms if s.shape == t.shape and s not in present and t is not build.num(0)]
        yield from _each("term", lambda s: build.add(t, s), terms)
        yield from _each("term", lambda s: build.sub(t, s), terms)
        if t.shape[0] == t.shape[1] and _is_atom(t):
            yield "term", lambda: build.sub(build.num(1) if t.is_scalar else build.eye(t.shape[0]), t)
    if parent != "log" and (
        t.op == "det" or (t.op == "name" and any(u.op == "exp" for u in (*t.args, *t.args[0].args)))
    ):
        yield "wrapper", partial(build.log, t)
    if t.random and parent == "div":
        yield "wrapper", partial(build.var, t)
    if t.random and t.op == "name" and not parent:
        yield "wrapper", partial(build.mean, t)
    if parent in ("", "add", "neg", "div"):
        running = (i for i in t.indices if any(i in atom.indices and atom.op == "entry" for atom in atoms(t)))
        yield from _each("wrapper", lambda i: build.sum(i, t), running)
