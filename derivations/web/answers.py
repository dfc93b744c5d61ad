"""What the browser page shows for each request. This runs in the page's worker, and holds its one workspace."""

from __future__ import annotations

import json
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any

from derivations.errors import InputError
from derivations.latex import read_claim, to_latex
from derivations.library.writers.wording import typeset
from derivations.models import MODELS
from derivations.pages import verdicts
from derivations.pages.markup import Markup, copy_button, join, math, tag
from derivations.pages.verdicts import LOOKS, badge, labelled
from derivations.terms.dims import describe
from derivations.verdicts.prove import Result, prove

if TYPE_CHECKING:
    from derivations.documents.workspace import Workspace
    from derivations.explain import Derivation
    from derivations.verdicts.repair import Fix

MAX_CHARACTERS = 2_000_000  # in all the files of a request
Progress = Callable[[int, int], bool]  # takes the work done and the whole, and says whether to go on
_FOLDER = PurePosixPath("/notes")


def _verdict(verdict: str, message: str, *body: object) -> Markup:
    head = tag("div", badge(verdict), verdicts.message(message, verdict == "unread"), class_="headline")
    return tag("div", head, *body, class_=f"note {LOOKS[verdict].tone}", data_verdict=verdict)


def _large(latex: str, *beside: object) -> Markup:
    return tag("div", math(latex, "large"), *beside, class_="list scroll")


def _proof(found: Sequence[Derivation]) -> Markup:
    from derivations.pages.derivation import derivation

    copy = copy_button("Copy as LaTeX", "\n\n".join(each.to_latex() for each in found))
    return labelled("Derivation", *map(derivation, found), copy) if found else Markup()


@cache
def _glossary(name: str) -> Markup:
    """What the model assumes and what the verdicts mean, folded away."""
    model = MODELS[name]
    givens = [
        verdicts.formulas(label, (typeset(given) for given in model.givens if (":=" in given) == defines))
        for label, defines in (("It assumes", False), ("It defines", True))
    ]
    about = tag("summary", f"What the model “{name}” is"), tag("p", model.description), *givens
    return tag("div", tag("details", *about, class_="legend"), verdicts.legend(), class_="glossary")


def _repair(result: Result, fix: Fix) -> Markup:
    relations = read_claim(fix.claim, fix.model, fix.given).relations
    changes = json.dumps({"text": fix.claim, "model": fix.model, "given": "\n".join(fix.given)})
    button = tag("button", "Use this", type="button", data_use=changes)
    model = [tag("span", "the model ", tag("code", fix.model))] * (fix.model != result.model)
    added = verdicts.formulas("If you assume", [given for given in fix.given if given not in result.given], *model)
    return labelled("This is proved", _large(r", \quad ".join(map(to_latex, relations)), button), added)


def claim(text: str, model: str | None, given: Sequence[str]) -> Iterator[Markup]:
    """Yield the verdict as soon as it is known, and then again with its derivation or its repair."""
    if text.rstrip().endswith("?"):
        yield from closed_form(text, model, given)
        return
    result = prove(text, model, given)
    is_chain = len(result.judgements) > 1
    read = [_large(to_latex(j.relation), badge(j.verdict) if is_chain else None) for j in result.judgements]
    shapes = [
        tag("span", math(to_latex(term)), f" as {'a scalar' if term.is_scalar else describe(term.shape)}")
        for term in (result.reading.inferred if result.reading else ())
    ]
    step = f"step {result.first_bad_step}: " if is_chain and result.first_bad_step else ""

    def shown(repair: Markup | None = None) -> Markup:
        return _verdict(
            result.verdict,
            step + result.message,
            labelled(f"Read in the model “{result.model}” as", *read) if read else None,
            verdicts.formulas("Taking", [], *shapes),
            verdicts.formulas("Provided that", result.conditions),
            verdicts.counterexample(result.counterexample.to_json()) if result.counterexample else None,
            repair,
        )

    yield shown() + _glossary(result.model)
    yield (
        shown(_repair(result, result.fix) if result.fix else None)
        + _proof(result.derivations)
        + _glossary(result.model)
    )


def closed_form(text: str, model: str | None, given: Sequence[str]) -> Iterator[Markup]:
    from derivations.verdicts.derive import derive

    found = derive(text, model, given)
    if found.derivation is None:
        yield _verdict(found.verdict, found.message, labelled("Read as", _large(to_latex(found.subject))))
        return
    result = labelled("Closed form", _large(to_latex(found.derivation.claim)))
    provided = verdicts.formulas("Provided that", found.conditions)
    yield _verdict(found.verdict, found.message, result, provided) + _proof([found.derivation])


class Host:
    """Takes a request as JSON, and yields ever fuller answers. The last is the whole."""

    @cached_property
    def workspace(self) -> Workspace:
        from derivations.documents.workspace import Workspace

        return Workspace()

    def answer(self, request: str, progress: Progress = lambda *_: True) -> Iterator[str]:
        asked = json.loads(request)
        try:
            yield from map(str, self._answers(asked, progress))
        except InputError as error:
            yield str(_verdict("unread", str(error)))
        except Exception as error:  # a fault of ours costs this request, and not the page
            yield str(_verdict("undecided", f"regproof failed on this ({type(error).__name__}); please report it"))

    def _answers(self, asked: dict[str, Any], progress: Progress) -> Iterator[Markup]:
        if asked["mode"] == "proof":
            from derivations.pages.findings import derivations_of

            text, model, given = asked["reading"]
            yield _proof(derivations_of((text, model, tuple(given))))
            return
        model, given = asked["model"] or None, [line for line in asked["given"].splitlines() if line.strip()]
        if asked["mode"] == "notes":
            from derivations.documents.workspace import Cancelled

            self.workspace.model, self.workspace.given = model, tuple(given)
            with suppress(Cancelled):  # the verdicts so far stay in the workspace
                yield self._notes(asked["files"], progress)
        else:
            ask: Callable[..., Iterator[Markup]] = claim if asked["mode"] == "claim" else closed_form
            yield from ask(asked["text"], model, given)

    def _notes(self, files: list[dict[str, str]], progress: Progress) -> Markup:
        from derivations.documents.formats.kinds import PACKAGES
        from derivations.pages.notes import Notes

        if sum(len(file["text"]) for file in files) > MAX_CHARACTERS:
            raise InputError(f"this page takes at most {MAX_CHARACTERS:,} characters; `regproof check` takes more")
        workspace, paths = self.workspace, [_FOLDER / PurePosixPath(file["name"]).name for file in files]

        def tick(done: int, total: int) -> None:
            if not progress(done, total):
                workspace.cancel()

        if not files[0]["name"]:
            checked = workspace.check(text=files[0]["text"], name="notes", progress=tick)
        else:
            for path, file in zip(paths, files, strict=True):
                workspace.open(path, file["text"])
            try:
                documents = [path for path in paths if path.suffix.lower() not in PACKAGES] or paths
                checked = workspace.check(*documents, progress=tick)
            except InputError as error:
                raise InputError(str(error).replace(f"{_FOLDER}/", "")) from error
            finally:
                for path in paths:
                    workspace.close(path)
        notes = Notes(checked, workspace.documents)
        return join([notes.overview(), *notes.sections(lambda read: tag("div", data_reading=json.dumps(read)))])

    def decoded(self, name: str, data: bytes) -> str:
        """A dropped file as JSON: its text, read as the command would read it, or why it has none."""
        from derivations.files import read_text

        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "file")
            path.write_bytes(data)
            try:
                return json.dumps({"name": name, "text": read_text(path)})
            except InputError as error:
                return json.dumps({"error": str(error).replace(str(path), name)})
