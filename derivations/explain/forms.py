"""Sums and products as a person writes them: scalars first, no factor of 1, and the order of matrices untouched."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from derivations.terms import ONE, SCALAR, Dim, Shape, Term, build, subterms
from derivations.terms.conditioning import PLAIN, conditions_of
from derivations.terms.operators import BINDERS
from derivations.terms.rewrite import fresh_index, substitute, summands, unfolded, with_args

UNITY = build.num(1)
HALF = Fraction(1, 2)
MOMENTS = ("mean", "var", "cov")
DENSITIES = ("implied", "log_density", "kl")
PENDING = frozenset({*MOMENTS, *PLAIN, "grad", "hessian", "argmin", "argmax", "optimum", "plim", "lim", *DENSITIES})
"""What is still to be worked out."""
LETTERS = frozenset({"name", "sym", "random"})
_POSITIONED = ("entry", "row", "column", "singular")


class Product(NamedTuple):
    """number × scalars to whole powers × a chain of matrices. A 1×1 run of matrices is one of the scalars."""

    number: Fraction
    scalars: tuple[tuple[Term, int], ...]
    chain: tuple[Term, ...]
    shape: Shape

    def coefficient(self) -> Term:
        return assemble(self.number, self.scalars, (), SCALAR)

    def matrix(self) -> Term:
        return build.mul(*self.chain) if self.chain else identity(self.shape)


def zero(shape: Shape) -> Term:
    return build.num(0) if shape == SCALAR else build.zero(*shape)


def identity(shape: Shape) -> Term:
    return UNITY if shape == SCALAR else build.eye(shape[0])


def is_zero(term: Term) -> bool:
    return term.op == "zero" or (term.op == "num" and term.data == 0)


def is_column(term: Term) -> bool:
    return term.shape[1] == ONE and not term.is_scalar


def is_word(term: Term) -> bool:
    """Whether this is a 1×1 product of matrices and nothing else, such as xᵀAy."""
    return term.op == "mul" and term.is_scalar and not any(arg.is_scalar for arg in term.args)


def exponent(term: Term) -> Fraction | None:
    """The exponent of a power, if it is a number."""
    if term.op != "power":
        return None
    product = split(term.args[1])
    return None if product.scalars else product.number


def as_power(term: Term) -> tuple[Term, Fraction]:
    count = {"inv": Fraction(-1), "sqrt": HALF}.get(term.op, exponent(term))
    if count is None:
        return term, Fraction(1)
    base, inner = as_power(term.args[0])
    return (base, inner * count) if count.denominator == 1 or inner == -1 else (term.args[0], count)


def raised(base: Term, count: Fraction | int) -> Term:
    if count in (0, 1, -1):
        return build.inv(base) if count == -1 else base if count else identity(base.shape)
    return build.power(base, build.num(count))


def square(term: Term) -> Term:
    """The square of a scalar, or the squared length of a column."""
    return build.power(term if term.is_scalar else build.norm(term), build.num(2))


@lru_cache(maxsize=1 << 14)
def split(term: Term) -> Product:
    return _gather((term,), term.shape)


def _gather(factors: Sequence[Term], shape: Shape) -> Product:
    number, scalars, chain = Fraction(1), dict[Term, int](), list[Term]()

    def take(t: Term, times: int) -> None:
        nonlocal number
        whole = exponent(t) if t.is_scalar else None
        if not number or (is_zero(t) and times > 0):
            number = Fraction(0)
        elif t.op == "num" and t.data:
            number *= t.data**times
        elif t.op == "neg":
            number *= Fraction(-1) ** times
            take(t.args[0], times)
        elif t.op == "div":
            take(t.args[0], times)
            take(t.args[1], -times)
        elif t.op == "mul" and times == 1:
            for arg in t.args:
                (take_scalar if arg.is_scalar else take)(arg, 1)
        elif t.op == "mul":
            inner = split(t)
            number *= inner.number**times if inner.number else 0
            for base, count in inner.scalars:
                scalars[base] = scalars.get(base, 0) + count * times
        elif whole is not None and whole.denominator == 1 and abs(whole) <= 64:
            take_scalar(t.args[0], times * int(whole))
        elif t.op == "sqrt" and t.is_scalar and times % 2 == 0:
            take_scalar(t.args[0], times // 2)
        elif t.op == "abs" and times % 2 == 0:
            take_scalar(t.args[0], times)
        elif t.op == "inv" and t.is_scalar:
            take_scalar(t.args[0], -times)
        elif t.is_scalar:
            scalars[t] = scalars.get(t, 0) + times
        elif t.op != "eye":
            chain.append(t)
            start = max((k for k, earlier in enumerate(chain) if earlier.shape[0] == ONE), default=None)
            if t.shape[1] == ONE and start is not None:
                word = build.mul(*chain[start:])
                scalars[word] = scalars.get(word, 0) + 1
                del chain[start:]

    def take_scalar(t: Term, times: int) -> None:
        """A scalar's own matrices must not join the chain that it scales."""
        outer = chain[:]
        chain.clear()
        take(t, times)
        chain[:] = outer

    for factor in factors:
        (take_scalar if factor.is_scalar else take)(factor, 1)
    for root in [base for base, count in scalars.items() if base.op == "sqrt" and count and count % 2 == 0]:
        take_scalar(root, scalars.pop(root))
    return Product(number, tuple(pair for pair in scalars.items() if pair[1]), tuple(chain), shape)


def _flat(term: Term) -> Iterator[Term]:
    return iter(term.args if is_word(term) else (term,))


def _place(factor: Term) -> int:
    """Sizes come first, as in n x̄², and what is written like a function last."""
    if is_word(factor) or factor.op in ("sum", "grad", "mean", "var", "cov", "trace"):
        return 3
    base = factor.args[0] if factor.op == "power" else factor
    return 0 if base.op == "size" and " " not in str(base.data) else 2 if base.op == "add" or base.indices else 1


def assemble(number: Fraction, scalars: Iterable[tuple[Term, int]], chain: Sequence[Term], shape: Shape) -> Term:
    if not number:
        return zero(shape)
    above, below = list[Term](), list[Term]()
    for base, count in scalars:
        side = above if count > 0 else below
        side.append(base if abs(count) == 1 else build.power(base, build.num(abs(count))))
    matrices = list(chain) or ([] if shape == SCALAR else [build.eye(shape[0])])
    above.sort(key=_place)
    below.sort(key=_place)
    sums_below = any("sum" in ops(factor) for factor in below)
    trails = above and above[-1].op in ("sum", "grad") and below and not (matrices or sums_below)
    trailing = [above.pop()] if trails else []
    above = [build.num(abs(number.numerator))] * (abs(number.numerator) != 1) + above
    below = [build.num(number.denominator)] * (number.denominator != 1) + below
    if not matrices and sum(map(is_word, above)) == 1:
        above = [piece for factor in above for piece in _flat(factor)]
    if below:
        above = [build.div(build.mul(*above or [UNITY]), build.mul(*below))]
    result = build.mul(*[*above, *trailing, *matrices] or [UNITY])
    return build.neg(result) if number < 0 else result


@lru_cache(maxsize=1 << 14)
def times(*factors: Term) -> Term:
    """The tidy product of factors that fit from left to right."""
    return assemble(*_gather(factors, build.mul(*factors).shape)) if factors else UNITY


def over(above: Term, below: Term) -> Term:
    return assemble(*split(build.div(above, below)))


@lru_cache(maxsize=1 << 14)
def minus(term: Term) -> Term:
    product = split(term)
    return plus(build.neg(term)) if term.op in ("add", "neg") else assemble(-product.number, *product[1:])


def plus(*terms: Term) -> Term:
    """The flat sum of at least one term, without zeros."""
    pieces = [piece for term in terms for piece in summands(term) if split(piece).number]
    if len(pieces) == 2 and split(pieces[0]).number < 0 < split(pieces[1]).number and pieces[0].op != "add":
        pieces.reverse()
    return build.add(*pieces) if pieces else zero(terms[0].shape)


def difference(a: Term, b: Term) -> Term:
    return plus(a, minus(b))


@lru_cache(maxsize=1 << 14)
def transposed(term: Term) -> Term:
    """The transpose, reversing a product but going no deeper."""
    if term.is_scalar or term.op == "eye":
        return term
    if term.op == "transpose":
        return term.args[0]
    shape = (term.shape[1], term.shape[0])
    if term.op in ("mul", "neg", "div", "zero"):
        product = split(term)
        return assemble(product.number, product.scalars, [transposed(f) for f in reversed(product.chain)], shape)
    return build.transpose(term)


def chain_of(term: Term) -> tuple[Term, ...]:
    """The matrices of a product, or of a lone 1×1 word."""
    return term.args if is_word(term) else split(term).chain


def termwise(term: Term, linear: Callable[[Term], Term]) -> Term:
    """A linear function of a sum of multiples, taken term by term."""
    return plus(*(times(piece.coefficient(), linear(piece.matrix())) for piece in map(split, summands(term))))


def around(term: Term, moves: Callable[[Term], bool]) -> tuple[Term, Term, Term]:
    """Write a product as fixed × moving × fixed, with as little as possible in the middle."""
    number, scalars, chain, _ = product = split(term)
    fixed = assemble(number, [pair for pair in scalars if not moves(pair[0])], (), SCALAR)
    moving = assemble(UNITY.data, [pair for pair in scalars if moves(pair[0])], (), SCALAR)
    if not (places := [k for k, factor in enumerate(chain) if moves(factor)]):
        return times(fixed, product.matrix()), moving, UNITY
    start, end = places[0], places[-1] + 1
    return times(fixed, *chain[:start]), times(moving, *chain[start:end]), times(*chain[end:])


def turned(word: Term) -> tuple[Term, ...]:
    """The factors of the transpose of a 1×1 word, which has the same value."""
    return tuple(map(transposed, reversed(word.args)))


def through_words(a: Term, moves: Callable[[Term], bool], total: Callable[[Term], Term]) -> Term | None:
    """A mean or a sum of a product, with the fixed ends of its 1×1 words outside: Σ x(zᵀb) = (Σ xzᵀ)b."""
    product, others, ends = split(a), list[Term](), list[tuple[Term, Term]]()
    for base, count in product.scalars:
        word = base.args if is_word(base) and moves(base.args[0]) else turned(base)
        if is_word(base) and count > 0 and moves(word[0]) and not any(map(moves, word[1:])):
            ends += [(word[0], times(*word[1:]))] * count
        else:
            others.append(raised(base, count))
    if len(ends) == 1 and a.shape[1] == ONE:
        return times(build.num(product.number), total(times(*others, *product.chain, ends[0][0])), ends[0][1])
    if len(ends) == 2 and a.is_scalar:
        (x, b), (z, c) = ends
        return times(build.num(product.number), transposed(b), total(times(*others, transposed(x), z)), c)
    return None


def rebuild(term: Term, args: Sequence[Term]) -> Term:
    """The same operation on new arguments, without the clutter that the change would leave."""
    if all(new is old for new, old in zip(args, term.args, strict=True)):
        return term
    if term.op == "add":
        kept = [piece for new, old in zip(args, term.args, strict=True) for piece in _summands_of(new, old)]
        kept = [piece for piece in kept if split(piece).number]
        return build.add(*kept) if kept else zero(term.shape)
    if term.op == "mul":
        return times(*args)
    if term.op == "exp" and is_zero(args[0]):
        return UNITY
    if term.op == "neg":
        return build.neg(args[0]) if args[0].op == "add" else minus(args[0])
    if term.op == "div":
        return over(*args) if any(split(arg).number != 1 or arg.op in ("div", "mul") for arg in args) else _div(*args)
    if term.op == "transpose" and (args[0].op in ("transpose", "eye", "zero") or args[0].is_scalar):
        return transposed(args[0])
    if term.op in ("sum", "trace", "norm", "entry", "row", "column", "part", "mean", "var", "plim") and is_zero(
        args[term.op == "sum"]
    ):
        return zero(term.shape)
    if (
        term.op == "power"
        and args[1].op == "add"
        and all(piece.op == "num" for piece in subterms(args[1]) if not piece.args)
    ):
        args = [args[0], build.num(sum(split(piece).number for piece in summands(args[1])))]
    if term.op == "power" and (args[0].op in ("num", "power", "neg") or args[1].op == "num") and term.is_scalar:
        return times(with_args(term, args))
    return with_args(term, args)


def _div(above: Term, below: Term) -> Term:
    return over(above, below) if above is below or below is UNITY else build.div(above, below)


def _summands_of(new: Term, old: Term) -> list[Term]:
    """Brackets that were written in a sum stay, and so do those behind a minus sign."""
    return list(new.args) if new.op == "add" and old.op != "add" else [new]


def children(term: Term) -> tuple[Term, ...]:
    """The parts that are printed: a name hides its body, and indices and variables are not rewritten."""
    if term.op in ("name", "index", "unit", "counts", "frozen", "implied", "indicator", "position", "cell", "optimum"):
        return ()
    if term.op in PLAIN:
        return term.args[: -len(conditions_of(term))]
    if term.op in (*_POSITIONED, "grad", "hessian", "argmin", "argmax", "lim", "integral"):
        return term.args[:1]
    return term.args[1:] if term.op in BINDERS else term.args


def mapped(term: Term, change: Callable[[Term], Term]) -> Term:
    """Change each of the printed parts."""
    parts = children(term)
    bound = term.op in BINDERS  # its index is never rewritten, even where that is all of its body
    args = [change(arg) if arg in parts and (k or not bound) else arg for k, arg in enumerate(term.args)]
    return rebuild(term, args) if parts else term


def replaced(term: Term, old: Term, new: Term) -> Term:
    """Replace a printed part wherever it occurs."""
    return new if term is old else mapped(term, lambda part: replaced(part, old, new)) if old in visible(term) else term


@lru_cache(maxsize=1 << 14)
def visible(term: Term) -> tuple[Term, ...]:
    """The distinct printed subterms, from the whole to its parts and from left to right."""
    return tuple(dict.fromkeys([term, *(sub for part in children(term) for sub in visible(part))]))


@lru_cache(maxsize=1 << 14)
def size(term: Term) -> float:
    """How much there is to read."""
    own = {"mul": 0, "add": 0.4 * len(term.args), "neg": 0.1, "transpose": 0.3, "power": 0, "num": 0.5, "div": 0.5}
    if term.op == "size":
        return 1.4 * (len(term.data.parts) + bool(term.data.constant)) - 0.4
    if term.op == "power" and not term.is_scalar and "power" in ops(term.args[0]):
        return 2 * size(term.args[0])  # powers of powers grow exponentially when they are multiplied out
    return own.get(term.op, 1) + sum(map(size, children(term)))


@lru_cache(maxsize=1 << 12)
def spelled_out(term: Term) -> Term:
    """The term with every name unfolded."""
    return spelled_out(term.args[0]) if term.op == "name" else with_args(term, [spelled_out(a) for a in term.args])


@lru_cache(maxsize=1 << 14)
def ops(term: Term) -> frozenset[str]:
    """The kinds of its printed subterms."""
    return frozenset({term.op}).union(*map(ops, children(term)))


def listed_entry(term: Term) -> Term | None:
    """An entry of a column that is defined by a formula for its entries."""
    column = unfolded(term.args[0]) if term.op == "entry" else term
    if term.op != "entry" or column.op != "vector" or term.args[1].op != "index":
        return None
    return substitute(column.args[1], {column.args[0]: term.args[1]})


def count(i: Term) -> Term:
    """How many values an index takes."""
    return build.entry(build.counts(i.args[0]), i.args[1]) if i.args else build.size(i.data[1])


def picking(size: Dim, position: Term) -> Term:
    """The row that picks this entry of a column."""
    return build.transpose(build.unit(position)) if position.op == "index" else build.row(build.eye(size), position)


def same_range(i: Term, j: Term) -> bool:
    return i.data[1] == j.data[1] and i.args[:1] == j.args[:1]


@lru_cache(maxsize=1 << 14)
def is_tangled(term: Term) -> bool:
    """Whether it has a sum inside another that it does not vary with, where a person would use a name."""
    totals = [sub for sub in visible(term) if sub.op == "sum"]
    return any(b in visible(a.args[1]) and a.args[0] not in b.indices for a in totals for b in totals)


def untangled(term: Term, taken: frozenset[Term] = frozenset()) -> Term:
    """Give a sum another letter if its own is in use around it."""
    if term.op != "sum":
        inner = [untangled(arg, taken | term.indices) if arg in children(term) else arg for arg in term.args]
        return with_args(term, inner) if "sum" in ops(term) else term
    i, body = term.args
    j = fresh_index(i, term, *taken) if i in taken else i
    return build.sum(j, untangled(substitute(body, {i: j}), taken | {j}))


def pending(term: Term) -> int:
    """How many moments, derivatives and optima are left in it."""
    return sum(sub.op in PENDING for sub in visible(term))


def meaning(name: Term) -> Term:
    """The body of a name, looking through other spellings of it. Any other term means itself."""
    while name.op == "name" and name.args[0].op == "name":
        name = name.args[0]
    return name.args[0] if name.op == "name" else name


def is_alias(name: Term) -> bool:
    """Whether a name only spells something else: RSS for SSE, or x_i for a row of X."""
    body = name.args[0]
    body = body.args[0] if body.op == "transpose" and body.args[0].op == "row" else body
    return body.op in ("name", "sym", "random", "row") or (
        body.op == "entry" and len(body.args) == 2 and body.args[0].op in ("name", "sym", "random")
    )


def is_draw(name: Term) -> bool:
    """Whether a name is one row of a sample, as x_i is."""
    return name.random and bool(name.args[1:]) and is_alias(name)


@lru_cache(maxsize=1 << 14)
def letters(term: Term) -> frozenset[object]:
    """The labels that it prints, in one spelling each. Terms that differ only by rearrangement have the same."""
    if term.op == "name" and (is_alias(term) or term.args[0].op == "entry"):
        return letters(term.args[0])
    return frozenset({term.data}) if term.op in LETTERS else frozenset().union(*map(letters, children(term)))


@lru_cache(maxsize=1 << 14)
def in_scalars(term: Term) -> bool:
    """Whether it prints no matrix and no vector, but for their entries."""
    if term.op == "entry":
        return term.args[0].op in (*LETTERS, "counts", "spectrum")
    return term.is_scalar and all(map(in_scalars, children(term)))
