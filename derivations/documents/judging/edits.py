"""Small edits of a step, and how strongly each kind suggests a slip."""

import re
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from enum import Flag, auto
from itertools import islice

from derivations.documents.context.page import EQUALS, ORDERS
from derivations.documents.formulas.atoms import Atom, Atoms, latex, rewritten, split, walk
from derivations.documents.formulas.symbols import INDICES, key, moments, parsed, used, written
from derivations.documents.formulas.typography import parse
from derivations.documents.readings.choices import Meaning
from derivations.documents.readings.drafting import Readings
from derivations.documents.readings.reading import Reading
from derivations.latex import ReadError
from derivations.latex.reading import read_sides
from derivations.verdicts.slips import Slips, Stock, usual_sizes

MAX_EDITS = 300
MAX_SWAPS = 6  # for one symbol
_SIZES = "nNmpkKdg"
_PIECES = re.compile(r"\^\{- ?1\}|\^\{?\d\}?|\\(?:hat|bar|tilde|text)\{\\?\w+\}|\\?[A-Za-z]+|\d+|[-+<>]")


class Evidence(Flag):
    """Kinds of edit, the most telling first. A special case loses a factor or a term; it does not flip a sign."""

    SIGN = auto()
    TRANSPOSE = auto()
    NEGATION = auto()  # of a whole side
    NUMBER = auto()
    POWER = auto()  # an inverse and a root too
    ORDER = auto()  # of two factors
    SIZE = auto()
    OFF_BY_ONE = auto()  # in a size
    FACTOR = auto()  # that is lost in one place and kept in another
    MATRIX = auto()  # likewise
    SYMBOL = auto()
    TERM = auto()  # or any other factor
    NO_EDIT = auto()

    OF_A_NAME = SIGN | TRANSPOSE  # what no other convention for the name would explain
    STRONG = SIGN | TRANSPOSE | NEGATION | NUMBER  # what no unsaid property of a symbol would explain
    OF_ALGEBRA = STRONG | POWER | SIZE | OFF_BY_ONE | FACTOR  # what only a property in `excuses` would explain
    GENTLE = OF_ALGEBRA | ORDER | SYMBOL | MATRIX
    NO_SCALING = SIGN | TRANSPOSE | POWER | ORDER | SYMBOL
    WEAK = GENTLE | TERM
    NONE = WEAK | NO_EDIT


def evidence(claim: str, edited: str) -> Evidence:
    """Return the kind of an edit."""
    before, after = (Counter(re.sub("[{} ]", "", piece) for piece in _PIECES.findall(text)) for text in (claim, edited))
    gone, come = before - after, after - before
    changed = set(gone + come)

    def differ_only_in(marks: str) -> bool:
        return re.sub(marks + "| ", "", claim) == re.sub(marks + "| ", "", edited)

    if changed <= {"T"} and differ_only_in(r"\^T|[()]"):
        return Evidence.TRANSPOSE
    if not changed:
        return Evidence.ORDER
    if changed <= {"+", "-"}:
        return Evidence.NEGATION if differ_only_in(r"= *-|=|[()]") else Evidence.SIGN
    if all(piece.isdigit() or piece == r"\frac" for piece in changed):
        return Evidence.NUMBER
    if all(piece[0] == "^" or piece in ("T", r"\sqrt") for piece in changed):
        return Evidence.POWER
    if differ_only_in(rf"(?<=\b[{_SIZES}]) [-+] 1\b|[()]"):
        return Evidence.OFF_BY_ONE
    if changed <= {*_SIZES, *"+-12", r"\frac"} and not changed.isdisjoint(_SIZES):
        return Evidence.SIZE
    if not (gone and come) and changed.isdisjoint("+-") and _is_kept_elsewhere(claim, edited):
        return Evidence.MATRIX if any(map(_is_capital, changed)) else Evidence.FACTOR
    return Evidence.SYMBOL if len(gone) == len(come) == 1 and gone.total() == come.total() else Evidence.TERM


def _is_capital(name: str) -> bool:
    return name.lstrip("\\")[:1].isupper()


def _is_kept_elsewhere(claim: str, edited: str) -> bool:
    """Whether the texts differ by one symbol that no special case would remove, as both sides still have it."""
    before, after = (Counter(key(a) for a in walk(parse(text)) if a.kind == "letter") for text in (claim, edited))
    changed = {*(before - after), *(after - before)} - {"T", *INDICES}
    if changed == {"n_#"} or (changed == {r"\sigma"} and moments(parse(claim))[0]):
        return True
    sides = [side for text in (claim, edited) for side in split(parse(text), "=")]
    return len(changed) == 1 and len(sides) == 4 and all(changed <= used(side).keys() for side in sides)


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
    if Evidence.FACTOR in needed and step.op in EQUALS:
        yield from islice(_restored(slips, atoms), MAX_EDITS)
    if Evidence.SYMBOL in needed:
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


def _restored(slips: Slips, atoms: Atoms) -> Iterator[str]:
    """Yield the claim with one of its own factors, or the length of one of its sums, put into a term."""
    own = (a for a in walk(atoms) if key(a) in used(atoms) and latex(a.sup) in ("", "2", "- 1"))
    lengths = (latex(a.sup) for a in walk(atoms) if a.head == r"\sum" and len(a.sup) == 1)
    products = [node for node in slips.of_kind("product") if slips.text(node.args[-1])[0] != "I"]
    terms = [*products, *(term for node in slips.of_kind("add", "neg", "big") for term in node.args)]
    firsts = (term.args[term.args[0].kind == "number"] if term.kind == "product" else term for term in terms)
    ends = {first.start for first in firsts if first.kind not in ("neg", "number")} | {node.end for node in products}
    gaps = {part.start for node in products for part in node.args if part.kind not in ("number", "over", "times")}
    start = 0 if slips.text(slips.right) == "0" else slips.right.start
    for factor in dict.fromkeys([*lengths, *(latex([atom]) for atom in own)]):
        for place in sorted(place for place in (gaps | ends if _is_capital(factor) else ends) if place >= start):
            yield " ".join(f"{slips.claim[:place]} {factor} {slips.claim[place:]}".split())


def _stock(readings: Readings, reading: Reading) -> Stock:
    declared = (given.partition(r" \in ")[2] for given in reading.givens)
    letters = [name for text in (*declared, "N" * ("N" in reading.meanings)) for name in used(parsed(text))]
    letters = list(dict.fromkeys(letters))
    total = "N" if "N" in letters else next(iter(letters), None)
    sizes = usual_sizes(total, [letter for letter in letters if letter not in (total, "n")])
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
    return letter == r"\text", _is_capital(letter), name.count("#")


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
