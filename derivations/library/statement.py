"""A theorem: a claim, why it matters, and a derivation. Nothing is read or checked until it is asked for."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import filterfalse, islice
from typing import TYPE_CHECKING, Any, NamedTuple

from derivations.errors import InputError
from derivations.explain.derivation import Derivation, Step
from derivations.latex import Claim, ReadError, read_claim, read_expression, to_latex, to_text
from derivations.library.calc import Calc, Citable, Reason
from derivations.terms import Relation, Term

if TYPE_CHECKING:
    from derivations.instances import Counterexample
    from derivations.verdicts import Judgement

WEAKEST_FIRST = ("refuted", "undecided", "tested", "proved")


class TheoremError(InputError):
    """A theorem cannot be read, or its derivation is at fault."""


class Failure(NamedTuple):
    """How a claim fails without one of its assumptions; or, if `without` is None, as it stands."""

    without: str | None
    model: str
    given: tuple[str, ...]
    relation: Relation
    counterexample: Counterexample


@dataclass(frozen=True, eq=False, repr=False)
class Theorem:
    """Made by the decorator `theorem`."""

    claim: str
    model: str
    given: tuple[str, ...]
    title: str
    source: Callable[[Calc], None]

    @property
    def name(self) -> str:
        return self.source.__name__

    @property
    def sentence(self) -> str:
        """Why it matters, with formulas between dollars."""
        return " ".join((inspect.getdoc(self.source) or "").split())

    # ---- Reading

    @contextmanager
    def _named_errors(self) -> Iterator[None]:
        try:
            yield
        except TheoremError:
            raise
        except InputError as error:
            raise TheoremError(f"in the theorem {self.name}: {error}") from error

    @cached_property
    def statement(self) -> Claim:
        """The claim, as it was read."""
        with self._named_errors():
            return read_claim(self.claim, self.model, self.given)

    @cached_property
    def _calc(self) -> Calc:
        (start, end), _ = self.statement.spans[0]
        calc = Calc(self.claim, self.claim[start:end])
        with self._named_errors():
            self.source(calc)
        return calc

    @cached_property
    def cites(self) -> tuple[Theorem, ...]:
        """The theorems that its reasons name."""
        parts = (part for chain in self._calc.chains for reason in chain.reasons for part in _parts(reason))
        return tuple(dict.fromkeys(part for part in parts if isinstance(part, Theorem)))

    @cached_property
    def derivation(self) -> Derivation:
        """The lines as written. It is `verdict` that checks them."""
        steps: list[Step] = []
        with self._named_errors():
            for pieces, reasons in self._calc.chains:
                chain = read_claim(" ".join(pieces), self.model, self.given)
                if strangers := set(chain.inferred) - set(self.statement.inferred):
                    raise InputError(f"{', '.join(sorted(map(to_text, strangers)))} is in no given, nor in the claim")
                repeated = reasons[:1] * (len(chain.relations) - len(reasons))  # one line may hold a chain
                steps += map(self._step, chain.relations, repeated + reasons)
            for relation in self.statement.relations:
                if len(self.statement.relations) == 1 and not _reaches(steps, relation):
                    raise InputError("the derivation does not end at the claim; finish the chain, or call calc.hence")
        return Derivation(self.statement.relations[0], tuple(steps))

    def _step(self, relation: Relation, reason: Reason) -> Step:
        phrase = "; ".join(part for part in _parts(reason) if isinstance(part, str))
        pieces = re.split(r"\$(.+?)\$", phrase)
        words = tuple(self._formula(piece) if k % 2 else piece for k, piece in enumerate(pieces) if piece)
        cited = (part for part in _parts(reason) if isinstance(part, Theorem))
        return Step(
            relation, words, tuple(Derivation(t.statement.relations[0], name=t.name, title=t.title) for t in cited)
        )

    def _formula(self, latex: str) -> Term | Relation:
        try:
            return read_expression(latex, self.model, self.given)[1]
        except ReadError:
            return read_claim(latex, self.model, self.given).relations[0]

    # ---- Checking

    @cached_property
    def judgements(self) -> tuple[Judgement, ...]:
        """The verdicts on the claim and then on each line. A false line of a claim that stands is an error."""
        from derivations.verdicts import judge

        claimed, lines = self.statement.relations, [step.relation for step in self.derivation.steps]
        found = {relation: judge(self.statement.context, relation) for relation in dict.fromkeys((*claimed, *lines))}
        if not any(found[relation].counterexample for relation in claimed):
            for number, relation in enumerate(lines, 1):
                if example := found[relation].counterexample:
                    heading = f"in the theorem {self.name}: line {number} is false: {to_text(relation)}"
                    raise TheoremError("\n  ".join([heading, *example.lines()]))
        return tuple(found.values())

    @cached_property
    def verdict(self) -> str:
        """The weakest verdict on the claim and its lines: "proved" means that the kernel has checked them all."""
        return min((judgement.verdict for judgement in self.judgements), key=WEAKEST_FIRST.index)

    @cached_property
    def conditions(self) -> tuple[Relation, ...]:
        """What must hold for the claim to be defined, where the givens are not known to provide it."""
        from derivations.search import find_proof

        def provided(condition: Relation) -> bool:
            context = replace(self.statement.context, written=())  # a definition would assume what is in question
            proof = None if condition.left.random else find_proof(context, condition)
            return proof is not None and not proof.conditions

        claimed = (j for j in self.judgements if j.relation in self.statement.relations)
        return tuple(filterfalse(provided, dict.fromkeys(c for judgement in claimed for c in judgement.conditions)))

    @cached_property
    def failures(self) -> tuple[Failure, ...]:
        """A counterexample for each assumption that the derivation says it needs, and for a false claim."""
        from derivations.instances import examine

        false = ((j.relation, j.counterexample) for j in self.judgements if j.counterexample)
        failures = [Failure(None, self.model, self.given, *found) for found in islice(false, 1)]
        with self._named_errors():
            for what, model, given in self._calc.needed:
                setting = (model or self.model, self.given if given is None else given)
                weaker = read_claim(self.claim, *setting)
                tries = ((part, examine(weaker.context, part, "thorough").counterexample) for part in weaker.relations)
                found = next(((part, example) for part, example in tries if example), None)
                if found is None:
                    raise InputError(f"it is said to need {what}, but no counterexample was found without that")
                failures.append(Failure(what, *setting, *found))
        return tuple(failures)

    # ---- Showing

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "title": self.title,
            "model": self.model,
            "given": list(self.given),
            "claim": self.claim,
            "verdict": self.verdict,
            "conditions": [to_latex(condition) for condition in self.conditions],
            "sentence": self.sentence,
            "steps": [step.to_json() for step in self.derivation.steps],
            "needs": [
                {"without": what, "model": model, "given": list(given), "counterexample": example.to_json()}
                for what, model, given, _, example in self.failures
            ],
        }

    def __repr__(self) -> str:
        return f"<Theorem {self.name}>"

    def __str__(self) -> str:
        from derivations.library.writers import text

        return text.theorem(self)

    def _repr_markdown_(self) -> str:
        from derivations.library.writers import markdown

        return markdown.theorem(self)


def theorem(
    claim: str, *, model: str = "linear", given: Sequence[str] = (), title: str | None = None
) -> Callable[[Callable[[Calc], None]], Theorem]:
    """Make a theorem of a function that writes its derivation on a `Calc`; its docstring says why it matters."""
    givens = (given,) if isinstance(given, str) else tuple(given)

    def make(source: Callable[[Calc], None]) -> Theorem:
        return Theorem(claim, model, givens, title or source.__name__.replace("_", " ").capitalize(), source)

    return make


def _parts(reason: Reason) -> tuple[str | Citable, ...]:
    return reason if isinstance(reason, tuple) else (reason,)


def _reaches(steps: Sequence[Step], claim: Relation) -> bool:
    """Whether the last lines are a chain from the claim's left side to its right."""
    end = claim.right
    for step in reversed(steps):
        if step.relation.right is not end:
            break
        end = step.relation.left
        if end is claim.left:
            return True
    return False
