"""How each piece of a formula is spelled, in LaTeX and in plain text. `printer` decides what goes where."""

import re
from collections.abc import Sequence
from functools import lru_cache

from derivations.terms.labels import LOWERED, RAISED, plain

# Each relation in LaTeX and in text.
SIGNS = {
    "=": ("=", "="),
    "!=": (r"\ne", "≠"),
    "<=": (r"\le", "≤"),
    "<": ("<", "<"),
    ">=": (r"\ge", "≥"),
    ">": (">", ">"),
    "preceq": (r"\preceq", "⪯"),
    "prec": (r"\prec", "≺"),
    "succeq": (r"\succeq", "⪰"),
    "succ": (r"\succ", "≻"),
    "~": (r"\sim", "~"),
    "perp": (r"\perp", "⊥"),
    "propto": (r"\propto", "∝"),
}
# The same for every form, with a %s for each part.
_FORMS = {
    **SIGNS,
    "pi": (r"\pi", "π"),
    "ones": (r"\mathbf{1}", "𝟏"),
    "unit": (r"\mathbf{e}", "𝐞"),
    "dot": (r"\cdot", "·"),
    "times": (r"%s \cdot %s", "%s·%s"),
    "by": (r"%s \times %s", "%s×%s"),
    "sqrt": (r"\sqrt{%s}", "√%s"),
    "chi2": (r"\chi^2", "χ²"),
    "student": ("t", "t"),
    "fisher": ("F", "F"),
    "sum": (r"\sum", "∑"),
    "prod": (r"\prod", "∏"),
    "grad": (r"\nabla", "∇"),
    "hessian": (r"\nabla^2", "∇²"),
    "partial": (r"\frac{\partial}{\partial %s}", "∂/∂%s"),
    "argmin": (r"\arg\min", "argmin"),
    "argmax": (r"\arg\max", "argmax"),
}
_TALL = re.compile(r"\\(?:frac|sum|prod|begin)")
_WORD = re.compile(r"(?<![\\A-Za-z])(?<!\\mathrm\{)[A-Za-z]{2,}")


class Latex:
    column = 0
    typeset = True
    stacks = True  # whether a fraction is set above and below a line, and not with a slash

    def form(self, key: str, *parts: str) -> str:
        return _FORMS[key][self.column] % parts

    def either(self, latex: str, text: str) -> str:
        return (latex, text)[self.column]

    def label(self, label: str) -> str:
        return _upright(label)

    def fence(self, body: str, opener: str = "(", closer: str = ")") -> str:
        nested = opener == "|" and "|" in body
        if opener == "‖":
            opener, closer = (r"\lVert ", r"\rVert") if r"\|" in body else (r"\|", r"\|")
        elif nested:
            opener, closer = r"\lvert ", r"\rvert"
        return rf"\left{opener}{body}\right{closer}" if _TALL.search(body) else opener + body + closer

    def script(self, base: str, mark: str, script: str) -> str:
        return f"{base}{mark}{script}" if len(script) == 1 else f"{base}{mark}{{{script}}}"

    def ranged(self, base: str, index: str, limit: str, start: str = "1") -> str:
        return f"{base}_{{{index}={start}}}^{{{limit}}}"

    def places(self, places: Sequence[str]) -> str:
        if all(place.isalpha() and len(place) == 1 for place in places):
            return "".join(places)
        if self.form("dot") in places and min(map(len, places)) == 1:
            return (" " if places[0] == self.form("dot") else "").join(places)
        return ",".join(places)

    def gap(self, left: str, right: str) -> str:
        """What stands between two factors."""
        return " "

    def matrix(self, rows: Sequence[Sequence[str]]) -> str:
        return r"\begin{bmatrix} " + r" \\ ".join(" & ".join(row) for row in rows) + r" \end{bmatrix}"


class Cell(Latex):
    """Stacked fractions in the cells of a matrix are tiny, and touch."""

    stacks = False


class Text(Latex):
    column = 1
    typeset = stacks = False

    def label(self, label: str) -> str:
        return plain(label)

    def fence(self, body: str, opener: str = "(", closer: str = ")") -> str:
        return opener + body + closer

    def script(self, base: str, mark: str, script: str) -> str:
        small = {**LOWERED, ",": ",", "·": "."} if mark == "_" else {**RAISED, "/": "ᐟ"}
        tight = script.replace(" ", "")
        if set(tight) <= small.keys():
            return base + "".join(small[letter] for letter in tight)
        return f"{base}{mark}{tight}" if len(tight) == 1 or tight.isalpha() else f"{base}{mark}{{{tight}}}"

    def ranged(self, base: str, index: str, limit: str, start: str = "1") -> str:
        return self.script(base, "_", index)

    def gap(self, left: str, right: str) -> str:
        """Letters stand side by side, but a word, a function or a written-out script is set apart."""
        apart = (re.match(r"[A-Za-z]{2}|E\[|[∑∏∇∂]|[^(\[]*[_^]", factor) for factor in (left, right))
        return " " if any(apart) or left.startswith("√") else ""

    def matrix(self, rows: Sequence[Sequence[str]]) -> str:
        return "[" + "; ".join(", ".join(row) for row in rows) + "]"


@lru_cache(maxsize=4096)
def _upright(label: str) -> str:
    """Set words upright: SSE and the GLS of a subscript, but not the indices of S_xx."""
    head = len(re.split("[_^]", label)[0])

    def word(match: re.Match[str]) -> str:
        return rf"\mathrm{{{match[0]}}}" if match.start() < head or len(match[0]) > 2 else match[0]

    return _WORD.sub(word, label)
