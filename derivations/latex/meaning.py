"""From a tree to a term. Where a notation has two usual meanings, it is refused, not guessed."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache
from inspect import signature
from itertools import pairwise

from derivations.latex import readers, trees
from derivations.latex.alternatives import Alternative
from derivations.latex.binders import Binders
from derivations.latex.errors import Cause, fault
from derivations.latex.names import label_of
from derivations.latex.nodes import Node, head_of
from derivations.latex.shape_conventions import ends, is_function, is_marked, is_small
from derivations.latex.shapes import unknowns
from derivations.latex.tokens import spell
from derivations.terms import ONE, SCALAR, Relation, Term, build, subterms
from derivations.terms.rewrite import as_dim, fresh_index

ORDERS = ("<", "<=", ">", ">=")
PLAIN = ("=", "!=", *ORDERS, "succ", "succeq", "prec", "preceq")
_ARITHMETIC = frozenset({"add", "neg", "product", "frac", "power", "group", "transpose", "inv", "sqrt", "abs", "norm"})
_ARITHMETIC |= {"matrix", "trace", "det", "rank", "log", "exp"}
_BRACKETED = frozenset({"group", "power", "transpose", "inv", "pinv", "ginv", "sub", "either", "options", "call"})
_SCALAR_FUNCTIONS = frozenset({"p", "P", "L", r"\ell", r"\pi"})
MAX_DEPTH, MAX_EXPONENT = 100, 1000
_USUAL_FUNCTIONS = frozenset({"f", "g", "p", "l", "L", "F", r"\ell", r"\phi", r"\Phi", r"\Gamma", r"\psi"})


def _is_hidden_sum(node: Node) -> bool:
    return node.kind == "group" and node.data == "{" and node.args[0].kind == "add"


def _applied(before: Node, bracket: Node) -> str | None:
    """The letter before a bracket that no product needs, as in I⁻¹(β) and s(2x); or the σ of σ(a + b)."""
    head = head_of(before.args[0] if before.kind in ("inv", "either") else before)
    if not head or bracket.kind != "group" or bracket.data == "{":
        return None
    inside, is_bare = bracket.args[0].kind, before.kind == "symbol"
    is_needless = inside in ("symbol", "sub") or (inside in ("product", "neg") and is_bare and is_small(head))
    return head if is_needless or (is_bare and head == r"\sigma") else None


def _is_call_of_a_sum(node: Node) -> bool:
    """The bracket of E[z - μ]² and of tr(I - H)² would be needed for a power inside the function, too."""
    return node.kind == "call" and len(node.args) == 1 and node.args[0].kind == "add"


def _with_form_below(factors: tuple[Node, ...]) -> tuple[Node, ...]:
    """A row divides nothing, so in e′e/y′y and xᵀAx/xᵀBx all that ends in the same letter is below the line."""
    for k, over in enumerate(factors[:-1]):
        row, rest = over.args[0] if over.kind == "over" else over, factors[k + 1 :]
        is_form = row is not over and row.kind == "transpose" and trees.key(row.args[0]) == trees.key(rest[-1])
        if is_form and not any(factor.kind in ("over", "times") for factor in rest):
            form = Node("product", (row, *rest), row.start, rest[-1].end)
            return (*factors[:k], over._replace(args=(form,), end=form.end))
    return factors


def _is_column(a: Term) -> bool:
    """Of a column, a power or a root may be meant entry by entry."""
    return a.shape[1] == ONE != a.shape[0]


def _signless(total: Node) -> list[Node]:
    """The terms of a sum. A letter that is one of them, as in p(1 - p), is no function of the sum."""
    return [term.args[0] if term.kind == "neg" else term for term in total.args]


def by_entries(function: Callable[..., Term], *terms: Term) -> Term:
    """Beside a column, a scalar stands for each of its entries."""
    terms = tuple(build.num(0) if term.op == "zero" else term for term in terms)
    columns = [term for term in terms if term.shape[1] == ONE and not term.is_scalar and not unknowns(term.shape[0])]
    if not columns:
        return function(*terms)
    i = fresh_index(build.index("j", columns[0].shape[0]), *terms)
    return build.vector(i, function(*(build.entry(term, i) if term in columns else term for term in terms)))


def _constant(term: Term) -> Fraction | None:
    values = [value for arg in term.args if (value := _constant(arg)) is not None] if term.op in ("neg", "div") else []
    if term.op == "neg" and values:
        return -values[0]
    if term.op == "div" and len(values) == 2 and values[1]:
        return values[0] / values[1]
    return term.data if term.op == "num" else None


@cache
def _takes(constructor: Callable[..., Term], count: int) -> bool:
    try:
        signature(constructor).bind(*range(count))
    except TypeError:
        return False
    return count > 0


class Meaning(Binders):
    def term(self, node: Node) -> Term:
        node, above = self.usual(node), self.above
        if node.kind == "product" and any(arg.kind in _BRACKETED for arg in node.args[1:]):
            node = trees.with_calls(node, self.is_function)
        kind = node.data[0] if node.kind == "call" else node.kind
        self.above = above if kind in _ARITHMETIC else [*above, kind]
        plugged = (reader(self, node) for reader in readers.NODES.get(node.kind, ()))
        term = next(filter(None, plugged), None) or self.built_in(node)
        self.above = above
        if term.depth > MAX_DEPTH:
            raise fault(f"with its definitions, a formula may be at most {MAX_DEPTH} deep", node.start, node.end)
        return term

    def built_in(self, node: Node) -> Term:
        match node.kind:
            case "number" if node.data == 0 and not self.sizing:
                shape = self.unknown(node, "zero"), self.unknown(node, "zero", "c")
                return build.num(0) if shape == SCALAR else build.zero(*shape)
            case "number":
                return build.num(node.data)
            case "ones":
                n = self.unknown(node, "ones")
                self.refuse_shrunk(n == ONE)
                return build.ones(n)
            case "symbol":
                return self.symbol(node)
            case "sub":
                return (
                    self.norm(node.args[0], spell(node.data)) if node.args[0].kind == "norm" else self.subscripted(node)
                )
            case "either":
                return self.term(node.args[0 if self.entry_of_result(node) else 1])
            case "group":
                return self.term(node.args[0])
            case "options":
                return self.term(node.args[self.choose(node, (0, 1))])
            case "sized":
                centre = self.term(node.args[0])
                self.make(node, build.add, centre, build.zero(self.dim(node.args[1])))  # only to fit the shapes
                return centre
            case "neg" if _is_hidden_sum(node.args[0]):
                raise fault("braces are invisible: put brackets round this sum", node.start, node.end)
            case "transpose":
                return self.transpose(node)
            case "inv" if _is_call_of_a_sum(call := node.args[0]) and self.takes(Alternative.INSIDE):
                return self.term(call._replace(args=(node._replace(args=call.args),)))
            case "add" | "neg" | "inv" | "pinv" | "sqrt" | "frac":
                constructor = build.div if node.kind == "frac" else getattr(build, node.kind)
                args = [self.term(arg) for arg in node.args]
                if node.kind == "pinv" and args[0].is_scalar and self.takes(Alternative.POSITIVE):
                    return readers.FUNCTIONS["max"](args[0], build.num(0))
                return self.make(node, constructor, *args, lenient=node.kind == "sqrt" and _is_column(args[0]))
            case "norm":
                return self.norm(node, "")
            case "matrix":
                cells = [self.term(cell) for cell in node.args]
                return self.make(node, build.block, [cells[k : k + node.data] for k in range(0, len(cells), node.data)])
            case "product" | "power" | "abs" | "apply" | "call" | "law" | "big" | "derivative" | "optimum":
                return getattr(self, node.kind)(node)
            case "infix" if node.data in readers.FUNCTIONS:
                return self.make(node, readers.FUNCTIONS[node.data], *map(self.term, node.args))
            case "opaque":
                return self.opaque(node, node)
            case "unclear":
                raise fault(node.data, node.start, node.end, Cause.AMBIGUOUS)
            case "dots":
                raise fault(r"dots are not read; write a \sum, or a vector", node.start, node.end, Cause.UNSUPPORTED)
        raise fault("this is not read here", node.start, node.end, Cause.UNSUPPORTED)

    def is_function(self, head: Node) -> bool:
        label = label_of(head) if head.kind in ("symbol", "sub") else None
        if (label_of(head) or "").removesuffix("^2") in (r"\sigma_u", r"\sigma_v"):  # the spread of an error
            return False
        unknown = label and not self.known(label) and is_function(self.use(label)) and not self.has_entries(head)
        return bool(unknown) or head.kind == "opaque" or any(test(self, head) for test in readers.HEADS)

    def has_entries(self, head: Node) -> bool:
        """Whether this is a letter that has a meaning by itself, or by its index."""
        indexed = head.kind == "sub" and any(self.could_index(token.text) for token in head.data)
        label = head_of(head) or ""
        known = head.kind == "sub" and self.known(label) and not self.lookup(label, head).is_scalar
        return (
            indexed
            or known
            or label in ("I", "i", "j", r"\pi", "Y")
            or label.startswith(r"\bar")
            or self.is_index(label)
        )

    def opaque(self, node: Node, head: Node) -> Term:
        """What is not understood is a symbol: the same text has the same value. It may stand only in plain algebra."""
        label, name, letters = trees.key(node), trees.key(head), trees.letters(node)
        advice = rf"`{name}` is not read; if it is a function, define it, as in `{name}(b) := ...`"
        advice += r", and if it is a factor, write \cdot" * (head.kind != "opaque")
        if self.above[:-1] or any(map(self.is_index, letters)) or letters & {"i", "j"}:
            raise fault(advice, head.start, head.end, Cause.FUNCTION, name)
        self.scope.unsure = advice
        if not self.known(label):
            inside = letters - trees.letters(head) or letters
            wide = any(not self.lookup(a, node).is_scalar if self.known(a) else not is_small(a) for a in inside)
            matrix = (wide or node is head) and name not in _SCALAR_FUNCTIONS
            self.declare(label, (self.unknown(node, "symbol"), self.unknown(node, "symbol", "c")) if matrix else SCALAR)
        return self.lookup(label, node)

    def entry_of_result(self, node: Node) -> bool:
        """Whether A^{-1}_{jj} is an entry of the inverse, as it is unless A_{jj} is a name."""
        base, lowered = node.args[2], node.args[1].args[0]
        if base.kind == "group":
            return len(self.places(node.args[0].data, 2)) == 2
        matrix = self.scope.table.get(base.data[0])
        if not matrix or ONE in matrix.term.shape or self.known(label_of(lowered)):
            return False
        return len(self.places(node.args[0].data, 2)) == 2 and not {"*", "."} & set(spell(node.args[0].data))

    def transpose(self, node: Node) -> Term:
        base = node.args[0]
        if base.kind == "number" and base.data == 11:
            n = self.unknown(node, "ones")
            return build.mul(build.ones(n), build.transpose(build.ones(n)))
        a = self.term(base._replace(kind="ones") if base.kind == "number" and base.data == 1 else base)
        if a.is_scalar and self.known("T") and self.lookup("T", node).is_scalar and node.data == "T":
            raise fault(r"is T a power here? Write the transpose as ^\top, or use another letter", node.start, node.end)
        is_number = a.is_scalar and (a.op in ("name", "entry") or all(t.is_scalar for t in subterms(a)))
        if is_number and node.data == "'" and ONE not in self.scope.sizes.values() and not self.squeezed(a):
            message = r"this is a number: write \frac{d}{dx} for a derivative, or a new letter for a new name"
            raise fault(message, node.start, node.end)
        if a.is_scalar and a.op in ("name", "entry"):
            self.scope.unsure = f"`{trees.key(base)}` is a scalar here, yet it is transposed"
        if node.data == "'" and self.may_be_function(a):
            self.scope.unsure = r"a prime was taken for a transpose; for a derivative, write \frac{d}{dx}"
        if squeezed := self.squeezed(a):
            raise fault(f"the shapes fit only if `{squeezed}` is a scalar, yet it is transposed", node.start, node.end)
        return build.transpose(a)

    def may_be_function(self, a: Term) -> bool:
        """Whether a primed term is seldom a matrix: the f of f′, or one whose small letters only fit as matrices."""
        unknown = [t for t in subterms(a) if t in self.scope.inferred.values() and is_small(t.data)]
        return any(t.shape[1] != ONE or t.data in _USUAL_FUNCTIONS for t in unknown)

    def squeezed(self, a: Term) -> str | None:
        """An undeclared symbol that is a scalar only because that fits, if all of this term is made of scalars."""
        leaves = [t for t in subterms(a) if t.op in ("sym", "random")]
        entry = a.op == "entry" and a.args[0] in leaves
        if not a.is_scalar or not (entry or all(t.is_scalar for t in leaves)):
            return None
        signed = {h.left for h in self.scope.hypotheses if h.op in ("<", "<=", ">", ">=")}
        laws = dict(self.scope.laws)
        reach = subterms(*leaves, *(laws[t] for t in leaves if t in laws and t.is_scalar))
        return next((t.data for t in reach if t in self.scope.inferred.values() and t not in signed), None)

    def product(self, node: Node) -> Term:
        factors: list[Term] = []
        children = _with_form_below(node.args)
        for k, (call, after) in enumerate(pairwise(children)):
            if _is_call_of_a_sum(call) and after.kind in ("group", "symbol") and self.takes(Alternative.FURTHER):
                inside = node._replace(args=(call._replace(kind="group", data="("), *children[k + 1 :]))
                children = (*children[:k], call._replace(args=(inside,)))
                break
        for before, child in zip((None, *children), children, strict=False):
            if child.kind == "opaque" and not child.args:  # it may as well be an operator
                raise fault(f"`{trees.key(child)}` is not read", child.start, child.end)
            factor = self.term(child.args[0] if child.kind in ("over", "times") else child)
            self.check_neighbours(before, child, factors[-1] if factors else factor)
            if child.kind == "over":
                factors = [
                    self.make(
                        node, build.div, self.make(node, build.mul, *factors), factor, lenient=child is not children[-1]
                    )
                ]
                continue
            if before and before.kind == "over" and child.kind not in ("times", "big") and factor.is_scalar:
                spaced = before.args[0].kind == "number" and (before.end < child.start or child.kind == "call")
                if not spaced:
                    raise fault("is this factor above the line or below it? Use brackets", before.start, child.end)
            factors = self.times(node, before, child, factors, factor) if before else [factor]
        may_be_dot = any(child.kind == "times" for child in children) and any(map(_is_column, factors[:-1]))
        whole, first = self.make(node, build.mul, *factors, lenient=may_be_dot), node.args[0]
        is_inner = first.kind == "transpose" and first.data is None and first.start < first.args[0].start  # ⟨A, B⟩
        return self.make(node, build.trace, whole) if is_inner and not whole.is_scalar else whole

    def times(self, node: Node, before: Node, sign: Node, factors: list[Term], factor: Term) -> list[Term]:
        """The factors with one more. Between arrays, a written sign may be that of another product."""
        if sign.kind != "times" or factor.is_scalar or all(each.is_scalar for each in factors):
            return [*factors, factor]
        if sign.data == "entrywise":
            raise fault("in code, `*` is entrywise; write %*% or .*", sign.start, sign.end)
        if sign.data == "star" and self.takes(Alternative.ENTRYWISE):
            return [self.make(node, readers.FUNCTIONS["odot"], self.make(node, build.mul, *factors), factor)]
        is_dot = not factors[-1].is_scalar and self.are_vectors(before, sign)
        for column in (factors[-1], factor) if is_dot else ():
            self.fit(node, column.shape[1], ONE, "a dot product is of two columns")
        if not is_dot and factor.shape[0] != ONE and not unknowns(*factor.shape):
            so_far = self.make(node, build.mul, *factors)
            is_dot = _is_column(so_far) and (factor.shape[1] == ONE or so_far.shape[0] == factor.shape[0])
        if is_dot and sign.data == "times":
            raise fault(r"a cross product is not read; for a dot, write \cdot", sign.start, sign.end)
        return [build.transpose(self.make(node, build.mul, *factors)), factor] if is_dot else [*factors, factor]

    def are_vectors(self, *operands: Node) -> bool:
        letters = [(end, label_of(end) or "") for operand in operands for end in ends(operand)]
        marked = (is_marked(end) and (is_small(label) or label.startswith(r"\vec")) for end, label in letters)
        dotted = [label in self.scope.inferred and self.is_dotted(label) for _, label in letters]
        columns = (label in self.scope.table and _is_column(self.scope.table[label].term) for _, label in letters)
        return all(marked) or (any(dotted) and all(columns))

    def check_neighbours(self, before: Node | None, child: Node, last: Term) -> None:
        """Refuse two things side by side that look like a product, but may be something else."""
        start, message = (before or child).start, ""
        head = head_of(before) if before and child.kind == "group" else None
        if before and (function := _applied(before, child)):
            self.scope.unsure = rf"`{function}` was taken for a factor; define it as a function, or write \cdot"
        if _is_hidden_sum(child):
            message = "braces are invisible: put brackets round this sum"
        elif before and before.kind == "derivative" and child.kind == "group" and child.args[0].kind != "add":
            message = r"a derivative at a point is not read; if this is a factor, write \cdot"
        elif child.kind == "number" and child.data == 1 and not last.is_scalar:
            message = r"write a column of ones as \mathbf{1}"
        elif before and head and not (child.args[0].kind == "add" and head in map(label_of, _signless(child.args[0]))):
            plain = before.kind in ("symbol", "sub") and child.data == "(" and head not in self.scope.sizes
            usual = head in _USUAL_FUNCTIONS and head in self.scope.inferred and child.data == "("
            if (
                head in self.scope.grammar.functions
                or (usual and last.is_scalar)
                or (plain and (usual or child.args[0].kind in ("symbol", "sub", "number")))
            ):
                message = rf"is `{head}` a function here? Define it, as in `{head}(b) := ...`, or write \cdot"
                raise fault(message, start, child.end, Cause.FUNCTION, head)
        if message:
            raise fault(message, start, child.end)

    def power(self, node: Node) -> Term:
        base, high = node.args
        label = label_of(node)
        if label and self.known(label) and not (base.kind == "symbol" and self.is_index(base.data[0])):
            return self.lookup(label, node)
        squared = label_of(node._replace(args=(base.args[0], high))) if base.kind == "sub" else None
        if squared and (found := self.member(squared, base.data, base)):
            return found
        natural = base.kind == "symbol" and base.data[0] == "e"
        if label_of(high) == "t" and not (self.known("t") or self.is_index("t") or (natural and not self.known("e"))):
            transposed = self.transpose(node)
            if not transposed.is_scalar or base.kind != "symbol":
                return transposed
        if natural and not (self.known("e") and high.kind == "number"):
            if high.data == 2 and r"\hat e" in self.scope.modelled:
                self.scope.unsure = "`e^2` was taken for exp(2); for a residual, write its subscript"
            return self.make(node, by_entries, build.exp, self.term(high), lenient=True)
        if _is_call_of_a_sum(base) and self.takes(Alternative.INSIDE):
            return self.term(base._replace(args=(node._replace(args=(base.args[0], high)),)))
        a = self.term(base)
        is_bare_minus = high.kind == "neg" and high.end == node.end and high.args[0].kind != "number"
        if is_bare_minus and a.shape[1] != ONE:
            raise fault("is this a generalised inverse, or a power? Write ^{-} or ^{-k}", node.start, node.end)
        exponent = self.term(high) if a.is_scalar or ONE in a.shape else self.measure(high)
        value, dim = Fraction(0) if high.data == 0 else _constant(exponent), as_dim(exponent)
        if value is not None and max(abs(value.numerator), value.denominator) > MAX_EXPONENT:
            raise fault(f"an exponent may be at most {MAX_EXPONENT}", high.start, high.end)
        if value in (-1, Fraction(1, 2)):
            return self.make(node, build.inv if value == -1 else build.sqrt, a)
        exponent = build.num(value) if value is not None else build.size(dim) if dim else exponent
        is_other = not exponent.is_scalar or (_is_column(a) and (value is None or value > 0))
        return self.make(node, build.power, a, exponent, lenient=is_other)

    def abs(self, node: Node) -> Term:
        """Bars are the determinant of a matrix, and the length of a vector."""
        a = self.term(node.args[0])
        if a.shape[1] != ONE:
            return self.make(node, build.det, a, lenient=True)
        is_number = a.is_scalar or (unknowns(*a.shape) and self.choose(node, (0, 1)) == 0)
        return self.make(node, build.abs, a) if is_number else build.norm(a)

    def norm(self, node: Node, kind: str) -> Term:
        a = self.term(node.args[0])
        if kind not in ("", "F", "1", "2"):
            raise fault("the norms that are read are the Euclidean, the Frobenius and the 1-norm", node.start, node.end)
        if kind.isdigit() and a.shape[0] != ONE:
            self.fit(node, a.shape[1], ONE, "this norm is read for vectors only")
        if kind != "1":
            return build.norm(a)
        i = fresh_index(build.index("j", a.shape[0]), a)
        return build.sum(i, build.abs(self.make(node, build.entry, a, i, lenient=True)))

    def apply(self, node: Node) -> Term:
        head, *args = node.args
        definition = self.scope.table.get(label_of(head) or "")
        if definition is None or not definition.arguments or node.data < len(args):
            return self.opaque(node, head)
        if len(args) != len(definition.arguments):
            raise fault(f"this was defined with {len(definition.arguments)} argument(s)", node.start, node.end)
        points = [self.term(arg) for arg in args]
        if all(t.is_scalar for t in (definition.term, *definition.arguments)):
            return by_entries(lambda *entries: self.at_point(node, definition.arguments, entries), *points)
        return self.at_point(node, definition.arguments, points)

    def at_point(self, node: Node, arguments: Sequence[Term], points: Sequence[Term]) -> Term:
        head, values = node.args[0], dict(zip(arguments, points, strict=True))
        for old, new in values.items():
            self.make(node, build.add, old, new, lenient=True)
        moved = {old: new for old, new in values.items() if old is not new}
        return self.evaluated(node, self.term(head), moved) if moved else self.term(head)

    def call(self, node: Node) -> Term:
        name, count = node.data
        constructor = self.constructor(readers.FUNCTIONS, name.removeprefix("bare "), count, node)
        args = [self.term(arg) for arg in node.args[:count]]
        for condition in node.args[count:]:
            if self.term(condition).random:
                raise fault("conditioning is read only on what is fixed", condition.start, condition.end)
        if name in ("mean", "bare mean", "var", "cov", "corr", "sd") and not any(arg.random for arg in args):
            self.check_declared(args, node)
            if name == "bare mean":
                raise fault("is E a matrix here? Declare it, or write E[...]", node.start, node.end)
        columns = [a.args[0] if a.op == "entry" and name in ("var", "cov", "corr", "sd") else a for a in args]
        data = [a for a in columns if a.op == "sym" and a.data == "x" and "x" in self.scope.modelled]
        fixed_mean = any(a.op == "name" and a.data == r"\bar x" and not a.random for a in args)
        if fixed_mean and "X" in self.scope.modelled and name in ("var", "sd"):
            raise fault("in this model x is fixed; for a sample, give the x_i a law", node.start, node.end)
        if data and name in ("mean", "var", "cov", "corr", "sd"):
            message = r"x is fixed; for a moment of the sample, write \bar x, S_{xx}/(n - 1), S_{xy}/(n - 1) or r"
            raise fault(message, node.start, node.end, Cause.AMBIGUOUS)
        name = name.removeprefix("bare ")
        free = [i for i in args[0].indices if i.data[0] not in self.bound and not i.args]
        if name == "diag" and count == 1 and args[0].is_scalar and len(free) == 1:
            return build.diag(build.vector(free[0], args[0]))
        a = args[0]
        if name == "diag" and count == 1 and ONE not in a.shape and self.takes(Alternative.DIAGONAL):
            return build.diag(self.make(node, build.diag, a))
        if name in ("trace", "rank", "det"):
            squeezed = [t.data for t in subterms(a) if t in self.scope.inferred.values()]
            if len(squeezed) < 2 or not all(t.is_scalar for t in subterms(a)):
                squeezed = [label for label in squeezed if label.isupper()]
            if a.is_scalar and squeezed and all(self.scope.inferred[label].is_scalar for label in squeezed):
                raise fault(f"the shapes fit only if `{squeezed[0]}` is 1×1; declare it", node.start, node.end)
            self.scope.roles |= {(dim, "counted") for dim in a.shape if unknowns(dim)}
        return self.make(node, constructor, *args, lenient=name not in ("trace", "det"))

    def check_declared(self, fixed: list[Term], node: Node) -> None:
        """What has a moment or a law is seldom meant as fixed, unless it was declared so."""
        if unknown := sorted((t.data for t in subterms(*fixed) if t in self.scope.inferred.values()), key=is_small):
            message = rf"nothing here is random: give `{unknown[0]}` a law, or declare it fixed with \in"
            raise fault(message, node.start, node.end)

    def law(self, node: Node) -> Term:
        name, count = node.data
        return self.make(node, self.constructor(readers.LAWS, name, count, node), *map(self.term, node.args[:count]))

    def constructor(
        self, table: dict[str, Callable[..., Term]], name: str, count: int, node: Node
    ) -> Callable[..., Term]:
        if name not in table:
            raise fault(f"`{name.lstrip('?')}` is not read", node.start, node.end, Cause.UNSUPPORTED)
        if not _takes(table[name], count):
            raise fault("this takes another number of arguments", node.start, node.end)
        return table[name]

    def relate(self, op: str, left: Term, right: Node, node: Node) -> tuple[Relation, Term]:
        """Relate a term to the side after it. Returns that side's term too."""
        for reader in readers.RELATIONS.get(op, ()):
            if found := reader(self, left, right, node):
                return found
        if op in (":=", "iid") or right.kind == "set":
            raise fault("a declaration or a definition belongs in a given", node.start, node.end)
        if op not in (*PLAIN, "~", "perp"):
            raise fault("this relation is not read", node.start, node.end, Cause.UNSUPPORTED)
        term = self.term(right)
        if right.kind == "law" and op in ("=", "~"):
            op = "~"
            self.check_declared([] if left.random else [left], node)
            for scale in right.args[right.data[1] :]:
                left = self.make(node, build.div, left, self.term(scale), lenient=True)
        if op == "perp" and left.random != term.random:  # independence is trivial, so orthogonality decides a proof
            message = r"one side is fixed: write u^T v = 0 for orthogonal, or make both random for independent"
            if "given" in self.above or left.shape[0] != term.shape[0]:
                raise fault(message, node.start, node.end, Cause.AMBIGUOUS)
            self.scope.unsure = message
        if op == "perp" and not (left.random and term.random):
            inner = self.make(node, build.mul, build.transpose(left), term, lenient=True)
            self.fit(node, left.shape[0], term.shape[0], "orthogonal columns have the same length")
            return Relation("=", inner, build.num(0) if inner.is_scalar else build.zero(*inner.shape)), term
        for side in (left, term) if op in ("<", "<=", ">", ">=") else ():
            if side in self.scope.inferred.values() and side.data.isupper() and side.shape[1] != ONE:
                message = (
                    rf"is `{side.data}` a matrix? Then write \succ or \succeq; if not, declare it \in \mathbb{{R}}"
                )
                raise fault(message, node.start, node.end)
        lenient = op in ("<", "<=", ">", ">=") and not (left.is_scalar and term.is_scalar)
        return self.make(node, build.relation, op, left, term, lenient=lenient), term
