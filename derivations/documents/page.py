"""What a page says: its steps, models, definitions, assumptions and descriptions, each with its place.

Nothing here depends on a verdict, so the steps can be judged in any order, on any core.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from derivations.documents.atoms import Atom, Atoms, latex, parse
from derivations.documents.conventions import LETTER, SIGNS, STATEMENTS, Setting
from derivations.documents.directives import Directives
from derivations.documents.formats import Piece
from derivations.documents.prose import Sentence, sentences
from derivations.documents.statements import Chain, Side, statements
from derivations.documents.symbols import Head, head, is_constant, key, lone, moments, used

EQUALS = ("=", ":=", "=:", r"\equiv")
ORDERS = ("<", ">", r"\le", r"\ge", r"\succ", r"\succeq", r"\prec", r"\preceq")
CHECKED = (*EQUALS, *ORDERS, r"\sim", r"\perp")
_INDEX_RANGE = re.compile(r"(?:[a-z] = [01]|[ijkl] (?:=|\\ne|<|>|\\le|\\ge) [ijkl]|[ij] \\in .*)")
_OF_ERROR = re.compile(rf"\\operatorname\{{(E|Var|Cov)\}} [([] ({LETTER})(_[it]|_\{{i j\}})?( \2\^T)?(?: \|[^)\]]*)? [)\]]")


class Place(NamedTuple):
    section: int
    paragraph: int
    sentence: int


@dataclass(eq=False)
class Step:
    """Relation number `k` of a chain."""

    number: int
    chain: Chain
    k: int
    place: Place
    lead: str | None
    moods: frozenset[str]
    directives: Directives
    role: str | None = None  # why it is taken as given, if that is plain from its form
    premise: Step | None = None  # the equation on the line before
    rows: int = 1  # how many such lines have come with no word between

    @property
    def left(self) -> Side:
        return self.chain.sides[self.k]

    @property
    def right(self) -> Side:
        return self.chain.sides[self.k + 1]

    @property
    def op(self) -> str:
        return self.chain.ops[self.k]

    @cached_property
    def atoms(self) -> Atoms:
        return (*self.left.atoms, Atom("=" if self.op in EQUALS else self.op), *self.right.atoms)

    @cached_property
    def symbols(self) -> dict[str, Atom]:
        return used(self.atoms)

    @cached_property
    def subject(self) -> Head | None:
        """The name that this step may define."""
        return head(self.left.atoms) if self.k == 0 and self.op in EQUALS else None


class Definition(NamedTuple):
    head: Head
    body: Atoms
    step: Step  # the step that ends in this body


class Said(NamedTuple):
    """Something that the page says at a place: of a symbol, of the errors, or of the model."""

    place: Place
    traits: dict[str, tuple[str, ...]]
    passing: bool = False  # it was said under an "if"


class Stated(NamedTuple):
    setting: Setting
    place: Place


@dataclass
class Page:
    steps: list[Step] = field(default_factory=list)
    problems: list[tuple[int, Piece]] = field(default_factory=list)  # each with the number of steps before it
    settings: list[Stated] = field(default_factory=list)
    definitions: dict[str, list[Definition]] = field(default_factory=lambda: defaultdict(list))
    descriptions: dict[str, list[Said]] = field(default_factory=lambda: defaultdict(list))
    hypotheses: dict[int, list[Step]] = field(default_factory=lambda: defaultdict(list))  # by section
    moods: dict[int, set[str]] = field(default_factory=lambda: defaultdict(set))  # by paragraph
    section_moods: dict[int, set[str]] = field(default_factory=lambda: defaultdict(set))
    mood_starts: dict[str, int] = field(default_factory=dict)  # the first paragraph with each mood
    letters: dict[int, dict[str, str]] = field(default_factory=dict)  # by section: its n, its penalty, and so on
    calls: Counter[str] = field(default_factory=Counter)  # for each symbol: its uses that no bracket follows


def read_page(pieces: Iterable[Piece], directives: Directives) -> Page:
    page = Page()
    said = sentences(statements(pieces))
    formulas: dict[int, list[tuple[Place, str]]] = defaultdict(list)
    for number, sentence in enumerate(said):
        place = Place(sentence.section, sentence.paragraph, number)
        page.moods[place.paragraph] |= sentence.moods
        page.section_moods[place.section] |= sentence.moods
        for mood in sentence.moods:
            page.mood_starts.setdefault(mood, place.paragraph)
        for symbol, traits in sentence.descriptions():
            page.descriptions[key(symbol)].append(Said(place, traits, bool(re.match(r"\W*(?:if|when)\b", sentence.text))))
        formulas[place.section] += [(place, part.chain.latex) for part, _, _ in sentence.parts if not part.first]
        directives = _add_steps(page, sentence, place, directives)
    _tidy_steps(page)
    for step in page.steps:
        _learn(page, step)
    for section, found in formulas.items():
        _guess(page, section, found)
    page.settings.sort(key=lambda stated: stated.place)
    return page


def _add_steps(page: Page, sentence: Sentence, place: Place, directives: Directives) -> Directives:
    leads, asides = dict(sentence.leads()), list(sentence.pieces)
    for k, (part, _, _) in enumerate([*sentence.parts, (None, 0, 0)]):
        while asides and asides[0][0] <= k:
            piece = asides.pop(0)[1]
            try:
                directives = directives.after(piece) if piece.kind == "directive" else directives
            except ValueError as error:
                piece = piece._replace(kind="problem", text=str(error))
            if piece.kind == "problem":
                page.problems.append((len(page.steps), piece))
        if part and part.chain.ops and not _INDEX_RANGE.fullmatch(part.chain.latex):
            steps = range(part.first, len(part.chain.ops))
            page.steps += [Step(0, part.chain, j, place, leads[part], sentence.moods, directives) for j in steps]
    return directives


def _tidy_steps(page: Page) -> None:
    """Keep each step once, at the last place where its chain was taken up before it."""
    latest = {(step.chain, step.k): step for step in page.steps}
    page.steps = [step for step in page.steps if latest[step.chain, step.k] is step]
    for number, step in enumerate(page.steps):
        step.number = number
        for side in (step.left, step.right)[step.k > 0 :]:
            for atom, following in zip(side.atoms, (*side.atoms[1:], Atom("")), strict=False):
                page.calls[key(atom)] += atom.kind != "other" and following.head != "("


def _learn(page: Page, step: Step) -> None:
    chain = step.chain
    if step.op == r"\in":
        step.role = "it declares a symbol"
    elif _learn_model(page, step):
        step.role = "it states the model"
    if step.role or "disowned" in step.moods or step.op not in (*CHECKED, r"\ne"):
        return
    before = page.steps[step.number - 1] if step.number else None
    is_near = before and step.place.paragraph - before.place.paragraph <= 1 and step.place.section == before.place.section
    if before and is_near and not step.k and step.op == "=" == before.op and not before.role:
        step.premise = before
        step.rows += before.rows * (step.place.sentence == before.place.sentence and len(before.chain.ops) == 1)
    subject = head(chain.sides[0].atoms) if all(op in EQUALS for op in chain.ops[: step.k + 1]) else None
    named = lone(step.right.atoms)
    is_number = is_constant(step.right.atoms) and not re.search(r"I|mathbf|begin", step.right.latex)
    if subject and not is_number and (step.k < 2 or step.k == len(chain.ops) - 1):
        page.definitions[key(subject.symbol)].append(Definition(subject, step.right.atoms, step))
    if named and step.op in EQUALS and len(step.left.atoms) > 1 and (step.op == "=:" or _is_moment(step.left.atoms)):
        page.definitions[key(named)].append(Definition(Head(named), step.left.atoms, step))
    if step.op == r"\sim" and (symbol := lone(step.left.atoms)):
        page.descriptions[key(symbol)].append(Said(step.place, {"random": (), "law": (latex(step.atoms),)}))
    elif step.lead in ("assume", "if") or (
        step.lead != "result" and not (subject and not is_number) and _is_constraint(step)
    ):
        page.hypotheses[step.place.section].append(step)
    for argument in moments(step.atoms)[0]:
        if symbol := lone(argument):
            page.descriptions[key(symbol)].append(Said(step.place, {"averaged": ()}))


def _is_moment(atoms: Atoms) -> bool:
    """Whether this is one moment of plain symbols, such as Cov(X, Y)."""
    inside, outside = moments(atoms)
    return len(outside) == 1 and bool(inside) and all(lone(argument) for argument in inside)


def _is_constraint(step: Step) -> bool:
    """Whether the step looks like a condition on its symbols: PᵀP = I, λ > 0, A = Aᵀ."""
    short = all(len(side.atoms) <= 4 for side in step.chain.sides)
    is_closed = is_constant(step.chain.sides[-1].atoms) or step.op not in EQUALS or step.lead in ("where", "define")
    return short and (is_closed or len(step.symbols) == 1 or _is_moment(step.left.atoms) or r"\dots" in step.chain.latex)


def _learn_model(page: Page, step: Step) -> bool:
    text = re.sub(r"^\( (.*\|.*?) \) ~", r"\1 ~", latex(step.atoms).replace(r"\sim", "~"))
    current = page.settings[-1].setting if page.settings else None
    for family, pattern in STATEMENTS if not step.k else ():
        found = pattern.fullmatch(text)
        parts = {name: value for name, value in found.groupdict().items() if value} if found else {}
        if not found or (family == "matrix" and parts["y"] not in "yYtzZ"):
            continue
        if family == "matrix" and (parts.get("x", "X")[0] not in "XxZzAWFD\\" or parts["b"] in "xXyY"):
            continue
        last = parts.pop("last", "").strip("{}")
        parts["columns"] = last.removesuffix(" - 1") if " - " in last else last and last + " + 1"
        if current and "e" not in parts and current.y.lower() == parts["y"].lower():
            parts["e"] = current.e
        page.settings.append(Stated(Setting(family, **parts, stated=not text.startswith(r"\hat")), step.place))
        return True
    errors = {current.e if current else "", r"\varepsilon"}
    law = re.fullmatch(rf"({LETTER})(?:_\w|_\{{i j\}})?(?: \|[^~]*?)? ~ (N(?:_\w)? )?\( 0(?:_\S+)? , (.+) \)", text)
    moment = _OF_ERROR.fullmatch(step.left.latex) if step.op in EQUALS and not step.k else None
    if law and law[1] in errors:
        traits = {"variance": (law[3],)} | ({"normal": ()} if law[2] else {})
    elif moment and moment[2] in errors:
        traits = {} if moment[1] == "E" and not moment[4] else {"variance": (step.chain.sides[-1].latex,)}
    else:
        return False
    page.descriptions[(law or moment or "")[1]].append(Said(step.place, traits, step.lead == "if"))
    return True


def _guess(page: Page, section: int, formulas: Sequence[tuple[Place, str]]) -> None:
    """Take from a section's formulas the letters, and the models, that it uses without stating."""
    text = "\n".join(formula for _, formula in formulas)
    counts = Counter(re.findall(r"\\sum_\{[it] = 1\}\^([nNmMT])\b", text)) or Counter(re.findall(r"_([nN])\b", text))
    letters = dict(page.letters.get(max(page.letters, default=0), {}))
    if counts:
        letters["n"] = counts.most_common(1)[0][0]
    if penalty := re.search(rf"\+ ((?:[nNm2] )?{LETTER}(?:\^2)?) (?:I\b|\\\|)|\(( \S+) I(?:_\w)? \+", text):
        letters["penalty"] = (penalty[1] or penalty[2]).strip()
    page.letters[section] = letters
    for family, pattern in SIGNS:
        place, found = next(((place, found) for place, formula in formulas if (found := pattern.search(formula))), (None, None))
        stated = [other for other in page.settings if other.setting.family == family and other.place.section <= section]
        parts = {name: value for name, value in found.groupdict().items() if value} if found else {}
        if family == "simple":
            parts = {"b": r"\beta_1", "x": "x", "y": "Y" if parts.get("x") == "X" else "y"} | parts
        if not place or any(all(getattr(other.setting, name).lower() == parts[name].lower() for name in parts if name in ("x", "y")) for other in stated):
            continue
        if family == "matrix" and "b" not in parts:
            estimate = re.search(r"\\hat\{(\\beta|\\theta|w)\}|(\\theta|w)\^\*", text)
            parts["b"] = (estimate[1] or estimate[2]) if estimate else r"\beta"
        page.settings.append(Stated(Setting(family, **({"b": r"\mu"} if family == "oneway" else {}) | parts, stated=False), place))
