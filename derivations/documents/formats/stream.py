"""TeX's input: the tokens of a text, read only when asked for, after those that were put back."""

import re
from collections.abc import Iterable, Sequence

from derivations.documents.formats.source import Limit
from derivations.latex.tex import TOKEN, TexToken

PARAGRAPH = "\n"  # the text of the token for a blank line
SPACES = (" ", PARAGRAPH)
MAX_TOKENS = 200_000  # in a formula or an argument, counting every expansion
DIRECTIVE = re.compile(r"[\s%]*regproof\s*:\s*", re.IGNORECASE)
_INTERNAL_NAME = re.compile(r"\\[A-Za-z]*@[A-Za-z@]*")
_EXPL3_NAME = re.compile(r"\\[A-Za-z@_:]+")

Tokens = list[TexToken]


def written(tokens: Iterable[TexToken]) -> str:
    return "".join(token.text for token in tokens)


class Stream:
    def __init__(self, text: str = "", start: int = 0, end: int | None = None, tokens: Sequence[TexToken] = ()) -> None:
        self.text, self.position, self.end = text, start, len(text) if end is None else end
        self.pending = list(reversed(tokens))
        self.has_comments = True  # in Markdown's prose, % is a character
        self.is_expl3 = False  # then spaces mean nothing, and names may hold _ and :
        self.directives: list[tuple[int, int]] = []  # the comments to regproof that were passed
        self.reached = start  # the end of the furthest token that was taken
        self.work = 0  # tokens taken
        self.wasted = 0  # those taken in search of a delimiter that never came

    def pop(self) -> TexToken | None:
        self.work += 1
        if self.pending:
            return self.pending.pop()
        names = _EXPL3_NAME if self.is_expl3 else _INTERNAL_NAME
        while found := TOKEN.match(self.text, self.position, self.end):
            start, text = self.position, found[0]
            if found.lastgroup == "space" and self.is_expl3:
                self.position = found.end()
                continue
            if found.lastgroup == "space":
                text = PARAGRAPH if self.text.count("\n", max(start - 1, 0), found.end()) > 1 else " "
            elif found.lastgroup and self.has_comments:
                if DIRECTIVE.match(text):
                    self.directives.append((start, start + len(text.rstrip())))
                self.position = found.end()
                continue
            elif found.lastgroup:
                self.position += 1
                return TexToken("%", start, start + 1)
            elif text[0] == "\\" and (internal := names.match(self.text, start, self.end)):
                found, text = internal, internal[0]
            self.position = found.end()
            return TexToken(text, start, self.position)
        return None

    def push(self, tokens: Sequence[TexToken]) -> None:
        self.pending += reversed(tokens)

    def seek(self, offset: int) -> None:
        """Go on from a later place in the text."""
        while self.pending and self.pending[-1].end <= offset:
            self.pending.pop()
        self.position = max(self.position, offset)

    def is_literal(self, token: TexToken) -> bool:
        """Whether the token stands in the text, and was not made by a macro."""
        return token.end - token.start == len(token.text) and self.text.startswith(token.text, token.start)

    def solid(self) -> TexToken | None:
        """Take the next token that is not a space."""
        while (token := self.pop()) and token.text in SPACES:
            pass
        return token

    def accept(self, text: str) -> TexToken | None:
        """Take this token if it is next, after any spaces in the paragraph."""
        passed = []
        while (token := self.pop()) and token.text == " " != text:
            passed.append(token)
        if token and token.text == text:
            self.reached = max(self.reached, token.end)
            return token
        self.push([*passed, token] if token else passed)
        return None

    def until(self, closer: Sequence[str], opener: str = "{") -> Tokens | None:
        """Take the tokens before `closer`, and drop it. Braces and `opener` nest. If it never comes, take nothing."""
        taken: Tokens = []
        depth = nested = 0
        while depth >= 0 and (token := self.pop()):
            taken.append(token)
            if len(taken) > MAX_TOKENS:
                self.push(taken)
                raise Limit(f"an argument of a macro is longer than {MAX_TOKENS:,} tokens")
            if not depth and token.text == closer[-1] and nested:
                nested -= 1
            elif not depth and token.text == opener != "{" and opener != closer[-1]:
                nested += 1
            else:
                closes = token.text == closer[-1] and depth == closer.count("{")
                if closes and [each.text for each in taken[-len(closer) :]] == list(closer):
                    self.reached = max(self.reached, token.end)
                    return taken[: -len(closer)]
                depth += (token.text == "{") - (token.text == "}")
        self.push(taken)
        self.wasted += len(taken) + 1
        if self.wasted > MAX_TOKENS:
            self.wasted = 0
            raise Limit("the arguments of macros here are never closed")
        return None

    def delimited(self, opener: str = "[", closer: str = "]") -> Tokens | None:
        """Take an optional argument, if one comes next."""
        first = self.accept(opener)
        inside = self.until([closer], opener) if first else None
        if first and inside is None:
            self.push([first])
        return inside

    def argument(self) -> Tokens:
        """Take a group, without its braces, or else one token."""
        token = self.solid()
        if token and token.text not in ("{", "}"):
            self.reached = max(self.reached, token.end)
            return [token]
        inside = self.until("}") if token and token.text == "{" else None
        if token and inside is None:
            self.push([token])
        return inside or []

    def word(self) -> str:
        return written(self.argument()).strip()
