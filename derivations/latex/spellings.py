"""The many ways to write one thing in LaTeX, and the one that the parser sees."""

from derivations.terms.labels import ACCENTS, GREEK


def _commands(names: str) -> frozenset[str]:
    return frozenset("\\" + name for name in names.split())


_VARIANTS = {
    "<=": r"\le \leq \leqslant ≤",
    ">=": r"\ge \geq \geqslant ≥",
    "<": r"\lt",
    ">": r"\gt",
    "!=": r"\not= \ne \neq ≠",
    "=": r"\equiv",
    ":=": r"\coloneqq \triangleq ≔",
    "succeq": r"\succeq \succcurlyeq ⪰ ≽",
    "preceq": r"\preceq \preccurlyeq ⪯ ≼",
    "succ": r"\succ ≻",
    "prec": r"\prec ≺",
    "~": r"\sim ∼",
    "perp": r"\perp \bot \indep \Perp ⊥ ⟂ ⫫",
    "in": r"\in ∈",
    "-": "− –",
    "*": r"\cdot \times \ast \star \bullet · ⋅ × ∗",
    "/": r"\div",
    "'": r"\prime ’ ′",
    r"\top": r"\intercal ⊤",
    "(": r"\lparen",
    ")": r"\rparen",
    "[": r"\lbrack",
    "]": r"\rbrack",
    r"\{": r"\lbrace",
    r"\}": r"\rbrace",
    "|": r"\vert",
    "‖": r"\| \Vert ||",
    r"\frac": r"\dfrac \tfrac \cfrac \nicefrac",
    r"\hat": r"\widehat",
    r"\bar": r"\overline",
    r"\tilde": r"\widetilde",
    r"\varepsilon": r"\epsilon ϵ",
    r"\phi": r"\varphi ϕ",
    r"\theta": r"\vartheta",
    r"\rho": r"\varrho",
    r"\sum": "∑",
    r"\prod": "∏",
    r"\nabla": "∇",
    r"\partial": "∂",
    r"\sqrt": "√",
    r"\mathbb{R}": r"\R \Re \Reals ℝ",
    r"\mathbb{E}": r"\E 𝔼",
    r"\dots": r"\ldots \cdots \vdots \ddots \dotsc \dotsb …",
}
SPELLING = {variant: token for token, variants in _VARIANTS.items() for variant in variants.split()}
SPELLING |= {letter: "\\" + name for name, letter in GREEK.items()}

_FUNCTIONS = {
    "mean": r"\mathbb{E}",
    "var": r"Var var VAR \Var \var \mathbb{V}",
    "cov": r"Cov cov COV \Cov \cov",
    "corr": r"Corr corr Cor cor \Corr",
    "sd": r"sd SD",
    "trace": r"tr Tr trace Trace \tr \Tr \trace",
    "det": r"det Det \det",
    "rank": r"rank Rank rk \rank",
    "diag": r"diag Diag \diag",
    "log": r"log ln \log \ln",
    "exp": r"exp \exp",
    "logit": r"logit",
}
FUNCTIONS = {word: function for function, words in _FUNCTIONS.items() for word in words.split()}
OPTIMA = {prefix + word: word for word in ("argmin", "argmax", "min", "max") for prefix in ("", "\\")}
LAWS = {"N": "normal", "Normal": "normal", "MVN": "normal", r"\chi": "chi2", "t": "student", "F": "fisher"}
LAWS |= {"Bernoulli": "bernoulli", "Bern": "bernoulli"}

RELATIONS = frozenset({"=", "!=", "<", "<=", ">", ">=", "succ", "succeq", "prec", "preceq", "~", "iid", "perp"})
STATEMENTS = RELATIONS | {":=", "in", "is random"}
BRACKETS = {"(": ")", "[": "]", r"\{": r"\}", "{": "}", r"\langle": r"\rangle", r"\lvert": r"\rvert"}
BRACKETS |= {r"\lVert": r"\rVert", r"\begin": r"\end"}
CLOSERS = frozenset(BRACKETS.values())
LETTERS = frozenset("\\" + name for name in GREEK)
ACCENT_COMMANDS = frozenset("\\" + name for name in ACCENTS)

BOLD = _commands("mathbf boldsymbol bm pmb textbf mathbbm mathds symbf bold")
FONTS = BOLD | _commands("mathit mathcal mathscr mathnormal boxed ensuremath")
UPRIGHT = _commands("mathrm operatorname text textrm textit textnormal mathsf textsf mathtt texttt mbox")
SIZED = _commands("left right middle") | {
    rf"\{size}{side}" for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r", "m")
}
SILENT = {"$", "\\!", "\\[", "\\]", "\\(", "\\)"} | _commands(
    "displaystyle textstyle scriptstyle limits nolimits nonumber notag pause rm bf it cal mathop hfill thinspace"
)
THIN, WIDE = 1, 2
GAPS = {"\\,": THIN, "\\;": WIDE, "\\:": WIDE, "\\ ": WIDE, r"\enspace": WIDE}
BREAKS = _commands("quad qquad \\ newline")
SILENT_WITH_ARGUMENT = _commands("label tag color textcolor hspace vspace phantom vphantom")
DISPLAYS = {"equation", "align", "aligned", "split", "gather", "gathered", "multline", "eqnarray", "displaymath"}
MATRICES = frozenset({"matrix", "pmatrix", "bmatrix", "Bmatrix", "smallmatrix", "array", "vmatrix"})
