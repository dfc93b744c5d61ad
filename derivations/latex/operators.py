"""The grammar of what takes arguments: functions, laws, sums, optima, limits, integrals and derivatives."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from fractions import Fraction

from derivations.latex import spellings as sp
from derivations.latex.cursor import Cursor
from derivations.latex.errors import Cause, fault
from derivations.latex.nodes import Node, head_of
from derivations.latex.tokens import Token, Tokens, is_digit, outermost, spell, split

ENDINGS = sp.JOINS | sp.CLOSERS | sp.ARROWS | {"", ",", ";", ":", "&&", "\\\\", r"\mid", "‖", r"\forall"}
_ENDS_SIDE = ENDINGS - sp.JOINS | sp.STATEMENTS
OPENERS = ("(", "[", r"\{")
_LINEAR = ("mean", "trace", "rank", "var")  # with no bracket, these reach over brackets, as in tr X(X'X)^{-1}X'
_ENDS_ARGUMENT = frozenset({"*", "/", "E", r"\frac", *sp.FUNCTIONS, *sp.OPERATORS})
_USUAL_FUNCTIONS = frozenset({*"fgpqlLFPN", r"\ell", r"\phi", r"\Phi", r"\Gamma", r"\psi"})
_COUNTS = {"normal": 2, "fisher": 2, "chi2": 1, "student": 1, "bernoulli": 1, "poisson": 1, "wishart": 2}
_COUNTS |= {"beta": 2, "gamma": 2}


def _at_head(node: Node, change: Callable[[Node], Node]) -> Node:
    """Change the bracket that a product starts with, under its scripts."""
    if node.kind == "group" or not node.args:
        return change(node)
    return node._replace(args=(_at_head(node.args[0], change), *node.args[1:]))


def _may_end_at_bracket(body: Node) -> bool:
    """As in d/dx (x²) eˣ, where no product needs the bracket, and d/dx (x + 1) · eˣ."""
    if body.kind != "product" or body.args[0].kind != "group" or body.args[0].data == "{":
        return False
    bracket, after = body.args[:2]
    return after.kind in ("times", "over") or (bracket.args[0].kind != "add" and after.kind != "group")


class OperatorGrammar(Cursor, ABC):
    integrals = 0  # how many are open, so that a d may start a differential
    last_factor: Node  # of the product that is being read

    @abstractmethod
    def inner(self, tokens: Tokens) -> Node: ...
    @abstractmethod
    def contents(self, tokens: Tokens) -> tuple[tuple[Node, ...], int]: ...
    @abstractmethod
    def expression(self) -> Node: ...
    @abstractmethod
    def term(self) -> Node: ...
    @abstractmethod
    def product(self, stop: Callable[[], bool] | None = None) -> Node: ...
    @abstractmethod
    def factor(self) -> Node: ...
    @abstractmethod
    def raised(self, base: Node, high: Tokens) -> Node: ...

    # ---- Functions

    def function(self) -> str | None:
        """The name of the function that starts here, if one does."""
        token = self.next
        if token.text in sp.FUNCTIONS:
            is_name = token.text.isalpha() and (token.text in sp.CALLED_WORDS or self.ahead() == "_")
            is_name = is_name and token.font != "operator" and token.text != "log" and not self.is_called()
            return None if is_name else sp.FUNCTIONS[token.text]
        if token.text == "E":
            return "mean" if self.expects() else None
        if token.text not in ("P", "C", "D", "I", "V", "1") or not self.is_called():
            return None
        if token.text == "V":
            return "var" if token.font in ("rm", "text", "operator") else None
        k = self.after_scripts()
        if token.text == "D":
            return "kl" if spell(self.tokens[self.k + 1 : k]).upper() == "_KL" else None
        if token.text == "C":
            return "colspace" if token.font == "cal" and self.grammar.functions.isdisjoint("C") else None
        inside = self.tokens[k + 1 : self.closing(k)]
        texts = [inside[j].text for j in outermost(inside)]
        is_event = not sp.STATEMENTS.isdisjoint(texts[: texts.index(r"\mid")] if r"\mid" in texts else texts)
        if token.text == "P":
            return "prob" if is_event or token.font == "bb" else None
        return "indicator" if is_event else None

    def is_called(self) -> bool:
        return self.tokens[self.after_scripts()].text in OPENERS

    def expects(self) -> bool:
        """Whether the E here is an expectation, not a matrix."""
        k = self.after_scripts()
        after, scripts = self.tokens[k].text, spell(self.tokens[self.k + 1 : k])
        if scripts.startswith("^"):
            return is_digit(scripts[1:]) and after in ("(", "[")
        return after == "[" if scripts else after not in ENDINGS and after != "'"

    def call(self, name: str, first: Token) -> Node:
        """A function whose name has been taken."""
        scripts = self.scripts()
        low, high = scripts.get("_", ()) * (name != "kl"), scripts.get("^", ())
        if self.next.text in (*OPENERS, "{") and not self.is_unclear(name):
            is_braced, tokens = self.next.text == "{", self.bracketed()
            if is_braced and tokens and tokens[0].text in OPENERS and outermost(tokens) == [0]:
                tokens = tokens[1:-1]
            args, count = self.contents(tokens)
            is_pair = name == "kl" or (name in ("cov", "corr") and len(split(tokens, ";")) == len(args) == 2)
            node = self.node("call", args, first, (name, len(args) if is_pair else count))
        else:
            node = self.unbracketed(name, first)
        if low or (high and not is_digit(spell(high))):
            return self.node("scripted", (node,), first, (low, high))
        return self.raised(node, high) if high else node

    def is_unclear(self, name: str) -> bool:
        """Whether what follows this bracket may well be inside the function too, as in E(y - μ)²."""
        if self.next.text != "(" or name not in ("mean", "trace"):
            return False
        end = self.closing(self.k)
        after, inside = spell(self.tokens[end + 1 : end + 5]), self.tokens[self.k + 1 : end]
        texts = {inside[k].text for k in outermost(inside) if k}
        if name == "trace" or r"\mid" in texts:
            return name == "trace" and after.startswith("^-")
        return after[:1] in ("^", "'", "(") if texts & {"+", "-"} else after[:1] == "^" and is_digit(after[1:2])

    def unbracketed(self, name: str, first: Token) -> Node:
        def called(body: Node) -> Node:
            return Node("call", (body,), first.start, body.end, (name, 1))

        def ends() -> bool:
            if self.next.text in ("(", "[") and name not in _LINEAR:
                head = head_of(self.last_factor)
                return head not in _USUAL_FUNCTIONS and head not in self.grammar.functions
            return self.next.text in _ENDS_ARGUMENT

        is_unclear = self.next.text == "("
        is_centred = is_unclear and any(t.text in ("+", "-") for t in self.tokens[self.k : self.closing(self.k)])
        body = self.product(ends)
        if is_unclear:
            outside = _at_head(body, lambda group: called(group)._replace(args=group.args or (group,)))
            readings = (called(body), outside) if is_centred or name == "trace" else (outside, called(body))
            message = "is what follows the bracket inside the function or outside it? Use square brackets"
            return self.node("unclear", readings, first, message + " round all that is in")
        goes_on = name == "log" and (sp.FUNCTIONS.get(self.next.text) == "exp" or self.next.text == r"\prod")
        if name in _LINEAR or not (goes_on or self.next.text in ("/", "(", "[")):
            return called(body)._replace(data=("bare mean" if first.text == "E" else name, 1))
        sign = self.accept("/")
        rest = self.node("over", (self.factor(),), sign) if sign else self.factor()
        whole = self.node("product", (*(body.args if body.kind == "product" else (body,)), rest), body)
        readings = (self.node("product", (called(body), rest), first), called(whole))
        message = "put brackets round the argument of this function"
        return self.node("unclear", readings[::-1] if goes_on else readings, first, message)

    # ---- Laws

    def at_law(self, expected: bool) -> bool:
        """Whether a law starts here. Where none is `expected`, only N(m, S) and laws named by a word are laws."""
        token = self.next
        if token.text in self.grammar.words or token.text in self.grammar.functions:
            return False
        if expected and token.text in sp.LAWS:
            return self.ahead() in ("(", "[", r"\{", "_", "^")
        if not token.text.isalpha() or not self.is_called():
            return False
        if expected:
            return token.text not in sp.FUNCTIONS and (len(token.text) > 1 or token.font == "cal")
        if token.text != "N":
            return token.text in sp.LAWS and len(token.text) > 2 and token.text != "Exp"
        k = self.after_scripts()
        return len(split(self.tokens[k + 1 : self.closing(k)], ",")) == 2

    def distribution(self) -> Node:
        """The side after ~. A `law` node holds the parameters, then the scale if there is one, as σ² χ² has."""
        k, first = self.k, self.next
        if first.font == "cal" and self.tokens[k + 1].font == "cal":  # as in \mathcal{IG}
            return self.expression()
        scale = [] if self.at_law(True) else [self.product(lambda: self.at_law(True) or self.next.text == "*")]
        if scale and self.next.text in _ENDS_SIDE:
            is_pair = scale[0].kind == "matrix" and scale[0].data == len(scale[0].args) == 2
            return self.node("law", scale[0].args, first, ("moments", 2)) if is_pair else scale[0]
        self.accept("*")
        if not self.at_law(True):
            return self.again(k)
        law = self.law()
        if law.kind == "law" and (sign := self.accept("/")):
            scale = [
                self.node("frac", (*(scale or [self.node("number", (), sign, Fraction(1))]), self.factor()), first)
            ]
        if (scale and law.kind != "law") or (self.grammar.page and self.next.text not in _ENDS_SIDE):
            return self.again(k)
        return self.node(law.kind, (*law.args, *scale), first, law.data)

    def again(self, k: int) -> Node:
        self.k, self.next = k, self.tokens[k]
        return self.expression()

    def law(self) -> Node:
        first = self.take()
        name, scripts = sp.LAWS.get(first.text, "?" + first.text), self.scripts()
        low, is_sized = scripts.get("_", ()), name not in ("chi2", "student", "fisher")
        if low and low[0].text == "(" and outermost(low) == [0]:
            low = low[1:-1]
        parameters = tuple(map(self.inner, split(low, ","))) if low and not is_sized else ()
        point: tuple[Node, ...] = ()
        if self.next.text in OPENERS:
            args, count = self.contents(tuple(t._replace(note="") if t.text == "," else t for t in self.bracketed()))
            point, args = (args[:count], args[count:]) if count < len(args) else ((), args)
            if parameters and len(args) == 1 and len(parameters) == _COUNTS[name]:
                name = "noncentral " + name
            parameters += args
        if self.grammar.page and len(parameters) > _COUNTS.get(name, len(parameters)):
            name = "?" + first.text  # such as the t law of a vector
        needed = _COUNTS.get(name, len(parameters))
        if len(parameters) != needed or not needed or spell(scripts.get("^", ())) != "2" * name.endswith("chi2"):
            message = f"this law takes {'two parameters' if needed == 2 else 'one parameter'}"
            raise fault(message, first.start, self.end)
        if low and name in ("normal", "wishart"):
            k = int(name == "wishart")
            sized = self.node("sized", (parameters[k], self.inner(low)), first)
            parameters = (*parameters[:k], sized, *parameters[k + 1 :])
        law = self.node("law", parameters, first, (name, needed))
        if len(point) > 1:
            point = (Node("matrix", point, point[0].start, point[-1].end, len(point)),)
        return self.node("density", (*point, law), first) if point else law

    # ---- What has a variable of its own

    def operator(self) -> Node:
        first = self.take()
        name, scripts = {r"\Sigma": r"\sum", r"\Pi": r"\prod"}.get(first.text, first.text), self.scripts()
        low, high = scripts.get("_", ()), scripts.get("^", ())
        if name in sp.BIG:
            high = high[2:] if spell(high[:2]) == spell(low[:2]) and spell(high[1:2]) == "=" else high
            args = (self.term(), self.inner(high)) if high else (self.term(),)
            return self.node("big", args, first, (sp.BIG[name], low * (spell(low) != "1")))
        if name == r"\int":
            return self.integral(first, low, high)
        if high and (spell(high) != "2" or name not in (r"\nabla", r"\partial")):
            raise fault("this operator takes no such superscript", first.start, self.end)
        order = 2 if high else 1
        if name == r"\partial" and not low:
            above = None if self.next.text == "/" else self.product(lambda: self.next.text == "/")
            if not (self.accept("/") and self.next.text == name):
                raise fault(r"a derivative is written \frac{\partial f}{\partial b}", first.start, first.end)
            variables = []
            while self.accept(name):
                variables.append(self.factor())
            return self.derivative(above or self.term(), variables, order, first)
        if name in (r"\nabla", r"\partial"):
            body = self.term()
            if not low:
                return self.node("gradient", (body,), first, order)
            return self.node("derivative", (body, *[self.inner(low)] * order), first)
        if name in sp.LIMITS:
            return self.node("limit", (self.expression(),), first, (sp.LIMITS[name], low))
        if not low and self.next.text in OPENERS and split(self.tokens[self.k + 1 : self.closing(self.k)], ",")[1:]:
            return self.call(sp.OPTIMA[name], first)
        return self.node("optimum", (self.expression(),), first, (sp.OPTIMA[name], low))

    def at_differential(self) -> bool:
        return bool(self.integrals) and self.next.text == "d" and self.ahead() not in (*ENDINGS, "_", "(", "'", "^")

    def integral(self, first: Token, low: Tokens, high: Tokens) -> Node:
        if self.next.text == "{":  # they may hold the differential too
            del self.tokens[self.closing(self.k)]
            self.take()
        self.integrals += 1
        variables = self.differentials()
        has_end = not variables and any(token.text == "d" for token in self.tokens[self.k : self.k + 500])
        is_bare = self.next.text in ENDINGS - sp.SIGNS
        body = self.node("number", (), first, Fraction(1)) if is_bare else self.expression() if has_end else self.term()
        variables += self.differentials()
        self.integrals -= 1
        return self.node("integral", (body, *variables), first, (low, high))

    def differentials(self) -> list[Node]:
        """An inner integral takes one, and leaves the others."""
        found: list[Node] = []
        while self.at_differential() and not (found and self.integrals > 1):
            self.take()
            found.append(self.factor())
        return found

    def fraction(self) -> Node:
        first = self.take()
        above, below = self.argument(), self.argument()
        sign = above[0].text if above else ""
        if sign == r"\partial" and self.grammar.page and below and below[0].text != sign:
            below = (above[0], *below)
        is_differential = sign in (r"\partial", "d") or (sign == r"\delta" and self.grammar.page)
        is_differential &= sign not in self.grammar.words and len(below) > 1 and below[0].text == sign
        if is_differential and self.grammar.page and spell(below[1:3]) == "^2" and below[3:]:  # as in ∂²f/∂²x
            below = (below[0], *below[3:]) * 2
        if not is_differential or below[1].text in (*ENDINGS, "_", "^", "'"):
            return self.node("frac", (self.inner(above), self.inner(below)), first)
        top = Cursor(above[1:], self.grammar, self.depth, first.start)
        order = spell(top.script()) if top.accept("^") else "1"
        variables = [self.inner(piece) for piece in split(below[1:], sign)]
        body = self.inner(tuple(top.tokens[top.k : -1])) if top.next.text else self.term()
        whole = self.derivative(body, variables, int(order) if is_digit(order) and len(order) == 1 else 0, first)
        if top.next.text or not _may_end_at_bracket(body):
            return whole
        ended = whole._replace(args=(body.args[0], *whole.args[1:]), end=body.args[0].end)
        readings = (whole, self.node("product", (ended, *body.args[1:]), first))
        message = "does the derivative end with its bracket? Put brackets round it, or round all that is in it"
        return self.node("unclear", readings, first, message)

    def derivative(self, body: Node, variables: list[Node], order: int, first: Token) -> Node:
        if len(variables) == 1 < order and variables[0].kind == "power" and variables[0].args[1].data == order:
            variables = [variables[0].args[0]] * order
        if order != len(variables):
            message = "the order of this derivative differs above and below"
            raise fault(message, first.start, variables[-1].end, Cause.MALFORMED)
        return self.node("derivative", (body, *variables), first)
