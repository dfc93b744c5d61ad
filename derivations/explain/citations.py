"""Which known results a derivation may cite: never its own claim, nor what rests on that."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import takewhile

from derivations.explain import forms, premises
from derivations.explain.derivation import Known, Step
from derivations.explain.expansion import Key
from derivations.terms import Context, Relation, Term, build, subterms

_MIRRORED = {">=": "<=", ">": "<", "succeq": "preceq", "succ": "prec"}


def _oriented(relation: Relation) -> Relation:
    op, left, right = relation
    return Relation(_MIRRORED[op], right, left) if op in _MIRRORED else relation


def _variants(relation: Relation, like: Relation) -> Iterator[Relation]:
    """Yield the relation in the indices of another, either way round, and transposed."""
    op, left, right = relation
    whole = Term("pair", (left, right))
    for _, a, b in premises.reindexed((whole, left, right), like.left.indices | like.right.indices):
        pairs = [(a, b), (build.transpose(a), build.transpose(b))] if op == "=" and not a.is_scalar else [(a, b)]
        for pair in pairs:
            yield from (Relation(op, *pair[::turn]) for turn in ((1, -1) if op in ("=", "perp") else (1,)))


class Citations:
    """The known results as they read beside one claim. Those with derivations stop short of the claim's own place."""

    def __init__(self, context: Context, claim: Relation, known: Sequence[Known], same: Key, equal: Key) -> None:
        self._context, self._same, self._equal = context, same, equal
        self._values: dict[Known, dict[Term, Term]] = {}
        self._stating: dict[Relation, Known | None] = {}
        self._resting: dict[str, bool] = {}
        self._claim = claim
        own_symbols = (sub for sub in subterms(*claim[1:]) if sub.op in ("sym", "random"))
        symbols = list(dict.fromkeys([*own_symbols, *context.symbols]))
        for each in known:
            self._values.update(premises.instances(each, context, symbols))
        restating = [each for each in self._values if self._is_claim(each.relation)]
        self.own = next((each for each in restating if each.written), None)  # the theorem that the claim is
        earlier = set(takewhile(lambda each: not self.own or each.name != self.own.name, self._values))
        self.results = [
            k for k in self._values if k not in restating and not k.general and (k in earlier or not k.written)
        ]
        self.relations = {each.relation for each in self.results}
        self._by_letters: dict[Hashable, list[Known]] = {}
        for each in self.results:
            self._by_letters.setdefault(_letters(each.relation), []).append(each)

    @property
    def is_respelled(self) -> bool:
        """Whether the claim is a theorem in other names."""
        claim, own = self._claim, self.own and self.own.relation
        return not own or not self._alike(own, claim)

    def _alike(self, a: Relation, b: Relation, spelled: bool = False) -> bool:
        def sides(relation: Relation) -> Iterator[Hashable]:
            for side in (relation.left, *(relation.right.args if relation.op == "~" else [relation.right])):
                yield side.shape, key(forms.spelled_out(side) if spelled else side)

        key = self._same if spelled and a.op != "~" else self._equal
        a, b = _oriented(a), _oriented(b)
        if a.op != b.op or (a.op == "~" and a.right.op != b.right.op):
            return False
        fitting = (v for v in _variants(a, b) if v.left.shape == b.left.shape)
        return any(all(x == y for x, y in zip(sides(v), sides(b), strict=True)) for v in fitting)

    def _is_claim(self, relation: Relation) -> bool:
        """Whether it says what the claim does, in the same names or with them written out."""
        related = _skeleton(relation) == _skeleton(self._claim)
        pair = [
            Relation("=", *premises.unscaled(*r[1:])) if r.op == "=" else r for r in (relation, self._claim) if related
        ]
        return related and any(self._alike(pair[0], pair[1], spelled) for spelled in (False, True))

    def stating(self, lemma: Relation) -> Known | None:
        """The known result that says this."""
        if lemma not in self._stating:
            found = (k for k in self._by_letters.get(_letters(lemma), ()) if self._alike(k.relation, lemma))
            self._stating[lemma] = next((known for known in found if not self._rests_on_claim(known)), None)
        return self._stating[lemma]

    def _rests_on_claim(self, known: Known) -> bool:
        """Whether the claim is a passage in a theorem's derivation, or in that of one which it cites."""
        if known.name not in self._resting:
            self._resting[known.name] = False
            steps, chain = self.written(known), list[Term]()
            for before, step in zip((None, *steps), steps, strict=False):
                chain = [*chain, step.relation.left] if before and step.continues(before) else [step.relation.left]
                passages = (step.relation._replace(left=start) for start in chain)
                cited = (each for each in self.results if each.name in step.theorems)
                if any(_letters(p) == _letters(self._claim) and self._alike(p, self._claim) for p in passages) or any(
                    map(self._rests_on_claim, cited)
                ):
                    self._resting[known.name] = True
        return self._resting[known.name]

    def written(self, known: Known) -> Sequence[Step]:
        """The author's derivation of a theorem, in the symbols and the names of this context."""
        steps = known.written() if known.written else ()
        renamed = premises.renamer(self._context, self._values[known])

        def word(piece: str | Term | Relation) -> str | Term | Relation:
            if isinstance(piece, Relation):
                return Relation(piece.op, renamed(piece.left), renamed(piece.right))
            return piece if isinstance(piece, str) else renamed(piece)

        return [
            replace(s, relation=Relation(s.relation.op, *map(renamed, s.relation[1:])), words=tuple(map(word, s.words)))
            for s in steps
        ]


def _letters(relation: Relation) -> Hashable:
    return forms.letters(relation.left) | forms.letters(relation.right)


@lru_cache(maxsize=1 << 11)
def _skeleton(relation: Relation) -> Hashable:
    """What two spellings of one relation share, and is quick to compare."""
    parts = list(subterms(*relation[1:]))
    asked = frozenset(part.op for part in parts if part.op in forms.PENDING | {"trace", "rank", "det"})
    leaves = frozenset(part for part in parts if part.op in ("sym", "random"))
    return _oriented(relation).op, frozenset(relation.left.shape), asked, leaves
