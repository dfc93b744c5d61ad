"""Eigenvalues, singular values and generalised inverses."""

from derivations.explain import forms
from derivations.explain.forms import plus, split, times, transposed
from derivations.explain.rules.rule import Rewrite, because, rule, run_rule
from derivations.explain.setting import Setting
from derivations.terms import Relation, Term, build, spectra
from derivations.terms.rewrite import summands


def _matrix_of(eigenvalue: Term) -> Term | None:
    return eigenvalue.args[0].args[0] if eigenvalue.op == "entry" and eigenvalue.args[0].op == "spectrum" else None


@rule("sum", "prod", "entry", "singular", reversible=True)
def eigenvalues(setting: Setting, term: Term) -> Rewrite | None:
    if term.op == "singular":
        root = build.sqrt(spectra.eigenvalue(spectra.gram(term.args[0], term.data), term.args[1]))
        return because(root, "definition of a singular value")
    if a := _matrix_of(term):
        shifts = [split(piece).coefficient() for piece in summands(a) if not split(piece).chain]
        rest = [piece for piece in summands(a) if split(piece).chain]
        shifted = plus(spectra.eigenvalue(plus(*rest), term.args[1]), *shifts) if shifts and rest else None
        return because(shifted, "a multiple of the identity shifts each eigenvalue") if shifted else None
    base, power = forms.as_power(times(term.args[-1]))
    if term.op == "entry" or (a := _matrix_of(base)) is None or base.args[1] is not term.args[0]:
        return None
    whole = (build.trace if term.op == "sum" else build.det)(forms.raised(a, power))
    return because(whole, "the spectral theorem")


@run_rule(4, 3)
def generalised_inverses(setting: Setting, run: tuple[Term, ...]) -> Rewrite | None:
    """AGA = A; and XGXᵀX = X if A is XᵀX."""
    for k, a in (
        (k, g.args[0]) for k, g in enumerate(run) if g.op == "ginv" or (g.op == "pinv" and g.args[0].op == "mul")
    ):
        sides = times(*run[:k]), times(*run[k + 1 :])
        if sides == (a, a):
            return because(a, "definition of a generalised inverse")
        x = a.args[-1] if a.op == "mul" and a.args == (transposed(a.args[-1]), a.args[-1]) else None
        if x and sides in ((x, a), (a, transposed(x))):
            kept = sides[sides[0] is a]
            return because(kept, Relation("=", build.mul(*run), kept), ", for any generalised inverse")
    return None
