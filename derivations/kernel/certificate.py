"""The steps of a proof as JSON.

``objects`` lists polynomials and atoms, each made from earlier ones; a step names a rule and its arguments. Objects
are rebuilt by the shape-checked constructors, from the goal's own symbols and sizes, so a certificate brings no facts.
"""

from fractions import Fraction
from typing import Any

from derivations.kernel.algebra import (
    BINDING,
    FUNCTIONS,
    Atom,
    Poly,
    atom,
    function,
    identity,
    of,
    product,
    total,
    trace,
)
from derivations.kernel.indices import bind, is_generic
from derivations.kernel.state import State, need
from derivations.kernel.tables import letter
from derivations.terms import ONE, Dim, Term
from derivations.terms.dims import ZERO


def encode(state: State) -> dict[str, Any]:
    objects: list[Any] = []
    numbers: dict[Poly | Atom, int] = {}

    def entry(item: Poly | Atom) -> list[Any]:
        if isinstance(item, Poly):
            terms = [[str(c), [*map(number, m)], [*map(number, w)]] for (m, w), c in item.terms.items()]
            return ["polynomial", argument(item.shape), terms]
        if item.flipped:
            return ["transpose", number(item.T)]
        if item.kind in FUNCTIONS or item.kind in BINDING or item.kind in ("word", "trace"):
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


def _unit(state: State, position: Term, n: Dim) -> Atom | None:
    return state.unit(position, n).atom if position.op in ("index", "num", "size") else None


class Decoder:
    def __init__(self, state: State) -> None:
        self.objects: list[Poly] = []
        terms = state.goal.terms
        self.dims = {dim for t in terms for dim in t.shape} | {t.data[1] for t in terms if t.op == "index"}
        self.stated: set[Atom] = set()  # letters that exist only because the goal writes them
        for t in terms:
            if t.op in ("entry", "row", "column"):
                sizes = t.args[0].shape[t.op == "column" :]
                self.stated |= {a for i, n in zip(t.args[1:], sizes, strict=False) if (a := _unit(state, i, n))}
            elif t.op == "index" and (a := _unit(state, t, t.data[1])):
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
            need(
                not any(v.kind == "member" and index.atom in v.leaves for v in body.leaves),
                "no member of a bound group",
            )
            made = bind(kind, body, index.atom)
        else:
            made = of(self.letter(atom(kind, self.argument(list(data[1:])), self.shape(data[0]))))
        self.objects.append(made)

    def letter(self, a: Atom) -> Atom:
        """Let through the letters that mean something. Of a symbol that the goal lacks, nothing is known."""
        labelled = len(a.data) == 1 and type(a.data[0]) is str
        column = a.shape[1] == ONE != a.shape[0]
        if a.kind in letter:
            fits = a in self.stated or letter.ask(a.kind, a)
        elif a.kind == "slice" and a not in self.stated:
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
            fits = fits and not (a.kind == "random" and a.data[0].startswith("#"))  # those are the rules' own
        need(fits, f"a well-formed letter, not {a.kind}")
        return a
