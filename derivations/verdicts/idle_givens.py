"""Givens that have no effect as they were read, and may be meant to have one by the custom of their letters."""

import re
from collections.abc import Iterator
from dataclasses import replace

from derivations.latex import Claim
from derivations.latex.parsed import Question
from derivations.latex.revisions import is_zero
from derivations.terms import subterms
from derivations.verdicts.undeclared_letters import letters_in, nodes_of

_CORRELATION = re.compile(r"\\rho(_.*)?|(\\[sS]igma|r)_\{(\w)(?!\3)\w\}")
_LINK = re.compile(r"^(?=.*\\(pi|mu|lambda)|.*p_i)(?=.*beta)(?=.*(log|ln|exp|e\^|Phi))[^y]*$")


def idle_givens(question: Question, reading: Claim, named: bool) -> Iterator[str]:
    context, parts, assumed = reading.context, reading.parts, reading.assumed
    built = set(subterms(*context.names, *context.laws.values()))
    met = parts | assumed | set(context.sources(*parts, *assumed))
    y = next((t for t in met if t.op == "random" and t.data == "y" and question.model), None)
    written = letters_in(nodes_of(question)) if y else set()
    for t in context.symbols if y else ():
        may_fit = not t.is_scalar and set(t.shape[0].names) & written <= {"n"}
        is_like_errors = may_fit and t in context.laws and is_zero(context.laws[t].args[0])
        is_error = t.data in ("e", "u") and t not in built and (is_like_errors if t.random else t in assumed)
        if is_error or (t in context.laws and t not in met):
            yield rf"`{t.data}` is not tied to the model; put it in an equation for `y`, or write `\varepsilon` for it"
    on_chance = (h for h in context.hypotheses if any(t.op == "random" for t in subterms(*h[1:])))
    tied = built.union(subterms(*(side for h in on_chance for side in h[1:])))
    if sum(t.op == "random" for t in parts) > 1:
        for t in (t for t in reading.inferred if t in assumed - tied and _CORRELATION.fullmatch(t.data)):
            yield rf"`{t.data}` is tied to nothing; write it as \operatorname{{Corr}} or \operatorname{{Cov}}"
    means = (n for n in nodes_of(replace(question, subject=None)) if n.kind == "call" and n.data[0] in ("mean", "cov"))
    for letters in (letters_in(n.args[: n.data[1]]) for n in means if y and not named):
        if letters & {"x", "X"} and letters & {"e", r"\varepsilon"}:
            yield "the regressors were taken as fixed; name the model, which is `random` or `sampled` if they are not"
    links = (each for each in question.given if _LINK.search(each.text))
    if y and not named and any(links):
        yield "`y` and its fit were taken as linear; name the model, or give the law of `y`"
