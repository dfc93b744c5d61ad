"""From tokens to atoms: fonts, sizes, labels and reasons go, and each atom keeps its place in the source."""

import re
import unicodedata
from collections.abc import Sequence

from derivations.documents.formats.macros import take, take_option
from derivations.documents.formats.source import Limit, Token, tokenize
from derivations.documents.formulas import spellings as sp
from derivations.documents.formulas.atoms import Atom, Atoms, latex, nesting, split

MAX_DEPTH = 40
_TOO_DEEP = f"this formula is nested more than {MAX_DEPTH} deep"


def parse(text: str) -> Atoms:
    return read(tokenize(text))


def read(tokens: Sequence[Token], depth: int = 0, script: bool = False) -> Atoms:
    if depth > MAX_DEPTH:
        raise Limit(_TOO_DEEP)
    return _Reader(list(reversed(tokens)), depth, script).run()


def _depth(atoms: Sequence[Atom]) -> int:
    return max((1 + _depth(run) for atom in atoms for run in atom.args), default=0)


def _usual(text: str) -> str:
    if text not in sp.SAME and len(text) == 1 and "GREEK" in (name := unicodedata.name(text, "")):
        text = "\\" + (name.split()[-1].lower() if "SMALL" in name else name.split()[-1].title())
    if text not in sp.KNOWN and (bold := sp.BOLD_MACRO.fullmatch(text)):
        name = bold[1] or bold[2] or bold[3]
        text = name if len(name) == 1 else "\\" + name
    return sp.SAME.get(text, text)


class _Reader:
    def __init__(self, stack: list[Token], depth: int, script: bool) -> None:
        self.stack, self.depth, self.script = stack, depth, script
        self.atoms: list[Atom] = []
        self.last = stack[0].end if stack else 0

    def run(self) -> Atoms:
        while self.stack:
            token = self.stack.pop()
            self.token(_usual(token.text), token)
        return tuple(self.atoms)

    def argument(self, script: bool = False) -> Atoms:
        tokens = take(self.stack)
        while (
            tokens
            and len(tokens) < MAX_DEPTH
            and _usual(tokens[-1].text) in sp.WRAPPERS | sp.TEXTS | sp.ACCENTS
            and self.stack
        ):
            inner = take(self.stack)  # as in X^\mathrm{T} and \hat\mathbf{y}
            place = inner[-1] if inner else tokens[-1]
            tokens += [place._replace(text="{"), *inner, place._replace(text="}")]
        return read(tokens, self.depth + 1, script or self.script)

    def reach(self, token: Token) -> int:
        """Return where the text that has been taken ends."""
        return max(token.end, self.stack[-1].start if self.stack else self.last)

    def add(self, head: str, token: Token, kind: str = "other", args: tuple[Atoms, ...] = ()) -> None:
        self.atoms.append(Atom(head, token.start, self.reach(token), kind, args))

    def splice(self, atoms: Atoms, token: Token) -> None:
        """Put in the atoms of a command's argument. The first and the last take in the command and its braces."""
        if atoms:
            self.atoms += [atoms[0]._replace(start=token.start), *atoms[1:]]
            self.atoms[-1] = self.atoms[-1]._replace(end=self.reach(token))

    def follows(self, *texts: str) -> bool:
        """Take the next tokens if they are these."""
        found = [token.text for token in self.stack[: -len(texts) - 1 : -1]] == list(texts)
        if found:
            del self.stack[-len(texts) :]
        return found

    def token(self, text: str, token: Token) -> None:
        if text in sp.SILENT:
            if text in (r"\left", r"\right"):
                self.follows(".")
            elif text in (r"\;", "\\ ", "~") and self.atoms and self.stack and self.stack[-1].text == text:
                self.add("", token, "gap")
        elif text in ("_", "^", "'"):
            self.scripted(text, token)
        elif text.isalpha() and text.isascii():
            self.letters(text, token)
        elif text in sp.GREEK:
            self.add(text, token, "letter")
        elif text == "{" or text in sp.WRAPPERS:
            self.stack += [token] * (text == "{")
            self.group(text, token)
        elif text in sp.TEXTS:
            self.follows("*")
            self.text(take(self.stack), token)
        elif text in sp.ACCENTS:
            self.accent(text, token)
        elif text in sp.ARITY and not (self.stack and self.stack[-1].text == "["):
            self.add(text, token, args=tuple(self.argument() for _ in range(sp.ARITY[text])))
        elif text in (r"\begin", r"\end"):
            self.environment(text, token)
        else:
            self.mark(text, token)

    def mark(self, text: str, token: Token) -> None:
        if text in sp.DROPPED or text in (r"\hspace", r"\textcolor"):
            self.follows("*")
            take(self.stack)
            if text == r"\hspace":
                self.add("", token, "gap")
        elif text in (r"\quad", r"\qquad", r"\hfill"):
            self.add("", token, "gap")
        elif text in (r"\overset", r"\stackrel", r"\underset"):
            self.annotated(text, token)
        elif text in (r"\underbrace", r"\overbrace"):
            self.atoms += self.argument()
            self.follows(" ")
            if self.follows("_") or self.follows("^"):
                take(self.stack)
        elif text == "(" and self.follows(r"\#"):  # a bookdown label
            while self.stack and self.stack.pop().text != ")":
                pass
        elif text == "\\\\":
            self.follows("*")
            if len(self.stack) > 1 and re.match(r"[-.\d]", self.stack[-2].text):
                take_option(self.stack)
            self.add(text, token)
        elif text == "." and self.follows(".", "."):
            self.add(r"\dots", token)
        elif (text == ":" and self.follows("=")) or (text == "=" and self.follows(":")):
            self.add(":=" if text == ":" else "=:", token)
        elif text == "|" and self.follows("|"):
            self.add(r"\|", token)
        elif text == r"\perp" and self.atoms and self.atoms[-1].head == text:
            pass
        elif text[1:] in sp.OPERATORS and text[0] == "\\":
            self.add(rf"\operatorname{{{sp.OPERATORS[text[1:]]}}}", token)
        else:
            self.add(text, token)

    def annotated(self, text: str, token: Token) -> None:
        """A note over a relation is a reason, unless it changes the relation's meaning."""
        note = take(self.stack)
        base = self.argument()
        said = re.sub(r"\\(?:math|text)[a-z]*|[{}. ]|\\[,;!]", "", "".join(t.text for t in note)).lower()
        if text == r"\underset" and base and re.search("min|max", latex(base)):
            base = (*base[:-1], base[-1]._replace(sub=read(note, self.depth + 1, True)))
        elif latex(base) == "=" and said in ("def", r"\delta", r"\triangle"):
            base = (base[0]._replace(head=":="),)
        elif latex(base) in ("=", r"\sim") and re.fullmatch(r"[ad?!]|set|app.*|as.*|\\cdot|h_0|\\bullet", said):
            base = (base[0]._replace(head=r"\approx"),)
        self.splice(base, token)

    def letters(self, text: str, token: Token) -> None:
        run = text
        while len(run) < min(len(self.stack), 24) + 1 and re.fullmatch("[A-Za-z]", self.stack[-len(run)].text):
            run += self.stack[-len(run)].text
        is_name = (
            run in sp.OPERATORS
            or sp.WORD.match(run)
            or (self.script and len(run) > 2 and not set(run) <= set("ijklxy"))
        )
        if len(run) > 1 + self.script and is_name:
            del self.stack[1 - len(run) :]
            self.name(run, token)
        else:
            self.add(text, token, "letter")

    def name(self, word: str, token: Token) -> None:
        if word in sp.OPERATORS and len(word) > 1 and not self.script:
            self.add(rf"\operatorname{{{sp.OPERATORS[word]}}}", token)
        else:
            self.add(word, token, "word" if len(word) > 1 else "letter")

    def text(self, tokens: list[Token], token: Token) -> None:
        raw = "".join(t.text for t in tokens)
        word = re.sub(r"\\[,;!]|^arg\s+", lambda found: found[0].strip("\\,;! "), raw).strip()
        if word == "E" and not self.script and token.text != r"\textbf":
            self.add(r"\operatorname{E}", token)
        elif re.fullmatch("[A-Za-z]+", word) and (self.script or not sp.CONNECTIVE.match(word)):
            is_product = token.text in (r"\textbf", r"\mathrm") and word not in sp.OPERATORS and not sp.WORD.match(word)
            if len(word) == 2 and (is_product or self.script):
                self.splice(read(tokens, self.depth + 1, self.script), token)
            else:
                self.name(word, token)
        elif re.search(r"\\(?:left|frac|hat)", raw) and "$" not in raw:
            self.splice(read(tokens, self.depth + 1, self.script), token)
        elif re.search(r"[A-Za-z]{2}", re.sub(r"\\[A-Za-z]+", "", raw)) or (
            len(word) > 2 and word[0] + word[-1] == "()"
        ):
            self.add(re.sub(r"[{}]", "", raw).strip(), token, "text")
        else:
            self.splice(read(tokens, self.depth + 1, self.script), token)

    def group(self, text: str, token: Token) -> None:
        inner = self.argument()
        spelled = latex(inner)
        if inner and inner[0].head == "{}" and inner[0].sup and self.atoms:  # a script in a group of its own
            self.attach("^", inner[0].sup, token)
            inner = inner[1:]
        if spelled == "1" and text in sp.FONTS:
            self.add(r"\mathbf{1}", token)
        elif text == r"\mathbb" and spelled in ("R", "E", "V", "P"):
            self.add(
                {"E": r"\operatorname{E}", "V": r"\operatorname{Var}"}.get(spelled, rf"\mathbb{{{spelled}}}"), token
            )
        elif len(parts := split(inner, r"\over")) == 2:
            self.add(r"\frac", token, args=tuple(parts))
        elif len(split(inner, "+", "-")) > 1 and self.stack and self.stack[-1].text in ("^", "'") and text == "{":
            self.add("", token, args=(inner,))
        else:
            self.splice(tuple(atom._replace(bold=True) for atom in inner) if text in sp.FONTS else inner, token)

    def accent(self, text: str, token: Token) -> None:
        inner = self.argument()
        if len(inner) == 1 and inner[0].kind == "letter" and not (text == r"\bar" and inner[0].sup):
            self.splice((inner[0]._replace(head=f"{text}{{{inner[0].head}}}"),), token)
        else:
            self.add(text, token, args=(inner,))

    def scripted(self, text: str, token: Token) -> None:
        if text == "'" and self.script and not self.atoms:
            self.add("T", token, "letter")
            return
        script = (Atom("T", kind="letter"),) if text == "'" else self.argument(script=True)
        if text == "^" and latex(script) in ("t", r"\text{tr}"):
            script = (script[0]._replace(head="T"),)
        if text == "^" and latex(script) in ("* T", "T *"):  # a starred name, transposed
            self.attach("^", (Atom("*"),), token)
            script = (Atom("T", kind="letter"),)
        self.attach(text, script, token)

    def attach(self, text: str, script: Atoms, token: Token) -> None:
        if not self.atoms:
            self.add("{}", token)
        base = self.atoms.pop()._replace(end=self.reach(token))
        if text == "_" and not base.sub:
            self.atoms.append(base._replace(sub=script))
        elif text != "_" and not base.sup:
            self.atoms.append(base._replace(sup=script))
        else:  # as in {X^T}^{-1}
            kept = [base]
            while sum(map(nesting, kept)) < 0 and self.atoms:
                kept.insert(0, self.atoms.pop())
            if _depth(kept) + self.depth > MAX_DEPTH:
                raise Limit(_TOO_DEEP)
            outer = Atom("", kept[0].start, base.end, args=(tuple(kept),))
            self.atoms.append(outer._replace(sub=script) if text == "_" else outer._replace(sup=script))

    def environment(self, text: str, token: Token) -> None:
        name = "".join(t.text for t in take(self.stack))
        if text == r"\begin" and re.match("array|alignat|alignedat|IEEE", name):
            take(self.stack)
        if sp.LAYOUTS.match(name) or text == r"\end":
            return
        inside, level = [], 1
        while self.stack:
            level += {r"\begin": 1, r"\end": -1}.get(self.stack[-1].text, 0)
            if not level:
                self.stack.pop()
                take(self.stack)
                break
            inside.append(self.stack.pop())
        cells = read(inside, self.depth + 1)
        while cells and cells[-1].head == "\\\\":
            cells = cells[:-1]
        if name == "array" and any(cell.head == "=" for cell in cells):
            self.atoms += cells
        else:
            is_matrix = re.fullmatch(r"[pbB]?(?:small)?matrix\*?|array", name)
            self.add(rf"\begin{{{'bmatrix' if is_matrix else name}}}", token, args=(cells,))
