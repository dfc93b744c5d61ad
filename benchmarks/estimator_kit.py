"""How many faulty estimators `check_estimator` catches, how many sound ones it accuses, and how long a call takes.

The sound ones run on 50 seeds, which takes about ten minutes; `python -m benchmarks.estimator_kit 5` uses five.
"""

import sys
import time
from collections.abc import Callable
from typing import Any

from derivations.testing import LawFailure, check_estimator
from derivations.testing.cases import cases
from tests.testing.faulty_estimators import FAULTY
from tests.testing.sound_estimators import SOUND

FAULT_SEEDS = 5


def run(estimators: dict[str, Callable[..., Any]], like: str, seed: int) -> tuple[list[str], float]:
    """Return the names of the estimators that fail, and the longest time that a call took."""
    failed, longest = [], 0.0
    for name, estimator in estimators.items():
        if seed == 0:
            cases.cache_clear()  # so that each is also timed as a first call, which works out the exact answers
        start = time.process_time()
        try:
            check_estimator(estimator, like, seed=seed)
        except LawFailure:
            failed.append(name)
        longest = max(longest, time.process_time() - start)
    return failed, longest


def main(seeds: int = 50) -> None:
    print("| like | faulty estimators | runs that caught one | sound estimators | false alarms | longest call (s) |")
    print("| --- | ---: | ---: | ---: | ---: | ---: |")
    mistakes = []
    for like, sound in SOUND.items():
        faulty, missed, alarms, longest = FAULTY[like], [], [], 0.0
        for seed in range(seeds):
            failed, seconds = run(sound, like, seed)
            alarms += [f"false alarm: {like}, {name}, seed {seed}" for name in failed]
            longest = max(longest, seconds)
            if seed < FAULT_SEEDS:
                failed, seconds = run(faulty, like, seed)
                missed += [f"missed: {like}, {name}, seed {seed}" for name in faulty if name not in failed]
                longest = max(longest, seconds)
        runs = len(faulty) * min(seeds, FAULT_SEEDS)
        caught, accused = f"{runs - len(missed)} of {runs}", f"{len(alarms)} of {len(sound) * seeds}"
        print(f"| {like} | {len(faulty)} | {caught} | {len(sound)} | {accused} | {longest:.1f} |", flush=True)
        mistakes += alarms + missed
    print("".join(f"\n- {mistake}" for mistake in mistakes))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:2]))
