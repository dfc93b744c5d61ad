"""Readings under which not even a proof would be one of what was meant."""

from collections.abc import Iterator
from itertools import pairwise

from derivations.latex import Claim
from derivations.latex.nodes import head_of
from derivations.latex.parsed import Question
from derivations.latex.shape_conventions import is_small, label_of, letter_of
from derivations.terms import Term, subterms
from derivations.terms.operators import MOMENTS
from derivations.verdicts.undeclared_letters import letters_in, nodes_of, stated_letters

_CONSTANTS = frozenset(
    [*"abcdkmrwxzABCRXZ", *(f"\\{name}" for name in ("alpha", "beta", "gamma", "delta", "lambda", "mu"))]
)


def _outside_moments(*terms: Term) -> set[Term]:
    waiting, seen = list(terms), set()
    while waiting:
        if (part := waiting.pop()) not in seen:
            seen.add(part)
            waiting += () if part.op in MOMENTS else part.args
    return seen


def _may_be_random(symbol: Term, question: Question, shifts: set[Term]) -> bool:
    """As an estimate b, a statistic t and a random effect αᵢ are, and any shift but one in a constant's letter."""
    letter = letter_of(symbol.data)
    terms = (arg for node in nodes_of(question) if node.kind == "add" for arg in node.args if arg.kind == "sub")
    is_effect = letter in ("a", "b", r"\alpha", r"\gamma") and letter in map(head_of, terms)
    is_estimate = letter == "t" or (letter == "b" and not symbol.is_scalar)
    return is_effect or is_estimate or (symbol in shifts and letter not in _CONSTANTS)


def _has_arrays(question: Question) -> bool:
    """Whether anything but a Σ suggests matrices."""
    nodes = list(nodes_of(question))
    capitals = (label for label in letters_in(nodes) - {r"\Sigma", "X", "Y"} if not is_small(label))
    return any(capitals) or any(node.kind in ("transpose", "inv", "call", "law") for node in nodes)


def misleading(question: Question, reading: Claim, named: bool) -> Iterator[str]:
    """Why this text gets no verdict."""
    context, stated = reading.context, stated_letters(question)
    parts = set(subterms(*reading.sides))
    for before, this in (pair for node in nodes_of(question) if node.kind == "product" for pair in pairwise(node.args)):
        label = label_of(before)  # as factors, Δ and d pass through the product in Δ(xy)
        if label in {r"\Delta", "d"} - stated and this.kind == "group" and this.args[0].kind in ("product", "power"):
            yield rf"`{label}` was taken for a factor; if it is one, declare it with \in"
        if label in {r"\Sigma"} - stated and not _has_arrays(question):
            yield r"`\Sigma` was taken for a factor; if it is one, declare it with \in, and else write \sum_i"
    for moment in (t for t in parts if t.op in MOMENTS and question.model and not named):
        letters = {t.data for t in subterms(moment) if t.op in ("sym", "random")}
        if letters in ({"X"}, {"x"}) and not moment.args[0].random:
            yield "the regressors were taken as fixed; name the model, which is `random` or `sampled` if they are not"
        elif len(letters) < 2 and not (question.given or any(t.random for t in parts)):
            yield "nothing here was taken as random; give a law, or name the model"
    averaged = set(subterms(*(t for t in parts if t.op in MOMENTS)))
    assumed = set(subterms(*(side for h in context.hypotheses for side in h[1:])))
    shifts = set(subterms(*(arg for t in averaged if t.op in ("add", "cov") for arg in t.args if not arg.random)))
    parameters = set(subterms(*(context.laws[t] for t in averaged if t in context.laws)))
    averaged, shifts = averaged | parameters, shifts - parameters - assumed
    outside = _outside_moments(*reading.sides)
    in_capitals = any(t.random and t.is_scalar and letter_of(t.data).isupper() for t in context.symbols)
    for t in (t for t in reading.inferred if t.op == "sym" and t in averaged):
        is_variable = in_capitals and t.is_scalar and t in parts and letter_of(t.data) in set("DMNRSTUV")
        if is_variable or (t not in outside and _may_be_random(t, question, shifts)):
            yield rf"`{letter_of(t.data)}` was taken as fixed; give it a law, or declare it fixed with \in"
    met = parts | assumed
    met |= set(context.sources(*met))
    is_of_response = any(t.op == "random" and t.data == "y" for t in met) and question.model
    for leaf in (t for t in context.laws if is_of_response and t not in met):
        yield rf"the law of `{leaf.data}` plays no part; put it in an equation for `y`, or write `\varepsilon` for it"
