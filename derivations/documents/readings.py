"""The plausible readings of a step, each a claim with a model and givens that `regproof prove` would take.

Drafting a reading meets choices: which model, which meaning of a name, whether an assumption applies. The first
reading takes the likeliest option at each; the others differ from it in one choice, then in two, and so on.
"""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TypeVar

from derivations.documents import meanings
from derivations.documents.atoms import Atom, Atoms, latex, parse
from derivations.documents.calls import without_calls
from derivations.documents.conventions import HEDGES, LETTERS, USUAL, Setting
from derivations.documents.meanings import Meaning
from derivations.documents.page import Definition, Page, Step
from derivations.documents.symbols import is_constant, key, moments, relatives, used, used_in
from derivations.latex import Claim, ReadError, read_claim, read_context

MAX_SYMBOLS = 60  # in one reading, with those of its definitions
MAX_HYPOTHESES = 8
T = TypeVar("T")
Picks = dict[str, int]


@dataclass(frozen=True)
class Reading:
    claim: str
    model: str
    givens: tuple[str, ...]
    parsed: Claim | ReadError
    setting: Setting
    meanings: dict[str, Meaning]  # of its symbols, and of the assumptions that it takes
    leaves: dict[str, frozenset[str]]  # for each symbol, the undefined ones that it comes down to
    sound: bool
    stochastic: bool
    lost: bool  # something that the page says of these symbols could not be read

    @property
    def unknown(self) -> list[str]:
        return [name for name, meaning in self.meanings.items() if meaning.origin == "unknown"]


def readings(page: Page, step: Step, most: int, hedged: bool, claim: Atoms | None = None) -> Iterator[Reading]:
    """Yield up to `most` sound readings or, if `hedged`, those that rest on something that the page does not say."""
    queue: deque[Picks] = deque([{}])
    seen: set[object] = set()
    unreadable: set[str] = set()
    for _ in range(4 * most):
        if not queue or len(seen) >= most:
            return
        picks = queue.popleft()
        draft = _Draft(page, step, picks, unreadable, claim or step.atoms)
        draft.write()
        if draft.sound != hedged and (mark := (draft.claim, frozenset(draft.givens))) not in seen:
            seen.add(mark)
            yield draft.read()
        later = list(draft.choices)
        last = max((later.index(name) for name in picks if name in later), default=-1)
        for name in later[last + 1 :]:
            queue += [picks | {name: k} for k, sound in enumerate(draft.choices[name]) if k and (sound or hedged)]


class _Circular(Exception):
    """A definition needs its own name."""


class _Draft:
    def __init__(self, page: Page, step: Step, picks: Picks, unreadable: set[str], atoms: Atoms) -> None:
        self.page, self.step, self.picks, self.unreadable, self.atoms = page, step, picks, unreadable, atoms
        self.nearby = set().union(*(page.moods.get(step.place.paragraph - k, ()) for k in range(-1, 3)))
        self.stochastic = step.op in (r"\sim", r"\perp")
        self.random: set[str] = set()

    def write(self) -> None:
        self.attempt()
        if self.averaged or self.stochastic:
            self.stochastic = True
            self.attempt()
            self.random = self.random_symbols()
            if self.random:
                self.attempt()

    def attempt(self) -> None:
        self.choices: dict[str, list[bool]] = {}
        self.meanings: dict[str, Meaning] = {}
        self.leaves: dict[str, frozenset[str]] = {}
        self.averaged: list[Atoms] = []
        self.open: list[str] = []
        self.lost = False
        self.setting = self.choose("setting", self.settings())
        self.words = self.vocabulary()
        atoms = without_calls(self.atoms, self.function)
        self.claim = latex(atoms)
        self.need_all(atoms)
        self.assume()
        givens = list(dict.fromkeys(given for meaning in self.meanings.values() for given in meaning.givens))
        self.givens = tuple(sorted(givens, key=lambda given: r" \in \mathbb" not in given))
        self.sound = all(options[min(self.picks.get(name, 0), len(options) - 1)] for name, options in self.choices.items())
        self.sound &= all(meaning.sound for meaning in self.meanings.values())

    def read(self) -> Reading:
        model = self.step.directives.model or "none"
        while True:
            parsed = _read(self.claim, model, self.givens)
            at_fault = parsed.text if isinstance(parsed, ReadError) else None
            if at_fault not in self.givens or at_fault in self.unreadable:
                break
            self.unreadable.add(at_fault)
            self.write()
        facts = (self.setting, self.meanings, self.leaves, self.sound, self.stochastic, self.lost)
        return Reading(self.claim, model, self.givens, parsed, *facts)

    def choose(self, name: str, options: Sequence[tuple[T, bool]]) -> T:
        """Take one of the options, each given with whether it is sound."""
        self.choices[name] = [sound for _, sound in options]
        return options[min(self.picks.get(name, 0), len(options) - 1)][0]

    # ---- The model

    def settings(self) -> list[tuple[Setting, bool]]:
        step, symbols = self.step, self.step.symbols
        if step.directives.model:
            return [(Setting("named"), True)]
        before = [stated for stated in self.page.settings if stated.place.paragraph <= step.place.paragraph]
        coming = [stated for stated in self.page.settings[len(before) :] if stated.place.section <= step.place.section + 1]
        latest = {stated.setting.family: stated for stated in (*coming[::-1], *sorted(before[-30:], key=lambda s: (s.place.section, s.setting.stated)))}
        ranked = sorted(latest.values(), key=lambda s: (s in before, s.place.paragraph * (1 if s in before else -1)), reverse=True)
        if not ranked:
            return [(Setting(), True)]
        options = []
        for stated in ranked:
            setting = stated.setting
            own = {"simple": rf"\\bar\{{{setting.x}\}}|^{setting.x}(?:_#)?$|_[01]$|_\{{?[xX]\b|X[XY]", "oneway": r"_##|^n_#|\\bar.*_#"}
            is_shown = setting.family in own and any(re.search(own[setting.family], name) for name in symbols)
            is_near = abs(stated.place.paragraph - ranked[0].place.paragraph) <= 3 or (not ranked[0].setting.stated and ranked[0].setting.family != "oneway")
            is_ruled_out = ranked[0].setting.family == "other" and stated is not ranked[0]
            options.append((setting, (is_shown or is_near or stated is ranked[0]) and not is_ruled_out, is_shown and not is_ruled_out))
        options.sort(key=lambda option: not option[2])
        first = options[0][0]
        if first.family == "simple" and "matrix" not in latest and first.x != "X":  # it is a special case
            options.append((replace(first, family="matrix", x="X", b=first.b.partition("_")[0], noise=first.noise), "X" in symbols, False))
        return [option[:2] for option in options]

    def said(self, name: str) -> meanings.Traits:
        return meanings.traits(self.page, name, self.step)

    def vocabulary(self) -> dict[str, str]:
        """The page's letter for each slot of the templates."""
        s, letters = self.setting, self.page.letters.get(self.step.place.section, {})
        is_simple = s.family == "simple"
        design, whole = ("X", s.b.partition("_")[0] if "_" in s.b else r"\beta_{all}") if is_simple else (s.x.upper() if len(s.x) == 1 else s.x, s.b)
        words = {"y": s.y, "x": s.x, "X": design, "a": s.a, "b": s.b, "B": whole, "e": s.e}
        for slot, letter in list(words.items()):
            base, mark, sub = letter.partition("_")
            words |= {slot + "^": rf"\hat{{{base}}}{mark}{sub}", slot + "-": rf"\bar{{{base}}}"}
        if re.fullmatch(r"[a-z](?:_\d)?", s.b) and is_simple and not s.stated:  # ŷ = a + b x names the estimates
            words |= {"latin a": s.a, "latin b": s.b}
        sizes = meanings.shape(self.said(design)) if s.family == "matrix" else None
        rows = sizes or meanings.shape(self.said(s.y)) or (letters.get("N", "n") if s.family == "oneway" else letters.get("n", "n"),)
        words["n"] = rows[0]
        columns = sizes[1:] if sizes else meanings.shape(self.said(s.b)) if s.family == "matrix" else None
        if columns or is_simple:
            words["p"] = columns[0] if columns else "2"
        variance = self.said(s.e).get("variance") or (s.noise and (s.noise,)) or self.said(s.y).get("variance")
        noise = variance[0] if variance else r"\sigma^2"
        spread = re.sub(r"\\sigma\^2|\\cdot", "", noise).strip()
        if re.search(r"_(?:[it]\b|\{[it] )", noise):
            noise = spread = r"\Omega_{unknown}"
        is_matrix = re.search(r"(?<![\\\w])[A-Z]|\\[A-Z]", noise)
        words["noise"] = noise if is_matrix else rf"{noise} I_{{{words['n']}}}"
        if is_matrix and not re.search(r"\bI(?:\b|_)", spread):
            words["V"] = spread if re.fullmatch(r"\\?\w+", spread) else f"({spread})"
        if "penalty" in letters:
            words["penalty"] = letters["penalty"]
        return words

    def word(self, slot: str) -> str:
        """Fill a slot. Some are choices, met only if the reading needs them."""
        if slot == "divisor":
            return self.choose(slot, [(f"{self.words['n']} - 1", True), (self.words["n"], True)])
        if slot == "law":
            is_normal = self.step.op in (r"\sim", r"\perp") or self.setting.noise or "normal" in self.said(self.setting.e)
            is_normal = is_normal or self.page.mood_starts.get("normal", 10**9) <= self.step.place.paragraph
            family = "N" if is_normal else self.choose(slot, [("", True), ("N", False)])
            return f"{family}(0, {self.words['noise']})"
        if slot == "p" and slot not in self.words:
            shown = self.setting.columns
            letter = next((name for name in "pkKdD" if name in self.step.symbols), None)
            letter = letter or self.page.letters.get(self.step.place.section, {}).get("p", "p")
            if self.setting.family == "oneway":
                return shown or self.page.letters.get(self.step.place.section, {}).get("groups", "k")
            return self.choose(slot, [(shown, True), (letter, False)] if shown else [(letter, True), (f"{letter} + 1", True)])
        return self.words[slot]

    def filled(self, *templates: str) -> tuple[str, ...]:
        return tuple(re.sub(r"<([\w^-]+)>", lambda slot: self.word(slot[1]), template) for template in templates)

    # ---- Symbols

    def need_all(self, atoms: Atoms) -> frozenset[str]:
        self.averaged += moments(atoms)[0]
        return frozenset().union(*(self.need(atom) for atom in used(atoms).values()))

    def need(self, atom: Atom) -> frozenset[str]:
        """Give a symbol a meaning, after those of the symbols that the meaning uses. Return its leaves."""
        names = relatives(key(atom))
        for name in names:
            if name in self.open:
                raise _Circular
            if name in self.leaves:
                return self.leaves.setdefault(names[0], self.leaves[name])
            if len(self.meanings) + len(self.open) < MAX_SYMBOLS and self.settle(name, atom):
                return self.leaves.setdefault(names[0], self.leaves[name])
        name = meanings.label_of(atom)
        self.meanings[name] = Meaning((rf"{name} \text{{ is random}}",) * (name in self.random), "unknown", firm=False)
        self.leaves[name] = self.leaves[names[0]] = frozenset([name])
        return self.leaves[name]

    def settle(self, name: str, atom: Atom) -> bool:
        options = [option for option in self.options(name, atom) if not self.is_unreadable(option)]
        pick = self.picks.get(name, 0)
        for option in options[min(pick, len(options) - 1) :]:
            kept = dict(self.meanings), dict(self.leaves), list(self.open)
            try:
                self.take(name, option)
            except _Circular:
                self.meanings, self.leaves, self.open = kept
                continue
            if len(options) > 1:
                self.choices[name] = [other.sound for other in options]
            return True
        if options and self.open:
            raise _Circular
        return False

    def is_unreadable(self, option: Meaning) -> bool:
        found = bool(self.unreadable) and not self.unreadable.isdisjoint(self.texts(option))
        self.lost |= found
        return found

    def texts(self, option: Meaning) -> tuple[str, ...]:
        if option.definition:
            return (f"{latex([option.definition.head.symbol])} := {latex(without_calls(option.definition.body, self.function))}",)
        return self.filled(*option.givens) if option.origin in ("model", "usual") else option.givens

    def take(self, name: str, option: Meaning) -> None:
        givens = self.texts(option)
        is_defined = any(":=" in given for given in givens)
        leaves = frozenset([name] * (not is_defined))
        if is_defined:
            self.open.append(name)
        else:
            self.leaves[name] = leaves
        for given in givens:
            body = given.partition(" := ")[2] or given
            if r" \in \mathbb" in given:
                for size in used_in(given.partition(r" \in ")[2]):
                    self.meanings.setdefault(size, Meaning())
                    self.leaves[size] = frozenset()
            else:
                found = self.need_all(_parsed(body))
                leaves |= found if is_defined else frozenset()
        if is_defined:
            self.open.pop()
        self.meanings.pop(name, None)
        self.meanings[name], self.leaves[name] = option._replace(givens=givens), leaves

    def function(self, atom: Atom) -> Definition | None:
        name = key(atom)
        found = [d for d in meanings.definitions(self.page, name, self.step) if d.head.parameters]
        own = [d for d in self.page.definitions.get(name, ()) if d.step.chain is self.step.chain and d.head.parameters]
        found = [d for d in found if name not in used(d.body) and not any(text.endswith(":= " + latex(d.body)) for text in self.unreadable)]
        return found[min(self.picks.get(name, 0), len(found) - 1)] if found else next(iter(own), None) if self.step.k and own and name not in used(own[0].body) else None

    def options(self, name: str, atom: Atom) -> list[Meaning]:
        said = self.said(name)
        own = list(self.of_the_model(name, said))
        usual = [] if own else list(self.usual(name, atom, said))
        described = [] if own else list(self.described(name, atom, said))
        written = list(self.written(name, bool(own)))
        if own:
            return own + written if name[0] == "\\" or name != self.setting.b or self.stochastic else [*written, *own]
        if written:
            is_local = any(option.step and option.step.place.section == self.step.place.section for option in written)
            is_own = self.step.subject and key(self.step.subject.symbol) == name
            usual = [option if option.firm or is_own else option._replace(sound=False) for option in usual if option.firm or is_own or not is_local]
            return written + usual + described * (not is_local)
        if described and not any(option.firm or option.note for option in usual):
            return described + [option._replace(sound=False) for option in usual]
        return usual + described

    def written(self, name: str, is_primitive: bool) -> Iterator[Meaning]:
        """The page's definitions. To give a value to a letter of the model is to take a special case."""
        is_superseded = False
        for definition in meanings.definitions(self.page, name, self.step):
            source = definition.step
            if source.chain.ops[: source.k + 1] == ["="] * (source.k + 1) and latex(definition.body) == self.step.right.latex and self.step.subject and key(self.step.subject.symbol) == name:
                continue  # the step only repeats it
            is_passing = source.lead == "if" or (is_primitive and name[0] != "b")
            if is_passing and abs(source.place.section - self.step.place.section) > 1:
                continue
            sound = meanings.in_force(source, self.step) if is_passing else not is_superseded
            firm = source.place.section == self.step.place.section
            yield Meaning((), "page", sound, firm, source, definition=definition)
            if source.lead == "where" and source.number > self.step.number:
                return
            is_superseded |= source.lead in ("define", "where") and source.chain.ops[source.k :] == source.chain.ops[-1:]

    def of_the_model(self, name: str, said: meanings.Traits) -> Iterator[Meaning]:
        setting, words = self.setting, self.words
        if setting.family == "named":
            if name in _names_of(self.step.directives.model, ()):
                yield Meaning()
            return
        for template, forms in LETTERS.get(setting.family, {}).items():
            if name == words.get(template[1:-1], template) and (template != "X" or setting.x != "X"):
                is_vague = template in ("<X>", "<x>", "<b>") and "random" in said and self.stochastic
                if template == "<X>" and "random" in said and not setting.stated:
                    return
                givens = forms[self.stochastic] if isinstance(forms, tuple) else forms
                self.lost |= is_vague
                yield Meaning(tuple(givens), firm=setting.stated or "matrix" in self.said(words["X"]))
                return
        if setting.family in ("none", "other"):
            return
        if name == setting.y.swapcase() and not self.page.definitions.get(name) and not said.keys() - {"averaged", "response", "vector"}:
            yield Meaning((f"{name} := <y>",))
        elif name in used_in(words["noise"]) and name != words["n"]:
            is_matrix = name.lstrip("\\")[0].isupper()
            square = (rf"{name} \in \mathbb{{R}}^{{<n> \times <n>}}", rf"{name} \succ 0")
            self.lost |= "special" in said or "unknown" in name
            yield Meaning(square if is_matrix else (f"{name} > 0",))
        elif setting.family == "matrix" and name in (words["X"].lower() + "_#", words["X"] + "_#") and name not in self.page.definitions:
            row = f"{name[:-2]}_i := "
            yield from (Meaning((row + form,), firm=False) for form in ("<row>", "(<row>)^T"))

    def usual(self, name: str, atom: Atom, said: meanings.Traits) -> Iterator[Meaning]:
        family = self.setting.family
        if mean := re.fullmatch(r"\\bar\{(.+)\}", name):
            rows = self.words["n"]
            average = rf"\frac{{1}}{{{rows}}} \sum_{{i=1}}^{{{rows}}} {mean[1]}_i"
            if family != "oneway":
                yield Meaning((f"{name} := {average}",), "usual")
                yield Meaning((rf"{name} := ({average}) \mathbf{{1}}_{{{rows}}}",), "usual")
        for role, operator in (("mean of", "E"), ("covariance of", "Cov" if len(said.get("covariance of", ())) > 1 else "Var")):
            if said.get(role) and not mean:
                yield Meaning((rf"{name} := \operatorname{{{operator}}}({', '.join(said[role])})",), "usual", note=role)
        if (moment := re.fullmatch(r"\\(mu|Sigma)_\{?([A-Za-z])(?: ([A-Za-z]))?\}?", name)) and "random" in self.said(moment[2]):
            value = f"E}}({moment[2]})" if moment[1] == "mu" else f"Cov}}({moment[2]}, {moment[3] or moment[2]})"
            yield Meaning((rf"{name} := \operatorname{{{value}",), "usual")
        if "ones" in said:
            yield Meaning((rf"{name} := \mathbf{{1}}_{{<n>}}",), "usual", note="ones")
        if family in ("none", "other", "named") or "random" in said and "law" not in said:
            return
        spellings = [name + "^2"] if latex(atom.sup)[:1] == "2" else []
        spellings += [name] + [name + "^2"] * (name != "R")
        told = [entry for entry in USUAL if entry.role in said and "_#" not in name and name not in self.words.values()]
        for entry in told[:1] + [entry for entry in USUAL if entry not in told[:1]] * (not told or told[0].role == "estimate"):
            spelled = name if entry in told[:1] else next((s for s in spellings if _names(entry.names, tuple(self.words.items())).fullmatch(s)), None)
            for value in entry.values.get(family, entry.values.get("", ())) if spelled else ():
                slots = set(re.findall(r"<([\w^-]+)>", value))
                if slots - {"p", "divisor"} <= self.words.keys() and not (family == "oneway" and "<X>" in value):
                    label = str(spelled).replace("_#", "_i")
                    yield Meaning((f"{label} := {value}",), "usual", firm=entry.firm, note=entry.role * (entry in told))

    def described(self, name: str, atom: Atom, said: meanings.Traits) -> Iterator[Meaning]:
        label = name.replace("_#", "_i") if meanings.shape(said) else name.partition("_#")[0]
        givens = list(meanings.declaration(label, said))
        if self.stochastic and said.get("law"):
            givens += said["law"]
        elif self.stochastic and said.get("mean") and said.get("variance") and "_#" not in name:
            givens.append(rf"{label} \sim ({said['mean'][0].replace('zero', '0')}, {said['variance'][0]})")
        elif name in self.random:
            givens.append(rf"{label} \text{{ is random}}")
        if givens:
            is_plain = meanings.shape(said) is not None and "special" not in said and ("full rank" in said) <= any("rank" in g for g in givens)
            yield Meaning(tuple(givens), "described" if is_plain or said.get("law") else "unknown")

    def random_symbols(self) -> set[str]:
        """Say which of the symbols outside the model are random: those that the page says, or else averages."""
        free = {name for name, meaning in self.meanings.items() if meaning.origin in ("unknown", "described")}
        outside = {name for side in self.step.chain.sides for name in used(moments(side.atoms)[1])}
        told = {name: self.said(name).keys() | self.said(name + "_#").keys() for name in free}
        random = {name for name in free if told[name] & {"random", "averaged"}}
        noise = self.leaves.get(self.setting.e, frozenset()) if self.setting.family in LETTERS else frozenset()
        for argument in self.averaged:
            leaves = frozenset().union(*(self.leaves.get(name, ()) for name in used(argument)))
            if not leaves & (random | noise):
                random |= {name for name in leaves & free if "fixed" not in told[name] and not {name, name + "_#"} & outside}
        return random

    # ---- Assumptions

    def assume(self) -> None:
        step = self.step
        for given in step.directives.given:
            self.hypothesis(given, Meaning((given,), "page"))
        for source in self.candidates():
            text = _as_given(source, without_calls(source.atoms, self.function))
            subjects = {name for symbol in source.symbols for name in relatives(symbol)} & self.meanings.keys()
            sound = meanings.in_force(source, step)
            if not subjects or text == self.claim:
                continue
            if text in self.unreadable:
                self.lost |= sound and source.lead in ("assume", "if")
                continue
            is_standing = sound and all(self.meanings[name].origin in ("unknown", "described") for name in subjects)
            is_standing &= source.lead != "if" and source.number < step.number + 3
            options = [(True, True), (False, True)] if is_standing else [(False, True), (True, sound)]
            if self.choose(f"step {source.number}", options):
                self.hypothesis(text, Meaning((text,), "page", step=source, note="given"))
        self.hedge()
        premise = step.premise
        if premise and premise.symbols.keys() & step.symbols.keys() and latex(premise.atoms) != latex(step.atoms):
            text = latex(without_calls(premise.atoms, self.function))
            if text not in self.unreadable and self.choose("premise", [(False, True), (True, True)]):
                self.hypothesis(text, Meaning((text,), "page", step=premise, note="premise"))

    def candidates(self) -> list[Step]:
        step, section = self.step, self.step.place.section
        found = [
            source
            for source in (*self.page.hypotheses.get(section - 1, ())[-3:], *self.page.hypotheses.get(section, ()))
            if (source.chain is not step.chain and source.place.paragraph <= step.place.paragraph + 1)
            or (source.number > step.number and source.lead == "if" and r"\sim" == step.op)
        ]
        found.sort(key=lambda source: abs(source.number - step.number))
        return found[: 3 * MAX_HYPOTHESES]

    def hedge(self) -> None:
        place = self.step.place
        for mood, note, template in HEDGES.get(self.setting.family, ()):
            subject = next(slot for slot in re.findall(r"<(\w)>", template + "<y>") if slot != "n")
            is_said = self.page.mood_starts.get(mood, 10**9) <= place.paragraph + 1
            if mood == "intercept":
                applies, sound = True, (is_said or "+" in self.setting.columns or any(s.setting.family == "simple" for s in self.page.settings)) and "origin" not in self.nearby
            elif mood == "null":
                applies, sound = self.step.op == r"\sim" or mood in self.nearby, mood in self.nearby and self.setting.family != "matrix"
            else:
                applies, sound = is_said, mood in self.nearby or (is_said and mood in self.page.section_moods[place.section] and mood != "orthogonal")
            if applies and self.words[subject] in self.meanings and self.choose(note, [(False, True), (True, sound)]):
                (text,) = self.filled(template)
                self.hypothesis(text, Meaning((text,), "model", note=note))

    def hypothesis(self, text: str, meaning: Meaning) -> None:
        try:
            self.need_all(_parsed(text.partition(":=")[2] or text) if meaning.origin == "page" and meaning.step else ())
        except _Circular:
            return
        self.meanings[text] = meaning


def _as_given(source: Step, atoms: Atoms) -> str:
    r"""Write an assumption. In μ_1 = \dots = μ_g, every entry is the last."""
    first, last = source.chain.sides[0], source.chain.sides[-1]
    if r"= \dots =" in source.chain.latex and len(first.atoms) == 1 and first.atoms[0].sub:
        entry = latex([first.atoms[0]._replace(sub=parse("i"))])
        return f"{entry} = {last.latex if is_constant(last.atoms) or last.atoms[0].head != first.atoms[0].head else 'c_0'}"
    return latex(atoms)


_parsed = lru_cache(maxsize=4096)(lambda text: parse(re.sub(r"\\text\{ is random\}", "", text)))


@lru_cache(maxsize=1024)
def _names(pattern: str, words: tuple[tuple[str, str], ...]) -> re.Pattern[str]:
    letters = dict(words)
    return re.compile(re.sub(r"<([\w ^-]+)>", lambda slot: re.escape(letters.get(slot[1], "\n")), pattern))


@lru_cache(maxsize=64)
def _names_of(model: str, givens: tuple[str, ...]) -> frozenset[str]:
    context = read_context(model, givens)
    return frozenset(name for term in (*context.symbols, *context.names) for name in used_in(re.sub(r"#\d", "i", term.data)))


def _read(claim: str, model: str, givens: tuple[str, ...]) -> Claim | ReadError:
    try:
        return read_claim(claim, model, givens)
    except ReadError as error:
        return error
