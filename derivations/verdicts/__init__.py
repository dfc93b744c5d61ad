"""Putting the parts together: `judge` one relation, `prove` a claim, `derive`, `repair`, and replay `certificates`."""

from derivations.verdicts.judgement import Judgement, judge

__all__ = ["Judgement", "judge"]
