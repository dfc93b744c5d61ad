"""Options that several subcommands share."""

import argparse

from derivations.models import MODELS


def add_assumptions(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", default="linear", metavar="NAME", help=f"one of {', '.join(MODELS)}; default linear")
    parser.add_argument(
        "--given", action="append", default=[], metavar="STATEMENT", help="a further assumption, in LaTeX; may repeat"
    )
