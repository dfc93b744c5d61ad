"""Fit the weights by which `check` tells a slip from a step that rests on something unsaid.

    python -m benchmarks.odds FOLDER ...

Each folder holds pages, with their mistakes in `expected.tsv` and any slips to seed in `steps.jsonl`. Further mistakes
are in `unlisted_mistakes.tsv`, beside this file. All these labels are model-labelled.
"""

import csv
import json
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple
from unittest import mock

import numpy as np

from derivations.documents.judging import odds, signs, suspicions
from derivations.documents.workspace import Workspace

PENALTY = 0.7  # of ridge, on each weight
Row = dict[str, Any]


class Example(NamedTuple):
    batch: str
    file: str
    cell: int | None
    lines: tuple[int, int]
    slip: int | None  # the number of the slip that was seeded
    signs: dict[str, float]
    link: int  # its place in its chain


def _lines(path: Path) -> list[str]:
    return path.read_text(encoding="utf-8").splitlines() if path.exists() else []


def pages(folder: Path) -> list[str]:
    return _lines(folder / "pages.txt") or sorted({row["file"] for row in _table(folder / "expected.tsv")})


def _seeded(path: Path, row: Row) -> str:
    def edited(text: str) -> str:
        lines, span = text.split("\n"), slice(row["first_line"] - 1, row["last_line"])
        lines[span] = [line.replace(row["old"], row["new"]) for line in lines[span]]
        return "\n".join(lines)

    text = path.read_text(encoding="utf-8")
    if not row["cell"]:
        return edited(text)
    notebook = json.loads(text)
    cell = notebook["cells"][row["cell"] - 1]
    cell["source"] = edited("".join(cell["source"]))
    return json.dumps(notebook)


def examples(folder: Path, file: str) -> list[Example]:
    """The steps of one page that fail: as it stands, and then with each slip seeded in turn."""
    found: list[Example] = []
    slip, workspace = None, Workspace()

    def noted(case: signs.Case) -> float:
        step = case.evidence.passage.step
        left, right = step.statement.spans[step.k : step.k + 2]
        lines = left.line, right._replace(start=right.end).line
        found.append(Example(folder.name, file, right.source.cell, lines, slip, signs.signs(case), step.k))
        return odds.log_odds(found[-1].signs)

    with mock.patch.object(suspicions, "weighed", noted):
        workspace.check(folder / file)
        for number, line in enumerate(_lines(folder / "steps.jsonl")):
            if (row := json.loads(line))["file"] == file and row.get("old"):
                slip = number
                workspace.open(folder / file, _seeded(folder / file, row))
                workspace.check(folder / file, draft=True)
    return found


def _table(path: Path) -> Iterator[Row]:
    with path.open(newline="", encoding="utf-8") as table:
        yield from csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE)


def labelled(found: list[Example], folders: list[Path]) -> list[tuple[Example, bool]]:
    """Each example with whether it is a slip. Of the examples on the lines of one slip, a mended one is taken.

    Misprints count neither way, nor does a seeded slip in a step that fails anyway.
    """
    rows = [row for folder in folders for row in _table(folder / "expected.tsv")]
    rows = [row for row in rows if row["expect"] not in ("proved", "sound")]
    rows += _table(Path(__file__).with_name("unlisted_mistakes.tsv"))
    failing = {(each.file, each.cell, each.lines, each.link) for each in found if each.slip is None}
    slips: dict[object, Example] = {}
    sound = []
    for each in sorted(found, key=lambda each: not any(name.startswith("mended") for name in each.signs)):
        listed = [k for k, row in enumerate(rows) if _touches(each, row)]
        if each.slip is not None and (each.file, each.cell, each.lines, each.link) not in failing:
            slips.setdefault((each.batch, each.slip), each)
        elif each.slip is None and listed and rows[listed[0]]["expect"] in ("refuted", "noticed"):
            slips.setdefault(listed[0], each)
        elif each.slip is None and not listed:
            sound.append(each)
    return [(each, True) for each in slips.values()] + [(each, False) for each in sound]


def _touches(each: Example, row: Row) -> bool:
    cell, _, first = row["first_line"].rpartition(":")
    is_met = int(first) <= each.lines[1] and each.lines[0] <= int(row["last_line"].rpartition(":")[2])
    return is_met and (row["file"], int(cell or 0)) == (each.file, each.cell or 0)


def fit(pairs: list[tuple[Example, bool]]) -> tuple[float, dict[str, float]]:
    """The intercept and the weights, by Newton's method."""
    names = sorted({name for each, _ in pairs for name in each.signs})
    x = np.array([[1, *(each.signs.get(name, 0) for name in names)] for each, _ in pairs])
    y, w = np.array([is_slip for _, is_slip in pairs]), np.zeros(len(names) + 1)
    ridge = np.diag([0, *[PENALTY] * len(names)])
    for _ in range(25):
        p = 1 / (1 + np.exp(-x @ w))
        w += np.linalg.solve(x.T * (p * (1 - p)) @ x + ridge, x.T @ (y - p) - ridge @ w)
    return round(w[0], 2), {name: round(float(weight), 2) for name, weight in zip(names, w[1:], strict=True)}


def main() -> None:
    folders = [Path(name) for name in sys.argv[1:]]
    work = [(folder, file) for folder in folders for file in pages(folder)]
    with ProcessPoolExecutor() as pool:
        found = [each for page in pool.map(examples, *zip(*work, strict=True)) for each in page]
    start, weights = fit(labelled(found, folders))
    print(f"START = {start}\nWEIGHTS = {json.dumps(weights, indent=4)}")


if __name__ == "__main__":
    main()
