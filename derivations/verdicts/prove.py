"""`prove`: from the text of a claim to its verdict."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from derivations.errors import InputError
from derivations.instances import Counterexample, satisfy
from derivations.latex import Claim, Misfit, ReadError, read_claim, to_latex
from derivations.latex.choice import choose_model
from derivations.verdicts import certificates, report
from derivations.verdicts.audience import Audience
from derivations.verdicts.habits import usual_meanings
from derivations.verdicts.intent import as_meant
from derivations.verdicts.judgement import Judgement, Verdict, judge

if TYPE_CHECKING:
    from derivations.explain import Derivation, Step
    from derivations.verdicts.repair import Fix

GRAVITY: tuple[Verdict, ...] = (
    "refuted",
    "unread",
    "undecided",
    "tested",
    "proved",
)  # a chain is as good as its worst step


@dataclass(frozen=True, repr=False)
class Result:
    """The verdict on a claim. Its derivation, repair and certificate are worked out when they are first asked for."""

    claim: str
    model: str
    given: tuple[str, ...]
    verdict: Verdict
    message: str
    reading: Claim | None = None
    judgements: tuple[Judgement, ...] = ()
    """One for each step of the chain."""
    audience: Audience = field(default_factory=Audience)

    @property
    def first_bad_step(self) -> int | None:
        """The number, from 1, of the first step that has the claim's verdict, unless that is "proved"."""
        bad = (k for k, j in enumerate(self.judgements, 1) if j.verdict == self.verdict != "proved")
        return next(bad, None)

    @property
    def counterexample(self) -> Counterexample | None:
        return next((j.counterexample for j in self.judgements if j.counterexample), None)

    @property
    def conditions(self) -> list[str]:
        """What the proof takes for granted because the claim writes an inverse, a root or a logarithm, in LaTeX."""
        return list(dict.fromkeys(to_latex(c) for j in self.judgements for c in j.conditions))

    @cached_property
    def derivations(self) -> list[Derivation]:
        """A textbook derivation of each step of a proved claim."""
        if self.reading is None or self.verdict != "proved":
            return []
        return self.audience.derivations(self.reading, self.model, self.given)

    @property
    def steps(self) -> list[Step]:
        return [step for derivation in self.derivations for step in derivation.steps]

    @cached_property
    def fix(self) -> Fix | None:
        """A nearby claim that is proved, if this one is refuted."""
        if self.verdict != "refuted":
            return None
        from derivations.verdicts.repair import repair

        with suppress(Exception):  # the verdict stands without its repair
            return repair(self.claim, self.model, self.given)
        return None

    @cached_property
    def certificate(self) -> dict[str, Any] | None:
        """The proof as JSON data, for `replay`."""
        proved = self.verdict == "proved"
        return certificates.make(self.claim, self.model, self.given, self.judgements) if proved else None

    def to_json(self) -> dict[str, Any]:
        return report.as_json(self)

    def to_text(self, explain: bool = False) -> str:
        return report.as_text(self, explain)

    def to_latex(self) -> str:
        return report.as_latex(self)

    def to_beamer(self) -> str:
        return "\n\n".join(d.to_beamer(self.conditions) for d in self.derivations) or report.as_latex(self)

    def to_markdown(self) -> str:
        return report.as_markdown(self)

    def __bool__(self) -> bool:
        """Only a proved claim is true, so that `assert prove(...)` tests something."""
        return self.verdict == "proved"

    def __repr__(self) -> str:
        return self.to_text()

    def _repr_markdown_(self) -> str:
        return self.to_markdown()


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
    audience = Audience.of(level, known, matrices)
    claim, given = as_latex(claim, model or "linear", given)
    try:
        chosen = model or choose_model(claim, given)
        result = _prove(claim, chosen, given)
    except InputError:
        raise
    except Exception as error:  # a fault of ours costs this claim, and no other
        message = f"regproof failed on this claim ({type(error).__name__}: {error}); please report it"
        return Result(claim, model or "linear", given, "undecided", message)
    if result:
        audience.check(chosen, given)
        result = replace(result, audience=audience)
    if model or chosen == "linear":
        return result
    return replace(result, message=f"{result.message} (in the model `{chosen}`, since it does not fit `linear`)")


def _prove(claim: str, model: str, given: tuple[str, ...]) -> Result:
    try:
        reading = read_claim(claim, model, given)
    except Misfit as misfit:
        if satisfy(misfit.context, misfit.clash) is not None:
            return Result(claim, model, given, "refuted", f"the shapes do not fit: {misfit}")
        return Result(claim, model, given, "undecided", f"the shapes fit only if the givens force them to: {misfit}")
    except ReadError as error:
        return Result(claim, model, given, "unread", str(error))
    judgements = tuple(as_meant(reading, judge(reading.context, relation)) for relation in reading.relations)
    worst = min(judgements, key=lambda j: GRAVITY.index(j.verdict))
    meanings = usual_meanings(reading) if worst.verdict == "refuted" and model != "none" else ()
    if usual := next((each for each in meanings if _prove(claim, model, (*given, *each))), None):
        message = f"it fails for arbitrary values, but holds given {', '.join(f'`{text}`' for text in usual)}"
        return Result(claim, model, given, "unread", f"{message}; add that if it is meant, or else declare the symbol")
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
