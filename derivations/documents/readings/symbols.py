"""What a symbol stands for in one reading: a definition, an entry of a vector, or a free symbol of some shape."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

from derivations.documents.context import shapes
from derivations.documents.context.expressions import (
    ZERO,
    Expr,
    Name,
    bare,
    capital,
    hatted,
    is_capital,
    is_greek,
    lag_of,
    lagged,
    letter_of,
    named,
    over,
    reindexed,
    rewritten,
    substituted,
    template,
)
from derivations.documents.context.facts import DATA, Fact, is_density, key_of, loosely, target
from derivations.documents.context.passage import Passage
from derivations.documents.readings.choices import Choices
from derivations.documents.readings.sizes import MisfitError, Sizes, UnreadableError
from derivations.terms import ONE, Dim, Term, build

MAX_UNFOLDING = 8  # definitions inside each other
MAX_STATED_SIZE = 6  # a larger number is an example's, and the size is left free
SCALARS, BLOCKS, LAWLESS = "scalars", "blocks", "lawless"
UNFOLD, GENERIC, UNHATTED, BAYES, FROZEN = "unfold", "generic", "unhatted", "Bayes' rule", "frozen moments"


class Symbols(ABC):
    def __init__(self, passage: Passage, choices: Choices) -> None:
        self.passage, self.choices, self.sizes = passage, choices, Sizes()
        self.make = self.sizes.make
        self.leaves: dict[str, Term] = {}
        self.origins: dict[str, Expr] = {}  # what each leaf stands for
        self.arrays: dict[str, str] = {}  # the leaves that are no scalars, with the label whose kind says so
        self.defined_arrays: dict[str, Term] = {}
        self.opaque: dict[Expr, str] = {}
        self.bound: dict[str, Term] = {}
        self.free: dict[str, Term] = {}
        self.unfolding: list[Hashable] = []
        self.kept: set[str] = set()  # symbols that no definition may replace
        self.passed_over: frozenset[str] = frozenset()
        self.usual: dict[str, str] = {}  # what the customs that are taken show of shapes
        self.used: list[Fact] = []
        self.own: frozenset[str] = frozenset()  # the labels of the claim

    @abstractmethod
    def term(self, e: Expr) -> Term: ...

    @abstractmethod
    def dim(self, e: Expr) -> Dim: ...

    @abstractmethod
    def meanings(self, e: Expr) -> Sequence[Fact]:
        """The definitions of this that do not come from its label."""

    @abstractmethod
    def check_shapes(self) -> None: ...

    def take_for_granted(self, note: str) -> None:
        """Record an assumption that has no formula, so that the message can name it."""
        self.used.append(Fact("=", ZERO, ZERO, note=note))

    # ---- Names

    def name(self, e: Expr) -> Term:
        name: Name = e.data
        if not name.subscript and (name.stem in self.bound or name.stem in self.free):
            return self.index(name.stem)
        if self.choices.picks.get(UNHATTED) and bare(name.stem) != name.stem and letter_of(name.stem) not in "yY":
            return self.name(named(name._replace(stem=bare(name.stem))))
        if defined := self.defined(e):
            return defined
        if name.label == "I":
            return build.eye(self.sizes.new())
        if name.label == r"\pi" and self.passage.is_pi_a_number:
            return build.pi()
        if self.is_generic(name):
            return self.leaf(name.stem, named(name.stem), self.kind(name.label), name.label)
        if name.indices or ("*" in name.subscript[:2] and len(name.subscript) == 2 and is_capital(name.stem)):
            return self.member(e)
        if name.subscript and (entry := self.numbered(name)):
            return entry
        return self.leaf(name.label, e, self.kind(name.label))

    def is_generic(self, name: Name) -> bool:
        """Whether y_i is read as plain y, for an observation whose number does not matter."""
        is_single = set(name.subscript) == {"#"} and self.bound.keys().isdisjoint(name.indices)
        return is_single and bool(self.choices.picks.get(GENERIC))

    def kind(self, label: str) -> str:
        is_tall = self.usual.get(label) == "tall"
        if self.choices.picks.get(SCALARS) and self.passage.may_be_scalar(label) and not is_tall:
            return "scalar"
        kinds = self.passage.kinds(label)
        if is_tall:
            kinds = tuple(kind for kind in kinds if kind not in ("scalar", "soft"))
        if self.usual.get(label) == "column" and (kinds[0] == "soft" or (kinds[0] == "scalar" and "#" in label)):
            kinds = ("column", *kinds)
        return kinds[self.choices.choose(("kind", label), [0.7 * k for k in range(len(kinds))])]

    def leaf(self, label: str, origin: Expr, kind: str, shown_by: str = "") -> Term:
        if label not in self.leaves:
            new, shown_by = self.sizes.new, shown_by or label
            rows = ONE if kind in ("scalar", "row") else new({"soft": "soft", "matrix": "rows"}.get(kind, ""))
            columns = ONE if kind in ("scalar", "column") else new({"soft": "soft"}.get(kind, "columns"))
            self.leaves[label], self.origins[label] = build.sym(label, rows, columns), origin
            if kind not in ("scalar", "soft"):
                self.arrays[label] = shown_by
                self.declare(self.leaves[label], label)
        return self.leaves[label]

    def declare(self, term: Term, label: str) -> None:
        """Give a term the sizes that the page states for it."""
        stated = self.passage.sizes(label)
        is_small = all(
            not size.labels <= set() or size.kind != "number" or size.data <= MAX_STATED_SIZE for size in stated
        )
        if stated and is_small and not self.choices.wants("sizes", 0.9):
            wanted = term.shape[::-1] if len(stated) == 1 and self.sizes.of(term.shape[0]) == ONE else term.shape
            try:
                dims = [self.dim(size) for size in stated]
            except UnreadableError:
                return
            if not all(self.sizes.unify(*pair) for pair in zip(wanted, dims, strict=False)):
                raise MisfitError(f"{label} has other sizes than the page states", [label])

    # ---- Definitions

    def options(self, e: Expr, key: Hashable) -> list[tuple[Fact, Expr]]:
        """The definitions that fit this use, each with its body as it reads here."""
        is_joint = self.choices.picks.get(BAYES) and is_density(e)
        facts = [*(() if is_joint else self.passage.definitions(key)), *self.meanings(e)]
        if e.kind == "name" and not e.data.subscript:
            for fact in self.passage.definitions(Name(e.data.stem, ("#",)).label):
                whole = over("vector", fact.left.indices[0], fact.right)
                body = fact.right if self.choices.picks.get(GENERIC) else whole
                is_column = self.passage.kinds(fact.left.label)[0] == "scalar" and bool(fact.right.labels)
                is_needed = fact.statement or not any(f.is_default and not f.statement for f in facts)
                if is_column and is_needed:
                    facts.append(replace(fact, left=e, right=body, cost=fact.cost + 0.3))
        elif e.kind == "name" and self.is_generic(e.data):
            facts += [replace(fact, left=e) for fact in self.passage.definitions(e.data.stem)]
        elif e.kind == "name" and (lag := lag_of(e.data)):
            for fact in self.passage.definitions(Name(e.data.stem, ("#",)).label):
                body = lagged(reindexed(fact.right, {fact.left.indices[0]: e.indices[0]}), e.indices[0], lag)
                is_last = all(x in self.own for x in body.labels if letter_of(x) == letter_of(e.label))
                facts += [replace(fact, left=e, right=body, is_default=is_last)] * bool(fact.statement)
        elif e.kind == "name" and not e.indices and all(part.isdigit() for part in e.data.subscript):
            family = self.passage.definitions(Name(e.data.stem, ("#",) * len(e.data.subscript)).label)
            is_new = e.data.subscript == ("0",) and letter_of(e.label) in "yY"  # an observation to be predicted
            facts += [
                replace(fact, is_default=fact.is_default and is_new, cost=fact.cost + 1)
                for fact in family
                if fact.statement or is_new
            ]
        fitted = ((fact, _instance(fact, e)) for fact in sorted(facts, key=lambda fact: fact.cost))
        return [(fact, body) for fact, body in fitted if body]

    def defined(self, e: Expr) -> Term | None:
        key = key_of(e)
        is_kept = e.kind == "name" and (not e.stems.isdisjoint(self.kept) or self.choices.picks.get(UNHATTED))
        kin = _kin(e.label) if e.kind == "name" else (key,)
        if key is None or is_kept or any(each in self.unfolding for each in kin) or len(self.unfolding) > MAX_UNFOLDING:
            return None
        asked = (
            e,
            self.is_generic(e.data) if e.kind == "name" and e.indices else self.choices.picks.get(GENERIC),
            self.choices.picks.get(BAYES),
        )
        if (options := self.passage.options.get(asked)) is None:
            options = self.passage.options[asked] = self.options(e, key)
        if not options:
            return None
        which = "means", key if not is_density(e) else template(e)
        opened = {kin for key in self.unfolding if isinstance(key, str) for kin in _kin(key)}
        opened |= {label.swapcase() for label in opened if label[:2] in ("y", "Y", "y_", "Y_")}
        loops = [not body.labels.isdisjoint(opened) for _, body in options]  # as y = Xβ + e and e = y - ŷ would
        usable = [k for k, (fact, _) in enumerate(options, 1) if fact.is_default and not loops[k - 1]]
        costs = [0.8, *(0.4 + fact.cost + 9 * loop for (fact, _), loop in zip(options, loops, strict=True))]
        first = self.choices.picks.get(("opened", which))
        defaults = [first, *usable] if first and first <= len(options) else usable * (UNFOLD in self.choices.picks)
        for default in [*list(dict.fromkeys(defaults))[:3], 0]:
            is_open = which not in self.choices.met and which not in self.choices.picks
            taken = self.choices.choose(which, costs, default, (e, *(body for _, body in options)), usable)
            if not taken:
                self.passed_over |= {e.label} if any(fact.is_default for fact, _ in options) else set()
                return None
            state = self.state() if is_open else None
            try:
                return self._unfolded(e, key, *options[taken - 1])
            except MisfitError as misfit:
                if not state:
                    raise MisfitError(str(misfit), {*misfit.labels, e.label}) from None
                self.restore(state)  # a default that does not fit is passed over
                del self.choices.met[which]
        return None

    def state(self) -> tuple[dict[str, Any], dict[str, Dim]]:
        held = {name: value.copy() for name, value in vars(self).items() if isinstance(value, dict | list)}
        return held, dict(self.sizes.values)

    def restore(self, state: tuple[dict[str, Any], dict[str, Dim]]) -> None:
        vars(self).update(state[0])
        self.sizes.values = state[1]

    def _unfolded(self, e: Expr, key: Hashable, fact: Fact, body: Expr) -> Term:
        self.used.append(fact)
        self.unfolding.append(key)
        is_written = fact.statement and body == fact.right  # then the page has shown its columns
        for label, kind, weight in shapes.evidence(body):
            is_shown = kind == "tall" or (kind == "column" and not is_written)
            if is_shown and ("#" not in label or (fact.statement and weight > 2)):
                self.usual[label] = kind
        try:
            meant = self.term(body)
        finally:
            self.unfolding.pop()
        self.check_shapes()
        if e.kind == "name" and not e.indices:
            rows, columns = self.sizes.current(meant).shape
            is_flat = columns == ONE and (rows == ONE or self.passage.kinds(e.label) == ("matrix",))
            if is_flat and self.passage.is_array(e.label) and not self.choices.picks.get(SCALARS):
                raise MisfitError(f"this definition of {e.label} has another shape", [e.label])
            if (rows, columns) != (ONE, ONE):
                self.defined_arrays[e.label] = meant
                self.declare(meant, e.label)
        return build.name(repr(e), meant)

    # ---- Entries

    def index(self, letter: str) -> Term:
        if letter not in self.bound and letter not in self.free:
            self.free[letter] = build.index(letter, self.sizes.new())
        return self.bound.get(letter) or self.free[letter]

    def position(self, place: str) -> Term:
        return build.num(int(place)) if place.isdigit() else self.index(place)

    def whole(self, stem: str, kind: str, family: str) -> Term:
        """The vector or the matrix that a family makes up. If its letter has another use, it is a symbol apart."""
        symbol = named(stem)
        kinds, existing = self.passage.kinds(stem), self.leaves.get(stem)
        is_other = kinds[0] not in (kind, "soft") and stem in self.own and not (kind == "column" and stem in "YE")
        is_taken = is_other or (self.passage.is_scalar(stem) and stem in self.own)
        if not (is_taken or stem == "I" or (existing and self.sizes.current(existing).is_scalar)):
            found = self.sizes.settle(self.defined(symbol) or self.leaf(stem, symbol, kind, family), rows=False)
            if not found.is_scalar and (kind == "column") == (found.shape[1] == ONE or stem in "YE"):
                return found
        return self.leaf(hatted(stem, r"\vec" if kind == "column" else r"\breve"), symbol, kind, family)

    def member(self, e: Expr) -> Term:
        """x_i is an entry of x; or, if it is a vector, a row of X. And x_{ij} is an entry of X."""
        name: Name = e.data
        places, kind = name.places, "scalar" if "*" in name.subscript else self.kind(name.label)
        is_plain = all(part in ("#", "*") or (part.isdigit() and part != "0") for part in name.subscript)
        if self.choices.picks.get(BLOCKS) and len(places) == 1:  # each group has a matrix or a column of its own
            if places[0] in self.bound:
                raise UnreadableError(f"`{e!r}` is not read under a sum")
            is_matrix = is_capital(name.stem) and letter_of(name.stem) != "Y"
            return self.leaf(repr(e), e, "matrix" if is_matrix else "soft")
        if kind == "matrix" or not is_plain or len(places) > 2 or ("*" in places and len(places) != 2):
            return self.unknown(e)
        if "*" in places and name.stem == "I":
            unit = self.make(build.unit, self.index(min(places, key="*".__eq__)))
            return unit if places[0] == "*" else build.transpose(unit)
        if "*" in places:
            a = self.whole(capital(name.stem), "matrix", name.label)
            return self.make(
                build.row if places[1] == "*" else build.column, a, self.position(min(places, key="*".__eq__))
            )
        if len(places) == 2:
            if kind not in ("scalar", "soft"):
                return self.unknown(e)
            a = self.whole(capital(name.stem), "matrix", name.label)
            return self.make(build.entry, a, *map(self.position, places))
        if kind in ("scalar", "soft"):
            entry = self.make(build.entry, self.whole(name.stem, "column", name.label), self.index(places[0]))
            return entry if entry.args[0].data == name.stem else build.name(name.latex, entry)
        a, i = self.whole(capital(name.stem), "matrix", name.label), self.index(places[0])
        is_column = (places[0][0] in "jk") != self.choices.wants(("across", name.label), 1)
        line = self.make(build.column if is_column else build.row, a, i)
        vector = build.name(name.latex, line if is_column == (kind == "column") else build.transpose(line))
        self.declare(vector, name.label)
        return vector

    def numbered(self, name: Name) -> Term | None:
        """x_1 is a symbol of its own, unless it is taken for an entry of x."""
        is_entry = all(part.isdigit() and part != "0" for part in name.subscript) and len(name.subscript) <= 2
        stem = name.stem if len(name.subscript) == 1 else capital(name.stem)
        if not is_entry or not self.passage.is_used(stem) or not self.choices.wants(("entries", stem), 1.5):
            return None
        a = self.whole(stem, "column" if len(name.subscript) == 1 else "matrix", stem)
        return self.make(build.entry, a, *map(self.position, name.subscript))

    # ---- What has no meaning here

    def unknown(self, e: Expr) -> Term:
        """An opaque symbol: the same formula has the same value. Under an index it is an entry of a vector."""
        indices = [i for i in e.indices if i in self.bound or not self.choices.picks.get(GENERIC)]
        kind = "scalar" if is_density(e) else self.kind(e.label) if e.label else "soft"
        is_family = 0 < len(indices) <= (2 if kind in ("scalar", "soft") else kind != "matrix")
        is_family &= not self.choices.picks.get(BLOCKS)
        if not is_family and any(i in self.bound for i in indices):
            raise UnreadableError(f"`{e!r}` is not read under a sum")
        if (
            e.kind == "apply"
            and e.args[0].data.subscript == ("#",)
            and e.args[0].data.stem in self.own
            and len(indices) == 1
        ):
            vector = self.term(Expr("apply", (named(e.args[0].data.stem), *e.args[1:]), e.data))  # φ_j(x) is in φ(x)
            return build.name(
                repr(e), self.make(build.entry, self.sizes.settle(vector, rows=False), self.index(indices[0]))
            )
        if is_family and (basis := self.of_basis(e, kind)):
            return basis
        identity = template(e) if is_family else e
        if identity not in self.opaque:
            label = repr(e) if e.kind in ("name", "apply", "call") and not is_family else f"({e!r})"
            self.opaque[identity] = label + "'" * sum(other.rstrip("'") == label for other in self.opaque.values())
        label = self.opaque[identity]
        if not is_family:
            return self.leaf(label, e, kind, e.label)
        if kind in ("scalar", "soft"):
            a = self.leaf(label, e, "column" if len(indices) == 1 else "matrix")
            return build.name(repr(e), self.make(build.entry, a, *map(self.index, indices)))
        row = self.make(build.row, self.leaf(label, e, "matrix"), self.index(indices[0]))
        return build.name(repr(e), row if kind == "row" else build.transpose(row))

    def of_basis(self, e: Expr, kind: str) -> Term | None:
        """On a page with a matrix Φ, φ(x_i) is its row i, and φ_j(x_i) an entry."""
        if e.kind != "apply" or len(e.args) != 2 or e.args[1].kind != "name" or e.args[1].data.subscript != ("#",):
            return None
        head: Name = e.args[0].data
        is_member = head.subscript == ("#",) or (not head.subscript and kind == "column")
        if not is_member or is_capital(head.stem) or not self.passage.is_array(capital(head.stem)):
            return None
        a, i = self.whole(capital(head.stem), "matrix", head.label), self.index(e.args[1].indices[0])
        if head.indices:
            return build.name(repr(e), self.make(build.entry, a, i, self.index(head.indices[0])))
        return build.name(repr(e), build.transpose(self.make(build.row, a, i)))

    def spread(self, e: Expr, index: str) -> Expr:
        """Put the index on the data in a sum such as Σ xy."""

        def rule(part: Expr) -> Expr | None:
            if part.kind != "name" or part.data.subscript or part.label.startswith(r"\bar"):
                return part if part.kind in ("name", "big") else None
            member = Name(part.label, ("#",), (index,))
            return named(member) if self.passage.is_used(member.label) or letter_of(part.label) in "xyXYe" else part

        return rewritten(e, rule)


def _kin(label: str) -> tuple[str, str]:
    """A vector and its entries."""
    stem = label.removesuffix("_{#}")
    return stem, stem + "_{#}"


def _instance(fact: Fact, use: Expr) -> Expr | None:
    """The body of a definition, at the indices and the arguments of a use."""
    head, body = fact.left, fact.right
    if head == use:
        return body
    if use.kind not in ("name", "apply"):
        return reindexed(body, dict(zip(head.indices, use.indices, strict=False)))
    old, new = (side.args[0].data if side.kind == "apply" else side.data for side in (head, use))
    places = dict(zip(old.indices, new.indices or new.places, strict=False))
    is_particular = not body.labels and any(a != b for a, b in places.items())  # β_j = 0 is said of one j
    if is_particular or any(places[a] != b for a, b in zip(old.indices, new.indices, strict=False)):
        return None
    head, body = reindexed(head, places), reindexed(body, places)
    if use.kind == "name":
        return (
            body
            if head.kind == "name" or (fact.statement and not is_greek(use.label)) or use.label == r"\ell"
            else None
        )
    if is_density(use):
        return _density_instance(head, body, use)
    arguments = use.args[1:]
    if head.kind == "name":
        parameters = [named(bare(arg.label)) if arg.kind == "name" and not arg.indices else arg for arg in arguments]
    elif len(head.args) == len(use.args):
        parameters = list(head.args[1:])
    else:
        is_plain = not use.indices and not any(label != bare(label) for label in use.labels)
        return body if is_plain and loosely(*arguments) & loosely(body, *head.args[1:]) else None
    moved = {a: b for a, b in zip(parameters, arguments, strict=True) if a != b}
    if any(a.kind != "name" for a in moved) or (head.kind == "name" and any(arg.kind != "name" for arg in arguments)):
        return None
    changed = substituted(body, moved)
    is_lost = changed == body and any(b.kind != "name" or b.indices or bare(b.label) != b.label for b in moved.values())
    return None if is_lost else changed


def _density_instance(head: Expr, body: Expr, use: Expr) -> Expr | None:
    """Authors drop conditions as they go, but p(θ) is never p(θ | y)."""
    before, now = loosely(*head.given), loosely(*use.given)
    is_updated = not (before ^ now).isdisjoint(DATA) or any(map(is_greek, before)) != any(map(is_greek, now))
    if is_updated or bool(before) != bool(now) or not (before <= now or now <= before):
        return None
    members = {loosely(arg): arg for arg in map(target, use.args[1:]) if arg.kind == "name"}
    moved = {old: members.get(loosely(old), old) for old in map(target, head.args[1:]) if old.kind == "name"}
    is_whole = any(old.indices and not new.indices for old, new in moved.items())
    is_event = any(arg.kind == "relation" for arg in (*head.args, *use.args))
    if is_whole or (is_event and [a for a in head.args if a.args] != [a for a in use.args if a.args]):
        return None
    return substituted(body, moved)
