"""Reading a claim or an expression under a model and givens. Shapes are inferred from all of them together."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from itertools import pairwise
from math import inf
from typing import Any

from derivations.latex.alternatives import Alternative
from derivations.latex.constants import doubt
from derivations.latex.defaults import outdated_name, settle
from derivations.latex.errors import Cause, Misfit, ReadError
from derivations.latex.givens import Givens
from derivations.latex.meaning import PLAIN, Meaning
from derivations.latex.nodes import Node
from derivations.latex.parsed import Parsed, Question, after_its_letters, grammar_after, in_order, parsed, parsed_givens
from derivations.latex.readers import RELATIONS, load_fragments
from derivations.latex.scope import Hints, Restart, Scope
from derivations.latex.shape_conventions import Use, strain
from derivations.latex.shapes import FAR_FETCHED, Binding, Options, owner, solve
from derivations.models import find_model
from derivations.terms import ONE, Context, Dim, Relation, Term, build, subterms
from derivations.terms.term import speaks_of_chance

Span = tuple[int, int]
MAX_GIVENS = 300
_SPREAD = re.compile(r"\\sigma(_(.|\\[a-z]+))?")


@dataclass(frozen=True)
class Claim:
    """A claim as it was understood."""

    context: Context
    relations: tuple[Relation, ...]
    spans: tuple[tuple[Span, Span], ...]  # where the two sides of each relation stand in the text
    inferred: tuple[Term, ...]  # the undeclared symbols, with the shapes taken
    strain: str | None = None  # what a proof would rest on, against custom
    unsure: str = ""  # why a counterexample would not refute what was meant
    taken: frozenset[Alternative] = frozenset()  # the second meanings without which it could not be read
    alternatives: tuple[Alternative, ...] = ()  # those that it passed over

    @property
    def sides(self) -> list[Term]:
        return [side for relation in self.relations for side in relation[1:]]

    @cached_property
    def parts(self) -> frozenset[Term]:
        return frozenset(subterms(*self.sides))

    @cached_property
    def assumed(self) -> frozenset[Term]:
        """The parts of its hypotheses."""
        return frozenset(subterms(*(side for h in self.context.hypotheses for side in h[1:])))


def read_claim(
    claim: str, model: str = "linear", given: Sequence[str] = (), taken: frozenset[Alternative] = frozenset()
) -> Claim:
    """Read a relation, or a chain of them. Raises `Misfit` if no shapes fit, and `ReadError` for any other fault."""
    asked = question(claim, model, given)
    scope = _beyond_doubt(_read(asked, taken), claim)
    if not scope.relations:
        why = "a claim needs a relation, such as = or \\sim; `derive` works out an expression"
        raise ReadError(why, claim, 0, len(claim))
    return _understood(scope, scope.relations, asked, taken)


def read_subject(text: str, model: str = "linear", given: Sequence[str] = ()) -> Claim:
    """Read an expression, as the claim that it equals itself."""
    asked = question(text, model, given)
    scope = _beyond_doubt(_read(asked), text)
    if scope.relations or scope.last is None:
        raise ReadError("an expression is wanted here, not a relation", text, 0, len(text))
    return _understood(scope, (Relation("=", scope.last, scope.last),), asked, frozenset())


def read_expression(text: str, model: str = "linear", given: Sequence[str] = ()) -> tuple[Context, Term]:
    reading = read_subject(text, model, given)
    return reading.context, reading.sides[0]


def _understood(scope: Scope, relations: tuple[Relation, ...], asked: Question, taken: frozenset[Alternative]) -> Claim:
    spans = tuple(((a.start, a.end), (b.start, b.end)) for a, b in _pairs(asked))
    inferred = tuple(scope.inferred.values())
    sides = [side for relation in relations for side in relation[1:]]
    shrunk = strain(sides, inferred, asked.uses) if inferred else None
    strained = shrunk and rf"{shrunk}; if that is meant, declare it with \in"
    strained = Alternative.ROW.value if Alternative.ROW in scope.hints.taken - taken else strained
    noted = scope.alternatives if scope.cost < FAR_FETCHED else scope.alternatives & {Alternative.JACOBIAN}
    others = tuple(other for other in Alternative if other in noted)
    return Claim(scope.context, relations, spans, inferred, strained, scope.unsure, scope.hints.taken, others)


def read_context(model: str = "linear", given: Sequence[str] = ()) -> Context:
    return read(None, model, given).context


def read_sides(claim: str, model: str = "linear", given: Sequence[str] = ()) -> list[tuple[Node, Node]]:
    """The syntax of the two sides of each relation, whether or not their shapes fit."""
    return _pairs(question(claim, model, given))


def _pairs(asked: Question) -> list[tuple[Node, Node]]:
    return [pair for chain in (asked.subject.chains if asked.subject else ()) for pair in pairwise(chain.sides)]


def question(text: str | None, model: str, given: Sequence[str]) -> Question:
    if len(given) > MAX_GIVENS:
        raise ReadError(f"there may be at most {MAX_GIVENS} givens")
    modelled = parsed_givens(find_model(model).givens)
    own = parsed_givens(tuple(given), modelled)
    subject = None if text is None else parsed(text, grammar_after(modelled + own))
    return Question(modelled, in_order(after_its_letters(own, modelled), subject), subject)


def read(text: str | None, model: str, given: Sequence[str]) -> Scope:
    return _read(question(text, model, given))


def _read(asked: Question, taken: frozenset[Alternative] = frozenset()) -> Scope:
    """What cannot be read with the first meanings is read with a second, if one fits."""
    try:
        return _with_spreads(_shaped(asked, Hints(taken=taken)))
    except ReadError as error:
        for other in filter(error.alternatives.__contains__, () if taken else Alternative):
            with suppress(ReadError):
                return _with_spreads(_shaped(asked, Hints(taken=frozenset({other}))))
        raise


def _beyond_doubt(scope: Scope, text: str) -> Scope:
    if why := doubt(scope):
        raise ReadError(why, text, 0, len(text), Cause.UNDEFINED)
    return scope


def _with_spreads(scope: Scope) -> Scope:
    """A σ or σₓ of which no given says anything is positive, as it is in the models; and the V of σ²V is ⪰ 0."""
    spreads = [t for label, t in scope.inferred.items() if _SPREAD.fullmatch(label) and t.op == "sym" and t.is_scalar]
    scaled = [law.args[1] for _, law in scope.laws if law.op in ("normal", "moments") and law.args[1].op == "mul"]
    pairs = [t.args for t in scaled if len(t.args) == 2 and t.args[1].op == "sym" and not t.args[1].is_scalar]
    stated = set(subterms(*(side for h in scope.hypotheses for side in h[1:]))) if spreads or pairs else set()
    signs = tuple(Relation(">", t, build.num(0)) for t in spreads if t not in stated)
    positive = {h.left for h in scope.hypotheses + signs if h.op == ">" and h.right is build.num(0)}
    matrices = {v: None for c, v in pairs if (c.args[0] if c.op == "power" else c) in positive and v not in stated}
    signs += tuple(Relation("succeq", v, build.zero(*v.shape)) for v in matrices)
    return replace(scope, hypotheses=scope.hypotheses + signs) if signs else scope


def _shaped(asked: Question, hints: Hints) -> Scope:
    load_fragments()
    uses = asked.uses

    def attempt(binding: Binding) -> Scope:
        scope = model = _model(asked.model, hints)
        owned: dict[int, list[tuple[str, Dim]]] = {}
        for item in binding.items():
            owned.setdefault(owner(item[0]), []).append(item)

        def run(read: Callable[..., None], source: Parsed, *what: Any) -> Scope:
            here = frozenset((label, uses[label]) for label in source.uses)
            return _raised(_step(read, scope, frozenset(owned.get(scope.number + 1, ())), here, source, *what))

        for statement in asked.given:
            scope = run(_given, statement, True)
        if asked.given and any(t.random for t in scope.symbols):
            scope = run(_settle, asked.given[-1])
        if subject := asked.subject:
            for k, chain in enumerate(subject.chains):
                for j in range(len(chain.sides)):
                    scope = run(_side, subject, k, j)
        if asked.given and (name := outdated_name(model, scope, uses)):
            why = f"`{name.data}` belongs to a law that a given replaced; define it too"
            if name.op == "name" and scope.relations and not any(map(speaks_of_chance, scope.relations)):
                # It would only restate the old formula.
                raise ReadError(why, cause=Cause.CONFLICT)
            return replace(scope, unsure=why)
        return scope

    for _ in range(MAX_GIVENS):
        try:
            return solve(attempt)
        except Restart as restart:
            hints, before = restart.hints._replace(taken=hints.taken), hints  # a model is read without those
            if hints == before:
                break
        except Options as stop:
            raise stop.error or ReadError("no shapes fit") from None
    raise ReadError("the givens cannot be put in order: declare each symbol before it is used")


def _start(hints: Hints) -> Scope:
    scope = Scope(hints, sizes=dict(sorted(hints.sizes)))
    loose = [dim for dim in scope.sizes.values() if not dim.at_least(ONE)]
    scope.hypotheses = tuple(Relation(">=", build.size(dim), build.num(1)) for dim in loose)
    return scope


@lru_cache(maxsize=64)
def _model(givens: tuple[Parsed, ...], hints: Hints) -> Scope:
    """The shapes of a model are settled by the model alone, a given at a time."""
    if hints.taken:  # a model is written in the first meanings
        return replace(_model(givens, hints._replace(taken=frozenset())), hints=hints)
    scope = _start(hints)
    for given in givens:
        scope = solve(partial(_modelled, scope, given))
    settle(scope := scope.following())
    scope.inferred, scope.cost, scope.modelled = {}, 0, frozenset(scope.table)
    scope.alternatives, scope.defaults = frozenset(), frozenset(scope.hypotheses)
    return scope


def _modelled(scope: Scope, given: Parsed, binding: Binding) -> Scope:
    return _raised(_step(_given, scope, frozenset(binding.items()), frozenset(), given, False))


def _raised(outcome: Scope | Exception) -> Scope:
    if isinstance(outcome, Exception):
        raise outcome.with_traceback(None)
    return outcome


@lru_cache(maxsize=4096)
def _step(
    read: Callable[..., None],
    before: Scope,
    binding: frozenset[tuple[str, Dim]],
    uses: frozenset[tuple[str, Use]],
    source: Parsed,
    *what: Any,
) -> Scope | Options | Restart:
    """Read one given, or one side of a claim. Each outcome is remembered, so another attempt repeats little."""
    scope = before.following()
    scope.uses, scope.grammar, text = dict(uses), source.grammar, source.text
    try:
        read(scope, dict(binding), source, *what)
    except Restart as restart:
        return restart
    except (Options, ReadError) as failure:
        stop = failure if isinstance(failure, Options) else Options([], scope.cost, failure)
        if isinstance(stop.error, Misfit) and read is _side and not scope.unsure:
            stop.error.context, stop.error.inferred = scope.context, tuple(scope.inferred.values())
        elif stop.error:
            stop.error = ReadError(
                stop.error.message, text, stop.error.start, stop.error.end, stop.error.cause, stop.error.subject
            )
        if stop.error:
            stop.error.text, stop.error.alternatives = text, scope.alternatives
        stop.reached = inf if read is _side else scope.number
        return stop.with_traceback(None)
    return scope


def _settle(scope: Scope, binding: Binding, last: Parsed) -> None:
    settle(scope)


def _given(scope: Scope, binding: Binding, given: Parsed, own: bool) -> None:
    for chain in given.chains:
        Givens(scope, binding).state(chain, own)


def _side(scope: Scope, binding: Binding, subject: Parsed, k: int, j: int) -> None:
    chain, text, meaning = subject.chains[k], subject.text, Meaning(scope, binding)
    side: Node = chain.sides[j]
    if len(chain.sides) == len(chain.operators) or chain.qualifiers:
        raise ReadError("a declaration belongs in a given", text, side.start, side.end)
    if k and side.kind == "symbol" and j == 0 and chain.operators[0] in ("!=", "<", "<=", ">", ">="):
        raise ReadError("if this is a condition, make it a given", text, side.start, chain.sides[-1].end)
    meaning.above = [op for op in chain.operators if op not in PLAIN]
    if j == 0 or scope.last is None:
        meaning.set_conditions(chain)
        scope.last = meaning.term(side)
        return
    if chain.marks and chain.operators[j - 1] not in (*PLAIN, "~", "perp", ":=", "in", "iid", *RELATIONS):
        raise ReadError("this relation is not read", text, chain.marks[j - 1].start, chain.marks[j - 1].end)
    relation, term = meaning.relate(
        chain.operators[j - 1], scope.last, side, side._replace(start=chain.sides[j - 1].start)
    )
    scope.relations += (meaning.restricted(relation),)
    if side.kind != "law":
        scope.last = term
