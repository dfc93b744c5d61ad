"""Typesets TeX's tokens as MathML Core. It only draws: no verdict depends on it, and it knows no meanings.

It works on tokens, which keep their places in the author's source, so that a step can be marked inside its formula.
As in TeX, a formula is a list of atoms, whose classes decide the spaces between them.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from html import escape
from itertools import chain, groupby, pairwise
from typing import NamedTuple

from derivations.latex.tex import TexToken, scan
from derivations.pages import glyphs
from derivations.pages.glyphs import Kind

MAX_NESTING = 40
SHORT_TERM = 11  # atoms, which fit the line of a phone
_GAPS = {"rel": 0.28, "bin": 0.22}  # ems
_PRIME = '<mi mathvariant="normal">′</mi>'
_ENDS = ("}", "&", "\\\\", r"\cr", r"\end", r"\right", "")
_ALIGNED = re.compile(r"(?:fl|x*)align(?:ed)?(?:at)?|split|\w*eqnarray")
_WITH_COLUMNS = re.compile(r"(?:sub)?array|tabular|x*align(?:ed)?at|IEEEeqnarray")
_TALL = re.compile("<m(?:frac|table|under|sqrt|root)|movablelimits|minsize")
_LENGTH = re.compile(r"\*?\s*-?[\d.]+\s*(?:pt|em|ex|mm|cm|in|mu)")


class Malformed(ValueError):
    """The braces or environments of a formula do not match, or are nested beyond the limit."""


class Highlight(NamedTuple):
    """How to show a stretch of a formula: the attributes of its element, and HTML for the end of its row."""

    attributes: str
    sign: str


Marker = Callable[[int], Highlight | None]  # takes an offset in the source


@dataclass
class _Atom:
    kind: Kind
    body: str
    start: int = -1
    below: str = ""
    above: str = ""
    limits: bool = False
    has_marks: bool = False  # inside it, so that it takes none as a whole
    layers: int = 0  # of scripts and accents

    def layered(self) -> "_Atom":
        self.layers += 1
        if self.layers > MAX_NESTING:
            raise Malformed(f"a symbol may have at most {MAX_NESTING} scripts")
        return self

    def written(self) -> str:
        if not (self.below or self.above):
            return self.body
        if self.above and not re.sub(f"</?mrow>|{_PRIME}", "", self.above):  # fonts draw a prime already raised
            return _row([replace(self, above="").written(), self.above])
        names = ("munder", "mover", "munderover") if self.limits else ("msub", "msup", "msubsup")
        name = names[bool(self.below) + 2 * bool(self.above) - 1]
        return f"<{name}>{self.body}{self.below}{self.above}</{name}>"


class _Style(NamedTuple):
    font: str = ""
    is_script: bool = False
    is_display: bool = False
    is_outer: bool = False  # whether marks are set here, and not round the thing that holds this


def _row(parts: Sequence[str]) -> str:
    return parts[0] if len(parts) == 1 else f"<mrow>{''.join(parts)}</mrow>"


def _space(ems: float) -> str:
    return f'<mspace width="{ems:g}em"></mspace>' if ems >= 0 else f'<mspace style="margin-left:{ems:g}em"></mspace>'


def _operator(sign: str, attributes: str = 'stretchy="false"') -> str:
    spaceless = "" if sign in "()[]{}" else ' lspace="0" rspace="0"'
    return f"<mo {attributes}{spaceless}>{escape(sign)}</mo>"


def _upright(word: str) -> str:
    return f'<mi mathvariant="normal">{escape(word)}</mi>'


def _fenced(opening: str, body: str, closing: str) -> str:
    """Browsers leave room for the widest form of a bracket that may stretch, so it may only if it has to."""
    stretchy = 'stretchy="true" symmetric="true"' if _TALL.search(body) else 'stretchy="false"'
    left, right = (_operator(sign, stretchy) if sign else "" for sign in (opening, closing))
    return f"<mrow>{left}{body}{right}</mrow>"


def _spaced(atoms: list[_Atom], style: _Style) -> list[str]:
    """Write each atom with TeX's spaces. A sign with nothing to its left is no binary operator."""
    if len(atoms) == 1 and not style.is_outer:
        return [atoms[0].written()]
    solid = [atom for atom in atoms if atom.kind != "space"]
    padding = {}
    for before, atom, after in zip([None, *solid], solid, [*solid[1:], None], strict=False):
        left, right = before.kind if before else "open", after.kind if after else "close"
        if atom.kind == "bin" and (left not in ("ord", "close") or right in ("rel", "close", "punct")):
            atom.kind = "ord"
        gap = 0 if style.is_script else _GAPS.get(atom.kind, 0)
        gaps = [gap * (left != "rel"), gap * (right != "rel")]
        if atom.kind == "op":
            gaps = [0.17 * (left in ("ord", "close")), 0.17 * (right in ("ord", "op"))]
        elif atom.kind == "punct" and after and not style.is_script:
            gaps[1] = 0.17
        padding[id(atom)] = [_space(gap) if gap else "" for gap in gaps]
    return [atom.written().join(padding.get(id(atom), ("", ""))) for atom in atoms]


def _in_text(token: TexToken) -> str:
    if token.text in (" ", *glyphs.SPACES):
        return "\xa0"
    if token.text[0] == "\\":
        return glyphs.SYMBOLS.get(token.text, ("ord", ""))[1]
    return "" if token.text in "{}" else token.text


class _Typesetter:
    def __init__(self, tokens: Sequence[TexToken], marker: Marker | None) -> None:
        self.pending, self.marker, self.depth = list(reversed(tokens)), marker, 0
        self.signed: set[Highlight] = set()

    def peek(self) -> str:
        while self.pending and self.pending[-1].text == " ":
            self.pending.pop()
        return self.pending[-1].text if self.pending else ""

    def accept(self, text: str) -> bool:
        return self.peek() == text and bool(self.pending.pop())

    def expect(self, text: str) -> None:
        if not self.accept(text):
            raise Malformed(f"{text} is missing")

    def raw(self, opening: str = "{", closing: str = "}") -> list[TexToken]:
        """Take an argument as tokens. One in square brackets is optional."""
        if not self.accept(opening):
            return [self.pending.pop()] if opening == "{" and self.peek() not in _ENDS else []
        taken, depth = list[TexToken](), 0
        while self.pending and (depth or self.pending[-1].text != closing):
            taken.append(self.pending.pop())
            depth += (taken[-1].text == "{") - (taken[-1].text == "}")
        self.expect(closing)
        return taken

    def word(self) -> str:
        return "".join(token.text for token in self.raw())

    def skip_length(self, opening: str = "", closing: str = "") -> None:
        ahead = [token.text for token in self.pending[:-16:-1]]
        found = re.match(rf"\s*{opening}{_LENGTH.pattern}\s*{closing}", "".join(ahead))
        del self.pending[len(self.pending) - (found.end() if found else 0) :]

    def argument(self, style: _Style) -> str:
        style = style._replace(is_outer=False)
        return _row(_spaced(self.unit(style, is_whole=False), style))

    def inner(self, tokens: Sequence[TexToken], style: _Style) -> str:
        self.pending += [TexToken("}", -1, -1), *reversed(tokens), TexToken("{", -1, -1)]
        return self.argument(style)

    def atoms(self, style: _Style) -> list[_Atom]:
        """Read up to the end of a group or a cell."""
        atoms: list[_Atom] = []
        while (text := self.peek()) not in _ENDS:
            if text in ("^", "_", "'"):
                self.script(atoms, style)
            elif text in (r"\limits", r"\nolimits") and self.pending.pop() and atoms:
                atoms[-1].limits = text == r"\limits"
                atoms[-1].body = atoms[-1].body.replace('movablelimits="true"', 'movablelimits="false"')
            elif text in glyphs.FONT_SWITCHES:
                style = style._replace(font=glyphs.FONT_SWITCHES[self.pending.pop().text])
            elif text in (r"\over", r"\choose") and self.pending.pop():
                top, bottom = (
                    _row(_spaced(atoms, style._replace(is_outer=False))),
                    self.inner(self.rest_of_group(), style),
                )
                atoms = [_Atom("ord", self.fraction(text, top, bottom), atoms[0].start if atoms else -1)]
            elif text in glyphs.COMBINING and atoms:
                atoms[-1].body = self.accented(atoms[-1].layered().body, glyphs.COMBINING[self.pending.pop().text])
            elif self.peek() not in _ENDS:
                atoms += self.unit(style)
        return atoms

    def rest_of_group(self) -> list[TexToken]:
        taken, depth = list[TexToken](), 0
        while self.peek() and (depth or self.peek() not in _ENDS):
            taken.append(self.pending.pop())
            depth += (taken[-1].text in ("{", r"\left", r"\begin")) - (taken[-1].text in ("}", r"\right", r"\end"))
        return taken

    def script(self, atoms: list[_Atom], style: _Style) -> None:
        token, small = self.pending.pop(), _Style(style.font, is_script=True)
        if not atoms or atoms[-1].kind == "space":
            atoms.append(_Atom("ord", "<mrow></mrow>", token.start))
        atom = atoms[-1].layered()
        if token.text == "_":
            atom.below = _row([*filter(None, [atom.below]), self.argument(small)])
        else:
            script = _PRIME if token.text == "'" else self.argument(small)
            atom.above = _row([*filter(None, [atom.above]), script])

    def unit(self, style: _Style, is_whole: bool = True) -> list[_Atom]:
        """Read one symbol, group or command. A number is read whole, except as an argument."""
        if self.peek() in _ENDS:
            return []
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise Malformed(f"a formula may be nested at most {MAX_NESTING} deep")
        token = self.pending.pop()
        text = token.text
        while is_whole and self.pending and self.continues(text, style):
            text += self.pending.pop().text
        found = self.command(text, style)
        self.depth -= 1
        return [replace(atom, start=token.start) if atom.start < 0 else atom for atom in found]

    def continues(self, text: str, style: _Style) -> bool:
        after = "".join(token.text for token in self.pending[:-3:-1])
        if text[0].isdecimal():
            return bool(re.match(r"\.?\d", after))
        return style.font == "ROMAN" and text[0].isalpha() and after[0].isalpha()

    def command(self, text: str, style: _Style) -> list[_Atom]:
        if text == "{":
            atoms = self.atoms(style)
            while self.accept("\\\\") or self.accept("&"):
                atoms += [_Atom("space", _space(1)), *self.atoms(style)]
            self.expect("}")
            is_lone = len(atoms) == 1 and not (atoms[0].below or atoms[0].above) and atoms[0].kind != "punct"
            if is_lone or (style.is_outer and any(atom.kind == "rel" for atom in atoms)):
                return atoms
            return [_Atom("ord", _row(_spaced(atoms, style._replace(is_outer=False))))]
        if text in glyphs.FONTS:
            is_bold = "BOLD" in style.font and glyphs.FONTS[text] == "ROMAN"
            return self.unit(style._replace(font="BOLD" if is_bold else glyphs.FONTS[text]), is_whole=False)
        if text in glyphs.SILENT or text in glyphs.SILENT_WITH_ARGUMENT:
            if text in glyphs.SILENT_WITH_ARGUMENT:
                self.raw("[", "]"), self.raw()
            elif text in (r"\uncover", r"\onslide", r"\visible", r"\alert"):
                self.raw("<", ">")
            return []
        if text in glyphs.SPACES:
            return [_Atom("space", _space(glyphs.SPACES[text]))]
        if text in (r"\hspace", r"\mspace", r"\mkern", r"\kern", r"\hskip", r"\mskip"):
            self.accept("*")
            self.raw() if text.endswith("space") else self.skip_length()
            return [_Atom("space", _space(0.5 * text.startswith(r"\h")))]
        if text == r"\begin":
            return [self.environment(style)]
        return [self.operator(text, style) or _Atom("ord", self.drawn(text, style) or self.letter(text, style))]

    def operator(self, text: str, style: _Style) -> _Atom | None:
        """Read what has a class of its own."""
        small = _Style(is_script=True)
        if text in glyphs.FUNCTIONS or text == r"\operatorname":
            limits = text in glyphs.WITH_LIMITS or (text == r"\operatorname" and self.accept("*"))
            name = _upright(text[1:]) if text in glyphs.FUNCTIONS else self.argument(small._replace(font="ROMAN"))
            return _Atom("op", name, limits=limits and style.is_display)
        if text in glyphs.CLASSES:
            return _Atom(glyphs.CLASSES[text], self.argument(style), limits=text == r"\mathop" and style.is_display)
        if text in glyphs.SIZES or text == r"\middle":
            height, side = glyphs.SIZES.get(text, (0, "m"))
            kind, sign = self.delimiter()
            size = f' minsize="{height}em" maxsize="{height}em"' if height else ""
            sides: dict[str, Kind] = {"l": "open", "r": "close", "m": "rel"}
            return _Atom(sides.get(side, kind), _operator(sign, f'stretchy="true" symmetric="true"{size}'))
        if text in (r"\overset", r"\stackrel", r"\underset"):
            note, base = self.argument(small), self.unit(style._replace(is_outer=False), is_whole=False)
            name = "munder" if text == r"\underset" else "mover"
            body = _row([atom.written() for atom in base])
            return _Atom(base[0].kind if base else "ord", f"<{name}>{body}{note}</{name}>")
        if text in glyphs.ARROWS:
            below, above = self.inner(self.raw("[", "]"), small), self.argument(small)
            arrow = _operator(glyphs.ARROWS[text], 'stretchy="true"')
            return _Atom("rel", f"<munderover>{arrow}{below}{_row([_space(0.4), above, _space(0.4)])}</munderover>")
        if text in glyphs.BRACES:
            name, brace = glyphs.BRACES[text]
            return _Atom("ord", f"<{name}>{self.argument(style)}<mo>{brace}</mo></{name}>", limits=True)
        if text == r"\not":
            return _Atom("rel", _operator(unicodedata.normalize("NFC", self.delimiter()[1] + "\u0338")))
        kind, sign = glyphs.SYMBOLS.get(text, ("ord", text))
        if kind == "op":
            return _Atom(kind, _operator(sign, 'movablelimits="true"'), limits=sign not in "∫∬∭∮")
        return None if kind == "ord" else _Atom(kind, _operator(sign))

    def drawn(self, text: str, style: _Style) -> str | None:
        """Read a command that draws something round its arguments."""
        if text in glyphs.ACCENTS:
            return self.accented(self.argument(style), glyphs.ACCENTS[text])
        if text in glyphs.WIDE_ACCENTS:
            return self.accented(self.argument(style), glyphs.WIDE_ACCENTS[text], "true")
        if text in glyphs.RULED:
            return f'<mrow class="{glyphs.RULED[text]}">{self.argument(style)}</mrow>'
        if re.fullmatch(r"\\(?:[dtcs]|nice)?frac|\\[dt]?binom", text):
            return self.fraction(text, self.argument(style), self.argument(style))
        if text == r"\sqrt":
            degree, body = self.raw("[", "]"), self.argument(style)
            return f"<mroot>{body}{self.inner(degree, style)}</mroot>" if degree else f"<msqrt>{body}</msqrt>"
        if text == r"\left":
            opening, parts = self.delimiter()[1], _spaced(self.atoms(style._replace(is_outer=False)), style)
            self.expect(r"\right")
            return _fenced(opening, "".join(parts), self.delimiter()[1])
        if text == r"\phantom":
            return f"<mphantom>{self.argument(style)}</mphantom>"
        if text == r"\substack":
            self.expect("{")
            return self.table("substack", style, "}")
        if text == r"\tag":
            brackets = scan("" if self.accept("*") else "()")
            return _row([_space(2), *self.words([*brackets[:1], *self.raw(), *brackets[1:]], "")])
        if text in glyphs.TEXTS:
            return _row(list(self.words(self.raw(), glyphs.TEXTS[text])))
        return None

    def letter(self, text: str, style: _Style) -> str:
        sign = glyphs.SYMBOLS.get(text, ("ord", text))[1]
        if sign[0] == "\\" and len(sign) > 1:
            return f'<mtext class="source">{escape(text)}</mtext>'
        is_styled = style.font not in ("", "ROMAN")
        shown = escape("".join(glyphs.styled(each, style.font) for each in sign) if is_styled else sign)
        if sign[0].isdecimal():
            return f"<mn>{shown}</mn>"
        is_italic = not style.font and sign[0].isalpha() and not "Α" <= sign <= "Ω"
        return f"<mi>{shown}</mi>" if is_italic else f'<mi mathvariant="normal">{shown}</mi>'

    def accented(self, base: str, sign: str, stretchy: str = "false") -> str:
        if sign == "¯":  # fonts set a macron as a hairline that touches its letter
            return f'<mrow class="overline">{base}</mrow>'
        return f'<mover accent="true">{base}<mo stretchy="{stretchy}">{sign}</mo></mover>'

    def fraction(self, text: str, top: str, bottom: str) -> str:
        if text.endswith(("binom", "choose")):
            return _fenced("(", f'<mfrac linethickness="0">{top}{bottom}</mfrac>', ")")
        size = {"d": ' displaystyle="true"', "t": ' displaystyle="false"'}.get(text[1], "")
        return f"<mfrac{size}>{top}{bottom}</mfrac>"

    def delimiter(self) -> tuple[Kind, str]:
        text = self.word()
        return glyphs.SYMBOLS.get(text, ("ord", text.replace(".", "")))

    def words(self, tokens: list[TexToken], look: str) -> Iterator[str]:
        """Text, in which formulas may stand between dollars."""
        runs: list[list[TexToken]] = [[]]
        for token in tokens:
            runs.append([]) if token.text in ("$", r"\(", r"\)") else runs[-1].append(token)
        for number, run in enumerate(runs):
            if number % 2:
                yield self.inner(run, _Style())
            elif text := "".join(map(_in_text, run)):
                yield f"<mtext{f' class={look}' * bool(look)}>{escape(text)}</mtext>"

    def environment(self, style: _Style) -> _Atom:
        name = self.word().rstrip("*")
        if _WITH_COLUMNS.fullmatch(name):
            self.raw("[", "]"), self.raw()
        before, body = len(self.signed), self.table(name, style, r"\end")
        self.raw()
        fences = glyphs.FENCES.get(name)
        return _Atom(
            "ord", _fenced(fences[0], body, fences[1:]) if fences else body, has_marks=len(self.signed) > before
        )

    def table(self, name: str, style: _Style, closing: str) -> str:
        is_aligned = bool(_ALIGNED.fullmatch(name))
        is_matrix = name.endswith(("matrix", "stack", "cases"))
        is_small = "small" in name or name.startswith("sub")
        is_display = not (is_matrix or is_small or name == "array")
        style = _Style(style.font, is_small, is_display, style.is_outer and not is_matrix)
        rows = []
        while True:
            cells = [self.atoms(style)]
            while self.accept("&"):  # in an alignment, a sign may open a cell
                cells.append([_Atom("ord", "")] * is_aligned + self.atoms(style))
            is_last = not (self.accept("\\\\") or self.accept(r"\cr"))
            if not is_last or any(cells):
                rows.append(self.cells(cells, style))
            if is_last:
                break
            self.skip_length(r"\[", r"\]")
        if closing:
            self.expect(closing)
        kind = "eqnarray" if "eqnarray" in name else "aligned" if is_aligned else "cases" if "cases" in name else ""
        width = max((len(cells) for cells, _ in rows), default=0)
        written = "".join(
            f"<mtr>{''.join(f'<mtd>{cell}</mtd>' for cell in cells + [''] * (width - len(cells)))}{signs}</mtr>"
            for cells, signs in rows
        )
        size = ' scriptlevel="1"' * is_small + ' displaystyle="true"' * is_display
        return f'<mtable class="{kind or ("matrix" if not is_display else "rows")}"{size}>{written}</mtable>'

    def cells(self, cells: list[list[_Atom]], style: _Style) -> tuple[list[str], str]:
        """Write a row, and a last cell with the sign of each step that has not had one."""
        marks = dict.fromkeys(self.mark(atom) for cell in cells for atom in cell if style.is_outer)
        signs = "".join(mark.sign for mark in marks if mark and mark not in self.signed)
        self.signed |= set(filter(None, marks))
        written = [self.marked(cell, style) for cell in cells]
        return written, f'<mtd class="signs"><mtext><span>{signs}</span></mtext></mtd>' if signs else ""

    def mark(self, atom: _Atom) -> Highlight | None:
        return self.marker(atom.start) if self.marker and atom.start >= 0 and not atom.has_marks else None

    def marked(self, atoms: list[_Atom], style: _Style) -> str:
        parts, run = [], zip(atoms, _spaced(atoms, style), strict=True)
        for mark, group in groupby(run, lambda pair: self.mark(pair[0]) if style.is_outer else None):
            body = "".join(written for _, written in group)
            parts.append(f"<mrow{mark.attributes}>{body}</mrow>" if mark else body)
        return "".join(parts)


def display(tokens: Sequence[TexToken], marker: Marker | None = None) -> str:
    """A displayed formula, in the rows that its author gave it."""
    typesetter, texts = _Typesetter(tokens, marker), {token.text for token in tokens}
    body = typesetter.table("aligned" if "&" in texts and r"\begin" not in texts else "", _Style(is_outer=True), "")
    if typesetter.peek():
        raise Malformed(f"{typesetter.peek()} closes nothing")
    return f'<math display="block">{body}</math>'


def _breaks(atoms: Sequence[_Atom], is_large: bool) -> set[int]:
    """The atoms before which a line may break: at a sign; in a long term, at a factor; in a long factor, inside it.

    A line of text ends with its sign, and a line of a display begins with it.
    """
    signs, factors, inner, depth = {0}, set[int](), set[int](), 0
    for k, (before, atom) in enumerate(pairwise(atoms), 1):
        depth = max(0, depth + (before.kind == "open") - (before.kind == "close"))
        sign, other = (atom, before) if is_large else (before, atom)
        if (sign.kind in _GAPS and other.kind != "rel") or before.kind == "punct":
            (inner if depth else signs).add(k)
        elif before.kind == "close" and atom.kind in ("open", "ord", "op"):
            (inner if depth else factors).add(k)
    for finer in (factors, inner):
        runs = (range(start, end) for start, end in pairwise([*sorted(signs), len(atoms)]))
        signs |= finer.intersection(chain.from_iterable(run for run in runs if len(run) > SHORT_TERM))
    return signs


def inline(tokens: Sequence[TexToken], marker: Marker | None = None, is_large: bool = False) -> str:
    """A formula that wraps like text. Browsers never break a <math> element, so it is made of several."""
    typesetter, style = _Typesetter(tokens, marker), _Style(is_display=is_large, is_outer=True)
    atoms = typesetter.atoms(style)
    if typesetter.peek():
        return display(tokens, marker).replace(' display="block"', "", 1)
    written, breaks = _spaced(atoms, style), _breaks(atoms, is_large)
    opening, parts = '<math displaystyle="true">' if is_large else "<math>", []
    for mark, run in groupby(range(len(atoms)), lambda k: typesetter.mark(atoms[k])):
        body = "".join(f"</math>{opening}" * bool(place and k in breaks) + written[k] for place, k in enumerate(run))
        parts.append(f"<span{mark.attributes}>{opening}{body}</math></span>" if mark else f"{opening}{body}</math>")
    return "".join(parts)
