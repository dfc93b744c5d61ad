"""The other usual readings of a claim that fails. It is refuted only if none of them holds."""

import re
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from derivations.latex import Claim, to_latex
from derivations.latex.model_choice import choose_model
from derivations.latex.nodes import head_of
from derivations.latex.parsed import Question
from derivations.latex.shape_conventions import label_of, letter_of
from derivations.latex.statements import Chain
from derivations.latex.trees import walk
from derivations.terms import ONE, Dim, Relation, Term, build, subterms
from derivations.terms.operators import MOMENTS, VARYING
from derivations.terms.term import OPTIMA
from derivations.verdicts.arbitrary import letters_of, unconstrained, written
from derivations.verdicts.other_conventions import borrowed_letters, is_of_a_sample, stated_letters

_ESTIMATES = {"b": r"b := \hat\beta", "b_0": r"b_0 := \hat\beta_0", "b_1": r"b_1 := \hat\beta_1"}
_PARAMETERS = {"b": r"b := \beta", "b_0": r"b_0 := \beta_0", "b_1": r"b_1 := \beta_1"}
_LETTERS = {
    "P": "P := H",
    "P_X": "P_X := H",
    "M": "M := I - H",
    "M_X": "M_X := I - H",
    "k": "k := p",
    "K": "K := p",
    "N": "N := n",
    "u": r"u := \varepsilon",
    "r": r"r := \hat e",
    r"\mu": r"\mu := E[y]",
    r"\iota": r"\iota := \mathbf{1}_n",
    "J": r"J := \mathbf{1}_n \mathbf{1}_n^T",
}
_SLOPES = "k := p - 1"
_MEANINGS = frozenset([*_ESTIMATES.values(), *_PARAMETERS.values(), *_LETTERS.values(), _SLOPES])
_THROUGH_ORIGIN = (r"\hat\beta := \begin{bmatrix} 0 \\ x^T y / (x^T x) \end{bmatrix}",)

# What goes without saying of an undeclared letter, which stands for #
_OF_SQUARES = dict.fromkeys([*"GKSVW", r"\Lambda", r"\Omega", r"\Psi", r"\Sigma"], (r"# \succ 0",)) | {
    "D": (r"# = \operatorname{diag}(\operatorname{diag}(#))",),
    "P": ("#^T = #", "#^2 = #"),
}
_OF_MATRICES = dict.fromkeys("QU", ("#^T # = I",))
_POSITIVE = frozenset(["s", "w", r"\lambda", r"\sigma", r"\tau"])  # scalars, or the entries of a column

_SHARES = frozenset(["p", "q", "t", "w", "y", r"\alpha", r"\pi"])  # columns of positive entries that add up to 1

_SIZES = frozenset("dkmnpDJKMNT")
_RANGES = dict.fromkeys([*"pqt", r"\alpha", r"\delta", r"\pi"], ("0 < # < 1",)) | {r"\rho": ("-1 < # < 1",)}
_RANGES |= dict.fromkeys("kmnKN", (r"# \in \mathbb{N}",))
_HATLESS = {r"\\beta": r"\\hat\\beta", r"\\(var)?epsilon": r"\\hat e", r"\\sigma\^2": "(SSE/n)"}

Givens = tuple[str, ...]


class Rival(NamedTuple):
    """Another reading of a claim: a model, more givens, and perhaps another text."""

    model: str
    given: Givens = ()
    claim: str = ""

    def around(self, own: Givens) -> Givens:
        """The meaning of a letter comes before the author's givens, which may use it."""
        first = tuple(text for text in self.given if text in _MEANINGS)
        return first + own + tuple(text for text in self.given if text not in first)

    def __str__(self) -> str:
        if self.claim:
            return f"as `{self.claim}`"
        return f"given {', '.join(f'`{text}`' for text in self.given)}" if self.given else f"in `{self.model}`"


def _sides(reading: Claim) -> list[Term]:
    return [side for relation in reading.relations for side in relation[1:]]


def _free(reading: Claim) -> list[str]:
    is_equation = all(r.op in ("=", "~") for r in reading.relations)
    return [t.data for t in unconstrained(reading) if is_equation and not t.random]


def _usual_names(reading: Claim) -> Iterator[Givens]:
    """The b, P and u of other books."""
    free = _free(reading)
    parts = list(written(*_sides(reading))) if free else []
    has_estimate = any(t.op in VARYING or (t.op == "name" and t.data.startswith(r"\hat\beta")) for t in parts)
    for table in [_LETTERS] if has_estimate else [_LETTERS | _ESTIMATES, _LETTERS | _PARAMETERS]:
        yield tuple(table[label] for label in free if label in table)
    yield (_SLOPES,) * ("k" in free)


def _kind_of(symbol: Term, is_strict: bool, question: Question) -> Iterator[str]:
    """Σ is positive definite and λ positive; and in xᵀAx > 0, x is not 0."""
    label, letter, (rows, columns) = symbol.data, letter_of(symbol.data), symbol.shape
    if columns != ONE:
        usual = _OF_MATRICES | (_OF_SQUARES if rows == columns else {})
        yield from (text.replace("#", label) for text in usual.get(letter, ()))
    elif letter in _POSITIVE and (rows == ONE or label + "_" in question.uses):
        yield f"{label} > 0" if rows == ONE else f"{label}_i > 0"
    elif rows == ONE:
        yield from (text.replace("#", label) for text in _RANGES.get(label, ()))
    elif is_strict and not symbol.random:
        yield rf"{label} \ne 0"


def _usual_kinds(reading: Claim, question: Question) -> Iterator[Givens]:
    symbols, is_strict = unconstrained(reading), any(r.op in ("<", ">", "!=") for r in reading.relations)
    usual = tuple(text for t in symbols for text in _kind_of(t, is_strict, question))
    yield usual
    parts = list(subterms(*_sides(reading)))
    divisors = {t.args[-1] for t in parts if t.op in ("div", "inv")}
    divisors |= {t.args[0] for t in divisors if t.op == "power"}
    if all(r.op != "=" for r in reading.relations):
        yield tuple(f"{t.data} > 0" for t in symbols if t in divisors and t.is_scalar)
    words = (t.args[-3:] for t in parts if t.op == "mul" and len(t.args) > 2)
    forms = {
        middle.args[0] if middle.op == "inv" else middle
        for first, middle, last in words
        if first is build.transpose(last)
    }
    yield tuple(f"{t.data}^T = {t.data}" for t in reading.inferred if t in forms and not t.is_scalar)
    if any(t.op in OPTIMA for t in parts):
        yield tuple(rf"{t.data} \succ 0" for t in symbols if t in forms and not t.is_scalar)
    scalars = {t.data for t in symbols if t.is_scalar}
    if {"p", "q"} <= scalars:
        yield "0 < p < 1", "q = 1 - p"
    if {"a", "b"} <= scalars and any(t.op == "probability" for t in parts):
        yield ("a < b",)
    if "y" in scalars and any(t is build.sub(build.num(1), build.sym("y")) for t in parts):  # it is 0 or 1
        yield *usual, "y^2 = y"
    if "k" in scalars and "n" in letters_of(*_sides(reading)):
        yield *usual, "n > k"
    shares = [t.data for t in symbols if t.data in _SHARES and t.data + "_" in question.uses]
    yield tuple(text for w in shares for text in (f"{w}_i > 0", rf"\sum_i {w}_i = 1"))
    vectors = [v for h in reading.context.hypotheses if (v := _eigenvector(h))]
    yield tuple(rf"{v} \ne 0" for v in vectors)
    yield tuple(f"{v}^T {v} = 1" for v in vectors)


def _numbered(reading: Claim, question: Question, named: bool) -> Iterator[Givens]:
    """Who writes out β₁ and β₂ may mean that there are no more."""
    entries = [t for t in written(*_sides(reading)) if t.op == "entry" and t.args[0].shape[1] == ONE]
    for height in dict.fromkeys(t.args[0].shape[0] for t in entries):
        places = {int(t.args[1].data) for t in entries if t.args[1].op == "num" and t.args[0].shape[0] == height}
        columns = [t.data for t in reading.inferred if t.shape == (height, ONE)]
        if len(places) > 1 and str(height) not in question.uses and columns:
            yield tuple(rf"{label} \in \mathbb{{R}}^{{{max(places)}}}" for label in columns)
        if len(places) > 1 and str(height) in {"n", "p"} - question.uses.keys() and not named:
            yield (f"{height} = {max(places)}",)


def _distinct(reading: Claim, named: bool) -> Iterator[Givens]:
    indices = sorted({i.data[0] for side in _sides(reading) for i in side.indices})
    unrelated = all(
        r.op == "perp" or (r.right is build.num(0) and r.left.op in ("mean", "cov")) for r in reading.relations
    )
    paired = all(r.left.op in ("var", "div") or (r.left.op in MOMENTS and not named) for r in reading.relations)
    if len(indices) == 2 and (unrelated or paired):
        yield (r" \ne ".join(indices),)


def _sized(reading: Claim, question: Question) -> Iterator[tuple[str, ...]]:
    """In |cA| = cⁿ|A|, n is the size of A: declarations that give a size which nobody wrote to such a letter."""
    written = {*question.uses, *(label for each in question.model for label in each.uses)}
    sizes = {name for t in reading.inferred for dim in t.shape for name in dim.names}
    counts = letters_of(*_sides(reading)) & question.uses.keys()
    for unwritten, letter in product(sorted(sizes - written), sorted(counts & _SIZES - sizes)):
        shapes = {t.data: [dim.substitute({unwritten: Dim.of(letter)}) for dim in t.shape] for t in reading.inferred}
        yield tuple(
            rf"{label} \in \mathbb{{R}}^{{{rows} \times {columns}}}"
            for label, (rows, columns) in shapes.items()
            if letter in rows.names or letter in columns.names
        )


def _same_sizes(reading: Claim, question: Question) -> Iterator[tuple[str, ...]]:
    """The N of a sum may be the model's n; and a matrix in a given, as in Z = XA, may be square."""
    stated = stated_letters(question)
    used = letters_of(*_sides(reading))
    sizes = used & _SIZES - stated - {t.data for t in reading.inferred}
    for own, usual in product(sorted(sizes), sorted(stated & used & {"n", "p"})):
        yield rf"{own} \in \mathbb{{N}}", f"{own} = {usual}"
    draws = [t for t in reading.context.laws if t.data + "_" in question.uses and t.shape[1] == ONE]
    if len({t.shape for t in draws}) > 1:  # samples of one size
        yield tuple(rf"{t.data} \in \mathbb{{R}}^n" for t in draws)
    for t in reading.inferred:
        rows, columns = t.shape
        if t.data in stated and ONE not in t.shape and rows != columns and stated.isdisjoint(columns.names):
            yield (rf"{t.data} \in \mathbb{{R}}^{{{rows} \times {rows}}}",)


def _eigenvector(h: Relation) -> str | None:
    """The v of Av = λv."""
    if h.op != "=" or h.left.op != "mul" or h.right.op != "mul":
        return None
    v = h.left.args[-1]
    scaled = any(all(factor.is_scalar for factor in side.args[:-1]) for side in h[1:])
    return to_latex(v) if v is h.right.args[-1] and v.op in ("sym", "name") and not v.is_scalar and scaled else None


def _drops_intercept(chain: Chain) -> bool:
    """Whether a given is β₀ = 0, or an equation for y without β₀."""
    first, last = chain.sides[0], chain.sides[-1]
    if label_of(first) == r"\beta_0":
        return chain.operators == ("=",) and last.data == 0
    return head_of(first) in ("y", "Y") and r"\beta_0" not in map(label_of, walk(last))


def _of_no_model(reading: Claim, question: Question) -> Iterator[Rival]:
    """What may be meant by one who did not ask for the linear model."""
    parts = list(written(*_sides(reading)))
    if "SSR" in question.uses and not question.given:
        yield Rival("linear", ("SSR := SSE",))
    counts_two = any(t is build.num(2) for s in parts if s.op in ("add", "neg") for t in s.args)
    if counts_two and not borrowed_letters(question) & {"p", "X"}:  # as in n - 2
        yield Rival("simple")
    if is_of_a_sample(question) and not question.given:
        yield Rival("none", (r"y_i \overset{iid}{\sim} N(\mu, \sigma^2)",))


def _with_hats(reading: Claim, text: str) -> Iterator[str]:
    """Many write the estimate with no hat."""
    if all(r.op == "=" for r in reading.relations) and not any(t.op in MOMENTS for t in written(*_sides(reading))):
        for pattern, estimate in _HATLESS.items():
            if re.search(pattern, text) and not re.search(r"hat\W*" + pattern, text):
                yield re.sub(pattern, estimate, text)


def rivals(reading: Claim, question: Question, model: str, named: bool) -> Iterator[Rival]:
    text = question.subject.text if question.subject else ""
    givens = [
        *(_usual_names(reading) if model != "none" else ()),
        *_usual_kinds(reading, question),
        *_sized(reading, question),
        *_same_sizes(reading, question),
        *_distinct(reading, named),
        *_numbered(reading, question, named),
    ]
    yield from (Rival(model, given) for given in dict.fromkeys(givens) if given)
    of_slope = model == "simple" and r"\hat\beta_0" not in question.uses
    if of_slope and any(_drops_intercept(chain) for each in question.given for chain in each.chains):
        yield Rival(model, _THROUGH_ORIGIN)
    if model in ("linear", "simple") and not named:
        yield from (Rival(model, (), claim) for claim in _with_hats(reading, text))
    if model == "linear" and not named:
        yield from _of_no_model(reading, question)
    elif model == "linear" and _free(reading):  # S_{xx}, say, belongs to another model
        fitting = choose_model(text, [each.text for each in question.given])
        yield from [Rival(fitting)] * (fitting not in ("linear", "none"))
