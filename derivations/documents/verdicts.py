"""Gives a verdict to each step of one document."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from derivations.documents.context.directives import Directives, read_given
from derivations.documents.context.learning import read_page
from derivations.documents.findings import Finding
from derivations.documents.formats.macros import Macros
from derivations.documents.formats.source import Piece, tokenize
from derivations.documents.judging.blame import judged, misled, problem, settle
from derivations.errors import InputError
from derivations.latex.tex import TexToken

MAX_RELATIONS = 100_000  # in one document
Progress = Callable[[int, int], None]


def _given(statement: str, macros: Macros) -> str:
    try:
        return read_given(macros.expand(tokenize(statement)))
    except ValueError as error:
        raise InputError(f"`{statement}`: {error}") from error


def _numbers_joined(piece: Piece) -> Piece:
    tokens: list[TexToken] = []
    for token in piece.tokens:
        if token.text.isdigit() and tokens and tokens[-1].text[0].isdigit():
            tokens[-1] = TexToken(tokens[-1].text + token.text, tokens[-1].start, token.end)
        elif token.text.isdigit() and len(tokens) > 1 and tokens[-1].text == "." and tokens[-2].text.isdigit():
            tokens[-2:] = [TexToken(f"{tokens[-2].text}.{token.text}", tokens[-2].start, token.end)]
        else:
            tokens.append(token)
    return piece._replace(tokens=tuple(tokens))


def judge(
    pieces: Sequence[Piece],
    macros: Macros,
    *,
    model: str | None,
    given: Sequence[str],
    ignore: Sequence[str],
    proofs: bool = False,
    cache: dict | None = None,
    tick: Progress | None = None,
) -> list[Finding]:
    """Judge every step, and then once more those that took the word of a step that proved to be a mistake."""
    givens = tuple(_given(statement, macros) for statement in given)
    page = read_page(map(_numbers_joined, pieces), Directives(model, givens), macros)
    if len(page.steps) > MAX_RELATIONS:
        raise InputError(f"{pieces[0].span.source.file} has more than the limit of {MAX_RELATIONS:,} relations")
    steps = []
    for step in page.steps:
        if tick:
            tick(step.number, len(page.steps))
        steps.append(judged(page, step, proofs))
    again, retracted = misled(steps)
    for number in again:
        steps[number] = judged(replace(page, retracted=retracted), page.steps[number], proofs)
    placed = [(2 * k + 1, finding) for k, finding in enumerate(settle(page, steps, ignore))]
    placed += [(2 * k, problem(piece)) for k, piece in page.problems]
    return [finding for _, finding in sorted(placed, key=lambda pair: pair[0])]
