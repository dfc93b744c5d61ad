"""What authors type, and the one spelling that stands for it."""

import re


def _commands(names: str) -> frozenset[str]:
    return frozenset("\\" + name for name in names.split())


GREEK = _commands(
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi psi omega"
    " Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega ell"
)
FONTS = _commands(
    "mathbf boldsymbol bm pmb mathbb mathcal mathscr mathsf vec vect mat matr symbf mathbbm mathds utilde Bbb bold"
)
WRAPPERS = FONTS | _commands(
    "mathit mathnormal boxed underline ensuremath mathop mathrel smash cancel mathclap lefteqn shoveleft"
)
TEXTS = _commands(
    "text textrm textbf textit textsf textsc textnormal textup emph mbox hbox mathrm operatorname texttt mathtt"
    " intertext shortintertext"
)
SILENT = _commands(
    "left right middle big Big bigg Bigg bigl bigr Bigl Bigr biggl biggr Biggl Biggr bigm Bigm displaystyle textstyle"
    " scriptstyle limits nolimits nonumber notag pause bf rm it cal sf boldmath qedhere qed square blacksquare Box"
    " hline small footnotesize large Large space thinspace allowbreak relax xspace checkmark [ ] , ; : ! > /"
) | {" ", "\\ ", "\\\n", "~", "$", "\xa0"}
DROPPED = _commands("label tag color vspace phantom hphantom vphantom eqref ref footnote")
ACCENTS = _commands("hat bar tilde check breve dot ddot")
ARITY = {r"\frac": 2, r"\binom": 2, r"\sqrt": 1}
SAME = {
    "\\" + variant: usual
    for usual, variants in {
        r"\hat": "widehat", r"\bar": "overline", r"\tilde": "widetilde", r"\frac": "dfrac tfrac cfrac nicefrac",
        r"\varepsilon": "epsilon", r"\phi": "varphi", r"\theta": "vartheta", "T": "top intercal",
        "'": "prime T tran trans transpose tp",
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
WORD = re.compile(
    r"(?:w?[RTE]SS|SS[A-Za-z]{0,4}|R?MS[A-Z][a-zA-Z]{0,2}|S[XY][XY]|[AB]IC|VIF|MAE|df|MS|LL|[A-Z]?[a-z]{4,})$"
)
CONNECTIVE = re.compile(
    r"(?:and|or|where|with|if|iff|for|so|since|as|when|then|thus|hence|but|by|because|under|given|let|is|are|i\.e\.?)$",
    re.IGNORECASE,
)
KNOWN = GREEK | WRAPPERS | TEXTS | SAME.keys() | SILENT | _commands("mp")
_NAME = "([A-Za-z]|epsilon|" + "|".join(sorted(letter[1:] for letter in GREEK)) + ")"
BOLD_MACRO = re.compile(
    rf"\\(?:(?:b|bf|bm|bs|mb|v|vec|m|mat){_NAME}|{_NAME}(?:b|bf|v|vec|mat)|([^\W\dCENPQRSVZ]))"
)  # defined out of sight
LAYOUTS = re.compile(r"equation|align|flalign|eqnarray|IEEE|gather|multline|split|displaymath|dmath")
