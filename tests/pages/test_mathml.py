"""The typesetter."""

import re
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from derivations.latex.tex import scan
from derivations.pages import glyphs, math, mathml

ARITY = dict.fromkeys(("msub", "msup", "mover", "munder", "mfrac", "mroot"), 2) | {"msubsup": 3, "munderover": 3}


def text(latex):
    return re.sub("<[^>]*>", "", math(latex))


@pytest.mark.parametrize(
    ("latex", "drawn"),
    [
        (r"\mathbf{X}^\top \boldsymbol\beta \mathbf 1 \bm{\Sigma}", "𝐗⊤𝜷𝟏𝜮"),
        (r"\mathbb{R} \mathcal N \mathcal{L} {\bf y} z", "ℝ𝒩ℒ𝐲z"),
        (r"a \not= b - c \label{x} \nonumber \tag{3}", "a≠b−c(3)"),
        (r"\text{if $x_i$ is 5\%}", "if\xa0xi\xa0is\xa05%"),
        (r"\begin{array}{cc} 1 & 2 \\[2pt] 3 & 4 \end{array}", "1234"),
        (r"\textcolor{red}{x} \left. y \right| \mkern-2mu", "xy|"),
        (r"\frac{a}{b} \unknown{c}", r"ab\unknownc"),
    ],
)
def test_what_is_drawn(latex, drawn):
    assert text(latex) == drawn


def test_arguments_and_scripts_are_taken_as_tex_takes_them():
    assert "<mfrac><mn>1</mn><mn>2</mn></mfrac><mn>3.5</mn>" in math(r"\frac123.5")
    assert "<msubsup><mi>x</mi><mi>i</mi><mn>2</mn></msubsup><mn>3</mn>" in math("x_i^23")
    assert "<mfrac><mi>a</mi><mi>b</mi></mfrac>" in math(r"{a \over b}")


def test_a_sign_is_spaced_only_between_two_things():
    assert [math(latex).count("<mspace") for latex in ("a - b", "(-b)", "x_{a - b}", "a := -b")] == [2, 0, 0, 2]


def test_a_mark_covers_its_own_stretch_of_the_source():
    source, mark = r"\begin{aligned} a &= b \\ &= \frac{c}{d} + e \end{aligned}", mathml.Highlight(' class="m"', "!")
    wanted = range(source.index(r"\frac"), source.index(" +"))
    drawn = mathml.display(scan(source), lambda offset: mark if offset in wanted else None)
    assert re.findall('<mrow class="m">(.*?)</mrow>', drawn) == ["<mfrac><mi>c</mi><mi>d</mi></mfrac>"]
    assert drawn.count("!") == 1


@pytest.mark.parametrize("opening", ["{", r"\hat", "x^{", r"\left(", r"\text{$", r"\begin{matrix}", r"a \over ", "'"])
def test_nesting_beyond_the_limit_is_shown_as_source(opening):
    assert math(opening * 2000 + "x").startswith("<code")


TABLES = (glyphs.ACCENTS, glyphs.FONTS, glyphs.TEXTS, glyphs.ARROWS, glyphs.BRACES, glyphs.CLASSES, glyphs.RULED)
OTHERS = r"""{ } {} x 1 . ^ _ ' & \\ $ < " - = ( ) [ ] \left \right \big \not \over \frac \sqrt \sum \limits \overset
    \tag \operatorname \substack \begin{aligned} \end{aligned} \begin{pmatrix} \end{pmatrix} \kern \label \bf \ ̂"""
WORDS = [next(iter(table)) for table in TABLES] + OTHERS.split()


@settings(max_examples=600)
@given(st.lists(st.sampled_from(WORDS), max_size=9), st.sampled_from(["inline", "display"]))
def test_any_tokens_give_sound_markup(words, style):
    for element in ElementTree.fromstring(str(math(" ".join(words), style))).iter():
        assert len(element) == ARITY.get(element.tag, len(element))
