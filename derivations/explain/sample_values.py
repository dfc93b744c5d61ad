"""The values of terms on one unremarkable instance of the givens. They suggest what is worth asking the kernel."""

from functools import lru_cache
from random import Random

from derivations.instances import NoValueError
from derivations.instances.building import Builder
from derivations.instances.checking import conditions
from derivations.instances.evaluation import Budget, Places, Valuation
from derivations.instances.matrices import cells
from derivations.instances.problem import InstanceProblem
from derivations.instances.sizes import SizeChooser
from derivations.terms import Context, Relation, Term

STEPS = 60_000  # of exact arithmetic, for one value
Value = tuple[float, ...]


class Values:
    def __init__(self, scope: Valuation | None) -> None:
        self._scope, self.degenerate = scope, False
        self._known: dict[Term, Value | None] = {}

    def __call__(self, term: Term) -> Value | None:
        """The entries, rounded, or None if the instance gives the term no value."""
        if term not in self._known:
            self._known[term] = self._evaluate(self._scope, term) if self._scope else None
        return self._known[term]

    def _evaluate(self, scope: Valuation, term: Term) -> Value | None:
        scope.budget.steps = scope.budget.spent + STEPS
        try:
            return tuple(float(f"{round(float(x), 30):.11e}") for x in cells(scope.value(term, _places(scope, term))))
        except (NoValueError, OverflowError, KeyError, TypeError):
            return None


def _places(scope: Valuation, term: Term) -> Places:
    """An index has the same place in every term, and neighbouring letters have different places."""
    at: dict[Term, int] = {}
    for i in sorted(term.indices, key=lambda index: index.depth):
        choices = list(scope.range(i, at))
        at[i] = choices[sum(map(ord, i.data[0])) % len(choices)]
    return at


def values_for(context: Context, claim: Relation) -> Values:
    """Claims that add no symbol and no size to their context share its instance, if they are defined there."""
    whole, own = InstanceProblem(context, claim), InstanceProblem(context)
    sides = [side for side in claim[1:] if claim.op != "~" or side is claim.left]
    if (whole.symbols, whole.sizes) == (own.symbols, own.sizes) and not whole.lawless:
        shared = _shared(context)
        if all(shared(side) is not None for side in sides):
            return shared
    return _search(whole, sides)


@lru_cache(maxsize=16)
def _shared(context: Context) -> Values:
    return _search(InstanceProblem(context), [])


def _is_degenerate(values: Values, problem: InstanceProblem) -> bool:
    """Whether a symbol came out as 0, as its mean or as a multiple of I, which makes false lemmas look true."""
    assumed = {h.left for h in problem.context.hypotheses if h.op == "="}
    fixed = [s for s in problem.context.symbols if s.op == "sym" and s not in assumed and values(s)]
    distinct = {s: len({*map(abs, values(s) or ())} - {0}) for s in fixed}
    is_exact = any(
        law.args and values(z) and values(z) == values(law.args[0]) for z, law in problem.context.laws.items()
    )
    return is_exact or any(count <= (s.shape[0] == s.shape[1] and not s.is_scalar) for s, count in distinct.items())


def _search(problem: InstanceProblem, sides: list[Term]) -> Values:
    """Sizes that differ from each other and from their differences come first, since they hide no coincidence."""
    needs, best = list(conditions(problem)), Values(None)
    try:
        budget, rng = Budget(5 * STEPS), Random(0)
        chooser, builder = SizeChooser(problem, needs, budget), Builder(problem, needs, rng, budget)
        for attempt in range(2 if problem.lawless else 16):  # a law has to be found for those, which is slow
            wishes = {name: (2, 3, 4)[(k + attempt // 4) % 3] for k, name in enumerate(chooser.names)}
            wishes |= {"n": 5} if "n" in wishes and attempt < 6 else {}
            sizes = (
                chooser.near(wishes, 2) if attempt < 10 else chooser.near({name: rng.randint(1, 3) for name in wishes})
            )
            if scope := sizes is not None and builder.build(sizes, "generic" if attempt < 8 else "small"):
                best = Values(Valuation(scope.instance, problem.context, Budget()))
                best.degenerate = _is_degenerate(best, problem)
                if (all(map(best, sides)) and not best.degenerate) or budget.spent > STEPS:
                    break
    except NoValueError:
        pass
    return best
