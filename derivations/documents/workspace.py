"""The documents that someone is working on. The command, the editor and the browser page are all hosts of this."""

from __future__ import annotations

import gc
import os
import signal
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from derivations.documents.checked import Checked
from derivations.documents.findings import Finding
from derivations.documents.formats.disk import Disk
from derivations.documents.formats.kinds import FOREIGN, NAMED, NAMES, SUFFIXES, guessed_suffix
from derivations.documents.formats.projects import Document, Projects, passed_over
from derivations.documents.judging import judge
from derivations.documents.judging.memory import Memory
from derivations.documents.settings import Settings, settings_for
from derivations.errors import InputError
from derivations.garbage_collection import collect_seldom
from derivations.models import MODELS

WORTH_A_CORE = 60  # formulas
MAX_CACHED = 20_000  # steps whose verdicts are kept
_GENERATED = ("node_modules", "site-packages", "_build", "_book", "_site", "_freeze", "venv", "renv")
Progress = Callable[[int, int], None]  # takes the amount of work done, and the whole
Name = str | os.PathLike[str]


class Cancelled(Exception):
    """The check was stopped, since its result is no longer wanted."""


class _Job(NamedTuple):
    document: Document
    settings: Settings

    @property
    def size(self) -> int:
        return sum(bool(piece.tokens) for piece in self.document.pieces)

    def run(self, cache: Memory | None = None, tick: Progress | None = None) -> list[Finding] | InputError:
        (_, pieces, macros, *_), settings = self.document, self.settings
        options: dict[str, Any] = {"model": settings.model, "given": settings.given, "ignore": settings.ignore}
        try:
            return judge(pieces, macros, **options, cache=cache, tick=tick)
        except InputError as error:
            return error


class Workspace:
    """Holds unsaved text and the verdicts so far, so that checking again costs only what has changed.

    One thread may check while others open, close or cancel.

    >>> workspace = Workspace()
    >>> workspace.check(text="$(a + b)^2 = a^2 + b^2$").counts["refuted"]
    1
    """

    def __init__(self, model: str | None = None, given: Sequence[str] | str = (), remembers: bool = True) -> None:
        self.model, self.given = model, (given,) if isinstance(given, str) else tuple(given)
        self._unsaved: dict[Path, str] = {}
        self._projects = Projects(Disk())
        self._cache = Memory() if remembers else None
        self._generation = 0
        self.documents: list[Document] = []  # those of the last check, one for each of its `files`

    def open(self, path: Name, text: str) -> None:
        """Take this as the file's text, whatever is on the disk. Call it again after each edit."""
        self._unsaved = self._unsaved | {Path(path).resolve(): plain_newlines(text)}
        self.cancel()

    def close(self, path: Name) -> None:
        self._unsaved = {real: text for real, text in self._unsaved.items() if real != Path(path).resolve()}
        self.cancel()

    def cancel(self) -> None:
        """Make the check that is running raise `Cancelled` before its next step."""
        self._generation += 1

    def check(
        self,
        *paths: Name,
        text: str | None = None,
        name: str = "<text>",
        jobs: int | None = 1,
        progress: Progress | None = None,
        draft: bool = False,
    ) -> Checked:
        """As `derivations.check`. The suffix of `name`, if it has one, says what kind of document `text` is.

        A `draft` is a quick first answer: it judges the edited steps, and the others keep their verdicts for now.
        """
        if not paths and text is None:
            raise InputError("name a document or a folder to check, or pass text=")
        if jobs is not None and jobs < 1:
            raise InputError("the number of jobs must be at least 1")
        if self._cache is not None:
            self._cache = self._cache if len(self._cache) <= MAX_CACHED else Memory()
            self._cache.is_trusted = draft
        generation, errors = self._generation, list[str]()
        self._projects.refresh(self._unsaved)
        documents = self._read([Path(path) for path in paths], errors)
        if text is not None:
            suffix = Path(name).suffix.lower()
            suffix = suffix if suffix in (*SUFFIXES, *NAMED) else guessed_suffix(text)
            documents.append((self._projects.text(name, plain_newlines(text), suffix), Settings()))
        work = [_Job(document, self._overridden(settings)) for document, settings in documents]

        def tick(done: int, total: int) -> None:
            if progress:
                progress(done, total)
            if generation != self._generation:
                raise Cancelled

        findings, judged, seen = [], [], set[tuple[str, int | None, int, int]]()
        for job, result in zip(work, self._judge(work, jobs or _cores(), tick), strict=True):
            errors += job.document.errors
            if isinstance(result, InputError):
                errors.append(str(result))
                continue
            places = [(finding.file, finding.cell, finding.line, finding.column) for finding in result]
            findings += [finding for finding, place in zip(result, places, strict=True) if place not in seen]
            seen.update(places)  # several documents may take in one file
            judged.append(job.document)
        errors = list(dict.fromkeys(errors))
        if errors and not judged:
            raise InputError("\n".join(errors))
        self.documents = judged
        return Checked(findings, [document.name for document in judged], errors)

    def _overridden(self, settings: Settings) -> Settings:
        model = self.model or settings.model
        if model is not None and model not in MODELS:
            raise InputError(f"there is no model `{model}`; the models are {', '.join(MODELS)}")
        return replace(settings, model=model, given=(*settings.given, *self.given))

    def _read(self, paths: list[Path], errors: list[str]) -> list[tuple[Document, Settings]]:
        """Read each document once: a file that another takes in is checked there, in that one's context."""
        known: dict[Path, Settings] = {}
        named = set(paths)
        roots = {(path if os.path.isdir(path) else path.parent).resolve() for path in paths}

        def settings(file: Path) -> Settings:
            return settings_for(Path(os.path.abspath(file)).parent, known)

        def is_checked(file: Path) -> bool | None:
            return None if settings(file).excludes(file) else not roots.isdisjoint(file.resolve().parents)

        files: dict[Path, Path] = {}
        for path in paths:
            found = list(_files(path))
            if os.path.isdir(path) and all(file.suffix.lower() in FOREIGN for file in found):
                errors.append(f"{path} holds no document ({NAMES})")
                continue
            files |= {Path(os.path.realpath(file)): file for file in found if not settings(file).excludes(file)}
        read: dict[Path, Document] = {}
        included: set[Path] = set()
        for real, file in sorted(files.items(), key=lambda pair: not self._projects.is_main(pair[1])):
            try:
                if file.suffix.lower() in FOREIGN and file not in named:
                    read[real] = passed_over(file, f"only {NAMES} files are read")
                elif file not in named and not is_checked(file):
                    read[real] = passed_over(file, "this is a link to a file outside the checked paths")
                elif real not in included:
                    read[real] = self._projects.document(file, settings(file).definitions, is_checked)
                    included |= read[real].included - {real}
            except InputError as error:
                errors.append(str(error))
        return [(read[real], settings(file)) for real, file in files.items() if real in read and real not in included]

    def _judge(self, work: list[_Job], jobs: int, tick: Progress) -> list[list[Finding] | InputError]:
        sizes = [job.size for job in work]
        total, done, results = sum(sizes), 0, {}
        workers = min(jobs, len(work), total // WORTH_A_CORE + 1)
        thresholds = collect_seldom()
        try:
            if workers > 1:
                for number, result in _in_parallel(work, workers):
                    results[number] = result
                    tick(done := done + sizes[number], total)
            for number, job in enumerate(work if workers <= 1 else ()):
                results[number] = job.run(self._cache, _within(tick, done, sizes[number], total))
                done += sizes[number]
            tick(total, total)
        finally:
            gc.set_threshold(*thresholds)
        return [results[number] for number in range(len(work))]


def _within(tick: Progress, before: int, size: int, total: int) -> Progress:
    return lambda done, steps: tick(before + size * done // max(steps, 1), total)


def plain_newlines(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _files(path: Path) -> Iterator[Path]:
    """Yield a file, or the documents in a folder, except those that are hidden or generated."""
    if not os.path.isdir(path):
        yield path
        return
    for folder, folders, names in os.walk(path):
        folders[:] = sorted(name for name in folders if name[0] != "." and name not in _GENERATED)
        found = (
            Path(folder, name) for name in sorted(names) if name[0] != "." and name.lower().endswith(SUFFIXES + FOREIGN)
        )
        yield from (file for file in found if os.path.isfile(file))


_work: list[_Job] = []  # in a worker


def _in_parallel(work: list[_Job], workers: int) -> Iterator[tuple[int, list[Finding] | InputError]]:
    """Judge the largest documents first, so that the cores finish together."""
    from concurrent.futures import ProcessPoolExecutor, as_completed

    pool = ProcessPoolExecutor(workers, initializer=_start_worker, initargs=(work,))
    try:
        numbers = sorted(range(len(work)), key=lambda number: -work[number].size)
        yield from (future.result() for future in as_completed([pool.submit(_run_in_worker, k) for k in numbers]))
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(work: list[_Job]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends it at once, with no traceback
    collect_seldom()
    _work[:] = work


def _run_in_worker(number: int) -> tuple[int, list[Finding] | InputError]:
    return number, _work[number].run()
