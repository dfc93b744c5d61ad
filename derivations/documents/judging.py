"""The verdict on one step of a page.

It is proved if a sound reading proves it. It is refuted only if it is put forward as a claim, every plausible
reading fails, and either the page leaves no doubt about the reading or the failure looks like a slip: a small edit
mends it, or the chain holds once the expression is left out.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from derivations.documents.atoms import Atom, latex, walk
from derivations.documents.page import CHECKED, EQUALS, ORDERS, Page, Step
from derivations.documents.readings import Reading, readings
from derivations.documents.repairs import Repair, is_near, repaired
from derivations.documents.symbols import is_constant, key, lone, moments, relatives, used
from derivations.instances import Counterexample, examine, satisfy
from derivations.latex import Claim, Misfit, ReadError, to_latex
from derivations.terms import subterms
from derivations.terms.term import MOMENTS
from derivations.verdicts.judgement import judge

MAX_SOUND = 20  # readings of one step
MAX_HEDGED = 20
MAX_SEARCHES = 3  # for a proof of one step


@dataclass
class Outcome:
    verdict: str
    message: str
    reading: Reading | None = None
    code: str | None = None
    fault: str | None = None  # the side to mark: left or right
    conditions: tuple[str, ...] = ()
    counterexample: Counterexample | None = None
    fix: str | None = None
    help: str | None = None


@dataclass
class _Trial:
    """What the readings of a claim came to."""

    held: Outcome | None = None
    failed: list[tuple[Reading, Counterexample | None]] = field(default_factory=list)  # None: the shapes do not fit
    unread: list[Reading] = field(default_factory=list)
    open: Outcome | None = None  # a reading that neither held nor failed


def judge_step(page: Page, step: Step) -> Outcome:
    if plain := _by_form(page, step):
        return plain
    trial = _try(readings(page, step, MAX_SOUND, hedged=False), prove=True)
    if trial.held:
        return _held(step, trial.held)
    if why := _taken_as_given(page, step, trial):
        return Outcome("assumed", why)
    if not trial.failed:
        return trial.open or _unread(trial.unread[0] if trial.unread else None)
    return _failed(page, step, trial)


def _by_form(page: Page, step: Step) -> Outcome | None:
    """Settle the steps that need no reading."""
    if step.chain.silenced or step.directives.off:
        return Outcome("assumed", "a comment silences it")
    if step.role:
        return Outcome("assumed", step.role)
    if step.op == r"\ne":
        return Outcome("assumed", "it is a condition")
    if step.op not in CHECKED:
        return Outcome("unread", f"the relation {step.op} is not checked", help="only exact relations are checked")
    if not step.left.atoms or not step.right.atoms:
        return Outcome("unread", "one side is missing", help="write both sides inside the same formula")
    if step.subject and (step.op == ":=" or (step.lead == "define" and not step.premise) or not _is_named(page, step)):
        return _definition(page, step)
    if step.op == "=:":
        return Outcome("assumed", "it defines a name")
    if any(re.fullmatch(r"\?|\d*\.\d{2,}", atom.head) for atom in walk(step.atoms)):
        return Outcome("assumed", "it gives a computed or rounded value")
    return None


def _is_named(page: Page, step: Step) -> bool:
    """Whether the name on the left has a meaning already, so that this step says something of it."""
    assert step.subject
    name = key(step.subject.symbol)
    if step.premise and name in step.premise.symbols and not step.subject.parameters:
        return True
    for reading in readings(page, step, 2, hedged=False, claim=(step.subject.symbol,), parse=False):
        meaning = next((reading.meanings[n] for n in relatives(name) if n in reading.meanings), None)
        if meaning and meaning.origin not in ("unknown", "described"):
            return True
    return False


def _definition(page: Page, step: Step) -> Outcome:
    """A definition is the author's to make, but its shapes must fit."""
    assumed = Outcome("assumed", f"it defines {step.left.span.text}")
    body = step.right.atoms
    if step.moods & {"disowned", "loose"} or len(body) < 2 or step.k < len(step.chain.ops) - 1:
        return assumed
    failed = []
    for hedged in (False, True):
        for reading in readings(page, step, MAX_SOUND, hedged, claim=(*body, Atom("="), *body)):
            if not _cannot_fit(reading) or reading.unknown or reading.lost:
                return assumed
            failed.append(reading)
    if not failed or not all(meaning.firm for meaning in failed[0].meanings.values()):
        return assumed
    return Outcome("refuted", _misfit_message(failed[0]), failed[0], "shape-mismatch", "right")


def _try(candidates: Iterable[Reading], prove: bool) -> _Trial:
    trial, searches = _Trial(), 0
    for reading in candidates:
        claim = reading.parsed
        if not isinstance(claim, Claim):
            if _cannot_fit(reading):
                trial.failed.append((reading, None))
            else:
                trial.unread.append(reading)
                if len(trial.unread) > 3 and not isinstance(claim, Misfit) and not trial.failed and not trial.held:
                    break
            continue
        relation = claim.relations[0]
        found = examine(claim.context, relation, "glance")
        if found.counterexample:
            trial.failed.append((reading, found.counterexample))
            continue
        if not prove and found.witness and not _is_vacuous(reading):
            found = examine(claim.context, relation, "quick")
            if not found.counterexample:
                trial.held = Outcome("tested", "", reading)
                break
        judgement = judge(claim.context, relation, thorough=False)
        if judgement.verdict == "refuted":
            trial.failed.append((reading, judgement.counterexample))
            continue
        outcome = Outcome(judgement.verdict, judgement.message, reading)
        outcome.conditions = tuple(map(to_latex, judgement.conditions))
        if judgement.verdict == "undecided":
            sources = [meaning.step for meaning in reading.meanings.values() if meaning.note in ("given", "premise")]
            if all(source and source.lead in ("assume", "if") for source in sources):
                trial.open = trial.open or outcome
        elif not _is_vacuous(reading):
            trial.held = outcome if outcome.verdict == "proved" else trial.held or outcome
        searches += 1
        if trial.held and (trial.held.verdict == "proved" or searches >= MAX_SEARCHES):
            break
    return trial


def _is_vacuous(reading: Reading) -> bool:
    """Whether a moment is taken of something that this reading holds fixed, but the page may not."""
    if not isinstance(reading.parsed, Claim):
        return False
    relation = reading.parsed.relations[0]
    taken = [term for term in subterms(relation.left, relation.right) if term.op in MOMENTS]
    return bool(taken) and not any(argument.random for term in taken for argument in term.args)


def _cannot_fit(reading: Reading) -> bool:
    """Whether the shapes clash, and not merely in one of the ways that authors allow themselves."""
    error = reading.parsed
    if not isinstance(error, Misfit) or re.search(r"add.*\b1×1|a power|a divisor|square root|subscript|index|argument of|Var|Cov", error.message):
        return False
    return satisfy(error.context, error.clash) is not None


def _misfit_message(reading: Reading) -> str:
    assert isinstance(reading.parsed, ReadError)
    return f"the shapes do not fit: {reading.parsed.message}"


def _held(step: Step, held: Outcome) -> Outcome:
    assert held.reading
    uses = [meaning for meaning in held.reading.meanings.values() if meaning.note and meaning.origin in ("page", "model")]
    if step.lead in ("assume", "if") and any(meaning.step for meaning in uses):
        return Outcome("assumed", "it is an assumption")
    for meaning in uses:
        if meaning.step:
            word = "following from" if meaning.note == "premise" else "given"
            held.message += f", {word} {meaning.step.left.span}"
        else:
            held.message += f", as {meaning.note}"
    return held


def _taken_as_given(page: Page, step: Step, trial: _Trial) -> str | None:
    """Say why a step that was not found to hold is no claim, if it is none."""
    is_alone = len(step.chain.ops) == 1
    is_end = is_constant(step.right.atoms) or is_constant(step.left.atoms)
    if "disowned" in step.moods:
        return "the text does not vouch for it"
    if step.lead in ("assume", "if") and (step.k == 0 or is_end or len(step.atoms) < 10):
        return "it is an assumption"
    if step.lead == "solve" and is_end:
        return "it is an equation being solved"
    if step.subject and (is_constant(step.right.atoms) or step.lead in ("where", "define") or step.op != "="):
        return f"it sets {step.left.span.text}"
    if step.subject and (step.subject.parameters or not trial.failed) and not trial.open:
        return f"it defines {step.left.span.text}"
    if step.op == r"\sim" and lone(step.left.atoms) and not any(r.meanings.get(key(step.left.atoms[0])) and r.leaves[key(step.left.atoms[0])] != {key(step.left.atoms[0])} for r in (*trial.unread, *(r for r, _ in trial.failed))):
        return "it gives a symbol its law"
    if step.op in ORDERS and is_alone and trial.failed and len(step.atoms) < 12:
        return "it is a condition"
    if step in page.hypotheses.get(step.place.section, ()) and trial.failed and not _is_determined(step, trial.failed[0][0]):
        return "it is a condition on its symbols"
    return None


def _is_determined(step: Step, reading: Reading) -> bool:
    """Whether the step speaks of something that has a value of its own: a defined name, a moment or a derivative."""
    defined = any(reading.leaves.get(name, {name}) - set(relatives(name)) for name in step.symbols if name not in (reading.setting.y, reading.setting.e))
    operates = any(not lone(argument) for argument in moments(step.atoms)[0]) or re.search(r"\\nabla|\\partial|\\sim|\\frac\{d\b", latex(step.atoms))
    return defined or bool(operates)


def _unread(reading: Reading | None) -> Outcome:
    if reading is None or not isinstance(reading.parsed, ReadError):
        return Outcome("unread", "no reading of it makes sense", help="state the model, with `regproof: model NAME`")
    error = reading.parsed
    part = error.text[error.start : error.end].strip()
    message = error.message + (f" (at `{part}`)" if part and part not in error.message and len(part) < 40 else "")
    if reading.unknown:
        return Outcome("unread", message, reading, help=_declare(reading.unknown))
    return Outcome("unread", message, reading, help="rewrite that part in the notation that `regproof prove` reads")


def _declare(names: list[str]) -> str:
    return f"say what {', '.join(names[:4])} {'is' if len(names) == 1 else 'are'}, in the text or by a comment: `regproof: given {names[0]} := ...`"


def _failed(page: Page, step: Step, trial: _Trial) -> Outcome:
    """No sound reading holds. Decide whether that is the page's mistake, or only something that we do not know."""
    reading, counterexample = min(trial.failed, key=lambda failure: (bool(failure[0].unknown), failure[1] is None))
    follows = [failure for failure in trial.failed if any(m.note == "premise" for m in failure[0].meanings.values())]
    is_chained = len(step.chain.ops) > 1 and not step.subject
    is_end = is_constant(step.right.atoms) or is_constant(step.left.atoms)
    code = "false-claim" if counterexample else "shape-mismatch"
    doubt = Outcome("undecided", "it fails as read, but the page may assume something that was not understood", reading)
    if step.subject:
        doubt = Outcome("assumed", f"it gives {step.left.span.text} a new meaning")
    elif not _is_determined(step, reading) and (is_end or not is_chained):
        doubt = Outcome("assumed", "it is a condition on its symbols, or an equation being solved")
    elif reading.unknown:
        doubt = Outcome("unread", f"it depends on the meaning of {', '.join(reading.unknown[:4])}", reading, help=_declare(reading.unknown))

    is_line = bool(follows and (step.chain.arrow or step.rows > 2) and step.premise and step.symbols.keys() <= step.premise.symbols.keys())
    is_algebra = is_chained and not is_end and _leaves(reading, step.left.atoms) == _leaves(reading, step.right.atoms)
    fault = _bridge(page, step, reading) if is_chained or len(step.chain.ops) > 1 else None
    is_understood = not reading.unknown and not reading.lost
    if _is_beyond_us(page, step, trial, reading) or not (is_understood or is_algebra or fault or is_line):
        return trial.open or doubt
    if doubt.verdict == "assumed" and not (step.subject or is_line or fault or not counterexample):
        return doubt
    if is_line and not _is_determined(step, reading):
        (reading, counterexample), code = follows[0], "does-not-follow"
    hedged = _try(readings(page, step, MAX_HEDGED, hedged=True), prove=False)
    if hedged.held and hedged.held.reading:
        return doubt if doubt.verdict == "assumed" else _holds_only_if(hedged.held.reading, reading)
    if hedged.open:
        return doubt

    repair = repaired(step, reading)
    is_slip = bool(fault or (repair and repair.is_small))
    if step.subject:
        meaning = next((reading.meanings[n] for n in relatives(key(step.subject.symbol)) if n in reading.meanings), None)
        if not meaning or not meaning.firm or meaning.origin not in ("page", "usual") or "conditional" in step.moods:
            return doubt
        if meaning.definition and step.lead == "result" and is_near(meaning.definition.body, step.right.atoms):
            repair, is_slip = repair or Repair(f"{step.left.span.text} = {meaning.definition.step.right.span.text}", True, "right"), True
        elif meaning.definition and counterexample and not fault:
            is_slip &= step.place.section == meaning.definition.step.place.section
        code = "changed-definition" if meaning.definition and counterexample else code
    if not is_slip and (step.subject or is_end or is_line or not is_understood or not _is_beyond_doubt(page, step, reading)):
        return doubt
    message = {
        "false-claim": "this does not hold",
        "does-not-follow": f"this does not follow from {step.premise.left.span if step.premise else ''}",
        "changed-definition": f"this differs from what the page has said of {step.left.span.text}",
    }.get(code, "")
    if counterexample and isinstance(reading.parsed, Claim):  # the smallest one
        counterexample = examine(reading.parsed.context, reading.parsed.relations[0], "quick").counterexample or counterexample
    fault = fault or (repair.side if repair else None) or ("right" if step.k or step.subject else None)
    message = message if counterexample else _misfit_message(reading)
    return Outcome("refuted", message, reading, code, fault, (), counterexample, repair.text if repair else None)


def _leaves(reading: Reading, atoms: tuple[Atom, ...]) -> frozenset[str]:
    return frozenset().union(*(reading.leaves.get(name, {name}) for name in used(atoms)))


def _bridge(page: Page, step: Step, reading: Reading) -> str | None:
    """Return the side without which the chain would hold, if there is one."""
    sides, ops = step.chain.sides, step.chain.ops
    for fault, k in (("right", step.k), ("left", step.k - 1)):
        if k < 0 or k + 2 >= len(sides) or not set(ops[k : k + 2]) <= set(EQUALS) or sides[k].latex == sides[k + 2].latex:
            continue
        claim = (*sides[k].atoms, Atom("="), *sides[k + 2].atoms)
        held = _try(readings(page, step, 4, hedged=False, claim=claim), prove=False).held
        if held and held.reading and not set(reading.unknown) - set(held.reading.unknown) and not reading.lost:
            return fault
    return None


def _is_beyond_us(page: Page, step: Step, trial: _Trial, reading: Reading) -> bool:
    """Whether the step is of a kind where a failure says more of the reading than of the page."""
    text = latex(step.atoms)
    section = page.section_moods[step.place.section]
    free_indices = {index.head for atom in walk(step.atoms) for index in atom.sub if index.head in ("i", "j", "k", "l")}
    free_indices -= set(re.findall(r"\\(?:sum|prod)_\{?(\w)", text))
    free_random = any(given.endswith("is random}") for given in reading.givens)
    return bool(
        trial.open
        or "loose" in step.moods
        or _is_vacuous(reading)
        or (step.op in ORDERS and len(step.chain.ops) == 1)
        or len(free_indices) > 1
        or (r"\pi" in step.left.latex) != (r"\pi" in step.right.latex)  # a log-likelihood has dropped its constant
        or (reading.stochastic and "exotic" in section and not free_random)
        or (free_random and "independent" in section and trial.failed[0][1] is not None)
        or (reading.setting.family == "other" and reading.setting.y in text)
        or (reading.setting.family == "matrix" and re.search(r"[\w}]_\d", text) and any(re.search(r"_\d$", name) and name not in reading.meanings for name in step.symbols))
        or any(isinstance(other.parsed, Misfit) for other in trial.unread if not other.unknown) and trial.failed[0][1] is None
    )


def _is_beyond_doubt(page: Page, step: Step, reading: Reading) -> bool:
    """Whether the page itself fixes the model and every name, with no "if" nearby."""
    paragraphs = [page.moods.get(step.place.paragraph - k, set()) for k in (0, 1)]
    is_firm = all(meaning.firm for meaning in reading.meanings.values()) and step.chain.display
    return is_firm and not any("conditional" in moods for moods in paragraphs) and "exotic" not in page.section_moods[step.place.section]


def _holds_only_if(hedged: Reading, plain: Reading) -> Outcome:
    extra = [meaning for name, meaning in hedged.meanings.items() if plain.meanings.get(name) != meaning]
    notes = [meaning.note for meaning in extra if meaning.origin == "model" and meaning.note]
    givens = [given for given in hedged.givens if given not in plain.givens]
    condition = " and ".join(notes or givens[-1:]) or "another model is meant"
    advice = f"if that is meant, say so, or add the comment `regproof: given {givens[-1]}`" if givens else None
    return Outcome("undecided", f"it fails as stated, but not if {condition}", hedged, help=advice)
