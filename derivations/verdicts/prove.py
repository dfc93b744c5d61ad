"""`prove`: from the text of a claim to its verdict."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from derivations.errors import InputError
from derivations.instances import satisfy
from derivations.latex import Misfit, ReadError, read_claim
from derivations.latex.alternatives import Alternative
from derivations.latex.model_choice import choose_model
from derivations.latex.reading import question
from derivations.verdicts.degeneracy import as_meant
from derivations.verdicts.derivation_options import DerivationOptions
from derivations.verdicts.judgement import Verdict, judge
from derivations.verdicts.loose_notation import is_general, of_any_response
from derivations.verdicts.misleading import misleading
from derivations.verdicts.result import Result as Result
from derivations.verdicts.rival_readings import rivals_to_a_proof
from derivations.verdicts.withholding import reasons_to_withhold

# A chain is as good as its worst step.
GRAVITY: tuple[Verdict, ...] = ("refuted", "unread", "undecided", "tested", "proved")
_HOLDS = ("proved", "tested")


def prove(
    claim: Any,
    model: str | None = None,
    given: Sequence[Any] | str = (),
    *,
    level: str | None = "course",
    known: Sequence[Any] | Any = (),
    matrices: bool = False,
) -> Result:
    """Prove a claim for all sizes, or refute it by an exact example. The claim and the givens are LaTeX or SymPy.

    With no model named, it is `linear` if the claim fits that, and otherwise the one that it fits.
    `level`, `known` and `matrices` shape the derivation, as for `derive`.

    >>> prove("SST = SSE + SSG", model="intercept").verdict
    'proved'
    >>> prove("SST = SSE + SSG", model="linear").verdict
    'refuted'
    """
    audience = DerivationOptions.of(level, known, matrices)
    claim, given = as_latex(claim, model or "linear", given)
    try:
        result = _as_meant(_as_written(claim, model, given), True) if model else _in_no_model(claim, given)
    except InputError:
        raise
    except Exception as error:  # a fault of ours costs this claim, and no other
        message = f"regproof failed on this claim ({type(error).__name__}: {error}); please report it"
        return Result(claim, model or "linear", given, "undecided", message)
    if result:
        audience.check(result.model, given)
        result = replace(result, audience=audience)
    if model or result.model == "linear":
        return result
    return replace(result, message=f"{result.message} (in the model `{result.model}`, since it does not fit `linear`)")


def _withheld(result: Result, why: str) -> Result:
    """A counterexample to the claim as it was read is still shown."""
    if result.verdict != "refuted":
        return Result(result.claim, result.model, result.given, "unread", why)
    steps = (replace(j, verdict="unread", message=why) if j.counterexample else j for j in result.judgements)
    return replace(result, verdict="unread", message=why, judgements=tuple(steps))


def _in_no_model(claim: str, given: tuple[str, ...]) -> Result:
    """What may be no claim on regression, as p² ≥ p, is also judged with nothing assumed."""
    result = _as_meant(_as_written(claim, choose_model(claim, given), given), False)
    try:
        asked = question(claim, "linear", given)
    except ReadError:
        return result
    lawless = of_any_response(asked) if result and result.model == "linear" else ()
    if lawless and _as_written(claim, "none", lawless + given).verdict not in _HOLDS:
        return _withheld(result, "it holds in the model `linear`, and may not for any `y`; name the model")
    if result.model != "linear" or not is_general(asked):
        return result
    bare = _as_written(claim, "none", given)
    is_withheld = result.verdict == "unread" and result.counterexample is not None
    if not result.reading or is_withheld or result.verdict == "undecided":
        return _as_meant(bare, False) if bare.reading or result.verdict == "refuted" else result
    are_settled = bare.reading and bare.verdict != "undecided" and result.verdict != "unread"
    if are_settled and (result.verdict == "refuted") == (bare.verdict in _HOLDS):
        holds, fails = ("none", "linear") if result.verdict == "refuted" else ("linear", "none")
        return _withheld(result, f"it holds in the model `{holds}`, but not in `{fails}`; name the one that is meant")
    return result


def _as_meant(result: Result, named: bool) -> Result:
    """The result, unless its author may have meant another claim."""
    if result.reading and result.verdict != "unread":
        asked = question(result.claim, result.model, result.given)
        for why in misleading(asked, result.reading, named):
            return _withheld(result, why)
        for rival in rivals_to_a_proof(result.reading, asked, result.model, named) if result.verdict in _HOLDS else ():
            other = _as_written(result.claim, result.model, rival.around(result.given), rival.taken(result.reading))
            if other.counterexample:
                return _withheld(result, f"it holds as it was read, but fails {rival}")
    for why in reasons_to_withhold(result, named, _as_written) if result.verdict == "refuted" else ():
        return _withheld(result, f"it fails as it was read, but {why}")
    return result


def _as_written(claim: str, model: str, given: tuple[str, ...], taken: frozenset[Alternative] = frozenset()) -> Result:
    try:
        reading = read_claim(claim, model, given, taken)
    except Misfit as misfit:
        if satisfy(misfit.context, misfit.clash) is not None:
            return Result(claim, model, given, "refuted", f"the shapes do not fit: {misfit}")
        return Result(claim, model, given, "undecided", f"the shapes fit only if the givens force them to: {misfit}")
    except ReadError as error:
        return Result(claim, model, given, "unread", str(error))
    judgements = tuple(as_meant(reading, judge(reading.context, relation)) for relation in reading.relations)
    worst = min(judgements, key=lambda j: GRAVITY.index(j.verdict))
    return Result(claim, model, given, worst.verdict, worst.message, reading, judgements)


def as_latex(subject: Any, model: str, given: Sequence[Any] | str) -> tuple[str, tuple[str, ...]]:
    """Write a claim or an expression, and its givens, as LaTeX. SymPy objects bring the declarations that they need."""
    items = [*given, subject] if isinstance(given, Sequence) and not isinstance(given, str) else [given, subject]
    texts: list[str] = []
    for item in items:
        if isinstance(item, bool):
            raise InputError("this was already True or False when it arrived; write it as LaTeX, or with sympy.Eq")
        if not isinstance(item, str):
            from derivations.latex.from_sympy import from_sympy

            item, declarations = from_sympy(item, model, texts)
            texts += [text for text in declarations if text not in texts]
        texts.append(item)
    return texts[-1], tuple(texts[:-1])
