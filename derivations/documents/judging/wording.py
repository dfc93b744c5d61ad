"""An outcome in words and in LaTeX: what it rests on, what would mend it, and the claim that `prove` would take."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from derivations.documents.context.facts import Fact
from derivations.documents.context.page import Link
from derivations.documents.findings import Finding
from derivations.documents.formats.source import Span
from derivations.documents.formulas.amendments import amend
from derivations.documents.judging import advice
from derivations.documents.judging.labels import Labels, is_balanced, quoted, terms_of
from derivations.documents.judging.trials import REMEMBERED
from derivations.documents.judging.verdicts import Outcome
from derivations.documents.readings.reading import Reading
from derivations.documents.readings.symbols import BAYES
from derivations.latex import to_latex
from derivations.latex.spellings import WRITTEN
from derivations.latex.trees import key
from derivations.terms import ONE, Context, Relation, Term

OPERATORS = WRITTEN | {"offset": "=", "iid": r"\sim"}
_MISTAKES = {
    "false-claim": "this does not hold",
    "shape-mismatch": "the shapes do not fit",
    "does-not-follow": "this does not follow from",
    "changed-definition": "this differs from",
}
_TRAITS = {"definite": "positive definite", "semidefinite": "positive semidefinite", "projection": "a projection"}
_RULES = (BAYES, "the law of total probability")
_LAYOUT = re.compile(r"%\*%|\\.|%.*|&")


def latex(relation: Relation) -> str:
    op, left, right = relation
    return f"{to_latex(left)} {OPERATORS[op]} {to_latex(right)}" if op in ("propto", "offset") else to_latex(relation)


def as_written(left: str, op: str, right: str) -> str:
    """The step on one line, without comments, or marks of alignment outside a matrix."""

    def bare(side: str) -> str:
        marks = () if r"\begin" in side else ("&", r"\\")
        return _LAYOUT.sub(lambda m: " " if m[0] in marks or (m[0][0] == "%" and m[0] != "%*%") else m[0], side)

    sides = bare(left), bare(right)
    return " ".join(f" {OPERATORS.get(op, op)} ".join(sides).split())


def _mended(outcome: Outcome, step: Link, labels: Labels) -> tuple[str, tuple[int, int, str] | None]:
    """The repaired step, in the author's own text where that can be done, and then the edit that makes it."""
    assert outcome.repair
    slip, sides = outcome.repair.slip, step.statement.written[step.k : step.k + 2]
    side, after = sides[slip.side - 1], slip.mended[1:][slip.side - 1]
    before = outcome.repair.reading.relation[1:][slip.side - 1]
    edit = amend(side, key(side.node) if before is after else to_latex(before, True), to_latex(after, True))
    if not edit or not outcome.is_whole:
        return labels.written(latex(slip.mended)), None
    texts, whole = [each.span.text for each in sides], side.span.source.text
    texts[slip.side - 1] = whole[side.span.start : edit[0]] + edit[2] + whole[edit[1] : side.span.end]
    return as_written(texts[0], step.op, texts[1]), edit


@lru_cache(maxsize=REMEMBERED)
def _as_claim(context: Context, claim: Relation) -> tuple[str, tuple[str, ...]]:
    return to_latex(claim), tuple(_givens(context, terms_of(context, claim)))


def _givens(context: Context, terms: Sequence[Term]) -> Iterator[str]:
    for leaf in (term for term in terms if term.op in ("sym", "random")):
        sizes = [
            f"({dim})" if " " in str(dim) and leaf.shape[1] != ONE else str(dim)
            for dim in leaf.shape[: 1 + (leaf.shape[1] != ONE)]
            if not leaf.is_scalar
        ]
        yield rf"{leaf.data} \in \mathbb{{R}}" + ("^{" + r" \times ".join(sizes) + "}") * bool(sizes)
        if leaf.op == "random" and leaf not in context.laws:
            yield rf"{leaf.data} \text{{ is random}}"
    yield from (to_latex(Relation("~", leaf, law)) for leaf, law in context.laws.items())
    yield from dict.fromkeys(f"{t.data} := {to_latex(t.args[0])}" for t in terms if t.op == "name")
    yield from map(to_latex, context.hypotheses)


def _listed(items: Iterable[str]) -> str:
    *first, last = dict.fromkeys(items)
    return f"{', '.join(first)} and {last}" if first else last


def _lines(facts: Iterable[Fact], step: Link) -> str:
    """Where these facts are stated, as in "lines 3 and 4"."""
    here, places = step.statement.spans[0].source, dict[str, set[int]]()
    statements = (fact.statement for fact in facts if fact.statement and fact.statement.number >= 0)
    for statement in sorted(statements, key=lambda statement: statement.number):
        source = statement.spans[0].source
        where = f" of cell {source.cell}" * bool(source.cell) + f" of {source.file}" * (source.file != here.file)
        places.setdefault(where, set()).add(statement.spans[0].line)
    parts = [f"line{'s' * (len(n) > 1)} {_listed(map(str, sorted(n)))}{where}" for where, n in places.items()]
    return ", and ".join(parts)


def _taken(notes: Iterable[str]) -> Iterator[str]:
    """What customs assume, with all that is said of one symbol in one clause."""
    said: dict[str, list[str]] = {}
    for note in dict.fromkeys(notes):
        symbol, _, trait = note.partition("` is ")
        said.setdefault(f"{symbol}` is " if trait else note, []).extend([_TRAITS.get(trait, trait)] * bool(trait))
    for subject, traits in said.items():
        yield subject + _listed(traits) if traits else f"{subject} applies" if subject in _RULES else subject


def _grounds(reading: Reading, step: Link) -> Iterator[str]:
    stated = [fact for fact in reading.facts if fact.statement]
    if lines := _lines(stated, step):
        yield f"given {lines}"
    seen = step.left.stems.union(step.right.stems, *(fact.stems for fact in stated))
    customs = (
        f.left for f in reading.facts if not f.statement and f.op == ":=" and not f.note and f.left.stems <= seen
    )
    if usual := list(filter(None, (quoted(repr(symbol)) for symbol in customs))):
        yield f"with the usual {_listed(usual)}"
    if notes := list(_taken(fact.note for fact in reading.facts if fact.note)):
        yield f"taking it that {', and that '.join(notes)}"


def message(outcome: Outcome, step: Link) -> str:
    reading = outcome.reading
    if outcome.message or not reading:
        return re.sub(r"`([^`]*)`", lambda found: quoted(_unbracketed(found[1])) or "one of its parts", outcome.message)
    if outcome.verdict == "proved":
        return ", ".join(["it holds for all sizes", *_grounds(reading, step)])
    said = _MISTAKES[outcome.code or "false-claim"]
    if said.endswith("from"):
        said = f"{said} {_lines(reading.equations or reading.facts[:1], step) or 'what is assumed'}"
    return said if outcome.verdict == "refuted" else f"this looks like a slip: as read, {said.replace('this', 'it', 1)}"


def _unbracketed(label: str) -> str:
    """Take off the brackets that make a formula one symbol."""
    return label[1:-1] if label[:1] + label[-1:] == "()" and is_balanced(label[1:-1]) else label


def _in_context(edit: tuple[int, int, str], side: Span) -> tuple[str, str]:
    """The old and the new text of an edit. A sign comes with its term, since a side may have several."""
    start, end, new = edit
    text = side.source.text
    rest = text[end : min(side.end, end + 30)] if new.strip() in ("+", "-") else ""
    cuts = [found.start() for found in re.finditer(r"[-+)\]}&%\n]|\\\\|\\right", rest)] + [len(rest)] * (len(rest) < 30)
    term = next((rest[:cut] for cut in cuts if is_balanced(rest[:cut])), "")
    return text[start:end] + term, new + term


def describe(finding: Finding, outcome: Outcome, step: Link) -> None:
    """Give a finding its reading, its counterexample, and whatever would mend or settle it."""
    if outcome.is_mistake and outcome.fault and not outcome.repair:
        finding.help = "the chain holds without this expression" if outcome.reading else None
    if not (reading := outcome.reading):
        return
    labels = Labels(reading)
    finding.model, (finding.read_as, finding.given) = "none", _as_claim(reading.context, reading.claim())
    finding.read_with = tuple(labels.givens(finding.given))
    if outcome.counterexample:
        example = labels.example(outcome.counterexample)
        finding.counterexample, finding.example = example.to_json(), tuple(example.lines())
    if repair := outcome.repair:
        labels, texts = Labels(repair.reading), None
        if repair.is_proved:
            finding.fix, finding.edit = _mended(outcome, step, labels)
        if edit := finding.edit:
            texts = _in_context(edit, step.statement.spans[step.k + repair.slip.side - 1])
        finding.help = advice.for_slip(repair.slip, labels, texts)
    if outcome.verdict == "undecided" and outcome.is_whole and (found := advice.unsaid(reading)):
        finding.comment = f"given {found[1]}"
        offer = f"it holds if {found[0]}: if so, add the comment `regproof: {finding.comment}`"
        finding.help = f"{finding.help}; or else {offer}" if finding.help else offer
