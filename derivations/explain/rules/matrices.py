"""Transposes, inverses, powers, traces, ranks and determinants."""

from fractions import Fraction

from derivations.explain import forms
from derivations.explain.forms import as_power, raised, split
from derivations.explain.patterns import constructor, word
from derivations.explain.rules import brackets, results
from derivations.explain.rules.rule import Rewrite, because, identities, rule, run_rule
from derivations.explain.setting import Setting
from derivations.terms import Relation, Term, build


@rule("transpose", minor=True)
def transposes(setting: Setting, term: Term) -> Rewrite | None:
    inner = term.args[0]
    if inner.op == "name" and not inner.is_scalar and setting.symmetric(inner):
        lemma = Relation("=", term, inner)
        return because(inner, lemma, lemmas=[lemma]) if setting.may_cite(lemma) else None
    if setting.plainly_symmetric(inner) and not inner.is_scalar and (inner.op != "mul" or "pinv" in forms.ops(inner)):
        return because(inner, inner, " is symmetric") if forms.size(inner) < 9 else because(inner, "by symmetry")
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


@word
def shrinks(setting: Setting, term: Term) -> bool:
    return any(each(setting, term) for each in (cancel, results.evaluations, results.short_products, brackets.absorb))


@word
def inverted(setting: Setting, product: Term) -> Term:
    return inverse_of_product.applied(setting, constructor("inv")(product))


@word
def is_aim(setting: Setting, a: Term, b: Term) -> bool:
    """Whether this equation is what is being shown, so that its name is no argument for it."""
    return any({setting.same(a), setting.same(b)} == {*map(setting.same, goal[1:])} for goal in setting.goals)


inverses = identities("""
    inv(inv(A)) = A                               | inverse of an inverse
    inv(A) = I  if A is I                         | inverse of the identity
    inv(r I + s I) = I / (r + s)                  | inverse of a multiple of the identity
    inv(c A) = inv(A) / c                         | take the scalar out of the inverse
    inv(U A U' + c I) = U inv(A + c I) U'  if letters(U); U U' = I  | {U} is orthogonal
    pinv(A) = inv(A' A) A'  if tall(A)            | {A} has full column rank
    A pinv(A) A = A                               | Penrose condition {A pinv(A) A = A}
    pinv(A) A pinv(A) = pinv(A)                   | Penrose condition {pinv(A) A pinv(A) = pinv(A)}
    transpose(pinv(A)) A' = A pinv(A)             | {A pinv(A)} is symmetric
    A' transpose(pinv(A)) = pinv(A) A             | {pinv(A) A} is symmetric
    A' A pinv(A) = A'                             | {A pinv(A)} is symmetric, and {A pinv(A) A = A}
    pinv(A) A A' = A'                             | {pinv(A) A} is symmetric, and {A pinv(A) A = A}
    A ginv(A) A = A                               | definition of a generalised inverse
    A ginv(A' A) A' A = A                         | {A ginv(A' A) A' A = A}, for any generalised inverse
    A pinv(A' A) A' A = A                         | {A pinv(A' A) A' A = A}, for any generalised inverse
    A' A ginv(A' A) A' = A'                       | {A' A ginv(A' A) A' = A'}, for any generalised inverse
    A' A pinv(A' A) A' = A'                       | {A' A pinv(A' A) A' = A'}, for any generalised inverse
""")
inverse_of_product = identities("inv(A B) = inverted(B) inv(A) | inverse of a product")
push_through = identities(
    """
    meant(inv(I + s U V)) U = U N  if N := inv(I + s V U); not is_aim(first U, U N)    | the push-through identity
    V meant(inv(I + s U V)) = N V  if N := inv(I + s V U); not is_aim(V last, N V)     | the push-through identity
    meant(inv(s U V + c I)) U = U N  if N := inv(s V U + c); not is_aim(first U, U N)  | the push-through identity
    V meant(inv(s U V + c I)) = N V  if N := inv(s V U + c); not is_aim(V last, N V)   | the push-through identity
    """,
    reversible=True,
)
traces = identities(
    """
    trace(a) = a                                  | a scalar is its own trace
    trace(A) = spread(it)                         | the trace is linear
    trace(meant(diag(vector(i, a)))) = sum(i, a)  | add up the diagonal
    trace(A) = rows(A)  if A is I                 | trace of the identity
    trace(A pinv(A)) = rank(A)                    | {A pinv(A)} is idempotent, and has the rank of {A}
    trace(pinv(A) A) = rank(A)                    | {pinv(A) A} is idempotent, and has the rank of {A}
    trace(A ginv(A)) = rank(A)                    | {A ginv(A)} is idempotent, and has the rank of {A}
    trace(ginv(A) A) = rank(A)                    | {ginv(A) A} is idempotent, and has the rank of {A}
    trace(A B) = a  if B A is a                   | the trace is cyclic
    trace(A B) = trace(B A)  if shrinks(B A); not shrinks(A B)  | the trace is cyclic
    """,
    minor=True,
)
ranks = identities("""
    rank(A) = rows(A)  if A is I                  | rank of the identity
    rank(A B) = rank(B)  if letters(A); tall(A)   | {A} has full column rank
    rank(A B) = rank(A)  if letters(B); tall(B')  | {B} has full row rank
    rank(A) = columns(A)  if letters(A); tall(A)  | the columns of {A} are independent
    rank(meant(I - meant(A inv(A' A) A')) B) = rank(folded([[A, B]])) - rank(A)  | what {B} adds to the span of {A}
    rank(A) = trace(A)  if A A = A                | the rank of an idempotent matrix is its trace
    rank(A transpose(A)) = rank(A)                | a Gram matrix has the rank of its factor
    rank(A' A) = rank(A)                          | a Gram matrix has the rank of its factor
    rank(transpose(A)) = rank(A)                  | rank of a transpose
""")
determinants = identities("""
    det(a) = a                                    | determinant of a scalar
    det(A) = 1  if A is I                         | determinant of the identity
    det(M A) = 0  if given A u = 0; not u = 0     | it is singular, since {A u = 0}
    det(A) = 0  if agree(det(A), 0); k := value(rank(A)); not rank(X) in parts(k); rank(A) = k
                                                  | it is singular: {rank(A) = k}
    det(transpose(A)) = det(A)                    | determinant of a transpose
    det(inv(A)) = 1 / det(A)                      | determinant of an inverse
    det(c A) = c^rows(A) det(A)                   | each row is scaled
    det(A B C) = det(A) det(B) det(C)             | determinant of a product
    det(A B) = det(A) det(B)                      | determinant of a product
""")
determinant_lemma = identities("""
    det(c I + r U V) = c^(rows(U) - columns(U)) det(r V U + c I)     | Sylvester's determinant identity
    det(A + r U V) = det(A) det(I + r V inv(A) U)  if invertible(A)  | Sylvester's determinant identity
""")
norms = identities("norm(X)^2 = trace(X' X) | write out the squared length", reversible=True)
powers = identities(
    """
    A^2 = A A                                     | write out the power
    A^3 = A A A                                   | write out the power
    A^-2 = inv(A) inv(A)                          | write out the power
    """,
    reversible=True,
)
