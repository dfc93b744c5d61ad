"""Readings under which not even a proof would be one of what was meant."""

from collections.abc import Iterator
from dataclasses import replace

from derivations.latex import Claim
from derivations.latex.alternatives import Alternative
from derivations.latex.parsed import Question
from derivations.latex.shape_conventions import is_small, label_of
from derivations.models import AMBIVALENT, DISPUTED
from derivations.terms import ONE, subterms
from derivations.terms.rewrite import outside
from derivations.verdicts.fixed_letters import taken_as_fixed
from derivations.verdicts.idle_givens import idle_givens
from derivations.verdicts.operator_letters import operators_as_factors
from derivations.verdicts.second_spellings import ambiguous
from derivations.verdicts.undeclared_letters import nodes_of

_DEFINING = (("=",), (":=",))


def _of_other_books(question: Question, reading: Claim) -> Iterator[str]:
    """Some count the coefficients from 1; and an author who defines s² and writes S² too means two things."""
    context, written = reading.context, set(map(label_of, nodes_of(question)))
    assumed = set(map(label_of, nodes_of(replace(question, subject=None))))
    if Alternative.COLUMN in reading.alternatives and "x_j" in assumed and "x_i" not in written:
        yield r"`x_j` was taken for a row of X; write x_i for that, and X_{\cdot j} for a column"
    if any(t.data == r"\beta_0" for t in context.names) and written & {r"\beta_0", r"\beta_2"} == {r"\beta_2"}:
        yield r"in this model the intercept is `\beta_0`, and `\beta_1` is the slope"
    defined = {label_of(c.sides[0]) for each in question.given for c in each.chains if c.operators in _DEFINING}
    if "SSR" in defined and "SSE" in written - defined and any(t.data == "SSR" for t in context.written):
        new = next(t for t in context.written if t.data == "SSR")
        if not any(t.data in (r"\bar y", "SST") for t in subterms(new)):
            yield "where `SSR` is the residual sum, `SSE` may be the explained one; define it too"
    for chain in (chain for each in question.model for chain in each.chains if chain.operators == (":=",)):
        alias, name = map(label_of, chain.sides)
        if name and name != alias and alias in defined - DISPUTED - AMBIVALENT and name in written:
            yield f"`{alias}` and `{name}` are one name in this model; give the new one another letter"


def _shrunk_by_model(question: Question, reading: Claim) -> Iterator[str]:
    """An outer product shows that its factors are columns, though a model that nobody named has them as numbers."""
    parts = outside(lambda t: t.op == "name", *reading.sides) if question.model else set()
    last = (t.args[-1] for t in parts if t.op == "mul")
    if any(t.op == "transpose" and t.is_scalar and t.args[0].op != "mul" for t in last):
        yield r"what is transposed is a number in this model; name the model, or declare the columns with \in"


def _bold_non_columns(question: Question, reading: Claim) -> Iterator[str]:
    """A dot between such letters is a dot product, unless they came out as matrices or numbers."""
    nodes = list(nodes_of(question))
    marked = (node.data for node in nodes if node.kind == "symbol")
    columns = {label for label, is_bold in marked if (is_bold and is_small(label)) or label.startswith(r"\vec")}
    for t in reading.inferred if any(node.kind == "times" for node in nodes) else ():
        if t.data in columns and f"{t.data}_" not in question.uses and t.shape.count(ONE) != 1:
            yield rf"`{t.data}` is written as a column, and was not taken for one; declare it with \in"


def misleading(question: Question, reading: Claim, named: bool) -> Iterator[str]:
    """Why this text gets no verdict."""
    yield from ambiguous(question, set(subterms(*reading.sides)))
    yield from _of_other_books(question, reading)
    yield from () if named else _shrunk_by_model(question, reading)
    yield from _bold_non_columns(question, reading)
    yield from operators_as_factors(question, reading)
    yield from taken_as_fixed(question, reading, named)
    yield from idle_givens(question, reading, named)
