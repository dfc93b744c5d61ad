"""Turns moves into printed lines. The kernel checks each, and lemmas are cited or get derivations of their own."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

from derivations.explain import forms, schemas, signs
from derivations.explain.derivation import Derivation, Step
from derivations.explain.patterns import Match
from derivations.explain.rewrite_paths import Meeting, Move, backwards, condensed, joined
from derivations.explain.rewrite_search import Engine, connect
from derivations.explain.typesetting.lines import Words
from derivations.terms import Relation, Term, subterms
from derivations.terms.term import OPTIMA

Way = Callable[[], list[Step]]
"""One way in which a claim might be argued. It returns its lines, or raises `Stuck`."""

DEEPEST = 7  # lemmas within lemmas
TEDIOUS = 10  # lines of sums, beyond which matrices are used if they halve the work
MOST_LEMMAS = 45  # attempts at them, for one claim
LEMMA_TURNS = 5  # of search, that each has even if the claim has used up its own
_LABELS = {  # of a lemma that stands as a line of its own, by what it speaks of
    **dict.fromkeys(("chi2", "noncentral_chi2"), "a chi-squared law"),
    "normal": "a normal law",
    "perp": "independence",
    "mean": "its mean",
    "var": "its variance",
    "cov": "uncorrelated",
}


class Stuck(Exception):
    """This way of arguing does not work out."""


class LemmaFailed(Stuck):
    """It might work out without the lemma, which is now banned."""


def suits_sums(*terms: Term) -> bool:
    """Whether a first course would argue with sums: they print only scalars, and rest on no general matrix."""
    matrices = (part for part in subterms(*terms) if part.op in ("sym", "random") and all(d.parts for d in part.shape))
    graduate = any(not forms.ops(term).isdisjoint(forms.PENDING - {*forms.MOMENTS, "grad", *OPTIMA}) for term in terms)
    return all(map(forms.in_scalars, terms)) and not graduate and next(matrices, None) is None


class Writer:
    def __init__(self, setting: Engine, ways: Callable[[Writer, Relation], Iterator[Way]], matrices: bool) -> None:
        """With `matrices`, the reader has asked for them."""
        self.setting, self._ways, self._matrices = setting, ways, matrices
        self.lenient, self._attempts = False, 0
        self.premises: set[Relation] = set()  # those that plans have asked for
        self._done: dict[Relation, Derivation] = {}

    def relent(self) -> None:
        """From now on, leave to the kernel each lemma for which no argument is found."""
        self.lenient, self._attempts = True, MOST_LEMMAS - 15
        self.setting.banned.clear()

    def derivation(self, claim: Relation) -> Derivation:
        """Cite a claim, or argue it in the first way that works."""
        if claim in self._done:
            return self._done[claim]
        setting = self.setting
        if claim in setting.goals or claim in setting.banned or len(setting.goals) > DEEPEST:
            raise Stuck
        if not (claim.op == "=" and setting.agree(*claim[1:])) and not setting.proof(claim):
            raise Stuck
        if setting.goals and (known := setting.citations.stating(claim)):
            return Derivation(claim, (self.line(claim, cites=(known.citation,)),))
        self._attempts += 1
        if self._attempts > MOST_LEMMAS:
            raise Stuck
        setting.turns = max(setting.turns, LEMMA_TURNS)
        sides = claim[1:] if claim.op != "~" else (claim.left, *claim.right.args)
        found: list[Derivation] = []
        with setting.proving(claim):
            for in_sums in (True, False) if not self._matrices and suits_sums(*sides) else (False,):
                with setting.speaking(in_sums):
                    if steps := next(filter(None, map(self._attempt, self._ways(self, claim))), None):
                        found.append(Derivation(claim, tuple(steps)))
                if found and len(found[0].steps) <= TEDIOUS:
                    break
        if not found:
            raise Stuck
        shorter = 2 * len(list(found[-1].all_steps())) < len(found[0].steps)
        return self._done.setdefault(claim, found[-1 if shorter else 0])

    def _attempt(self, way: Way) -> list[Step] | None:
        for _ in range(3):
            try:
                return way()
            except LemmaFailed:
                self.setting.rewrites.clear()
            except Stuck:
                break
        return None

    def lemma(self, claim: Relation) -> Derivation:
        try:
            return self.derivation(claim)
        except Stuck:
            goal = self.setting.goals[0]
            is_no_easier = claim.op == goal.op == "=" and claim.right is goal.right
            if self.lenient and not is_no_easier and self.setting.proof(claim):
                return left_to_the_kernel(claim)
            if claim in self.setting.banned:
                raise Stuck from None
            self.setting.banned.add(claim)
            raise LemmaFailed from None

    def line(
        self,
        relation: Relation,
        *words: str | Term | Relation,
        lemmas: Iterable[Relation] = (),
        assuming: tuple[Relation, ...] = (),
        cites: tuple[Derivation, ...] = (),
    ) -> Step:
        """A line that the kernel has checked. A lemma of one line needs no proof of its own: its reason serves."""
        if (proof := self.setting.proof(relation, assuming)) is None:
            raise Stuck
        for lemma in map(self.lemma, dict.fromkeys(lemmas)):
            cites += lemma.steps[0].cites if len(lemma.steps) == 1 and not lemma.by_normalisation else (lemma,)
        if words[-1:] in ((relation,), (Relation(relation.op, relation.right, relation.left),)):
            words = (str(words[0]).removesuffix(", "),) if len(words) == 2 else words[:-1] if cites else words
        return Step(relation, words, tuple(dict.fromkeys(cites)), assuming, provided=proof.conditions)

    def fact(self, relation: Relation, longest: int) -> list[Step]:
        """The lines for a relation if they are few, and otherwise one that cites it as a lemma."""
        lemma = self.lemma(relation) if self.lenient else self.derivation(relation)
        if len(lemma.steps) <= longest and lemma.steps[0].relation.left is not relation.right:
            return list(lemma.steps)
        label = _LABELS.get({"~": relation.right.op, "=": relation.left.op}.get(relation.op, relation.op))
        label = "idempotent" if relation.left.args == (relation.right,) * 2 else label
        return [Step(relation, (label,) if label else (), (lemma,))]

    def hence(self, claim: Relation, premises: Sequence[Relation], *words: str | Term | Relation) -> list[Step]:
        """Show each premise that is not evident, and state the claim. The more they are, the less room each has."""
        same = self.setting.same
        shown = [p for p in dict.fromkeys(premises) if p.op != "=" or same(p.left) != same(p.right)]
        room = 1 if shown[2:] and any(p.op == "~" for p in shown) else 12 // max(len(shown), 1)
        steps = [step for premise in shown for step in self.fact(premise, room)]
        argued = (step for step in steps if not step.by_normalisation and not signs.ordered(step.relation))
        if any(step.by_normalisation for step in steps) and not any(argued):  # nothing but a sign has been explained
            raise Stuck
        return [*steps, self.line(claim, *words)]

    def plans(self, claim: Relation, table: schemas.Table) -> Iterator[Way]:
        """Yield a way for each entry of a table that concludes the claim."""
        sides = signs.ordered(claim)
        for schema in table(forms.ops(claim.left) | forms.ops(claim.right) | {"add"}):
            if sides:
                found = signs.matching(self.setting, schema, forms.difference(*sides), claim.op in signs.STRICT)
            else:
                found = (m for start in schema.conclusion.of(Match(self.setting), claim) for m in schema.cases(start))
            for match in islice(found, 1 + any(side.args for side in schema.conclusion[2:])):
                self.premises.update(match.premises)
                yield partial(self.hence, claim, match.premises, *schema.words(match))

    def chain(self, path: Sequence[Move]) -> list[Step]:
        """The lines for a path. Where it is short, a lemma that is the whole of a line is proved in place."""
        path, steps = condensed(path), list[Step]()
        self.setting.prove_together([Relation("=", move.before, move.after) for move in path])
        for move in path:
            words = joined(self._beside_citations(move)) or ("rearrange",) * (not move.lemmas)
            step = self.line(Relation("=", move.before, move.after), *words, lemmas=move.lemmas)
            inner = step.cites[0].steps if len(step.cites) == 1 and step.cites[0].claim == step.relation else ()
            whole = inner and inner[0].relation.left is move.before and inner[-1].relation.right is move.after
            steps += (
                inner if whole and len(path) + len(inner) <= 7 and all(s.relation.op == "=" for s in inner) else [step]
            )
        return steps

    def _beside_citations(self, move: Move) -> list[Words]:
        """One theorem is stated, last so that its name follows. Of several, the names alone are enough."""
        theorems = {known.relation for known in self.setting.citations.results if known.written}
        cited = [(lemma,) for lemma in dict.fromkeys(move.lemmas) if lemma in theorems]
        stated = [words for words in move.reasons if words in cited] if len(cited) == 1 else []
        return [*(words for words in move.reasons if words not in cited), *stated]

    def rewritten(self, left: Term, right: Term, budget: int) -> list[Step]:
        """One chain from either side, if the other's moves read well backwards, and otherwise a chain from each."""
        if (met := connect(self.setting, left, right, budget)) is None:
            raise Stuck
        return self._meeting(met)

    def _meeting(self, met: Meeting) -> list[Step]:
        left, right = [*met.left.moves], [*met.right.moves]
        grows = forms.size(met.middle.after) > 1.5 * forms.size(met.middle.before) and met.middle.reasons == (
            ("simplify",),
        )
        reversible = [all(move.rule and move.rule.reversible for move in side) for side in (left, right)]
        if reversible[1] and not (grows and reversible[0]):
            path = [*left, met.middle, *backwards(right)]
        elif reversible[0]:
            path = [*right, *backwards([*left, met.middle])]
        else:
            shortens = forms.size(met.middle.after) <= forms.size(met.middle.before) or not met.middle.reasons
            left, right = ([*left, met.middle], right) if shortens else (left, [*right, *backwards([met.middle])])
            first, second = self.chain(left), self.chain(right)
            return [
                *first,
                *second[:-1],
                replace(second[-1], words=joined([second[-1].words, ("the two sides agree",)])),
            ]
        return self.chain(path) or [
            self.line(Relation("=", met.left.term, met.right.term), "there is nothing to simplify")
        ]


def left_to_the_kernel(claim: Relation) -> Derivation:
    return Derivation(claim, (Step(claim, ("by normalisation",), by_normalisation=True),))
