"""Markdown: what any of Pandoc, knitr, MyST, MkDocs, Jupyter, GitHub or a static site typesets as mathematics."""

import re
from functools import cache
from itertools import accumulate
from typing import Any

from derivations.documents.formats.macros import DISPLAYS
from derivations.documents.formats.source import Mark, Marked, blank
from derivations.documents.formats.stream import DIRECTIVE

MAX_NESTING = 8  # of fences
_FRONT_MATTER = re.compile(r"\s*(---|\+\+\+)[ \t]*\n(?=\S)(.*?\n)(?:\1|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
_SHOWN = re.compile(  # the settings of a page or of a chunk that are typeset: on a line, in a block, or in quotes
    r"""^(?:(?:sub)?title|abstract|description|summary) ?[:=] *[|>+-]*(.*(?:\n+[ \t].*)*)"""
    r"""|\b(?:fig|tbl|tab)[.-]cap *[:=] *("(?:[^"\\\n]|\\.)*"|'[^'\n]*'|.*)""",
    re.MULTILINE,
)
_SETTING = re.compile(r"""(?:\#.*\n|\s)*["']?\w[\w .-]*["']?(?::\s| ?= )""")
_CONTAINER = re.compile(
    r"\(?(?:[A-Za-z]|[ivxIVX]+|#|@[\w-]*|\d+)[.)](?!\S)|\[\^.*?\]:|!!!|\?\?\?|=== |[:~]\s|<[a-z]|\\begin\{"
)
_PROSE = re.compile(
    r"\{(?:=(?:la)?tex|=beamer|=html|=markdown|raw|eval-rst|asis|block2?|(?:prf|proof):\w+|theorem|lemma|corollary"
    r"|proposition|conjecture|definition|example|exercise|hypothesis|proof|remark|solution|admonition|attention|caution"
    r"|danger|error|hint|important|note|seealso|tip|warning|dropdown|toggle|margin|sidebar|aside|topic|epigraph|figure"
    r"|(?:list-)?table|tab|tabbed|card|grid|panels|div|container|only|glossary|pull-quote|highlights)\b[^}]*\}|ad-\w+"
)
_NOT_CODE = re.compile(  # a directive that we do not know, with a formula in it
    r"(?is)\{(?!r\b|rcpp|python|julia|(?:ba|z)?sh|perl|sql|o?js|code|literal|tikz|verbatim|comment|cat\b|webr|pyodide"
    r"|mermaid|dot|stata|matlab|octave)[a-z][^\n]*\n.*?(?<!\S)\$\$?\s?[^$]{0,300}[\\^]"
)
_CHILD = re.compile(r"""(?:\bchild\s*=|^\#\|\s*child:|\bknit_child\()\s*(c\(.*?\)|\[.*?\]|["'].*?["']|\S+$)""", re.M)
_PRINTED = re.compile(r"""\b(?:read\w*|include\w*|open|Latex)\((?:\w+ *= *)?["']([^"'\n]+\.(?:tex|html|md))["']""")
_OPTIONS = re.compile(r"(?:[ \t>]*:[\w-]+:(?: .*)?\n)+|[ \t]*---\n(?:.*\n)*?[ \t]*---\n")
_COLON_FENCE = re.compile(
    r"^([ \t]*)(:{3,})( *\{(?:math|code[\w-]*|include)\}.*\n(?:(?![ \t]*:::).*\n)*[ \t]*)\2", re.M
)
_RST_MATH = re.compile(r"(?m)^(\.\. math::(?:\n +:[\w-]+:.*)*).*(?:\n+ .*)*")
_TEX_COMMENT = re.compile(r"(?<!\\)%.*")
_RAW = re.compile(r"\{=(?:(?:la)?tex|beamer)\}")
_QUOTATION = re.compile(r"\n[ \t]*(?:> ?)+")
_COMPUTED = re.compile(r"(?<!`)`(?:r|\{\w+\})\s[^`\n]*`|\{(?:eval|glue:?\w*)\}`[^`\n]*`")
_INLINE = re.compile(
    r"(?P<quotation>^[ \t]*(?:>[ \t]?)+)|(?P<fence>^[ \t]*(?::{3,}|\+{3}|/{3})[^$\n]*)|^(?:    |\t)"
    r"|(?P<heading>^ {0,3}\#{1,6}[ \t](?!regproof:)|(?<=\n\n)\d+(?:\.\d+)+ (?=[A-Za-z][^\n.]{0,90}\n\n)|<h[1-6]>)"
    r"|(?P<underline>(?<=.)\n(?:={3,}|-{3,})[ \t]*$)"
    r"|(?P<include>\{\{< *include +(.+?) *>\}\}|\{\{\#include +(\S+?) *\}\}|--8<-- +[\"'](.+?)[\"']"
    r"|\{%-? *include(?:_relative|-markdown)? +[\"']?([\w./-]+)[^\n]{0,200}?%\})"
    r"|(?P<comment><!--)|<(?P<element>pre|code|script|style|d-math)\b[^<>]*>|(?P<struck>~~[^~\n$]*\$[^~\n]*~~)"
    r"|<\w+ +[\w-]+=[\"'][^<>\n]*>|\]\((?:https?:|[\w./-]+\.\w)[^\s()]*\)"  # addresses hold no formula
    r"|(?P<role>\{math\}|:math:|\$(?=`[^`\n]+`\$))?(?P<ticks>`+)"
    rf"|(?P<opener>\$\$?|\\\\?[(\[]|\\begin\{{{DISPLAYS.pattern}\}}"
    r"|\{\{[<%] *(?:katex|math)\b[^{}]*\}\}(?!\s*(?:\$|\\[(\[])))|\\.",
    re.MULTILINE,
)
_STOPS = re.compile(r"\\\\[)\]]|\\end\{[\w*]+\}|\\.|\{\{[<%] */\w+ *[>%]\}\}|\$\$?|[{}]|\n[ \t>]*(?=\n)", re.DOTALL)
_IN_TEXT = re.compile(r"\\(?:text\w*|[mh]box|tag|intertext)\s*\{[^{}]*$")
_WORDS = re.compile(r"(?<![\\\w])[^\W\d_]{2,}[,.:]? +[a-z]{2,}\b")
_ESCAPES = re.compile(r"&(?:lt|gt|amp);|\\\*|<!--.*?-->|<br ?/?>|\\_(?=[{\\]|\w\b)", re.DOTALL)
_UNESCAPED = {"&lt;": "<", "&gt;": ">", "&amp;": "&", r"\*": "*", r"\_": "_"}


def _container(state: Any, first: int, end: int, silent: bool) -> bool:
    """A rule for markdown-it: what is indented under a lettered item, a footnote or an admonition is not code."""

    def line(number: int) -> str:
        return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]]

    opens = not state.is_code_block(first) and bool(_CONTAINER.match(line(first)))
    if silent or not opens:
        return opens
    indent, body = state.sCount[first], first + 1
    while body < end and line(body) and state.sCount[body] <= indent and not line(body).startswith(("```", "~~~")):
        if _CONTAINER.match(line(body)):
            break
        body += 1
    state.line = body = state.skipEmptyLines(body)
    if body < end and state.sCount[body] > indent:
        outer, state.blkIndent = state.blkIndent, state.sCount[body]
        state.level += 1
        state.md.block.tokenize(state, body, end)
        state.blkIndent, state.level = outer, state.level - 1
    return True


@cache
def _block_parser() -> Any:
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark").disable(["inline", "html_block", "lheading", "reference"])
    parser.block.ruler.before("paragraph", "container", _container, {"alt": ["paragraph"]})
    return parser


def children(chunk: str) -> tuple[str, ...]:
    """The documents that a chunk of knitr takes in."""
    chunk = re.sub(  # a path in parts
        r"(?:here::)?(?:here|file\.path)\(([^()]*)\)", lambda found: re.sub(r"""["'], *["']""", "/", found[1]), chunk
    )
    names = (name for found in _CHILD.findall(chunk) for name in re.findall(r"[\w./ -]+\.(?:[Rq]?md|Rnw|tex)\b", found))
    return () if re.search(r"eval\s*[=:]\s*(?:F|false)", chunk) else tuple(name.strip() for name in names)


def _is_prose(text: str) -> bool:
    """Whether words stand in it outside all braces."""
    return bool(_WORDS.search(re.sub(r"\{[^{}]*(?:\{[^{}]*\}[^{}]*)*\}|%.*", "{}", text)))


class _Page:
    def __init__(self, text: str) -> None:
        self.text, self.characters = text, list(text)
        self.marks: dict[int, Mark] = {}
        self.code: dict[int, int] = {}  # indented blocks, which are code unless a formula runs through them
        self.guarded: list[tuple[int, int, int]] = []  # code that may be a formula, kept from the renderer
        self.unclosed: set[str] = set()  # closers that the rest of the page lacks

    def write(self, start: int, text: str) -> None:
        self.characters[start : start + len(text)] = text

    def hide(self, start: int, end: int, sign: str = "") -> int:
        self.write(start, sign + blank(self.text[start + len(sign) : end]))
        return end

    def mark(self, start: int, mark: Mark) -> int:
        self.marks[start] = mark
        self.write(start, "" if self.characters[start] in "$\\" else "\0")
        return mark.end

    def formula(self, start: int, first: int, last: int, end: int, is_display: bool) -> int:
        self.unescape(start, first, last)
        return self.mark(start, Mark("display" if is_display else "inline", end, (first, last)))

    def unescape(self, start: int, first: int, last: int) -> None:
        """Undo what the author did to get a formula past a Markdown renderer."""
        inside = self.text[first:last]
        if self.text.startswith("\\\\", start) and re.search(r"\\\\[A-Za-z{]|\\{4}", inside):
            inside = re.sub(
                r"\\{4}|\\\\(?=\S)", lambda found: found[0][len(found[0]) // 2 :].rjust(len(found[0])), inside
            )
        if re.match(r"[ \t]*>", self.text[self.text.rfind("\n", max(start - 2000, 0), start) + 1 : start][:80]):
            inside = _QUOTATION.sub(lambda found: blank(found[0]), inside)
        self.write(first, _ESCAPES.sub(lambda found: _UNESCAPED.get(found[0], "").rjust(len(found[0])), inside))

    def front_matter(self) -> None:
        if (found := _FRONT_MATTER.match(self.text)) and _SETTING.match(found[2]):
            self.hide(0, found.end())
            self.mark(found.start(1), Mark("settings", found.end(1), values=(found[2],)))
            self.show_captions(*found.span(2))
            self.text = "".join(self.characters)

    def show_captions(self, start: int, end: int) -> None:
        """Among hidden settings, bring back the titles and captions that have a formula."""
        for found in _SHOWN.finditer(self.text, start, end):
            first, last = found.span(found.lastindex or 0)
            words = self.text[first:last]
            if "$" in words:
                is_escaped = words.startswith('"') or "\\\\" in words.partition("\n")[0]
                self.write(self.text.rfind("\n", 0, first) + 1, ".")  # or it is indented, and so code
                self.write(first, words.replace("\\\\", " \\") if is_escaped else words)

    def blocks(self) -> None:
        """Blank the fences of code, mark those of mathematics, and open those of prose."""
        self.text = _COLON_FENCE.sub(lambda m: m[1] + "~" * len(m[2]) + m[3] + "~" * len(m[2]), self.text)
        self.text = re.sub(r"(?m)^([ \t>]*`{3,} *\{)(.*\}.*)", lambda m: m[1] + m[2].replace("`", "'"), self.text)
        starts = [0, *accumulate(len(line) + 1 for line in self.text.split("\n"))]
        starts[-1] -= 1
        for _ in range(MAX_NESTING if re.search(r"```|~~~|^[> ]*(?:    |\t)", self.text, re.MULTILINE) else 0):
            opened, self.code = False, {}
            for block in _block_parser().parse(Marked(self.text, self.marks).unmarked()):
                start, end = (starts[line] for line in block.map or (0, 0))
                if block.type == "fence":
                    opened |= self._fence(block, start, starts[block.map[0] + 1], end)
                elif block.type == "code_block" and not re.match(r"\s*(?:[-*] .*\$|\$\$|\\|&|<)", block.content):
                    self.code[start] = end
            self.text = "".join(self.characters)
            if not opened:
                break

    def _fence(self, block: Any, start: int, first: int, end: int) -> bool:
        start, info = self.text.index(block.markup, start), block.info.strip()
        closer = re.search(rf"{block.markup}[`~]*[ \t]*\n?\Z", self.text[max(first, end - 200) : end])
        last = end - len(closer[0]) if closer else end
        argument = self.text.find("}", start, first) + 1 or first
        is_math, is_prose = re.match(r"(?:math|katex)$|\{\.?math\}", info), _PROSE.match(info)
        is_prose = None if is_math else is_prose or _NOT_CODE.match(f"{info}\n{block.content}")
        if not (is_math or is_prose):
            names = (info[9:].strip(),) if info.startswith("{include}") else children(self.text[start:end])
            self.hide(start, end)
            if names and info.startswith("{"):
                self.mark(start, Mark("include", start + 1, values=names))
            elif info.startswith("{") and (printed := _PRINTED.findall(block.content)):
                self.mark(start, Mark("lend", start + 1, values=tuple(printed)))
            elif not closer and end == len(self.text) and "$" in block.content:
                self.mark(start, Mark("problem", start + 3, values=("this block of code is never closed",)))
            elif info.startswith("{"):
                self.show_captions(start, first + len(re.split(r"(?m)^(?!#\|)", block.content, maxsplit=1)[0]))
            return False
        options = _OPTIONS.match(self.text, first, last)
        has_title = is_prose and not info.startswith("{raw}") and self.text[argument:first].strip()
        self.hide(start, argument if is_math or has_title else first, "." if has_title else "")  # or it is indented
        self.hide(first, options.end() if options else first)
        self.hide(last, end)
        for comment in _TEX_COMMENT.finditer(self.text, first, last) if re.match(r".*(?:tex|beamer)\b", info) else ():
            self.hide(*comment.span())
            if directive := DIRECTIVE.match(self.text, *comment.span()):
                self.mark(comment.start(), Mark("directive", comment.end(), (directive.end(), comment.end())))
        if is_math:
            self._displays(start, last, is_quoted=self.text[first:last].lstrip()[:1] == ">" != block.content[:1])
        for directive in _RST_MATH.finditer(self.text, first, last) if info == "{eval-rst}" else ():
            self._displays(self.hide(*directive.span(1)), directive.end(), is_quoted=False)
        return bool(is_prose)

    def _displays(self, start: int, end: int, is_quoted: bool) -> None:
        """Mark each paragraph of a block of mathematics as a display."""
        text = "".join(self.characters[start:end])
        text = _QUOTATION.sub(lambda found: blank(found[0]), text) if is_quoted else text
        self.write(start, text)
        for part in re.finditer(r"(?s)\S.*" if r"\begin" in text else r"(?s)\S.*?(?=\n[ \t]*\n|\Z)", text):
            first = start + part.start()
            last = first + len(part[0].rstrip())
            self.marks[first] = Mark("display", last, (first, last))

    def inlines(self) -> None:
        self.text = _COMPUTED.sub(lambda found: "?".ljust(len(found[0])), "".join(self.characters))
        self.characters, position = list(self.text), 0
        breaks, masked = [], Marked(self.text, self.marks).unmarked()
        while found := _INLINE.search(masked, position):
            (start, position), kind = found.span(), found.lastgroup
            if start in self.code:
                position = self.hide(start, self.code[start])
            elif kind in ("quotation", "struck", "fence", "underline"):
                self.hide(start, position)
            elif kind == "heading":
                end = self.text.find("\n", position) % (len(self.text) + 1)
                self.mark(start, Mark("heading", position, values=(self.text[position:end].strip(),)))
                breaks.append(end)
            elif kind == "include":
                name = next(group for group in found.groups()[found.re.groupindex["include"] :] if group)
                self.mark(
                    start,
                    Mark("lend" if found[0][1] == "%" and "html" in name else "include", position, values=(name,)),
                )
            elif kind in ("comment", "element"):
                position = self._html(found)
            elif kind == "ticks" and self.characters[position - 1] == "`":
                position = self._code(found)
            elif kind == "opener":
                position = self._formula(found)
        for end in breaks:
            if end < len(self.text) and end not in self.marks:
                self.mark(end, Mark("break", end + 1))
        kinds = {mark.kind for mark in self.marks.values()}
        if "`\\(" in self.text or ("settings" in kinds and kinds.isdisjoint(("inline", "display"))):
            for start, dollars, end in self.guarded:
                self.formula(start, start + 1 + dollars, end - 1 - dollars, end, dollars == 2)

    def _find(self, closer: str, start: int) -> int:
        end = -1 if closer in self.unclosed else self.text.find(closer, start)
        self.unclosed.update([closer] * (end < 0))
        return end

    def _html(self, found: re.Match[str]) -> int:
        closer = f"</{found['element']}>" if found["element"] else "-->"
        start, first, last = found.start(), found.end(), self._find(closer, found.end())
        if last < 0:
            return first
        end = self.hide(start, last + len(closer))
        if "math/tex" in found[0] or found["element"] == "d-math":
            self.formula(start, first, last, end, "display" in found[0] or "block" in found[0])
        elif found["element"] == "script":
            self.mark(start, Mark("settings", end, values=(self.text[start:end],)))
        elif not found["element"] and (directive := DIRECTIVE.match(self.text, first, last)):
            self.mark(start, Mark("directive", end, (directive.end(), last)))
        return end

    def _code(self, found: re.Match[str]) -> int:
        start, first = found.span()
        closer = re.compile(rf"(?<!`){found['ticks'][:20]}(?!`)|\n[ \t]*\n").search(self.text, first, first + 5000)
        if not closer or closer[0][0] == "\n":
            return first
        last, end = closer.start(), closer.end() + (found["role"] == "$")
        inside = self.text[first:last]
        if raw := _RAW.match(self.text, end):  # Pandoc hands it to TeX as it is
            self.hide(last, raw.end())
            return self.hide(start, first)
        if found["role"]:
            return self.formula(start, first, last, end, False)
        if inside[:2] + inside[-2:] in (r"\(\)", r"\[\]") and len(inside) > 6:
            return self.formula(start, first + 2, last - 2, end, inside[1] == "[")
        if (dollars := re.fullmatch(r"(\$\$?)[^$]+\1", inside)) and len(found["ticks"]) == 1:
            self.guarded.append((start, len(dollars[1]), end))
        return self.hide(start, end, "?")  # a value that we cannot see

    def _formula(self, found: re.Match[str]) -> int:
        """Mark the formula that opens here, if one does, and return where to go on."""
        opener, (start, first) = found[0], found.span()
        is_display = "display" in opener if opener[0] == "{" else opener[-1] not in "(" and opener != "$"
        closer = "{{" if opener[0] == "{" else opener.replace("(", ")").replace("[", "]").replace(r"\begin", r"\end")
        last, end = self._closed(closer, first, is_display) or (0, 0)
        if opener.startswith(r"\begin"):  # an environment is TeX's to read
            self.unescape(start, first, max(first, last))
            return max(first, end)
        if end and (names := re.findall(r"\{\{< *include +(.+?) *>\}\}", self.text[first:last])):
            return self.mark(start, Mark("include", end, values=tuple(names)))  # Quarto's way to share macros
        if end and (opener != "$" or self._is_mathematics(first, last)):
            return self.formula(start, first, last, end, is_display)
        if opener in ("$$", r"\[") and re.match(r"\s*[^\n]{0,500}=", self.text[first : first + 600]):
            return self.mark(start, Mark("problem", first, values=(f"this {opener} is never closed",)))
        return first

    def _closed(self, closer: str, first: int, is_display: bool) -> tuple[int, int] | None:
        """Find a formula's closer. Only a display goes on past a blank line, and not into prose."""
        depth, in_text = 0, False
        for stop in _STOPS.finditer(self.text, first) if self._find(closer, first) >= 0 else ():
            text, at = stop[0], stop.start()
            depth += (text == "{") - (text == "}")
            if text[0] == "\n":
                following = self.text[stop.end() : stop.end() + 300].lstrip().partition("\n")[0]
                if not is_display or following.startswith("#") or _is_prose(following.partition("$$")[0]):
                    return None
            elif text == "$" and depth > 0 and (in_text or _IN_TEXT.search(self.text, max(first, at - 200), at)):
                in_text = not in_text  # \text{if $x = 0$}
            elif text.startswith(closer) or text == "\\" + closer:
                return at, at + 1 if closer == "$" else stop.end()
            elif text in (r"\(", r"\[") and text[1] == {")": "(", "]": "["}.get(closer[-1]):
                return None
        return None

    def _is_mathematics(self, first: int, last: int) -> bool:
        """Tell a formula from what lies between two dollars of money. Unlike Pandoc, Jupyter lets spaces pad it."""
        inside, after = self.text[first:last], self.text[last + 1 : last + 2]
        has_signs = bool(re.search(r"[\\^_=<>]", inside))
        opens_another = inside[-1:] in " \n(" and bool(re.match(r"[\w\\(]", after))
        if after.isdigit() and (not has_signs or inside[0].isdigit()):
            return False
        if _is_prose(inside):
            return has_signs and not opens_another
        return has_signs or inside == inside.strip() or not re.search(r"^\d|[a-z]{2}", inside)


def marked(text: str, has_code: bool = True) -> Marked:
    page = _Page(text.replace("\0", " "))
    if has_code:
        page.front_matter()
        page.blocks()
    page.inlines()
    return Marked("".join(page.characters), page.marks)
