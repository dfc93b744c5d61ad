"""Closed forms and laws that nobody has named in advance. Each comes with its derivation, and so with a proof."""

from collections.abc import Iterator

from derivations.explain import forms, summaries
from derivations.explain.arguments import argued
from derivations.explain.board import Board, effort_to_read
from derivations.explain.derivation import Derivation
from derivations.explain.rules.names import meaning
from derivations.search import closed_form, law_of
from derivations.terms import Context, Relation, Term, build
from derivations.terms.rewrite import with_args


def _candidates(board: Board, term: Term) -> Iterator[Term | None]:
    if term.op in ("argmin", "argmax"):
        yield board.worked_out(term) or _tidied(board, closed_form(board.context, term))
        return
    found = board.worked_out(term, patience=6)
    yield found
    if board.summaries and (explicit := summaries.explicit_form(board, found or term)):
        yield from (explicit, board.worked_out(explicit))
    if found is None or forms.size(found) > 6:
        yield _tidied(board, closed_form(board.context, term))


def _tidied(board: Board, term: Term | None) -> Term | None:
    return term and (board.worked_out(term) or term)


def _shortest(board: Board, term: Term) -> list[Term]:
    """Closed forms, best first. Of a bare name one wants to know what it stands for."""
    if term.op == "name" or (term.op == "entry" and term.args[0].op == "name"):
        explicit = summaries.explicit_form(board, term) if board.summaries else None
        return [explicit] if explicit else [meaning(term) if term.op == "name" else term]
    found = [form for form in dict.fromkeys(_candidates(board, term)) if form and effort_to_read(form) is not None]
    return sorted(found, key=lambda form: effort_to_read(form) or 0)


def work_out(context: Context, term: Term) -> Derivation | None:
    """Derive term = its closed form."""
    board = Board(context, Relation("=", term, term), tidying=True)
    return next(filter(None, (argued(board, Relation("=", term, form)) for form in _shortest(board, term))), None)


def find_law(context: Context, term: Term) -> Derivation | None:
    """Derive term ~ its law: normal, χ², t or F."""
    board = Board(context, Relation("perp", term, term), tidying=True)
    if forms.is_column(term) or term.is_scalar:
        if board.normal(term):
            moments = [_shortest(board, moment(term))[:1] for moment in (build.mean, build.var)]
            if all(moments):
                return argued(board, Relation("~", term, build.normal(moments[0][0], moments[1][0])))
        if law := law_of(context, term):
            return argued(
                board, Relation("~", term, with_args(law, [board.worked_out(arg) or arg for arg in law.args]))
            )
    return None
