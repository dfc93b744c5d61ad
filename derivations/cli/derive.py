r"""Find the closed form of an expression, or the law of a statistic, step by step.

examples:
  regproof derive '\operatorname{Var}(\hat\beta)'
  regproof derive '\arg\min_b \|y - Xb\|^2' --format latex
  regproof derive '\operatorname{Var}(\hat\beta_1)' --model simple
  regproof derive 'SSE / \sigma^2 \sim ?'

Put LaTeX in single quotes, so that the shell leaves its backslashes alone.
"""

import argparse
import json
import shutil

from derivations.cli.options import add_assumptions, add_audience, add_output
from derivations.verdicts.derive import derive


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("expression", metavar="EXPRESSION", help=r"in LaTeX; end it with '\sim ?' to ask for its law")
    add_assumptions(parser)
    add_audience(parser)
    add_output(parser, "print the result and its steps as a line of JSON")


def run(args: argparse.Namespace) -> int:
    derived = derive(args.expression, args.model, args.given, level=args.level, known=args.known, matrices=args.matrices)
    if args.json:
        print(json.dumps(derived.to_json()))
    elif args.format == "text":
        print(derived.to_text(shutil.get_terminal_size((100, 24)).columns))
    else:
        print(getattr(derived, f"to_{args.format}")())
    return 0 if derived else 3
