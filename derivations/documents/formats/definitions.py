"""What a macro is, and the commands of TeX, LaTeX and their packages that define one."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Literal, NamedTuple

from derivations.documents.formats.stream import SPACES, Stream, Tokens
from derivations.latex.tex import TexToken, scan

Texts = tuple[str, ...]


class Parameter(NamedTuple):
    """How an argument is found. Those of ``\\def`` and ``\\newcommand`` are special cases of xparse's."""

    kind: Literal["one", "until", "between", "flag", "after"] = "one"
    marks: Texts = ()  # the delimiters
    default: Texts = (r"\NoValue",)
    numbered: bool = True


class Macro(NamedTuple):
    body: Texts
    parameters: tuple[Parameter, ...] = ()
    is_alias: bool = False  # made by \let, of a command that keeps its standard meaning


Definitions = list[tuple[str, Macro]]
_SIZED = (Parameter("flag", ("*",), numbered=False), Parameter("between", ("[", "]"), numbered=False))


def texts(tokens: Iterable[TexToken]) -> Texts:
    return tuple(" " if token.text in SPACES else token.text for token in tokens)


def from_table(name: str, body: str, count: int = 0, default: str | None = None) -> tuple[str, Macro]:
    """A macro as the settings of MathJax, KaTeX or MyST give it."""
    count = max([min(count, 9), *map(int, re.findall(r"(?<![#\\])#(\d)(?![\dA-Fa-f]{5})", body))])
    first = [] if default is None else [Parameter("between", ("[", "]"), texts(scan(default)))]
    return "\\" + name.removeprefix("\\"), Macro(texts(scan(body)), (*first, *[Parameter()] * (count - len(first))))


def _name(stream: Stream) -> str:
    stream.accept("*")
    return stream.word()


def _counted(stream: Stream) -> tuple[Parameter, ...]:
    """Read ``[2][default]``."""
    count = "".join(texts(stream.delimited() or ())).strip()
    default = stream.delimited() if count else None
    first = [] if default is None else [Parameter("between", ("[", "]"), texts(default))]
    return (*first, *[Parameter()] * (int(count) - len(first) if re.fullmatch("[0-9]", count) else 0))


def _specified(stream: Stream) -> Iterator[Parameter]:
    """Read xparse's ``{s O{default} m}``."""
    letters = Stream(tokens=stream.argument())
    while token := letters.solid():
        letter = token.text.lower()
        if letter in ("o", "g", "d", "r"):
            marks = {"o": ("[", "]"), "g": ("{", "}")}.get(letter) or (letters.word(), letters.word())
            default = texts(letters.argument()) if token.text.isupper() else Parameter().default
            yield Parameter("between", marks, default)
        elif letter in ("s", "t"):
            yield Parameter("flag", ("*" if letter == "s" else letters.word(),))
        elif letter == "e":
            yield from (Parameter("after", (mark,)) for mark in texts(letters.argument()) if mark != " ")
            letters.delimited("{", "}")
        elif letter in ("u", "b"):
            yield Parameter("until", texts(letters.argument()) if letter == "u" else ())
        elif letter in ("m", "v"):
            yield Parameter()
        elif letter in (">", "="):
            letters.argument()


def _keyed(stream: Stream) -> Iterator[Parameter]:
    """Read xargs' ``[3][1=default, 3=default]``."""
    count = "".join(texts(stream.delimited() or ())).strip()
    options, defaults = Stream(tokens=[*(stream.delimited() or ()), *scan(",")]), {}
    while (option := options.until(",")) is not None:
        value = Stream(tokens=option)
        number = value.word()
        defaults[number] = texts(value.pending[::-1]) if value.accept("=") else ()
    for number in "123456789"[: int(count) if re.fullmatch("[0-9]", count) else 0]:
        yield Parameter("between", ("[", "]"), defaults[number]) if number in defaults else Parameter()


def _command(read: Callable[[Stream], Iterable[Parameter]]) -> Callable[[Stream], Definitions]:
    def define(stream: Stream) -> Definitions:
        has_overlay = stream.delimited("<", ">") is not None
        name, parameters = _name(stream), tuple(read(stream))
        return [(name, _overlaid(Macro(texts(stream.argument()), parameters), has_overlay))]

    return define


def _overlaid(macro: Macro, has_overlay: bool) -> Macro:
    r"""Beamer's ``\newcommand<>`` gives a last argument, such as <2->, which only says on which slides to show it."""
    if not has_overlay:
        return macro
    body = tuple(text for text in macro.body if text != f"#{len(macro.parameters) + 1}")
    return Macro(body, (Parameter("between", ("<", ">"), numbered=False), *macro.parameters))


def _def(stream: Stream) -> Definitions:
    name, marks = stream.word(), list[list[str]]([[]])
    while (token := stream.pop()) and token.text not in ("{", "}"):
        if re.fullmatch(r"#\d", token.text):
            marks.append([])
        elif token.text not in SPACES or (len(marks) > 1 and not marks[-1]):
            marks[-1] += texts([token])
    stream.push([token] if token else [])
    parameters = [Parameter("flag", (mark,), numbered=False) for mark in marks[0]]
    parameters += [Parameter("until", tuple(after)) if after else Parameter() for after in marks[1:]]
    return [(name, Macro(texts(stream.argument()), tuple(parameters)))]


def _operator(stream: Stream) -> Definitions:
    return [(_name(stream), Macro((r"\operatorname", "{", *texts(stream.argument()), "}")))]


def _paired(order: str) -> Callable[[Stream], Definitions]:
    """mathtools' delimiters. `order` says where each argument goes: before, left, middle, right or after."""

    def read(stream: Stream) -> Definitions:
        name, parameters = _name(stream), _counted(stream) if "m" in order else (Parameter(),)
        parts = {"m": ("#1",)} | {place: texts(stream.argument()) for place in order}
        return [(name, Macro(tuple(text for place in "blmra" for text in parts.get(place, ())), _SIZED + parameters))]

    return read


def _environment(read: Callable[[Stream], Iterable[Parameter]], with_body: bool = False) -> Callable[..., Definitions]:
    def define(stream: Stream) -> Definitions:
        has_overlay = stream.delimited("<", ">") is not None
        name, parameters = _name(stream), (*read(stream), *[Parameter("until")] * with_body)
        start = (r"\begingroup", *texts(stream.argument()))
        end = (*texts((stream.delimited() or []) if with_body else stream.argument()), r"\endgroup")
        if Parameter("until") not in parameters[-1:]:
            opening = _overlaid(Macro(start, parameters), has_overlay)
            return [(rf"\begin{{{name}}}", opening), (rf"\end{{{name}}}", Macro(end))]
        body = tuple(f"#{len(parameters)}" if text == r"\BODY" else text for text in start + end)
        closer = Parameter("until", (r"\end", "{", *name, "}"))
        return [(rf"\begin{{{name}}}", Macro(body, (*parameters[:-1], closer)))]

    return define


def _switch(stream: Stream) -> Definitions:
    name = stream.word()
    setters = [(f"\\{name[3:]}{value}", Macro((r"\let", name, rf"\if{value}"))) for value in ("true", "false")]
    return [(name, Macro((r"\iffalse",), is_alias=True)), *setters]


_READERS: dict[str, Callable[[Stream], Definitions]] = {
    "newcommand renewcommand providecommand DeclareRobustCommand newrobustcmd renewrobustcmd": _command(_counted),
    "newmathcommand renewmathcommand declaremathcommand": _command(_counted),
    "newcommandx renewcommandx providecommandx DeclareRobustCommandx": _command(_keyed),
    "NewDocumentCommand RenewDocumentCommand ProvideDocumentCommand DeclareDocumentCommand": _command(_specified),
    "NewExpandableDocumentCommand DeclareExpandableDocumentCommand": _command(_specified),
    "def gdef edef xdef": _def,
    "DeclareMathOperator": _operator,
    "DeclarePairedDelimiter": _paired("lr"),
    "DeclarePairedDelimiterX": _paired("lrm"),
    "DeclarePairedDelimiterXPP": _paired("blram"),
    "newenvironment renewenvironment": _environment(_counted),
    "NewDocumentEnvironment RenewDocumentEnvironment DeclareDocumentEnvironment": _environment(_specified),
    "newenvironmentx renewenvironmentx": _environment(_keyed),
    "NewEnviron RenewEnviron": _environment(_counted, with_body=True),
    "newif": _switch,
}
DEFINERS = {f"\\{name}": read for names, read in _READERS.items() for name in names.split()}


def arguments(macro: Macro, stream: Stream) -> list[Tokens | Texts] | None:
    """Take the arguments of a call. One that was not written is a tuple of texts. None if a delimiter never comes."""
    found: list[Tokens | Texts] = []
    value: Tokens | Texts | None
    for kind, marks, default, numbered in macro.parameters:
        if kind == "until" and marks:
            if (value := stream.until(marks)) is None:
                return None
        elif kind == "between":
            value = stream.delimited(*marks)
        elif kind == "flag":
            value = (r"\BooleanTrue" if stream.accept(marks[0]) else r"\BooleanFalse",)
        else:
            value = stream.argument() if kind != "after" or stream.accept(marks[0]) else None
        found += [default if value is None else value] * numbered
    return found
