"""The commands that are no mathematics themselves: looks, fonts, prose, notes and environments."""

import re
from abc import ABC

from derivations.latex import spellings as sp
from derivations.latex import typography
from derivations.latex.errors import Cause
from derivations.latex.tex import TexToken
from derivations.latex.tex_cursor import TexCursor
from derivations.latex.tokens import MAX_NESTING, PROSE, Gap, Token, outermost, relates, spell

_REASON = re.compile(r"\(?(def|by|equiv|\?|!|[\d,]+\)?$|[a-z]\)$)")


class Markup(TexCursor, ABC):
    # ---- Looks

    def look(self, token: TexToken, stop: int, font: str) -> None:
        mark = len(self.out)
        self.space(typography.GAPS.get(token.text, Gap.NONE if token.text in typography.LOOKS else Gap.WIDE))
        for kind in typography.LOOKS.get(token.text, ""):
            if kind == "k":
                self.content(stop, font)
            elif kind == "x":
                self.skipped(stop)
            else:
                self.optional(kind, stop)
        if self.hides_sum(mark):
            self.enclose(mark)
        if self.page or len(self.out) == mark + 1:
            self.widen(mark, token.start)

    def hides_sum(self, mark: int) -> bool:
        """Whether the colour round a sum in a claim may be meant as brackets. A page is read as it is seen."""
        inner = self.out[mark:] if not self.page else []
        signs = [k for k in outermost(inner) if inner[k].text in sp.SIGNS]
        return bool(signs) and signs[0] > 0 and not relates(inner)

    def sized(self, token: TexToken, stop: int, font: str) -> None:
        text = self.peek() if self.k < stop else ""
        self.k += bool(text) and self.k < stop and text not in "{}"
        if text in sp.BARS:
            self.emit(sp.BARS[text][0], token.start, note=typography.SIZES[token.text] or sp.BARS[text][1])
        elif text not in (".", "", "{", "}"):
            self.emit({"<": r"\langle", ">": r"\rangle"}.get(text) or sp.SPELLING.get(text, text), token.start)

    # ---- Fonts, prose and notes

    def styled(self, token: TexToken, stop: int, outer: str) -> None:
        font, mark, first = typography.FONT_OF.get(token.text, "bold"), len(self.out), self.k
        self.optional("*", stop)
        self.optional("<", stop)
        first, self.spaced = self.k, True
        source = self.skipped(stop) if font in typography.UPRIGHT or token.text == r"\textbf" else ""
        if not self.spoken(source, font, token):
            self.k = first
            self.content(stop, outer if outer == "bold" and font in ("rm", "text") else font)
        self.spaced = True
        if self.page or len(self.out) == mark + 1 or (self.out[mark:] and self.out[mark].text in sp.ACCENT_COMMANDS):
            self.widen(mark, token.start)

    def spoken(self, source: str, font: str, token: TexToken) -> bool:
        """Add upright text as a word or as prose. Returns False if it is rather mathematics."""
        padded = re.sub(r"\\[,;: ]|~|\\q?quad", " ", re.sub(r"\\[!_]|\\(?:text|math)[a-z]+|[{}]", "", source))
        said = " ".join(padded.split())
        short = said.replace(".", "").replace(" ", "") if re.fullmatch(r"arg ?m..|(\w\.){2,}|p lim", said) else said
        is_word = short.isalnum() and short[0].isalpha()
        is_text = font == "text" or (font == "bold" and " " in said)
        starts_as_formula = re.match(r"(\w+) ?[(\[]", said)
        if (
            is_word
            and short.isascii()
            and len(short) == 1
            and not (is_text and (padded != said or self.gap >= Gap.QUAD))
        ):
            return False
        if is_word and (font == "bold" or (font == "rm" and re.fullmatch("d[^f]", short))):
            return False
        if not is_word:
            has_words = re.search(
                r"(?<![\\\w])[^\W\d_]{2}|^\([\w.*]+\)$" if is_text else r"^[^\W\d_]+([ -]\w+)+$", said
            )
            is_call = starts_as_formula and starts_as_formula[1] in (*sp.FUNCTIONS, *sp.LAWS, "E")
            if not has_words or is_call or ("$" not in said and re.search(r"\\(left|frac|hat)", said)):
                return False
        phrase = said.replace(".", "").lower()
        self.space(Gap.WIDE if padded[0] == " " else Gap.NONE)
        if phrase in sp.PREDICATES:
            self.emit(sp.PREDICATES[phrase], token.start)
        elif is_word and short.isascii() and short not in sp.STATEMENTS and short not in sp.INFIXES:
            self.emit(r"\mathbb{E}" if short == "E" else short, token.start, font, said)
        else:
            self.emit(f"{PROSE}{'iid' if phrase == 'iid' else said}}}", token.start, "text", said)
        self.space(Gap.WIDE if padded[-1] == " " else Gap.NONE)
        return True

    def annotated(self, token: TexToken, stop: int, font: str) -> None:
        """A note above or below a relation, an operator's variable, or a shape as a reminder."""
        mark = len(self.out)
        self.optional("o", stop)
        note = self.aside(stop)
        if token.text == r"\xrightarrow":
            self.emit("to", token.start)
        else:
            self.content(stop, font)
        if not self.out[mark:]:
            if not (self.out and self.out[-1].text in sp.OPTIMA):
                return
            mark -= 1  # the min has joined the arg before it
        self.widen(mark, min(token.start, self.out[mark].start))
        main, whole = self.out[mark], token._replace(end=self.raw[self.k - 1].end)
        if main.text in sp.STATEMENTS:
            self.noted(mark, note, token)
        elif main.text in sp.OPERATORS or main.text in sp.FUNCTIONS:
            script = Token("_" if token.text == r"\underset" else "^", main.end, main.end)
            self.out += [script, script._replace(text="{"), *note, script._replace(text="}")]
        else:
            if "*" not in spell(note):
                self.complain("only a relation, an optimum or a shape can carry a note", whole, Cause.UNSUPPORTED)
            self.enclose(mark)

    def underbraced(self, token: TexToken, stop: int, font: str) -> None:
        mark = len(self.out)
        self.content(stop, font)
        if self.peek() in ("_", "^") and self.k < stop:
            self.k += 1
            self.aside(stop)
        if not self.page:
            self.enclose(mark, "()")
        self.widen(mark, token.start)

    def noted(self, mark: int, note: list[Token], token: TexToken) -> None:
        """A note on a relation is a reason, unless it is one of those that make another relation."""
        main = self.out[mark]
        said = re.sub(r"[. ]", "", "".join(t.note if t.font == "text" else t.text for t in note)).lower()
        said = {r"\delta": "def", r"\triangle": "def", "{}": ""}.get(said, said)
        is_silent = not note or (main.text == "to" and "to" in said)  # as n → ∞ is
        changed = (new for old, pattern, new in sp.NOTED if old == main.text and pattern.fullmatch(said))
        text = main.text if is_silent else next(changed, main.text)
        is_named = text != main.text and not text.startswith("approx")
        if not (is_silent or is_named or _REASON.match(said)):
            self.complain(
                "this note changes what the relation means",
                token._replace(end=self.raw[self.k - 1].end),
                Cause.UNSUPPORTED,
            )
        self.out[mark] = main._replace(text=text, note=said)

    # ---- Environments

    def environment(self, token: TexToken, stop: int, font: str) -> None:
        name = self.skipped(stop).rstrip("*")
        whole = token._replace(end=self.raw[self.k - 1].end)
        if token.text == r"\end":
            if not self.environments or self.environments[-1][1] != name:
                self.complain(f"this ends `{name}`, which was not begun last", whole)
            return self.end(whole) if self.environments else None
        if not (sp.MATRICES.fullmatch(name) or sp.DISPLAYS.fullmatch(name) or name.endswith("cases")):
            self.complain(f"the environment `{name}` is not read", whole, Cause.UNSUPPORTED)
        if re.fullmatch(r"(sub|IEEEeqn)?array|.*align(ed)?at|tabular", name):
            self.optional("o", stop)
            self.skipped(stop)
        elif re.fullmatch(r"\[[tbclr]\]", "".join(self.texts[self.k : self.k + 3])):
            self.k += 3
        if len(self.environments) >= MAX_NESTING:
            raise self.too_deep()
        self.environments.append((len(self.out), name))
        self.emit(r"\begin", token.start, note=name)
        return None

    def intertext(self, token: TexToken, stop: int, font: str) -> None:
        """Words between two rows."""
        said = " ".join(self.skipped(stop).split())
        self.emit("\\\\", token.start)
        self.emit(f"{PROSE}{said}}}", token.start, "between", said)
        self.emit("\\\\", token.start)

    def substack(self, token: TexToken, stop: int, font: str) -> None:
        mark = len(self.out)
        self.content(stop, font)
        self.out[mark:] = [t._replace(text=",") if t.text == "\\\\" else t for t in self.out[mark:]]

    def plain_matrix(self, token: TexToken, stop: int, font: str) -> None:
        """Plain TeX has commands where LaTeX has environments."""
        self.environments.append((len(self.out), token.text[1:]))
        self.emit(r"\begin", token.start, note=token.text[1:])
        self.content(stop, font)
        if self.environments:
            self.end(token)

    def end(self, token: TexToken) -> None:
        """An environment is a matrix or a list of cases, or else it only lays out rows and is dropped."""
        mark, name = self.environments.pop()
        out = self.out
        if mark >= len(out) or out[mark].text != r"\begin":  # braces have cut across it
            mark = next((k for k in range(len(out)) if k >= mark and out[k].text == r"\begin"), -1)
            if mark < 0:
                return
        rest = [text for text in self.texts[self.k : self.k + 4] if text != " "]
        if mark and out[mark - 1].text == r"\{" and rest[:2] == [r"\right", "."]:
            mark, name = mark - 1, "cases"
            del out[mark]
        is_operand = mark > 0 and out[mark - 1].text not in (*sp.ARROWS, r"\begin", "\\\\", "&&", ":", ",")
        if name.endswith("cases") and is_operand:
            out[mark] = out[mark]._replace(note="cases")
        elif not sp.MATRICES.fullmatch(name) or (name in ("array", "matrix") and relates(out[mark + 1 :])):
            del out[mark]
            return
        self.emit(r"\end", token.start)
