"""Moving along tokens as TeX does: by groups, arguments and scripts."""

from typing import Any

from derivations.latex import spellings as sp
from derivations.latex.errors import Cause, ReadError, fault
from derivations.latex.nodes import Grammar, Node
from derivations.latex.tokens import Token, Tokens, is_digit, outermost, step


class Cursor:
    def __init__(self, tokens: Tokens, grammar: Grammar, depth: int = 0, place: int = 0) -> None:
        end = tokens[-1].end if tokens else place
        self.tokens, self.grammar, self.depth = [*tokens, Token("", end, end + 1)], grammar, depth
        self.k, self.next = 0, self.tokens[0]
        self.end = self.next.start  # of the last token that was taken
        self.ends: dict[str, int] = {}  # of the last subscript and superscript

    def take(self) -> Token:
        token = self.next
        if not token.text:
            raise self.error("the formula ends too soon")
        self.k += 1
        self.next, self.end = self.tokens[self.k], token.end
        return token

    def accept(self, *texts: str) -> Token | None:
        return self.take() if self.next.text in texts else None

    def ahead(self, k: int = 1) -> str:
        return self.tokens[self.k + k].text if self.k + k < len(self.tokens) else ""

    def after_scripts(self) -> int:
        """The position of the first token after the next one and its scripts."""
        k = self.k + 1
        while self.tokens[k].text in ("_", "^") and self.tokens[k + 1].text:
            k = self.closing(k + 1) + 1
        return k

    def closing(self, k: int) -> int:
        """The position of the bracket that closes the one at k. For any other token, it is k."""
        depth = step(self.tokens[k])
        while depth > 0 and self.tokens[k + 1].text:
            k += 1
            depth += step(self.tokens[k])
        return k

    def error(self, message: str = "", cause: Cause = Cause.MALFORMED) -> ReadError:
        token = self.next
        if not message:
            shown = sp.WRITTEN.get(token.text, token.text)
            message = "this bar is never closed" if shown in ("|", "‖") else f"`{shown}` is not read here"
        return fault(message if token.text or message[0] != "`" else "something is missing here", *token[1:3], cause)

    def node(self, kind: str, args: tuple[Node, ...], first: Token | Node, data: Any = None) -> Node:
        return Node(kind, args, first.start, self.end, data)

    def bracketed(self) -> Tokens:
        """The tokens inside the bracket that opens here."""
        first, self.k = self.k + 1, self.closing(self.k)
        if self.k < first or self.tokens[self.k].text not in sp.CLOSERS:
            raise self.error("a bracket is wanted here")
        self.next = self.tokens[self.k]
        self.take()
        return tuple(self.tokens[first : self.k - 1])

    def argument(self) -> Tokens:
        """What TeX takes as an argument: a group, or one token with its accents."""
        if self.next.text == "{":
            tokens = self.bracketed()
            while tokens and tokens[0].text == "{" and outermost(tokens) == [0]:
                tokens = tokens[1:-1]
            return tokens
        if step(self.next):
            raise self.error("put braces round this argument")
        taken = [self.take()]
        while taken[-1].text in sp.ACCENT_COMMANDS and not step(self.next):
            taken.append(self.take())
        return tuple(taken)

    def script(self) -> Tokens:
        braced, tokens = self.next.text == "{", self.argument()
        runs_on = not braced and is_digit(tokens[0].text) and is_digit(self.next.text) and not self.next.spaced
        if runs_on and not self.grammar.page:
            raise self.error("put braces round a script of several digits", Cause.AMBIGUOUS)
        if not tokens and not self.grammar.page:
            raise self.error("this script is empty")
        return tokens

    def scripts(self) -> dict[str, Tokens]:
        """A subscript and a superscript, in either order."""
        found: dict[str, Tokens] = {}
        while self.next.text in ("_", "^") and self.next.text not in found:
            mark = self.take().text
            found[mark] = self.script()
            self.ends[mark] = self.end
        return {mark: tokens for mark, tokens in found.items() if tokens}
