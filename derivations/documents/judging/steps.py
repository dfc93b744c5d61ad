"""The verdict on one step. It is proved if a sound reading proves it; `mistakes` says when it is refuted."""

from derivations.documents.context.page import Page, Step
from derivations.documents.judging import mistakes, roles
from derivations.documents.judging.outcome import Outcome
from derivations.documents.judging.trials import Held, says_nothing, tried
from derivations.documents.readings.drafting import Readings
from derivations.documents.readings.reading import Reading
from derivations.latex import ReadError, to_latex

MAX_READINGS = 40  # of a claim
MAX_GLANCES = 4  # readings of a step that the text does not put forward as a claim


def judge_step(page: Page, step: Step) -> Outcome:
    if plain := roles.by_form(step):
        return plain
    readings = Readings(page, step)
    first = next(readings.each(MAX_READINGS))
    if roles.defines(readings, first):
        return mistakes.of_definition(readings) or Outcome("assumed", f"it defines {step.left.span.text}")
    if roles.names_the_left(page, step) and first.meaning(next(reversed(step.symbols))).origin != "usual":
        return Outcome("assumed", f"it defines {step.right.span.text}")
    why = roles.no_claim(page, step, first)
    if why and (step.subject or "disowned" in step.moods or (first.unknown and step in page.hypotheses)):
        return Outcome("assumed", why, first)
    is_value = step.name and (first.meaning(step.name).origin == "model" or len(first.unknown) > 3)
    is_claim = not why and (not is_value or roles.is_solution(page, step))
    trial = tried(readings.each(MAX_READINGS if is_claim else MAX_GLANCES), prove=True, thorough=is_claim)
    if trial.held and step.name and says_nothing(trial.held.reading):
        source = trial.held.reading.meaning(step.name or "").step
        return Outcome("assumed", f"it repeats {source.left.span}" if source else f"it defines {step.left.span.text}")
    if trial.held and (is_claim or _is_plainly_proved(step, trial.held)):
        return _held(trial.held)
    if why:
        return Outcome("assumed", why, first)
    if trial.open and not step.subject:
        return _held(trial.open)
    if trial.failed and is_claim and not trial.open:
        return mistakes.weigh(readings, trial)
    if step.subject:
        return Outcome("assumed", f"it gives {step.left.span.text} a new meaning", first)
    return _unread(trial.unread[0] if trial.unread else first)


def _is_plainly_proved(step: Step, held: Held) -> bool:
    """Whether what looks like an assumption is a theorem, and not only the echo of another assumption."""
    taken = ("assumption", "premise", "hedge") if step.lead in ("assume", "if") else ("assumption",)
    is_own_law = step.op == r"\sim" and not roles.is_determined(step, held.reading)
    is_echo = held.reading.of_origin(*taken) or is_own_law or says_nothing(held.reading)
    return bool(held.judgement and held.judgement.proof) and not is_echo


def _held(held: Held) -> Outcome:
    reading, judgement = held
    if judgement is None:
        return Outcome("undecided", "no instance was found that makes both sides defined", reading)
    reasons = [judgement.message]
    for meaning in reading.of_origin("assumption", "premise", "hedge").values():
        word = "following from" if meaning.origin == "premise" else "given"
        reasons += [f"{word} {meaning.step.left.span}"] if meaning.step else [f"as {meaning.note}"] * bool(meaning.note)
    conditions = tuple(map(to_latex, judgement.conditions))
    return Outcome(judgement.verdict, ", ".join(dict.fromkeys(reasons)), reading, conditions=conditions)


def _unread(reading: Reading) -> Outcome:
    error = reading.parsed
    if not isinstance(error, ReadError):
        advice = r"say what is random, in the text or by a comment: `regproof: given z \sim (\mu, \Sigma)`"
        return Outcome("unread", "it takes a moment of something that is not known to be random", reading, help=advice)
    part = error.text[error.start : error.end].strip()
    message = error.message + (f" (at `{part}`)" if part and part not in error.message and len(part) < 40 else "")
    advice = mistakes.to_declare(reading) or "rewrite that part in the notation that `regproof prove` reads"
    return Outcome("unread", message, reading, help=advice)
