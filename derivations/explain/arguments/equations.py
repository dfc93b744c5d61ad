"""Ways to argue an equation."""

from collections.abc import Callable, Iterator
from functools import partial

from derivations.explain import forms, linear_forms, signs
from derivations.explain.arguments import coordinates, optima, series
from derivations.explain.derivation import Step
from derivations.explain.forms import HALF, as_power, meaning, over, plus, split, times, transposed
from derivations.explain.setting import Setting
from derivations.explain.writer import Stuck, Writer
from derivations.terms import Relation, Term, build, densities
from derivations.terms.conditions import comparisons
from derivations.terms.rewrite import summands
from derivations.terms.term import OPTIMA


def ways(writer: Writer, claim: Relation) -> Iterator[Callable[[], list[Step]]]:
    setting, sides = writer.setting, (claim[1:], claim[:0:-1])
    for a, b in sides:
        if a.op in (*OPTIMA, "optimum"):
            yield from optima.ways(writer, a, b)
            if a.op != "optimum":
                return
    ops = forms.ops(claim.left) | forms.ops(claim.right)
    if "hadamard" in ops:
        yield partial(coordinates.by_entries, writer, claim)
    if "prod" in ops and _are_products(claim):
        yield partial(_by_logarithms, writer, claim)
    if claim.left.op == "probability":
        yield partial(_by_quantile, writer, claim)
    if (response := linear_forms.binary_entry(setting, build.sub(*claim[1:]))) and not forms.pending(claim.left):
        yield partial(_by_cases, writer, claim, response)
    if setting.in_sums:
        yield partial(writer.rewritten, *claim[1:], 12)
        yield from (partial(series.telescoped, writer, claim, a, b) for a, b in sides if a.op == "sum")
        return
    chains = [split(side).chain if side.op == "mul" else () for side in claim[1:]]
    for u, v in (chains, chains[::-1]):
        if len(u) == len(v) == 2 and u[0].op == v[1].op == "inv" and u[1] is v[0]:
            yield partial(_cross_multiplied, writer, claim, u[0].args[0], u[1], v[1].args[0])
    multiplied = [partial(_multiplied, writer, claim, *found) for a, b in sides for found in _inverses(setting, a, b)]
    if multiplied and any(map(_is_inverse_of_sum, claim[1:])) and not any(map(forms.pending, claim[1:])):
        yield multiplied.pop(0)
    if wider := _widened(setting, claim):
        yield lambda: [
            *writer.fact(wider[0], longest=3),
            writer.line(
                claim, wider[1], " is a column of " if forms.is_column(wider[1]) else " is a block of ", wider[2]
            ),
        ]
    yield partial(writer.rewritten, *claim[1:], 12)
    if (path := setting.paths.get((claim.left, setting.in_sums))) and path.term is claim.right:
        yield lambda: writer.chain(path.moves)
    yield from multiplied[:2]
    if "density" in ops and _are_products(claim):
        yield partial(_by_logarithms, writer, claim)
    yield from (partial(_penrose, writer, claim, a.args[0], b) for a, b in sides if a.op == "pinv")
    yield from (
        partial(_root, writer, claim, a.args[0], b) for a, b in sides if as_power(a)[1] == HALF and a.op != "inv"
    )
    odd = (meaning(base) for side in claim[1:] for base, count in split(side).scalars if count % 2)
    if not writer.lenient and any("sqrt" in forms.ops(base) for base in odd):
        yield partial(_squared, writer, claim)
    if (
        not claim.left.is_scalar
        and not claim.left.random
        and ops.isdisjoint({"inv", *forms.PENDING})
        and forms.size(claim.left) < 10
    ):
        yield from (partial(_by_gram, writer, claim, gram) for gram in _grams(setting, forms.difference(*claim[1:])))
    yield partial(writer.rewritten, *claim[1:], 50 if len(setting.goals) == 1 else 25)


def _is_inverse_of_sum(term: Term) -> bool:
    chain = split(meaning(term) if term.op == "name" else term).chain
    return (
        bool(chain)
        and chain[0].op == "inv"
        and chain[0].args[0].op in ("add", "block")
        and (len(chain) == 1 or any(f.op == "add" for f in chain))
    )


def _inverses(setting: Setting, side: Term, other: Term) -> Iterator[tuple[Term, Term, Term, bool]]:
    """Yield (A, A × the other side, what that should come to, whether A is on the left) for side = A⁻¹B or BA⁻¹."""
    pieces = summands(side)
    for piece in pieces:
        whole = meaning(piece) if piece.op == "name" else piece
        if piece.op == "neg" and piece.args[0].op == "name":
            whole = forms.minus(meaning(piece.args[0]))
        product = split(whole)
        rest = plus(other, *(forms.minus(p) for p in pieces if p is not piece))
        if product.number < 0:
            rest, product = forms.minus(rest), split(forms.minus(whole))
        for end in (0, -1) if product.chain and not side.is_scalar else ():
            inverse = product.chain[end]
            if inverse.op == "inv" and (len(pieces) == 1 or inverse.args[0].op == "add"):
                a, kept = inverse.args[0], product.chain[1:] if end == 0 else product.chain[:-1]
                wanted = times(product.coefficient(), *kept or [forms.identity(side.shape)])
                yield a, build.mul(a, rest) if end == 0 else build.mul(rest, a), wanted, end == 0
                break


def _multiplied(writer: Writer, claim: Relation, a: Term, product: Term, wanted: Term, on_left: bool) -> list[Step]:
    """To show that A⁻¹B = C, show that AC = B."""
    steps = writer.rewritten(product, wanted, 30)
    inverse = (build.inv(a),) if forms.size(a) < 9 else ("the inverse",)
    return [
        *steps,
        writer.line(claim, "multiply on the left by " if on_left else "multiply on the right by ", *inverse),
    ]


def _cross_multiplied(writer: Writer, claim: Relation, a: Term, b: Term, c: Term) -> list[Step]:
    """To show that A⁻¹B = BC⁻¹, show that BC = AB."""
    steps = writer.rewritten(build.mul(b, c), build.mul(a, b), 6)
    return [
        *steps,
        writer.line(claim, "multiply by ", build.inv(a), " on the left and ", build.inv(c), " on the right"),
    ]


def _by_quantile(writer: Writer, claim: Relation) -> list[Step]:
    """The chance that a statistic is within a multiple of a quantile of its law."""
    for _, *sides in comparisons(claim.left.args[0]):
        for bound, other in (sides, sides[::-1]):
            for point in (base for base, count in split(bound).scalars if base.op == "quantile" and count == 1):
                statistic = over(other.args[0] if other.op == "abs" else other, over(bound, point))
                law = writer.fact(Relation("~", statistic, point.args[1]), "its law", longest=5)
                return [*law, writer.line(claim, "definition of a quantile")]
    raise Stuck


def _by_cases(writer: Writer, claim: Relation, response: Term) -> list[Step]:
    steps = []
    for value in (build.num(1), build.num(0)):
        case = Relation("=", *(forms.replaced(side, response, value) for side in claim[1:]))
        steps += [] if case.left is case.right else writer.fact(case, "if ", Relation("=", response, value), longest=3)
    return [*steps, writer.line(claim, response, " is 1 or 0")]


def _grams(setting: Setting, gap: Term) -> Iterator[Term]:
    """DᵀD or DDᵀ for the difference D of the sides, if a hypothesis or a pseudoinverse may shorten it."""
    is_first_try = not any(forms.is_zero(goal.right) and goal.left.op == "mul" for goal in setting.goals[:-1])
    if is_first_try and (setting.assumed or not forms.ops(gap).isdisjoint({"pinv", "ginv"})):
        yield from (times(setting.flipped(gap), gap), times(gap, setting.flipped(gap)))


def _by_gram(writer: Writer, claim: Relation, gram: Term) -> list[Step]:
    steps = writer.rewritten(gram, forms.zero(gram.shape), 6)
    return [*steps, writer.line(claim, "a matrix whose Gram matrix is 0 is itself 0")]


def _are_products(claim: Relation) -> bool:
    return all(a.is_scalar and a.op != "add" and forms.ops(a).isdisjoint({"log", "log_density"}) for a in claim[1:])


def _by_logarithms(writer: Writer, claim: Relation) -> list[Step]:
    def logarithm(a: Term) -> Term:
        if a.op == "prod":
            return build.sum(a.args[0], logarithm(a.args[1]))
        if a.op == "mul":
            return plus(*map(logarithm, a.args))
        if a.op == "power":
            return times(a.args[1], logarithm(a.args[0]))
        return (
            a.args[0] if a.op == "exp" else densities.logarithm(a) if a.op in ("density", "implied") else build.log(a)
        )

    steps = writer.fact(Relation("=", *map(logarithm, claim[1:])), "take logarithms", longest=9)
    return [*steps, writer.line(claim, "these are the logarithms of the two sides")]


def _root(writer: Writer, claim: Relation, a: Term, b: Term) -> list[Step]:
    """Only one matrix that is not negative has a given square."""
    steps = [*writer.fact(Relation("=", build.mul(b, b), a), longest=5), *writer.fact(signs.at_least_zero(b, False))]
    return [*steps, writer.line(claim, "take the square root")]


def _squared(writer: Writer, claim: Relation) -> list[Step]:
    """Scalars with roots in them: their squares are equal, and so are their signs."""
    squares = writer.fact(Relation("=", *(times(side, side) for side in claim[1:])), "compare the squares", longest=9)
    return [*squares, writer.line(claim, "take square roots: the sides have the same sign")]


def _penrose(writer: Writer, claim: Relation, a: Term, g: Term) -> list[Step]:
    """Only one matrix meets the four conditions."""
    ag, ga = times(a, g), times(g, a)
    pairs = ((times(ag, a), a), (times(ga, g), g), (build.transpose(ag), ag), (build.transpose(ga), ga))
    steps = [step for pair in pairs for step in writer.fact(Relation("=", *pair), longest=3)]
    return [*steps, writer.line(claim, "these are the four Penrose conditions")]


def _columns(setting: Setting) -> Iterator[tuple[Term, Term]]:
    """Yield (some columns, the matrix that has them)."""
    for name in setting.context.names:
        body = name.args[0]
        if body.op == "block" and body.data == len(body.args) > 1:
            yield from ((cell, name) for cell in body.args)
    for op, left, right in setting.context.hypotheses:
        for a, b in ((left, right), (right, left)):
            if op == "=" and a.op == "column":
                yield b, a.args[0]


def _widened(setting: Setting, claim: Relation) -> tuple[Relation, Term, Term] | None:
    """The claim about a whole matrix, of which this one is the part about some columns."""
    for part, whole in _columns(setting):
        for end in (-1, 0):
            old, new = (part, whole) if end else (transposed(part), transposed(whole))
            chains = [forms.chain_of(side) for side in claim[1:] if not forms.is_zero(side)]
            if not all(chain and chain[end] is old for chain in chains) or any(
                side.op not in ("mul", "zero", "num") and side is not old for side in claim[1:]
            ):
                continue
            sides = [times(*chain[:-1], new) if end else times(new, *chain[1:]) for chain in chains]
            wider = Relation("=", sides[0], sides[1] if len(sides) > 1 else forms.zero(sides[0].shape))
            if (
                len(chains[0]) <= 3
                and setting.agree(*wider[1:])
                and wider.left is not wider.right
                and setting.may_cite(wider)
            ):
                return wider, part, whole
    return None
