import pytest

from derivations.instances import Instance, check_witness, examine, satisfy
from derivations.latex import read_claim
from derivations.terms import Context, Dim, Relation, build


def examined(claim, model="linear", given=(), effort="quick"):
    read = read_claim(claim, model, given)
    return examine(read.context, read.relations[0], effort)


def test_a_counterexample_is_small_and_shows_only_what_matters():
    lines = examined(r"\operatorname{Var}(\hat e) = \sigma^2 I").counterexample.lines()
    assert lines == ["n = 2, p = 1, X = [1; 0], σ = 1", "left  = [0 0; 0 1]", "right = [1 0; 0 1]"]


def test_the_mean_is_shown_where_a_law_fails_by_it():
    example = examined(r"\frac{\hat\beta_1}{S/\sqrt{S_{xx}}} \sim t_{n-2}", "simple").counterexample
    assert "β = " in example.lines()[0]


def test_sides_that_nearly_agree_are_shown_with_enough_digits():
    left, right = examined(r"\pi = 3.14159265359", "none").counterexample.lines()
    assert left.startswith("left  = ≈3.14159")
    assert right == "right = 314159265359/100000000000"
    assert "3.141592653589793" in examined(r"\pi + 10^{-12} = \pi", "none").counterexample.lines()[-1]


def test_a_difference_that_intervals_cannot_see_refutes_nothing():
    assert examined(r"\log(2) + 10^{-80} = \log(2)", "none").counterexample is None
    assert examined(r"\log(6) > \log(2) + \log(3)", "none").counterexample is None


@pytest.mark.parametrize(
    ("claim", "model", "given"),
    [
        ("H^{-1} = H", "linear", []),
        ("a = 1", "none", ["a > 1", "a < 0"]),
        ("H = H", "linear", ["M := (I - H)^{-1}"]),
        ("H = H", "linear", ["p > n"]),
        (r"\arg\max_b \|y - Xb\|^2 = \hat\beta", "linear", []),
        (r"E[1/z^2] = 1", "none", [r"z \sim N(0, 1)"]),
        (r"\operatorname{Var}(\hat\beta) = 0", "linear", [r"\hat e = 0"]),
    ],
)
def test_there_is_no_instance_of_the_impossible(claim, model, given):
    found = examined(claim, model, given)
    assert found.witness is None
    assert found.counterexample is None


@pytest.mark.parametrize(
    ("claim", "given", "limit"),
    [
        (r"\operatorname{tr}(I_n) = n", ["n = 1000"], "sizes"),
        ("a^b > 0", ["a > 1", "b = 100000"], "exponents"),
        ("((a^{1000})^{1000})^{1000} > 0", ["a > 1"], "the size of a number"),
        (r"\exp(\exp(\exp(\exp(a)))) > 0", ["a > 5"], "the size of a number"),
        ("1/E[(z^Tz)^{40}] > 0", [r"z \sim N(0, I_6)"], "the size of a polynomial"),
    ],
)
def test_a_limit_is_named(claim, given, limit):
    found = examined(claim, "none", given)
    assert found.witness is None
    assert found.limit.startswith(limit)


@pytest.mark.parametrize(
    "claim", [r"\sum_{i=1}^n \hat e_i = 0", r"E[S^2] = \sigma^2", r"SSE/\sigma^2 \sim \chi^2_{96}"]
)
def test_sizes_of_a_real_data_set_have_a_witness(claim):
    assert examined(claim, "intercept", ["n = 100", "p = 4"]).witness


def test_a_thorough_examination_reaches_large_sizes_and_repeats_itself():
    found = examined("HH = H", effort="thorough")
    assert found == examined("HH = H", effort="thorough")
    assert all(int(bound.split()[-1]) >= 6 for bound in found.sizes.split(", "))


def test_sizes_that_clash_differ_in_some_instance_unless_the_givens_forbid_it():
    clash = Dim.of("n"), Dim.of("p")
    instance = satisfy(read_claim("H = H", "linear", []).context, clash)
    assert instance.sizes == {"n": 2, "p": 1}
    square = [r"A \in \mathbb{R}^{n \times p}", "A^TA = I", "AA^T = I"]
    assert satisfy(read_claim("A = A", "none", square).context, clash) is None


def test_symbols_without_a_law_may_be_dependent():
    u, v = build.random("u"), build.random("v")
    additive = Relation("=", build.var(build.add(u, v)), build.add(build.var(u), build.var(v)))
    uncorrelated = Context(hypotheses=(Relation("=", build.cov(u, v), build.num(0)),))
    assert examine(Context(), additive, "quick").counterexample
    assert examine(uncorrelated, additive, "quick").counterexample is None
    assert examine(uncorrelated, Relation("perp", u, v), "thorough").counterexample


def test_a_mean_inside_an_objective_is_taken_before_the_optimum():
    given = [r"\mu \in \mathbb{R}", r"z \sim N(\mu, 4)", r"b \in \mathbb{R}"]
    assert examined(r"\arg\min_b E[(z - b)^2] = \mu", "none", given).counterexample is None
    assert examined(r"\arg\min_b E[(z - b)^2] = 0", "none", given).counterexample


GOOD = {"sizes": {"n": 2}, "values": {"v": [["1"], ["-2/3"]]}, "skew": 1}


def vector_claim():
    read = read_claim("v^Tv > 0", "none", [r"v \in \mathbb{R}^n", r"v \ne 0"])
    return read.context, read.relations[0]


def test_a_witness_must_satisfy_the_givens():
    assert check_witness(*vector_claim(), Instance.from_json(GOOD, *vector_claim()))
    assert not check_witness(*vector_claim(), Instance.of({"n": 2}, {"v": [0, 0]}))
    assert not check_witness(*vector_claim(), Instance.of({"n": 2}, {}))


@pytest.mark.parametrize(
    "change",
    [
        {"sizes": None},
        {"sizes": {"n": 10**9}},
        {"sizes": {"n": True}},
        {"sizes": {"n": 3}},
        {"sizes": {"m": 2}},
        {"skew": 0},
        {"values": {}},
        {"values": {"v": "1"}},
        {"values": {"v": [["1"], []]}},
        {"values": {"v": [["1"], [0.5]]}},
        {"values": {"v": [["1"], ["1/0"]]}},
        {"values": {"v": [["1"], ["1e999999999"]]}},
        {"values": {"v": [["1"], ["9" * 5000]]}},
    ],
)
def test_a_malformed_instance_is_refused(change):
    with pytest.raises(ValueError, match="instance"):
        Instance.from_json(GOOD | change, *vector_claim())
