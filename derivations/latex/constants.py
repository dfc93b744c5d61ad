"""What is taken as constant in a moment or a derivative, though its author may well have meant it to vary."""

import re
from collections.abc import Iterator
from itertools import permutations

from derivations.latex.scope import Scope
from derivations.latex.shape_conventions import letter_of
from derivations.terms import Term, subterms
from derivations.terms.conditioning import conditions_of
from derivations.terms.operators import MOMENTS
from derivations.terms.rewrite import summands, unfolded

_RESPONSES = frozenset({"y", "Y", r"\varepsilon"})
_DISTURBANCES = frozenset([*"euvUV", r"\eta", r"\nu", r"\xi", r"\zeta"])  # unless they weigh something random
_VARIABLES = frozenset("xzWXZ")  # unless they are a factor
_ESTIMATE = re.compile(r"\\(tilde|check|breve)\b.*|.*\^\{?(\*|\\ast|\\star)\}?")
_CONSTANTS = frozenset("abckABC")
_FIX = r"or declare it fixed with \in"
_RANDOM = "is `{}` random? Then give it a law, " + _FIX


def _symbols(term: Term) -> set[Term]:
    return {t for t in subterms(term) if t.op in ("sym", "random")}


def _undeclared(scope: Scope, *terms: Term) -> list[Term]:
    return [t for t in subterms(*terms) if t.op == "sym" and scope.inferred.get(t.data) is t]


def _seem_random(scope: Scope, operand: Term) -> Iterator[Term]:
    if not operand.random:
        yield from (t for t in _undeclared(scope, operand) if t.data not in _CONSTANTS - {"b"})
    in_capitals = any(t.random and t.is_scalar and letter_of(t.data).isupper() for t in scope.symbols)
    for t in _undeclared(scope, operand):
        letter = letter_of(t.data)
        is_variable = (t.is_scalar or in_capitals) and letter in _VARIABLES and letter.isupper()
        if is_variable or letter in _RESPONSES or (letter == r"\beta" and _ESTIMATE.fullmatch(t.data)):
            yield t
    means = [law.args[0] for leaf, law in scope.laws if leaf.data == "y" and leaf in operand.depends]
    yield from (t for t in _undeclared(scope, *means) if t.data == "u")
    for piece in (piece for t in subterms(operand) if t.op == "add" for piece in summands(t) if not piece.random):
        piece = piece.args[0] if piece.op == "neg" else piece
        letters = _DISTURBANCES | (_VARIABLES if piece.op in ("sym", "entry") else frozenset())
        yield from (t for t in _undeclared(scope, piece) if letter_of(t.data) in letters)


def _in_moment(scope: Scope, moment: Term) -> Iterator[str]:
    known = conditions_of(moment)
    for operand in moment.args[: len(moment.args) - len(known)]:
        for t in _seem_random(scope, operand) if moment.op != "given" else ():
            yield _RANDOM.format(t.data)
        parameter = unfolded(operand)
        parameter = parameter.args[0] if parameter.op in ("entry", "part") else parameter
        if any(c.random for c in known) and parameter.op == "sym" and not letter_of(parameter.data).isalpha():
            yield f"`{parameter.data}` is fixed here; for a posterior, give it a law or use the model `bayes`"


def _in_derivative(scope: Scope, derivative: Term) -> Iterator[str]:
    """A letter is a function of the variable if an equation says so, or if the variable is nowhere to be seen."""
    f, moving = derivative.args[0], _symbols(derivative.args[1])
    letters = [t for t in subterms(f) if t.op == "sym"] if _undeclared(scope, *moving) else _undeclared(scope, f)
    suspects = letters if moving.isdisjoint(_symbols(f)) else []
    for _, *sides in (h for h in scope.hypotheses if h.op == "="):
        is_defined = sides[0].op == "sym" and sides[0] not in moving and _symbols(sides[1]) & moving
        if is_defined and sides[0] in _symbols(f):
            yield f"is `{sides[0].data}` a function here? Define it with :=, and do not declare it"
        for own, others in permutations(map(_symbols, sides)):
            if len(own) == 1 and not own & moving and others & moving:
                suspects += [t for t in _undeclared(scope, f) if t in own]
    for t in (t for t in suspects if letter_of(t.data) not in _CONSTANTS):
        advice = f"Define it, as in `{t.data} := ...`, {_FIX}" if _undeclared(scope, t) else "Define the variable first"
        yield f"is `{t.data}` a function here? {advice}"


def doubt(scope: Scope) -> str | None:
    """Why the claim or the expression is not read."""
    sides = [side for relation in scope.relations for side in relation[1:]] or [*filter(None, [scope.last])]
    with_laws = [relation.left for relation in scope.relations if relation.op == "~" and relation.left.random]
    new_errors = [t for t in _undeclared(scope, *sides) if t.data == r"\varepsilon_0"]
    for t in (t for operand in with_laws + new_errors * bool(scope.laws) for t in _seem_random(scope, operand)):
        return _RANDOM.format(t.data)
    for t in subterms(*sides):
        is_moment = t.op in MOMENTS or t.op == "given"
        reasons = _in_moment if is_moment else _in_derivative if t.op in ("grad", "hessian") else None
        if reasons and (why := next(reasons(scope, t), None)):
            return why
    return None
