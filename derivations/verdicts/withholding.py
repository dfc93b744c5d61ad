"""The one rule for withholding a refutation: the burden of proof is on it.

A step that fails is refuted only if its notation is not loose, each of its letters is accounted for, and it also fails
in each rival reading. Unless the model is named and the letters are declared, there must be evidence of a slip too.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from derivations.latex import Claim, Misfit, ReadError, read_claim
from derivations.latex.parsed import Question
from derivations.latex.reading import question
from derivations.repairs.confusions import confused_terms
from derivations.repairs.slips import places
from derivations.terms import Relation, build
from derivations.verdicts.loose_notation import (
    borrowed_letters,
    by_convention,
    is_self_contained,
    loose,
    of_another_book,
    rounded,
)
from derivations.verdicts.result import Result
from derivations.verdicts.rival_readings import Rival, rivals
from derivations.verdicts.second_spellings import MISFITTING, found_in
from derivations.verdicts.slip_evidence import almost_surely, doubts, holds
from derivations.verdicts.undeclared_letters import letters_of, unaccounted, undeclared

MAX_RIVALS = 60
_EVERYDAY = frozenset([*"npsxyXY", r"\sigma"])  # letters of the linear model that need not be meant as its own
_UNSAID = r"`{}` may have a meaning that no given states; define it, or declare it with \in"


def _turned(claim: str) -> str:
    """With X and its transpose exchanged."""
    return re.sub(r"X('|\^\{?(T|\\top)\}?)?", lambda found: "X " if found[1] else "X^T ", claim)


def reasons_to_withhold(result: Result, named: bool, as_written: Callable[..., Result]) -> Iterator[str]:
    """Why this refutation may be of a claim that nobody meant. `named` says whether the author chose the model."""
    claim, model, given = result.claim, result.model, result.given
    asked = question(claim, model, given)
    named = named or is_self_contained(asked)
    yield from loose(asked)
    is_regression = model != "none" and not borrowed_letters(asked) <= _EVERYDAY - {"X"}
    yield from () if named else by_convention(asked, model)
    if not named and model != "none":
        for why in of_another_book(asked, fits=bool(result.reading)):
            yield f"{why}; name the model, or define the symbol"
        if borrowed_letters(asked) <= _EVERYDAY and (bare := as_written(claim, "none", given)).verdict == "refuted":
            yield from reasons_to_withhold(bare, named, as_written)
    try:
        reading = result.reading or read_claim(claim, model, given)
    except Misfit as misfit:
        yield from found_in(asked, MISFITTING)
        if not named and as_written(turned := _turned(claim), model, given).verdict == "proved":
            yield f"holds as `{turned}`; here each observation is a row of X"
        sizes = {name for dim in misfit.clash for name in dim.names}
        found = undeclared(misfit.inferred, asked)
        yield from map(_UNSAID.format, unaccounted(found, misfit.context, asked, is_regression, sizes, sizes))
        return
    failed = (k for k, judged in enumerate(result.judgements) if judged.verdict == "refuted")
    reasons = []
    for k in failed:
        reasons.append(next(_of_step(result, reading, k, asked, named, is_regression), None))
        if reasons[-1] is None:  # one step that is beyond doubt refutes a chain
            return
    yield from filter(None, reasons)


def _of_step(
    result: Result, reading: Claim, k: int, asked: Question, named: bool, is_regression: bool
) -> Iterator[str]:
    context, step = reading.context, reading.relations[k]
    # Independent draws have no σ, though their models declare one.
    spare = [t for t in context.symbols if t.data == r"\sigma" and asked.model and context.samples]
    found = undeclared([*reading.inferred, *spare], asked)
    others = list(rivals(reading, asked, found, result.model, named))
    if len(others) > MAX_RIVALS:
        yield r"too many of its letters are undeclared; declare them with \in"
    unsettled = []
    for rival in others:
        is_true = _holds_as(rival, result, reading, k)
        if is_true:
            yield f"holds {rival}"
        unsettled += [f"may hold {rival}"] * (is_true is None)
    yield from almost_surely(context, step)
    yield from rounded(result.claim, context, step)
    yield from map(_UNSAID.format, unaccounted(found, context, asked, is_regression, *map(letters_of, step[1:])))
    is_explicit = all(letter.is_given for letter in found if letter.symbol not in spare)
    if step.left.indices != step.right.indices and not is_explicit:
        yield "an index stands on one side only; if it is summed over, write the sum"
    is_revised = is_regression and not borrowed_letters(replace(asked, subject=None)) <= _EVERYDAY - {"y"}
    if named or not is_explicit:
        yield from unsettled
    if is_explicit and (named or is_revised):  # to revise a model in a given is to choose it
        return
    is_default = step.op == "=" and not found and result.model == "linear"
    if is_default and _holds_as(Rival(model="intercept"), result, reading, k):
        return  # that the default has no intercept is evidence enough, since the repair says so
    advice = "name the model and declare the letters, to have it judged as written"
    confused = confused_terms(context, result.model, result.given) if is_explicit else []
    yield from (f"{why}; {advice}" for why in doubts(context, step, confused))


def _holds_as(rival: Rival, result: Result, reading: Claim, k: int) -> bool | None:
    """Whether step k holds in this reading; None if that cannot be settled. Nobody answers with a part that is 0."""
    taken = rival.taken(reading)
    try:
        other = read_claim(rival.claim or result.claim, rival.model or result.model, rival.around(result.given), taken)
    except ReadError as error:
        return None if rival.only_assumes and not isinstance(error, Misfit) else False
    step = other.relations[k]
    if (is_true := holds(other.context, step)) and step.op == "=" and not rival.meaning:
        written = [t for t, _, parent in places(step.right) if parent in ("add", "mul") or (rival.claim and not parent)]
        terms = (t for t in written if t.op not in ("num", "zero"))
        return not any(holds(other.context, Relation("=", t, build.zero(*t.shape))) for t in terms)
    return is_true
