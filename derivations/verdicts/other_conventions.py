"""What other books mean by the same letters. A verdict that depends on which book is meant is withheld."""

import re
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from derivations.latex import Claim
from derivations.latex.model_choice import choose_model
from derivations.latex.nodes import head_of
from derivations.latex.parsed import Question
from derivations.latex.reading import read
from derivations.latex.shape_conventions import Use, label_of, letter_of
from derivations.latex.statements import Chain
from derivations.latex.trees import walk
from derivations.terms import ONE, Context, Dim, Relation, Term, build, subterms
from derivations.terms.operators import VARYING
from derivations.terms.term import MOMENTS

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
_THROUGH_ORIGIN = (r"\hat\beta := \begin{bmatrix} 0 \\ x^T y / (x^T x) \end{bmatrix}",)
_MODEL_LETTERS = frozenset([*"HMPRSXYy", r"\beta"])  # with a mark, these name a variant of the model's own
_NEW_DATA = frozenset(["0", "f", "*", "{new}"])  # but with these subscripts, they are any

# What goes without saying of an undeclared letter, which stands for #
_OF_SQUARES = dict.fromkeys([*"GKSVW", r"\Lambda", r"\Omega", r"\Psi", r"\Sigma"], (r"# \succ 0",)) | {
    "D": (r"# = \operatorname{diag}(\operatorname{diag}(#))",),
    "P": ("#^T = #", "#^2 = #"),
}
_OF_MATRICES = dict.fromkeys("QU", ("#^T # = I",))
_POSITIVE = frozenset(["s", "w", r"\lambda", r"\sigma", r"\tau"])  # scalars, or the entries of a column

_SHARES = frozenset(["p", "q", "w", r"\alpha", r"\pi"])  # columns of positive entries that add up to 1

_SIZES = frozenset("dkmnpDJKMNT")
_ONE = build.num(1)
_ONE_MORE = re.compile(r"-\s*p\s*-\s*1(?![\d.])|(?<![A-Za-z\\])p\s*\+\s*1(?![\d.])")
_DECLARING = (("in",), ("=",), (">",), (">=",))
_DISTINCT = {frozenset("ij"): r"i \ne j", frozenset("st"): r"t \ne s", frozenset("jk"): r"j \ne k"}

# Sets of the linear model's letters
_COMMON = frozenset("psS")  # elsewhere a chance, or any number
_NEUTRAL = frozenset({"n", r"\sigma"})
_SAMPLE = frozenset({"s", "S", "y", r"\bar y", "x", *_NEUTRAL})  # these need no regression
_SCALARS = frozenset({"y", "Y", r"\hat y", r"\varepsilon", r"\beta", r"\hat\beta"})  # in a book on straight lines


class Rival(NamedTuple):
    """Another reading of a claim: a model, and more givens."""

    model: str
    given: tuple[str, ...] = ()


def _borrowed(question: Question) -> set[str]:
    """The letters of the linear model that the author writes, without their subscripts."""
    scope = read(None, "linear", ())
    known = {re.split("[_^]", label)[0] for label in (*scope.table, *scope.sizes, "Y")}
    return {label.split("_")[0] for label in question.uses} & known


def _given_letters(question: Question) -> set[str]:
    return {label for each in question.given for label in each.uses}


def is_general(question: Question) -> bool:
    """Whether this may have nothing to do with regression, though it has letters of the linear model."""
    chains = [chain for each in question.own for chain in each.chains]
    declaring = [chain for each in question.given for chain in each.chains if chain.operators in _DECLARING]
    free = {*_COMMON, *(label_of(chain.sides[0]) for chain in chains if chain in declaring)}
    nodes = [node for chain in chains for side in chain.sides for node in walk(side)]
    varies = any(n.kind == "derivative" or (n.kind == "call" and n.data[0] in ("mean", "var", "cov")) for n in nodes)
    borrowed = _borrowed(question) - (_NEUTRAL - free)
    return bool(borrowed) and borrowed <= free | ({"X", "Y"} if varies or "Y" in borrowed else set())


def other_shapes(question: Question) -> str | None:
    """Why a misfit in the linear model, which nobody named, may be no slip."""
    borrowed, uses = _borrowed(question), question.uses
    if "x" in borrowed and "x_" in uses and borrowed - {"x", *_NEUTRAL}:
        return "`x_i` is a column there, and elsewhere a row or a scalar"
    vectors = sorted(borrowed - _NEUTRAL - {"p", "S", "s", "x", r"\bar y"})
    if vectors and _SCALARS.issuperset(vectors) and not any(Use.WIDE in use for use in uses.values()):
        return f"`{vectors[0]}` is a vector there, and elsewhere a scalar"
    return None


def other_meaning(question: Question) -> str | None:
    """Why a failure in a model that nobody named may be no slip."""
    borrowed = _borrowed(question)
    is_sample = all(chain.operators in (("~",), ("iid",)) for each in question.given for chain in each.chains)
    if borrowed & {"s", "S"} and borrowed & {"n", r"\bar y"} and borrowed <= _SAMPLE | {"Y"} and is_sample:
        return "`S^2` is SSE/(n - p) there, and elsewhere the variance of a sample"
    if question.subject and _ONE_MORE.search(question.subject.text) and "p" not in _given_letters(question):
        return "`p` counts all the columns of X there, and elsewhere the slopes"
    return None


def _written(*terms: Term) -> Iterator[Term]:
    """The subterms that are not hidden inside names."""
    for t in terms:
        yield from (t, *(() if t.op == "name" else _written(*t.args)))


def _unconstrained(reading: Claim) -> list[Term]:
    """The undeclared symbols that are in no hypothesis, but for the sign that σ always has."""
    stated = (h for h in reading.context.hypotheses if not (h.op == ">" and str(h.left.data).startswith(r"\sigma")))
    bound = set(subterms(*(side for h in stated for side in h[1:])))
    return [t for t in reading.inferred if t not in bound]


def _arbitrary(reading: Claim) -> list[Term]:
    """The undeclared symbols of which no given says anything."""
    context = reading.context
    bound = set(subterms(*context.laws, *context.laws.values(), *context.written))
    return [t for t in _unconstrained(reading) if t not in bound]


def _goes_without_saying(symbol: Term, is_strict: bool, question: Question) -> Iterator[str]:
    """Σ is positive definite and λ positive; and in xᵀAx > 0, x is not 0."""
    label, letter, (rows, columns) = symbol.data, letter_of(symbol.data), symbol.shape
    if columns != ONE:
        usual = _OF_MATRICES | (_OF_SQUARES if rows == columns else {})
        yield from (text.replace("#", label) for text in usual.get(letter, ()))
    elif letter in _POSITIVE and (rows == ONE or label + "_" in question.uses):
        yield f"{label} > 0" if rows == ONE else f"{label}_i > 0"
    elif is_strict and rows != ONE and not symbol.random:
        yield rf"{label} \ne 0"


def _sized(reading: Claim, question: Question) -> Iterator[tuple[str, ...]]:
    """In |cA| = cⁿ|A|, n is the size of A: declarations that give a size which nobody wrote to such a letter."""
    written = {*question.uses, *(label for each in question.model for label in each.uses)}
    sizes = {name for t in reading.inferred for dim in t.shape for name in dim.names}
    counts = _letters(*(side for relation in reading.relations for side in relation[1:])) & question.uses.keys()
    for unwritten, letter in product(sorted(sizes - written), sorted(counts & _SIZES - sizes)):
        shapes = {t.data: [dim.substitute({unwritten: Dim.of(letter)}) for dim in t.shape] for t in reading.inferred}
        yield tuple(
            rf"{label} \in \mathbb{{R}}^{{{rows} \times {columns}}}"
            for label, (rows, columns) in shapes.items()
            if letter in rows.names or letter in columns.names
        )


def _same_sizes(reading: Claim, question: Question) -> Iterator[tuple[str, ...]]:
    """The N of a sum may be the model's n; and a matrix that only the givens use, as in Z = XA, may be square."""
    stated = _given_letters(question) | {label for each in question.model for label in each.uses}
    used = _letters(*(side for relation in reading.relations for side in relation[1:]))
    sizes = used & _SIZES - stated - {t.data for t in reading.inferred}
    for own, usual in product(sorted(sizes), sorted(stated & used & {"n", "p"})):
        yield rf"{own} \in \mathbb{{N}}", f"{own} = {usual}"
    for t in reading.inferred if question.subject else ():
        (rows, columns), is_hidden = t.shape, question.subject and t.data not in question.subject.uses
        if is_hidden and ONE not in t.shape and stated.issuperset(rows.names) and stated.isdisjoint(columns.names):
            yield (rf"{t.data} \in \mathbb{{R}}^{{{rows} \times {rows}}}",)


def _eigenvector(h: Relation) -> Term | None:
    """The v of Av = λv."""
    if h.op != "=" or h.left.op != "mul" or h.right.op != "mul":
        return None
    v = h.left.args[-1]
    scaled = any(all(factor.is_scalar for factor in side.args[:-1]) for side in h[1:])
    return v if v is h.right.args[-1] and v.op == "sym" and not v.is_scalar and scaled else None


def _drops_intercept(chain: Chain) -> bool:
    """Whether a given is β₀ = 0, or an equation for y without β₀."""
    first, last = chain.sides[0], chain.sides[-1]
    if label_of(first) == r"\beta_0":
        return chain.operators == ("=",) and last.data == 0
    return head_of(first) in ("y", "Y") and r"\beta_0" not in map(label_of, walk(last))


def rivals(reading: Claim, question: Question, model: str, named: bool) -> Iterator[Rival]:
    """The other usual readings of a claim that fails."""
    sides = [side for relation in reading.relations for side in relation[1:]]
    free = [t.data for t in _arbitrary(reading)] if all(r.op in ("=", "~") for r in reading.relations) else []
    parts = list(_written(*sides)) if free else []
    has_estimate = any(t.op in VARYING or (t.op == "name" and t.data.startswith(r"\hat\beta")) for t in parts)
    tables = [_LETTERS] if has_estimate else [_LETTERS | _ESTIMATES, _LETTERS | _PARAMETERS]
    for given in dict.fromkeys(tuple(table[label] for label in free if label in table) for table in tables):
        yield from [Rival(model, given)] * (bool(given) and model != "none")
    is_strict = any(r.op in ("<", ">", "!=") for r in reading.relations)
    if usual := tuple(text for t in _unconstrained(reading) for text in _goes_without_saying(t, is_strict, question)):
        yield Rival(model, usual)
    shares = [t.data for t in _unconstrained(reading) if t.data in _SHARES and t.data + "_" in question.uses]
    if shares:
        yield Rival(model, tuple(text for w in shares for text in (f"{w}_i > 0", rf"\sum_i {w}_i = 1")))
    yield from (Rival(model, declared) for declared in (*_sized(reading, question), *_same_sizes(reading, question)))
    if vectors := tuple(rf"{v.data} \ne 0" for h in reading.context.hypotheses if (v := _eigenvector(h))):
        yield Rival(model, vectors)
    of_slope = model == "simple" and r"\hat\beta_0" not in question.uses
    if of_slope and any(_drops_intercept(chain) for each in question.given for chain in each.chains):
        yield Rival(model, _THROUGH_ORIGIN)
    indices = frozenset(i.data[0] for side in sides for i in side.indices)
    unrelated = all(
        r.op == "perp" or (r.right is build.num(0) and r.left.op in ("mean", "cov")) for r in reading.relations
    )
    paired = not named and all(r.left.op in ("mean", "cov") for r in reading.relations)
    if indices in _DISTINCT and (unrelated or paired):
        yield Rival(model, (_DISTINCT[indices],))
    if not named and "SSR" in question.uses and not question.given:
        yield Rival(model, ("SSR := SSE",))
    if named and model == "linear" and free and question.subject:  # S_{xx}, say, belongs to another model
        fitting = choose_model(question.subject.text, [each.text for each in question.given])
        yield from [Rival(fitting)] * (fitting not in ("linear", "none"))
    counts_two = any(t is build.num(2) for s in _written(*sides) if s.op in ("add", "neg") for t in s.args)
    if not named and model == "linear" and counts_two and not _borrowed(question) & {"p", "X"}:  # as in n - 2
        yield Rival("simple")


def _letters(*terms: Term) -> set[str]:
    """The labels of the symbols and the sizes in these terms."""
    parts = list(subterms(*terms))
    sizes = [t.data for t in parts if t.op == "size"] + [size for t in parts for size in t.shape]
    sizes += [t.data[1] for t in parts if t.op == "index"]
    return {t.data for t in parts if t.op in ("sym", "random")} | {name for size in sizes for name in size.names}


def _strangers(relation: Relation, reading: Claim) -> set[str]:
    """The symbols that a step seems to take from its page, as w = (XᵀX)⁻¹Xᵀy and Var(β̂) = σ²C do.

    Each is arbitrary and on one side only. That on the left of a moment, as in Var(Ay), is part of the question.
    """
    context, left, right = reading.context, _letters(relation.left), _letters(relation.right)
    declared = (*context.symbols, *context.laws.values(), *context.written)
    sized = _letters(*declared, *(side for h in context.hypotheses for side in h[1:] if h.right is not _ONE))
    strangers = ({t.data for t in _arbitrary(reading)} | (right - sized)) & (left ^ right)
    symbols = [{t for t in subterms(side) if t.op in ("sym", "random")} for side in relation[1:]]
    of_model = any(t.op == "name" for t in subterms(*relation[1:])) or set.union(*symbols) - set(reading.inferred)
    name = relation.left.args[0] if relation.left.op == "entry" else relation.left
    if relation.op == "=" and left and right and not of_model and not symbols[0] & symbols[1]:  # as in det A = ad - bc
        return strangers & right or strangers
    if relation.op not in ("=", "~") or not (of_model or (name.op == "sym" and symbols[1])):
        return set()
    asks = relation.op == "~" or any(t.op in MOMENTS or t.op in VARYING for t in _written(relation.left))
    compares = relation.right.op == "name" and name.op != "sym"  # as an estimator with weights does with β̂
    return strangers & right if asks or compares else strangers


def _is_particular(symbol: Term, context: Context, uses: dict[str, Use]) -> bool:
    """Whether its label names some one thing: R_{adj}, or H_2 in a regression, or the λᵢ beside a matrix."""
    label, letter, subscript = symbol.data, letter_of(symbol.data), symbol.data.partition("_")[2]
    has_fit = any(name.data == "H" for name in context.names)
    if has_fit and letter in _MODEL_LETTERS and subscript not in _NEW_DATA:
        return label != letter or (letter == "R" and symbol.shape[1] == ONE)
    if has_fit and (label.startswith(r"\bar") or (label in ("Q", "U") and symbol.shape[1] != ONE)):
        return True
    has_capital = label.islower() and any(t.data == label.upper() for t in context.symbols)
    if label + "_" in uses and (has_capital or (label == "e" and Use.WIDE in uses["e_"])):  # entries, or unit columns
        return True
    squares = (t for t in context.symbols if t.shape[0] == t.shape[1] != ONE)
    is_spectrum = letter == r"\lambda" and symbol.shape[0] != ONE and any(squares)
    return is_spectrum or bool(re.search(r"(?<![\\A-Za-z])[A-Za-z]{3}|\\text|\(", subscript))


def undefined(reading: Claim, question: Question, failing: list[Relation]) -> str | None:
    """Why these steps may fail only because a symbol has a meaning that was not given."""
    arbitrary = {t.data for t in _arbitrary(reading) if _is_particular(t, reading.context, question.uses)}
    found = [_strangers(relation, reading) | (arbitrary & _letters(*relation[1:])) for relation in failing]
    if not all(found):
        return None
    return rf"it fails for an arbitrary `{min(found[0])}`; say what that is in a given, or declare it with \in"


def unused_errors(reading: Claim) -> str | None:
    """A law for u or e that the claim never meets was likely meant for the errors of the model."""
    context = reading.context
    met = set(subterms(*(side for relation in (*reading.relations, *context.hypotheses) for side in relation[1:])))
    has_errors = any(name.data == r"\varepsilon" and name.args[0].random for name in context.names)
    for leaf in context.laws if has_errors and any(t.op == "random" and t.data == "y" for t in met) else ():
        if leaf.data in ("u", "e") and leaf not in met:
            return rf"the law of `{leaf.data}` plays no part; if it is that of the errors, write `\varepsilon`"
    return None
