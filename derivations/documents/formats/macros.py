"""The author's macros. Expanding one only rewrites tokens; nothing is run."""

import re
from typing import NamedTuple

from derivations.documents.formats.source import Limit, Token, tokenize

MAX_TOKENS = 20_000  # read from one formula, counting every expansion
MAX_DEFINITION = 5_000  # characters

DEFINER = (
    r"\\(?:(?:re)?newcommand|providecommand|DeclareRobustCommand|DeclareMathOperator|DeclarePairedDelimiter"
    r"|[gex]?def|let)(?![A-Za-z])"
)
_HEAD = re.compile(
    rf"(?P<definer>{DEFINER})\*?\s*(?:\{{\s*(?P<braced>\\(?:[A-Za-z]+|.))\s*\}}|(?P<bare>\\(?:[A-Za-z]+|.)))"
    r"\s*(?:\[(?P<count>\d)\]\s*(?:\[(?P<default>[^\]]*)\])?|(?P<parameters>(?:#\d)+)|=)?\s*"
)
_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)
_SINGLE = re.compile(r"\\[A-Za-z]+|\\?.", re.DOTALL)


class Macro(NamedTuple):
    body: tuple[str, ...]
    arity: int = 0
    default: tuple[str, ...] | None = None  # of an optional first argument
    starred: bool = False


def argument(text: str, start: int, longest: int = MAX_DEFINITION) -> tuple[str, int]:
    """Return the braced group or the single token at `start`, and where it ends."""
    if text[start : start + 1] != "{":
        single = _SINGLE.match(text, start)
        return (single[0], single.end()) if single else ("", start)
    depth = 0
    for brace in _BRACE.finditer(text, start, start + longest):
        depth += {"{": 1, "}": -1}.get(brace[0], 0)
        if not depth:
            return text[start + 1 : brace.start()], brace.end()
    return "", start + 1


def _texts(text: str) -> tuple[str, ...]:
    return tuple(token.text for token in tokenize(text))


def take(stack: list[Token]) -> list[Token]:
    """Pop one argument off a reversed list of tokens, without its braces."""
    while stack and stack[-1].text == " ":
        stack.pop()
    if not stack or stack[-1].text == "}":
        return []
    first = stack.pop()
    if first.text[0].isdigit() and len(first.text) > 1:  # \frac12
        stack.append(Token(first.text[1:], min(first.start + 1, first.end), first.end))
        return [Token(first.text[0], first.start, first.start + 1)]
    if first.text != "{":
        return [first]
    taken, depth = [], 1
    while stack:
        token = stack.pop()
        depth += {"{": 1, "}": -1}.get(token.text, 0)
        if not depth:
            break
        taken.append(token)
    return taken


def take_option(stack: list[Token]) -> list[Token] | None:
    """Pop an argument in square brackets, if one comes next."""
    if not stack or stack[-1].text != "[":
        return None
    stack.pop()
    taken = []
    while stack and (token := stack.pop()).text != "]":
        taken.append(token)
    return taken


class Macros(dict[str, Macro]):
    """The macros in force, by name."""

    def define(self, text: str, start: int) -> int:
        """Learn the definition at `start`, and return where it ends."""
        head = _HEAD.match(text, start, start + MAX_DEFINITION)
        if not head:
            return argument(text, start)[1]
        name, definer = head["braced"] or head["bare"], head["definer"]
        body, end = argument(text, head.end())
        if definer == r"\DeclareMathOperator":
            self[name] = Macro(_texts(rf"\operatorname{{{body}}}"))
        elif definer == r"\DeclarePairedDelimiter":
            closer, end = argument(text, end)
            self[name] = Macro(_texts(f"{body} #1 {closer}"), 1, starred=True)
        elif definer == r"\let" and body in self:
            self[name] = self[body]
        elif body == r"\relax":
            self.pop(name, None)
        elif definer == r"\let":  # it keeps today's meaning, even if that name is defined anew
            self[name] = Macro((r"\noexpand", body))
        elif definer != r"\providecommand" or name not in self:
            count = int(head["count"] or len(head["parameters"] or "") // 2)
            self[name] = Macro(_texts(body), count, None if head["default"] is None else _texts(head["default"]))
        return end

    def learn(self, text: str) -> str:
        """Learn every definition in a text, and return it with blanks in their places."""
        kept, done = [], 0
        for found in re.finditer(DEFINER, text):
            if found.start() >= done:
                end = self.define(text, found.start())
                kept += [text[done : found.start()], " " * (end - found.start())]
                done = end
        return "".join(kept) + text[done:]

    def expand(self, tokens: list[Token]) -> list[Token]:
        stack, done = tokens[::-1], list[Token]()
        budget = MAX_TOKENS - len(stack)
        while stack and budget >= 0:
            token = stack.pop()
            if token.text == r"\noexpand" and stack:
                done.append(stack.pop())
            elif token.text in self:
                body = self._call(token, stack)
                budget -= len(body) + 1
                stack += reversed(body)
            else:
                done.append(token)
        if budget < 0:
            raise Limit(f"this formula is longer than {MAX_TOKENS:,} tokens, or a macro in it calls itself")
        return done

    def _call(self, call: Token, stack: list[Token]) -> list[Token]:
        macro, before = self[call.text], len(stack)
        if macro.starred and stack and stack[-1].text == "*":
            stack.pop()
        option = take_option(stack) if macro.starred or macro.default is not None else None
        arguments = [] if macro.default is None else [[t.text for t in option] if option else list(macro.default)]
        end = call.end
        while len(arguments) < macro.arity:
            braced = stack and stack[-1].text == "{"
            taken = take(stack)
            end = max(end, taken[-1].end + bool(braced and taken[-1].start >= call.end)) if taken else end
            arguments.append([token.text for token in taken])
        if before > len(stack) and stack and stack[-1].start >= call.end:
            end = stack[-1].start
        values = {f"#{k}": value for k, value in enumerate(arguments, 1)}
        if sum(len(values.get(text, "")) for text in macro.body) > MAX_TOKENS:
            raise Limit(f"a macro in this formula expands to more than {MAX_TOKENS:,} tokens")
        return [Token(piece, call.start, end) for text in macro.body for piece in values.get(text, [text])]
