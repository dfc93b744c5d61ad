"""Statistics as linear and quadratic forms in a random vector."""

from derivations.explain import expansion, forms, matrix_forms
from derivations.explain.forms import UNITY, plus, times, transposed
from derivations.explain.patterns import Match, read, widened
from derivations.explain.setting import Setting
from derivations.terms import ONE, Term, build, subterms
from derivations.terms.rewrite import summands

_QUADRATIC = read("u' M v")


def around(term: Term) -> tuple[Term, Term, Term]:
    """Write a random product as fixed × random × fixed. Of a column, the fixed start of aᵀz goes outside too."""
    left, core, right = forms.around(term, lambda part: part.random)
    if forms.is_word(core) and term.shape[1] == ONE:
        *start, end = forms.turned(core) if core.args[0].random else core.args
        if not any(factor.random for factor in start):
            return times(left, *start), end, right
    return left, core, right


def affine(term: Term) -> dict[Term, Term]:
    """The fixed matrix that multiplies each random part of a column."""
    parts: dict[Term, list[Term]] = {}
    for piece in summands(term):
        if piece.random:
            left, core, right = around(piece)
            parts.setdefault(core if right is UNITY else times(core, right), []).append(left)
    return {
        core: plus(*(widened(left, (term.shape[0], core.shape[0])) for left in lefts)) if lefts[1:] else lefts[0]
        for core, lefts in parts.items()
    }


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
    if not term.random or stated_law(setting, term):
        return forms.identity(shape) if term.random and leaves(z) & leaves(term) else forms.zero(shape)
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
            return [(matrix_forms.stacked(i, term.args[1]), transposed(build.column(*i.args)))]
        if found := matrix_forms.of_sum(term, setting.same):
            return [(found, UNITY)]
    parts = affine(term) if term.shape[1] == ONE else {term: UNITY}
    if term in parts:
        raise matrix_forms.NoMatrixForm
    return list(parts.items())


def is_linear(setting: Setting, term: Term) -> bool:
    if not term.random or stated_law(setting, term):
        return True
    if term.op == "block":
        return all(is_linear(setting, cell) for cell in term.args)
    try:
        return all(is_linear(setting, core) for core, _ in _inside(setting, term))
    except matrix_forms.NoMatrixForm:
        return False


def is_normal(setting: Setting, term: Term) -> bool:
    """Whether it is linear in symbols that are normal."""
    laws = map(setting.context.laws.get, leaves(term))
    return all(law and law.op == "normal" for law in laws) and is_linear(setting, term)


def in_terms_of(setting: Setting, term: Term, z: Term) -> Term | None:
    """The statistic as a constant plus Az."""
    if not forms.is_column(term) or not is_linear(setting, term) or len(leaves(term)) > 1:
        return None
    try:
        moving = times(setting.simplest(slope(setting, term, z)), z)
    except matrix_forms.NoMatrixForm:  # a stack of linear statistics
        return None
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
    for match in Match(setting).of(_QUADRATIC, core):
        u, v = (setting.simplest(slope(setting, match.values[letter], z)) for letter in "uv")
        if not match.values["M"].random:
            whole = times(setting.flipped(u), match.values["M"], v)
            symmetric = setting.agree(whole, transposed(whole))
            return whole if symmetric else times(build.num(forms.HALF), plus(whole, setting.flipped(whole)))
    raise matrix_forms.NoMatrixForm
