"""Expressions with symbolic shapes, relations between them, and contexts of assumptions."""

from derivations.terms.build import ShapeError
from derivations.terms.context import Context
from derivations.terms.dims import ONE, SCALAR, Dim, Shape
from derivations.terms.term import Relation, Term, mentions, subterms

__all__ = ["ONE", "SCALAR", "Context", "Dim", "Relation", "Shape", "ShapeError", "Term", "mentions", "subterms"]
