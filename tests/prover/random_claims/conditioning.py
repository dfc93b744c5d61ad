"""Random claims on conditional means, independent draws and limits."""

import contextlib
from random import Random

from derivations.latex import read_context
from derivations.search import closed_form
from derivations.search.limit_laws import limiting_law
from derivations.terms import ONE, Dim, Relation, build, conditioning, limits, subterms
from derivations.terms.rewrite import substitute
from tests.prover.random_claims.algebra import BUDGET

K, N = Dim.of("k"), limits.N
FIXED = [r"a \in \mathbb{R}", r"b \in \mathbb{R}^k", "a > 0"]
JOINT = [*FIXED, r"x \in \mathbb{R}^k", r"y, z \in \mathbb{R}", r"x, y, z \text{ are random}"]
DRAWS = [*FIXED, r"x_i \in \mathbb{R}^k", r"u_i \in \mathbb{R}", r"(x_i, u_i) \text{ are iid}"]
SEQUENCES = [*FIXED, r"s_n \in \mathbb{R}^k", r"t_n \in \mathbb{R}", r"s_n, t_n \text{ are random sequences}"]
SETTINGS = {
    "joint": [
        JOINT,
        [*JOINT, r"E[y \mid x] = x^T b", "z^2 = z"],
        [*JOINT, r"E[y \mid z] = 0", r"E[y^2 \mid z] = a^2"],
        [*JOINT, r"y \perp z", r"w \sim N(a, 1)"],
        [*JOINT, r"w \sim (b, I)"],
    ],
    "draws": [DRAWS, [*DRAWS, r"E[u_i \mid x_i] = 0"], [*DRAWS, r"v_i \overset{iid}{\sim} (a, 1)"]],
    "limits": [
        [*DRAWS, r"E[x_i x_i^T] \succ 0", "u_i > 0"],
        [*DRAWS, r"E[x_i x_i^T] \succ 0", "E[x_i u_i] = 0"],
        [*FIXED, r"u_i \overset{iid}{\sim} N(a, 1)"],
        [*SEQUENCES, r"\sqrt{n}(s_n - b) \xrightarrow{d} N(0, I)", r"t_n \xrightarrow{p} a"],
        [*SEQUENCES, r"s_n \xrightarrow{d} N(b, I)", r"\sqrt{n}(t_n - a) \xrightarrow{d} N(0, 1)"],
    ],
    "points": [[*FIXED, r"A \in \mathbb{R}^{k \times k}", r"A \succeq 0", r"t \in \mathbb{R}"]],
}


class Maker:
    """Random scalars and columns of k entries. `places` are the positions at which draws may stand."""

    def __init__(self, context, rng, kind):
        self.context, self.rng, self.kind, self.sums = context, rng, kind, 0
        self.drawn = [s for s in context.symbols if s.shape[0] == N]
        self.plain = [s for s in context.symbols if s not in self.drawn and s.shape[1] == ONE]

    def draws(self, places):
        pairs = [(s, i) for s in self.drawn for i in places]
        return [build.entry(s, i) if s.shape[1] == ONE else build.transpose(build.row(s, i)) for s, i in pairs]

    def leaf(self, rows, places):
        options = [t for t in (*self.plain, *self.draws(places) * 2) if t.shape[0] == rows]
        return self.rng.choice([*options, *(t for t in options if t.random), *[build.num(2)] * (rows == ONE)])

    def conditions(self, places):
        options = [*(s for s in self.plain if s.random), *self.draws(places), *self.drawn]
        options += [self.term(ONE, 1, places)]
        if self.kind == "joint" and self.rng.random() < 0.15:
            return [conditioning.event(self.plain[4], build.num(1))]
        return self.rng.sample(options, self.rng.choice([0, 1, 1, 2]))

    def term(self, rows, depth, places=()):
        rng = self.rng
        if depth <= 0:
            return self.leaf(rows, places)

        def part(rows=ONE, places=places):
            return self.term(rows, depth - rng.choice([1, 1, 2]), places)

        def average():
            self.sums += 1
            i = build.index(f"i_{self.sums}", N)
            return build.div(build.sum(i, part(rows, (i, *places[: rng.randrange(2)]))), build.size(N))

        def solved():
            i = build.index("m", N)
            x = next((x for x in self.draws([i]) if x.shape[0] == K), self.leaf(K, ()))
            ridge = build.mul(self.leaf(ONE, ()), build.eye(K))
            square = (
                self.context.symbols[2] if self.kind == "points" else build.sum(i, build.mul(x, build.transpose(x)))
            )
            return build.mul(build.inv(build.add(square, ridge)), part(K))

        ways = [
            lambda: rng.choice([build.add, build.sub])(part(rows), part(rows)),
            lambda: build.mul(part(), part(rows)),
        ]
        if rows == ONE:
            ways += [lambda: build.mul(build.transpose(part(K)), part(K)), lambda: build.power(part(), build.num(2))]
            ways += [lambda: rng.choice([build.exp, build.log, build.sqrt, build.abs, build.inv])(part())]
        if self.drawn:
            ways += [average] * 3
        if self.kind in ("joint", "draws"):
            ways += [lambda: conditioning.mean(part(rows), *self.conditions(places))] * 2
            ways += [lambda: conditioning.cov(part(rows), part(), *self.conditions(places))]
        else:
            ways += [lambda: build.div(part(rows), part()), *[solved] * (rows == K)]
        if self.kind == "limits":
            ways += [lambda: rng.choice([build.mul, build.div])(part(rows), build.sqrt(build.size(N)))]
        return rng.choice(ways)()

    def mutant(self, term):
        inner = [
            t for t in subterms(term) if t.shape in ((ONE, ONE), (K, ONE)) and t.op in ("add", "mul", "mean", "sym")
        ]
        old = self.rng.choice(inner or [term])
        return substitute(
            term, {old: self.rng.choice([build.neg(old), build.add(old, old), self.leaf(old.shape[0], ())])}
        )


def _subject(context, maker):
    rng, rows = maker.rng, maker.rng.choice([ONE, ONE, K])
    places = rng.choice([(), (build.index("i", N),), (build.index("i", N), build.index("j", N)), (build.num(1),)])
    places *= maker.kind == "draws"
    term = maker.term(rows, rng.randint(1, 3), places)
    if maker.kind == "points":
        point, side = rng.choice([(build.num(0), 0), (build.num(0), 1), (maker.plain[0], -1), (None, 1)])
        return limits.lim(term, context.symbols[-1], point, side)
    return limits.plim(term) if maker.kind == "limits" else conditioning.mean(term, *maker.conditions(places))


def _about(context, maker):
    left = _subject(context, maker)
    if (right := closed_form(context, left, BUDGET)) is not None:
        yield Relation("=", left, right)
        yield Relation("=", maker.mutant(left), right)
    if left.op != "plim":
        yield Relation("=", left, maker.mutant(left))
        if left.is_scalar and left.op != "lim":
            yield Relation(">=", left, maker.rng.choice([build.num(0), maker.mutant(left)]))
        return
    a = left.args[0]
    scaled = build.mul(build.sqrt(build.size(N)), build.sub(a, right)) if right else a
    if (law := limiting_law(context, scaled, BUDGET)) is not None:
        yield Relation("~", limits.dlim(scaled), law)
        yield Relation("~", limits.dlim(maker.mutant(scaled)), law)
        if scaled.is_scalar and law.op == "normal":
            square = build.div(build.power(scaled, build.num(2)), law.args[1])
            yield Relation("~", limits.dlim(square), build.chi2(build.num(1)))


def claims(seed, kinds):
    rng = Random(seed)
    while True:
        kind = rng.choice(kinds)
        given = rng.choice(SETTINGS[kind])
        context = read_context("none", given)
        with contextlib.suppress(ValueError):  # a mutant may put something in the place of a limit's variable
            for relation in _about(context, Maker(context, rng, kind)):
                yield "none", given, context, relation
