"""Random terms of matrix algebra, each compared with its closed form, with mutants of that, and with other terms."""

import contextlib
from fractions import Fraction
from random import Random

from derivations.latex import read_context
from derivations.search import closed_form, law_of
from derivations.terms import ONE, SCALAR, Relation, build, subterms
from derivations.terms.rewrite import substitute

BUDGET = 15_000
SQUARE = r"A, B \in \mathbb{R}^{n \times n}"
OTHERS = [r"C \in \mathbb{R}^{n \times m}", r"u, v \in \mathbb{R}^n", r"a, b \in \mathbb{R}"]
SETTINGS = [
    *((model, []) for model in ("linear", "intercept", "simple", "partitioned", "gls", "ridge", "oneway", "logistic")),
    ("none", [SQUARE, *OTHERS]),
    ("none", [SQUARE, *OTHERS, r"A \succ 0", r"B \succeq 0", "a > 0"]),
    ("none", [SQUARE, *OTHERS, "A^T = A", "A^2 = A", "B^T B = I"]),
    ("none", [SQUARE, *OTHERS, "A u = a u", "C^T C = I", "v_i > 0"]),
    ("none", [SQUARE, *OTHERS, r"B \succeq 0", r"z \sim N(u, B)", r"w \sim (v, I)", r"t \sim N(0, 1)"]),
    ("none", [r"A, B \in \mathbb{R}^{2 \times 2}", r"u \in \mathbb{R}^2", r"a, b \in \mathbb{R}", "a > b"]),
]


class Maker:
    """Random terms of a wanted shape, over the symbols and names of a context."""

    def __init__(self, context, rng):
        self.rng = rng
        named = [t for t in (*context.symbols, *context.names) if t.op != "groups" and not t.indices]
        self.leaves = [*named, *(build.transpose(t) for t in named if not t.is_scalar)]
        self.variables = [t for t in context.symbols if t.op == "sym"]
        self.dims = sorted({dim for t in named for dim in t.shape} - {ONE})

    def leaf(self, shape):
        options = [t for t in self.leaves if t.shape == shape] * 3
        if shape == SCALAR:
            options += [build.num(self.rng.choice([1, 2, -1, Fraction(1, 2)])), build.size(self.rng.choice(self.dims))]
        elif shape[0] == shape[1]:
            options.append(build.eye(shape[0]))
        return self.rng.choice(options or [build.mul(self.ones(shape[0]), build.transpose(self.ones(shape[1])))])

    def ones(self, n):
        return build.num(1) if n == ONE else build.ones(n)

    def term(self, shape, depth):
        if depth <= 0:
            return self.leaf(shape)
        rng, (rows, columns) = self.rng, shape
        n = rng.choice(self.dims)
        i = build.index(rng.choice("ij"), n)

        def part(rows=ONE, columns=ONE):
            return self.term((rows, columns), depth - rng.choice([1, 1, 2]))

        def entry():
            return build.entry(part(n), i) if rng.random() < 0.8 else build.entry(part(n, n), i, i)

        def summand():
            factors = [entry() for _ in range(rng.randint(1, 3))]
            return build.mul(*factors[1:], rng.choice([lambda t: t] * 4 + [build.inv, build.abs])(factors[0]))

        ways = [
            lambda: rng.choice([build.add, build.sub])(part(*shape), part(*shape)),
            lambda: build.mul(part(rows, n), part(n, columns)),
            lambda: build.mul(part(rows, n), part(n, columns)),
            lambda: rng.choice([build.mul, build.div])(part(*shape), part()),
            lambda: rng.choice([build.transpose] * 3 + [build.pinv])(part(columns, rows)),
            lambda: build.mean(part(*shape)),
        ]
        if rows == columns:
            ways += [
                lambda: build.inv(part(*shape)),
                lambda: rng.choice([lambda t: t, build.sqrt])(build.mul(build.transpose(b := part(n, columns)), b)),
                lambda: build.cov(part(rows), part(rows)),
                lambda: build.var(part(rows)),
                lambda: build.diag(part(rows)),
            ]
        if shape == SCALAR:
            ways += [
                lambda: rng.choice([build.trace, build.trace, build.det, build.rank])(part(n, n)),
                lambda: rng.choice([build.sqrt, build.log, build.exp, build.abs])(part()),
                lambda: build.power(part(), build.num(rng.choice([2, 2, 3, -1]))),
                lambda: build.norm(part(n)),
                lambda: build.sum(i, summand()),
                lambda: build.sum(i, summand()),
                entry,
            ]
        for variable in [t for t in self.variables if t.shape == shape][:1]:
            ways.append(lambda variable=variable: build.grad(part(), variable))
        return rng.choice(ways)()

    def mutant(self, term):
        """The term with one slip in it."""
        old = self.rng.choice([t for t in subterms(term) if t.op not in ("index", "groups", "num") or t is term])
        slips = [build.neg(old), build.mul(build.num(2), old), self.leaf(old.shape)]
        slips += [build.transpose(old), build.inv(old)] if old.shape[0] == old.shape[1] else []
        slips += [
            arg for arg in old.args if arg.shape == old.shape and arg.op != "index" and arg.indices <= old.indices
        ]
        return substitute(term, {old: self.rng.choice(slips)})


def _about(context, maker):
    rng = maker.rng
    n = rng.choice(maker.dims)
    shape = rng.choice([SCALAR, SCALAR, (n, ONE), (n, n)])
    left, other = maker.term(shape, rng.randint(1, 3)), maker.term(shape, rng.randint(0, 2))
    yield Relation("=", left, other)
    if shape[0] == shape[1]:
        op = rng.choice([">=", ">"] if shape == SCALAR else ["succeq", "succ"])
        yield Relation(op, left, other)
        yield Relation(op, left, build.num(0) if shape == SCALAR else build.zero(*shape))
    if left.random and other.random:
        yield Relation("perp", left, other)
    if left.random and (law := law_of(context, left, BUDGET)) is not None:
        yield Relation("~", left, law)
        yield Relation("~", maker.mutant(left), law)
    if (right := closed_form(context, left, BUDGET)) is not None:
        yield Relation("=", left, right)
        yield Relation("=", maker.mutant(left), right)
        yield Relation("=", left, maker.mutant(right))


def claims(seed, settings=SETTINGS, maker=Maker):
    rng = Random(seed)
    while True:
        model, given = rng.choice(settings)
        context = read_context(model, given)
        with contextlib.suppress(ValueError):  # a mutant may put something in the place of a derivative's variable
            for relation in _about(context, maker(context, rng)):
                yield model, given, context, relation
