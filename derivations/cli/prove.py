r"""Prove a claim for all sizes, or refute it with an example that can be checked by hand.

examples:
  regproof prove '\operatorname{Var}(\hat\beta) = \sigma^2 (X^T X)^{-1}' --explain
  regproof prove 'SST = SSE + SSG' --model intercept --format latex
  regproof prove 'v = 0' --given 'v \in \mathbb{R}^n' --given 'H v = \lambda v'
  regproof prove --file claims.jsonl --json

Put LaTeX in single quotes, so that the shell leaves its backslashes alone.
"""

import argparse
import json
import sys
from collections import Counter
from time import perf_counter

from derivations.cli.options import add_assumptions, add_audience, add_output
from derivations.errors import InputError
from derivations.files import CERTIFICATE, check_output, write_output
from derivations.verdicts.claim_files import ClaimLine, read_claims
from derivations.verdicts.prove import Result, prove


def add_arguments(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("claim", nargs="?", metavar="CLAIM", help="a relation, or a chain of them, in LaTeX")
    source.add_argument("--file", metavar="CLAIMS.jsonl", help="a file with a JSON object for each claim")
    add_assumptions(parser)
    parser.add_argument("--explain", action="store_true", help="show a derivation, with a reason for each step")
    parser.add_argument("--certificate", metavar="FILE", help="store the proof, for `regproof replay`")
    add_audience(parser)
    add_output(parser, "print a line of JSON for each claim")


def run(args: argparse.Namespace) -> int:
    if args.file and args.certificate:
        raise InputError("a certificate holds one claim, so --certificate does not go with --file")
    if args.certificate:
        check_output(args.certificate, CERTIFICATE)
    single = args.file is None
    entries = (
        [ClaimLine(None, args.claim, args.model, args.given)]
        if single
        else read_claims(args.file, args.model, args.given)
    )
    explain = args.explain or bool(args.level or args.known or args.matrices)
    verdicts: Counter[str] = Counter()
    for entry in entries:
        start = perf_counter()
        result = _judged(entry, args)
        seconds = round(perf_counter() - start, 6)
        verdicts[result.verdict] += 1
        if args.certificate and result.certificate:
            write_output(args.certificate, json.dumps(result.certificate) + "\n", CERTIFICATE)
        if args.json:
            name = {} if single else {"id": entry.id}
            print(json.dumps({**name, **result.to_json(), "seconds": seconds}), flush=True)
        elif args.format == "text":
            print(result.to_text(explain) if single else f"[{entry.id}] {result.to_text(explain)}\n")
        else:
            print(getattr(result, f"to_{args.format}")(), end="\n" if single else "\n\n")
    if not (single or args.json) and args.format == "text":
        print(", ".join(f"{count} {verdict}" for verdict, count in verdicts.most_common()))
    if args.certificate and not verdicts["proved"]:
        print("No certificate was written, as there is no proof.", file=sys.stderr)
    return 1 if verdicts["refuted"] else 2 if verdicts["unread"] else 0 if verdicts.keys() <= {"proved"} else 3


def _judged(entry: ClaimLine, args: argparse.Namespace) -> Result:
    """In a file, a faulty entry costs that entry only."""
    try:
        if entry.fault:
            raise InputError(entry.fault)
        return prove(entry.claim, entry.model, entry.given, level=args.level, known=args.known, matrices=args.matrices)
    except InputError as error:
        if args.file is None:
            raise
        return Result(entry.claim, entry.model or "linear", tuple(entry.given), "unread", str(error))
