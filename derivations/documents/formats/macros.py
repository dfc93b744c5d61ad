"""The macros in force at a place in a document."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from derivations.documents.formats.definitions import DEFINERS, Macro
from derivations.documents.formats.expansion import MAX_DEPTH, PRIMITIVES, Expander, commands, spelt
from derivations.documents.formats.stream import Stream, Tokens
from derivations.latex.tex import TexToken

DISPLAYS = re.compile(
    r"(?:equation|subeqnarray|align|x{0,2}alignat|flalign|eqnarray|IEEEeqnarray|gather|multline|displaymath|dmath"
    r"|empheq|aligned|alignedat|gathered|split|array)\*?"
)


_FIXED = commands(r"begin end left right \ input include item label tag text frac sqrt") | DEFINERS.keys()
_DRAWING = commands(
    "mathpalette setbox sbox savebox ooalign oalign ialign halign vbox vtop vcenter tikz hrule vrule rlap llap"
    " futurelet catcode afterassignment advance loop ThisStyle stackon stackinset rotatebox reflectbox"
)


@cache
def package(name: str) -> dict[str, Macro]:
    """The macros of one of the files in `packages`."""
    macros = Macros({} if name == "standard" else None)
    Expander(macros, Stream((Path(__file__).parent / "packages" / f"{name}.tex").read_text(encoding="utf-8"))).rest()
    return macros.table


class Macros:
    """Macros by name. A definition made in a group is undone at the group's end."""

    def __init__(self, standard: dict[str, Macro] | None = None) -> None:
        self.table: dict[str, Macro] = {}
        self.standard = package("standard") if standard is None else standard
        self.is_in_body = True  # and not in a preamble
        self.gaps: tuple[str, ...] = ()  # faults in the files that lent these, for which some may be missing
        self._groups: list[tuple[str, dict[str, Macro | None]]] = []
        self._labels = Counter[str]()
        self._reach: dict[str, frozenset[str]] = {}

    def copy(self) -> Macros:
        other = Macros(self.standard)
        other.table, other.gaps = dict(self.table), self.gaps
        return other

    def get(self, name: str) -> Macro | None:
        return self.table.get(name) or self.standard.get(name)

    def environment(self, command: str) -> str:
        r"""As in LaTeX, ``\begin{name}`` and ``\end{name}`` may stand for ``\name`` and ``\endname``."""
        name = command[command.index("{") + 1 : -1]
        if command in self.table or DISPLAYS.fullmatch(name) or not {f"\\{name}", rf"\end{name}"} <= self.table.keys():
            return command
        return command.replace("begin{", "", 1).replace("{", "", 1)[:-1]

    def define(self, name: str, macro: Macro | None, is_global: bool = False) -> None:
        environment = re.fullmatch(r"\\(?:begin|end)\{(.*)\}", name)
        is_fixed = name in _FIXED or (
            environment and (environment[1] == "document" or DISPLAYS.fullmatch(environment[1]))
        )
        if is_fixed or not name.startswith("\\"):
            return
        for _, saved in self._groups[-MAX_DEPTH:] if is_global else ():
            saved.pop(name, None)
        if self._groups and not is_global:
            self._groups[-1][1].setdefault(name, self.table.get(name))
        self._set(name, macro)

    def _set(self, name: str, macro: Macro | None) -> None:
        self._reach.clear()
        if macro:
            self.table[name] = macro
        else:
            self.table.pop(name, None)

    def require(self, name: str) -> None:
        """Load a package that we know, beneath the author's own definitions."""
        for command, macro in package(name).items() if name in ("physics", "commath") else ():
            self.define(command, self.table.get(command, macro), is_global=True)

    def open(self, label: str) -> None:
        self._groups.append((label, {}))
        self._labels[label] += 1

    def close(self, label: str) -> None:
        """End the innermost group with this label, if there is one, and any that were left open in it."""
        remaining = self._labels[label] - 1
        while self._labels[label] > remaining >= 0:
            closed, saved = self._groups.pop()
            self._labels[closed] -= 1
            for name, macro in saved.items():
                self._set(name, macro)

    def reach(self, name: str) -> frozenset[str]:
        """The tokens, other than macros, that a macro can lead to."""
        if name not in self._reach:
            seen, waiting, ends = {name}, [name], set()
            while waiting:
                if (macro := self.get(text := waiting.pop())) is None or macro.is_alias:
                    ends.add(macro.body[0] if macro else text)
                else:
                    waiting += set(macro.body) - seen
                    seen.update(macro.body)
            self._reach[name] = frozenset(ends)
        return self._reach[name]

    def draws(self, name: str) -> bool:
        """Whether a macro builds its symbol from boxes or from LaTeX's internals, so that only its name has meaning."""
        unknown = (text for text in self.reach(name) if text not in PRIMITIVES and "@@" not in text)
        return any(text in _DRAWING or (len(text) > 2 and ("@" in text or ":" in text)) for text in unknown)

    def expand(self, tokens: Sequence[TexToken]) -> Tokens:
        """Expand the tokens of a formula."""
        return spelt(Expander(self, Stream(tokens=tokens), in_math=True).rest())
