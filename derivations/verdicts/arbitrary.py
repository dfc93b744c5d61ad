"""Undeclared symbols of which nothing is said. A claim may fail only because such a one has a meaning on its page."""

import re
from collections.abc import Iterator

from derivations.latex import Claim
from derivations.latex.parsed import Question
from derivations.latex.shape_conventions import Use, label_of, letter_of
from derivations.terms import ONE, Context, Relation, Term, build, subterms
from derivations.terms.operators import VARYING
from derivations.terms.term import MOMENTS

_MODEL_LETTERS = frozenset([*"HMPRSXYy", r"\beta"])  # with a mark, these name a variant of the model's own
_NEW_DATA = frozenset(["0", "f", "*", "{new}"])  # but with these subscripts, they are any
_OF_THE_SAMPLE = re.compile(r"[rsS]_\{?[xyXY]{1,2}\}?")
_MOMENTS = frozenset(["s", "S", r"\mu", r"\rho", r"\sigma", r"\Sigma"])  # of whatever is random
_ONE = build.num(1)


def written(*terms: Term) -> Iterator[Term]:
    """The subterms that are not hidden inside names."""
    for t in terms:
        yield from (t, *(() if t.op == "name" else written(*t.args)))


def unconstrained(reading: Claim) -> list[Term]:
    """The undeclared symbols that are in no hypothesis, but for the sign of σ and the formula for another symbol."""
    stated = (h for h in reading.context.hypotheses if not (h.op == ">" and str(h.left.data).startswith(r"\sigma")))
    sides = (h[1:2] if h.op == "=" and h.left in reading.inferred else h[1:] for h in stated)
    bound = set(subterms(*(side for pair in sides for side in pair)))
    spreads = [t for t in reading.context.symbols if t.data == r"\sigma" and t not in reading.inferred]
    return [t for t in (*reading.inferred, *spreads * bool(reading.context.samples)) if t not in bound]


def arbitrary_symbols(reading: Claim) -> list[Term]:
    """The undeclared symbols of which no given says anything."""
    context = reading.context
    formulas = (h.right for h in context.hypotheses)
    bound = set(subterms(*context.laws, *context.laws.values(), *context.written, *formulas))
    return [t for t in unconstrained(reading) if t not in bound]


def letters_of(*terms: Term) -> set[str]:
    """The labels of the symbols and the sizes in these terms."""
    parts = list(subterms(*terms))
    sizes = [t.data for t in parts if t.op == "size"] + [size for t in parts for size in t.shape]
    sizes += [t.data[1] for t in parts if t.op == "index"]
    return {t.data for t in parts if t.op in ("sym", "random")} | {name for size in sizes for name in size.names}


def _is_a_map(side: Term) -> bool:
    """As Ay is."""
    return side.op == "mul" and len(side.args) == 2 and side.args[0].op == "sym"


def _strangers(relation: Relation, reading: Claim) -> set[str]:
    """The symbols that a step seems to take from its page, as w = (XᵀX)⁻¹Xᵀy and Var(β̂) = σ²C do.

    Each is arbitrary and on one side only. That on the left of a moment, as in Var(Ay), is part of the question.
    """
    context, left, right = reading.context, letters_of(relation.left), letters_of(relation.right)
    declared = (*context.symbols, *context.laws.values(), *context.written)
    sized = letters_of(*declared, *(side for h in context.hypotheses for side in h[1:] if h.right is not _ONE))
    strangers = ({t.data for t in arbitrary_symbols(reading)} | (right - sized)) & (left ^ right)
    symbols = [{t for t in subterms(side) if t.op in ("sym", "random")} for side in relation[1:]]
    of_model = any(t.op == "name" for t in subterms(*relation[1:])) or set.union(*symbols) - set(reading.inferred)
    name = relation.left.args[0] if relation.left.op == "entry" else relation.left
    if relation.op == "=" and left and right and not of_model and not symbols[0] & symbols[1]:  # as in det A = ad - bc
        return strangers & right or strangers
    indexed = {t.args[0].data for t in written(relation.left) if t.op == "entry" and t.indices}
    constrains = relation.right.op == "num" and context.laws
    if relation.op in ("=", "~") and (of_model or constrains) and strangers & indexed:  # as the kᵢ of Σkᵢxᵢ = 1
        return strangers & indexed
    if relation.op == "=" and constrains and relation.left.op == "probability":  # it defines a critical value
        return strangers
    if relation.op not in ("=", "~") or not (of_model or (name.op == "sym" and symbols[1])):
        return set()
    asks = relation.op == "~" or any(t.op in MOMENTS or t.op in VARYING for t in written(relation.left))
    compares = (
        relation.right.op == "name" and name.op != "sym" and not _is_a_map(relation.left)
    )  # as an estimator with weights does with β̂
    return strangers & right if asks or compares else strangers


def _is_particular(symbol: Term, context: Context, uses: dict[str, Use]) -> bool:
    """Whether its label names some one thing: R_{adj}, or H_2 in a regression, or the λᵢ beside a matrix."""
    label, letter, subscript = symbol.data, letter_of(symbol.data), symbol.data.partition("_")[2]
    has_fit = any(name.data == "H" for name in context.names)
    if label in ("L", "P") and has_fit and any(t.data == "V" for t in context.symbols):  # a root of the covariance
        return True
    if has_fit and letter in _MODEL_LETTERS and subscript not in _NEW_DATA:
        return label != letter or (letter == "R" and symbol.shape[1] == ONE)
    if has_fit and (label.startswith(r"\bar") or (label in ("Q", "U") and symbol.shape[1] != ONE)):
        return True
    if letter in _MOMENTS and any(t.random for t in context.symbols):
        return True
    has_capital = label.islower() and any(t.data == label.upper() for t in context.symbols)
    if label + "_" in uses and (has_capital or (label == "e" and Use.WIDE in uses["e_"])):  # entries, or unit columns
        return True
    squares = (t for t in context.symbols if t.shape[0] == t.shape[1] != ONE)
    is_spectrum = letter == r"\lambda" and symbol.shape[0] != ONE and any(squares)
    return is_spectrum or bool(re.search(r"(?<![\\A-Za-z])[A-Za-z]{3}|\\text|\(", subscript))


def undefined(reading: Claim, question: Question, failing: list[Relation]) -> str | None:
    """Why these steps may fail only because a symbol has a meaning that was not given."""
    arbitrary = {t.data for t in arbitrary_symbols(reading) if _is_particular(t, reading.context, question.uses)}
    found = [_strangers(relation, reading) | (arbitrary & letters_of(*relation[1:])) for relation in failing]
    defined = {label_of(chain.sides[0]) for each in question.given for chain in each.chains}
    spreads = {t.data for t in reading.inferred if _OF_THE_SAMPLE.fullmatch(t.data)}
    found = [each | {s for s in spreads if defined.isdisjoint((s, s + "^2"))} for each in found]
    if not all(found):
        return None
    return rf"it fails for an arbitrary `{min(found[0])}`; say what that is in a given, or declare it with \in"
