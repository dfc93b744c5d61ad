"""Random terms with Kronecker and entrywise products, vec, generalised inverses, eigenvalues and signs."""

from derivations.terms import ONE, SCALAR, build, kronecker, pointwise, spectra
from tests.prover.random_claims import algebra

SETTINGS = [setting for setting in algebra.SETTINGS if setting[0] == "none"]


class Maker(algebra.Maker):
    def term(self, shape, depth):
        rng, (rows, columns) = self.rng, shape
        if depth <= 0 or rng.random() < 0.3:
            return super().term(shape, depth)
        n, m = rng.choice(self.dims), rng.choice(self.dims)

        def part(rows=ONE, columns=ONE):
            return self.term((rows, columns), depth - rng.choice([1, 2, 2]))

        def mixed_product():
            return build.mul(kronecker.kron(part(rows, n), part(ONE, m)), kronecker.kron(part(n, columns), part(m)))

        def sandwich():
            a = part(rows, columns)
            return build.mul(a, spectra.ginv(a), rng.choice([a, part(rows, columns)]))

        def form():
            middle = kronecker.kron(part(m, m), part(n, n))
            return build.mul(build.transpose(kronecker.vec(part(n, m))), middle, kronecker.vec(part(n, m)))

        def eigenvalue():
            a = part(n, n)
            symmetric = rng.choice([spectra.gram(a, False), build.add(a, build.transpose(a))])
            shifted = build.add(build.mul(self.leaf(SCALAR), symmetric), build.mul(self.leaf(SCALAR), build.eye(n)))
            place = rng.choice([build.num(1), build.size(n), build.index("j", n)])
            return spectra.eigenvalue(rng.choice([symmetric, shifted]), place)

        def invariant():
            return rng.choice([build.trace, build.det, build.rank])(kronecker.kron(part(n, n), part(m, m)))

        ways = [mixed_product, sandwich, lambda: kronecker.hadamard(part(*shape), part(*shape))]
        if shape == SCALAR:
            ways += [form, eigenvalue, eigenvalue, invariant, lambda: spectra.singular(part(n, m), build.num(1))]
            ways += [lambda: rng.choice([pointwise.greater, pointwise.lesser])(part(), part())]
            ways += [lambda: pointwise.sign(part()), lambda: pointwise.largest(part(n))]
        return rng.choice(ways)()


def claims(seed):
    return algebra.claims(seed, SETTINGS, Maker)
