"""Finding the one slip of a formula that a faulty function computes."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain, islice, permutations

from derivations.instances import NoValueError
from derivations.latex import to_text
from derivations.repairs.confusions import confused_terms
from derivations.repairs.search import variants
from derivations.repairs.slips import Pool, model_edits, other_edits, plain_edits, throughout
from derivations.terms import Term, build, subterms
from derivations.terms.rewrite import substitute
from derivations.testing.formulas import Formula

MAX_SLIPS = 150  # from each table, for each form of the formula
MAX_FORMS = 3
Slip = tuple[str, Term]  # its description, and the formula with it


def matching_slip(formula: Formula, matches: Callable[[Term], bool]) -> str | None:
    """Say which edit of the formula, or of a definition in it, gives something that `matches`."""
    forms = list(islice(_forms(formula.term), MAX_FORMS))
    symbols = {*formula.keywords.symbols.values(), *formula.context.symbols}
    confused = confused_terms(formula.context, formula.model, formula.given)
    pools = [Pool.of((form,), formula.context.laws.values(), confused) for form in forms]
    slips = chain(*map(_in_a_part, pools), *map(_in_a_symbol, pools), _in_scale(formula.term, confused[0][:4]))
    for change, term in slips:
        with suppress(NoValueError):
            known = all(part in symbols for part in subterms(term) if part.op in ("sym", "random"))
            if known and (term.shape, term.indices) == (formula.term.shape, formula.term.indices) and matches(term):
                return change
    return None


def _instead(new: Term, old: Term) -> str:
    return f"with {_shown(new)} for {_shown(old)}"


def _change(new: Term, old: Term) -> str:
    for k, factor in enumerate(old.args if old.op == new.op == "mul" else ()):
        if old.args[:k] + old.args[k + 1 :] == new.args:
            return f"without a factor {_shown(factor)}, as {_shown(new)}"
    return _instead(new, old)


def _shown(term: Term) -> str:
    return to_text(term, fitted=True).replace("-", "−")


def _forms(term: Term) -> Iterator[Term]:
    """The term, and then with its names written out, one layer at a time."""

    def outermost(part: Term) -> list[Term]:
        return [part] if part.op == "name" else [name for arg in part.args for name in outermost(arg)]

    while True:
        if term.op != "name":
            yield term
        if not (names := outermost(term)):
            return
        try:
            term = substitute(term, {name: name.args[0] for name in names})
        except ValueError:
            return


def _in_a_part(pool: Pool) -> Iterator[Slip]:
    [form] = pool.sides
    for table in (model_edits, plain_edits, other_edits):
        for _, _, _, whole in islice(variants(form, pool, table), MAX_SLIPS):
            yield _change(*_difference(whole, form)), whole


def _difference(new: Term, old: Term) -> tuple[Term, Term]:
    """The smallest parts in which two terms differ."""
    while new.op == old.op != "name" and len(new.args) == len(old.args):
        differing = [pair for pair in zip(new.args, old.args, strict=True) if pair[0] is not pair[1]]
        if len(set(differing)) != 1 or differing[0][0].op == "num":
            break
        new, old = differing[0]
    return new, old


def _in_a_symbol(pool: Pool) -> Iterator[Slip]:
    for _, old, new, whole in variants(pool.sides[0], pool, plain_edits, throughout):
        yield _instead(new, old), whole


def _in_scale(term: Term, sizes: list[Term]) -> Iterator[Slip]:
    """A divisor that the formula hides, as when a variance has n − 1 and a covariance n."""
    for above, below in permutations(sizes, 2):
        factor = build.div(above, below)
        yield f"times {_shown(factor)}", build.mul(factor, term)
