"""The claim files beside this module. All are model-labelled.

``holds`` is null where the verdict must be neither. A claim that is ``open`` need not be settled.
"""

import json
from functools import cache
from pathlib import Path

import pytest

from derivations import prove

FOLDER = Path(__file__).parent / "claims"


def claims(*names, holds=(True, False, None)):
    paths = [FOLDER / f"{name}.jsonl" for name in names] or sorted(FOLDER.glob("*.jsonl"))
    found = (json.loads(line) for path in paths for line in path.read_text(encoding="utf-8").splitlines())
    return [claim for claim in found if claim["holds"] in holds]


def each(found):
    return pytest.mark.parametrize("claim", found, ids=[claim["id"] for claim in found])


_proved = cache(prove)


def result(claim):
    return _proved(claim["claim"], claim["model"], tuple(claim["given"]))
