"""The assumptions that a step may rest on: those that the page writes, and those that authors leave to a word."""

from bisect import bisect_left
from collections.abc import Iterator
from functools import lru_cache

from derivations.documents.context.conventions import HEDGES
from derivations.documents.context.page import EQUALS, LAWS, MEMORY, REACH, Page, Step
from derivations.documents.formulas.atoms import Atom, Atoms, latex
from derivations.documents.formulas.symbols import has_derivative, is_constant, moments, used, whole
from derivations.documents.formulas.typography import parse
from derivations.documents.readings.choices import Choices, Meaning
from derivations.documents.readings.vocabulary import SLOT, Vocabulary

MAX_HYPOTHESES = 6  # of those nearest to the step, that are each tried with and without


@lru_cache(maxsize=256)
def stated(source: Step) -> Atoms:
    r"""Return what a step assumes. In μ_1 = \dots = μ_g, every entry is one number, μ."""
    first, last = source.chain.sides[0], source.chain.sides[-1]
    if r"= \dots =" in source.chain.latex and len(first.atoms) == 1 and first.atoms[0].sub:
        is_entry = [atom.head for atom in last.atoms] == [first.atoms[0].head]
        value = (first.atoms[0]._replace(sub=()),) if is_entry else last.atoms
        return (first.atoms[0]._replace(sub=parse("i")), Atom("="), *value)
    is_closed = is_constant(last.atoms) and all(op in EQUALS for op in source.chain.ops)
    return (*source.left.atoms, Atom("="), *last.atoms) if is_closed else source.atoms


def hypotheses(
    vocabulary: Vocabulary, choices: Choices, meanings: dict[str, Meaning], stochastic: bool
) -> Iterator[Step]:
    """Yield the page's conditions that this reading takes.

    One on a symbol that has no other meaning stands, as PᵀP = I does. Any other is a special case, and a choice.
    """
    page, step = vocabulary.page, vocabulary.step
    free = {name for name, meaning in meanings.items() if meaning.origin in ("unknown", "described")}
    standing, special = [], []
    for source in _nearby(page, step):
        averaged = moments(source.left.atoms)[0]
        names = {
            name for atoms in averaged or [stated(source)] for symbol in used(atoms) for name in (symbol, whole(symbol))
        }
        if names & meanings.keys() and latex(source.atoms) != latex(step.atoms) and (stochastic or not averaged):
            is_earlier = source.number < step.number and source.lead != "if"
            is_standing = names & free and (source.governs(step) or is_earlier)
            is_standing = is_standing and not any(_is_renewed(page, name, source, step) for name in names & free)
            if is_standing:
                standing.append(source)
            elif abs(source.place.section - step.place.section) <= 1 and (
                source.lead not in (None, "result") or source.subject
            ):
                special.append(source)
    if standing and not choices.takes("no standing assumptions"):
        yield from standing[:MAX_HYPOTHESES]
    governing = [source for source in special[:MAX_HYPOTHESES] if source.governs(step)]
    if len(governing) > 1 and choices.takes("all assumptions"):
        yield from governing
        return
    for source in special[:MAX_HYPOTHESES]:
        is_null = source.lead == "if" and step.op in LAWS and page.near("null", step, after=1)
        if choices.takes(f"step {source.number}", source.governs(step) or is_null):
            yield source


def _is_renewed(page: Page, name: str, source: Step, step: Step) -> bool:
    is_far = step.place.section - source.place.section > 3
    return is_far or page.described_since(name, source.place._replace(paragraph=10**9), step, "matrix", "vector")


def _nearby(page: Page, step: Step) -> list[Step]:
    """The conditions in other chains, before the step or just after it, the nearest first."""
    k = bisect_left(page.hypotheses, step.number, key=lambda source: source.number)
    others = (source for source in page.hypotheses[max(0, k - MEMORY) : k + 5] if page.is_heeded(source, step))
    found = [source for source in others if source.place.paragraph <= step.place.paragraph + 1]
    found = [source for source in found if source.number < step.number or source.lead in ("if", "assume", "where")]
    nearest: dict[tuple[str, str], Step] = {}  # a later word on the same expression replaces an earlier one
    for source in sorted(found, key=lambda source: abs(source.number - step.number)):
        nearest.setdefault((source.left.latex, source.op), source)
    return list(nearest.values())


def premise(vocabulary: Vocabulary, choices: Choices, meanings: dict[str, Meaning]) -> tuple[Step, Atoms] | None:
    """Return the equation on the line before, if this reading takes the step to follow from it."""
    step = vocabulary.step
    before = vocabulary.page.premise(step)
    if not before or 2 * len(before.symbols.keys() & step.symbols.keys()) < max(1, len(step.symbols)):
        return None
    if (before.name and before.name == step.name) or any(
        meaning.step and meaning.step.chain is before.chain for meaning in meanings.values()
    ):
        return None  # it is a definition or an assumption, and is taken already
    first = before.left if before.is_closed else before.chain.sides[0]
    atoms = (*first.atoms, Atom("="), *before.right.atoms)
    if has_derivative(first.atoms) and not has_derivative(step.atoms):  # the next line sets it to zero
        atoms = (*before.right.atoms, *parse("= 0"))
    is_taken = latex(atoms) != latex(step.atoms) and choices.takes("premise")
    return (before, atoms) if is_taken else None


def hedges(vocabulary: Vocabulary, choices: Choices, meanings: dict[str, Meaning]) -> Iterator[Meaning]:
    """Yield the assumptions of `HEDGES` that this reading takes. One is sound if a word nearby states it."""
    page, step, family = vocabulary.page, vocabulary.step, vocabulary.setting.family
    for mood, note, template in HEDGES.get(family, ()):
        letter = vocabulary.words[next(slot for slot in SLOT.findall(template + "<y>") if slot != "n")]
        if mood == "intercept":
            is_shown = vocabulary.setting.columns or any(s.setting.family == "simple" for s in page.settings[:MEMORY])
            applies, sound = True, bool(page.so_far(mood, step) or is_shown) and not page.near("origin", step)
        elif mood == "null":
            sound = page.near(mood, step, after=1) and family != "matrix"
            applies = step.op in LAWS or page.in_section(mood, step)
        else:
            applies = page.so_far(mood, step)
            reach = step.place.paragraph if mood in ("centred", "balanced") else REACH
            is_next_case = page.near("conditional", step, before=-1, after=1)
            sound = page.near(mood, step, before=reach, after=0 if is_next_case else 1)
        is_used = letter in meanings or letter + "_#" in meanings
        if applies and is_used and choices.takes(note, sound):
            yield Meaning((vocabulary.filled(template, choices),), "hedge", note=note)
