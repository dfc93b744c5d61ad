"""The page of `regproof check --report`: the marked notes, their proofs, and the theorems that those cite."""

from collections.abc import Sequence

from derivations.documents.checked import Checked
from derivations.documents.formats.projects import Document
from derivations.library import theorem_sections, theorems
from derivations.pages.derivation import derivation
from derivations.pages.findings import Reading, derivations_of, reading_of
from derivations.pages.markup import Markup, join, tag
from derivations.pages.notes import Notes
from derivations.pages.shell import asset, page

WORTH_A_CORE = 40  # proofs


def _proof(reading: Reading) -> tuple[Markup, list[str]]:
    """A step's derivation, and the names of the theorems that it cites."""
    found = derivations_of(reading)
    cited = [name for each in found for name in each.theorems if name in theorems()]
    return join(derivation(each, cited) for each in found), cited


def _proofs(readings: Sequence[Reading], jobs: int | None) -> list[tuple[Markup, list[str]]]:
    if jobs == 1 or len(readings) < 2 * WORTH_A_CORE:
        return list(map(_proof, readings))
    from multiprocessing import Pool
    from signal import SIG_IGN, SIGINT, signal

    with Pool(jobs, initializer=signal, initargs=(SIGINT, SIG_IGN)) as pool:  # Ctrl-C ends it from here, quietly
        return pool.map(_proof, readings, WORTH_A_CORE // 2)


def report(checked: Checked, documents: Sequence[Document], jobs: int | None = 1) -> str:
    """`documents` are those of the workspace that made the check. `jobs` is as for `check`."""
    notes = Notes(checked, documents)
    readings = list(dict.fromkeys(filter(None, map(reading_of, checked))))
    proofs = dict(zip(readings, _proofs(readings, jobs), strict=True))
    cited = list(dict.fromkeys(name for _, names in proofs.values() for name in names))
    appendix = tag("details", tag("summary", "The theorems that the proofs cite"), theorem_sections(cited), id="cited")
    names = list(notes.names.values())
    return page(
        f"What regproof found in {names[0] if len(names) == 1 else f'{len(names)} files'}",
        notes.overview(),
        *notes.sections(lambda reading: proofs[reading][0]),
        appendix if cited else None,
        contents=notes.contents if len(names) > 1 else (),
        style=asset("notes.css"),
        script=asset("notes.js"),
    )
