"""Expands macros and conditionals as TeX does. It only rewrites tokens; nothing is run."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

from derivations.documents.formats.definitions import DEFINERS, Macro, Texts, arguments, texts
from derivations.documents.formats.source import Limit
from derivations.documents.formats.stream import MAX_TOKENS, SPACES, Stream, Tokens, written
from derivations.latex.tex import TexToken, scan

if TYPE_CHECKING:
    from derivations.documents.formats.macros import Macros

CALL = 10  # the tokens that a call of a macro counts as
MAX_DEPTH = 40  # of expansions that wait for another


def commands(names: str) -> frozenset[str]:
    return frozenset(f"\\{name}" for name in names.split())


_ARITY = dict.fromkeys(commands("frac dfrac tfrac binom"), 2) | dict.fromkeys(
    commands("sqrt hat widehat bar overline tilde widetilde vec dot mathbf boldsymbol bm mathrm mathcal"), 1
)


def spelt(tokens: Tokens) -> Tokens:
    """Undo what is special to an `Expander`'s tokens: those for a blank line, a group and a whole ``\\begin{name}``."""
    plain = []
    for token in tokens:
        if token.text[-1] == "}" and len(token.text) > 2:
            plain += [token._replace(text=part.text) for part in scan(token.text)]
        elif token.text not in (r"\begingroup", r"\endgroup"):
            plain.append(token._replace(text=" ") if token.text in ("\n", "\0") else token)
    return plain


class Expander:
    """Reads a stream, making its definitions and replacing its macros and conditionals."""

    def __init__(self, macros: Macros, stream: Stream, in_math: bool = False, depth: int = 0) -> None:
        self.macros, self.stream, self.in_math, self.depth = macros, stream, in_math, depth
        self.made = 0  # tokens, since the count was last reset
        self.is_global = False
        self.branches: list[bool | None] = []  # None where the test is beyond us, and both branches are read
        self.hidden: list[TexToken] = []  # switches that hid a formula

    def next(self) -> TexToken | None:
        while token := self.stream.pop():
            if kept := self.step(token):
                return kept
        return None

    def rest(self) -> Tokens:
        return list(iter(self.next, None))

    def inner(self, tokens: Sequence[TexToken]) -> Tokens:
        """Expand some tokens by themselves."""
        if self.depth > MAX_DEPTH:
            raise Limit(f"macros wait for each other more than {MAX_DEPTH} deep")
        other = Expander(self.macros, Stream(tokens=tokens), self.in_math, self.depth + 1)
        other.made = self.made
        try:
            return other.rest()
        finally:
            self.made = other.made
            self.stream.work += other.stream.work

    def word(self) -> str:
        return written(self.inner(self.stream.argument())).strip()

    def step(self, token: TexToken) -> TexToken | None:
        """Expand a token once, or return it if it stands for itself."""
        name = token.text
        if name[0] != "\\":
            return token
        self.stream.reached = token.end
        if name in (r"\begin", r"\end"):
            name = f"{name}{{{self.word()}}}"
            token = TexToken(name, token.start, max(token.end, self.stream.reached))
            name = self.macros.environment(name)
        macro = self.macros.get(name)
        if macro and macro.is_alias:
            name = macro.body[0]
            token = token._replace(text=name)
        elif macro:
            return None if self._is_readable(name) and self._call(token, macro) else token
        if name in DEFINERS:
            self._define(token)
        elif name in PRIMITIVES:
            return PRIMITIVES[name](self, token)
        elif self._is_conditional(token):
            self._branch(token, _TESTS[name](self) if name in _TESTS else None)
        elif signature := re.fullmatch(r"\\\w+:([NncVvoxefTF]+)", name):  # a function of expl3 that we cannot follow
            for _ in signature[1]:
                self.stream.argument()
        else:
            if self.in_math and name in _ARITY:
                self._brace(_ARITY[name])
            return token
        return None

    def _is_readable(self, name: str) -> bool:
        opens_more = not self.in_math and not self.macros.reach(name).isdisjoint((r"\[", "$", r"\begin", r"\input"))
        return opens_more or not self.macros.draws(name)

    def _call(self, call: TexToken, macro: Macro) -> bool:
        values = arguments(macro, self.stream)
        if values is None:
            return False
        end, made, body = max(call.end, self.stream.reached), [], iter(macro.body)
        for text in body:
            value: Tokens | Texts = (text,)
            if text == "#":  # ## stands for #
                value = (next(body, text),)
            elif text[0] == "#" and text[1] in "123456789"[: len(values)]:
                value = values[int(text[1]) - 1]
            made += [TexToken(each, call.start, end) for each in value] if isinstance(value, tuple) else value
            self.count(len(value))
        self.count(CALL)
        self.stream.push(made)
        return True

    def count(self, tokens: int) -> None:
        self.made += tokens
        if self.made > MAX_TOKENS:
            raise Limit(f"macros expand here to more than {MAX_TOKENS:,} tokens, or one calls itself")

    def put(self, call: TexToken, *parts: str) -> None:
        self.count(len(parts))
        self.stream.push([call._replace(text=text) for text in parts])

    def _brace(self, count: int) -> None:
        """Keep a macro whole where it is an argument, as in ``\\frac\\top\\bottom``."""
        kept: Tokens = []
        while count and (token := self.stream.solid()):
            count -= 1
            macro = self.macros.get(token.text)
            if macro and not macro.parameters and len(macro.body) > 1:
                kept += [token._replace(text="{"), token, token._replace(text="}")]
            elif count and token.text == "{" and (inside := self.stream.until("}")) is not None:
                kept += [token, *inside, TexToken("}", *self._last_brace(token, inside))]
            else:
                kept.append(token)
                count *= token.text[0] not in "\\{["
        self.stream.push(kept)

    def _last_brace(self, opener: TexToken, inside: Tokens) -> tuple[int, int]:
        end = self.stream.reached
        return (end - 1, end) if self.stream.is_literal(opener) or opener.end - opener.start == 1 else opener[1:]

    def _define(self, token: TexToken) -> None:
        had_comments, self.stream.has_comments = self.stream.has_comments, True
        is_global, self.is_global = self.is_global or token.text in (r"\gdef", r"\xdef"), False
        wasted = self.stream.wasted
        try:
            found = DEFINERS[token.text](self.stream)
        finally:
            self.stream.has_comments = had_comments
        for name, macro in found if self.stream.wasted == wasted else ():  # one that is never closed defines nothing
            if token.text in (r"\edef", r"\xdef"):
                macro = macro._replace(body=texts(self.inner([token._replace(text=text) for text in macro.body])))
            if not (token.text.lower().startswith(r"\provide") and name in self.macros.table):
                self.macros.define(name, macro, is_global)

    def _let(self, _: TexToken) -> None:
        name = self.stream.word()
        self.stream.accept("=")
        target = self.stream.solid()
        if target and target.text == "{":  # as \NewCommandCopy has it
            self.stream.push([target])
            target = next(iter(self.stream.argument()), None)
        is_defined = target and target.text not in (r"\relax", r"\undefined", r"\@undefined")
        macro = self.macros.get(target.text) or Macro((target.text,), is_alias=True) if target and is_defined else None
        self.macros.define(name, macro, self.is_global)
        self.is_global = False

    def _expand_after(self, _: TexToken) -> None:
        held: Tokens = []
        while (first := self.stream.solid()) and (second := self.stream.solid()):
            held.append(first)
            if second.text != r"\expandafter":
                self.depth += 1
                try:
                    kept = self.step(second) if self.depth <= MAX_DEPTH else second
                finally:
                    self.depth -= 1
                held += [kept] if kept else []
                break
        self.stream.push(held)

    def _spelt_name(self) -> str:
        return "\\" + written(self.inner(self.stream.until([r"\endcsname"]) or [])).strip()

    def _if_next(self, _: TexToken) -> None:
        wanted, present, absent = self.stream.word(), self.stream.argument(), self.stream.argument()
        found = self.stream.accept(wanted)
        self.stream.push([*present, found] if found else absent)

    def _for_each(self, token: TexToken) -> None:
        r"""pgffor's ``\foreach \x in {A,...,Z} {...}``, by which authors define whole alphabets."""
        head = written(self.stream.until(["i", "n"]) or []).split()
        listed, body = self.word().replace(" ", ""), self.stream.argument()
        listed = re.sub(
            r"\b([A-Za-z]),(?:[A-Za-z],)?\.\.\.,([A-Za-z])\b",
            lambda run: ",".join(map(chr, range(ord(run[1]), ord(run[2]) + 1))),
            listed,
        )
        for item in reversed(listed.split(",") if head and any(each.text == r"\csname" for each in body) else []):
            self.count(len(body))
            self.stream.push(body)
            self.put(token, r"\def", head[0], "{", *texts(scan(item)), "}")

    def _require(self, _: TexToken) -> None:
        self.macros.require(self.word())

    def _is_conditional(self, token: TexToken) -> bool:
        if not token.text.startswith(r"\if") or token.text == r"\iff":
            return False
        if macro := self.macros.get(token.text):
            return macro.is_alias and macro.body[0] in _TESTS
        brace = None if token.text in _TESTS else self.stream.accept("{")  # etoolbox's tests have no \fi
        self.stream.push([brace] if brace else [])
        return not brace

    def _branch(self, token: TexToken, value: bool | None) -> None:
        if value is not False or self._skip(token, (r"\else", r"\fi")) == r"\else":
            self.branches.append(True if value is None and self.in_math else value)

    def _skip(self, token: TexToken, ends: Texts) -> str:
        """Pass over a branch, and return what ended it."""
        depth, has_relation = 0, False
        while (found := self.stream.pop()) and (depth or found.text not in ends):
            depth += self._is_conditional(found) - (found.text == r"\fi")
            has_relation |= found.text == "="
        is_comment = found and token.text == r"\iffalse" and self.stream.is_literal(token)
        if has_relation and token.text == r"\iffalse" and not is_comment:
            self.hidden.append(token)
        return found.text if found else ""

    def _else(self, token: TexToken) -> None:
        if self.branches and self.branches[-1]:
            self._skip(token, (r"\fi",))
            self.branches.pop()

    def _fi(self, _: TexToken) -> None:
        del self.branches[-1:]

    def _same_meaning(self) -> bool:
        first, second = (token.text if (token := self.stream.solid()) else "" for _ in range(2))
        if second in (r"\undefined", r"\@undefined", r"\relax") and first[:1] == "\\" and first[1:].isalpha():
            return first not in self.macros.table
        return (self.macros.get(first) or first) == (self.macros.get(second) or second)

    def _same_character(self) -> bool:
        found = (token.text for token in self._ahead() if token.text not in SPACES)
        return next(found, "") == next(found, "")

    def _ahead(self) -> Iterator[TexToken]:
        """Yield expanded tokens to a test."""
        if self.depth > MAX_DEPTH:
            raise Limit(f"macros wait for each other more than {MAX_DEPTH} deep")
        self.depth += 1
        try:
            yield from iter(self.next, None)
        finally:
            self.depth -= 1

    def _compare(self) -> bool | None:
        test = ""
        for token in self._ahead():
            if not re.fullmatch(r" ?(?:\d{1,9} ?(?:[<=>] ?\d{0,9})?)?", test + token.text):
                self.stream.push([token])
                break
            test += token.text
        found = re.fullmatch(r" ?(\d+) ?(.) ?(\d+)", test)
        return found and "=><"[(int(found[1]) > int(found[3])) - (int(found[1]) < int(found[3]))] == found[2]


PRIMITIVES: dict[str, Callable[[Expander, TexToken], TexToken | None]] = {
    r"\let": Expander._let,
    r"\global": lambda self, _: setattr(self, "is_global", True),
    r"\ExplSyntaxOn": lambda self, _: setattr(self.stream, "is_expl3", True),
    r"\ExplSyntaxOff": lambda self, _: setattr(self.stream, "is_expl3", False),
    r"\expandafter": Expander._expand_after,
    r"\noexpand": lambda self, _: self.stream.solid(),
    r"\csname": lambda self, token: self.put(token, self._spelt_name()),
    r"\@ifnextchar": Expander._if_next,
    r"\foreach": Expander._for_each,
    r"\require": Expander._require,
    r"\else": Expander._else,
    r"\fi": Expander._fi,
}
_TESTS: dict[str, Callable[[Expander], bool | None]] = {
    r"\iftrue": lambda _: True,
    r"\iffalse": lambda _: False,
    r"\ifmmode": lambda self: self.in_math,
    r"\ifdefined": lambda self: self.stream.word() in self.macros.table,
    r"\ifcsname": lambda self: self._spelt_name() in self.macros.table,
    r"\ifx": Expander._same_meaning,
    r"\if": Expander._same_character,
    r"\ifnum": Expander._compare,
}
