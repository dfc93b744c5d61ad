"""Moving along TeX's tokens by their arguments, while the parser's tokens are put out."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence

from derivations.latex import spellings as sp
from derivations.latex.errors import Cause, ReadError, fault
from derivations.latex.tex import TexToken
from derivations.latex.tokens import MAX_NESTING, Gap, Token, is_digit

_OPTIONAL = {"*": re.compile(r"\*"), "<": re.compile(r"<[\d+.-][^<>]*>"), "o": re.compile(r"\[[^\[\]]*\]")}
_OPTIONAL |= {"d": re.compile(r" ?[-+\d. ]+[a-z]{2}"), "r": re.compile(r"\*?(\[ ?-?[\d.]+ ?(\\?[a-z]{2,}) ?\])?")}
_OPTIONAL |= {"#": re.compile(r" ?\\#[^()]*\)")}  # the rest of a bookdown label


class TexCursor(ABC):
    def __init__(self, raw: Sequence[TexToken], words: frozenset[str], page: bool) -> None:
        self.raw, self.words, self.page = raw, words, page
        self.texts = [*(token.text for token in raw), ""]
        self.out: list[Token] = []
        self.k = self.depth = self.scripts = self.angles = 0
        self.gap, self.spaced = Gap.NONE, False
        self.environments: list[tuple[int, str]] = []  # where in `out` each open one starts, and its name
        self.closers: dict[int, int] = {}
        opened = []
        for k, text in enumerate(self.texts):
            if text == "{":
                opened.append(k)
            elif text == "}" and opened:
                self.closers[opened.pop()] = k

    @abstractmethod
    def run(self, stop: int, font: str) -> None: ...
    @abstractmethod
    def unit(self, stop: int, font: str, alone: bool) -> None: ...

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
            out[-1] = out[-1]._replace(text=pair or "not", end=end, font="", note="iid" * (pair == "iid"))
        else:
            out.append(Token(text, start, end, font, self.gap, self.spaced, note))
        self.gap, self.spaced = Gap.NONE, False

    def space(self, gap: Gap) -> None:
        self.gap = Gap.COLUMN if gap == self.gap == Gap.WIDE and self.page else max(gap, self.gap)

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
