"""A page that is checked alone finds the macros that its own build would, and shows no other file's text."""

import json
import os
import subprocess
import sys

import pytest

from derivations import check
from derivations.cli.main import main
from derivations.documents.formats.disk import Disk
from derivations.documents.formats.projects import Projects

SQ, OTHER, USE = r"\newcommand{\sq}[1]{(#1)^2}", r"\renewcommand{\sq}[1]{#1}", r"$$\sq{a}=b$$"
JS = r"{sq: ['(#1)^2', 1]}"
TRUE, FALSE = "$$ (a + b)^2 = a^2 + 2ab + b^2 $$", "$$ (a - b)^2 = a^2 + 2ab + b^2 $$"


def book(preamble, body):
    return f"\\documentclass{{book}}\n{preamble}\n\\begin{{document}}\n{body}\n\\end{{document}}\n"


# The first file of each is the page; None stands for USE.
LAYOUTS = {
    "nested inputs": {
        "parts/one/a.tex": None,
        "main.tex": book(SQ, r"\include{parts/one}"),
        "parts/one.tex": r"\input{parts/one/a}",
    },
    "the macros at its place": {"b.tex": None, "main.tex": book("", rf"\input{{a}}\input b {OTHER}"), "a.tex": SQ},
    "the main file that takes it in": {
        "b.tex": None,
        "exam.tex": book(OTHER, r"\input{ab}"),
        "z.tex": book(SQ, r"\input{b.tex}"),
    },
    "a macro that inputs": {
        "ch/3.tex": None,
        "main.tex": book(SQ + r"\newcommand\lecture[1]{\input{ch/#1}}", r"\lecture{3}"),
    },
    "a folder in a macro": {"a.tex": book(r"\def\root{lib}\input{\root/defs}", USE), "lib/defs.tex": SQ},
    "a main file beside": {"ch/a.tex": None, "build/main.tex": book(SQ, r"\input{../ch/a}"), ".git/HEAD": ""},
    "paths from the main file": {
        "ch/a.tex": r"\input{ch/defs}" + USE,
        "ch/defs.tex": SQ,
        "main.tex": book("", r"\input{ch/a}"),
    },
    "TEX root": {"ch/a.tex": "% !TeX root = ../main.tex\n" + USE, "main.tex": book(SQ, "")},
    "AUCTeX": {"a.tex": USE + '\n%%% TeX-master: "main"\n', "main.tex": book(SQ, "")},
    "subfiles": {
        "ch/a.tex": book("", USE).replace("{book}", "[../main]{subfiles}"),
        "main.tex": book(r"\usepackage{sty/m}", ""),
        "sty/m.sty": SQ,
    },
    "subimport": {
        "a/b/c.tex": None,
        "main.tex": book("", r"\import{a/}{x}"),
        "a/x.tex": r"\input{d}\subimport{b/}{c}",
        "a/d.tex": SQ,
    },
    "a class and its package": {"a.tex": book("", USE), "book.cls": r"\RequirePackage{notation}", "notation.sty": SQ},
    "a style above": {"hw1/a.tex": book(r"\usepackage[x]{bm,course}", USE), "course.sty": SQ + "\\endinput\n" + OTHER},
    "if it exists": {"a.tex": book(r"\IfFileExists{no.tex}{\input{no}}{\InputIfFileExists{m}{}{}}", USE), "m.tex": SQ},
    "a child of knitr's LaTeX": {"b.Rnw": None, "main.Rnw": book(SQ, "<<b, child='b.Rnw'>>=\n@")},
    "Quarto, a folder's metadata": {
        "posts/a/index.qmd": None,
        "_quarto.yml": "",
        "posts/_metadata.yml": "include-before-body: ../m.html",
        "m.html": f'<div style="width: 0%">\\({SQ}\\)</div>',
    },
    "Quarto, text in the header": {
        "a.qmd": None,
        "_quarto.yml": f"format:\n html:\n  include-in-header:\n  - text: |\n"
        f"      <script>MathJax = {{tex: {{macros: {JS}}}}}</script>",
    },
    "Quarto, a file in the header": {
        "w/a.qmd": None,
        "_quarto.yml": "metadata-files: [x.yml]",
        "x.yml": "include-in-header:\n- file: t/m.tex",
        "t/m.tex": SQ,
    },
    "Quarto, from the root": {"w/a.qmd": "{{< include /_m.tex >}}\n\n" + USE, "_quarto.yml": "", "_m.tex": SQ},
    "Quarto, an include in a display": {"a.qmd": "$$\n{{< include m.tex >}}\n$$\n\n" + USE, "m.tex": SQ},
    "Quarto, an included page": {"_part.qmd": None, "a.qmd": SQ + "\n\n{{< include _part.qmd >}}"},
    "Quarto, an earlier chapter": {
        "b.qmd": None,
        "_quarto.yml": "book:\n chapters:\n - a.qmd\n - part: P\n   chapters: [b.qmd, c.qmd]",
        "a.qmd": SQ,
        "c.qmd": OTHER,
    },
    "Quarto, a notebook": {
        "a.ipynb": json.dumps({"cells": [{"cell_type": "markdown", "source": USE}]}),
        "_quarto.yml": f"header-includes: |\n  {SQ}",
    },
    "bookdown, _output.yml": {
        "01.Rmd": None,
        "_output.yml": "bookdown::pdf_book:\n  includes:\n    in_header: [a.tex, t/b.tex]\n  x: !expr f()",
        "t/b.tex": SQ,
    },
    "bookdown, an earlier chapter": {
        "02.Rmd": None,
        "_bookdown.yml": "",
        "index.Rmd": "",
        "01.Rmd": SQ,
        "03.Rmd": OTHER,
    },
    "bookdown, chapters in a folder": {
        "ch/a.Rmd": None,
        "_bookdown.yml": "rmd_files: [index.Rmd, ch/a.Rmd]",
        "index.Rmd": "```{r}\n#| child: m.Rmd\n```",
        "m.Rmd": SQ,
    },
    "bookdown, a customary file": {"a.Rmd": None, "_bookdown.yml": "", "mathjax_header.html": SQ},
    "knitr, a child alone": {"kids/b.Rmd": None, "a.Rmd": SQ + "\n\n```{r, child=c('x.Rmd', 'kids/b.Rmd')}\n```"},
    "knitr, a printed file": {"a.Rmd": "```{r, results='asis'}\ncat(readLines('m.tex'))\n```\n" + USE, "m.tex": SQ},
    "R Markdown, a site": {
        "a.Rmd": None,
        "_site.yml": "output:\n html_document:\n  includes:\n   before_body: h.html",
        "h.html": f"<script>MathJax.Hub.Config({{TeX: {{Macros: {JS}}}}})</script>",
    },
    "Pandoc, a raw block": {
        "a.md": f"---\nheader-includes:\n- |\n  ```{{=latex}}\n  \\usepackage{{m}}\n  ```\n---\n{USE}",
        "m.sty": SQ,
    },
    "front matter that is not YAML": {"a.Rmd": f"---\ntitle: a: b\nheader-includes:\n  - {SQ}\n---\n{USE}"},
    "Jupyter Book": {
        "ch/a.md": None,
        "_config.yml": 'sphinx:\n config:\n  mathjax3_config:\n   tex:\n    macros:\n     "sq": ["(#1)^2", 1]',
    },
    "Jupyter Book, a script": {
        "a.md": None,
        "_config.yml": "",
        "_static/m.js": f"window.MathJax = {{tex: {{macros: {JS}}}}};",
    },
    "Sphinx": {
        "a.md": None,
        "conf.py": 'mathjax3_config = {"tex": {"macros": {\n# it\'s {\n"R": r"\\R", "sq": (r"(#1)^2", 1)}}}',
    },
    "MyST": {"ch/a.md": None, "myst.yml": "project:\n math:\n  '\\sq':\n   macro: '(#1)^2'"},
    "MyST, an include": {"a.md": "```{include} m.md\n```\n" + USE, "m.md": f"```{{math}}\n{SQ}\n```"},
    "MkDocs": {
        "docs/w/a.md": None,
        "mkdocs.yml": "x: !!python/name:os.system\nextra_javascript:\n- js/m.js\n- https://example.org/tex.js",
        "docs/js/m.js": "window.MathJax = {tex: {macros: {\n // 50%\n RR: '{\\\\bf R}', " + JS[1:] + "}}",
    },
    "MkDocs, a snippet": {"docs/a.md": '--8<-- "inc/m.md"\n\n' + USE, "mkdocs.yml": "", "inc/m.md": f"${SQ}$"},
    "Hugo and KaTeX": {
        "content/post/a.md": None,
        "hugo.toml": "",
        "layouts/partials/math.html": r'<script>render(document.body, {macros: {"\\sq": "(#1)^2"}})</script>',
    },
    "Hugo's settings": {"content/a.md": None, "config.toml": "[params.katex.macros]\n'\\sq' = '(#1)^2'"},
    "Jekyll": {
        "_posts/a.md": None,
        "_config.yml": "title: x",
        "_includes/head/custom.html": f"<script>MathJax = {{tex: {{macros: {JS}}}}}</script>",
    },
    "Jekyll, an include": {"_posts/a.md": "{% include m.md %}\n" + USE, "_includes/m.md": f"$${SQ}$$"},
    "mdBook": {"src/a.md": None, "book.toml": '[preprocessor.katex]\nmacros = "m.txt"', "m.txt": r"\sq:(#1)^2"},
    "VS Code": {"a.md": None, ".vscode/settings.json": r'{"markdown.math.macros": {"\\sq": "(#1)^2",}}'},
    "Obsidian": {"w/a.md": None, ".obsidian/app.json": "", "preamble.sty": SQ},
    "a style in a folder below": {"a.tex": book(r"\usepackage{m}", USE), "texmf/tex/m.sty": SQ},
    "a theme of Beamer": {"a.tex": book(r"\usetheme{m}", USE), "beamerthemem.sty": SQ},
    "a search path": {"a.tex": book(r"\makeatletter\def\input@path{{lib/}}\input{m}", USE), "lib/m.tex": SQ},
    "knitr, a named parent": {"ch/a.Rnw": "<<>>=\nset_parent('../m.Rnw')\n@\n" + USE, "m.Rnw": book(SQ, "")},
    "knitr, a path in parts": {"a.Rmd": "```{r, child=file.path('t', 'm.Rmd')}\n```\n" + USE, "t/m.Rmd": SQ},
    "Pandoc, a Makefile": {"a.md": None, "Makefile": "a.pdf:\n\tpandoc -H m.tex a.md", "m.tex": SQ},
    "Quarto, an extension": {
        "a.qmd": None,
        "_extensions/x/_extension.yml": "contributes:\n formats:\n  pdf:\n   include-in-header: m.tex",
        "_extensions/x/m.tex": SQ,
    },
    "the page's own come last": {"a.qmd": SQ + USE, "_quarto.yml": f"header-includes: {OTHER}"},
}


@pytest.mark.parametrize("files", LAYOUTS.values(), ids=LAYOUTS)
def test_a_page_finds_its_macros(write, files):
    page, *_ = (write(name, USE if text is None else text) for name, text in files.items())
    document = Projects(Disk()).document(page, (), lambda path: path.is_relative_to(page.parent))
    assert ["".join(token.text for token in piece.tokens) for piece in document.pieces if piece.tokens] == ["(a)^2=b"]
    assert not document.errors


@pytest.mark.parametrize(
    ("files", "fault"),
    [
        ({"a.qmd": TRUE, "_quarto.yml": "include-in-header: gone.tex"}, "names gone.tex, which was not found"),
        ({"a.qmd": TRUE, "_quarto.yml": "format: [html"}, "is malformed"),
        ({"a.tex": TRUE, "main.tex": book(r"\input{gone}", r"\input{a}")}, "a file that could not be read"),
    ],
)
def test_a_fault_in_a_file_that_lends_macros_is_said(write, files, fault):
    page, *_ = (write(name, text) for name, text in files.items())
    gap, step = check(page)
    assert (gap.verdict, step.verdict) == ("unread", "proved")
    assert fault in gap.message


def test_a_file_that_no_build_takes_in_lends_nothing(write):
    write("other.tex", book(SQ, r"\input{b}"))
    write("macros.tex", SQ)
    write("index.Rmd", SQ)
    for page in (write("a.tex", USE), write("notes.Rmd", USE)):
        assert not Projects(Disk()).document(page, (), bool).macros.get(r"\sq")


@pytest.mark.parametrize("link", [False, True])
def test_a_file_outside_lends_its_macros_and_none_of_its_text(write, tmp_path, link):
    secret = write("private/key.tex", SQ + r" $hunter = 2$ \input{hunter}")
    page = write("notes/a.tex", rf"\input{{{'key' if link else '../private/key'}}} $\sq{{a + 1}} = a^2 + 2a + 1$")
    if link:
        os.symlink(secret, tmp_path / "notes" / "key.tex")
    report = tmp_path / "report.html"
    assert main(["check", str(page), "--report", str(report)]) == 0
    _, outside, step = check(page)
    assert (outside.verdict, step.verdict) == ("unread", "proved")
    assert "outside the checked paths" in outside.message
    assert "hunter" not in report.read_text(encoding="utf-8") + repr(vars(outside))
    assert "key.tex" in [os.path.basename(finding.file) for finding in check(tmp_path)]


@pytest.mark.parametrize(
    ("name", "include"),
    [
        ("a.tex", r"\input{gone}"),
        ("a.qmd", "{{< include gone.qmd >}}"),
        ("a.Rmd", "```{r child='gone.Rmd'}\n```"),
        ("a.Rmd", "---\nincludes:\n  in_header: gone.tex\n---"),
    ],
)
def test_a_missing_include_is_an_error_and_the_rest_is_checked(write, capsys, name, include):
    assert main(["check", str(write(name, f"{include}\n\n{TRUE}"))]) == 2
    out, err = capsys.readouterr()
    assert "1 proved" in out
    assert "line 1: gone" in err


def test_a_file_of_another_kind_in_a_folder_is_said(write, tmp_path):
    write("a.md", TRUE)
    write("b.rst", ":math:`a = b`")
    write("data.csv", "a,b")
    assert [(os.path.basename(f.file), f.verdict) for f in check(tmp_path)] == [("a.md", "proved"), ("b.rst", "unread")]


def test_a_link_out_of_a_folder_is_said_and_not_read(write, tmp_path, capsys):
    write("notes/a.md", TRUE)
    os.symlink(write("private/key.md", FALSE), tmp_path / "notes" / "b.md")
    assert main(["check", str(tmp_path / "notes")]) == 0
    assert "b.md, line 1: this is a link to a file outside" in capsys.readouterr().err


def test_a_file_that_several_take_in_is_reported_once(write, tmp_path):
    write("_shared.qmd", FALSE)
    for name in ("a.qmd", "b.qmd"):
        write(name, "{{< include _shared.qmd >}}")
    assert [finding.verdict for finding in check(tmp_path)] == ["refuted"]


@pytest.mark.parametrize(
    ("patterns", "kept"),
    [
        (["/old"], ["a.md", "w/keep.md", "w/old/c.md"]),
        (["old/"], ["a.md", "w/keep.md"]),
        (["w/**", "!w/keep.md"], ["a.md", "old/b.md", "w/keep.md"]),
        (["**/old/*.md", "a.*"], ["w/keep.md"]),
    ],
)
def test_exclude_takes_the_patterns_of_gitignore(write, tmp_path, patterns, kept):
    write("pyproject.toml", f"[tool.regproof]\nexclude = {patterns}")
    for name in ("a.md", "old/b.md", "w/keep.md", "w/old/c.md"):
        write(name, "")
    assert check(tmp_path).files == [str(tmp_path / name) for name in kept]


def test_the_report_is_written_though_the_output_is_closed(write, tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-u", "-c", "from derivations.cli.main import main; main()", "check"]
    report = tmp_path / "report.html"
    run = subprocess.run([*command, write("a.md", FALSE), "--report", report], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert not run.stderr
    assert "</html>" in report.read_text(encoding="utf-8")


@pytest.mark.parametrize("name", ["a.md", "data.csv", "index.html"])
def test_the_report_replaces_no_other_file(write, name):
    page, target = write("a.md", TRUE), write(name, TRUE)
    assert main(["check", str(page), "--report", str(target)]) == 2
    assert target.read_text(encoding="utf-8") == TRUE
