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
    parser.add_argument("--at", metavar="n=3,p=2", help="also write the result entry by entry, at these sizes")
    add_output(parser, "print the result and its steps as a line of JSON")


def run(args: argparse.Namespace) -> int:
    derived = derive(
        args.expression, args.model, args.given, level=args.level, known=args.known, matrices=args.matrices
    )
    sizes, matrix = {}, None
    if args.at:
        from derivations.verdicts import explicit_entries  # it loads SymPy

        sizes = explicit_entries.read_sizes(args.at)
        matrix = derived.explicit(**sizes) if derived else None
    if args.json:
        print(
            json.dumps(derived.to_json() | ({} if matrix is None else {"explicit": explicit_entries.as_json(matrix)}))
        )
        return 0 if derived else 3
    width = shutil.get_terminal_size((100, 24)).columns
    print(derived.to_text(width) if args.format == "text" else getattr(derived, f"to_{args.format}")())
    if matrix is not None:
        shown = explicit_entries.show(matrix, sizes, args.format)
        print(f"\n\\begin{{frame}}[shrink]\n{shown}\n\\end{{frame}}" if args.format == "beamer" else f"\n{shown}")
    return 0 if derived else 3
