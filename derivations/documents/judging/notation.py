"""Writing an edited expression with the author's own fonts and macros."""

import re
from collections.abc import Iterator
from itertools import accumulate

from derivations.documents.context.page import Page, Step
from derivations.documents.formats.source import Limit, tokenize
from derivations.documents.formulas.atoms import Atom, Atoms, latex, walk
from derivations.documents.formulas.chains import Side
from derivations.documents.formulas.shorthand import written_out
from derivations.documents.formulas.typography import read

NEIGHBOURS = 12  # steps on each side, from which spellings are taken
_TRANSPOSE = re.compile(r"\^\{?\\(?:top|intercal|prime)\}?|\^\{\\\w+\{T\}\}|\^\\\w+\{T\}|\\T\b|['’]|\^t\b")


def tidy(text: str) -> str:
    """Take from the usual spelling of a formula the spaces that only separate atoms."""
    text = re.sub(r"(?<=[(\[]) | (?=[)\],])|(?<=\{-) |(?<=\(-) ", "", re.sub(r"(?<=\}) (?=[(\[])", "", text))
    return re.sub(r"_\{(\w) (=|\w) ?(\w?)\}", r"_{\1\2\3}", text)


def as_written(side: Side) -> str:
    """Return a side's source, unless it starts or ends inside some command."""
    text = " ".join(side.span.text.split())
    return text if _is_whole(text) else tidy(side.latex)


def _is_whole(text: str) -> bool:
    depths = list(
        accumulate(1 if mark in ("{", r"\left") else -1 for mark in re.findall(r"(?<!\\)[{}]|\\left\b|\\right\b", text))
    )
    return not depths or min(depths) == depths[-1] == 0


def as_the_author_would(page: Page, step: Step, side: Side, edited: Atoms) -> str:
    """Keep as much of the side's source as still reads as the edited expression."""
    wanted = latex(edited)
    return next((text for text in _drafts(page, step, side, edited) if _spelled(page, text) == wanted), tidy(wanted))


def _spelled(page: Page, text: str) -> str | None:
    """Return what a source text reads as, if it is whole."""
    if not _is_whole(text) or (re.search(r"\\\\|&", text) and "matrix" not in text):
        return None
    try:
        return latex(written_out(read(page.macros.expand(tokenize(text)))))
    except Limit:
        return None


def _drafts(page: Page, step: Step, side: Side, edited: Atoms) -> Iterator[str]:
    yield " ".join(side.span.text.split())
    old, source = side.atoms, side.span.source.text
    spellings = _spellings(page, step)
    mark = found[0] if (found := _TRANSPOSE.search(step.left.span.text + step.right.span.text)) else "^T"

    def write(atoms: Atoms) -> str:
        return tidy(" ".join(map(write_atom, atoms)))

    def write_atom(atom: Atom) -> str:
        if latex([atom]) in spellings:
            return spellings[latex([atom])]
        if atom.sup:
            script = mark if latex(atom.sup) == "T" else latex([Atom("", sup=atom.sup)])
            return write_atom(atom._replace(sup=())) + script
        if atom.args and atom.head in (r"\frac", r"\sqrt"):
            return atom.head + "".join(f"{{{write(argument)}}}" for argument in atom.args)
        return latex([atom])

    same = [latex([a]) == latex([b]) for a, b in zip(old, edited, strict=False)]
    before = [*same, False].index(False)
    same = [latex([a]) == latex([b]) for a, b in zip(old[before:][::-1], edited[before:][::-1], strict=False)]
    after = [*same, False].index(False)
    for head, tail in ((before, after), (before, 0), (0, after), (0, 0)):
        start = source[side.span.start : old[head - 1].end] if head else ""
        end = source[old[-tail].start : side.span.end] if tail else ""
        text = " ".join(f"{start} {write(edited[head : len(edited) - tail])} {end}".split())
        yield re.sub(r"(?<=[(\[]) |(?<!\\) (?=[)\]^])", "", text)


def _spellings(page: Page, step: Step) -> dict[str, str]:
    """How the symbols near a step are typed, with their scripts and without."""
    found: dict[str, str] = {}
    nearby = page.steps[max(0, step.number - NEIGHBOURS) : step.number + NEIGHBOURS]
    for side in (side for other in (step, *nearby) for side in (other.right, other.left)):
        for atom in walk(side.atoms):
            if (atom.kind != "other" or atom.head.startswith((r"\operatorname", r"\mathbf"))) and latex(
                [atom]
            ) not in found:
                text = side.span.source.text[atom.start : atom.end].strip()
                for typed, meant in ((text, atom), (re.split(r"[\^'’]", text)[0], atom._replace(sup=()))):
                    if _spelled(page, typed) == latex([meant]):
                        found.setdefault(latex([meant]), typed)
    return found
