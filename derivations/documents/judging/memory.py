"""Remembers outcomes across edits, so that checking a page again judges only the steps that an edit touches.

An outcome depends on its step, and on what the passage answered while it was judged. So those questions are recorded,
and asked again of the edited page. If each has the same answer, wherever on the page it now stands, so does the step.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from dataclasses import fields, is_dataclass, replace
from operator import attrgetter
from typing import Any, NamedTuple, cast

from derivations.documents.context.facts import Fact
from derivations.documents.context.page import Statement
from derivations.documents.context.passage import Passage, Standing
from derivations.documents.judging.verdicts import Outcome

MAX_VERSIONS = 6  # of one step, which a page may also repeat
_PLACES = ("number", "first", "paragraph", "section", "written", "directives", "traits", "sides", "operators")
_MANNER = tuple(field.name for field in fields(Statement) if field.name not in _PLACES)
# These need no record: the step is the key, a fact is compared with its standing, and `options` is scratch space.
_OPEN = ("step", "here", "standing", "options")
_WHOLES = ("page", "facts", "history")


class Memory(dict[Hashable, Any]):
    """While it is trusted, a step that was not itself edited keeps its outcome, and no question is asked again."""

    is_trusted = False


class _Question(NamedTuple):
    name: str
    arguments: tuple[Any, ...] | None  # None for an attribute
    answer: Any


class _Record(NamedTuple):
    chain: object
    questions: list[_Question]
    outcome: Outcome
    here: Statement
    number: int
    standing: Mapping[int, Standing]


class _Recorder:
    """Stands in for a passage."""

    def __init__(self, passage: Passage, questions: list[_Question], prefix: str = "") -> None:
        self._passage, self._questions, self._prefix = passage, questions, prefix
        vars(self).update({name: getattr(passage, name) for name in _OPEN})

    def __getattr__(self, name: str) -> Any:
        value = getattr(self._passage, name)
        if isinstance(value, Passage):
            value = _Recorder(value, self._questions, f"{name}.")
        elif callable(value):
            value = self._recording(self._prefix + name, value)
        else:  # what is read straight from the page or its facts is never the same again
            self._questions.append(_Question(self._prefix + name, None, object() if name in _WHOLES else value))
        setattr(self, name, value)
        return value

    def _recording(self, name: str, method: Callable[..., Any]) -> Callable[..., Any]:
        asked = set()

        def ask(*arguments: Any) -> Any:
            answer = method(*arguments)
            key = tuple((each, each.steps) if isinstance(each, Fact) else each for each in arguments)
            if key not in asked:
                asked.add(key)
                self._questions.append(_Question(name, arguments, answer))
            return answer

        return ask


class _Replay:
    """Matches a record with a passage, learning where its statements and steps have moved to."""

    def __init__(self, record: _Record, passage: Passage) -> None:
        self.record, self.passage = record, passage
        self.statements = {record.here: passage.here}
        self.steps = {record.number: passage.step.number}

    def holds(self) -> bool:
        for name, arguments, answer in self.record.questions:
            now = attrgetter(name)(self.passage)
            if not self._same(answer, now if arguments is None else now(*_with_facts(arguments, self.moved))):
                return False
        order = [self.steps[number] for number in sorted(self.steps)]
        return order == sorted(set(order))

    def _same(self, old: Any, new: Any) -> bool:
        if isinstance(old, Fact):
            return old == new and self._same(old.statement, new.statement) and self._same_steps(old.steps, new.steps)
        if isinstance(old, Statement):
            is_alike = isinstance(new, Statement) and (old.number < 0) == (new.number < 0)
            return is_alike and _manner(old) == _manner(new) and self.statements.setdefault(old, new) is new
        if isinstance(old, tuple | list) and type(old) is type(new):
            return len(old) == len(new) and all(map(self._same, old, new))
        return bool(old == new)

    def _same_steps(self, old: tuple[int, ...], new: tuple[int, ...]) -> bool:
        return len(old) == len(new) and all(
            self.steps.setdefault(was, now) == now
            and (was >= self.record.number or self.record.standing.get(was) == self.passage.standing.get(now))
            for was, now in zip(old, new, strict=True)
        )

    def moved(self, fact: Fact) -> Fact:
        statement = fact.statement and self.statements[fact.statement]
        return replace(fact, statement=statement, steps=tuple(self.steps[number] for number in fact.steps))


def _with_facts(value: Any, change: Callable[[Fact], Fact]) -> Any:
    """Change each fact in an outcome, or in the arguments of a question."""
    if isinstance(value, Fact):
        return change(value)
    if type(value) in (tuple, list):
        return type(value)(_with_facts(each, change) for each in value)
    names = getattr(value, "_fields", ()) or ([field.name for field in fields(value)] if is_dataclass(value) else ())
    if not names or not type(value).__module__.startswith("derivations.documents."):
        return value
    parts = {name: _with_facts(getattr(value, name), change) for name in names}
    return value._replace(**parts) if hasattr(value, "_replace") else replace(value, **parts)


def _manner(statement: Statement) -> tuple[Hashable, ...]:
    return tuple(getattr(statement, name) for name in _MANNER)


def remembered(passage: Passage, cache: dict[Hashable, Any] | None, work: Callable[[Passage], Outcome]) -> Outcome:
    """Return ``work(passage)``, from the cache if nothing that it depends on has changed."""
    if cache is None:
        return work(passage)
    step, here, said = passage.step, passage.here, passage.here.directives
    comments = said._replace(given=tuple(given.latex for given in said.given))  # type: ignore[misc]
    spelling = tuple(span.text for span in here.spans)  # which messages quote
    link = step.left, step.op, step.right, spelling[step.k : step.k + 2], comments
    chain = here.sides, here.operators, spelling, step.k, _manner(here), here.traits.keys()
    records: list[_Record] = cache.setdefault(link, [])
    if records and isinstance(cache, Memory) and cache.is_trusted:
        record = min(records, key=lambda record: abs(record.number - step.number))
        shift = step.number - record.number
        if not shift:
            return record.outcome
        return _with_facts(record.outcome, lambda fact: replace(fact, steps=tuple(k + shift for k in fact.steps)))
    for k, record in enumerate(records):
        replay = _Replay(record, passage)
        with suppress(KeyError):  # if it holds a fact that no answer gave
            if record.chain == chain and replay.holds():
                records.insert(0, records.pop(k))
                return _with_facts(record.outcome, replay.moved)
    questions: list[_Question] = []
    outcome = work(cast(Passage, _Recorder(passage, questions)))
    records.insert(0, _Record(chain, questions, outcome, here, step.number, passage.standing))
    del records[MAX_VERSIONS:]
    return outcome
