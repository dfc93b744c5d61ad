"""One attempt at a proof: a scratch copy of the kernel's state, and the search's own notes on it."""

from __future__ import annotations

from collections.abc import Callable
from copy import copy
from typing import Any

from derivations.kernel.algebra import Atom, Poly, RuleError, of
from derivations.kernel.state import State
from derivations.search.completion import Completion
from derivations.terms import Term


class ProofAttempt:
    def __init__(self, state: State, by_blocks: bool, last_pivot_first: bool) -> None:
        self.state = state
        self.by_blocks, self.last_pivot_first = by_blocks, last_pivot_first
        self.equations = Completion(self)
        self.visited: set[Term] = set()
        self.given: list[tuple[str, Poly]] = []  # hypotheses and side conditions, each "p op 0"
        self.evident: set[Term] = set()  # terms whose side condition followed from what came before
        self.inverses: dict[Poly, Poly] = {}
        self.letters: dict[Atom, Poly] = {}  # inverses that stay letters, with what they invert
        self.roots: dict[Poly, Poly] = {}
        self.exponents: list[Poly] = []
        self.done: set[Any] = set()  # work that needs doing only once
        self.failed: dict[Any, int] = {}  # signs that were not found, and at what depth
        self.pool: dict[Poly, None] = {}  # matrices ⪰ 0 that inequalities are built from

    def reduce(self, p: Poly) -> Poly:
        return self.state.rewriter.reduce(p)

    def vanishes(self, p: Poly) -> bool:
        return self.state.rewriter.vanishes(p)

    def is_live(self, a: Atom) -> bool:
        """Whether the atom has not been eliminated."""
        return of(a).terms.keys().isdisjoint(self.state.rewriter.rules)

    def lower(self, term: Term) -> Poly:
        return self.state.value(term)

    def attempt(self, rule: Callable[..., Any], *args: Any) -> Any:
        """Apply a rule of the kernel. Return what it returns (True for nothing), or None if it does not apply."""
        try:
            outcome = rule(self.state, *args)
        except RuleError:
            return None
        return True if outcome is None else outcome

    def applies(self, rule: Callable[..., Any], *args: Any) -> bool:
        return self.attempt(rule, *args) is not None

    def first_time(self, *key: Any) -> bool:
        known = key in self.done
        self.done.add(key)
        return not known

    def assume(self, op: str, p: Poly) -> None:
        """Take note of a fact that the kernel has just learnt."""
        self.given.append((op, p))
        self.failed.clear()
        if op != "!=":
            self.equations.add(p if op == "=" else p - p.T)

    def give(self, p: Poly | None) -> None:
        """Take note that p ⪰ 0, if the kernel has just learnt that."""
        if p is not None and (op := ">" if self.state.sign(p) else ">=", p) not in self.given:
            self.assume(op, p)

    def notes(self) -> dict[str, Any]:
        """A copy of the notes, to go back to when the kernel forgets a supposition."""
        saved = {name: copy(value) for name, value in vars(self).items() if name != "state"}
        saved["equations"].queue = list(self.equations.queue)
        return saved
