"""Exact evaluation of terms: witnesses that the givens can hold, and counterexamples small enough to check by hand."""

from derivations.instances.checking import check_witness
from derivations.instances.counterexample import Counterexample
from derivations.instances.errors import NoValueError
from derivations.instances.evaluation import evaluate
from derivations.instances.examination import Examination, examine, satisfy
from derivations.instances.instance import Instance
from derivations.terms.operators import load_modules

load_modules("derivations.instances.fragments")

__all__ = [
    "Counterexample",
    "Examination",
    "Instance",
    "NoValueError",
    "check_witness",
    "evaluate",
    "examine",
    "satisfy",
]
