"""From tokens to a tree. The grammar knows which names take arguments, and nothing of shapes or meanings."""

from collections.abc import Callable
from fractions import Fraction

from derivations.latex import spellings as sp
from derivations.latex.cursor import Cursor, is_digit
from derivations.latex.errors import fault
from derivations.latex.nodes import Node, head_of
from derivations.latex.tokens import MAX_NESTING, Token, Tokens, spell, split, step

_OPERATORS = frozenset({r"\sum", r"\prod", r"\nabla", r"\arg", "arg", *sp.OPTIMA})
_ENDINGS = sp.STATEMENTS | sp.CLOSERS | {"", "+", "-", ",", ";", ":", "&&", "runs to", "\\\\", r"\mid", "*", "/"}
_PARTIAL = (r"\partial", "d")
_MAX_DIGITS = 400


def _is_transpose(tokens: Tokens) -> bool:
    return spell(tokens) in ("T", r"\top", "'")


class Parser(Cursor):
    def inner(self, tokens: Tokens, rule: Callable[["Parser"], Node] | None = None) -> Node:
        """Parse all of these tokens."""
        parser = Parser(tokens, self.grammar, self.depth, self.tokens[self.k - 1].start)
        node = (rule or Parser.expression)(parser)
        if parser.next.text:
            raise parser.error()
        return node

    def listed(self, tokens: Tokens) -> tuple[Node, ...]:
        return tuple(self.inner(piece) for piece in split(tokens, ","))

    # ---- Sums and products

    def expression(self) -> Node:
        first = self.next
        terms: list[Node] = []
        while not terms or self.next.text in ("+", "-"):
            self.accept("+")
            terms.append(self.signed(Parser.product))
        return terms[0] if len(terms) == 1 else self.node("add", tuple(terms), first)

    def signed(self, rule: Callable[["Parser"], Node]) -> Node:
        signs = [sign for _ in range(2) if (sign := self.accept("-"))]
        node = rule(self)
        for sign in reversed(signs):
            node = self.node("neg", (node,), sign)
        return node

    def conditioned(self) -> Node:
        """An expression or a list of them, and what they are conditioned on, as a `given` node."""
        first, items = self.next, [self.expression()]
        while self.accept(","):
            items.append(self.expression())
        count = len(items)
        if self.accept("|", r"\mid"):
            items.append(self.expression())
            while self.accept(","):
                items.append(self.expression())
        return self.node("given", tuple(items), first, count)

    def continues(self) -> bool:
        """Whether another factor starts here."""
        text = self.next.text
        if text not in ("|", "‖"):
            return text not in _ENDINGS
        if self.bars and self.bars[-1] == text:
            return False
        return text == "‖" or len(split(self.tokens[self.k :], "|")) % 2 == 1

    def product(self, stop: Callable[[], bool] = lambda: False) -> Node:
        factors = [self.factor()]
        while not stop():
            if sign := self.accept("/"):
                factors.append(self.node("over", (self.signed(Parser.factor),), sign))
            elif sign := self.accept("*"):
                factors.append(self.node("times", (self.signed(Parser.factor),), sign))
            elif self.continues():
                factors.append(self.factor())
            else:
                break
        return factors[0] if len(factors) == 1 else self.node("product", tuple(factors), factors[0])

    def factor(self) -> Node:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise self.error(f"a formula may be nested at most {MAX_NESTING} deep")
        node = self.primary()
        for _ in range(MAX_NESTING):
            if self.next.text not in ("'", "^", "_"):
                break
            node = self.scripted(node)
        self.depth -= 1
        if node.kind in ("symbol", "sub") and self.next.text == "(" and head_of(node) in self.grammar.functions:
            return self.scripted(self.node("apply", (node, *self.listed(self.bracketed())), node))
        return node

    # ---- Scripts

    def scripted(self, base: Node) -> Node:
        prime = self.accept("'")
        scripts: dict[str, Tokens] = {"^": (prime,)} if prime else {}
        if not prime or self.next.text == "_":
            more = {self.take().text: self.script()} if prime else self.scripts()
            scripts |= more
        if not scripts:
            return base
        if base.data == "{" and base.args[0].kind in ("add", "product"):
            raise fault("braces are invisible: put brackets round what this script is for", base.start, base.end)
        low, high = scripts.get("_"), scripts.get("^")
        if high and base.kind == "symbol" and (mark := _decoration(high)):
            base, high = self.node("symbol", (), base, (f"{base.data[0]}^{mark}", False)), None
        if low and high and base.kind == "group" and any(token.text == "=" for token in low):
            return self.node("big", (base, self.inner(high)), base, ("vector", low))
        lowered = self.node("sub", (base,), base, low) if low else base
        if not high:
            return lowered
        raised = self.raised(lowered, high)
        if low and (raised.kind != "power" or spell(high) == "-1"):
            entry = self.node("sub", (self.raised(base, high),), base, low)
            if base.kind == "group":
                return self.node("either", (entry, raised, base), base)
            if next(iter(scripts)) == "^" and base.kind == "symbol":
                return self.node("either", (entry, raised, base), base)
        return raised

    def raised(self, base: Node, high: Tokens) -> Node:
        if _is_transpose(high):
            return self.node("transpose", (base,), base, spell(high))
        if high[0].text == "-" and _is_transpose(high[1:]):
            return self.node("transpose", (self.node("inv", (base,), base),), base)
        if spell(high) in ("+", r"\dagger"):
            return self.node("pinv", (base,), base)
        return self.node("power", (base, self.inner(high)), base)

    # ---- What scripts attach to

    def primary(self) -> Node:
        token = self.next
        text = token.text
        if is_digit(text) or (text == "." and is_digit(self.tokens[self.k + 1].text)):
            return self.number()
        if text in sp.BRACKETS:
            return self.bracket()
        if text in ("|", "‖"):
            self.bars.append(self.take().text)
            body = self.expression()
            if not self.accept(self.bars.pop()):
                raise fault("this bar is never closed", token.start, token.end)
            return self.node("abs" if text == "|" else "norm", (body,), token)
        if text in sp.ACCENT_COMMANDS:
            self.take()
            body = self.inner(self.bracketed()) if self.next.text == "{" else self.factor_alone()
            return _accented(text, body)._replace(start=token.start, end=self.tokens[self.k - 1].end)
        if text == r"\frac":
            return self.fraction()
        if self.accept(r"\sqrt"):
            if self.next.text == "[":
                raise self.error("only square roots are read; write a power")
            return self.node(
                "sqrt", (self.inner(self.bracketed() if self.next.text == "(" else self.argument()),), token
            )
        if text not in self.grammar.words:
            if text in _OPERATORS or (text == r"\Sigma" and spell(self.tokens[self.k + 1 : self.k + 5])[2:] == "="):
                return self.operator()
            if text in sp.FUNCTIONS or (text == "E" and self.expects()):
                return self.call()
        if (
            text in sp.LETTERS
            or text in self.grammar.words
            or (text.isascii() and text.isalpha() and text not in _ENDINGS)
        ):
            return self.node("symbol", (), self.take(), (text, token.bold))
        raise self.error("" if text else "something is missing here")

    def factor_alone(self) -> Node:
        """One symbol, without the scripts that follow it."""
        first = self.k
        while self.next.text in sp.ACCENT_COMMANDS and self.k - first < 3:
            self.take()
        self.argument()
        return self.inner(self.tokens[first : self.k])

    def expects(self) -> bool:
        """Whether the E here is an expectation, not a matrix."""
        after = [token.text for token in self.tokens[self.k + 1 : self.k + 4] if token.text != "{"]
        if after[0] == "^":
            return is_digit(after[1]) and any(t.text in "([" for t in self.tokens[self.k + 3 : self.k + 6] if t.text)
        if after[0] == "_":
            return any(token.text == "[" for token in self.tokens[self.k + 3 : self.k + 8])
        return after[0] not in (*_ENDINGS, "'") and after[:1] != self.bars[-1:]

    def number(self) -> Node:
        first = self.take()
        digits = first.text
        while self.next.start == self.tokens[self.k - 1].end and not first.bold:
            point = self.next.text == "." and "." not in digits and is_digit(self.tokens[self.k + 1].text)
            if not point and (self.next.bold or not is_digit(self.next.text)):
                break
            digits += self.take().text
        if len(digits) > _MAX_DIGITS:
            raise fault(f"a number may have at most {_MAX_DIGITS} digits", first.start, first.end)
        if is_digit(self.next.text) and not self.next.bold:
            raise self.error(r"two numbers in a row: put \cdot between them, or no space")
        return self.node("ones" if first.bold and digits == "1" else "number", (), first, Fraction(digits))

    def bracket(self) -> Node:
        opener = self.next
        tokens = self.bracketed()
        if opener.text == r"\begin":
            return self.matrix(opener, tokens)
        if opener.text in ("(", "[") and len(cells := _spaced(tokens)) > 1:
            row = self.node("matrix", tuple(map(self.inner, cells)), opener, len(cells))
            joined = self.node("group", (self.inner(tokens),), opener, opener.text)
            signed = any(cell[0].text == "-" for cell in cells[1:])
            wide = cells[1][0].gap == sp.WIDE and (opener.text == "[" or signed)
            return self.node("options", (row, joined) if wide else (joined, row), opener)
        items = self.listed(tokens)
        if opener.text == r"\langle" and len(items) == 2:
            return self.node("product", (self.node("transpose", items[:1], opener), items[1]), opener)
        if len(items) > 1 and opener.text in ("(", "["):
            return self.node("matrix", items, opener, len(items))
        if len(items) > 1 or opener.text == r"\langle":
            raise fault("a list is not read here", opener.start, opener.end)
        if opener.text == "{" and items[0].kind not in ("add", "product", "neg"):
            return items[0]._replace(start=opener.start, end=self.tokens[self.k - 1].end)
        return self.node({r"\lvert": "abs", r"\lVert": "norm"}.get(opener.text, "group"), items, opener, opener.text)

    def matrix(self, opener: Token, tokens: Tokens) -> Node:
        style, body = tokens[0].text, tuple(token for token in tokens[1:] if token.text != r"\hline")
        if style == "array":
            body = body[next((k + 1 for k, token in enumerate(body) if token.text == "}"), 0) :]
        rows = [split(row, "&&") for row in split(body, "\\\\") if row]
        if not rows or any(len(row) != len(rows[0]) for row in rows):
            raise fault("the rows of a matrix must have the same number of entries", opener.start, opener.end)
        node = self.node("matrix", tuple(self.inner(cell) for row in rows for cell in row), opener, len(rows[0]))
        return self.node("call", (node,), opener, ("det", 1)) if style == "vmatrix" else node

    def fraction(self) -> Node:
        first = self.take()
        above, below = self.argument(), self.argument()
        sign = above[0].text if above else ""
        differential = sign in _PARTIAL and sign not in self.grammar.words and spell(below[:1]) == sign
        if not differential or len(below) < 2 or below[1].text in (*_ENDINGS, "_", "^", "'"):
            return self.node("frac", (self.inner(above), self.inner(below)), first)
        top = Parser(above[1:], self.grammar, self.depth, first.start)
        order = spell(top.script()) if top.accept("^") else "1"
        variables = [self.inner(piece) for piece in split(below[1:], sign)]
        if order == "2" and len(variables) == 1 and variables[0].kind == "power" and variables[0].args[1].data == 2:
            variables = [variables[0].args[0]] * 2
        if order != str(len(variables)):
            raise fault("the order of this derivative differs above and below", first.start, below[-1].end)
        body = self.inner(top.tokens[top.k : -1]) if top.next.text else self.signed(Parser.product)
        return self.node("derivative", (body, *variables), first)

    def operator(self) -> Node:
        first = self.take()
        name = first.text.replace("Sigma", "sum")
        if name in (r"\arg", "arg"):
            name = "arg" + self.take().text.lstrip("\\")
        scripts = self.scripts()
        low, high = scripts.get("_", ()), scripts.get("^")
        if name in (r"\sum", r"\prod"):
            body = self.signed(Parser.product)
            return self.node(
                "big", (body, self.inner(high)) if high else (body,), first, (name[1:], low * (spell(low) != "1"))
            )
        if not low or (name not in sp.OPTIMA and name != r"\nabla") or (high and spell(high) != "2"):
            raise fault(r"say what varies, as in \nabla_b or \arg\min_b", first.start, first.end)
        if name == r"\nabla":
            return self.node(
                "derivative", (self.signed(Parser.product), *[self.inner(low)] * (2 if high else 1)), first
            )
        return self.node("optimum", (self.expression(),), first, (sp.OPTIMA[name], low))

    def call(self) -> Node:
        first = self.take()
        name, scripts = sp.FUNCTIONS.get(first.text, "mean"), self.scripts()
        if "_" in scripts or ("^" in scripts and not spell(scripts["^"]).isdigit()):
            raise fault("a function with this script is not read", first.start, self.tokens[self.k - 1].end)
        if self.next.text in ("(", "[", r"\{", "{"):
            opener, tokens = self.next.text, self.bracketed()
            given = self.inner(tokens, Parser.conditioned)
            if opener == "{" and given.args[0].kind == "matrix" and tokens[0].text != r"\begin":
                given = self.inner(tokens[1:-1], Parser.conditioned)
            node = self.node("call", given.args, first, (name, given.data))
            after = spell(self.tokens[self.k : self.k + 4])
            centred = name == "mean" and opener == "(" and given.args[0].kind == "add" and after[:1] in ("^", "'", "(")
            if centred or (name == "trace" and after.startswith("^-")):
                raise self.error("is this inside the function or outside it? Use square brackets round all that is in")
        else:
            linear = name in ("mean", "trace", "rank", "var")  # these reach over brackets, as in tr X(X'X)^{-1}X'
            stops = {"*", "/", "E", r"\frac", *sp.FUNCTIONS, *_OPERATORS, *(() if linear else "([")}
            body = self.product(lambda: self.next.text in stops)
            if self.next.text in ("/", "(", "[") and not linear:
                raise self.error("put brackets round the argument of this function")
            node = self.node("call", (body,), first, ("bare mean" if first.text == "E" else name, 1))
        return self.raised(node, scripts["^"]) if scripts else node


def _spaced(tokens: Tokens) -> list[Tokens]:
    """Split what may be a row, such as ``1 \\; -x``, at its typed spaces."""
    cells: list[list[Token]] = [[]]
    depth = 0
    for token, after in zip(tokens, [*tokens[1:], None], strict=False):
        sign = token.text == "-" and after and not after.gap and (token.gap or not cells[0])
        if depth == 0 and not sign and (token.text in _ENDINGS or token.text in _OPERATORS or token.text in "|‖"):
            return []
        if depth == 0 and token.gap and cells[-1]:
            if cells[-1][-1].text in sp.FUNCTIONS or token.text in "^_'" or is_digit(cells[-1][-1].text + token.text):
                return []
            cells.append([])
        cells[-1].append(token)
        depth += step(token)
    return [tuple(cell) for cell in cells]


def _decoration(high: Tokens) -> str | None:
    """A superscript that is part of a name, as in β*, β^(1) or β^ridge."""
    text = spell(high)
    word = len(text) > 2 and text.isalpha() and (len(high) == 1 or text.isupper())
    return (
        text
        if text == "*"
        else f"{{{text}}}"
        if word or (text[:1] + text[-1:] == "()" and text[1:-1].isalnum())
        else None
    )


def _accented(accent: str, body: Node) -> Node:
    """Put an accent on the symbol under its scripts: the hat of a β with a subscript is on the β."""
    if body.kind == "symbol":
        label = body.data[0]
        head, mark, rest = label.partition("^")
        head = head if head in sp.LETTERS else f" {head}" if len(head) == 1 else f"{{{head}}}"
        return body._replace(data=(accent + head + mark + rest, False))
    if body.kind in ("sub", "transpose") or (body.kind == "power" and accent != r"\bar"):
        return body._replace(args=(_accented(accent, body.args[0]), *body.args[1:]))
    raise fault("an accent is read only on a single symbol", body.start, body.end)
