"""One pass over a page's sentences, which fills in a `Page`."""

import re
from bisect import bisect_right, insort
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from derivations.documents.context.conventions import FACTORS, LETTER, SIGNS, STATEMENTS, Setting
from derivations.documents.context.directives import Directives
from derivations.documents.context.page import EQUALS, ORDERS, Definition, Page, Place, Said, Stated, Step, Traits
from derivations.documents.context.sentences import Sentence, sentences
from derivations.documents.formats.macros import Macros
from derivations.documents.formats.scanner import Piece
from derivations.documents.formulas.atoms import latex, split
from derivations.documents.formulas.chains import statements
from derivations.documents.formulas.dots import DOTS, MATRIX
from derivations.documents.formulas.symbols import (
    Head,
    called,
    free_indices,
    head,
    is_constant,
    is_plain_moment,
    key,
    lone,
    used,
    whole,
)

_INDEX_RANGE = re.compile(r"[a-z] = [01]|[ijkl] (?:=|\\ne|<|>|\\le|\\ge) [ijkl]|[ij] \\in .*")
_SHAPE = re.compile(r"\b([A-Za-z]) \\times (?:\( )?([A-Za-z])\b")
_INDEX = r"(?:_[it]|_\{i j\})?"
_LAW_OF_ERROR = re.compile(rf"({LETTER}){_INDEX}(?: \|[^~]*?)? ~ (N(?:_\w)? )?\( 0(?:_\S+)? , (.+) \)")
_COVARIANCE = re.compile(r"N(?:_\w)? \( [^,]+ , (?:\\sigma\^2 )?((?:[A-HJ-Z]|\\[A-Z][a-z]+)(?:_\w)?)(?:\^\{- 1\})? \)")
_MOMENT_OF_ERROR = re.compile(
    rf"\\operatorname\{{(E|Var|Cov)\}} [([] ({LETTER}){_INDEX}(\^2| \2\^T)?(?: \|[^)\]]*)? [)\]]"
)


def read_page(pieces: Iterable[Piece], directives: Directives, macros: Macros) -> Page:
    page = Page(macros)
    formulas: dict[int, list[tuple[Place, str]]] = defaultdict(list)
    for number, sentence in enumerate(sentences(statements(pieces))):
        place = Place(sentence.section, sentence.paragraph, number)
        for mood in sentence.moods:
            page.moods[mood].append(place)
        for symbol, traits in sentence.descriptions():
            name = whole(key(symbol)) + "_#" if "draws" in traits and symbol.sub else key(symbol)  # X_1, …, X_n
            page.descriptions[name].append(Said(place, traits, sentence.is_passing))
        formulas[place.section] += [(place, part.chain.latex) for part, _, _ in sentence.parts if not part.first]
        directives = _add_steps(page, sentence, place, directives)
    latest = {(step.chain, step.k): step for step in page.steps}  # a chain that goes on is met more than once
    page.steps = [step for step in page.steps if latest[step.chain, step.k] is step]
    written = " ".join(formula for found in formulas.values() for _, formula in found)
    seen = {letter for shape in _SHAPE.findall(written) for letter in shape}
    for number, step in enumerate(page.steps):
        step.number = number
        if step.lead == "such":
            step.lead = "assume" if step.is_short or step.is_closed else None
        _learn(page, step, seen)
        seen |= step.symbols.keys()
        page.plain |= step.symbols.keys() - called(step.atoms).keys()
    for section, found in formulas.items():
        _guess_letters(page, section, "\n".join(formula for _, formula in found))
        _guess_models(page, found)
    page.settings.sort(key=lambda stated: stated.place)
    for step in page.steps:
        k = bisect_right(page.settings, step.place, key=lambda stated: stated.place)
        step.family = page.settings[k - 1].setting.family if k else None
    for said in page.descriptions.values():
        said.sort(key=lambda each: each.place)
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
        if part and part.chain.ops and not (len(part.chain.ops) == 1 and _INDEX_RANGE.fullmatch(part.chain.latex)):
            steps = range(part.first, len(part.chain.ops))
            page.steps += [Step(0, part.chain, j, place, leads[part], sentence.moods, directives) for j in steps]
    return directives


def _learn(page: Page, step: Step, seen: set[str]) -> None:
    """`seen` holds the sizes of matrices, and the symbols of the steps before this one."""
    text = re.sub(r"^\( (.*\|.*?) \) ~", r"\1 ~", latex(step.atoms).replace(r"\sim", "~"))
    if step.op == r"\in":
        step.role = "it declares a symbol"
    elif _learn_entries(page, step):
        step.role = "it lists the entries"
    elif (not step.k and _learn_model(page, step, text)) or _learn_errors(page, step, text):
        step.role = "it states the model"
        if page.settings and (text.startswith(r"\hat") or page.settings[-1].setting.family == "other"):
            _learn_definitions(page, step, seen)
    if step.role or "disowned" in step.moods or not (step.left.atoms and step.right.atoms):
        return
    defines = _learn_definitions(page, step, seen)
    for name, trait in _implied_traits(step):
        page.descriptions[name].append(Said(step.place, {trait: ()}))
    if step.op == r"\sim" and (symbol := lone(step.left.atoms)):
        page.descriptions[key(symbol)].append(Said(step.place, {"law": (latex(step.atoms),)}))
    elif step.op in (*EQUALS, *ORDERS) and not defines and "recalled" not in step.moods:
        is_assumed = step.lead in ("assume", "if") and (len(step.chain.ops) == 1 or len(step.chain.latex) < 120)
        is_general = len(free_indices(step.atoms)) < 2  # else it may be meant only for i ≠ j
        page.hypotheses += [step] * (is_general and (is_assumed or _is_constraint(step)))


def _implied_traits(step: Step) -> Iterator[tuple[str, str]]:
    """Yield what goes without saying of the factors in a named factorisation, and of the covariance in a law."""
    for mood, (form, traits) in FACTORS.items():
        if mood in step.moods and step.op in EQUALS and (found := re.fullmatch(form, step.right.latex)):
            yield from zip(found.groups(), traits, strict=True)
    if step.op == r"\sim" and (found := _COVARIANCE.fullmatch(step.right.latex)):
        yield found[1], "symmetric"


def _learn_entries(page: Page, step: Step) -> bool:
    """A matrix that only displays a symbol's entries gives its shape, and no value."""
    symbol, shown = lone(step.left.atoms), step.right.atoms
    if not symbol or step.op not in EQUALS or len(shown) != 1:
        return False
    if shown[0].head != MATRIX:
        return step.left.latex == step.right.latex  # its dots have been written out
    rows = [split(row, "&") for row in split(shown[0].args[0], "\\\\")]
    entries = [latex(entry) for row in rows for entry in row]
    letter = re.escape(symbol.head.lower())
    if not all(re.fullmatch(rf"{letter}_(?:[1-9a-z]|\{{.*)(?:\^[2t])?|\\dots|1|", entry.lower()) for entry in entries):
        return False
    if DOTS in entries and entries[0] == "1":
        insort(page.moods["intercept"], step.place)
    elif DOTS not in entries and "1" not in entries:
        sizes = (str(len(rows)), str(len(rows[0])))
        page.descriptions[key(symbol)].append(Said(step.place, {"matrix": sizes[:: -1 if shown[0].sup else 1]}))
    return DOTS in entries or "1" not in entries


def _learn_definitions(page: Page, step: Step, seen: set[str]) -> bool:
    """Every side of a chain of equations may define the names that start it, and a new name may also end it."""
    chain, body = step.chain, step.right.atoms
    if any(op not in EQUALS for op in chain.ops[: step.k + 1]) or r"= \dots =" in chain.latex:
        return False
    named = lone(body)
    is_new = named and (step.op == "=:" or (key(named) not in seen and key(named) not in used(step.left.atoms)))
    if named and is_new and not lone(step.left.atoms) and not is_constant(step.left.atoms):
        page.definitions[key(named)].append(Definition(Head(named), step.left.atoms, step))
        return True
    is_number = is_constant(body) and not re.search(r"I|mathbf|begin", step.right.latex)
    if is_number or 2 < step.k < len(chain.ops) - 1:
        return False
    subjects = [subject for side in chain.sides[: min(step.k + 1, 2)] if (subject := head(side.atoms))]
    subjects = [subject for subject in subjects if not re.fullmatch(r"([ijk]) \1", latex(subject.symbol.sub))]
    for subject in subjects:
        page.definitions[key(subject.symbol)].append(Definition(subject, body, step))
    return bool(subjects) and key(subjects[0].symbol) not in used(body)


def _is_constraint(step: Step) -> bool:
    """Whether the step looks like a condition on its symbols: PᵀP = I, λ > 0, A = Aᵀ, E[x] = μ."""
    sides = step.chain.sides
    if is_plain_moment(step.left.atoms) and not step.k:
        return True
    is_closed = is_constant(sides[-1].atoms) or step.op in ORDERS or step.lead in ("where", "define")
    is_short = all(len(side.atoms) <= 4 and len(side.latex) < 60 for side in sides)
    return is_short and (is_closed or len(step.symbols) == 1 or r"= \dots =" in step.chain.latex)


def _learn_model(page: Page, step: Step, text: str) -> bool:
    current = page.settings[-1].setting if page.settings else None
    for family, pattern in STATEMENTS:
        if found := pattern.fullmatch(text):
            parts = {name: value for name, value in found.groupdict().items() if value}
            last = parts.pop("last", "").strip("{}")
            parts["columns"] = last.removesuffix(" - 1") if " - " in last else last and last + " + 1"
            if current and "e" not in parts and current.y.lower() == parts["y"].lower():
                parts["e"] = current.e
            page.settings.append(Stated(Setting(family, stated=not text.startswith(r"\hat"), **parts), step.place))
            return True
    return False


def _learn_errors(page: Page, step: Step, text: str) -> bool:
    """Take in a law, a mean or a variance of the model's errors."""
    errors = {r"\varepsilon", *(stated.setting.e for stated in page.settings[-1:])}
    law, moment = _LAW_OF_ERROR.fullmatch(text), _MOMENT_OF_ERROR.fullmatch(step.left.latex)
    traits: Traits
    if law and law[1] in errors:
        name, traits = law[1], {"variance": (law[3],), **({"normal": ()} if law[2] else {})}
    elif moment and moment[2] in errors and step.op in EQUALS and step.k < 2 and not _names_residuals(page, moment[2]):
        is_mean = moment[1] == "E" and not moment[3]
        name, traits = moment[2], {} if is_mean else {"variance": (step.chain.sides[-1].latex,)}
    else:
        return False
    page.descriptions[name].append(Said(step.place, traits, step.lead == "if"))
    return True


def _names_residuals(page: Page, letter: str) -> bool:
    return any(r"\hat" in latex(d.body) or "H" in used(d.body) for d in page.definitions.get(letter, [])[-1:])


def _guess_letters(page: Page, section: int, formulas: str) -> None:
    """Take from a section's formulas the letters that it uses without saying so."""
    letters = dict(next(reversed(page.letters.values()), {}))
    if counts := Counter(re.findall(r"\\sum_\{[it] = 1\}\^([nNmMT])\b(?! \\sum)", formulas)):
        letters["n"] = counts.most_common(1)[0][0]
    if groups := re.search(r"\\sum_\{(\w) = 1\}\^(\w) (?:\\sum_\{\w = 1\}\^\{)?n_\1", formulas):
        letters["groups"] = groups[2]
    if penalty := re.search(
        rf"\+ ((?:[nNm2] )?{LETTER}(?:\^2)?) (?:I(?![A-Za-z])|\\\|)|\( (\S+) I(?:_\w)? \+", formulas
    ):
        letters["penalty"] = penalty[1] or penalty[2]
    page.letters[section] = letters


def _guess_models(page: Page, formulas: list[tuple[Place, str]]) -> None:
    """Where no model of a family is in force, a section's formulas may still show one."""
    text = " ".join(formula for _, formula in formulas)
    for family, pattern in SIGNS:
        shown = ((place, found) for place, formula in formulas if (found := pattern.search(formula)))
        place, found = next(shown, (None, None))
        if not place or not found:
            continue
        parts = {name: value for name, value in found.groupdict().items() if value}
        others = [s.setting for s in page.settings if s.setting.family == family and s.place.section <= place.section]
        if any(all(getattr(s, slot).lower() == parts[slot].lower() for slot in parts.keys() & "xy") for s in others):
            continue
        if any(s.stated and re.search(rf"(?<![\w\\]){re.escape(s.x)}(?![A-Za-z])", text) for s in others[-1:]):
            continue  # the other matrix is no design, but something beside it
        estimate = re.search(r"\\hat\{(\\beta|\\theta|w)\}|(\\theta|w)\^\*", text)
        letter = (estimate[1] or estimate[2]) if estimate else r"\beta"
        y = "Y" if len(re.findall(r"\bY(?![A-Za-z])", text)) > len(re.findall(r"\by(?![A-Za-z])", text)) else "y"
        usual = {"simple": {"a": f"{letter}_0", "b": f"{letter}_1", "x": "x"}, "oneway": {"b": r"\mu"}}
        parts = {"y": y, "b": letter} | usual.get(family, {}) | parts
        page.settings.append(Stated(Setting(family, stated=family == "oneway", **parts), place))
