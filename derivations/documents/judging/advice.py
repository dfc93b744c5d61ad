"""What would help: the change that mends a slip, the rule that it breaks, or the comment that would settle a step."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from derivations.documents.judging.labels import Labels, is_balanced, quoted
from derivations.documents.judging.trials import glance, settle
from derivations.documents.readings.reading import Reading
from derivations.latex import to_latex
from derivations.repairs.search import Slip
from derivations.terms import ONE, Relation, Term, build, subterms

MAX_MATRICES = 2  # that are tried for an unsaid property
FAULTS = {
    "sign": "a sign is wrong",
    "number": "a number is wrong",
    "power": "a power is wrong",
    "inverse": "an inverse is wrong",
    "transpose": "a transpose is wrong",
    "order": "the order is wrong",
    "scalar": "a factor is wrong",
    "factor": "a factor is wrong",
    "index": "an index is wrong",
    "density": "a density is wrong or lost",
    "term": "a term is wrong",
}
# By an operation and that of what it acts on, or any: the rule for it, and the kinds of slip that break the rule.
RULES = {
    ("transpose", "mul"): ("(AB)ᵀ = BᵀAᵀ", "order transpose shape"),
    ("inv", "mul"): ("(AB)⁻¹ = B⁻¹A⁻¹, and (cA)⁻¹ = A⁻¹/c", "order inverse"),
    ("var", "mul"): ("Var(Az) = A Var(z) Aᵀ, and Var(cz) = c² Var(z)", "order transpose shape power factor scalar"),
    ("var", "div"): ("Var(z/c) = Var(z)/c²", "power scalar"),
    ("var", "add"): ("Var(u ± v) = Var(u) + Var(v) ± 2 Cov(u, v)", "sign number term"),
    ("cov", "mul"): ("Cov(Au, Bv) = A Cov(u, v) Bᵀ", "order transpose shape"),
    ("mean", "power"): ("E[z²] = Var(z) + E[z]²", "sign power term"),
    ("power", "add"): ("(a ± b)² = a² ± 2ab + b²", "sign number term"),
    ("norm", "add"): ("‖a ± b‖² = aᵀa ± 2aᵀb + bᵀb", "sign number term"),
    ("log", "mul"): ("log(ab) = log a + log b", "sign operator"),
    ("log", "prod"): ("the logarithm of a product is the sum of the logarithms", "operator scalar"),
    ("log", "div"): ("log(a/b) = log a - log b", "sign"),
    ("log", "power"): ("log(aᵏ) = k log a", "sign number scalar"),
    ("log", "sqrt"): ("log √a = (log a)/2", "number"),
    ("prod", "exp"): ("a product of exponentials is the exponential of the sum", "operator"),
    ("det", "mul"): ("det(cA) = cⁿ det A, and det(AB) = det A det B", "power"),
    ("det", "inv"): ("det(A⁻¹) = 1/det A", "inverse sign"),
    ("trace", "mul"): ("tr(ABC) = tr(BCA), and no other order is safe", "order"),
    ("sum", "add"): ("a constant that is summed over n terms gives n times itself", "scalar"),
    ("grad", ""): ("∇(aᵀx) = a, and ∇(xᵀAx) = (A + Aᵀ)x", "number transpose shape"),
}


def _written(term: Term) -> Iterator[Term]:
    yield term
    for arg in () if term.op == "name" else term.args:
        yield from _written(arg)


def _rule(slip: Slip) -> str | None:
    """The rule for something that the other side has, and that this side has worked out."""
    kept = set(_written(slip.mended[slip.side]))  # type: ignore[arg-type]
    for term in _written(slip.mended[3 - slip.side]):  # type: ignore[arg-type]
        if term.args and term not in kept:
            rule, kinds = RULES.get((term.op, term.args[term.op in ("sum", "prod")].op)) or RULES.get(
                (term.op, ""), ("", "")
            )
            is_square = term.op != "power" or term.args[1].data == 2
            if slip.kind in kinds.split() and is_square:
                return rule
    return None


def for_slip(slip: Slip, labels: Labels, edit: tuple[str, str] | None) -> str | None:
    """`edit` is the author's text and what should replace it, where that is known."""
    printed = (labels.term(slip.old), labels.term(slip.new)) if slip.old is not slip.new else None
    own = edit if edit and all(text.strip() and is_balanced(text) for text in edit) else None
    choices = (own, printed) if slip.kind == "sign" else (printed, own)  # a printed term does not show its +
    pairs = ([quoted(text) for text in pair] for pair in choices if pair)
    change = next((f"write {new} for {old}" for old, new in pairs if old and new), None)
    said, rule = ": ".join(filter(None, (FAULTS.get(slip.kind), change))), _rule(slip)
    return "; ".join(filter(None, (said, rule and f"the rule is: {rule}"))) or None


def unsaid(reading: Reading) -> tuple[str, str] | None:
    """A property of one free matrix under which a failing step is proved: in words, and as a given."""
    context, claim = reading.context, reading.claim()
    terms = list(subterms(claim.left, claim.right))
    turned = set(subterms(*(term.args[0] for term in terms if term.op in ("transpose", "norm", "grad"))))
    free = {label for label, origin in reading.origins.items() if origin.label == label} - reading.vague
    for a in [a for a in terms if turned and a.op == "sym" and ONE not in a.shape and a.data in free][:MAX_MATRICES]:
        properties = {"is symmetric": Relation("=", build.transpose(a), a)} if a.shape[0] == a.shape[1] else {}
        if a in turned:
            gram = build.mul(build.transpose(a), a)
            properties["has orthonormal columns"] = Relation("=", gram, build.eye(a.shape[1]))
        for words, relation in properties.items():
            wider = replace(context, hypotheses=(*context.hypotheses, relation))
            if not glance(wider, claim).counterexample and settle(wider, claim).verdict == "proved":
                return f"`{a.data}` {words}", f"{to_latex(relation.left, True)} = {to_latex(relation.right, True)}"
    return None
