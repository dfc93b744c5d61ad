"""The audit of a rule: call it with arguments that no search would choose, and evaluate whatever it then accepts.

The states come from the proofs of the claims in `audits/`, just before each use of the rule, and from failed searches
for their false neighbours. Arguments are drawn from the rule's annotations, so a new rule needs no code here.
"""

import json
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cache
from pathlib import Path
from random import Random
from typing import NamedTuple, get_args, get_origin

from derivations.instances import examine
from derivations.kernel.algebra import FUNCTIONS, UNIT, LimitError, Poly, RuleError, function, identity, of, ones
from derivations.kernel.indices import generic
from derivations.kernel.law_families import SCALED, NamedLaw
from derivations.kernel.moments import randoms
from derivations.kernel.random_sources import held_in
from derivations.kernel.state import RULES, State, leaf
from derivations.kernel.theorem import signature
from derivations.latex import read_claim
from derivations.search import prover
from derivations.search.attempt import ProofAttempt
from derivations.search.term_writer import TermWriter
from derivations.terms import ONE, SCALAR, Dim, Relation, build

FUEL = 400_000
REFUSALS = (RuleError, LimitError, ArithmeticError, AttributeError, LookupError, TypeError, ValueError)
WORDS = sorted({*FUNCTIONS, "=", "!=", ">=", ">", "<", ""})
USES, CALLS, FACTS = 4, 240, 24  # for each rule: states, calls, and facts that are evaluated


class Scene(NamedTuple):
    state: State
    arguments: tuple | None  # those that the search chose
    pool: list
    true: bool  # whether the goal is


def cases():
    paths = sorted((Path(__file__).parent / "audits").glob("*.jsonl"))
    return [json.loads(line) for path in paths for line in path.read_text(encoding="utf-8").splitlines()]


def searched(case, claim, budget):
    """The scratch state in which the search ends."""
    reading, states = read_claim(claim, case["model"], case["given"]), []

    def finish(w):
        states.append(w.state)
        return any(prover._conclude(w, effort) for effort in prover.efforts(w)) or None

    prover.attempts(reading.context, reading.relations[0], finish, budget)
    return states[-1]


def flat(item):
    return [x for part in item for x in flat(part)] if isinstance(item, tuple | list) else [item]


def pool_of(state):
    """The polynomials of a proof, and those that are apt to break a rule."""
    found = [*state.values.values(), *(x for _, args in state.steps for x in flat(args) if isinstance(x, Poly))]
    found += [of(v) for p in found for v in sorted(p.leaves)]
    for rows, columns in sorted({p.shape for p in found}):
        found += [Poly({}, (rows, columns)), identity(rows), ones(rows)] + [of(generic(rows))] * (rows != ONE)
    return [p for p in dict.fromkeys([UNIT, -UNIT, Poly({}), *found]) if len(p.terms) <= 12]


@cache
def scenes():
    """For each rule, the states in which to call it."""
    found = defaultdict(list)
    for case in cases():
        proof = searched(case, case["claim"], FUEL)
        assert proof.proved, f"no proof of {case['claim']}"
        pool, state, seen = pool_of(proof), State(proof.goal, 10 * FUEL), set()
        for name, arguments in proof.steps:
            if name not in seen:
                found[name].append(Scene(state.fork(), arguments, pool, True))
            seen.add(name)
            RULES[name](state, *arguments)
        for claim in case.get("false", ()):
            failed = searched(case, claim, FUEL // 10)
            assert not failed.proved, f"a proof of {claim}"
            name, arguments = proof.steps[-1]
            found[name].append(Scene(failed, arguments, pool + pool_of(failed), False))
    return found


class Hostile:
    def __init__(self, rng, scene):
        self.rng, self.scene = rng, scene

    def poly(self, like):
        pool, rng = self.scene.pool, self.rng
        fitting = [p for p in pool if like is not None and p.shape == like.shape and rng.random() < 0.9]
        p, q = rng.choice(fitting or pool), rng.choice(fitting or pool)
        ways = [lambda: p, lambda: p, lambda: p.T, lambda: p * q, lambda: p - q, lambda: p * 0, lambda: p.T * p]
        ways.append(lambda: function(rng.choice(["inv", "sqrt", "exp", "det"]), p))
        if like is not None:
            ways += [lambda: -like, lambda: like * 2, lambda: like.T, lambda: like + p, lambda: like * 0]
        with suppress(RuleError):
            return rng.choice(ways)()
        return p

    def drawn(self, hint, like=None):
        rng = self.rng
        if hint is Poly:
            return self.poly(like)
        if hint is str:
            words = {x for _, args in self.scene.state.steps for x in flat(args) if isinstance(x, str)}
            return rng.choice(sorted({*words, *WORDS}))
        if hint is int:
            return rng.choice([-1, 0, 1, 2, *(rng.randrange(len(self.scene.state.goal.terms)) for _ in range(4))])
        if hint is Dim:
            return rng.choice([Dim(), *(n for p in self.scene.pool for n in p.shape)])
        return tuple(map(self.drawn, self.parts(hint, rng.randrange(3))))

    @staticmethod
    def parts(hint, length):
        inner = get_args(hint)
        return inner if get_origin(hint) is tuple and ... not in inner else inner[:1] * length

    def altered(self, values, hints):
        """The same arguments, but for one part."""
        if not values:
            return values
        k = self.rng.randrange(len(values))
        old, hint = values[k], hints[k]
        if get_origin(hint) and old and self.rng.random() < 0.8:
            new = self.altered(tuple(old), self.parts(hint, len(old)))
        else:
            new = self.drawn(hint, old if isinstance(old, Poly) else None)
        return (*values[:k], new, *values[k + 1 :])

    def arguments(self, hints, round):
        if round % 4 == 3:
            return tuple(map(self.drawn, hints))
        values = self.scene.arguments
        for _ in range(round and 1 + (round % 4 == 2)):
            values = self.altered(values, hints)
        return values


def facts(state):
    """All that a state holds to be true, its rewrite rules and denominators too."""
    rewriter = state.rewriter
    zeros = [*state.zeros, *(Poly({key: 1}, value.shape) - value for key, value in rewriter.rules.items())]
    zeros += [of(u) * d - UNIT for u, d in rewriter.denominators.items()]
    zeros += [sum((of(e) * of(e.T) for e in blocks), -identity(n)) for n, blocks in rewriter.partitions.items()]
    signs = {("succ" if strict else "succeq", p) for p, strict in state.signs.items()}
    return {("=", p) for p in zeros if p} | signs | {("!=", p) for p in state.invertibles} | set(state.facts)


class Literal(TermWriter):
    """Writes a polynomial as it stands, with no help from what the state knows."""

    def __init__(self, state):
        super().__init__(ProofAttempt(State(state.goal, FUEL), False, False))
        for t, optimum in state.goal.optima.items():
            if t in state.values:
                self.leaves[state.values[t].atom] = t
            if t in state.choices:
                self.leaves[leaf(optimum.chosen)] = self.term(state.choices[t])

    def _atom(self, a):
        """In the kernel every function is total, so give a value where the evaluator has none."""
        if a.kind in ("sqrt", "log") and a.shape == SCALAR:
            return getattr(build, a.kind)(build.abs(self.term(a.data[0])))
        if a.kind == "symmetric":
            return self.term((a.data[0] + a.data[0].T) * Fraction(1, 2))
        return super()._atom(a)

    def term(self, p):
        blank = build.num(1) if p.shape == SCALAR else build.eye(p.shape[0])
        terms = [
            build.mul(build.num(c), *map(self._atom, m), self._word(w) if w else blank) for (m, w), c in p.terms.items()
        ]
        return build.add(*terms) if terms else build.num(0) if p.shape == SCALAR else build.zero(*p.shape)


def relation_of(state, fact):
    """The fact as a relation between terms, or None if it has no such form."""
    with suppress(RuleError, ValueError, LookupError):
        writer = Literal(state)
        if fact[0] in ("=", "!=", "succ", "succeq"):
            term = writer.term(fact[1])
            term = build.det(term) if fact[0] == "!=" else term
            return Relation(fact[0], term, build.zero(*term.shape))
        if fact[0] == "mean":
            return Relation("=", build.mean(writer.term(fact[1])), writer.term(fact[2]))
        if fact[0] == "law" and not (held_in(state) and any(map(randoms, fact[2].parameters))):
            x, (family, (scale, *rest)) = writer.term(fact[1]), fact[2]
            if family in SCALED:
                x, scale = build.div(x, writer.term(scale)), UNIT
            return Relation("~", x, writer.law(NamedLaw(family, (scale, *rest))))
    return None


def setting(state):
    """What the state takes for granted: the givens, that the goal is defined, and what a rival point is."""
    goal = state.goal
    _, left, right = goal.relation
    left = left.args[0] if left.op in ("given", "varied") else left
    written = (left, *right.args) if right.op in build.LAWS else (left, right)
    hypotheses = [h for optimum in goal.optima.values() for h in optimum.limits]
    hypotheses += [Relation(">=", d, build.num(1)) for d in right.args if right.op in ("chi2", "student", "fisher")]
    if state.outer:
        term = state.outer[1]
        hypotheses.append(Relation("!=", goal.optima[term].rival, Literal(state).term(state.choices[term])))
    written += tuple(optimum.at_rival for optimum in goal.optima.values())
    context = goal.context
    return replace(context, written=context.written + written, hypotheses=(*context.hypotheses, *hypotheses))


def audit(name, rule=None, seed=0, calls=CALLS, most=FACTS):
    """Return what a rule wrongly accepted, and counts of what was tried."""
    rng, faults, counts, seen = Random(f"{name} {seed}"), [], Counter(), set()
    own = scenes()[name]
    chosen = [s for s in own if s.true][:USES] + [s for s in own if not s.true]
    hints = signature(name)
    worded = [
        (s, (*s.arguments[:k], word, *s.arguments[k + 1 :]))
        for s in chosen
        for k, hint in enumerate(hints)
        if hint is str
        for word in WORDS
    ]
    drawn = [
        (s, Hostile(rng, s).arguments(hints, round)) for round in range(max(calls // len(chosen), 8)) for s in chosen
    ]
    for k, (scene, arguments) in enumerate(drawn[: len(chosen)] + worded + drawn[len(chosen) :]):
        state = scene.state.fork()
        state.steps, state.rewriter.fuel = [], FUEL // 10
        try:
            (rule or RULES[name])(state, *arguments)
        except REFUSALS:
            counts["false goals"] += not scene.true
            continue
        counts["conclusions"] += state.proved
        if state.proved and not scene.true:
            faults.append(f"{state.goal.relation} by {arguments}")
        for fact in sorted(facts(state) - facts(scene.state) - seen, key=repr):
            seen.add(fact)
            counts["facts"] += 1
            if (counts["written"] < most or k < len(chosen) + len(worded)) and (relation := relation_of(state, fact)):
                found = examine(setting(state), relation, "quick")
                counts.update(written=1, evaluated=found.tried > 0)
                faults += [f"{fact} by {arguments}"] * bool(found.counterexample)
    return faults, counts
