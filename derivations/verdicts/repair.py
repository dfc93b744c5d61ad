"""The nearest claim that is true. A repair is offered only once it is proved."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from derivations.instances import examine
from derivations.latex import Claim, ReadError, read_claim, read_context, to_latex
from derivations.latex.plain import in_style_of
from derivations.latex.reading import read_sides
from derivations.models import MODELS
from derivations.terms import ONE, Context, Relation, Term, subterms
from derivations.terms.term import MOMENTS
from derivations.verdicts.degeneracy import as_meant
from derivations.verdicts.judgement import judge
from derivations.verdicts.repair_edits import Slips, Stock, usual_sizes

MAX_EDITS, MAX_PROOFS = 250, 4
_CONFUSED = (
    ("I", "H", "(I - H)", "V"),
    ("y", r"\hat y", r"\hat e", r"\varepsilon"),
    (r"\beta", r"\hat\beta"),
    ("SSE", "SST", "SSG"),
    (r"\sigma", "S"),
)


class Fix(NamedTuple):
    claim: str
    model: str
    given: tuple[str, ...]


def repair(claim: str, model: str = "linear", given: Sequence[str] = ()) -> Fix | None:
    """Mend a false claim by one edit of its text, by one more assumption, or by working out its left side."""
    proofs, seen = 0, {Fix(claim, model, tuple(given))}
    for fix in _candidates(Fix(claim, model, tuple(given))):
        reading = None if fix in seen else _read(fix)
        seen.add(fix)
        if (
            reading is None
            or reading.strain
            or reading.unsure
            or _is_empty(reading)
            or _false_step(reading) is not None
        ):
            continue
        verdicts = {as_meant(reading, judge(reading.context, r, thorough=False)).verdict for r in reading.relations}
        if verdicts == {"proved"}:
            return fix
        proofs += "refuted" not in verdicts
        if proofs >= MAX_PROOFS:
            break
    return None


def _read(fix: Fix) -> Claim | None:
    try:
        return read_claim(*fix)
    except ReadError:
        return None


def _is_empty(reading: Claim) -> bool:
    """Whether a step only says that a thing is itself, or repeats a given."""
    return any(r.left is r.right or r in reading.context.hypotheses for r in reading.relations)


def _false_step(reading: Claim) -> int | None:
    """The first step that fails at a glance, or is nowhere defined."""
    looks = (examine(reading.context, relation, "glance") for relation in reading.relations)
    return next((k for k, found in enumerate(looks) if found.counterexample or not found.witness), None)


def _candidates(slip: Fix) -> Iterator[Fix]:
    reading, pairs = _read(slip), read_sides(*slip)
    if reading and slip.model == "linear":
        yield slip._replace(model="intercept")
        yield from _in_other_models(slip, reading)
    context = reading.context if reading else read_context(slip.model, slip.given)
    step = (_false_step(reading) or 0) if reading else None
    stock = stock_of(context)
    equation = reading is None or reading.relations[step or 0].op in ("=", "~")
    slips = (Slips(slip.claim, *pair, stock) for pair in (pairs if step is None else [pairs[step]]))
    for text in islice((text for each in slips for text in each.claims(equation)), MAX_EDITS):
        edited = _read(fix := slip._replace(claim=text))
        if edited and (reading is None or _is_about_the_same(edited, reading)):
            yield fix
    if reading and step is not None:
        relation, right = reading.relations[step], pairs[step][1]
        if closed := _worked_out(context, relation):
            yield slip._replace(
                claim=slip.claim[: right.start] + in_style_of(slip.claim, closed) + slip.claim[right.end :]
            )
        yield from (slip._replace(given=(*slip.given, extra)) for extra in _assumptions(relation))


def _in_other_models(slip: Fix, reading: Claim) -> Iterator[Fix]:
    """The same claim in each model that has a meaning for a symbol left unknown, as `simple` has for S_{xx}."""
    for model in MODELS if reading.inferred else ():
        other = _read(fix := slip._replace(model=model))
        if other and len(other.inferred) < len(reading.inferred):
            yield fix


def _is_about_the_same(new: Claim, old: Claim) -> bool:
    """An edit must bring in no unknown symbol, and must not dodge the question by leaving out what is random."""

    def chance(term: Term) -> set[Term]:
        asked = subterms(*(arg for t in subterms(term) if t.op in MOMENTS for arg in t.args))
        return {t for t in subterms(term) if t.op == "random"} | {t for t in asked if t.op == "name" and t.random}

    pairs = list(zip(new.relations, old.relations, strict=False))
    sides = [(a.left, b.left) for a, b in pairs] + [(a.right, b.right) for a, b in pairs if b.op == "perp"]
    return set(new.inferred) <= set(old.inferred) and all(chance(a) >= chance(b) for a, b in sides)


def stock_of(context: Context) -> Stock:
    labels = {term.data for term in (*context.symbols, *context.names)} | {"I"}
    letters = {name for symbol in context.symbols for dim in symbol.shape for name, _ in dim.parts}
    counts = ["p"] if {"p", "p_1"} & letters else ["k"] if "k" in letters else []
    sizes = usual_sizes("n" if "n" in letters else None, counts) + sorted(letters - {"n", *counts})
    scalars = [r"\sigma^2"] * (r"\sigma" in labels) + [r"\lambda"] * (r"\lambda" in labels)
    offered = [[name for name in group if name.strip("()")[-1] in labels or name in labels] for group in _CONFUSED]
    swaps: dict[str, Sequence[str]] = {
        name: [other for other in group if other != name] for group in offered for name in group
    }
    return Stock(sizes, [*scalars, "2", *sizes[:3]], swaps)


def _worked_out(context: Context, relation: Relation) -> str | None:
    """The closed form or the law of the left side, if that side asks a question, as a mean or a gradient does."""
    asks = any(t.op in ("mean", "var", "cov", "grad", "hessian", "argmin", "argmax") for t in subterms(relation.left))
    if relation.op != "~" and not (relation.op == "=" and asks):
        return None
    from derivations.explain.closed_forms import find_law, work_out

    derivation = (find_law if relation.op == "~" else work_out)(context, relation.left)
    return to_latex(derivation.claim.right) if derivation else None


def _assumptions(relation: Relation) -> Iterator[str]:
    """What authors take for granted: that matrices are symmetric, or commute."""
    leaves: list[Term] = [t for t in subterms(relation.left, relation.right) if t.op == "sym"]
    square = [t.data for t in leaves if t.shape[0] == t.shape[1] != ONE]
    yield from (f"{a}^T = {a}" for a in square)
    yield from (f"{a} {b} = {b} {a}" for k, a in enumerate(square) for b in square[k + 1 :])
