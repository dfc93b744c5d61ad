"""regproof: a spell-checker for the mathematics of regression."""

import argparse
import io
import os
import re
import sys
from collections.abc import Sequence
from importlib import import_module

from derivations.errors import InputError
from derivations.garbage_collection import collect_seldom

COMMANDS = {
    "check": "find mistakes in lecture notes, homework or a book",
    "prove": "prove or refute a claim written in LaTeX",
    "derive": "find the closed form of an expression, step by step",
    "replay": "check a stored certificate, with no search",
    "show": "list, search and print the library's theorems",
    "book": "write the library as LaTeX, Markdown or HTML",
    "fit": "fit a regression to a CSV file, with diagnostics",
    "lsp": "check as you type: a language server for editors",
    "web": "check claims and notes in a browser, or write that page as a site",
}
EXIT_STATUS = (
    "exit status: 0 success; 1 something was refuted, or a certificate rejected; "
    "2 bad usage or unreadable input; 3 neither proved nor refuted"
)


class _Version(argparse.Action):
    """Looks the version up only when asked, since importlib.metadata is slow to import."""

    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(parser.prog, version("regproof"))
        parser.exit()


def parse(argv: Sequence[str]) -> argparse.Namespace:
    """Read the command line, importing only the subcommand that it names."""
    parser = argparse.ArgumentParser(prog="regproof", description=__doc__, epilog=EXIT_STATUS)
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, formatter_class=argparse.RawDescriptionHelpFormatter)
        if argv and argv[0] == name:
            module = import_module(f"derivations.cli.{name}")
            command.description = module.__doc__
            command.set_defaults(run=module.run)
            module.add_arguments(command)
    # A claim such as -H=-H starts like an option; argparse leaves it alone once it starts with a space.
    formulas = bool(argv) and argv[0] in ("prove", "derive")
    args, extra = parser.parse_known_args(
        [" " * bool(formulas and re.match(r"-[^-h]|-h.", arg)) + arg for arg in argv] or ["--help"]
    )
    if extra:
        advice = "" if extra[0].startswith("--") else "; put anything with spaces in it between single quotes"
        commands.choices[args.command].error(f"unrecognized arguments: {' '.join(extra)}{advice}")
    return args


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    collect_seldom()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        args = parse(sys.argv[1:] if argv is None else argv)
        status: int = args.run(args)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        return 130
    except InputError as error:
        print(f"regproof: error: {error}", file=sys.stderr)
        return 2
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}" if error.filename else error
        print(f"regproof: error: {cause}", file=sys.stderr)
        return 2
    return status
