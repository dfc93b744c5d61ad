"""The one rule for withholding a refutation.

It stands only if the notation is not loose, the claim also fails in each rival reading, and each of its letters is
accounted for. So a letter that nobody foresaw, or a rival that cannot be settled, only costs a verdict.
"""

from collections.abc import Callable, Iterator

from derivations.latex import Misfit, read_claim
from derivations.latex.reading import question
from derivations.verdicts.loose_notation import borrowed_letters, inexact, loose, of_another_book
from derivations.verdicts.result import Result
from derivations.verdicts.rival_readings import rivals
from derivations.verdicts.undeclared_letters import letters_of, unaccounted, undeclared

MAX_RIVALS = 40
_EVERYDAY = frozenset([*"npsxyXY", r"\sigma"])  # letters of the linear model that need not be meant as its own
_UNSAID = r"`{}` may have a meaning that no given states; define it, or declare it with \in"


def reasons_to_withhold(result: Result, named: bool, as_written: Callable[..., Result]) -> Iterator[str]:
    """Why this refutation may be of a claim that nobody meant. `named` says whether the author chose the model."""
    claim, model, given = result.claim, result.model, result.given
    asked = question(claim, model, given)
    yield from loose(asked)
    if not named and model != "none":
        for why in of_another_book(asked, fits=bool(result.reading)):
            yield f"{why}; name the model, or define the symbol"
        if borrowed_letters(asked) <= _EVERYDAY and (bare := as_written(claim, "none", given)).verdict == "refuted":
            yield from reasons_to_withhold(bare, named, as_written)
    try:
        reading = result.reading or read_claim(claim, model, given)
    except Misfit as misfit:
        sizes = {name for dim in misfit.clash for name in dim.names}
        found = undeclared(misfit.inferred, asked)
        yield from map(_UNSAID.format, unaccounted(found, misfit.context, asked, sizes, sizes))
        return
    # Independent draws have no σ, though their models declare one.
    spare = [t for t in reading.context.symbols if t.data == r"\sigma" and asked.model and reading.context.samples]
    found, unsettled = undeclared([*reading.inferred, *spare], asked, reading.sides), []
    others = list(rivals(reading, asked, found, model, named))
    if len(others) > MAX_RIVALS:
        yield r"too many of its letters are undeclared; declare them with \in"
    for rival in others:
        taken = reading.taken | {rival.meaning} if rival.meaning else frozenset()
        verdict = as_written(rival.claim or claim, rival.model or model, rival.around(given), taken).verdict
        if verdict in ("proved", "tested"):
            yield f"holds {rival}"
        elif verdict == "undecided" or (verdict == "unread" and rival.only_assumes):
            unsettled.append(f"may hold {rival}")
    steps = [
        [
            *inexact(claim, reading.context, step, named, not found),
            *map(_UNSAID.format, unaccounted(found, reading.context, asked, *map(letters_of, step[1:]))),
        ]
        for step in (j.relation for j in result.judgements if j.verdict == "refuted")
    ]
    if all(steps):  # one step that is beyond doubt refutes a chain
        yield from steps[0]
    yield from unsettled
