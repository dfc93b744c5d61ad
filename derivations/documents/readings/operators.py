"""From an expression to a term, under one set of choices. What has no meaning becomes an opaque symbol."""

from __future__ import annotations

from abc import ABC
from collections.abc import Callable
from fractions import Fraction

from derivations.documents.context import expressions as ex
from derivations.documents.context.expressions import Expr, constant, hatted, named, reindexed, substituted
from derivations.documents.context.passage import Passage
from derivations.documents.readings.choices import Choices
from derivations.documents.readings.sizes import MisfitError, UnreadableError
from derivations.documents.readings.symbols import Symbols
from derivations.latex import readers
from derivations.terms import ONE, Dim, Term, build, subterms
from derivations.terms.optima import best_value
from derivations.terms.rewrite import unfolded

MAX_DEPTH, MAX_EXPONENT, MAX_NODES = 80, 100, 4000
_OF_SCALARS = frozenset({"log", "exp", "logit", "sd", "corr"})
_UNDONE = {"inv": "inv", "log": "exp", "neg": "neg", "transpose": "transpose"}


class Operators(Symbols, ABC):
    def __init__(self, passage: Passage, choices: Choices) -> None:
        super().__init__(passage, choices)
        readers.load_fragments()
        self.read: dict[tuple[Expr, tuple[Term, ...]], Term] = {}
        self.ones: list[Term] = []
        self.written: list[Dim] = []  # the letters that the page uses as sizes
        self.is_termwise = False  # whether a sum is differentiated term by term, so that some terms are constant
        self.splits = False  # whether a sum from 0 is its first term and a sum from 1

    def term(self, e: Expr) -> Term:
        key = e, tuple(self.bound.values())
        if key in self.read:
            return self.read[key]
        reader: Callable[[Expr], Term] = getattr(self, "_" + e.kind, self.unknown)
        try:
            made = self.name(e) if e.kind == "name" else self.defined(e) or reader(e)
        except UnreadableError:
            made = self.unknown(e)
        except MisfitError as misfit:
            raise MisfitError(str(misfit), misfit.labels or e.labels) from None
        if made.depth > MAX_DEPTH or len(self.read) > MAX_NODES:
            raise MisfitError("with its definitions, this step is too large")
        if e.kind in ("name", "apply") and e.label != "I":  # each I and 0 has a size of its own
            self.read[key] = made
        return made

    def shaped(self, e: Expr) -> Term:
        """The term, as a scalar unless something has shown that it is more."""
        return self.sizes.settle(self.term(e))

    def array(self, e: Expr) -> Term:
        return self.sizes.settle(self.term(e), rows=False)

    def dim(self, e: Expr) -> Dim:
        if e.kind == "name" and not e.indices and e.label not in self.bound:
            self.written.append(Dim.of(e.label))
            return self.written[-1]
        if e.kind == "number" and e.data.denominator == 1 and e.data < 1000:
            return Dim(int(e.data))
        if e.kind not in ("add", "neg"):
            raise UnreadableError
        total = Dim()
        for sign, part in ex.summands(e):
            total = total.plus(self.dim(part), sign)
        return total

    # ---- Arithmetic

    def _number(self, e: Expr) -> Term:
        return build.num(e.data) if e.data else build.zero(self.sizes.new("soft"), self.sizes.new("soft"))

    def _ones(self, e: Expr) -> Term:
        self.ones.append(build.ones(self.sizes.new("rows")))
        return self.ones[-1]

    def _constant(self, e: Expr) -> Term:
        """What a proportionality leaves out."""
        return self.leaf(f"C_{{{e.data!r}}}", e, "scalar")

    def _sized(self, e: Expr) -> Term:
        base, dims = e.args[0], [self.dim(size) for size in e.args[1:]]
        dims = [self.sizes.new() if dim in (Dim.of("i"), Dim.of("j")) else dim for dim in dims]  # that of group i
        if not all(dim.parts or 1 <= dim.constant <= 20 for dim in dims):
            raise UnreadableError
        if base.kind == "name":
            return build.eye(dims[0])
        if base == ex.ZERO:
            return build.zero(*dims[:2])
        column = build.ones(dims[0])
        return column if dims[1:] in ([], [ONE]) else build.mul(column, build.transpose(build.ones(dims[1])))

    def _unclear(self, e: Expr) -> Term:
        return self.term(e.args[self.choices.choose(("unclear", e), [0.3 * k for k in range(len(e.args))])])

    def _neg(self, e: Expr) -> Term:
        return self.undone("neg", build.neg, self.term(e.args[0]))

    def _add(self, e: Expr) -> Term:
        terms = [self.term(arg) for arg in e.args]
        terms = [self.sizes.current(term) for term in terms]
        column = next(
            (t for t in terms if t.shape[1] == ONE != t.shape[0] and not self.sizes.is_soft(t.shape[0])), None
        )
        if column and any(term.is_scalar for term in terms) and self.broadcasts(e, terms):
            terms = [build.mul(t, build.ones(column.shape[0])) if t.is_scalar else t for t in terms]
        if e.args[0] == ex.ONE and all(ONE not in t.shape and not self.sizes.is_soft(t.shape[0]) for t in terms[1:]):
            terms[0] = build.eye(terms[1].shape[0]) if self.choices.wants("unit matrix", 0.5) else terms[0]
        return self.make(build.add, *terms)

    def broadcasts(self, e: Expr, terms: list[Term]) -> bool:
        """Whether a lone scalar, as in y - ȳ, is added to every entry of a column."""
        lone = [next(ex.summands(arg))[1] for arg, term in zip(e.args, terms, strict=True) if term.is_scalar]
        is_mean = all(part.label.startswith(r"\bar") for part in lone)
        return all(part.kind == "name" for part in lone) and (is_mean or self.choices.wants("broadcast", 2))

    def _mul(self, e: Expr) -> Term:
        factors = [self.term(arg) for arg in e.args]
        for k in range(1, len(factors)):  # in A v, a soft v is a column
            before = self.sizes.current(factors[k - 1])
            is_met = before.shape[1] != ONE and not self.sizes.is_soft(before.shape[1]) and k + 1 == len(factors)
            if is_met and e.args[k].kind in ("add", "number", "name") and self.sizes.is_soft(factors[k].shape[0]):
                self.sizes.settle(factors[k], rows=False)
        factors = [self.sizes.settle(factor) for factor in factors]
        if e.data and len(factors) == 2 and all(f.shape[1] == ONE != f.shape[0] for f in factors):
            factors[0] = build.transpose(factors[0])  # a dot product
        return self.make(build.mul, *factors)

    def _div(self, e: Expr) -> Term:
        return self.make(build.div, self.term(e.args[0]), self.shaped(e.args[1]))

    def undone(self, op: str, constructor: Callable[[Term], Term], a: Term) -> Term:
        """Where S⁻¹ = A defined S, the inverse of S is A again."""
        is_undone = a.op == "name" and a.args[0].op == _UNDONE.get(op)
        return a.args[0].args[0] if is_undone else self.make(constructor, a)

    def _transpose(self, e: Expr) -> Term:
        a = self._ones(e) if e.args[0] == ex.ONE else self.array(e.args[0])
        return self.undone("transpose", build.transpose, a)

    def _inv(self, e: Expr) -> Term:
        return self.undone("inv", build.inv, self.shaped(e.args[0]))

    def _pinv(self, e: Expr) -> Term:
        return build.pinv(self.array(e.args[0]))

    def _sqrt(self, e: Expr) -> Term:
        return self.make(build.sqrt, self.shaped(e.args[0]))

    def _power(self, e: Expr) -> Term:
        a, value = self.shaped(e.args[0]), constant(e.args[1])
        if value is None:
            return self.make(build.power, a, self.shaped(e.args[1]))
        if max(abs(value.numerator), value.denominator) > MAX_EXPONENT:
            raise UnreadableError
        if value in (2, -2) and a.op == "name" and a.args[0].op == "sqrt":
            square = build.name(f"{a.data}^2", a.args[0].args[0])
            return square if value > 0 else self.make(build.inv, square)
        if value == 2 and a.shape[1] == ONE != a.shape[0] and self.choices.wants("squared length", 2.5):
            return build.mul(build.transpose(a), a)
        return self.make(build.sqrt, a) if value == Fraction(1, 2) else self.make(build.power, a, build.num(value))

    def _abs(self, e: Expr) -> Term:
        a = self.shaped(e.args[0])
        return build.abs(a) if a.is_scalar else build.norm(a) if a.shape[1] == ONE else self.make(build.det, a)

    def _norm(self, e: Expr) -> Term:
        a = self.array(e.args[0])
        if e.data == "1" and a.shape[1] == ONE:
            i = build.index("l", a.shape[0])
            return build.sum(i, build.abs(build.entry(a, i)))
        if e.data not in (None, "F", "2"):
            raise UnreadableError
        if e.data == "2" and a.shape[0] != ONE and not self.sizes.unify(a.shape[1], ONE):
            raise UnreadableError
        return build.norm(a)

    def _matrix(self, e: Expr) -> Term:
        cells = [self.term(cell) for cell in e.args]
        is_numeric = all(constant(cell) is not None for cell in e.args)
        cells = [
            t if c == ex.ZERO and not is_numeric else self.sizes.settle(t) for c, t in zip(e.args, cells, strict=True)
        ]
        if e.has("opaque") or len(cells) > 64:
            raise UnreadableError
        width = e.data
        if width == len(cells) and all(cell.is_scalar for cell in cells) and self.choices.wants(("upright", e), 0.5):
            width = 1
        return self.make(lambda *flat: build.block([flat[k : k + width] for k in range(0, len(flat), width)]), *cells)

    def _entry(self, e: Expr) -> Term:
        places = e.args[1].data.places
        if len(places) > 2 or not all(p in e.args[1].indices or (p.isdigit() and p != "0") for p in places):
            raise UnreadableError
        a = self.array(e.args[0])
        if a.is_scalar or (unfolded(a).op == "sym" and e.args[0].kind != "name"):
            raise UnreadableError
        return self.make(build.entry, a, *map(self.position, places))

    def _call(self, e: Expr) -> Term:
        name = e.data[0]
        if name not in readers.FUNCTIONS or e.given:
            raise UnreadableError
        terms = [self.shaped(arg) for arg in e.args]
        if name in _OF_SCALARS and not all(term.is_scalar for term in terms) and not e.has("transpose", "abs"):
            raise UnreadableError  # it may be meant of each entry
        if name in ("det", "rank", "trace") and terms[0].is_scalar and e.labels and all(map(ex.is_capital, e.labels)):
            raise MisfitError(f"{name} is of a matrix")
        if name == "diag" and len(terms) == 1 and terms[0].is_scalar and len(e.indices) == 1:
            return build.diag(self.term(ex.over("vector", e.indices[0], e.args[0])))
        if name == "log":
            return self.undone("log", build.log, terms[0])
        made = self.make(readers.FUNCTIONS[name], *terms)
        if any("·" in size and "?" in size for dim in made.shape for size, _ in dim.parts):
            raise UnreadableError  # a product of unknown sizes cannot be solved for
        return made

    # ---- Sums

    def _accent(self, e: Expr) -> Term:
        if e.data != r"\bar" or e.indices:
            raise UnreadableError
        return self.term(ex.over("average", "i", self.spread(e.args[0], "i")))

    def _big(self, e: Expr) -> Term:
        (op, _), (body, first, *last) = e.data, e.args
        letter = e.index
        if op == "prod" and body.kind == "mul" and body.args[-1].kind == "big" and letter not in body.args[-1].indices:
            own = e.with_args(
                ex.operation("mul", *body.args[:-1]), first, *last
            )  # a product ends where the next starts
            return self.term(ex.operation("mul", own, body.args[-1]))
        if op not in ("sum", "prod", "vector", "average"):
            raise UnreadableError
        if not letter:
            letter = ex.fresh_letter(body, set(self.bound))
            body = self.spread(body, letter)
        start = constant(first)
        if start not in (0, 1):
            raise UnreadableError
        if start == 0 and op in ("sum", "prod") and self.choices.choose("split", (0.5, 0.5), self.splits):
            rest = Expr("big", (body, ex.ONE, *last), (op, letter))
            return self.term(ex.operation("add" if op == "sum" else "mul", reindexed(body, {letter: "0"}), rest))
        limit = self.dim(last[0]).plus(ONE, int(1 - start)) if last else self.sizes.new("rows" if letter == "i" else "")
        is_counted = named(letter) in body.parts
        if (not limit.parts and not 1 <= limit.constant <= 20) or (start == 0 and is_counted):
            raise UnreadableError
        i, outer = build.index(letter, limit), self.bound
        self.bound = {**outer, letter: i}
        try:
            inner = self.shaped(body) if op != "sum" and op != "average" else self.term(body)
        finally:
            self.bound = outer
        if op == "vector" and not inner.is_scalar:
            row = unfolded(inner.args[0]).args[0] if inner.op == "transpose" and unfolded(inner.args[0]).args else inner
            if row.op == "row" and row.args[1].data[0] == letter:  # the rows x_iᵀ, one under another
                return row.args[0]
            raise UnreadableError
        if op == "average":
            return build.div(self.make(build.sum, i, inner), build.size(limit))
        return self.make(getattr(build, op), i, inner)

    # ---- Calculus

    def variable(self, e: Expr, f: Term) -> Term:
        """The variable of a derivative or an optimum. Whatever depends on it in a way that is hidden is unreadable."""
        labels = {t.data for t in subterms(f) if t.op in ("sym", "name")}
        if e.kind == "name" and not e.indices and e.label not in labels and hatted(e.label) in labels:
            e = named(e.data._replace(stem=hatted(e.data.stem)))
        v = self.term(e)
        core = v.args[0] if v.op in ("power", "entry") else v
        hidden = (self.origins[label] for label in self.opaque.values() if label in labels)
        stems = {ex.letter_of(stem) for stem in e.stems}
        is_hidden = any(ex.letter_of(stem) in stems for part in hidden for stem in part.stems)
        is_constant = f.op == "mul" and labels.isdisjoint(self.opaque.values())
        if core.op not in ("sym", "name") or is_hidden:
            raise UnreadableError
        if core.data not in labels and not (is_constant and self.is_termwise):
            raise UnreadableError
        return v

    def _derivative(self, e: Expr) -> Term:
        variables = [v.args[0] if v.kind == "transpose" else v for v in e.args[1:]]
        self.kept = self.kept | {v.label for v in variables if self.unfolding and v.label not in self.unfolding}
        f = self.shaped(e.args[0])
        if len(variables) == 2 and variables[0] == variables[1] and not variables[0].indices:
            v = self.sizes.settle(self.variable(variables[0], f))
            if not v.is_scalar:
                return self.make(build.hessian, f, v)
        for written, variable in zip(e.args[1:], variables, strict=True):
            v = self.sizes.settle(self.variable(variable, f))
            if v.op == "entry":
                if not f.is_scalar:
                    raise UnreadableError
                f = self.make(build.entry, self.make(build.grad, f, v.args[0]), *v.args[1:])
                continue
            f = self.make(build.grad, f, v)
            if not f.is_scalar and (written.kind == "transpose") != self.choices.wants("layout", 1.2):
                f = build.transpose(f)
        return f

    def _opaque(self, e: Expr) -> Term:
        """A ∇ with no variable is by the coefficients."""
        b = self.passage.setting.b
        if e.data[0] != "gradient" or (not e.args[0].labels & {b, hatted(b)} and e.args[0].kind != "name"):
            raise UnreadableError
        self.kept = self.kept | {b}
        return self.term(Expr("derivative", (e.args[0], *[named(b)] * (1 + e.data[1].startswith(r"\nabla^2")))))

    def _optimum(self, e: Expr) -> Term:
        if e.data not in ("argmin", "argmax", "min", "max") or len(e.args) != 2:
            raise UnreadableError
        f = self.shaped(e.args[0])
        v = self.sizes.settle(self.variable(e.args[1], f))
        if v.op not in ("sym", "power"):
            raise UnreadableError
        best = self.make(getattr(build, "arg" + e.data[-3:]), f, v)
        return best if e.data.startswith("arg") else best_value(best)

    def _at(self, e: Expr) -> Term:
        body, variable, point = e.args
        if variable.kind != "name" or point.kind != "name":
            raise UnreadableError
        return self.term(substituted(body, {variable: point}))
