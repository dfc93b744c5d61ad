"""The sizes that products and sums tie together. This asks less than a reading, so it holds of what none can read."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from derivations.documents.balances.clashes import balances_in, is_model, parameter
from derivations.documents.balances.linear import Balance, Form, Link, Solution
from derivations.documents.context.definitions import Definitions
from derivations.documents.context.expressions import ONE, TWO, Expr, is_capital, letter_of
from derivations.documents.context.facts import EQUALS, NORMAL
from derivations.documents.context.shapes import HINTED, SCALARS

Shape = tuple[str, ...]  # the unknown height and width, or nothing for a scalar
Kinds = tuple[tuple[str, str], ...]  # of each label that the page shows to be an array
_OF_ANY = (("det", 1), ("mean", 1))  # what may be said of any matrix
_DESIGNS = ("X", "Z", r"\Phi")


def _shape(label: str) -> Shape:
    return f"height of {parameter(label)}", f"width of {parameter(label)}"


class _Walk:
    def __init__(self, kinds: Kinds) -> None:
        self.kinds, self.balances = dict(kinds), list[Balance]()
        self.ones = {_shape(label)[1] for label, kind in kinds if kind == "column"}

    def tie(self, a: Expr, first: Iterable[str], b: Expr, second: Iterable[str]) -> None:
        self.balances += [Balance(a, b, {x: 1, y: -1}) for x, y in zip(first, second, strict=False) if x != y]

    def same(self, terms: Iterable[Expr]) -> Shape | None:
        shapes = [(term, self.shape(term)) for term in terms]
        arrays = [(term, shape) for term, shape in shapes if shape]
        for each in arrays[1:]:
            self.tie(*arrays[0], *each)
        scalars = [term for term, shape in shapes if shape == ()]
        if arrays:
            return None if scalars else arrays[0][1]
        return () if len(scalars) == len(shapes) or any(term.args for term in scalars) else None

    def product(self, factors: Sequence[Expr]) -> Shape | None:
        """A row that comes to a column is a scalar, wherever in the product it stands."""
        run: list[tuple[Expr, Shape | None]] = []
        for k, factor in enumerate(factors):
            shape = self.shape(factor)
            is_small = shape is None and not any(is_capital(x) or x in self.kinds for x in factor.labels)
            if shape == () or (is_small and (k + 1 < len(factors) or not run)):
                continue
            is_row = shape and shape[0] in self.ones
            last = run[-1][1] if run else None
            is_closed = last and last[1] in self.ones and (len(run) > 1 or run[0][0].kind != "name")  # it may be 1×1
            if shape and last and not is_closed and not (is_row and last[1] in self.ones):
                self.tie(run[-1][0], last[1:], factor, shape[:1])
            run = [(factor, None)] if is_closed and not is_row else run
            run.append((factor, shape))
            rows = [j for j, (_, each) in enumerate(run) if each is None or each[0] in self.ones]
            if rows and shape and shape[1] in self.ones:
                run[rows[-1] :] = [] if run[rows[-1]][1] else [(factor, None)]
        shapes = [shape for _, shape in run if shape]
        if shapes[1:] and shapes[0][0].startswith("width") and "#" in shapes[0][0] and shapes[-1][1] in self.ones:
            return None  # as X_iᵀβ, which is a number if X_i is a column
        return None if len(shapes) < len(run) else (shapes[0][0], shapes[-1][1]) if run else ()

    def law(self, subject: Expr, law: Expr) -> None:
        if law.data == NORMAL and (shape := self.same((subject, law.args[0]))) and (spread := self.shape(law.args[1])):
            self.tie(subject, shape[:1] * 2 * (shape[1] in self.ones), law.args[1], spread)

    def shape(self, e: Expr) -> Shape | None:
        """None if it may have any shape."""
        kind, args, name = e.kind, e.args, e.data[0] if e.kind == "call" else e.kind
        if kind == "name" or (kind == "apply" and not (e.indices and is_capital(e.label))):
            return _shape(e.label) if e.label in self.kinds else () if letter_of(e.label) in SCALARS else None
        if kind == "number":
            return () if e.data else None
        if kind == "sized" and all(size.kind == "name" and not size.indices for size in args[1:]):
            sizes = tuple(size.label for size in args[1:])
            return sizes * 2 if args[0].kind == "name" and len(sizes) == 1 else sizes if len(sizes) == 2 else None
        if kind == "add":
            return self.same(args)
        if kind == "mul" and not e.data:  # a dot may stand for any product
            return self.product(args)
        if kind == "density" and args[1].kind == "law":
            self.law(*args)
            return ()
        first, *others = [self.shape(arg) for arg in (args if kind not in ("unclear", "opaque") else ())] or [None]
        is_squared = kind == "power" and args[1] == TWO and args[0].kind == "mul"  # but (y - ŷ)² is loose for a norm
        if first and (is_squared or name in ("inv", "det")):
            self.tie(args[0], first[:1], e, first[1:])
        if name in ("trace", "det", "norm", "rank") or (first == () and name in ("log", "exp", "sqrt", "power", "abs")):
            return ()
        if name in ("transpose", "pinv"):
            return first and first[::-1]
        if name == "var":
            return (first[0], first[0]) if first and first[1] in self.ones else None
        is_kept = name in ("neg", "inv", "mean") or (name == "big" and e.data[0] in ("sum", "average"))
        return first if is_kept or (name == "div" and not others[0]) else None


@lru_cache(maxsize=1 << 14)
def _balances(link: Link, kinds: Kinds) -> tuple[Balance, ...]:
    return balances_in(link, _Walk(kinds), (*EQUALS, "approx"))


class Sizes:
    """A step breaks them if it makes a column or a count 1, or makes square a design that need not be."""

    ahead = 0

    def __init__(self, passage: Definitions) -> None:
        self.passage = passage
        parts = (*passage.step.left.parts, *passage.step.right.parts)
        holders = (part for part in parts if part.kind in ("inv", "apply") or part.data in _OF_ANY)
        others = {passage.step.left.label, *(part.args[-1].label for part in holders)}  # it is no design in f(X)
        designs = filter(self._is_tall, passage.own - others)
        columns = (x for x in passage.own if self._kind(x) == "column" and len(set(passage.sizes(x)) - {ONE}) < 2)
        turned = {part.args[0].label for part in parts if part.kind == "transpose"}  # or x_i may be a number or a row
        self.written = [size.label for part in parts if part.kind == "sized" for size in part.args[1:] if size.label]
        self.oblong = sorted({*designs, *(x for x in columns if "#" not in x or x in turned)})

    def applies(self) -> bool:
        is_afresh = self.passage.step.right.kind != "law" and is_model(self.passage)
        return bool(self.oblong) and len(self.passage.own) > 1 and not is_afresh

    def _is_tall(self, label: str) -> bool:
        """Whether this is a design or a part of one, or has just been given two different sizes."""
        if label.removesuffix("_{#}") in _DESIGNS:
            return self.passage.is_tall(letter_of(label))
        return "#" not in label and self.passage.is_tall(label) and self.passage.is_array_here(label, 8)

    def _kind(self, label: str) -> str:
        """A capital may be a matrix, whatever else it seems to be."""
        passage, scores = self.passage, self.passage.scores(label)
        if not is_capital(label):
            return passage.kinds(label)[0] if passage.is_array(label) else ""
        if self._is_tall(label) and not passage.setting.is_line:
            return "matrix"
        weight = max(scores.get("matrix", 0), scores.get("column", 0))
        return "matrix" if letter_of(label) not in "INT" and weight > max(HINTED, scores.get("scalar", 0)) else ""

    def balances(self, link: Link) -> Sequence[Balance]:
        kinds = tuple((x, kind) for x in sorted(link.left.labels | link.right.labels) if (kind := self._kind(x)))
        return _balances(link, kinds) if kinds else ()

    def stated(self) -> Iterator[Form]:
        yield from ({_shape(label)[1]: 1.0, "1": -1.0} for label in self.oblong if self._kind(label) == "column")
        for label in (label for label in self.oblong if "#" not in label):
            for side, size in zip(_shape(label), self.passage.sizes(label), strict=False):
                yield from [{side: 1.0, repr(size): -1.0}] * bool(size.labels)

    def is_broken(self, balance: Balance, before: Solution, after: Solution, usual: Sequence[Link]) -> bool:
        gaps = [dict(zip(_shape(label), (1.0, -1.0), strict=True)) for label in self.oblong]
        counts = [_shape(label)[0] for label in self.oblong if "#" not in label] + self.written
        gaps += [{count: 1.0, "1": -1.0} for count in counts]
        return any(before.of(gap) and not after.of(gap) for gap in gaps)
