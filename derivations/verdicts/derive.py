"""`derive`: from the text of an expression to its closed form, or to its law."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from derivations.errors import InputError
from derivations.explain import Derivation, Step
from derivations.explain.closed_forms import find_law, find_limit, work_out
from derivations.latex import Claim, ReadError, to_latex, to_text
from derivations.latex.alternatives import Alternative
from derivations.latex.model_choice import choose_model
from derivations.latex.reading import question, read_subject
from derivations.terms import Relation, Term, build
from derivations.terms.build import LAWS
from derivations.terms.limits import GROWING, plim
from derivations.verdicts.derivation_options import DerivationOptions
from derivations.verdicts.judgement import judge
from derivations.verdicts.misleading import misleading
from derivations.verdicts.prove import as_latex
from derivations.verdicts.result import with_conditions

_QUESTION = re.compile(r"(?:(?P<law>\\sim|~|∼)|=|\\xrightarrow\s*\{\s*(?P<mode>[pd])\s*\})(?:\s|\\[,;: ])*\{?\?\}?\s*$")


@dataclass(frozen=True, repr=False)
class Derived:
    """A closed form or a law, with its derivation. If none was found, `result` is None and `message` says why."""

    subject: Term
    message: str
    derivation: Derivation | None = None
    provided: tuple[Relation, ...] = ()

    @property
    def verdict(self) -> str:
        return "proved" if self.derivation else "undecided"

    @property
    def term(self) -> Term | None:
        return self.derivation.claim.right if self.derivation else None

    @property
    def result(self) -> str | None:
        """The closed form alone, in LaTeX that `prove` reads under the same model and givens."""
        if self.derivation is None:
            return None
        _, left, right = self.derivation.claim
        return to_latex(
            build.mul(left.args[1], right) if left is not self.subject and left.op == "div" else right, fitted=True
        )

    @property
    def steps(self) -> list[Step]:
        return list(self.derivation.steps) if self.derivation else []

    @property
    def conditions(self) -> list[str]:
        return [to_latex(condition) for condition in self.provided]

    @property
    def _closed_form(self) -> Term:
        if self.term is None:
            raise InputError(f"there is no closed form to convert: {self.message}")
        return self.term

    def _converted(self, convert: Callable[[Term], Any]) -> Any:
        term = self._closed_form
        return tuple(map(convert, term.args)) if term.op in LAWS else convert(term)

    @cached_property
    def expr(self) -> Any:
        """The closed form in plain SymPy, where scalars such as x̄ keep their names. Of a law, its parameters."""
        from derivations.terms.symbolic import to_sympy

        return self._converted(lambda term: to_sympy(term, keep_names=True))

    @cached_property
    def unfolded(self) -> Any:
        """As `expr`, with every name written out."""
        from derivations.terms.symbolic import to_sympy

        return self._converted(to_sympy)

    def explicit(self, **sizes: int) -> Any:
        """The closed form at these sizes, as a SymPy matrix in the entries of its symbols."""
        from derivations.terms.explicit import explicit

        return self._converted(lambda term: explicit(term, sizes))

    @cached_property
    def function(self) -> Callable[..., Any]:
        """The closed form as a NumPy function of its symbols, by keyword. Sizes are read from the arrays."""
        from derivations.terms.arrays import as_function

        return as_function(self._closed_form)

    def to_json(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            "message": self.message,
            "expression": to_latex(self.subject),
            "result": self.result,
            "conditions": self.conditions,
            "steps": [step.to_json() for step in self.steps],
        }

    def to_text(self, width: int = 100) -> str:
        if self.derivation is None:
            return f"undecided: {self.message}\n  read as: {to_text(self.subject)}"
        provided = f"\n  provided {', '.join(map(to_text, self.provided))}" if self.provided else ""
        return f"{to_text(self.derivation.claim)}{provided}\n\n{self.derivation.to_text(width)}"

    def to_latex(self) -> str:
        return with_conditions(self.derivation.to_latex(), self.conditions) if self.derivation else f"% {self.message}"

    def to_beamer(self) -> str:
        return self.derivation.to_beamer(self.conditions) if self.derivation else f"% {self.message}"

    def to_markdown(self) -> str:
        if self.derivation is None:
            return f"**undecided**: {self.message}"
        return with_conditions(self.derivation.to_markdown(), self.conditions)

    def __bool__(self) -> bool:
        return self.derivation is not None

    def __repr__(self) -> str:
        return self.to_text()

    def _repr_markdown_(self) -> str:
        return self.to_markdown()


def _as_meant(text: str, model: str, given: Sequence[str], named: bool) -> Claim:
    """An expression is refused where `prove` would withhold a proof about it."""
    reading = read_subject(text, model, given)
    if reading.strain:
        raise ReadError(f"this is read only if {reading.strain}", text, 0, len(text))
    for why in misleading(question(text, model, given), reading, named):
        raise ReadError(why, text, 0, len(text))
    if Alternative.VECTORS in reading.alternatives and not reading.sides[0].is_scalar:
        raise ReadError(f"this has another meaning if {Alternative.VECTORS.value}", text, 0, len(text))
    return reading


def derive(
    expression: Any,
    model: str | None = None,
    given: Sequence[Any] | str = (),
    *,
    level: str | None = "course",
    known: Sequence[Any] | Any = (),
    matrices: bool = False,
) -> Derived:
    r"""Find the closed form of an expression, in LaTeX or SymPy.

    End it with ``\sim ?`` to ask for its law, or with ``\xrightarrow{p} ?`` or ``\xrightarrow{d} ?`` for its limit.

    >>> derive(r"\operatorname{Cov}(\hat\beta, \hat e)").result
    '0'
    """
    audience = DerivationOptions.of(level, known, matrices)
    text, given = as_latex(expression, model or "linear", given)
    asks = _QUESTION.search(text)
    text = text[: asks.start()] if asks else text
    model, named = model or choose_model(text, given), bool(model)
    reading = _as_meant(text, model, given, named)
    context, subject = reading.context, reading.sides[0]
    if subject.op in LAWS:
        raise InputError(r"this is a law already; to find the law of a statistic, write it and then \sim ?")
    mode = asks and ("law" if asks["law"] else asks["mode"])
    if mode in ("p", "d") and any(GROWING in size.names for size in subject.shape):
        raise InputError("a limit needs a shape that does not grow with n")
    subject = plim(subject) if mode == "p" else subject
    find, wanted = {"law": (find_law, "named law"), "d": (find_limit, "limit in law")}.get(
        mode or "", (work_out, "closed form")
    )
    derivation = find(context, subject, audience.reader(context, model, given))
    if derivation is None:
        return Derived(subject, f"no {wanted} was found")
    judgement = judge(context, derivation.claim)
    if judgement.verdict != "proved":
        return Derived(subject, judgement.message)
    return Derived(subject, judgement.message, derivation, judgement.conditions)
