"""Ways to turn a claim about matrices into one about scalars: their entries, or the eigenvalues of one of them."""

from derivations.explain import forms, signs
from derivations.explain.derivation import Step
from derivations.explain.forms import UNITY, plus, split, times
from derivations.explain.rules.spectra import on_eigenvector
from derivations.explain.writer import Stuck, Writer
from derivations.terms import ONE, Dim, Relation, Term, build
from derivations.terms.rewrite import fresh_index, summands


def _entry(t: Term, i: Term | None, j: Term | None, bound: tuple[Term, ...]) -> Term:
    """Entry (i, j), with a sum for each product and each trace. A side of length 1 has no index."""

    def inner(size: Dim) -> Term | None:
        taken = [each for each in (i, j, *bound) if each]
        return None if size == ONE else fresh_index(build.index("i", size), *taken) if taken else build.index("i", size)

    product = split(t)
    if t.op in ("add", "hadamard"):
        return (plus if t.op == "add" else times)(*(_entry(arg, i, j, bound) for arg in t.args))
    if t.op == "transpose":
        return _entry(t.args[0], j, i, bound)
    if t.op == "trace" and (k := inner(t.args[0].shape[0])):
        return build.sum(k, _entry(t.args[0], k, k, (*bound, k)))
    if product.coefficient() is not UNITY and not forms.is_word(t) and product.scalars != ((t, 1),):
        scalars = (
            forms.raised(_entry(base, None, None, (*bound, *filter(None, (i, j)))), n) for base, n in product.scalars
        )
        return times(
            build.num(product.number), *scalars, *(_entry(times(*c), i, j, bound) for c in [product.chain] if c)
        )
    if t.op == "mul":
        first, last = t.args[0], t.args[-1]
        if first.op == "diag":
            return times(_entry(first.args[0], i, None, bound), _entry(times(*t.args[1:]), i, j, bound))
        if last.op == "diag":
            return times(_entry(times(*t.args[:-1]), i, j, bound), _entry(last.args[0], j, None, bound))
        k = inner(first.shape[1])
        used = (*bound, *filter(None, (i, j, k)))
        body = times(_entry(first, i, k, used), _entry(build.mul(*t.args[1:]), k, j, used))
        return build.sum(k, body) if k else body
    if t.op == "ones" or t.is_scalar:
        return UNITY if t.op == "ones" else t
    if t.op not in forms.LETTERS:
        raise Stuck
    return build.entry(t, i, j) if i and j else build.entry(t if i else build.transpose(t), i or j or UNITY)


def by_entries(writer: Writer, claim: Relation) -> list[Step]:
    """Write out a general entry of each side."""
    i, j = (None if size == ONE else build.index(k, size) for k, size in zip("ij", claim.left.shape, strict=True))
    ends = [build.entry(side, i, j) if i else side for side in claim[1:]]
    left, right = (_entry(side, i, j, ()) for side in claim[1:])
    if writer.setting.equal(left) != writer.setting.equal(right):
        raise Stuck
    right = left if writer.setting.same(left) == writer.setting.same(right) else right
    links = (
        (ends[0], left, "write out the entries"),
        (left, right, "rearrange"),
        (right, ends[1], "with matrices again"),
    )
    steps = [writer.line(Relation("=", a, b), why) for a, b, why in links if a is not b]
    return [*steps, *([writer.line(claim, "all the entries agree")] if i else [])]


def by_eigenvalues(writer: Writer, claim: Relation, gap: Term, a: Term) -> list[Step]:
    """An inequality in one symmetric matrix is one in each of its eigenvalues."""
    i, shares = build.index("i", a.shape[0]), list[Term]()
    for piece in summands(gap):
        whole = next((base for base, count in split(piece).scalars if count == 1 and not forms.in_scalars(base)), None)
        if whole and whole.op == "trace":
            share = on_eigenvector(writer.setting, whole.args[0], i, a)
        elif whole and whole.op == "log" and whole.args[0].op == "det":
            share = (inner := on_eigenvector(writer.setting, whole.args[0].args[0], i, a)) and build.log(inner)
        else:
            share = on_eigenvector(writer.setting, forms.over(piece, forms.count(i)) if gap.is_scalar else piece, i, a)
        if share is None:
            raise Stuck
        shares.append(times(forms.over(piece, whole), share) if whole else share)
    why = "add these over the eigenvalues" if gap.is_scalar else "these are the eigenvalues of the difference"
    premise = signs.at_least_zero(plus(*shares), claim.op in signs.STRICT)
    return writer.hence(claim, [premise], f"{why}, by the spectral theorem")
