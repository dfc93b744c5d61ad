"""Theorems. Trust ends here: `check` takes steps as plain data, and applies them to a state that nobody else sees."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, get_args, get_origin, get_type_hints
from weakref import WeakSet

from derivations.kernel import rules
from derivations.kernel.algebra import LimitError, RuleError
from derivations.kernel.certificate import Decoder
from derivations.kernel.conditions import conditions_of
from derivations.kernel.goal import Goal
from derivations.kernel.state import RULES, State, need
from derivations.terms import Context, Relation

FUEL = 20_000_000
assert rules  # importing them fills RULES


@dataclass(frozen=True, eq=False)
class KernelTheorem:
    """A relation that holds in a context for all sizes and values. It counts only if `check` made it."""

    context: Context
    relation: Relation
    conditions: tuple[Relation, ...]
    """What its inverses, roots and logarithms need, where the givens do not plainly provide it."""

    steps: str

    def to_json(self) -> dict[str, Any]:
        return json.loads(self.steps)


_made: WeakSet[KernelTheorem] = WeakSet()


def establishes(theorem: object, context: Context, relation: Relation) -> bool:
    """Whether this is a theorem that `check` made, of just this claim."""
    genuine = type(theorem) is KernelTheorem and theorem in _made
    return (
        genuine and isinstance(theorem, KernelTheorem) and theorem.context is context and theorem.relation == relation
    )


def check(context: Context, relation: Relation, proof: Any) -> KernelTheorem:
    """Apply the steps to the goal; raise RuleError unless they all apply and prove it."""
    place = "the goal"
    try:
        state = State(Goal(context, relation), FUEL)
        decoder = Decoder(state)
        for k, entry in enumerate(proof["objects"]):
            place = f"object {k}"
            decoder.add(*entry)
        for k, step in enumerate(proof["steps"], 1):
            place = f"step {k}"
            need(step["rule"] in RULES and not state.proved, "a rule of the kernel, before the conclusion")
            place = f"step {k} ({step['rule']})"
            arguments = decoder.argument(step["arguments"])
            need(_conform(arguments, signature(step["rule"])), "arguments of the kinds that the rule takes")
            RULES[step["rule"]](state, *arguments)
        steps = json.dumps({"objects": proof["objects"], "steps": proof["steps"]})
    except (RuleError, LimitError) as error:
        raise RuleError(f"{place}: {'past the limit on ' if isinstance(error, LimitError) else ''}{error}") from error
    except (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError) as error:
        raise RuleError(f"{place} is malformed") from error
    need(state.proved, "a last step that concludes the goal")
    theorem = KernelTheorem(context, relation, conditions_of(state), steps)
    _made.add(theorem)
    return theorem


@cache
def signature(name: str) -> tuple[Any, ...]:
    """The types of a rule's arguments, after the state."""
    return tuple(hint for key, hint in get_type_hints(RULES[name]).items() if key != "return")[1:]


def _conform(values: Sequence[Any], hints: Sequence[Any]) -> bool:
    def fits(value: Any, hint: Any) -> bool:
        if type(value) is not tuple or get_origin(hint) is None:
            return type(value) is hint
        inner = get_args(hint)
        return _conform(value, inner if get_origin(hint) is tuple and ... not in inner else inner[:1] * len(value))

    return len(values) == len(hints) and all(map(fits, values, hints))
