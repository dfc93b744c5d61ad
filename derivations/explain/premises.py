"""Hypotheses and earlier theorems, read as rewrites and filed so that a term quickly finds those about it."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import islice, product
from typing import Literal, NamedTuple

from derivations.explain import forms
from derivations.explain.derivation import Known
from derivations.explain.forms import split
from derivations.explain.typesetting.lines import Words
from derivations.terms import Context, Dim, Relation, Term, build, subterms
from derivations.terms.rewrite import substitute, summands, with_args

Use = Literal["always", "formula", "summary", "choice"]
"""It always helps; it gives a name's formula; it puts names for a sum over an index; or it is for the search to try."""


class Equation(NamedTuple):
    old: Term
    new: Term
    use: Use
    words: Words
    lemma: Relation | None = None  # the theorem that it comes from


def reindexed(terms: Sequence[Term], like: frozenset[Term]) -> Iterator[tuple[Term, ...]]:
    """Yield the terms with the free indices of the first renamed, in each way, to those in `like`."""
    own = sorted(terms[0].indices, key=repr)
    for chosen in product(*([j for j in sorted(like, key=repr) if forms.same_range(i, j)] for i in own)):
        values = {i: j for i, j in zip(own, chosen, strict=True) if i is not j}
        yield tuple(substitute(term, values) for term in terms) if values else tuple(terms)


def shortens(old: Term, new: Term) -> bool:
    """Whether a product comes to a constant, or to some of its own factors."""
    if new.op in ("zero", "eye", "num") or (old.op == "mul" and forms.ops(new) <= {"ones", "transpose"}):
        return True
    return old.op in ("mul", "power") and set(forms.chain_of(new) or [new]) < {*forms.visible(old)}


def _use(old: Term, new: Term) -> Use:
    evaluates = old.op in forms.PENDING | {"trace", "rank"} and old.op not in forms.ops(new)
    if evaluates or shortens(old, new):
        return "always"
    if old.op == "sum" and "sum" not in forms.ops(new):
        return "always" if forms.size(new) <= 2 else "summary"
    return "choice"


def unscaled(left: Term, right: Term) -> tuple[Term, Term]:
    """From E[cu] = v, that E[u] = v/c."""
    inner = split(left.args[0]) if left.op in ("mean", "var") and left.is_scalar else None
    random = [base for base, count in inner.scalars if base.random and count == 1] if inner else []
    if len(random) != 1 or (scale := forms.over(left.args[0], random[0])).random or scale is forms.UNITY:
        return left, right
    divisor = scale if left.op == "mean" else forms.times(scale, scale)
    return with_args(left, random), forms.plus(*(forms.over(piece, divisor) for piece in summands(right)))


@lru_cache(maxsize=1 << 11)
def readings(theorem: Relation) -> tuple[Equation, ...]:
    """The ways to use an equation: from left to right, backwards, and solved for a name or a sum in it."""
    left, right = unscaled(*theorem[1:])
    is_formula = left.op in ("name", "inv") or (left.op == "entry" and left.args[0].op == "name")
    found: list[tuple[Term, Term, Use]] = [(left, right, "formula" if is_formula else _use(left, right))]
    if left.op == "cov":
        found.append((build.cov(*left.args[::-1]), forms.transposed(right), "always"))
    if not forms.pending(left) and left.op not in ("trace", "rank") and not shortens(left, right):
        for piece in summands(right):
            rest = forms.plus(left, *(forms.minus(other) for other in summands(right) if other is not piece))
            if piece is right or piece.op in ("name", "sum"):
                found.append((piece, rest, _use(piece, rest)))
        if right.op == "add":
            found.append((right, left, "choice"))
    words: Words = (theorem,) if forms.size(theorem.left) + forms.size(theorem.right) < 14 else ()
    return tuple(Equation(*each, words, theorem) for each in found if each[1].indices <= each[0].indices)


class Equations:
    """Rewrites, filed by the letters of what they replace."""

    def __init__(self, equations: Iterable[Equation]) -> None:
        self._filed: dict[frozenset[object], list[Equation]] = {}
        for equation in equations:
            self._filed.setdefault(forms.letters(equation.old), []).append(equation)

    def about(self, term: Term) -> list[Equation]:
        return self._filed.get(forms.letters(term), [])

    def within(self, term: Term) -> list[Equation]:
        """Those that might fit some part of the term."""
        letters = forms.letters(term)
        return [equation for key, filed in self._filed.items() if key <= letters for equation in filed]


@lru_cache(maxsize=1 << 11)
def _parts(relation: Relation) -> tuple[Term, ...]:
    """Its names and symbols, but not those inside names."""
    return tuple(sub for side in relation[1:] for sub in forms.visible(side) if sub.op in forms.LETTERS)


def renamer(context: Context, values: Mapping[Term, Term]) -> Callable[[Term], Term]:
    """A function that changes a theorem's symbols, and its names to those of the context or else to their meanings."""
    pairs = (pair for old, new in values.items() for pair in zip(old.shape, new.shape, strict=True))
    sizes = {old.parts[0][0]: new for old, new in pairs if old.parts and old == Dim.of(old.parts[0][0]) != new}
    named = {name.args[0]: name for name in reversed(context.names)}
    labels = {name.data for name in context.names if name.args[1:]}

    def renamed(term: Term) -> Term:
        if term in values or term in context.names or (term.op == "name" and term.data in labels):
            return values.get(term, term)
        if term.op == "name":
            return named.get(body := renamed(term.args[0]), body)
        data = term.data.substitute(sizes) if term.op == "size" else term.data
        data = (data[0], data[1].substitute(sizes)) if term.op == "index" else data
        rows, columns = (size.substitute(sizes) for size in term.shape)
        return Term(term.op, tuple(map(renamed, term.args)), data, (rows, columns))

    return renamed


def instances(known: Known, context: Context, symbols: Sequence[Term]) -> Iterator[tuple[Known, dict[Term, Term]]]:
    """Yield the result as it reads in this context, for each choice of these symbols in the place of its own."""
    if known.general:
        values = dict(zip(known.variables, symbols, strict=False))
        if len(values) == len(known.variables) and all(a.is_scalar == b.is_scalar for a, b in values.items()):
            relation = Relation(known.relation.op, *map(renamer(context, values), known.relation[1:]))
            yield replace(known, relation=relation), values
        return
    if not known.variables and all(part in context.names or part in symbols for part in _parts(known.relation)):
        yield known, {}
        return
    fitting = ([s for s in symbols if (s.op, s.shape) == (own.op, own.shape)] for own in known.variables)
    choices = ([own] if own in found else found for own, found in zip(known.variables, fitting, strict=True))
    for chosen in islice((each for each in product(*choices) if len(set(each)) == len(each)), 3):
        values = dict(zip(known.variables, chosen, strict=True))
        op, *sides = known.relation
        relation = Relation(op, *map(forms.untangled, map(renamer(context, values), sides)))
        if all(sub in symbols for sub in subterms(*relation[1:]) if sub.op in ("sym", "random")):
            yield Known(relation, known.name, known.title, (), known.written), values
