"""A formula as TeX sees it: a list of atoms with their scripts. Fonts, sizes and labels are gone.

This is typography, not grammar. It gives each symbol one spelling, so that the page's symbols can be compared;
what a formula means is for `derivations.latex` to say.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from derivations.documents.macros import take, take_option
from derivations.documents.source import Limit, Token, tokenize

MAX_DEPTH = 40


class Atom(NamedTuple):
    """`kind` is letter (a symbol, with its accents), word (a name such as SSE), text (prose), gap, or other."""

    head: str
    start: int = 0
    end: int = 0
    kind: str = "other"
    args: tuple[Atoms, ...] = ()
    sub: Atoms = ()
    sup: Atoms = ()


Atoms = tuple[Atom, ...]


def _commands(names: str) -> frozenset[str]:
    return frozenset("\\" + name for name in names.split())


GREEK = _commands(
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi psi omega"
    " Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega ell"
)
_FONTS = _commands("mathbf boldsymbol bm pmb mathbb mathcal mathscr mathsf mathit mathnormal vec symbf mathbbm mathds"
                   " boxed underline ensuremath mathop mathrel smash cancel utilde Bbb bold mathclap lefteqn shoveleft")  # fmt: skip
_TEXTS = _commands("text textrm textbf textit textsf textsc textnormal textup emph mbox hbox mathrm operatorname"
                   " texttt mathtt intertext shortintertext")  # fmt: skip
_SILENT = _commands(
    "left right middle big Big bigg Bigg bigl bigr Bigl Bigr biggl biggr Biggl Biggr bigm Bigm displaystyle textstyle"
    " scriptstyle limits nolimits nonumber notag pause bf rm it cal sf boldmath qedhere qed square blacksquare Box hline"
    " small footnotesize large Large space thinspace allowbreak relax xspace checkmark [ ] , ; : ! > /"
) | {" ", "\\ ", "\\\n", "~", "$", "\xa0"}
_DROPPED = _commands("label tag color vspace phantom hphantom vphantom eqref ref footnote")
_ACCENTS = _commands("hat bar tilde check breve dot ddot")
_ARITY = {r"\frac": 2, r"\binom": 2, r"\sqrt": 1}
_SAME = {
    "\\" + variant: usual
    for usual, variants in {
        r"\hat": "widehat", r"\bar": "overline", r"\tilde": "widetilde", r"\frac": "dfrac tfrac cfrac nicefrac",
        r"\varepsilon": "epsilon", r"\phi": "varphi", r"\theta": "vartheta", "T": "top intercal", "'": "prime",
        r"\le": "leq leqslant", r"\ge": "geq geqslant", r"\ne": "neq", "<": "lt", ">": "gt", "*": "ast star *",
        r"\|": "lVert rVert Vert parallel", "|": "mid vert lvert rvert", "[": "lbrack", "]": "rbrack", r"\{": "lbrace",
        r"\}": "rbrace", r"\dots": "ldots cdots vdots ddots dotsb dotsc hdots", ":=": "coloneqq triangleq coloneq",
        r"\implies": "Rightarrow Longrightarrow therefore", r"\iff": "Leftrightarrow Longleftrightarrow", "_": "_",
        r"\perp": "bot", r"\to": "rightarrow longrightarrow", "\\\\": "newline cr", ":": "colon", r"\log": "ln",
        r"\cdot": "bullet centerdot",
    }.items()
    for variant in variants.split()
} | {"’": "'", "′": "'", "−": "-", "×": r"\times", "·": r"\cdot", "≤": r"\le", "≥": r"\ge", "…": r"\dots",
     "∼": r"\sim", "∑": r"\sum", "∈": r"\in", "⊤": "T", "ϵ": r"\varepsilon", "λ": r"\lambda"}  # fmt: skip
OPERATORS = {
    spelling: usual
    for usual, spellings in {
        "E": "E Exp", "Var": "Var var VAR", "Cov": "Cov cov COV", "tr": "tr Tr trace Trace", "rank": "rank Rank rk",
        "diag": "diag Diag", "Corr": "Corr corr Cor cor", "det": "det", "log": "log ln", "exp": "exp",
        "argmin": "argmin", "argmax": "argmax", "se": "se SE sd SD", "Bias": "Bias bias", "plim": "plim", "Pr": "Pr",
    }.items()
    for spelling in spellings.split()
}  # fmt: skip
_WORD = re.compile(r"(?:[RTE]SS|SS[A-Za-z]{0,4}|R?MS[A-Z][a-zA-Z]{0,2}|S[XY][XY]|[AB]IC|VIF|MAE|df|[A-Z]?[a-z]{4,})$")
_CONNECTIVE = re.compile(
    r"(?:and|or|where|with|if|iff|for|so|since|as|when|then|thus|hence|but|by|because|under|given|let|is|are|i\.e\.?)$",
    re.IGNORECASE,
)
LAYOUTS = re.compile(r"equation|align|flalign|eqnarray|IEEE|gather|multline|split|displaymath|dmath")


def latex(atoms: Sequence[Atom]) -> str:
    """Write atoms in their one spelling, with a space between each two."""
    return " ".join(_written(atom) for atom in atoms if atom.kind != "gap")


def _written(atom: Atom) -> str:
    if atom.head.startswith(r"\begin"):
        text = f"{atom.head} {latex(atom.args[0])} {atom.head.replace('begin', 'end', 1)}"
    elif atom.kind in ("word", "text"):
        text = rf"\text{{{atom.head}}}"
    else:
        text = atom.head + "".join(f"{{{latex(arg)}}}" for arg in atom.args)
    for mark, script in (("_", atom.sub), ("^", atom.sup)):
        if script:
            inner = latex(script)
            text += mark + (inner if len(inner) == 1 else f"{{{inner}}}")
    return text


def walk(atoms: Sequence[Atom]) -> Iterator[Atom]:
    """Yield every atom, those in arguments and scripts too."""
    for atom in atoms:
        yield atom
        for inner in (*atom.args, atom.sub, atom.sup):
            yield from walk(inner)


def rewritten(atoms: Atoms, rule: Callable[[Atoms], Atoms]) -> Atoms:
    """Apply a rule to every list of atoms, from the inside out."""

    def inside(atom: Atom) -> Atom:
        if not (atom.args or atom.sub or atom.sup):
            return atom
        args = tuple(rewritten(arg, rule) for arg in atom.args)
        return atom._replace(args=args, sub=rewritten(atom.sub, rule), sup=rewritten(atom.sup, rule))

    return rule(tuple(map(inside, atoms))) if atoms else atoms


def nesting(atom: Atom) -> int:
    """Return 1 for an opening bracket, -1 for a closing one, and 0 otherwise."""
    return (atom.head in ("(", "[", r"\{", r"\langle")) - (atom.head in (")", "]", r"\}", r"\rangle"))


def closing(atoms: Sequence[Atom], start: int) -> int | None:
    """Return the position of the bracket that closes the one at `start`."""
    depth = 0
    for k in range(start, len(atoms)):
        depth += nesting(atoms[k])
        if depth <= 0:
            return k if k > start else None
    return None


def split(atoms: Atoms, *heads: str) -> list[Atoms]:
    """Cut at each of these marks that is outside all brackets."""
    parts, depth, start = [], 0, 0
    for k, atom in enumerate(atoms):
        depth += nesting(atom)
        if not depth and atom.head in heads:
            parts.append(atoms[start:k])
            start = k + 1
    return [*parts, atoms[start:]]


def parse(text: str) -> Atoms:
    return read(tokenize(text))


def read(tokens: Sequence[Token], depth: int = 0, script: bool = False) -> Atoms:
    if depth > MAX_DEPTH:
        raise Limit(f"this formula is nested more than {MAX_DEPTH} deep")
    return _Reader(list(reversed(tokens)), depth, script).run()


def _usual(text: str) -> str:
    if text not in _SAME and len(text) == 1 and "GREEK" in (name := unicodedata.name(text, "")):
        text = "\\" + (name.split()[-1].lower() if "SMALL" in name else name.split()[-1].title())
    return _SAME.get(text, text)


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
        while tokens and len(tokens) < MAX_DEPTH and _usual(tokens[-1].text) in _FONTS | _TEXTS | _ACCENTS and self.stack:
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
        if text in _SILENT:
            if text in (r"\left", r"\right"):
                self.follows(".")
            elif text in (r"\;", "\\ ", "~") and self.atoms and self.stack and self.stack[-1].text == text:
                self.add("", token, "gap")
        elif text in ("_", "^", "'"):
            self.scripted(text, token)
        elif text.isalpha() and text.isascii():
            self.letters(text, token)
        elif text in GREEK:
            self.add(text, token, "letter")
        elif text == "{" or text in _FONTS:
            self.stack += [token] * (text == "{")
            self.group(text, token)
        elif text in _TEXTS:
            self.follows("*")
            self.text(take(self.stack), token)
        elif text in _ACCENTS:
            self.accent(text, token)
        elif text in _ARITY and not (self.stack and self.stack[-1].text == "["):
            self.add(text, token, args=tuple(self.argument() for _ in range(_ARITY[text])))
        elif text in (r"\begin", r"\end"):
            self.environment(text, token)
        else:
            self.mark(text, token)

    def mark(self, text: str, token: Token) -> None:
        if text in _DROPPED or text in (r"\hspace", r"\textcolor"):
            self.follows("*")
            take(self.stack)
            if text == r"\hspace":
                self.add("", token, "gap")
        elif text in (r"\quad", r"\qquad", r"\hfill"):
            self.add("", token, "gap")
        elif text in (r"\overset", r"\stackrel", r"\underset"):
            self.annotated(text, token)
        elif text in (r"\underbrace", r"\overbrace"):
            self.splice(self.argument(), token)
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
        elif (text, True) in ((":", text == ":" and self.follows("=")), ("=", text == "=" and self.follows(":"))):
            self.add(":=" if text == ":" else "=:", token)
        elif text == "|" and self.follows("|"):
            self.add(r"\|", token)
        elif text == r"\perp" and self.atoms and self.atoms[-1].head == text:
            pass
        elif text[1:] in OPERATORS and text[0] == "\\":
            self.add(rf"\operatorname{{{OPERATORS[text[1:]]}}}", token)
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
        is_name = run in OPERATORS or _WORD.match(run) or (self.script and len(run) > 2 and not set(run) <= set("ijklxy"))
        if len(run) > 1 and is_name:
            del self.stack[1 - len(run) :]
            self.name(run, token)
        else:
            self.add(text, token, "letter")

    def name(self, word: str, token: Token) -> None:
        if word in OPERATORS and len(word) > 1 and not self.script:
            self.add(rf"\operatorname{{{OPERATORS[word]}}}", token)
        else:
            self.add(word, token, "word" if len(word) > 1 else "letter")

    def text(self, tokens: list[Token], token: Token) -> None:
        raw = "".join(t.text for t in tokens)
        word = re.sub(r"\\[,;!]|^arg\s+", lambda found: found[0].strip("\\,;! "), raw).strip()
        if re.fullmatch("[A-Za-z]+", word) and (self.script or not _CONNECTIVE.match(word)):
            if token.text in (r"\textbf", r"\mathrm") and len(word) == 2 and word not in OPERATORS and word not in ("SS", "MS", "LL", "df") and not self.script:
                self.splice(read(tokens, self.depth + 1), token)
            else:
                self.name(word, token)
        elif re.search(r"[A-Za-z]{2}", re.sub(r"\\[A-Za-z]+", "", raw)) or (len(word) > 2 and word[0] + word[-1] == "()"):
            self.add(re.sub(r"[{}]", "", raw).strip(), token, "text")
        else:
            self.splice(read(tokens, self.depth + 1, self.script), token)

    def group(self, text: str, token: Token) -> None:
        inner = self.argument()
        spelled = latex(inner)
        if spelled == "1" and text != "{":
            self.add(r"\mathbf{1}", token)
        elif text == r"\mathbb" and spelled in ("R", "E", "V", "P"):
            self.add({"E": r"\operatorname{E}", "V": r"\operatorname{Var}"}.get(spelled, rf"\mathbb{{{spelled}}}"), token)
        elif len(parts := split(inner, r"\over")) == 2:
            self.add(r"\frac", token, args=tuple(parts))
        elif len(split(inner, "+", "-")) > 1 and self.stack and self.stack[-1].text in "^'" and text == "{":
            self.add("", token, args=(inner,))
        else:
            self.splice(inner, token)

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
        if text == "^" and latex(script) == "t":
            script = (script[0]._replace(head="T"),)
        if not self.atoms:
            self.add("{}", token)
        base = self.atoms.pop()._replace(end=self.reach(token))
        if text == "_" and not base.sub:
            self.atoms.append(base._replace(sub=script))
        elif text == "^" and not base.sup or text == "'" and not base.sup:
            self.atoms.append(base._replace(sup=script))
        elif latex(base.sup) == "*" and text != "_":
            self.atoms.append(base._replace(sup=base.sup + script))
        else:  # as in {X^T}^{-1}
            kept = [base]
            while sum(map(nesting, kept)) < 0 and self.atoms:
                kept.insert(0, self.atoms.pop())
            outer = Atom("", kept[0].start, base.end, args=(tuple(kept),))
            self.atoms.append(outer._replace(sub=script) if text == "_" else outer._replace(sup=script))

    def environment(self, text: str, token: Token) -> None:
        name = "".join(t.text for t in take(self.stack))
        if text == r"\begin" and re.match("array|alignat|alignedat|IEEE", name):
            take(self.stack)
        if LAYOUTS.match(name) or text == r"\end":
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
