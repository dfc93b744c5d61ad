"""What one symbol may mean at one step, the likeliest first: the model's letter, the page's word, then the custom."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache

from derivations.documents.context.conventions import LETTERS, PROPERTIES, USUAL, Usual
from derivations.documents.context.page import Definition, Traits
from derivations.documents.formulas.atoms import Atom, latex
from derivations.documents.formulas.symbols import key, parsed, used, variables, whole, written
from derivations.documents.readings.choices import Meaning
from derivations.documents.readings.vocabulary import SLOT, UNKNOWN_NOISE, Vocabulary, shape, size
from derivations.latex import read_context

MAX_DEFINITIONS = 4  # of one name: the latest, and the first


class Meanings:
    """Givens from the tables are still templates. `random` holds the free symbols that are random, in a step that
    speaks of moments or laws; in any other step it is None.
    """

    def __init__(self, vocabulary: Vocabulary, random: frozenset[str] | None) -> None:
        self.vocabulary, self.random = vocabulary, random
        self.page, self.step = vocabulary.page, vocabulary.step
        self.setting, self.words = vocabulary.setting, vocabulary.words
        self.options, self.definitions = cache(self._options), cache(self._definitions)

    def _options(self, name: str, is_squared: bool) -> list[Meaning]:
        said = self.vocabulary.said(name)
        if self._is_varied(name):
            sizes = "^{<p>}" if name == self.words["B^"] else ""
            return [Meaning((rf"{name} \in \mathbb{{R}}{sizes}",))]
        letter = list(self._of_the_model(name, said))
        is_letter = bool(letter) or (name.endswith("#") and any(self._of_the_model(whole(name), {})))
        defined = list(self._defined(name, is_letter))
        if letter and name[0] != "\\" and name in (self.setting.a, self.setting.b, self.setting.e):
            fitted = [m._replace(sound=not self.setting.stated) for m in self._usual(name, is_squared, {})]
            return [*defined, *letter, *fitted]  # in y = X b + e, these may be the estimates and the residuals
        if letter:
            return [*letter, *defined]
        usual = list(self._usual(name, is_squared, said))
        if defined or usual:  # then a law is a claim about it
            said = {trait: value for trait, value in said.items() if trait != "law"}
        described = list(self._described(name, said))
        entries = list(self._entries(name, bool(defined or usual or described)))
        if is_letter:
            return [*entries, *defined]
        if any(m.step and m.step.number > self.step.number and m.step.lead != "where" for m in defined):
            return [*usual, *defined, *described, *entries]
        if any(meaning.firm for meaning in defined):  # the page's word beats the custom, unless this step changes it
            is_changed = self.step.name == name and "recalled" not in self.step.moods
            usual = [m if is_changed else m._replace(sound=False) for m in usual if m.firm or is_changed]
            return [*defined, *usual, *entries]
        if described and not any(meaning.firm or meaning.note for meaning in usual):
            return [*defined, *described, *(meaning._replace(sound=False) for meaning in usual)]
        stale = [meaning for meaning in defined if meaning.step and meaning.step.family != self.setting.family]
        return [*(m for m in defined if m not in stale), *usual, *described, *entries, *stale]

    def _is_varied(self, name: str) -> bool:
        """Authors differentiate by β̂. The estimates are then variables, and no longer have their values."""
        estimates = {self.words[slot] for slot in ("a^", "b^", "B^")} if self.setting.family in LETTERS else set()
        is_scalar = self.setting.family == "simple" and name != self.words["B^"]
        if name not in estimates or not (is_scalar or name == self.words["B^"]):
            return False
        return not estimates.isdisjoint(variables(self.step.chain.sides[0].atoms + self.step.atoms))

    # ---- The page's definitions

    def _definitions(self, name: str) -> list[Definition]:
        """One in a "where" after the step, or else those before it (the latest first), or else the next one."""
        step = self.step
        earlier, later = self.page.definitions_of(name, step)
        if step.name != name:
            attached = [d for d in later if d.step.lead == "where" and d.step.place.sentence <= step.place.sentence + 1]
            if attached and not any(d.step.place.paragraph == step.place.paragraph for d in earlier):
                return [d for d in attached if d.step.chain is attached[0].step.chain]
            earlier = earlier or [d for d in later[:1] if d.step.place.section == step.place.section]
        earlier = [
            d for d in earlier if not (self._is_foreign(d) or self._is_retired(name, d) or self._is_outgrown(name, d))
        ]
        earlier.sort(key=lambda d: (d.step.k - d.step.number, d.step.k))
        distinct: dict[str, Definition] = {}
        for definition in earlier:
            distinct.setdefault(latex(definition.body), definition)
        kept = list(distinct.values())
        return kept if len(kept) <= MAX_DEFINITIONS else [*kept[: MAX_DEFINITIONS - 2], *kept[-2:]]

    def _is_foreign(self, definition: Definition) -> bool:
        """Whether it was made in an earlier section, for a model that this reading has left."""
        families = {definition.step.family, self.setting.family}
        is_left = len(families - {None, "named"}) > 1 and not families <= {"simple", "matrix", "blocks"}
        return is_left and definition.step.place.section < self.step.place.section

    def _is_outgrown(self, name: str, definition: Definition) -> bool:
        """Whether a later section has defined the vector of which this is an entry, or its entries."""
        other = whole(name) if name.endswith("_#") else name + "_#"
        latest = self.page.definitions_of(other, self.step)[0][-1:]
        return any(d.step.place.section > definition.step.place.section for d in latest) and name[:4] != r"\bar"

    def _is_retired(self, name: str, definition: Definition) -> bool:
        """Whether a later section has introduced the letter anew."""
        end = definition.step.place._replace(paragraph=10**9)
        return self.page.described_since(name, end, self.step, "matrix", "vector", "random")

    def _defined(self, name: str, is_letter: bool) -> Iterator[Meaning]:
        """To give a value to a letter of the model, or under an "if", is to take a special case."""
        is_superseded = False
        is_data = is_letter and whole(name) in (self.setting.y, self.setting.x.lower(), self.setting.e)
        for definition in self.definitions(name):
            source = definition.step
            distance = abs(source.place.section - self.step.place.section)
            is_special = source.lead == "if" or (is_letter and name != self.setting.b)
            is_early = is_letter and source.number > self.step.number and source.lead != "where"
            if name in used(definition.body) or is_early or (is_special and distance > (0 if is_data else 2)):
                continue
            sound = source.lead != "if" or source.governs(self.step)
            yield Meaning((), "page", sound and not is_superseded, not distance, source, definition)
            is_superseded |= source.lead == "define" and source.k == len(source.chain.ops) - 1 and not is_special

    def function(self, atom: Atom, pick: int) -> Definition | None:
        """Return the definition of a function, which may also be the one that starts this chain."""
        name = key(atom)
        found = self.definitions(name)
        if self.step.name != name:
            found = found or [d for d in self.page.definitions.get(name, ()) if d.step.chain is self.step.chain]
        found = [d for d in found if name not in used(d.body)]
        picked = found[min(pick, len(found) - 1) :] + found
        return next((definition for definition in picked if definition.head.parameters), None)

    # ---- The model's letters

    def _of_the_model(self, name: str, said: Traits) -> Iterator[Meaning]:
        setting, words = self.setting, self.words
        if setting.family == "named" and name in _names_of(self.step.directives.model):
            yield Meaning()
        if setting.family not in LETTERS:
            return
        for template, givens in LETTERS[setting.family].items():
            if name == SLOT.sub(lambda slot: words[slot[1]], template):
                law = [r"<y> \sim <law>"] * (template == "<y>" and self.random is not None)
                yield Meaning((*givens, *law), firm=setting.stated or "matrix" in self.vocabulary.said(words["X"]))
                return
        is_defined = any(d.step.place.section == self.step.place.section for d in self.definitions(name))
        if name == setting.y.swapcase() and not is_defined and not said.keys() - {"vector", "stale"}:
            yield Meaning((f"{name} := <y>",))
        elif name in used(parsed(words["noise"])) and name != words["n"]:
            is_matrix = name.lstrip("\\")[0].isupper()
            givens = (
                [rf"{name} \in \mathbb{{R}}^{{<n> \times <n>}}", rf"{name} \succ 0"] if is_matrix else [f"{name} > 0"]
            )
            yield Meaning(tuple(givens), "unknown" if "special" in said or UNKNOWN_NOISE in words["noise"] else "model")
        elif setting.family == "matrix" and name.lower() == words["X"].lower() + "_#":
            forms = (r"(<X>_{i \cdot})^T", r"<X>_{i \cdot}", r"<X>_{\cdot i}")
            yield from (Meaning((f"{written(name)} := {form}",), firm=False) for form in forms)
        elif name == words.get("penalty") == r"\lambda" and not is_defined:
            yield Meaning((f"{name} > 0",))
        elif setting.family == "matrix" and name == words["X"].lower() + "_##":
            yield Meaning((f"{written(name)} := <X>_{{i j}}",), firm=False)

    # ---- Entries

    def _entries(self, name: str, has_others: bool) -> Iterator[Meaning]:
        """x_i is an entry of x, and the x_i make up x. A numbered symbol may be an entry, a block or a new name."""
        base = whole(name)
        if base == name:
            if self.definitions(name + "_#") or shape(self.vocabulary.said(name + "_#")) == ():
                yield Meaning(origin="entry", firm=False, needs=name + "_#")
        elif name.endswith("_##") and base.islower() and self.definitions(base.upper()):
            yield Meaning(origin="entry", needs=base.upper())
        elif name.endswith("#") or r"\cdot" in name:
            yield Meaning(origin="entry", needs=base)
        elif name.endswith("_0") and base == self.setting.b and not has_others:
            yield from (Meaning((rf"{name} \in \mathbb{{R}}{sizes}",), "unknown") for sizes in ("^{<p>}", ""))
        elif self.definitions(base + "_#") and not has_others:
            yield Meaning(origin="unknown", needs=base + "_#")
        elif base.lstrip("\\").islower() and self.setting.family != "simple" and self.definitions(base):
            yield Meaning(origin="unknown")
            yield Meaning(origin="unknown", needs=base)

    # ---- The custom

    def _usual(self, name: str, is_squared: bool, said: Traits) -> Iterator[Meaning]:
        family = self.setting.family
        yield from self._plain(name, said)
        if family not in LETTERS:
            return
        spellings = [name + "^2", name] if is_squared else [name] + [name + "^2"] * (name != "R")
        told = [entry for entry in USUAL if entry.role in said and "#" not in name][:1]
        others = [entry for entry in USUAL if entry.firm or "random" not in said] * (
            not told or told[0].role == "estimate"
        )
        for entry in (*told, *others):
            label = name if entry in told else next(filter(self._pattern(entry).fullmatch, spellings), None)
            values = entry.values.get(family, entry.values.get("", [])) if label else []
            for value in sorted(values, key=lambda value: not self._is_hinted(value)):
                if label and self.vocabulary.can_fill(value) and not (family == "oneway" and "<X>" in value):
                    given = f"{written(label)} := {value}"
                    yield Meaning(
                        (given,), "usual", entry.sound, entry.firm, note=entry.role * (entry in told or not entry.sound)
                    )

    def _is_hinted(self, value: str) -> bool:
        """Whether a value uses the weights or the penalty, and so does the step."""
        return any(f"<{slot}>" in value and self.words.get(slot) in self.step.symbols for slot in ("V", "penalty"))

    def _pattern(self, entry: Usual) -> re.Pattern[str]:
        return _pattern(entry.names, tuple(self.words.get(slot, "\n") for slot in SLOT.findall(entry.names)))

    def _plain(self, name: str, said: Traits) -> Iterator[Meaning]:
        """Names that need no model: averages, moments, and the vector of ones."""
        if (mean := re.fullmatch(r"\\bar\{(.+)\}", name)) and self.setting.family != "oneway":
            average = rf"\frac{{1}}{{<n>}} \sum_{{i=1}}^{{<n>}} {mean[1]}_i"
            yield Meaning((f"{name} := {average}",), "usual")
            return
        for trait, moment in (("mean of", "E"), ("covariance of", "Cov")):
            if said.get(trait):
                yield Meaning((rf"{name} := \operatorname{{{moment}}}({', '.join(said[trait])})",), "usual", note=trait)
        found = re.fullmatch(r"\\(mu|Sigma)_\{?([A-Za-z])(?: ([A-Za-z]))?\}?", name)
        if found and "random" in self.vocabulary.said(found[2]):
            value = f"{{E}}({found[2]})" if found[1] == "mu" else f"{{Cov}}({found[2]}, {found[3] or found[2]})"
            yield Meaning((rf"{name} := \operatorname{value}",), "usual")
        if "ones" in said:
            yield Meaning((rf"{name} := \mathbf{{1}}_{{<n>}}",), "usual", note="ones")

    # ---- The page's descriptions

    def _described(self, name: str, said: Traits) -> Iterator[Meaning]:
        label, sizes = written(name), shape(said)
        givens = list(_declared(label, said)) if sizes or "#" not in name else []
        is_known = sizes is not None and "special" not in said
        if self.random is not None and (law := _law(name, said)):
            givens.append(law)
            is_known |= "law" in said and ("#" not in name or "draws" in said)
        elif name in (self.random or ()) and givens:
            givens.append(rf"{whole(name)} \text{{ is random}}")
        if givens:
            yield Meaning(tuple(givens), "described" if is_known else "unknown", firm="stale" not in said)
        if givens and "stale" in said:  # the letter may have a new use by now
            yield Meaning(origin="unknown")


def _law(name: str, said: Traits) -> str | None:
    """The law of a symbol, or its mean and variance. Those of x_i hold for independent draws."""
    if "law" in said:
        return said["law"][0].replace(r"\sim", r"\overset{iid}{\sim}") if "#" in name else said["law"][0]
    if not (said.get("mean") and said.get("variance")):
        return None
    mean, variance = said["mean"][0].replace("zero", "0"), said["variance"][0]
    if "#" not in name:
        return rf"{name} \sim ({mean}, {variance})"
    return rf"{whole(name)} \sim ({mean} \mathbf{{1}}_{{<n>}}, {variance} I_{{<n>}})" if "draws" in said else None


def _declared(label: str, said: Traits) -> Iterator[str]:
    sizes = shape(said)
    if sizes is not None:
        yield rf"{label} \in \mathbb{{R}}" + ("^{" + r" \times ".join(sizes) + "}") * bool(sizes)
    rank = size(said["rank"][0]) if said.get("rank") else None
    if sizes and len(sizes) == 2 and (rank or ("full rank" in said and sizes[0] in (sizes[1], "n", "N"))):
        yield rf"\operatorname{{rank}}({label}) = {rank or sizes[1]}"
    yield from (given.replace("@", label) for trait in said for given in PROPERTIES.get(trait, ()))


@lru_cache(maxsize=1024)
def _pattern(names: str, letters: tuple[str, ...]) -> re.Pattern[str]:
    remaining = iter(letters)
    return re.compile(SLOT.sub(lambda _: re.escape(next(remaining)), names))


@lru_cache(maxsize=16)
def _names_of(model: str) -> frozenset[str]:
    context = read_context(model)
    labels = (re.sub(r"#\d", "i", term.data) for term in (*context.symbols, *context.names))
    return frozenset(name for label in labels for name in used(parsed(label)))
