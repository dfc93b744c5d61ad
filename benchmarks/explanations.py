"""How long a derivation takes, how often it has to say "by normalisation", and how often it is long."""

from statistics import median
from time import process_time

from benchmarks.prover import load
from benchmarks.timing import duration, print_table
from derivations import prove


def row(name: str) -> list[object]:
    results = (prove(entry["claim"], entry["model"], entry["given"]) for entry in load(name) if entry["holds"])
    seconds, unexplained, long = [], 0, 0
    for result in filter(None, results):
        start = process_time()
        unexplained += any(derivation.by_normalisation for derivation in result.derivations)
        seconds.append(process_time() - start)
        long += any(len(list(derivation.all_steps())) > 15 for derivation in result.derivations)
    shares = (f"{count} ({count / len(seconds):.0%})" for count in (unexplained, long))
    return [name, len(seconds), *shares, duration(median(seconds)), duration(max(seconds))]


def main() -> None:
    header = ("claims", "proved", "with a line by normalisation", "over 15 lines", "median", "slowest")
    print_table(header, map(row, ("textbook", "neighbours", "exercises")))
