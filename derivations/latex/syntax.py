"""From tokens to a tree. The grammar knows which names take arguments, and nothing of shapes or meanings."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any, NamedTuple

from derivations.latex import spellings as sp
from derivations.latex.errors import ReadError, fault
from derivations.latex.tokens import MAX_NESTING, Token, Tokens, spell, split, step


class Node(NamedTuple):
    kind: str
    args: tuple["Node", ...]
    start: int
    end: int
    data: Any = None


class Grammar(NamedTuple):
    """What the givens so far add to the language."""

    words: frozenset[str] = frozenset()  # declared names that are not a single letter, and E if it is declared
    functions: frozenset[str] = frozenset()  # names defined with arguments


_OPERATORS = frozenset({r"\sum", r"\prod", r"\nabla", r"\arg", "arg", *sp.OPTIMA})
_ENDINGS = sp.STATEMENTS | sp.CLOSERS | {"", "+", "-", ",", ";", ":", "&", "\\\\", r"\mid", "*", "/"}
_PARTIAL = (r"\partial", "d")
_MAX_DIGITS = 400


def _is_digit(text: str) -> bool:
    return text.isascii() and text.isdigit()


def _is_transpose(tokens: Tokens) -> bool:
    return spell(tokens) in ("T", r"\top", "'")


class Parser:
    def __init__(self, tokens: Tokens, grammar: Grammar, depth: int = 0, place: int = 0) -> None:
        end = tokens[-1].end if tokens else place
        self.tokens, self.grammar, self.depth, self.k = (*tokens, Token("", end, end + 1)), grammar, depth, 0
        self.bars: list[str] = []

    # ---- Moving along

    @property
    def next(self) -> Token:
        return self.tokens[self.k]

    def take(self) -> Token:
        if not self.next.text:
            raise self.error("the formula ends too soon")
        self.k += 1
        return self.tokens[self.k - 1]

    def accept(self, *texts: str) -> Token | None:
        return self.take() if self.next.text in texts else None

    def error(self, message: str = "") -> ReadError:
        token = self.next
        if token.text == r"\dots" or token.text == ".":
            message = r"dots are not read; write a \sum, or a vector"
        return fault(message or f"`{token.text}` is not read here", token.start, token.end)

    def node(self, kind: str, args: tuple[Node, ...], first: Token | Node, data: Any = None) -> Node:
        return Node(kind, args, first.start, self.tokens[self.k - 1].end, data)

    def bracketed(self) -> Tokens:
        """The tokens inside the bracket that opens here."""
        opener, first, depth = self.take(), self.k, 1
        while depth and self.next.text:
            depth += step(self.take())
        if depth or self.tokens[self.k - 1].text != sp.BRACKETS[opener.text]:
            raise fault(f"this `{opener.text}` is not closed by `{sp.BRACKETS[opener.text]}`", opener.start, opener.end)
        return self.tokens[first : self.k - 1]

    def argument(self) -> Tokens:
        """What TeX takes as an argument: a group, or one token."""
        if self.next.text == "{":
            return self.bracketed()
        first = self.take()
        return (
            (first, *self.argument()) if first.text in sp.ACCENT_COMMANDS and self.next.text != first.text else (first,)
        )

    def script(self) -> Tokens:
        if self.next.text == "-" and _is_digit(self.tokens[self.k + 1].text):
            return self.take(), self.take()
        braced, tokens = self.next.text == "{", self.argument()
        if not tokens:
            raise self.error("this script is empty")
        if not braced and _is_digit(tokens[0].text) and _is_digit(self.next.text) and self.next.start == tokens[0].end:
            raise self.error("put braces round a script of several digits")
        return tokens

    def scripts(self) -> dict[str, Tokens]:
        """A subscript and a superscript, in either order."""
        found: dict[str, Tokens] = {}
        while self.next.text in ("_", "^") and self.next.text not in found:
            mark = self.take().text
            found[mark] = self.script()
        return found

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
        if node.kind in ("symbol", "sub") and self.next.text == "(" and _head(node) in self.grammar.functions:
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
        if low and high and any(token.text == "=" for token in low):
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
            return self.node("transpose", (base,), base)
        if high[0].text == "-" and _is_transpose(high[1:]):
            return self.node("transpose", (self.node("inv", (base,), base),), base)
        if spell(high) in ("+", r"\dagger"):
            return self.node("pinv", (base,), base)
        return self.node("power", (base, self.inner(high)), base)

    # ---- What scripts attach to

    def primary(self) -> Node:
        token = self.next
        text = token.text
        if _is_digit(text) or (text == "." and _is_digit(self.tokens[self.k + 1].text)):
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
            if text in _OPERATORS:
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
        after = self.tokens[self.k + 1].text
        lower = after.lstrip("\\").islower() and (len(after) == 1 or after in sp.LETTERS or after in sp.ACCENT_COMMANDS)
        return lower or after in ("(", "[", r"\{", "‖", r"\lVert", r"\sum") or (len(after) > 1 and after.isupper())

    def number(self) -> Node:
        first = self.take()
        digits = first.text
        while self.next.start == self.tokens[self.k - 1].end and not first.bold:
            point = self.next.text == "." and "." not in digits and _is_digit(self.tokens[self.k + 1].text)
            if not point and (self.next.bold or not _is_digit(self.next.text)):
                break
            digits += self.take().text
        if len(digits) > _MAX_DIGITS:
            raise fault(f"a number may have at most {_MAX_DIGITS} digits", first.start, first.end)
        if _is_digit(self.next.text) and not self.next.bold:
            raise self.error(r"two numbers in a row: put \cdot between them, or no space")
        return self.node("ones" if first.bold and digits == "1" else "number", (), first, Fraction(digits))

    def bracket(self) -> Node:
        opener = self.next
        tokens = self.bracketed()
        if opener.text == r"\begin":
            return self.matrix(opener, tokens)
        cuts = [k for k, token in enumerate(tokens) if token.gap and k and sum(map(step, tokens[:k])) == 0]
        if opener.text == "[" and cuts and not any(t.text in ("+", "-", ",", "*") for t in tokens):
            pieces = [tokens[a:b] for a, b in zip([0, *cuts], [*cuts, len(tokens)], strict=True)]
            return self.node("matrix", tuple(map(self.inner, pieces)), opener, len(pieces))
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
        rows = [split(row, "&") for row in split(body, "\\\\") if row]
        if not rows or any(len(row) != len(rows[0]) for row in rows):
            raise fault("the rows of a matrix must have the same number of entries", opener.start, opener.end)
        node = self.node("matrix", tuple(self.inner(cell) for row in rows for cell in row), opener, len(rows[0]))
        return self.node("call", (node,), opener, ("det", 1)) if style == "vmatrix" else node

    def fraction(self) -> Node:
        first = self.take()
        above, below = self.argument(), self.argument()
        sign = above[0].text if above else ""
        if sign not in _PARTIAL or len(below) < 2 or below[0].text != sign or sign in self.grammar.words:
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
        name = first.text
        if name in (r"\arg", "arg"):
            name = "arg" + self.take().text.lstrip("\\")
        scripts = self.scripts()
        low, high = scripts.get("_", ()), scripts.get("^")
        if name in (r"\sum", r"\prod"):
            body = self.signed(Parser.product)
            return self.node("big", (body, self.inner(high)) if high else (body,), first, (name[1:], low))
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
        else:
            stops = {"(", "[", "*", r"\frac", *sp.FUNCTIONS, *_OPERATORS}
            body = self.product(lambda: self.next.text in stops or self.next.text in ("/", "E"))
            if self.next.text == "/" and name not in ("mean", "trace"):
                raise self.error("put brackets round the argument of this function")
            node = self.node("call", (body,), first, (name, 1))
        return self.raised(node, scripts["^"]) if scripts else node


def _head(node: Node) -> str | None:
    base = node.args[0] if node.kind == "sub" else node
    return base.data[0] if base.kind == "symbol" else None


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
