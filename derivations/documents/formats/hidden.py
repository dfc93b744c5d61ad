"""What a reader never sees: code, comments and front matter. It is blanked, not cut out, so offsets stay true."""

import re
from functools import cache
from typing import Any, NamedTuple

from derivations.documents.formats.source import Source, Span

_TEX_SKIPPED = re.compile(
    r"\\begin\{(?P<code>verbatim\*?|Verbatim|lstlisting|minted|comment|tikzpicture|alltt|Schunk)\}.*?"
    r"(?:\\end\{(?P=code)\}|\Z)|\\(?:verb\*?|lstinline)(?P<mark>[^A-Za-z\s{\[])[^\n]*?(?P=mark)"
    r"|\\(?:url|href)\{[^}\n]{0,2000}\}|\\iffalse\b.*?(?:\\fi\b|\\else\b|\Z)|\\end\{document\}.*"
    r"|(?P<kept>\\.)|%(?P<comment>[^\n]*)\n?",
    re.DOTALL,
)
_MARKDOWN_SKIPPED = re.compile(
    r"(?P<kept>\\.|\$`[^`\n]*`\$)|<!--(?P<comment>.*?)(?:-->|\Z)|<(?P<code>pre|code|script|style)\b.*?(?:</(?P=code)>|\Z)"
    r"|(?<!`)(?P<ticks>`+)(?!`)(?:[^\n]|\n(?!\s*\n)){1,2000}?(?<!`)(?P=ticks)(?!`)"
    r"|~~[^~\n$]*\$[^~\n]*~~|^[ \t]*(?:> ?)+",
    re.DOTALL | re.MULTILINE,
)
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(?=\s*[\w#-]+[: ]).*?\n(?:---|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
_DIRECTIVE = re.compile(r"[\s%]*regproof\s*:(.*)", re.DOTALL | re.IGNORECASE)
_PROSE_FENCE = re.compile(r"\{(?:prf:\w+|admonition|note|tip|hint|important|warning|dropdown|exercise|solution)\}")


def blank(text: str) -> str:
    return re.sub(r"[^\n]", " ", text)


@cache
def _block_parser() -> Any:
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").disable(["inline", "html_block", "lheading", "reference"])


def _without_fences(text: str, depth: int = 0) -> str:
    """Blank the blocks of code. A fence of mathematics becomes a display, and one of prose is opened."""
    if not re.search(r"```|~~~|^(?:    |\t)", text, re.MULTILINE):
        return text
    lines, opened = text.split("\n"), False
    for block in _block_parser().parse(text):
        if block.type not in ("fence", "code_block") or re.match(
            r"\s*(?:[-*] .*\$|\$\$|\\|&)", block.content * (block.type != "fence")
        ):
            continue
        first, last = block.map[0], min(block.map[1], len(lines)) - 1
        is_math, is_prose = block.info.strip() in ("math", "{math}"), bool(_PROSE_FENCE.match(block.info.strip()))
        opened |= is_prose
        for k in range(first, last + 1):
            if k in (first, last) and is_math:
                lines[k] = "$$".ljust(len(lines[k]))[: len(lines[k])]
            elif k in (first, last) or not (is_math or is_prose) or re.match(r"\s*:[\w-]+:", lines[k]):
                lines[k] = blank(lines[k])
    text = "\n".join(lines)
    return _without_fences(text, depth + 1) if opened and depth < 4 else text


class Visible(NamedTuple):
    text: str  # a NUL marks the place of each comment to regproof
    front_matter: str
    directives: dict[int, tuple[Span, str]]  # by offset


def visible(source: Source, tex: bool) -> Visible:
    directives = {}

    def skipped(found: re.Match[str]) -> str:
        if found["kept"]:
            return found[0].replace("`", " ") if "$" in found[0] else found[0]
        if directive := _DIRECTIVE.match(found["comment"] or ""):
            directives[found.start()] = Span(source, *found.span()), directive[1].strip()
            return "\x00".ljust(len(found[0]))
        return ("?" if found[0][0] == "`" else "").ljust(len(found[0]))  # inline code is a value that we cannot see

    if tex:
        return Visible(_TEX_SKIPPED.sub(skipped, source.text), "", directives)
    front = found[0] if (found := _FRONT_MATTER.match(source.text)) else ""
    text = _without_fences(blank(front) + source.text[len(front) :])
    return Visible(_MARKDOWN_SKIPPED.sub(skipped, text), front, directives)
