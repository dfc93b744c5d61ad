"""From a syntax tree to an expression. What is an index or a function is settled over the whole page."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache, partial, reduce
from itertools import pairwise
from typing import NamedTuple

from derivations.documents.context.expressions import (
    ONE,
    Expr,
    Name,
    bare,
    call,
    is_capital,
    letter_of,
    named,
    operation,
    over,
    reindexed,
)
from derivations.documents.context.habits import (
    FUNCTIONS,
    UNKNOWNS,
    bracket_of,
    has_increments,
    head_letter,
    is_applied,
    is_argument,
    is_next_round,
    is_potential,
    is_primed,
    primed_names,
    whole_names,
)
from derivations.documents.context.sums import is_symmetric, off_diagonal, reaching_sum
from derivations.latex import ReadError
from derivations.latex.nodes import Grammar, Node
from derivations.latex.statements import Chain, chains
from derivations.latex.tokens import Tokens, spell, split
from derivations.latex.trees import key, letters, tokens_of, walk, with_calls

PAGE = Grammar(page=True)
_INDICES = frozenset("ijklt")
_SPREADS = {r"\sigma^{2}": "var", r"\sigma": "sd", "s^{2}": r"\hat var", "s": "se"}
_PLAIN = frozenset({"add", "neg", "sqrt", "abs", "inv", "pinv", "transpose", "derivative"})
_SHOWING_PRIMES = ("add", "apply", "transpose", "group", "integral")
_SUBSCRIPT = re.compile(r"(?<=_\{)[^{}]*|(?<=_)\w")
_MARKS: tuple[str, ...] = ("T", r"\top", "H")


def _increment(e: Expr) -> Expr:
    if e.kind != "name":
        return e.with_args(_increment(e.args[0]), *e.args[1:]) if e.args else e
    return named(e.data._replace(stem=rf"\Delta {e.data.stem}"), e.bold)


def _inside(tokens: Tokens) -> Chain | None:
    """What stands under an operator."""
    try:
        found = chains(tokens, PAGE) if tokens else []
    except ReadError:
        return None
    return found[0] if len(found) == 1 else None


class Notation(NamedTuple):
    indices: frozenset[str] = _INDICES
    functions: frozenset[str] = FUNCTIONS
    marks: tuple[str, ...] = _MARKS  # the superscripts that transpose
    primed: frozenset[str] = frozenset()  # the symbols that a prime does not transpose, but tells from others
    has_rounds: bool = False
    has_increments: bool = False  # whether Δx is one symbol
    names: frozenset[str] = frozenset()  # what looks like a power or a product, as b⁰ and LS do, but is one name

    @staticmethod
    def of(sides: Iterable[Node]) -> Notation:
        """A letter is an index if a sum binds it, and a function if it has a list or a lone symbol in its brackets."""
        indices, functions = set(_INDICES), set(FUNCTIONS)
        marks, primed, has_rounds, sides = _MARKS, set[str](), False, list(sides)
        for node in (node for side in sides for node in walk(side)):
            primed.update(primed_names(node) if node.kind in _SHOWING_PRIMES else ())
            primed.update(_primed_variable(node.data[1]) if node.kind == "optimum" else ())
            has_rounds |= is_next_round(node)
            if node.kind == "big" and node.data[1] and node.data[1][0].text.isalpha():
                indices.add(node.data[1][0].text)
            elif node.kind == "power" and key(node.args[1]) == "t" and (head_letter(node.args[0]) or "").isupper():
                marks = (*_MARKS, "t")
            elif node.kind == "apply":
                functions.add(head_letter(node.args[0]) or "")
            elif node.kind == "product":
                functions.update(head_letter(a) or "" for a, b in pairwise(node.args) if is_applied(a, b))
        found = frozenset(indices), frozenset(functions), marks, frozenset(primed)
        return Notation(*found, has_rounds, has_increments(sides), whole_names(sides))

    def read(self, node: Node) -> Expr:
        return _read(self, node)

    def called(self, node: Node) -> Node:
        """A function's letter may be a factor too, as in p(1 - p), and then it also stands without brackets."""
        parts = list(walk(node))
        parts += [inner for part in parts if part.kind == "unclear" for other in part.args[1:] for inner in walk(other)]
        products = [part.args for part in parts if part.kind == "product"]
        pairs = [(a, bracket) for factors in products for a, b in pairwise(factors) if (bracket := bracket_of(b))]
        pairs = [(a.args[0] if a.kind in ("times", "over") else a, b) for a, b in pairs]
        sure = {(a.start, key(a)) for a, b in pairs if self._is_call(a, b)}
        return with_calls(node, lambda head: (head.start, key(head)) in sure) if sure else node

    def _is_call(self, head: Node, bracket: Node) -> bool:
        if head.kind == "power":  # as in g⁻¹(η) and σ²(x)
            label, lone = head_letter(head.args[0]), head_letter(bracket.args[0])
            is_inverse = key(head.args[1]) == "-1" and (label in FUNCTIONS or is_primed(head.args[0]))
            return is_inverse or bool(label and lone and lone != "I" and is_applied(head.args[0], bracket))
        if is_potential(head, bracket.args[0]):
            return True
        if head_letter(head) not in self.functions:
            return False
        is_variance = head.kind == "symbol" and head.data == ("V", False) and head.font != "bold"
        is_variance &= not any(part.kind == "symbol" and part.data[0] in "DIV" for part in walk(bracket))
        return is_variance or is_applied(head, bracket) or is_argument(head, bracket)

    def expr(self, node: Node) -> Expr:
        made = self._made(node)
        if made.written is None and made.kind not in ("name", "number"):
            made.written = partial(key, node)
        return made

    def _made(self, node: Node) -> Expr:
        kind, data = node.kind, node.data
        if kind in ("group", "sized"):
            return self.expr(node.args[0])
        if kind in ("symbol", "sub", "product", "power", "either", "big", "optimum", "at", "scripted"):
            return getattr(self, "_" + kind)(node)
        args = tuple(map(self.expr, node.args))
        if is_primed(node) and args[0].label in self.primed:
            return named(args[0].label + "'", args[0].bold)
        if kind == "add" and (reaching := reaching_sum(args)):
            return Expr("unclear", (reaching, Expr(kind, args)))
        if kind in _PLAIN or kind in ("ones", "density", "set", "norm"):
            return Expr(kind, args)
        if kind in ("options", "unclear") and (squared := next(filter(_is_squared_mean, args), None)):
            return squared
        if kind in ("options", "unclear") and args:  # a reading that keeps a function with its argument comes first
            return Expr("unclear", tuple(sorted(args, key=lambda e: -sum(part.kind == "apply" for part in e.parts))))
        if kind == "frac":
            return Expr("div", args)
        if kind == "call" and data[0] == "prob":
            return Expr("apply", (named("P"), *args), data[1])
        if kind == "call" and data == ("mean", 1) and "E" in self.functions and letter_of(args[0].label) in "wm":
            return Expr("apply", (named("E"), *args), 1)  # an error function, beside E_D(w)
        if kind == "call" and data[0] in (r"\hat var", r"\hat cov") and all(map(_is_data, args)):
            return Expr(kind, args, (data[0][5:], data[1]))  # a reading may take any moment for that of the sample
        if kind == "call":
            return Expr(kind, args, ("cov", 2) if data == ("var", 2) else (data[0].removeprefix("bare "), data[1]))
        if kind == "apply" and args[0] == named("V") and not args[0].bold and _may_vary(args[1 : 1 + data]):
            return Expr("call", args[1:], ("var", 1) if data == 1 else ("cov", 2))
        if kind == "infix":
            return call(data, *args)
        if kind == "apply" and is_potential(node.args[0], node.args[-1]) and len(args) == 2:
            name = args[0].data
            return named(name._replace(stem=f"{name.stem}^{{({args[1].data})}}"), args[0].bold)
        if kind == "apply" and args[0].kind == "transpose" and node.args[0].data != "'":  # as in φᵀ(x)
            return Expr("transpose", (self.expr(node._replace(args=(node.args[0].args[0], *node.args[1:]))),))
        if kind == "apply" and len(args) == 2 and (spread := _spread(key(node.args[0]), args[1], "(")):
            return spread
        if kind == "apply" and args[0].kind != "name":
            primed = Expr(kind, (named(_function_label(node.args[0])), *args[1:]), data)
            primed.written = lambda: f"{primed.label}({', '.join(map(repr, args[1:]))})"
            return primed
        if kind == "gradient" and (slope := _of_first_function(args[0], data)):
            return slope
        if kind == "gradient" and len(unknowns := _unknowns(args[0])) == 1:
            return Expr("derivative", (args[0], *unknowns * data))
        if kind in ("number", "matrix", "apply", "law", "accent", "relation"):
            return Expr(kind, args, data)
        if kind == "opaque":
            scripts = _SUBSCRIPT.findall(spell(tokens_of(node)))
            indices = tuple(sorted({i for script in scripts for i in re.findall(r"\b\w\b", script)} & self.indices))
            varying = [named(Name("", ("#",) * len(indices), indices))] * bool(indices)
            return Expr(kind, (*map(named, sorted(letters(node))), *varying), key(node))
        if kind == "integral":  # one variable at a time
            told = (kind, *map(spell, data))
            inner = reduce(lambda body, variable: Expr("opaque", (body, variable), told), args[1:-1], args[0])
            return Expr("opaque", (inner, *args[1:][-1:]), told)
        return Expr("opaque", args, _told(node))

    def _symbol(self, node: Node) -> Expr:
        return named(node.data[0], node.data[1] or node.font == "bold")

    def places(self, tokens: Tokens) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """A subscript with # for each index, and the indices. The letters of a word are none."""
        parts: list[str] = []
        for text in (token.text for token in tokens if token.text not in ("{", "}", ",")):
            if parts and text == "'":
                parts[-1] += text
            else:
                parts.append({".": "*", "#": r"\sharp"}.get(text, text))
        spelt = [part.rstrip("'") for part in parts if part[0].isalpha()]
        is_word = not self.indices.issuperset(spelt) and (len(spelt) > 2 or not {"i", "j"} & set(spelt))
        marks = [not is_word and part.rstrip("'") in self.indices for part in parts]
        marked = tuple("#" if mark else part for part, mark in zip(parts, marks, strict=True))
        return marked, tuple(part for part, mark in zip(parts, marks, strict=True) if mark)

    def _sub(self, node: Node) -> Expr:
        base, (subscript, indices) = self.expr(node.args[0]), self.places(node.data)
        is_constant = base.kind in ("number", "ones") or base == named("I")
        if base == named("I") and subscript == ("#", "#") and len(set(indices)) == 2:
            return Expr("entry", (base, named(Name("", subscript, indices))))
        if is_constant and subscript != ("*", "#"):
            is_twice = len(node.data) == 2 and node.data[0].text == node.data[1].text and node.data[0].text.isalpha()
            sizes = [_inside(size) for size in split(node.data[is_twice:], "*")]
            known = tuple(self.expr(size.sides[0]) for size in sizes if size and not size.operators)
            return Expr("sized", (base, *known)) if len(known) == len(sizes) else base
        if base.kind == "norm":
            return Expr("norm", base.args, spell(node.data))
        if node.args[0].kind == "group":
            return Expr("entry", (base, named(Name("", subscript, indices))))
        if base.kind == "name":
            stem, before, earlier = base.data
            return named(Name(stem, before + subscript, earlier + indices), base.bold)
        if base.kind == "transpose" and base.args[0].kind == "name":
            return Expr("transpose", (self._sub(node._replace(args=node.args[0].args)),))
        return Expr("entry", (base, named(Name("", subscript, indices))))

    def _either(self, node: Node) -> Expr:
        """A^{-1}_{jj} is an entry of the inverse, but x^T_i is the transpose of x_i."""
        entry, raised, base = node.args
        is_entry = self.places(entry.data)[0] == ("#", "#") and (base.kind == "group" or raised.kind == "inv")
        return self.expr(entry if is_entry else raised)

    def _product(self, node: Node) -> Expr:
        """In a/bc, the c may be above the line or below it."""
        if self.names and key(node) in self.names:
            return named(key(node).replace(" ", ""))
        kinds = [child.kind for child in node.args]
        children = [child.args[0] if child.kind in ("over", "times") else child for child in node.args]
        factors = list(map(self.expr, children))
        for k in reversed(range(1, len(factors))):
            spread = children[k].kind == "group" and _spread(key(children[k - 1]), factors[k], children[k].data)
            if spread and kinds[k] not in ("over", "times"):
                factors[k - 1 : k + 1], kinds[k - 1 : k + 1] = [spread], [kinds[k - 1]]
        for k in reversed(range(1, len(factors)) if self.has_increments else ()):
            if factors[k - 1] == named(r"\Delta") and kinds[k] not in ("over", "times"):
                factors[k - 1 : k + 1], kinds[k - 1 : k + 1] = [_increment(factors[k])], [kinds[k - 1]]
        if len(factors) == 1:
            return factors[0]
        if "over" not in kinds:
            dots = tuple(k for k, kind in enumerate(kinds) if kind == "times")
            return Expr("mul", tuple(factors), dots or None)

        def divided(reaching: bool) -> Expr:
            above: list[Expr] = []
            below: list[Expr] = []
            for kind, factor in zip([*kinds, "times"], [*factors, ONE], strict=True):
                if below and (kind in ("over", "times") or not reaching or factor.kind in ("big", "call")):
                    above, below = [Expr("div", (operation("mul", *above), operation("mul", *below)))], []
                (below if below or kind == "over" else above).append(factor)
            return operation("mul", *above[:-1])

        readings = tuple(dict.fromkeys((divided(False), divided(True))))
        return readings[0] if len(readings) == 1 else Expr("unclear", readings)

    def _power(self, node: Node) -> Expr:
        base, high = map(self.expr, node.args)
        if base == named("e") and not base.bold and high.kind != "number" and high != named("t"):
            return call("exp", high)
        is_label = key(node) in self.names or (self.has_rounds and repr(high) in ("t", "t + 1", "t - 1"))
        if base.kind == "name" and high.kind == "neg" and high.args[0] == named("i"):  # without observation i
            return named(Name(base.data.stem, (*base.data.subscript, "-", "#"), (*base.data.indices, "i")), base.bold)
        if base.kind == "name" and (is_label or (high == ONE and is_capital(base.label))):
            return named(base.data._replace(stem=f"{base.data.stem}^{{{high!r}}}"), base.bold)
        if high.label in self.marks or (high.label == "t" and base.bold):
            return Expr("transpose", (base,))
        return Expr("inv", (base,)) if high == Expr("neg", (ONE,)) else Expr("power", (base, high))

    def _big(self, node: Node) -> Expr:
        (op, lower), (body, *last) = node.data, map(self.expr, node.args)
        ends = split(lower, "=")
        if op == "sum" and (few := self._few(body, lower, last)):
            return few
        names = [spell(index) for index in split(ends[0], ",")]
        is_plain = all(name.rstrip("'") in self.indices or not name for name in names) and len(ends) <= 2
        first = _inside(ends[1]) if len(ends) == 2 else None
        if not is_plain or (len(ends) == 2 and not first):
            return Expr("opaque", (body, *last), (op, spell(lower)))
        for name in reversed(names):
            body = Expr("big", (body, self.expr(first.sides[0]) if first else ONE, *last), (op, name))
        return body

    def _few(self, body: Expr, lower: Tokens, last: list[Expr]) -> Expr | None:
        """A sum over j ≠ i is the whole less one term, and one over k = 0, 1 is its terms."""
        index, sign, *rest = [token.text for token in lower] + [""] * (len(lower) < 2) * 2
        is_pair = (
            sign in ("!=", "<", ">") and [index, *rest] == ["i", "j"] and "j" in body.indices and not body.has("big")
        )
        if is_pair and index in body.indices and (sign == "!=" or is_symmetric(body, index, rest[0])):
            return off_diagonal(body, index, rest[0], last, sign != "!=")
        if index not in body.indices or body.has("div", "inv", "call", "sqrt"):
            return None
        if sign == "!=" and len(rest) == 1 and rest[0] in "ijk" and index not in ("i", rest[0]):
            whole = Expr("big", (body, ONE, *last), ("sum", index))
            return Expr("add", (whole, Expr("neg", (reindexed(body, {index: rest[0]}),))))
        if sign == "=" and rest[1:] and {*rest[1::2]} == {","} and all(map(str.isdigit, rest[::2])) and not last:
            return Expr("add", tuple(reindexed(body, {index: value}) for value in rest[::2]))
        return None

    def _optimum(self, node: Node) -> Expr:
        op, lower = node.data
        under = [_inside(each) for each in split(lower, ",")]
        is_free = all(each and each.operators in ((), ("in",)) for each in under)
        variables = [self.expr(each.sides[0]) for each in under if each and is_free]
        return Expr("optimum", (self.expr(node.args[0]), *variables), op if is_free else f"{op} {spell(lower)}")

    def _at(self, node: Node) -> Expr:
        body, point = self.expr(node.args[0]), _inside(node.data)
        if point and point.operators == ("=",):
            return Expr("at", (body, *map(self.expr, point.sides)))
        return Expr("opaque", (body,), _told(node))

    def _scripted(self, node: Node) -> Expr:
        """What a moment averages over is plain from what is random."""
        inner = self.expr(node.args[0])
        if inner.data == ("mean", 1) and spell(node.data[0]) == "n" and inner.indices == ("i",):
            return over("average", "i", inner.args[0])  # the empirical mean
        is_plain = not node.data[1] and (inner.is_moment or spell(node.data[0]) == "e")
        return inner if is_plain else Expr("opaque", inner.args, (inner.data, *map(spell, node.data)))


@lru_cache(maxsize=4096)
def _read(notation: Notation, node: Node) -> Expr:
    return notation.expr(notation.called(node))


def _primed_variable(under: Tokens) -> list[str]:
    """The β of argmin over β'."""
    return [under[0].text] if len(under) > 1 and under[1].text == "'" else []


def _function_label(head: Node) -> str:
    """The prime of a function marks its derivative."""
    return _function_label(head.args[0]) + "'" if head.kind == "transpose" and head.data != "T" else key(head)


def _spread(head: str, e: Expr, bracket: str) -> Expr | None:
    """σ²{b₁} is the variance of an estimate, s²{b₁} its estimated variance, and s{b₁} its standard error."""
    is_estimate = e.label != bare(e.label) or e.label in ("b_0", "b_1", "b_{#}")
    is_meant = head in _SPREADS and e.kind == "name" and (is_estimate or bracket == r"\{")
    return Expr("call", (e,), (_SPREADS[head], 1), lambda: rf"{head}\{{{e!r}\}}") if is_meant else None


def _is_squared_mean(e: Expr) -> bool:
    """E(y - μ)² may be a mean square, but nobody brackets a lone symbol to square it."""
    return e.kind == "power" and e.args[0].is_moment and e.args[0].args[0].kind == "name"


def _is_data(e: Expr) -> bool:
    return e.kind == "name" and e.label in "xyzXYZ"


def _may_vary(arguments: tuple[Expr, ...]) -> bool:
    """V(y) is a variance, but V(μ) is a function of a parameter."""
    labels = {label for argument in arguments for label in argument.labels}
    is_random = any(letter_of(label) in (*"xyzuebXYZUWT", r"\varepsilon") or label != bare(label) for label in labels)
    return len(arguments) <= 2 and (is_random or any(label.endswith(("ols}", "OLS}", "ridge}")) for label in labels))


def _of_first_function(e: Expr, order: int) -> Expr | None:
    """∇f(x) is by its argument. In ∇f(x)ᵀd, the ∇ reaches no further."""
    if e.kind == "apply" and e.data == 1 and e.args[1].kind == "name":
        return Expr("derivative", (e, *[e.args[1]] * order))
    is_led = e.kind in ("transpose", "inv") or (e.kind == "mul" and not any(arg.kind == "apply" for arg in e.args[1:]))
    first = _of_first_function(e.args[0], order) if is_led else None
    return first and Expr(e.kind, (first, *e.args[1:]), e.data)


def _unknowns(e: Expr) -> list[Expr]:
    """The symbols by which a bare ∇ may be taken."""
    return list(dict.fromkeys(part for part in e.parts if part.kind == "name" and bare(part.label) in UNKNOWNS))


def _told(node: Node) -> tuple[str, str]:
    """What tells a node that has no meaning here from others with the same parts."""
    blank = Node("empty", (), 0, 0)
    return node.kind, key(node._replace(args=(blank,) * len(node.args)))
