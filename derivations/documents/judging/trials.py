"""Putting a claim to the evaluator and the prover. Equal claims share their result, so an edit costs little."""

from __future__ import annotations

from functools import lru_cache

from derivations.documents.judging.probe import probe
from derivations.instances import Examination, examine
from derivations.terms import Context, Relation
from derivations.verdicts.judgement import Judgement, judge

BUDGET = 36_000  # rewriting steps for one reading
FEW_INSTANCES = 3  # a false claim may hold on fewer, since they are small
REMEMBERED = 20_000


@lru_cache(maxsize=REMEMBERED)
def glance(context: Context, relation: Relation) -> Examination:
    return examine(context, relation, "glance")


@lru_cache(maxsize=REMEMBERED)
def settle(context: Context, relation: Relation) -> Judgement:
    seen, guess = glance(context, relation), probe(context, relation)
    if not seen.witness and guess is None:  # the givens may clash
        return Judgement(relation, "undecided", "no instance was found on which both sides are defined")
    is_held = guess and seen.tried and not seen.counterexample and relation.op in ("=", "~")
    found = judge(context, relation, thorough=False, budget=BUDGET, held=seen if is_held else None)
    is_chance = found.verdict == "tested" and found.tried < FEW_INSTANCES and not guess
    return Judgement(relation, "undecided", "too few instances were found") if is_chance else found
