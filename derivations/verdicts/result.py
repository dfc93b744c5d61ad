"""The verdict on a claim, and its forms as text, LaTeX, Markdown and JSON."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from textwrap import indent
from typing import TYPE_CHECKING, Any

from derivations.instances import Counterexample
from derivations.latex import Claim, to_latex, to_text
from derivations.terms import Relation, Term
from derivations.terms.dims import describe
from derivations.verdicts import certificates
from derivations.verdicts.derivation_options import DerivationOptions
from derivations.verdicts.judgement import Judgement, Verdict

if TYPE_CHECKING:
    from derivations.explain import Derivation, Step
    from derivations.verdicts.repair import Fix

Write = Callable[[Term | Relation], str]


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
    audience: DerivationOptions = field(default_factory=DerivationOptions)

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
        with suppress(Exception):  # the verdict stands without its derivation
            return self.audience.derivations(self.reading, self.model, self.given)
        return []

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
        return as_json(self)

    def to_text(self, explain: bool = False) -> str:
        return as_text(self, explain)

    def to_latex(self) -> str:
        return as_latex(self)

    def to_beamer(self) -> str:
        return "\n\n".join(d.to_beamer(self.conditions) for d in self.derivations) or as_latex(self)

    def to_markdown(self) -> str:
        return as_markdown(self)

    def __bool__(self) -> bool:
        """Only a proved claim is true, so that `assert prove(...)` tests something."""
        return self.verdict == "proved"

    def __repr__(self) -> str:
        return self.to_text()

    def _repr_markdown_(self) -> str:
        return self.to_markdown()


def _headline(result: Result) -> str:
    count = len(result.judgements)
    if count > 1 and result.first_bad_step:
        return f"step {result.first_bad_step} of {count}: {result.message}"
    return f"all {count} steps hold for all sizes" if count > 1 else result.message


def _shapes(result: Result, write: Write) -> list[str]:
    inferred = result.reading.inferred if result.reading else ()
    return [f"{write(t)} is {'a scalar' if t.is_scalar else describe(t.shape)}" for t in inferred]


def _notes(result: Result, write: Write) -> Iterator[tuple[str, str]]:
    yield "model", result.model
    if shapes := _shapes(result, write):
        yield "taking", ", ".join(shapes)
    if conditions := dict.fromkeys(write(c) for j in result.judgements for c in j.conditions):
        yield "provided", ", ".join(conditions)


def _repair(result: Result, write: Callable[[str], str]) -> str | None:
    fix = result.fix
    if fix is None:
        return None
    added = [write(text) for text in fix.given if text not in result.given]
    where = [f"in the model `{fix.model}`"] * (fix.model != result.model) + [f"given {', '.join(added)}"] * bool(added)
    return " ".join([write(fix.claim), "is proved", *where])


def as_text(result: Result, explain: bool) -> str:
    lines = [f"{result.verdict}: {_headline(result)}"]
    chain = len(result.judgements) > 1
    rows = [
        (f"step {k}", f"{j.verdict:9} {to_text(j.relation)}") if chain else ("read as", to_text(j.relation))
        for k, j in enumerate(result.judgements, 1)
    ]
    rows += _notes(result, to_text) if result.reading else []
    if result.counterexample:
        rows += [("" if k else "instance", line) for k, line in enumerate(result.counterexample.lines())]
    if repair := _repair(result, str):
        rows.append(("repair", repair))
    lines += [f"  {label + ':' if label else '':10}{text}" for label, text in rows]
    for derivation in result.derivations if explain else ():
        lines += ["", indent(derivation.to_text(), "  ")]
    return "\n".join(lines)


def with_conditions(body: str, conditions: Sequence[str]) -> str:
    """Follow a derivation, in LaTeX or Markdown, with what it takes for granted."""
    return f"{body}\n\nThis holds provided {', '.join(f'${c}$' for c in conditions)}." if conditions else body


def as_latex(result: Result) -> str:
    """The verdict as a comment, and then the derivation if there is one."""
    verdict = "\n".join(f"% {line}" for line in as_text(result, explain=False).splitlines())
    body = "\n\n".join(derivation.to_latex() for derivation in result.derivations)
    return f"{verdict}\n{with_conditions(body, result.conditions)}" if body else verdict


def as_markdown(result: Result) -> str:
    if result.reading is None:
        return f"**{result.verdict}**\n\n{indent(result.message, '    ')}"
    blocks = [f"**{result.verdict}**: {_headline(result)}"]
    blocks += [d.to_markdown() for d in result.derivations] or [
        f"$${to_latex(j.relation)}$$" for j in result.judgements
    ]
    blocks.append("; ".join(f"{label} {text}" for label, text in _notes(result, lambda t: f"${to_latex(t)}$")))
    if result.counterexample:
        blocks.append(indent("\n".join(result.counterexample.lines()), "    "))
    if repair := _repair(result, lambda text: f"${text}$"):
        blocks.append(f"Repair: {repair}")
    return "\n\n".join(blocks)


def as_json(result: Result) -> dict[str, Any]:
    chain = [{"latex": to_latex(j.relation), "verdict": j.verdict, "reason": j.message} for j in result.judgements]
    fix = result.fix
    return {
        "verdict": result.verdict,
        "message": _headline(result),
        "claim": result.claim,
        "model": result.model,
        "given": list(result.given),
        "chain": chain,
        "first_bad_step": result.first_bad_step,
        "shapes": _shapes(result, to_latex),
        "conditions": result.conditions,
        "steps": [step.to_json() for step in result.steps] or chain,
        "counterexample": result.counterexample.to_json() if result.counterexample else None,
        "fix": {"claim": fix.claim, "model": fix.model, "given": list(fix.given)} if fix else None,
    }
