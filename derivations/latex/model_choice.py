"""The model of a claim that names none."""

from collections.abc import Sequence
from functools import cache

from derivations.latex.errors import Cause, ReadError
from derivations.latex.nodes import Node
from derivations.latex.reading import question, read
from derivations.latex.scope import Scope
from derivations.latex.trees import letters
from derivations.terms import build, subterms
from derivations.terms.rewrite import unfolded

_OTHERS = ("none", "simple", "partitioned", "gls", "ridge", "oneway", "logistic")


@cache
def _names() -> frozenset[str]:
    """The labels that are a model's own wherever they stand, as S_{xx} is and V is not."""
    labels = (label for model in _OTHERS for label in read(None, model, ()).table)
    return frozenset(label for label in labels if "_" in label) | {"X", "H"}


def _understands(scope: Scope) -> bool:
    """Whether no name of a model is left as an arbitrary symbol, and no row of X has shrunk to a scalar."""
    free = [label for label, t in scope.inferred.items() if not t.random]
    named = [label for label in free if "_" in label or label in "XH" or label.startswith(r"\hat")]
    sides = [side for relation in scope.relations for side in relation[1:]] + [scope.last] * bool(scope.last)
    transposed = (unfolded(t.args[0]) for t in subterms(*filter(None, sides)) if t.op == "transpose")
    beside_a_name = "R" in free or any(t.op == "name" for t in subterms(*filter(None, sides)))
    correlation = "r" in free and scope.inferred["r"].is_scalar and beside_a_name
    chances = subterms(*(law.args[-1] for _, law in scope.laws if law.op in ("bernoulli", "binomial")))
    is_chance = build.size("p") in chances  # and so no number of columns
    if correlation or is_chance or any(t.op == "entry" for t in transposed):
        return False
    return not any(label.startswith(r"\hat") or label in _names() for label in named)


def _is_whole(scope: Scope, model: str) -> bool:
    """Whether a model keeps its design, and lacks no symbol that the linear model would have supplied."""
    linear = read(None, "linear", ())
    lacking = scope.inferred.keys() & linear.table.keys()
    return model == "none" or not (lacking or "X" in read(None, model, ()).modelled - scope.modelled)


def _varies_x(text: str, given: Sequence[str]) -> bool:
    """Whether a given states a law or a moment of X alone, which is then no design."""
    try:
        chains = [chain for each in question(text, "none", given).given for chain in each.chains]
    except ReadError:
        return False
    stated = (chain.sides[0] for chain in chains if chain.sides[-1].kind == "law" or _is_moment(chain.sides[0]))
    return any(letters(subject) - {"i"} == {"X"} for subject in stated)


def _is_moment(node: Node) -> bool:
    return node.kind == "call" and node.data[0] in ("mean", "var")


def choose_model(text: str, given: Sequence[str] = ()) -> str:
    """`linear`, unless this claim or expression fits only another model. None excuses a misfit of X."""
    try:
        if _understands(read(text, "linear", given)):
            return "linear"
    except ReadError as error:
        if error.cause in (Cause.AMBIGUOUS, Cause.MALFORMED, Cause.LIMIT):
            return "linear"
    fitting = None
    for model in _OTHERS:
        if fitting and model != "simple":
            break
        try:
            scope = read(text, model, given)
        except ReadError:
            continue
        if scope.hints.taken and "x" not in question(text, model, given).uses:  # Var(y) = σ² may be a slip in `linear`
            continue
        if model != "none" and "X" in question(text, model, given).uses.keys() - read(None, model, ()).table.keys():
            continue
        if _understands(scope) and _is_whole(scope, model):
            fitting, x = model, scope.inferred.get("x")
            if x is None or x.is_scalar or given:  # else x_i may be the predictor of a straight line
                break
    return fitting or ("none" if _varies_x(text, given) else "linear")
