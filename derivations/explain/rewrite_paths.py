"""Paths of rewrites: what each costs a reader, what joins two of them, and which steps share a line."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from derivations.explain import forms
from derivations.explain.rules import blocks, brackets, matrices, sums
from derivations.explain.rules.rule import Rewrite, Rule
from derivations.explain.setting import Setting
from derivations.explain.typesetting.lines import Words, listed
from derivations.terms import Relation, Term, build
from derivations.terms.rewrite import summands

BRIDGE = 75  # the most that may be read, on both sides together, in one line of plain algebra
ALGEBRA = Rule(reversible=True)
_OPPOSITES = {
    "expand": "factor",
    "factor": "expand",
    "collect terms": "split the terms",
    "write the sum with matrices": "write it as a sum",
    "write out the squared length": "a squared length",
    "sum term by term": "combine the sums",
}


class Move(NamedTuple):
    before: Term
    after: Term
    reasons: tuple[Words, ...]
    lemmas: tuple[Relation, ...] = ()
    rule: Rule | None = None
    cost: float = 1.0


class RewritePath(NamedTuple):
    term: Term
    moves: tuple[Move, ...] = ()
    cost: float = 0.0

    def then(self, setting: Setting, rewrite: Rewrite, rule: Rule, cost: float) -> RewritePath:
        """A lemma that must be proved costs the reader more than a theorem that is known."""
        unproved = (lemma for lemma in rewrite.lemmas if lemma not in setting.citations.relations)
        effort = (
            cost
            + 2 * forms.is_tangled(rewrite.term)
            + sum(min(0.2 + 0.25 * forms.size(lemma.left), 1.6) for lemma in unproved)
        )
        move = Move(self.term, *rewrite, rule, cost)
        return RewritePath(move.after, (*self.moves, move), self.cost + effort + forms.size(move.after) / 30)


class Meeting(NamedTuple):
    """Moves from the left, the algebra that joins their end to that of the moves from the right, and those."""

    left: RewritePath
    middle: Move
    right: RewritePath

    @property
    def cost(self) -> float:
        return self.left.cost + self.middle.cost + self.right.cost + 0.15 * len(self.right.moves)


def bridge(setting: Setting, a: Term, b: Term, longest: float = BRIDGE) -> Move | None:
    """The line between two terms that algebra makes equal, or None if that is too much for one line."""
    if setting.same(a) == setting.same(b):
        if len(summands(a)) == len(summands(b)) and abs(forms.size(a) - forms.size(b)) < 3:
            return Move(a, b, (), cost=0)
        return Move(a, b, (("simplify",),), rule=ALGEBRA, cost=0.8)
    total = forms.size(a) + forms.size(b) + BRIDGE * (forms.is_tangled(a) or forms.is_tangled(b)) * 0.8
    why = _algebra(setting, a, b) if total <= longest else None
    if why is None or (why == "take the entries" and total > longest / 2):
        return None
    return Move(a, b, ((why,),), rule=ALGEBRA, cost=0.8 + (total / 30) ** 2 + (why == "rearrange the sum"))


def _algebra(setting: Setting, a: Term, b: Term) -> str:
    changed = {setting.same(sub): sub for sub in forms.visible(a)}
    for sub in forms.visible(b):
        changed[setting.same(sub)] = build.num(0) if setting.same(sub) in map(setting.same, forms.visible(a)) else sub
    ops = {sub.op for sub in changed.values()}
    for op, words in (
        ("trace", "the trace is linear and cyclic"),
        ("log", "rules of logarithms"),
        ("block", "simplify each entry"),
        ("sum", "rearrange the sum"),
    ):
        if op in ops:
            return words
    if any(
        sub.op in ("entry", "row", "column") and sub.args[0].op in ("mul", "add", "transpose")
        for sub in changed.values()
    ):
        return "take the entries"
    if a.is_scalar and ops & {"div", "sqrt"}:
        return "simplify"
    first, second = (any(sub.op == "add" for piece in summands(t) for sub in forms.visible(piece)) for t in (a, b))
    if first != second and (len(summands(b)) > len(summands(a))) == first:
        return "expand" if first else "factor"
    return "expand and collect" if first or second else "simplify"


def joined(reasons: Iterable[Words]) -> Words:
    """One phrase for several reasons, with the definitions named together."""
    parts = (groupby(words, lambda word: word == "; ") for words in reasons)
    reasons = list(dict.fromkeys(tuple(part) for groups in parts for gap, part in groups if not gap))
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
    tidying = tidying or (b.rule is brackets.collect and bool(a.lemmas))
    return Move(a.before, b.after, a.reasons + b.reasons * (not tidying), a.lemmas + b.lemmas, rule)


def backwards(path: Sequence[Move]) -> list[Move]:
    def opposite(words: Words) -> Words:
        return (_OPPOSITES.get(words[0], words[0]), *words[1:]) if words and isinstance(words[0], str) else words

    return [m._replace(before=m.after, after=m.before, reasons=tuple(map(opposite, m.reasons))) for m in reversed(path)]


def _is_definition(move: Move) -> bool:
    return bool(move.reasons) and all(words[:1] == ("definition of ",) for words in move.reasons)


def _is_minor(move: Move) -> bool:
    return move.rule is not None and move.rule.minor


def _reluctance(a: Move, b: Move) -> int | None:
    """How long a chain must be before a lecturer would do these two moves in one line, if ever."""
    reasons = len({*a.reasons, *b.reasons})
    if not (a.reasons and b.reasons) or (
        b.rule is matrices.transposes and not b.lemmas and a.reasons == (("expand",),)
    ):
        return 0
    if _is_definition(a) and _is_definition(b):
        return 4 if reasons <= 4 else None
    if a.rule is b.rule and (_is_minor(a) or a.reasons == b.reasons):
        return 0 if reasons <= 3 and len({*a.lemmas, *b.lemmas}) <= 2 else None
    if a.rule is matrices.cancel and b.rule is brackets.collect:
        return 4
    if reasons > 3 or len({*a.lemmas, *b.lemmas}) > 2:
        return None
    if b.rule is brackets.collect and reasons <= 2 and forms.size(a.after) < 12:
        return 2
    if b.rule is blocks.ones or (b.rule is matrices.norms and a.rule is sums.as_matrices):
        return 2
    if b.rule in (brackets.collect, matrices.transposes) or (_is_minor(a) and _is_minor(b)):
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
