"""Statistics as linear and quadratic forms in a random vector."""

from derivations.explain import expansion, forms, matrix_forms
from derivations.explain.forms import UNITY, assemble, plus, split, times, transposed
from derivations.explain.setting import Setting
from derivations.terms import ONE, SCALAR, Term, build, subterms
from derivations.terms.rewrite import summands


class NotLinear(Exception):
    """The statistic has no such form that we can find."""


def around(term: Term) -> tuple[Term, Term, Term]:
    """Write a random product as fixed × random × fixed, with as little as possible in the middle."""
    product = split(term)
    fixed = assemble(product.number, [pair for pair in product.scalars if not pair[0].random], (), SCALAR)
    scalars, chain = [pair for pair in product.scalars if pair[0].random], product.chain
    places = [k for k, factor in enumerate(chain) if factor.random]
    if not places:
        core = assemble(UNITY.data, scalars, (), SCALAR)
        left = times(fixed, *chain or [forms.identity(term.shape)])
        if not forms.is_word(core) or sum(factor.random for factor in core.args) > 1:
            return left, core, UNITY
        word = core.args if not core.args[0].random else transposed_chain(core.args)
        if term.shape[1] != SCALAR[1] or not word[-1].random:
            return left, core, UNITY
        return times(left, *word[:-1]), word[-1], UNITY
    core = assemble(
        UNITY.data, scalars, chain[places[0] : places[-1] + 1], (chain[places[0]].shape[0], chain[places[-1]].shape[1])
    )
    return times(fixed, *chain[: places[0]]), core, times(*chain[places[-1] + 1 :])


def transposed_chain(chain: tuple[Term, ...]) -> tuple[Term, ...]:
    return tuple(transposed(factor) for factor in reversed(chain))


def affine(term: Term) -> dict[Term, Term]:
    """The fixed matrix that multiplies each random part of a column."""
    parts: dict[Term, list[Term]] = {}
    for piece in summands(term):
        if piece.random:
            left, core, right = around(piece)
            core = times(core, right) if right is not UNITY else core
            parts.setdefault(core, []).append(left)
    return {
        core: lefts[0] if len(lefts) == 1 else plus(*(_widened(left, core, term) for left in lefts))
        for core, lefts in parts.items()
    }


def _widened(left: Term, core: Term, whole: Term) -> Term:
    return times(left, forms.identity((whole.shape[0], core.shape[0]))) if left.is_scalar else left


def quadratic_form(term: Term) -> tuple[Term, Term | None, Term] | None:
    """Read a random scalar as uᵀAv for a fixed A, which is None where it would be the identity."""
    if forms.exponent(term) == 2:
        base = term.args[0]
        base = base.args[0] if base.op == "norm" else base
        return (base, None, base) if base.shape[1] == SCALAR[1] else None
    if forms.is_word(term) and term.args[0].random and term.args[-1].random:
        middle = term.args[1:-1]
        if not any(factor.random for factor in middle):
            return transposed(term.args[0]), build.mul(*middle) if middle else None, term.args[-1]
    product = split(term)
    if term.is_scalar and [count for _, count in product.scalars] == [1, 1] and product.number == 1:
        return product.scalars[0][0], None, product.scalars[1][0]
    return None


def leaves(term: Term) -> set[Term]:
    return {sub for sub in subterms(term) if sub.op == "random"}


def independent(setting: Setting, u: Term, v: Term) -> bool:
    """Whether they are made of different random symbols, of which the givens say that they are independent."""
    left, right = ({*setting.context.sources(*leaves(side))} for side in (u, v))
    return not left & right and (left <= setting.context.laws.keys() or right <= setting.context.laws.keys())


def stated_law(setting: Setting, term: Term) -> tuple[Term, Term] | None:
    """The mean and the variance that the givens state for a symbol, or for a name that only shifts one."""
    if term.op == "name":
        pieces = summands(term.args[0])
        moving = [piece for piece in pieces if piece.random]
        if len(moving) != 1 or (law := stated_law(setting, moving[0])) is None:
            return None
        return expansion.collected(
            [p for piece in pieces for p in summands(law[0] if piece.random else piece)], setting.same
        ), law[1]
    stated = setting.context.laws.get(term)
    if stated is None or stated.random or stated.op not in ("normal", "moments", "bernoulli"):
        return None
    if stated.op != "bernoulli":
        return stated.args[0], stated.args[1]
    chances, i = stated.args[0], build.index("i", term.shape[0])
    chance = forms.listed_entry(build.entry(chances, i)) or build.entry(chances, i)
    return chances, build.diag(build.vector(i, build.mul(chance, build.sub(UNITY, chance))))


def binary_entry(setting: Setting, term: Term) -> Term | None:
    """The one Bernoulli response, such as y_i, of which a term is a function."""
    random = [part for part in forms.visible(term) if part.random and part.op in ("entry", "name", "random", "sum")]
    if [part.op for part in random] != ["entry", "random"]:
        return None
    law = setting.context.laws.get(random[1])
    return random[0] if law and law.op == "bernoulli" else None


def sources(setting: Setting, term: Term) -> list[Term]:
    """The random vectors with a stated law in a statistic, in any spelling (y or ε); centred ones first."""
    own = leaves(term)
    found = {
        z: law
        for z in (*(symbol for symbol in setting.context.symbols if symbol in own), *setting.context.names)
        if z.random and not z.indices and (law := stated_law(setting, z)) and own & leaves(z)
    }
    return sorted(found, key=lambda z: not forms.is_zero(found[z][0]))


def slope(setting: Setting, term: Term, z: Term) -> Term:
    """The fixed A for which a column is Az plus what does not vary with z."""
    shape = (term.shape[0], z.shape[0])
    if not leaves(z) & leaves(term) or not term.random:
        if term.random and not stated_law(setting, term):
            return plus(
                forms.zero(shape), *(times(left, slope(setting, core, z)) for core, left in _inside(setting, term))
            )
        return forms.zero(shape)
    if stated_law(setting, term):
        return forms.identity(shape)
    whole = plus(*(times(left, slope(setting, core, z)) for core, left in _inside(setting, term)))
    return setting.folded(whole) if term.op == "name" else whole


def _inside(setting: Setting, term: Term) -> list[tuple[Term, Term]]:
    if term.op == "name":
        return [(term.args[0], UNITY)]
    if term.op == "entry" and len(term.args) == 2:
        a, i = term.args
        return [(a, forms.picking(a.shape[0], i))]
    if term.op == "part":
        return [(term.args[0], build.part(build.eye(term.args[0].shape[0]), term.data, term.shape[0]))]
    if term.op == "sum":
        if term.args[0].args and is_linear(setting, term.args[1]):
            i = term.args[0]
            return [(matrix_forms.entries(i, term.args[1]), transposed(build.column(*i.args)))]
        if found := matrix_forms.of_sum(term, setting.same):
            return [(found, UNITY)]
    parts = affine(term) if term.shape[1] == ONE else {term: UNITY}
    if term in parts:
        raise NotLinear
    return list(parts.items())


def is_linear(setting: Setting, term: Term) -> bool:
    if not term.random or stated_law(setting, term):
        return True
    if term.op == "block":
        return all(is_linear(setting, cell) for cell in term.args)
    try:
        return all(is_linear(setting, core) for core, _ in _inside(setting, term))
    except (NotLinear, matrix_forms.NoMatrixForm):
        return False


def is_normal(setting: Setting, term: Term) -> bool:
    """Whether it is linear in symbols that are normal."""
    laws = map(setting.context.laws.get, leaves(term))
    return all(law and law.op == "normal" for law in laws) and is_linear(setting, term)


def in_terms_of(setting: Setting, term: Term, z: Term) -> Term | None:
    """The statistic as a constant plus Az."""
    if not forms.is_column(term) or not is_linear(setting, term) or len(leaves(term)) > 1:
        return None
    moving = times(setting.simplest(slope(setting, term, z)), z)
    if setting.agree(term, moving):
        return moving
    centre = setting.worked_out(build.mean(term))
    return plus(centre, moving) if centre and setting.agree(term, plus(centre, moving)) else None


def curvature(setting: Setting, term: Term, z: Term) -> Term:
    """The symmetric A for which a scalar is zᵀAz plus terms of lower degree."""
    shape = (z.shape[0], z.shape[0])
    if is_linear(setting, term):
        return forms.zero(shape)
    if term.op == "name":
        return setting.simplest(curvature(setting, term.args[0], z))
    if term.op == "add":
        return expansion.collected(summands(plus(*(curvature(setting, arg, z) for arg in term.args))), setting.same)
    if found := matrix_forms.of_sum(term, setting.same):
        return curvature(setting, found, z)
    left, core, _ = around(term)
    if core is not term and left.is_scalar and left is not UNITY:
        return times(left, curvature(setting, core, z))
    form = quadratic_form(core)
    if form is None:
        raise NotLinear
    u, middle, v = form
    whole = times(
        setting.flipped(setting.simplest(slope(setting, u, z))), middle or UNITY, setting.simplest(slope(setting, v, z))
    )
    return (
        whole
        if setting.agree(whole, transposed(whole))
        else times(build.num(forms.HALF), plus(whole, setting.flipped(whole)))
    )
