"""The many ways to write one thing, and the one that the parser sees."""

import re

from derivations.terms.labels import ACCENTS, GREEK


def commands(names: str) -> frozenset[str]:
    return frozenset("\\" + name for name in names.split())


def _table(variants: dict[str, str]) -> dict[str, str]:
    return {variant: usual for usual, spellings in variants.items() for variant in spellings.split()}


def _words(variants: dict[str, str]) -> dict[str, str]:
    """Each word, and the command of that name."""
    return {lead + word: usual for word, usual in _table(variants).items() for lead in ("", "\\")}


# In each of these tables, the first spelling is the one that is written.
_RELATIONS = {
    "=": r"= \equiv ≡",
    "!=": r"\ne \neq ≠",
    "<": r"< \lt",
    ">": r"> \gt",
    "<=": r"\le \leq \leqslant \leqq ≤ ⩽",
    ">=": r"\ge \geq \geqslant \geqq ≥ ⩾",
    "succeq": r"\succeq \succcurlyeq ⪰ ≽",
    "preceq": r"\preceq \preccurlyeq ⪯ ≼",
    "succ": r"\succ ≻",
    "prec": r"\prec ≺",
    "~": r"\sim \thicksim ∼",
    "iid": r"\overset{iid}{\sim}",
    "perp": r"\perp \bot \indep \independent \Perp \upmodels ⊥ ⟂ ⫫",
}
_OTHER_STATEMENTS = {
    ":=": r":= \coloneqq \coloneq \triangleq \defeq ≔ ≜",
    "=:": r"=: \eqqcolon",
    "in": r"\in ∈",
    "notin": r"\notin ∉",
    "propto": r"\propto \varpropto ∝",
    "approx": r"\approx \simeq \cong \doteq \approxeq \thickapprox \asymp \fallingdotseq \lesssim \gtrsim ≈ ≃",
    "approx ~": r"\overset{a}{\sim}",
    "=d": r"\overset{d}{=}",
    "to": r"\to \rightarrow \longrightarrow \uparrow \downarrow \searrow \nearrow → ⟶",
    "to p": r"\xrightarrow{p}",
    "to d": r"\xrightarrow{d} \rightsquigarrow \leadsto",
    "to as": r"\xrightarrow{a.s.}",
    "gets": r"\gets \leftarrow \longleftarrow ←",
    "mapsto": r"\mapsto \longmapsto ↦",
    "subset": r"\subset \subseteq \subsetneq ⊂ ⊆",
    "supset": r"\supset \supseteq \ni",
    "ll": r"\ll ≪",
    "gg": r"\gg ≫",
    "not": r"\nsim \nleq \ngeq \nless \ngtr \nsubseteq \nrightarrow \ncong",
}
_INFIXES = {
    "otimes": r"\otimes ⊗",
    "odot": r"\odot ⊙",
    "oplus": r"\oplus ⊕",
    "oslash": r"\oslash",
    "circ": r"\circ ∘",
    "cup": r"\cup ∪",
    "cap": r"\cap ∩",
    "setminus": r"\setminus \backslash \smallsetminus",
    "wedge": r"\wedge \land",
    "vee": r"\vee \lor",
    "mod": r"\bmod \mod",
}
_MARKS = {
    r"\implies": r"\implies \Rightarrow \Longrightarrow \therefore \Downarrow ⇒ ⟹ ∴",
    r"\iff": r"\iff \Leftrightarrow \Longleftrightarrow \leftrightarrow \longleftrightarrow \Updownarrow ⇔ ⟺",
    r"\because": r"\because \impliedby \Leftarrow \Longleftarrow",
    r"\forall": r"\forall ∀",
    "-": "- − –",
    "*": r"\cdot \times \ast \star \bullet \centerdot \cdotp \* \entrywise %*% · ⋅ × ∗",
    "/": r"/ \div \slash ÷",
    ":": r": \colon",
    ",": ", ，",
    ".": ". 。",
    "'": r"' \prime ’ ′ `",
    r"\top": r"\top \intercal ⊤",
    r"\dagger": r"\dagger \dag †",
    "(": r"( \lparen \lgroup",
    ")": r") \rparen \rgroup",
    "[": r"[ \lbrack",
    "]": r"] \rbrack",
    r"\{": r"\{ \lbrace",
    r"\}": r"\} \rbrace",
    r"\langle": r"\langle ⟨",
    r"\rangle": r"\rangle ⟩",
    "\\\\": r"\\ \newline \cr",
    "&&": "&",
    r"\frac": r"\frac \dfrac \tfrac \cfrac \nicefrac \sfrac",
    r"\binom": r"\binom \dbinom \tbinom",
    r"\hat": r"\hat \widehat",
    r"\bar": r"\bar \overline \widebar",
    r"\tilde": r"\tilde \widetilde",
    r"\check": r"\check \widecheck",
    r"\vec": r"\vec \overrightarrow",
    r"\varepsilon": r"\varepsilon \epsilon ϵ",
    r"\phi": r"\phi \varphi ϕ",
    r"\theta": r"\theta \vartheta",
    r"\rho": r"\rho \varrho",
    r"\mu": r"\mu µ",
    r"\sum": r"\sum ∑",
    r"\prod": r"\prod ∏",
    r"\int": r"\int \iint \iiint \intop \idotsint ∫",
    r"\nabla": r"\nabla \triangledown \bigtriangledown ∇",
    r"\partial": r"\partial ∂",
    r"\sqrt": r"\sqrt √",
    r"\infty": r"\infty ∞",
    r"\pm": r"\pm ±",
    r"\mathbb{R}": r"\mathbb{R} \R \Re \Reals \reals ℝ",
    r"\mathbb{N}": r"\mathbb{N} ℕ",
    r"\mathbb{E}": r"\mathbb{E} \E 𝔼",
    r"\dots": r"\dots \ldots \cdots \vdots \ddots \dotsc \dotsb \dotsm \dotso \hdots \mathellipsis … ⋯ ⋮",
}
_ALL = _RELATIONS | _OTHER_STATEMENTS | _INFIXES | _MARKS
SPELLING = _table(_ALL) | {letter: "\\" + name for name, letter in GREEK.items()}
SPELLING |= {rf"\{lead}{name}": "\\" + name for name in GREEK for lead in ("up", "var" * name.istitle())}
WRITTEN = {usual: spellings.split()[0] for usual, spellings in _ALL.items()}

# Two tokens that are one.
PAIRS = {(":", "="): ":=", ("=", ":"): "=:", ("<", "="): "<=", (">", "="): ">=", ("=", "="): "=", ("<", "<"): "ll"}
PAIRS |= {(">", ">"): "gg", ("perp", "perp"): "perp", (r"\not", "="): "!=", (r"\not", "in"): "notin"}
PAIRS |= {pair: "iid" for word in ("iid", r"\text{iid}") for pair in (("~", word), (word, "~"))}
PAIRS |= {(r"\mathbb{V}", "ar"): "Var", ("V", "ar"): "Var", ("C", "ov"): "Cov", ("C", "orr"): "Corr"}
PAIRS |= {(r"\dots", r"\dots"): r"\dots", (":", "approx"): "approx"}
PAIRS |= {(a, lead + b): "arg" + b for a in ("arg", r"\arg") for lead in ("", "\\") for b in ("min", "max")}
# Each bar, and the side of its body on which it stands, if its spelling tells.
BARS = {"|": ("|", ""), r"\vert": ("|", ""), r"\lvert": ("|", "l"), r"\rvert": ("|", "r"), r"\mid": ("|", "m")}
BARS |= {"∣": ("|", ""), r"\lVert": ("‖", "l"), r"\rVert": ("‖", "r")}
BARS |= dict.fromkeys(("‖", "∥", r"\|", r"\Vert", r"\parallel"), ("‖", ""))

# What a note over a relation turns it into. Any other note is a reason.
NOTED = (
    ("~", re.compile(r".*(iid|ind).*"), "iid"),
    ("~", re.compile(r"a|app.*|as.*|\*|\.|"), "approx ~"),
    ("to", re.compile(r"p|pr|prob"), "to p"),
    ("to", re.compile(r"d|l|dist|law"), "to d"),
    ("to", re.compile(r"as"), "to as"),
    ("=", re.compile(r"d|l|dist"), "=d"),
    ("=", re.compile(r"a|app.*|asy.*|\*|"), "approx"),
    ("=", re.compile(r"c|\+c|const"), "propto"),
)

_FUNCTIONS = {
    "var": "Var var VAR",
    "cov": "Cov cov COV",
    "corr": "Corr corr Cor cor",
    "sd": "sd SD",
    "trace": "tr Tr trace Trace traza Spur",
    "det": "det Det",
    "rank": "rank Rank rk rango",
    "diag": "diag Diag",
    "log": "log ln",
    "exp": "exp",
    "logit": "logit",
}
_RARE_FUNCTIONS = {  # as bare letters, these are functions only before a bracket
    "prob": "Pr Prob",
    "kl": "KL",
    "sign": "sign sgn",
    "colspace": "col Col colsp range Range Im",
    "nullspace": "null Null ker",
    "span": "span Span",
    "se": "se SE",
    "bias": "Bias bias",
    "vec": "vec Vec",
} | {name: name for name in "vech dim sin cos tan cot sinh cosh tanh arcsin arccos arctan".split()}  # noqa: SIM905
FUNCTIONS = _words(_FUNCTIONS | _RARE_FUNCTIONS) | {r"\mathbb{E}": "mean", r"\mathbb{V}": "var"}
del FUNCTIONS[r"\vec"]  # the accent
WRITTEN_FUNCTIONS = {name: words.split()[0] for name, words in (_FUNCTIONS | _RARE_FUNCTIONS).items()}
OPTIMA = _words({name: name for name in ("argmin", "argmax", "min", "max")}) | {r"\sup": "sup", r"\inf": "inf"}
LIMITS = _words({"lim": "lim", "plim": "plim"})
BIG = {"\\" + name: name for name in ("sum", "prod", "bigcup", "bigcap", "bigotimes", "bigoplus")}
OPERATORS = frozenset({r"\nabla", r"\partial", r"\int", *BIG, *OPTIMA, *LIMITS})

_LAWS = {
    "normal": "N Normal MVN Gaussian normal",
    "chi2": r"\chi",
    "student": "t T",
    "fisher": "F",
    "bernoulli": "Bernoulli Bern Ber",
    "binomial": "Binomial Binom Bin",
    "poisson": "Poisson Pois Poi Po",
    "beta": "Beta Be",
    "gamma": r"Gamma Gam Ga \Gamma",
    "exponential": "Exponential Expo Exp",
    "uniform": "Uniform Unif U",
    "wishart": "Wishart W",
}
LAWS = _table(_LAWS)
WRITTEN_LAWS = {name: words.split()[0] for name, words in _LAWS.items()}

# Bare letters that are one word, anywhere or before a bracket.
WORDS = frozenset({*_table(_FUNCTIONS), "arg", "argmin", "argmax", "min", "max", "lim", "plim", "MVN", "iid"})
CALLED_WORDS = frozenset({*_table(_RARE_FUNCTIONS), *(word for word in LAWS if len(word) > 2)})

PREDICATES = {"is random": "is random", "are random": "is random", "is a random sequence": "is a random sequence"}
PREDICATES |= {"are random sequences": "is a random sequence", "are iid": "are iid", "is iid": "are iid"}
LEFT_TRANSPOSE = "{}^t"  # as French authors write it
RELATIONS = frozenset(_RELATIONS)
STATEMENTS = RELATIONS | {*_OTHER_STATEMENTS, *PREDICATES.values()}
INFIXES = frozenset(_INFIXES)
SIGNS = frozenset({"+", "-", r"\pm", r"\mp"})
JOINS = STATEMENTS | INFIXES | SIGNS | {"*", "/"}  # what stands between two operands
ARROWS = frozenset({r"\implies", r"\iff", r"\because"})
BRACKETS = {"(": ")", "[": "]", r"\{": r"\}", "{": "}", r"\langle": r"\rangle", r"\lvert": r"\rvert"}
BRACKETS |= {r"\lVert": r"\rVert", r"\lfloor": r"\rfloor", r"\lceil": r"\rceil", r"\begin": r"\end"}
CLOSERS = frozenset(BRACKETS.values())
LETTERS = frozenset("\\" + name for name in GREEK)
ACCENT_COMMANDS = frozenset("\\" + name for name in ACCENTS)
MATRICES = re.compile(r"[pbBvV]?(small)?(matrix|NiceMatrix)|array")
DISPLAYS = re.compile(
    r"(sub)?equations?|(fl|x)?align(ed)?(at)?|split|gather(ed)?|multlined?|(IEEE)?eqnarray|(display|d)?math"
)

# What authors' own macros nearly always mean. It is used on a page whose definitions are out of sight.
CUSTOMARY = dict.fromkeys(commands("T tran trans transpose tp"), r"\top") | {r"\eps": r"\varepsilon"}
_LETTER = "([A-Za-z]|epsilon|" + "|".join(GREEK) + ")"
BOLD_MACRO = re.compile(
    rf"\\(?:(?:b|bf|bm|bs|mb|v|vec|m|mat){_LETTER}|{_LETTER}(?:b|bf|v|vec|mat)|([^\W\dCENPQRSVZ]))(?<!\\mp)"
)
