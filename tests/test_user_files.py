"""Text is read however it was saved, and an output replaces only an earlier one."""

import json

import pytest

from derivations.errors import InputError
from derivations.files import BOOK, CERTIFICATE, REPORT, read_text, write_output
from derivations.library.writers import write_book
from derivations.pages import page

WESTERN = [
    "% Müller\n$x = 1$\n",
    "café $a$",
    "y,é\n1,2\n",
    "É,Ã\n",
    "BMI, Größe\n",
    "MZ é\n",
    "",
    "a b\n" * 60_000 + "é",
]
WINDOWS = ["naïve “quoted” – €5\n", "x² ± ½ × 3°\n"]
SYMBOLS = ["σ²", "β̂ = (XᵀX)⁻¹Xᵀy\n", "$x ≤ y$, 𝔼[x] ⊗ ∀", '<meta charset="iso-8859-1"> é ≤\n']
UNICODE = ["utf-8", "utf-8-sig", "utf-16"]


@pytest.mark.parametrize(
    ("texts", "encodings"), [(WESTERN, [*UNICODE, "latin-1"]), (WINDOWS, [*UNICODE, "cp1252"]), (SYMBOLS, UNICODE)]
)
def test_text_is_the_same_in_every_encoding(tmp_path, texts, encodings):
    for text in texts:
        for encoding in encodings:
            (tmp_path / "notes.tex").write_bytes(text.replace("\n", "\r\n").encode(encoding))
            assert read_text(tmp_path / "notes.tex") == text, encoding


def test_what_is_not_text_is_refused(tmp_path):
    (tmp_path / "notes.tex").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)))
    with pytest.raises(InputError, match="is not text"):
        read_text(tmp_path / "notes.tex")


OUTPUTS = {CERTIFICATE: json.dumps({"format": "regproof certificate", "version": 1}), REPORT: page("A report")}


@pytest.mark.parametrize("kind", OUTPUTS)
def test_an_output_replaces_only_its_own_kind(tmp_path, kind):
    path = tmp_path / "out"
    for before in ("", OUTPUTS[kind]):
        path.write_text(before, encoding="utf-8")
        write_output(path, "new", kind)
        assert path.read_text() == "new"
    others = [text for other, text in OUTPUTS.items() if other != kind]
    for before in ("y,x\n1,2\n", '{"claim": "x = x"}', "<!DOCTYPE html>\n<html><p>My page</p></html>", *others):
        path.write_text(before, encoding="utf-8")
        with pytest.raises(InputError, match=f"is not a {kind.name}"):
            write_output(path, "new", kind)
        assert path.read_text(encoding="utf-8") == before


def test_an_output_never_replaces_an_input_under_any_name(tmp_path):
    (tmp_path / "claims.jsonl").write_text(OUTPUTS[CERTIFICATE])
    (tmp_path / "link.json").symlink_to(tmp_path / "claims.jsonl")
    with pytest.raises(InputError, match="is an input"):
        write_output(tmp_path / "link.json", "new", CERTIFICATE, [tmp_path / "claims.jsonl"])


@pytest.mark.parametrize("name", ["book.tex", "book.md", "book.html"])
def test_a_book_replaces_a_book_but_not_notes(tmp_path, name):
    path = tmp_path / name
    write_book(path, [])
    write_output(path, "# My notes\n\n\\documentclass{article}\\maketitle Theorems", BOOK)
    with pytest.raises(InputError, match="is not a book"):
        write_output(path, "new", BOOK)
