"""What the way a letter is written says of its shape, and which readings go against that.

A capital is a matrix. A small letter is a column if it is bold, underlined, under an arrow, transposed, in a norm or
after a transposed small letter, and otherwise a scalar where it can be.
"""

import re
from collections.abc import Iterable, Iterator
from enum import Flag, auto

from derivations.latex import spellings as sp
from derivations.latex.nodes import Node
from derivations.latex.tokens import spell
from derivations.terms import ONE, Term, subterms

DATA = frozenset("UWXYZ")  # capitals that statistics also uses for vectors and scalars
_MATRICES = frozenset("ABCM")  # capitals that are seldom anything else, even in an exponent
_COEFFICIENTS = frozenset([*"abckmnwxyzABC", r"\alpha", r"\beta", r"\gamma", r"\lambda"])
_ORDERS, _LOEWNER = {"<", "<=", ">", ">="}, {"succ", "succeq", "prec", "preceq"}


class Use(Flag):
    NONE = 0
    WIDE = auto()  # it is no scalar
    LIKELY_COLUMN = auto()  # as x is in Ax, and u in uvᵀ
    DOTTED = auto()  # it stands beside a dot, ⊗ or ⊙, as a column may
    SCALAR = auto()  # it stands where only a scalar can
    COUNTED = auto()  # inside a trace or a determinant
    BARE = auto()  # somewhere it is used as a function is not
    APPLIED = auto()  # somewhere it is used as a coefficient is not
    SQUARED = auto()
    FREE = auto()  # it stands in a subscript, and no sum runs over it there
    SHIFTED = auto()  # it has a subscript such as t - 1


def letter_of(label: str) -> str:
    """The letter under the accents and scripts."""
    words = re.findall(r"\\?[A-Za-z]+", re.split("[_^]", label)[0])
    return next((word for word in words if word not in sp.ACCENT_COMMANDS), label)


def is_small(label: str) -> bool:
    return letter_of(label).lstrip("\\").islower()


def label_of(node: Node) -> str | None:
    """The label that a symbol with its scripts would have if it were declared."""
    if node.kind == "symbol":
        return node.data[0]
    if node.kind == "either":
        return label_of(node.args[1])
    if node.kind == "sub" and node.args[0].kind == "symbol":
        text = spell(node.data)
        return node.args[0].data[0] + "_" + (text if len(text) == 1 or text in sp.LETTERS else f"{{{text}}}")
    if node.kind == "power" and node.args[1].kind == "number" and node.args[1].data == 2:
        label = label_of(node.args[0])
        return label + "^2" if label and "^" not in label else None
    return None


def _name(node: Node) -> str:
    return (label_of(node) or "") if node.kind in ("symbol", "sub") else ""


def is_marked(node: Node) -> bool:
    """Whether this letter is written as vectors and matrices are."""
    node = node.args[0] if node.kind == "sub" else node
    return node.kind == "symbol" and (node.data[1] or node.font == "underline" or node.data[0].startswith(r"\vec"))


def ends(node: Node) -> Iterator[Node]:
    """What must be a column if this is one: its terms, or the last factor of each."""
    if node.kind in ("group", "add", "neg", "times"):
        yield from (end for arg in node.args for end in ends(arg))
    else:
        yield from ends(node.args[-1]) if node.kind == "product" else [node]


def _dotted(*operands: Node) -> Iterator[tuple[str, Use]]:
    labels = [_name(end) for operand in operands for end in ends(operand)]
    yield from ((label, Use.DOTTED) for label in labels if all(labels))


def _operands(node: Node) -> Iterator[str]:
    """The letters that must be wide if this is."""
    if node.kind in ("group", "neg", "add"):
        yield from (label for arg in node.args for label in _operands(arg))
    elif node.kind == "big":
        yield from _operands(node.args[0])
    elif node.kind == "product":
        rest = [arg for arg in node.args if arg.kind != "number" and not (_name(arg) and is_small(_name(arg)))]
        yield from (label for arg in rest * (len(rest) == 1) for label in _operands(arg) if not is_small(label))
    elif label := _name(node):
        yield label


def _inside(node: Node) -> Iterator[str]:
    yield from [label] if (label := _name(node)) else (label for arg in node.args for label in _inside(arg))


def _is_transposed_small(node: Node) -> bool:
    node = node.args[1] if node.kind == "either" else node
    return node.kind == "transpose" and bool(_name(node.args[0])) and is_small(_name(node.args[0]))


def _side_by_side(factors: tuple[Node, ...]) -> Iterator[tuple[str, Use]]:
    for k, node in enumerate(factors):
        yield from _dotted(factors[k - 1], node) if node.kind == "times" and not node.data else ()
        if not (label := _name(node)):
            yield from _uses(node)
            continue
        before, after = factors[k - 1] if k else None, factors[k + 1] if k + 1 < len(factors) else None
        bracket = after is not None and after.kind == "group" and after.data == "("
        if after and bracket and label.startswith((r"\lambda_", r"\sigma_")):  # an eigenvalue or a singular value
            yield from ((inner, Use.WIDE) for inner in _operands(after) if not is_small(inner))
        if after and bracket:
            coefficient = label in _COEFFICIENTS or (
                node.kind == "sub" and len(node.data) == 1 == len(node.data[0].text)
            )
            yield label, Use.NONE if after.args[0].kind in ("add", "neg") and coefficient else Use.APPLIED
        elif not (after and after.kind == "power" and after.args[0].kind == "group"):
            yield label, Use.BARE
        yield from ((label, use & ~Use.BARE) for _, use in _uses(node))
        if before and _is_transposed_small(before) and not (after and _name(after) and is_small(_name(after))):
            yield label, Use.WIDE
        outer = after is factors[-1] and _is_transposed_small(factors[-1]) and label[0] not in "ck\\"
        if outer or (before and not after and any(not is_small(other) for other in _inside(before))):
            yield label, Use.LIKELY_COLUMN


def _uses(node: Node) -> Iterator[tuple[str, Use]]:
    if label := _name(node):
        yield label, Use.BARE | (Use.WIDE if is_marked(node) else Use.NONE)
        return
    if node.kind == "product":
        yield from _side_by_side(node.args)
        return
    counted = node.kind == "call" and node.data[0] in ("trace", "det", "rank")
    if counted or node.kind in ("transpose", "norm", "pinv"):
        wide = [label for label in _operands(node.args[0]) if not (is_small(label) and node.kind in ("call", "pinv"))]
        yield from ((label, Use.WIDE) for label in wide)
        yield from ((label, Use.COUNTED) for label in _inside(node) if counted)
    if node.kind == "infix" or (node.kind == "call" and node.data in (("vec", 1), ("diag", 1))):
        whole = (label for arg in node.args if arg.kind != "sub" for label in _operands(arg))
        yield from ((label, Use.WIDE) for label in whole if node.kind == "call" or not is_small(label))
    if node.kind == "infix":  # one of its operands may be a scalar, but not both
        are_small = all(_name(arg) and is_small(_name(arg)) for arg in node.args)
        yield from ((label, Use.WIDE if are_small else use) for label, use in _dotted(*node.args))
    if node.kind == "power" and label_of(node):
        yield _name(node.args[0]), Use.SQUARED
    if node.kind in ("frac", "over", "power") or (node.kind == "call" and node.data[0] in ("log", "exp")):
        place = node.args[-1]
        yield from (
            (label, Use.SCALAR) for arg in (place, *place.args * (place.kind == "product")) for label in _operands(arg)
        )
    for arg in node.args[1:2] if node.kind == "either" else node.args:
        yield from _uses(arg)


def _subscripts(node: Node, bound: frozenset[str]) -> Iterator[tuple[str, Use]]:
    if node.kind == "big":
        texts = [token.text for token in node.data[1]]
        bound |= set(texts[: texts.index("=")] if "=" in texts else texts or "ijt")
    elif node.kind == "sub" and node.args[0].kind not in ("ones", "number", "norm") and label_of(node.args[0]) != "I":
        texts = [token.text for token in node.data]
        yield from ((text, Use.FREE) for text in set(texts) - bound if len(text) == 1 and text.islower())
        yield from [(_name(node), Use.SHIFTED)] * ("-" in texts[1:] or "+" in texts[1:])
    for arg in node.args:
        yield from _subscripts(arg, bound)


def usage(statements: Iterable[tuple[tuple[Node, ...], tuple[str, ...]]]) -> dict[str, Use]:
    """How each label is used in these sides and operators. `x_` stands for x with any subscript."""
    found: dict[str, Use] = {}
    for sides, operators in statements:
        uses = [use for side in sides for use in (*_uses(side), *_subscripts(side, frozenset()))]
        for signs, use in ((_ORDERS, Use.SCALAR), (_LOEWNER, Use.WIDE)):
            uses += [(_name(side), use) for side in sides if _name(side) and signs & set(operators)]
        for label, use in uses:
            for key in {label, re.sub("_.*", "_", label)}:
                found[key] = found.get(key, Use.NONE) | use
    return found


def is_function(use: Use) -> bool:
    return Use.APPLIED in use and Use.BARE not in use


def _is_flattened(t: Term, use: Use) -> bool:
    """Whether a capital that came out as a row or a column is seldom meant as one."""
    if t.shape[0] == ONE:
        return Use.COUNTED in use or letter_of(t.data) in DATA
    design = t.data == "X" and Use.WIDE in use and not t.random
    return design or (Use.COUNTED in use and letter_of(t.data) not in DATA)


def strain(sides: Iterable[Term], inferred: Iterable[Term], uses: dict[str, Use]) -> str | None:
    """Why a proof under these shapes may be a proof of less than was meant."""
    capitals, symbols = set(), list(inferred)
    for t in symbols:
        use = uses.get(t.data, Use.NONE)
        if is_small(t.data):
            if t.shape[0] == ONE != t.shape[1]:
                return f"`{t.data}` is a row"
            if t.shape[0] == t.shape[1] != ONE and t.data + "_" not in uses:
                return f"`{t.data}` is a matrix"
        elif t.shape.count(ONE) == 1 and _is_flattened(t, use):
            return f"`{t.data}` is a vector"
        elif not t.random and Use.SCALAR not in use | uses.get(t.data + "_", Use.NONE):
            if t.is_scalar and Use.COUNTED in use:
                return f"`{t.data}` is a scalar"
            capitals.add(t)
    exponents = subterms(*(t.args[0] for t in subterms(*sides) if t.op == "exp"))
    if len(raised := [t for t in exponents if t in symbols and t.data in _MATRICES]) > 1:
        return f"`{raised[0].data}` is a scalar"
    for product in (t for t in subterms(*sides) if t.op == "mul") if capitals else ():
        bare = [
            t.args[0] if t.op in ("entry", "inv", "power") and t.args[0].shape[1] == ONE else t for t in product.args
        ]
        shrunk = {factor: t for factor, t in zip(product.args, bare, strict=True) if t in capitals and factor.is_scalar}
        commuted = [t for t in shrunk.values() if letter_of(t.data) not in DATA]
        scaling = [t for t in shrunk.values() if t.is_scalar and not all(f.is_scalar for f in product.args)]
        on_column = any(f in symbols and Use.LIKELY_COLUMN in uses.get(f.data, Use.NONE) for f in product.args)
        if guilty := scaling or commuted * (len(commuted) > 1 or on_column):
            return f"`{guilty[0].data}{'' if guilty[0].is_scalar else '_i'}` is a scalar"
    return None
