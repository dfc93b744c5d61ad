"""Tables of general facts: identities, signs and plans of argument are all written in this one form.

    pinv(A) = inv(A' A) A'  if tall(A)  | {A} has full column rank

An entry is a relation between `patterns`, its conditions with semicolons between them, and its name, in which
formulas stand in braces. It may run on over lines that are indented further. A condition is one of:

    A A = A          a premise, which has to be shown      tall(A)       a test
    given A B = 0    a match with a hypothesis             not ...       the failure of any other condition
    A is B + C       a match with a pattern                u in f(A)     a match with each term that a word lists
    K := inv(A)      an abbreviation

Nothing here is trusted: the kernel checks each line that comes of an entry.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from textwrap import dedent
from typing import NamedTuple

from derivations.explain import forms, linear_forms, patterns
from derivations.explain.patterns import Match, widened, word
from derivations.explain.setting import Setting
from derivations.explain.typesetting.lines import Words, listed
from derivations.terms import Relation, Term, build
from derivations.terms.operators import OPERATORS

LOEWNER = {">": "succ", ">=": "succeq", "<": "prec", "<=": "preceq"}
LONG = 10  # the size of a formula that gives way to words, where a name offers them: {inv(A) or the inverse}


class SchemaClause(NamedTuple):
    mood: str
    op: str
    left: Term
    right: Term

    def filled(self, match: Match) -> Relation:
        left, right = match(self.left), match(self.right)
        if self.op not in ("~", "perp"):
            left, right = widened(left, right.shape), widened(right, left.shape)
        return build.relation(self.op if left.is_scalar else LOEWNER.get(self.op, self.op), left, right)

    def of(self, match: Match, relation: Relation) -> Iterator[Match]:
        """Match a relation, either way round."""
        mirrored = Relation(relation.op.translate(str.maketrans("<>", "><")), relation.right, relation.left)
        for op, *sides in (relation, mirrored) if relation.op not in ("~", *LOEWNER.values()) else (relation,):
            yield from match.of_each(self[2:], sides) if op in (self.op, LOEWNER.get(self.op)) else ()

    def met(self, match: Match) -> Iterator[Match]:
        """Yield each way to meet it as a condition. A premise need only hold on the instance."""
        setting = match.setting
        with suppress(build.ShapeError):
            if self.mood == "not":
                yield from [match] * (next(self._replace(mood="").met(match), None) is None)
            elif self.mood == "given":
                laws = (Relation("~", *pair) for pair in setting.context.laws.items())
                yield from (found for h in (*setting.context.hypotheses, *laws) for found in self.of(match, h))
            elif self.op in ("is", ":="):
                pattern, value = self[2:] if self.op == ":=" else self[:1:-1]
                yield from match.of(pattern, match(value))
            elif self.op == "in":
                yield from (found for each in match(self.right) for found in match.of(self.left, each))
            elif not self.op:
                yield from [match] * bool(match(self.left))
            elif setting.is_plausible(premise := self.filled(match)):
                yield match._replace(premises=(*match.premises, premise))


@cache
def _clause(text: str) -> SchemaClause:
    mood, rest = text.split(" ", 1) if text.startswith(("not ", "given ")) else ("", text)
    left, op, right = (*re.split(r" (:?=|[<>]=?|~|perp|is|in) ", rest), "", "0")[:3]
    return SchemaClause(mood, op, patterns.read(left), patterns.read(right))


def _needs(pattern: Term) -> frozenset[str]:
    """The kinds of subterm that any match must print."""
    own = {pattern.op} & OPERATORS.keys() - {"num", "mul", "div", "neg", "power", "sqrt"}
    return frozenset(own).union(*map(_needs, forms.children(pattern) if pattern.op != "meant" else ()))


class Schema(NamedTuple):
    conclusion: SchemaClause
    conditions: tuple[SchemaClause, ...]
    name: str
    needs: frozenset[str]

    def cases(self, match: Match, start: int = 0) -> Iterator[Match]:
        """Yield each way to meet the conditions."""
        if start == len(self.conditions):
            yield match
        for found in self.conditions[start].met(match) if start < len(self.conditions) else ():
            yield from self.cases(found, start + 1)

    def words(self, match: Match) -> Words:
        def formula(text: str, instead: str = "") -> Words:
            found = _clause(text).filled(match) if _clause(text).op else match(_clause(text).left)
            if isinstance(found, list):
                return listed(found)
            return (instead if instead and forms.size(found) >= LONG else found,)

        pieces = enumerate(re.split(r"[{}]", self.name))
        return tuple(w for k, piece in pieces if piece for w in (formula(*piece.split(" or ")) if k % 2 else [piece]))


Table = Callable[[frozenset[str]], Sequence[Schema]]
"""It lists the entries that may fit what prints these kinds of subterm."""


def table(text: str, sides: int = 2) -> Table:
    """Read a table, in which so many sides of each entry are to be matched."""
    entries = []
    for line in re.split(r"\n(?! )", dedent(text).strip()):
        statement, _, name = " ".join(line.split()).partition(" | ")
        conclusion, *conditions = map(_clause, re.split(r" if |; ", statement))
        needs = frozenset[str]().union(*map(_needs, conclusion[2:][:sides]))
        entries.append(Schema(conclusion, tuple(conditions), name, needs))
    return cache(lambda ops: [entry for entry in entries if entry.needs <= ops])


# ---- The words that all tables share

patterns.WORDS |= {
    "fixed": lambda _, *terms: not any(a.random for a in terms),
    "single": lambda _, a: a.op not in ("mul", "div", "neg") and a is not forms.UNITY,
    "square": lambda _, a: a.shape[0] == a.shape[1],
    "letters": lambda _, *terms: all(a.op == "sym" for a in terms),
    "pending": lambda _, a: forms.pending(a),
    "at": lambda _, a, old, new: forms.replaced(a, old, new),
    "parts": lambda _, a: forms.visible(a),
    "invertible": lambda setting, a: not setting.singular(a),
    "gaussian": lambda setting, *terms: all(linear_forms.is_normal(setting, a) for a in terms),
    "independent": linear_forms.independent,
    "tall": Setting.full_column_rank,
    "symmetric": Setting.symmetric,
    "agree": Setting.agree,
    "folded": lambda setting, a: setting.folded(a),
    "value": lambda setting, a: setting.worked_out(a),
}


@word
def spread(setting: Setting, term: Term) -> Term | None:
    """An operation that is linear in each operand, taken term by term and with the scalars outside."""
    for k, arg in enumerate(forms.children(term)):
        if arg.op == "add" or forms.split(arg).coefficient() is not forms.UNITY:
            make, args = patterns.constructor(term.op), term.args
            return forms.termwise(arg, lambda a: make(*args[:k], a, *args[k + 1 :]))  # noqa: B023
    return None
