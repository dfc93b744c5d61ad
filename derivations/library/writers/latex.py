"""The book as LaTeX that needs only the AMS packages and hyperref."""

from collections.abc import Callable

from derivations.explain import layout
from derivations.explain.render import PAGE, escaped
from derivations.library.statement import Theorem
from derivations.library.writers import wording
from derivations.library.writers.notation import SYMBOL, symbols_as_latex
from derivations.library.writers.wording import Book

PREAMBLE = r"""\documentclass{article}
\usepackage[margin=1.4in]{geometry}
\usepackage{amsmath,amssymb,amsthm}
\usepackage[colorlinks,linkcolor=ink,bookmarksnumbered]{hyperref}
\usepackage{color}
\definecolor{ink}{rgb}{0.11,0.34,0.58}
\newtheoremstyle{regproof}{3.5ex plus 1.5ex minus 0.5ex}{1ex}{}{}{\bfseries}{}{\newline}{#1 #2\quad #3}
\theoremstyle{regproof}
\newtheorem{theorem}{Theorem}[section]
\newcommand{\status}[1]{{\normalfont\footnotesize #1}}
\setlength{\parindent}{0pt}
\setlength{\parskip}{0.7ex plus 0.3ex}
\raggedbottom
\makeatletter
\renewcommand{\l@section}{\@dottedtocline{1}{0em}{2em}}
\makeatother"""


def _code(text: str) -> str:
    return rf"\texttt{{{escaped(text).replace(chr(92) + '_', chr(92) + 'char95 ')}}}"


def _plain(text: str) -> str:
    return SYMBOL.sub(lambda found: f"${symbols_as_latex(found[0])}$", escaped(text))


def _prose(text: str) -> str:
    return wording.formatted(text, _plain, lambda latex: f"${wording.typeset(latex)}$", _code)


def _ragged(text: str) -> str:
    """A paragraph that is mostly formulas, each of which is kept on one line."""
    return rf"{{\raggedright\relpenalty=9000 \binoppenalty=9500 {_prose(text)}\par}}"


def _display(latex: str) -> str:
    lines = layout.broken(latex, PAGE + 5)
    if len(lines) == 1:
        return rf"\[ {latex} \]"
    return "\n".join([r"\begin{multline*}", " \\\\\n".join(lines), r"\end{multline*}"])


def _mark(theorem: Theorem) -> str:
    return "" if theorem.verdict == "proved" else rf" (\textbf{{{theorem.verdict}}})"


def _argument(theorem: Theorem, link: Callable[[str], str]) -> list[str]:
    failures = (_ragged(wording.failure(theorem, found)) for found in theorem.failures)
    return [_prose(theorem.sentence), theorem.derivation.to_latex(link), *failures]


def _theorem(theorem: Theorem, book: Book) -> str:
    def link(name: str) -> str:
        return rf"Thm~\ref{{{name}}}" if name in book.numbers else _code(name)

    status = _code(theorem.name) + _mark(theorem)
    lines = [
        r"\begin{samepage}",
        rf"\begin{{theorem}}[{{{_prose(theorem.title)}\hfill\status{{{status}}}}}]\label{{{theorem.name}}}",
        rf"\raggedright\relpenalty=9000 \binoppenalty=9500 {_prose(wording.setting(theorem))}",
        _display(wording.claim(theorem)),
        _prose(wording.conditions(theorem)),
        r"\end{theorem}",
        r"\end{samepage}",
        *_argument(theorem, link),
    ]
    return "\n".join(filter(None, lines))


def excerpt(theorem: Theorem) -> str:
    """One theorem, to paste into a document that loads amsmath and amssymb."""
    heading = rf"\paragraph{{{_prose(theorem.title)}{_mark(theorem)}.}} {_prose(wording.setting(theorem))}"
    claim = [heading, _display(wording.claim(theorem)), _prose(wording.conditions(theorem))]
    return "\n".join(filter(None, [*claim, *_argument(theorem, _code)]))


def book(book: Book) -> str:
    title = rf"\title{{{_prose(book.title)}}}\author{{}}\date{{}}"
    blocks = [PREAMBLE, title, r"\begin{document}", r"\maketitle", _prose(book.preface), r"\tableofcontents"]
    if book.models:
        blocks.append(r"\clearpage\section*{The models}")
        blocks += [rf"\medskip{_ragged(f'`{name}`: {wording.model(name)}')}" for name in book.models]
    for chapter in book.chapters:
        blocks += [rf"\section{{{_prose(chapter.title)}}}", _prose(chapter.introduction)]
        blocks += [_theorem(theorem, book) for theorem in chapter.theorems]
    return "\n\n".join([*filter(None, blocks), "\\end{document}\n"])
