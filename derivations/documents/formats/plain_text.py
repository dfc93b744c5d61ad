"""Plain text, where nothing marks a formula: it is a run of words that are not prose."""

import re
import unicodedata
from collections.abc import Iterator

from derivations.documents.formats import markdown
from derivations.documents.formats.source import Mark, Marked
from derivations.documents.formats.stream import DIRECTIVE
from derivations.latex.plain import is_name
from derivations.latex.spellings import GREEK

MAX_LENGTH = 20_000  # of a formula
_LABEL = re.compile(r"[ \t]*(?:(?:\(?(?:[a-z]|[ivx]+|[A-Z]?\d+[a-z]?)[.):]|[-*•])[ \t]+(?![=+*/<>~-]))*")
_REMARK = re.compile(r"(?<!\S)(?:#|//|https?:)|(?<=\s\s)[(\[]\d+[)\]]\s*$")
_RELATION = re.compile("[=<>~≤≥≠]")
_PROSE = re.compile(
    r"(?i:am|an|as|at|be|by|do|he|if|in|is|it|me|my|no|of|on|or|so|to|up|us|we|why|try|i\.e|e\.g|s\.t|wrt|w\.r\.t|qed)"
    r"|[\u0590-\u1cff\u3000-\ud7af，]+"  # scripts that have no capitals, and no place in formulas
    r"|(?=[^\W\d_]{3}|\w+['’][sdm]\b)(?=.*[aeiouAEIOUà-ÿа-я])[^\W\d_][^\W\d_A-Z]+(?:['’-][^\W\d_]+)*"
)
_ARTICLES = ("the", "an", "its", "their", "this", "full")
_HATS = ("that", "what", "chat")
_OPERATOR = "=+*/^<>~@≤≥≠−×·-"
_IN_WORDS = re.compile(r"(?:of|times|plus|minus|over|twice|half|divided|squared|cubed|transposed?|inverse|prime)\b")


def _depth(text: str) -> int:
    return sum(map(text.count, "([{")) - sum(map(text.count, ")]}"))


def _runs(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Yield the formulas in a line. A word beside an operator, or inside a formula's bracket, belongs to it."""
    words = list(re.compile(r"\S+").finditer(text, start, end))
    first, depth = None, 0
    for k, word in enumerate(words):
        core = unicodedata.normalize("NFC", word[0]).strip('()[]"“”.,;:!?')
        follows = first is not None and (depth > 0 or words[k - 1][0].rstrip("%")[-1:] in _OPERATOR)
        leads = k + 1 < len(words) and words[k + 1][0].lstrip("%")[:1] in _OPERATOR and word[0][-1] not in ".,;:"
        is_function = k + 1 < len(words) and not _PROSE.fullmatch(words[k + 1][0].strip(".,;:"))  # as in rank X
        is_operand = core in GREEK or core.endswith(("hat", "bar", "eps")) or (first is not None and word[0][0] != "(")
        is_noun = k > 0 and words[k - 1][0].lower() in _ARTICLES
        is_symbol = is_name(core) and core not in _HATS and (is_operand or is_function) and not is_noun
        is_prose = bool(_PROSE.fullmatch(core)) and not (is_symbol or follows or leads)
        if first is not None and is_prose:
            yield first, words[k - 1].end()
            first = None
        elif not is_prose:
            first, depth = (word.start(), _depth(word[0])) if first is None else (first, depth + _depth(word[0]))
            if k + 1 == len(words) or (depth <= 0 and re.search(r"(?<!\.)[.;?]$|\S:$", word[0])):
                yield first, word.end()
                first = None


def _trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    """Leave out the sentence's own punctuation and brackets."""
    formula = text[start:end].rstrip('.,;:?"”')
    if _depth(formula) < 0:
        formula = formula.removesuffix(")").rstrip(".,")
    return start + (_depth(formula) > 0 and formula[0] == "(" and _depth(formula[1:]) == 0), start + len(formula)


def _goes_on(before: str, line: str) -> bool:
    """Whether a line continues the formula that ends the one before."""
    is_further_term = re.match(r"\s*[-+*/−]", line) and not re.search(r"[=<>~]|\b[a-z]+ [a-z]{3,} [a-z]+\b", line)
    return bool(before[-1] in _OPERATOR or _depth(before) > 0 or is_further_term)


def _line(text: str, start: int, end: int, joined: int | None) -> Iterator[tuple[int, Mark]]:
    """Mark the formulas of a line. `joined` is the start of the one that it continues."""
    start = start if joined is not None or not (label := _LABEL.match(text, start, end)) else label.end()
    for k, (first, last) in enumerate(_runs(text, start, end)):
        is_whole_line = (first, last) == (start, end)
        neighbours = [*text[max(start, first - 20) : first].split()[-1:], *text[last:end][:20].split()[:1]]
        first, last = _trimmed(text, first if k or joined is None else joined, last)
        formula = text[first:last]
        if _RELATION.search(formula) and any(map(_IN_WORDS.match, neighbours)):
            yield first, Mark("problem", last, values=("part of this formula is in words",))
        elif len(formula) > MAX_LENGTH:
            yield first, Mark("problem", last, values=(f"this formula is longer than {MAX_LENGTH:,} characters",))
        elif re.search(r"\w", formula) and not re.fullmatch(r"a|I|[\d.,%]+", formula):
            yield first, Mark("display" if is_whole_line else "inline", last, (first, last))


def marked(text: str) -> Marked:
    page = markdown.marked(text, has_code=False)  # for what is written between dollars
    bare, unfinished = page.unmarked(), None
    for line in re.finditer(r"(?m)^[ \t]*(.*)", bare):
        start, end = line.span(1)
        if remark := _REMARK.search(bare, start, end):
            if words := DIRECTIVE.match(text, remark.start() + 1, end):
                page.marks[remark.start()] = Mark("directive", end, (words.end(), end))
            end = remark.start()
        end = start + len(bare[start:end].rstrip())
        is_joined = unfinished is not None and _goes_on(bare[unfinished:start].rstrip(), bare[start:end])
        found = dict(_line(bare, start, end, unfinished if is_joined else None))
        page.marks.update(found)
        ends = (first for first, mark in found.items() if mark.inner[1] == end and _RELATION.search(bare, first, end))
        unfinished = next(ends, None)
    return page
