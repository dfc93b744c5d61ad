"""Spelling that needs no understanding: typed LaTeX as Unicode, and the evaluator's Unicode values as LaTeX.

Claims and derivations never pass through here. They are printed from what the kernel checked.
"""

import re
import unicodedata
from collections.abc import Iterator

from derivations.latex.styles import Text
from derivations.latex.typography import FONT_OF, LOOKS, SIZES
from derivations.terms.labels import ACCENTS, GREEK, LOWERED, RAISED

_RELATIONS = {"le": "≤", "ge": "≥", "ne": "≠", "in": "∈", "sim": "∼", "perp": "⊥", "approx": "≈", "to": "→", "mid": "∣"}
_RELATIONS |= {"succ": "≻", "succeq": "⪰", "prec": "≺", "preceq": "⪯", "propto": "∝", "otimes": "⊗", "odot": "⊙"}
_SIGNS = {"times": "×", "cdot": "·", "sum": "∑", "prod": "∏", "nabla": "∇", "partial": "∂", "surd": "√", "|": "‖"}
_SIGNS |= {"dots": "…", "infty": "∞", "pm": "±"}
_SYMBOLS = {"\\" + name: symbol for name, symbol in (GREEK | _RELATIONS | _SIGNS).items()}
_COMMANDS = {symbol: command + " " for command, symbol in _SYMBOLS.items()} | {"−": "-"}
SYMBOL = re.compile(f"[{''.join(c for c in [*_COMMANDS, *LOWERED.values(), *RAISED.values()] if not c.isascii())}]+")
_SPACED = {*_RELATIONS.values(), "=", ":=", "<", ">"}
_TOKEN = re.compile(r"\\text\{[^{}]*\}|\\(?:begin|end)\{\w+\}|\\[A-Za-z]+|\\.|:=|\S")
_TEXT = Text()


def as_unicode(latex: str) -> str:
    r"""Write a formula for a terminal.

    >>> as_unicode(r"A \in \mathbb{R}^{n \times p}"), as_unicode(r"\frac{1}{n - p} \hat e^T \hat e")
    ('A ∈ ℝ^{n×p}', '1/(n - p) êᵀê')
    """
    return unicodedata.normalize("NFC", _group(iter(_TOKEN.findall(latex))))


def _group(tokens: Iterator[str]) -> str:
    text = ""
    for token in tokens:
        if token == "}":
            break
        if token in ("^", "_"):
            operator = text.endswith(("∑", "∏"))
            text = _TEXT.script(text.rstrip(), token, _item(next(tokens, ""), tokens)) + " " * operator
        elif token in ("+", "-") and text.rstrip()[-1:] not in ("", "(", "[", ",", *_SPACED):
            text += f" {token} "
        else:
            text += _item(token, tokens)
    return re.sub(r"(?<=[(\[]) | (?=[)\],;])", "", " ".join(text.split()))


def _item(token: str, tokens: Iterator[str]) -> str:
    def argument() -> str:
        return _item(next(tokens, ""), tokens)

    def enclosed(loose: str) -> str:
        """The next argument, in brackets if the pattern is found in it, outside its own brackets and scripts."""
        text = argument()
        outer = re.sub(r"\([^()]*\)|‖[^‖]*‖|[A-Z]{3,}|\d+", "x", re.sub(r"[_^](\{.*?\}|[A-Z]+|.)", "", text))
        bases = "".join(mark for mark in outer if unicodedata.category(mark) not in ("Lm", "Mn", "No"))
        return f"({text})" if re.search(loose, bases) else text

    if token == "{":
        return _group(tokens)
    if token in (r"\frac", r"\tfrac", r"\dfrac"):
        return f" {enclosed('[ /]')}/{enclosed('..')} "
    if token.startswith(r"\text{"):
        return token[6:-1]
    if token in (r"\overset", r"\xrightarrow"):
        above, sign = argument(), argument().strip() if token == r"\overset" else "→"
        return f" {sign}({above}) "
    if token == r"\sqrt":
        return f"√{enclosed('..')} "
    if token[0] == "\\" and token[1:] in ACCENTS:
        return argument() + ACCENTS[token[1:]]
    if token in FONT_OF:
        return {(r"\mathbb", "R"): "ℝ", (r"\mathbf", "1"): "𝟏"}.get((token, body := argument()), body)
    if token.startswith((r"\begin", r"\end")):
        return "[" if token.startswith(r"\begin") else "]"
    if token in SIZES or LOOKS.get(token) == "" or token == r"\,":
        return ""
    symbol = _SYMBOLS.get(token) or {"\\\\": "; ", "&": ", ", ",": ", ", r"\;": " "}.get(token) or token.lstrip("\\")
    return f" {symbol} " if symbol in _SPACED else symbol


def symbols_as_latex(text: str) -> str:
    """Replace each character that `SYMBOL` matches by its math-mode LaTeX."""
    for mark, small in (("_", LOWERED), ("^", RAISED)):
        large = {ord(tiny): letter for letter, tiny in small.items() if not tiny.isascii()}
        text = re.sub(f"[{''.join(map(chr, large))}]+", rf"{mark}{{\g<0>}}", text).translate(large)
    return re.sub(" +", " ", "".join(_COMMANDS.get(symbol, symbol) for symbol in text))


def as_latex(value: str) -> str:
    r"""Write one of the evaluator's settings or values as a formula.

    >>> print(as_latex("X₁ = [1; 0]"))
    X_{1} = \begin{bmatrix} 1 \\ 0 \end{bmatrix}
    >>> print(as_latex("z = 1 or 0 (equally likely cases)"))
    z = 1\text{ or }0\text{ (equally likely cases)}
    """

    def matrix(match: re.Match[str]) -> str:
        rows = r" \\ ".join(" & ".join(row.split()) for row in match[1].split(";"))
        return rf"\begin{{bmatrix}} {rows} \end{{bmatrix}}"

    words = r" or | \([a-z ]{4,}\)|[A-Za-z]{2,}(?: [a-z]+)*"
    text = re.sub(words, r"\\text{\g<0>}", unicodedata.normalize("NFD", value))
    text = re.sub(r"\[(.*?)\]", matrix, text)
    for name, accent in ACCENTS.items():
        text = re.sub(f"(.){accent}", rf"\\{name}{{\1}}", text)
    return symbols_as_latex(unicodedata.normalize("NFC", text))
