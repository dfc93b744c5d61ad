import re

from derivations.library import theorems
from tests.library.make_index import INDEX, ROOT, index


def test_the_index_is_up_to_date():
    stored = INDEX.read_text(encoding="utf-8")
    assert stored.splitlines() == index().splitlines(), "run: python -m tests.library.make_index"


def test_every_theorem_is_listed_and_every_link_finds_its_definition():
    text = INDEX.read_text(encoding="utf-8")
    assert re.findall(r"^### (\w+)$", text, re.MULTILINE) == list(theorems())
    links = re.findall(r"\[`(?:numeric\.)?(\w+)`\]\(([^)]+)\)", text)
    assert any(path.startswith("numeric/") for _, path in links)
    for name, path in links:
        assert re.search(rf"^(def|class) {name}\b", (ROOT / path).read_text(encoding="utf-8"), re.MULTILINE), name
