"""Options that several subcommands share."""

import argparse

from derivations.models import MODELS


def add_assumptions(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", default="linear", metavar="NAME", help=f"one of {', '.join(MODELS)}; default linear")
    parser.add_argument(
        "--given", action="append", default=[], metavar="STATEMENT", help="a further assumption, in LaTeX; may repeat"
    )


def add_output(parser: argparse.ArgumentParser, json_help: str) -> None:
    parser.add_argument(
        "--format",
        choices=("text", "latex", "markdown"),
        default="text",
        help="text (the default), or a derivation to paste into notes or slides",
    )
    parser.add_argument("--json", action="store_true", help=json_help)
