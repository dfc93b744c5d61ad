"""Mending a step by one small edit. The kind of edit is also the evidence that the step is a slip."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from difflib import SequenceMatcher
from enum import IntEnum
from itertools import islice
from typing import NamedTuple

from derivations.documents.context.page import ORDERS
from derivations.documents.formulas.atoms import Atom, Atoms, latex, rewritten, split
from derivations.documents.formulas.chains import RELATIONS
from derivations.documents.formulas.symbols import has_derivative, key, moments, parsed, used, written
from derivations.documents.formulas.typography import parse
from derivations.documents.judging.notation import as_the_author_would, tidy
from derivations.documents.judging.trials import BUDGET, Failed, examined
from derivations.documents.readings.choices import Meaning
from derivations.documents.readings.drafting import Reading, Readings
from derivations.instances import Instance, NoValueError, examine
from derivations.instances.budget import Budget
from derivations.instances.checking import outcome
from derivations.instances.evaluation import Scope
from derivations.instances.problem import Problem
from derivations.latex import Claim, ReadError, read_claim
from derivations.latex.reading import read_sides
from derivations.terms import ONE
from derivations.verdicts.judgement import judge
from derivations.verdicts.repair import repair
from derivations.verdicts.slips import Slips, Stock

MAX_EDITS = 300
MAX_TRIED = 160  # edits that are read, under one reading
MAX_SWAPS = 6  # for one symbol
_PIECES = re.compile(r"\^\{- ?1\}|\^\{?\d\}?|\\(?:hat|bar|tilde|text)\{\\?\w+\}|\\?[A-Za-z]+|\d+|[-+<>]")


class Evidence(IntEnum):
    """How unlike a special case an edit is. A special case loses a factor or a term; it does not flip a sign."""

    NONE = 0
    WEAK = 1  # a factor or a term
    GENTLE = 2  # a power, an inverse, a root, a size, the order of two factors, or one symbol for another
    STRONG = 3  # a sign, a transpose or a number


class Repair(NamedTuple):
    text: str | None  # in the author's notation; None if the edit held on instances but was not proved
    side: str | None
    premise: str | None = None  # the line before, if that is what was edited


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
    is_size = all(re.fullmatch(r"[-+12nNmpkKdg]|\\frac", piece) for piece in changed) and not changed.isdisjoint("nNmpkKdg")
    return Evidence.GENTLE if is_script or is_size or (len(gone) == len(come) == 1 and gone.total() == come.total()) else Evidence.WEAK


def mended(readings: Readings, failed: Failed, needed: Evidence, fault: str | None) -> Repair | None:
    """Find an edit, of at least this kind, after which the step holds under the same reading.

    Edits of the right side come first, unless the left is known to be at `fault`.
    """
    reading, counterexample = failed
    premises = [given for meaning in reading.of_origin("premise").values() for given in meaning.givens]
    known = used(parse(reading.claim)).keys() | reading.meanings.keys()
    unproved, shapes = None, _shapes(reading)
    left = reading.claim[: len(latex(split(parse(reading.claim), *RELATIONS)[0])) + 2]
    texts = (re.sub(r"\^\{ ?1\}", "", text) for text in _edits(readings, reading, needed))
    edits = {text: kind for text in texts if (kind := evidence(reading.claim, text)) >= needed}
    for text in sorted(edits, key=lambda t: (t.startswith(left) == (fault == "left"), -edits[t], len(t.replace(" ", ""))))[:MAX_TRIED]:
        if latex(atoms := parse(text)) in (reading.claim, *premises):
            continue
        is_same = used(atoms).keys() <= known
        claim = _read(text, reading, *shapes) if is_same else readings.like(reading, atoms).parsed
        if not isinstance(claim, Claim) or (is_same and counterexample and _fails_on(claim, counterexample.instance)):
            continue
        if not _holds(claim) or _is_copy(readings, claim):
            continue
        verdict = judge(claim.context, claim.relations[0], False, BUDGET).verdict
        if verdict == "proved":
            return _written(readings, reading, atoms)
        if verdict == "tested" and edits[text] == Evidence.STRONG and not examined(claim).counterexample:
            unproved = _written(readings, reading, atoms)._replace(text=None)
            break
    return unproved or (_mended_premise(reading, premises[0]) if premises and readings.step.chain.arrow else None)


def _mended_premise(reading: Reading, premise: str) -> Repair | None:
    """The slip may be a sign in the line before, which this line then puts right."""
    left, right = read_sides(premise, reading.model, reading.givens)[0]
    for text in islice(Slips(premise, left, right, Stock([], [], {})).claims(True), MAX_EDITS):
        if evidence(premise, text) == Evidence.STRONG and latex(parse(text)) != reading.claim:
            givens = tuple(text if given == premise else given for given in reading.givens)
            claim = _read(reading.claim, replace(reading, givens=givens), *_shapes(reading))
            if claim and _holds(claim) and judge(claim.context, claim.relations[0], False, BUDGET).verdict == "proved":
                return Repair(None, None, tidy(text))
    return None


def _read(text: str, reading: Reading, *more: str) -> Claim | None:
    try:
        return read_claim(text, reading.model, (*more, *reading.givens))
    except ReadError:
        return None


def _fails_on(claim: Claim, instance: Instance) -> bool:
    """Most edits still fail on the step's own counterexample, which is quicker to try than a new instance."""
    problem = Problem(claim.context, claim.relations[0])
    try:
        found = problem.fits(instance.sizes, instance.values) and outcome(Scope(instance, claim.context, Budget()), claim.relations[0])
    except NoValueError:
        return False
    return bool(found and found[0].status == "fails")


def _holds(claim: Claim) -> bool:
    found = examine(claim.context, claim.relations[0], "glance")
    return bool(found.witness) and not found.counterexample


def _is_copy(readings: Readings, claim: Claim) -> bool:
    """Whether the edit only makes a lone equation say nothing."""
    _, left, right = claim.relations[0]
    return left is right and len(readings.step.chain.ops) == 1


def _shapes(reading: Reading) -> list[str]:
    """Declare the shapes that were inferred, so that no edit holds by making vectors into scalars."""
    inferred = reading.parsed.inferred if isinstance(reading.parsed, Claim) else ()
    return [rf"{t.data} \in \mathbb{{R}}^{{{t.shape[0]} \times {t.shape[1]}}}" for t in inferred if r"\vec" not in t.data]


def _edits(readings: Readings, reading: Reading, needed: Evidence) -> Iterator[str]:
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
        yield from (latex(_renamed(atoms, name, other)) for name in alternatives for other in alternatives[name][:1] if set(_letters(name)) & set(_letters(key(other))))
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
    pool |= {name: parse(written(name))[0] for name, meaning in reading.meanings.items() if meaning.givens and name not in meaning.givens}
    pool = {name: atom for name, atom in pool.items() if reading.meanings.get(name) != Meaning()}  # not the sizes
    found = {}
    for name in used(parse(reading.claim)).keys() & pool.keys():
        likes = [other for other in sorted(pool) if other != name and _kind(other) == _kind(name)]
        likes.sort(key=lambda other: -SequenceMatcher(None, _letters(name), _letters(other)).ratio())  # noqa: B023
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


def is_excused(reading: Reading) -> bool:
    """Whether the step holds with what authors take for granted: that a square matrix is symmetric, or ≥ for >."""
    claim = reading.parsed
    if not isinstance(claim, Claim):
        return False
    square = [t.data for t in (*claim.context.symbols, *claim.inferred) if t.op == "sym" and t.shape[0] == t.shape[1] != ONE]
    weaker = re.sub(r" (<|>|\\succ|\\prec) ", lambda op: {"<": r" \le ", ">": r" \ge "}.get(op[1], f" {op[1]}eq "), reading.claim)
    if not square and weaker == reading.claim:
        return False
    excused = _read(weaker, reading, *_shapes(reading), *(f"{name}^T = {name}" for name in square))
    return bool(excused and _holds(excused) and not examined(excused).counterexample)


def worked_out(readings: Readings, reading: Reading) -> Repair | None:
    """A repair for a step that is known to be wrong, by working out its left side."""
    left = readings.step.left.atoms
    asks = readings.step.op == "=" and (has_derivative(left) or moments(left)[0])
    fix = repair(reading.claim, reading.model, reading.givens) if asks else None
    is_plain = fix and (fix.model, fix.given) == (reading.model, reading.givens)
    return _written(readings, reading, parse(fix.claim)) if fix and is_plain else None


def _written(readings: Readings, reading: Reading, atoms: Atoms) -> Repair:
    step = readings.step
    old, new = (split(each, *RELATIONS) for each in (parse(reading.claim), atoms))
    changed = [latex(a) != latex(b) for a, b in zip(old, new, strict=False)]
    op = atoms[len(new[0])].head if step.op in ORDERS else step.op
    left, right = (
        as_the_author_would(readings.page, step, side, new[k] if changed[k] else side.atoms)
        for k, side in enumerate((step.left, step.right))
    )
    return Repair(f"{left} {op} {right}", None if changed[0] == changed[1] else "left" if changed[0] else "right")
