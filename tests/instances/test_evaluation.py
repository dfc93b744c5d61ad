"""The evaluator against SymPy, SciPy and closed forms."""

from fractions import Fraction

import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from scipy import linalg, stats

from derivations.instances import Instance, NoValueError, evaluate
from derivations.instances.scalars import PI, enclose, exp, log, reciprocal, sqrt
from derivations.latex import read_claim
from derivations.terms import build

ENTRIES = st.one_of(st.integers(-1, 1), st.fractions(-3, 3, max_denominator=4))
SIDES = st.integers(1, 4)


def grids(rows, columns):
    return st.lists(st.lists(ENTRIES, min_size=columns, max_size=columns), min_size=rows, max_size=rows)


def applied(operation, rows):
    term = operation(build.sym("A", len(rows), len(rows[0])))
    return evaluate(term, Instance.of({}, {"A": rows}))


def value(expression, givens, sizes, values):
    read = read_claim(f"{expression} = {expression}", "none", givens)
    return evaluate(read.relations[0].left, Instance.of(sizes, values), read.context)


@given(SIDES.flatmap(lambda n: grids(n, n)))
def test_determinant_and_inverse(rows):
    reference = sympy.Matrix(rows)
    assert applied(build.det, rows) == [[reference.det()]]
    if reference.det():
        assert sympy.Matrix(applied(build.inv, rows)) == reference.inv()
    else:
        with pytest.raises(NoValueError):
            applied(build.inv, rows)


@given(st.tuples(SIDES, SIDES).flatmap(lambda shape: grids(*shape)))
def test_rank_and_pseudoinverse(rows):
    assert applied(build.rank, rows) == [[sympy.Matrix(rows).rank()]]
    assert sympy.Matrix(applied(build.pinv, rows)) == sympy.Matrix(rows).pinv()


@given(SIDES.flatmap(lambda n: grids(n, n)))
def test_irrational_entries_give_the_same_determinant(rows):
    [[found]] = applied(lambda a: build.det(build.mul(build.sqrt(build.num(2)), a)), rows)
    assert float(found) == pytest.approx(2 ** (len(rows) / 2) * float(sympy.Matrix(rows).det()))


@given(SIDES.flatmap(lambda n: grids(n, n)))
def test_the_root_of_a_matrix(rows):
    half = np.array(rows, dtype=object)
    gram = half @ half.T + np.eye(len(rows), dtype=int)
    assert applied(build.sqrt, gram @ gram) == gram.tolist()
    root = np.array(applied(build.sqrt, gram), dtype=object).astype(float)
    assert root == pytest.approx(linalg.sqrtm(gram.astype(float)), abs=1e-9)


@given(st.fractions(Fraction(1, 50), 50, max_denominator=50))
def test_intervals_enclose_the_true_value(x):
    bounds = enclose(exp(-x) * PI - log(x + 1) * reciprocal(sqrt(x) + sqrt(2) + 1))
    r = sympy.Rational(x)
    true = (sympy.exp(-r) * sympy.pi - sympy.log(r + 1) / (sympy.sqrt(r) + sympy.sqrt(2) + 1)).evalf(90)
    assert sympy.Rational(str(bounds.low)) <= true <= sympy.Rational(str(bounds.high))
    assert bounds.high - bounds.low < 1e-45


def test_roots_cancel_exactly():
    assert (sqrt(11 * 169) - 13 * sqrt(11), sqrt(6) * sqrt(10) - 2 * sqrt(15)) == (0, 0)
    assert reciprocal(sqrt(3) + sqrt(2)) - sqrt(3) + sqrt(2) == 0


def test_derivatives():
    f = r"\log(b^Tb) + \exp(b_1) b_2 / \sqrt{b^Tb}"
    u, v = sympy.symbols("u v")
    reference = sympy.hessian(sympy.log(u**2 + v**2) + sympy.exp(u) * v / sympy.sqrt(u**2 + v**2), (u, v))
    found = value(rf"\nabla_b^2 ({f})", [r"b \in \mathbb{R}^2"], {}, {"b": [1, 2]})
    assert np.array(found, dtype=object).astype(float) == pytest.approx(np.array(reference.subs({u: 1, v: 2}), float))


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        (r"E[(z + 1)^6]", stats.norm(1).moment(6)),
        (r"E[|z|^3]", stats.halfnorm().moment(3)),
        (r"E[(w^Tw)^{-1/2}]", stats.chi2(7).expect(lambda x: x**-0.5)),
        (r"\operatorname{Var}(z / \sqrt{w^Tw / 7})", stats.t(7).var()),
        (r"\operatorname{Var}((z + 2) / \sqrt{w^Tw / 7})", stats.nct(7, 2).var()),
        (r"\operatorname{Var}(7 z^2 / (w^Tw))", stats.f(1, 7).var()),
        (r"\operatorname{Var}(w_1^2 / (w^Tw))", stats.beta(0.5, 3).var()),
        (r"\operatorname{Var}(\exp(2z + 1))", stats.lognorm(2, scale=np.e).var()),
        (r"E[z^2 \exp(z)]", 2 * np.exp(0.5)),
    ],
)
def test_moments(expression, expected):
    [[found]] = value(expression, [r"z \sim N(0, 1)", r"w \sim N(0, I_7)"], {}, {})
    assert float(found) == pytest.approx(expected)


@given(grids(3, 3), grids(3, 1))
def test_a_law_known_by_two_moments_has_them(half, centre):
    spread = (np.array(half, dtype=object) @ np.array(half, dtype=object).T).tolist()
    givens = [r"m \in \mathbb{R}^3", r"S \in \mathbb{R}^{3 \times 3}", r"z \sim (m, S)"]
    assert value("E[z]", givens, {}, {"m": centre, "S": spread}) == centre
    assert value(r"\operatorname{Var}(z)", givens, {}, {"m": centre, "S": spread}) == spread
