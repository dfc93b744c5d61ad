"""What is known while one claim is explained: its context, the goals in progress, and answers worth keeping."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property

from derivations.explain import forms, linear, optima, signs, summaries
from derivations.explain.keys import Keys, is_alias
from derivations.explain.rules import blocks, brackets, facts, matrices, names
from derivations.explain.rules.base import Rewrite, first
from derivations.explain.search import Path, best_form, pending
from derivations.explain.values import Value, values_for
from derivations.search import Proof, find_proof
from derivations.search.prover import BUDGET
from derivations.terms import ONE, SCALAR, Context, Dim, Relation, Shape, Term, build, subterms
from derivations.terms.rewrite import substitute, summands
from derivations.terms.term import OPTIMA

MOST_REFUSALS = 8
TURNS = 120  # of all the searches for one claim together


class Board:
    def __init__(self, context: Context, claim: Relation, tidying: bool = False) -> None:
        self.context = context
        self.values = values_for(context, claim)
        self.same = Keys(False, self.symmetric)
        self.equal = Keys(True, self.symmetric)
        self.goals: list[Relation] = []
        self.banned: set[Relation] = set()
        self.rewrites: dict[tuple[object, Term], Rewrite | None] = {}
        self.paths: dict[Term, Path | None] = {}
        self._proofs: dict[tuple[Relation, tuple[Relation, ...]], Proof | None] = {}
        self._simplest: dict[Term, Term] = {}
        self._named: dict[tuple[Shape, Term | None], dict[Value | None, list[tuple[Term, Term]]]] = {}
        self._working: list[Term] = []
        self._checking, self.turns = True, TURNS
        self._unchecked_rewrites: dict[tuple[object, Term], Rewrite | None] = {}
        self.tidying = tidying
        self.summaries = summaries.of(context)
        if self.summaries and not self.summaries.products:
            with self.unchecked():
                summaries.find(self, self.summaries)
                self.rewrites.clear()

    def spend(self, turns: int = 1) -> bool:
        """Take some turns of search, if any are left."""
        self.turns -= turns
        return self.turns > 0

    # ---- The kernel, and what may be cited

    def proof(self, relation: Relation, assuming: tuple[Relation, ...] = ()) -> Proof | None:
        """The kernel's proof. A refusal is slow, so after a few of them it is not asked again."""
        if (relation, assuming) not in self._proofs:
            known = replace(self.context, hypotheses=self.context.hypotheses + assuming) if assuming else self.context
            patient = sum(proof is None for proof in self._proofs.values()) < MOST_REFUSALS
            budget = BUDGET // 3 if self.goals else BUDGET
            self._proofs[relation, assuming] = (
                find_proof(known, relation, budget) if patient or not self.goals else None
            )
        return self._proofs[relation, assuming]

    @contextmanager
    def proving(self, goal: Relation) -> Iterator[None]:
        self.goals.append(goal)
        outer, self.rewrites = self.rewrites, {}
        try:
            yield
        finally:
            self.rewrites = outer
            self.goals.pop()

    @contextmanager
    def unchecked(self) -> Iterator[None]:
        """Work towards a guess, for which lemmas need no proof."""
        outer = self._checking, self.rewrites
        self._checking, self.rewrites = False, self._unchecked_rewrites
        try:
            yield
        finally:
            self._checking, self.rewrites = outer

    def is_goal(self, term: Term) -> bool:
        return term in self._working or (self._checking and any(term in goal[1:] for goal in self.goals))

    def may_cite(self, lemma: Relation) -> bool:
        """Whether an equation looks true, and is not one of the goals in other words."""
        if self._checking and (lemma in self.banned or any(self._restates(lemma, goal) for goal in self.goals)):
            return False
        known = self.values(lemma.left) is not None and self.values(lemma.right) is not None
        return self.agree(*lemma[1:]) if known else self.proof(lemma) is not None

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

    # ---- Properties of terms

    @cached_property
    def equations(self) -> list[facts.Equation]:
        return facts.equations(self)

    @cached_property
    def _assumed_symmetric(self) -> set[Term]:
        found = set()
        for op, left, right in self.context.hypotheses:
            for a, b in ((left, right), (right, left)):
                if (op == "=" and b is build.transpose(a)) or (op[:4] in ("succ", "prec") and b.op == "zero"):
                    found.add(a)
        return found

    def plainly_symmetric(self, term: Term) -> bool:
        """Whether the way it is written, or a hypothesis, shows that it is symmetric."""
        if term.is_scalar or term in self._assumed_symmetric:
            return True
        if term.shape[0] != term.shape[1]:
            return False
        if term.op in ("inv", "pinv", "power", "neg", "div", "add", "transpose"):
            return all(map(self.plainly_symmetric, term.args))
        if term.op == "mul":
            chain = forms.split(term).chain
            if len(chain) == 2 and any(f.op == "pinv" and f.args[0] is g for f, g in (chain, chain[::-1])):
                return True
            return chain == tuple(matrices.flipped(self, factor) for factor in reversed(chain))
        return term.op in ("eye", "zero", "diag", "var", "hessian", "sqrt")

    def symmetric(self, term: Term) -> bool:
        return term.shape[0] == term.shape[1] and (
            self.plainly_symmetric(term) or self.agree(term, build.transpose(term))
        )

    def agree(self, a: Term, b: Term) -> bool:
        """Whether two terms have the same value on the instance."""
        return a.shape == b.shape and (value := self.values(a)) is not None and value == self.values(b)

    def singular(self, term: Term) -> bool:
        return self.values(build.inv(term)) is None

    def full_column_rank(self, term: Term) -> bool:
        full = Relation("=", build.rank(term), build.size(term.shape[1]))
        return full in self.context.hypotheses or (self.agree(*full[1:]) and self.proof(full) is not None)

    def normal(self, term: Term) -> bool:
        """Whether it is linear in symbols that are normal."""
        laws = (self.context.laws.get(sub) for sub in subterms(term) if sub.op == "random")
        return all(law and law.op == "normal" for law in laws) and linear.is_linear(self, term)

    def linear(self, term: Term) -> bool:
        return linear.is_linear(self, term)

    def sign(self, term: Term, strict: bool = False) -> signs.Sign | None:
        return signs.sign(self, term, strict)

    def shrinks(self, term: Term) -> bool:
        return any(
            rule(self, term)
            for rule in (matrices.cancel, facts.shortening_hypotheses, facts.short_products, brackets.absorb)
        )

    # ---- Names

    def name_of(self, body: Term) -> Term | None:
        return next((name for name in self.context.names if name.args[0] is body), None)

    def names_with_value(self, term: Term) -> list[tuple[Term, Term]]:
        """(A name, a short expression in it) for each name that would do for the term."""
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
        return [name for name in reversed(chosen) if not (is_alias(name) and name.indices)] + [
            s for s in self.context.symbols if s.op == "random"
        ]

    @cached_property
    def _sizes(self) -> list[Dim]:
        return list(
            dict.fromkeys(
                symbol.shape[0] for symbol in self.context.symbols if symbol.op == "random" and symbol.shape[0].parts
            )
        )

    # ---- Simpler forms

    def folded(self, term: Term) -> Term:
        """The term with inverses cancelled and names put in."""
        rules = (matrices.transposes, matrices.cancel, facts.short_products, matrices.collect, names.fold)
        with self.unchecked():
            for _ in range(12):
                if (found := first(rules, self, term)) is None:
                    break
                term = found.term
        return term

    def simplest(self, term: Term) -> Term:
        """A short form of a fixed matrix, as a guess."""
        if term not in self._simplest:
            self._simplest[term] = start = self.folded(term)
            if forms.size(start) > 4 and any(sub.op == "add" for sub in forms.visible(start)):
                with self.unchecked():
                    path = best_form(self, start, forms.size, budget=4, patience=1, thorough=True)
                self._simplest[term] = path.term if path else start
        return self._simplest[term]

    def worked_out(self, term: Term, patience: int = 3) -> Term | None:
        """The shortest form found in which no moment, derivative or optimum is left."""
        if term.op in OPTIMA:
            return found.point if (found := optima.stationary(self, term)) else None
        if term not in self.paths:
            self.paths[term] = None
            self._working.append(term)
            with self.unchecked():
                self.rewrites = {}
                self.paths[term] = best_form(self, term, effort_to_read, 3 * patience, patience, patience > 3)
            self._working.pop()
        path = self.paths[term]
        return path.term if path else None


def effort_to_read(term: Term) -> float | None:
    """The size of a finished result, counting against it what one would want multiplied out."""
    if pending(term):
        return None
    rough = sum(sub.op in ("trace", "rank", "sum", "vector", "unit", "part") for sub in forms.visible(term))
    loose = sum(
        sub.op in ("entry", "row", "column") and sub.args[0].op not in ("name", "sym", "random", "counts")
        for sub in forms.visible(term)
    )
    derived = sum(sub.op == "name" and sub.random and not sub.is_scalar for sub in forms.visible(term))
    unsplit = blocks.splits_columns(term) and any(
        sub.op == "name" and sub.args[0].op == "block" for sub in forms.visible(term)
    )
    return forms.size(term) + 0.6 * derived + 4 * unsplit + 2 * rough + 2 * loose + 0.01 * len(summands(term))
