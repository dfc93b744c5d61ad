"""Terms with variables in them: how they are read, matched and filled in.

A pattern is written as on a board, `inv(A' A) A' u / c`, with `[[A, B], [C, D]]` for blocks, and `I` and `0` of any
size. A function is a constructor of `terms`, or a `word`. `meant(...)` also matches a name that is defined so.
The letter of a variable says what it stands for:

    W to Z           anything                              u to z          a column or a scalar
    M, N             anything, or no factor at all         r, s            a scalar, or no factor at all
    other capitals   a matrix, or a run of them            other letters   a scalar
"""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple, TypeVar

from derivations.explain import forms
from derivations.explain.forms import UNITY, minus, over, plus, split, times
from derivations.explain.setting import Setting
from derivations.terms import (
    ONE,
    SCALAR,
    Relation,
    Shape,
    Term,
    build,
    conditioning,
    kronecker,
    laws,
    spectra,
    subterms,
)
from derivations.terms.rewrite import summands

Word = TypeVar("Word", bound=Callable[..., Any])
WORDS: dict[str, Callable[..., Any]] = {"flip": Setting.flipped}
_OPERATORS = {ast.Add: "add", ast.Sub: "add", ast.Mult: "mul", ast.Div: "div", ast.Pow: "power"}
_TIDY: dict[str, Callable[..., Term]] = {
    "add": lambda *terms: plus(*(widened(a, next((t.shape for t in terms if not t.is_scalar), SCALAR)) for a in terms)),
    "neg": minus,
    "mul": times,
    "div": over,
    "meant": forms.meaning,
    "power": lambda a, k: times(build.power(a, k)) if a.is_scalar else build.power(a, k),
    "inv": lambda a: a if a.op == "eye" or a is UNITY else a.args[0] if a.op == "inv" else build.inv(a),
    "det": lambda a: a if a.is_scalar else UNITY if a.op == "eye" else build.det(a),
    "trace": lambda a: a if a.is_scalar else build.size(a.shape[0]) if a.op == "eye" else build.trace(a),
    "cov": lambda u, v: build.var(u) if u is v else build.cov(u, v),
    "mean_given": conditioning.mean,
    "var_given": conditioning.var,
    "rows": lambda a: build.size(a.shape[0]),
    "columns": lambda a: build.size(a.shape[1]),
    "count": forms.count,
    "identity": lambda a: build.eye(a.shape[0]),
    "zero": lambda a: forms.zero(a.shape),
}


def word(function: Word) -> Word:
    """Let patterns call a function of the setting and of terms. If it returns None, there is no match."""
    if WORDS.setdefault(function.__name__, function) is not function:
        raise ValueError(f"the word {function.__name__} is defined twice")
    return function


def constructor(op: str) -> Callable[..., Term]:
    """What makes a term of this kind, without such clutter as the trace of a scalar."""
    return _TIDY.get(op) or next(
        getattr(module, op) for module in (build, kronecker, spectra, laws) if hasattr(module, op)
    )


def widened(term: Term, shape: Shape) -> Term:
    """A scalar stands for that multiple of the identity."""
    if not term.is_scalar or shape == SCALAR:
        return term
    return forms.zero(shape) if forms.is_zero(term) else times(term, forms.identity(shape))


def read(text: str) -> Term:
    """A pattern is a term without shapes."""
    python = re.sub(r"(?<=[\w)'\]]) (?=[\w(\[])", "*", text.strip()).replace("'", ".T").replace("^", "**")
    return _pattern(ast.parse(python, mode="eval").body)


def _pattern(node: Any) -> Term:
    match node:
        case ast.Name(letter):
            return Term("eye") if letter == "I" else Term("variable", data=letter)
        case ast.Constant(int(number)):
            return build.num(number)
        case ast.Attribute(a) | ast.UnaryOp(_, a):
            return Term("flip" if isinstance(node, ast.Attribute) else "neg", (_pattern(a),))
        case ast.Call(ast.Name(name), args):
            return Term(name, tuple(map(_pattern, args)))
        case ast.BinOp(a, sign, b):
            op, left, right = _OPERATORS[type(sign)], _pattern(a), _pattern(b)
            before = left.args if left.op == op in ("add", "mul") else (left,)
            return Term(op, (*before, build.neg(right) if isinstance(sign, ast.Sub) else right))
    return Term("block", tuple(_pattern(cell) for row in node.elts for cell in row.elts), len(node.elts[0].elts))


@cache
def _variables(pattern: Term) -> frozenset[str]:
    return frozenset(part.data for part in subterms(pattern) if part.op == "variable")


def _vagueness(part: Term) -> bool:
    """A part of a sum that is only a variable or a number is matched last."""
    return (part.args[0] if part.op == "neg" else part).op in ("variable", "num")


def _fits(letter: str, term: Term) -> bool:
    if letter.isupper():
        return letter in "MNWXYZ" or not term.is_scalar
    return term.shape[1] == ONE if letter >= "u" else term.is_scalar


def _factorings(term: Term) -> Iterator[tuple[Term, Sequence[Term]]]:
    """Yield (a scalar, a chain of factors) for each way to read a term as a product. A square counts as two."""
    product = split(term)
    if not term.is_scalar:
        yield (
            product.coefficient(),
            term.args[:1] * 2 if forms.exponent(term) == 2 else product.chain or [product.matrix()],
        )
    for base, count in product.scalars if term.is_scalar else ():
        if count > 1:
            root = base.args[0] if base.op == "norm" else base
            yield over(term, times(base, base)), (forms.transposed(root), root)
        if count > 0:
            yield from ((over(term, base), chain) for chain in (*[base.args] * forms.is_word(base), (base,)))


class Match(NamedTuple):
    """The values of some variables, and what must be shown for them to serve."""

    setting: Setting
    values: Mapping[str, Term] = {}
    premises: tuple[Relation, ...] = ()

    def __call__(self, pattern: Term) -> Any:
        """Fill in a pattern. Raises `ShapeError` if that cannot be done."""
        if not pattern.args:
            return self.values[pattern.data] if pattern.op == "variable" else UNITY if pattern.op == "eye" else pattern
        args = [self(arg) for arg in pattern.args]
        if pattern.op == "block":
            return build.block([args[k : k + pattern.data] for k in range(0, len(args), pattern.data)])
        if pattern.op not in WORDS:
            return constructor(pattern.op)(*args)
        if (found := WORDS[pattern.op](self.setting, *args)) is None:
            raise build.ShapeError(pattern.op)
        return found

    def of(self, pattern: Term, term: Term) -> Iterator[Match]:
        """Yield each way to give the other variables values that make the pattern this term."""
        op, parts = pattern.op, pattern.args
        if op == "meant":
            inner = forms.meaning(term)
            yield from self.of(parts[0], inner) if parts[0].op in (inner.op, "mul") else ()
        elif _variables(pattern) <= self.values.keys():
            with suppress(build.ShapeError):
                own, same = widened(self(pattern), term.shape), self.setting.same
                yield from [self] * (own.shape == term.shape and same(own) == same(term))
        elif op == "variable":
            yield from [self._replace(values={**self.values, pattern.data: term})] * _fits(pattern.data, term)
        elif op in ("flip", "neg"):
            yield from self.of(parts[0], self.setting.flipped(term) if op == "flip" else minus(term))
        elif op == "add":
            yield from self._of_sum(sorted(summands(pattern), key=_vagueness), summands(term))
        elif op == "mul":
            yield from self._of_product(parts, term)
        elif op == "div":
            below = times(*(forms.raised(base, -count) for base, count in split(term).scalars if count < 0))
            yield from self.of_each(parts, (times(term, below), below)) if below is not UNITY else ()
        elif op == "sqrt" and forms.exponent(term) == forms.HALF:
            yield from self.of(parts[0], term.args[0])
        elif op == term.op and len(parts) == len(term.args) and pattern.data in (None, term.data):
            yield from self.of_each(parts, term.args)

    def of_each(self, patterns: Sequence[Term], terms: Sequence[Term]) -> Iterator[Match]:
        for match in self.of(patterns[0], terms[0]):
            yield from match.of_each(patterns[1:], terms[1:]) if patterns[1:] else [match]

    def _of_sum(self, parts: Sequence[Term], pieces: Sequence[Term]) -> Iterator[Match]:
        """Each part takes one term of the sum, and the last takes what is left."""
        if not parts[1:] or all(_variables(part) <= self.values.keys() for part in parts):
            yield from self.of(build.add(*parts), plus(*pieces)) if pieces else ()
            return
        for k, piece in enumerate(pieces):
            for match in self.of(parts[0], piece) if parts[0].op != "neg" or split(piece).number < 0 else ():
                yield from match._of_sum(parts[1:], [*pieces[:k], *pieces[k + 1 :]])

    def _of_product(self, parts: Sequence[Term], term: Term) -> Iterator[Match]:
        """A scalar at the head of the pattern takes the whole coefficient."""
        scaled = parts[0].op == "num" or (parts[0].op == "variable" and "a" <= parts[0].data < "u")
        for scale, chain in _factorings(term):
            if (scale is not UNITY) == scaled or parts[0].data in ("r", "s"):
                for match in self.of(parts[0], scale) if scaled else [self]:
                    yield from (whole for whole, left in match.along(parts[scaled:], chain) if not left)

    def along(self, parts: Sequence[Term], chain: Sequence[Term]) -> Iterator[tuple[Match, int]]:
        """Match factors to the start of a chain, and say how many of the chain are left."""
        if not parts:
            yield self, len(chain)
            return
        letter = str((parts[0].args[0] if parts[0].op == "flip" else parts[0]).data)
        longest = len(chain) if len(letter) == 1 and letter.isupper() else min(len(chain), 1)
        for count in range(letter not in "MN", longest + 1):
            for match in self.of(parts[0], build.mul(*chain[:count] or [UNITY])):
                yield from match.along(parts[1:], chain[count:])
