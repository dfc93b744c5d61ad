"""From readings to findings: the evidence on each step, the slips that would explain it, and its verdict."""

from derivations.documents.judging.pages import judge

__all__ = ["judge"]
