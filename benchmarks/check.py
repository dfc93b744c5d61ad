"""`regproof check` through the command: the example, a long chain, a book, and the shared pages if they are there.

`python -m benchmarks.check a b` times each page of those batches of real pages alone, and nothing else.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median
from time import perf_counter

from benchmarks.timing import duration, print_table

ROOT = Path(__file__).resolve().parents[1]
NOTES = ROOT.parent / "shared" / "notes"
COMMAND = (sys.executable, "-c", "from derivations.cli.main import main; main()")
PROSE = "This paragraph stands for the words between the formulas of a page, of which a book has many. " * 25


def book(pages: int) -> str:
    """The example on every page, with another multiple in each so that no verdict can be remembered."""
    page = (ROOT / "examples" / "notes.md").read_text(encoding="utf-8")
    return "\n\n".join(page.replace(r"\sigma^2", rf"{k + 2} \sigma^2") + "\n" + PROSE for k in range(pages))


def chain(steps: int) -> str:
    sides = (rf"(y + {k} X b)^T y - {k} b^T X^T y" for k in range(2, steps + 3))
    return "$$ " + " \\\\\n= ".join(sides) + " $$"


def row(name: str, path: Path) -> list[str]:
    command = [*COMMAND, "check", "--json", str(path)]
    start = perf_counter()
    relations = subprocess.run(command, capture_output=True, check=True).stdout.count(b"\n")
    return [name, f"{relations:,}", duration(perf_counter() - start)]


def processor_time(page: Path) -> float:
    """The seconds of processor time that the command takes on one core, with its start."""
    before = os.times()
    subprocess.run([*COMMAND, "check", "--jobs", "1", str(page)], capture_output=True, check=True)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def batch_row(name: str) -> list[str]:
    folder = NOTES / "pages" / name
    times = [processor_time(folder / page) for page in (folder / "pages.txt").read_text(encoding="utf-8").splitlines()]
    return [name, str(len(times)), *map(duration, (median(times), max(times), sum(times)))]


def batches(names: list[str]) -> None:
    print_table(("batch", "pages", "median page", "slowest page", "all"), map(batch_row, names))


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
    if (NOTES / "pages").is_dir():
        print()
        batches(["a"])


if __name__ == "__main__":
    batches(sys.argv[1:]) if sys.argv[1:] else main()
