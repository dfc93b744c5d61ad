"""Whole pages in several styles. Each slip carries the comment `% slip`, and nothing else may be refuted."""

import csv
import json
from pathlib import Path

import pytest

from derivations import check

PAGES = Path(__file__).parent / "pages"


def slips(file):
    text = Path(file).read_text(encoding="utf-8")
    cells = enumerate(json.loads(text)["cells"], 1) if file.endswith(".ipynb") else [(None, {"source": [text]})]
    lines = ((cell, *line) for cell, part in cells for line in enumerate("".join(part["source"]).split("\n"), 1))
    return {(file, cell, number) for cell, number, line in lines if "% slip" in line}


@pytest.mark.parametrize(
    ("page", "proved"), [("course", 25), ("straight-line.Rmd", 18), ("learning.qmd", 13), ("weights.ipynb", 9)]
)
def test_only_the_slip_is_refuted_and_it_is_repaired(page, proved):
    checked = check(PAGES / page)
    expected = {slip for file in {finding.file for finding in checked} for slip in slips(file)}
    assert {(finding.file, finding.cell, finding.end_line) for finding in checked.refuted} == expected
    assert len(checked.refuted) == 1
    assert checked.refuted[0].fix
    assert checked.counts["proved"] >= proved


def test_each_shared_slip_is_one_finding(shared):
    folder = shared / "notes" / "slips"
    with open(folder / "expected.tsv", newline="", encoding="utf-8") as table:
        expected = {(row["file"], row["first_line"]) for row in csv.DictReader(table, delimiter="\t")}
    found = [(Path(f.file).name, f"{f.cell}:" * bool(f.cell) + str(f.end_line)) for f in check(folder).refuted]
    assert sorted(found) == sorted(expected)


def test_steps_that_rest_on_words_raise_no_alarm():
    checked = check(PAGES / "unsaid.tex")
    assert not checked.refuted
    assert not [finding for finding in checked if "please report" in finding.message]
