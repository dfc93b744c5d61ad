"""What is assumed: the meaning of a model and its givens."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from derivations.terms.term import Relation, Term


@dataclass(frozen=True, eq=False)
class Context:
    """The assumptions under which a relation is judged.

    Every named size is a whole number from 1, and every symbol is real. Equations between sizes (``p_2 = 1``) are not
    hypotheses: the reader has already put them into the shapes.
    """

    symbols: tuple[Term, ...] = ()
    """The declared `sym`, `random` and `groups` leaves, in order. Any other symbol of a claim is free."""

    laws: Mapping[Term, Term] = field(default_factory=dict)
    """The law of a `random` leaf, with parameters that make it a law, in the order of declaration.

    It is the law given all symbols before it and all that are not listed, so a symbol whose parameters are fixed is
    independent of those. Of one that is not listed nothing is known: it may depend on any other that is not listed.
    """

    hypotheses: tuple[Relation, ...] = ()
    """Relations that hold for every value of their free indices.

    One that constrains random symbols holds almost surely if the claim speaks of moments, laws or independence, and
    otherwise at the outcome in question.
    """

    written: tuple[Term, ...] = ()
    """The user's own definitions: writing them assumes that they are defined, even where the claim uses none."""

    names: tuple[Term, ...] = ()
    """Every defined `name`, in order, for folding results back into the words of the model. They assume nothing."""

    samples: tuple[tuple[Term, ...], ...] = ()
    """Tuples of `random` leaves with no law and the same number of rows. Row i of them all is draw i.

    The draws are independent and have one law. Each sample is independent of the others and of all else with no law.
    """

    sequences: tuple[Term, ...] = ()
    """The `random` leaves that stand for another random value at each n."""

    def sources(self, *terms: Term) -> list[Term]:
        """The random symbols on which the terms depend, also through laws. Each follows those in its law."""
        found: dict[Term, None] = {}
        for symbol in sorted({s for term in terms for s in term.depends}, key=lambda s: s.data):
            if symbol in self.laws and symbol not in found:
                found.update(dict.fromkeys(self.sources(self.laws[symbol])))
            found[symbol] = None
        return list(found)
