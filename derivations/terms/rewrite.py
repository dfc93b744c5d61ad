"""Rebuilding terms: substitution that captures no index, and unfolding names."""

from collections.abc import Callable, Mapping, Sequence

from derivations.terms import build
from derivations.terms.dims import ONE, Dim
from derivations.terms.operators import BINDERS, VARYING
from derivations.terms.term import Term, subterms


def with_args(term: Term, args: Sequence[Term]) -> Term:
    """Return the same operation on other arguments, of the same shapes."""
    return Term(term.op, tuple(args), term.data, term.shape)


def fresh_index(like: Term, *avoid: Term) -> Term:
    """Return an index with the range of `like`, whose label occurs in none of the terms."""
    taken = {sub.data[0] if sub.op == "index" else sub.data for sub in subterms(*avoid)}
    labels = (letter + (f"_{{{k}}}" if k else "") for k in range(len(taken) + 1) for letter in "jlmrst")
    label = next(label for label in labels if label not in taken)
    return Term("index", like.args, (label, like.data[1]))


def substitute(term: Term, values: Mapping[Term, Term]) -> Term:
    """Replace symbols, names or free indices by terms of the same shape.

    A name whose meaning changes is unfolded, unless only its arguments changed. The variable of a derivative or an
    optimum cannot be replaced, nor brought into one.
    """
    done: dict[Term, Term] = dict(values)

    def visit(t: Term) -> Term:
        if t not in done:
            done[t] = rebuilt(t) if t.args else t
        return done[t]

    def rebuilt(t: Term) -> Term:
        if t.op in BINDERS:
            bound, body = t.args
            inner = {old: new for old, new in values.items() if bound not in old.indices}
            renamed = with_args(bound, [visit(arg) for arg in bound.args])
            if any(i.data[0] == bound.data[0] for new in inner.values() for i in new.indices):
                renamed = fresh_index(renamed, t, *inner.values())
            if renamed is bound and len(inner) == len(values):
                return with_args(t, (bound, visit(body)))
            return with_args(t, (renamed, substitute(body, {**inner, bound: renamed})))
        result = with_args(t, [visit(arg) for arg in t.args])
        if result is not t and t.op in VARYING:
            moved = [sub for pair in values.items() if pair[0].op != "index" for sub in subterms(*pair)]
            if any(sub.op in ("sym", "random") and sub in moved for sub in subterms(t.args[1])):
                raise ValueError("cannot substitute for the variable of a derivative or an optimum")
        if t.op == "name" and result.args[1:] == t.args[1:] and not same_but_for_bound(result.args[0], t.args[0]):
            return result.args[0]
        return result

    def same_but_for_bound(new: Term, old: Term) -> bool:
        return new is old or not any(
            sub in values and (sub.op != "index" or sub in old.indices) for sub in subterms(old)
        )

    return visit(term)


def unfolded(term: Term) -> Term:
    """Look through any names at the top of a term."""
    while term.op == "name":
        term = term.args[0]
    return term


def summands(term: Term) -> list[Term]:
    """Flatten nested sums, carrying minus signs inwards."""
    if term.op == "add":
        return [piece for arg in term.args for piece in summands(arg)]
    if term.op == "neg":
        return [piece.args[0] if piece.op == "neg" else build.neg(piece) for piece in summands(term.args[0])]
    return [term]


def as_dim(term: Term, products: bool = False) -> Dim | None:
    """The term as a whole-number combination of sizes, or also of their `products`, if it is one."""
    term = unfolded(term)
    if term.op == "size":
        return term.data
    if term.op == "num":
        return Dim(int(term.data)) if term.data.denominator == 1 else None
    if term.op not in ("add", "neg", "mul"):
        return None
    total = ONE if term.op == "mul" else Dim()
    for arg in term.args:
        dim = as_dim(arg, products)
        if dim is None or (term.op == "mul" and total.parts and dim.parts and not products):
            return None
        total = total.times(dim) if term.op == "mul" else total.plus(dim, 1 if term.op == "add" else -1)
    return total


def outside(is_closed: Callable[[Term], bool], *terms: Term) -> set[Term]:
    """The subterms that are met without looking inside the closed ones."""
    waiting, seen = list(terms), set()
    while waiting:
        if (part := waiting.pop()) not in seen:
            seen.add(part)
            waiting += () if is_closed(part) else part.args
    return seen
