"""`check_formula`: testing a function against the formula that it is meant to compute."""

from __future__ import annotations

import inspect
import textwrap
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from derivations.errors import InputError
from derivations.instances import NoValueError
from derivations.instances.shrinking import simpler
from derivations.latex import to_text
from derivations.terms import Term
from derivations.terms.keywords import Array, Keywords, as_python, keyword
from derivations.testing.adapters import BadAnswer, name_of, real_array, require_signature
from derivations.testing.drawing import WELL_CONDITIONED, Drawer, Wish
from derivations.testing.extras import require
from derivations.testing.formula_slips import matching_slip
from derivations.testing.formulas import Formula, arguments
from derivations.testing.sensitivity import Point
from derivations.testing.trials import ArrayPair

#: Where a formula loses half of its digits, as SSE does at a perfect fit, other sound methods may lose more.
DELICATE, COARSE = 1e-7, 1e-6
SHRINKING = 250  # instances tried in making an example smaller


class FormulaFailure(AssertionError):
    """A function differs from its formula. Holds the smallest ``example`` found, and the ``slip``, if one matches."""

    example: dict[str, Any]
    slip: str | None


@dataclass(frozen=True)
class Agreement:
    formula: str
    data_sets: int

    def __repr__(self) -> str:
        return f"agrees with {self.formula} on {self.data_sets} data sets"


class _Breach(NamedTuple):
    point: Point
    fault: ArrayPair | BadAnswer

    @property
    def kind(self) -> object:
        return type(self.fault.__cause__ if isinstance(self.fault, BadAnswer) else self.fault)

    @property
    def severity(self) -> float:
        return float(self.fault.excess.max()) if isinstance(self.fault, ArrayPair) else np.inf


def check_formula(
    function: Callable[..., Any],
    formula: Any,
    model: str | None = None,
    given: Sequence[Any] | str = (),
    *,
    hard: bool = False,
    tol: float = 0.0,
    examples: int = 60,
    seed: int = 0,
) -> Agreement:
    """Test a function against a formula, and raise FormulaFailure, an AssertionError, if they differ.

    function  takes the formula's symbols by keyword, and may ask for sizes and defined names too
    formula   LaTeX, plain text or SymPy, under `model` and `given` as for `prove`
    hard      also try ill-conditioned and degenerate data, and allow only the error of a backward-stable method
    tol       a further relative error to allow, for a method that iterates or works in single precision
    examples  how many data sets to draw, and `seed` chooses them
    """
    __tracebackhide__ = True
    if not 0 <= tol < 1 or examples < 1:
        raise InputError("tol must be at least 0 and below 1, and examples at least 1")
    check = _Check(function, Formula(formula, model, given), hard, tol)
    breaches = filter(None, (check.breach(check.drawer.draw(wish)) for wish in _wishes(check.drawer, examples, seed)))
    if breach := next(breaches, None) or (None if check.compared else check.excused):
        raise check.failure(breach)
    return Agreement(to_text(check.formula.term), check.compared)


def _wishes(drawer: Drawer, count: int, seed: int) -> list[Wish]:
    hypothesis = require("hypothesis", "testing")
    from derivations.testing.strategies import wishes

    drawn: list[Wish] = []

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=count,
        phases=[hypothesis.Phase.generate],
        database=None,
        deadline=None,
        derandomize=False,
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(wishes(drawer))
    def collect(wish: Wish) -> None:
        drawn.append(wish._replace(seed=wish.seed + len(drawn)))  # Hypothesis likes to repeat a value

    collect()
    return drawn


class _Check:
    def __init__(self, function: Callable[..., Any], formula: Formula, hard: bool, tol: float) -> None:
        if not callable(function):
            raise InputError(f"a function is wanted first, and then its formula; got {type(function).__name__}")
        self.function, self.formula, self.hard, self.tol = function, formula, hard, tol
        self.name = name_of(function)
        known = Drawer(formula.context, [formula.term]).problem.sizes
        self.words = _keywords_taken(function, formula, [keyword(name) for name in known])
        self.terms = {word: formula.offered[word] for word in self.words if word in formula.offered}
        self.sizes = [name for name in known if keyword(name) in self.words]
        self.drawer = Drawer(formula.context, [formula.term, *self.terms.values()], hard)
        self.compared = 0
        self.excused: _Breach | None = None

    def got(self, point: Point) -> Array:
        """The function's result, with the shape of `Point.exact`: it is called for each index that it takes."""
        term, indices = self.formula.term, self.formula.keywords.indices
        shape, places = point.scope.shape(term), list(point.scope.places(term))
        if not indices.keys() & set(self.words):
            axes = tuple(length for length in (len(places), *shape) if length > 1)
            return real_array("result", self.call(point), axes, flat=len(indices) > 1).reshape(-1, *shape)
        calls = (self.call(point, **{word: at[i] + 1 for word, i in indices.items()}) for at in places)
        return np.array([real_array("result", result, shape) for result in calls])

    def call(self, point: Point, **indices: int) -> Any:
        values = arguments(point, self.terms, self.sizes)
        try:
            with warnings.catch_warnings(), np.errstate(all="ignore"):
                warnings.simplefilter("ignore")
                return self.function(**values, **indices)
        except Exception as error:
            raise BadAnswer(f"it raised {type(error).__name__}: {error}") from error

    def breach(self, point: Point) -> _Breach | None:
        try:
            got: Array | BadAnswer = self.got(point)
        except BadAnswer as error:
            got = error
        found = self.differs(point, self.formula.term, got)
        self.compared += found is None and not isinstance(got, BadAnswer) and bool(np.isfinite(got).all())
        return found

    def differs(self, point: Point, term: Term, got: Array | BadAnswer) -> _Breach | None:
        """Compare with a term. Its sensitivity is dear, so it is worked out only if the difference is not tiny."""
        exact = point.exact(term).ravel()
        scale = np.abs(exact).max()
        floor = np.full(exact.shape, (point.share + self.tol) * scale)
        if not isinstance(got, BadAnswer) and ArrayPair("", got.ravel(), exact, floor).holds:
            return None
        try:
            allowed = point.allowance([term], stable=self.hard)[1]
            if delicate := bool(allowed.max() > DELICATE * scale) and (not self.hard or not scale):
                allowed = point.allowance([term], stable=self.hard, share=COARSE)[1]
        except NoValueError:  # the data lie at the edge of the formula's domain
            delicate, allowed = True, np.full(exact.shape, COARSE * max(scale, 1))
        allowed = floor + 10 * allowed.max()
        found = _Breach(point, got if isinstance(got, BadAnswer) else ArrayPair("", got.ravel(), exact, allowed))
        if delicate and found.severity == np.inf:  # as with the root of a difference that rounds below 0
            self.excused = self.excused or found
            return None
        return found if found.severity > 1 else None

    def shrunk(self, first: _Breach) -> _Breach:
        """Smaller sizes and then simpler values, with the same fault, well clear of rounding error."""

        def same_fault(point: Point | None) -> _Breach | None:
            if point is None or (not self.hard and self.drawer.condition(point) > limit):
                return None
            found = self.breach(point)
            plain = found and (found.severity == np.inf) == (first.severity == np.inf)
            return found if found and plain and found.kind is first.kind and found.severity >= clear else None

        def size(point: Point) -> int:
            return sum(point.instance.sizes.values())

        best, clear = first, min(first.severity, 1e6)
        limit = max(WELL_CONDITIONED, self.drawer.condition(first.point))
        for sizes in self.drawer.chooser.below(dict(first.point.instance.sizes))[:6] if not self.hard else ():
            points = (self.drawer.draw(Wish(sizes, 0, style, 0)) for style in ("small", "positive", "generic"))
            if found := next(filter(None, (same_fault(p) for p in points if size(p) < size(best.point))), None):
                best = found
                break
        trials = iter(range(SHRINKING))
        while True:
            neighbours = (pair[0] for pair in zip(simpler(self.drawer.problem, best.point.instance), trials))  # noqa: B905
            found = next(filter(None, (same_fault(self.drawer.point(each)) for each in neighbours)), None)
            if found is None:
                return best
            best = found

    def slip(self, first: _Breach) -> str | None:
        """The slip of the formula that gives the function's results, on generic data and where it first failed."""
        names = self.drawer.chooser.names
        wanted = (  # sizes on no line, or n − p might pass for p + 1
            Wish({name: 2 + (k + j) % 3 for j, name in enumerate(names)}, slack, ("generic", "fine")[k % 2], k)
            for k, slack in enumerate((2, 5, 3, 4, 2) if names else [0] * 30)
        )
        try:
            results = [(point, self.got(point)) for point in (*map(self.drawer.draw, wanted), first.point)]
        except BadAnswer:
            return None

        def matches(term: Term) -> bool:
            return all(
                exact.shape == got.shape and np.abs(exact - got).max() <= 1e-8 * np.abs(exact).max() + 1e-12
                for exact, got in ((point.exact(term), got) for point, got in results)
            )

        return matching_slip(self.formula, matches)

    def failure(self, first: _Breach) -> FormulaFailure:
        within = {keyword(part.data) for term in self.terms.values() for part in Keywords(term).symbols.values()}
        if unused := [word for word in self.formula.keywords.symbols if word not in within]:
            raise InputError(f"{self.name} must take the keyword {unused[0]}, since the formula depends on it")
        point, fault = self.shrunk(first)
        slip = self.slip(first) if isinstance(fault, ArrayPair) else None
        example = arguments(point, self.formula.keywords.symbols | self.terms, self.sizes)
        sizes = ", ".join(f"{keyword(name)} = {n}" for name, n in sorted(point.instance.sizes.items()))
        lines = [f"{self.name} differs from {to_text(self.formula.term)}", ""]
        lines += [f"The smallest example found has {sizes}:" if sizes else "The smallest example found is:", ""]
        lines += [*(f"    {word} = {_code(value)}" for word, value in example.items()), ""]
        lines += [f"There {fault}"] if isinstance(fault, BadAnswer) else _difference(self.formula.term, point, fault)
        lines += textwrap.wrap(f"Likely cause: your code computes this {slip}.", 120) if slip else []
        failure = FormulaFailure("\n".join(lines))
        failure.example, failure.slip = example, slip
        failure.__cause__ = fault.__cause__ if isinstance(fault, BadAnswer) else None
        return failure


def _keywords_taken(function: Callable[..., Any], formula: Formula, sizes: list[str]) -> list[str]:
    """Those of the formula that the function has, and all others that it cannot do without."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:  # a built-in that does not say
        return formula.keywords.needed
    takes_any = any(each.kind is each.VAR_KEYWORD for each in parameters)
    named = {each.name: each for each in parameters if each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL)}
    words = [word for word in formula.keywords.needed if takes_any or word in named]
    required = [name for name, each in named.items() if each.default is each.empty and name not in words]
    words += [name for name in required if name in formula.offered or name in sizes]
    require_signature(function, (), words, f"the keywords {', '.join(formula.keywords.needed)}")
    return words


def _code(value: Any) -> str:
    return f"np.array({value.tolist()})" if isinstance(value, np.ndarray) else repr(value)


def _difference(term: Term, point: Point, fault: ArrayPair) -> list[str]:
    worst = int(np.argmax(fault.excess))

    def shown(values: Array) -> str:
        if values.size > 16:
            return f"{values[worst]} at entry {worst} of the flattened result"
        return str(values.tolist() if term.indices else np.asarray(as_python(term, values.reshape(shape))).tolist())

    shape = point.scope.shape(term)
    error, allowed = abs(fault.got[worst] - fault.expected[worst]), fault.allowed[worst]
    return [
        f"    got      {shown(fault.got)}",
        f"    exact    {shown(fault.expected)}",
        f"    off by {error:.2g}, where {allowed:.2g} is allowed",
    ]
