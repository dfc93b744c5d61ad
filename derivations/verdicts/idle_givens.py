"""Givens that have no effect as they were read, and may be meant to have one by the custom of their letters."""

import re
from collections.abc import Iterator
from dataclasses import replace

from derivations.latex import Claim, to_text
from derivations.latex.parsed import Question
from derivations.latex.revisions import is_zero, leaves_of
from derivations.latex.shape_conventions import letter_of
from derivations.terms import Context, subterms
from derivations.terms.operators import MOMENTS
from derivations.verdicts.degeneracy import can_fail
from derivations.verdicts.fixed_letters import FIXED_REGRESSORS
from derivations.verdicts.undeclared_letters import letters_in, nodes_of

_CORRELATION = re.compile(r"\\rho(_.*)?|(\\[sS]igma|r)_\{(\w)(?!\3)\w\}")
_OF_THE_LAW = frozenset({r"\sigma_", r"\mu_", r"\mu", r"\Sigma", r"\Omega", "V"})
_NOISE = ("y", r"\varepsilon")
_LINK = re.compile(r"^(?=.*\\(pi|mu|lambda)|.*p_i)(?=.*beta)(?=.*(log|ln|exp|e\^|Phi))[^y]*$")


def _met_by_parameters(context: Context) -> Iterator[str]:
    """A moment of each observation that did not replace the law could only be met by trivial weights."""
    spreads = {
        z: law.args[1]
        for z, law in context.laws.items()
        if letter_of(z.data) in _NOISE and "_" not in z.data and law.args[1:]
    }
    noise = {z for z, spread in spreads.items() if all(t.is_scalar for t in leaves_of(spread))}
    for h in (h for h in context.hypotheses if h.op == "="):
        for moment in (side for side in h[1:] if side.op in MOMENTS and side.args[0].depends & noise):
            operand = moment.args[0]
            is_unbiased = moment.op.startswith("mean") and operand.data != r"\varepsilon"
            is_of_each = operand.indices or not (operand.is_scalar or str(operand.shape[0]) == "p")
            without = replace(context, hypotheses=tuple(other for other in context.hypotheses if other is not h))
            if is_of_each and not is_unbiased and can_fail(without, h):
                yield f"the given on {to_text(moment)} did not replace the model's law; state that law, with \\sim"


def _unused(question: Question) -> Iterator[str]:
    """A letter that by custom is a mean or a variance of the model, and stands in one equation alone."""
    for each in question.given:
        for label in each.defined:
            key = re.sub(r"_.*", "_", label)
            others = (other for other in (*question.model, *question.own) if other is not each)
            is_used = any(other.uses.keys() & {key, key.replace("mu_", "mu")} for other in others)
            if (
                key in _OF_THE_LAW
                and not is_used
                and not each.uses.keys() & {"y", "y_", r"\varepsilon", r"\varepsilon_"}
            ):
                yield rf"`{label}` is not tied to the model; write the mean or the variance of `y` that is meant"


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
            yield FIXED_REGRESSORS
    if question.model and any(t.op == "random" for t in parts):
        yield from _met_by_parameters(context)
        yield from _unused(question)
    links = (each for each in question.given if _LINK.search(each.text))
    if y and not named and any(links):
        yield "`y` and its fit were taken as linear; name the model, or give the law of `y`"
