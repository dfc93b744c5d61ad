"""Vectors and matrices that the text marks as such, and that came out with another shape."""

import re
from collections.abc import Iterator

from derivations.latex import Claim
from derivations.latex.parsed import Question
from derivations.latex.shape_conventions import is_marked, is_small, label_of
from derivations.terms import ONE
from derivations.terms.rewrite import outside
from derivations.verdicts.undeclared_letters import nodes_of

_MARKS = re.compile(r"\\(underline|utilde|vec|mathbf|boldsymbol|bm)[ {]+[a-z](?![a-z])|softmax|\\otimes")
_DECLARE = r"declare it with \in"


def lost_shapes(question: Question, reading: Claim, named: bool) -> Iterator[str]:
    parts = outside(lambda t: t.op == "name" or (t.op == "entry" and not t.args[0].args), *reading.sides)
    last = (t.args[-1] for t in parts if t.op == "mul" and question.model and not named)
    if any(t.op == "transpose" and t.is_scalar and t.args[0].op != "mul" for t in last):  # as in an outer product
        yield f"what is transposed is a number in this model; name the model, or {_DECLARE}"
    text = question.subject.text if question.subject else ""
    has_arrays = any(not t.is_scalar for t in parts) and "softmax" not in text
    has_arrays |= any(not t.is_scalar for t in reading.inferred) and "softmax" in text
    if reading.inferred and _MARKS.search(text) and not has_arrays:
        yield f"what is written as a vector was taken for a number; {_DECLARE}"
    kinds = {node.kind for node in nodes_of(question)}
    marked = {label_of(node) for node in nodes_of(question) if is_marked(node) and "transpose" not in kinds}
    for t in reading.inferred:
        is_vector = "times" in kinds or t.data in marked
        if is_vector and is_small(t.data) and ONE not in t.shape and f"{t.data}_" not in question.uses:
            yield f"`{t.data}` was taken for a matrix, and its product for no dot product; {_DECLARE}"
        if t.data == r"\Sigma" and t.shape[1] == ONE != t.shape[0] and r"\Sigma_" in question.uses:
            yield rf"`\Sigma` with an index was taken for a number; {_DECLARE}"
