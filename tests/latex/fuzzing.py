"""Broken claims: the known ones, with pieces cut, doubled, swapped or put in.

`python -m tests.latex.fuzzing COUNT [SEED]` makes a long run.
"""

import re
import sys
from itertools import islice
from random import Random

from derivations.latex import ReadError, read_claim, to_latex, to_text
from tests.prover.corpus import claims

PIECE = re.compile(r"\\[A-Za-z]+|\\.|\S|\s+")
ODD = [*"{}()[]|^_&'#$%,.;:=~*/0", "\\", "\\\\", "\x00", "é", "\u0302", "²", r"\left", r"\end{bmatrix}", r"\in", ":="]
ODD += [r"\over", r"\dots", r"\text{ for }", r"\overset", r"\begin{cases}", r"\int", "1,000", "%*%", "sum(", "hat"]


def broken(seed):
    rng, known = Random(seed), claims()
    pieces = [piece for claim in known for text in (claim["claim"], *claim["given"]) for piece in PIECE.findall(text)]
    while True:
        claim = rng.choice(known)
        texts = [*claim["given"], claim["claim"]]
        k = rng.randrange(len(texts))
        parts = PIECE.findall(texts[k])
        for _ in range(rng.randint(1, 3)):
            j = rng.randrange(len(parts) + 1)
            new = rng.choice([[], [rng.choice(pieces)], [rng.choice(pieces)], [rng.choice(ODD)], parts[j : j + 3] * 2])
            parts[j : j + rng.randint(0, 2)] = new
        texts[k] = "".join(parts)
        yield texts[-1], claim["model"] or "linear", texts[:-1]


def crashes(count, seed):
    """The inputs that gave something other than a reading or a `ReadError`, and how many were read."""
    found, read = [], 0
    for case in islice(broken(seed), count):
        try:
            read += all(to_latex(r) and to_text(r) for r in read_claim(*case).relations)
        except ReadError as error:
            assert str(error)
        except Exception as error:
            found.append((case, repr(error)))
    return found, read


if __name__ == "__main__":
    found, read = crashes(int(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 1)
    print(*found, f"{read} read, {len(found)} crashes", sep="\n")
    sys.exit(bool(found))
