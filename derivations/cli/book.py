"""Check every theorem of the library, and write them all with their derivations.

The ending of OUTPUT chooses the format:
  .tex    LaTeX, for pdflatex or Overleaf
  .md     Markdown, for KaTeX, MathJax and Quarto
  .html   one file that works offline, with contents, search and links
"""

import argparse
import sys
from concurrent.futures import ProcessPoolExecutor
from typing import Any

from derivations.library import theorems, write_book
from derivations.library.writers import book_format


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("output", metavar="OUTPUT", help="the file to write: NAME.tex, NAME.md or NAME.html")


def _checked(name: str) -> dict[str, Any]:
    """What the book says of a theorem, and is slow to find."""
    return {fact: getattr(theorems()[name], fact) for fact in ("verdict", "conditions", "failures")}


def _check_all() -> None:
    """Check the theorems on all cores, and tell how far that has got: on one line, or by tenths into a log."""
    total, live = len(theorems()), sys.stderr.isatty()
    with ProcessPoolExecutor() as pool:
        for done, (name, facts) in enumerate(
            zip(theorems(), pool.map(_checked, theorems(), chunksize=4), strict=True), 1
        ):
            vars(theorems()[name]).update(facts)
            if live or 10 * done // total > 10 * (done - 1) // total:
                end = "\r" if live and done < total else "\n"
                print(f"checked {done} of {total} theorems", end=end, file=sys.stderr, flush=True)


def run(args: argparse.Namespace) -> int:
    book_format(args.output)
    if not all("verdict" in vars(theorem) for theorem in theorems().values()):
        _check_all()
    write_book(args.output)
    print(f"wrote {len(theorems())} theorems to {args.output}")
    return 0
