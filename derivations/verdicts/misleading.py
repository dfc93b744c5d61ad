"""Readings under which not even a proof would be one of what was meant."""

from collections.abc import Iterator
from dataclasses import replace

from derivations.latex import Claim
from derivations.latex.nodes import head_of
from derivations.latex.parsed import Question
from derivations.latex.shape_conventions import label_of
from derivations.latex.trees import walk
from derivations.models import AMBIVALENT, DISPUTED
from derivations.terms import subterms
from derivations.verdicts.fixed_letters import taken_as_fixed
from derivations.verdicts.idle_givens import idle_givens
from derivations.verdicts.lost_shapes import lost_shapes
from derivations.verdicts.operator_letters import operators_as_factors
from derivations.verdicts.second_spellings import ambiguous
from derivations.verdicts.undeclared_letters import defined_labels, letters_in, nodes_of


def _of_other_books(question: Question, reading: Claim) -> Iterator[str]:
    """Some count the coefficients from 1; and an author who defines s² and writes S² too means two things."""
    context, written = reading.context, set(map(label_of, nodes_of(question)))
    if any(t.data == r"\beta_0" for t in context.names) and written & {r"\beta_0", r"\beta_2"} == {r"\beta_2"}:
        yield r"in this model the intercept is `\beta_0`, and `\beta_1` is the slope"
    defined, claimed = defined_labels(question), set(map(label_of, nodes_of(replace(question, given=()))))
    if "SSR" in defined and "SSE" in written - defined and any(t.data == "SSR" for t in context.written):
        new = next(t for t in context.written if t.data == "SSR")
        if not any(t.data in (r"\bar y", "SST") for t in subterms(new)):
            yield "where `SSR` is the residual sum, `SSE` may be the explained one; define it too"
    for chain in (chain for each in question.model for chain in each.chains if chain.operators == (":=",)):
        alias, name = map(label_of, chain.sides)
        is_new = alias in defined - DISPUTED - AMBIVALENT and name in written
        are_compared = name in defined and {alias, name} <= claimed - (defined & {alias})
        is_root = alias == "s^2" and "S" in defined and "s" in written - defined and alias not in defined
        if name and name != alias and (is_new or are_compared or is_root):
            yield f"`{alias}` and `{name}` are one name in this model; give the new one another letter"


def _with_another_predictor(question: Question, reading: Claim) -> Iterator[str]:
    """After y = β₀ + β₁ log x + ε, the line is fitted to log x by the author, and to x by the model."""
    context, defined = reading.context, defined_labels(question)
    is_fitted = any(t.data == r"\hat\beta" and t not in context.written for t in reading.parts)
    if not is_fitted or defined & {r"\hat\beta_1"} or all(t.data != r"\bar x" for t in context.names):
        return
    equations = (chain for each in question.given for chain in each.chains if head_of(chain.sides[0]) in ("y", "Y"))
    for term in (node for chain in equations for node in walk(chain.sides[-1]) if node.kind in ("product", "frac")):
        others = [arg for arg in term.args if label_of(arg) != r"\beta_1"]
        is_plain = len(others) == 1 and others[0].kind == "sub" and term.kind == "product"
        if len(others) < len(term.args) and letters_in(others) & {"x", "X"} and not is_plain:
            yield "the line was fitted to x itself; call the new predictor x, or define the estimates"


def misleading(question: Question, reading: Claim, named: bool) -> Iterator[str]:
    """Why this text gets no verdict."""
    yield from ambiguous(question, reading.parts)
    yield from _of_other_books(question, reading)
    yield from _with_another_predictor(question, reading)
    yield from lost_shapes(question, reading, named)
    yield from operators_as_factors(question, reading)
    yield from taken_as_fixed(question, reading, named)
    yield from idle_givens(question, reading, named)
