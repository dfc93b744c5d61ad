"""Hands a claim to the arguments for its kind, and falls back on the kernel's word."""

from collections.abc import Callable, Iterator
from contextlib import suppress

from derivations.explain import equations, laws, order
from derivations.explain.board import TURNS, Board
from derivations.explain.derivation import Derivation, Step
from derivations.explain.writer import Stuck, Writer, left_to_the_kernel
from derivations.terms import Relation


def _ways(writer: Writer, claim: Relation) -> Iterator[Callable[[], list[Step]]]:
    return {"=": equations, "~": laws, "perp": laws}.get(claim.op, order).ways(writer, claim)


def argued(board: Board, claim: Relation) -> Derivation | None:
    """A whole argument if one is found, else one with lemmas left to the kernel, else the kernel's word."""
    if not board.proof(claim):
        return None
    writer = Writer(board, _ways)
    for turns in (TURNS, TURNS // 8):
        board.turns = turns
        with suppress(Stuck):
            return writer.derivation(claim)
        writer.relent()
    return left_to_the_kernel(claim)
