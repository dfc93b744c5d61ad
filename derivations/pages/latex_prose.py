"""The text of a LaTeX document as HTML, with a slot for each formula.

Headings, paragraphs, lists, emphasis and the names of theorems are kept. Any other command is dropped, and the text
of its arguments stays.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from markupsafe import escape

from derivations.documents.formats.source import Piece
from derivations.pages.glyphs import commands, pairs
from derivations.pages.markdown_prose import slot, without_slots

_GROUP = r"\{(?:[^{}]|\{[^{}]*\})*\}"
_OPTION = r"(?:<[\d+|,.-]+>)?(?:\[[^\[\]]{0,200}\])?"
_LAYOUT = (
    "label|[hv]space|includegraphics|bibliography(?:style)?|(?:this)?pagestyle|index|color|textcolor|cline|usetheme"
    "|author|date|addcontentsline|rule|geometry|hypersetup|graphicspath"
)
_TOKEN = re.compile(
    rf"(?P<dropped>\\(?:{_LAYOUT})\*?{_OPTION}{_GROUP}|\\(?:set|addto)(?:length|counter)\s*(?:{_GROUP}|\\\w+){_GROUP}"
    r"|\\[hv]skip\s*[\d.-]+\s*[a-z]{2}|\\(?:no)?indent\b)"
    rf"|\\(?P<edge>begin|end)\{{(?P<name>\w+)\*?\}}(?P<option>{_OPTION})"
    rf"|(?P<item>\\item\b(?:<[^<>]{{0,20}}>)?\s*(?:\[(?P<label>[^\[\]]{{0,200}})\])?)"
    rf"|\\(?:\w*ref|cite\w*){_OPTION}\{{(?P<reference>[^{{}}]*)\}}"
    r"""|\\(?P<accent>['`^"~])\{?(?P<letter>[A-Za-z])\}?"""
    rf"|(?P<line>\\\\\*?{_OPTION})|(?P<command>\\(?:[A-Za-z@]+|.))(?:<[\d+|,.-]+>)?|---?|``|''|[^\\{{}}~&`'-]+|.",
    re.DOTALL,
)
_WITH_ARGUMENT = re.compile(rf"(\\begin\{{(?:tabular|minipage|column|multicols|thebibliography)\}}){_OPTION}{_GROUP}")
_ACCENTS = dict(zip("'`^\"~", "\u0301\u0300\u0302\u0308\u0303", strict=True))
_TEXTS = pairs("ldots,dots=… LaTeX=LaTeX TeX=TeX S=§ ss=ß %=% $=$ #=# &=& _=_ {={ }=} textendash=– textemdash=— qed=□")
_TEXTS |= {"--": "–", "---": "—", "``": "“", "''": "”", "`": "‘", "~": "\xa0", "&": "\u2003"}
_TEXTS |= dict.fromkeys([*commands("quad qquad hfill , ;"), "\\ "], " ")
_LOOKS = pairs(
    "textbf,paragraph,title=strong emph,textit,textsl,alert,caption=em texttt=code underline=u footnote=small"
)
_SWITCHES = pairs("bf,bfseries=strong em,it,itshape=em tt=code")
_LISTS = {"itemize": "ul", "description": "ul", "enumerate": "ol", "questions": "ol", "parts": "ol"}
_NAMED = re.compile(r"theorem|lemma|corollary|proposition|definition|example|exercise|proof|remark|solution|problem")


class _Writer:
    def __init__(self) -> None:
        self.html: list[str] = []
        self.block = ""  # the closing tag of the open paragraph or heading
        self.lists: list[str] = []
        self.looks = [""]  # for each open brace

    def text(self, html: str) -> None:
        if not self.block and html.strip():
            self.open('<div class="p">', "</div>")
        look = next(filter(None, reversed(self.looks[-20:])), "")
        self.html.append(f"<{look}>{html}</{look}>" if look and self.block else html)

    def open(self, opening: str, closing: str) -> None:
        self.close(opening)
        self.block = closing

    def close(self, then: str = "") -> None:
        self.html += [self.block, then]
        self.block = ""

    def environment(self, name: str, option: str, begins: bool) -> None:
        if name in _LISTS and begins:
            self.lists.append(_LISTS[name])
            self.close(f"<{_LISTS[name]}>")
        elif name in _LISTS and self.lists:
            self.close(f"</{self.lists.pop()}>")
        else:
            self.close()
            if begins and _NAMED.fullmatch(name.lower()):
                self.text(f"<strong>{escape(name.capitalize())}.</strong> ")
                self.write(f"({option[1:-1]}) " if option.startswith("[") else "")

    def write(self, text: str) -> None:
        coming = ""
        for found in _TOKEN.finditer(_WITH_ARGUMENT.sub(r"\1", text)):
            token = found["command"] or found[0]
            if found["edge"]:
                self.environment(found["name"], found["option"], found["edge"] == "begin")
            elif found["item"]:
                self.close("<li>" * bool(self.lists))
                self.write(f"{found['label']} " if found["label"] else "")
            elif found["reference"]:
                self.text(f"[{escape(found['reference'])}]")
            elif found["accent"]:
                self.text(unicodedata.normalize("NFC", found["letter"] + _ACCENTS[found["accent"]]))
            elif found["line"]:
                self.html.append("<br>" * bool(self.block))
            elif token == "{":
                self.looks.append(coming)
            elif token == "}":
                self.looks[1:] = self.looks[1:-1]
            elif token in _SWITCHES and len(self.looks) > 1:
                self.looks[-1] = _SWITCHES[token]
            elif token in _TEXTS or token[0] != "\\":
                self.text(escape(_TEXTS.get(token, token)))
            coming = _LOOKS.get(token, "")


def _paragraphs(pieces: Iterable[Piece], slotted: Iterable[Piece]) -> Iterator[tuple[bool, str]]:
    """Yield whether each is a heading, and its text."""
    numbers = {id(piece): number for number, piece in enumerate(slotted)}
    is_heading, texts = False, list[str]()
    for piece in pieces:
        if id(piece) in numbers or piece.kind == "prose":
            texts.append(slot(numbers[id(piece)]) if id(piece) in numbers else without_slots(piece.text))
        elif piece.kind in ("break", "heading"):
            yield is_heading, "".join(texts)
            is_heading, texts = piece.kind == "heading", []
    yield is_heading, "".join(texts)


def rendered(pieces: Iterable[Piece], slotted: Iterable[Piece]) -> str:
    """`slotted` are those of the pieces that get a slot."""
    writer = _Writer()
    for is_heading, text in _paragraphs(pieces, slotted):
        _, begins, body = text.partition(r"\begin{document}")
        if begins:  # what came before was the preamble
            writer, text = _Writer(), body
        if is_heading:
            writer.open("<h3>", "</h3>")
        writer.write(text)
        writer.close()
    return "".join([*writer.html, *(f"</{name}>" for name in reversed(writer.lists))])
