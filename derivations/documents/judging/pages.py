"""Judging the steps of a page in order, so that each knows which of the earlier ones still stand."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from typing import Any

from derivations.documents.context.directives import Directives, Given, read_given
from derivations.documents.context.facts import Facts
from derivations.documents.context.page import Link, Page
from derivations.documents.context.passage import Passage
from derivations.documents.context.surroundings import History
from derivations.documents.findings import Excerpt, Finding
from derivations.documents.formats.macros import Macros
from derivations.documents.formats.source import Piece, Span
from derivations.documents.judging import wording
from derivations.documents.judging.memory import remembered
from derivations.documents.judging.verdicts import Judge, Outcome
from derivations.errors import InputError
from derivations.latex import plain, to_latex
from derivations.latex.tex import scan
from derivations.models import find_model
from derivations.terms import Relation

MAX_RELATIONS = 100_000  # in one document
MAX_LINES = 25  # between the two sides of a step; beyond it, the finding covers the side at fault


def judge(
    pieces: Iterable[Piece],
    macros: Macros,
    *,
    model: str | None = None,
    given: Sequence[str] = (),
    ignore: Collection[str] = (),
    cache: dict[Hashable, Any] | None = None,
    tick: Callable[[int, int], None] | None = None,
) -> list[Finding]:
    """A finding for each step and each problem of one document, in order. `tick` is told of the progress."""
    if model is not None:
        find_model(model)
    page = Page(pieces, Directives(model, tuple(_given(text, macros) for text in given)))
    if len(page.steps) > MAX_RELATIONS:
        raise InputError(
            f"{page.statements[0].spans[0].source.file} has more than the limit of {MAX_RELATIONS:,} relations"
        )
    facts, history = Facts(page), History()
    outcomes: list[Outcome] = []
    for step in page.steps:
        if tick:
            tick(step.number, len(page.steps))
        outcome = _outcome(Passage(page, facts, step, history), outcomes, cache)
        if outcome.code in ignore:
            outcome = Outcome("assumed", f"the settings silence {outcome.code}", "premise")
        outcomes.append(outcome)
        history.standing[step.number] = outcome.standing
        history.uses |= {page.steps[number].statement: step.statement for number in _grounds(outcome)}
    placed = [(2 * step.number + 1, _finding(step, outcomes[step.number])) for step in page.steps]
    placed += [(2 * number, _problem(piece)) for number, piece in page.problems]
    return [finding for _, finding in sorted(placed, key=lambda pair: pair[0])]


def _given(text: str, macros: Macros) -> Given:
    try:
        return read_given(macros.expand(plain.tex_tokens(text) if plain.is_plain(text) else scan(text)))
    except ValueError as error:
        raise InputError(f"`{text}`: {error}") from error


def _grounds(outcome: Outcome) -> set[int]:
    """The steps on which a proof rests."""
    facts = outcome.reading.facts if outcome.reading and outcome.verdict == "proved" else ()
    return {step for fact in facts for step in fact.steps}


def _outcome(passage: Passage, earlier: list[Outcome], cache: dict[Hashable, Any] | None) -> Outcome:
    step = passage.step
    try:
        outcome = remembered(passage, cache, lambda seen: Judge(seen).outcome())
    except Exception as error:  # whatever goes wrong costs this step only
        return Outcome("undecided", f"regproof failed on this step ({type(error).__name__}): please report it")
    users = {k for k in range(max(0, step.number - 14), step.number) if step.number in _grounds(earlier[k])}
    if (
        users
        and not outcome.is_mistake
        and not (users.isdisjoint(_grounds(outcome)) if outcome.verdict == "proved" else step.k)
    ):
        return Outcome("assumed", "an earlier step takes it as a premise", "premise")
    before = earlier[-1] if step.k else None
    is_after = before and before.is_mistake and before.fault != 1 and outcome.verdict not in ("proved", "assumed")
    if is_after:
        return Outcome("undecided", f"it involves the mistake at {step.statement.spans[step.k]}")
    return outcome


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


def _problem(piece: Piece) -> Finding:
    return _placed(piece.span, piece.span, "unread", " ".join(piece.span.text[:200].split()), piece.text)


def _finding(step: Link, outcome: Outcome) -> Finding:
    left, right = step.statement.spans[step.k : step.k + 2]
    marked = left if outcome.fault == 1 else right
    is_together = left.source is right.source and 0 <= right._replace(start=right.end).line - left.line <= MAX_LINES
    whole = left._replace(end=max(left.end, right.end)) if is_together else marked
    marked = whole if not outcome.fault and left.line == right.line else marked
    op = wording.OPERATORS.get(step.op, step.op)
    claim = wording.as_written(left.text, step.op, right.text)
    is_ill_formed = outcome.code == "shape-mismatch" and outcome.repair and outcome.fault == 2  # so the left is sound
    finding = _placed(marked if is_ill_formed else whole, marked, outcome.verdict, claim, outcome.message)
    finding.typeset = f"{step.left!r} {op} {step.right!r}"
    finding.extent = whole.start, whole.end
    if outcome.is_mistake:
        finding.code, finding.severity = outcome.code, "error" if outcome.verdict == "refuted" else "warning"
    try:
        finding.message = wording.message(outcome, step)
        finding.conditions = tuple(
            to_latex(condition) for condition in outcome.conditions if isinstance(condition, Relation)
        )
        wording.describe(finding, outcome, step)
    except Exception as error:  # the verdict stands without its details
        finding.help = f"regproof failed to explain this ({type(error).__name__}): please report it"
    return finding
