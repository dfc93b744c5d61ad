"""The plausible readings of a step, each a claim with a model and givens that `regproof prove` would take."""

import re
from collections import deque
from collections.abc import Iterator
from functools import cache

from derivations.documents.context.page import LAWS, Definition, Page, Step
from derivations.documents.formulas.atoms import Atom, Atoms, joined, latex, split
from derivations.documents.formulas.symbols import (
    called,
    has_derivative,
    key,
    lone,
    moments,
    parsed,
    sizes,
    used,
    whole,
    written,
)
from derivations.documents.readings import assumptions
from derivations.documents.readings.calls import without_calls
from derivations.documents.readings.choices import Choices, Meaning, Picks
from derivations.documents.readings.meanings import Meanings
from derivations.documents.readings.reading import Reading
from derivations.documents.readings.scalars import read, with_ones
from derivations.documents.readings.vocabulary import Vocabulary, settings
from derivations.latex import Claim, ReadError

MAX_SYMBOLS = 60  # in one reading, with those of its definitions
_MATRIX_NOTATION = re.compile(r"\^T|\^\{- 1\}|\bI\b|\\\||\\begin|\\mathbf|\\sum|\{(?:tr|det|rank|diag)\}")
_FUNCTIONS = re.compile(r"[fghpFL](?!\w)|\\(?:text|ell|[Pp]hi|psi|sigma|Sigma|Gamma|rho)")
_DECLARES = re.compile(r" \\in \\(?:mathbb|operatorname)")


class Readings:
    """The readings of one step, or of another claim in its place."""

    def __init__(self, page: Page, step: Step) -> None:
        self.page, self.step = page, step
        self.settings = settings(page, step)
        self.undefined: set[str] = set()  # names whose definitions on the page cannot be used, so the custom stands
        self.vocabulary = cache(lambda stated: Vocabulary(page, step, stated))
        self.meanings = cache(lambda stated, random: Meanings(self.vocabulary(stated), random))

    def each(self, most: int, hedged: bool = False, claim: Atoms | None = None) -> Iterator[Reading]:
        """Yield up to `most` sound readings or, if `hedged`, those that rest on something that the page does not say.

        The first takes the likeliest option at every choice; then come those that differ in one, in two, and so on.
        """
        queue: deque[Picks] = deque([{}])
        queued: set[frozenset[tuple[str, int]]] = set()
        seen: set[object] = set()
        for _ in range(3 * most):
            if not queue or len(seen) >= most:
                return
            draft = _Draft(self, queue.popleft(), claim or self.step.atoms)
            reading = draft.reading() if draft.choices.sound != hedged else None
            if (
                reading
                and draft.choices.sound != hedged
                and (mark := (reading.claim, frozenset(reading.givens))) not in seen
            ):
                seen.add(mark)
                yield reading
            for picks in draft.choices.departures(hedged):
                if frozenset(picks.items()) not in queued:
                    queued.add(frozenset(picks.items()))
                    queue.append(picks)

    def like(self, reading: Reading, claim: Atoms) -> Reading:
        """Read another claim with the same choices."""
        return _Draft(self, reading.picks, claim).reading()


class _CircularError(Exception):
    """A definition needs its own name."""


class _Draft:
    def __init__(self, readings: Readings, picks: Picks, atoms: Atoms) -> None:
        self.readings, self.page, self.step = readings, readings.page, readings.step
        self.picks, self.atoms = picks, atoms
        self.unreadable: set[str] = set()  # givens
        self.write()

    def write(self) -> None:
        """Only once every symbol has a meaning is it known whether moments are taken, and of what."""
        is_stochastic = self.step.op in LAWS or bool(moments(self.atoms)[0])
        self.attempt(frozenset() if is_stochastic else None)
        if self.averaged or is_stochastic:
            random = self.random_symbols()
            if random or not is_stochastic:
                self.attempt(random)

    def attempt(self, random: frozenset[str] | None) -> None:
        self.choices = Choices(self.picks)
        self.options: Meanings = self.readings.meanings(self.choices.choose("setting", self.readings.settings), random)
        self.vocabulary = self.options.vocabulary
        self.is_opaque = random is None and self.choices.takes("opaque")
        self.meanings: dict[str, Meaning] = {}
        self.leaves: dict[str, frozenset[str]] = {}  # for each symbol, the undefined ones that it comes down to
        self.averaged: list[Atoms] = []
        self.open: list[str] = []
        self.lost = False
        self.claim = without_calls(self.atoms, self.function)
        left, *rest = split(self.claim, "=")
        if rest and has_derivative(left) and not has_derivative(rest[0]) and self.choices.takes("gradients are rows"):
            self.claim = joined([(Atom("("), *left, Atom(")", sup=parsed("T"))), *rest], "=")
        for given in self.step.directives.given:
            self.declare(given)
        self.need_all(self.claim)
        self.assume()

    def reading(self) -> Reading:
        """Read the draft. A given that cannot be read is left out, and the draft is written again."""
        model = self.step.directives.model or "none"
        while True:
            listed = dict.fromkeys(given for meaning in self.meanings.values() for given in meaning.givens)
            givens = tuple(sorted(listed, key=lambda given: not _DECLARES.search(given)))
            found = self.read(model, givens)
            if isinstance(found, Claim) or found.text not in givens or found.text in self.unreadable:
                break
            self.unreadable.add(found.text)
            self.write()
        calls = called(self.atoms).items()
        lost = self.lost or any(
            (len(split(inside, ",", "|")) > 1 and name not in self.meanings)
            or (lone(inside) and name in called(self.claim))
            for name, inside in calls
        )
        claim, found = with_ones(latex(self.claim), found, model, givens)
        return Reading(claim, model, givens, found, self.vocabulary.setting, self.meanings, lost, self.picks)

    def read(self, model: str, givens: tuple[str, ...]) -> Claim | ReadError:
        for name, inside in called(self.claim).items():
            meaning = self.meanings.get(name, Meaning())
            looks_called = lone(inside) or len(split(inside, ",", "|", ";")) > 1 or _FUNCTIONS.match(name)
            is_function = meaning.definition and meaning.definition.head.parameters
            if name not in self.page.plain and (is_function or (meaning.origin == "unknown" and looks_called)):
                return ReadError(f"the function {written(name)} is not known here")
        return read(latex(self.claim), model, givens)

    # ---- Symbols

    def function(self, atom: Atom) -> Definition | None:
        return self.options.function(atom, self.picks.get(key(atom), 0))

    def need_all(self, atoms: Atoms) -> frozenset[str]:
        self.averaged += moments(atoms)[0]
        self.declare_sizes(sizes(atoms))
        return frozenset().union(*(self.need(name, atom) for name, atom in used(atoms).items()))

    def need(self, name: str, atom: Atom) -> frozenset[str]:
        """Give a symbol a meaning, after those of the symbols that the meaning uses. Return its leaves."""
        if name in self.open:
            raise _CircularError
        if name in self.leaves:
            return self.leaves[name]
        has_room = len(self.meanings) + len(self.open) < MAX_SYMBOLS
        options = sorted(self.options.options(name, latex(atom.sup) == "2") * has_room, key=lambda m: not m.sound)
        if self.is_opaque:
            options = [option for option in options if option.origin not in ("page", "usual")]
        if not options or not options[0].sound:
            options.insert(0, Meaning(origin="unknown"))
        first = self.pick(name, options)
        others = [
            option for option in options[first + 1 :] + options[:first] if option.sound or option.origin == "usual"
        ]
        for option in (options[first], *others):
            if option == Meaning(origin="unknown"):
                break
            kept = dict(self.meanings), dict(self.leaves), list(self.open)
            try:
                if self.take(name, atom, option):
                    if option.origin == "usual" and options[0].origin == "page" and not first:
                        self.readings.undefined.add(name)
                        self.pick(name, options)
                    return self.leaves[name]
            except _CircularError:
                self.meanings, self.leaves, self.open = kept
        if name == self.vocabulary.words["n"]:
            self.meanings[name], self.leaves[name] = Meaning(), frozenset()
            return self.leaves[name]
        is_word = atom.kind == "word" and "#" not in name  # an abbreviation, such as SSE, names a number
        is_number = is_word or ("_" not in name and self.are_scalars())
        givens = [rf"{name} \in \mathbb{{R}}"] * is_number
        givens += [rf"{name.partition('_#')[0]} \text{{ is random}}"] * (name in (self.options.random or ()))
        self.meanings[name] = Meaning(tuple(givens), "unknown")
        self.leaves[name] = frozenset([name])
        return self.leaves[name]

    def pick(self, name: str, options: list[Meaning]) -> int:
        is_custom = name in self.readings.undefined
        soundness = [option.sound or (is_custom and option.origin == "usual" and not option.note) for option in options]
        return self.choices.pick(name, soundness) if len(options) > 1 else 0

    def are_scalars(self) -> bool:
        """Where nothing shows a matrix or a vector, the symbols of unknown meaning may all be numbers."""
        shows_shapes = _MATRIX_NOTATION.search(self.step.chain.latex)
        return not shows_shapes and self.choices.takes("scalars")

    def take(self, name: str, atom: Atom, option: Meaning) -> bool:
        if option.definition:
            body = without_calls(option.definition.body, self.function)
            givens: tuple[str, ...] = (f"{latex([option.definition.head.symbol])} := {latex(body)}",)
        else:
            givens = tuple(self.vocabulary.filled(given, self.choices) for given in option.givens)
        if not self.unreadable.isdisjoint(givens):
            self.lost |= not option.definition or option.firm
            return False
        bodies = [given.partition(" := ")[2] for given in givens if " := " in given]
        self.open.append(name)
        for given in filter(_DECLARES.search, givens):
            self.declare_sizes(parsed(given.partition(r" \in ")[2]))
        leaves = [self.need_all(parsed(body)) for body in bodies]
        for given in givens:
            self.need_all(parsed("".join(given.partition(r" \sim ")[1:])))  # a law may not depend on its own symbol
        leaves += [self.need(option.needs, atom)] if option.needs else []
        self.open.pop()
        self.leaves[name] = frozenset().union(*leaves) if leaves else frozenset([name])
        for given in givens:
            if " := " not in given and not _DECLARES.search(given):
                self.need_all(parsed(given))
        self.meanings[name] = option._replace(givens=givens)
        return True

    def declare_sizes(self, atoms: Atoms) -> None:
        for size in used(atoms):
            if (size in self.meanings and self.meanings[size].origin != "unknown") or "#" in size:
                continue
            self.meanings[size] = Meaning()
            self.leaves[size] = frozenset()

    def declare(self, given: str) -> None:
        """Take a given of the author's. What it defines or declares has no other meaning."""
        left, sign, body = given.partition(" := " if " := " in given else r" \in ")
        if sign == r" \in ":
            self.declare_sizes(parsed(given.partition(r" \in ")[2]))
        leaves = self.need_all(parsed(body)) if sign == " := " else frozenset()
        for name in used(parsed(left)[:1] if sign == " := " else parsed(left)) if sign else ():
            self.meanings[name] = Meaning((given,), "page" if leaves else "described")
            self.leaves[name] = leaves or frozenset([name])

    def random_symbols(self) -> frozenset[str]:
        """Say which of the symbols outside the model are random: those that the page says, or else averages."""
        free = {name for name, meaning in self.meanings.items() if meaning.origin in ("unknown", "described")}
        outside = {whole(name) for side in self.step.chain.sides for name in used(moments(side.atoms)[1])}
        told = {name: self.vocabulary.said(name).keys() | self.vocabulary.said(name + "_#").keys() for name in free}
        random = {name for name in free if told[name] & {"random", "law"}}
        free = {name for name in free if not re.search(r"_\d$", name)}
        noisy = random | {self.vocabulary.setting.y} - free
        for argument in self.averaged:
            leaves = frozenset().union(*(self.leaves.get(name, ()) for name in used(argument)))
            if not leaves & noisy:
                random |= {name for name in leaves & free if "fixed" not in told[name] and name not in outside}
        return frozenset(random)

    # ---- Assumptions

    def assume(self) -> None:
        for given in self.step.directives.given:
            if " := " not in given and r" \in " not in given:
                self.hypothesis(Meaning((given,), "assumption"))
        situation = (self.vocabulary, self.choices, self.meanings)
        is_stochastic = self.options.random is not None
        for source in list(assumptions.hypotheses(*situation, is_stochastic)):
            self.stated(source, assumptions.stated(source), "assumption")
        if premise := assumptions.premise(*situation):
            self.stated(*premise, "premise")
        for hedge in list(assumptions.hedges(*situation)):
            self.hypothesis(hedge)

    def stated(self, source: Step, atoms: Atoms, origin: str) -> None:
        text = latex(without_calls(atoms, self.function))
        if text in self.unreadable:
            self.lost |= source.lead in ("assume", "if")
        else:
            self.hypothesis(Meaning((text,), origin, step=source))

    def hypothesis(self, meaning: Meaning) -> None:
        for given in meaning.givens:
            self.need_all(parsed(given))
        self.meanings[meaning.givens[0]] = meaning
