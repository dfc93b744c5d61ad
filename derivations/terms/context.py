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
    """The law of a `random` leaf: `normal`, `moments` or `bernoulli`, with fixed parameters that make it a law.

    A symbol listed here is independent of all others. Of one that is not listed nothing is known: it may depend on
    any other that is not listed.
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
