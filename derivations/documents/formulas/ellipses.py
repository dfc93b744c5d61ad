"""Dotted sums, products, lists and matrices, written with an index where their pattern is plain.

The item before the dots is laid over the one after them. If they differ only in that one has a whole number
wherever the other has a limit, then the general item has an index in those places.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import NamedTuple

from derivations.latex.lexer import lex
from derivations.latex.nodes import Grammar, Node
from derivations.latex.syntax import Parser
from derivations.latex.tex import scan
from derivations.latex.tokens import Token, Tokens, is_digit, spell
from derivations.latex.trees import key, letters, tokens_of

_PARSER = Parser((), Grammar(page=True))


class _Run(NamedTuple):
    item: Node
    letter: str
    first: int
    last: Node

    def under(self, op: str, start: int, end: int) -> Node:
        low = tuple(Token(text, start, end) for text in (self.letter, "=", *str(self.first)))
        body = _around("group", self.item, "(") if op == "vector" else self.item
        return Node("big", (body, self.last), start, end, (op, low))


def _around(kind: str, node: Node, data: object = None) -> Node:
    return Node(kind, (node,), node.start, node.end, data)


def turned(node: Node) -> Node:
    if node.kind == "transpose":
        return node.args[0]
    return _around("transpose", _around("group", node, "(") if node.kind in ("big", "add", "product") else node, "T")


def _overlaid(a: Node, b: Node, index: str) -> _Run | None:
    places: dict[tuple[str, str], Node] = {}

    def subscript(old: Tokens, new: Tokens) -> Tokens:
        if len(old) == len(new) > 1:
            return tuple(token for pair in zip(old, new, strict=True) for token in subscript(pair[:1], pair[1:]))
        if spell(old) == spell(new):
            return new
        if min(len(old), len(new)) > 1 and old[0].text == new[0].text:
            return (new[0], *subscript(old[1:], new[1:]))
        if min(len(old), len(new)) > 1 and old[-1].text == new[-1].text:
            return (*subscript(old[:-1], new[:-1]), new[-1])
        limit = _PARSER.inner(new)
        places[spell(old), key(limit)] = limit
        return (new[0]._replace(text=index),)

    def general(old: Node, new: Node) -> Node:
        if old.kind == new.kind == "sub":
            return new._replace(args=(general(old.args[0], new.args[0]),), data=subscript(old.data, new.data))
        is_alike = spell(tokens_of(old)) == spell(tokens_of(new)) if tokens_of(old) else old.data == new.data
        if old.kind == new.kind and len(old.args) == len(new.args) and is_alike:
            return new._replace(args=tuple(map(general, old.args, new.args)))
        places[key(old), key(new)] = new.args[0] if new.kind == "group" else new
        return Node("symbol", (), new.start, new.end, (index, False))

    item = general(a, b)
    if len(places) != 1:
        return None
    (((first, _), last),) = places.items()
    is_run = is_digit(first) and len(first) < 4 and last.kind in ("symbol", "sub", "number", "add")
    return _Run(item, index, int(first), last) if is_run else None


def _collapsed(items: Sequence[Node], make: Callable[[_Run, int, int], Node], indices: str = "ijkl") -> list[Node]:
    """Put one node for each stretch of items with dots in it."""
    done, k = [item for k, item in enumerate(items) if not (k and item.kind == items[k - 1].kind == "dots")], 1
    while k < len(done) - 1:
        low, high = k - 1, k + 1
        taken = set().union(*map(letters, done[max(0, k - 2) : k + 3])) if done[k].kind == "dots" else set(indices)
        index = next((letter for letter in indices if letter not in taken), "")
        run = _overlaid(done[low], done[high], index) if index else None
        k += 1
        if not run:
            continue
        after = _overlaid(done[low], done[high + 1], index) if done[high + 1 :] else None
        if after and key(after.item) == key(run.item) and key(run.last) == f"{key(after.last)} - 1":
            run, high = after, high + 1
        while low and (before := _overlaid(done[low - 1], done[high], index)) and key(before.item) == key(run.item):
            if before.first != run.first - 1:
                return list(items)  # the step is not 1
            run, low = before, low - 1
        done[low : high + 1], k = [make(run, done[low].start, done[high].end)], low + 1
    return done


def _sum(node: Node) -> Node:
    def summed(run: _Run, start: int, end: int) -> Node:
        if run.item.kind == "neg":
            return _around("neg", run._replace(item=run.item.args[0]).under("sum", start, end))
        return run.under("sum", start, end)

    terms = _collapsed([term.args[0] if _is_dots(term) and term.args else term for term in node.args], summed)
    return node._replace(args=tuple(terms)) if terms[1:] else terms[0]


def _product(node: Node) -> Node:
    """An item may be several factors, as p(x₁) is."""
    factors = [factor.args[0] if factor.kind == "times" else factor for factor in node.args]
    k = next(k for k, factor in enumerate(factors) if _is_dots(factor))
    for width in range(1, min(k, len(factors) - k - 1, 4) + 1):
        starts = [*range(k % width, k, width), k + 1]
        blocks = [factors[j : j + width] for j in starts]
        items = [Node("product", tuple(b), b[0].start, b[-1].end) if width > 1 else b[0] for b in blocks]
        found = _collapsed([*items[:-1], factors[k], items[-1]], lambda run, *span: run.under("prod", *span))
        if not any(map(_is_dots, found)) and width == len(factors) - k - 1:
            args = (*factors[: k % width], *found)
            return node._replace(args=args) if args[1:] else args[0]
    return node


def _column(cells: Sequence[Node], indices: str = "ijkl") -> list[Node]:
    shown = {key(cell) for cell in cells if cell.kind not in ("dots", "empty")}
    if not shown:
        return [cells[0]._replace(kind="dots")]
    if shown in ({"1"}, {"0"}) and any(map(_is_dots, cells)):
        value = Fraction(shown.pop())
        return [Node("ones" if value else "number", (), cells[0].start, cells[-1].end, value)]
    return _collapsed(cells, lambda run, *span: run.under("vector", *span), indices)


def _row(cells: Sequence[Node], indices: str = "ijkl") -> list[Node]:
    def beside(run: _Run, start: int, end: int) -> Node:
        head = run.item.args[0] if run.item.kind == "sub" else run.item
        is_column = head.kind == "big" or head.font == "bold"
        return turned(run._replace(item=turned(run.item) if is_column else run.item).under("vector", start, end))

    if len(cells) == 3 and (run := _overlaid(cells[0], cells[2], "i")) and key(run.last) == str(run.first + 1):
        return [cells[0], cells[2]]  # the dots only part two blocks
    is_constant = len({key(cell) for cell in cells}) == 2 and cells[0].kind == "number"
    return [turned(cell) for cell in _column(cells)] if is_constant else _collapsed(cells, beside, indices)


def _block(node: Node, cells: list[Node], width: int) -> Node:
    return node._replace(args=tuple(cells), data=width) if cells[1:] else cells[0]


def _matrix(node: Node) -> Node:
    cells, width = node.args, node.data
    if len(cells) == width:
        row = _row(cells)
        return _block(node, row, len(row))
    off_diagonal = {key(cell) for k, cell in enumerate(cells) if k % (width + 1)}
    if len(cells) == width * width and off_diagonal <= {"0", "", r"\dots"}:
        diagonal = _column(cells[:: width + 1])
        return node if diagonal[1:] else Node("call", tuple(diagonal), node.start, node.end, ("diag", 1))
    columns = [_column(cells[k::width], "ikl") for k in range(width)]
    if width == 1:
        return _block(node, columns[0], 1)
    if any(column[1:] for column in columns):
        return node
    row = _row([column[0] for column in columns], "jkl")
    return _block(node, row, len(row))


def _arguments(node: Node) -> Node:
    """f(x₁, …, xₙ) is f(x)."""
    lead = int(node.kind == "apply")
    count = lead + (node.data if lead else node.data[1])
    listed, given = (_column(items) if items else [] for items in (node.args[lead:count], node.args[count:]))
    data = len(listed) if lead else (node.data[0], len(listed))
    return node._replace(args=(*node.args[:lead], *listed, *given), data=data)


def general_item(items: Sequence[Node]) -> tuple[Node, Node, Node] | None:
    """For x₁, …, xₙ, these are xᵢ, the index and its range."""
    runs: list[_Run] = []
    left = _collapsed(items, lambda run, *_: runs.append(run) or run.item)  # type: ignore[func-returns-value]
    if len(left) != 1 or not runs:
        return None
    (item, index, first, last), span = runs[0], (items[0].start, items[-1].end)
    ends = (Node("number", (), *span, Fraction(first)), last)
    return item._replace(start=span[0]), Node("symbol", (), *span, (index, False)), Node("range", ends, *span)


def _is_dots(node: Node) -> bool:
    return node.kind == "dots" or (node.kind in ("neg", "times") and node.args[0].kind == "dots")


def undotted(node: Node) -> Node:
    """Write out the dots among the parts of a node. If their pattern is not plain, the node is opaque."""
    rule = {"add": _sum, "product": _product, "matrix": _matrix, "call": _arguments, "apply": _arguments}.get(node.kind)
    if not rule or not any(map(_is_dots, node.args)):
        return node
    found = rule(node)
    if any(map(_is_dots, found.args)):
        tokens = tuple(t._replace(start=node.start, end=node.end) for t in lex(scan(key(node)), page=True))
        return Node("opaque", (), node.start, node.end, tokens)
    return found._replace(start=node.start, end=node.end)
