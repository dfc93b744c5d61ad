"""Moving along tokens as TeX does: by groups, arguments and scripts."""

from typing import Any

from derivations.latex import spellings as sp
from derivations.latex.errors import ReadError, fault
from derivations.latex.nodes import Grammar, Node
from derivations.latex.tokens import Token, Tokens, step


def is_digit(text: str) -> bool:
    return text.isascii() and text.isdigit()


class Cursor:
    def __init__(self, tokens: Tokens, grammar: Grammar, depth: int = 0, place: int = 0) -> None:
        end = tokens[-1].end if tokens else place
        self.tokens, self.grammar, self.depth, self.k = (*tokens, Token("", end, end + 1)), grammar, depth, 0
        self.bars: list[str] = []

    @property
    def next(self) -> Token:
        return self.tokens[self.k]

    def take(self) -> Token:
        if not self.next.text:
            raise self.error("the formula ends too soon")
        self.k += 1
        return self.tokens[self.k - 1]

    def accept(self, *texts: str) -> Token | None:
        return self.take() if self.next.text in texts else None

    def error(self, message: str = "") -> ReadError:
        token = self.next
        if token.text == r"\dots" or token.text == ".":
            message = r"dots are not read; write a \sum, or a vector"
        return fault(message or f"`{token.text}` is not read here", token.start, token.end)

    def node(self, kind: str, args: tuple[Node, ...], first: Token | Node, data: Any = None) -> Node:
        return Node(kind, args, first.start, self.tokens[self.k - 1].end, data)

    def bracketed(self) -> Tokens:
        """The tokens inside the bracket that opens here."""
        opener, first, depth = self.take(), self.k, 1
        while depth and self.next.text:
            depth += step(self.take())
        if depth or self.tokens[self.k - 1].text != sp.BRACKETS[opener.text]:
            raise fault(f"this `{opener.text}` is not closed by `{sp.BRACKETS[opener.text]}`", opener.start, opener.end)
        return self.tokens[first : self.k - 1]

    def argument(self) -> Tokens:
        """What TeX takes as an argument: a group, or one token."""
        if self.next.text == "{":
            return self.bracketed()
        first = self.take()
        return (
            (first, *self.argument()) if first.text in sp.ACCENT_COMMANDS and self.next.text != first.text else (first,)
        )

    def script(self) -> Tokens:
        if self.next.text == "-" and is_digit(self.tokens[self.k + 1].text):
            return self.take(), self.take()
        braced, tokens = self.next.text == "{", self.argument()
        if not tokens:
            raise self.error("this script is empty")
        if not braced and is_digit(tokens[0].text) and is_digit(self.next.text) and self.next.start == tokens[0].end:
            raise self.error("put braces round a script of several digits")
        is_number = all(is_digit(token.text) or token.text in "-/" for token in tokens)
        return tuple(token._replace(bold=False) for token in tokens) if is_number else tokens

    def scripts(self) -> dict[str, Tokens]:
        """A subscript and a superscript, in either order."""
        found: dict[str, Tokens] = {}
        while self.next.text in ("_", "^") and self.next.text not in found:
            mark = self.take().text
            found[mark] = self.script()
        return found
