"""What the rules may ask while one claim is explained: its context, what may be cited, and the goals in progress."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from typing import Any

from derivations.explain import forms, matrix_forms, premises
from derivations.explain.citations import Citations
from derivations.explain.derivation import Known
from derivations.explain.normal_form import NormalForm
from derivations.explain.premises import Equation
from derivations.explain.sample_values import Value, values_for
from derivations.search import Proof, find_proof
from derivations.search.prover import BUDGET
from derivations.terms import ONE, SCALAR, Context, Dim, Relation, Shape, Term, build, conditions, subterms
from derivations.terms.conditioning import PLAIN
from derivations.terms.rewrite import substitute, summands

MOST_REFUSALS = 8


class Setting(ABC):
    """The abstract methods need the rules, and so are in `rewrite_search`."""

    def __init__(self, context: Context, claim: Relation, known: tuple[Known, ...], tidying: bool) -> None:
        self.context, self.tidying = context, tidying
        claim, self.conditions = conditions.split(claim)  # on its indices
        self.values = values_for(context, claim)
        self.same = NormalForm(False, self.symmetric)
        self.equal = NormalForm(True, self.symmetric)
        self.goals: list[Relation] = []
        self.banned: set[Relation] = set()
        self.in_sums = False  # whether the argument in hand is to use sums, and no matrices
        self.rewrites: dict[tuple[object, Term], Any] = {}
        self.working: list[Term] = []
        self._checking, self._refusals = True, 0
        self._guesses: dict[bool, dict[tuple[object, Term], Any]] = {False: {}, True: {}}
        self._proofs: dict[tuple[Relation, tuple[Relation, ...]], Proof | None] = {}
        self._named: dict[tuple[Shape, Term | None], dict[Value | None, list[tuple[Term, Term]]]] = {}
        self.citations = Citations(context, claim, known, self.same, self.equal)

    @abstractmethod
    def folded(self, term: Term) -> Term:
        """The term with inverses cancelled and names put in."""

    @abstractmethod
    def simplest(self, term: Term) -> Term:
        """A short form of a fixed matrix, as a guess."""

    @abstractmethod
    def worked_out(self, term: Term, patience: int = 3) -> Term | None:
        """The shortest form found in which no moment, derivative or optimum is left."""

    @abstractmethod
    def guess(self, term: Term, score: Callable[[Term], float | None], patience: int) -> Term | None:
        """The form of least score that a search finds, where None is no score at all."""

    # ---- The kernel, and what may be cited

    def proof(self, relation: Relation, assuming: tuple[Relation, ...] = ()) -> Proof | None:
        """The kernel's proof. A refusal is slow, so after a few of them it is not asked again."""
        if (relation, assuming) not in self._proofs:
            if self.goals and self._refusals >= MOST_REFUSALS:
                return None
            known = replace(self.context, hypotheses=self.context.hypotheses + assuming) if assuming else self.context
            found = find_proof(known, self._restricted(relation), BUDGET // 3 if self.goals else BUDGET)
            self._proofs[relation, assuming] = found
            self._refusals += found is None
        return self._proofs[relation, assuming]

    def _restricted(self, relation: Relation) -> Relation:
        indices = relation.left.indices | relation.right.indices
        return conditions.restricted(
            relation, *(c for c in self.conditions if c.left.indices | c.right.indices <= indices)
        )

    def prove_together(self, equations: Sequence[Relation]) -> None:
        """Check the lines of a chain as one goal, which is quicker: Σ tₖ(leftₖ - rightₖ) = 0 for all numbers tₖ."""
        fresh = [equation for equation in equations if (equation, ()) not in self._proofs]
        weighted = [build.mul(build.sym(f"#t{k}"), build.sub(*equation[1:])) for k, equation in enumerate(fresh)]
        whole = weighted[1:] and Relation("=", build.add(*weighted), forms.zero(weighted[0].shape))
        if whole and (found := find_proof(self.context, self._restricted(whole), BUDGET // 3)):
            self._proofs.update(dict.fromkeys(((equation, ()) for equation in fresh), found))

    @contextmanager
    def proving(self, goal: Relation) -> Iterator[None]:
        self.goals.append(goal)
        try:
            yield
        finally:
            self.goals.pop()

    @contextmanager
    def speaking(self, in_sums: bool) -> Iterator[None]:
        """Start an argument afresh, with sums or with matrices."""
        outer = self.in_sums, self.rewrites
        self.in_sums, self.rewrites = in_sums, {}
        try:
            yield
        finally:
            self.in_sums, self.rewrites = outer

    @contextmanager
    def unchecked(self) -> Iterator[None]:
        """Work towards a guess, for which lemmas need no proof."""
        outer = self._checking, self.rewrites
        self._checking, self.rewrites = False, self._guesses[self.in_sums]
        try:
            yield
        finally:
            self._checking, self.rewrites = outer

    def is_goal(self, term: Term) -> bool:
        return term in self.working or (self._checking and any(term in goal[1:] for goal in self.goals))

    def may_cite(self, lemma: Relation) -> bool:
        """Whether an equation looks true, and is either known or not one of the goals in other words."""
        if self._checking and (lemma in self.banned or self._is_circular(lemma)):
            return False
        trusted = self.agree(*lemma[1:]) and not self.values.degenerate
        return trusted or (self.is_plausible(lemma) and self.proof(lemma) is not None)

    def is_plausible(self, relation: Relation) -> bool:
        """Whether the instance says nothing against it."""
        if relation.op not in ("=", "<", "<=", ">", ">=") or not (left := self.values(relation.left)):
            return True
        gaps = [a - b for a, b in zip(left, self.values(relation.right) or left, strict=True)]
        return max(map(abs, gaps)) < 1e-9 or relation.op[0] == ("<" if gaps[0] < 0 else ">")

    def _is_circular(self, lemma: Relation) -> bool:
        return not self.citations.stating(lemma) and any(self._restates(lemma, goal) for goal in self.goals)

    def _restates(self, lemma: Relation, goal: Relation) -> bool:
        """Whether they say the same once names are written out, and the lemma says it no more briefly."""
        if goal.op != "=" or lemma.left.shape not in (goal.left.shape, goal.left.shape[::-1]):
            return False
        ours, theirs = (forms.spelled_out(build.sub(*relation[1:])) for relation in (lemma, goal))
        sums = [any(sub.op == "add" for sub in subterms(*relation[1:])) for relation in (lemma, goal)]
        if sums == [False, True] or (forms.size(ours) < 0.8 * forms.size(theirs) and sums != [True, False]):
            return False
        turns = (ours, build.neg(ours), build.transpose(ours), build.neg(build.transpose(ours)))
        return self.equal(theirs) in map(self.equal, turns)

    @cached_property
    def assumed(self) -> list[Equation]:
        """Each hypothesis that is an equation, read both ways, with what follows from it at a glance."""
        found: dict[tuple[Term, Term], Equation] = {}

        def add(left: Term, right: Term, *words: str | Term | Relation) -> None:
            turned = (self.flipped(left), self.flipped(right))
            for old, new in ((left, right), (right, left), turned, turned[::-1]):
                if old.op not in ("zero", "eye", "num"):
                    use: premises.Use = "always" if premises.shortens(old, new) or old.op in forms.PENDING else "choice"
                    found.setdefault((old, new), Equation(old, new, use, words))

        for given in self.context.hypotheses:
            op, left, right = given
            if op != "=" or left.op == "where" or left is build.transpose(right) or right is build.transpose(left):
                continue
            add(left, right, "by assumption, ", given)
            if left.op in ("mean", "mean_given") and not left.is_scalar:
                turned = Term(left.op, (forms.transposed(left.args[0]), *left.args[1:]), shape=left.shape[::-1])
                add(turned, forms.transposed(right), "by assumption, ", given)
            chain = forms.split(left).chain
            if right.op == "eye" and len(chain) == 2 and all(factor.shape == right.shape for factor in chain):
                add(build.mul(*chain[::-1]), right, given, ", and a one-sided inverse of a square matrix is two-sided")
                for a, b in (chain, chain[::-1]):
                    found[build.inv(a), b] = Equation(build.inv(a), b, "choice", ("by assumption, ", given))
            for a, b in ((left, right), (right, left)):  # from AB = CA, that BA⁻¹ = A⁻¹C
                (first, *rest), (*others, last) = (forms.split(side).chain or [side] for side in (a, b))
                if first is last and rest and others and first.op == "sym" and not self.singular(first):
                    inverse = build.inv(first)
                    add(build.mul(*rest, inverse), build.mul(inverse, *others), "by assumption, ", given)
            if left.is_scalar and len(free := left.indices | right.indices) == 1 and left.op == "entry":
                with suppress(matrix_forms.NoMatrixForm):
                    columns = [matrix_forms.stacked(next(iter(free)), side) for side in (left, right)]
                    add(columns[0], columns[1], "by assumption, ", given)
        for name in (name for name in self.context.names if not (name.random or name.is_scalar or name.indices)):
            pieces = summands(name.args[0])  # from V := A + B, that A = V - B
            for piece, other in (pieces, pieces[::-1]) if len(pieces) == 2 else ():
                if piece.op == "mul" and other.op == "sym":
                    add(piece, forms.difference(name, other), "definition of ", name)
        for groups in (symbol for symbol in self.context.symbols if symbol.op == "groups"):
            add(build.mul(groups, build.ones(groups.shape[1])), build.ones(groups.shape[0]), "each row is in one group")
        return list(found.values())

    @cached_property
    def equations(self) -> premises.Equations:
        """The hypotheses, and then the theorems that may be cited."""
        theorems = (known.relation for known in self.citations.results if known.relation.op == "=")
        return premises.Equations(
            [*self.assumed, *(each for theorem in theorems for each in premises.readings(theorem))]
        )

    # ---- Properties of terms

    @cached_property
    def _assumed_symmetric(self) -> set[Term]:
        found = set()
        for op, left, right in self.context.hypotheses:
            for a, b in ((left, right), (right, left)):
                if (op == "=" and b is build.transpose(a)) or (op[:4] in ("succ", "prec") and b.op == "zero"):
                    found.add(a)
        return found

    def plainly_symmetric(self, term: Term) -> bool:
        """Whether the way it is written or defined, or a hypothesis, shows that it is symmetric."""
        if term.is_scalar or term in self._assumed_symmetric:
            return True
        if term.shape[0] != term.shape[1]:
            return False
        if term.op in ("inv", "pinv", "power", "neg", "div", "add", "transpose"):
            return all(map(self.plainly_symmetric, term.args))
        if term.op == "mul":
            chain = forms.split(term).chain
            ends = ((chain[0], chain[1:]), (chain[-1], chain[:-1])) if chain[1:] else ()
            if any(end.op == "pinv" and end.args[0] is build.mul(*rest) for end, rest in ends):
                return True
            inside = chain[1:-1] and self.plainly_symmetric(build.mul(*chain[1:-1]))
            return all(self.flipped(a) is b for a, b in zip(chain, chain[::-1][: 1 if inside else None], strict=False))
        if term.op == "name":
            return self.plainly_symmetric(term.args[0]) and not any(build.transpose(term) in g for g in self.goals)
        return term.op in ("eye", "zero", "diag", "var", "hessian", "sqrt")

    def flipped(self, term: Term) -> Term:
        """The transpose, with no sign on what is plainly symmetric."""
        if term.is_scalar or self.plainly_symmetric(term):
            return term
        if term.op in ("mul", "neg", "div"):
            product = forms.split(term)
            chain = [self.flipped(factor) for factor in reversed(product.chain)]
            return forms.assemble(product.number, product.scalars, chain, (term.shape[1], term.shape[0]))
        if term.op == "inv":
            return build.inv(self.flipped(term.args[0]))
        if term.op == "add" and not forms.is_column(term):
            return forms.plus(*map(self.flipped, term.args))
        return forms.transposed(term)

    def symmetric(self, term: Term) -> bool:
        return term.shape[0] == term.shape[1] and (
            self.plainly_symmetric(term) or self.agree(term, build.transpose(term))
        )

    def agree(self, a: Term, b: Term) -> bool:
        """Whether two terms have the same value on the instance."""
        return a.shape == b.shape and (value := self.values(a)) is not None and value == self.values(b)

    def unfinished(self, term: Term) -> bool:
        """Whether something in it can still be worked out. A plain moment of symbols that have no law cannot."""

        def is_basic(moment: Term) -> bool:
            parts = [part for arg in forms.children(moment) for part in forms.visible(arg) if part.random]
            hidden = any(part.op == "add" or (part.op == "name" and not forms.is_draw(part)) for part in parts)
            lawless = self.context.laws.keys().isdisjoint(subterms(*parts))
            return moment.op in (*forms.MOMENTS, *PLAIN) and lawless and not hidden

        return any(part.op in forms.PENDING and not is_basic(part) for part in forms.visible(term))

    def singular(self, term: Term) -> bool:
        return term.shape[0] != term.shape[1] or self.values(build.inv(term)) is None

    def full_column_rank(self, term: Term) -> bool:
        full = Relation("=", build.rank(term), build.size(term.shape[1]))
        return full in self.context.hypotheses or (self.agree(*full[1:]) and self.proof(full) is not None)

    # ---- Names

    def name_of(self, body: Term) -> Term | None:
        return next((name for name in self.context.names if name.args[0] is body), None)

    def names_with_value(self, term: Term) -> list[tuple[Term, Term]]:
        """(A name, a short expression in it) for each name that would do for the term."""
        if self.values(term) is None:  # the instance is no guide, so go by the letters
            alike = (name for name in self._foldable if name.args and name.shape == term.shape)
            return [(name, name) for name in alike if forms.letters(name.args[0]) == forms.letters(term)]
        i = min(term.indices, key=lambda index: (-index.depth, repr(index)), default=None)
        if (term.shape, i) not in self._named:
            table = self._named[term.shape, i] = {}
            for name, short in self._spellings(term.shape, i):
                table.setdefault(self.values(short), []).append((name, short))
        table = self._named[term.shape, i]
        found = table.get(value, []) if table and (value := self.values(term)) else []
        return [(name, short) for name, short in found if short.indices == term.indices]

    def _spellings(self, shape: Shape, i: Term | None) -> Iterator[tuple[Term, Term]]:
        for name in self._foldable:
            short = name
            if i is not None and len(name.indices) == 1 and (own := next(iter(name.indices))).data[1] == i.data[1]:
                name = short = substitute(name, {own: i})
            elif i is not None and not name.indices and shape == SCALAR and name.shape == (i.data[1], ONE):
                if name.args and name.args[0].op == "vector":
                    continue
                short = build.entry(name, i)
            if bool(short.indices) != bool(i):
                continue
            if short.shape == shape:
                totals = [forms.times(build.size(n), short) for n in self._sizes if shape == SCALAR]
                yield from ((name, candidate) for candidate in (short, build.neg(short), *totals))
            elif short.shape == shape[::-1]:
                yield name, forms.transposed(short)

    @cached_property
    def _foldable(self) -> list[Term]:
        """The user's own names come first. A name for a part of something else, or for blocks, is no help."""
        chosen = [
            name
            for name in self.context.names
            if name.args[0].op != "name" and (name.args[0].op != "block" or name.shape[1].parts or name.shape[0].parts)
        ]
        return [name for name in reversed(chosen) if not (forms.is_alias(name) and name.indices)] + [
            s for s in self.context.symbols if s.op == "random"
        ]

    @cached_property
    def _sizes(self) -> list[Dim]:
        return list(
            dict.fromkeys(
                symbol.shape[0] for symbol in self.context.symbols if symbol.op == "random" and symbol.shape[0].parts
            )
        )
