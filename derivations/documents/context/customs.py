"""What names usually mean, and what authors assume without a word. A page's own letters fill the templates."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from derivations.documents.context.expressions import Expr, bare, capital, hatted, is_capital, letter_of, summands
from derivations.documents.context.notation import PAGE, Notation
from derivations.latex.statements import parse

NOISES = frozenset({r"\varepsilon", "e", "u", "v", r"\eta", r"\xi", r"\nu", "U", "r"})
_RESPONSES = frozenset({"y", "Y", "t", "b", "z"})
_DESIGNS = frozenset({"X", "x", "A", r"\Phi", r"\phi", "Z", "z", "W", "F", "H", "D", "u", "U"})


class Regression(NamedTuple):
    """The letters of a regression. A straight line has the slope `b`, and the intercept `a`, which may be "0"."""

    is_line: bool = False
    y: str = "y"
    x: str = "X"
    b: str = r"\beta"
    a: str = r"\beta_0"
    e: str = r"\varepsilon"
    estimate: str = ""  # a letter that the page has for the estimate, in the place of a hat

    def with_estimate(self) -> Regression:
        """For a page on which b estimates β."""
        if self.is_line or self.b not in ("b", r"\beta"):
            return self
        return self._replace(b=r"\beta", e=r"\varepsilon" if self.e == "e" else self.e, estimate="b")

    def filled(self, text: str, escaped: bool = False) -> str:
        """In a template, ``<y>`` is the response, ``<y^>`` has a hat, and ``<y->`` a bar."""
        whole = self.b.partition("_")[0]
        row = self.x if self.is_line or len(self.x) > 1 else self.x.lower()
        letters = self._asdict() | {"X": "X" if self.is_line else capital(self.x), "B": whole, "x": row}

        def fill(slot: re.Match[str]) -> str:
            letter = letters[slot[1]]
            letter = hatted(letter, r"\hat" if slot[2] == "^" else r"\bar") if slot[2] else letter
            letter = self.estimate if self.estimate and slot[0] == "<B^>" else letter
            return re.escape(letter) if escaped else f" {letter}"

        return re.sub(r"<(\w)([-^]?)>", fill, text)


def _untransposed(e: Expr) -> Expr:
    return e.args[0] if e.kind == "transpose" else e


def _stem(e: Expr) -> str:
    return bare(e.data.stem if e.data.indices else e.label)


def setting_of(terms: Iterable[Expr]) -> Regression | None:
    """The regression that a sum shows, as y - Xβ and y_i = a + b x_i + e_i do."""
    lone: list[str] = []
    products: list[tuple[Expr, Expr, bool]] = []
    for term in terms:
        product = term.args[0] if term.kind == "big" else term
        factors = [_untransposed(factor) for factor in product.args] if product.kind == "mul" else []
        if term.kind == "name":
            lone.append(_stem(term))
        elif len(factors) == 2 and all(factor.kind == "name" for factor in factors):
            x, b = sorted(factors, key=lambda f: (letter_of(f.label) not in _DESIGNS, not is_capital(f.label)))
            is_matrix = term.kind == "big" or product.has("transpose") or x.bold or x is factors[0]
            products += [(x, b, is_matrix)] * (letter_of(x.label) in _DESIGNS and x.label[:4] != r"\bar")
    if not products or not lone:
        return None
    (x, b, is_matrix), found = products[0], Regression()
    y = min(lone, key=lambda stem: (stem not in "yY", stem not in _RESPONSES))
    others = [stem for stem in lone if stem != y]
    intercepts = [stem for stem in others if stem not in NOISES and not stem.startswith(r"\bar")]
    if others and NOISES.issuperset(others) and x.indices and not (b.bold or b.indices):
        intercepts = ["0"]  # a line through the origin
    found = found._replace(y=y, e=next((stem for stem in others if stem in NOISES - {"r"}), found.e))
    if (
        len(products) == 1
        and intercepts
        and not is_matrix
        and y in (*_RESPONSES, "w", "W")
        and y != _stem(x)
        and x.data.subscript in ((), ("#",))
    ):
        return found._replace(is_line=True, x=_stem(x), b=bare(b.label), a=intercepts[0])
    is_shown = y in _RESPONSES and (is_matrix or len(products) > 1) and bare(b.data.stem) not in (y, "x")
    return found._replace(x=x.data.stem, b=bare(b.data.stem)) if is_shown else None


def settings_in(sides: tuple[Expr, ...]) -> Iterator[Regression]:
    parts = [part for side in sides for part in side.parts]
    sums = [[term for _, term in summands(part)] for part in parts if part.kind == "add"]
    if len(sides) > 1:
        subject = sides[0].args[0] if sides[0].kind == "call" and sides[0].args else sides[0]
        mean = sides[1].args[0] if sides[1].kind == "law" and sides[1].args else sides[1]
        sums.insert(0, [subject, *(term for _, term in summands(mean))])
    yield from filter(None, map(setting_of, sums))


class Custom(NamedTuple):
    """The labels that have a usual meaning, and its forms, the likeliest first. A `firm` name has no other."""

    labels: str
    matrix: tuple[str, ...] = ()
    line: tuple[str, ...] | None = None  # for a straight line, if they differ
    firm: bool = False
    origin: tuple[str, ...] | None = None  # for a line through the origin, if they differ again


def _marked(names: str) -> str:
    return rf"[_^]\{{?(?i:{names})\}}?"


def _word(names: str, marks: str) -> str:
    return rf"{names}|(?:SS|S|SC|SQ){_marked(marks)}"


def _sum(left: str, right: str = "") -> str:
    return rf"\sum_i ({left}) ({right})" if right else rf"\sum_i ({left})^2"


_DX, _DY = "<x>_i - <x->", "<y>_i - <y->"
_SXX, _SYY, _SXY = _sum(_DX), _sum(_DY), _sum(_DX, _DY)
_RSS, _ESS = _sum("<y>_i - <y^>_i"), _sum("<y^>_i - <y->")
_OLS, _HAT = "(<X>^T <X>)^{-1} <X>^T <y>", "<X> (<X>^T <X>)^{-1} <X>^T"
_GLS = tuple(f"(<X>^T {w} <X>)^{{-1}} <X>^T {w} <y>" for w in ("V^{-1}", r"\Sigma^{-1}", r"\Omega^{-1}", "W"))
_RIDGE = tuple(rf"(<X>^T <X> + {k}\lambda I)^{{-1}} <X>^T <y>" for k in ("", "n "))
_SLOPE, _BOTH = rf"\frac{{{_SXY}}}{{{_SXX}}}", r"\begin{bmatrix} <a^> \\ <b^> \end{bmatrix}"
_ESTIMATE = r"(?:<B^>|\\hat ?(?:\\beta|\\theta|w|b|\\Theta))"
_ANY = rf"(?:{_ESTIMATE}|<B>)"
_WITHOUT = r"_\{(?:\(-?#\)|\[-?#\]|-#)\}"
_DIVISORS = ("n - 1", "n")


def _per(top: str, *divisors: str) -> tuple[str, ...]:
    return tuple(rf"\frac{{{top}}}{{{divisor}}}" for divisor in divisors)


CUSTOMS = [
    Custom("<b^>", (), (_SLOPE,), firm=True, origin=(r"\frac{\sum_i <x>_i <y>_i}{\sum_i <x>_i^2}",)),
    Custom("<a^>", (), ("<y-> - <b^> <x->",), firm=True),
    Custom("b_1|<b>", (), ("<b^>",)),
    Custom("b_0|<a>", (), ("<a^>",), origin=()),
    Custom(rf"{_ANY}{_marked('OLSE?|LSE?|MCO|KQ')}", (_OLS,), firm=True),
    Custom(rf"{_ANY}{_marked('[GW]LS')}", _GLS),
    Custom(rf"{_ANY}{_marked(r'ridge|R|.lambda')}", _RIDGE),
    Custom(rf"{_ANY}{_marked('IV')}", ("(Z^T <X>)^{-1} Z^T <y>",)),
    Custom(rf"{_ANY}{_marked('2SLS|TSLS')}", ("(<X>^T P_Z <X>)^{-1} <X>^T P_Z <y>",)),
    Custom(rf"{_ESTIMATE}(?:{_marked('MLE?|n')})?|<B>\^\*", (_OLS,), (_BOTH, _OLS), firm=True, origin=(_OLS,)),
    Custom("b", (_OLS,), ("<b^>",)),
    Custom(rf"<y^>({_marked('ridge')})", (r"<X> <B^>\1",)),
    Custom("<y^>", ("<X> <B^>",), (), firm=True),
    Custom("<y^>", ("<X> b",), ()),
    Custom(r"<y^>_\{#\}", (), ("<a^> + <b^> <x>_i",), firm=True, origin=("<b^> <x>_i",)),
    Custom(r"<e^>|\\hat ?(?:e|u|\\varepsilon)", ("<y> - <y^>",), firm=True),
    Custom("e|r", ("<y> - <y^>",)),
    Custom("<y>", ("<X> <B> + <e>",), ()),
    Custom(r"<y>_\{#\}", (r"<X>_{i \cdot} <B> + <e>_i",), ("<a> + <b> <x>_i + <e>_i",), origin=("<b> <x>_i + <e>_i",)),
    Custom(r"<y>_\{##\}", (r"\mu_i + <e>_{ij}",)),
    Custom(r"(?i:<x>)_\{#0\}|<x>_0", ("1",), ()),
    Custom("<X>", (), (r"\begin{bmatrix} \mathbf{1} & (<x>_i)_{i=1}^{n} \end{bmatrix}",), origin=()),
    Custom("<B>", (), (r"\begin{bmatrix} <a> \\ <b> \end{bmatrix}",), origin=()),
    # To leave out an observation is to make its row 0.
    Custom(rf"<X>{_WITHOUT}", (r"<X> - I_{\cdot i} <X>_{i \cdot}",), firm=True),
    Custom(rf"<y>{_WITHOUT}", (r"<y> - I_{\cdot i} <y>_i",), firm=True),
    Custom(rf"{_ESTIMATE}{_WITHOUT}", ("(<X>_{(i)}^T <X>_{(i)})^{-1} <X>_{(i)}^T <y>_{(i)}",), firm=True),
    Custom(rf"<y^>{_WITHOUT}", (r"<X>_{i \cdot} <B^>_{(i)}", "<X> <B^>_{(i)}")),
    Custom("H|P|P_X", (_HAT,)),
    Custom("M|M_X", (f"I - {_HAT}",)),
    Custom("[HP]_([12])", (r"<X>_\1 (<X>_\1^T <X>_\1)^{-1} <X>_\1^T",)),
    Custom("M_([12])", (r"I - <X>_\1 (<X>_\1^T <X>_\1)^{-1} <X>_\1^T",)),
    Custom(r"[HP]_\{X_([12])\}", (r"X_\1 (X_\1^T X_\1)^{-1} X_\1^T",)),
    Custom(r"M_\{X_([12])\}", (r"I - X_\1 (X_\1^T X_\1)^{-1} X_\1^T",)),
    Custom("P_([A-WZ])", (r"\1 (\1^T \1)^{-1} \1^T",)),
    Custom("M_([A-WZ])", (r"I - \1 (\1^T \1)^{-1} \1^T",)),
    Custom("J", (r"\mathbf{1} \mathbf{1}^T",)),
    Custom(r"\\delta_\{##\}", ("I_{ij}",)),
    Custom(r"\\iota", (r"\mathbf{1}",)),
    Custom(r"h_\{#\}", ("H_{ii}",)),
    Custom("RSS|SSE", (_RSS,), firm=True),
    Custom(_word("RSS|SSE|SCE|SCR|SSR", "res.*|err.*|E"), (_RSS, _sum(r"<y>_i - <X>_{i \cdot} <B>")), (_RSS,)),
    Custom(_word("ESS|SSR|SSM|SSReg|SSE|MSS|SCR|SCE", "reg.*|mod.*|exp.*|R"), (_ESS,)),
    Custom("MSR|MSReg", (), (_ESS,)),
    Custom(_word("TSS|SST|SSTO|SCT", "tot.*|T"), (_SYY,), firm=True),
    Custom(r"R\^2", (rf"1 - \frac{{{_RSS}}}{{{_SYY}}}", "1 - RSS / TSS", "1 - SSE / SST")),
    Custom(
        rf"(?:\\bar R|R{_marked('adj.*|a')})\^2",
        (r"1 - (1 - R^2) \frac{n - 1}{n - p}",),
        (r"1 - (1 - R^2) \frac{n - 1}{n - 2}",),
    ),
    Custom(
        r"(?:\\hat\\sigma|[sS])\^2|MSE",
        _per(_RSS, "n - p", "n"),
        _per(_RSS, "n - 2", "n"),
        origin=_per(_RSS, *_DIVISORS),
    ),
    Custom(rf"(?:\\hat)?\\sigma{_marked('MLE?')}\^2", _per(_RSS, "n")),
    Custom(rf"(?:\\hat)?\\mu{_marked('MLE?')}", (r"\bar x", r"\bar y")),
    Custom(
        r"[sS]\^2",
        (*_per(_SYY, *_DIVISORS), *_per(_sum(r"X_i - \bar X"), "n - 1"), *_per(_sum(r"x_i - \bar x"), "n - 1")),
    ),
    Custom(_word("SXX|SSX", "xx|<x><x>"), (), (_SXX,), firm=True),
    Custom(_word("SYY|SSY", "yy|<y><y>"), (_SYY,), firm=True),
    Custom(_word("SXY", "xy|yx|<x><y>"), (), (_SXY,), firm=True),
    Custom(r"s_\{(?i:xx)\}|(?:[sS]|\\sigma)_[xX]\^2", (), (*_per(_SXX, *_DIVISORS), _SXX)),
    Custom(r"s_\{(?i:yy)\}|(?:[sS]|\\sigma)_[yY]\^2", (*_per(_SYY, *_DIVISORS), _SYY)),
    Custom(r"[sc]_\{(?i:xy)\}", (), (*_per(_SXY, *_DIVISORS), _SXY)),
    Custom(r"r(?:_\{(?i:xy)\})?", (), (rf"\frac{{{_SXY}}}{{\sqrt{{{_SXX}}} \sqrt{{{_SYY}}}}}",)),
    Custom(r"\\sigma_\{xy\}", (r"\operatorname{Cov}(x, y)",)),
    Custom(r"\\Sigma_\{?([xyXY]|\\varepsilon|\\hat ?(?:[xyXY]|\\beta))\}?", (r"\operatorname{Var}(\1)",)),
    Custom(r"\\sigma_\{XY\}", (r"\operatorname{Cov}(X, Y)",)),
    Custom(r"\\sigma_\{?([u-zU-Z]|\\(?:varepsilon|eta|nu|xi))\}?\^2", (r"\operatorname{Var}(\1)",)),
]

# Functions, by their name in the tree or their letter.
FUNCTIONS = {
    "se": tuple(
        rf"{scale} \sqrt{{\operatorname{{Var}}(z)}}"
        for scale in (r"\frac{\hat\sigma}{\sigma}", "", r"\frac{s}{\sigma}")
    ),
    r"\hat var": tuple(rf"\frac{{{s}^2}}{{\sigma^2}} \operatorname{{Var}}(z)" for s in (r"\hat\sigma", "s")),
    "bias": (r"E[z] - \theta",),
    "tanh": (r"\frac{\exp(z) - \exp(-z)}{\exp(z) + \exp(-z)}",),
    "logit": (r"\log(\frac{z}{1 - z})",),
    r"\sigma": (r"\frac{1}{1 + \exp(-z)}",),
    "sigmoid": (r"\frac{1}{1 + \exp(-z)}",),
    "expit": (r"\frac{1}{1 + \exp(-z)}",),
}

# Assumptions that authors make in words: the mood that offers one, what it says, and its forms for a matrix and a line.
HEDGES = [
    ("intercept", "there is an intercept", r"<X>_{\cdot 1} = \mathbf{1}", ""),
    ("centred", "the data are centred", r"\mathbf{1}^T <X> = 0", r"\sum_i <x>_i = 0"),
    ("centred", "the response is centred", r"\sum_i <y>_i = 0", r"\sum_i <y>_i = 0"),
    ("orthogonal", "the columns are orthonormal", "<X>^T <X> = I", ""),
    ("null", "the null hypothesis holds", "<B> = 0", "<b> = 0"),
]

# What a trait says of a matrix.
PROPERTIES = {
    "definite": (r"Z \succ 0",),
    "semidefinite": (r"Z \succeq 0",),
    "symmetric": ("Z^T = Z",),
    "idempotent": ("Z Z = Z",),
    "projection": ("Z^T = Z", "Z Z = Z"),
    "orthonormal": ("Z^T Z = I",),
    "orthogonal": ("Z^T Z = I", "Z Z^T = I"),
}
# What a letter is taken for, where the page speaks of factorisations, and anywhere.
FACTORS = {"U": "orthonormal", "Q": "orthonormal", "V": "orthogonal", "P": "orthogonal", "D": "symmetric"}
DIAGONALS = {"D": "d", "W": "w", r"\Lambda": r"\lambda", r"\Sigma": r"\sigma", "S": "s"}  # and their entries
LETTERS = {r"\Sigma": "symmetric", r"\Omega": "symmetric", r"\Lambda": "symmetric", "K": "symmetric"}


@lru_cache(maxsize=2048)
def formula(latex: str) -> tuple[str, Expr, Expr]:
    """A template, read: its operator, if it has one, and its first and last sides."""
    chain = parse(latex, PAGE)[0]
    return "".join(chain.operators), Notation().read(chain.sides[0]), Notation().read(chain.sides[-1])


@lru_cache(maxsize=8192)
def usual(label: str, setting: Regression) -> tuple[tuple[Expr, bool], ...]:
    """The usual meanings of a label, each with whether it is firm. The index of a family is i."""
    found = []
    for pattern, custom in _patterns(setting):
        if match := pattern.fullmatch(label):
            forms = custom.line if setting.is_line and custom.line is not None else custom.matrix
            for form in custom.origin if setting.a == "0" and custom.origin is not None else forms:
                latex = setting.filled(form).replace(r"\1", match[1] if match.lastindex else "")
                found.append((formula(latex)[1], custom.firm))
    return tuple({body: (body, firm) for body, firm in reversed(found)}[body] for body in dict(found))


@lru_cache(maxsize=64)
def _patterns(setting: Regression) -> list[tuple[re.Pattern[str], Custom]]:
    return [(re.compile(setting.filled(custom.labels, escaped=True)), custom) for custom in CUSTOMS]
