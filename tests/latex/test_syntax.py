import re
from itertools import islice

import pytest

from derivations.latex import ReadError
from derivations.latex.errors import Cause
from derivations.latex.lexer import lex
from derivations.latex.nodes import Grammar
from derivations.latex.statements import chains, declared_words, parse
from derivations.latex.tex import scan
from derivations.latex.trees import key, letters, walk, with_calls
from tests.latex.fuzzing import broken
from tests.prover.corpus import claims


def on_page(text):
    return chains(lex(scan(text), page=True), Grammar(page=True))


def tree(text):
    (chain,) = on_page(text)
    return chain.sides[0]


def shape(node):
    """A tree without its spans, in brief."""
    if not node.args:
        return key(node)
    name = node.data[0] if node.kind in ("call", "law", "big", "optimum", "limit") else node.kind
    return f"{name}({', '.join(map(shape, node.args))})"


@pytest.mark.parametrize(
    "spelling",
    [
        r"\left( a + b \right) x",
        r"\Bigl[ a + b \Bigr] \, \boldsymbol{x} \nonumber \label{eq:1} \tag*{3}",
        r"(a \textcolor{blue}{+ b}) {\color[rgb]{1,0,0} x}",
        r"\alert<2->{(a + b)} \onslide<3>{x} \pause",
        r"\boxed{(a + b)} \mkern-2mu \mbox{\boldmath $x$} \hspace{-1em}",
        r"\bbox[red]{(\cancel{a} + \class{big}{b})} \htmlId{one}{x} \phantom{y}",
        r"\underbrace{(a + b)}_{\text{a sum} = 0} {\bf x} (\#eq:sum)",
        r"\begin{equation}\begin{aligned}[t] (a + \\[2mm] & + b) & x. \end{aligned}\end{equation}",
        "(a + b) 𝐱 % a comment",
    ],
)
def test_what_only_changes_the_look_is_dropped(spelling):
    assert key(tree(spelling)) == "(a + b) x"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"{a \over b}", "frac(a, b)"),
        (r"\tau^2\mathbf{1}", r"product(power(\tau, 2), \mathbf{1})"),
        (r"2 A \otimes B + C", "add(infix(product(2, A), B), C)"),
        (r"p(y \mid X, b)", "apply(p, y, X, b)"),
        (r"\log p(y) + \log x", "add(log(product(p, group(y))), log(x))"),
        (r"\mathcal{N}(x \lvert m, S)", "density(x, normal(m, S))"),
        (r"E[y | z = 1]", "mean(y, relation(z, 1))"),
        (r"P(a \le b \le c)", "prob(relation(a, b, c))"),
        (r"D_{\mathrm{KL}}(N(a, A) \| N(b, B))", "kl(normal(a, A), normal(b, B))"),
        (r"\int{f \, g \, dx} + 1", "add(integral(product(f, g), x), 1)"),
        (r"\operatorname{plim} a + b", "plim(add(a, b))"),
        (r"{arg\,min}_c c + 1", "argmin(add(c, 1))"),
        (r"\max(a, b)", "max(a, b)"),
        (r"\partial f / \partial b", "derivative(f, b)"),
        (r"\nabla^2 f \Big|_{b = 0}", "gradient(at(f))"),
        (r"A^- y!", "product(ginv(A), factorial(y))"),
        (r"|a||b| \, ||c||", "product(abs(a), abs(b), norm(c))"),
        (r"p(f_* | y) \left| |a| - b \right|", "product(apply(p, sub(f), y), abs(add(abs(a), neg(b))))"),
        (r"x^{(i)\top} \hat\beta^{\text{ridge}}", r"product(transpose(x^{(i)}), \hat\beta^{\text{ridge}})"),
        (r"\mathbb{V}ar(x) {\sum_i} {}^tX", "product(var(x), sum(transpose(X)))"),
        (r"\left|\left| x \right|\right| + <a, b>", "add(norm(x), product(transpose(a), b))"),
        (r"\Sigma (x_i - c) + \Sigma v", r"add(sum(group(add(sub(x), neg(c)))), product(\Sigma, v))"),
        (r"[A : B] \pmatrix{a \cr b}", "product(matrix(A, B), matrix(a, b))"),
        (r"\overline{xy}", "accent(product(x, y))"),
        (r"\foo{x} + 0{,}5", r"add(opaque(x), 0.5)"),
        (r"\left\{ \begin{array}{ll} 1, & \text{if } x > 0 \\ 0 & y \end{array} \right.", None),
    ],
)
def test_notation_has_its_tree(text, expected):
    side = on_page("z = " + text)[0].sides[1]
    assert shape(side) == (expected or "cases(1, relation(x, 0), 0, y)")


@pytest.mark.parametrize(
    ("text", "operators", "law"),
    [
        (r"w \sim \sigma^2 \chi^2_d(\lambda)", ("~",), ("noncentral chi2", 2)),
        (r"s^2 \sim \sigma^2 \chi^2_d / d", ("~",), ("chi2", 1)),
        (r"y \mid x, z = 1 \sim N(1,100)", ("~",), ("normal", 2)),
        (r"y_i \sim \operatorname{Poisson}(\mu_i) \text{ independently}", ("iid",), ("poisson", 1)),
        (r"z_i \stackrel{\text{i.i.d.}}{\sim} (\mu, V)", ("iid",), ("moments", 2)),
        (r"e_i \sim NID(0, s)", ("iid",), ("normal", 2)),
        (r"e_i \sim \text{i.i.d. } N(0, s)", ("iid",), ("normal", 2)),
        (r"z_i \sim_{iid} IG(a, b)", ("iid",), ("?IG", 2)),
        (r"a \xrightarrow[n \to \infty]{d} F_{a,b}", ("to d",), ("fisher", 2)),
    ],
)
def test_laws(text, operators, law):
    (chain,) = parse(text)
    assert (chain.operators, chain.sides[1].data) == (operators, law)


def test_conditions_and_predicates():
    (chain,) = parse(r"y_{ij} \in \mathbb{R} \text{ for } i = 1, 2, \dots, a, \; j \ge 2")
    assert [list(map(key, each.sides)) for each in chain.conditions] == [["i", r"\{1, \dots, a\}"], ["j", "2"]]
    assert parse(r"(x_i, u_i) \text{ are iid}")[0].operators == ("are iid",)
    (smooth,) = parse(r"\psi : \mathbb{R} \to \mathbb{R} \text{ is smooth}")
    assert (smooth.operators, smooth.qualifiers) == ((":", "to"), ("is smooth",))
    assert declared_words(r"MSE, \foo, \beta, E \in \mathbb{R}") == {"MSE", r"\foo", "E"}


@pytest.mark.parametrize(
    ("text", "readings"),
    [
        ("1,000", ["1000"]),
        ("E(x)^2", [r"\mathbb{E}[x]^{2}", r"\mathbb{E}[(x)^{2}]"]),
        (r"\log a / b", [r"\operatorname{log}(a) / b", r"\operatorname{log}(a / b)"]),
        ("(a + b)) c", ["(a + b) c"]),
    ],
)
def test_what_has_two_usual_meanings_is_unclear(text, readings):
    node = tree(text)
    assert (node.kind, list(map(key, node.args))) == ("unclear", readings)


def test_a_page_loses_only_the_part_that_does_not_parse():
    text = r"a = b + \frac{c ^}{2} = d"
    (chain,) = on_page(text)
    assert [text[node.start : node.end] for side in chain.sides for node in walk(side) if node.kind == "opaque"] == [
        "c ^"
    ]
    assert letters(chain.sides[1]) == {"b", "c"}


def test_fonts_are_kept_under_accents():
    nodes = tree(r"\hat{\boldsymbol\beta} \mathcal{L} \vec x y").args
    assert [node.font for node in nodes] == ["bold", "cal", "bold", ""]


def test_a_head_becomes_a_function_on_request():
    node = with_calls(tree("a / f(x)^2 b(c)"), lambda head: key(head) == "f")
    assert shape(node) == "product(a, over(power(apply(f, x), 2)), b, group(c))"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("(a = b", Cause.MALFORMED),
        (r"\begin{bmatrix} a \end{pmatrix} = b", Cause.MALFORMED),
        (r"\sigma^23 = 1", Cause.AMBIGUOUS),
        (r"A \otimes B \odot C = D", Cause.AMBIGUOUS),
        (r"a = b \quad \text{asymptotically} ", Cause.UNSUPPORTED),
        ("(" * 50 + "a" + ")" * 50, Cause.LIMIT),
        (r"\hat" * 5000 + " a", Cause.LIMIT),
    ],
    ids=lambda value: str(value)[:20],
)
def test_an_error_has_a_cause(text, cause):
    with pytest.raises(ReadError) as caught:
        parse(text)
    assert caught.value.cause is cause


def test_a_key_parses_back_to_itself():
    texts = {text for claim in claims(holds=(True, False)) for text in (claim["claim"], *claim["given"])}
    sides = (side for text in sorted(texts) if re.search(r"\\", text) for c in on_page(text) for side in c.sides)
    keys = {key(side) for side in sides if side.kind not in ("law", "set", "empty")}
    assert [text for text in keys if key(on_page(f"0 = {text}")[0].sides[1]) != text] == []


def test_nothing_on_a_page_is_fatal():
    parsed = [on_page(text) for text, _, _ in islice(broken(1), 1500)]
    assert sum(bool(key(side)) for found in parsed for chain in found for side in chain.sides) > 2500
