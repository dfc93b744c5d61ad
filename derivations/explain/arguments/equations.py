"""Ways to argue an equation."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from derivations.explain import forms, linear_forms, schemas
from derivations.explain.arguments import coordinates, optima, series
from derivations.explain.derivation import Step
from derivations.explain.forms import meaning, over, plus, split, times
from derivations.explain.patterns import word
from derivations.explain.rewrite_paths import joined
from derivations.explain.rules.calculus import tidy
from derivations.explain.setting import Setting
from derivations.explain.writer import Way, Writer
from derivations.terms import Relation, Term, build, densities
from derivations.terms.conditions import comparisons
from derivations.terms.term import OPTIMA

# Plans that are better than a chain of rewrites, where they fit.
_FIRST = schemas.table("""
    a = b  if prod(i, c) in parts(a b); logarithm(a) = logarithm(b)  | these are the logarithms of the two sides
    a = b  if given a >= b; given b >= a          | each is at most the other
    A = B  if given C M = C N; A is M; B is N; tall(C)  | {C M = C N}, and {C} has full column rank
    a / c = b / c  if not fixed(c); a = b         | divide by {c}
    sqrt(A) B = B sqrt(A)  if A B = B A           | {sqrt(A)} is a polynomial in {A}
    inv(A) = M inv(B) N  if is_sum(A); is_sum(B); square(M); A = inverted(M inv(B) N)  | invert both sides
    inv(A) B = B inv(C)  if B C = A B             | multiply by {inv(A)} on the left and {inv(C)} on the right
    meant(inv(A)) = B  if is_sum(A); not pending(B); A B = I  | multiply on the left by {inv(A) or the inverse}
    meant(r inv(A) M Z N) = Y  if is_sum(A); is_sum(Z); not pending(Y); A Y = r M Z N
                                                  | multiply on the left by {inv(A) or the inverse}
    M Z = N Z  if A in wholes(Z); M A = N A       | {Z} is {kind(Z)} of {A}
    M Z = 0  if A in wholes(Z); M A = 0           | {Z} is {kind(Z)} of {A}
    Z' M = Z' N  if A in wholes(Z); A' M = A' N   | {Z} is {kind(Z)} of {A}
    Z' M = 0  if A in wholes(Z); A' M = 0         | {Z} is {kind(Z)} of {A}
""")
# Plans for when a short search finds no chain.
_LAST = schemas.table("""
    X + meant(r inv(A) M) = Y  if is_sum(A); A (Y - X) = r M  | multiply on the left by {inv(A) or the inverse}
    X + r B inv(A) = Y  if is_sum(A); (Y - X) A = r B         | multiply on the right by {inv(A) or the inverse}
    meant(r inv(A) M) = Y  if A Y = r M           | multiply on the left by {inv(A) or the inverse}
    meant(r B inv(A)) = Y  if Y A = r B           | multiply on the right by {inv(A) or the inverse}
    a = b  if density(u, X) in parts(a b); logarithm(a) = logarithm(b)  | these are the logarithms of the two sides
    pinv(A) = G  if A G A = A; G A G = G; transpose(A G) = A G; transpose(G A) = G A
                                                  | these are the four Penrose conditions
    sqrt(X) = Y  if Y Y = X; Y >= 0               | take the square root
    meant(sum(i, a)) = r sum(j, b)  if a = r at(b, j, i)      | add these over {i}
    [[W, X], [Y, Z]] [[u], [v]] = [[w], [z]]  if W u + X v = w; Y u + Z v = z  | these are the two rows of blocks
    U inv(U' M U) U' = B  if V in annihilated(U); B V = 0; B M U = U
                                                  | the sides agree on the columns of {V} and {M U}, which are a basis
    A = B  if given rank(A) = rank(B); symmetric(A); symmetric(B); A A = A; B B = B; A B = B
                                                  | one projects within the other, and they have the same rank
    a = b  if has_root(a, b); a a = b b           | take square roots: the sides have the same sign
    A = B  if may_vanish(A - B); (A - B)' (A - B) = 0  | a matrix whose Gram matrix is 0 is itself 0
    A = B  if may_vanish(A - B); (A - B) (A - B)' = 0  | a matrix whose Gram matrix is 0 is itself 0
""")


def ways(writer: Writer, claim: Relation) -> Iterator[Way]:
    setting, sides = writer.setting, (claim[1:], claim[:0:-1])
    for a, b in sides:
        if a.op in (*OPTIMA, "optimum"):
            yield from optima.ways(writer, a, b)
            if a.op != "optimum":
                return
    if "hadamard" in forms.ops(claim.left) | forms.ops(claim.right):
        yield partial(coordinates.by_entries, writer, claim)
    if claim.left.op == "probability":
        yield from (partial(writer.hence, claim, [law], "definition of a quantile") for law in _pivots(claim.left))
    yield from by_cases(writer, claim)
    planned = claim in writer.premises and len(setting.goals) > 1  # then it is to be shown directly
    yield from writer.plans(claim, _FIRST) if not (setting.in_sums or planned) else ()
    yield partial(writer.rewritten, *claim[1:], 30 if planned else 12)
    if setting.in_sums:
        yield from (partial(series.telescoped, writer, claim, a, b) for a, b in sides if a.op == "sum")
        return
    if (path := setting.paths.get((claim.left, setting.in_sums))) and path.term is claim.right:
        yield lambda: writer.chain(path.moves)
    if not planned:
        yield from writer.plans(claim, _LAST)
        yield partial(writer.rewritten, *claim[1:], 50 if len(setting.goals) == 1 else 25)


def by_cases(writer: Writer, claim: Relation) -> Iterator[Way]:
    """A relation in one Bernoulli response is checked at its two values."""

    def case(response: Term, value: Term) -> list[Step]:
        left, right = (tidy(writer.setting, forms.replaced(side, response, value)) for side in claim[1:])
        steps = writer.fact(Relation(claim.op, left, right), 4) if left is not right else []
        told = (replace(s, words=joined([("if ", Relation("=", response, value)), s.words])) for s in steps[:1])
        return [*told, *steps[1:]]

    if (y := linear_forms.binary_entry(writer.setting, build.sub(*claim[1:]))) and not forms.pending(claim.left):
        yield lambda: [*case(y, build.num(1)), *case(y, build.num(0)), writer.line(claim, y, " is 1 or 0")]


def _pivots(chance: Term) -> Iterator[Relation]:
    """The law of the statistic that an event compares with a multiple of a quantile."""
    for _, *sides in comparisons(chance.args[0]):
        for bound, other in (sides, sides[::-1]):
            for point in (base for base, count in split(bound).scalars if base.op == "quantile" and count == 1):
                statistic = over(other.args[0] if other.op == "abs" else other, over(bound, point))
                yield Relation("~", statistic, point.args[1])


@word
def is_sum(setting: Setting, a: Term) -> bool:
    return a.op in ("add", "block")


@word
def has_root(setting: Setting, *terms: Term) -> bool:
    return any("sqrt" in forms.ops(meaning(base)) for a in terms for base, count in split(a).scalars if count % 2)


@word
def may_vanish(setting: Setting, gap: Term) -> bool:
    """Whether it is short and fixed, and a hypothesis or a pseudoinverse may shorten its Gram matrix."""
    plain = not gap.random and forms.ops(gap).isdisjoint({"inv", *forms.PENDING}) and forms.size(gap) < 14
    return plain and bool(setting.assumed or forms.ops(gap) & {"pinv", "ginv"})


@word
def logarithm(setting: Setting, a: Term) -> Term | None:
    """The logarithm of a product in which there is none yet."""
    if a.op == "add" or forms.ops(a) & {"log", "log_density"}:
        return None
    if a.op in ("prod", "mul", "power"):
        logs = [
            logarithm(setting, part) or build.log(part) for part in forms.children(a)[: 1 if a.op == "power" else None]
        ]
        return (
            build.sum(a.args[0], *logs) if a.op == "prod" else plus(*logs) if a.op == "mul" else times(a.args[1], *logs)
        )
    return a.args[0] if a.op == "exp" else densities.logarithm(a) if a.op in ("density", "implied") else build.log(a)


@word
def wholes(setting: Setting, part: Term) -> list[Term]:
    """The matrices that have these columns among their own."""
    rows = (name for name in setting.context.names if name.args[0].op == "block" and name.shape[0] == part.shape[0])
    pairs = (pair for op, *sides in setting.context.hypotheses if op == "=" for pair in (sides, sides[::-1]))
    named = [name for name in rows if part in name.args[0].args and name.shape != part.shape]
    return named + [a.args[0] for a, b in pairs if a.op == "column" and b is part]


@word
def annihilated(setting: Setting, u: Term) -> list[Term]:
    """Each V for which UᵀV = 0 is assumed, and whose columns are enough to fill the space with those of U."""
    chains = (split(each.old).chain for each in setting.assumed if forms.is_zero(each.new))
    others = (times(*chain[1:]) for chain in chains if chain[:1] == (forms.transposed(u),))
    return [v for v in others if v.shape[1].plus(u.shape[1]) == u.shape[0]]


@word
def kind(setting: Setting, part: Term) -> str:
    return "a column" if forms.is_column(part) else "a block"
