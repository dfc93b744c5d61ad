"""Where indices run: the limits and conditions under a sum, and those that restrict a statement."""

from abc import ABC
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import combinations, pairwise

from derivations.latex.alternatives import Alternative
from derivations.latex.errors import Cause, fault
from derivations.latex.nodes import Node
from derivations.latex.shape_conventions import Use, label_of
from derivations.latex.shapes import unknowns
from derivations.latex.statements import Chain, chains
from derivations.latex.subscripts import Subscripts
from derivations.latex.tokens import Tokens, spell, split
from derivations.latex.trees import walk
from derivations.terms import ONE, Dim, Relation, Term, build, conditions, subterms
from derivations.terms.layouts import is_whole
from derivations.terms.rewrite import as_dim, substitute

_ARITHMETIC = frozenset({"symbol", "number", "add", "neg", "product", "times", "group", "abs"})
MAX_BEFORE_ONE = 3  # how far below 1 a sum may start


def _may_be_undefined(t: Term) -> bool:
    whole_power = t.op == "power" and t.args[1].op == "num" and t.args[1].data >= 0 and t.args[1].data.denominator == 1
    return t.op in ("div", "inv", "log", "sqrt", "power", "position", "where") and not whole_power


def _as_sizes(term: Term, value: dict[Term, Dim]) -> Dim | None:
    return as_dim(substitute(term, {i: build.size(d) for i, d in value.items()}), products=True)


def _covering(high: Term) -> Dim | None:
    """A size that is at least 1, and never below this limit."""
    names = {i: Dim.of(f"#{i.data[0]}") for i in high.indices}
    dim = _as_sizes(high, names) if is_whole(high) else None
    if dim is None or not (dim.parts or dim.constant >= 1):
        return None
    rising = Dim(max(dim.constant, 0), tuple(part for part in dim.parts if part[1] > 0))
    return rising.substitute({f"#{i.data[0]}": i.data[1] for i in names}) if rising != Dim() else ONE


def letters_in(node: Node) -> Iterator[str]:
    yield from [node.data[0]] if node.kind == "symbol" else (label for arg in node.args for label in letters_in(arg))


def compared_letters(chain: Chain) -> set[str]:
    """The letters of a comparison in plain arithmetic, as a condition on indices is; none of any other chain."""
    plain = all(node.kind in _ARITHMETIC for side in chain.sides for node in walk(side))
    compares = chain.operators and set(chain.operators) <= set(conditions.COMPARISONS)
    return {label for side in chain.sides for label in letters_in(side)} if plain and compares else set()


class Ranges(Subscripts, ABC):
    def whole(self, node: Node) -> Term:
        term = self.measure(node)
        if not is_whole(term):
            raise fault("a limit is a whole number, made of sizes and indices", node.start, node.end)
        return term

    def comparisons(self, chain: Chain) -> list[Relation]:
        if not chain.operators or not set(chain.operators) <= set(conditions.COMPARISONS):
            raise fault("this condition on an index is not read", chain.sides[0].start, chain.sides[-1].end)
        if set(chain.operators) == {"!="}:  # i ≠ j ≠ k says that all three differ
            return [Relation("!=", *pair) for pair in combinations(map(self.whole, chain.sides), 2)]
        pairs = pairwise(map(self.whole, chain.sides))
        return [Relation(op, *pair) for op, pair in zip(chain.operators, pairs, strict=True)]

    def up_to(self, label: str, high: Node) -> tuple[Term, list[Relation]]:
        """An index that covers a limit, and the condition that stops it there."""
        limit = self.whole(high)
        if (dim := _covering(limit)) is None:
            raise fault("this limit is not read", high.start, high.end)
        i = build.index(label, self.dim(high, build.size(dim)))
        return i, [] if as_dim(limit, products=True) == dim else [Relation("<=", i, limit)]

    # ---- Statements

    def set_conditions(self, chain: Chain) -> None:
        """Give the indices the ranges that follow a statement, and note its other conditions."""
        limits: list[Relation] = []
        for condition in chain.conditions:
            first, run = condition.sides[0], condition.sides[-1]
            if run.kind == "range" and first.kind == "symbol":
                i, stops = self.up_to(first.data[0], run.args[1])
                known = self.scope.indices.setdefault(i.data[0], i)
                self.fit(run, known.data[1], i.data[1], "this index has another range already")
                self.note_range(i, run)
                if (start := as_dim(low := self.whole(run.args[0]))) and not start.at_least(ONE):
                    raise fault("an index runs from 1 or later", run.start, run.end)
                limits += [Relation(">=", i, low)] * (start != ONE) + stops
            elif condition.operators:
                self.open_indices(condition)
                limits += self.comparisons(condition)
        self.scope.limits = tuple(limits)

    def open_indices(self, chain: Chain) -> None:
        for side in chain.sides:
            for label in filter(self.could_index, letters_in(side)):
                self.index(label, side)

    def limits_on(self, relation: Relation) -> list[Relation]:
        """The conditions that follow the statement, and the givens that speak of its free indices."""
        free = {i.data[0] for i in relation.left.indices | relation.right.indices}
        found = list(self.scope.limits)
        for chain in self.scope.conditions:
            named = {label for side in chain.sides for label in letters_in(side) if self.could_index(label)}
            if named <= free:
                found += self.comparisons(chain)
        return found

    def restricted(self, relation: Relation) -> Relation:
        return conditions.restricted(relation, *self.limits_on(relation))

    # ---- Sums and products

    def big(self, node: Node) -> Term:
        op, low = node.data
        if op not in ("sum", "prod", "vector"):
            raise fault("this operator is not read", node.start, node.end)
        if not low:
            return self.implicit_sum(node)
        head, *more = (part for piece in split(low, ":") for part in split(piece, "|"))
        stated = [chain for tokens in (head, *more) for chain in self.under(tokens)]
        starts = {c.sides[0].data[0]: c.sides[1:] for c in stated if self.is_start(c)}
        stated = [chain for chain in stated if not self.is_start(chain)]
        labels = list(starts) or self.running_letters(stated[0])
        if not 1 <= len(labels) <= 3 or not all(len(label) == 1 and label.isalpha() for label in labels):
            raise fault(f"the range `{spell(low)}` is not read", node.start, low[-1].end)
        with ExitStack() as bound:
            runs: list[tuple[Term, list[Relation]]] = []
            for label in labels:
                runs.append(self.running(label, node, stated, runs[0][0] if runs and stated else None))
                bound.enter_context(self.binding_index(runs[-1][0]))
            for chain in stated:
                self.open_indices(chain)
            limits = [limit for chain in stated for limit in self.comparisons(chain)]
            lows = {label: self.whole(start[0]) for label, start in starts.items() if start}
            body = self.term(node.args[0])
        for i, stops in reversed(runs):
            if i in body.indices or node.args[1:] or stated or i.args:
                self.note_range(i, node)
            else:
                self.borrow_range(i, body, node)
            if any(other is not i and other.data[0] == i.data[0] for other in body.indices):
                raise fault(f"the index {i.data[0]} has two meanings here", node.start, node.end)
            mine = [limit for limit in limits if i in limit.left.indices | limit.right.indices or i is runs[0][0]]
            limits = [limit for limit in limits if limit not in mine]
            body = self.over(op, i, body, lows.get(i.data[0], build.num(1)), stops + mine, node)
        return body

    def note_range(self, i: Term, node: Node) -> None:
        label, dim = i.data
        for waiting in self.scope.notes.pop(f"open {label}", ()):
            self.fit(node, waiting, dim, "write the limits of each sum")
        self.scope.notes[f"range {label}"] = (*self.scope.notes.get(f"range {label}", ()), dim)

    def borrow_range(self, i: Term, body: Term, node: Node) -> None:
        """A sum with no limits, of a term without its index, runs as that letter does elsewhere."""
        label, dim = i.data
        found = self.scope.notes.get(f"range {label}") or [t.data[1] for t in subterms(body) if t.op == "index"]
        if len({other for other in found if not unknowns(other)}) > 1:
            raise fault("write the limits of this sum", node.start, node.end, Cause.AMBIGUOUS)
        if found:
            self.fit(node, dim, found[-1], "write the limits of this sum")
        else:
            self.scope.notes[f"open {label}"] = (*self.scope.notes.get(f"open {label}", ()), dim)

    def under(self, tokens: Tokens) -> list[Chain]:
        letters = split(tokens, ",")
        if all(len(letter) == 1 for letter in letters):
            return [Chain((self.parse(letter),), ()) for letter in letters]
        return chains(tokens, self.scope.grammar)

    def is_start(self, chain: Chain) -> bool:
        return chain.operators in ((), ("=",)) and chain.sides[0].kind == "symbol"

    def running_letters(self, chain: Chain) -> list[str]:
        """Under `i < j` both run, unless one is an index outside this sum; under `j ≠ i`, only the first."""
        letters = [label for side in chain.sides if (label := label_of(side)) and self.could_index(label)]
        inner = [label for label in letters if not self.is_index(label) and Use.FREE not in self.use(label)]
        if len(inner) == 2 == len(chain.sides) and inner != sorted(inner) and not self.takes(Alternative.BOTH):
            return inner[:1]
        may_be_pair = len(letters) == 2 and letters[0] not in inner and not self.bound.keys() & set(letters)
        return letters if may_be_pair and self.takes(Alternative.BOTH) else inner or letters[:1]

    def running(self, label: str, node: Node, stated: list[Chain], like: Term | None) -> tuple[Term, list[Relation]]:
        """The index of a sum. It runs within a group if its limit is n_i, or is unsaid inside a sum over groups."""
        grouping = self.scope.grouping
        if len(node.args) > 1:
            limit = self.measure(node.args[1])
            if grouping and limit.op == "entry" and limit.args[0].op == "counts" and limit.args[1].op == "index":
                return build.index(label, grouping.shape[0], (grouping, limit.args[1])), []
            return self.up_to(label, node.args[1])
        if grouping and label == "j" and not stated and self.choose(node, (0, 1)) == 0:
            group = self.index("i", node, grouping.shape[1])
            self.fit(node, group.data[1], grouping.shape[1], "i must run over the groups")
            return build.index(label, grouping.shape[0], (grouping, group)), []
        for chain in stated[:1]:
            others = [
                other for side in chain.sides if (other := label_of(side)) != label and self.is_index(other or "")
            ]
            if chain.operators[-1:] in (("<",), ("<=",)) and not any(
                map(self.could_index, letters_in(chain.sides[-1]))
            ):
                return self.up_to(label, chain.sides[-1])[0], []
            if like or others:
                return build.index(label, (like or self.index(others[0] or "", node)).data[1]), []
        return build.index(label, self.unknown(node, "index", label)), []

    def over(self, op: str, i: Term, body: Term, low: Term, limits: list[Relation], node: Node) -> Term:
        """The sum, product or column from a lower limit. A sum that skips one term is the whole less that term."""
        start, one, last = as_dim(low), build.num(1), build.size(i.data[1])
        limits = [h for h in limits if h not in (("<=", one, i), (">=", i, one), ("<=", i, last))]
        early = range(start.constant, 1) if start and not start.parts else range(0)
        if not early and start != ONE:
            limits.insert(0, Relation(">=", i, low))
        if not (limits or early):
            return self.make(node, getattr(build, op), i, body, lenient=True)
        if i.args or op == "vector" or len(early) > MAX_BEFORE_ONE:
            raise fault("this range is not read here", node.start, node.end)
        total = not any(
            i in t.args[-1 if t.op == "div" else 0].indices or (t.op == "power" and i in t.indices)
            for t in subterms(body)
            if _may_be_undefined(t)
        )
        if op == "sum" and total and len(limits) == 1 and not early:
            sign, a, b = limits[0]
            other = b if a is i else a
            if sign == "!=" and i in (a, b) and other.op == "index":
                self.fit(node, other.data[1], i.data[1], "these indices have different ranges")
                return build.sub(build.sum(i, body), substitute(body, {i: other}))
            if limits[0] == (">=", i, build.num(2)):
                return build.sub(build.sum(i, body), substitute(body, {i: one}))
        within, joined, nothing = (
            (conditions.sum_where, build.add, build.zero(*body.shape))
            if op == "sum"
            else (conditions.prod_where, build.mul, one)
        )
        terms = []
        for k in early:
            place = conditions.position(build.num(k))
            tests = [
                Relation(h.op, *(substitute(side, {i: build.num(k)}) for side in h[1:]))
                for h in limits
                if not self.evident(h, i, k)
            ]
            term = substitute(
                body,
                {
                    i: place
                    if any(t.op not in ("add", "mul", "neg", "power", "div") and i in t.args for t in subterms(body))
                    else build.num(k)
                },
            )
            terms.append(conditions.cases(conditions.indicator(*tests), term, nothing) if tests else term)
        return joined(*terms, self.make(node, lambda: within(i, body, *limits), lenient=True))

    def evident(self, limit: Relation, i: Term, k: int) -> bool:
        """Whether an upper limit is at least k, whatever its sizes and indices are."""
        high = _as_sizes(limit.right, {j: Dim.of(f"#{j.data[0]}") for j in limit.right.indices})
        return limit[:2] == ("<=", i) and high is not None and high.at_least(Dim(k))

    def implicit_sum(self, node: Node) -> Term:
        """A sum that names no index runs over the one that is free in it."""
        outer, self.scope.indices = self.scope.indices, {}
        body = self.term(node.args[0])
        free, self.scope.indices = list(self.scope.indices.values()), outer
        if len(free) != 1:
            raise fault("say which index this runs over", node.start, node.end)
        if len(node.args) > 1:
            self.fit(node, free[0].data[1], self.dim(node.args[1]), "the index does not run to this limit")
        return self.make(node, getattr(build, node.data[0]), free[0], body, lenient=True)
