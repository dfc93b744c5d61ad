"""Check a certificate that `regproof prove --certificate` wrote. The kernel repeats its steps, with no search."""

import argparse

from derivations.verdicts.certificates import replay


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("certificate", metavar="CERTIFICATE", help="the JSON file to check")


def run(args: argparse.Namespace) -> int:
    outcome = replay(args.certificate)
    print(f"{'accepted' if outcome else 'rejected'}: {outcome.message}")
    return 0 if outcome else 1
