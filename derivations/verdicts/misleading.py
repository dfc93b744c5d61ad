"""Readings under which not even a proof would be one of what was meant."""

import re
from collections.abc import Iterator

from derivations.latex import Claim
from derivations.latex.nodes import head_of
from derivations.latex.parsed import Question
from derivations.latex.shape_conventions import label_of, letter_of
from derivations.models import AMBIVALENT, DISPUTED
from derivations.terms import Context, Term, subterms
from derivations.terms.operators import MOMENTS
from derivations.verdicts.operator_letters import operators_as_factors
from derivations.verdicts.second_spellings import AMBIGUOUS, CODE, found_in
from derivations.verdicts.undeclared_letters import nodes_of

_CONSTANTS = frozenset(
    [*"abcdkmrwxzABCRXZ", *(f"\\{name}" for name in ("alpha", "beta", "gamma", "delta", "lambda", "mu"))]
)
_DEFINING = (("=",), (":=",))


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


def _as_typed(question: Question, parts: set[Term]) -> Iterator[str]:
    yield from found_in(question, AMBIGUOUS)
    texts = [each.text for each in question.own]
    for letter in ("phi", "theta", "epsilon"):  # the last is often spelled both ways by chance
        text = " ".join(texts[:-1] if letter == "epsilon" else texts)
        if f"\\{letter}" in text and f"\\var{letter}" in text:
            yield rf"`\{letter}` and `\var{letter}` are one letter here; write one of them, or another for the second"
    for op, pattern in (("det", r"^(?!.*det).*\babs\(|\babs\([A-Z]\)"), ("sqrt", CODE + r".*\bsqrt\(")):
        if any(t.op == op and not t.args[0].is_scalar for t in parts) and re.search(pattern, texts[-1]):
            yield "a function of a matrix was not taken entry by entry; write det(A) or A^(1/2), or use the entries"


def _of_other_books(question: Question, context: Context) -> Iterator[str]:
    """Some count the coefficients from 1; and an author who defines s² and writes S² too means two things."""
    written = set(map(label_of, nodes_of(question)))
    if any(t.data == r"\beta_0" for t in context.names) and written & {r"\beta_0", r"\beta_2"} == {r"\beta_2"}:
        yield r"in this model the intercept is `\beta_0`, and `\beta_1` is the slope"
    defined = {label_of(c.sides[0]) for each in question.given for c in each.chains if c.operators in _DEFINING}
    for chain in (chain for each in question.model for chain in each.chains if chain.operators == (":=",)):
        alias, name = map(label_of, chain.sides)
        if name and name != alias and alias in defined - DISPUTED - AMBIVALENT and name in written:
            yield f"`{alias}` and `{name}` are one name in this model; give the new one another letter"


def misleading(question: Question, reading: Claim, named: bool) -> Iterator[str]:
    """Why this text gets no verdict."""
    context = reading.context
    parts = set(subterms(*reading.sides))
    yield from _as_typed(question, parts)
    yield from _of_other_books(question, context)
    yield from operators_as_factors(question, reading)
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
    used = assumed.union(subterms(*context.names, *context.laws.values()))
    for leaf in (t for t in context.laws if is_of_response and t not in (used if t.data == "e" else met)):
        yield rf"the law of `{leaf.data}` plays no part; put it in an equation for `y`, or write `\varepsilon` for it"
