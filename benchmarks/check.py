"""`regproof check` through the command: the example, a long chain, a book, and the shared pages if they are there."""

import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter

from benchmarks.timing import duration, print_table

ROOT = Path(__file__).resolve().parents[1]
NOTES = ROOT.parent / "shared" / "notes"
PROSE = "This paragraph stands for the words between the formulas of a page, of which a book has many. " * 25


def book(pages: int) -> str:
    """The example on every page, with another multiple in each so that no verdict can be remembered."""
    page = (ROOT / "examples" / "notes.md").read_text(encoding="utf-8")
    return "\n\n".join(page.replace(r"\sigma^2", rf"{k + 2} \sigma^2") + "\n" + PROSE for k in range(pages))


def chain(steps: int) -> str:
    sides = (rf"(y + {k} X b)^T y - {k} b^T X^T y" for k in range(2, steps + 3))
    return "$$ " + " \\\\\n= ".join(sides) + " $$"


def row(name: str, path: Path) -> list[str]:
    command = [sys.executable, "-c", "from derivations.cli.main import main; main()", "check", "--json", str(path)]
    start = perf_counter()
    relations = subprocess.run(command, capture_output=True, check=True).stdout.count(b"\n")
    return [name, f"{relations:,}", duration(perf_counter() - start)]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        inputs = {"examples/notes.md": ROOT / "examples" / "notes.md"}
        for k, (name, text) in enumerate(
            {"a chain of 100 steps": chain(100), "a book of 300 pages": book(300)}.items()
        ):
            inputs[name] = Path(folder, f"{k}.md")
            inputs[name].write_text(text, encoding="utf-8")
        if NOTES.is_dir():
            inputs |= {"one course's notes": NOTES / "course" / "sta302.md", "the public pages": NOTES / "public"}
        print_table(("document", "relations", "time"), (row(name, path) for name, path in inputs.items()))


if __name__ == "__main__":
    main()
