"""The text of a Markdown document as HTML, with a slot for each formula. Raw HTML and links stay text."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

from markupsafe import escape

from derivations.documents.formats.source import Span

SLOT = re.compile("\ufdd0(\\d+)\ufdd1")  # these are not characters, so neither a text nor an entity holds them
_FRONT_MATTER = re.compile(r"\A\s*(---|\+\+\+)[ \t]*\n(?=[\w\"'#]).*?\n(?:\1|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
_TITLE = re.compile(r"""^title\s*[:=] *["']?(\w.*?)["']?$""", re.MULTILINE)
_NEVER_SHOWN = re.compile(
    r"<!--(?:(?!<!--)[^\ufdd0])*?-->|^[ \t]*:{3,}[^\n\ufdd0]*$|\{#\w[^{}\n]*\}"
    r"|\{(?:\.[a-z][^{}\n\ufdd0]*|-)\}(?=[ \t]*$)"  # the classes of a heading
    r"|\$\$\s*\\(?:\w*command|def|Declare)[^$]*\$\$"
    r"|^\\(?:(?:re)?newcommand|providecommand|def|DeclareMathOperator)\b[^\n]*|\\?\$\\(?:\w*command|def)\b[^$]*\$",
    re.DOTALL | re.MULTILINE,
)


def slot(number: int) -> str:
    return f"\ufdd0{number}\ufdd1"


def without_slots(text: str) -> str:
    return re.sub("[\ufdd0\ufdd1]", "\ufffd", text)


@cache
def _parser() -> Any:
    from markdown_it import MarkdownIt

    def block(_: Any, tokens: Any, k: int, options: Any, env: dict[str, int]) -> str:
        """A block with formulas is prose to its renderer. One that is run, as ```{r} is, shows only its results."""
        token = tokens[k]
        if SLOT.search(token.content) and env["depth"] < 8:
            return parser.render(re.sub(r"(?m)^[ \t]+|^:[\w-]+:.*", "", token.content), {"depth": env["depth"] + 1})
        return "" if token.info.lstrip().startswith("{") else f"<pre>{escape(token.content)}</pre>"

    def image(renderer: Any, tokens: Any, k: int, options: Any, env: Any) -> str:
        return f'<span class="muted">[picture] {renderer.renderInline(tokens[k].children or [], options, env)}</span>'

    def paragraph(_: Any, tokens: Any, k: int, *__: Any) -> str:
        return '<div class="p">' if tokens[k].nesting > 0 else "</div>"  # a <p> could not hold a display

    def heading(_: Any, tokens: Any, k: int, *__: Any) -> str:
        return f"<{'/' * (tokens[k].nesting < 0)}h{min(int(tokens[k].tag[1]) + 2, 6)}>"

    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).disable("autolink")
    rules: dict[str, Any] = {"fence": block, "code_block": block, "image": image}
    rules |= {"paragraph_open": paragraph, "paragraph_close": paragraph}
    rules |= {"heading_open": heading, "heading_close": heading}
    fixed = {"link_open": "<u>", "link_close": "</u>"}
    fixed |= {"table_open": '<div class="scroll"><table>', "table_close": "</table></div>"}
    for name, rule in (rules | {name: lambda *_, html=html: html for name, html in fixed.items()}).items():
        parser.add_render_rule(name, rule)
    return parser


def rendered(text: str, formulas: Sequence[Span], by_lines: bool = False) -> str:
    """`formulas` are in order. With `by_lines`, the text is not Markdown, and each line is a paragraph."""
    text, parts, position = without_slots(text), [], 0
    front = "" if by_lines or not (found := _FRONT_MATTER.match(text)) else found[0]
    text = "\n" * len(front) + text[len(front) :]
    for number, span in enumerate(formulas):
        parts += [text[position : span.start], slot(number)]
        position = max(position, span.end)
    text = "".join([*parts, text[position:]])
    if by_lines:
        return "".join(f'<div class="p">{escape(line)}</div>' for line in text.split("\n") if line.strip())
    heading = "".join(f"# {title}\n" for title in _TITLE.findall(front))
    return _parser().render(heading + _NEVER_SHOWN.sub("", text), {"depth": 0})
