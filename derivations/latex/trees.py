"""Walking, rewriting and writing syntax trees."""

import re
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction

from derivations.latex import spellings as sp
from derivations.latex.brackets import STRAY
from derivations.latex.nodes import Node
from derivations.latex.tokens import Token

_SCRIPTED = ("sub", "transpose", "power", "inv", "pinv", "ginv")
_REACHING = ("big", "optimum", "limit", "gradient", "derivative", "integral", "at")
_LOOSE = ("add", "neg", "product", "infix", "relation", *_REACHING)
_SIGNED = (r"\pm ", r"\mp ")
_FORMS = {
    "neg": "-{}",
    "over": "/ {}",
    "times": r"\cdot {}",
    "frac": r"\frac{{{}}}{{{}}}",
    "sqrt": r"\sqrt{{{}}}",
    "abs": r"\lvert {} \rvert",
    "norm": r"\lVert {} \rVert",
    "ones": r"\mathbf{{1}}",
    "dots": r"\dots",
    "infinity": r"\infty",
    "empty": "",
    "range": r"\{{{}, \dots, {}\}}",
}
_CALLS = {"binom": r"\binom{{{}}}{{{}}}", "root": r"\sqrt[{1}]{{{0}}}", "pm": r"\pm {}", "mp": r"\mp {}"}
_CALLS |= {"floor": r"\lfloor {} \rfloor", "ceil": r"\lceil {} \rceil", "factorial": "{}!"}
_HEADS = {"mean": r"\mathbb{E}", "bare mean": r"\mathbb{E}", "indicator": r"\mathbf{1}", "max": r"\max", "min": r"\min"}


def walk(node: Node) -> Iterator[Node]:
    """Every node, from the top and from the left. Of several readings, only the first is entered."""
    stack = [node]
    while stack:
        node = stack.pop()
        yield node
        stack += node.args[:1] if node.kind in ("either", "options", "unclear") else node.args[::-1]


def rewritten(node: Node, rule: Callable[[Node], Node]) -> Node:
    """Apply a rule to every node, from the leaves up."""
    done: dict[int, Node] = {}  # readings share their parts

    def visit(old: Node) -> Node:
        if id(old) not in done:
            args = tuple(map(visit, old.args))
            is_same = all(a is b for a, b in zip(args, old.args, strict=True))
            done[id(old)] = rule(old if is_same else old._replace(args=args))
        return done[id(old)]

    return visit(node)


def tokens_of(node: Node) -> tuple[Token, ...]:
    """The tokens that a node keeps unparsed: a subscript, what stands under an operator, or opaque text."""
    if node.kind in ("sub", "at", "opaque"):
        return node.data
    if node.kind in ("big", "optimum", "limit"):
        return node.data[1]
    return (*node.data[0], *node.data[1]) if node.kind in ("scripted", "integral") else ()


def letters(node: Node) -> set[str]:
    """The letters and words in a tree, without their accents, and with those in subscripts and opaque text."""
    found: set[str] = set()
    for part in walk(node):
        if part.kind == "symbol":
            found.update(re.findall(r"\\?[A-Za-z][A-Za-z\d]*", part.data[0]))
        found.update(token.text for token in tokens_of(part) if token.text.isalpha() or token.text in sp.LETTERS)
    return found - sp.ACCENT_COMMANDS - sp.JOINS


def with_calls(node: Node, is_function: Callable[[Node], bool]) -> Node:
    """Read a head beside a round bracket as a function at a point, wherever `is_function` says so of the head."""

    def applied(head: Node, factor: Node) -> Node | None:
        if factor.kind in ("either", "options"):
            return applied(head, factor.args[factor.kind == "either" or factor.args[0].kind == "matrix"])
        if factor.kind in _SCRIPTED or (factor.kind == "call" and factor.data[0] == "factorial"):
            base = applied(head, factor.args[0])
            return base and factor._replace(args=(base, *factor.args[1:]), start=head.start)
        is_bracket = factor.kind == "group" and factor.data == "("
        return Node("apply", (head, *factor.args), head.start, factor.end, 1) if is_bracket else None

    def rule(product: Node) -> Node:
        if product.kind != "product":
            return product
        factors: list[Node] = []
        for factor in product.args:
            before = factors[-1] if factors else None
            head = before.args[0] if before and before.kind in ("over", "times") else before
            call = head and head.kind in ("symbol", "opaque", *_SCRIPTED) and applied(head, factor)
            if before and head and call and is_function(head):
                factors[-1] = call if head is before else before._replace(args=(call,), end=call.end)
            else:
                factors.append(factor)
        return factors[0] if len(factors) == 1 else product._replace(args=tuple(factors))

    return rewritten(node, rule)


def written(tokens: Sequence[Token]) -> str:
    """Tokens as LaTeX, in their one spelling."""
    texts: list[str] = []
    for token in tokens:
        text = token.text.removeprefix(STRAY)
        if text == "}" and texts[-2:-1] == ["{"] and not texts[-1].isdigit():
            del texts[-2]
        elif text == "*" and (len(tokens) == 1 or texts[-2:] == ["^", "{"]):
            texts.append(text)
        elif text in (r"\begin", r"\end"):
            texts.append(text + "{matrix}")
        else:
            texts.append(sp.WRITTEN.get(text) or _word(text))
    return re.sub(r"(?<=\d) (?=[\d.])|(?<=\.) | (?=[_^}',])|(?<=[_^{]) ", "", " ".join(texts))


def _word(text: str) -> str:
    return rf"\text{{{text}}}" if len(text) > 1 and text.isalnum() else text


def _number(value: Fraction) -> str:
    places = next((k for k in range(403) if (value * 10**k).denominator == 1), None)
    if places is None:
        return rf"\frac{{{value.numerator}}}{{{value.denominator}}}"
    digits = str(int(value * 10**places)).zfill(places + 1)
    return f"{digits[:-places]}.{digits[-places:]}" if places else digits


def _listed(parts: Sequence[str], count: int) -> str:
    return r" \mid ".join(filter(None, (", ".join(parts[:count]), ", ".join(parts[count:]))))


def _scripts(low: Sequence[Token], high: str = "") -> str:
    return f"_{{{written(low)}}}" * bool(low) + f"^{{{high}}}" * bool(high)


def key(node: Node) -> str:
    r"""Write a tree as LaTeX, in one way for all its spellings. Two trees with one key are the same formula.

    >>> from derivations.latex.statements import parse
    >>> key(parse(r"\mathbf{X}' \left[ y - \widehat{y_i} \right]")[0].sides[0])
    'X^{\\top} (y - \\hat y_{i})'
    """
    kind, data = node.kind, node.data
    if kind in ("either", "options", "unclear", "sized"):
        return key(node.args[kind == "either"])
    if kind == "opaque":
        return written(data)
    parts = list(map(key, node.args))
    first = parts[0] if parts else ""
    if kind in _FORMS:
        return _FORMS[kind].format(*parts)
    if kind in _SCRIPTED:
        base = node.args[0]
        is_taken = base.kind in _SCRIPTED and (base.kind != "sub" or kind == "sub")
        is_taken |= base.kind == "either" or (base.kind == "symbol" and "^" in base.data[0] and kind != "sub")
        first = f"({first})" if base.kind in _LOOSE else f"{{{first}}}" if is_taken else first
        marks = {"transpose": r"\top", "inv": "-1", "pinv": "+", "ginv": "-"}
        return first + (_scripts(data) if kind == "sub" else _scripts((), marks.get(kind, parts[-1])))
    match kind:
        case "number":
            return _number(data)
        case "symbol":
            return re.sub(r"(?<![\\A-Za-z])[A-Za-z][A-Za-z\d]+", lambda word: _word(word[0]), data[0])
        case "group":
            return f"{{{first}}}" if data == "{" else f"({first})"
        case "add":
            return first + "".join(
                f" - {p[1:]}" if p[:1] == "-" else f" {p}" if p[:4] in _SIGNED else f" + {p}" for p in parts[1:]
            )
        case "product":
            is_cut = [arg.kind in ("add", "neg", "infix", *_REACHING) for arg in node.args]
            is_cut[-1] &= node.args[-1].kind not in _REACHING
            return " ".join(f"({part})" if cut else part for part, cut in zip(parts, is_cut, strict=True))
        case "infix":
            return f" {sp.WRITTEN[data]} ".join(parts)
        case "relation":
            return first + "".join(
                f" {sp.WRITTEN.get(op, op)} {part}" for op, part in zip(data, parts[1:], strict=False)
            )
        case "matrix" | "cases":
            width, name = (data, "bmatrix") if kind == "matrix" else (2, kind)
            rows = r" \\ ".join(" & ".join(parts[k : k + width]) for k in range(0, len(parts), width))
            return rf"\begin{{{name}}} {rows} \end{{{name}}}"
        case "collection":
            return data[0][: len(data[0]) // 2] + _listed(parts, data[1]) + data[0][len(data[0]) // 2 :]
        case "set":
            name = {"real": r"\mathbb{R}", "size": r"\mathbb{N}"}.get(data, r"\operatorname{Groups}")
            return name + _scripts((), r" \times ".join(parts))
        case "accent":
            return f"{data}{{{first}}}"
        case "apply":
            head = first.replace(r"\text{", r"\operatorname{", first.startswith(r"\text{"))
            return f"{head}({_listed(parts[1:], data)})"
        case "call":
            return _call(data[0], parts, data[1])
        case "scripted":
            head, bracket, rest = re.split(r"([(\[])", first + "(", maxsplit=1)
            return head + _scripts(data[0], written(data[1])) + bracket + rest[:-1]
        case "law":
            return _law(data[0], parts[: data[1]], parts[data[1] :])
        case "density":
            return parts[1].replace("(", rf"({first} \mid ", 1)
        case "big" if data[0] == "vector":
            return first + _scripts(data[1], parts[1])
        case "big" | "optimum" | "limit":
            name = rf"\operatorname{{{data[0]}}}" if data[0].startswith(("arg", "plim")) else "\\" + data[0]
            return f"{name}{_scripts(data[1], ''.join(parts[1:]))} {first}"
        case "integral":
            return rf"\int{_scripts(data[0], written(data[1]))} {first}" + "".join(rf" \, d {v}" for v in parts[1:])
        case "gradient":
            return rf"\nabla{'^2' * (data == 2)} {first}"
        case "derivative":
            order, below = f"^{len(parts) - 1}" * (len(parts) > 2), " ".join(rf"\partial {v}" for v in parts[1:])
            return rf"\frac{{\partial{order} {first}}}{{{below}}}"
    return rf"{first} \big|{_scripts(data)}"  # a value at a point


def _call(name: str, parts: list[str], count: int) -> str:
    if name in _CALLS:
        return _CALLS[name].format(*parts)
    if name == "itself":
        return _listed(parts, count)
    accent, _, bare = name.rpartition(" ") if name[0] == "\\" else ("", "", name)
    head = _HEADS.get(bare) or rf"\operatorname{{{sp.WRITTEN_FUNCTIONS.get(bare, bare)}}}"
    head = f"{accent}{{{head}}}" if accent else head
    return (
        f"{head}[{_listed(parts, count)}]" if bare.endswith(("mean", "trace")) else f"{head}({_listed(parts, count)})"
    )


def _law(name: str, parameters: list[str], scale: list[str]) -> str:
    central = name.removeprefix("noncentral ")
    head = sp.WRITTEN_LAWS.get(central, name.lstrip("?")) + "^2" * (central == "chi2")
    head = "" if name == "moments" else rf"\operatorname{{{head}}}" if head[1:].isalpha() else head
    if central != name:
        head, parameters = f"{head}_{{{', '.join(parameters[:-1])}}}", parameters[-1:]
    return " ".join([*scale, f"{head}({', '.join(parameters)})"])
