"""The steps of a proof as JSON, and their replay.

``objects`` lists polynomials and atoms, each made from earlier ones; a step names a rule and its arguments. Objects
are rebuilt by the shape-checked constructors, from the goal's own symbols and sizes, so a certificate brings no facts.
"""

from fractions import Fraction
from typing import Any

from derivations.kernel import rules
from derivations.kernel.algebra import (
    BINDING,
    FUNCTIONS,
    Atom,
    LimitError,
    Poly,
    RuleError,
    atom,
    function,
    identity,
    of,
    product,
    total,
    trace,
)
from derivations.kernel.goal import Goal
from derivations.kernel.indices import bind, is_generic
from derivations.kernel.state import RULES, State, need
from derivations.terms import ONE, Context, Dim, Relation
from derivations.terms.dims import ZERO

REPLAY_FUEL = 20_000_000
assert rules  # importing them fills RULES


def encode(state: State) -> dict[str, Any]:
    objects: list[Any] = []
    numbers: dict[Poly | Atom, int] = {}

    def entry(item: Poly | Atom) -> list[Any]:
        if isinstance(item, Poly):
            terms = [[str(c), [*map(number, m)], [*map(number, w)]] for (m, w), c in item.terms.items()]
            return ["polynomial", argument(item.shape), terms]
        if item.flipped:
            return ["transpose", number(item.T)]
        if item.kind in FUNCTIONS | BINDING | {"word", "trace"}:
            return [item.kind, *map(number, item.data)]
        return [item.kind, argument(item.shape), *map(argument, item.data)]

    def number(item: Poly | Atom) -> int:
        if item not in numbers:
            objects.append(entry(item))
            numbers[item] = len(objects) - 1
        return numbers[item]

    def argument(item: Any) -> Any:
        if isinstance(item, Poly):
            return {"object": number(item)}
        if isinstance(item, Dim):
            return {"size": {"": item.constant, **dict(item.parts)}}
        return [*map(argument, item)] if isinstance(item, tuple | list) else item

    steps = [{"rule": name, "arguments": argument(args)} for name, args in state.steps]
    return {"objects": objects, "steps": steps}


class _Decoder:
    def __init__(self, state: State) -> None:
        self.objects: list[Poly] = []
        terms = state.goal.terms
        self.dims = {dim for t in terms for dim in t.shape} | {t.data[1] for t in terms if t.op == "index"}
        self.stated: set[Atom] = set()  # letters that exist only because the goal writes them
        for t in terms:
            if t.op in ("entry", "row", "column"):
                sizes = t.args[0].shape[t.op == "column" :]
                self.stated |= {a for i, n in zip(t.args[1:], sizes, strict=False) if (a := state.unit(i, n).atom)}
            elif t.op == "index" and (a := state.unit(t, t.data[1]).atom):
                self.stated.add(a)

    def object(self, number: int) -> Poly:
        need(type(number) is int and 0 <= number < len(self.objects), "the number of an earlier object")
        return self.objects[number]

    def argument(self, item: Any) -> Any:
        if isinstance(item, dict) and "size" in item:
            need(all(type(k) is int for k in item["size"].values()), "a size in whole numbers")
            return Dim(item["size"][""], tuple(sorted((name, k) for name, k in item["size"].items() if name and k)))
        if isinstance(item, dict):
            return self.object(item["object"])
        need(type(item) in (list, int, str), "an object, a list, a whole number or a name")
        return tuple(map(self.argument, item)) if isinstance(item, list) else item

    def shape(self, item: Any) -> tuple[Dim, Dim]:
        rows, columns = self.argument(item)
        need(all(dim in self.dims or dim.at_least(ONE) for dim in (rows, columns)), "sizes that are at least 1")
        return rows, columns

    def add(self, kind: str, *data: Any) -> None:
        if kind == "polynomial":
            shape, terms = self.shape(data[0]), []
            for c, monomial, word in data[1]:
                matrix = product(map(self.object, word)) if word else identity(shape[0])
                terms.append(product([*map(self.object, monomial), matrix]) * Fraction(*map(int, c.split("/"))))
            made = total(terms, shape)
        elif kind == "transpose":
            made = self.object(*data).T
        elif kind in ("word", "trace"):
            made = trace(product(map(self.object, data)))
        elif kind in FUNCTIONS:
            made = function(kind, *map(self.object, data))
        elif kind in BINDING:
            body, index = map(self.object, data)
            need(index.atom and is_generic(index.atom), "a generic index to bind")
            assert index.atom is not None
            made = bind(kind, body, index.atom)
        else:
            made = of(self.letter(atom(kind, self.argument(list(data[1:])), self.shape(data[0]))))
        self.objects.append(made)

    def letter(self, a: Atom) -> Atom:
        """Let through the letters that mean something. Of a symbol that the goal lacks, nothing is known."""
        labelled = len(a.data) == 1 and type(a.data[0]) is str
        column = a.shape[1] == ONE != a.shape[0]
        if a.kind == "slice" and a not in self.stated:
            [start] = a.data
            fits = start.at_least(ZERO) and a.shape[0].at_least(start.plus(a.shape[1])) and a.shape[0] != a.shape[1]
        else:
            fits = a in self.stated or {
                "size": labelled and a.shape == (ONE, ONE),
                "pi": not a.data and a.shape == (ONE, ONE),
                "ones": not a.data and column,
                "positions": not a.data and column,
                "index": labelled and column,
                "counts": len(a.data) == 1
                and isinstance(a.data[0], Poly)
                and not any(v.kind != "groups" for v in a.leaves),
            }.get(a.kind, labelled and a.kind in ("sym", "random", "groups", "chosen"))
        need(fits, f"a well-formed letter, not {a.kind}")
        return a


def replay(context: Context, relation: Relation, proof: Any) -> None:
    """Apply the stored steps to the goal; raise RuleError unless they all apply and prove it."""
    place = "the goal"
    try:
        state = State(Goal(context, relation), REPLAY_FUEL)
        decoder = _Decoder(state)
        for k, entry in enumerate(proof["objects"]):
            place = f"object {k}"
            decoder.add(*entry)
        for k, step in enumerate(proof["steps"], 1):
            place = f"step {k}"
            need(step["rule"] in RULES and not state.proved, "a rule of the kernel, before the conclusion")
            place = f"step {k} ({step['rule']})"
            RULES[step["rule"]](state, *decoder.argument(step["arguments"]))
    except (RuleError, LimitError) as error:
        raise RuleError(f"{place}: {'past the limit on ' if isinstance(error, LimitError) else ''}{error}") from error
    except (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError) as error:
        raise RuleError(f"{place} is malformed") from error
    need(state.proved, "a last step that concludes the goal")
