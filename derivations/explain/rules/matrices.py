"""Transposes, inverses, powers, traces and determinants."""

from fractions import Fraction

from derivations.explain import forms
from derivations.explain.forms import UNITY, as_power, plus, raised, split, times, transposed
from derivations.explain.rules import brackets, results
from derivations.explain.rules.rule import Rewrite, because, rule, run_rule
from derivations.explain.setting import Setting
from derivations.terms import Relation, Term, build
from derivations.terms.rewrite import summands, unfolded


@rule("transpose", minor=True)
def transposes(setting: Setting, term: Term) -> Rewrite | None:
    inner = term.args[0]
    if inner.op == "name" and not inner.is_scalar and setting.symmetric(inner):
        lemma = Relation("=", term, inner)
        return because(inner, lemma, lemmas=[lemma]) if setting.may_cite(lemma) else None
    if setting.plainly_symmetric(inner) and not inner.is_scalar and inner.op != "mul":
        return because(inner, inner, " is symmetric") if forms.size(inner) < 9 else because(inner, "by symmetry")
    if "pinv" in (part.op for part in split(inner).chain[:1] + split(inner).chain[-1:]) and setting.plainly_symmetric(
        inner
    ):
        return because(inner, inner, " is symmetric")
    if inner.op in ("mul", "neg", "div", "inv", "transpose", "add") or inner.is_scalar:
        what = {"inv": "an inverse", "add": "a sum", "transpose": "a transpose"}.get(inner.op, "a product")
        kept = [f for f in split(inner).chain if f is not inner and f.op == "inv" and setting.plainly_symmetric(f)]
        also = ("; ", kept[0], " is symmetric") if kept and forms.size(kept[0]) < 9 else ()
        return because(setting.flipped(inner), "transpose of " + ("a scalar" if inner.is_scalar else what), *also)
    return None


@run_rule(2, 3, 4, 5, 6, minor=True)
def cancel(setting: Setting, run: tuple[Term, ...]) -> Rewrite | None:
    """An inverse, or a root, beside the product that it is a power of."""
    for end, others in ((run[0], run[1:]), (run[-1], run[:-1])):
        base, count = as_power(end)
        if count == 1:
            continue
        other, more = as_power(others[0]) if len(others) == 1 else (build.mul(*others), Fraction(1))
        if other.shape != base.shape or (count * more > 0 and count.denominator == more.denominator == 1):
            continue
        if setting.same(other) == setting.same(base):
            whole = count.denominator == more.denominator == 1
            return because(raised(base, count + more), "cancel the inverse" if whole else "add the exponents")
    return None


@rule("inv")
def inverses(setting: Setting, term: Term) -> Rewrite | None:
    if term.is_scalar:
        return None
    inner, product = term.args[0], split(term.args[0])
    if inner.op in ("inv", "eye"):
        return because(
            inner.args[0] if inner.args else inner, "inverse of " + ("an inverse" if inner.args else "the identity")
        )
    if inner.op == "add" and all(not split(piece).chain for piece in summands(inner)):
        return because(
            forms.over(build.eye(term.shape[0]), plus(*(split(p).coefficient() for p in summands(inner)))),
            "inverse of a multiple of the identity",
        )
    if product.coefficient() is not UNITY:
        rest = build.inv(build.mul(*product.chain)) if product.chain else build.eye(term.shape[0])
        return because(forms.over(rest, product.coefficient()), "take the scalar out of the inverse")
    return None


@rule("inv")
def inverse_of_product(setting: Setting, term: Term) -> Rewrite | None:
    """Reverse a product of square matrices, with each run that is square counted as one of them."""
    if term.is_scalar:
        return None
    squares, run = list[Term](), list[Term]()
    for factor in split(term.args[0]).chain:
        run.append(factor)
        if factor.shape[1] == term.shape[0]:
            squares, run = [*squares, build.mul(*run)], []
    if len(squares) < 2 or split(term.args[0]).coefficient() is not UNITY:
        return None
    return because(times(*map(build.inv, reversed(squares))), "inverse of a product")


@rule("pinv")
def pseudoinverses(setting: Setting, term: Term) -> Rewrite | None:
    if setting.full_column_rank(a := term.args[0]):
        return because(times(build.inv(times(transposed(a), a)), transposed(a)), a, " has full column rank")
    return None


@run_rule(3)
def penrose(setting: Setting, run: tuple[Term, ...]) -> Rewrite | None:
    for plus_sign in (factor for factor in run if factor.op == "pinv"):
        a = plus_sign.args[0]
        at = transposed(a)
        if run in ((a, plus_sign, a), (plus_sign, a, plus_sign)):
            return because(run[0], "Penrose condition ", Relation("=", build.mul(*run), run[0]))
        if run in ((at, a, plus_sign), (plus_sign, a, at)):
            pair = build.mul(*(run[1:] if run[0] is at else run[:2]))
            return because(at, pair, " is symmetric, and ", Relation("=", build.mul(a, plus_sign, a), a))
    return None


@rule("trace", minor=True)
def traces(setting: Setting, term: Term) -> Rewrite | None:
    inner, product = term.args[0], split(term.args[0])
    if inner.is_scalar:
        return because(inner, "a scalar is its own trace")
    if inner.op == "add" or product.coefficient() is not UNITY:
        parts = [split(piece) for piece in summands(inner)]
        return because(plus(*(times(p.coefficient(), _trace(p.chain, inner)) for p in parts)), "the trace is linear")
    if (whole := unfolded(inner)).op == "diag" and whole.args[0].op == "vector":
        return because(build.sum(*whole.args[0].args), "add up the diagonal")
    if inner.op == "eye":
        return because(build.size(inner.shape[0]), "trace of the identity")
    for g, a in (product.chain, product.chain[::-1]) if len(product.chain) == 2 else ():
        if g.op in ("pinv", "ginv") and g.args[0] is a:
            return because(build.rank(a), inner, " is idempotent, and has the rank of ", a)
    for turn in range(1, len(product.chain)):
        turned = times(*product.chain[turn:], *product.chain[:turn])
        if turned.is_scalar:
            return because(turned, "the trace is cyclic")
        if _shrinks(setting, turned) and not _shrinks(setting, inner):
            return because(build.trace(turned), "the trace is cyclic")
    return None


def _shrinks(setting: Setting, term: Term) -> bool:
    return any(each(setting, term) for each in (cancel, results.evaluations, results.short_products, brackets.absorb))


def _trace(chain: tuple[Term, ...], like: Term) -> Term:
    return build.trace(build.mul(*chain)) if chain else build.size(like.shape[0])


@rule("rank")
def ranks(setting: Setting, term: Term) -> Rewrite | None:
    a = term.args[0]
    if a.op == "eye":
        return because(build.size(a.shape[0]), "rank of the identity")
    for k, whole in ((0, "column"), (-1, "row")) if split(a).chain[1:] else ():
        chain = split(a).chain
        if chain[k].op == "sym" and setting.full_column_rank(transposed(chain[k]) if k else chain[k]):
            rest = times(*(chain[:-1] if k else chain[1:]))
            return because(build.rank(rest), chain[k], f" has full {whole} rank")
    if a.shape[0] == a.shape[1] and setting.agree(twice := build.mul(a, a), a):
        lemma = Relation("=", twice, a)
        return because(build.trace(a), "the rank of an idempotent matrix is its trace", lemmas=[lemma])
    chain = split(a).chain
    if len(chain) == 2 and chain[0] is transposed(chain[1]):
        return because(build.rank(chain[chain[1].op != "transpose"]), "a Gram matrix has the rank of its factor")
    return because(build.rank(a.args[0]), "rank of a transpose") if a.op == "transpose" else None


@rule("det")
def determinants(setting: Setting, term: Term) -> Rewrite | None:
    a, product = term.args[0], split(term.args[0])
    if a.is_scalar or a.op == "eye":
        return because(a if a.is_scalar else UNITY, "determinant of " + ("a scalar" if a.is_scalar else "the identity"))
    for null in (e.old for e in setting.assumed if forms.is_zero(e.new) and forms.is_column(e.old)):
        if product.chain[-1:] == (chain := split(null).chain)[:-1] and not setting.agree(
            u := chain[-1], forms.zero(u.shape)
        ):
            return because(build.num(0), "it is singular, since ", Relation("=", null, forms.zero(null.shape)))
    if setting.agree(term, nought := build.num(0)) and (rank := setting.worked_out(build.rank(a))):
        lemma = Relation("=", build.rank(a), rank)
        return None if "rank" in forms.ops(rank) else because(nought, "it is singular: ", lemma, lemmas=[lemma])
    if a.op == "transpose":
        return because(build.det(a.args[0]), "determinant of a transpose")
    if a.op == "inv":
        return because(forms.over(UNITY, build.det(a.args[0])), "determinant of an inverse")
    if product.coefficient() is not UNITY:
        rest = build.det(build.mul(*product.chain)) if product.chain else UNITY
        return because(times(build.power(product.coefficient(), build.size(a.shape[0])), rest), "each row is scaled")
    if len(product.chain) > 1 and all(factor.shape == a.shape for factor in product.chain):
        return because(times(*map(build.det, product.chain)), "determinant of a product")
    return None


@rule("det")
def determinant_lemma(setting: Setting, term: Term) -> Rewrite | None:
    """det(A + UV) = det(A) det(I + V A⁻¹ U)."""
    if len(pieces := summands(term.args[0])) != 2:
        return None
    for a, update in (pieces, pieces[::-1]):
        product = split(update)
        if len(product.chain) > 1 and not setting.singular(a):
            middle = [] if a.op == "eye" else [build.inv(a)]
            small = times(product.coefficient(), *product.chain[1:], *middle, product.chain[0])
            small = plus(forms.identity(small.shape), small)
            result = times(*map(build.det, [a] * bool(middle)), small if small.is_scalar else build.det(small))
            return because(result, "Sylvester's determinant identity")
    return None


@rule("power", reversible=True)
def norms(setting: Setting, term: Term) -> Rewrite | None:
    """‖v‖² = vᵀv."""
    if forms.exponent(term) != 2 or term.args[0].op != "norm":
        return None
    v = term.args[0].args[0]
    gram = times(setting.flipped(v), v)
    return because(gram if gram.is_scalar else build.trace(gram), "write out the squared length")


@rule("power", reversible=True)
def powers(setting: Setting, term: Term) -> Rewrite | None:
    count = forms.exponent(term)
    if term.is_scalar or count not in (2, 3, -2):
        return None
    return because(times(*[raised(term.args[0], count / abs(count))] * abs(int(count))), "write out the power")
