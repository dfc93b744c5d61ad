"""From the outcomes of steps to findings: where to point, and one finding for one mistake."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import NamedTuple

from derivations.documents.context.page import Page, Step
from derivations.documents.findings import Excerpt, Finding
from derivations.documents.formats.scanner import Piece
from derivations.documents.formats.source import Span
from derivations.documents.judging.notation import as_written, tidy
from derivations.documents.judging.outcome import Outcome
from derivations.documents.judging.steps import judge_step
from derivations.latex import Claim

MAX_LINES = 25  # between the two sides of a step; beyond it, the finding covers the side at fault


class Judged(NamedTuple):
    finding: Finding
    fault: str | None
    rests_on: tuple[int, ...]  # the steps whose word the reading takes


def judged(page: Page, step: Step, proofs: bool) -> Judged:
    try:
        return _judged(step, judge_step(page, step), proofs)
    except Exception as error:  # whatever goes wrong costs this step only
        message = f"regproof failed on this step ({type(error).__name__}): please report it"
        return _judged(step, Outcome("undecided", message), proofs)


def _judged(step: Step, outcome: Outcome, proofs: bool) -> Judged:
    finding, reading = _finding(step, outcome), outcome.reading
    if proofs and reading and isinstance(reading.parsed, Claim) and outcome.verdict == "proved":
        from derivations.documents.report import proof

        finding.proof = proof(reading.parsed)
    sources = [meaning.step.number for meaning in reading.meanings.values() if meaning.step] if reading else []
    return Judged(finding, outcome.fault, tuple(sources))


def _excerpt(span: Span) -> tuple[Excerpt, ...]:
    (first, column), (last, end) = span.source.place(span.start), span.source.place(span.end)
    lines = []
    for number in range(first, min(last, first + 5) + 1):
        text = span.source.line(number)
        start = column - 1 if number == first else len(text) - len(text.lstrip())
        stop = end - 1 if number == last else len(text.rstrip())
        lines += [Excerpt(number, text, start, stop)] * (stop > start or number == first)
    return tuple(lines)


def _placed(span: Span, marked: Span, verdict: str, claim: str, message: str) -> Finding:
    (line, column), source = span.source.place(span.start), span.source
    end_line = source.place(max(span.start, span.end - 1))[0]
    return Finding(source.file, source.cell, line, end_line, column, verdict, claim, message, excerpt=_excerpt(marked))


def _finding(step: Step, outcome: Outcome) -> Finding:
    left, right = step.left.span, step.right.span
    marked = left if outcome.fault == "left" else right
    is_together = left.source is right.source and 0 <= right._replace(start=right.end).line - left.line <= MAX_LINES
    whole = left._replace(end=max(left.end, right.end)) if is_together else marked
    marked = whole if not outcome.fault and left.line == right.line else marked
    claim = f"{as_written(step.left)} {step.op} {as_written(step.right)}".strip()
    finding = _placed(whole, marked, outcome.verdict, claim, re.sub(r"\s+", " ", outcome.message))
    finding.code, finding.fix, finding.help, finding.conditions = (
        outcome.code,
        outcome.fix,
        outcome.help,
        outcome.conditions,
    )
    finding.typeset = f"{step.left.latex} {step.op} {step.right.latex}"
    if outcome.reading:
        finding.read_as, finding.model = tidy(outcome.reading.claim), outcome.reading.model
        finding.given = tuple(map(tidy, outcome.reading.givens))
    if outcome.counterexample:
        finding.counterexample, finding.example = (
            outcome.counterexample.to_json(),
            tuple(outcome.counterexample.lines()),
        )
    return finding


def problem(piece: Piece) -> Finding:
    return _placed(piece.span, piece.span, "unread", " ".join(piece.span.text[:200].split()), piece.text)


def misled(results: list[Judged]) -> tuple[list[int], frozenset[int]]:
    """Return the steps whose reading rests on a mistake, and the mistakes."""
    mistakes = frozenset(k for k, result in enumerate(results) if result.finding.verdict == "refuted")
    return [k for k, result in enumerate(results) if not mistakes.isdisjoint(result.rests_on)], mistakes


def _withdraw(finding: Finding, verdict: str, message: str) -> None:
    finding.verdict, finding.message = verdict, message
    finding.code = finding.counterexample = finding.fix = finding.help = None
    finding.example, finding.proof = (), ""


def settle(page: Page, results: list[Judged], ignored: Collection[str]) -> list[Finding]:
    """Report each mistake once, and call nothing proved that rests on one.

    A wrong expression in a chain spoils the step into it and the step out of it.
    """
    mistakes: dict[int, Finding] = {}  # by step: the mistake that it is, or that it carries on
    for step, (finding, fault, rests_on) in zip(page.steps, results, strict=True):
        cause = next((mistakes[number] for number in rests_on if number in mistakes), None)
        before = step.number - 1
        is_after = step.k and page.steps[before].chain is step.chain and results[before].finding.verdict == "refuted"
        is_own = fault == "right" and finding.fix and finding.code != "shape-mismatch"
        if is_after and results[before].fault != "left" and not is_own and finding.verdict in ("refuted", "undecided"):
            cause = mistakes[before]
        if finding.verdict == "refuted":
            mistakes[step.number] = cause or finding
        if cause and finding.verdict not in ("assumed", "unread"):
            where = f"cell {cause.cell}, " * bool(cause.cell) + f"line {cause.excerpt[0].number}"
            _withdraw(finding, "undecided", f"it involves the mistake at {where}")
    for finding, _, _ in results:
        if finding.code in ignored:
            _withdraw(finding, "assumed", f"the settings silence {finding.code}")
    return [result.finding for result in results]
