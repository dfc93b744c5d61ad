"""The HTML of the browser page."""

import json
from collections.abc import Mapping

from derivations.models import BUILT_IN, MODELS
from derivations.pages.markup import Markup, tag
from derivations.pages.shell import asset, page
from derivations.web import answers
from derivations.web.examples import EXAMPLES

_MODES = {  # the name of each tab, and the label of its text
    "claim": ("Check a claim", "A claim, in LaTeX or plain text"),
    "derive": ("Find a closed form", "An expression. End it with ~ ? to ask for its law"),
    "notes": ("Check notes", "Paste notes or homework, or drop files here"),
}
_LITERAL = {"spellcheck": "false", "autocapitalize": "off", "autocorrect": "off", "autocomplete": "off"}


def _button(label: str, **attributes: object) -> Markup:
    return tag("button", label, type="button", **attributes)


def _form() -> Markup:
    models = (
        tag("option", f"{name}: {model.description}", value=name) for name, model in MODELS.items() if name in BUILT_IN
    )
    examples = (
        _button(example.title, data_example=number, data_for=mode)
        for mode, listed in EXAMPLES.items()
        for number, example in enumerate(listed)
    )
    return tag(
        "form",
        *(tag("label", label, for_="text", data_for=mode) for mode, (_, label) in _MODES.items()),
        tag("select", id="file", aria_label="The file to edit", hidden=True),
        tag("textarea", id="text", rows=2, **_LITERAL),
        tag("div", tag("span", "Try:"), *examples, class_="row examples"),
        tag(
            "div",
            tag("label", "Model", tag("select", tag("option", "the one that fits", value=""), *models, id="model")),
            tag("label", "Givens, one a line", tag("textarea", id="given", rows=1, **_LITERAL)),
            class_="assumptions",
        ),
        tag(
            "div",
            _button("Open files…", id="open", data_for="notes"),
            tag("input", type="file", id="files", multiple=True, hidden=True),
            _button("Copy a link", id="link"),
            _button("Back to my draft", id="draft", hidden=True),
            class_="row",
        ),
    )


def html(runtime: str, sources: Mapping[str, object]) -> str:
    """`runtime` is the address of Pyodide's folder, and `sources` tells the worker of the Python packages."""
    first = EXAMPLES["claim"][0]
    *_, opening = answers.claim(first.text, None, [])  # so that there is something to read while Python loads
    examples = {mode: [example._asdict() for example in listed] for mode, listed in EXAMPLES.items()}
    settings = {"runtime": runtime, **sources, "examples": examples, "limit": answers.MAX_CHARACTERS}
    tabs = (_button(name, data_mode=mode) for mode, (name, _) in _MODES.items())
    status = tag("p", tag("progress", max=1, aria_label="Progress"), tag("span", role="status"), id="status")
    return page(
        "regproof",
        tag("noscript", tag("p", "This page needs JavaScript.", class_="note bad")),
        tag("div", *tabs, class_="tabs", role="group", aria_label="What to do"),
        tag(
            "div",
            _form(),
            tag("section", status, tag("div", opening, id="answer"), aria_label="The answer"),
            id="app",
            data_settings=json.dumps(settings),
        ),
        subtitle="A spell-checker for the mathematics of regression. Nothing you type leaves your browser.",
        style=asset("notes.css") + asset("app.css", __package__),
        script=asset("notes.js") + asset("app.js", __package__),
        sources="'self'" + f" {runtime}" * ("://" in runtime),
    )
