"""Letters that other books use for what the models name otherwise."""

from collections.abc import Iterator

from derivations.latex import Claim
from derivations.terms import Term, subterms
from derivations.terms.operators import VARYING

_ESTIMATES = {"b": r"\hat\beta", "b_0": r"\hat\beta_0", "b_1": r"\hat\beta_1"}
_MEANINGS = {
    **_ESTIMATES,
    **dict.fromkeys((r"\beta_{OLS}", r"\beta^{OLS}", r"\beta_{LS}"), r"\hat\beta"),
    **dict.fromkeys(("P", "P_X"), "H"),
    **dict.fromkeys(("M", "M_X"), "I - H"),
    **dict.fromkeys(("k", "K"), "p"),
    "N": "n",
    "u": r"\varepsilon",
    "r": r"\hat e",
}


def _written(*terms: Term) -> Iterator[Term]:
    """The subterms that are not hidden inside names."""
    for t in terms:
        yield from (t, *(() if t.op == "name" else _written(*t.args)))


def usual_meanings(reading: Claim) -> Iterator[list[str]]:
    """Each list of definitions for the claim's arbitrary symbols, as some books would have them."""
    context = reading.context
    stated = set(
        subterms(*(side for h in context.hypotheses for side in h[1:]), *context.laws.values(), *context.written)
    )
    free = [t.data for t in reading.inferred if t.data in _MEANINGS and t not in stated]
    parts = list(_written(*(side for relation in reading.relations for side in relation[1:]))) if free else []
    rival = any(t.op in VARYING or (t.op == "name" and t.data.startswith(r"\hat\beta")) for t in parts)
    equations = all(relation.op in ("=", "~") for relation in reading.relations)
    usual = [f"{label} := {_MEANINGS[label]}" for label in free if not (rival and label in _ESTIMATES)]
    if usual and equations:
        yield usual
        if not _ESTIMATES.keys().isdisjoint(free):  # b may also be the parameter
            yield [text.replace(r"\hat\beta", r"\beta") for text in usual]
