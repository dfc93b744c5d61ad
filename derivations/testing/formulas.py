"""A formula as something that code can be compared with: its keywords, its data and its value."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from derivations.errors import InputError
from derivations.latex import read_claim, read_expression, to_latex
from derivations.latex.errors import ReadError
from derivations.latex.model_choice import choose_model
from derivations.terms import Context, Term, subterms
from derivations.terms.build import LAWS
from derivations.terms.keywords import Array, Keywords, as_python, keyword
from derivations.terms.term import MOMENTS, OPTIMA
from derivations.testing.sensitivity import Point
from derivations.verdicts.prove import as_latex


class Formula:
    """A formula under a model and givens, in LaTeX, plain text or SymPy. Of an equation, it is the last side.

    One with a moment or an optimum stands for its closed form, where `derive` finds one.
    """

    def __init__(self, formula: Any, model: str | None = None, given: Sequence[Any] | str = ()) -> None:
        self.text, self.given = as_latex(formula, model or "linear", given)
        self.model = model = model or choose_model(self.text, self.given)
        self.context, self.term = _last_side(self.text, model, self.given)
        if self.term.op in LAWS:
            raise InputError("this is a law; a formula for a number, a vector or a matrix is wanted")
        if any(part.op in MOMENTS or part.op in OPTIMA for part in subterms(self.term)):
            from derivations.verdicts.derive import derive

            self.term = derive(to_latex(self.term), model, self.given).term or self.term
        self.keywords = Keywords(self.term)
        #: All that a function may ask for, besides sizes: the symbols, and the names of the model and the givens.
        self.offered = {keyword(t.data): t for t in (*self.context.names, *self.context.symbols) if not t.indices}
        self.offered |= self.keywords.symbols

    def at(self, **values: Any) -> Point:
        """The point at which the symbols have these very values."""
        if missing := [word for word in self.keywords.symbols if word not in values]:
            raise InputError(f"this needs the keywords {', '.join(self.keywords.symbols)}, and lacks {missing[0]}")
        return Point.of(self.context, {symbol: values[word] for word, symbol in self.keywords.symbols.items()})

    def exact(self, **values: Any) -> Any:
        """The exact value at these values, rounded to floats. With free indices, an array over them."""
        found = self.at(**values).exact(self.term)
        return np.squeeze(found) if self.term.indices else as_python(self.term, found[0])


def _last_side(text: str, model: str, given: Sequence[str]) -> tuple[Context, Term]:
    try:
        return read_expression(text, model, given)
    except ReadError as error:
        try:
            claim = read_claim(text, model, given)
        except ReadError:
            raise error from None
        if any(relation.op != "=" for relation in claim.relations):
            raise error from None
        return claim.context, claim.relations[-1].right


def arguments(point: Point, terms: dict[str, Term], sizes: Iterable[str] = ()) -> dict[str, Array | float | int]:
    """Fresh values for a call: those of the terms by their keywords, and some sizes."""
    found = {word: as_python(term, point.exact(term)[0]) for word, term in terms.items()}
    return found | {keyword(name): point.instance.sizes[name] for name in sizes}
