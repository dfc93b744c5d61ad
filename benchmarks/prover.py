"""`prove` on the claim files of the tests: its times, its memory, SymPy on the same claims, and a cold start."""

import json
import resource
import signal
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from statistics import median, quantiles
from time import perf_counter
from typing import Any

from benchmarks.timing import RACE_HEADER, duration, print_table, race
from derivations import prove
from derivations.latex import read_claim
from derivations.terms import subterms

CLAIMS = Path(__file__).parents[1] / "tests" / "prover" / "claims"
FIRST_COURSE = ("textbook", "neighbours", "exercises")
GRADUATE = ("densities", "random_regressors", "indices", "laws", "matrices")
COLD = r"\operatorname{Var}(\hat\beta) = \sigma^2 (X^T X)^{-1}"
PATIENCE = 2  # seconds that SymPy gets for a claim
Entry = dict[str, Any]


def load(name: str) -> list[Entry]:
    return [json.loads(line) for line in (CLAIMS / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()]


def timed(job: Callable[[Entry], object], entry: Entry) -> tuple[float, object]:
    start = perf_counter()
    outcome = job(entry)
    return perf_counter() - start, outcome


def ours(entry: Entry) -> str:
    return prove(entry["claim"], entry["model"], entry["given"]).verdict


def with_sympy(entry: Entry) -> bool:
    """Expand the difference of the sides, and simplify it if that is not enough. Reading the LaTeX is not charged."""
    import sympy

    from derivations.terms.symbolic import to_sympy

    for _, left, right in entry["relations"]:
        gap = (to_sympy(left) - to_sympy(right)).doit().expand()
        if not any(g == 0 or getattr(g, "is_ZeroMatrix", False) for g in (gap, gap == 0 or sympy.simplify(gap))):
            return False
    return True


def give_up(*_: object) -> None:
    raise TimeoutError


def against_sympy(entries: list[Entry], our_times: list[float]) -> list[str]:
    import sympy

    sympy.simplify(sympy.MatrixSymbol("Q", 2, 2).T + sympy.Identity(2))  # pays for its imports
    pairs = []
    signal.signal(signal.SIGALRM, give_up)
    for entry, our_time in zip(entries, our_times, strict=True):
        settled = entry["holds"] and "verdict" not in entry
        relations = read_claim(entry["claim"], entry["model"], entry["given"]).relations if settled else ()
        sides = [side for relation in relations for side in relation[1:]]
        algebraic = all(t.op not in ("mean", "var", "cov", "argmin", "argmax") for t in subterms(*sides))
        if relations and algebraic and all(relation.op == "=" for relation in relations):
            signal.alarm(PATIENCE)
            try:
                seconds, proved = timed(with_sympy, {"relations": relations})
            except Exception:  # SymPy fails in many ways on what it cannot do
                continue
            finally:
                signal.alarm(0)
            pairs += [(our_time, seconds)] if proved else []
    mine, theirs = map(sum, zip(*pairs, strict=True))
    ratio = median(b / a for a, b in pairs)
    name = f"the {len(pairs)} claims that both prove (median ratio {ratio:.1f}×)"
    return [name, duration(mine), "SymPy", duration(theirs), f"{theirs / mine:.1f}×"]


def main() -> None:
    rows, entries, times = [], [], []
    for name in (*FIRST_COURSE, *GRADUATE):
        found = [timed(ours, entry) for entry in load(name)]
        seconds = [t for t, _ in found]
        rows.append([name, len(found), *map(duration, (median(seconds), quantiles(seconds, n=20)[-1], max(seconds)))])
        if name in FIRST_COURSE:  # SymPy has no counterpart of the others
            entries, times = entries + load(name), times + seconds
    print_table(("claims", "count", "median", "95%", "slowest"), rows)
    print(f"\nPeak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB\n")

    def run(*arguments: str) -> Callable[[], object]:
        return lambda: subprocess.run([sys.executable, *arguments], check=True, capture_output=True)

    cold = race(
        "a cold `regproof prove`", "`import sympy`", run("-m", "derivations", "prove", COLD), run("-c", "import sympy")
    )
    print_table(RACE_HEADER, [against_sympy(entries, times), cold])
