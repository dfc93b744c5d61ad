"""The long run: `python -m tests.prover.random_claims FIRST LAST [FRAGMENT]...` tries a batch for each seed.

A line is printed for each batch, so a run that was stopped can go on from its last seed.
"""

import sys

from tests.prover.random_claims import FRAGMENTS, survey

BATCH = 200

first, last, *fragments = sys.argv[1:]
failed = False
for seed in range(int(first), int(last) + 1):
    for fragment in fragments or FRAGMENTS:
        counts, faults = survey(fragment, BATCH, seed)
        print(f"{seed} {fragment} {dict(counts)}", *faults, sep="\n", flush=True)
        failed |= bool(faults)
sys.exit(failed)
