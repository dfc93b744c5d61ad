"""The grammar above expressions: chains of relations, laws, declarations and definitions."""

from typing import NamedTuple

from derivations.latex import spellings as sp
from derivations.latex.errors import fault
from derivations.latex.nodes import Grammar, Node
from derivations.latex.syntax import Parser
from derivations.latex.tokens import Tokens, spell


class Chain(NamedTuple):
    """Sides, with an operator between each two."""

    sides: tuple[Node, ...]
    operators: tuple[str, ...]
    ranges: tuple[tuple[str, Node], ...] = ()  # each index and its limit, from ", i = 1, ..., n"


def chains(tokens: Tokens, grammar: Grammar) -> list[Chain]:
    """Parse statements joined by commas. In ``a, b > 0``, the a shares the rest of the statement after it."""
    parser = Parser(tokens, grammar)
    found: list[Chain] = []
    waiting: list[Node] = []
    while True:
        sides, operators = [_side(parser)], []
        while operator := parser.accept(*sp.STATEMENTS):
            operators.append(operator.text)
            if operator.text == "in":
                sides.append(_set(parser))
            elif operator.text in ("~", "iid") or (operator.text == "=" and sides[-1].kind == "law"):
                sides.append(_law(parser))
            elif operator.text != "is random":
                sides.append(_side(parser))
        if operators:
            found += [Chain((first, *sides[1:]), tuple(operators)) for first in (*waiting, sides[0])]
        waiting = [] if operators else [*waiting, sides[0]]
        if not parser.accept(",", ";"):
            break
        parser.accept(",")
    ranges = []
    while parser.accept("runs to"):
        ranges.append((parser.take().text, parser.primary()))
    found = [chain._replace(ranges=tuple(ranges)) for chain in found]
    if parser.next.text:
        raise parser.error()
    if waiting and (found or len(waiting) > 1):
        raise fault("this is not a relation", waiting[0].start, waiting[0].end)
    return found or [Chain((waiting[0],), ())]


def _side(parser: Parser) -> Node:
    body = parser.expression()
    if not parser.accept("|", r"\mid"):
        return body
    return parser.node("call", (body, parser.expression()), body, ("itself", 1))


def _set(parser: Parser) -> Node:
    """The reals, vectors or matrices of a size, the whole numbers from 1, or the indicators of groups."""
    first = parser.take()
    kind = {r"\mathbb{R}": "real", "R": "real", r"\mathbb{N}": "size", "Groups": "groups"}.get(first.text)
    if kind is None:
        raise fault(
            r"the sets that are read are \mathbb{R}, \mathbb{R}^n and \mathbb{R}^{n \times p}", first.start, first.end
        )
    sizes = dimensions(parser, parser.script()) if parser.accept("^") else ()
    return parser.node("set", sizes, first, kind)


def dimensions(parser: Parser, tokens: Tokens) -> tuple[Node, ...]:
    """One size, or two with a times sign or a comma between them."""
    cut = next((k for k, token in enumerate(tokens) if token.text in ("*", ",")), None)
    return tuple(map(parser.inner, [tokens] if cut is None else [tokens[:cut], tokens[cut + 1 :]]))


def _law(parser: Parser) -> Node:
    """A `law` node holds the law's parameters, then its scale if it has one, as σ² χ² has."""

    def at_law() -> bool:
        return parser.next.text in sp.LAWS and parser.tokens[parser.k + 1].text in ("(", "[", "_", "^")

    first = parser.next
    scale = () if at_law() else (parser.product(lambda: at_law() or parser.next.text == "*"),)
    if scale and scale[0].kind == "matrix" and len(scale[0].args) == 2 and not at_law():
        return parser.node("law", scale[0].args, first, ("moments", 2))
    parser.accept("*")
    if not at_law():
        raise fault(r"the laws that are read are N(m, S), \chi^2_d, t_d, F_{a,b} and (m, S)", first.start, first.end)
    name, scripts = sp.LAWS[parser.take().text], parser.scripts()
    if "_" in scripts and name not in ("normal", "bernoulli"):
        low = scripts["_"]
        wrapped = name == "fisher" and low[0].text == "(" and spell(low).count("(") == 1 and low[-1].text == ")"
        parameters = parser.listed(low[1:-1] if wrapped else low)
    else:
        parameters = parser.listed(parser.bracketed()) if parser.next.text in ("(", "[") else ()
    needed = 2 if name in ("normal", "fisher") else 1
    if len(parameters) != needed or spell(scripts.get("^", ())) != "2" * (name == "chi2") or parser.next.text == "(":
        message = "this law takes two parameters" if needed == 2 else "this law takes one parameter"
        raise fault(message + "; non-central laws are not read", first.start, parser.tokens[parser.k - 1].end)
    if name == "normal" and "_" in scripts:
        parameters = (parser.node("sized", (parameters[0], parser.inner(scripts["_"])), first), parameters[1])
    return parser.node("law", parameters + scale, first, (name, needed))
