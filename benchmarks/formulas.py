"""How many faulty functions `check_formula` catches, how many sound ones it accuses, and how long a call takes."""

import time
from statistics import median

from benchmarks.timing import duration, print_table
from derivations.testing import FormulaFailure, check_formula
from tests.testing.formula_zoo import CASES


def row(kind: str, seeds: int) -> list[object]:
    failures, named, times = 0, 0, []
    for case in CASES.values():
        for function, seed in ((function, seed) for function in getattr(case, kind) for seed in range(seeds)):
            start = time.process_time()
            try:
                check_formula(function, case.formula, case.model, case.given, seed=seed)
            except FormulaFailure as failure:
                failures, named = failures + 1, named + (failure.slip is not None)
            times.append(time.process_time() - start)
    return [kind, len(times) // seeds, len(times), failures, named, duration(median(times)), duration(max(times))]


def main() -> None:
    header = ["functions", "count", "runs", "failures", "with a slip named", "median", "slowest"]
    print_table(header, [row("faulty", 5), row("sound", 20)])
