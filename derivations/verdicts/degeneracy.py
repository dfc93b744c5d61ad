"""Withholding a verdict that is right only about a claim which nobody meant."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

from derivations.instances import Instance, examine
from derivations.instances.matrices import cells
from derivations.latex import Claim, to_text
from derivations.terms import ONE, Context, Relation, Term, build, subterms
from derivations.terms.labels import plain
from derivations.terms.rewrite import outside
from derivations.terms.term import speaks_of_chance
from derivations.verdicts.judgement import Judgement, judge


def as_meant(reading: Claim, judged: Judgement) -> Judgement:
    """The judgement, unless the reading is in doubt, or the claim was shrunk by what it or its givens force."""
    relation = judged.relation
    if judged.verdict == "refuted" and reading.unsure:
        return Judgement(relation, "unread", f"it fails as it was read, but {reading.unsure}")
    if judged.verdict in ("proved", "tested") and reading.strain:
        return Judgement(relation, "unread", f"it holds if {reading.strain}")
    witness = judged.counterexample.instance if judged.counterexample else judged.witness
    if witness is None:
        return judged
    forced = next(_forced_sizes(reading.context, relation, witness), None)
    forced = forced or next(_forced_ones(reading.context, witness), None)
    forced = forced or next(_forced_zeros(reading.context, relation, witness), None)
    return Judgement(relation, "undecided", forced) if forced else judged


def _restricts_sizes(t: Term) -> bool:
    """Whether this may be defined only at some sizes, as the inverse of vvᵀ is."""
    if t.op in ("inv", "power") and not t.is_scalar:
        negative = t.op == "inv" or (t.args[1].op == "num" and t.args[1].data < 0)
        return negative and t.args[0].op != "sym"
    if t.op not in ("div", "inv", "log", "sqrt"):
        return False
    inside = list(subterms(t.args[-1]))
    of_sizes = any(s.op == "neg" for s in inside) and all(s.args or s.op in ("size", "num") for s in inside)
    return (of_sizes and t.op in ("log", "sqrt")) or any(s.op == "det" and s.args[0].op != "sym" for s in inside)


def _forced_sizes(context: Context, relation: Relation, witness: Instance) -> Iterator[str]:
    """Look for an instance without each coincidence of sizes that the witness has and the givens do not demand."""
    assumed = set(subterms(*(name for name in context.names if name not in context.written)))
    risky = [t for t in subterms(*relation[1:], *context.written) if t not in assumed and _restricts_sizes(t)]
    names = {name for t in subterms(*risky) for dim in t.shape for name, _ in dim.parts}
    names |= {name for t in subterms(*risky) if t.op == "size" for name, _ in t.data.parts}
    sizes = {build.size(name): n for name, n in witness.sizes.items() if name in names} | {build.num(1): 1}
    if not risky:
        return
    defined = Relation("=", whole := build.add(*(build.rank(t) for t in risky)), whole)
    for a, b in (pair for pair in combinations(sizes, 2) if sizes[pair[0]] == sizes[pair[1]]):
        apart = replace(context, hypotheses=(*context.hypotheses, Relation("!=", a, b)))
        if any(examine(apart, defined, effort).witness for effort in ("glance", "quick")):
            continue
        if examine(replace(apart, written=()), Relation("=", a, a), "quick").witness:
            equation = f"{plain(str(a.data))} = {plain(str(b.data))}"
            yield f"its sides were found to be defined only if {equation}; if that is meant, make it a given"


def _forced_ones(context: Context, witness: Instance) -> Iterator[str]:
    """Only an equation between sizes may pin one to 1: not nᵢ = n, of n in all, nor a p that is used as a chance."""
    for name in (name for name, value in witness.sizes.items() if value == 1):
        kept = tuple(h for h in context.hypotheses if not (name in _counts(*h[1:]) and _may_pin(h)))
        laws = {z: law for z, law in context.laws.items() if name not in _counts(law)}
        if (len(kept), len(laws)) == (len(context.hypotheses), len(context.laws)):
            continue
        is_one = Relation("=", build.size(name), build.num(1))
        if not can_fail(context, is_one) and can_fail(replace(context, hypotheses=kept, laws=laws), is_one):
            yield f"the givens were met only if the size {plain(name)} is 1; they may mean the letter otherwise"


def _may_pin(h: Relation) -> bool:
    """Not one that compares two sizes, nor one on arrays, whose larger instances may only be hard to find."""
    on_arrays = any(t.op in ("sym", "random") and not t.is_scalar for t in subterms(*h[1:]))
    compares = all(not side.indices and _counts(side) for side in h[1:])
    return not (on_arrays or compares)


def _counts(*terms: Term) -> set[str]:
    """The sizes that these use as numbers, or whose every index they speak of."""
    dims = [t.data for t in subterms(*terms) if t.op == "size"] + [i.data[1] for t in terms for i in t.indices]
    return {name for dim in dims for name, _ in dim.parts}


def can_fail(context: Context, relation: Relation) -> bool:
    return any(examine(context, relation, effort).counterexample for effort in ("glance", "quick"))


def _forced_zeros(context: Context, relation: Relation, witness: Instance) -> Iterator[str]:
    """A given must not be met by making 0 what it brings in, because a law or a name of the model leaves no room."""
    claimed, surely = set(subterms(*relation[1:])), speaks_of_chance(relation)
    suspects: dict[Term, list[Relation]] = {}
    for h in context.hypotheses:
        parts = list(subterms(*h[1:]))
        laws = [context.laws[t] for t in parts if t in context.laws]
        names = [t for t in parts if t.op == "name" and t not in context.written]
        if any(t.op == "random" for t in parts):
            brought = list(subterms(*parts, *laws))
        else:
            beside = outside(lambda t: t.op == "name", *h[1:])
            brought = [t for t in parts if names and (t in beside if t in subterms(*names) else t not in claimed)]
        zeros = [t for t in brought if t.op == "sym" and not any(cells(witness.values.get(t.data, [])))]
        spreads = [build.var(t) for t in h.left.depends if surely and h.op != "perp" and t in context.laws]
        for t in zeros + [t for t in spreads if t.args[0].shape[1] == ONE]:
            suspects.setdefault(t, []).append(h)
    for t, stated in suspects.items():
        without = replace(context, hypotheses=tuple(h for h in context.hypotheses if h not in stated))
        vanishes = Relation("=", build.mean(t) if surely else t, build.zero(*t.shape))
        if can_fail(context, vanishes) or not can_fail(without, vanishes):
            continue
        is_lawless = any(s.op == "random" and s not in context.laws for h in stated for s in subterms(*h[1:]))
        if not is_lawless or judge(context, vanishes, thorough=False).proof:  # a joint law may only be hard to find
            yield f"a given was met only by {to_text(t)} = 0; state the law or the equation that is meant"
