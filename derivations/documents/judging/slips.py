"""The slips that people make, as edits of a term, and the search for one that mends a false claim.

An edit is tried on the instance that broke the claim, where only the path from the edit to the top needs new values.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from itertools import chain, combinations, islice, pairwise
from typing import NamedTuple

from derivations.documents.context.customs import NOISES
from derivations.documents.context.expressions import letter_of
from derivations.documents.context.facts import ORDERS
from derivations.documents.judging.probe import probe
from derivations.documents.judging.trials import glance
from derivations.documents.readings.reading import Reading
from derivations.instances import NoValueError
from derivations.instances.budget import Budget
from derivations.instances.checking import outcome
from derivations.instances.evaluation import Scope
from derivations.terms import ONE, Relation, Term, build, subterms
from derivations.terms.operators import BINDERS, LAWS, MOMENTS, VARYING
from derivations.terms.rewrite import substitute, summands, with_args

MAX_EDITS, MAX_STEPS = 900, 25_000
# The kinds of slip, by how little else could explain them. A lost term may be one that is 0 for an unsaid reason.
PLAIN = ("sign", "number", "power", "inverse", "transpose", "order", "operator")
OTHER = ("scalar", "symbol", "index", "factor", "term", "wrapper")
_SWAPS = {"sum": "prod", "prod": "sum", "argmin": "argmax", "argmax": "argmin", "mean": "var", "var": "mean"}
_WRAPPERS = frozenset({"mean", "var", "log", "exp", "trace", "det", "abs", "sum"})
_TWO = build.num(2)
Edit = tuple[str, Callable[[], Term]]


class Slip(NamedTuple):
    kind: str
    side: int  # 1 for the left, 2 for the right
    old: Term
    new: Term
    mended: Relation


class _Pool(NamedTuple):
    """What an edit may bring in."""

    symbols: list[Term]
    scalars: list[Term]
    terms: list[Term]
    indices: list[Term]
    inverses: list[Term]


def _is_atom(term: Term) -> bool:
    return term.op in ("name", "sym", "random", "size") or (term.op == "entry" and _is_atom(term.args[0]))


def _places(
    term: Term, put: Callable[[Term], Term], parent: str = ""
) -> Iterator[tuple[Term, Callable[[Term], Term], str]]:
    """Each written part, with the function that puts another in its place, and the operation that holds it."""
    yield term, put, parent
    for k, arg in enumerate(() if _is_atom(term) else term.args):
        is_fixed = arg.op == "index" or (term.op in VARYING and k) or (term.op == "entry" and k)

        def inside(new: Term, k: int = k) -> Term:
            return put(with_args(term, [*term.args[:k], new, *term.args[k + 1 :]]))

        if not is_fixed:
            yield from _places(arg, inside, "exponent" if term.op == "power" and k else term.op)


def _is_in(term: Term, total: Term) -> bool:
    return any(part is term or (part.op == "neg" and part.args[0] is term) for part in summands(total))


def _swapped(term: Term, a: Term, b: Term) -> Term:
    if _is_atom(term):
        return b if term is a else a if term is b else term
    return with_args(term, [_swapped(arg, a, b) for arg in term.args])


def _without(term: Term, k: int) -> Term:
    rest = [*term.args[:k], *term.args[k + 1 :]]
    return build.add(*rest) if term.op == "add" else build.mul(*rest)


def _plain(t: Term, parent: str) -> Iterator[Edit]:
    args, is_square = t.args, t.shape[0] == t.shape[1]
    is_whole = parent not in ("mul", "neg", "transpose")  # a factor's sign or scale is that of its product
    if is_whole:
        yield "sign", lambda: args[0] if t.op == "neg" else build.neg(t)
    if t.op == "num":
        values = (t.data + 1, t.data - 1, t.data * 2, t.data / 2, t.data**2, 1 / (t.data or Fraction(1)))
        kind = "power" if parent == "exponent" else "number"
        yield from ((kind, lambda v=v: build.num(v)) for v in dict.fromkeys(values) if v and v != t.data)  # type: ignore[misc]
        return
    if t.op == "neg":
        return
    if is_whole:
        yield "number", lambda: build.mul(_TWO, t)
        yield "number", lambda: build.div(t, _TWO)
    if t.op in ("size", "add") and t.is_scalar and not any(part.op in ("sym", "random") for part in subterms(t)):
        for k, arg in enumerate(args if t.op == "add" else ()):
            yield from [("number", lambda k=k: _without(t, k))] * (not _atoms(arg))  # type: ignore[misc]
        yield "number", lambda: build.add(t, build.num(1))
        yield "number", lambda: build.sub(t, build.num(1))
    if t.op in ("power", "sqrt"):
        yield "power" if t.is_scalar else "factor", lambda: args[0]
    if is_square and t.op != "eye":
        yield "inverse", lambda: args[0] if t.op == "inv" else build.div(*args[::-1]) if t.op == "div" else build.inv(t)
    if t.is_scalar and t.op not in ("power", "sqrt") and (parent or t.op != "mul"):
        yield "power", lambda: build.power(t, _TWO)
        yield "power", lambda: build.sqrt(t)
    if is_square and not t.is_scalar:
        yield "transpose", lambda: args[0] if t.op == "transpose" else build.transpose(t)
        if t.op in ("transpose", "inv"):
            yield "inverse", lambda: (build.inv if t.op == "transpose" else build.transpose)(args[0])
        if t.op == "inv":
            yield "power", lambda: build.mul(t, t)
    if t.op == "mul":
        arrays = [k for k, arg in enumerate(args) if not arg.is_scalar]
        for j, k in pairwise(arrays):
            yield "order", lambda j=j, k=k: build.mul(*args[:j], args[k], *args[j + 1 : k], args[j], *args[k + 1 :])  # type: ignore[misc]
        if len(arrays) > 2:
            yield "order", lambda: build.mul(*args[::-1])
    if t.op in _SWAPS:
        yield "wrapper" if t.op in MOMENTS else "operator", lambda: getattr(build, _SWAPS[t.op])(*args)
    if t.op == "power" and args[0].op in ("sum", "mean"):
        yield "power", lambda: with_args(args[0], [*args[0].args[:-1], build.power(args[0].args[-1], args[1])])
    if t.op in ("sum", "mean") and args[-1].op == "power":
        yield "power", lambda: build.power(with_args(t, [*args[:-1], args[-1].args[0]]), args[-1].args[1])


def _crossed(reading: Reading, side: int) -> Iterator[Edit]:
    """The cross term of a square of two plain numbers. That of vectors or of a sum may well be 0."""
    this, other = reading.relation[side], reading.relation[3 - side]
    assert isinstance(this, Term) and isinstance(other, Term)
    if other.op == "power" and other.args[1] is _TWO and other.args[0].op == "add" and other.is_scalar:
        first, second, *rest = other.args[0].args
        cross = build.mul(_TWO, first, second.args[0] if second.op == "neg" else second)
        yield from [("power", lambda: (build.sub if second.op == "neg" else build.add)(this, cross))] * (not rest)


def _other(t: Term, parent: str, pool: _Pool) -> Iterator[Edit]:
    def each(kind: str, make: Callable[[Term], Term], items: list[Term]) -> Iterator[Edit]:
        return ((kind, lambda item=item: make(item)) for item in items)  # type: ignore[misc]

    if t.op == "neg":
        return
    if _is_atom(t) or t.op in ("num", "eye"):
        others = [s for s in pool.symbols if s.shape == t.shape and s is not t]
        yield from each("symbol", lambda s: s, others)
        for i in t.indices:
            yield from each(
                "index",
                lambda j, i=i: substitute(t, {i: j}),
                [j for j in pool.indices if j.data[1] == i.data[1] and j is not i],
            )  # type: ignore[misc]
    if t.op in ("add", "mul"):
        for k, arg in enumerate(t.args):
            kind = "term" if t.op == "add" else "scalar" if arg.is_scalar else "factor"
            yield kind, lambda k=k: _without(t, k)  # type: ignore[misc]
    atoms = list(dict.fromkeys(_atoms(t)))
    if t.op in ("add", "mul", "div") and len(atoms) <= 5:
        for a, b in (pair for pair in combinations(atoms, 2) if len({(a.shape, a.indices) for a in pair}) == 1):
            yield "swap", lambda a=a, b=b: _swapped(t, a, b)  # type: ignore[misc]
    if parent in ("chi2", "student", "fisher"):
        sizes = [build.num(0), build.num(1), *(s for s in pool.symbols if s.op == "size")]
        counts = [a if b is sizes[0] else build.sub(a, b) for a in sizes[2:] for b in sizes if a is not b]
        yield from each("number", lambda count: count, counts)
    if t.op in _WRAPPERS:
        yield "wrapper", lambda: t.args[-1]
    if t.op == "add" and parent == "mul":
        yield from each("term", lambda s: s.args[0] if s.op == "neg" else s, list(t.args))
    if t.op == "div":
        yield "scalar", lambda: t.args[0]
    if parent not in ("mul", "transpose"):
        yield from each("scalar", lambda c: build.mul(c, t), pool.scalars)
        yield from each("scalar", lambda c: build.div(t, c), pool.scalars)
    if not t.is_scalar and t.op != "mul":
        arrays = [s for s in (*pool.symbols, *pool.inverses) if s.shape[0] == s.shape[1] != ONE]
        yield from each("factor", lambda a: build.mul(a, t), [a for a in arrays if a.shape[1] == t.shape[0]])
        yield from each(
            "factor", lambda a: build.mul(t, a), [a for a in arrays if a.shape[0] == t.shape[1]] * (parent != "mul")
        )
    if parent not in ("add", "neg", "exponent") and (parent != "mul" or t.op == "add" or _is_atom(t)):
        terms = [s for s in pool.terms if s.shape == t.shape and not _is_in(s, t)]
        yield from each("term", lambda s: build.add(t, s), terms)
        yield from each("term", lambda s: build.sub(t, s), terms)
        if t.shape[0] == t.shape[1] and _is_atom(t):
            yield "term", lambda: build.sub(build.num(1) if t.is_scalar else build.eye(t.shape[0]), t)
    if t.random and parent != "mean" and (t.op == "name" or parent == "div"):
        yield from each("wrapper", lambda make: make(t), [build.mean, build.var])  # type: ignore[list-item,operator]
    if parent in ("", "add", "neg", "div"):
        yield from each(
            "wrapper",
            lambda i: build.sum(i, t),
            [i for i in t.indices if any(i in a.indices and a.op == "entry" for a in _atoms(t))],
        )


def _pool(reading: Reading) -> _Pool:
    sides = reading.relation[1:]
    written = list(dict.fromkeys(part for side in sides for part, _, _ in _places(side, lambda t: t)))
    hidden = list(subterms(*sides, *reading.context.laws.values()))
    symbols = [t for t in written if _is_atom(t)]
    symbols += [t for t in hidden if t.op in ("sym", "random", "name") and t not in symbols and not t.indices][:6]
    sizes = [build.size(dim) for dim in dict.fromkeys(d for t in symbols for d in t.shape) if dim.parts]
    squares = [t for t in hidden if t.op == "power" and t.is_scalar and _is_atom(t.args[0])]
    scalars = list(dict.fromkeys([*(t for t in symbols if t.is_scalar), *squares, *sizes]))
    terms = [part.args[0] if part.op == "neg" else part for t in written if t.op == "add" for part in summands(t)]
    terms = list(dict.fromkeys([*terms, *symbols, *squares, build.num(1)]))
    inverses = [t for t in hidden if t.op == "inv" and _is_atom(t.args[0])]
    indices = [t.args[0] for t in written if t.op in BINDERS] + [i for side in sides for i in side.indices]
    scalars += [t for t in written if t.op in ("det", "sqrt")][:2]
    return _Pool([*symbols, *sizes], scalars[:12], terms[:16], list(dict.fromkeys(indices)), inverses[:2])


@lru_cache(maxsize=4096)
def _atoms(term: Term) -> tuple[Term, ...]:
    inner = term.args[:1] if term.op in VARYING or term.op == "entry" else term.args
    return (term,) if _is_atom(term) else tuple(atom for arg in inner for atom in _atoms(arg))


@lru_cache(maxsize=4096)
def _labels(term: Term) -> frozenset[str]:
    return frozenset({term.data} if term.op in ("sym", "random") else ()).union(*map(_labels, term.args))


def moved(old: Term, new: Term) -> list[Term]:
    """The symbols that an edit takes away or brings in."""
    before, after = Counter(_atoms(old)), Counter(_atoms(new))
    atoms = (before - after) + (after - before)
    members = (atom.args[0] if atom.op == "name" and atom.args[0].op == "entry" else atom for atom in atoms)
    return [atom.args[0] if atom.op == "entry" else atom for atom in members]


def _is_telling(reading: Reading, side: int, kind: str, old: Term, new: Term) -> bool:
    """Whether an edit of the less plain kinds tells of a slip.

    Any false step is mended by writing one side for the other, so it must keep most of its side. And it must not do
    what an unsaid fact would: drop a term that may be 0 or a matrix that may be I, or explain an unknown symbol.
    """
    before, after = Counter(_atoms(old)), Counter(_atoms(new))
    lost, gained = before - after, after - before
    kept = len(_atoms(reading.relation[side])) - lost.total()  # type: ignore[arg-type]
    changed = moved(old, new)
    free = [atom for atom in changed if atom.op in ("sym", "random")]
    is_vague = any(atom.data in reading.vague for atom in free)
    if kept < max(1, lost.total(), gained.total()) or (is_vague and (kept < 4 or kind == "symbol")):
        return False
    if kind == "symbol":
        letters = {letter_of(str(atom.data)).lower() for atom in changed}
        is_alias = letters <= NOISES or (
            len(letters) == 1 and len({str(atom.data).lower()[-1] for atom in changed}) < 2
        )
        return not is_alias and not any(
            reading.origins.get(atom.data) in reading.strays for atom in free if atom in lost
        )
    if kind == "swap":
        return not old.random and len(_atoms(reading.relation[side])) >= 4 and not reading.unmatched  # type: ignore[arg-type]
    if kind == "factor":
        return all(atom.is_scalar or atom.shape[0] != atom.shape[1] for atom in free) or len(_atoms(old)) + kept >= (
            6 if reading.unmatched else 3
        )
    is_noise = any(letter_of(atom.data) in NOISES for atom in free) and kept < 5
    moments = [sum(t.op in MOMENTS for t in subterms(each)) for each in (old, new)]
    is_small = (lost + gained).total() <= 2 and moments[0] == moments[1]
    return kind != "term" or (is_small and not is_noise)


def slips(reading: Reading, is_plain: bool, sides: tuple[int, ...] = (2, 1)) -> Iterator[Slip]:
    """Edits of these sides after which the claim holds on a few instances. They have yet to be proved."""
    holds = _tester(reading)
    pool, free = None if is_plain else _pool(reading), reading.relation.left.indices | reading.relation.right.indices
    strays = {label for label in reading.unmatched if reading.origins[label] in reading.strays}
    edits = (
        (side, old, put, *edit)
        for side in sides
        for old, put, parent in _places(reading.relation[side], lambda new: new)  # type: ignore[arg-type]
        if old.op not in LAWS and (parent or reading.relation.op not in ORDERS)
        for edit in (_other(old, parent, pool) if pool else _plain(old, parent))
    )
    crossed = [
        (side, reading.relation[side], lambda new: new, *edit) for side in sides for edit in _crossed(reading, side)
    ]
    for side, old, put, kind, make in islice(chain(crossed * is_plain, edits), MAX_EDITS if holds else 0):
        with suppress(ValueError, TypeError, ArithmeticError):
            new = make()
            if new.shape != old.shape or new is old or not strays <= _labels(old) ^ _labels(new):
                continue
            if (
                not (kind in PLAIN or _is_telling(reading, side, kind, old, new))
                or not (whole := put(new)).indices <= free
            ):
                continue
            mended = reading.relation._replace(**{"left" if side == 1 else "right": whole})
            if holds and holds(reading.claim(mended)):
                yield Slip(kind, side, old, new, mended)


def _tester(reading: Reading) -> Callable[[Relation], bool] | None:
    """A quick test of edited claims, on an instance that breaks the claim itself: in floats, or else exactly."""
    context = reading.context
    if probe(context, reading.claim()) is False:
        return lambda claim: bool(probe(context, claim))
    found = glance(context, reading.claim()).counterexample
    if not found:
        return None
    scope = Scope(found.instance, context, Budget(MAX_STEPS))

    def holds(claim: Relation) -> bool:
        with suppress(NoValueError):
            result = scope.budget.spent < MAX_STEPS and outcome(scope, claim)
            return bool(
                result and result[0].status in ("holds", "agrees") and not glance(context, claim).counterexample
            )
        return False

    return holds
