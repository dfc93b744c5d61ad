"""The book as LaTeX that needs only the AMS packages and hyperref."""

from collections.abc import Callable

from derivations.explain.typesetting import widths
from derivations.explain.typesetting.beamer import SLIDE
from derivations.explain.typesetting.latex import PAGE, escaped
from derivations.library.statement import Theorem
from derivations.library.writers import wording
from derivations.library.writers.notation import SYMBOL, symbols_as_latex
from derivations.library.writers.wording import Book

PREAMBLE = r"""\documentclass{article}
\usepackage[margin=1.4in,top=1.1in,bottom=1.2in]{geometry}
\usepackage{amsmath,amssymb,amsthm}
\usepackage[colorlinks,linkcolor=ink,bookmarksnumbered]{hyperref}
\usepackage{color}
\definecolor{ink}{rgb}{0.11,0.34,0.58}
\newtheoremstyle{regproof}{3.5ex}{1ex}{}{}{\bfseries}{}{\newline}{#1 #2\quad #3}
\theoremstyle{regproof}
\newtheorem{theorem}{Theorem}[section]
\newcommand{\status}[1]{\nobreak\hfil\penalty0\hskip1em\null\nobreak\hfill\mbox{\normalfont\footnotesize #1}}
\setlength{\parindent}{0pt}
\setlength{\parskip}{0.7ex}
\setlength{\lineskip}{2pt}
\setlength{\emergencystretch}{3em}
\relpenalty=9000 \binoppenalty=9500
\raggedbottom
\makeatletter
\renewcommand{\l@section}{\@dottedtocline{1}{0em}{2em}}
\@secpenalty=0 \@beginparpenalty=0 \@endparpenalty=0
\makeatother"""


def _code(text: str) -> str:
    return rf"\texttt{{{escaped(text).replace(chr(92) + '_', chr(92) + 'char95 ')}}}"


def _plain(text: str) -> str:
    return SYMBOL.sub(lambda found: f"${symbols_as_latex(found[0])}$", escaped(text))


def _prose(text: str) -> str:
    return wording.formatted(text, _plain, lambda latex: f"${wording.typeset(latex)}$", _code)


def _ragged(latex: str) -> str:
    """A paragraph that is mostly formulas, which would leave wide gaps if it were justified."""
    return rf"{{\raggedright {widths.with_small_matrices(latex)}\par}}"


def _claim(theorem: Theorem) -> list[str]:
    first, *rest = widths.broken(wording.displayed(theorem), PAGE + 5)
    rows = " \\\\\n".join([f"&{first}", *(rf"&\qquad {{}}{line}" for line in rest)])
    display = f"\\begin{{align*}}\n{rows}\n\\end{{align*}}" if rest else rf"\[ {first} \]"
    return [_prose(wording.setting(theorem)), display, _prose(wording.conditions(theorem))]


def _mark(theorem: Theorem) -> str:
    return "" if theorem.verdict == "proved" else rf" (\textbf{{{theorem.verdict}}})"


def _argument(theorem: Theorem, link: Callable[[str], str] | None) -> list[str]:
    failures = (
        _ragged(rf"\emph{{{_prose(wording.warning(found))}}} {_prose(wording.example(theorem, found))}")
        for found in theorem.failures
    )
    return [_prose(theorem.sentence), theorem.derivation.to_latex(link), *failures]


def _theorem(theorem: Theorem, book: Book) -> str:
    def link(name: str) -> str:
        return rf"Thm~\ref{{{name}}}" if name in book.numbers else _code(name)

    heading = rf"{_prose(theorem.title)}\status{{{_code(theorem.name)}{_mark(theorem)}}}"
    opening = rf"\begin{{theorem}}[{{{heading}}}]\label{{{theorem.name}}}\raggedright"
    lines = [opening, *_claim(theorem), r"\end{theorem}", *_argument(theorem, link)]
    return "\n".join(filter(None, lines))


def excerpt(theorem: Theorem) -> str:
    """One theorem, to paste into a document that loads amsmath and amssymb, or into Beamer."""
    heading = rf"\par\medskip\noindent\textbf{{{_prose(theorem.title)}{_mark(theorem)}.}}"
    statement = "\n".join(filter(None, [r"{\raggedright", *_claim(theorem), r"\par}"]))
    return "\n".join(filter(None, [heading, statement, *_argument(theorem, None)]))


def frames(theorem: Theorem) -> str:
    """One theorem as Beamer frames: its statement, and then its derivation."""
    first, *rest = widths.broken(wording.displayed(theorem), SLIDE)
    rows = " \\\\\n".join([f"&{first}", *(rf"&\qquad {{}}{line}" for line in rest)])
    claim = f"\\begin{{align*}}\n{rows}\n\\end{{align*}}"
    body = [_prose(wording.setting(theorem)), claim, _prose(wording.conditions(theorem)), "", _prose(theorem.sentence)]
    opening = rf"\begin{{frame}}{{{_prose(theorem.title)}{_mark(theorem)}}}\small"
    return "\n".join([opening, *body, r"\end{frame}", "", theorem.derivation.to_beamer()])


def book(book: Book) -> str:
    r"""A page ends only at a \filbreak, between theorems, unless one is longer than a page."""
    title = rf"\title{{{_prose(book.title)}}}\author{{}}\date{{}}"
    blocks = [PREAMBLE, title, r"\begin{document}", r"\maketitle", _prose(book.preface), r"\tableofcontents"]
    if book.models:
        blocks.append(r"\clearpage\section*{The models}\addcontentsline{toc}{section}{\numberline{}The models}")
        blocks += [_ragged(rf"\paragraph{{{_code(name)}}} {_prose(wording.model(name))}") for name in book.models]
        blocks.append(r"\filbreak")
    for chapter in book.chapters:
        blocks += [rf"\section{{{_prose(chapter.title)}}}", _prose(chapter.introduction)]
        blocks += [f"{_theorem(theorem, book)}\n\\filbreak" for theorem in chapter.theorems]
    return "\n\n".join([*filter(None, blocks), "\\end{document}\n"])
