"""Kronecker products and vec.

A ``kron`` letter holds two or more words, and a ``vec`` letter one. Both are linear in each. Where two neighbours can
be cut at the same size, they multiply as (A ⊗ B)(C ⊗ D) = AC ⊗ BD, in which either part may be the scalar 1; and
(Bᵀ ⊗ A) vec X = vec(AXB).
"""

from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from itertools import accumulate
from itertools import product as choices
from math import prod

from derivations.kernel import moments
from derivations.kernel.algebra import (
    MAX_PRODUCT,
    UNIT,
    Atom,
    LimitError,
    Poly,
    atom,
    chain,
    declare_function,
    function,
    identity,
    of,
    ones,
    product,
    selector,
    size,
    square,
    total,
    trace,
)
from derivations.kernel.indices import generic, opened, summed
from derivations.kernel.rewriting import Rewriter
from derivations.kernel.state import State, need, rule
from derivations.kernel.tables import defines, differentiates, lowers, meets, simplifies
from derivations.terms import ONE, SCALAR, Context, Dim, Shape, Term, build
from derivations.terms.rewrite import fresh_index, with_args

moments.MULTILINEAR |= {"kron", "vec", "unvec"}


def _shape(parts: Sequence[Poly]) -> Shape:
    return reduce(Dim.times, (p.shape[0] for p in parts), ONE), reduce(Dim.times, (p.shape[1] for p in parts), ONE)


def _by_words(make: Callable[..., Poly], parts: Sequence[Poly], shape: Shape) -> Poly:
    """Extend a function of words to one that is linear in each argument."""
    if prod(len(p.terms) for p in parts) > MAX_PRODUCT // 10:
        raise LimitError("the size of a product")
    made = []
    for terms in choices(*(p.terms.items() for p in parts)):
        words = (Poly({((), w): 1}, p.shape) for ((_, w), _), p in zip(terms, parts, strict=True))
        made.append(product(Poly({(m, ()): c}) for (m, _), c in terms) * make(*words))
    return total(made, shape)


def letters_of(word: Poly) -> tuple[Atom, ...]:
    return next(iter(word.terms))[1]


def factors(word: Poly) -> list[Poly]:
    """The words of a lone ``kron`` letter, or else the word itself."""
    a = word.atom
    return [p.T if a.flipped else p for p in a.data] if a and a.kind == "kron" else [word]


def _outer(word: Poly) -> tuple[Poly, Poly] | None:
    """A column and a row whose product is the word, if it is written so. Either may be the scalar 1."""
    if ONE in word.shape:
        return (word, UNIT) if word.shape[1] == ONE else (UNIT, word)
    letters = letters_of(word)
    cut = next((k for k, letter in enumerate(letters, 1) if letter.shape[1] == ONE), 0)
    return (chain(letters[:cut]), chain(letters[cut:])) if cut else None


@declare_function("kron", arity=None)
def kron(*parts: Poly) -> Poly:
    return _by_words(_kron_of_words, parts, _shape(parts))


def _joined(a: Poly, b: Poly) -> Poly | None:
    """Two neighbouring factors as one: identities, ones, or products of a column and a row."""
    rows, columns = _shape((a, b))
    if not letters_of(a) and not letters_of(b):
        return identity(rows)
    if all(p.atom and p.atom.kind == "ones" for p in (a, b)) and ONE in (rows, columns):
        return ones(rows) * ones(columns).T
    if ONE not in (rows, columns) and (first := _outer(a)) and (second := _outer(b)):
        return kron(first[0], second[0]) * kron(first[1], second[1])
    return None


def _kron_of_words(*words: Poly) -> Poly:
    flat = [p for word in words if word.shape != SCALAR for p in factors(word)]
    if len(flat) < 2:
        return flat[0] if flat else UNIT
    for k in range(len(flat) - 1):
        if (joined := _joined(flat[k], flat[k + 1])) is not None:
            return kron(*flat[:k], joined, *flat[k + 2 :])
    turned = [p.T for p in flat]
    for side in (flat, turned):  # a block of rows of the first factor is a block of rows of the whole
        first = letters_of(side[0])
        if first and first[0].kind == "slice" and not first[0].flipped:
            height = _shape(side[1:])[0]
            rest = chain(first[1:]) if first[1:] else identity(first[0].shape[1])
            placed = selector(*(n.times(height) for n in (first[0].data[0], *first[0].shape[::-1]))) * kron(
                rest, *side[1:]
            )
            return placed if side is flat else placed.T
    chosen = min(flat, turned, key=lambda side: [(letters_of(p), p.shape) for p in side])
    made = of(atom("kron", tuple(chosen), _shape(chosen), flat == turned))
    return made if chosen is flat else made.T


@declare_function("vec")
def vec(p: Poly) -> Poly:
    return _by_words(_vec_of_word, [p], (p.shape[0].times(p.shape[1]), ONE))


def _vec_of_word(word: Poly) -> Poly:
    if outer := _outer(word):
        return kron(outer[1].T, outer[0])
    letters = letters_of(word)
    for k, a in enumerate(letters):
        if a.kind == "unvec" and not a.flipped:
            before = chain(letters[:k]) if k else identity(a.shape[0])
            after = chain(letters[k + 1 :]) if letters[k + 1 :] else identity(a.shape[1])
            return kron(after.T, before) * a.data[0]
    return of(atom("vec", (word,), (word.shape[0].times(word.shape[1]), ONE)))


@declare_function("unvec", arity=2)
def unvec(p: Poly, like: Poly) -> Poly:
    """The matrix that has the shape of `like`, and whose vec is p."""
    need(p.shape == (like.shape[0].times(like.shape[1]), ONE), "a column of as many entries as the matrix")

    def of_word(word: Poly) -> Poly:
        if ONE in like.shape:
            return word if like.shape[1] == ONE else word.T
        *before, last = letters_of(word)
        if before and (met := _meeting(before[-1], last)) is not None:
            return unvec(chain(tuple(before[:-1])) * met, like)
        if not before and last.kind == "vec" and last.data[0].shape == like.shape:
            return last.data[0]
        for columns, rows in _cuts(factors(word)) if not before else ():
            if (rows.shape[0], columns.shape[0]) == like.shape:
                return rows * columns.T
        return of(atom("unvec", (word, Poly({}, like.shape)), like.shape))

    return _by_words(of_word, [p], like.shape)


def _cuts(parts: list[Poly]) -> Iterator[tuple[Poly, Poly]]:
    """Each way to write the product of these factors as A ⊗ B."""
    return ((kron(*parts[:k]), kron(*parts[k:])) for k in range(len(parts) + 1))


@meets("kron", "vec")
def _meeting(a: Atom, b: Atom) -> Poly | None:
    if a.shape[1] == ONE:
        return None
    if a.kind == b.kind == "vec":
        return trace(a.data[0].T * b.data[0]) if a.data[0].shape == b.data[0].shape else None
    if a.kind == "vec":
        return None if (found := _meeting(b.T, a.T)) is None else found.T
    left, right = factors(of(a)), factors(of(b))
    if b.kind == "vec":
        x = b.data[0]
        if a.kind == "ones":
            return ones(x.shape[0]).T * x * ones(x.shape[1])
        fitting = (vec(q * x * p.T) for p, q in _cuts(left) if (q.shape[1], p.shape[1]) == x.shape)
        return next(fitting, None)
    left = [ones(p.shape[0]).T for p in right] if a.kind == "ones" else left
    right = [ones(p.shape[1]) for p in left] if b.kind == "ones" else right
    widths = list(accumulate((p.shape[1] for p in left), Dim.times, initial=ONE))
    heights = list(accumulate((p.shape[0] for p in right), Dim.times, initial=ONE))
    for i, j in choices(range(len(widths)), range(len(heights))):
        if widths[i] == heights[j] and 0 < i + j < len(left) + len(right):
            return kron(kron(*left[:i]) * kron(*right[:j]), kron(*left[i:]) * kron(*right[j:]))
    return _through_an_identity(left, right)


def _through_an_identity(left: list[Poly], right: list[Poly]) -> Poly | None:
    """Cut a first factor that is an identity where the other side has a cut, as I_nm = I_n ⊗ I_m."""
    for mine, other, turn in ((left, right, False), ([p.T for p in right], [p.T for p in left], True)):
        heights = list(accumulate((p.shape[0] for p in other), Dim.times))
        for j, height in enumerate(heights[:-1] if not letters_of(mine[0]) and mine[1:] else (), 1):
            for rest in (p.shape[0] for p in mine[1:] + other):
                if height.times(rest) == mine[0].shape[1] and rest != ONE:
                    found = kron(kron(*other[:j]), kron(identity(rest), *mine[1:]) * kron(*other[j:]))
                    return found.T if turn else found
    return None


@simplifies("kron", "vec", "unvec")
def _congruent(rewriter: Rewriter, a: Atom) -> Poly | None:
    inner = tuple(map(rewriter.reduce, a.data))
    return None if inner == a.data else function(a.kind, *inner)


@simplifies("trace")
def _trace(rewriter: Rewriter, a: Atom) -> Poly | None:
    """tr(A ⊗ B) = tr A tr B, for square A and B."""
    for p, q in _cuts(factors(of(a.data[0]))) if len(a.data) == 1 and a.data[0].kind == "kron" else ():
        if SCALAR not in (p.shape, q.shape) and p.shape[0] == p.shape[1]:
            return trace(p) * trace(q)
    return None


@simplifies("sum")
def _sum(rewriter: Rewriter, a: Atom) -> Poly | None:
    """A sum passes into the one factor of a product that depends on its index; and Σ b ⊗ a = vec Σ abᵀ."""
    [(scalars, word), *others] = a.data[0].terms
    if others or not any(letter.kind in moments.MULTILINEAR and a.data[1] in letter.leaves for letter in word):
        return None
    body, e = opened(a, ())
    if (reduced := rewriter.reduce(body)) != body:
        return summed(reduced, e)
    [((scalars, word), c)] = body.terms.items()
    [k, *more] = (k for k, letter in enumerate(word) if e in letter.leaves)
    if more or word[k].kind != "kron":
        return None
    weight, parts = Poly({(scalars, ()): c}), factors(of(word[k]))
    [j, *more] = (j for j, p in enumerate(parts) if e in p.leaves)
    if not more:
        inner = kron(*parts[:j], summed(weight * parts[j], e), *parts[j + 1 :])
    elif len(parts) == 2 and ONE in word[k].shape:
        columns = parts if word[k].shape[1] == ONE else [p.T for p in parts]
        inner = vec(summed(weight * (columns[1] * columns[0].T), e))
        inner = inner if columns is parts else inner.T
    else:
        return None
    return chain(word[:k]) * inner * chain(word[k + 1 :])


@moments.bases
def _by_entries(p: Poly, z: Atom, taken: frozenset[Atom]) -> tuple[Poly, list[Atom]] | None:
    """The unit vectors of a column that is folded into a matrix are the eⱼ ⊗ eᵢ."""
    for a in _atoms(p):
        if a.kind == "unvec" and a.data[0].atom == z:
            j = generic(a.data[1].shape[1], taken)
            i = generic(a.data[1].shape[0], taken | {j})
            return kron(of(j), of(i)), [i, j]
    return None


def _atoms(p: Poly) -> Iterator[Atom]:
    for a in (a for m, w in p.terms for a in m + w):
        yield from (a, *(a.data if a.kind in ("word", "trace") else ()))
        yield from (inner for part in a.data if isinstance(part, Poly) for inner in _atoms(part))


@lowers("kron", "vec", "unvec")
def _lowered(state: State, t: Term, parts: list[Poly]) -> Poly:
    return unvec(parts[0], Poly({}, t.shape)) if t.op == "unvec" else function(t.op, *parts)


@defines("hadamard")
def _entrywise(t: Term, context: Context) -> Term:
    a, b = t.args
    i = fresh_index(build.index("", t.shape[0]), t)
    j = fresh_index(build.index("", t.shape[1]), t, i)
    entry = build.mul(build.entry(a, i, j), build.entry(b, i, j), build.unit(i), build.transpose(build.unit(j)))
    return build.sum(i, build.sum(j, entry))


@differentiates("kron")
def _product_rule(t: Term, changes: list[Term | None]) -> Term:
    (a, b), (da, db) = t.args, changes
    return build.add(*([with_args(t, (da, b))] if da else []), *([with_args(t, (a, db))] if db else []))


@rule
def kron_invertible(state: State, p: Poly, a: Poly, b: Poly) -> None:
    """P ≡ A ⊗ B is invertible, and A and B are square ⊢ they are invertible."""
    need(state.is_invertible(p) and state.is_zero(p - kron(square(a), square(b))), "an invertible product")
    state.learn("!=", a)
    state.learn("!=", b)


@rule
def kron_pseudoinverse(state: State, p: Poly, a: Poly, b: Poly) -> Poly:
    """P ≡ A ⊗ B ⊢ P⁺ = A⁺ ⊗ B⁺."""
    need(state.is_zero(p - kron(a, b)), "a product")
    return state.learn("=", function("inv", p) - kron(function("inv", a), function("inv", b)))


@rule
def kron_positive(state: State, p: Poly, a: Poly, b: Poly) -> Poly:
    """P ≡ A ⊗ B, A ⪰ 0 and B ⪰ 0 ⊢ P ⪰ 0, strictly if both are."""
    need(state.holds(">=", a) and state.holds(">=", b) and state.is_zero(p - kron(a, b)), "factors that are ⪰ 0")
    return state.learn(">" if state.sign(a) and state.sign(b) else ">=", p)


@rule
def kron_determinant(state: State, p: Poly, a: Poly, b: Poly) -> Poly:
    """P ≡ A ⊗ B, for A n×n and B m×m ⊢ det P = (det A)ᵐ (det B)ⁿ."""
    need(state.is_zero(p - kron(square(a), square(b))), "a product of square matrices")
    powers = (_power(function("det", x), y.shape[0]) for x, y in ((a, b), (b, a)))
    return state.learn("=", function("det", p) - product(powers))


def _power(p: Poly, n: Dim) -> Poly:
    need(n.constant <= 200, "an exponent up to 200")
    return UNIT if p == UNIT else function("power", p, size(n)) if n.parts else product([p] * n.constant)


@rule
def schur_product(state: State, p: Poly, a: Poly, b: Poly) -> Poly:
    """P ≡ A ⊙ B, A ⪰ 0 and B ⪰ 0 ⊢ P ⪰ 0, strictly if both are."""
    need(a.shape == b.shape != SCALAR and state.holds(">=", a) and state.holds(">=", b), "factors that are ⪰ 0")
    i = generic(a.shape[0], a.leaves | b.leaves)
    j = generic(a.shape[0], a.leaves | b.leaves | {i})
    entry = (of(i.T) * a * of(j)) * (of(i.T) * b * of(j))
    need(state.is_zero(p - summed(summed(entry * (of(i) * of(j.T)), j), i)), "their entrywise product")
    return state.learn(">" if state.sign(a) and state.sign(b) else ">=", p)
