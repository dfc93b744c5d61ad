"""An outcome in words and in LaTeX: what it rests on, what would mend it, and the claim that `prove` would take."""

from __future__ import annotations

from collections.abc import Iterator

from derivations.documents.context.page import Step
from derivations.documents.formulas.amendments import amend
from derivations.documents.judging.verdicts import Outcome
from derivations.documents.readings.reading import Reading
from derivations.latex import to_latex
from derivations.latex.trees import key
from derivations.terms import ONE, Relation, Term, subterms

OPERATORS = {op: "\\" + op for op in ("propto", "approx", "perp", "in", "to", "succ", "succeq", "prec", "preceq")}
OPERATORS |= {"offset": "=", "~": r"\sim", "iid": r"\sim", "<=": r"\le", ">=": r"\ge", "!=": r"\ne"}
_MISTAKES = {
    "false-claim": "this does not hold",
    "shape-mismatch": "the shapes do not fit",
    "does-not-follow": "this does not follow from",
    "changed-definition": "this differs from",
}
# The rule that a slip of some kind breaks, by the operation that the other side starts from.
RULES = {
    ("order", "transpose"): "(AB)ᵀ = BᵀAᵀ",
    ("order", "inv"): "(AB)⁻¹ = B⁻¹A⁻¹",
    ("order", "mul"): "AB and BA differ in general",
    ("transpose", "var"): "Var(Az) = A Var(z) Aᵀ",
    ("order", "var"): "Var(Az) = A Var(z) Aᵀ",
    ("shape", "var"): "Var(Az) = A Var(z) Aᵀ",
    ("power", "var"): "Var(cz) = c² Var(z)",
    ("sign", "var"): "Var(u ± v) = Var(u) + Var(v) ± 2 Cov(u, v)",
    ("shape", "transpose"): "(AB)ᵀ = BᵀAᵀ",
    ("sign", "log"): "log(a/b) = log a - log b",
    ("scalar", "sum"): "a constant that is summed over n terms gives n times itself",
    ("operator", "log"): "the logarithm of a product is the sum of the logarithms",
}


def latex(relation: Relation) -> str:
    op, left, right = relation
    return f"{to_latex(left)} {OPERATORS[op]} {to_latex(right)}" if op in ("propto", "offset") else to_latex(relation)


def as_written(left: str, op: str, right: str) -> str:
    sides = (side if r"\begin" in side else side.replace("&", " ").replace(r"\\", " ") for side in (left, right))
    return " ".join(f" {OPERATORS.get(op, op)} ".join(sides).split())


def mended(outcome: Outcome, step: Step) -> tuple[str, tuple[int, int, str] | None]:
    """The repaired step, in the author's own text where that can be done, and then the edit that makes it."""
    assert outcome.repair
    slip, sides = outcome.repair.slip, step.statement.written[step.k : step.k + 2]
    side, after = sides[slip.side - 1], slip.mended[slip.side]
    before = outcome.repair.reading.relation[slip.side]
    edit = amend(side, key(side.node) if before is after else to_latex(before, True), to_latex(after, True))
    if not edit or not outcome.is_whole:
        return latex(slip.mended), None
    texts, whole = [each.span.text for each in sides], side.span.source.text
    texts[slip.side - 1] = whole[side.span.start : edit[0]] + edit[2] + whole[edit[1] : side.span.end]
    return as_written(texts[0], step.op, texts[1]), edit


def givens(reading: Reading) -> Iterator[str]:
    context = reading.context
    sides = [side for each in (reading.claim(), *context.hypotheses) for side in each[1:]]
    terms = list(subterms(*context.laws.values(), *sides))
    for leaf in (term for term in terms if term.op in ("sym", "random")):
        sizes = [str(dim) for dim in leaf.shape[: 1 + (leaf.shape[1] != ONE)] if not leaf.is_scalar]
        yield rf"{leaf.data} \in \mathbb{{R}}" + ("^{" + r" \times ".join(sizes) + "}") * bool(sizes)
        if leaf.op == "random" and leaf not in context.laws:
            yield rf"{leaf.data} \text{{ is random}}"
    yield from (to_latex(Relation("~", leaf, law)) for leaf, law in context.laws.items())
    yield from dict.fromkeys(f"{t.data} := {to_latex(t.args[0])}" for t in terms if t.op == "name")
    yield from map(to_latex, context.hypotheses)


def _sources(reading: Reading, step: Step) -> list[str]:
    spans = (fact.statement.spans[0] for fact in reading.facts if fact.statement and fact.statement.number >= 0)
    here = step.statement.spans[0].source.file
    return list(dict.fromkeys(f"{span.source.file}, " * (span.source.file != here) + str(span) for span in spans))


def message(outcome: Outcome, step: Step) -> str:
    reading = outcome.reading
    if outcome.message or not reading:
        return outcome.message
    sources = _sources(reading, step)
    if outcome.verdict == "proved":
        usual = [f"`{f.left!r}`" for f in reading.facts if not f.statement and f.op == ":=" and not f.note]
        notes = list(dict.fromkeys(fact.note for fact in reading.facts if fact.note))
        rests = [f"given {', '.join(sources)}"] * bool(sources)
        rests += [f"with the usual {', '.join(dict.fromkeys(usual))}"] * bool(usual)
        rests += [f"taking it that {', and '.join(notes)}"] * bool(notes)
        return ", ".join(["it holds for all sizes", *rests])
    said = _MISTAKES[outcome.code or "false-claim"]
    if said.endswith("from"):
        stated = reading._replace(facts=reading.equations or reading.facts[:1])
        said = f"{said} {next(iter(_sources(stated, step)), 'what is assumed')}"
    return said if outcome.verdict == "refuted" else f"this looks like a slip: as read, {said.replace('this', 'it', 1)}"


def advice(outcome: Outcome) -> str | None:
    """The change that mends a mistake, and the rule behind it."""
    if not outcome.repair:
        return "the chain holds without this expression" if outcome.is_mistake and outcome.fault else None
    kind, side, old, new, mended = outcome.repair.slip
    other: Term = mended[3 - side]  # type: ignore[assignment]
    rule = next((RULES[kind, t.op] for t in (other, *other.args) if (kind, t.op) in RULES), None)
    change = f"write `{to_latex(new, True)}` for `{to_latex(old, True)}`" if old is not new else None
    return "; ".join(filter(None, (change, rule and f"the rule is: {rule}"))) or None
