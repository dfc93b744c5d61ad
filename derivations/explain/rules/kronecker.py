"""Kronecker products and vec."""

from derivations.explain import forms
from derivations.explain.forms import UNITY, plus, split, times
from derivations.explain.rules.rule import Rewrite, because, rule, run_rule
from derivations.explain.setting import Setting
from derivations.terms import Term, build
from derivations.terms.kronecker import kron, vec
from derivations.terms.rewrite import summands, with_args


@run_rule(2, minor=True)
def mixed_products(setting: Setting, run: tuple[Term, ...]) -> Rewrite | None:
    if run[0].op == run[1].op == "kron" and run[0].args[0].shape[1] == run[1].args[0].shape[0]:
        return because(kron(*map(times, run[0].args, run[1].args)), "the mixed-product rule")
    if (run[0].op, run[1].op) == ("kron", "vec") and run[0].args[1].shape[1] == run[1].args[0].shape[0]:
        return because(vec(times(run[0].args[1], run[1].args[0], setting.flipped(run[0].args[0]))), "vec of a product")
    return None


@rule("mul", "kron", reversible=True)
def stacked(setting: Setting, term: Term) -> Rewrite | None:
    a, b = term.args[0], term.args[-1]
    if term.op == "kron" and forms.is_column(a) and forms.is_column(b):
        return because(vec(times(b, forms.transposed(a))), "both stack the multiples of ", b, " by the entries of ", a)
    if len(term.args) == 2 and term.is_scalar and forms.transposed(a).op == b.op == "vec":
        first, second = a.args[0].args[0], b.args[0]
        if first.shape == second.shape:
            return because(build.trace(times(forms.transposed(first), second)), "both add the products of like entries")
    return None


@rule("transpose", "inv", "pinv", "trace", "rank", "det", minor=True)
def factor_by_factor(setting: Setting, term: Term) -> Rewrite | None:
    if term.args[0].op != "kron":
        return None
    a, b = term.args[0].args
    if term.op in ("inv", "trace", "det") and a.shape[0] != a.shape[1]:
        return None
    left, right = (getattr(build, term.op)(factor) for factor in (a, b))
    if term.op == "det":
        left, right = build.power(left, build.size(b.shape[0])), build.power(right, build.size(a.shape[0]))
    what = {"inv": "inverse", "pinv": "pseudoinverse", "det": "determinant"}.get(term.op, term.op)
    return because(times(left, right) if term.is_scalar else kron(left, right), f"{what} of a Kronecker product")


@rule("kron", "vec", "hadamard", minor=True, reversible=True)
def linearity(setting: Setting, term: Term) -> Rewrite | None:
    if term.op == "kron" and any(arg.is_scalar for arg in term.args):
        return because(times(*term.args), "one factor is a scalar")
    if term.op == "kron" and all(arg.op == "eye" for arg in term.args):
        return because(build.eye(term.shape[0]), "a Kronecker product of identities")
    for k, arg in enumerate(term.args):
        if (arg.op == "add" and term.op != "hadamard") or split(arg).coefficient() is not UNITY:
            parts = [
                (p.coefficient(), times(*p.chain or [forms.identity(arg.shape)])) for p in map(split, summands(arg))
            ]
            pieces = (times(c, with_args(term, (*term.args[:k], a, *term.args[k + 1 :]))) for c, a in parts)
            return because(plus(*pieces), "it is linear in each factor")
    return None
