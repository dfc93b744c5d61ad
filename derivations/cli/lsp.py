"""Check as you type: a language server on standard input and output.

An editor starts this command by itself. It underlines errors and queries, offers the proved repair as a quick fix, and
shows a step's verdict on hover. It needs the extra: in regproof's folder, pip install '.[lsp]'
"""

import argparse

from derivations.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", metavar="NAME", help="take this model, not the one that each page states")
    parser.add_argument("--given", action="append", default=[], metavar="STATEMENT", help="assume this on every page")
    parser.add_argument("--stdio", action="store_true", help=argparse.SUPPRESS)  # which some clients always pass


def run(args: argparse.Namespace) -> int:
    from derivations.documents.workspace import Workspace

    try:
        from derivations.editor.server import serve
    except ModuleNotFoundError as error:
        raise InputError(
            f"the language server needs {error.name}; in regproof's folder, run: pip install '.[lsp]'"
        ) from error
    serve(Workspace(args.model, args.given))
    return 0
