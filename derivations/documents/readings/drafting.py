"""The plausible readings of a step, each a claim with a model and givens that `regproof prove` would take."""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

from derivations.documents.context.conventions import Setting
from derivations.documents.context.page import LAWS, Definition, Page, Step
from derivations.documents.formulas.atoms import Atom, Atoms, latex
from derivations.documents.formulas.symbols import called, key, lone, moments, parsed, used, whole, written
from derivations.documents.readings import assumptions
from derivations.documents.readings.calls import without_calls
from derivations.documents.readings.choices import Choices, Meaning, Picks
from derivations.documents.readings.meanings import Meanings
from derivations.documents.readings.vocabulary import Vocabulary
from derivations.latex import Claim, ReadError, read_claim

MAX_SYMBOLS = 60  # in one reading, with those of its definitions
_DECLARES = re.compile(r" \\in \\(?:mathbb|operatorname)")


@dataclass(frozen=True)
class Reading:
    claim: str
    model: str
    givens: tuple[str, ...]
    parsed: Claim | ReadError
    setting: Setting
    meanings: dict[str, Meaning]  # of its symbols, and of the assumptions that it takes
    lost: bool  # something that the page says of these symbols could not be read
    picks: Picks

    def of_origin(self, *origins: str) -> dict[str, Meaning]:
        return {name: meaning for name, meaning in self.meanings.items() if meaning.origin in origins}

    @property
    def unknown(self) -> list[str]:
        return [written(name) for name in self.of_origin("unknown")]

    def meaning(self, name: str) -> Meaning:
        """Return what a symbol means, or what it is an entry of."""
        found = self.meanings.get(name, Meaning(origin="unknown"))
        return self.meanings.get(found.needs, found) if found.needs and found.origin == "entry" else found


class Readings:
    """The readings of one step, or of another claim in its place."""

    def __init__(self, page: Page, step: Step) -> None:
        self.page, self.step = page, step
        self.unreadable: set[str] = set()  # givens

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
            reading = draft.reading() if draft.sound != hedged else None
            if reading and draft.sound != hedged and (mark := (reading.claim, frozenset(reading.givens))) not in seen:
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
        self.page, self.step, self.unreadable = readings.page, readings.step, readings.unreadable
        self.picks, self.atoms = picks, atoms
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
        self.vocabulary = Vocabulary(self.page, self.step, self.choices)
        self.options = Meanings(self.vocabulary, random)
        self.meanings: dict[str, Meaning] = {}
        self.leaves: dict[str, frozenset[str]] = {}  # for each symbol, the undefined ones that it comes down to
        self.averaged: list[Atoms] = []
        self.open: list[str] = []
        self.lost = False
        self.claim = without_calls(self.atoms, self.function)
        for given in self.step.directives.given:
            self.declare(given)
        self.need_all(self.claim)
        self.assume()
        self.sound = self.choices.sound and all(meaning.sound for meaning in self.meanings.values())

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
        lost = self.lost or any(lone(inside) for inside in called(self.claim).values())
        return Reading(latex(self.claim), model, givens, found, self.vocabulary.setting, self.meanings, lost, self.picks)

    def read(self, model: str, givens: tuple[str, ...]) -> Claim | ReadError:
        for name in called(self.claim).keys() - self.page.plain:
            meaning = self.meanings.get(name)
            if meaning and (meaning.origin == "unknown" or (meaning.definition and meaning.definition.head.parameters)):
                return ReadError(f"the function {written(name)} is not known here")
        try:
            return read_claim(latex(self.claim), model, givens)
        except ReadError as error:
            return error

    # ---- Symbols

    def function(self, atom: Atom) -> Definition | None:
        return self.options.function(atom, self.picks.get(key(atom), 0))

    def need_all(self, atoms: Atoms) -> frozenset[str]:
        self.averaged += moments(atoms)[0]
        return frozenset().union(*(self.need(name, atom) for name, atom in used(atoms).items()))

    def need(self, name: str, atom: Atom) -> frozenset[str]:
        """Give a symbol a meaning, after those of the symbols that the meaning uses. Return its leaves."""
        if name in self.open:
            raise _CircularError
        if name in self.leaves:
            return self.leaves[name]
        options = self.options.options(name, atom) if len(self.meanings) + len(self.open) < MAX_SYMBOLS else []
        first = self.choices.pick(name, [option.sound for option in options]) if len(options) > 1 else 0
        is_circular = False
        for option in options[first:] + options[:first]:
            kept = dict(self.meanings), dict(self.leaves), list(self.open)
            try:
                if self.take(name, atom, option):
                    return self.leaves[name]
            except _CircularError:
                self.meanings, self.leaves, self.open = kept
                is_circular = True
        if is_circular and self.open and not self.picks.get(name):
            self.lost = True
        is_random = name in (self.options.random or ())
        self.meanings[name] = Meaning((rf"{written(name)} \text{{ is random}}",) * is_random, "unknown")
        self.leaves[name] = frozenset([name])
        return self.leaves[name]

    def take(self, name: str, atom: Atom, option: Meaning) -> bool:
        if option.definition:
            body = without_calls(option.definition.body, self.function)
            givens: tuple[str, ...] = (f"{latex([option.definition.head.symbol])} := {latex(body)}",)
        else:
            givens = tuple(map(self.vocabulary.filled, option.givens))
        if not self.unreadable.isdisjoint(givens):
            self.lost |= not self.is_only_listed(option)
            return False
        bodies = [given.partition(" := ")[2] for given in givens if " := " in given]
        self.open.append(name)
        for given in filter(_DECLARES.search, givens):
            self.declare_sizes(given)
        leaves = [self.need_all(parsed(body)) for body in bodies]
        leaves += [self.need(option.needs, atom)] if option.needs else []
        self.open.pop()
        self.leaves[name] = frozenset().union(*leaves) if leaves else frozenset([name])
        for given in givens:
            if " := " not in given and not _DECLARES.search(given):
                self.need_all(parsed(given))
        self.meanings[name] = option._replace(givens=givens)
        return True

    def is_only_listed(self, option: Meaning) -> bool:
        """Whether a definition only displays the entries of a matrix, and so says nothing."""
        body = option.definition.body if option.definition else ()
        return len(body) == 1 and body[0].head.startswith(r"\begin") and not re.search(r"[+-]|frac|\b[01] ", latex(body))

    def declare_sizes(self, declaration: str) -> None:
        for size in used(parsed(declaration.partition(r" \in ")[2])):
            self.meanings.setdefault(size, Meaning())
            self.leaves[size] = frozenset()

    def declare(self, given: str) -> None:
        """Take a given of the author's. What it defines or declares has no other meaning."""
        left, sign, body = given.partition(" := " if " := " in given else r" \in ")
        if sign == r" \in ":
            self.declare_sizes(given)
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
        for source in list(assumptions.hypotheses(self.vocabulary, self.meanings)):
            self.stated(source, assumptions.stated(source), "assumption")
        if premise := assumptions.premise(self.vocabulary):
            self.stated(*premise, "premise")
        for hedge in list(assumptions.hedges(self.vocabulary, self.meanings, self.options.random is not None)):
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
