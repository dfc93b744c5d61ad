"""Find mistakes in lecture notes, homework or a book.

Reads .tex, .Rnw, .md, .Rmd, .qmd and .ipynb files, and .txt files that are named. Works out the model and the
symbols from each page, and gives every relation a verdict. Nothing in a document is executed.

  regproof check notes.md
  regproof check book/ --report report.html
  regproof check week3.qmd --show unread

A comment can help, with % in LaTeX or <!-- --> in Markdown:

  % regproof: given P^T P = I
  % regproof: model intercept
  % regproof: ignore
"""

import argparse
import json
import sys
from pathlib import Path

from derivations.documents.findings import VERDICTS
from derivations.documents.formats.kinds import SUFFIXES
from derivations.documents.formats.projects import Document
from derivations.documents.output import as_annotation, as_text
from derivations.documents.workspace import Workspace
from derivations.errors import InputError
from derivations.files import REPORT, check_output, write_output


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="a document, or a folder to search")
    style = parser.add_mutually_exclusive_group()
    style.add_argument("--json", action="store_true", help="print a line of JSON for every relation")
    style.add_argument("--github", action="store_true", help="print annotations for GitHub Actions")
    parser.add_argument(
        "--show",
        action="append",
        default=[],
        choices=[*VERDICTS, "all"],
        metavar="VERDICT",
        help=f"also list the relations with this verdict: {', '.join(VERDICTS)} or all",
    )
    parser.add_argument("--report", type=Path, metavar="FILE.html", help="write a page with every step and its proof")
    parser.add_argument("--model", metavar="NAME", help="take this model, not the one that each page states")
    parser.add_argument("--given", action="append", default=[], metavar="STATEMENT", help="assume this on every page")
    parser.add_argument("--exit-zero", action="store_true", help="exit with status 0 even if something is refuted")
    parser.add_argument("--jobs", type=int, metavar="N", help="the number of processes (default: one for each core)")


def _progress(done: int, total: int) -> None:
    print(f"\rchecked {100 * done // total}%" if done < total else "\r\033[K", end="", file=sys.stderr, flush=True)


def _notes(documents: list[Document], errors: list[str]) -> list[str]:
    """Say what could not be read at all, unless an error says it."""
    problems = (piece for document in documents for piece in document.pieces if piece.kind == "problem")
    notes = dict.fromkeys(f"{piece.span.source.file}, {piece.span}: {piece.text}" for piece in problems)
    return [note for note in notes if note not in errors]


def run(args: argparse.Namespace) -> int:
    if args.report and args.report.suffix.lower() in SUFFIXES:
        raise InputError(f"--report writes HTML, and {args.report} names a document; give a name such as report.html")
    if args.report:
        check_output(args.report, REPORT, args.paths)
    workspace = Workspace(args.model, args.given, remembers=False)
    checked = workspace.check(*args.paths, jobs=args.jobs, progress=_progress if sys.stderr.isatty() else None)
    if args.report:  # first, since whatever reads our output may close it early
        from derivations.pages.report import report

        write_output(args.report, report(checked, workspace.documents, args.jobs), REPORT, checked.files)
    for finding in checked:
        if args.json:
            print(json.dumps(finding.to_json(), ensure_ascii=False))
        elif finding.severity or finding.verdict in args.show or "all" in args.show:
            print(as_annotation(finding) if args.github else as_text(finding))
    listed = args.json or "unread" in args.show or "all" in args.show
    for note in () if listed else _notes(workspace.documents, checked.errors):
        print(f"regproof: note: {note}", file=sys.stderr)
    for error in checked.errors:
        print(f"regproof: error: {error}", file=sys.stderr)
    print(checked.summary, checked.coverage, sep="\n", file=sys.stderr if args.json else sys.stdout)
    if checked.counts["unread"] and not (args.json or args.show or args.github):
        print("Add --show unread to see what was not understood.")
    return 2 if checked.errors else int(bool(checked.refuted) and not args.exit_zero)
