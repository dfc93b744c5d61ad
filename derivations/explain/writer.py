"""Turns moves into printed lines. Here the kernel checks each one, and lemmas get their own derivations."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING

from derivations.explain import forms, moves, routes, summaries
from derivations.explain.derivation import Derivation, Step, Words, listed
from derivations.explain.moves import Move
from derivations.explain.rules import blocks, brackets, facts, matrices, names, parts, sums
from derivations.explain.search import Meeting
from derivations.terms import Relation, Term

if TYPE_CHECKING:
    from derivations.explain.board import Board

Argument = Callable[["Writer", Relation], Iterator[Callable[[], list[Step]]]]
"""Yields the ways in which a claim might be argued, best first. Each returns its lines, or raises `Stuck`."""

DEEPEST = 7  # lemmas within lemmas
MOST_LEMMAS = 45  # attempts at them, for one claim
_OPPOSITES = {
    "expand": "factor",
    "factor": "expand",
    "collect terms": "split the terms",
    "write the sum with matrices": "write it as a sum",
    "write out the squared length": "a squared length",
    "sum term by term": "combine the sums",
}
_TWO_WAY = (
    names.unfoldings,
    names.in_the_data,
    names.updates,
    names.totals,
    summaries.cross_products,
    summaries.inverses,
    matrices.powers,
    *routes.REVERSIBLE,
    summaries.fold,
    summaries.definitions,
    summaries.formulas,
    summaries.summarise,
    brackets.tidy,
    names.fold,
    names.other_forms,
    moves.bridge,
    brackets.expand,
    brackets.expand_outer,
    brackets.factor,
    brackets.factor_within,
    sums.as_matrices,
    matrices.norms,
    parts.entries,
    sums.constants,
    sums.termwise,
    facts.hypotheses,
)
_RUN_TOGETHER = (
    matrices.transposes,
    matrices.cancel,
    facts.short_products,
    facts.shortening_hypotheses,
    matrices.collect,
    parts.entries,
    sums.constants,
    names.fold,
)


class Stuck(Exception):
    """This way of arguing does not work out."""


class LemmaFailed(Stuck):
    """It might work out without the lemma, which is now banned."""


def joined(reasons: Iterable[Words]) -> Words:
    """One phrase for several reasons, with the definitions named together."""
    reasons = list(dict.fromkeys(reasons))
    defined = [words[1] for words in reasons if words[:1] == ("definition of ",) and isinstance(words[1], Term)]
    assumed = [words for words in reasons if words[:1] == ("by assumption, ",)]
    phrases = []
    for words in reasons:
        if words[:1] != ("definition of ",):
            phrases.append(words[1:] if words in assumed[1:] else words)
        elif words[1] is defined[0]:
            phrases.append(("definitions of " if defined[1:] else "definition of ", *listed(defined)))
    return tuple(piece for words in phrases for piece in (*words, "; "))[:-1]


def _merged(a: Move, b: Move) -> Move:
    tidying = a.reasons == (("expand",),) and b.rule is matrices.transposes and not b.lemmas
    rule = a.rule if a.rule is b.rule or not b.reasons or tidying else None if a.reasons else b.rule
    return Move(a.before, b.after, a.reasons + b.reasons * (not tidying), a.lemmas + b.lemmas, rule)


def _reversed(path: Sequence[Move]) -> list[Move]:
    def opposite(words: Words) -> Words:
        return (_OPPOSITES.get(words[0], words[0]), *words[1:]) if isinstance(words[0], str) else words

    return [m._replace(before=m.after, after=m.before, reasons=tuple(map(opposite, m.reasons))) for m in reversed(path)]


def _is_definition(move: Move) -> bool:
    return bool(move.reasons) and all(words[0] == "definition of " for words in move.reasons)


def _reluctance(a: Move, b: Move) -> int | None:
    """How long a chain must be before a lecturer would do these two moves in one line, if ever."""
    reasons = len({*a.reasons, *b.reasons})
    if not (a.reasons and b.reasons) or (
        b.rule is matrices.transposes and not b.lemmas and a.reasons == (("expand",),)
    ):
        return 0
    if _is_definition(a) and _is_definition(b):
        return 4 if reasons <= 4 else None
    if a.rule is b.rule and (a.rule in _RUN_TOGETHER or a.reasons == b.reasons):
        return 0 if reasons <= 3 else None
    if a.rule is matrices.cancel and b.rule is matrices.collect:
        return 4
    if reasons > 3 or len(a.lemmas + b.lemmas) > 2:
        return None
    if b.rule is blocks.ones or (b.rule is matrices.norms and a.rule is sums.as_matrices):
        return 2
    if b.rule in (matrices.collect, matrices.transposes) or {a.rule, b.rule} <= set(_RUN_TOGETHER):
        return 5 if reasons <= 2 else 8
    return 9 if reasons <= 2 else 12


def condensed(path: Sequence[Move]) -> list[Move]:
    """Cut out detours, and run together what a lecturer would do in one line."""
    kept: list[Move] = []
    for move in path:
        again = next((k for k, earlier in enumerate((*kept, move)) if earlier.before is move.after), None)
        kept = [*kept, move] if again is None else kept[:again]
    while True:
        pairs = ((_reluctance(a, b), -forms.size(a.after), k) for k, (a, b) in enumerate(pairwise(kept)))
        choices = [choice for choice in pairs if choice[0] is not None and choice[0] < len(kept)]
        if not choices:
            return kept
        k = min(choices)[2]
        kept[k : k + 2] = [_merged(kept[k], kept[k + 1])]


class Writer:
    def __init__(self, board: Board, argument: Argument) -> None:
        self.board, self._argument = board, argument
        self._lenient, self._attempts = False, 0
        self._done: dict[Relation, Derivation] = {}

    def relent(self) -> None:
        """From now on, leave to the kernel each lemma for which no argument is found."""
        self._lenient, self._attempts = True, MOST_LEMMAS - 15
        self.board.banned.clear()

    def derivation(self, claim: Relation) -> Derivation:
        """Argue a claim that the kernel proves, in the first way that works."""
        if claim in self._done:
            return self._done[claim]
        board = self.board
        if claim in board.goals or claim in board.banned or len(board.goals) > DEEPEST or not board.proof(claim):
            raise Stuck
        self._attempts += 1
        if self._attempts > MOST_LEMMAS:
            raise Stuck
        with board.proving(claim):
            for way in self._argument(self, claim):
                for _ in range(3):
                    try:
                        self._done[claim] = Derivation(claim, tuple(way()))
                    except LemmaFailed:
                        board.rewrites.clear()
                    except Stuck:
                        break
                    else:
                        return self._done[claim]
        raise Stuck

    def lemma(self, claim: Relation) -> Derivation:
        try:
            return self.derivation(claim)
        except Stuck:
            if self._lenient and self.board.proof(claim):
                return left_to_the_kernel(claim)
            if claim in self.board.banned:
                raise Stuck from None
            self.board.banned.add(claim)
            raise LemmaFailed from None

    def line(
        self,
        relation: Relation,
        *words: str | Term | Relation,
        lemmas: Iterable[Relation] = (),
        assuming: tuple[Relation, ...] = (),
    ) -> Step:
        """A line that the kernel has checked."""
        if (proof := self.board.proof(relation, assuming)) is None:
            raise Stuck
        cited = [self.lemma(lemma) for lemma in dict.fromkeys(lemmas)]
        if words[-1:] in ((relation,), (Relation(relation.op, relation.right, relation.left),)) and len(words) == 2:
            words = (str(words[0]).removesuffix(", "),)
        return Step(
            relation,
            words,
            tuple(lemma for lemma in cited if not _is_evident(lemma)),
            assuming,
            provided=proof.conditions,
        )

    def fact(self, relation: Relation, *words: str | Term, longest: int = 2) -> list[Step]:
        """The lines for a relation if they are few, and otherwise one that cites it as a lemma."""
        lemma = self.lemma(relation) if self._lenient else self.derivation(relation)
        forwards = lemma.steps[0].relation.left is not relation.right
        return list(lemma.steps) if len(lemma.steps) <= longest and forwards else [Step(relation, words, (lemma,))]

    def chain(self, path: Sequence[Move]) -> list[Step]:
        """The lines for a path. Where it is short, a lemma that is the whole of a line is proved in place."""
        path, steps = condensed(path), list[Step]()
        for move in path:
            step = self.line(
                Relation("=", move.before, move.after), *joined(move.reasons) or ("rearrange",), lemmas=move.lemmas
            )
            inner = step.cites[0].steps if len(step.cites) == 1 and step.cites[0].claim == step.relation else ()
            whole = inner and inner[0].relation.left is move.before and inner[-1].relation.right is move.after
            steps += (
                inner if whole and len(path) + len(inner) <= 7 and all(s.relation.op == "=" for s in inner) else [step]
            )
        return steps

    def meeting(self, met: Meeting) -> list[Step]:
        """One chain from either side, if the other's moves read well backwards, and otherwise a chain from each."""
        left, right = [*met.left.moves], [*met.right.moves]
        grows = forms.size(met.middle.after) > 1.5 * forms.size(met.middle.before) and met.middle.reasons == (
            ("simplify",),
        )
        reversible = [all(move.rule in _TWO_WAY for move in side) for side in (left, right)]
        if reversible[1] and not (grows and reversible[0]):
            path = [*left, met.middle, *_reversed(right)]
        elif reversible[0]:
            path = [*right, *_reversed([*left, met.middle])]
        else:
            shortens = forms.size(met.middle.after) <= forms.size(met.middle.before) or not met.middle.reasons
            left, right = ([*left, met.middle], right) if shortens else (left, [*right, *_reversed([met.middle])])
            first, second = self.chain(left), self.chain(right)
            return [*first, *second[:-1], replace(second[-1], words=(*second[-1].words, "; the two sides agree"))]
        return self.chain(path) or [
            self.line(Relation("=", met.left.term, met.right.term), "there is nothing to simplify")
        ]


def _is_evident(lemma: Derivation) -> bool:
    """Whether a lemma only repeats a definition or an assumption."""
    return (
        len(lemma.steps) == 1
        and not lemma.steps[0].cites
        and str(lemma.steps[0].words[0]).startswith(("by assumption", "definition"))
    )


def left_to_the_kernel(claim: Relation) -> Derivation:
    return Derivation(claim, (Step(claim, ("by normalisation",), by_normalisation=True),))
