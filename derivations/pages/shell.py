"""The frame of every page: its title, style, contents and search box."""

import hashlib
import json
from base64 import b64encode
from collections.abc import Sequence
from importlib.resources import files
from typing import NamedTuple

from markupsafe import Markup

from derivations.pages.markup import join, tag
from derivations.terms.labels import GREEK


class Entry(NamedTuple):
    """A line of the contents, which links to the element with this id."""

    id: str
    label: str
    children: Sequence["Entry"] = ()


def asset(name: str, package: str = "derivations.pages") -> str:
    return files(package).joinpath(name).read_text(encoding="utf-8")


def _listing(entries: Sequence[Entry]) -> Markup | None:
    items = [tag("li", tag("a", entry.label, href=f"#{entry.id}"), _listing(entry.children)) for entry in entries]
    return tag("ol", *items) if items else None


def _sidebar(contents: Sequence[Entry], search: str | None) -> Markup:
    box = tag("input", type="search", id="search", placeholder=search, aria_label=search, autocomplete="off")
    return tag(
        "nav",
        join([box, tag("p", id="found", role="status")]) if search else None,
        tag("details", tag("summary", "Contents"), _listing(contents), open=True),
        aria_label="Contents",
    )


def page(
    title: str,
    *body: object,
    subtitle: object = None,
    contents: Sequence[Entry] = (),
    search: str | None = None,
    style: str = "",
    script: str = "",
    sources: str = "",
) -> str:
    """Return a whole document, which runs no script but its own.

    `search` is the prompt of a box that finds the elements with a ``data-search`` attribute; search.js describes it.
    `style` and `script` are the caller's own CSS and JavaScript, never a user's text. The page can load nothing,
    unless `sources` names the places from which it may load a worker's code.
    """
    greek = json.dumps({letter: name for name, letter in GREEK.items()})
    script = asset("page.js") + (f"const GREEK = {greek};\n{asset('search.js')}" if search else "") + script
    digest = b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    policy += f" 'wasm-unsafe-eval' {sources}; connect-src blob: {sources}; worker-src blob: {sources}" * bool(sources)
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("meta", http_equiv="Content-Security-Policy", content=policy),
        tag("title", title),
        Markup('<link rel="icon" href="data:,">'),
        tag("style", Markup(asset("page.css") + style)),
    )
    header = tag("header", tag("h1", title), tag("p", subtitle, class_="subtitle") if subtitle else None)
    sidebar = _sidebar(contents, search) if contents or search else None
    skip = tag("a", "Skip to the content", href="#main", class_="skip")
    main = tag("main", join(body, "\n"), id="main", tabindex=-1)
    parts = [skip, header, sidebar, main, tag("script", Markup(script))]
    return f"<!DOCTYPE html>\n{tag('html', head, tag('body', join(parts, chr(10))), lang='en')}\n"
