"""Hands a claim to the arguments for its kind, and falls back on the kernel's word."""

from collections.abc import Callable, Iterator

from derivations.explain import equations, laws, order
from derivations.explain.board import Board
from derivations.explain.derivation import Derivation, Step
from derivations.explain.writer import Stuck, Writer
from derivations.terms import Relation


def _ways(writer: Writer, claim: Relation) -> Iterator[Callable[[], list[Step]]]:
    return {"=": equations, "~": laws, "perp": laws}.get(claim.op, order).ways(writer, claim)


def argued(board: Board, claim: Relation) -> Derivation | None:
    if not board.proof(claim):
        return None
    try:
        return Writer(board, _ways).derivation(claim)
    except Stuck:
        return Derivation(claim, (Step(claim, ("by normalisation",), by_normalisation=True),))
