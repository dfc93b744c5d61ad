"""From SymPy to LaTeX, with the givens that declare its symbols. What cannot be carried over exactly is refused."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import reduce
from typing import Any

import sympy
from sympy.matrices.expressions.matexpr import MatrixElement
from sympy.stats.rv import RandomSymbol

from derivations.errors import InputError
from derivations.latex.printer import to_latex
from derivations.latex.reading import read_claim, read_context, read_expression
from derivations.latex.sympy_indexed import with_entries
from derivations.terms import ONE, Dim, Relation, Term, build, subterms
from derivations.terms.dims import describe
from derivations.terms.identifiers import identifier, label_for
from derivations.terms.rewrite import as_dim

MAX_ORDER = 6
_SIGNS = {
    "positive": ">",
    "negative": "<",
    "zero": "=",
    "nonnegative": r"\ge",
    "nonpositive": r"\le",
    "nonzero": r"\ne",
}
_UNSTATABLE = (
    "integer",
    "rational",
    "irrational",
    "algebraic",
    "transcendental",
    "noninteger",
    "imaginary",
    "infinite",
)
_FUNCTIONS: dict[type, Callable[..., Term]] = {
    sympy.Transpose: build.transpose,
    sympy.Adjoint: build.transpose,
    sympy.Trace: build.trace,
    sympy.Determinant: build.det,
    sympy.log: build.log,
    sympy.exp: build.exp,
    sympy.Abs: build.abs,
    sympy.DiagMatrix: build.diag,
    sympy.DiagonalOf: build.diag,
}
_PREDICATES: dict[str, Callable[[Term], Relation]] = {
    "symmetric": lambda a: build.relation("=", build.transpose(a), a),
    "orthogonal": lambda a: build.relation("=", build.mul(build.transpose(a), a), build.eye(a.shape[0])),
    "invertible": lambda a: build.relation("!=", build.det(a), build.num(0)),
    "positive_definite": lambda a: build.relation("succ", a, build.zero(*a.shape)),
}


_MOMENTS: dict[str, Callable[..., Term]] = {"Expectation": build.mean, "Variance": build.var, "Covariance": build.cov}
_MOMENTS |= {"ExpectationMatrix": build.mean, "VarianceMatrix": build.var, "CrossCovarianceMatrix": build.cov}
#: How to write each law of `sympy.stats`, and its parameters there from those that SymPy has.
_LAWS: dict[str, tuple[str, Callable[..., tuple[Any, ...]]]] = {
    "NormalDistribution": ("N({}, {})", lambda mean, deviation: (mean, deviation**2)),
    "MultivariateNormalDistribution": ("N({}, {})", lambda mean, covariance: (mean, covariance)),
    "ChiSquaredDistribution": (r"\chi^2_{{{}}}", lambda k: (k,)),
    "StudentTDistribution": ("t_{{{}}}", lambda k: (k,)),
    "FDistributionDistribution": ("F_{{{}, {}}}", lambda a, b: (a, b)),
    "PoissonDistribution": (r"\operatorname{{Poisson}}({})", lambda mean: (mean,)),
    "BetaDistribution": (r"\operatorname{{Beta}}({}, {})", lambda a, b: (a, b)),
    "GammaDistribution": (r"\operatorname{{Gamma}}({}, {})", lambda shape, scale: (shape, 1 / scale)),
    "BernoulliDistribution": (r"\operatorname{{Bernoulli}}({})", lambda p, *values: (p,) * (values == (1, 0))),
}


def from_sympy(item: Any, model: str, texts: Sequence[str]) -> tuple[str, list[str]]:
    """Write an expression or a relation that follows these givens. Also returns the givens to put before it.

    A symbol with the name of one in the model or the givens is that one, and must have its shape.
    """
    if not isinstance(item, sympy.Basic | sympy.MatrixBase):
        raise InputError(f"LaTeX or SymPy is wanted, not {type(item).__name__}")
    if item in (sympy.true, sympy.false):
        raise InputError(f"SymPy has already made this {item}; write it with evaluate=False, or as LaTeX")
    item = item.as_immutable() if isinstance(item, sympy.MatrixBase) else item
    translation = _Translation(model, texts)
    try:
        translation.declare(item := with_entries(item))
        formula = translation.formula(item)
    except InputError:
        raise
    except ValueError as error:
        raise InputError(str(error)) from None
    latex = to_latex(formula)
    if isinstance(formula, Relation):
        sent, received = formula[1:], read_claim(latex, model, translation.givens).relations[0][1:]
    else:
        sent, received = (formula,), (read_expression(latex, model, translation.givens)[1],)  # type: ignore[assignment]
    if _letters(*sent) != _letters(*received):
        raise InputError(f"in LaTeX this is `{latex}`, where a letter has another meaning; rename the symbol")
    return latex, translation.givens[len(texts) :]


def _letters(*terms: Term) -> set[Term]:
    return {sub for sub in subterms(*terms) if sub.op in ("sym", "random", "eye", "ones", "pi")}


def _label(symbol: Any) -> str:
    label = label_for(str(symbol.name))
    if label is None:
        raise InputError(f"the name `{symbol.name}` is not read; use one such as A, x_0, beta or beta_hat")
    return label


def _law_of(variable: Any) -> tuple[str, tuple[Any, ...]] | None:
    """How the law of a random variable is written, and its parameters; None if it has none."""
    law = getattr(variable.pspace, "distribution", None)
    if law is None and not variable.pspace.args:
        return None
    form, convert = _LAWS.get(type(law).__name__, ("", lambda *_: ()))
    parameters = convert(*getattr(law, "args", ()))
    if not parameters or sympy.Tuple(*parameters).has(RandomSymbol):
        raise InputError(f"the law of `{variable.symbol}` is not read; write this in LaTeX")
    return form, parameters


class _Translation:
    def __init__(self, model: str, texts: Sequence[str]) -> None:
        self.model, self.givens = model, list(texts)
        self.terms: dict[Any, Term] = {}

    def read(self, latex: str) -> Term:
        return read_expression(latex, self.model, self.givens)[1]

    # ---- Symbols

    def declare(self, item: Any) -> None:
        laws = {variable: _law_of(variable) for variable in sorted(item.atoms(RandomSymbol), key=str)}
        self.fixed(sympy.Tuple(item, *(parameter for law in laws.values() if law for parameter in law[1])), set(laws))
        for variable, law in laws.items():
            label = _label(variable)
            said = rf"{label} \sim " + law[0].format(*(to_latex(self.term(part)) for part in law[1])) if law else None
            if self.known(label) is None:
                if variable.is_Matrix and not law:
                    self.matrix(variable, label, None)
                self.givens.append(said or rf"{label} \text{{ is random}}")
            elif not self.read(label).random or (said and said not in self.givens):
                raise InputError(
                    f"`{variable}` has another meaning in the model `{self.model}` or the givens; rename it"
                )
            self.terms[variable] = self.read(label)

    def known(self, label: str) -> Term | None:
        context = read_context(self.model, self.givens)
        terms = (term for term in (*context.names, *context.symbols) if not term.indices)
        return next((term for term in terms if identifier(term.data) == identifier(label)), None)

    def fixed(self, item: Any, random: set[Any]) -> None:
        matrices = sorted(item.atoms(sympy.MatrixSymbol) - random, key=str)
        shaped = item.atoms(sympy.MatrixSymbol, sympy.Identity, sympy.ZeroMatrix, sympy.OneMatrix)
        lengths = [length for matrix in shaped for length in matrix.shape]
        lengths += [limit[-1] for total in item.atoms(sympy.Sum, sympy.Product) for limit in total.limits]
        sizes = set().union(*(length.free_symbols for length in lengths))
        places = {place for entry in item.atoms(MatrixElement) for place in (entry.i, entry.j)}
        if loose := set().union(*(place.free_symbols for place in places)) & item.free_symbols - sizes:
            raise InputError(f"the index {min(loose, key=str)} is free; write this claim in LaTeX")
        scalars = sorted({s for s in item.free_symbols if isinstance(s, sympy.Symbol)} - sizes - random, key=str)
        labels = [_label(symbol) for symbol in (*sizes, *scalars, *matrices, *random)]
        if twice := next((label for label in labels if labels.count(label) > 1), None):
            raise InputError(f"two different symbols would both be written `{twice}`")
        known = {label: self.known(label) for label in labels}
        for symbol in (*sorted(sizes, key=str), *scalars, *matrices):
            label, old = _label(symbol), known[_label(symbol)]
            if symbol in matrices:
                self.matrix(symbol, label, old)
            else:
                self.scalar(symbol, label, old, symbol in sizes or bool(symbol.is_integer and symbol.is_positive))

    def scalar(self, symbol: Any, label: str, old: Term | None, is_size: bool) -> None:
        facts = [fact for fact in _UNSTATABLE if symbol.assumptions0.get(fact) and not (is_size and symbol.is_integer)]
        facts += [fact for fact in ("even", "odd", "prime", "composite") if symbol.assumptions0.get(fact)]
        if (facts and not symbol.is_zero) or not symbol.is_commutative or symbol.is_real is False:
            raise InputError(f"the assumptions on `{symbol}` cannot be stated here: symbols are real, or sizes from 1")
        if old and (is_size or not old.is_scalar):
            raise InputError(f"`{symbol}` has another meaning in the model `{self.model}` or the givens; rename it")
        if old is None and as_dim(self.read(label) if len(label) == 1 else build.pi()) is None:
            self.givens.append(rf"{label} \in \mathbb{{{'N' if is_size else 'R'}}}")
        sign = next((sign for fact, sign in _SIGNS.items() if symbol.assumptions0.get(fact)), None)
        if sign and not (is_size and symbol.is_nonnegative):
            self.givens.append(f"{old.data if old else label} {sign} 0")
        self.terms[symbol] = old or self.read(label)

    def matrix(self, symbol: Any, label: str, old: Term | None) -> None:
        rows, columns = map(self.dim, symbol.shape)
        if old is None:
            self.givens.append(rf"{label} \in \mathbb{{R}}^{{{rows} \times {columns}}}")
        elif old.shape != (rows, columns):
            shapes = f"{describe((rows, columns))} here, but {describe(old.shape)}"
            raise InputError(f"`{symbol}` is {shapes} in the model `{self.model}` or the givens; rename it")
        self.terms[symbol] = old or self.read(label)

    def dim(self, length: Any) -> Dim:
        dim = as_dim(self.term(sympy.sympify(length)))
        if dim is None or not (dim.parts or dim.constant > 0):
            raise InputError(f"a size is a whole number from 1, such as 3, n or p + 1, not {length}")
        return dim

    # ---- Formulas

    def formula(self, item: Any) -> Term | Relation:
        if isinstance(item, sympy.Rel):
            return build.relation(item.rel_op.replace("==", "="), self.term(item.lhs), self.term(item.rhs))
        if isinstance(item, sympy.AppliedPredicate) and str(item.function.name) in _PREDICATES:
            return _PREDICATES[str(item.function.name)](self.term(item.arguments[0]))
        return self.term(item)

    def term(self, e: Any) -> Term:
        if e in self.terms:
            return self.terms[e]
        if type(e) in _FUNCTIONS:
            return _FUNCTIONS[type(e)](*map(self.term, e.args))
        if type(e).__name__ in _MOMENTS:
            if len(e.args) > 1 + ("Covariance" in type(e).__name__):
                raise InputError("a conditional moment of SymPy is not read; write this in LaTeX")
            return _MOMENTS[type(e).__name__](*map(self.term, e.args))
        match e:
            case sympy.Derivative():
                return self.derivative(e)
            case sympy.Rational() | sympy.Float():
                return build.num(Fraction(str(e)))
            case sympy.Add():
                return build.add(*map(self.term, e.args))
            case sympy.Mul():
                return self.product(e)
            case sympy.Pow() | sympy.MatPow():
                return self.power(e)
            case sympy.Identity():
                return build.eye(self.dim(e.rows))
            case sympy.ZeroMatrix():
                return build.zero(*map(self.dim, e.shape))
            case sympy.OneMatrix():
                column, row = (build.ones(self.dim(length)) for length in e.shape)
                return column if row.is_scalar else build.mul(column, build.transpose(row))
            case sympy.BlockMatrix() | sympy.MatrixBase():
                cells = e.blocks if isinstance(e, sympy.BlockMatrix) else e
                return build.block([[self.term(cell) for cell in row] for row in cells.tolist()])
            case MatrixElement():
                a, i, j = self.term(e.parent), self.term(e.i + 1), self.term(e.j + 1)
                return a if a.is_scalar else build.entry(a, i) if a.shape[1] == ONE else build.entry(a, i, j)
            case sympy.Sum() | sympy.Product():
                return self.ranged(e)
        if e in (sympy.pi, sympy.E):
            return build.pi() if e is sympy.pi else build.exp(build.num(1))
        raise InputError(f"SymPy's {type(e).__name__} is not read; write this in LaTeX")

    def derivative(self, e: Any) -> Term:
        if not all(count.is_Integer and count <= MAX_ORDER for _, count in e.variable_count):
            raise InputError(f"the order of a derivative must be a number up to {MAX_ORDER}")
        found = self.term(e.expr)
        for variable, count in e.variable_count:
            by = self.term(variable)
            if by.op not in ("sym", "random", "name"):
                raise InputError(f"a derivative is read only by a whole symbol, not by {variable}")
            if count == 2 and not by.is_scalar:
                found = build.hessian(found, by)
            else:
                found = reduce(build.grad, [by] * count, found)
        return found

    def product(self, e: Any) -> Term:
        negative = e.args[0].is_Number and e.args[0] < 0
        factors = [-e.args[0], *e.args[1:]] if negative else e.args
        whole = build.mul(*[self.term(factor) for factor in factors if factor != 1] or [build.num(1)])
        return build.neg(whole) if negative else whole

    def power(self, e: Any) -> Term:
        base, exponent = self.term(e.base), self.term(e.exp)
        if e.exp.is_Rational and e.exp.q > 2:
            raise InputError(f"only whole powers and halves are read, not {e.exp}")
        return (
            build.inv(base)
            if e.exp == -1
            else build.sqrt(base)
            if e.exp == sympy.S.Half
            else build.power(base, exponent)
        )

    def ranged(self, e: Any) -> Term:
        """SymPy counts entries from 0, so a sum may run from 0 to n - 1, or from 1 to n."""
        *inner, (symbol, low, high) = e.limits
        if low not in (0, 1):
            raise InputError("a sum or a product must start at 0 or 1")
        taken = {term.data[0] if term.op == "index" else term.data for term in self.terms.values()}
        letter = next(
            letter for letter in "ijklmrstuvwabcdfgh" if letter not in taken and as_dim(self.read(letter)) is None
        )
        i, dummy = build.index(letter, self.dim(high - low + 1)), sympy.Dummy(integer=True)
        self.terms[dummy] = i
        body = self.term((type(e)(e.function, *inner) if inner else e.function).subs(symbol, dummy - 1 + low))
        del self.terms[dummy]
        return (build.sum if isinstance(e, sympy.Sum) else build.prod)(i, body)
