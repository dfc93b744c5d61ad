"""What is found in a document, before any of it is judged."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from derivations import InputError
from derivations.documents.formats.disk import Disk
from derivations.documents.formats.projects import Projects


def pieces(text, suffix):
    return Projects(Disk()).text("a", text, suffix).pieces


def formulas(text, suffix):
    """The formulas without their spaces, and "!" for each problem."""
    found = [piece for piece in pieces(text, suffix) if piece.kind in ("inline", "display", "problem")]
    return ["".join(token.text for token in piece.tokens).replace(" ", "") or "!" for piece in found]


ALIGN = r"\begin{align}a=b\end{align}"
EQUATION = r"\begin{equation}a=b\end{equation}"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"\newcommand\f[2][n]{#1+#2} $\f{a} \f[m]b$", "n+am+b"),
        (r"\newcommand*{\f}[1] {(#1)} $\f12$", "(1)2"),
        (r"\def\f(#1,#2){#2-#1} $\f(a,{b,c})$", "{b,c}-a"),
        (r"\def\f#1{\def\g##1{#1##1}} \f a $\g b$", "ab"),
        (r"\def\a{x} \let\b\a \def\a{y} $\a\b$", "yx"),
        (r"\let\oldhat\hat \renewcommand{\hat}[1]{\oldhat{\mathbf{#1}}} $\hat y$", r"\hat{\mathbf{y}}"),
        (r"\def\a{x} \def\a{{y} $\a$", "x"),
        (r"\let\nc\newcommand \nc{\f}{x} $\f$", "x"),
        (r"\newcommand{\nc}{\newcommand} \nc{\f}[1]{#1#1} $\f x$", "xx"),
        (r"\def\a{x} \edef\b{\a\noexpand\a} \def\a{y} $\b$", "xy"),
        (r"\def\a{x} \providecommand{\a}{y} \providecommand{\R}{r} $\a\R$", "xr"),
        (r"\def\a{x} {\def\a{y}} \begin{proof}\def\a{z}\end{proof} $\a$", "x"),
        (r"\def\a{x} {\gdef\a{y}} {\global\let\b\a} $\a\b$", "yy"),
        (r"\begingroup\def\a{x}\endgroup $\a$", r"\a"),
        (r"\documentclass{a}\AtBeginDocument{\def\a{x}}\mode<presentation>{\def\b{y}}\begin{document}$\a\b$", "xy"),
        (r"\def\n{a+b}\def\d{c+d} $\frac\n\d + \frac{1}\d + \bar\n$", r"\frac{a+b}{c+d}+\frac{1}{c+d}+\bar{a+b}"),
        (r"\DeclareMathOperator*{\f}{arg\,min} $\f$", r"\operatorname{arg\,min}"),
        (r"\DeclarePairedDelimiter\n\lVert\rVert $\n*{a}\n[\big]{b}$", r"\lVerta\rVert\lVertb\rVert"),
        (r"\DeclarePairedDelimiterX{\p}[2]{(}{)}{#1 \delimsize| #2} $\p*{a}{b}$", "(a|b)"),
        (r"\DeclarePairedDelimiterXPP\E[1]{E}{[}{]}{}{#1} $\E[\Big]{a}$", "E[a]"),
        (r"\NewDocumentCommand\E{s o m}{E\IfValueT{#2}{_#2}\IfBooleanTF#1{(#3)}{[#3]}} $\E{a}\E*[x]{b}$", "E[a]E_x(b)"),
        (r"\NewDocumentCommand{\f}{O{n} d() e{_}}{#1\IfNoValueF{#2}{#2}#3} $\f((a))_b$", "n(a)b"),
        (r"\newcommand\f[1][]{\ifthenelse{\equal{#1}{}}{E}{E_#1}} $\f \f[x]$", "EE_x"),
        (r"\newcommand\f[1][]{\if\relax\detokenize{#1}\relax a\else b\fi} $\f \f[x]$", "ab"),
        (r"\newcommand\f[1]{\ifx&#1&a\else b\fi} $\f{} \f{x}$", "ab"),
        (r"\makeatletter\def\f{\@ifstar\f@a\f@b}\def\f@a#1{(#1)}\def\f@b#1{[#1]}\makeatother $\f*a\f b$", "(a)[b]"),
        (r"\ifdefined\a\else\def\a{x}\fi \ifx\a\undefined\def\a{y}\fi \@ifundefined{b}{\def\b{z}}{} $\a\b$", "xz"),
        (r"\newif\ifbold\boldtrue \ifbold\def\a{x}\else\def\a{y}\fi $\a$", "x"),
        (r"\def\level{2} \ifnum\level>1 \def\a{x}\else\def\a{y}\fi $\a$", "x"),
        (r"\ifpdf\def\a{x}\else\def\b{y}\fi $\a \iff \b$", r"x\iffy"),
        (
            r"\def\each#1{\ifx\each#1\else\one{#1}\expandafter\each\fi}"
            r"\def\one#1{\expandafter\def\csname b#1\endcsname{\mathbf{#1}}} \each XYZ\each $\bY$",
            r"\mathbf{Y}",
        ),
        (
            r"\foreach \x in {A,...,Z}{\expandafter\xdef\csname c\x\endcsname{\noexpand\mathcal{\x}}} $\cN$",
            r"\mathcal{N}",
        ),
        (r"\def\one#1{\csdef{v#1}{\vec{#1}}} \forcsvlist\one{a,b} $\vb$", r"\vec{b}"),
        (r"\newcommand\b{\ensuremath{\hat\beta}\xspace} \b", r"\hat\beta"),
        (r"\newcommand\b{\ensuremath{\hat\beta}\xspace} $\b = 1$", r"\hat\beta=1"),
        (r"\def\ind{\protect\mathpalette{\indT}{\perp}}\def\indT#1#2{\rlap{$#1#2$}} $a \ind b$", r"a\indb"),
        (r"\DeclareMathSymbol{\my}{\mathrel}{symbols}{1}\let\Rightarrow\my $a \Rightarrow b$", r"a\Rightarrowb"),
        (r"\let\old\left \renewcommand{\left}{\mathclose\bgroup\old} $\left(a\right)$", r"\left(a\right)"),
        (
            r"\usepackage{amsmath, physics} $\qty\big[a] \abs*{b} \pqty{c} \tr\vb{A}$",
            r"[a]|b|(c)\operatorname{tr}\mathbf{A}",
        ),
        (r"\usepackage{physics} $\pdv[2]{f}{x} \dv{t}$", r"\frac{\partial^{2}f}{\partialx^{2}}\frac{d}{dt}"),
        (r"\usepackage{physics} $\mqty[a & b]$", r"\begin{bmatrix}a&b\end{bmatrix}"),
        (r"\def\be{\begin{equation}}\def\ee{\end{equation}} \be a=b \ee", EQUATION),
        (r"\newcommand\eq[1]{\begin{align}#1\end{align}} \eq{a=b}", ALIGN),
        (r"\def\ba#1\ea{\begin{align}#1\end{align}} \ba a=b \ea", ALIGN),
        (r"\def\[#1\]{\begin{align}#1\end{align}} \[a=b\]", ALIGN),
        (r"\newenvironment{e}{\equation}{\endequation} \begin{e}a=b\end{e}", EQUATION),
        (r"\newenvironment{e}{\csname align\endcsname}{\csname endalign\endcsname} \begin{e}a=b\end{e}", ALIGN),
        (r"\def\e{\begin{equation}}\def\ende{\end{equation}} \begin{e}a=b\end{e}", EQUATION),
        (r"\newcolumntype{C}{>{$}c<{$}} \begin{pseudocode}$a$\end{pseudocode}", "a"),
        (r"\NewEnviron{e}{\begin{align}\BODY\end{align}} \begin{e}a=b\end{e}", ALIGN),
        (r"\NewDocumentEnvironment{e}{o +b}{\[#2\]}{} \begin{e}[x]a=b\end{e}", "a=b"),
        (
            r"\newenvironment{m}{\left(\begin{matrix}}{\end{matrix}\right)} $\begin{m}a\end{m}$",
            r"\left(\begin{matrix}a\end{matrix}\right)",
        ),
        (r"\newenvironment{answer}{\par\hbox{A}\@afterheading}{} \begin{answer}$a=b$\end{answer}", "a=b"),
        (r"\newcommand\note[1]{} \note{$x$} \excludecomment{old}\begin{old}$y$\end{old} $a$", "a"),
        (r"\verb|$| \lstinline{d$x} \mintinline{r}{d$x} \url{a%20$} $a$", "a"),
        ("\\iffalse $x = 1$ \\ifx\\a\\b\\fi $y$ \\else $a$ \\fi \\end{document} $z$", "a"),
        ("$a % b\n c \\text{ if $d$}$", r"ac\text{if$d$}"),
        (r"\[ a = \only<1>{?}\only<2->{b} + \alt<1>{c}{d} \]", "a=b+d"),
        (r"\[ a \only<1>{= b}\only<2>{= c} \]", "a=b=c"),
        (r"\begin{math}a\end{math}", "a"),
        (r"\newcommandx\f[3][1=a, 3=c]{#1#2#3} $\f{b} \f[x]{y}[z]$", "abcxyz"),
        (r"\newcommand<>{\f}[1]{{\color#2{red}#1}} $\f<2->{a}$", r"{\color{red}a}"),
        (r"\newtoggle{b}\toggletrue{b} \newbool{c} $\iftoggle{b}{x}{y}\ifbool{c}{x}{y}$", "xy"),
        (r"\makeatletter\@for\x:=a,b\do{\expandafter\edef\csname v\x\endcsname{\x\x}}\makeatother $\vb$", "bb"),
        (
            r"\ExplSyntaxOn \cs_new:Npn \g:n #1 { (#1) } \NewDocumentCommand\f{m}{\g:n {#1}} \ExplSyntaxOff $\f a$",
            "(a)",
        ),
        (r"\ExplSyntaxOn \NewDocumentCommand\f{m}{\seq_use:Nn \l_x {#1}} \ExplSyntaxOff $\f{a}$", r"\f{a}"),
        (r"\usepackage{commath} $\del{a} \pd{f}{x}$", r"(a)\frac{\partialf}{\partialx}"),
        (r"\begin{numcases}{f=} a & b \end{numcases}", r"f=\begin{cases}a&b\end{cases}"),
        (r"\begin{tcolorbox}[ams align] a^2 &= b \end{tcolorbox}", r"\begin{align*}a^2&=b\end{align*}"),
        (r"\begin{dmath}[label={e}] a=b \end{dmath}", r"\begin{dmath}a=b\end{dmath}"),
    ],
)
def test_latex_is_read_as_tex_does(text, expected):
    assert formulas(text, ".tex") == [expected]


@pytest.mark.parametrize(
    "text",
    [
        '```{theorem, name="`lm`"}\n$a=b$\n```',
        "```{block2, type='note'}\n$a=b$\n```",
        "````{prf:proof}\n:label: p\n```{math}\n:label: e\na=b\n```\n```{code-cell}\nd$x = d$y\n```\n````",
        "::::{note}\n:::{math}\na=b\n:::\n:::{code-cell}\nd$x = d$y\n:::\n::::",
        "::: {#thm-one}\n$a=b$\n:::",
        "```{admonition} If $a=b$\n:class: tip\nThen.\n```",
        "```math\na=b\n```",
        "- item\n\n  ```math\n  a=b\n  ```",
        "> ```math\n> a\n> =b\n> ```",
        "```{raw} latex\n\\[a=b\\]\n```",
        "```{eval-rst}\n:math:`a=b`\n```",
        "```{eval-rst}\n.. math::\n   :label: e\n\n   a=b\n\nText\n```",
        "$`a=b`$",
        "<img src='a$b'> $a=b$2",
        "`$a=b$`{=latex} and `$c$`",
        "```{=latex}\n% $c$\n\\[ a % d\n =b \\]\n```",
        "\\begin{proof}\n\n    So $a=b$\n\\end{proof}",
        "```{answer}\n$\\def\\f{a}\\f=b$\n```\n```{python}\nlabel(r' $\\beta$')\n```",
        "`\\(a=b\\)`",
        "---\ntitle: A post\n---\n`$a=b$`",
        "\\\\(a=b\\\\)",
        "\\\\[\na=b\n\\\\]",
        "{{< katex display >}}a=b{{< /katex >}}",
        "{{< math >}}\n$$a=b$$\n{{< /math >}}",
        "{% raw %}$$a=b$${% endraw %}",
        '<script type="math/tex; mode=display">a=b</script>',
        "1. one\n\n    (a) two\n\n        $a=b$\n\n            d$x = d$y",
        "(@) one\nlazy\n\n    So $a=b$",
        "Term\n:   one\n\n    So $a=b$",
        '??? note "Proof"\n\n    === "Tab"\n\n        So $a=b$\n\n        ```r\n        d$x = d$y\n        ```',
        "<details>\n\n    So $a=b$\n</details>",
        "Code:\n\n    d$x = d$y\n\n$a=b$",
        "> $$\n> a\n> =b\n> $$",
        "$$\n\n    a\n\n    =b\n\n$$",
        "It costs $5, and $ a = b $.",
        "From 5$ to 10$, and $a=b$",
        "Income (in $) is used ($a=b$).",
        "US$ 3 or \\$4: $a=b$",
        "The `d$x` of `r d$y`, 5% or $a=b$",
        "---\nSome text\n\n$a=b$\n\n---",
        "+++\nprice = 'costs $x$'\n+++\n$a=b$",
        "---\ntitle: On $a=b$\nprice: $x$\n---",
        "---\nabstract: |\n  We show that\n  $a=b$.\n---",
        "```{r}\n#| fig-cap: 'Here $a=b$'\nd$x = d$y\n```",
        '```{r, fig.cap="Here $a=b$"}\nd$x = d$y\n```',
        "<d-math block>a=b</d-math>",
        "| one | two |\n|---|---|\n| $a=b$ | c |",
        "$$\\newcommand{\\f}{a}$$ {\\def\\g{b}} $\\f=\\g$",
        "\\newcommand{\\f}{$x$}\\def\\be{$$}\\def\\ee{$$}\n\n\\be a=b \\ee",
    ],
)
def test_markdown_holds_one_formula(text):
    assert formulas(text, ".md") == ["a=b"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("$$\na\n> b\n$$", ["a>b"]),
        ("$a$$b$", ["a", "b"]),
        ("$x\\_i &lt; y^\\*$", ["x_i<y^*"]),
        ("\\\\[\\\\hat{y} \\\\\\\\ z\\\\]", [r"\hat{y}\\z"]),
        ("$b = `r m$coef`$", ["b=?"]),
        ("$$ a \\text{ if $b$} $$", [r"a\text{if$b$}"]),
        ("$\\require{physics}\\qty(a)$", ["(a)"]),
        ("\\begin{align}\na &= b \\\\\n\n    &= c\n\\end{align}", [r"\begin{align}a&=b\\&=c\end{align}"]),
        ("$$ x = y\n\nThe next paragraph.\n\n$$ a=b $$", ["!", "a=b"]),
        ("```r\nx\n\n$a=b$", ["!"]),
    ],
)
def test_markdown_formulas_are_as_the_renderer_gets_them(text, expected):
    assert formulas(text, ".md") == expected


@pytest.mark.parametrize(
    "fault",
    [
        r"\begin{align} x = y \end{align*}",
        r"\begin{equation}\begin{split} x = y \end{equation}",
        r"\begin{align} x = y",
        r"\[ x = y",
        r"$x = y",
        r"$$ x = y",
        r"\unknown{\hat y = Hy}",
        r"\def\f{\f x} $\f$",
        r"\def\f{\csname\f\endcsname} $\f$",
        r"\def\f{\if\f} $\f$",
        r"\newif\ifanswers \ifanswers $x = y$ \fi",
        "$" + "x+" * 101_000 + "$",
    ],
    ids=lambda fault: fault[:40],
)
def test_a_faulty_formula_is_said_and_costs_only_itself(fault):
    assert formulas(fault + "\n\nAnd $a=b$.\n\n\\[ c=d \\]", ".tex") == ["!", "a=b", "c=d"]


def test_plain_text_takes_comments_to_regproof():
    found = pieces("# regproof: given lambda > 0\nx = 1  # regproof: ignore", ".txt")
    assert [piece.text for piece in found if piece.kind == "directive"] == ["given lambda > 0", "ignore"]


def test_sweave_code_is_passed_over():
    assert formulas("<<fit, echo=FALSE>>=\nd$x %in% d$y\n@\n$a = \\Sexpr{d$x}$", ".rnw") == ["a=?"]


def test_cells_of_latex_are_read_and_share_their_macros():
    cells = [
        {"cell_type": "raw", "source": "---\nheader-includes: \\def\\f{a}\n---"},
        {"cell_type": "markdown", "source": ["$\\newcommand{\\g}{b}$"]},
        {"cell_type": "code", "source": "%%latex\n\\[ \\f = \\g \\]"},
        {"cell_type": "code", "source": "'$x$'"},
        {"cell_type": "raw", "metadata": {"format": "text/x-python"}, "source": "$y$"},
    ]
    assert formulas(json.dumps({"cells": cells}), ".ipynb") == ["a=b"]


def test_an_argument_keeps_its_place_and_a_body_takes_the_calls():
    text = r"\def\sq#1{(#1)^2} $\sq{a} + b$"
    (formula,) = (piece for piece in pieces(text, ".tex") if piece.tokens)
    assert [text[token.start : token.end] for token in formula.tokens[:3]] == [r"\sq{a}", "a", r"\sq{a}"]


@pytest.mark.parametrize(
    ("text", "suffix"),
    [
        ("\\section*{On $x$} One\ntwo.\n%\nthree\n% regproof: given $a\n\nFour", ".tex"),
        ("## On $x$\nOne\ntwo.\nthree <!-- regproof: given $a -->\n\nFour", ".md"),
    ],
)
def test_pieces_come_in_the_order_of_the_page(text, suffix):
    found = [(piece.kind, " ".join(piece.text.split())) for piece in pieces(text, suffix)]
    assert [each for each in found if each != ("prose", "")] == [
        *[("heading", "On $x$"), ("prose", "On"), ("inline", ""), ("break", "")],
        *[("prose", "One two. three"), ("directive", "given $a"), ("break", ""), ("prose", "Four"), ("break", "")],
    ]


PARTS = r"""
$ $$ \[ \] \( \) \\( { } [ ] < > * = # #1 ## x 1 % \def \edef \let \newcommand \newenvironment \NewDocumentCommand
\NewEnviron \a \b {\a} {o} {b} {u} \begin \end {align} {e} \csname \endcsname \expandafter \noexpand \if \ifx
\ifnum \iffalse \else \fi \newif \foreach in \only \alt \input \import \IfFileExists \section \verb \@ifnextchar
\ensuremath ``` ` ::: --- {math} {note} <!-- --> regproof: <script> </script> macros: !!! a. \ """


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from([*PARTS.split(), " ", "\n", "\n\n", "    ", "\0"]), max_size=16),
    st.sampled_from([".tex", ".md", ".txt"]),
)
def test_any_text_gives_pieces_within_it(parts, suffix):
    text = "".join(parts)
    for piece in pieces(text, suffix):
        assert 0 <= piece.span.start <= piece.span.end <= len(text)
        assert all(0 <= token.start <= token.end <= len(text) for token in piece.tokens)


def test_endless_macros_end_the_document_quickly():
    with pytest.raises(InputError, match="too long to expand"):
        pieces(r"\def\f{\f x}" + r"$\f$ " * 1000, ".tex")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2b) So var(y - yhat) = s^2 (I - H), as we showed.", ["var(y - yhat) = s^2 (I - H)"]),
        ("- Since H H = H, we get tr(H) = p. Also e = y - Hy", ["H H = H", "tr(H) = p", "e = y - Hy"]),
        ("b = solve(t(X) %*% X) %*% y   # in R", ["b = solve(t(X) %*% X) %*% y"]),
        (
            "Note that X'X = A, so the sum a + b = c has rank one, and rank X = p",
            ["X'X = A", "a + b = c", "rank X = p"],
        ),
        ("Here beta is fixed, so E[y] = X beta", ["beta", "E[y] = X beta"]),
        ("a + b = b + a    (1)", ["a + b = b + a"]),
        ("X'e = 0 (because X'X b = X'y)", ["X'e = 0", "X'X b = X'y"]),
        ("Let X be a matrix, and cost = price * n here", ["X", "cost = price * n"]),
        ("(a-b)^2 = a^2\n   - 2ab +\n  b^2\n= (b-a)^2", ["(a-b)^2 = a^2\n   - 2ab +\n  b^2", "= (b-a)^2"]),
        ("- x = 1\n- y = 2", ["x = 1", "y = 2"]),
        ("We know $\\hat y = Hy$, so e = y - Hy", ["$\\hat y = Hy$", "e = y - Hy"]),
        ("The variance of b = s^2 V", ["!"]),
        ("Then V = s^2 times I", ["!"]),
        ("It's 95% sure, I think.", []),
    ],
)
def test_formulas_are_cut_out_of_plain_lines(text, expected):
    found = [piece for piece in pieces(text, ".txt") if piece.tokens or piece.kind == "problem"]
    assert [piece.span.text if piece.tokens else "!" for piece in found] == expected
