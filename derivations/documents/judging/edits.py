"""Small edits of a step, and how strongly each kind suggests a slip."""

import re
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from enum import IntEnum
from itertools import islice

from derivations.documents.context.page import ORDERS
from derivations.documents.formulas.atoms import Atom, Atoms, latex, rewritten
from derivations.documents.formulas.symbols import key, parsed, used, written
from derivations.documents.formulas.typography import parse
from derivations.documents.readings.choices import Meaning
from derivations.documents.readings.drafting import Readings
from derivations.documents.readings.reading import Reading
from derivations.latex import ReadError
from derivations.latex.reading import read_sides
from derivations.verdicts.slips import Slips, Stock

MAX_EDITS = 300
MAX_SWAPS = 6  # for one symbol
_PIECES = re.compile(r"\^\{- ?1\}|\^\{?\d\}?|\\(?:hat|bar|tilde|text)\{\\?\w+\}|\\?[A-Za-z]+|\d+|[-+<>]")


class Evidence(IntEnum):
    """How unlike a special case an edit is. A special case loses a factor or a term; it does not flip a sign."""

    NONE = 0
    WEAK = 1  # a factor or a term
    GENTLE = 2  # a power, an inverse, a root, a size, the order of two factors, or one symbol for another
    STRONG = 3  # a sign, a transpose or a number


def evidence(claim: str, edited: str) -> Evidence:
    before, after = (Counter(re.sub("[{} ]", "", piece) for piece in _PIECES.findall(text)) for text in (claim, edited))
    gone, come = before - after, after - before
    changed = set(gone + come)
    if changed and (changed <= {"+", "-"} or changed == {"T"} or all(p.isdigit() or p == r"\frac" for p in changed)):
        return Evidence.STRONG
    if not changed:
        is_moved = re.sub(r"\^T| ", "", claim) == re.sub(r"\^T| ", "", edited)
        return Evidence.STRONG if is_moved else Evidence.GENTLE
    is_script = all(piece[0] == "^" or piece in ("T", r"\sqrt") for piece in changed)
    is_size = all(re.fullmatch(r"[-+12nNmpkKdg]|\\frac", piece) for piece in changed) and not changed.isdisjoint(
        "nNmpkKdg"
    )
    return (
        Evidence.GENTLE
        if is_script or is_size or (len(gone) == len(come) == 1 and gone.total() == come.total())
        else Evidence.WEAK
    )


def edits(readings: Readings, reading: Reading, needed: Evidence) -> Iterator[str]:
    step = readings.step
    try:
        left, right = read_sides(reading.claim, reading.model, reading.givens)[0]
    except ReadError:
        return
    slips = Slips(reading.claim, left, right, _stock(readings, reading))
    yield from islice(slips.claims(step.op not in ORDERS), MAX_EDITS)
    for node in (part for fraction in slips.of_kind("frac") for part in fraction.args):
        yield rf"{reading.claim[: node.start]}\sqrt{{{slips.text(node)}}}{reading.claim[node.end :]}"
    for node in (total.args[0] for total in slips.of_kind("big")):
        yield f"{reading.claim[: node.start]}{slips.tight(node)}^2{reading.claim[node.end :]}"
    for node in (each.args[-1] for each in slips.of_kind("frac", "product") if step.op == r"\sim"):
        yield rf"{reading.claim[: node.start]}{'/' * (node.kind == 'over')}\sigma^2{reading.claim[node.end :]}"
    atoms = parse(reading.claim)
    if needed < Evidence.STRONG:
        alternatives = _alternatives(readings, reading)
        yield from map(latex, islice(_swapped(atoms, alternatives), MAX_EDITS))
        yield from (
            latex(_renamed(atoms, name, other))
            for name in alternatives
            for other in alternatives[name][:1]
            if set(_letters(name)) & set(_letters(key(other)))
        )
    if step.name and (givens := reading.meaning(step.name).givens) and " := " in givens[0]:
        yield givens[0].replace(" := ", " = ")


def _stock(readings: Readings, reading: Reading) -> Stock:
    declared = (given.partition(r" \in ")[2] for given in reading.givens)
    letters = [name for text in (*declared, "N" * ("N" in reading.meanings)) for name in used(parsed(text))]
    letters = list(dict.fromkeys(letters))
    total = "N" if "N" in letters else next(iter(letters), None)
    counts = [letter for letter in letters if letter not in (total, "n")] or ["2"]
    sizes = [total, *(f"{total} - {c}" for c in (counts[0], "1", f"{counts[0]} - 1"))] if total else []
    sizes += [size for c in counts if c != "2" for size in (c, f"{c} - 1", f"{c} + 1")]
    scalars = [name + "^2" * (name == r"\sigma") for name in (r"\sigma", r"\lambda") if name in reading.meanings]
    return Stock(sizes, ["2", *scalars, *sizes[:3]], {})


def _alternatives(readings: Readings, reading: Reading) -> dict[str, list[Atom]]:
    """For each symbol of the claim, those nearby that it may have been typed for, the most alike first."""
    page, step = readings.page, readings.step
    nearby = page.steps[max(0, step.number - 4) : step.number + 3]
    pool = {name: atom for other in (step, *nearby) for name, atom in other.symbols.items()}
    pool |= {
        name: parse(written(name))[0]
        for name, meaning in reading.meanings.items()
        if meaning.givens and name not in meaning.givens
    }
    pool = {name: atom for name, atom in pool.items() if reading.meanings.get(name) != Meaning()}  # not the sizes
    found = {}
    for name in used(parse(reading.claim)).keys() & pool.keys():
        likes = [other for other in sorted(pool) if other != name and _kind(other) == _kind(name)]
        likes.sort(key=lambda other: -SequenceMatcher(None, _letters(name), _letters(other)).ratio())
        found[name] = [pool[other] for other in likes[:MAX_SWAPS]]
    return dict(sorted(found.items()))


def _letters(name: str) -> list[str]:
    return re.findall(r"\\?[A-Za-z]+", name)


def _kind(name: str) -> tuple[bool, bool, int]:
    """A slip puts a word for a word, a capital for a capital, and an entry for an entry."""
    letter = next((piece for piece in _letters(name) if piece not in (r"\hat", r"\bar", r"\tilde")), "")
    return letter == r"\text", letter.lstrip("\\")[:1].isupper(), name.count("#")


def _renamed(atoms: Atoms, name: str, other: Atom) -> Atoms:
    return rewritten(atoms, lambda run: tuple(other._replace(sup=a.sup) if key(a) == name else a for a in run))


def _swapped(atoms: Atoms, alternatives: dict[str, list[Atom]]) -> Iterator[Atoms]:
    """Yield the atoms with one symbol, at one place, changed to another."""
    for k, atom in reversed(list(enumerate(atoms))):
        name = next(iter(used((atom._replace(args=()),))), None) if atom.kind != "other" else None
        changes = [other._replace(sup=atom.sup) for other in alternatives.get(name or "", ())]
        for j, argument in enumerate(atom.args):
            others = _swapped(argument, alternatives)
            changes += [atom._replace(args=(*atom.args[:j], new, *atom.args[j + 1 :])) for new in others]
        yield from ((*atoms[:k], change, *atoms[k + 1 :]) for change in changes)
