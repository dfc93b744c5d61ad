"""The library's theorems as results that a derivation may cite."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, lru_cache, partial

from derivations.errors import InputError
from derivations.explain import Known, Step
from derivations.latex import read_context
from derivations.library.catalogue import chapters, theorems
from derivations.library.statement import Theorem
from derivations.models import find_model
from derivations.terms import Context, subterms

GENERAL = ("linear", "intercept")  # their theorems are worth trying in any model that has their names


def as_known(theorem: Theorem, model: str, given: tuple[str, ...]) -> Iterator[Known]:
    """Yield each relation of a theorem, read again under this model and these givens, if it can be."""
    reread = Theorem(theorem.claim, model, (*given, *theorem.given), theorem.title, theorem.source)
    with suppress(InputError):
        statement, declared = reread.statement, read_context(model, given).symbols
        if {symbol.data for symbol in statement.inferred} - {symbol.data for symbol in theorem.statement.inferred}:
            return
        for relation in statement.relations:
            symbols = (part for part in subterms(*relation[1:]) if part.op in ("sym", "random"))
            variables = tuple(symbol for symbol in symbols if symbol not in declared)
            whole = len(statement.relations) == 1
            lines = cache(partial(_lines, reread, whole))
            yield Known(relation, theorem.name, theorem.title, variables, lines, theorem.model == "none")


def _lines(theorem: Theorem, whole: bool) -> Sequence[Step]:
    with suppress(InputError):
        return theorem.derivation.steps if whole else ()
    return ()


@lru_cache(maxsize=32)
def _read(model: str, givens: frozenset[str], given: tuple[str, ...]) -> tuple[Known, ...]:
    def applies(theorem: Theorem) -> bool:
        own = find_model(theorem.model).givens
        return bool(own) and (
            givens.issuperset(own) or (theorem.model in GENERAL and 2 * len(givens & set(own)) > len(own))
        )

    if model == "none":
        chosen = [theorem for chapter in chapters()[:2] for theorem in chapter.theorems]
    else:
        chosen = list(filter(applies, theorems().values()))
    return tuple(known for theorem in chosen for known in as_known(theorem, model, given))


def known_in(context: Context, model: str, given: Sequence[str]) -> tuple[Known, ...]:
    """The theorems about this model, or else about matrices and random vectors, in the order of the book.

    They are read once, unless the givens change the shapes of the model.
    """
    reshaped = not set(read_context(model).symbols) <= set(context.symbols)
    return _read(model, frozenset(find_model(model).givens), tuple(given) if reshaped else ())
