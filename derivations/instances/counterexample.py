"""A counterexample, and how it is shown."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from derivations.instances import joint_laws
from derivations.instances.display import contrasted, number, text
from derivations.instances.errors import NoValueError
from derivations.instances.evaluation import Places, Valuation
from derivations.instances.evidence import InstanceEvidence
from derivations.instances.instance import Instance
from derivations.instances.matrices import Matrix, table, transpose
from derivations.instances.problem import LEAVES, InstanceProblem
from derivations.instances.relations import decide
from derivations.terms import Relation, Term
from derivations.terms.conditioning import conditions_of
from derivations.terms.labels import plain
from derivations.terms.limits import GROWING, SEQUENTIAL
from derivations.terms.term import MOMENTS, OPTIMA, parts_of

WIDTH = 88
_OBVIOUS = ("the two sides differ", "the inequality fails")


@dataclass(frozen=True)
class Counterexample:
    """An instance of the givens in which the claim fails.

    `left` and `right` are the values of the sides or, for a law or independence, of the feature that `why` names.
    """

    instance: Instance
    left: Matrix | str
    right: Matrix | str
    why: str
    settings: tuple[str, ...]
    """The sizes, values and indices that matter, such as ``X = [1; 0]``."""

    @staticmethod
    def of(
        problem: InstanceProblem, relation: Relation, scope: Valuation, finding: InstanceEvidence, at: Places
    ) -> Counterexample:
        values, laws = _shown(problem, relation)
        direct = {part for side in relation[1:] for part in parts_of(side)}
        constrained = {s for h in problem.context.hypotheses if len(found := problem.needs(*h[1:])) > 1 for s in found}
        drawn = any(problem.context.laws[s].op == "moments" for s in laws if s in problem.context.laws)
        if not drawn and not isinstance(finding.left, str):
            parameters = [s for s in values - direct - constrained if s.op == "sym"]
            values -= {s for s in parameters if _is_idle(s, scope, relation, finding, at)}
        settings = _settings(problem, scope, values, laws, at)
        return Counterexample(scope.instance, finding.left, finding.right, finding.why, settings)

    def lines(self) -> list[str]:
        lines: list[str] = []
        for setting in self.settings:
            if lines and len(lines[-1]) + len(setting) + 2 <= WIDTH:
                lines[-1] += f" {setting}" if setting.startswith("or ") else f", {setting}"
            else:
                lines.append(setting)
        left, right = contrasted(self.left, self.right)
        return [*lines, *([] if self.why in _OBVIOUS else [self.why]), f"left  = {left}", f"right = {right}"]

    def to_json(self) -> dict[str, Any]:
        left, right = contrasted(self.left, self.right)
        return {**self.instance.to_json(), "left": left, "right": right, "why": self.why, "lines": self.lines()}


def _shown(problem: InstanceProblem, relation: Relation) -> tuple[set[Term], set[Term]]:
    """The symbols whose values matter, and the random ones whose laws do."""
    values: set[Term] = set()
    laws: set[Term] = set()
    seen = set()

    def visit(term: Term, averaged: bool, bound: Term | None) -> None:
        if (term, averaged, bound) in seen or term is bound:
            return
        seen.add((term, averaged, bound))
        if term.op == "random" and averaged:
            laws.add(term)
            values.update(problem.needs(term) - {term})
        elif term.op in LEAVES:
            values.add(term)
        for condition in conditions_of(term):
            visit(condition, averaged and term.op != "given", bound)
        for arg in term.args:
            visit(arg, averaged or term.op in MOMENTS, term.args[1] if term.op in (*OPTIMA, "lim") else bound)

    for side in relation[1:]:
        visit(side, relation.op in ("~", "perp"), None)
    for stated in problem.context.hypotheses:
        symbols = problem.needs(stated.left, stated.right)
        if len(symbols) > 1 and symbols & values:
            values.update(symbol for symbol in symbols if symbol.op != "random" or not problem.almost_surely)
    return values, laws


def _is_idle(symbol: Term, scope: Valuation, relation: Relation, finding: InstanceEvidence, at: Places) -> bool:
    """Whether a parameter of a law, such as the mean in a claim about a variance, leaves the finding as it is."""
    value = scope.value(symbol, {})
    other = table(len(value), len(value[0]), lambda i, j: value[i][j] + 3 + (i + j) ** 2 + 97 * (i == j))
    instance = replace(scope.instance, values={**scope.instance.values, symbol.data: other})
    try:
        return decide(Valuation(instance, scope.context, scope.budget), relation, at) == finding
    except NoValueError:
        return False


def _shows_n(problem: InstanceProblem) -> bool:
    """Whether n is a number in the claim, outside its limits."""

    def visit(term: Term) -> bool:
        return term.op not in SEQUENTIAL and (
            GROWING in term.data.names if term.op == "size" else any(map(visit, term.args))
        )

    return problem.relation is not None and any(map(visit, problem.relation[1:]))


def _joint_law(scope: Valuation, symbols: list[Term], are_drawn: bool) -> list[str]:
    """Each case of some symbols, or of one draw of them."""

    def listed(items: Iterable[str]) -> str:
        return f"({', '.join(items)})" if symbols[1:] else "".join(items)

    cases = zip(*(joint_laws.outcomes(scope, symbol) for symbol in symbols), strict=True)
    first, *others = (listed(text(transpose(value) if are_drawn else value) for value in case) for case in cases)
    found = [f"{listed(plain(s.data) + 'ᵢ' * are_drawn for s in symbols)} = {first}", *(f"or {c}" for c in others)]
    return [*found[:-1], found[-1] + (" (equally likely cases)" if others else " always")]


def _settings(
    problem: InstanceProblem, scope: Valuation, values: set[Term], laws: set[Term], at: Places
) -> tuple[str, ...]:
    of_a_limit = any(t.op in SEQUENTIAL for side in (problem.relation or ())[1:] for t in parts_of(side))
    growing = GROWING if of_a_limit and not _shows_n(problem) else None
    found = [f"{plain(name)} = {scope.instance.sizes[name]}" for name in problem.sizes if name != growing]
    for symbol in (symbol for symbol in problem.symbols if not (of_a_limit and symbol in problem.context.sequences)):
        label, law = plain(symbol.data), problem.context.laws.get(symbol)
        if symbol in values and symbol.op == "groups":
            found.append(f"groups = {text([[row.index(1) + 1] for row in scope.value(symbol, {})])}")
        elif symbol in values:
            found.append(f"{label} = {text(scope.value(symbol, {}))}")
        if symbol in laws and law is None:
            together = next((sample for sample in problem.context.samples if symbol in sample), problem.lawless)
            shown = [s for s in problem.symbols if s in together and s in laws]
            found += _joint_law(scope, shown, symbol in problem.drawn) if symbol is shown[0] else []
        elif symbol in laws and law and law.op == "moments":
            found += [f"P({label} = {text(case[symbol])}) = {number(p)}" for p, case in joint_laws.atoms(scope, symbol)]
    for index, place in at.items():
        found.append(f"{plain(index.data[0])} = {list(scope.range(index, at)).index(place) + 1}")
    return tuple(found)
