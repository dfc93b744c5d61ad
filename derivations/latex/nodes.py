"""The syntax tree of a formula. `trees.key` has a line for each kind of node, and shows what its parts are."""

from typing import Any, NamedTuple


class Node(NamedTuple):
    kind: str
    args: tuple["Node", ...]
    start: int
    end: int
    data: Any = None
    font: str = ""  # of a symbol: bold, bb, cal, sf, frak, underline or operator


class Grammar(NamedTuple):
    """What the givens so far add to the language."""

    words: frozenset[str] = frozenset()  # declared names that are not a single letter, and E if it is declared
    functions: frozenset[str] = frozenset()  # names defined with arguments
    page: bool = False  # the formula is typeset on a page: what does not parse is opaque, and no error


def head_of(node: Node) -> str | None:
    """The symbol under any scripts."""
    while node.kind in ("sub", "transpose", "power"):
        node = node.args[0]
    return node.data[0] if node.kind == "symbol" else None
