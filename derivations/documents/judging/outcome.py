"""What judging a step comes to, before it is given a place."""

from dataclasses import dataclass

from derivations.documents.readings.reading import Reading
from derivations.instances import Counterexample


@dataclass
class Outcome:
    verdict: str
    message: str
    reading: Reading | None = None
    code: str | None = None
    fault: str | None = None  # the side to mark: left or right
    conditions: tuple[str, ...] = ()
    counterexample: Counterexample | None = None
    fix: str | None = None
    help: str | None = None
