"""Hands a claim to the arguments for its kind, and falls back on the kernel's word."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

from derivations.explain import equations, forms, laws, order
from derivations.explain.board import TURNS, Board
from derivations.explain.derivation import Derivation, Step, listed
from derivations.explain.search import LARGEST
from derivations.explain.writer import Stuck, Writer, left_to_the_kernel
from derivations.terms import Relation

FAULTS = (ArithmeticError, LookupError, RecursionError, TypeError, ValueError, AttributeError)
"""The search is untrusted, so a fault in it costs the argument and never the verdict."""


def _ways(writer: Writer, claim: Relation) -> Iterator[Callable[[], list[Step]]]:
    return {"=": equations, "~": laws, "perp": laws}.get(claim.op, order).ways(writer, claim)


def _with_provisos(board: Board, derivation: Derivation) -> Derivation:
    """Say so if the lines divide by something that neither the givens nor the claim keep from being 0."""
    own = proof.conditions if (proof := board.proof(derivation.claim)) else ()
    needed = sorted(
        {c: None for step in derivation.all_steps() for c in step.provided}, key=lambda c: forms.size(c.left)
    )
    distinct = {(c.op, board.values(c.left) or c.left): c for c in (*reversed(needed), *own)}
    extra = [c for c in distinct.values() if c not in own and forms.size(c.left) < 12 and not board.proof(c, own)]
    if not extra:
        return derivation
    *steps, last = derivation.steps
    words = (*last.words, "; " * bool(last.words) + "these lines assume ", *listed(extra))
    return replace(derivation, steps=(*steps, replace(last, words=words)))


def argued(board: Board, claim: Relation) -> Derivation | None:
    """A whole argument if one is found, else one with lemmas left to the kernel, else the kernel's word."""
    if not board.proof(claim):
        return None
    if max(map(forms.size, claim[1:])) > LARGEST:
        return left_to_the_kernel(claim)
    writer = Writer(board, _ways)
    for turns in (TURNS, TURNS // 8):
        board.turns = turns
        with suppress(Stuck, *FAULTS):
            return _with_provisos(board, writer.derivation(claim))
        writer.relent()
    return left_to_the_kernel(claim)
