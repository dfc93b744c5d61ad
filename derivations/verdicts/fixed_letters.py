"""Letters in a moment that were taken as fixed, though the claim as a whole suggests that they vary."""

from collections.abc import Iterator

from derivations.latex import Claim
from derivations.latex.nodes import head_of
from derivations.latex.parsed import Question
from derivations.latex.shape_conventions import letter_of
from derivations.terms import Term, subterms
from derivations.terms.operators import MOMENTS
from derivations.terms.rewrite import outside
from derivations.verdicts.undeclared_letters import letters_in, nodes_of

FIXED_REGRESSORS = "the regressors were taken as fixed; name the model, which is `random` or `sampled` if they are not"
_CONSTANTS = frozenset(
    [*"abcdkmwxzABCRXZ", *(f"\\{name}" for name in ("alpha", "beta", "gamma", "delta", "lambda", "mu"))]
)


def _may_be_random(symbol: Term, question: Question, shifts: set[Term]) -> bool:
    """As an estimate b, a statistic t and a random effect αᵢ are, and any shift but one in a constant's letter."""
    letter = letter_of(symbol.data)
    terms = (arg for node in nodes_of(question) if node.kind == "add" for arg in node.args if arg.kind == "sub")
    is_effect = letter in (*"abABTUV", r"\alpha", r"\gamma") and letter in map(head_of, terms)
    is_estimate = letter == "t" or (letter == "b" and not symbol.is_scalar)
    return is_effect or is_estimate or (symbol in shifts and letter not in _CONSTANTS)


def taken_as_fixed(question: Question, reading: Claim, named: bool) -> Iterator[str]:
    context, parts, assumed = reading.context, reading.parts, reading.assumed
    for moment in (t for t in parts if t.op in MOMENTS and question.model and not named):
        letters = {t.data for t in subterms(moment) if t.op in ("sym", "random")}
        if letters in ({"X"}, {"x"}) and not moment.args[0].random:
            yield FIXED_REGRESSORS
        elif len(letters) < 2 and not (question.given or any(t.random for t in parts)):
            yield "nothing here was taken as random; give a law, or name the model"
    averaged = set(subterms(*(t for t in parts if t.op in MOMENTS)))
    shifts = set(subterms(*(arg for t in averaged if t.op in ("add", "cov") for arg in t.args if not arg.random)))
    parameters = set(subterms(*(context.laws[t] for t in averaged if t in context.laws)))
    averaged, shifts = averaged | parameters, shifts - parameters - assumed
    unaveraged = outside(lambda t: t.op in MOMENTS, *reading.sides)
    conditions = letters_in(c for n in nodes_of(question) if n.data == ("itself", 1) for c in n.args[1:])
    in_capitals = any(t.random and t.is_scalar and letter_of(t.data).isupper() for t in context.symbols)
    for t in (t for t in reading.inferred if t.op == "sym" and t in averaged):
        is_variable = in_capitals and t.is_scalar and t in parts and letter_of(t.data) in set("DMNRSTUV")
        is_latent = t.data in conditions and t not in parts  # the θ of X | θ ~ N(θ, 1), in a claim on Var(X)
        if is_variable or is_latent or (t not in unaveraged and _may_be_random(t, question, shifts)):
            yield rf"`{letter_of(t.data)}` was taken as fixed; give it a law, or declare it fixed with \in"
