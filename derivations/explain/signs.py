"""Why a term is plainly not negative, or a matrix plainly positive semidefinite."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from derivations.explain import expansion, forms, premises, schemas
from derivations.explain.forms import as_power
from derivations.explain.patterns import Match
from derivations.explain.setting import Setting
from derivations.explain.typesetting.lines import Words
from derivations.terms import ONE, Relation, Term, build
from derivations.terms.dims import ZERO
from derivations.terms.rewrite import as_dim, summands

_ORDER = {">": 1, ">=": 1, "succ": 1, "succeq": 1, "<": -1, "<=": -1, "prec": -1, "preceq": -1}
_WEAKER = {">": ">=", "<": "<=", "succ": "succeq", "prec": "preceq"}
STRICT = frozenset(_WEAKER)
_SQUARES: Words = ("a sum of squares",)

# An entry with > also holds with >= throughout.
_SIGNS = schemas.table("""
    exp(a) > 0
    entry(counts(X), i) > 0
    norm(X) >= 0
    abs(a) >= 0
    rank(X) >= 0
    sqrt(X) >= 0
    var(a) >= 0                                   | a variance is not negative
    var(u) >= 0                                   | a covariance matrix is positive semidefinite
    var_given(u, X) >= 0                          | a conditional variance is not negative
    trace(A B) > 0  if single(A); single(B); A > 0; B > 0
                                                  | {trace(A B) = trace(sqrt(A) B sqrt(A))}, and {B >= 0}
    trace(X) > 0  if X > 0
    mean(X) > 0  if X > 0
    sum(i, X) > 0  if X > 0
    sqrt(X) > 0  if X > 0
    det(X) > 0  if X > 0
    entry(A, i, i) > 0  if A > 0
    entry(spectrum(A), i) > 0  if A > 0
    diag(vector(i, a)) > 0  if a > 0
    hadamard(A, B) > 0  if A > 0; B > 0           | it is a principal submatrix of {kron(A, B)}
    kron(A, B) > 0  if A > 0; B > 0               | the eigenvalues of a Kronecker product are products of eigenvalues
    exp(a) >= 1 + a                               | the exponential lies above its tangent at 0
    log(a) <= a - 1                               | the logarithm lies below its tangent at 1
    log(a) >= 1 - 1 / a                           | the logarithm of the reciprocal lies below its tangent at 1
    entry(spectrum(A), i) <= entry(spectrum(A), 1)          | the eigenvalues are in order
    entry(spectrum(A), i) >= entry(spectrum(A), rows(A))    | the eigenvalues are in order
    c >= u' A u  if c is eigenvalue(A, 1) u' u              | expand {u} in the eigenvectors of {A}
    c <= u' A u  if c is eigenvalue(A, rows(A)) u' u        | expand {u} in the eigenvectors of {A}
    entry(spectrum(A), 1) >= u' A u  if agree(u' u, 1)      | expand the unit vector {u} in the eigenvectors of {A}
    entry(spectrum(A), rows(A)) <= u' A u  if agree(u' u, 1)  | expand the unit vector {u} in the eigenvectors of {A}
    det(A) >= 1  if A >= I                                  | {A >= I}, so no eigenvalue is below 1
    trace(A) >= entry(spectrum(A), i)  if A >= 0            | the trace adds the eigenvalues, and none is negative
    rank(A B) <= rank(A)                          | the columns of {A B} are combinations of the columns of {A}
    rank(A B) <= rank(B)                          | the rows of {A B} are combinations of the rows of {B}
    rank(A + B) <= rank(A) + rank(B)              | the columns of {A} and {B} span those of {A + B}
    rank([[A, B]]) <= rank(A) + rank(B)           | the columns of {A} and {B} span those of {[[A, B]]}
    var(u) >= mean(var_given(u, X))               | by the law of total variance, the gap is {var(mean_given(u, X))}
    var(u) >= var(mean_given(u, X))               | by the law of total variance, the gap is {mean(var_given(u, X))}
    mean(abs(a)) >= abs(mean(a))                  | Jensen's inequality: the absolute value is convex
    mean(exp(a)) >= exp(mean(a))                  | Jensen's inequality: the exponential is convex
    mean(log(a)) <= log(mean(a))                  | Jensen's inequality: the logarithm is concave
    mean(1 / a) >= 1 / mean(a)  if a >= 0         | Jensen's inequality: the reciprocal is convex
    inv(A) > inv(B)  if not letters(A, B); not A is meant(inv(C)); B > A    | {B >= A}, and inversion reverses the order
""")


class Sign(NamedTuple):
    reasons: tuple[Words, ...] = ()
    lemmas: tuple[Relation, ...] = ()
    doubts: tuple[Relation, ...] = ()  # the inequalities on which it rests, that are not plain


def ordered(relation: Relation) -> tuple[Term, Term] | None:
    """The greater side of an inequality, and the lesser."""
    return {1: (relation.left, relation.right), -1: (relation.right, relation.left)}.get(_ORDER.get(relation.op, 0))


def at_least_zero(term: Term, strict: bool) -> Relation:
    op = (">" if strict else ">=") if term.is_scalar else ("succ" if strict else "succeq")
    return Relation(op, term, forms.zero(term.shape))


def _all(signs: Iterable[Sign], *words: str | Term | Relation) -> Sign:
    columns = zip(Sign((words,) * bool(words)), *signs, strict=True)
    return Sign(*(tuple(dict.fromkeys(each for part in column for each in part)) for column in columns))


def sign(setting: Setting, t: Term, strict: bool = False) -> Sign | None:
    found = reduced(setting, t, strict)
    return None if found.doubts else found


def reduced(setting: Setting, t: Term, strict: bool) -> Sign:
    """The plain reason for the sign if there is one, and otherwise the part on whose sign that of the whole rests."""
    doubtful = None
    for found in filter(None, _reasons(setting, t, strict)) if t.shape[0] == t.shape[1] else ():
        if not found.doubts:
            return found
        doubtful = doubtful or found
    return doubtful or Sign(doubts=(at_least_zero(t, strict),))


def of_relation(setting: Setting, relation: Relation) -> Sign:
    """Why a premise holds. One that compares two things, and is not plain, is a lemma."""
    (more, less), strict = ordered(relation) or relation[1:], relation.op in STRICT
    if forms.is_zero(less):
        return reduced(setting, more, strict)
    plain = sign(setting, expansion.collected(summands(forms.difference(more, less)), setting.same), strict)
    return plain or (Sign(lemmas=(relation,)) if setting.proof(relation) else Sign(doubts=(relation,)))


def matching(setting: Setting, schema: schemas.Schema, gap: Term, strict: bool) -> Iterator[Match]:
    """Match an inequality of a table to the gap between the sides of another. With ≥ for >, so are its premises."""
    more, less = ordered(Relation(*schema.conclusion[1:])) or schema.conclusion[2:]
    pattern = more if forms.is_zero(less) else build.neg(less) if forms.is_zero(more) else build.sub(more, less)
    for start in Match(setting).of(pattern, gap) if schema.conclusion.op in STRICT or not strict else ():
        for match in schema.cases(start):
            weak = (premise._replace(op=_WEAKER.get(premise.op, premise.op)) for premise in match.premises)
            yield match if strict else match._replace(premises=tuple(weak))


def _reasons(setting: Setting, t: Term, strict: bool) -> Iterator[Sign | None]:
    yield _stated(setting, t, strict)
    if t.op in ("num", "zero", "eye", "pi"):
        yield Sign() if forms.split(t).number > 0 or (forms.is_zero(t) and not strict) else None
    elif t.op in ("add", "size") and as_dim(t):
        yield Sign() if (t.op == "size" and t.data.at_least(ZERO)) or setting.proof(at_least_zero(t, strict)) else None
    for schema in _SIGNS(forms.ops(t)):
        for match in matching(setting, schema, t, strict):
            found = _all(of_relation(setting, premise) for premise in match.premises)
            summed = t.op == "sum" and found.reasons == (("a square",),)
            yield found._replace(reasons=(schema.words(match) or _SQUARES,)) if schema.name or summed else found
    if t.op == "name" and not _idempotent(setting, t) and (inner := sign(setting, t.args[0], strict)):
        yield inner._replace(reasons=((t, " is a sum of squares"),)) if inner.reasons == (_SQUARES,) else inner
    elif t.op == "add":
        yield _sum(setting, t, strict)
    elif listed := forms.listed_entry(t):
        yield reduced(setting, listed, strict)
    elif t.op in ("mul", "div") or (t.op in ("power", "inv") and t.is_scalar):
        yield _product(setting, t, strict)
    elif (base := as_power(t)[0]) is not t:
        yield reduced(setting, base, strict and as_power(t)[1] > 0)
    if not strict and _idempotent(setting, t) and setting.may_cite(lemma := Relation("=", build.mul(t, t), t)):
        yield Sign(((t, " is symmetric and idempotent"),), (lemma,))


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


def _sum(setting: Setting, t: Term, strict: bool) -> Sign | None:
    """Each term has the sign; or it is 1 - π, for a name whose formula puts it below 1."""
    positive = next((piece for piece in summands(t) if strict and sign(setting, piece, True)), None)
    found = _all(reduced(setting, piece, piece is positive and not t.is_scalar) for piece in summands(t))
    if not found.doubts and (positive or not strict):
        scales = forms.split(positive).scalars if positive and not t.is_scalar else ()
        return _all([found, Sign(tuple((at_least_zero(base, True),) for base, _ in scales))])
    names = [sub for sub in forms.visible(t) if sub.op == "name"]
    if t.is_scalar and len(names) == 1 and forms.size(t) < 3 and "exp" in forms.ops(forms.spelled_out(t)):
        return Sign(((names[0], " is a probability"),)) if setting.proof(at_least_zero(t, True)) else None
    return None


def _product(setting: Setting, t: Term, strict: bool) -> Sign | None:
    product, signs = forms.split(t), list[Sign | None]()
    for base, count in product.scalars:
        if count % 2 == 0 and (count < 0 or not strict):
            plain = count < 0 or sign(setting, base, True)
            signs.append(Sign(() if plain else (_SQUARES if base.op == "norm" else ("a square",),)))
        elif forms.is_word(base):
            signs.append(_chain(setting, base.args, strict and count > 0))
        else:
            signs.append(None if base is t else reduced(setting, base, strict and count > 0))
    signs.append(_chain(setting, product.chain, strict))
    return _all(filter(None, signs)) if product.number > 0 and all(signs) else None


def _chain(setting: Setting, chain: Sequence[Term], strict: bool) -> Sign | None:
    """BᵀAB, for an A that is positive semidefinite."""
    if len(chain) < 2:
        return reduced(setting, chain[0], strict) if chain else Sign()
    first, last = chain[0], chain[-1]
    if setting.same(setting.flipped(last)) != setting.same(first) and not (first is last and setting.symmetric(first)):
        return None
    if strict and not (as_power(last)[1] < 0 or setting.agree(build.rank(last), build.size(last.shape[1]))):
        return None
    rank = Sign(((last, " has full column rank"),) if strict and as_power(last)[1] > 0 else ())
    if len(chain) == 2:
        return _all([rank], "a sum of squares" if last.shape[1] == ONE else "a Gram matrix")
    if (inner := _chain(setting, chain[1:-1], strict)) is None:
        return None
    quoted = inner.lemmas or (len(inner.reasons) == 1 and isinstance(inner.reasons[0][0], Relation))
    return _all([inner, rank], *[at_least_zero(chain[1], strict)] * (len(chain) == 3 and not quoted))


def _idempotent(setting: Setting, t: Term) -> bool:
    return not t.is_scalar and setting.symmetric(t) and setting.agree(build.mul(t, t), t)
