"""Options that several subcommands share."""

import argparse

from derivations.models import MODELS
from derivations.verdicts.derivation_options import LEVELS


def add_assumptions(parser: argparse.ArgumentParser) -> None:
    models = f"one of {', '.join(MODELS)}; default: linear, or the one that the claim fits"
    parser.add_argument("--model", metavar="NAME", help=models)
    parser.add_argument(
        "--given", action="append", default=[], metavar="STATEMENT", help="a further assumption, in LaTeX; may repeat"
    )


def add_audience(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--level",
        choices=LEVELS,
        help="a slide's worth; citing the library's earlier theorems (course, the default); or proving those too",
    )
    parser.add_argument(
        "--known", action="append", default=[], metavar="STATEMENT", help="a result that may be cited; may repeat"
    )
    parser.add_argument("--matrices", action="store_true", help="argue with matrices even where sums would do")


def add_output(parser: argparse.ArgumentParser, json_help: str) -> None:
    parser.add_argument(
        "--format",
        choices=("text", "latex", "markdown", "beamer"),
        default="text",
        help="text (the default), or a derivation to paste into notes or slides",
    )
    parser.add_argument("--json", action="store_true", help=json_help)
