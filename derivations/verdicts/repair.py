"""The nearest claim that is true. A repair is offered only once it is proved."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, combinations, islice
from typing import NamedTuple

from derivations.instances import Examination, examine
from derivations.latex import Claim, ReadError, read_claim, read_context, to_latex, to_text
from derivations.latex.nodes import Node
from derivations.latex.plain import in_style_of
from derivations.latex.reading import question, read_sides
from derivations.latex.statements import parse
from derivations.models import MODELS
from derivations.repairs.confusions import confused_terms, confusions
from derivations.repairs.misfits import reshapings
from derivations.repairs.search import Slip, Where, candidates, is_fair, side_of, trial_on
from derivations.repairs.slips import Pool, Table, model_edits, other_edits, places, plain_edits, throughout
from derivations.repairs.source_edits import carried_over
from derivations.terms import ONE, Context, Relation, Term, subterms
from derivations.verdicts.degeneracy import as_meant
from derivations.verdicts.derivation_options import DerivationOptions
from derivations.verdicts.judgement import judge

MAX_EDITS, MAX_PROOFS = 80, 2  # in each round
_IMPLIED = ("plim", "dlim", "log")  # by an arrow, or by a log-normal law
_ORDERS = {r"\leq": r"\geq", r"\le": r"\ge", "<": ">", r"\preceq": r"\succeq", r"\prec": r"\succ", "≤": "≥"}
_ORDERS |= {"<=": ">="}
_WEAKER = {"<": r"\le", ">": r"\ge", r"\prec": r"\preceq", r"\succ": r"\succeq"}

Edits = list[tuple[Table, Where]]
_NAMES: Edits = [(model_edits, places)]
_OTHERS: Edits = [(plain_edits, places), (plain_edits, throughout), (other_edits, places)]


class Fix(NamedTuple):
    claim: str
    model: str
    given: tuple[str, ...]


Candidates = Iterator[tuple[Fix, Claim]]  # each with its reading


def repair(claim: str, model: str = "linear", given: Sequence[str] = ()) -> Fix | None:
    """Mend a false claim by one edit, by one more assumption, or by working out its left side."""
    slip = Fix(claim, model, tuple(given))
    return next(filter(None, (_first_proved(fixes, slip) for fixes in _rounds(slip))), None)


def _first_proved(fixes: Candidates, slip: Fix) -> Fix | None:
    proofs = 0
    for fix, reading in islice(fixes, MAX_EDITS):
        if fix == slip or reading.strain or reading.unsure or _is_empty(fix, reading) or _false_step(reading):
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


def _readable(fixes: Iterable[Fix]) -> Candidates:
    return ((fix, reading) for fix in fixes if (reading := _read(fix)))


def _is_empty(fix: Fix, reading: Claim) -> bool:
    """Whether a step only says that a thing is itself, or repeats a given."""
    repeats = any(fix.claim[slice(*left)] == fix.claim[slice(*right)] for left, right in reading.spans)
    return repeats or any(r.left is r.right or r in reading.context.hypotheses for r in reading.relations)


def _false_step(reading: Claim) -> tuple[int, Examination] | None:
    """The first step that fails at a glance, or is nowhere defined."""
    looks = (examine(reading.context, relation, "glance") for relation in reading.relations)
    return next(((k, found) for k, found in enumerate(looks) if found.counterexample or not found.witness), None)


def _rounds(slip: Fix) -> Iterator[Candidates]:
    """The kinds of repair, the likeliest first."""
    reading, pairs = _read(slip), read_sides(*slip)
    if reading is None:
        groups = confusions(read_context(slip.model, slip.given))
        edits = (edit for pair in pairs for side in pair[::-1] for edit in reshapings(slip.claim, side, groups))
        yield _readable(fix for edit in edits for fix in _rewritten(slip, *edit))
        return
    if slip.model == "linear":
        yield chain(_readable([slip._replace(model="intercept")]), _in_other_models(slip, reading))
    step, seen = _false_step(reading) or (0, Examination())
    context, relation, nodes = reading.context, reading.relations[step], pairs[step]
    pool = Pool.of(relation[1:], context.laws.values(), confused_terms(context, slip.model, slip.given))
    holds = trial_on(seen.counterexample, context) if seen.counterexample else lambda _: None

    def edited(side: int, edits: Edits) -> Candidates:
        found = (each for edit in edits for each in candidates(relation, [side], pool, *edit))
        kept = (each for each in found if is_fair(each.mended, relation) and holds(each.mended) is not False)
        for new in dict.fromkeys(side_of(each.mended, side) for each in sorted(kept, key=_neatness)):
            fixes = _readable(_rewritten(slip, nodes[side - 1], side_of(relation, side), new))
            yield from islice((each for each in fixes if set(each[1].inferred) <= set(reading.inferred)), 1)

    if relation.op not in ("=", "~"):  # almost any edit that loosens an inequality makes it true, so it gets few
        yield from (_readable(_other_orders(slip, *nodes)), edited(2, _NAMES), edited(1, _NAMES))
        yield _assuming(slip, relation)
        return
    yield from (edited(2, _NAMES + _OTHERS), edited(1, _NAMES))
    if closed := _worked_out(slip, context, relation):
        yield _readable([_spliced(slip, nodes[1].start, nodes[1].end, closed)])
    yield from (_assuming(slip, relation), edited(1, _OTHERS))  # these change the question, so they come last


def _neatness(slip: Slip) -> tuple[bool, int]:
    """A sign is the commonest slip. Of other edits that say the same, the shortest is best: σ⁴, and not (σ²)²."""
    return slip.kind != "sign", len(to_text(side_of(slip.mended, slip.side), fitted=True))


def _spliced(slip: Fix, start: int, end: int, latex: str) -> Fix:
    before, new, after = slip.claim[:start], in_style_of(slip.claim, latex), slip.claim[end:]
    new = " " * (before[-1:].isalpha() and new[:1].isalpha()) + new + " " * (new[-1:].isalpha() and after[:1].isalnum())
    return slip._replace(claim=before + new + after)


def _printed(term: Term, claim: str) -> str:
    """With the claim's own mark for a transpose, and its own way with names such as SSE."""
    mark = "'" if re.search(r"'|\.T|\bt\(", claim) else r"^\top" if r"\top" in claim else "^T"
    latex = re.sub(r"\^T\b", lambda _: mark, to_latex(term, fitted=True))
    return latex if r"\mathrm" in claim else re.sub(r"\\mathrm\{([A-Z]+)\}", r"\1", latex)


def _rewritten(slip: Fix, own: Node, old: Term, new: Term) -> Iterator[Fix]:
    """The claim with a part changed: in the author's own spelling if that can be kept, and then in the printer's."""
    if old.op == new.op and old.op in _IMPLIED and own.kind not in ("call", "limit"):
        old, new = old.args[0], new.args[0]
    before, after = _printed(old, slip.claim), _printed(new, slip.claim)
    grammar = question(*slip).own[-1].grammar
    lead = r"0 \sim " * (own.kind == "law")
    try:
        trees = [parse(lead + text, grammar)[0].sides[-1] for text in (before, after)]
    except ReadError:
        return
    if edit := carried_over(slip.claim, own, trees[0], trees[1], lead + after):
        yield _spliced(slip, *edit)
    yield _spliced(slip, own.start, own.end, after.replace(before, slip.claim[own.start : own.end]))


def _other_orders(slip: Fix, left: Node, right: Node) -> Iterator[Fix]:
    between = slip.claim[left.end : right.start]
    old = between.strip("&\\ \n") and between.replace("&", " ").split()[-1]
    for new in filter(None, (_WEAKER.get(old), _ORDERS.get(old), {b: a for a, b in _ORDERS.items()}.get(old))):
        yield _spliced(slip, left.end, right.start, between.replace(old, new))


def _in_other_models(slip: Fix, reading: Claim) -> Candidates:
    """The same claim in each model that has a meaning for a symbol left unknown, as `simple` has for S_{xx}."""
    others = _readable(slip._replace(model=model) for model in MODELS if reading.inferred)
    return ((fix, other) for fix, other in others if len(other.inferred) < len(reading.inferred))


def _worked_out(slip: Fix, context: Context, relation: Relation) -> str | None:
    """The closed form or the law of the left side, if that side asks a question, as a mean or a gradient does."""
    asks = any(t.op in ("mean", "var", "cov", "grad", "hessian", "argmin", "argmax") for t in subterms(relation.left))
    if relation.op != "~" and not (relation.op == "=" and asks):
        return None
    from derivations.explain.closed_forms import find_law, work_out

    reader = DerivationOptions().reader(context, slip.model, slip.given)  # the library has the usual forms
    derivation = (find_law if relation.op == "~" else work_out)(context, relation.left, reader)
    return to_latex(derivation.claim.right) if derivation else None


def _assuming(slip: Fix, relation: Relation) -> Candidates:
    """What authors take for granted: that matrices are symmetric, or commute."""
    leaves: list[Term] = [t for t in subterms(relation.left, relation.right) if t.op == "sym"]
    square = [t.data for t in leaves if t.shape[0] == t.shape[1] != ONE]
    facts = [f"{a}^T = {a}" for a in square] + [f"{a} {b} = {b} {a}" for a, b in combinations(square, 2)]
    return _readable(slip._replace(given=(*slip.given, fact)) for fact in facts)
