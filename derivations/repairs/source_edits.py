"""A repair of a side, carried over to the author's own text.

The printer's text before and after the repair are compared as trees, down to the one place where they differ. The
author's tree is followed along the same path, and whatever the new text shares with it is copied from the source.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations

from derivations.latex.nodes import Node
from derivations.latex.tokens import spell
from derivations.latex.trees import key, tokens_of

Edit = tuple[int, int, str]
_LISTS, _LOOSE = ("add", "product"), ("add", "neg", "product", "infix", "big")
_SCRIPTS = ("power", "transpose", "sub", "pinv")
_MAX_ITEMS = 12
_PIECE = re.compile(r"\\[A-Za-z]+|\\.|\d+|.", re.DOTALL)


@dataclass(frozen=True)
class _Form:
    """A tree without its brackets and spellings. Two are equal if they say the same."""

    kind: str
    data: str
    args: tuple[_Form, ...]
    span: tuple[int, int] = field(compare=False)
    outer: tuple[int, int] = field(compare=False)  # with the brackets round it
    is_slashed: bool = field(default=False, compare=False)

    def parts(self) -> Iterator[_Form]:
        yield self
        for arg in self.args:
            yield from arg.parts()


def _reach(items: Sequence[_Form]) -> tuple[int, int]:
    return min(item.outer[0] for item in items), max(item.outer[1] for item in items)


def _joined(kind: str, items: Sequence[_Form]) -> _Form:
    span = _reach(items)
    flat = tuple(part for item in items for part in (item.args if item.kind == kind else (item,)))
    return _Form(kind, "", flat, span, span) if items[1:] else items[0]


def _span(node: Node, known: dict[int, tuple[int, int]]) -> tuple[int, int]:
    """From the first of its parts to the last. Of several readings, the first counts."""
    if id(node) not in known:
        args = node.args[:1] if node.kind in ("either", "options", "unclear") else node.args
        starts, ends = zip((node.start, node.end), *(_span(arg, known) for arg in args), strict=True)
        known[id(node)] = min(starts), max(ends)
    return known[id(node)]


def _form(node: Node, spans: dict[int, tuple[int, int]]) -> _Form:
    kind, args, span = node.kind, node.args, _span(node, spans)
    if kind in ("either", "options", "unclear") and args:
        return _form(args[kind == "either"], spans)
    if kind == "group":
        return replace(_form(args[0], spans), outer=span)
    if kind == "sub" and (key(args[0]) in ("I", r"\mathbf{1}") or (args[0].kind, spell(node.data)) == ("norm", "2")):
        return replace(_form(args[0], spans), span=span, outer=span)  # the printer has its own mind on these
    if kind == "add":
        return _joined(kind, [_form(arg, spans) for arg in args])
    if kind == "product":
        factors: list[_Form] = []
        for arg in args:
            factor = _form(arg.args[0] if arg.kind in ("over", "times") else arg, spans)
            if arg.kind == "over":
                whole = factors[0].outer[0], factor.outer[1]
                factor, factors = _Form("frac", "", (_joined(kind, factors), factor), whole, whole, True), []
            factors.append(factor)
        return _joined(kind, factors)
    if kind == "call":
        data, args = node.data[0].removeprefix("bare "), args[: node.data[1]]
    elif kind == "big":
        data, args = node.data[0], args[:1]
    elif kind in ("symbol", "sub", "number", "opaque") and not (args and args[0].kind != "symbol"):
        data, args = key(node), ()
    else:
        data = spell(tokens_of(node)) or ("" if kind in ("transpose", "norm", "abs") else str(node.data or ""))
    return _Form(kind, data, tuple(_form(arg, spans) for arg in args), span, span)


def carried_over(source: str, own: Node, old: Node, new: Node, after: str) -> Edit | None:
    """The edit of `source` that does to the author's tree what turns `old` into `new`, whose text is `after`."""
    whole, before, wanted = (_form(node, {}) for node in (own, old, new))
    return None if before == wanted else _Amender(source, whole, after).at(whole, before, wanted, None)


def _is_balanced(text: str) -> bool:
    for opener, closer in (("{", "}"), ("(", ")"), ("[", "]"), (r"\left", r"\right"), (r"\begin", r"\end")):
        depth = 0
        for piece in _PIECE.findall(text):
            depth += (piece == opener) - (piece == closer)
            if depth < 0:
                return False
        if depth:
            return False
    return True


def _shared(old: Sequence[object], new: Sequence[object]) -> tuple[int, int]:
    """How many items two sequences share at their starts, and then at their ends."""
    most = min(len(old), len(new))
    head = next((k for k in range(most) if old[k] != new[k]), most)
    return head, next((k for k in range(most - head) if old[-1 - k] != new[-1 - k]), most - head)


def trimmed(source: str, edit: Edit) -> Edit:
    """The same edit without what it leaves as it was."""
    start, end, text = edit
    old, new = _PIECE.findall(source[start:end]), _PIECE.findall(text)
    head, tail = _shared(old, new)
    start, end = start + len("".join(old[:head])), end - len("".join(old[len(old) - tail :]))
    text = "".join(new[head : len(new) - tail])
    if re.search(r"\\[A-Za-z]+$", source[max(0, start - 40) : start]) and (text or source[end:])[:1].isalpha():
        text = " " + text
    return start, end, text + " " * bool(re.search(r"\\[A-Za-z]+$", text) and source[end : end + 1].isalpha())


class _Amender:
    def __init__(self, source: str, whole: _Form, after: str) -> None:
        self.source, self.whole, self.after = source, whole, after
        self.leaves = [part for part in whole.parts() if not part.args]
        self.known = {part: part for part in whole.parts() if self.is_own(part.span, [part])}
        for part in (part for part in whole.parts() if part.kind in _LISTS and len(part.args) <= _MAX_ITEMS):
            for a, b in combinations(range(len(part.args) + 1), 2):
                stretch = _joined(part.kind, part.args[a:b])
                if stretch not in self.known and self.is_own(stretch.span, stretch.args):
                    self.known[stretch] = stretch
        marks = (
            source[part.args[0].outer[1] : part.span[1]].strip() for part in self.known if part.kind == "transpose"
        )
        self.mark = next((mark for mark in marks if mark[:1] in ("'", "^", "\\") and _is_balanced(mark)), None)

    def is_own(self, span: tuple[int, int], forms: Sequence[_Form]) -> bool:
        """Whether this text stands for these forms alone. It does not if they are a part of a macro's body."""
        inside = {id(part) for form in forms for part in form.parts()}
        others = (leaf.span for leaf in self.leaves if id(leaf) not in inside)
        overlaps = any(a < span[1] and span[0] < b and not (a < span[0] and span[1] < b) for a, b in others)
        return not overlaps and _is_balanced(self.source[slice(*span)])

    # ---- Finding the place

    def at(self, own: _Form, old: _Form, new: _Form, parent: _Form | None) -> Edit | None:
        is_kept = (old.kind, old.data) == (new.kind, new.data) and bool(old.args)
        is_aligned = (own.kind, own.data, len(own.args)) == (old.kind, old.data, len(old.args))
        changed = [k for k, pair in enumerate(zip(old.args, new.args, strict=False)) if pair[0] != pair[1]]
        found = None
        if is_kept and is_aligned and len(old.args) == len(new.args) and len(changed) == 1:
            found = self.at(own.args[changed[0]], old.args[changed[0]], new.args[changed[0]], own)
        if not found and is_kept and is_aligned and old.kind in _LISTS:
            found = self.among(own, old, new)
        return found or (self.instead(own, new, parent) if own == old else None)

    def among(self, own: _Form, old: _Form, new: _Form) -> Edit | None:
        """Change a stretch of terms or factors. One neighbour is taken in if nothing else would be left."""
        head, tail = _shared(old.args, new.args)
        if head and head + tail == len(new.args) and own.args[head - 1 :] == old.args[head - 1 :]:
            gone = own.args[head : len(own.args) - tail]
            span = own.args[head - 1].outer[1], _reach(gone)[1]
            return self.kept(span, "") if self.is_own(span, gone) else None
        if head + tail in (len(old.args), len(new.args)):
            head, tail = (head - 1, tail) if head else (head, tail - 1)
        gone, come = own.args[head : len(own.args) - tail], new.args[head : len(new.args) - tail]
        span = self.bracketed(_reach(gone), own)
        if gone != old.args[head : len(old.args) - tail] or not self.is_own(span, gone):
            return None
        texts = [self.written(item, own.kind == "product" and item.kind in ("add", "neg")) for item in come]
        if own.kind == "product":
            return self.kept(span, " ".join(texts))
        text = " ".join(f"- {text[1:].lstrip()}" if text[0] == "-" else f"+ {text}" for text in texts)
        return self.signed(span, text if head else text.removeprefix("+ "))

    def bracketed(self, span: tuple[int, int], within: _Form) -> tuple[int, int]:
        """A stretch of factors with the brackets round it, if they hold just that."""
        before = re.search(r"(?:\\left|\\[bB]igg?l?)? ?\(\s*$", self.source[within.span[0] : span[0]])
        behind = re.match(r"\s*(?:\\right|\\[bB]igg?r?)? ?\)", self.source[span[1] : within.span[1]])
        if before and behind and within.kind == "product":
            return span[0] - len(before[0].lstrip()), span[1] + len(behind[0])
        return span

    def signed(self, span: tuple[int, int], text: str) -> Edit | None:
        """Terms that start with their sign. A + in the source lies before the span, and a - inside it."""
        plus = re.search(r"\+\s*$", self.source[max(0, span[0] - 20) : span[0]])
        is_led = self.source[span[0]] == "-" or text[:2] not in ("+ ", "- ") or span[0] == self.whole.span[0]
        if plus and self.source[span[0]] != "-":
            return self.kept((span[0] - len(plus[0]), span[1]), text if text[:2] in ("+ ", "- ") else "+ " + text)
        return self.kept(span, text) if is_led else None

    def instead(self, own: _Form, new: _Form, parent: _Form | None) -> Edit | None:
        """Put a whole new form in the place of one, with the brackets that its surroundings need."""
        if parent and parent.kind == "add" and "neg" in (own.kind, new.kind):
            return None  # its sign changes, which is a change among the terms
        is_enclosed = own.outer != own.span
        span = own.span if is_enclosed and new.kind in _LOOSE else own.outer
        if not self.is_own(span, [own]):
            return None
        before, behind = (
            self.source[max(0, span[0] - 9) : span[0]].rstrip()[-1:],
            self.source[span[1] :][:9].lstrip()[:1],
        )
        is_base = parent is not None and parent.kind in _SCRIPTS and parent.args[0] is own
        is_operand = is_base or (parent is not None and (parent.kind in _LOOSE or parent.is_slashed))
        is_fenced = (
            parent is None or span != own.outer or (not is_operand and before in "([{,|" and behind in ")]},|\\")
        )
        is_argument = parent and parent.kind in ("frac", "sqrt") and not parent.is_slashed and not is_fenced
        if before in ("^", "_") or is_argument:
            return self.kept(span, f"{{{self.written(new)}}}")
        takes_product = parent is not None and parent.kind in ("add", "neg", "product", "big")
        is_loose = new.kind in _LOOSE and not (takes_product and new.kind == "product")
        needs = not is_fenced and (is_loose or (is_base and new.kind in (*_SCRIPTS, "frac")))
        is_function = bool(parent and parent.kind == "call" and is_enclosed and span == own.outer)
        return self.kept(span, self.written(new, needs or is_function))

    def kept(self, span: tuple[int, int], text: str) -> Edit | None:
        """An edit must leave the rows and columns of a display as they are."""
        old = self.source[slice(*span)]
        return (*span, text) if all(old.count(mark) == text.count(mark) for mark in ("&", "\\\\")) else None

    # ---- Writing

    def written(self, new: _Form, enclosed: bool = False) -> str:
        if own := self.known.get(new):
            if enclosed and own.outer != own.span and self.source[own.outer[0]] != "{":
                return self.source[slice(*own.outer)]
            text = self.source[slice(*own.span)]
            return f"({text})" if enclosed else text
        if new.kind in _LISTS:
            items = [self.written(arg, new.kind == "product" and arg.kind in ("add", "neg")) for arg in new.args]
            text = (" " if new.kind == "product" else " + ").join(items).replace("+ -", "- ").replace("-  ", "- ")
            return f"({text})" if enclosed else text
        text, done = "", new.span[0]
        for arg in sorted(new.args, key=lambda arg: arg.span):
            is_slashed = new.kind != "frac" and arg in self.known and self.known[arg].is_slashed
            text += self.after[done : arg.outer[0]] + self.written(arg, arg.outer != arg.span or is_slashed)
            done = arg.outer[1]
        text += self.mark if new.kind == "transpose" and self.mark else self.after[done : new.span[1]]
        return f"({text})" if enclosed else text
