"""Cuts one text into prose, headings, formulas and comments to regproof, expanding macros on the way as TeX does."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import Literal, NamedTuple

from derivations.documents.formats.definitions import DEFINERS
from derivations.documents.formats.expansion import Expander, spelt
from derivations.documents.formats.kinds import FileText
from derivations.documents.formats.macros import DISPLAYS, Macros
from derivations.documents.formats.overlays import last_slide
from derivations.documents.formats.source import Limit, Mark, Piece, Span
from derivations.documents.formats.stream import DIRECTIVE, MAX_TOKENS, PARAGRAPH, Stream, Tokens, written
from derivations.errors import InputError
from derivations.latex import ReadError, plain
from derivations.latex.spellings import GREEK
from derivations.latex.tex import TexToken, scan

MAX_WORK = 300_000  # tokens read from one text, beyond twenty for each character
MAX_WORDS = 2_000  # tokens in an environment that we do not know
_WORDS = {  # by whether the text is LaTeX
    True: re.compile(r"(?:[^\\$%{}\n\0]+|\n(?![ \t]*\n))+"),
    False: re.compile(r"(?:[^\\$\n\0]+|\n(?![ \t]*\n))+"),
}
_HEADINGS = re.compile(r"\\(?:chapter|(?:sub)*section|frametitle|begin\{frame\})")
_CODE = re.compile(
    r"[BL]?[Vv]erbatim\*?|lstlisting|minted|comment|tikzpicture|alltt|S(?:chunk|input|output)|filecontents\*?|(?!pseudo)\w*code"
)
_QUOTED = re.compile(
    r"\\(?:verb|Verb|lstinline|mintinline(?:\[[^\]\n]*\])?\{\w+\})\*?(?:\[[^\]\n]{0,200}\])?"
    r"(?:\{(?:[^{}\n]|\{[^{}\n]*\})*\}|([^A-Za-z\s{]).*?\1)"
    r"|\\(?:url|href|path)\{[^}\n]{0,2000}\}"
)
_INPUTS = (r"\input", r"\include", r"\subfile", r"\subfileinclude", r"\SweaveInput", r"\includestandalone")
_IMPORTS = (r"\import", r"\subimport", r"\inputfrom", r"\subinputfrom", r"\includefrom", r"\subincludefrom")
_PACKAGES = {r"\usepackage": ".sty", r"\RequirePackage": ".sty", r"\documentclass": ".cls", r"\LoadClass": ".cls"}
_ONLY_IN_MATH = re.compile(  # TeX refuses these in text
    rf"(?<!\\)\^|\\(?:[dt]?frac|sum|prod|int|sqrt|(?:wide)?hat|bar|tilde|mathbf|boldsymbol|{'|'.join(GREEK)})(?![A-Za-z])"
)
_ARGUMENTS = {"[": "[]", "{": "{}"}
_CLOSERS = {"$": "$", "$$": "$$", r"\(": r"\)", r"\[": r"\]", r"\begin{math}": r"\end{math}"}


class Request(NamedTuple):
    """What a text asks of other files. To `lend` is to give macros alone, and such a file need not be there."""

    kind: Literal["include", "lend", "settings", "test"]
    span: Span
    name: str  # of the file; or the text of the settings
    folder: str = ""  # in which the file's own includes are looked for
    options: tuple[Tokens, ...] = ()  # what to read if the file exists, and if it does not


def _is_display(text: str, command: str = r"\begin") -> bool:
    return text.startswith(command + "{") and bool(DISPLAYS.fullmatch(text, len(command) + 1, len(text) - 1))


def _is_formula(words: Tokens) -> bool:
    """Whether what was taken for text holds a relation, and something that only mathematics may."""
    return any("=" in word.text for word in words) and any(_ONLY_IN_MATH.search(word.text) for word in words)


def _scanned(text: str, start: int, end: int) -> Tokens:
    """Read what may be LaTeX or plain text."""
    try:
        is_plain = plain.is_plain(text[start:end]) and not text.startswith(tuple(DEFINERS), start)
        return plain.tex_tokens(text, start, end) if is_plain else scan(text, start, end)
    except ReadError as error:
        raise Limit(error.message) from error


class Segmenter:
    def __init__(self, part: FileText, macros: Macros, has_groups: bool) -> None:
        self.source, self.dialect, (self.text, self.marks) = part
        self.macros, self.has_groups = macros, has_groups
        self.stream = Stream(self.text)
        self.stream.has_comments = self.dialect == "latex"
        self.expander = Expander(macros, self.stream)
        self.words: list[TexToken] = []  # of the prose that is being gathered
        self.braces: list[bool] = []  # whether each open brace began a group, and not an argument
        self.last_directive = -1

    def span(self, start: int, end: int) -> Span:
        return Span(self.source, start, end)

    def __iter__(self) -> Iterator[Piece | Request]:
        stream, words, stops = self.stream, _WORDS[self.dialect == "latex"], [*sorted(self.marks), len(self.text)]
        while True:
            if not stream.pending:
                self.expander.made = 0
                if run := words.match(self.text, stream.position, stops[bisect_left(stops, stream.position)]):
                    self.words.append(TexToken(run[0], *run.span()))
                    stream.position = run.end()
            token = stream.pop()
            if stream.directives:
                yield from self._directives()
            if not token:
                break
            if stream.work > MAX_WORK + 20 * len(self.text):
                raise InputError(f"{self.source.file}, {self.span(*token[1:])}: its macros take too long to expand")
            try:
                found = self._read(token)
            except Limit as error:
                stream.pending.clear()
                found = [Piece("problem", self.span(token.start, token.end), str(error))]
            while self.expander.hidden:
                switch = self.span(*self.expander.hidden.pop()[1:])
                found.append(Piece("problem", switch, f"{switch.text[:40]} is false, so what it hides was not checked"))
            if found:
                yield from self._prose()
                yield from found
        yield from self._prose()
        yield Piece("break", self.span(len(self.source.text), len(self.source.text)))

    def _prose(self) -> Iterator[Piece]:
        if self.words:
            span = self.span(self.words[0].start, self.words[-1].end)
            yield Piece("prose", span, written(self.words))
            if self.dialect == "latex" and self.macros.is_in_body and _is_formula(self.words):
                sign = next(word for word in self.words if "=" in word.text)
                yield Piece("problem", self.span(*sign[1:]), "this seems to be a formula, but nothing known opens it")
            self.words = []

    def _directives(self) -> Iterator[Piece]:
        passed, self.stream.directives = self.stream.directives, []
        for start, end in passed:
            if start > self.last_directive and (found := DIRECTIVE.match(self.text, start, end)):
                self.last_directive = start
                yield from self._prose()
                yield self._directive(self.span(start, end), found.end(), end)

    def _directive(self, span: Span, start: int, end: int) -> Piece:
        words = self.source.text[start:end]
        statement = start + len(re.split(r"(?<=[\s:])(?=[^\s:])", words, maxsplit=1)[0])
        try:
            tokens = self.macros.expand(_scanned(self.source.text, statement, end))
        except Limit as error:
            return Piece("problem", span, str(error))
        return Piece("directive", span, words.strip(), tuple(tokens))

    def _read(self, raw: TexToken) -> list[Piece | Request]:
        """Take in what starts at this token."""
        stream, is_latex, is_literal = self.stream, self.dialect == "latex", self.stream.is_literal(raw)
        if is_literal and (mark := self.marks.get(raw.start)):
            stream.seek(mark.end)
            return self._marked(raw.start, mark)
        if is_literal and is_latex and (quoted := _QUOTED.match(self.text, raw.start)):
            stream.seek(quoted.end())
            return []
        token = self.expander.step(raw)
        if not token:
            self.words.append(raw._replace(text=" ")) if self.words and self.words[-1].text[-1] != " " else None
            return []
        text, span = token.text, self.span(token.start, token.end)
        if text == PARAGRAPH or (text == r"\par" and is_latex):
            return [Piece("break", span)]
        if _is_display(text) or (text in _CLOSERS and (is_latex or not is_literal)):
            return self._formula(token)
        if text in (*_INPUTS, *_IMPORTS, *_PACKAGES, r"\IfFileExists", r"\InputIfFileExists"):
            return list(self._requests(token))
        if _HEADINGS.fullmatch(text) and (heading := self._heading(token)):
            return [heading]
        if text == r"\endinput" or (text == r"\end{document}" and is_latex):
            stream.seek(stream.end)
        elif text.startswith(r"\begin{") and _CODE.fullmatch(name := text[7:-1]):
            return self._code(span, name)
        elif text.startswith(r"\end{") and (display := self._foreign_display(token)):
            self._group(token)
            return display
        elif self.has_groups:
            self._group(token)
        if text == r"\begin{document}":
            self.macros.is_in_body = True
            self.words = [] if _is_formula(self.words) else self.words  # the options of packages
        if text not in (r"\begingroup", r"\endgroup", "\0"):
            self.words.append(
                token._replace(text=self.text[token.start : token.end]) if text == " " and is_literal else token
            )
        return []

    def _foreign_display(self, end: TexToken) -> list[Piece | Request]:
        """Read an environment that we do not know, such as a box of tcolorbox, as a display if its text must be one."""
        opener = r"\begin" + end.text[4:]
        place = next((k for k, word in enumerate(self.words[-MAX_WORDS:]) if word.text == opener), None)
        inside = self.words[-MAX_WORDS:][place:] if place is not None else []
        if re.search("tab|document|frame", opener) or not _is_formula(inside):
            return []
        begin, stream = inside[0], Stream(self.text, inside[0].end, end.start)
        while not stream.pending and (brackets := _ARGUMENTS.get(self.text[stream.position : stream.position + 1])):
            if stream.delimited(*brackets) is None:
                return []
        tokens = Expander(self.macros, stream, in_math=True).rest()
        if not any(token.text == "=" for token in tokens):
            return []
        del self.words[-len(inside) :]
        tokens = [begin._replace(text=r"\begin{align*}"), *tokens, end._replace(text=r"\end{align*}")]
        return self._piece("display", self.span(begin.start, end.end), tokens)

    def _code(self, span: Span, name: str) -> list[Piece | Request]:
        end = self.text.find(rf"\end{{{name}}}", span.end)
        if end < 0 and not self.text.startswith(r"\begin", span.start):  # the author's own name for such a block
            return []
        self.stream.seek(self.stream.end if end < 0 else end + len(name) + 6)
        return [Piece("problem", span, rf"this \begin{{{name}}} is never closed")] * (end < 0)

    def _group(self, token: TexToken) -> None:
        """Keep definitions local. Braces after a command may be its argument, and a preamble is all one group."""
        if not self.macros.is_in_body:
            return
        if token.text == "{":
            before = self.words[-1].text if self.words else " "
            self.braces.append(before[0] != "\\" or before.startswith((r"\begin{", r"\end{")))
            self.braces[-1] &= before[-1] not in "]>" and before != "}"
            if self.braces[-1]:
                self.macros.open("{")
        elif token.text == "}" and self.braces and self.braces.pop():
            self.macros.close("{")
        elif token.text.startswith((r"\begin{", r"\begingroup")):
            self.macros.open(token.text[6:])
        elif token.text.startswith((r"\end{", r"\endgroup")):
            self.macros.close(token.text[4:])

    def _heading(self, token: TexToken) -> Piece | None:
        stream = self.stream
        if token.text.endswith("}") and self.has_groups:
            self._group(token)
        stream.accept("*")
        stream.delimited("<", ">")
        stream.delimited()
        title = stream.delimited("{", "}")
        if title is None:
            return None
        stream.push([*title, TexToken(PARAGRAPH, stream.reached, stream.reached)])
        return Piece("heading", self.span(token.start, token.end), written(title).strip())

    def _requests(self, token: TexToken) -> Iterator[Request]:
        stream, text = self.stream, token.text
        stream.accept("*")
        stream.delimited()
        folder = self.expander.word() if text in _IMPORTS else ""
        if braced := stream.delimited("{", "}"):
            name = written(self.expander.inner(braced)).strip().replace('"', "")
        else:  # \input file
            bare = re.compile(r" *([\w./-]*)").match(self.text, token.end)
            name = bare[1] if bare and text == r"\input" else ""
            stream.seek(bare.end() if bare and name else 0)
        span = self.span(token.start, max(token.end, stream.reached))
        if text in _PACKAGES:
            self.macros.is_in_body &= text != r"\documentclass"
            yield from (Request("lend", span, each.strip() + _PACKAGES[text]) for each in name.split(","))
        elif text.endswith("Exists"):
            yield Request("test", span, name, options=(stream.argument(), stream.argument()))
            yield from [Request("lend", span, name)] * (text == r"\InputIfFileExists")
        elif name:
            yield Request("include", span, name, folder)

    def _marked(self, start: int, mark: Mark) -> list[Piece | Request]:
        span = self.span(start, mark.end)
        match mark.kind:
            case "inline" | "display":
                is_plain = self.dialect == "plain" and start == mark.inner[0]
                stream = Stream(tokens=_scanned(self.text, *mark.inner)) if is_plain else Stream(self.text, *mark.inner)
                tokens = Expander(self.macros, stream, in_math=True).rest()
                self.stream.work += stream.work
                return self._piece(mark.kind, span, tokens)
            case "directive":
                return [self._directive(span, *mark.inner)]
            case "include" | "lend" | "settings":
                return [Request(mark.kind, span, name) for name in mark.values]
        return [Piece(mark.kind, span, "".join(mark.values))]

    def _piece(self, kind: Literal["inline", "display"], span: Span, tokens: Tokens) -> list[Piece | Request]:
        if len(tokens) > MAX_TOKENS:
            return [Piece("problem", span, f"this formula is longer than {MAX_TOKENS:,} tokens")]
        if all(token.text.isspace() for token in tokens):
            return []
        is_silenced = re.search(r"regproof\s*:\s*ignore", span.text)
        return [Piece(kind, span, "ignore" if is_silenced else "", tuple(last_slide(spelt(tokens))))]

    def _formula(self, opener: TexToken) -> list[Piece | Request]:
        """Read a formula as TeX does, so that a macro may open or close it."""
        stream, name = self.stream, opener.text
        if name == "$" and (second := stream.pop()):
            name = "$$" if second.text == "$" else name
            stream.push([second] * (name == "$"))
            if second.text == "}":  # as in a table's >{$}
                return []
        closer = _CLOSERS.get(name) or r"\end" + name[6:]
        if "empheq" in name or "dmath" in name:
            stream.delimited()
        if "empheq" in name:
            name = rf"\begin{{{stream.word().partition('=')[0]}}}"
        had_comments, stream.has_comments, self.expander.in_math = stream.has_comments, True, True
        if self.has_groups:
            self.macros.open("$")
        try:
            tokens, last, fault = self._until(closer)
        except Limit:
            stream.pending.clear()
            if (end := self.text.find(closer, opener.end)) >= 0:
                stream.seek(end + len(closer))
            raise
        finally:
            stream.has_comments, self.expander.in_math = had_comments, False
            self.macros.close("$")
        span = self.span(opener.start, max(opener.end, last.end if last else 0))
        if fault or not last:
            return [Piece("problem", self.span(*opener[1:]), f"this {name} is {fault or 'never closed'}")]
        if _is_display(name):
            tokens = [opener._replace(text=name), *tokens, last._replace(text=r"\end" + name[6:])]
        return self._piece("inline" if name in ("$", r"\(", r"\begin{math}") else "display", span, tokens)

    def _until(self, closer: str) -> tuple[Tokens, TexToken | None, str]:
        """Return a formula's tokens, its closer, and what is wrong with it. If it has no end, go on after a gap."""
        stream, tokens, inner = self.stream, Tokens(), list[str]()
        depth, gap = 0, None
        while token := self.expander.next():
            text = token.text
            depth += (text == "{") - (text == "}")
            if text == "$":
                second = stream.accept("$") if closer == "$$" and depth <= 0 else None
                if gap and depth <= 0 and not second:
                    break
                if closer[0] == "$" and depth <= 0:
                    return tokens, second or token, ""
            elif text.startswith(r"\end{") and inner:
                if (opened := inner.pop()) != text[4:] and _is_display(text, r"\end"):
                    return tokens, token, rf"closed before its \begin{opened}"
            elif text == closer or {text, closer} in ({r"\]", r"\end{equation*}"}, {r"\]", r"\end{displaymath}"}):
                return tokens, token, ""
            elif text.startswith(r"\end{") and text != r"\end{document}" and not gap:
                return tokens, token, f"closed by {text}"
            elif text.startswith(r"\end{") or text == r"\[" or _HEADINGS.fullmatch(text):
                break
            elif text.startswith(r"\begin{"):
                if gap and re.match(r"\\begin\{(?:equation|eqnarray|align|gather|multline)\*?\}", text):
                    break
                inner.append(text[6:])
            elif text == PARAGRAPH and not gap:
                gap = token
                if closer in ("$", r"\)"):
                    break
            tokens += [token] * (len(tokens) <= MAX_TOKENS)
        if gap and self.text[gap.start : gap.end].isspace():
            stream.pending, stream.position = [], gap.start
        elif token:
            stream.push([token])
        return tokens, None, ""
