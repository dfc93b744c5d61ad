"""How long a derivation takes, and how often it has to say "by normalisation"."""

from statistics import median
from time import process_time

from benchmarks.prover import load
from benchmarks.timing import duration, print_table
from derivations import prove


def row(name: str) -> list[object]:
    results = [prove(entry["claim"], entry["model"], entry["given"]) for entry in load(name) if entry["holds"]]
    proved, seconds, unexplained = [result for result in results if result], [], 0
    for result in proved:
        start = process_time()
        unexplained += any(derivation.by_normalisation for derivation in result.derivations)
        seconds.append(process_time() - start)
    share = f"{unexplained} ({unexplained / len(proved):.0%})"
    return [name, len(proved), share, duration(median(seconds)), duration(max(seconds))]


def main() -> None:
    header = ("claims", "proved", "with a line by normalisation", "median", "slowest")
    print_table(header, map(row, ("textbook", "neighbours", "exercises")))
