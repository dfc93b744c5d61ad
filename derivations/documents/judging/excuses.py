"""What authors take for granted, or say in words that were not understood. A step that holds with it is no slip."""

import re

from derivations.documents.judging.repairs import holds, read_with, shapes_of
from derivations.documents.judging.trials import examined
from derivations.documents.readings.reading import Reading
from derivations.latex import Claim
from derivations.terms import ONE

_WEAKER = {"<": r"\le", ">": r"\ge", r"\succ": r"\succeq", r"\prec": r"\preceq"}
_OF_A_VECTOR = (["@^T @ = 1"], ["@_i^2 = @_i", "@^T @ > 0"], ["@_i^2 = 1"])


def is_excused(reading: Reading) -> bool:
    """Whether the step holds with ≥ for >, square matrices symmetric, or an unknown vector of a usual kind."""
    if not isinstance(reading.parsed, Claim):
        return False
    symmetric = [f"{t.data}^T = {t.data}" for t in reading.arrays if t.shape[0] == t.shape[1]]
    weaker = re.sub(r"(?<= )(?:<|>|\\succ|\\prec)(?= )", lambda op: _WEAKER[op[0]], reading.claim)
    vectors = [t.data for t in reading.arrays if t.shape[1] == ONE and t.data in reading.unknown]
    excuses = [symmetric] if symmetric or weaker != reading.claim else []
    excuses += [[given.replace("@", name) for given in kind] for name in vectors for kind in _OF_A_VECTOR]
    claims = (read_with(weaker, reading, *shapes_of(reading), *excuse) for excuse in excuses)
    return any(claim and holds(claim) and not examined(claim).counterexample for claim in claims)
