"""Ways to argue an inequality: write the gap between its sides as something that cannot be negative."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import permutations, product

from derivations.explain import expansion, forms, linear_forms, matrix_forms, rational_functions, schemas, signs
from derivations.explain.arguments import coordinates, equations
from derivations.explain.derivation import Step
from derivations.explain.forms import (
    as_power,
    difference,
    meaning,
    over,
    plus,
    raised,
    split,
    times,
    transposed,
)
from derivations.explain.patterns import constructor, word
from derivations.explain.rewrite_paths import joined
from derivations.explain.rewrite_search import Engine
from derivations.explain.rules import brackets, sums, table
from derivations.explain.setting import Setting
from derivations.explain.stationary_points import stationary
from derivations.explain.typesetting.lines import listed
from derivations.explain.writer import Way, Writer
from derivations.terms import Relation, Term, build
from derivations.terms.rewrite import summands, with_args

# An entry with > also holds with >= throughout.
_PLANS = schemas.table("""
    log(a) > b  if not log(c) in parts(a b); a > exp(b)  | the logarithm is increasing
    log(a) < 0  if a < 1                          | the logarithm is increasing
    A > 0  if i := index(A); on_eigenvector(A, i) > 0  | it is diagonal, and these are its entries
    c > a / b  if is_positive(b); a < c b  | divide by {b}
    meant(sum(i, a)) > meant(sum(j, b))  if a > at(b, j, i)  | add these over {i}
    meant(sum(i, a)) < 0  if a < 0                | add these over {i}
    det(A) > det(B)  if is_positive(B); A > B     | the determinant increases with a positive definite matrix
    det(A) > det(B)  if A > B; B > 0              | the determinant increases with a positive definite matrix
    trace(X) >= c  if c = log(det(X)) + rows(X)   | the logarithm of each eigenvalue of {X} lies below its tangent at 1
""")


@word
def is_positive(setting: Setting, a: Term) -> bool:
    return bool(signs.sign(setting, a))


def ways(writer: Writer, claim: Relation) -> Iterator[Way]:
    setting, strict = writer.setting, claim.op in signs.STRICT
    if (sides := signs.ordered(claim)) is None:
        return
    more, less = sides
    gap = more if forms.is_zero(less) else forms.minus(less) if forms.is_zero(more) else build.sub(more, less)
    if forms.is_zero(less) and [piece.op == "neg" for piece in summands(more)] == [False, True]:
        more, less = summands(more)[0], summands(more)[1].args[0]
    if sign := signs.sign(setting, gap, strict):
        yield lambda: [_evident(writer, claim, sign)]
    odd = (base for side in (*sides, more, less) for base, count in split(meaning(side)).scalars if count % 2)
    if any(base.op in ("sqrt", "norm", "abs") for base in odd):
        for high, low in ((more, less), (forms.minus(less), more)):
            squares = Relation("<" if strict else "<=", times(low, low), times(high, high))
            yield from [partial(writer.hence, claim, [squares], "take square roots")] * bool(signs.sign(setting, high))
    if not strict and not setting.in_sums and more.is_scalar and not (forms.is_zero(less) or forms.is_zero(more)):
        values = [Relation("=", a, setting.worked_out(a) or a if forms.pending(a) else a) for a in (less, more)]
        if pair := _inner_product(setting, values[1].right, values[0].right):
            yield partial(writer.hence, claim, values, "Cauchy–Schwarz inequality for ", *listed(pair))
    yield from equations.by_cases(writer, claim)
    letters = [sub for sub in forms.visible(gap) if sub.op in forms.LETTERS and not sub.is_scalar]
    if [each.op for each in letters] == ["sym"] and setting.plainly_symmetric(*letters) and not forms.in_scalars(gap):
        yield partial(coordinates.by_eigenvalues, writer, claim, gap, *letters)
    yield from (partial(_through, writer, claim, gap, *found) for found in _forms(writer, gap, more, less, strict))
    yield from writer.plans(claim, _PLANS)


def _forms(writer: Writer, gap: Term, more: Term, less: Term, strict: bool) -> Iterator[tuple[Term, signs.Sign]]:
    """Yield a few forms of the gap whose sign is plain, and then those whose sign rests on one smaller inequality."""
    setting, tried, doubtful = writer.setting, set[Term](), dict[Term, tuple[Term, signs.Sign]]()
    for form in _guesses(setting, gap, more, less, strict):
        if len(tried) == 3 or form in tried or not setting.suits(form, gap) or not setting.agree(form, gap):
            continue
        if not (sign := signs.reduced(setting, form, strict)).doubts:
            tried.add(form)
            yield form, sign
        elif (
            not sign.doubts[1:] and (core := sign.doubts[0].left) is not form and forms.size(core) < forms.size(gap) + 8
        ):
            doubtful.setdefault(core, (form, sign))
    hopeful = len(setting.goals) < 3 and not writer.lenient
    yield from (doubtful[core] for core in sorted(doubtful, key=forms.size)[: 2 * hopeful])


def _evident(writer: Writer, claim: Relation, sign: signs.Sign) -> Step:
    return writer.line(claim, *joined(sign.reasons) or ("no part of it is negative",), lemmas=sign.lemmas)


def _through(writer: Writer, claim: Relation, gap: Term, form: Term, sign: signs.Sign) -> list[Step]:
    if sign.doubts:
        premises = [Relation("=", gap, form), *sign.doubts]
        return writer.hence(claim, premises, "the difference of the sides has the same sign")
    last = signs.at_least_zero(form, claim.op in signs.STRICT)
    if forms.is_zero(claim.right) and gap is not claim.left:
        gap, form = claim.left, forms.minus(form)
        last = claim._replace(left=form)
    return [*writer.fact(Relation("=", gap, form), 12), _evident(writer, last, sign)]


def _guesses(setting: Engine, gap: Term, more: Term, less: Term, strict: bool) -> Iterator[Term]:
    """Forms that the gap might have. Most are wrong, and the instance rules those out."""
    names = [
        n for n in reversed(setting.context.names) if n.shape == gap.shape and not n.indices and n.args[0].op != "name"
    ]
    yield from names
    if gap.is_scalar and not gap.indices:
        positive = [name for name in names if signs.sign(setting, name)]
        yield from (over(a, b) for a, b in permutations(positive, 2))
    yield from _diagonal(setting, gap)
    if forms.in_scalars(gap) and not forms.pending(gap):
        yield rational_functions.factored(gap, setting.same)
    yield from _factored(setting, gap) if "trace" in forms.ops(gap) else ()
    worked = setting.worked_out(gap) or gap
    yield worked
    if gap.is_scalar and gap.random:
        for z in sorted(linear_forms.sources(setting, gap), key=lambda z: z not in forms.visible(gap)):
            try:
                yield times(transposed(z), setting.simplest(linear_forms.curvature(setting, gap, z)), z)
            except matrix_forms.NoMatrixForm:
                break
    yield from _pythagoras(setting, more, less)
    yield brackets.tidied(setting, worked)
    yield from _factored(setting, worked)
    if setting.in_sums or forms.ops(worked) & {"inv", "det"}:
        *_, path = setting.walked(worked, table.IN_SUMMARIES if setting.in_sums else table.BY_BLOCKS)
        yield rational_functions.factored(setting.folded(path.term), setting.same)
    yield from _completed_squares(setting, worked)
    yield from _sandwiches(setting, worked)
    if found := setting.guess(gap, lambda t: forms.size(t) if signs.sign(setting, t, strict) else None, patience=4):
        yield found


def _factored(setting: Setting, gap: Term) -> Iterator[Term]:
    """Take out what the terms share, at once or with names opened, and join their traces or their sums."""
    opened = forms.mapped(gap, lambda part: forms.mapped(part, meaning) if part.op == "neg" else meaning(part))
    for form in dict.fromkeys((gap, opened, *[_as_matrices(setting, opened)] * ("sum" in forms.ops(opened)))):
        pieces = [split(piece) for piece in summands(form)]
        wholes = [[base for base, _ in piece.scalars if base.op in ("trace", "sum")] for piece in pieces]
        if pieces[1:] and all(
            len(w) == 1 and (w[0].op, w[0].args[:-1]) == (wholes[0][0].op, wholes[0][0].args[:-1]) for w in wholes
        ):
            parts = [times(over(p.coefficient(), w), w.args[-1]) for p, (w,) in zip(pieces, wholes, strict=True)]
            if len({part.shape for part in parts}) == 1:
                inner = expansion.factored(setting.folded(plus(*parts)), setting.same)
                yield with_args(wholes[0][0], (*wholes[0][0].args[:-1], brackets.tidied(setting, inner)))
        yield expansion.factored(form, setting.same)
    for piece in (split(piece) for piece in summands(gap) if not gap.is_scalar):
        if piece.number > 0 and piece.chain and not setting.singular(whole := times(piece.coefficient(), *piece.chain)):
            inverse = whole.args[0] if whole.op == "inv" else build.inv(whole)
            yield build.mul(gap, inverse, gap)  # so it is, if the rest is a projection in this metric


def _completed_squares(setting: Setting, gap: Term) -> Iterator[Term]:
    """A quadratic in a vector is a square about its least point."""
    for v in (sub for sub in forms.visible(gap) if sub.op == "sym" and forms.is_column(sub) and gap.is_scalar):
        if (found := stationary(setting, build.argmin(gap, v))) and found.scale:
            away = difference(v, found.point)
            yield times(over(found.scale, build.num(2)), transposed(away), found.matrix, away)


def _pythagoras(setting: Setting, more: Term, less: Term) -> Iterator[Term]:
    """A difference of two squares, or of two variances, is often that of the difference."""
    spreads = [[sub.args[0] for sub in forms.visible(side) if sub.op == "var"] for side in (more, less)]
    for u in spreads[0]:
        others = spreads[1] or [n for n in setting.context.names if n.random and not n.indices]
        yield from (build.var(build.sub(u, v)) for v in others if v.shape == u.shape and v is not u)
    for _, u, weight in brackets.squares(_as_matrices(setting, more), 2):
        for _, v, _ in brackets.squares(_as_matrices(setting, less), 2):
            if u.shape == v.shape and not u.indices | v.indices:
                w = expansion.collected(summands(difference(u, meaning(v))), setting.same)
                yield forms.square(w) if weight is None else times(transposed(w), weight, w)


def _as_matrices(setting: Setting, term: Term) -> Term:
    found = sums.as_matrices(setting, meaning(term))
    if found is None:
        return term
    return found.term if forms.exponent(found.term) else setting.folded(found.term)


def _diagonal(setting: Setting, gap: Term) -> Iterator[Term]:
    """A scalar with a free index, as an entry on the diagonal of a matrix."""
    if not gap.is_scalar or len(gap.indices) != 1:
        return
    i = next(iter(gap.indices))
    ones = build.ones(i.data[1])
    for constant in (build.eye(i.data[1]), times(ones, transposed(ones))):
        wholes = [
            matrix_forms.diagonal_of(i, piece) if piece.indices else times(piece, constant) for piece in summands(gap)
        ]
        if all(wholes):
            yield build.entry(setting.folded(plus(*filter(None, wholes))), i, i)


def _sandwiches(setting: Setting, gap: Term) -> Iterator[Term]:
    """K(K⁻¹GK⁻¹)K, for each inverse K in the gap G."""
    pieces = [split(piece) for piece in summands(gap)]
    if len(pieces) == 2 and all(len(p.chain) == 1 and p.chain[0].op == "inv" for p in pieces):
        for small, large in permutations(p.chain[0] for p in pieces):
            step = expansion.collected(summands(difference(large.args[0], small.args[0])), setting.same)
            yield plus(times(large, step, large), times(large, step, small, step, large))
    for k in (sub for sub in forms.visible(gap) if sub.op == "inv" and not sub.is_scalar and sub.shape == gap.shape):
        outside = k.args[0]
        filling = setting.folded(
            plus(*(times(outside, piece, setting.flipped(outside)) for piece in expansion.monomials(gap, depth=0)))
        )
        filling = setting.folded(expansion.expanded(filling, setting.same))
        yield times(k, expansion.factored(filling, setting.same, left=False, right=False), setting.flipped(k))


def _roots(setting: Setting, square: Term) -> Iterator[Term]:
    """Yield vectors or matrices whose squared length is this scalar."""

    def root(a: Term) -> Term:
        base, count = as_power(a)
        return a if setting.agree(build.mul(a, a), a) else raised(base, count / 2)

    if square.op == "size":
        yield build.ones(square.data)
    whole = _as_matrices(setting, meaning(square))
    whole = _as_matrices(setting, next(_diagonal(setting, whole), whole))
    for found, u, weight in brackets.squares(whole):
        if found is whole and not u.is_scalar and (weight is None or signs.sign(setting, weight)):
            yield from [u] if weight is None else [times(root(weight), u), *_halves(setting, weight, u)]
    picked = [build.unit(whole.args[1])] if whole.op == "entry" and whole.args[-1].op == "index" else []
    if (whole.op == "trace" or (picked and len(whole.args) == 3)) and signs.sign(setting, whole.args[0]):
        yield from (*_halves(setting, whole.args[0], *picked), times(root(whole.args[0]), *picked))
    if square.op == "sum" or meaning(square).op == "sum":
        i, body = meaning(square).args
        yield build.vector(i, times(*(raised(b, Fraction(k, 2)) for b, k in split(body).scalars)))


def _halves(setting: Setting, gram: Term, *after: Term) -> list[Term]:
    """The factor A of AᵀA, or A(AᵀA)⁻¹ of its inverse."""
    chain = split(gram.args[0] if gram.op == "inv" else gram).chain
    is_gram = len(chain) == 2 and chain[0] is transposed(chain[1])
    return [times(chain[1], *[gram] * (gram.op == "inv"), *after)] if is_gram else []


def _inner_product(setting: Setting, more: Term, less: Term) -> tuple[Term, Term] | None:
    """The u and v for which more/less is ‖u‖²‖v‖²/(uᵀv)². Where only one square is seen, the other is ‖1‖²."""
    scalars = split(over(more, less)).scalars
    squares = [forms.raised(base, count) for base, count in scalars if count == 1 + (base.op == "norm")]
    squares += [forms.count(a.args[0]) for a in squares if a.op == "sum" and not squares[1:]]
    for u, v in product(*(list(_roots(setting, square)) for square in squares)) if len(squares) == 2 else ():
        if u.shape == v.shape:
            inner = constructor("trace")(setting.folded(times(setting.flipped(u), v)))
            if setting.agree(build.mul(more, inner, inner), build.mul(less, *squares)):
                return u, v
    return None
