"""Lowering a goal from the inside out, putting each inverse, root and logarithm in its normal form as it appears."""

from __future__ import annotations

from contextlib import suppress
from functools import partial

from derivations.kernel.algebra import FUNCTIONS, UNIT, Atom, Poly, RuleError, function, identity, of
from derivations.kernel.indices import generic, is_generic, is_unit, substitute
from derivations.kernel.rules import equations, functions, given, order
from derivations.kernel.state import leaf
from derivations.search import determinants, inverses, logarithms, optima, roots, signs
from derivations.search.attempt import ProofAttempt
from derivations.search.polynomials import atoms_in
from derivations.search.tables import begins, normalises, prepares
from derivations.terms import ONE, SCALAR, Dim, Relation, Term, subterms
from derivations.terms.rewrite import unfolded

MAX_WRITTEN_OUT = 4  # a matrix of a stated size up to this is written out entry by entry


def partitions(terms: list[Term]) -> dict[Dim, list[Dim]]:
    """The ways in which the goal cuts its sizes into blocks."""
    found: dict[Dim, list[Dim]] = {}
    for t in terms:
        if t.op == "block":
            if len(t.args) > t.data:
                found.setdefault(t.shape[0], [cell.shape[0] for cell in t.args[:: t.data]])
            if t.data > 1:
                found.setdefault(t.shape[1], [cell.shape[1] for cell in t.args[: t.data]])
        elif t.op == "part" and t.data == Dim() and t.args[0].shape[0].minus(t.shape[0]).at_least(ONE):
            found.setdefault(t.args[0].shape[0], [t.shape[0], t.args[0].shape[0].minus(t.shape[0])])
        elif t.op == "part" and t.data.at_least(ONE) and t.data.plus(t.shape[0]) == t.args[0].shape[0]:
            found.setdefault(t.args[0].shape[0], [t.data, t.shape[0]])
    for t in terms:
        for n in (*t.shape, *([t.data[1]] if t.op == "index" else [])):
            if not n.parts and 1 < n.constant <= MAX_WRITTEN_OUT:
                found[n] = [ONE] * n.constant
    return found


def visit(w: ProofAttempt, t: Term) -> Poly:
    """Return the value of a term, after making ready everything in it."""
    _prepare(w, t)
    return w.lower(t)


def _prepare(w: ProofAttempt, t: Term) -> None:
    goal = w.state.goal
    if t in w.visited:
        return
    w.visited.add(t)
    for part in goal.parts[t]:
        _prepare(w, part)
    if t in goal.optima:
        optima.settle(w, t, partial(visit, w))
    elif t not in goal.rewritten and t.op != "mean" and (t.op in FUNCTIONS or t.op in ("pinv", "prod")):
        _prepare_function(w, t)
    elif t.op == "var":
        w.lower(t)
        w.given.append((">=", w.state.values[t])) if t in goal.defined else None
    prepares.ask(t.op, w, t)
    w.equations.run(0)


def _prepare_function(w: ProofAttempt, t: Term) -> None:
    p = w.lower(w.state.goal.parts[t][-1 if t.op == "prod" else 0])
    depth = 0 if t.op in ("inv", "log") and _may_vanish(w, p) else 1
    if t.op in ("inv", "sqrt", "log") and (
        inverses.invertible(w, p, depth) if t.op == "inv" else signs.show(w, p, t.op == "log", depth)
    ):
        w.evident.add(t)
    w.lower(t)
    if t in w.state.needs and w.state.holds(*w.state.needs[t]) and t not in w.evident:
        w.assume(*w.state.needs[t])
        w.equations.run(0)
    if t.op == "pinv":
        inverses.pseudoinverse(w, p)
    elif (a := w.state.values[t].atom) and a.kind == t.op:
        normalise(w, a)
    _specialise(w)


def _may_vanish(w: ProofAttempt, p: Poly) -> bool:
    """Whether a scalar is 0 when some symbol is of which nothing is given, so that no search could show it is not."""
    free = {z for z in p.leaves if z.kind in ("sym", "random")}.difference(*(q.leaves for _, q in w.given))
    with suppress(RuleError):
        return p.shape == SCALAR and any(not substitute(p, {z: of(z) * 0}) for z in free)
    return False


def normalise(w: ProofAttempt, a: Atom) -> None:
    """Put one function of a polynomial in its normal form."""
    p = a.data[0].T if a.flipped else a.data[0]
    if a.kind == "inv":
        q = inverses.inverse(w, p)
        is_new = q is not None and w.letters.keys().isdisjoint((a, a.T)) and q != w.reduce(of(a))
        if is_new and (z := w.attempt(equations.inverse, p, q)):
            w.equations.eliminate(z, a)
    elif a.kind in ("power", "prod"):
        logarithms.repeated_product(w, a)
    elif a.kind == "rank":
        determinants.rank(w, p, given=not w.first_time("rank", a))
    elif a.kind in _NORMAL_FORMS:
        _NORMAL_FORMS[a.kind](w, p)
    normalises.ask(a.kind, w, a)


def settle(w: ProofAttempt, p: Poly) -> None:
    """Put in normal form the functions that a rule has brought in, from the inside out."""
    for a in atoms_in(p, deep=True):
        if a.kind in FUNCTIONS and w.is_live(a) and w.first_time("settled", a):
            if a.kind == "det" and w.state.holds(">=", a.data[0]):
                order.invariants(w.state, a.data[0])
            normalise(w, a)
            w.equations.run(0)


_NORMAL_FORMS = {"sqrt": roots.root, "log": logarithms.log, "exp": logarithms.exp, "det": determinants.det}


# ---- Hypotheses


def _symbol_side(relation: Relation) -> Term | None:
    """The symbol that an equation gives in terms of others."""
    for side, other in ((relation.left, relation.right), (relation.right, relation.left)):
        symbol = unfolded(side)
        if relation.op == "=" and symbol.op == "sym" and symbol not in set(subterms(other)):
            return symbol
    return None


def take_hypotheses(w: ProofAttempt) -> None:
    state, goal = w.state, w.state.goal
    if w.by_blocks:
        for widths in partitions(goal.terms).values():
            equations.partition(state, [identity(width) for width in widths])
    for t in goal.terms:
        if t.op == "counts":
            for op, p in given.grouping(state, goal.number[t]):
                take(w, op, p)
            w.assume(">", order.positive(state, p + UNIT, [signs.itself(p), signs.itself(UNIT)]))
    eliminated = {_symbol_side(h) for h in goal.hypotheses}

    def urgency(k: int) -> tuple[bool, int]:
        """Substitutions come first, so that what they remove does not get inside an inverse."""
        h = goal.hypotheses[k]
        opaque = any(t.op in ("inv", "div", "sqrt", "power", "pinv", "det", "log") for t in subterms(h.left, h.right))
        plain = unfolded(h.left).op == "sym" and unfolded(h.left) not in eliminated
        return opaque and not _symbol_side(h), 0 if plain else 1 if _symbol_side(h) else 2

    ranks = []
    for k in sorted(range(len(goal.hypotheses)), key=urgency):
        h = goal.hypotheses[k]
        for side in (h.left, h.right):
            if h.op == "=" and side.op == "rank":
                w.visited.add(side)
                ranks.append(visit(w, side.args[0]))
                w.lower(side)
            else:
                _prepare(w, side)
        symbol = _symbol_side(h)
        take(w, *given.hypothesis(state, k), leaf(symbol) if symbol else None)
        for p in ranks[-1:] if h.op == "=" and "rank" in (h.left.op, h.right.op) else ():
            for q in (p, p.T):
                if gram := w.attempt(equations.full_rank, q):
                    w.assume(">", gram)
    w.equations.run(inverses.EAGER_PAIRS)
    for p in ranks:
        determinants.rank(w, p, given=True)
    _take_laws(w)


def _take_laws(w: ProofAttempt) -> None:
    goal = w.state.goal
    for symbol, law in goal.context.laws.items():
        if law in goal.number and symbol in goal.number:
            _prepare(w, law)
            if law.op in ("chi2", "student", "fisher"):
                for op, p in w.attempt(given.parameter, goal.number[law]) or ():
                    w.assume(op, p)
            elif law.op == "bernoulli":
                binary = given.binary(w.state, goal.number[symbol])
                # Summed, it may turn Σyᵢ into Σyᵢ², and moments are known only up to the second.
                w.assume("=", binary) if w.state.almost_surely else take(w, "=", binary)
            elif law.op in ("normal", "moments") and unfolded(law.args[1]).op == "sym":
                take(w, *given.parameter(w.state, goal.number[law])[0])
    law = goal.relation.right
    if law.op in ("chi2", "student", "fisher"):
        _prepare(w, law)
        for op, p in w.attempt(given.parameter, goal.number[law]) or ():
            w.assume(op, p)


def take(w: ProofAttempt, op: str, p: Poly, symbol: Atom | None = None) -> None:
    """Put a given fact to use."""
    indices = sorted(filter(is_generic, p.leaves))
    if op == "=" and 0 < len(indices) <= 2:  # say it of the whole vector or matrix, and of its sum
        for placed in (
            (p, of(indices[0]) * p * (of(indices[1].T) if indices[1:] else UNIT)) if p.shape == SCALAR else ()
        ):
            z = w.attempt(equations.combine, placed, [(UNIT, placed, UNIT)] if placed is p else _placing(p, indices))
            for e in indices:
                z = z and w.attempt(equations.sum_over, "=", z, of(e))
            if z and not any(a.kind in ("diag", "sum") for a in atoms_in(z)):
                take(w, "=", z)
    if op == "=" and symbol is None and (mean := _stated_mean(w, p)):
        w.given.append((op, p))
        w.equations.eliminate(p, mean)
        w.equations.run(0)
        return
    if op == "=" and symbol is None:
        alone = [a for m, word in p.terms if len(m + word) == 1 and (a := (m + word)[0]).kind in ("sym", "rank")]
        symbol = next((a for a in alone if a.shape == p.shape and _is_free(w, a, p)), None)
    if symbol is not None and not indices and _is_free(w, symbol, p):
        w.given.append((op, p))
        w.equations.eliminate(p, symbol)
    else:
        w.assume(op, p)
    if op == ">" and (whole := w.attempt(order.whole, p)) is not None:
        w.assume(">=", whole)
    w.equations.run(0)


def _stated_mean(w: ProofAttempt, p: Poly) -> Atom | None:
    """The mean whose value a given states: of those that stand alone, a conditional one first, then the longest."""
    alone = [a for a in atoms_in(p) if a.kind in ("mean", "mean_given") and a.shape == p.shape and _is_free(w, a, p)]
    return max(alone, key=lambda a: (a.kind == "mean_given", len(repr(a)), a), default=None)


def _placing(p: Poly, indices: list[Atom]) -> list[tuple[Poly, Poly, Poly]]:
    return [(of(indices[0]), p, of(indices[1].T) if indices[1:] else UNIT)]


def _is_free(w: ProofAttempt, a: Atom, p: Poly) -> bool:
    """Whether the equation p = 0 can be solved for the atom. One on the rival of an optimum is solved only for it."""
    [key] = of(a).terms
    rest = Poly({other: c for other, c in p.terms.items() if other != key}, p.shape)
    rival = any(v.kind == "sym" and v.data[0].startswith("#") for v in rest.leaves)
    kept = ("mean_given", "mean") if w.state.goal.context.sequences else ("mean_given",)
    gives_a_mean = a.kind == "sym" and any(b.kind in kept for b in atoms_in(rest))  # which is to be rewritten
    return key in p.terms and not (rival or gives_a_mean) and {a, a.T}.isdisjoint(atoms_in(rest, deep=True))


def _specialise(w: ProofAttempt) -> None:
    """Apply what holds for a generic index to each index of the goal."""
    state = w.state
    facts = [(op, p, e) for op, p in w.given for e in p.leaves if is_generic(e)]
    if not facts:
        return
    units = {a for t in state.goal.terms if t.op == "index" and (a := state.unit(t, t.data[1]).atom)}
    for t in state.goal.terms:
        if t.op == "entry" and t.args[1].op != "index" and (a := state.unit(t.args[1], t.args[0].shape[0]).atom):
            units.add(a)
    for op, p, e in sorted(facts, key=lambda fact: fact[2]):
        for unit in sorted(units | {generic(e.shape[0])}):
            wanted = is_unit(unit) and unit.shape == e.shape and unit not in p.leaves and unit.kind != "member"
            if wanted and w.first_time("instance", op, p, e, unit):
                made = w.attempt(equations.instance, op, p, of(e), of(unit))
                if made is not None and (op, made) not in w.given:
                    w.assume(op, made)
    w.equations.run(0)


def prepare(w: ProofAttempt) -> None:
    """Take in the hypotheses, the user's definitions and both sides of the goal."""
    goal = w.state.goal
    take_hypotheses(w)
    for begin in begins:
        begin(w)
    _specialise(w)
    # Scalar denominators first: the templates for matrix inverses need to know that they are not 0.
    sides = [goal.relation.left, goal.relation.right]
    for t in subterms(*sides):
        plain = t.op in ("div", "inv") and t.args[-1].is_scalar and not t.indices and t in goal.number
        if plain and all(s.op in ("sym", "size", "num", "add", "neg", "mul") for s in subterms(t.args[-1])):
            _prepare(w, goal.parts[goal.parts[t][0]][-1] if t.op == "div" else t)
    # Then inverses: determinants, ranks and pseudoinverses are taken apart by what is known to be invertible.
    late = ("det", "rank", "pinv", "argmin", "argmax", "grad", "hessian")
    for t in subterms(*sides) if any(t.op in late[:3] for t in subterms(*sides)) else ():
        if t.op == "inv" and not t.indices and t in goal.number and all(s.op not in late for s in subterms(t)):
            _prepare(w, t)
    for t in [*(t for t in goal.context.written if t in goal.number), *sides]:
        _prepare(w, t)
    _specialise(w)


def refresh(w: ProofAttempt, p: Poly) -> None:
    """Bring up to date the functions in p, whose arguments may have been rewritten since they were made."""
    for a in atoms_in(p, deep=True):
        if not w.is_live(a):
            continue
        if a.kind in FUNCTIONS - {"symmetric", "power"}:
            r = w.reduce(a.data[0])
            if r != a.data[0] and (z := w.attempt(functions.congruent, a.kind, a.data[0], r)):
                _carry_over(w, a, r)
                if fresh := function(a.kind, r).atom:
                    normalise(w, fresh)
                w.equations.eliminate(z, a)
            elif a in w.letters:
                for q in inverses.templates(w, r):
                    if z := w.attempt(equations.inverse, r, q):
                        w.equations.eliminate(z, a)
                        break
            else:
                normalise(w, a)
    found = [a for a in atoms_in(w.reduce(p)) if a.kind in FUNCTIONS - {"symmetric", "power"}]
    for k, a in enumerate(found):
        for b in found[:k]:
            if a.kind == b.kind and (z := w.attempt(functions.congruent, a.kind, a.data[0], b.data[0])):
                w.equations.add(z)
    w.equations.run(0)


def _carry_over(w: ProofAttempt, a: Atom, r: Poly) -> None:
    old = a.data[0]
    if w.state.is_invertible(old):
        w.attempt(equations.factors_invertible, old, r, UNIT)
    w.inverses.pop(old, None)
    w.roots.pop(old, None)
    w.letters.pop(a, None)
