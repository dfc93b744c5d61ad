"""Closed forms and laws that nobody has named in advance. Each comes with its derivation, and so with a proof."""

from collections.abc import Iterator

from derivations.explain import forms, summaries
from derivations.explain.arguments import argued
from derivations.explain.board import Board, effort_to_read
from derivations.explain.derivation import Derivation
from derivations.explain.rules.names import meaning
from derivations.explain.search import LARGEST
from derivations.search import closed_form, law_of
from derivations.terms import ONE, Context, Relation, Term, build
from derivations.terms.rewrite import with_args
from derivations.terms.term import OPTIMA


def _candidates(board: Board, term: Term) -> Iterator[Term | None]:
    if term.op in OPTIMA:
        yield board.worked_out(term) or _tidied(board, closed_form(board.context, term))
        return
    yield (found := board.worked_out(term, patience=6))
    if found is None or forms.size(found) > 6:
        yield _tidied(board, closed_form(board.context, term))
    if found is not None and found.is_scalar and found.random:
        yield from (short for _, short in board.names_with_value(found))


def _tidied(board: Board, term: Term | None) -> Term | None:
    return term and ((forms.size(term) <= LARGEST and board.worked_out(term)) or term)


def _shortest(board: Board, term: Term) -> list[Term]:
    """Closed forms, best first: one in a model's summaries, then the shortest. Of a name one wants its meaning."""
    if term.op == "name":
        found = [meaning(term)]
    else:
        found = [form for form in dict.fromkeys(_candidates(board, term)) if form and effort_to_read(form) is not None]
        found.sort(key=lambda form: effort_to_read(form) or 0)
    best = term if term.op == "name" or not found else found[0]
    explicit = summaries.explicit_form(board, best)
    plain = explicit and "name" not in forms.ops(best) and forms.size(best) < forms.size(explicit)
    return [explicit, *found] if explicit and not plain else found


def work_out(context: Context, term: Term) -> Derivation | None:
    """Derive term = its closed form."""
    board = Board(context, Relation("=", term, term), tidying=True)
    return next(filter(None, (argued(board, Relation("=", term, form)) for form in _shortest(board, term))), None)


def find_law(context: Context, term: Term) -> Derivation | None:
    """Derive term ~ its law: normal, χ², t or F. A multiple of a χ² law comes back as term / multiple ~ χ²."""
    if term.shape[1] != ONE:
        return None
    board = Board(context, Relation("perp", term, term), tidying=True)
    if board.normal(term):
        moments = [_shortest(board, moment(term))[:1] for moment in (build.mean, build.var)]
        if all(moments):
            return argued(board, Relation("~", term, build.normal(moments[0][0], moments[1][0])))
    law = law_of(context, term)
    if law is None and term.is_scalar:
        twice = build.div(build.var(term), build.mul(build.num(2), build.mean(term)))
        if (scale := board.worked_out(twice, patience=6)) and not forms.is_zero(scale):
            law = law_of(context, term := build.div(term, scale))
    if law is None:
        return None
    return argued(board, Relation("~", term, with_args(law, [_tidied(board, arg) or arg for arg in law.args])))
