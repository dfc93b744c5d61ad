"""The symbols that a reading makes up, in the page's own notation: a message shows no other."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate

from derivations.documents.context.expressions import hatted
from derivations.documents.readings.reading import Reading
from derivations.instances import Counterexample
from derivations.latex import to_latex
from derivations.terms import Context, Relation, Term, subterms
from derivations.terms.labels import plain

MAX_LENGTH = 70  # of a formula that is quoted in a message
_FAMILIES = (r"\vec", r"\breve")  # the accents on a vector or a matrix that gathers x_1, ..., x_n
_WORDS = re.compile(r"\\text\{((?:\\mathrm\{[^{}]*\}|[^{}])*)\}")
_UNWRITTEN = re.compile(r"\\operatorname\{(?:big|add|mul|div|neg|call|power|inv|sqrt|transpose|constant|opaque)\}")


def tidy(latex: str) -> str:
    return _WORDS.sub(lambda found: r"\text{" + re.sub(r"\\mathrm\{([^{}]*)\}", r"\1", found[1]) + "}", latex)


def quoted(latex: str) -> str | None:
    """A formula in backticks, unless it is too long to take in, or is not one that the page could have written."""
    latex = " ".join(tidy(latex).split())
    return None if len(latex) > MAX_LENGTH or _UNWRITTEN.search(latex) or "`" in latex else f"`{latex}`"


def is_balanced(latex: str) -> bool:
    depths = [0, *accumulate((character in "([{") - (character in ")]}") for character in latex)]
    return min(depths) == depths[-1] == 0 and not latex.startswith(tuple("'^_"))


@lru_cache(maxsize=4096)
def terms_of(context: Context, claim: Relation) -> tuple[Term, ...]:
    sides = (side for each in (claim, *context.hypotheses) for side in each[1:])
    return tuple(subterms(*context.laws.values(), *sides))


class Labels:
    def __init__(self, reading: Reading) -> None:
        self.reading, terms = reading, terms_of(reading.context, reading.claim())
        self.names: dict[str, str] = {}  # what the page would write for each label that is made up
        self.members: set[str] = set()  # such as x_i, whose definitions only say that they belong to a family
        for leaf in (term for term in terms if term.op in ("sym", "random") and term.data in reading.origins):
            origin = reading.origins[leaf.data]
            if origin.kind == "constant":
                self.names[leaf.data] = r"\text{const}"
            elif leaf.data in (hatted(origin.label or "?", accent) for accent in _FAMILIES):
                members = [t.data for t in terms if t.op == "name" and _is_member(t.args[0], leaf)]
                self.members.update(members)
                self.names[leaf.data] = f"({members[0] if members else origin.label.lower() + '_i'})"
            elif origin.indices and leaf.data == f"({origin!r})":  # the family of a formula, such as f(x_i)
                self.members.update(t.data for t in terms if t.op == "name" and _is_member(t.args[0], leaf))
            if leaf.data not in self.names and _UNWRITTEN.search(leaf.data):
                self.names[leaf.data] = r"(\cdots)"

    def written(self, latex: str) -> str:
        for label, name in sorted(self.names.items(), key=lambda pair: -len(pair[0])):
            latex = latex.replace(label, name)
        return tidy(latex)

    def term(self, term: Term) -> str:
        return self.written(to_latex(term, True))

    def givens(self, givens: tuple[str, ...]) -> Iterator[str]:
        for given in givens:
            if given.partition(" := ")[0] not in self.members and not _UNWRITTEN.search(given):
                yield self.written(given)

    def example(self, found: Counterexample) -> Counterexample:
        names = {
            plain(label): plain(self.written(label)).replace("text", "")
            for label in self.reading.origins
            if self.written(label) != label
        }
        names |= {plain(hatted(v.data, r"\check")): f"another {plain(v.data)}" for v in self.reading.varied}
        settings = []
        for setting in dict.fromkeys(found.settings):
            label, equals, value = setting.rpartition(" = ") if setting.count(" = ") == 1 else (setting, "", "")
            settings.append(names.get(label, label) + equals + value)
        why = _UNEVEN.get(self.reading.relation.op, found.why)
        return Counterexample(found.instance, found.left, found.right, why, tuple(settings))


_UNEVEN = {
    "propto": "each side, times the other side at the other value:",
    "offset": "each side, plus the other side at the other value:",
}


def _is_member(term: Term, family: Term) -> bool:
    term = term.args[0] if term.op == "transpose" else term
    return term.op in ("entry", "row", "column") and term.args[0] is family
