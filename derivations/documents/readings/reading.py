"""One reading of a claim: its relations as terms, in a context that holds what the reading takes from the page."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache, partial
from itertools import chain, count
from typing import NamedTuple

from derivations.documents.context import expressions as ex
from derivations.documents.context.expressions import Expr, is_capital, is_greek, letter_of
from derivations.documents.context.facts import ORDERS, Fact, is_density
from derivations.documents.context.passage import NULLS, Passage
from derivations.documents.readings.choices import Choices
from derivations.documents.readings.groups import Groups
from derivations.documents.readings.moments import Moments
from derivations.documents.readings.sizes import MisfitError, Settled, UnreadableError
from derivations.documents.readings.symbols import LAWLESS, SCALARS
from derivations.terms import ONE, Context, Dim, Relation, Term, build, subterms
from derivations.terms.conditions import restricted
from derivations.terms.operators import MOMENTS

CONDITIONS = "conditions"
_COUNTS = {"rows": "nNTmM", "columns": "pkKdDMqr", "": "nNpkKdDTMm"}
_FAITHFUL = frozenset(
    {"name", "add", "neg", "mul", "div", "transpose", "inv", "sqrt", "power", "log", "exp", "norm", "sum", "prod"}
    | {"entry", "row", "column", "abs", "trace", "det", "vector", "diag"}
)
_POSITIVE = frozenset({r"\sigma", r"\tau", r"\lambda"})
_SIGNED = frozenset({"sqrt", "log", "abs", "argmin", "argmax", "normal", "moments", "chi2", "student", "fisher"})


class StepGoal(NamedTuple):
    """What a step says. Under `propto` the sides differ by a factor, and under `offset` by a term, that is free of the
    `variables`. `grounds` are the facts from which a side was worked out."""

    op: str
    left: Expr
    right: Expr
    variables: tuple[Expr, ...] = ()
    grounds: tuple[Fact, ...] = ()
    is_of_sample: bool = False  # whether its moments stand for those of the sample

    @property
    def may_assume(self) -> bool:
        """What follows from an equation does not hold under a derivative, or in a limit."""
        return not (self.is_of_sample or (self.variables and self.op == "="))


class Reading(NamedTuple):
    context: Context
    relation: Relation  # as it is written
    varied: tuple[Term, ...]  # the variables of a proportionality
    facts: tuple[Fact, ...]
    equations: tuple[Fact, ...]  # those of the facts that tie free symbols together
    unmatched: frozenset[str]  # the symbols that only one side has
    unshared: frozenset[str]  # or, if an equation is assumed, that only it or the claim has
    strays: tuple[Expr, ...]  # those of them that cannot cancel, so that the claim surely fails
    opaque: frozenset[str]
    vague: frozenset[str]  # those, and the symbols that are left free although the page defines them
    origins: Mapping[str, Expr]
    conditions: tuple[Relation, ...] = ()  # on the free indices

    def claim(self, relation: Relation | None = None) -> Relation:
        """The relation to judge. Sides are proportional if L(v) R(v') = L(v') R(v), for any two values."""
        op, left, right = relation or self.relation
        if op not in ("propto", "offset"):
            return restricted(Relation(op, left, right), *self.conditions)
        combine = build.mul if op == "propto" else build.add
        return Relation("=", combine(left, _moved(right, self.varied)), combine(_moved(left, self.varied), right))


@lru_cache(maxsize=8192)
def _moved(term: Term, varied: tuple[Term, ...]) -> Term:
    """The term at other values of these variables."""
    if term in varied:
        return Term(term.op, (), _other(term.data), term.shape)
    args = tuple(_moved(arg, varied) for arg in term.args)
    return term if args == term.args else args[0] if term.op == "name" else Term(term.op, args, term.data, term.shape)


@lru_cache(maxsize=20_000)
def _context(laws: tuple[tuple[Term, Term], ...], hypotheses: tuple[Relation, ...]) -> Context:
    """Equal assumptions give one object, so that work on them is remembered."""
    return Context(laws=dict(laws), hypotheses=hypotheses)


def _other(label: str) -> str:
    return ex.hatted(label, r"\check")


class Reader(Groups, Moments):
    def reading(self, goal: StepGoal) -> Reading:
        self._survey(goal)
        relation = self.relation(goal.op, goal.left, goal.right)
        self.averaged += {"~": relation[1:2], "perp": relation[1:]}.get(goal.op, ())
        sides = [set(self.under(side)) for side in relation[1:]]
        equations = [f for f in self.passage.equations if self.choices.wants(("assume", f), f.cost, (f.left, f.right))]
        hypotheses = [self.hypothesis(fact) for fact in equations]
        assumed = set(self.under(*(side for each in hypotheses for side in each[1:])))
        if equations and any(fact.note and fact.op == ":=" and not fact.is_default for fact in self.used):
            raise UnreadableError  # two equations for one unknown
        for fact in self.passage.given_equations if self.choices.picks.get(CONDITIONS) else ():
            if fact.stems & set(map(self.stem, self.leaves)) and not fact.left.label:
                hypotheses += self._optional(fact)
        if any(hypothesis.left is hypothesis.right for hypothesis in hypotheses):
            raise UnreadableError
        random, laws = self._laws(hypotheses) if self.averaged else ([], {})
        for label in list(self.leaves) if self.choices.picks.get(CONDITIONS) else ():
            is_whole = label not in self.opaque.values() or self.origins[label].kind == "apply"
            for fact in self.passage.conditions(self.stem(label)) if is_whole else ():
                hypotheses += self._optional(fact, self.leaves[label])
        self._name_sizes(random)
        changes: dict[str, Callable[[Term], Term]] = {label: partial(_as, "random") for label in random}
        final = Settled(self.sizes, changes | (counted := self._counts())).__getitem__
        self.check_shapes()
        relation, *stated = (Relation(op, final(a), final(b)) for op, a, b in (relation, *hypotheses))
        distributed = {final(self.leaves[label]): final(law) for label, law in laws.items()}
        varied = tuple(final(self.leaves[label]) for label in self._varied(goal, sides[0] | sides[1]))
        terms = list(subterms(*(side for each in (relation, *stated) for side in each[1:]), *distributed.values()))
        signs = list(self._signs(terms, relation, varied))
        context = _context(tuple(distributed.items()), tuple(dict.fromkeys([*stated, *signs])))
        moments = [side for each in stated for side in each[1:] if each.left.op in MOMENTS]
        lawful = {t.data for t in subterms(*distributed.values(), *moments)} | laws.keys() if self.averaged else set()
        keys = frozenset(label for label in sides[0] ^ sides[1] if label not in counted and label not in lawful)
        opaque = frozenset(label for label in self.opaque.values() if self.origins.get(label, ex.ZERO).kind != "name")
        conditions = self._conditions(relation)
        facts = tuple(dict.fromkeys([*goal.grounds, *self.used]))
        tied = {t.data for t in subterms(*(side for each in stated for side in each[1:]), *distributed.values())}
        counts = Counter(_occurrences(relation.left) + _occurrences(relation.right))
        is_exact = goal.op == "=" and not any(
            t.op == "zero" or t.data == 0 for t in terms if not t.args and t not in relation
        )
        strays = [
            x for x in sides[0] ^ sides[1] if counts[x] == 1 and x not in tied and x not in _COUNTS[""] and is_exact
        ]
        once = Counter(label for each in stated[: len(equations)] for side in each[1:] for label in _occurrences(side))
        loose = [x for x in assumed - sides[0] - sides[1] if once[x] == 1 and x not in _COUNTS[""]]
        strays += loose if len(stated) == len(equations) == 1 else []  # such an equation only defines that symbol
        is_null = all(fact.note in NULLS for fact in equations)  # which leaves no symbol to be explained
        stray = tuple(self.origins[label] for label in sorted(strays))
        return Reading(
            context,
            relation,
            varied,
            facts,
            tuple(equations),
            keys - assumed,
            frozenset((assumed ^ (sides[0] | sides[1])) - counted.keys()) if not is_null else keys - assumed,
            stray,
            opaque,
            opaque | self.passed_over,
            self.origins,
            conditions,
        )

    def _conditions(self, relation: Relation) -> tuple[Relation, ...]:
        """A moment of two members of one family is often meant of two different ones."""
        indices = sorted(relation.left.indices | relation.right.indices, key=lambda index: index.data)
        is_pair = len(indices) == 2 and indices[0].data[1] == indices[1].data[1] and not any(i.args for i in indices)
        if not (is_pair and relation.op == "=" and self.averaged and self.choices.wants("distinct", 0.4)):
            return ()
        self.take_for_granted(f"`{indices[0].data[0]}` and `{indices[1].data[0]}` differ")
        return (Relation("!=", *indices),)

    def _survey(self, goal: StepGoal) -> None:
        parts = [*goal.left.parts, *goal.right.parts]
        self.own = goal.left.labels | goal.right.labels
        self.is_mixed = len({part.given for part in parts if part.is_moment}) > 1
        self.is_of_sample = goal.is_of_sample
        self.varying = {stem for part in parts if part.is_moment for arg in part.arguments for stem in arg.stems}
        self.varying |= goal.left.stems if goal.op in ("~", "perp") else set()
        self.unaveraged = [part.args[0] for part in parts if part.kind == "mul" and part.args[-1].is_moment]
        starts = {part.args[1] for part in parts if part.kind == "big"}
        self.splits = ex.ONE in starts or any(label.endswith("_0") for label in self.own)
        varied = [v for part in parts if part.kind in ("derivative", "optimum") for v in part.args[1:]]
        sums = ([term.kind for _, term in ex.summands(part)] for part in parts if part.kind == "add")
        self.is_termwise = any(kinds.count("derivative") > 2 for kinds in sums)
        is_function = goal.left.kind == "apply" and goal.left is self.passage.here.sides[0]
        points = [x for x in goal.left.args[1:] if is_function and x.label == self.passage.setting.b]  # as in S(β)
        self.kept = {stem for v in (*varied, *points, *goal.variables) for stem in v.stems if ex.bare(stem) == stem}
        if varied or goal.variables or any(map(is_density, parts)):
            self.kept |= {self.passage.setting.y}  # the data do not move with the parameters

    def relation(self, op: str, left: Expr, right: Expr) -> Relation:
        a = self.term(left)
        if op == "~":
            for scale in right.given:
                a = self.make(build.div, a, self.shaped(scale))
            law = self.law(right, a)
            return self.make(build.relation, op, a, law)
        b = self.term(right)
        if op in ORDERS and not self.sizes.settle(a).is_scalar and a.shape[1] != ONE:
            op = {"<": "prec", "<=": "preceq", ">": "succ", ">=": "succeq"}.get(op, op)
        try:
            if op in ("propto", "offset"):
                return self.make(build.relation, "<", a, b)._replace(op=op)
            a, b = self.sizes.current(a), self.sizes.current(b)
            if (
                left.is_moment
                and left.data[0] != "mean"
                and b.is_scalar
                and a.shape[0] != ONE
                and not right.has_moments
            ):
                b = build.mul(b, build.eye(a.shape[0])) if self.averaged[:1] and self.used else b
            return self.make(build.relation, op, a, b)
        except MisfitError as misfit:
            raise MisfitError(str(misfit), left.labels | right.labels) from None

    def hypothesis(self, fact: Fact) -> Relation:
        outer, self.free = self.free, {}
        self.read = {key: term for key, term in self.read.items() if not key[0].indices}
        try:
            relation = self.relation(fact.op, fact.left, fact.right)
        finally:
            self.free = outer
        self.used.append(fact)
        return relation

    def _optional(self, fact: Fact, subject: Term | None = None) -> list[Relation]:
        """A hypothesis, if it fits the shapes as they are. A guess must not make a matrix square."""
        before, shape = self.state(), subject and self.sizes.current(subject).shape
        try:
            relation = self.hypothesis(fact)
            self.check_shapes()
        except (MisfitError, UnreadableError):
            self.restore(before)
            return []
        after = subject and self.sizes.current(subject).shape
        is_forced = shape and after and (after[0] == ONE or (after[0] == after[1] and shape[0] != shape[1]))
        if is_forced and not fact.is_firm and not (after and after[0] != ONE and fact.note.endswith("orthogonal")):
            self.restore(before)
            return []
        return [relation]

    def _laws(self, hypotheses: list[Relation]) -> tuple[list[str], dict[str, Term]]:
        """What is a parameter in the law of another symbol is held fixed."""
        random, laws = self.random_symbols(), dict[str, Term]()
        if self.choices.picks.get(LAWLESS):
            return random, laws
        subjects = {t.data for t in self.averaged if t.op == "sym"}
        whole = [label for label in random if "_" not in label]  # a new observation has a subscript
        data = {label for label in whole if label in ("y", "Y") or self.passage.is_noise(label)}
        estimates = {label for label in whole if label.startswith(r"\hat") and ex.letter_of(label) not in "yYfghm"}
        tied = data | estimates if data and estimates else set()  # a law would make them independent
        for label in list(random):
            if label in random:
                law, facts = self.distribution(label, len(random) == 1)
                parameters = set(self.under(law)) & set(random) if law else set()
                if law and label not in tied and not law.indices and not parameters & (subjects | {label}):
                    laws[label] = law
                    random = [other for other in random if other not in parameters]
                for fact in facts:
                    hypotheses += self._optional(fact)
        lawless = [self.leaves[label] for label in random if label not in laws]
        if 2 <= len(lawless) <= 3 and self.passage.says("independent") and self.choices.wants("independent", 1):
            pairs = [(a, b) for k, a in enumerate(lawless) for b in lawless[:k]]
            moments = [self.make(build.cov, *map(self.sizes.settle, pair)) for pair in pairs]
            hypotheses += [Relation("=", moment, build.zero(*moment.shape)) for moment in moments]
            self.take_for_granted("the variables are uncorrelated")
        return random, {label: law for label, law in laws.items() if label in random}

    # ---- Sizes

    def _sizes_named(self) -> set[str]:
        dims = [self.sizes.of(Dim.of(name)) for name in self.sizes.roles] + list(self.written)
        return {name for dim in dims for name, _ in self.sizes.of(dim).parts if name[0] != "?"}

    def _counts(self) -> dict[str, Callable[[Term], Term]]:
        """The symbols that are sizes, as n is in 1/n."""
        named = self._sizes_named() | self.sizes.values.keys()
        spelt = {label: label if label in named else label.swapcase() for label in self.leaves}
        spelt = {label: size for label, size in spelt.items() if size in named and (size == label or label in "nN")}
        return {
            label: lambda _, size=size: build.size(self.sizes.of(Dim.of(size)))  # type: ignore[misc]
            for label, size in spelt.items()
            if self.sizes.current(self.leaves[label]).is_scalar
        }

    def _name_sizes(self, random: list[str]) -> None:
        """A size that nothing fixes is the count that the claim mentions, such as n or p; or else a new letter."""
        sizes = self.sizes
        for name, role in sizes.roles.items():
            if role == "soft" and name not in sizes.values:
                sizes.values[name] = ONE
        loose = [name for name in sizes.roles if name not in sizes.values]
        taken = self._sizes_named()
        taken |= {"n", "N"} if taken & {"n", "N"} else set()
        scalars = [label for label, leaf in self.leaves.items() if sizes.current(leaf).is_scalar and len(label) == 1]
        scalars = [label for label in scalars if label not in random and label not in self.kept]
        counts = [x for x in [*scalars, *self._sizes_named() - self._sizes_shaping()] if x not in taken - self._idle()]
        for name in sorted(loose, key=lambda name: not sizes.roles[name]):
            is_square = any(sizes.current(leaf).shape == (Dim.of(name),) * 2 for leaf in self.leaves.values())
            letter = next((x for x in _COUNTS[sizes.roles[name]] + _COUNTS[""] * is_square if x in counts), None)
            if letter:
                spare = sizes.roles[name] == "columns" and self.passage.has_spare_column
                counts.remove(letter)
                taken.add(letter)
                sizes.values[name] = Dim.of(letter).plus(
                    ONE, spare and (self.passage.counts_spare or self.choices.wants("spare column", 0.6))
                )
        used = taken | self.leaves.keys()
        for name in (name for name in loose if name not in sizes.values):
            letters = chain("np" if sizes.roles[name] != "columns" else "pq", "mqd", (f"m_{k}" for k in count()))
            sizes.values[name] = Dim.of(next(letter for letter in letters if letter not in used))
            used.add(sizes.values[name].parts[0][0])

    def _sizes_shaping(self) -> set[str]:
        dims = (dim for leaf in self.leaves.values() for dim in self.sizes.current(leaf).shape)
        return {name for dim in (*dims, *map(self.sizes.of, self.sizes.values.values())) for name, _ in dim.parts}

    def _idle(self) -> set[str]:
        return self._sizes_named() - self._sizes_shaping()

    def check_shapes(self) -> None:
        """No reading may shrink an array that the page shows, or make a design square, so that the shapes fit."""
        if any(self.sizes.current(ones).is_scalar for ones in self.ones):
            raise MisfitError("they would if the vector of ones were a scalar", self.own)
        for label in (label for label, kind in self.usual.items() if kind == "tall" and label in self.leaves):
            if self.sizes.current(self.leaves[label]).is_scalar:
                raise MisfitError(f"they would if {label} were a scalar", self.own)
        for label, meant in self.defined_arrays.items():
            rows, columns = self.sizes.current(meant).shape
            if rows == columns == ONE and self.passage.is_array_here(label) and is_capital(label):
                raise MisfitError(f"they would if {label} were a scalar", self.own)
            if rows == columns and rows.parts and self.passage.is_tall(label):
                raise MisfitError(f"they would if {label} were square", self.own)
        for label, shown_by in list(self.arrays.items()):
            rows, columns = self.sizes.current(self.leaves[label]).shape
            if self.choices.picks.get(SCALARS) and shown_by == label and not self.passage.is_array_here(label):
                continue
            if (
                self.origins[label].kind == "apply"
                and shown_by == self.origins[label].label
                and not self.origins[label].args[0].bold
            ):
                continue
            is_shrunk = self._is_shrunk(label, shown_by)
            is_tall = (self.passage.is_tall(label) or self.usual.get(label) == "tall") and self.kind(label) == "matrix"
            is_turned = rows == ONE != columns and self.kind(shown_by) != "row"
            if is_shrunk or is_turned or (is_tall and ((rows == columns and rows.parts) or columns == ONE)):
                what = (
                    "a scalar" if is_shrunk else "a row" if is_turned else "square" if rows == columns else "a column"
                )
                raise MisfitError(f"they would if {label} were {what}", self.own | {label})

    def _is_shrunk(self, label: str, shown_by: str) -> bool:
        """Whether what the page shows, or the reading has chosen, to be an array has come out as a number."""
        passage, shape = self.passage, self.sizes.current(self.leaves[label]).shape
        is_chosen = ("kind", shown_by) in self.choices.picks
        if shape == (ONE, ONE):
            return is_chosen or shown_by != label or passage.is_array(label)
        has_short_members = ONE in shape and "#" in shown_by and self.kind(shown_by) in ("column", "row")
        return has_short_members and (is_chosen or passage.is_block(shown_by) or passage.is_array_here(shown_by))

    # ---- Signs

    def _signs(self, terms: list[Term], relation: Relation, varied: tuple[Term, ...]) -> Iterator[Relation]:
        """A scale, a density and whatever stands under a root or a logarithm is positive."""
        is_signed = relation.op in ORDERS or any(
            t.op in _SIGNED or (t.op == "power" and not _is_whole(t.args[1])) or (t.op == "grad" and t.args[1].args)
            for t in terms
        )
        leaves = [t for t in terms if t.op == "sym" and t.data in self.origins]
        positive = [t for t in leaves if letter_of(t.data) in _POSITIVE and t.is_scalar and is_signed]
        positive += [t for t in leaves if is_density(self.origins[t.data]) and is_signed]
        yield from (Relation(">", *map(build.size, t.shape)) for t in terms if t.op == "groups" and relation.op == "~")
        for leaf in leaves:
            is_design = leaf.data == self.passage.setting.x and leaf.shape[0] != leaf.shape[1] and leaf.shape[0].parts
            if is_design and "full rank" in self.passage.traits(leaf.data):
                yield Relation(">", *map(build.size, leaf.shape))
        for term in terms:
            if term.op in ("sqrt", "log") or (term.op == "power" and not _is_whole(term.args[1])):
                positive += _factors(term.args[0])
            elif term.op == "inv" and not term.is_scalar and term.args[0].op == "mul":
                design = term.args[0].args[-1]
                is_counted = relation.op == "~" or any(t.op == "rank" for t in terms)
                is_design = design.op in ("sym", "name") and term.args[0].args[0].args == (design,)
                if is_design and design.shape[0] != design.shape[1] != ONE and design.shape[0].parts:
                    yield Relation(">", *map(build.size, design.shape))
                    yield from [Relation("=", build.rank(design), build.size(design.shape[1]))] * is_counted
        for leaf in dict.fromkeys(positive):
            for each in (leaf, Term("sym", (), _other(leaf.data), leaf.shape))[: 1 + (leaf in varied)]:
                if each.is_scalar or each.shape[1] == ONE:
                    value = each if each.is_scalar else build.entry(each, build.index("i", each.shape[0]))
                    yield Relation(">", value, build.num(0))

    def _varied(self, goal: StepGoal, present: set[str]) -> list[str]:
        """The symbols in which two sides are proportional: those that the chain is a function of, or else any one."""
        if goal.op not in ("propto", "offset"):
            return []
        labels = [label for label in self.leaves if label in present - self._counts().keys()]
        labels = [label for label in labels if self.origins[label].kind != "constant"]
        wanted = {stem.lower() for v in goal.variables for stem in v.stems}
        plain = [label for label in labels if label not in self.opaque.values()]
        stems = {self.stem(label) for label in plain if self.stem(label).lower() in wanted}
        stems = stems or {self.stem(label) for label in plain if letter_of(label).lower() in wanted}
        if not stems and not any(stem.lower() in wanted for label in labels for stem in self.origins[label].stems):
            if not plain:
                raise UnreadableError("it is not said in what the sides are proportional")
            plain.sort(key=lambda label: (not is_greek(label), letter_of(label) in _POSITIVE))
            stems = {self.stem(plain[self.choices.choose("variable", [0.5 * k for k in range(len(plain))][:3])])}
        wanted |= {stem.lower() for stem in stems}
        hidden = [x for x in labels if x not in plain and {stem.lower() for stem in self.origins[x].stems} & wanted]
        return [*(label for label in plain if self.stem(label) in stems), *hidden]


@lru_cache(maxsize=4096)
def _occurrences(term: Term) -> tuple[str, ...]:
    """Each symbol, as often as it occurs; but twice at most, and twice where an operation may make it vanish."""
    if not term.args:
        return (term.data,) * (term.op in ("sym", "random"))
    counts = Counter(label for arg in term.args for label in _occurrences(arg))
    return tuple(label for label, count in counts.items() for _ in range(min(2, count + (term.op not in _FAITHFUL))))


def _as(op: str, leaf: Term) -> Term:
    return Term(op, (), leaf.data, leaf.shape)


def _is_whole(exponent: Term) -> bool:
    return exponent.op == "num" and exponent.data.denominator == 1


def _factors(term: Term) -> Iterator[Term]:
    """The symbols of which a term is a product."""
    if term.op == "sym" and term.is_scalar:
        yield term
    elif term.op == "entry" and term.args[0].op == "sym":
        yield term.args[0]
    elif term.op in ("mul", "div", "name", "inv", "prod") and all(arg.is_scalar for arg in term.args):
        for arg in term.args:
            yield from _factors(arg)


def read(passage: Passage, goal: StepGoal, choices: Choices) -> Reading:
    return Reader(passage, choices).reading(goal)
