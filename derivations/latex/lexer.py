"""From TeX's tokens to the parser's: one spelling for each thing, and nothing that only changes the look."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import cached_property

from derivations.latex import plain, typography
from derivations.latex import spellings as sp
from derivations.latex.brackets import paired
from derivations.latex.errors import Cause, fault
from derivations.latex.markup import Markup
from derivations.latex.tex import TexToken, scan
from derivations.latex.tokens import MAX_NESTING, PROSE, Gap, Token, Tokens, is_digit, outermost, relates, spell, step
from derivations.latex.words import names
from derivations.terms.labels import ACCENTS, LOWERED, RAISED

MAX_LENGTH, MAX_TOKENS = 100_000, 200_000
_SMALL = {small: ("_", c) for c, small in LOWERED.items()} | {
    small: ("^", c) for c, small in RAISED.items() if c != "*"
}
_SMALL["ᵧ"] = ("_", "y")  # Unicode has no small y, so people take this γ
_COMBINING = {mark: "\\" + name for name, mark in ACCENTS.items()} | {"\u0305": r"\bar"}
_ARITY = dict.fromkeys(sp.ACCENT_COMMANDS, 1) | {r"\frac": 2, r"\binom": 2, r"\sqrt": 1}
_ASCII = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ")
_SIMPLE = frozenset("0123456789+-)[]=/;") | sp.LETTERS
_TELLING = {r"\equiv": "equiv", "≡": "equiv", r"\times": "times", "×": "times"}
_TELLING |= {"*": "star", r"\entrywise": "entrywise"}
_TELLING |= {r"\downarrow": "above", r"\searrow": "above", r"\uparrow": "below", r"\nearrow": "below"}
_LEFT_TRANSPOSE = re.compile(r"\{\}\^(t|\{t\}) ?[A-Z(\\]")
_BESIDE_DOTS = sp.JOINS | {",", ".", ";", "&&", "\\\\"}
# What \beta, \frac, \tau, \rho and the like turn into when Python or JSON takes the backslash for an escape.
_SWALLOWED = re.compile(
    r"[\a\b\f\v]|\t(?:au|ext|frac|heta|ilde|imes|op\b|r[({])|\r(?:angle|ho|ight|[vV]ert)|\n(?:abla|eq\b)"
)


def tokenize(text: str, words: frozenset[str] = frozenset()) -> Tokens:
    """`words` are the names of several letters that are declared; other letters in a row are a product."""
    if len(text) > MAX_LENGTH:
        raise fault(f"a statement may have at most {MAX_LENGTH:,} characters", 0, 1, Cause.LIMIT)
    if lost := _SWALLOWED.search(text):
        message = r'a backslash was taken for an escape; in Python write r"...", and in JSON double it'
        raise fault(message, *lost.span(), Cause.MALFORMED)
    return lex(plain.tex_tokens(text, words=words) if plain.is_plain(text) else scan(text), words)


def lex(raw: Sequence[TexToken], words: frozenset[str] = frozenset(), page: bool = False) -> Tokens:
    """On a `page`, only a formula that is beyond a limit raises an error."""
    if len(raw) > MAX_TOKENS:
        raise fault(f"a formula may have at most {MAX_TOKENS:,} tokens", raw[0].start, raw[0].end, Cause.LIMIT)
    lexer = _Lexer(raw, words, page)
    lexer.run(len(raw), "")
    while lexer.environments:
        lexer.complain("this environment is never ended", lexer.out[min(lexer.environments[-1][0], len(lexer.out) - 1)])
        lexer.end(raw[-1])
    return tuple(paired(_laid_out(lexer.out), page))


def is_command(text: str) -> bool:
    """Whether this command has a meaning of its own, so that no given can take it for a name."""
    tables = (sp.SPELLING, sp.LETTERS, sp.FUNCTIONS, _ARITY, _READERS, typography.SWITCHES)
    return any(text in table for table in tables)


def _laid_out(tokens: list[Token]) -> list[Token]:
    """Outside a matrix, the end of a row or a column is only a gap before the next token."""
    out: list[Token] = []
    grids, gap = 0, Gap.NONE
    for token in tokens:
        grids += (token.text == r"\begin") - (token.text == r"\end")
        if out and (sign := _missing(out, token)):
            out.append(token._replace(text=sign, end=token.start))
        if token.text == "\\\\" and not grids:
            gap = Gap.ROW
        elif token.text == "&&" and not grids:
            gap = Gap.ALIGNED_ROW if gap >= Gap.ROW else max(token.gap, Gap.QUAD if gap else Gap.COLUMN)
        elif not gap:
            out.append(token)
        else:
            is_repeated = gap >= Gap.ROW and out and token.text in sp.JOINS and token.text == out[-1].text
            out += [] if is_repeated else [token._replace(gap=max(gap, token.gap))]
            gap = Gap.NONE
    return out


def _missing(before: list[Token], token: Token) -> str:
    """The + or the comma that is written on only one side of some dots. It is put in before this token."""
    if before[-1].text != r"\dots" or len(before) < 2:
        return ""
    left, right = before[-2].text, token.text
    if right in ("+", ",") and left not in _BESIDE_DOTS and left not in sp.BRACKETS:
        before.insert(-1, before[-1]._replace(text=right))
    return left if left in ("+", ",") and right not in _BESIDE_DOTS and right not in sp.CLOSERS else ""


def _is_bare_operator(tokens: list[Token]) -> bool:
    """Whether these are an operator with only its scripts, or ∂/∂x, so that what it acts on must follow."""
    outer = [tokens[k].text for k in outermost(tokens)]
    if outer[0] == r"\frac":
        return len(outer) == 3 and spell(tokens[1:4]).startswith(r"\partial") and tokens[3].text == "}"
    return (
        (outer[0] in sp.OPERATORS or outer[0] in sp.FUNCTIONS) and len(outer) % 2 == 1 and {*outer[1::2]} <= {"_", "^"}
    )


class _Lexer(Markup):
    def run(self, stop: int, font: str) -> None:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise self.too_deep()
        marks = [len(self.out)]  # where this group starts, and each \left in it
        while self.k < stop:
            text = self.texts[self.k]
            if text == " ":
                self.k, self.spaced = self.k + 1, True
            elif text in typography.SWITCHES:
                self.k, font = self.k + 1, typography.SWITCHES[text]
            elif text in (r"\over", r"\choose"):
                self.stacked(marks[-1], stop, font)
            else:
                self.unit(stop, font, False)
                if text == r"\left":
                    marks.append(len(self.out))
                elif text == r"\right" and marks[1:]:
                    marks.pop()
        self.depth -= 1

    def unit(self, stop: int, font: str, alone: bool) -> None:
        """Read a character, a group, or a command with its arguments. `alone` says that it is an argument."""
        token = self.raw[self.k]
        text, start = token.text, token.start
        self.k += 1
        if text in _SIMPLE:
            self.emit(text, start, font)
        elif text in _ASCII:
            self.letters(token, self.k if alone else stop, font)
        elif text == "{" and self.k - 1 in self.closers:
            self.group(stop, font)
        elif text in ("{", "}"):
            self.complain(f"this `{text}` is not closed" if text == "{" else "this `}` closes nothing", token)
        elif reader := _READERS.get(text):
            reader(self, token, stop, font)
        elif self.page and text in (r"\vec", r"\overrightarrow", r"\vect", r"\mat", r"\matr"):
            self.styled(token, stop, font)
        elif text.lstrip("\\").isspace():
            self.space(Gap.WIDE)
        elif text in sp.BARS:
            self.emit(sp.BARS[text][0], start, note=sp.BARS[text][1])
        elif text in (r"\eqno", r"\leqno"):
            self.k = stop
        elif text.isascii() or text in sp.SPELLING:
            self.mark(token, stop, font)
        else:
            self.foreign(token, stop, font)

    def script(self, token: TexToken, stop: int, font: str) -> None:
        follows_group = self.texts[self.k - 2] == "}"
        if follows_group and self.page and _LEFT_TRANSPOSE.match("".join(self.texts[max(0, self.k - 3) : self.k + 5])):
            self.skipped(stop)
            self.emit(sp.LEFT_TRANSPOSE, token.start)
        elif self.out and self.out[-1].text in ("~", "to", "=") and not (follows_group or self.scripts):
            self.noted(len(self.out) - 1, self.aside(stop), token)
        else:
            self.emit(token.text, token.start)
            self.scripts += token.text == "_"
            self.argument(stop, "")
            self.scripts -= token.text == "_"

    @cached_property
    def has_relation(self) -> bool:
        """If a claim has none, its ~ is the relation, and no space."""
        return any(sp.SPELLING.get(text) in sp.STATEMENTS for text in self.texts)

    @cached_property
    def has_integral(self) -> bool:
        return any(sp.SPELLING.get(text) == r"\int" for text in self.texts)

    def mark(self, token: TexToken, stop: int, font: str) -> None:
        text, after = sp.SPELLING.get(token.text, token.text), self.texts[self.k]
        note = _TELLING.get(token.text, "")
        if text == "\\\\":
            self.optional("r", stop)
            if self.environments and self.environments[-1][1].startswith(("multline", "dmath")):
                return None
        elif text == "(" and r"\#" in self.texts[self.k : self.k + 2]:
            return self.optional("#", stop)
        elif text == "." and after == "." and not (self.scripts and self.out[-1].text != ","):
            text = r"\dots"
            while self.k < stop and self.texts[self.k] == ".":
                self.k += 1
        elif text == "<" and self.opens_angle():
            text, self.angles = r"\langle", self.angles + 1
        elif text == ">" and self.angles:
            text, self.angles = r"\rangle", self.angles - 1
        elif text == "!" and after == "=" and not self.page:
            text, self.k = "!=", self.k + 1
        elif text == "," and self.groups_digits():
            note = "number"
        elif token.text == "~" and (self.page or self.has_relation):
            return self.space(Gap.WIDE)
        elif self.page and text == token.text and text not in sp.FUNCTIONS and text[0] == "\\":
            text = sp.CUSTOMARY.get(text, text)
            if bold := sp.BOLD_MACRO.fullmatch(text):
                name = bold[1] or bold[2] or bold[3]
                text, font = name if len(name) == 1 else sp.SPELLING.get("\\" + name, "\\" + name), "bold"
        self.emit(text, token.start, font, note)
        if text == r"\sqrt" and self.peek() == "[":
            return None
        for _ in range(_ARITY.get(text, 0)):
            self.argument(stop, font)
        return None

    def opens_angle(self) -> bool:
        """Whether the < that was just taken starts an inner product, as in <x, y>."""
        is_operand = not self.out or self.out[-1].text in sp.JOINS or self.out[-1].text in sp.BRACKETS
        return is_operand and bool(re.match(r"[^<>=]+,[^<>=]+>", "".join(self.texts[self.k : self.k + 80])))

    def groups_digits(self) -> bool:
        """Whether the comma that was just taken may be part of a number, as in 1,000."""
        around = "".join(text[-1] for text in self.texts[max(0, self.k - 5) : self.k + 4] if text)
        before = min(self.k, 5)
        return bool(
            re.search(r"(?<![\d._^])[1-9]\d{0,2},$|,\d{3},$", around[:before])
            and re.match(r"\d{3}(?!\d)", around[before:])
        )

    def letters(self, first: TexToken, stop: int, font: str) -> None:
        k = end = self.k - 1
        while end < stop and self.texts[end] in _ASCII:
            end += 1
        run, after = "".join(self.texts[k:end]), self.texts[end]
        after = "(" if after in typography.SIZES else after
        names_law = after == "(" and run[0].isupper() and bool(self.out) and self.out[-1].text in ("~", "iid")
        if names_law and run in ("IID", "NID", "NIID", "IIDN", "IN"):  # as econometricians write independent draws
            self.k, self.out[-1] = end, self.out[-1]._replace(text="iid", note="iid")
            return None if run == "IID" else self.emit("N", first.start)
        is_rest = bool(self.out) and self.out[-1].font == "bb" and (self.out[-1].text, run) in sp.PAIRS
        whole = end == k + 1 or is_rest or names_law or (font in typography.UPRIGHT and not re.fullmatch("d[^f]", run))
        is_differential = run[0] == "d" and self.has_integral and re.fullmatch("(d[A-Za-z])+", run)
        for name in run if is_differential else (run,) if whole else names(run, after, self.words, self.page):
            self.k = k + len(name)
            is_board = font == "bb" and name in ("R", "E", "V", "N")
            if is_board or (name == "E" and font in typography.UPRIGHT and not self.scripts):
                name = rf"\mathbb{{{name}}}"
            self.emit(name, self.raw[k].start, font, "word" * (name in sp.STATEMENTS or name in sp.INFIXES))
            k = self.k
        if self.out[-1].note == "word":  # such as "in", which is no relation here
            self.out[-1] = self.out[-1]._replace(text=f"{PROSE}{name}}}", font="text" * (name == "iid"), note=name)
        return None

    def foreign(self, token: TexToken, stop: int, font: str) -> None:
        """A character beyond ASCII: a small script, an accent, or a letter with its accents or in a font."""
        text = token.text
        if text in _SMALL:
            script, k = _SMALL[text][0], self.k - 1
            self.emit(script, token.start)
            self.emit("{", token.start)
            while k < stop and _SMALL.get(self.texts[k], " ")[0] == script:
                self.k = k = k + 1
                self.emit(_SMALL[self.texts[k - 1]][1], self.raw[k - 1].start)
            return self.emit("}", self.raw[k - 1].start)
        if unicodedata.category(text[-1]) == "Cf":  # it has no width
            return None
        for part in unicodedata.normalize("NFKD", text):
            if part in _COMBINING and self.out:
                k = len(self.out) - 1
                self.out[k] = self.out[k]._replace(end=token.end)
                while k and self.out[k - 1].text in sp.ACCENT_COMMANDS:
                    k -= 1
                self.out.insert(k, self.out[k]._replace(text=_COMBINING[part]))
            else:
                is_bold = "BOLD" in unicodedata.name(text[-1], "")
                self.emit(sp.SPELLING.get(part, part), token.start, "bold" if is_bold else font)
        return None

    # ---- Groups

    def group(self, stop: int, font: str) -> None:
        """Braces that are no argument. They stay only where they may be meant to group."""
        self.k -= 1
        opener, mark = self.k, len(self.out)
        before = self.out[-1].text if self.out else ""
        is_argument = before in sp.FUNCTIONS or before in ("E", "/") or (before[:1] == "\\" and not is_command(before))
        self.content(stop, font)
        inner = self.out[mark:]
        if not inner:
            return
        if [token.text for token in inner] == [","]:
            self.out[-1] = inner[0]._replace(note="decimal")
            return
        is_painted = self.texts[opener + 1] in typography.LOOKS and self.texts[self.k] not in ("^", "_", "'")
        is_single = len(inner) == 1 and not is_digit(inner[0].text)
        is_fragment = inner[0].text in ("^", "_", "'", "+", "*") or inner[-1].text in sp.JOINS or relates(inner)
        is_fragment |= _is_bare_operator(inner)
        is_fragment |= sum(map(step, inner)) != 0 or any(token.text in ("\\\\", "&&") for token in inner[:1])
        is_argument &= not is_single or (
            (len(inner[0].text) == 1 or inner[0].text in sp.LETTERS) and inner[0].font != "cal"
        )
        if not is_fragment and (is_argument or self.hides_sum(mark) or not (is_single or is_painted)):
            self.enclose(mark)
        self.widen(mark, self.raw[opener].start)

    def stacked(self, mark: int, stop: int, font: str) -> None:
        r"""TeX's ``a \over b`` takes all of its group."""
        token, self.k = self.raw[self.k], self.k + 1
        end, depth = self.k, 0
        while end < stop and (depth := depth + (self.texts[end] == r"\left") - (self.texts[end] == r"\right")) >= 0:
            end += 1
        self.enclose(mark)
        first = self.out[mark] if self.out[mark:] else Token("", token.start, token.end)
        self.out.insert(mark, first._replace(text=r"\frac" if token.text == r"\over" else r"\binom"))
        mark = len(self.out)
        self.run(end, font)
        self.enclose(mark)


_READERS: dict[str, Callable[[_Lexer, TexToken, int, str], None]] = {
    command: reader
    for commands, reader in (
        ("^_", _Lexer.script),
        ((*typography.GAPS, *typography.LOOKS), _Lexer.look),
        (typography.FONT_OF, _Lexer.styled),
        (typography.SIZES, _Lexer.sized),
        (typography.BRACES, _Lexer.underbraced),
        (sp.commands("overset stackrel underset xrightarrow"), _Lexer.annotated),
        (sp.commands("intertext shortintertext"), _Lexer.intertext),
        (sp.commands("substack"), _Lexer.substack),
        (sp.commands("begin end"), _Lexer.environment),
        (sp.commands("pmatrix matrix cases"), _Lexer.plain_matrix),
    )
    for command in commands
}
