"""Ways to argue an inequality: write the gap between its sides as something that cannot be negative."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from itertools import combinations, permutations, product

from derivations.explain import expansion, forms, linear_forms, matrix_forms, rational_functions, signs
from derivations.explain.arguments import coordinates
from derivations.explain.derivation import Step
from derivations.explain.engine import Engine
from derivations.explain.forms import as_power, difference, meaning, over, plus, raised, split, times, transposed
from derivations.explain.paths import joined
from derivations.explain.rules import brackets, sums
from derivations.explain.setting import Setting
from derivations.explain.stationary_points import stationary
from derivations.explain.typesetting.lines import Words
from derivations.explain.writer import Stuck, Writer
from derivations.terms import Relation, Term, build
from derivations.terms.rewrite import summands, with_args


def ways(writer: Writer, claim: Relation) -> Iterator[Callable[[], list[Step]]]:
    setting, strict = writer.setting, claim.op in signs.STRICT
    if claim in setting.context.hypotheses:
        yield lambda: [writer.line(claim, "by assumption")]
    if (sides := signs.ordered(claim)) is None:
        return
    more, less = sides
    gap = more if forms.is_zero(less) else forms.minus(less) if forms.is_zero(more) else build.sub(more, less)
    if forms.is_zero(less) and [piece.op == "neg" for piece in summands(more)] == [False, True]:
        more, less = summands(more)[0], summands(more)[1].args[0]
    if sign := signs.sign(setting, gap, strict):
        yield lambda: [writer.line(claim, *joined(sign.reasons) or ("no part of it is negative",), lemmas=sign.lemmas)]
    odd = (base for side in (*sides, more, less) for base, count in split(meaning(side)).scalars if count % 2)
    if any(base.op in ("sqrt", "norm", "abs") for base in odd):
        yield partial(_squared, writer, claim, more, less)
    if not strict and not setting.in_sums and (why := _inner_product(setting, more, less)):
        yield lambda: [writer.line(claim, *why)]
    if more.op == "rank" == less.op or [piece.op for piece in summands(more)] == ["rank"] * 2:
        yield lambda: [writer.line(claim, *_within(less, more))]
    if more.op == "log" and less.op != "log" and "log" not in forms.ops(more.args[0]):
        raised_up = Relation(">" if strict else ">=", more.args[0], build.exp(less))
        yield lambda: [*writer.fact(raised_up, longest=4), writer.line(claim, "the logarithm is increasing")]
    letters = [sub for sub in forms.visible(gap) if sub.op in forms.LETTERS and not sub.is_scalar]
    if [each.op for each in letters] == ["sym"] and setting.plainly_symmetric(*letters) and not forms.in_scalars(gap):
        yield partial(coordinates.by_eigenvalues, writer, claim, gap, *letters)
    tried, undecided = set[Term](), dict[Term, Term]()
    for form in _guesses(setting, gap, more, less, strict):
        if form in tried or (setting.in_sums and not forms.in_scalars(form)) or not setting.agree(form, gap):
            continue
        if signs.sign(setting, form, strict):
            tried.add(form)
            yield partial(_through, writer, claim, gap, form)
            if len(tried) == 3:
                break
        elif (core := _core(setting, form, strict)) and forms.size(core) < forms.size(gap) + 8:
            undecided.setdefault(core, form)
    for core in sorted(undecided, key=forms.size)[: 2 * (len(setting.goals) < 3 and not writer.lenient)]:
        yield partial(_reduced, writer, claim, gap, undecided[core], core)


def _within(less: Term, more: Term) -> Words:
    """Why one rank is at most another, or the sum of two."""
    parts, inner = [piece.args[0] for piece in summands(more)], less.args[0] if less.op == "rank" else less
    if parts[1:] and {*map(forms.meaning, parts)} >= {*(inner.args if inner.op in ("add", "block") else [inner])}:
        return "the columns of ", parts[0], " and ", parts[1], " span those of ", inner
    for end, lines in ((0, "columns"), (-1, "rows")):
        if parts == list(split(inner).chain[end:][:1]):
            return f"the {lines} of ", inner, f" are combinations of the {lines} of ", parts[0]
    raise Stuck


def _core(setting: Setting, form: Term, strict: bool) -> Term | None:
    """The one difference on whose sign that of the whole form rests: D, in such forms as c BᵀDB, tr(D) and ∑ D."""
    if form.op in ("trace", "sum", "mean") or (form.op == "entry" and form.args[1:] == (form.args[-1],) * 2):
        inner = forms.children(form)[0]
        return _core(setting, inner, strict) or inner
    product = split(form)
    if product.number < 0 or form.op not in ("mul", "div"):
        return None
    doubtful = [base for base, count in product.scalars if count % 2 and not signs.sign(setting, base, strict)]
    chains = [product.chain] * bool(product.chain) + [base.args for base in doubtful if forms.is_word(base)]
    if len(chains) + sum(not forms.is_word(base) for base in doubtful) != 1:
        return None
    if not chains:
        return _core(setting, doubtful[0], strict) or doubtful[0]
    chain = chains[0]
    while len(chain) > 2 and setting.same(setting.flipped(chain[0])) == setting.same(chain[-1]):
        chain = chain[1:-1]
    return chain[0] if len(chain) == 1 else None


def _reduced(writer: Writer, claim: Relation, gap: Term, form: Term, core: Term) -> list[Step]:
    """Show that the core is not negative, as an inequality of its own."""
    strict = claim.op in signs.STRICT
    inner = writer.fact(signs.at_least_zero(core, strict), longest=4)
    steps = writer.fact(Relation("=", gap, form), longest=12) if form is not gap else []
    return [*steps, *inner, writer.line(claim, "the difference of the sides has the same sign")]


def _through(writer: Writer, claim: Relation, gap: Term, form: Term) -> list[Step]:
    strict = claim.op in signs.STRICT
    sign = signs.sign(writer.setting, form, strict)
    if sign is None:
        raise Stuck
    last = signs.at_least_zero(form, strict)
    if forms.is_zero(claim.right) and gap is not claim.left:
        gap, form = claim.left, forms.minus(form)
        last = claim._replace(left=form)
    steps = writer.fact(Relation("=", gap, form), longest=12)
    return [*steps, writer.line(last, *joined(sign.reasons) or ("no part of it is negative",), lemmas=sign.lemmas)]


def _squared(writer: Writer, claim: Relation, more: Term, less: Term) -> list[Step]:
    if not signs.sign(writer.setting, more):
        more, less = forms.minus(less), more
    if not signs.sign(writer.setting, more):
        raise Stuck
    squares = Relation("<" if claim.op in signs.STRICT else "<=", *(times(side, side) for side in (less, more)))
    return [*writer.fact(squares, "compare the squares", longest=9), writer.line(claim, "take square roots")]


def _guesses(setting: Engine, gap: Term, more: Term, less: Term, strict: bool) -> Iterator[Term]:
    """Forms that the gap might have. Most are wrong, and the instance rules those out."""
    names = [
        n for n in reversed(setting.context.names) if n.shape == gap.shape and not n.indices and n.args[0].op != "name"
    ]
    yield from names
    if gap.is_scalar and not gap.indices:
        positive = [name for name in names if signs.sign(setting, name)]
        yield from (over(a, b) for a, b in permutations(positive, 2))
        yield from (times(a, b) for a, b in combinations(positive, 2))
    yield from _diagonal(setting, gap)
    if forms.in_scalars(gap) and not forms.pending(gap):
        yield rational_functions.factored(gap, setting.same)
    yield from _factored(setting, gap) if "trace" in forms.ops(gap) else ()
    worked = setting.worked_out(gap) or gap
    yield worked
    yield expansion.expanded(worked, setting.same)
    yield setting.folded(_as_matrices(setting, worked))
    if gap.is_scalar and gap.random:
        for z in sorted(linear_forms.sources(setting, gap), key=lambda z: z not in forms.visible(gap)):
            try:
                yield times(transposed(z), setting.simplest(linear_forms.curvature(setting, gap, z)), z)
            except (linear_forms.NotLinear, matrix_forms.NoMatrixForm):
                break
    yield from _diagonal(setting, worked)
    yield from _pythagoras(setting, more, less)
    yield brackets.tidied(setting, worked)
    if setting.in_sums:
        *_, path = setting.walked(worked, next(setting.rules.routes(worked)))
        yield rational_functions.factored(path.term, setting.same)
    yield from _factored(setting, worked)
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
    chain = split(gram).chain
    return [times(chain[1], *after)] if len(chain) == 2 and chain[0] is transposed(chain[1]) else []


def _inner_product(setting: Setting, more: Term, less: Term) -> Words | None:
    """Say how less ≤ more is the Cauchy–Schwarz inequality, if it is: their ratio is ‖u‖²‖v‖²/(uᵀv)²."""
    if not more.is_scalar or forms.is_zero(less) or forms.is_zero(more):
        return None
    ratio = split(over(*(setting.worked_out(side) or side if forms.pending(side) else side for side in (more, less))))
    squares = [base for base, count in ratio.scalars if count == 1] + [
        forms.square(base.args[0]) for base, count in ratio.scalars if count == 2 and base.op == "norm"
    ]
    if len(squares) != 2:
        return None
    for u, v in product(*(list(_roots(setting, square)) for square in squares)):
        inner = setting.folded(times(setting.flipped(u), v)) if u.shape == v.shape else None
        inner = inner and (inner if inner.is_scalar else build.trace(inner))
        if inner and setting.agree(build.mul(more, inner, inner), build.mul(less, *squares)):
            return "Cauchy–Schwarz inequality for ", u, " and ", v
    return None
