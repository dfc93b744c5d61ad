"""Finding the one slip of a formula that a faulty function computes."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain, islice, permutations

from derivations.instances import NoValueError
from derivations.latex import ReadError, read_expression, to_latex, to_text
from derivations.latex.reading import read_sides
from derivations.terms import Term, build, subterms
from derivations.terms.rewrite import substitute
from derivations.testing.formulas import Formula
from derivations.verdicts.repair import stock_of
from derivations.verdicts.repair_edits import Slips

MAX_SLIPS = 150  # of each form of the formula
MAX_FORMS = 3
Slip = tuple[str, Term]  # its description, and the formula with it


def matching_slip(formula: Formula, matches: Callable[[Term], bool]) -> str | None:
    """Say which edit of the formula, or of a definition in it, gives something that `matches`."""
    forms = list(islice(_forms(formula.term), MAX_FORMS))
    symbols = {*formula.keywords.symbols.values(), *formula.context.symbols}
    slips = chain(*(_in_writing(formula, form) for form in forms), *map(_in_a_symbol, forms), _in_scale(formula))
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


def _in_writing(formula: Formula, form: Term) -> Iterator[Slip]:
    """The slips that `prove` repairs."""
    claim = f"0 = {to_latex(form, fitted=True)}"
    try:
        [(left, right)] = read_sides(claim, formula.model, formula.given)
        old = read_expression(claim[4:], formula.model, formula.given)[1]
    except ReadError:
        return
    for edited in islice(Slips(claim, left, right, stock_of(formula.context)).claims(True), MAX_SLIPS):
        with suppress(ReadError):
            new = read_expression(edited.removeprefix("0 = "), formula.model, formula.given)[1]
            yield _change(*_difference(new, old)), new


def _difference(new: Term, old: Term) -> tuple[Term, Term]:
    """The smallest parts in which two terms differ."""
    while new.op == old.op != "name" and len(new.args) == len(old.args):
        differing = [pair for pair in zip(new.args, old.args, strict=True) if pair[0] is not pair[1]]
        if len(set(differing)) != 1 or differing[0][0].op == "num":
            break
        new, old = differing[0]
    return new, old


def _in_a_symbol(form: Term) -> Iterator[Slip]:
    """Code that takes an argument for something else, such as a variance for a standard deviation, is wrong at every
    place where it stands."""
    two = build.num(2)
    for old in (part for part in subterms(form) if part.op in ("sym", "name", "inv") and not part.indices):
        others = [build.mul(two, old), build.div(old, two), build.neg(old)]
        if old.shape[0] == old.shape[1]:
            others += [build.power(old, two), build.sqrt(old), build.inv(old), build.transpose(old)]
        for new in old.args if old.op == "inv" else others:
            with suppress(ValueError):
                yield _instead(new, old), substitute(form, {old: new})


def _in_scale(formula: Formula) -> Iterator[Slip]:
    """A divisor that the formula hides, as when a variance has n − 1 and a covariance n."""
    sizes = []
    for text in stock_of(formula.context).sizes[:4]:
        with suppress(ReadError):
            sizes.append(read_expression(text, formula.model, formula.given)[1])
    for above, below in permutations(sizes, 2):
        factor = build.div(above, below)
        yield f"times {_shown(factor)}", build.mul(factor, formula.term)
