"""Kronecker and entrywise products, eigenvalues, generalised inverses, smooth functions and best values."""

from derivations.latex.printer import Level, Printed, Printer, prints
from derivations.terms import Term, build
from derivations.terms.rewrite import fresh_index

_SIGNS = {"kron": (r"\otimes", "⊗"), "hadamard": (r"\odot", "⊙")}


@prints(*_SIGNS)
def _infix(p: Printer, term: Term, fitted: bool) -> Printed:
    """It binds tighter than a sum, but is bracketed wherever a sum would be, which no reader can mistake."""
    left, right = (p.at(Level.PRODUCT, arg) for arg in term.args)
    return Printed(f"{left} {p.style.either(*_SIGNS[term.op])} {right}", Level.SIGNED)


def _numbered(p: Printer, letter: str, a: Term, position: Term, last: Term | None = None) -> Printed:
    ends = {last: (r"\min", "min"), build.num(1): (r"\max", "max")} if last else {}
    low = p.style.either(*ends[position]) if position in ends else p.bare(position)
    return Printed(p.style.script(p.style.label(letter), "_", low) + p.style.fence(p.bare(a)), Level.RAISED)


@prints("entry")
def _entry(p: Printer, term: Term, fitted: bool) -> Printed:
    whole = term.args[0]
    if whole.op != "spectrum":
        return p.selection(term)
    return _numbered(p, r"\lambda", whole.args[0], term.args[1], build.size(whole.shape[0]))


@prints("spectrum")
def _spectrum(p: Printer, term: Term, fitted: bool) -> Printed:
    j = fresh_index(build.index("j", term.shape[0]), term)
    return p.piece(build.vector(j, build.entry(term, j)), fitted)


@prints("singular")
def _singular(p: Printer, term: Term, fitted: bool) -> Printed:
    return _numbered(p, r"\sigma", *term.args)


@prints("ginv")
def _ginv(p: Printer, term: Term, fitted: bool) -> Printed:
    return Printed(p.style.script(p.at(Level.LOWERED, term.args[0]), "^", "-"), Level.RAISED)


@prints("smooth")
def _smooth(p: Printer, term: Term, fitted: bool) -> Printed:
    function, a = term.args
    name = p.style.label(function.data.removesuffix("_{coefficients}"))
    return Printed(name + "'" * term.data + p.style.fence(p.bare(a)), Level.RAISED)


@prints("largest")
def _largest(p: Printer, term: Term, fitted: bool) -> Printed:
    a = term.args[0]
    i = a.args[0] if a.op == "vector" else fresh_index(build.index("j", a.shape[0]), a)
    sign = p.style.script(p.style.either(r"\max", "max"), "_", p.bare(i))
    return Printed(f"{sign} {p.at(Level.OPEN, a.args[1] if a.op == 'vector' else build.entry(a, i))}", Level.OPTIMUM)


@prints("optimum")
def _best_value(p: Printer, term: Term, fitted: bool) -> Printed:
    (f, variable), name = term.args[0].args, term.args[0].op.removeprefix("arg")
    sign = p.style.script(p.style.either("\\" + name, name), "_", p.bare(variable))
    return Printed(f"{sign} {p.at(Level.OPEN, f)}", Level.OPTIMUM)
