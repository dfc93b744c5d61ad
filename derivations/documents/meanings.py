"""What one symbol may mean at one step, the likeliest first: the page's word, then the model's, then the custom."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from derivations.documents.atoms import Atom, latex, parse
from derivations.documents.page import Definition, Page, Step
from derivations.documents.symbols import key

REACH = 2  # paragraphs for which an "if" stays in force
MAX_DEFINITIONS = 4  # of one name, looking back
Traits = dict[str, tuple[str, ...]]


class Meaning(NamedTuple):
    """Some givens. A proof counts only if they are `sound`, and a counterexample needs support unless they are `firm`."""

    givens: tuple[str, ...] = ()
    origin: str = "model"  # or page, usual, described, unknown
    sound: bool = True
    firm: bool = True
    step: Step | None = None  # where the page says so
    note: str = ""
    definition: Definition | None = None


def in_force(assumption: Step, step: Step) -> bool:
    """Whether something that the page assumes still holds, or already holds, at this step."""
    gap = step.place.paragraph - assumption.place.paragraph
    if assumption.place.section != step.place.section:
        return False
    if assumption.number > step.number:
        return assumption.place.sentence == step.place.sentence or (gap == 0 and assumption.lead == "where")
    return gap <= REACH or assumption.lead != "if"


def definitions(page: Page, name: str, step: Step) -> list[Definition]:
    """Return a name's definitions: one in a "where" after the step, those before it (latest first), and the next."""
    others = [found for found in page.definitions.get(name, ()) if found.step.chain is not step.chain]
    later = [found for found in others if found.step.number > step.number]
    attached = [
        found
        for found in later[:3]
        if found.step.lead == "where" and found.step.place.sentence <= step.place.sentence + 1 and not found.step.k
    ]
    shaped = [said.place for said in page.descriptions.get(name, ()) if said.place <= step.place and said.traits.keys() & {"matrix", "vector", "random"}]
    since = shaped[-1].section if shaped else 0
    earlier = [found for found in others if found.step.number < step.number and found.step.place.section >= since]
    earlier = earlier[-3 * MAX_DEFINITIONS :]
    earlier.sort(key=lambda found: (found.step.k - found.step.number, found.step.k))
    is_subject = step.subject and key(step.subject.symbol) == name
    coming = [found for found in later[:1] if not (is_subject or earlier or found.step.k) and found.step.place.section <= step.place.section + 1]
    distinct: dict[str, Definition] = {}
    for found in (*(() if is_subject else attached), *earlier, *coming):
        distinct.setdefault(latex(found.body), found)
    kept = list(distinct.values())
    return kept if len(kept) <= MAX_DEFINITIONS else [*kept[: MAX_DEFINITIONS - 1], kept[-1]]


def traits(page: Page, name: str, step: Step) -> Traits:
    """Gather what has been said of a symbol since it last took a shape."""
    everything = page.descriptions.get(name, ())
    so_far = [said for said in everything if said.place.paragraph <= step.place.paragraph]
    coming = [said for said in everything[len(so_far) :] if said.place.section == step.place.section]
    found: Traits = {}
    section = None
    for said in so_far[-20:]:
        if said.traits.keys() & {"matrix", "vector"} and said.place.section != section:
            found = {role: value for role, value in found.items() if role in ("variance", "normal", "design", "response")}
        section = said.place.section
        if said.passing and step.place.paragraph - said.place.paragraph > REACH:
            found |= {"special": ()} if said.place.section == step.place.section else {}
        elif "law" not in said.traits or said.place != step.place:
            found |= said.traits
    for said in coming[:20]:
        found = {role: value for role, value in said.traits.items() if not said.passing and role != "law"} | found
    return found


def size(text: str) -> str | None:
    """Return a size such as ``k + 1`` without its brackets, if this is one."""
    text = text.strip("(){} ")
    return text if re.fullmatch(r"(?:[A-Za-z](?:_\w)?|\d{1,2})(?: [+-] (?:[A-Za-z]|\d))*", text) else None


def shape(said: Traits) -> tuple[str, ...] | None:
    """Return the sizes of a matrix (two), a vector (one) or a scalar (none), if they are known."""
    written = said.get("matrix") or said.get("vector") or ()
    sizes = tuple(filter(None, map(size, written)))
    if sizes and len(sizes) == len(written):
        return sizes[:1] if sizes[1:] == ("1",) else sizes
    return () if "scalar" in said else None


def declaration(label: str, said: Traits) -> Iterator[str]:
    """Write as givens what the page says of a symbol that it does not define."""
    sizes = shape(said)
    if sizes is not None:
        yield rf"{label} \in \mathbb{{R}}" + ("^{" + r" \times ".join(sizes) + "}") * bool(sizes)
    rank = size(said["rank"][0]) if said.get("rank") else None
    if sizes and len(sizes) == 2 and (rank or ("full rank" in said and (sizes[0] == sizes[1] or sizes[0] in "nN"))):
        yield rf"\operatorname{{rank}}({label}) = {rank or sizes[1]}"
    properties = {
        "definite": [r"@ \succ 0"],
        "semidefinite": [r"@ \succeq 0"],
        "symmetric": ["@^T = @"],
        "idempotent": ["@ @ = @"],
        "projection": ["@^T = @", "@ @ = @"],
        "orthonormal": ["@^T @ = I"] + ["@ @^T = I"] * (not sizes),
    }
    yield from (given.replace("@", label) for trait, givens in properties.items() if trait in said for given in givens)


def label_of(atom: Atom) -> str:
    """Return how a symbol is declared: an entry is declared as its vector."""
    name = key(atom)
    return latex(parse(name.partition("_#")[0]))
