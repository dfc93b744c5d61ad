"""From a term to LaTeX that reads back as the same term, or to plain text, with no more brackets than it needs."""

import re
from collections.abc import Callable
from enum import IntEnum
from fractions import Fraction
from functools import cache, lru_cache
from typing import NamedTuple

from derivations.latex.styles import SIGNS, Cell, Latex, Text
from derivations.terms import ONE, Dim, Relation, Term, build
from derivations.terms.conditions import comparisons, split
from derivations.terms.dims import factors
from derivations.terms.operators import OPERATORS, load_modules

_N = Dim.of("n")
_KEEP_SHAPE = frozenset({"neg", "div", "transpose", "inv", "pinv", "sqrt", "power", "mean"})
_LIKE_FUNCTIONS = frozenset({"f", "g", "p", "l", "L", "F", "Q", r"\ell", r"\phi", r"\Phi", r"\Gamma", r"\psi"})


class Level(IntEnum):
    """How tightly a piece holds together."""

    OPTIMUM = 0  # reaches to the end of the formula
    SUM = 1
    SIGNED = 2
    OPEN = 3  # reaches to the end of the product, as a sum over an index does
    PRODUCT = 4
    RAISED = 5  # takes no further script
    LOWERED = 6  # takes a superscript only
    ATOM = 7


class Printed(NamedTuple):
    text: str
    level: Level


Form = Callable[["Printer", Term, bool], Printed]
_FORMS: dict[str, Form] = {}


def prints(*ops: str) -> Callable[[Form], Form]:
    """Say how some operators are written. The modules of `printing` do so."""

    def register(form: Form) -> Form:
        _FORMS.update(dict.fromkeys(ops, form))
        return form

    return register


@cache
def _forms() -> dict[str, Form]:
    load_modules("derivations.latex.printing")
    return _FORMS


def to_latex(formula: Term | Relation, fitted: bool = False) -> str:
    """Write LaTeX. `fitted` says that the shape is known from elsewhere, so that I and 0 need not state their size."""
    return _LATEX.formula(formula, fitted)


def to_text(formula: Term | Relation, fitted: bool = False) -> str:
    """Write Unicode text, such as ``(XᵀX)⁻¹Xᵀy``."""
    return _TEXT.formula(formula, fitted)


def _shows_shape(term: Term) -> bool:
    """Whether the shape of a term can be told even if its I and 0 state no size."""
    if term.op in ("eye", "zero"):
        return False
    if term.op in ("add", "mul") and not term.is_scalar:
        return any(_shows_shape(arg) for arg in term.args if not arg.is_scalar)
    return _shows_shape(term.args[0]) if term.op in _KEEP_SHAPE else True


class Printer:
    def __init__(self, style: Latex) -> None:
        self.style = style
        self.piece = lru_cache(maxsize=8192)(self._piece)

    def formula(self, formula: Term | Relation, fitted: bool) -> str:
        if isinstance(formula, Term):
            return self.piece(formula, fitted).text
        (op, left, right), conditions = split(formula)
        sign = self.style.either(*SIGNS.get(op, (op, op)))
        if left.op == "dlim":
            left, sign = left.args[0], self.style.either(r"\xrightarrow{d}", "→ᵈ")
        same = op != "perp"
        sides = self.piece(left, same and _shows_shape(right)), self.piece(right, same)
        places = self.style.either(r" \text{ for } ", " for ") + self.listed(conditions) if conditions else ""
        return f"{sides[0].text} {sign} {sides[1].text}{places}"

    def listed(self, relations: list[Relation]) -> str:
        return ", ".join(self.formula(relation, False) for relation in relations)

    def at(self, level: Level, term: Term, fitted: bool = False) -> str:
        """The term, in brackets unless it holds together at this level."""
        piece = self.piece(term, fitted)
        return piece.text if piece.level >= level else self.style.fence(piece.text)

    def bare(self, term: Term, fitted: bool = False) -> str:
        return self.piece(term, fitted).text

    def _piece(self, term: Term, fitted: bool) -> Printed:
        style, args = self.style, term.args
        if form := _forms().get(term.op):
            return form(self, term, fitted)
        match term.op:
            case "num":
                return self.number(term.data)
            case "size":
                level = Level.SUM if " " in str(term.data) else Level.PRODUCT
                named = term.data.parts[0][0]
                single = term.data == Dim.of(named) and len(factors(named)) == 1
                return self.label(named) if single else Printed(self.dim(term.data), level)
            case "pi":
                return Printed(style.form("pi"), Level.ATOM)
            case "sym" | "random" | "groups":
                return self.label(term.data)
            case "index":
                return self.label(term.data[0])
            case "name":
                return self.name(term)
            case "eye" | "zero" | "ones" | "unit":
                return self.constant(term, fitted)
            case "counts":
                return self.piece(build.mul(build.transpose(args[0]), build.ones(args[0].shape[0])), False)
            case "add":
                return self.add(term, fitted)
            case "neg":
                return Printed("-" + self.at(Level.OPEN, args[0], fitted), Level.SIGNED)
            case "mul":
                return self.mul(term, fitted)
            case "div" if style.stacks:
                above, below = (self.slashed(a, fitted) if a.op == "div" else self.piece(a, fitted) for a in args)
                return Printed(rf"\frac{{{above.text}}}{{{below.text}}}", Level.RAISED)
            case "div":
                return self.slashed(term, fitted)
            case "sqrt" if term.is_scalar:
                under = self.bare(args[0]) if style.typeset else self.at(Level.LOWERED, args[0])
                return Printed(style.form("sqrt", under), Level.RAISED)
            case "transpose" | "inv" | "pinv" | "sqrt" | "power":
                return self.raised(term, fitted)
            case "entry" | "row" | "column" | "part":
                return self.selection(term)
            case "abs":
                return Printed(style.fence(self.bare(args[0]), "|", "|"), Level.ATOM)
            case "norm":
                bars = style.fence(self.bare(args[0]), "‖", "‖")
                return Printed(bars if ONE in args[0].shape else style.script(bars, "_", "F"), Level.LOWERED)
            case "mean":
                return Printed("E" + style.fence(self.bare(args[0], fitted), "[", "]"), Level.ATOM)
            case "block":
                return self.block(term)
            case "chi2" | "student" | "fisher":
                return Printed(style.script(style.form(term.op), "_", ", ".join(map(self.bare, args))), Level.RAISED)
            case "sum" | "prod" | "vector":
                return self.ranged(term)
            case "grad" | "hessian" | "argmin" | "argmax":
                return self.operator(term)
        return self.call(term, fitted)

    def call(self, term: Term, fitted: bool) -> Printed:
        """f(a, ...). That is also how an operator is written that has no form of its own."""
        op = term.op
        names = (op in OPERATORS and OPERATORS[op].call) or (rf"\operatorname{{{op.replace('_', '-')}}}", op)
        listed = ", ".join(self.bare(arg, op in ("normal", "moments") and fitted) for arg in term.args)
        level = Level.RAISED if op in ("log", "exp") else Level.ATOM
        return Printed(self.style.either(*names) + self.style.fence(listed), level)

    # ---- Leaves

    def number(self, value: Fraction) -> Printed:
        if value < 0:
            return Printed("-" + self.number(-value).text, Level.SIGNED)
        if value.denominator == 1:
            return Printed(str(value), Level.ATOM)
        places = next((k for k in range(2, 30) if 10**k % value.denominator == 0), 0)
        if places and value.denominator >= 20 and value.denominator % 5 == 0:
            digits = str(int(value * 10**places)).rjust(places + 1, "0")
            return Printed(f"{digits[:-places]}.{digits[-places:]}", Level.ATOM)
        return self.piece(build.div(build.num(value.numerator), build.num(value.denominator)), False)

    def label(self, label: str) -> Printed:
        level = Level.RAISED if "^" in label else Level.LOWERED if "_" in label else Level.ATOM
        return Printed(self.style.label(label), level)

    def dim(self, dim: Dim) -> str:
        gap = self.style.either(" ", "")
        text = re.sub(r"[^-+\d\s]\S*", lambda name: gap.join(map(self.style.label, factors(name[0]))), str(dim))
        return text.replace("- ", "-", 1) if text[0] == "-" else text

    def name(self, term: Term) -> Printed:
        places = [_LATEX.bare(arg) for arg in term.args[1:]]
        label = term.data if all(len(place) == 1 for place in places) else re.sub(r"(#\d)(?=#)", r"\1,", term.data)
        label = re.sub(r"#(\d)", lambda mark: places[int(mark[1]) - 1], label)
        return self.label(re.sub(r"_\{(\w)\}", r"_\1", label))

    def constant(self, term: Term, fitted: bool) -> Printed:
        style, (rows, columns) = self.style, term.shape
        if term.op == "unit":
            return Printed(style.script(style.form("unit"), "_", self.bare(term.args[0])), Level.LOWERED)
        letter = {"eye": "I", "zero": "0"}.get(term.op) or style.form("ones")
        if (term.op == "zero" and term.is_scalar) or (rows == _N if term.op == "ones" else fitted and rows != ONE):
            return Printed(letter, Level.ATOM)
        if term.op == "zero" and columns != ONE:
            sides = (self.at(Level.PRODUCT, build.size(dim)) for dim in term.shape)
            return Printed(letter if fitted else style.script(letter, "_", style.form("by", *sides)), Level.LOWERED)
        return Printed(style.script(letter, "_", self.dim(rows)), Level.LOWERED)

    # ---- Arithmetic

    def add(self, term: Term, fitted: bool) -> Printed:
        fitted, text = fitted or _shows_shape(term), ""
        for arg in term.args:
            level = Level.SUM if arg.op == "size" and not text else Level.SIGNED
            piece = self.at(level, arg, fitted or bool(text))
            text += piece if not text else f" - {piece[1:]}" if piece[0] == "-" else f" + {piece}"
        return Printed(text, Level.SUM)

    def slashed(self, term: Term, fitted: bool) -> Printed:
        return Printed(
            f"{self.at(Level.PRODUCT, term.args[0], fitted)}/{self.at(Level.RAISED, term.args[1])}", Level.OPEN
        )

    def mul(self, term: Term, fitted: bool) -> Printed:
        style, factors = self.style, [self.factor(term, k, fitted) for k in range(len(term.args))]
        text = factors[0].text
        for before, (left, _), (right, _) in zip(term.args, factors, factors[1:], strict=False):
            applied = before.op in ("sym", "name") and before.is_scalar and before.data in _LIKE_FUNCTIONS
            mixed = before.op in ("num", "div") and before.is_scalar and right.startswith(r"\frac")
            if right[0] in "0123456789" or mixed or (style.typeset and applied and right.startswith(("(", r"\left("))):
                text = style.form("times", text, right)
            else:
                text += style.gap(left, right) + right
        return Printed(text, min(Level.PRODUCT, *(factor.level for factor in factors)))

    def factor(self, product: Term, k: int, fitted: bool) -> Printed:
        arg, matrices = product.args[k], [arg for arg in product.args if not arg.is_scalar]
        anchored = arg.shape[0] == arg.shape[1] and arg.op != "zero" and any(map(_shows_shape, matrices))
        piece = self.piece(arg, fitted if len(matrices) == 1 else anchored)
        leads = k == 0 and arg.op == "num" and (self.style.stacks or arg.data.denominator == 1)
        trails = k == len(product.args) - 1 and piece.level == Level.OPEN and arg.op not in ("mul", "div", "num")
        return (
            piece
            if piece.level >= Level.RAISED or leads or trails
            else Printed(self.style.fence(piece.text), Level.ATOM)
        )

    def raised(self, term: Term, fitted: bool) -> Printed:
        base = term.args[0]
        high = {"transpose": "T", "inv": "-1", "pinv": "+", "sqrt": "1/2"}.get(term.op)
        if high is None:
            exponent = term.args[1]
            high = str(exponent.data) if exponent.op == "num" else self.bare(exponent)
        text = self.at(Level.LOWERED, base, fitted)
        if (text == "e" and high != "T" and not high.isdigit()) or (text, high) == ("1", "T"):  # not exp, nor ones
            text = self.style.fence(text)
        return Printed(self.style.script(text, "^", high), Level.RAISED)

    # ---- Parts of matrices

    def selection(self, term: Term) -> Printed:
        style, (base, *positions) = self.style, term.args
        places = [self.bare(i) for position in positions for i in (*position.args[1:], position)]
        if term.op == "part":
            places = [f"{self.dim(term.data.plus(ONE))}:{self.dim(term.data.plus(term.shape[0]))}"]
        elif term.op != "entry":
            places.insert(len(places) if term.op == "row" else 0, style.form("dot"))
        if base.op == "counts":
            base = build.size(base.args[0].shape[0])
        text = self.at(Level.ATOM, base)
        lettered = base.op in ("sym", "random", "name", "size", "groups")
        # Models number their coefficients and blocks in their own ways: β₁ need not be the first entry of β.
        numbered = lettered and r"\beta" in str(base.data) and term.op == "entry" and positions[0].op != "index"
        if text == self.bare(base) and (
            numbered or base.op in ("ones", "zero", "num") or base.is_scalar > (base.op == "size")
        ):
            text, lettered = style.fence(text), False
        plain = lettered and text == self.bare(base)
        return Printed(style.script(text, "_", style.places(places)), Level.LOWERED if plain else Level.RAISED)

    def block(self, term: Term) -> Printed:
        rows = [term.args[k : k + term.data] for k in range(0, len(term.args), term.data)]

        def cell(row: tuple[Term, ...], k: int) -> str:
            height, width = any(map(_shows_shape, row)), any(_shows_shape(other[k]) for other in rows)
            return (_CELL if self.style.typeset else self).bare(
                row[k], (height and width) or (row[k].op == "eye" and (height or width))
            )

        return Printed(self.style.matrix([[cell(row, k) for k in range(term.data)] for row in rows]), Level.ATOM)

    # ---- What has a variable of its own

    def ranged(self, term: Term) -> Printed:
        style, (i, body) = self.style, term.args
        limit = self.bare(build.entry(build.counts(i.args[0]), i.args[1]) if i.args else build.size(i.data[1]))
        if term.op == "vector":
            return Printed(style.ranged(style.fence(self.bare(body)), self.bare(i), limit), Level.RAISED)
        neutral = build.zero(*body.shape) if term.op == "sum" else build.num(1)
        conditions = comparisons(body.args[0]) if body.op == "cases" and body.args[2] is neutral else []
        ends = {op: self.bare(end) for op, index, end in conditions if index is i and op in (">=", "<=")}
        if conditions and not (style.typeset and len(ends) == len(conditions)):
            named = "" if conditions[0].left is i else f"{self.bare(i)} : "
            sign = style.script(style.form(term.op), "_", named + self.listed(conditions))
        else:
            sign = style.ranged(style.form(term.op), self.bare(i), ends.get("<=", limit), ends.get(">=", "1"))
        return Printed(f"{sign} {self.at(Level.OPEN, body.args[1] if conditions else body)}", Level.OPEN)

    def operator(self, term: Term) -> Printed:
        style, (f, variable) = self.style, term.args
        if term.op == "grad" and variable.is_scalar:
            sign = style.form("partial", self.bare(variable))
        else:
            sign = style.script(style.form(term.op), "_", self.bare(variable))
        return Printed(f"{sign} {self.at(Level.OPEN, f)}", Level.OPTIMUM if term.op.startswith("arg") else Level.OPEN)


_LATEX, _CELL, _TEXT = Printer(Latex()), Printer(Cell()), Printer(Text())
