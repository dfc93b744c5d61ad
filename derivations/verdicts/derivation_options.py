"""Whom a derivation is for: the level, and the results that they know."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, cast

from derivations.errors import InputError
from derivations.latex import read_claim, to_text
from derivations.terms import Context
from derivations.verdicts.judgement import judge

if TYPE_CHECKING:
    from derivations.explain import Audience, Derivation, Known
    from derivations.explain.audience import Level
    from derivations.latex import Claim

LEVELS = ("brief", "course", "full")


@dataclass(frozen=True)
class DerivationOptions:
    level: str = "course"
    known: tuple[Any, ...] = ()  # statements in LaTeX, or theorems
    matrices: bool = False

    @staticmethod
    def of(level: str | None, known: Sequence[Any] | Any, matrices: bool = False) -> DerivationOptions:
        if level is not None and level not in LEVELS:
            raise InputError(f"there is no level `{level}`; the levels are {', '.join(LEVELS)}")
        several = isinstance(known, Sequence) and not isinstance(known, str)
        return DerivationOptions(level or "course", tuple(known) if several else (known,), matrices)

    def check(self, model: str, given: Sequence[str]) -> list[Known]:
        """The known results as they read here. One that is not proved is an error."""
        return [known for result in self.known for known in _checked(result, model, tuple(given))]

    def reader(self, context: Context, model: str, given: Sequence[str]) -> Audience:
        from derivations.explain import Audience
        from derivations.library.known import known_in

        known = (*self.check(model, given), *known_in(context, model, given))
        return Audience(cast("Level", self.level), known, self.matrices)

    def derivations(self, claim: Claim, model: str, given: Sequence[str]) -> list[Derivation]:
        """A derivation for each step of a claim that the kernel proves."""
        from derivations.explain import explain

        reader = self.reader(claim.context, model, given)
        return list(filter(None, (explain(claim.context, relation, reader) for relation in claim.relations)))


def _checked(result: Any, model: str, given: tuple[str, ...]) -> Iterator[Known]:
    """A lecturer's own result. Every line must be proved, so one that is not cannot be cited."""
    from derivations.explain import Known
    from derivations.library import Theorem

    if not isinstance(result, str | Theorem):
        raise InputError(f"a known result is a statement in LaTeX or a theorem, not {type(result).__name__}")
    if isinstance(result, Theorem):
        text, name, title = result.claim, result.name, result.title
        given = tuple(dict.fromkeys((*given, *result.given)))
    else:
        text, name, title = result, "known", "known result"
    claim = read_claim(text, model, given)
    for relation in claim.relations:
        if (verdict := judge(claim.context, relation).verdict) != "proved":
            raise InputError(f"the known result {to_text(relation)} is {verdict} here, so it cannot be cited")
        yield Known(relation, name, title, claim.inferred)
