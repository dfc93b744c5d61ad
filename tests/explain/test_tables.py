"""The tables of general facts, and the matcher that reads them."""

from contextlib import suppress
from importlib import import_module
from pkgutil import walk_packages

import pytest

from derivations import explain, prove
from derivations.explain import patterns
from derivations.explain.patterns import Match, read
from derivations.explain.rewrite_search import Engine
from derivations.explain.rules import blocks, brackets, entries, kronecker, logarithms, matrices
from derivations.explain.rules.rule import Rule
from derivations.instances import examine
from derivations.latex import read_expression, to_text
from derivations.terms import Context, Relation, build, subterms
from derivations.terms.operators import OPERATORS

SQUARES = (r"A, B \in \mathbb{R}^{n \times n}",)
PROJECTIONS = (r"P, Q \in \mathbb{R}^{n \times n}", "P^T = P", "Q^T = Q", "P^2 = P", "Q^2 = Q")
SVD = (
    r"U \in \mathbb{R}^{n \times p}",
    r"W \in \mathbb{R}^{p \times p}",
    r"d \in \mathbb{R}^p",
    "U^TU = I",
    "W^TW = I",
)
RANDOM = (r"y, x \in \mathbb{R}", r"y \text{ is random}", r"x \text{ is random}")


def tables(module):
    """Yield each rule or table of a module with its entries."""
    for value in vars(module).values():
        listing = value.may_fit if isinstance(value, Rule) else value
        if getattr(listing, "__qualname__", "").startswith("table."):
            yield value, listing(frozenset(OPERATORS))


@pytest.mark.parametrize(
    ("pattern", "term", "values"),
    [
        ("inv(A' A)", "(X^TX)^{-1}", [{"A": "X"}]),
        ("trace(A B)", "tr(XX^TH)", [{"A": "X", "B": "XᵀH"}, {"A": "XXᵀ", "B": "H"}]),
        ("u' M u", r"\|y\|^2", [{"u": "y", "M": "1"}]),
        ("c A", "H", []),
        ("r A", "H", [{"r": "1", "A": "H"}]),
        ("I - A", "-H + I", [{"A": "H"}]),
        ("A inv(A' A) A'", "H", []),
        ("meant(A inv(A' A) A')", "H", [{"A": "X"}]),
        ("a / b", "SSE/(2n)", [{"a": "SSE/2", "b": "n"}]),
    ],
)
def test_a_pattern_matches_in_every_way_and_no_other(pattern, term, values):
    context, term = read_expression(term)
    matches = Match(Engine(context, Relation("=", term, term))).of(read(pattern), term)
    assert [{letter: to_text(value) for letter, value in match.values.items()} for match in matches] == values


def test_every_function_in_a_table_is_known():
    modules = [import_module(found.name) for found in walk_packages(explain.__path__, f"{explain.__name__}.")]
    schemas = [schema for module in modules for _, listed in tables(module) for schema in listed]
    sides = [side for schema in schemas for clause in (schema.conclusion, *schema.conditions) for side in clause[2:]]
    unknown = {part.op for part in subterms(*sides)} - {*OPERATORS, *patterns.WORDS, "variable"}
    assert len(schemas) > 150 and all(map(patterns.constructor, unknown))


def test_the_identities_hold_for_square_matrices():
    letters = {k: build.sym(k, "n", "n") for k in "ABCDMNUVWXYZ"} | {k: build.sym(k, "n") for k in "uvwz"}
    letters |= {k: build.sym(k) for k in "abcdrs"} | {k: build.index(k, "n") for k in "ij"}
    rules = [pair for module in (blocks, brackets, entries, kronecker, logarithms, matrices) for pair in tables(module)]
    setting, checked = Engine(Context(), Relation("=", letters["A"], letters["A"])), 0
    for rule, schema in ((rule, schema) for rule, listed in rules for schema in listed):
        with suppress(build.ShapeError):
            if found := rule(setting, term := Match(setting, letters)(schema.conclusion.left)):
                checked += 1
                assert not examine(Context(), Relation("=", term, found.term), "glance").counterexample, schema.name
    assert checked > 50


@pytest.mark.parametrize(
    ("claim", "model", "given", "reason"),
    [
        (r"h_i + \hat e_i^2/SSE \le 1", "linear", (), "divide by SSE"),
        (r"rank(M_1X_2) = p_2", "partitioned", (), "what X₂ adds to the span of X₁"),
        (r"\det(X^TX) \le \det(X_1^TX_1)\det(X_2^TX_2)", "partitioned", (), "the determinant increases"),
        (r"\det(I + H) \ge 1", "linear", (), "no eigenvalue is below 1"),
        (r"\det(XX^T + \lambda I) = \lambda^{n-p}\det(X^TX + \lambda I)", "ridge", (), "Sylvester"),
        (r"\ell < 0", "logistic", (), "add these over i"),
        (r"X^TWX \preceq X^TX/4", "logistic", (), "it is diagonal"),
        (r"Cov(\hat\beta_{(i)}, y_i) = 0", "linear", (), "a column of the covariance matrix"),
        (r"Var(\hat\beta_{(i)}) \succeq Var(\hat\beta)", "linear", (), "inversion reverses the order"),
        (r"Var(\bar y) \le Var(\hat y_i)", "intercept", (), "The variance of a mean"),
        (r"\bar x^2 \le \frac1n \sum_i x_i^2", "none", (r"x \in \mathbb{R}^n",), "Cauchy–Schwarz"),
        (r"(A + B)^{-1} = A^{-1}(A^{-1} + B^{-1})^{-1}B^{-1}", "none", SQUARES, "invert both sides"),
        ("P = Q", "none", (*PROJECTIONS, "PQ = Q", "rank(P) = rank(Q)"), "the same rank"),
        (r"x^TAx \le \lambda_{\max}(A) x^Tx", "none", (*SQUARES, "A^T = A", r"x \in \mathbb{R}^n"), "eigenvectors"),
        (
            r"tr(X(X^TX + \lambda I)^{-1}X^T) = \sum_{j=1}^p d_j^2/(d_j^2 + \lambda)",
            "ridge",
            (*SVD, r"X = U \operatorname{diag}(d) W^T"),
            "W is orthogonal",
        ),
        (r"E[Var(y \mid x)] \le Var(y)", "none", RANDOM, "law of total variance"),
        (
            "Var(y) = a + a",
            "none",
            ("a > 0", r"\mu \sim \operatorname{Gamma}(a, 1)", r"y \mid \mu \sim \operatorname{Poisson}(\mu)"),
            "conditional law",
        ),
    ],
)
def test_each_kind_of_claim_finds_its_entry(claim, model, given, reason):
    (derivation,) = prove(claim, model, given).derivations
    assert reason in derivation.to_text(200) and not derivation.by_normalisation


def test_a_plan_is_not_shown_if_its_only_premise_has_no_argument():
    (derivation,) = prove(r"E[|z|] = \sqrt{2/\pi}", "none", (r"z \sim N(0, 1)",)).derivations
    assert [step.reason for step in derivation.steps] == ["by normalisation"]
