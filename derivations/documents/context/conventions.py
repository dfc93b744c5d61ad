"""How pages state their model, and what their names mean when they do not say. It is all data.

In a template, ``<y>`` is the page's letter for the response, and so on; ``<y^>`` has a hat and ``<y->`` a bar.
"""

import re
from dataclasses import dataclass
from typing import NamedTuple


@dataclass(frozen=True)
class Setting:
    """A family of models, in the letters of a page. In a simple regression `a` is the intercept and `b` the slope."""

    family: str = "none"  # or matrix, blocks, simple, oneway, named (by the author) or other (beyond these tables)
    y: str = "y"
    x: str = "X"
    b: str = r"\beta"
    a: str = r"\beta_0"
    e: str = r"\varepsilon"
    columns: str = ""  # of the design, or the number of groups, where the statement shows it
    noise: str = ""  # the covariance, where the statement shows it
    stated: bool = True


LETTER = r"(?:[A-Za-z]|\\(?!hat|bar|tilde|sum|dots|frac|text|operatorname|sim|mathbf|cdot)[A-Za-z]+)(?![A-Za-z])"
_PARTS = {
    "Y": r"(?P<y>[yYtzZX](?![A-Za-z]))",
    "FIT": rf"\\hat\{{(?P<y>{LETTER})\}}",
    "X": r"(?P<x>[XxZzAWFD]|\\[Pp]hi)",
    "B": rf"(?P<b>(?![xXyY]){LETTER})",
    "LINE": rf"(?P<a>{LETTER}(?:_[01])?) \+ (?P<b>{LETTER}(?:_[12])?) (?:\\cdot )?(?P<x>[xX])(?:_[it])?",
    "MANY": rf"(?P<b>{LETTER})_0 \+ (?P=b)_1 (?P<x>{LETTER})_[^+]+ \+ (?:[^+]+ \+ )*"
    r"\\dots \+ (?P=b)_(?P<last>\w|\{\w - 1\}) [^+]+?",
    "SUMMED": rf"(?P<b>{LETTER})_0 \+ \\sum_\{{\w = 1\}}\^(?P<last>\w) (?P=b)_\w (?P<x>{LETTER})_[^+]+?",
    "ERROR": rf"\+ (?P<e>{LETTER})",
    "GIVEN": r"(?: \|[^~]*?)?",
}
# A statement is written with ~ for \sim, and without brackets round a conditioned response.
_STATEMENTS = [
    ("matrix", r"<Y> = <X> <B> <ERROR>"),
    ("matrix", r"<Y><GIVEN> ~ N(?:_\w)? \( <X> <B> , (?P<noise>.+) \)"),
    ("matrix", r"<Y>_[it] = <X>_[it](?:\^T)? <B> <ERROR>_[it]"),
    ("matrix", r"<Y>_[it] = <B>\^T <X>_[it] <ERROR>_[it]"),
    ("matrix", r"<Y>_[it]<GIVEN> ~ N \( <X>_[it](?:\^T)? <B> , (?P<noise>.+) \)"),
    ("matrix", r"<Y>_[it]<GIVEN> ~ N \( <B>\^T <X>_[it] , (?P<noise>.+) \)"),
    ("matrix", r"<Y>(?:_[it])? = <MANY> <ERROR>(?:_[it])?"),
    ("matrix", r"<Y>(?:_[it])? = <SUMMED> <ERROR>(?:_[it])?"),
    ("blocks", r"<Y> = (?P<x>[XZ])_1 <B>_1 \+ (?P=x)_2 (?P=b)_2 <ERROR>"),
    ("matrix", r"<FIT> = <X> <B>"),
    ("matrix", r"<FIT>(?:_[it])? = <MANY>"),
    ("simple", r"<Y>(?:_[it])? = <LINE> <ERROR>(?:_[it])?"),
    ("simple", r"<Y>(?:_[it])?<GIVEN> ~ N \( <LINE> , (?P<noise>.+) \)"),
    ("simple", r"<FIT>(?:_[it])? = <LINE>"),
    ("oneway", r"<Y>_\{i j\} = <B>_i <ERROR>_\{i j\}"),
    ("oneway", rf"<Y>_\{{i j\}} = (?P<a>{LETTER}) \+ <B>_i <ERROR>_\{{i j\}}"),
    ("oneway", r"<Y>_\{i j\} ~ N \( <B>_i , (?P<noise>.+) \)"),
    (
        "other",
        r"(?P<y>[yY])(?:_[it]|_\{[ijklt ]+\})? = (?!\\hat|.*\\hat).* \+ (?P<e>\\varepsilon|[eu])(?:_\w|_\{[\w ]+\})?",
    ),
]
STATEMENTS = [(family, re.compile(re.sub(r"<([A-Z]+)>", lambda m: _PARTS[m[1]], form))) for family, form in _STATEMENTS]

# Where a page states no model, its formulas may still show one.
SIGNS = [
    ("oneway", re.compile(r"\\sum_\{(\w) = 1\}\^\w \\sum_\{\w = 1\}\^\{n_\1\} [([ ]*(?:\\bar\{)?(?P<y>[yYxX])")),
    ("matrix", re.compile(rf"(?<![\w\\])(?P<y>[yYtz]) - (?P<x>[XZAFD]|\\Phi) (?:\\hat\{{)?(?P<b>(?![xXyY]){LETTER})")),
    (
        "matrix",
        re.compile(
            rf"(?<![\w\\])(?P<x>[XZAFD]|\\Phi) (?:\\hat\{{)?(?P<b>(?![xXyY]){LETTER})\}}? - (?P<y>[yYt])(?![\w^])"
        ),
    ),
    ("matrix", re.compile(r"\( (?P<x>[XZ]|\\Phi)\^T (?P=x) (?:\+ [^()]+)?\)\^\{- 1\}(?: (?P=x)\^T (?P<y>[yYt]))?")),
    ("matrix", re.compile(rf"(?P<y>[yY])_i - (?P<x>[xX])_i\^T (?:\\hat\{{)?(?P<b>{LETTER})")),
    ("matrix", re.compile(rf"(?P<y>[yY])_i - (?:\\hat\{{)?(?P<b>{LETTER})\}}?\^T (?P<x>[xX])_i")),
    ("simple", re.compile(r"(?P<x>[xX])_i - \\bar\{(?P=x)\}|\\bar\{(?P<y>[yY])\} - \S+ \\bar\{[xX]\}")),
    ("simple", re.compile(r"[sS]_\{[xX] [yY]\}|SXY|[sS]_\{[xX] [xX]\}|SXX|\\hat\{\\beta\}_[01].*\\bar\{x\}")),
]

# What each letter of a model is. The law of the response is added only where moments or laws are in question.
_VECTOR = r" \in \mathbb{R}^{<n>}"
_ONES = r"\mathbf{1}_{<n>}"
_GROUPS = r"G \in \operatorname{Groups}^{<n> \times <p>}"
_BLOCKS = [rf"<X>_{k} \in \mathbb{{R}}^{{<n> \times p_{k}}}" for k in (1, 2)]
_BOTH = r"\begin{bmatrix} <X>_1 & <X>_2 \end{bmatrix}"
MEANS = {
    "matrix": "<X> <b>",
    "blocks": "<X>_1 <b>_1 + <X>_2 <b>_2",
    "simple": f"<a> {_ONES} + <b> <x>",
    "oneway": "G <means>",
}
LETTERS = {
    "matrix": {
        "<X>": [r"<X> \in \mathbb{R}^{<n> \times <p>}", r"\operatorname{rank}(<X>) = <p>", "<n> > <p>"],
        "<b>": [r"<b> \in \mathbb{R}^{<p>}"],
        "<y>": ["<y>" + _VECTOR],
        "<e>": ["<e> := <y> - <X> <b>"],
    },
    "blocks": {
        "<X>_1": [_BLOCKS[0], r"\operatorname{rank}(<X>_1) = p_1"],
        "<X>_2": [_BLOCKS[1], r"\operatorname{rank}(<X>_2) = p_2"],
        "<X>": [f"<X> := {_BOTH}", r"\operatorname{rank}(<X>) = p_1 + p_2", "<n> > p_1 + p_2"],
        "<b>_1": [r"<b>_1 \in \mathbb{R}^{p_1}"],
        "<b>_2": [r"<b>_2 \in \mathbb{R}^{p_2}"],
        "<b>": [r"<b> := \begin{bmatrix} <b>_1 \\ <b>_2 \end{bmatrix}"],
        "<y>": ["<y>" + _VECTOR],
        "<e>": ["<e> := <y> - <X>_1 <b>_1 - <X>_2 <b>_2"],
    },
    "simple": {
        "<x>": ["<x>" + _VECTOR, "<n> > 2"],
        "<a>": [r"<a> \in \mathbb{R}"],
        "<b>": [r"<b> \in \mathbb{R}"],
        "<y>": ["<y>" + _VECTOR],
        "<e>": [f"<e> := <y> - <a> {_ONES} - <b> <x>"],
        "<X>": [rf"<X> := \begin{{bmatrix}} {_ONES} & <x> \end{{bmatrix}}", r"\operatorname{rank}(<X>) = 2"],
        "<B>": [r"<B> := \begin{bmatrix} <a> \\ <b> \end{bmatrix}"],
        "p": ["p := 2"],
    },
    "oneway": {
        "G": [_GROUPS, "<n> > <p>"],
        "n_#": [_GROUPS],
        "N": [_GROUPS, "N := <n>"],
        "<b>_#": [_GROUPS],
        "<b>": [r"<b> \in \mathbb{R}"],
        "<y>": [_GROUPS, "<y>" + _VECTOR],
        "<e>": ["<e> := <y> - G <means>"],
        "<y->_#": [r"<y->_i := \frac{1}{n_i} \sum_{j=1}^{n_i} <y>_{ij}"],
        "<y->": [r"<y-> := \frac{1}{<n>} \sum_{i=1}^{<p>} \sum_{j=1}^{n_i} <y>_{ij}"],
    },
}


class Usual(NamedTuple):
    """A role, the names that usually have it, and its plausible values, the likeliest first.

    A `firm` name has no other meanings, so that a near miss of its value is a slip and not a definition.
    """

    role: str
    names: str
    values: dict[str, list[str]]  # by family; "" is for any
    firm: bool = False
    sound: bool = True  # if not, the value may excuse a step, but proves nothing


def _sum(left: str, right: str = "") -> str:
    product = f"({left}) ({right})" if right else f"({left})^2"
    return rf"\sum_{{i=1}}^{{<n>}} {product}"


def _word(names: str, subscripts: str = "") -> str:
    return rf"\\text\{{(?:{names})\}}" + rf"|(?:\\text\{{SS\}}|S)_\{{?(?:\\text\{{)?(?i:{subscripts})\}}*" * bool(
        subscripts
    )


_DX, _DY = "<x>_i - <x->", "<y>_i - <y->"
_SXX, _SYY, _SXY = _sum(_DX), _sum(_DY), _sum(_DX, _DY)
_RSS, _ESS = _sum("<y>_i - <y^>_i"), _sum("<y^>_i - <y->")
_OLS, _HAT = "(<X>^T <X>)^{-1} <X>^T <y>", "<X> (<X>^T <X>)^{-1} <X>^T"
_GLS = "(<X>^T <V>^{-1} <X>)^{-1} <X>^T <V>^{-1} <y>"
_RIDGE = "(<X>^T <X> + <penalty> I)^{-1} <X>^T <y>"
_WEIGHTED = "(<y> - <X> <B^>)^T <V>^{-1} (<y> - <X> <B^>)"
_CELLS = r"\sum_{i=1}^{<p>} \sum_{j=1}^{n_i}"
_WITHIN, _BETWEEN = _CELLS + " (<y>_{ij} - <y->_i)^2", _CELLS + " (<y->_i - <y->)^2"


def _sub(names: str) -> str:
    return rf"_\{{?(?:\\text\{{)?(?i:{names})\}}*"


USUAL = [
    Usual("slope", "<b^>", {"simple": [rf"\frac{{{_SXY}}}{{{_SXX}}}", f"({_GLS})_2"]}, firm=True),
    Usual("intercept", "<a^>", {"simple": ["<y-> - <b^> <x->", f"({_GLS})_1"]}, firm=True),
    Usual("slope", "b_1|<fitted_b>", {"simple": [rf"\frac{{{_SXY}}}{{{_SXX}}}"]}),
    Usual("intercept", "b_0|<fitted_a>", {"simple": [rf"<y-> - \frac{{{_SXY}}}{{{_SXX}}} <x->"]}),
    Usual("ols", f"<B^>{_sub('OLSE?|LSE|L S')}", {"": [_OLS]}, firm=True),
    Usual("gls", f"<B^>{_sub('[GW]LS')}", {"": [_GLS]}),
    Usual("ridge", "<B^>" + _sub(r"ridge|R|\\lambda"), {"": [_RIDGE]}),
    Usual(
        "estimate",
        rf"<B^>(?:{_sub('MLE|M L')})?|<B>\^\*",
        {"": [_OLS, _GLS, _RIDGE], "simple": [r"\begin{bmatrix} <a^> \\ <b^> \end{bmatrix}", _OLS, _GLS]},
        firm=True,
    ),
    Usual("block", "<B^>_1", {"blocks": ["(<B^>)_{1:p_1}", "(<X>_1^T <X>_1)^{-1} <X>_1^T <y>"]}),
    Usual("block", "<B^>_2", {"blocks": ["(<B^>)_{p_1 + 1:p_1 + p_2}"]}),
    Usual("group mean", "<b^>_#", {"oneway": ["<y->_i"]}),
    Usual("fitted", "<y^>", {"": ["<X> <B^>"], "simple": [r"<a^> \mathbf{1}_{<n>} + <b^> <x>"]}, firm=True),
    Usual("residuals", r"<e^>|\\hat\{(?:e|u|\\varepsilon)\}", {"": ["<y> - <y^>"]}, firm=True),
    Usual("whitened", r"<e^>|\\hat\{(?:e|u|\\varepsilon)\}", {"": ["<V>^{-1/2} (<y> - <y^>)"]}, firm=True, sound=False),
    Usual("residuals", "e", {"": ["<y> - <y^>"]}),
    Usual("hat matrix", "H|P_X", {"": [_HAT]}),
    Usual("residual maker", "M_X", {"": [f"I - {_HAT}"]}),
    Usual("leverage", "h_#", {"": [f"({_HAT})_{{ii}}"]}),
    Usual("leverage", "h_##", {"": [f"({_HAT})_{{ij}}"]}),
    Usual("rss", _word("w?RSS|SSE|SSW|SSR", "res.*|err.*|E|W|within"), {"oneway": [_WITHIN], "": [_RSS, _WEIGHTED]}),
    Usual(
        "ess",
        _word("ESS|SSR|SSG|SSB|SSM|SSReg|SSE", "reg.*|mod.*|exp.*|tre?a?t.*|B|R|between"),
        {"oneway": [_BETWEEN], "": [_ESS]},
    ),
    Usual("tss", _word("TSS|SST|SSTO", "tot.*|T"), {"oneway": [_CELLS + " (<y>_{ij} - <y->)^2"], "": [_SYY]}),
    Usual("determination", r"R\^2", {"": [rf"1 - \frac{{{_RSS}}}{{{_SYY}}}"]}),
    Usual(
        "variance estimate",
        r"(?:\\hat\{\\sigma\}|[sS])\^2|" + _word("MSE"),
        {
            "oneway": [rf"\frac{{{_WITHIN}}}{{<n> - <p>}}"],
            "": [
                rf"\frac{{{top}}}{{{bottom}}}"
                for top in (_RSS, _WEIGHTED)
                for bottom in ("<n> - (<p>)", "<n>", "<n> - 1")
            ],
        },
    ),
    Usual("sample variance", r"[sS]\^2", {"": [rf"\frac{{{_SYY}}}{{<divisor>}}"]}),
    Usual("spread", _word("SXX|SSX") + rf"|(?:S|\\text\{{SS\}}){_sub('x ?x|x')}", {"simple": [_SXX]}),
    Usual("spread", _word("SYY|SSY") + rf"|(?:S|\\text\{{SS\}}){_sub('y ?y')}", {"": [_SYY]}),
    Usual("spread", _word("SXY") + rf"|(?:S|\\text\{{SS\}}){_sub('x ?y')}", {"simple": [_SXY]}),
    Usual("variance", r"(?:[sS]|\\sigma)_[xX]\^2|[sS]_\{[xX] [xX]\}", {"simple": [rf"\frac{{{_SXX}}}{{<divisor>}}"]}),
    Usual("variance", r"(?:[sS]|\\sigma)_[yY]\^2|[sS]_\{[yY] [yY]\}", {"": [rf"\frac{{{_SYY}}}{{<divisor>}}"]}),
    Usual("covariance", r"[sS]_\{[xX] [yY]\}", {"simple": [rf"\frac{{{_SXY}}}{{<divisor>}}"]}),
    Usual("correlation", r"r(?:_\{[xX] [yY]\})?", {"simple": [rf"\frac{{{_SXY}}}{{\sqrt{{{_SXX}}} \sqrt{{{_SYY}}}}}"]}),
]

# Assumptions that authors make in words, or without a word: the mood that states one, if any, and what it says.
HEDGES = {
    "matrix": [
        ("intercept", "there is an intercept", r"<X>_{\cdot 1} = \mathbf{1}_{<n>}"),
        ("centred", "the response is centred", r"\mathbf{1}_{<n>}^T <y> = 0"),
        ("centred", "the columns are centred", r"\mathbf{1}_{<n>}^T <X> = 0"),
        ("orthogonal", "the columns are orthonormal", "<X>^T <X> = I"),
        ("unit", "the errors have variance 1", r"<sigma> = 1"),
        ("null", "the coefficients are zero", "<b> = 0"),
    ],
    "simple": [
        ("centred", "the predictor is centred", r"\mathbf{1}_{<n>}^T <x> = 0"),
        ("centred", "the response is centred", r"\mathbf{1}_{<n>}^T <y> = 0"),
        ("binary", "the predictor is 0 or 1", "<x>_i^2 = <x>_i"),
        ("unit", "the errors have variance 1", r"<sigma> = 1"),
        ("null", "the slope is zero", "<b> = 0"),
    ],
    "oneway": [("null", "the means are equal", "<b>_i = <b>"), ("balanced", "the groups have one size", "n_i = n_1")],
}

# A factorisation that a mood of `prose` names: its form, and the trait of each factor.
FACTORS = {
    "qr": (rf"({LETTER}) ({LETTER})", ("orthonormal", "special")),
    "svd": (rf"({LETTER}) ({LETTER}) ({LETTER})\^T", ("orthonormal", "special", "orthonormal")),
    "spectral": (rf"({LETTER}) ({LETTER}) \1\^T", ("orthonormal", "symmetric")),
}

# What a trait of `prose` says of a matrix.
PROPERTIES = {
    "definite": [r"@ \succ 0"],
    "semidefinite": [r"@ \succeq 0"],
    "symmetric": ["@^T = @"],
    "idempotent": ["@ @ = @"],
    "projection": ["@^T = @", "@ @ = @"],
    "orthonormal": ["@^T @ = I"],
}
