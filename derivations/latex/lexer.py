"""From TeX's tokens to the parser's: one spelling for each thing, and nothing that only changes the look."""

import re
import unicodedata
from collections.abc import Sequence

from derivations.latex import looks, plain
from derivations.latex import spellings as sp
from derivations.latex.brackets import paired
from derivations.latex.errors import Cause, ReadError, fault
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
_ARITY = dict.fromkeys(sp.ACCENT_COMMANDS, 1) | {r"\frac": 2, r"\binom": 2, r"\sqrt": 1, "^": 1, "_": 1}
_ASCII = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ")
_SIMPLE = frozenset("0123456789+-)[]=/;") | sp.LETTERS
_OPTIONAL = {"*": re.compile(r"\*"), "<": re.compile(r"<[\d+.-][^<>]*>"), "o": re.compile(r"\[[^\[\]]*\]")}
_OPTIONAL |= {"d": re.compile(r" ?[-+\d. ]+[a-z]{2}"), "r": re.compile(r"\*?(\[ ?-?[\d.]+ ?(\\?[a-z]{2,}) ?\])?")}
_OPTIONAL |= {"#": re.compile(r" ?\\#[^()]*\)")}  # the rest of a bookdown label
_TELLING = {r"\equiv": "equiv", "≡": "equiv", r"\times": "times", "×": "times"}
_TELLING |= {r"\downarrow": "above", r"\searrow": "above", r"\uparrow": "below", r"\nearrow": "below"}
_BESIDE_DOTS = sp.JOINS | {",", ".", ";", "&&", "\\\\"}
_REASON = re.compile(r"\(?(def|by|equiv|\?|!|[\d,]+\)?$|[a-z]\)$)")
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
    tables = (sp.SPELLING, sp.LETTERS, sp.FUNCTIONS, _ARITY, looks.FONT_OF, looks.SIZES, looks.LOOKS, looks.SWITCHES)
    return text == r"\begin" or any(text in table for table in tables)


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
            gap = Gap.ALIGNED_ROW if gap >= Gap.ROW else max(token.gap, gap, Gap.COLUMN)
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


class _Lexer:
    def __init__(self, raw: Sequence[TexToken], words: frozenset[str], page: bool) -> None:
        self.raw, self.words, self.page = raw, words, page
        self.texts = [*(token.text for token in raw), ""]
        self.out: list[Token] = []
        self.k = self.depth = self.scripts = 0
        self.gap, self.spaced = Gap.NONE, False
        self.environments: list[tuple[int, str]] = []  # where in `out` each open one starts, and its name
        self.closers: dict[int, int] = {}
        opened = []
        for k, text in enumerate(self.texts):
            if text == "{":
                opened.append(k)
            elif text == "}" and opened:
                self.closers[opened.pop()] = k

    def complain(self, message: str, token: TexToken | Token, cause: Cause = Cause.MALFORMED) -> None:
        if not self.page:
            raise fault(message, token.start, token.end, cause)

    def too_deep(self) -> ReadError:
        token = self.raw[self.k - 1]
        return fault(f"commands may be nested at most {MAX_NESTING} deep", token.start, token.end, Cause.LIMIT)

    def emit(self, text: str, start: int, font: str = "", note: str = "") -> None:
        """Add a token that reaches from `start` over all that has been taken."""
        out, end = self.out, self.raw[self.k - 1].end
        before = out[-1].text if out else ""
        if (pair := sp.PAIRS.get((before, text))) or (before == r"\not" and text in sp.STATEMENTS):
            out[-1] = out[-1]._replace(text=pair or "not", end=end)
        else:
            out.append(Token(text, start, end, font, self.gap, self.spaced, note))
        self.gap, self.spaced = Gap.NONE, False

    def widen(self, mark: int, start: int) -> None:
        """Let the tokens from `mark` on take in the command that gave them."""
        if out := self.out[mark:] and self.out:
            out[mark] = out[mark]._replace(start=start)
            out[-1] = out[-1]._replace(end=self.raw[self.k - 1].end)

    def enclose(self, mark: int, pair: str = "{}") -> None:
        if self.out[mark:]:
            first, end = self.out[mark], self.out[-1].end
            self.out[mark : mark + 1] = [first._replace(text=pair[0], font=""), first._replace(gap=Gap.NONE)]
            self.out.append(Token(pair[1], end, end))

    # ---- Taking arguments

    def peek(self) -> str:
        while self.texts[self.k] == " ":
            self.k += 1
        return self.texts[self.k]

    def optional(self, kind: str, stop: int) -> None:
        found = _OPTIONAL[kind].match("".join(self.texts[self.k : min(stop, self.k + 80)]))
        length = found.end() if found else 0
        while length > 0:
            length -= len(self.texts[self.k])
            self.k += 1

    def skipped(self, stop: int) -> str:
        """Take an argument, and return its source."""
        self.peek()
        first, last = self.k, self.closers.get(self.k)
        self.k = max(first, min(stop, (last or first) + 1))
        return "".join(self.texts[first + 1 : last] if last else self.texts[first : self.k])

    def content(self, stop: int, font: str) -> None:
        """Read an argument, without its braces."""
        mark = len(self.out)
        self.peek()
        if last := self.closers.get(self.k):
            self.k += 1
            self.run(last, font)
            self.k = last + 1
            return
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise self.too_deep()
        if self.k >= stop:
            self.complain("an argument is missing here", self.raw[min(self.k, len(self.raw)) - 1])
        while self.k < stop and len(self.out) == mark:
            self.unit(stop, font, True)
        self.depth -= 1

    def aside(self, stop: int) -> list[Token]:
        """Read an argument, and keep it out of the formula."""
        kept = self.out, self.gap, self.page, self.environments
        self.out, self.gap, self.page, self.environments = [], Gap.NONE, True, []
        self.content(stop, "")
        taken = self.out
        self.out, self.gap, self.page, self.environments = kept
        return taken

    def argument(self, stop: int, font: str) -> None:
        """Read an argument as one token, or as a group in braces."""
        mark = len(self.out)
        if self.peek() == "{" and self.k in self.closers:
            self.out.append(Token("{", *self.raw[self.k][1:]))
            self.content(stop, font)
            self.gap = Gap.NONE
            self.out.append(Token("}", *self.raw[self.k - 1][1:]))
        elif self.texts[self.k] not in sp.BRACKETS:
            self.content(stop, font)
            if self.out[mark:] and self.out[-1].text == "-" and is_digit(self.texts[self.k]):  # as in A^-1
                self.content(stop, font)
            if len(self.out) > mark + 1 or (self.out[mark:] and self.out[mark].text in sp.JOINS):
                self.enclose(mark)

    # ---- One thing at a time

    def run(self, stop: int, font: str) -> None:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise self.too_deep()
        marks = [len(self.out)]  # where this group starts, and each \left in it
        while self.k < stop:
            text = self.texts[self.k]
            if text == " ":
                self.k, self.spaced = self.k + 1, True
            elif text in looks.SWITCHES:
                self.k, font = self.k + 1, looks.SWITCHES[text]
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
        elif text in looks.FONT_OF or (self.page and text in (r"\vec", r"\vect", r"\mat", r"\matr")):
            self.styled(token, stop, font)
        elif text in looks.SIZES:
            self.sized(token, stop)
        elif text in looks.GAPS or text in looks.LOOKS or text.lstrip("\\").isspace():
            self.look(token, stop, font)
        elif text in sp.BARS:
            self.emit(sp.BARS[text][0], start, note=sp.BARS[text][1])
        elif text in (r"\begin", r"\end"):
            self.environment(token, stop)
        elif text in ("^", "_") and self.out and self.out[-1].text in ("~", "to", "=") and not self.scripts:
            self.noted(len(self.out) - 1, self.aside(stop), token)
        elif text in (r"\overset", r"\stackrel", r"\underset", r"\xrightarrow"):
            self.annotated(token, stop, font)
        elif text in looks.BRACES:
            mark = len(self.out)
            self.content(stop, font)
            if self.peek() in ("_", "^") and self.k < stop:
                self.k += 1
                self.aside(stop)
            if not self.page:
                self.enclose(mark, "()")
            self.widen(mark, start)
        elif text in (r"\eqno", r"\leqno"):
            self.k = stop
        elif text == r"\substack":
            mark = len(self.out)
            self.content(stop, font)
            self.out[mark:] = [t._replace(text=",") if t.text == "\\\\" else t for t in self.out[mark:]]
        elif text.isascii() or text in sp.SPELLING:
            self.mark(token, stop, font)
        else:
            self.foreign(token, stop, font)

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
        elif text == "!" and after == "=" and not self.page:
            text, self.k = "!=", self.k + 1
        elif text == "," and self.groups_digits():
            note = "number"
        elif token.text == "~" and (self.page or any(sp.SPELLING.get(t) in sp.STATEMENTS for t in self.texts)):
            return self.space(Gap.WIDE)
        elif self.page and text == token.text and text not in sp.FUNCTIONS and text[0] == "\\":
            text = sp.CUSTOMARY.get(text, text)
            if bold := sp.BOLD_MACRO.fullmatch(text):
                name = bold[1] or bold[2] or bold[3]
                text, font = name if len(name) == 1 else sp.SPELLING.get("\\" + name, "\\" + name), "bold"
        self.emit(text, token.start, font, note)
        if text == r"\sqrt" and self.peek() == "[":
            return None
        self.scripts += text == "_"
        for _ in range(_ARITY.get(text, 0)):
            self.argument(stop, font if text not in "^_" else "")
        self.scripts -= text == "_"
        return None

    def groups_digits(self) -> bool:
        """Whether the comma that was just taken may be part of a number, as in 1,000."""
        around = "".join(text[-1] for text in self.texts[max(0, self.k - 5) : self.k + 4] if text)
        before = min(self.k, 5)
        return bool(
            re.search(r"(?<![\d._^])[1-9]\d{0,2},$|,\d{3},$", around[:before])
            and re.match(r"\d{3}(?!\d)", around[before:])
        )

    def space(self, gap: Gap) -> None:
        self.gap = Gap.COLUMN if gap == self.gap == Gap.WIDE and self.page else max(gap, self.gap)

    def look(self, token: TexToken, stop: int, font: str) -> None:
        mark = len(self.out)
        self.space(looks.GAPS.get(token.text, Gap.NONE if token.text in looks.LOOKS else Gap.WIDE))
        for kind in looks.LOOKS.get(token.text, ""):
            if kind == "k":
                self.content(stop, font)
            elif kind == "x":
                self.skipped(stop)
            else:
                self.optional(kind, stop)
        if self.hides_sum(mark):
            self.enclose(mark)
        if self.page or len(self.out) == mark + 1:
            self.widen(mark, token.start)

    def hides_sum(self, mark: int) -> bool:
        """Whether the colour round a sum in a claim may be meant as brackets. A page is read as it is seen."""
        inner = self.out[mark:] if not self.page else []
        signs = [k for k in outermost(inner) if inner[k].text in sp.SIGNS]
        return bool(signs) and signs[0] > 0 and not relates(inner)

    def sized(self, token: TexToken, stop: int) -> None:
        text = self.peek() if self.k < stop else ""
        self.k += bool(text) and self.k < stop and text not in "{}"
        if text in sp.BARS:
            self.emit(sp.BARS[text][0], token.start, note=looks.SIZES[token.text] or sp.BARS[text][1])
        elif text not in (".", "", "{", "}"):
            self.emit({"<": r"\langle", ">": r"\rangle"}.get(text) or sp.SPELLING.get(text, text), token.start)

    def letters(self, first: TexToken, stop: int, font: str) -> None:
        k = end = self.k - 1
        while end < stop and self.texts[end] in _ASCII:
            end += 1
        run, after = "".join(self.texts[k:end]), self.texts[end]
        after = "(" if after in looks.SIZES else after
        names_law = after == "(" and run[0].isupper() and bool(self.out) and self.out[-1].text in ("~", "iid")
        whole = end == k + 1 or names_law or (font in looks.UPRIGHT and not re.fullmatch("d[^f]", run))
        for name in (run,) if whole else names(run, after, self.words, self.page):
            self.k = k + len(name)
            is_board = font == "bb" and name in ("R", "E", "V", "N")
            if is_board or (name == "E" and font in looks.UPRIGHT and not self.scripts):
                name = rf"\mathbb{{{name}}}"
            self.emit(name, self.raw[k].start, font, "word" * (name in sp.STATEMENTS or name in sp.INFIXES))
            k = self.k
        if self.out[-1].note == "word":  # such as "in", which is no relation here
            self.out[-1] = self.out[-1]._replace(text=f"{PROSE}{self.out[-1].text}}}", start=first.start)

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
        is_painted = self.texts[opener + 1] in looks.LOOKS and self.texts[self.k] not in ("^", "_", "'")
        is_single = len(inner) == 1 and not is_digit(inner[0].text)
        is_fragment = inner[0].text in ("^", "_", "'", "+", "*") or inner[-1].text in sp.JOINS or relates(inner)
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

    def styled(self, token: TexToken, stop: int, outer: str) -> None:
        font, mark, first = looks.FONT_OF.get(token.text, "bold"), len(self.out), self.k
        self.optional("*", stop)
        self.optional("<", stop)
        first, self.spaced = self.k, True
        source = self.skipped(stop) if font in looks.UPRIGHT or token.text == r"\textbf" else ""
        if not self.spoken(source, font, token):
            self.k = first
            self.content(stop, outer if outer == "bold" and font in ("rm", "text") else font)
        self.spaced = True
        if self.page or len(self.out) == mark + 1 or (self.out[mark:] and self.out[mark].text in sp.ACCENT_COMMANDS):
            self.widen(mark, token.start)

    def spoken(self, source: str, font: str, token: TexToken) -> bool:
        """Add upright text as a word or as prose. Returns False if it is rather mathematics."""
        padded = re.sub(r"\\[,;: ]|~|\\q?quad", " ", re.sub(r"\\[!_]|\\(?:text|math)[a-z]+|[{}]", "", source))
        said = " ".join(padded.split())
        short = said.replace(".", "").replace(" ", "") if re.fullmatch(r"arg ?m..|(\w\.){2,}|p lim", said) else said
        is_word = short.isalnum() and short[0].isalpha()
        is_text = font == "text" or (font == "bold" and " " in said)
        starts_as_formula = re.match(r"(\w+) ?[(\[]", said)
        if (
            is_word
            and short.isascii()
            and len(short) == 1
            and not (is_text and (padded != said or self.gap >= Gap.QUAD))
        ):
            return False
        if is_word and (font == "bold" or (font == "rm" and re.fullmatch("d[^f]", short))):
            return False
        if not is_word:
            has_words = re.search(r"(?<![\\\w])[^\W\d_]{2}|^\(.+\)$" if is_text else r"^[^\W\d_]+([ -]\w+)+$", said)
            is_call = starts_as_formula and starts_as_formula[1] in (*sp.FUNCTIONS, *sp.LAWS, "E")
            if not has_words or is_call or ("$" not in said and re.search(r"\\(left|frac|hat)", said)):
                return False
        phrase = said.replace(".", "").lower()
        self.space(Gap.WIDE if padded[0] == " " else Gap.NONE)
        if phrase in sp.PREDICATES:
            self.emit(sp.PREDICATES[phrase], token.start)
        elif is_word and short.isascii() and short not in sp.STATEMENTS and short not in sp.INFIXES:
            self.emit(r"\mathbb{E}" if short == "E" else short, token.start, font, said)
        else:
            self.emit(f"{PROSE}{said}}}", token.start, "text", said)
        self.space(Gap.WIDE if padded[-1] == " " else Gap.NONE)
        return True

    def annotated(self, token: TexToken, stop: int, font: str) -> None:
        """A note above or below a relation, an operator's variable, or a shape as a reminder."""
        mark = len(self.out)
        self.optional("o", stop)
        note = self.aside(stop)
        if token.text == r"\xrightarrow":
            self.emit("to", token.start)
        else:
            self.content(stop, font)
        if not self.out[mark:]:
            return
        self.widen(mark, token.start)
        main, whole = self.out[mark], token._replace(end=self.raw[self.k - 1].end)
        if main.text in sp.STATEMENTS:
            self.noted(mark, note, token)
        elif main.text in sp.OPERATORS or main.text in sp.FUNCTIONS:
            script = Token("_" if token.text == r"\underset" else "^", main.end, main.end)
            self.out += [script, script._replace(text="{"), *note, script._replace(text="}")]
        else:
            if "*" not in spell(note):
                self.complain("only a relation, an optimum or a shape can carry a note", whole, Cause.UNSUPPORTED)
            self.enclose(mark)

    def noted(self, mark: int, note: list[Token], token: TexToken) -> None:
        """A note on a relation is a reason, unless it is one of those that make another relation."""
        main = self.out[mark]
        said = re.sub(r"[. ]", "", "".join(t.note if t.font == "text" else t.text for t in note)).lower()
        said = {r"\delta": "def", r"\triangle": "def", "{}": ""}.get(said, said)
        is_silent = not note or (main.text == "to" and "to" in said)  # as n → ∞ is
        changed = (new for old, pattern, new in sp.NOTED if old == main.text and pattern.fullmatch(said))
        text = main.text if is_silent else next(changed, main.text)
        is_named = text != main.text and not text.startswith("approx")
        if not (is_silent or is_named or _REASON.match(said)):
            self.complain(
                "this note changes what the relation means",
                token._replace(end=self.raw[self.k - 1].end),
                Cause.UNSUPPORTED,
            )
        self.out[mark] = main._replace(text=text, note=said)

    # ---- Environments

    def environment(self, token: TexToken, stop: int) -> None:
        name = self.skipped(stop).rstrip("*")
        whole = token._replace(end=self.raw[self.k - 1].end)
        if token.text == r"\end":
            if not self.environments or self.environments[-1][1] != name:
                self.complain(f"this ends `{name}`, which was not begun last", whole)
            return self.end(whole) if self.environments else None
        if not (sp.MATRICES.fullmatch(name) or sp.DISPLAYS.fullmatch(name) or name.endswith("cases")):
            self.complain(f"the environment `{name}` is not read", whole, Cause.UNSUPPORTED)
        if re.fullmatch(r"(sub|IEEEeqn)?array|.*align(ed)?at|tabular", name):
            self.optional("o", stop)
            self.skipped(stop)
        elif re.fullmatch(r"\[[tbclr]\]", "".join(self.texts[self.k : self.k + 3])):
            self.k += 3
        if len(self.environments) >= MAX_NESTING:
            raise self.too_deep()
        self.environments.append((len(self.out), name))
        self.emit(r"\begin", token.start, note=name)
        return None

    def end(self, token: TexToken) -> None:
        """An environment is a matrix or a list of cases, or else it only lays out rows and is dropped."""
        mark, name = self.environments.pop()
        out = self.out
        if mark >= len(out) or out[mark].text != r"\begin":  # braces have cut across it
            mark = next((k for k in range(len(out)) if k >= mark and out[k].text == r"\begin"), -1)
            if mark < 0:
                return
        rest = [text for text in self.texts[self.k : self.k + 4] if text != " "]
        if mark and out[mark - 1].text == r"\{" and rest[:2] == [r"\right", "."]:
            mark, name = mark - 1, "cases"
            del out[mark]
        is_operand = mark > 0 and out[mark - 1].text not in (*sp.ARROWS, r"\begin", "\\\\", "&&", ":", ",")
        if name.endswith("cases") and is_operand:
            out[mark] = out[mark]._replace(note="cases")
        elif not sp.MATRICES.fullmatch(name) or (name in ("array", "matrix") and relates(out[mark + 1 :])):
            del out[mark]
            return
        self.emit(r"\end", token.start)
