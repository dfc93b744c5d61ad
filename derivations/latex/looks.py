"""Dropping what only changes the look: fonts, sizes, spaces, colours and notes."""

import re

from derivations.latex import spellings as sp
from derivations.latex.errors import fault
from derivations.latex.tokens import MAX_NESTING, Token

_HARMLESS_NOTE = re.compile(r"\(?(def|by|\\eqref|\\ref|[?!]\)?$|[\d,]+\)?$|[a-z]\)$)")


class Cleaner:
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
        gap = 0
        while k < stop:
            token, k = self.raw[k], k + 1
            if token.text in sp.GAPS or (token.gap and self.tie):
                gap = sp.GAPS.get(token.text, sp.WIDE)
            elif token.text not in sp.SILENT:
                new, k = self.command(token, k, stop, bold, out[-1].text if out else "")
                if new:
                    out += [new[0]._replace(gap=gap), *new[1:]]
                    gap = 0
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
            return self.braced(self.clean(first, last, bold), token, k, "()"), k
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

    def braced(self, inner: list[Token], token: Token, k: int, pair: str = "{}") -> list[Token]:
        end = self.raw[k - 1].end
        return [Token(pair[0], token.start, token.end), *inner, Token(pair[1], end - 1, end)]

    def stacked(self, token: Token, k: int, stop: int, bold: bool) -> tuple[list[Token], int]:
        """A note above or below a relation, or the variable below an optimum."""
        first, last, k = self.argument(k, stop)
        note = "".join(t.text for t in self.raw[first:last]).replace(".", "")
        start, end, k = self.argument(k, stop)
        main = self.clean(start, end, bold)
        span = token.start, self.raw[k - 1].end
        if main and main[0].text in sp.STATEMENTS:
            if main[0].text == "~" and re.search("iid|ind", note, re.I):
                return [Token("iid", *span)], k
            if not _HARMLESS_NOTE.match(re.sub(r"\\(text|mathrm)\w*|[{}]", "", note)):
                raise fault("this note changes what the relation means", *span)
            return [Token(main[0].text, *span)], k
        if main and (main[0].text in (r"\arg", "arg") or main[0].text in sp.OPTIMA):
            return [*main, token._replace(text="_"), *self.braced(self.clean(first, last, bold), token, k)], k
        if "*" not in note:  # else it states the shape, as n \times 1 does
            raise fault("only a relation, an optimum or a shape can carry a note", *span)
        return self.braced(main, token, k), k
