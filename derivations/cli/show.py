"""List, search and print the theorems of the library.

regproof show                      every theorem, by chapter
regproof show leverage             those that mention these words
regproof show variance_of_ols      one theorem, checked now, with its derivation
"""

import argparse
import json
import shutil

from derivations.cli.options import add_output
from derivations.library import catalogue
from derivations.library.catalogue import chapters
from derivations.library.writers import latex, markdown, text


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("words", nargs="*", metavar="THEOREM", help="the name of a theorem, or words to search for")
    add_output(parser, "check each theorem found, and print a line of JSON for it")


def run(args: argparse.Namespace) -> int:
    query = " ".join(args.words).strip()
    name = query.lower().replace("-", "_")
    found = [] if name in catalogue.theorems() else catalogue.search(query)
    found = found or [catalogue.named(name)]
    width = min(shutil.get_terminal_size((110, 24)).columns, 120)
    if args.json:
        for theorem in found:
            print(json.dumps(theorem.to_json(), ensure_ascii=False))
    elif args.format != "text":
        write = {"latex": latex.excerpt, "beamer": latex.frames}.get(args.format, markdown.theorem)
        print("\n\n".join(map(write, found)))
    else:
        print(text.theorem(found[0], width) if len(found) == 1 else text.listing(chapters(), found, width))
    return 0
