import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from derivations.latex import read_claim, read_expression, to_latex, to_text
from derivations.terms import ONE, Dim, build

N, P = Dim.of("n"), Dim.of("p")
LETTERS = ("X", "y", r"\beta", r"\sigma", "H", r"\hat\beta", r"\hat e", "SSE", "S^2", r"\bar y", "n", "2", "17")
LEAVES = [read_expression(letter)[1] for letter in LETTERS]


def unary(shape):
    """(A constructor, the shape of its argument) for each way to make a term of this shape from one other."""
    ways = [(build.neg, shape), (build.transpose, shape[::-1]), (build.pinv, shape[::-1]), (build.mean, shape)]
    if shape[0] == shape[1]:
        ways += [(build.inv, shape), (build.sqrt, shape), (lambda a: build.power(a, build.num(3)), shape)]
        ways.append((build.var, (shape[0], ONE)))
    if shape == (ONE, ONE):
        i = build.index("i", N)
        ways += [(build.trace, (N, N)), (build.det, (P, P)), (build.rank, (N, P)), (build.norm, (N, ONE))]
        ways += [(build.norm, (N, P)), (build.log, shape), (build.exp, shape), (build.abs, shape)]
        ways += [(lambda a: build.sum(i, build.entry(a, i)), (N, ONE))]
        ways += [(lambda a: build.entry(a, build.num(2), build.num(1)), (N, P))]
        ways += [(lambda a: build.det(build.block([[a, LEAVES[3]], [LEAVES[3], a]])), shape)]
    return ways


@st.composite
def terms(draw, shape, depth):
    kind = draw(st.sampled_from(("leaf", "unary", "unary", "add", "mul", "scale", "div"))) if depth else "leaf"
    scalar, inner = (ONE, ONE), draw(st.sampled_from((N, P)))
    if kind == "leaf":
        leaves = [*LEAVES, build.mul(build.transpose(LEAVES[0]), LEAVES[0])]
        fitting = [leaf for leaf in leaves if leaf.shape == shape]
        return draw(st.sampled_from(fitting or [build.transpose(t) for t in leaves if t.shape == shape[::-1]]))
    if kind == "unary":
        make, below = draw(st.sampled_from(unary(shape)))
        return make(draw(terms(below, depth - 1)))
    make, *shapes = {
        "add": (build.add, shape, shape),
        "mul": (build.mul, (shape[0], inner), (inner, shape[1])),
        "scale": (build.mul, scalar, shape),
        "div": (build.div, shape, scalar),
    }[kind]
    return make(*(draw(terms(each, depth - 1)) for each in shapes))


@settings(max_examples=400, deadline=None, derandomize=True, database=None)
@given(st.sampled_from([(ONE, ONE), (N, ONE), (P, P), (N, P)]).flatmap(lambda shape: terms(shape, 3)))
def test_printed_latex_reads_back_as_the_same_term(term):
    assert read_expression(to_latex(term))[1] is term


def test_every_textbook_claim_reads_back():
    for line in (Path(__file__).parents[1] / "prover/claims/textbook.jsonl").read_text("utf-8").splitlines():
        claim = json.loads(line)
        for relation in read_claim(claim["claim"], claim["model"], claim["given"]).relations if claim["holds"] else ():
            assert read_claim(to_latex(relation), claim["model"], claim["given"]).relations == (relation,)


@pytest.mark.parametrize(
    ("model", "written", "latex", "text"),
    [
        ("linear", "(X'X)^{-1}X'y", "(X^T X)^{-1} X^T y", "(XᵀX)⁻¹Xᵀy"),
        ("linear", r"\sigma^2((I)-H)", r"\sigma^2 (I - H)", "σ²(I - H)"),
        ("linear", r"\sigma^2 I_n", r"\sigma^2 I_n", "σ²Iₙ"),
        ("linear", "(S^2)^2", "(S^2)^2", "(S²)²"),
        ("linear", "(SSG/p)/(SSE/n)", r"\frac{\mathrm{SSG}/p}{\mathrm{SSE}/n}", "(SSG/p)/(SSE/n)"),
        ("simple", r"(\beta)_1 + \beta_1", r"(\beta)_1 + \beta_1", "(β)₁ + β₁"),
        ("oneway", r"\sum_{j=1}^{n_i} y_{ij}", r"\sum_{j=1}^{n_i} y_{ij}", "∑ⱼ yᵢⱼ"),
    ],
)
def test_spelling(model, written, latex, text):
    term = read_expression(written, model)[1]
    assert (to_latex(term), to_text(term)) == (latex, text)
