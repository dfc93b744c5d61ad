"""Check every theorem of the library, and write them all with their derivations.

The ending of OUTPUT chooses the format:
  .tex    LaTeX, for pdflatex or Overleaf
  .md     Markdown, for KaTeX, MathJax and Quarto
  .html   one file that works offline, with contents, search and links
"""

import argparse

from derivations.library import theorems, write_book


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("output", metavar="OUTPUT", help="the file to write: NAME.tex, NAME.md or NAME.html")


def run(args: argparse.Namespace) -> int:
    write_book(args.output)
    print(f"wrote {len(theorems())} theorems to {args.output}")
    return 0
