import pytest

from derivations.documents.formats.source import Piece, Source, Span
from derivations.documents.formulas.displays import Part, cut, statements
from derivations.latex.tex import scan
from derivations.latex.trees import key


def said(chain):
    nodes = [getattr(side, "node", side) for side in chain.sides]
    return " ".join(f"{op} {key(node)}" for op, node in zip(["", *chain.operators], nodes, strict=True)).strip()


def parts(*texts):
    """Displays, and prose where a text starts with a capital word."""
    source, pieces, start = Source("page", "\n".join(texts)), [], 0
    for text in texts:
        span = Span(source, start, start + len(text))
        is_prose = text[:3].istitle() and text[:3].isalpha()
        tokens = tuple(scan(source.text, span.start, span.end))
        pieces.append(Piece("prose", span, text) if is_prose else Piece("display", span, "", tokens))
        start = span.end + 1
    return [item for item in statements(pieces) if isinstance(item, Part)]


@pytest.mark.parametrize(
    ("text", "chains"),
    [
        (r"a &= b && \text{since } c = d \\ &= e + \\ &+ f \quad (3)", ["a = b = e + f", "c = d"]),
        (r"a &= b \\ -c &= d \\ & \quad - e", ["a = b", "-c = d - e"]),
        (r"a = b \quad \text{y} \quad c = d \Rightarrow e < f.", ["a = b", "c = d", "e < f"]),
        (r"\text{Sea } x = 1 \text{ para todos}", ["x = 1"]),
        (r"\min_b \quad b^2 \quad \text{s.t.} \quad b \ge 1", [r"\min_{b} b^{2}", "b >= 1"]),
        (r"a &= b & \because c = d \\ &= e & f = g \\ &= h", ["a = b = e = h", "c = d", "f = g"]),
        (r"a &= b & c &= d \\ &= e & &= f", ["a = b = e", "c = d = f"]),
        (r"a = b \to c = d \to 0", ["a = b", "c = d to 0"]),
        (r"c_{ij} = 0, \quad i \ne j", ["c_{i j} = 0"]),
        (r"a &= b c \intertext{Multiplying out gives} &= d", ["a = b c = d"]),
        (r"a, b > 0", ["a > 0", "b > 0"]),
        (r"H_0: b_1 = \dots = b_k = 0", ["b_{1} = b_{k} = 0"]),
        (r"\left\{ \begin{aligned} a &= b \\ c &= d \end{aligned} \right.", ["a = b", "c = d"]),
        (r"y = 0, 1", ["y = 0, 1"]),
        (r"x_1, \dots, x_n \sim N(0, 1)", ["x_{i} ~ N(0, 1)"]),
    ],
)
def test_a_formula_is_cut_into_chains(text, chains):
    assert list(map(said, cut(scan(text)))) == chains


def test_a_chain_keeps_its_words_its_arrow_and_the_conditions_of_its_row():
    first, second, third = cut(scan(r"a = b \\ \implies c_i = 0 \text{ for } i \ne j \\ \text{where } w = 1"))
    assert (first.conditions, second.link, said(second.conditions[0]), third.words) == (
        (),
        "implies",
        "i != j",
        "where",
    )


@pytest.mark.parametrize(
    ("dotted", "indexed"),
    [
        (r"w_0 + w_1 x_1 + \cdots + w_d x_d + b", r"w_0 + \sum_{i=1}^d w_i x_i + b"),
        (r"b_1 x + b_2 x^2 + \dots b_p x^p", r"b_1 x + \sum_{i=2}^p b_i x^i"),
        (r"y_i - b_0 x_{i,0} - ... - b_{n-1} x_{i,n-1}", r"y_i - \sum_{j=0}^{n-1} b_j x_{i,j}"),
        (r"1 + 2 + \dots + (n - 1) + n", r"\sum_{i=1}^n i"),
        (r"p(x_1) p(x_2) \cdots p(x_n)", r"\prod_{i=1}^n p(x_i)"),
        (r"f(x^{(1)}, \dots, x^{(m)})", "f((x_i)_{i=1}^m)"),
        (r"\begin{pmatrix} s_1 & & 0 \\ & \ddots & \\ 0 & & s_n \end{pmatrix}", r"diag((s_i)_{i=1}^n)"),
        (r"\begin{bmatrix} 1 & x_1 \\ \vdots & \vdots \\ 1 & x_n \end{bmatrix}", r"(\mathbf{1}, (x_i)_{i=1}^n)"),
        (r"\operatorname{Bias}(\hat\beta_{ridge})^2", r"(E[\hat\beta_{ridge}] - \beta)^2"),
        (r"X_{n \times p} x_j^{(i)}", "X x_{ij}"),
    ],
)
def test_shorthand_is_written_out(dotted, indexed):
    found, expected = (key(cut(scan(text))[0].sides[0]).replace("f (", "f(") for text in (dotted, indexed))
    assert found == expected


@pytest.mark.parametrize("text", [r"x_1 + x_3 + \dots + x_n", r"a + \dots + z", r"x_1 y_2 + \dots + x_n y_m"])
def test_dots_with_no_plain_pattern_are_opaque(text):
    assert cut(scan(text))[0].sides[0].kind == "opaque"


@pytest.mark.parametrize(
    ("texts", "chains"),
    [
        (("a = b", "Thus we get", "= c"), ["a = b = c"]),
        (("a = b =", "= c"), ["a = b = c"]),
        (("a = b +", "c = d"), ["a = b + c = d"]),
        (("a = b", r"\times c"), [r"a = b \cdot c"]),
        (("a = b", "-c = d"), ["a = b", "-c = d"]),
    ],
)
def test_a_chain_goes_on_across_displays(texts, chains):
    assert list(map(said, parts(*texts))) == chains


def test_a_side_spans_its_source():
    (part,) = parts(r"\mathbf{X}^T \left( y \right) &= \hat{b} \label{x}")
    assert [side.span.text for side in part.sides] == [r"\mathbf{X}^T \left( y \right)", r"\hat{b}"]


def test_a_star_is_a_transpose_only_on_a_page_that_shows_it():
    assert said(parts("X^* X b = X^* y")[0]) == r"X^{\top} X b = X^{\top} y"
    assert said(parts("y^* = X^* b")[0]) == "y^* = X^* b"
