"""From LaTeX to tokens: fonts, spacing and layout go, and each token keeps its place in the text."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from derivations.latex import spellings as sp
from derivations.latex.errors import fault
from derivations.terms.labels import ACCENTS, LOWERED, RAISED

MAX_LENGTH, MAX_NESTING = 100_000, 40


class Token(NamedTuple):
    text: str
    start: int
    end: int
    bold: bool = False
    gap: bool = False  # whether a typed space, such as \;, comes before it


Tokens = tuple[Token, ...]

_SMALL = {"_": {small: c for c, small in LOWERED.items()}, "^": {small: c for c, small in RAISED.items() if c != "*"}}
_COMBINING = {mark: "\\" + name for name, mark in ACCENTS.items()}
_PIECE = re.compile(
    r"(?P<comment>%.*)|\\(?P<edge>begin|end)\s*\{(?P<environment>[A-Za-z]+)\*?\}|\\\\(?:\[[\d.]+[a-z]{2}\])?"
    r"|\\perp(?:\s|\\!)*\\perp|\\mathbb\s*(?:\{\s*(?P<board>\w)\s*\}|(?P<bare>\w))|\\(?:operatorname|tag|hspace)\*"
    rf"|(?P<low>[{''.join(_SMALL['_'])}]+)|(?P<high>[{''.join(_SMALL['^'])}]+)"
    rf"|\\[A-Za-z]+|\\[\s\S]|:=|<=|>=|!=|\|\||\S[{''.join(_COMBINING)}]*"
)
_FOR_ALL = re.compile(
    r"(?:,|\\q?quad|\\forall|\\text\s*\{\s*for(?: all| every| each)?\s*\})(?:\s|\\[,;: ]|\\q?quad|\\forall"
    r"|\\text\s*\{\s*for(?: all| every| each)?\s*\}){0,12}[ijkl](?:\s*,\s*[ijkl])?"
    r"(?:\s*=\s*1\s*,(?:\s*2\s*,)?\s*(?:\\[lc]?dots|\.\.\.)\s*,?\s*[npk])?[\s.$]{0,9}$"
)
_ABBREVIATION = re.compile(r"(?:[A-Z]?SS|[A-Z]?MS)[A-Za-z]+$|[A-Z]SS$|[A-Za-z][a-z]{3,}$|VIF$|[AB]IC$")
_CONDITION = re.compile(r"\b(if|when|whenever|under|for|assum\w*|provided|unless|given|where|only|not)\b", re.I)


def tokenize(text: str, words: frozenset[str]) -> Tokens:
    """`words` are the names of several letters that are known; other letters in a row are a product."""
    if len(text) > MAX_LENGTH:
        raise fault(f"a statement may have at most {MAX_LENGTH:,} characters", 0, 1)
    every = _FOR_ALL.search(text, max(0, len(text) - 120))
    raw = list(_pieces(text[: every.start()] if every else text))
    tokens = _with_rows(_with_words(_Cleaner(raw, text).clean(0, len(raw), False), words))
    while tokens and tokens[-1].text in (".", ",", ";"):
        tokens.pop()
    depth = 0
    for token in tokens:
        depth += step(token)
        if depth > MAX_NESTING:
            raise fault(f"brackets may be nested at most {MAX_NESTING} deep", token.start, token.end)
    return tuple(tokens)


def step(token: Token) -> int:
    """How a token changes the depth of brackets."""
    return (token.text in sp.BRACKETS) - (token.text in sp.CLOSERS)


def split(tokens: Sequence[Token], separator: str) -> list[Tokens]:
    """Split at each separator that is outside all brackets."""
    pieces: list[list[Token]] = [[]]
    depth = 0
    for token in tokens:
        depth += step(token)
        if depth == 0 and token.text == separator:
            pieces.append([])
        else:
            pieces[-1].append(token)
    return [tuple(piece) for piece in pieces]


def spell(tokens: Sequence[Token]) -> str:
    """The tokens as the one LaTeX text that stands for all their spellings."""
    texts = [token.text for token in tokens if token.text not in ("{", "}")]
    following = [*texts[1:], ""]
    return "".join(a + " " * (a[0] == "\\" and b[:1].isalpha()) for a, b in zip(texts, following, strict=False))


def _pieces(text: str) -> Iterator[Token]:
    for match in _PIECE.finditer(text):
        piece = match[0]
        texts: list[str] = []
        if match["environment"]:
            if match["environment"] in sp.MATRICES:
                texts = [r"\begin", match["environment"]] if match["edge"] == "begin" else [r"\end"]
            elif match["environment"] not in sp.DISPLAYS:
                raise fault(f"the environment `{match['environment']}` is not read", *match.span())
        elif letter := match["board"] or match["bare"]:
            texts = [rf"\mathbb{{{letter}}}"] if letter in "REVN" else [r"\mathbf", letter]
        elif match["low"] or match["high"]:
            script = "_" if match["low"] else "^"
            texts = [script, "{", *(_SMALL[script][c] for c in piece), "}"]
        elif piece[0] == "\\":
            texts = ["\\\\" if piece[1:2] == "\\" else "\\ " if piece[1:].isspace() else piece.rstrip("*")]
            texts = [r"\perp"] if piece.startswith(r"\perp") else texts
        elif not match["comment"]:
            letter, *marks = (
                [piece] if piece.isascii() or piece in sp.SPELLING else [*unicodedata.normalize("NFD", piece)]
            )
            texts = [*(_COMBINING.get(mark, mark) for mark in reversed(marks)), letter]
        for item in texts:
            yield Token(sp.SPELLING.get(item, item), *match.span(), gap=piece == "~")


class _Cleaner:
    """Drops what only changes the look."""

    def __init__(self, raw: list[Token], text: str) -> None:
        self.raw, self.text, self.depth = raw, text, 0
        self.tie = any(t.text in sp.STATEMENTS and not t.gap for t in raw)  # else ~ is the relation

    def argument(self, k: int, stop: int) -> tuple[int, int, int]:
        """Where the argument at k starts and ends, without its braces, and where the next thing starts."""
        if k >= stop:
            raise fault("an argument is missing here", self.raw[k - 1].start, self.raw[k - 1].end)
        if self.raw[k].text != "{":
            return k, k + 1, k + 1
        depth = 0
        for j in range(k, stop):
            depth += (self.raw[j].text == "{") - (self.raw[j].text == "}")
            if depth == 0:
                return k + 1, j, j + 1
        raise fault("this { is never closed", self.raw[k].start, self.raw[k].end)

    def clean(self, k: int, stop: int, bold: bool) -> list[Token]:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise fault(
                f"commands may be nested at most {MAX_NESTING} deep", self.raw[k - 1].start, self.raw[k - 1].end
            )
        out: list[Token] = []
        gap = False
        while k < stop:
            token, k = self.raw[k], k + 1
            if token.text in sp.GAPS or (token.gap and self.tie):
                gap = True
            elif token.text not in sp.SILENT:
                new, k = self.command(token, k, stop, bold, out[-1].text if out else "")
                if new:
                    out += [new[0]._replace(gap=gap), *new[1:]]
                    gap = False
        self.depth -= 1
        return out

    def command(self, token: Token, k: int, stop: int, bold: bool, before: str) -> tuple[list[Token], int]:
        text = token.text
        if text in sp.SIZED:
            after = self.raw[k].text if k < stop else ""
            side = "l" if text == r"\left" or text[-1] == "l" else "r" if text == r"\right" or text[-1] == "r" else ""
            if side and after in ("|", "‖"):
                return [Token(rf"\{side}{'vert' if after == '|' else 'Vert'}", token.start, self.raw[k].end)], k + 1
            return ([] if after in ("", ".") else [self.raw[k]._replace(start=token.start)]), k + 1
        if text in sp.SILENT_WITH_ARGUMENT:
            return [], self.argument(k, stop)[2]
        if text in (r"\underbrace", r"\overbrace"):
            first, last, k = self.argument(k, stop)
            k = self.argument(k + 1, stop)[2] if k < stop and self.raw[k].text in ("_", "^") else k
            return self.braced(self.clean(first, last, bold), token, k), k
        if text in (r"\overset", r"\stackrel", r"\underset"):
            return self.stacked(token, k, stop, bold)
        if text not in sp.FONTS and text not in sp.UPRIGHT:
            return [token._replace(bold=bold)], k
        if k < stop and (self.raw[k].text in sp.ACCENT_COMMANDS or self.raw[k].text in sp.FONTS):
            return [], k
        first, last, k = self.argument(k, stop)
        end = self.raw[k - 1].end
        content = self.text[self.raw[first].start : self.raw[last - 1].end] if first < last else ""
        word = re.sub(r"\\[,;! ]", "", content).strip()
        if text in sp.UPRIGHT and (word == "E" or re.fullmatch(r"[A-Za-z(][A-Za-z .,'()-]+", word)):
            word = {"E": r"\mathbb{E}", "and": ",", "arg min": "argmin", "arg max": "argmax"}.get(word, word)
            return [Token(word, token.start, end)], k
        inner = self.clean(first, last, bold or text in sp.BOLD)
        if len(inner) == 1:
            return [inner[0]._replace(start=token.start, end=end)], k
        return (self.braced(inner, token, k) if before in ("^", "_", r"\sqrt", *sp.ACCENT_COMMANDS) else inner), k

    def braced(self, inner: list[Token], token: Token, k: int) -> list[Token]:
        end = self.raw[k - 1].end
        return [Token("{", token.start, token.end), *inner, Token("}", end - 1, end)]

    def stacked(self, token: Token, k: int, stop: int, bold: bool) -> tuple[list[Token], int]:
        """A note above or below a relation, or the variable below an optimum."""
        first, last, k = self.argument(k, stop)
        note = "".join(t.text for t in self.raw[first:last]).replace(".", "")
        start, end, k = self.argument(k, stop)
        main = self.clean(start, end, bold)
        if not main or main[0].text not in sp.STATEMENTS:
            if token.text != r"\underset":
                raise fault("only a relation can carry a note", token.start, self.raw[k - 1].end)
            return [*main, token._replace(text="_"), *self.braced(self.clean(first, last, bold), token, k)], k
        relation = main[0].text
        if relation == "~" and re.search("iid|ind", note):
            relation = "iid"
        elif re.fullmatch(r"(\\[a-z]+)?\W*(d|D|a|p|approx|as|asy|H_.*)\W*", note):
            raise fault("this note changes what the relation means", token.start, self.raw[k - 1].end)
        return [Token(relation, token.start, self.raw[k - 1].end)], k


def _with_words(tokens: list[Token], words: frozenset[str]) -> list[Token]:
    """Join the letters at the end of a run, if they spell a name or a function, or look like an abbreviation."""
    out: list[Token] = []
    run: list[Token] = []
    for token in [*tokens, Token("", 0, 0)]:
        letter = len(token.text) == 1 and token.text.isalpha() and token.end == token.start + 1
        if run and not (letter and token.start == run[-1].end):
            if out and out[-1].text in ("^", "_") and len(run) > 1:
                out.append(run.pop(0))
            text = "".join(t.text for t in run)
            for k in range(max(0, len(run) - 24), len(run) - 1):
                tail = text[k:]
                known = tail in words or tail in sp.FUNCTIONS or tail in sp.OPTIMA or tail in sp.LAWS
                if known or (
                    _ABBREVIATION.match(tail) and text[k + 1 :] not in sp.FUNCTIONS and text[k + 1 :] not in words
                ):
                    run[k:] = [run[k]._replace(text=tail, end=run[-1].end)]
                    break
            out += run
            run = []
        (run if letter else out).append(token)
    return out[:-1]


def _with_rows(tokens: list[Token]) -> list[Token]:
    """Outside matrices, drop alignment and remarks in words, and put a comma where a new statement starts."""
    rows: list[list[Token]] = [[]]
    matrices = depth = 0
    for k, token in enumerate(tokens):
        matrices += (token.text == r"\begin") - (token.text == r"\end")
        depth += step(token)
        before, after = tokens[k - 1].text if k else "", tokens[k + 1].text if k + 1 < len(tokens) else "\\\\"
        if token.text in sp.BREAKS and not (matrices and token.text == "\\\\"):
            if depth == 0:
                rows.append([])
            elif k + 1 < len(tokens):
                tokens[k + 1] = tokens[k + 1]._replace(gap=True)
        elif before in ("&", *sp.BREAKS) and after == "\\\\" and not matrices and _is_remark(token.text):
            continue
        elif matrices or token.text != "&":
            rows[-1].append(token)
    out: list[Token] = []
    related = False
    for row in filter(None, rows):
        relates = any(token.text in sp.STATEMENTS for token in row)
        joins = sp.STATEMENTS | {"+", "-", "*", "/", ","}
        if related and out[-1].text in sp.STATEMENTS and row[0].text == out[-1].text:
            out.pop()
        elif related and relates and row[0].text not in joins and out[-1].text not in joins:
            out.append(Token(",", row[0].start, row[0].start))
        out += row
        related |= relates
    return out


def _is_remark(text: str) -> bool:
    return (
        bool(re.fullmatch(r"\(.*\)|.*[a-z] .*|[a-z]{5,}", text)) and not _CONDITION.search(text) and text != "is random"
    )
