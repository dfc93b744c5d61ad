from derivations.pages import Entry, math, page, prose, table, tag

HOSTILE = '<script>alert("x")</script>'


def test_text_stays_text_everywhere():
    document = page(
        HOSTILE,
        HOSTILE,
        tag("p", HOSTILE, title=HOSTILE),
        table([HOSTILE], [[HOSTILE]]),
        prose(f"{HOSTILE} and $\\text{{{HOSTILE}}}$"),
        math(rf"\unknown {HOSTILE}"),
        subtitle=HOSTILE,
        contents=[Entry(HOSTILE, HOSTILE)],
        search=HOSTILE,
    )
    assert document.count("<script") == 1
    assert '"x"' not in document.replace('alert("x")&lt;/script&gt;</mtext>', "")


def test_formulas_become_mathml_or_stay_as_source():
    assert "<mfrac>" in math(r"\frac{a}{b}")
    assert math(r"\frac{a") == r'<code class="source">\frac{a</code>'
    assert prose(r"Let $x$ cost \$5").count("<math>") == 1


def test_a_page_loads_nothing():
    document = page("Title", math("x", "display"), contents=[Entry("a", "A")], search="Search")
    assert "http:" not in document and "https:" not in document
