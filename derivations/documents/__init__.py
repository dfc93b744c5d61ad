"""Checking documents. A page flows one way, a subpackage for each stage.

`formats` finds the prose and the formulas in a file. `formulas` gives each symbol one spelling and cuts out the chains
of relations. `context` gathers what the page says: its models, definitions and assumptions. `balances` compares a
step's units and sizes with those round it, `readings` turns it into claims that `regproof prove` would take, and
`judging` weighs all that into one finding.
"""

from derivations.documents.checked import Checked
from derivations.documents.findings import Finding
from derivations.documents.running import check

__all__ = ["Checked", "Finding", "check"]
