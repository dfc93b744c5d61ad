"""`check`: from paths to findings, on all cores."""

from __future__ import annotations

import gc
import os
import signal
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from derivations.documents.context.directives import Directives, read_given
from derivations.documents.context.learning import read_page
from derivations.documents.context.page import Page
from derivations.documents.findings import Checked, Finding
from derivations.documents.formats.macros import Macros
from derivations.documents.formats.scanner import SUFFIXES, Piece, Scanner
from derivations.documents.formats.source import Source, tokenize
from derivations.documents.judging.blame import Judged, judged, misled, problem, settle
from derivations.documents.settings import Settings, settings_for
from derivations.errors import InputError
from derivations.models import MODELS

MAX_RELATIONS = 100_000  # in one document
SELDOM = 100_000  # allocations between collections of garbage, which at the default take a third of the time
BATCH = 6  # steps that go to a core at a time
WORTH_A_POOL = 40  # steps
_GENERATED = ("node_modules", "site-packages", "_build", "_book", "_site", "_freeze", "venv", "renv")
Progress = Callable[[int, int], None]  # takes the number of relations judged, and of all
_pages: list[Page] = []  # in a worker


class _Scanned(NamedTuple):
    name: str
    pieces: list[Piece]
    macros: Macros
    settings: Settings


class _Task(NamedTuple):
    page: int
    steps: Sequence[int]
    retracted: frozenset[int]
    proofs: bool


class _Document(NamedTuple):
    name: str
    page: Page
    settings: Settings


def check(
    *paths: str | os.PathLike[str],
    text: str | None = None,
    model: str | None = None,
    given: Sequence[str] | str = (),
    jobs: int | None = 1,
    proofs: bool = False,
    progress: Progress | None = None,
) -> Checked:
    r"""Give a verdict to every relation in these documents and folders, or in a `text` of Markdown or LaTeX.

    `model` and `given` apply to every page. `jobs` is the number of processes, or None for one on each core. With
    `proofs`, each proved finding holds its derivation, for a report. If no document can be read, it raises
    `InputError`; if some can, the others are named in `errors`.

    >>> check(text=r"Let $H = X (X^T X)^{-1} X^T$. Then $H H = H$.").summary
    '2 relations in 1 file: 1 proved, 0 refuted, 0 tested, 0 undecided, 0 unread, 1 assumed'
    """
    if not paths and text is None:
        raise InputError("name a document or a folder to check, or pass text=")
    if jobs is not None and jobs < 1:
        raise InputError("the number of jobs must be at least 1")
    given = (given,) if isinstance(given, str) else tuple(given)
    errors: list[str] = []
    documents = []
    for name, pieces, macros, settings in _scanned([Path(path) for path in paths], text, errors):
        chosen = model or settings.model
        if chosen is not None and chosen not in MODELS:
            raise InputError(f"there is no model `{chosen}`; the models are {', '.join(MODELS)}")
        givens = tuple(_given(statement, macros) for statement in (*settings.given, *given))
        page = read_page(pieces, Directives(chosen, givens), macros)
        if len(page.steps) > MAX_RELATIONS:
            errors.append(f"{name} has more than the limit of {MAX_RELATIONS:,} relations")
        else:
            documents.append(_Document(name, page, settings))
    if errors and not documents:
        raise InputError("\n".join(errors))
    results = _judge_all([document.page for document in documents], jobs or _cores(), proofs, progress)
    findings: list[Finding] = []
    for (_, page, settings), steps in zip(documents, results, strict=True):
        placed = [(2 * k + 1, finding) for k, finding in enumerate(settle(page, steps, settings.ignore))]
        placed += [(2 * k, problem(piece)) for k, piece in page.problems]
        findings += [finding for _, finding in sorted(placed, key=lambda pair: pair[0])]
    return Checked(findings, [document.name for document in documents], errors)


def _given(statement: str, macros: Macros) -> str:
    try:
        return read_given(macros.expand(tokenize(statement)))
    except ValueError as error:
        raise InputError(f"`{statement}`: {error}") from error


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _files(path: Path, known: dict[Path, Settings]) -> Iterator[Path]:
    """Yield a file, or the documents in a folder, except those that are hidden or generated."""
    if not path.is_dir():
        yield path
        return
    for folder, folders, names in os.walk(path):
        folders[:] = sorted(name for name in folders if name[0] != "." and name not in _GENERATED)
        found = (Path(folder, name) for name in sorted(names) if name[0] != "." and name.lower().endswith(SUFFIXES))
        yield from (file for file in found if file.is_file())


def _scanned(paths: list[Path], text: str | None, errors: list[str]) -> list[_Scanned]:
    """Read each document once: a file that another takes in is checked there, with that one's macros."""
    known: dict[Path, Settings] = {}
    scanned: dict[Path, _Scanned] = {}
    included: set[Path] = set()
    for path in paths:
        files = list(_files(path, known))
        if not files:
            errors.append(f"{path} holds no document ({', '.join(SUFFIXES)})")
        for file in files:
            settings = settings_for(Path(os.path.abspath(file)).parent, known)
            if file.resolve() in scanned or file.resolve() in included or settings.excludes(file):
                continue
            try:
                if not file.is_file() or file.suffix.lower() not in SUFFIXES:
                    raise InputError(
                        f"{file}: "
                        + (f"only {', '.join(SUFFIXES)} files are read" if file.exists() else "there is no such file")
                    )
                scanner = Scanner("\n".join(settings.macros))
                for preamble in settings.preamble:
                    if not preamble.endswith((".tex", ".sty")):
                        raise InputError(f"{preamble}: a preamble must be a .tex or .sty file")
                    list(scanner.file(settings.folder / preamble))
                scanned[file.resolve()] = _Scanned(str(file), list(scanner.file(file)), scanner.macros, settings)
                included |= scanner.included - {file.resolve()}
            except InputError as error:
                errors.append(str(error))
            except OSError as error:
                errors.append(f"{error.filename}: {error.strerror}")
    documents = [document for path, document in scanned.items() if path not in included]
    if text is not None:
        is_tex = r"\begin{document}" in text or r"\section" in text
        scanner = Scanner()
        pieces = list(scanner.source(Source("<text>", text), is_tex))
        documents.append(_Scanned("<text>", pieces, scanner.macros, Settings()))
    return documents


def _start_worker(pages: list[Page]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(SELDOM)
    _pages[:] = pages


def _judge_batch(task: _Task, pages: list[Page] = _pages) -> list[Judged]:
    page = replace(pages[task.page], retracted=task.retracted)
    return [judged(page, page.steps[number], task.proofs) for number in task.steps]


def _judge_all(pages: list[Page], jobs: int, proofs: bool, progress: Progress | None) -> list[list[Judged]]:
    """Judge every step, and then once more those that took the word of a step that proved to be a mistake."""
    total = sum(len(page.steps) for page in pages)
    results: list[dict[int, Judged]] = [{} for _ in pages]
    workers = min(jobs, total // WORTH_A_POOL + 1)
    pool = ProcessPoolExecutor(workers, initializer=_start_worker, initargs=(pages,)) if workers > 1 else None

    def run(wanted: Iterable[tuple[Sequence[int], frozenset[int]]]) -> None:
        tasks = [
            _Task(number, steps[start : start + BATCH], retracted, proofs)
            for number, (steps, retracted) in enumerate(wanted)
            for start in range(0, len(steps), BATCH)
        ]
        batches = pool.map(_judge_batch, tasks) if pool else (_judge_batch(task, pages) for task in tasks)
        for task, batch in zip(tasks, batches, strict=True):
            results[task.page].update(zip(task.steps, batch, strict=True))
            if progress:
                progress(sum(map(len, results)), total)

    thresholds = gc.get_threshold()
    gc.set_threshold(SELDOM)
    try:
        run((range(len(page.steps)), frozenset()) for page in pages)
        run([misled(list(steps.values())) for steps in results])
    finally:
        gc.set_threshold(*thresholds)
        if pool:
            pool.shutdown(cancel_futures=True)
    return [list(steps.values()) for steps in results]
