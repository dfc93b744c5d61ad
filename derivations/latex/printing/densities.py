"""Named laws, densities, quantiles and probabilities."""

from derivations.latex.printer import Level, Printed, Printer, prints
from derivations.terms import Term, build
from derivations.terms.conditions import comparisons
from derivations.terms.laws import STANDARD


@prints("noncentral_chi2", "noncentral_student", "noncentral_fisher")
def _noncentral(p: Printer, term: Term, fitted: bool) -> Printed:
    central = Term(term.op.removeprefix("noncentral_"), term.args[:-1])
    return Printed(p.bare(central) + p.style.fence(p.bare(term.args[-1])), Level.RAISED)


@prints("wishart")
def _wishart(p: Printer, term: Term, fitted: bool) -> Printed:
    name = p.style.script(p.style.either(r"\mathcal{W}", "W"), "_", p.dim(term.shape[0]))
    return Printed(name + p.style.fence(", ".join(map(p.bare, term.args))), Level.RAISED)


@prints("each")
def _each(p: Printer, term: Term, fitted: bool) -> Printed:
    i, law = term.args
    return Printed(p.style.ranged(p.style.fence(p.bare(law)), p.bare(i), p.dim(i.data[1])), Level.RAISED)


@prints("factorial")
def _factorial(p: Printer, term: Term, fitted: bool) -> Printed:
    return Printed(p.at(Level.LOWERED, term.args[0]) + "!", Level.RAISED)


@prints("cdf")
def _cdf(p: Printer, term: Term, fitted: bool) -> Printed:
    x, law = term.args
    if law is STANDARD:
        return Printed(p.style.either(r"\Phi", "Φ") + p.style.fence(p.bare(x)), Level.ATOM)
    return Printed("P" + p.style.fence(p.bare(law) + p.style.either(r" \le ", " ≤ ") + p.bare(x)), Level.ATOM)


@prints("quantile")
def _quantile(p: Printer, term: Term, fitted: bool) -> Printed:
    chance, law = term.args
    if law is STANDARD:
        return Printed(
            p.style.script(p.style.either(r"\Phi", "Φ"), "^", "-1") + p.style.fence(p.bare(chance)), Level.ATOM
        )
    return Printed(p.style.script(p.style.form(law.op), "_", ", ".join(map(p.bare, (*law.args, chance)))), Level.RAISED)


@prints("probability")
def _probability(p: Printer, term: Term, fitted: bool) -> Printed:
    text, last = "", None
    for op, left, right in comparisons(term.args[0]):
        text += "" if left is last else (", " if text else "") + p.bare(left)
        text, last = f"{text} {p.style.form(op)} {p.bare(right)}", right
    return Printed("P" + p.style.fence(text), Level.ATOM)


def _barred(p: Printer, before: tuple[Term, ...], after: tuple[Term, ...]) -> str:
    sides = (", ".join(p.bare(term, True) for term in side) for side in (before, after) if side)
    return p.style.fence(p.style.either(r" \mid ", " | ").join(sides))


@prints("density")
def _density(p: Printer, term: Term, fitted: bool) -> Printed:
    x, law = term.args
    if law is STANDARD:
        return Printed(p.style.either(r"\phi", "φ") + p.style.fence(p.bare(x)), Level.ATOM)
    if law.op == "each":
        return p.piece(build.prod(law.args[0], Term("density", (build.entry(x, law.args[0]), law.args[1]))), False)
    if law.op in ("chi2", "student"):
        return Printed(p.bare(law) + _barred(p, (x,), ()), Level.RAISED)
    name = p.style.either(r"\mathcal{N}", "N") if law.op == "normal" else p.bare(law).split("(")[0]
    return Printed(name.removesuffix(r"\left") + _barred(p, (x,), law.args), Level.ATOM)


@prints("implied")
def _implied(p: Printer, term: Term, fitted: bool) -> Printed:
    return Printed("p" + _barred(p, term.args[1 : 1 + term.data], term.args[1 + term.data :]), Level.ATOM)


@prints("log_density")
def _log_density(p: Printer, term: Term, fitted: bool) -> Printed:
    return p.piece(build.log(term.args[0]), fitted)


@prints("varied")
def _varied(p: Printer, term: Term, fitted: bool) -> Printed:
    return p.piece(term.args[0], fitted)


@prints("kl")
def _kl(p: Printer, term: Term, fitted: bool) -> Printed:
    laws = p.style.either(r" \,\|\, ", " ‖ ").join(map(p.bare, term.args))
    return Printed(p.style.either(r"D_{\mathrm{KL}}", "KL") + p.style.fence(laws), Level.ATOM)


@prints("integral")
def _integral(p: Printer, term: Term, fitted: bool) -> Printed:
    f, x = term.args
    space = p.style.either(r"\mathbb{R}", "ℝ")
    space = space if x.is_scalar else p.style.script(space, "^", p.dim(x.shape[0]))
    sign = p.style.script(r"\int", "_", space) if p.style.typeset else "∫"
    gap = p.style.either(r" \, ", " ")
    return Printed(f"{sign} {p.at(Level.OPEN, f)}{gap}d{p.bare(x)}", Level.OPEN)
