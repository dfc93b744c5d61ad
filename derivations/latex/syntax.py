"""From tokens to a tree. The grammar knows which names take arguments, and nothing of shapes or meanings."""

import re
from collections.abc import Callable
from fractions import Fraction
from typing import TypeVar

from derivations.latex import spellings as sp
from derivations.latex.errors import Cause, ReadError, fault
from derivations.latex.nodes import Node, head_of
from derivations.latex.operators import ENDINGS, OPENERS, OperatorGrammar
from derivations.latex.tokens import MAX_NESTING, PROSE, Gap, Token, Tokens, is_digit, outermost, spell, split
from derivations.latex.trees import walk

T = TypeVar("T")
_MAX_DIGITS, _MAX_SCRIPTS = 400, 5
_TRANSPOSES = ("T", r"\top", "'")
_INVERSE_TRANSPOSES = ("T^-1", r"\top^-1", "'^-1", "'-1", r"\top-1")
_POSTFIX = frozenset({"'", "^", "_", "!"})
_LISTS = frozenset({",", ";", r"\mid"}) | sp.STATEMENTS
_SETS = {r"\mathbb{R}": "real", "R": "real", r"\mathbb{N}": "size", "Groups": "groups"}
_FENCES = {r"\lvert": "abs", r"\lVert": "norm"}
_NO_OPERAND = ENDINGS | {r"\top", r"\dagger", r"\not", r"\%"}
_DATA = re.compile(r"(_i)?(\(?[xyeXY]_i(?!\^T|'|\^\\top))")
_LABEL = re.compile(r"\*+|\((\w+|\\[a-zA-Z]+)\)|\[\w\]")
_PAGE_LABEL = re.compile(r"[A-Za-z]{3,}|\([ijklmrst][-+]\d\)|\[.+\]|\+[A-Za-z,]+|perp|circ|\\#")


class Parser(OperatorGrammar):
    def within(self, tokens: Tokens, rule: Callable[["Parser"], T], instead: Callable[[Node], T]) -> T:
        """Parse all of these tokens. On a page, those that do not parse are one opaque node."""
        parser = Parser(tokens, self.grammar, self.depth, self.end)
        try:
            found = rule(parser)
            if parser.next.text:
                raise parser.error()
        except ReadError as error:
            if not self.grammar.page or error.cause is Cause.LIMIT or not tokens:
                raise
            return instead(Node("opaque", (), tokens[0].start, tokens[-1].end, tokens))
        return found

    def inner(self, tokens: Tokens) -> Node:
        return self.within(tokens, Parser.expression, lambda opaque: opaque)

    def contents(self, tokens: Tokens) -> tuple[tuple[Node, ...], int]:
        """What a bracket lists, then what that is conditioned on, and the length of the first list."""
        return self.within(tokens, Parser.conditioned, lambda opaque: ((opaque,), 1))

    # ---- Relations and lists

    def conditioned(self) -> tuple[tuple[Node, ...], int]:
        items, count = [self.relation()], 0
        while mark := self.accept(",", "and", r"\mid", ";", ":", "‖"):
            count = count or len(items) * (mark.text not in (",", "and"))
            items.append(self.relation())
        return tuple(items), count or len(items)

    def relation(self) -> Node:
        sides, operators = [self.expression()], []
        while self.next.text in sp.STATEMENTS:
            operators.append(self.take().text)
            sides.append(self.after(operators[-1]))
        return self.node("relation", tuple(sides), sides[0], tuple(operators)) if operators else sides[0]

    def after(self, operator: str) -> Node:
        """The side that follows a relation."""
        if operator in ("~", "iid", "to d", "approx ~", "= law"):
            return self.distribution()
        if operator in ("in", ":", "to") and self.next.text in _SETS and self.ahead() != "(":
            first = self.take()
            if first.text == "R" and operator == "to" and self.next.text != "^":
                return self.again(self.k - 1)
            sizes = dimensions(self, self.script()) if self.accept("^") else ()
            return self.node("set", sizes, first, _SETS[first.text])
        return self.expression()

    def side(self, operator: str = "") -> Node:
        """A side of a statement, which may have conditions, as y | x has."""
        body = self.after(operator)
        if not self.accept(r"\mid"):
            return body
        conditions = [self.relation()]
        while self.accept(","):
            conditions.append(self.relation())
        return self.node("call", (body, *conditions), body, ("itself", 1))

    # ---- Sums and products

    def expression(self) -> Node:
        first = self.next
        terms: list[Node] = []
        while not terms or self.next.text in sp.SIGNS:
            self.accept("+")
            terms.append(self.term())
        return terms[0] if len(terms) == 1 else self.node("add", tuple(terms), first)

    def signed(self, rule: Callable[["Parser"], Node]) -> Node:
        if self.next.text not in sp.SIGNS:
            return rule(self)
        signs = [sign for _ in range(2) if (sign := self.accept("-", r"\pm", r"\mp"))]
        node = rule(self)
        for sign in reversed(signs):
            is_minus = sign.text == "-"
            node = self.node("neg", (node,), sign) if is_minus else self.node("call", (node,), sign, (sign.text[1:], 1))
        return node

    def term(self) -> Node:
        return self.signed(Parser.infixed)

    def infixed(self) -> Node:
        node, name = self.product(), self.next.text
        for _ in range(MAX_NESTING if name in sp.INFIXES else 0):
            if self.accept(name):
                node = self.node("infix", (node, self.signed(Parser.product)), node, name)
        if self.next.text in sp.INFIXES:
            raise self.error("which of these operators comes first? Use brackets", Cause.AMBIGUOUS)
        return node

    def product(self, stop: Callable[[], bool] | None = None) -> Node:
        factors = [self.factor()]
        while True:
            text, self.last_factor = self.next.text, factors[-1]
            if stop and stop():
                break
            if text in ("/", "*"):
                sign, kind = self.take(), "over" if text == "/" else "times"
                factors.append(self.node(kind, (self.signed(Parser.factor),), sign, sign.note or None))
            elif text in ENDINGS or text == "and" or self.at_differential():
                break
            else:
                factors.append(self.factor())
        node = factors[0] if len(factors) == 1 else self.node("product", tuple(factors), factors[0])
        if text == r"\mid" and self.ahead() == "_" and not stop:
            self.take()
            scripts = self.scripts()
            if list(scripts) != ["_"]:
                raise self.error("a bar with two limits is not read", Cause.UNSUPPORTED)
            return self.node("at", (node,), node, scripts["_"])
        return node

    def factor(self) -> Node:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise self.error(f"a formula may be nested at most {MAX_NESTING} deep", Cause.LIMIT)
        node = self.postfixed(self.primary())
        if self.next.text in ("(", "[") and self.takes_arguments(node):
            args, count = self.contents(self.bracketed())
            node = self.postfixed(self.node("apply", (node, *args), node, count))
        self.depth -= 1
        return node

    def takes_arguments(self, head: Node) -> bool:
        """Whether the bracket that follows can only hold arguments, and is no factor."""
        while head.kind == "sub" or (head.kind == "transpose" and head.data == "'"):
            head = head.args[0]
        if head.kind not in ("symbol", "opaque"):
            return False
        if head.font == "operator" or (self.next.text == "(" and head_of(head) in self.grammar.functions):
            return True
        end = self.closing(self.k)
        inside = self.tokens[self.k + 1 : end]
        marks = {inside[k].text for k in outermost(inside) if inside[k].text in _LISTS and inside[k].note != "number"}
        is_row = self.next.text == "[" or spell(self.tokens[end + 1 : end + 5]).lstrip("^").startswith(_TRANSPOSES)
        return bool(marks) and not (marks == {","} and is_row)

    # ---- Scripts

    def postfixed(self, node: Node) -> Node:
        for _ in range(_MAX_SCRIPTS):
            if self.next.text not in _POSTFIX:
                break
            node = self.node("call", (node,), node, ("factorial", 1)) if self.accept("!") else self.scripted(node)
        return node

    def scripted(self, base: Node) -> Node:
        if base.kind == "group" and base.data == "{" and base.args[0].kind in ("add", "product"):
            k, (*first, last) = self.k, base.args[0].args
            readings = [self.scripted(base._replace(data="("))]
            if base.args[0].kind == "product" and last.kind == "group":  # on paper, the script is on this bracket
                self.k, self.next = k, self.tokens[k]
                readings.insert(0, self.node("product", (*first, self.scripted(last)), base))
            message = "braces are invisible: put brackets round what this script is for"
            return Node("unclear", tuple(readings), base.start, readings[-1].end, message)
        if prime := self.accept("'"):
            scripts = {"^": (prime,), "_": self.script()} if self.accept("_") else {"^": (prime,)}
        else:
            scripts = self.scripts()
        low, high = scripts.get("_"), scripts.get("^", ())
        if high:
            base, high = self.labelled(base, high)
        if low and not high:
            return self.node("sub", (base,), base, low)
        if low and base.kind == "group" and any(token.text == "=" for token in low):
            return self.node("big", (base, self.inner(high)), base, ("vector", low))
        lowered = Node("sub", (base,), base.start, self.end if prime else self.ends["_"], low) if low else base
        if not high:
            return lowered
        raised = self.raised(lowered, high)
        if low and (raised.kind != "power" or spell(high) == "-1"):
            is_either = base.kind == "group" or (next(iter(scripts)) == "^" and base.kind == "symbol")
            if is_either:
                entry = self.node("sub", (self.raised(base, high),), base, low)
                return self.node("either", (entry, raised, base), base)
        return raised

    def labelled(self, base: Node, high: Tokens) -> tuple[Node, Tokens]:
        """Put into a name the superscript that is part of it, as in β*, β^(1) or β^ridge. Also returns the rest."""
        if base.kind == "sub":
            symbol, rest = self.labelled(base.args[0], high)
            return (base if rest is high else self.node("sub", (symbol,), base, base.data)), rest
        if base.kind != "symbol" or (len(high) == 1 and (is_digit(high[0].text) or high[0].text in _TRANSPOSES)):
            return base, high
        label = base.data[0]
        if spell(high[:2]) == "*^" and spell(high[2:]) in _TRANSPOSES:  # as in X^{*^T}
            high = (high[0], *(token for token in high[2:] if token.text not in ("{", "}")))
        for cut in (len(high), len(high) - 1):
            text, rest = spell(high[:cut]), high[cut:]
            is_word = text.isalpha() and ((len(text) > 2 and text.isupper()) or (cut == 1 and len(text) > 1))
            is_word |= self.grammar.page and len(text) == 2 and text.isalpha() and label.startswith(r"\hat")
            is_label = is_word or _LABEL.fullmatch(text) or (self.grammar.page and _PAGE_LABEL.fullmatch(text))
            goes_on = not rest or rest[0].text in _TRANSPOSES or (rest[0].text == "2" and not is_word)
            if is_label and goes_on and (label != "e" or text == "*" or text == "(i)"):
                mark = text if text == "*" else f"{{{text}}}"
                return base._replace(end=self.end, data=(f"{label}^{mark}", False)), rest
        return base, high

    def raised(self, base: Node, high: Tokens) -> Node:
        text = spell(high)
        if text in _TRANSPOSES or (text in ("H", "t") and high[0].font) or (text == "H" and self.grammar.page):
            return self.node("transpose", (base,), base, text)
        if text[:1] == "-" and text[1:] in _TRANSPOSES:
            return self.node("transpose", (self.node("inv", (base,), base),), base)
        if text in _INVERSE_TRANSPOSES:
            return self.node("inv", (self.raised(base, high[:1]),), base)
        if text == "''":
            return self.raised(self.raised(base, high[:1]), high[:1])
        if text in ("+", r"\dagger", "-"):
            return self.node("ginv" if text == "-" else "pinv", (base,), base)
        return self.node("power", (base, self.within(high, Parser.relation, lambda opaque: opaque)), base)

    # ---- What scripts attach to

    def primary(self) -> Node:
        token = self.next
        text = token.text
        if text in self.grammar.words:
            return self.symbol()
        if name := self.function():
            return self.call(name, self.take())
        if text.isalpha() and text.isascii() and text not in ENDINGS and text not in sp.OPERATORS:
            return self.law() if (text == "N" or len(text) > 2) and self.at_law(False) else self.symbol()
        if text in sp.LETTERS:
            return self.operator() if text in (r"\Sigma", r"\Pi") and self.is_summing() else self.symbol()
        if self.accept(sp.LEFT_TRANSPOSE):
            return self.node("transpose", (self.factor(),), token, "t")
        if is_digit(text) or (text == "." and is_digit(self.ahead())):
            return self.number()
        if text in sp.BRACKETS:
            return self.bracket()
        if text in sp.ACCENT_COMMANDS:
            return self.accent()
        if text in sp.OPERATORS:
            return self.operator()
        if text == r"\frac":
            return self.fraction()
        if self.accept(r"\binom"):
            return self.node("call", (self.inner(self.argument()), self.inner(self.argument())), token, ("binom", 2))
        if self.accept(r"\sqrt"):
            degree = self.inner(self.bracketed()) if self.next.text == "[" else None
            body = self.inner(self.bracketed() if self.next.text == "(" else self.argument())
            return (
                self.node("call", (body, degree), token, ("root", 2)) if degree else self.node("sqrt", (body,), token)
            )
        if self.accept(r"\dots", r"\infty"):
            return self.node("dots" if text == r"\dots" else "infinity", (), token)
        if text.isalnum() and text[0].isalpha() and text not in ENDINGS:
            return self.symbol()
        if text[:1] == "\\" and text not in _NO_OPERAND:
            return self.unknown()
        if self.grammar.page and not text and self.k and self.depth == 1:  # the next display may go on from here
            return Node("empty", (), self.end, self.end)
        raise self.error()

    def is_summing(self) -> bool:
        """Whether this Σ or Π is typed for the operator: it has a range, or on a page it stands before data."""
        following = spell(self.tokens[self.k + 1 : self.k + 14])
        is_first = not self.k or self.tokens[self.k - 1].text in sp.JOINS or self.tokens[self.k - 1].text == "}"
        may_be_bare = self.grammar.page and is_first and not self.next.font
        return bool(re.match("_.=", following) or (may_be_bare and _DATA.match(following)))

    def symbol(self) -> Node:
        token = self.take()
        font = "" if token.font in ("rm", "text") else token.font
        return Node("symbol", (), token.start, token.end, (token.text, token.bold), font)

    def unknown(self) -> Node:
        """Prose, or a command that is not known, with the groups that follow it."""
        k, first, args = self.k, self.take(), []
        while self.next.text == "{" and not first.text.startswith(PROSE):
            args.append(self.inner(self.bracketed()))
        return self.node("opaque", tuple(args), first, tuple(self.tokens[k : self.k]))

    def accent(self) -> Node:
        first = self.take()
        tokens = self.argument()
        if len(tokens) == 1 and tokens[0].text in sp.FUNCTIONS and self.next.text in (*OPENERS, "_"):
            return self.call(f"{first.text} {sp.FUNCTIONS[tokens[0].text]}", first)
        return _accented(first.text, self.inner(tokens))._replace(start=first.start, end=self.end)

    def digits(self, font: str) -> str:
        found: list[str] = []
        while is_digit(self.next.text) and self.next.font == font and not (found and self.next.spaced + self.next.gap):
            found.append(self.take().text)
        return "".join(found)

    def number(self) -> Node:
        first = self.next
        if first.bold and first.text == "1" and self.ahead() not in (*"023456789.",):
            return Node("ones", (), first.start, self.take().end, Fraction(1), first.font)
        text = self.digits(first.font)
        while is_digit(self.ahead()):
            mark = self.next
            is_point = mark.text == "." and "." not in text and not (text and mark.spaced)
            is_group = mark.gap == Gap.THIN and is_digit(mark.text + self.ahead(2)) and not is_digit(self.ahead(3))
            if not (is_point or is_group or (mark.text == "," and mark.note)):
                break
            text += ("" if is_group else self.take().text) + (self.digits(first.font) or self.take().text)
        if len(text) > _MAX_DIGITS:
            raise fault(f"a number may have at most {_MAX_DIGITS} digits", first.start, first.end, Cause.LIMIT)
        if is_digit(self.next.text) and not self.next.bold:
            raise self.error(r"two numbers in a row: put \cdot between them, or no space", Cause.AMBIGUOUS)
        if re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?", text):
            whole = self.node("number", (), first, Fraction(text.replace(",", "")))
            message = (
                f"is `{text}` one number, or a list? Write {text.replace(',', '')}, or put a space after the comma"
            )
            return self.node("unclear", (whole,), first, message)
        if text.count(",") + text.count(".") > 1:
            raise fault("this is not a number", first.start, self.end, Cause.MALFORMED)
        value = Fraction(text.replace(",", ".")) if not text.isdigit() else Fraction(int(text))
        value = value / 100 if self.accept(r"\%") else value
        return Node("number", (), first.start, self.end, value, first.font * first.bold)

    def bracket(self) -> Node:
        opener, tokens = self.next, self.bracketed()
        text, closer = opener.text, self.tokens[self.k - 1].text
        if text == r"\begin":
            return self.grid(opener, tokens)
        items, count = self.contents(tokens)
        if closer != sp.BRACKETS[text] or (text == r"\{" and len(items) > 1):
            return self.node("collection", items, opener, (text + closer, count))
        if text == r"\langle" and len(items) == 2:
            return self.node("product", (self.node("transpose", items[:1], opener), items[1]), opener)
        is_partition = count == 1 < len(items) and (split(tokens, ":")[1:] or (text == "[" and self.grammar.page))
        if text == r"\lvert" and len(items) == 1 and items[0].kind == "abs":
            return self.node("norm", items[0].args, opener)
        if count < len(items) and not (is_partition and text in ("(", "[") and items[1].kind != "relation"):
            items = (Node("call", items, items[0].start, items[-1].end, ("itself", count)),)
        if len(items) > 1 and text in ("(", "["):
            return self.node("matrix", items, opener, len(items))
        if len(items) > 1 or text == r"\langle":
            raise fault("a list is not read here", opener.start, opener.end)
        if text in (r"\lfloor", r"\lceil"):
            return self.node("call", items, opener, (text[2:], 1))
        if text == "{" and items[0].kind not in ("add", "product", "neg", "infix"):
            return items[0]._replace(start=opener.start, end=self.end)
        node = self.node(_FENCES.get(text, "group"), items, opener, text)
        cells = _spaced(tokens) if text in ("(", "[") else []
        if len(cells) < 2 or any(inside.kind == "options" for inside in walk(node)):
            return node
        try:
            row = self.node("matrix", tuple(map(self.inner, cells)), opener, len(cells))
        except ReadError:
            return node
        is_row = cells[1][0].gap >= Gap.WIDE and (text == "[" or any(cell[0].text == "-" for cell in cells[1:]))
        return self.node("options", (row, node) if is_row else (node, row), opener)

    def grid(self, opener: Token, tokens: Tokens) -> Node:
        rows = [split(row, "&&") for row in split(tokens, "\\\\") if row]
        if opener.note == "cases":
            return self.node("cases", tuple(part for row in rows for part in self.case(row)), opener)
        width = max(map(len, rows), default=0)
        rows = [row * width if len(row) == 1 and spell(row[0]) == r"\dots" else row for row in rows]
        if not rows or (any(len(row) != width for row in rows) and not self.grammar.page):
            raise fault("the rows of a matrix must have the same number of entries", opener.start, opener.end)
        cells = [self.cell(cell, opener) for row in rows for cell in (*row, *[()] * (width - len(row)))]
        node = self.node("matrix", tuple(cells), opener, width)
        if opener.note in ("vmatrix", "Vmatrix"):
            return (
                self.node("call", (node,), opener, ("det", 1))
                if opener.note[0] == "v"
                else node._replace(kind="norm", args=(node,))
            )
        return node

    def cell(self, tokens: Tokens, opener: Token) -> Node:
        return self.inner(tokens) if tokens else Node("empty", (), opener.start, opener.end)

    def case(self, row: list[Tokens]) -> tuple[Node, Node]:
        """A value and its condition, without the comma or the "if" between them."""
        tokens = [token for cell in row for token in (Token("&&", self.end, self.end), *cell)][1:]
        while tokens and tokens[-1].text in (",", ".", ";"):
            tokens.pop()

        def parts(token: Token) -> bool:
            return token.text in ("&&", ",") or (token.font == "text" and token.note.islower())

        cut = start = next((k for k in outermost(tokens) if k and parts(tokens[k])), len(tokens))
        while start < len(tokens) - 1 and parts(tokens[start]):
            start += 1
        condition = tuple(token for token in tokens[start:] if token.text != "&&")
        place = Token("", self.end, self.end)
        stated = self.within(condition, Parser.relation, lambda opaque: opaque) if condition else self.cell((), place)
        return self.cell(tuple(tokens[:cut]), place), stated


def dimensions(parser: Parser, tokens: Tokens) -> tuple[Node, ...]:
    """One size, or two with a times sign or a comma between them."""
    cut = next((k for k in outermost(tokens) if tokens[k].text in ("*", ",")), None)
    return tuple(map(parser.inner, [tokens] if cut is None else [tokens[:cut], tokens[cut + 1 :]]))


def _spaced(tokens: Tokens) -> list[Tokens]:
    """Split what may be a row, such as ``1 \\; -x``, at its typed spaces."""
    if not any(token.gap for token in tokens):
        return []
    cuts = [0]
    for k in outermost(tokens):
        token = tokens[k]
        is_sign = token.text == "-" and tokens[k + 1 :] and not tokens[k + 1].gap and (token.gap or not k)
        if not is_sign and (token.text in ENDINGS or token.text in sp.OPERATORS):
            return []
        if token.gap and k:
            if tokens[k - 1].text in sp.FUNCTIONS or token.text in _POSTFIX:
                return []
            cuts.append(k)
    return [tokens[a:b] for a, b in zip(cuts, [*cuts[1:], len(tokens)], strict=True)]


def _accented(accent: str, body: Node) -> Node:
    """Put an accent on the symbol under its scripts: the hat of a β with a subscript is on the β."""
    if body.kind == "symbol":
        head, mark, rest = body.data[0].partition("^")
        head = head if head in sp.LETTERS else f" {head}" if len(head) == 1 else f"{{{head}}}"
        return body._replace(data=(accent + head + mark + rest, False))
    passes = body.kind in ("sub", "transpose") or (body.kind == "power" and accent != r"\bar")
    if passes and head_of(body):
        return body._replace(args=(_accented(accent, body.args[0]), *body.args[1:]))
    return Node("accent", (body,), body.start, body.end, accent)
