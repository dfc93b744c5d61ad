"""Why a term is plainly not negative, or a matrix plainly positive semidefinite."""

from typing import NamedTuple

from derivations.explain import expansion, forms, premises
from derivations.explain.forms import as_power
from derivations.explain.setting import Setting
from derivations.explain.typesetting.lines import Words
from derivations.terms import Relation, Term, build
from derivations.terms.dims import ZERO
from derivations.terms.rewrite import as_dim, summands

_ORDER = {">": 1, ">=": 1, "succ": 1, "succeq": 1, "<": -1, "<=": -1, "prec": -1, "preceq": -1}
STRICT = frozenset({">", "<", "succ", "prec"})


class Sign(NamedTuple):
    reasons: tuple[Words, ...] = ()
    lemmas: tuple[Relation, ...] = ()


def ordered(relation: Relation) -> tuple[Term, Term] | None:
    """The greater side of an inequality, and the lesser."""
    return {1: (relation.left, relation.right), -1: (relation.right, relation.left)}.get(_ORDER.get(relation.op, 0))


def at_least_zero(term: Term, strict: bool) -> Relation:
    op = (">" if strict else ">=") if term.is_scalar else ("succ" if strict else "succeq")
    return Relation(op, term, forms.zero(term.shape))


def _all(signs: list[Sign | None], *words: str | Term | Relation) -> Sign | None:
    if any(each is None for each in signs):
        return None
    reasons = [reason for each in signs if each for reason in each.reasons]
    return Sign(
        tuple(dict.fromkeys([words] * bool(words) + reasons)),
        tuple(lemma for each in signs if each for lemma in each.lemmas),
    )


def sign(setting: Setting, t: Term, strict: bool = False) -> Sign | None:
    if t.shape[0] != t.shape[1]:
        return None
    if stated := _stated(setting, t, strict):
        return stated
    if t.op in ("num", "zero", "eye", "pi", "exp"):
        return Sign() if (forms.split(t).number > 0 if strict else forms.split(t).number >= 0) else None
    if t.op == "add" and as_dim(t):
        return Sign() if setting.proof(at_least_zero(t, strict)) else None
    if t.op == "size" or (t.op == "entry" and t.args[0].op == "counts"):
        return Sign() if t.op == "entry" or t.data.at_least(ZERO) or setting.proof(at_least_zero(t, strict)) else None
    return _by_form(setting, t, strict) or (None if strict else _projection(setting, t))


def _stated(setting: Setting, t: Term, strict: bool) -> Sign | None:
    """The term is the gap in an inequality that is assumed, or that is known."""
    for given in (*setting.context.hypotheses, *(known.relation for known in setting.citations.results)):
        sides = ordered(given) if given.op in STRICT or not strict else None
        if not sides or sides[0].shape != t.shape or forms.letters(gap := forms.difference(*sides)) != forms.letters(t):
            continue
        if any(setting.equal(each) == setting.equal(t) for (each,) in premises.reindexed([gap], t.indices)):
            if given in setting.context.hypotheses:
                return Sign(() if t.op == "sym" and t.is_scalar else ((given,),))
            if setting.citations.stating(given):
                return Sign(((given,),), (given,))
    return None


def _by_form(setting: Setting, t: Term, strict: bool) -> Sign | None:
    if t.op == "name":
        inner = sign(setting, t.args[0], strict)
        if inner and t.is_scalar and inner.reasons == (("a sum of squares",),):
            return Sign(((t, " is a sum of squares"),), inner.lemmas)
        return inner if t.is_scalar or not _idempotent(setting, t) else None
    if t.op == "add":
        signs = [sign(setting, piece, False) for piece in summands(t)]
        positive = next((piece for piece in summands(t) if strict and sign(setting, piece, True)), None)
        if positive and not t.is_scalar:
            scales = tuple((at_least_zero(base, True),) for base, _ in forms.split(positive).scalars)
            signs += [sign(setting, positive, True), Sign(scales)]
        if standard := _standard(setting, t, strict):
            return standard
        if strict and not positive:
            return _inverses(setting, t, strict)
        return _all(signs) or _complement(setting, t) or _inverses(setting, t, strict)
    if t.op == "entry" and t.args[0].op == "spectrum":
        return sign(setting, t.args[0].args[0], strict)
    if listed := forms.listed_entry(t):
        return sign(setting, listed, strict)
    if t.op == "sum":
        inner = sign(setting, t.args[1], strict)
        return (
            Sign((("a sum of squares",),))
            if inner and inner.reasons in ((("a square",),), (("a sum of squares",),))
            else inner
        )
    if t.op == "var" and not strict:
        return Sign(
            (("a variance is not negative" if t.is_scalar else "a covariance matrix is positive semidefinite",),)
        )
    if t.op in ("norm", "abs", "rank") or (t.op == "sqrt" and not strict):
        return None if strict else Sign()
    if (
        t.op == "trace"
        and t.args[0].op == "mul"
        and len(pair := t.args[0].args) == 2
        and pair[0].shape == pair[1].shape
    ):
        root = build.sqrt(pair[0])
        sandwich = Relation("=", t, build.trace(build.mul(root, pair[1], root)))
        if found := _all([sign(setting, factor, strict) for factor in pair], sandwich):
            return found
    if t.op in ("mean", "trace", "sqrt", "det") or (t.op == "entry" and len(t.args) == 3 and t.args[1] is t.args[2]):
        return sign(setting, t.args[0], strict)
    if t.op == "diag" and not t.is_scalar and t.args[0].op == "vector":
        return sign(setting, t.args[0].args[1], strict)
    if t.op in ("mul", "div", "neg") or (t.op in ("power", "inv") and t.is_scalar):
        return _product(setting, t, strict)
    base, count = as_power(t)
    return sign(setting, base, strict and count > 0) if base is not t else None


def _standard(setting: Setting, t: Term, strict: bool) -> Sign | None:
    """The tangents of exp and log, and the order of eigenvalues."""
    known: list[tuple[Term, str]] = []
    for sub in () if strict or not t.is_scalar else forms.visible(t):
        if sub.op == "exp":
            known.append(
                (build.sub(sub, build.add(forms.UNITY, *sub.args)), "the exponential lies above its tangent at 0")
            )
        elif sub.op == "log":
            known.append(
                (build.sub(sub.args[0], build.add(forms.UNITY, sub)), "the logarithm lies below its tangent at 1")
            )
            reciprocal = build.sub(build.add(sub, build.inv(*sub.args)), forms.UNITY)
            known.append((reciprocal, "the logarithm of the reciprocal lies below its tangent at 1"))
        elif sub.op == "entry" and sub.args[0].op == "spectrum":
            first, last = (build.entry(sub.args[0], k) for k in (forms.UNITY, build.size(sub.args[0].shape[0])))
            known += [(build.sub(*pair), "the eigenvalues are in order") for pair in ((first, sub), (sub, last))]
    return next((Sign(((why,),)) for gap, why in known if setting.equal(gap) == setting.equal(t)), None)


def _complement(setting: Setting, t: Term) -> Sign | None:
    """1 - π for a name whose formula puts it below 1."""
    names = [sub for sub in forms.visible(t) if sub.op == "name"]
    if t.is_scalar and len(names) == 1 and any(sub.op == "exp" for sub in forms.visible(forms.spelled_out(t))):
        return Sign(((names[0], " is a probability"),)) if setting.proof(at_least_zero(t, True)) else None
    return None


def _inverses(setting: Setting, t: Term, strict: bool) -> Sign | None:
    """A⁻¹ - B⁻¹, where 0 ≺ A ⪯ B. If A and B are plain letters, that is the theorem itself."""
    pieces = sorted(summands(t), key=lambda piece: piece.op == "neg")
    if len(pieces) != 2 or pieces[1].op != "neg" or {pieces[0].op, pieces[1].args[0].op} != {"inv"}:
        return None
    a, b = pieces[0].args[0], pieces[1].args[0].args[0]
    gap = expansion.collected(summands(forms.difference(b, a)), setting.same)
    order = Relation("succ" if strict else "succeq", b, a)
    if a.op == b.op == "sym" or t.is_scalar or not setting.proof(order):
        return None
    inner = sign(setting, gap, strict)
    return Sign(((order, ", and inversion reverses the order"),), inner.lemmas if inner else (order,))


def _product(setting: Setting, t: Term, strict: bool) -> Sign | None:
    product = forms.split(t)
    if product.number <= 0:
        return None
    signs: list[Sign | None] = []
    for base, count in product.scalars:
        if count % 2 == 0 and (count < 0 or not strict):
            signs.append(
                Sign(
                    (("a sum of squares" if base.op == "norm" else "a square",),)
                    if count > 0 and not sign(setting, base, True)
                    else ()
                )
            )
        elif forms.is_word(base):
            signs.append(_chain(setting, base.args, strict and count > 0))
        else:
            signs.append(None if base is t else sign(setting, base, strict and count > 0))
    return _all([*signs, _chain(setting, product.chain, strict)])


def _chain(setting: Setting, chain: tuple[Term, ...], strict: bool) -> Sign | None:
    """BᵀAB, for an A that is positive semidefinite."""
    if len(chain) < 2:
        return sign(setting, chain[0], strict) if chain else Sign()
    first, last = chain[0], chain[-1]
    if setting.same(setting.flipped(last)) != setting.same(first) and not (first is last and setting.symmetric(first)):
        return None
    if strict and not (as_power(last)[1] < 0 or setting.agree(build.rank(last), build.size(last.shape[1]))):
        return None
    rank = Sign(((last, " has full column rank"),) if strict and as_power(last)[1] > 0 else ())
    if len(chain) == 2:
        return _all(
            [rank], "a sum of squares" if last.shape[1] == first.shape[0] == forms.UNITY.shape[0] else "a Gram matrix"
        )
    inner = _chain(setting, chain[1:-1], strict)
    if (
        len(chain) == 3
        and inner
        and not inner.lemmas
        and not (len(inner.reasons) == 1 and isinstance(inner.reasons[0][0], Relation))
    ):
        return _all([Sign(((at_least_zero(chain[1], strict),),)), inner, rank])
    return _all([inner, rank])


def _idempotent(setting: Setting, t: Term) -> bool:
    return not t.is_scalar and setting.symmetric(t) and setting.agree(build.mul(t, t), t)


def _projection(setting: Setting, t: Term) -> Sign | None:
    if not _idempotent(setting, t):
        return None
    lemma = Relation("=", build.mul(t, t), t)
    return Sign(((t, " is symmetric and idempotent"),), (lemma,)) if setting.may_cite(lemma) else None
