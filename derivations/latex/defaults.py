"""What is assumed only for want of a word on it, and gives way once the givens have spoken.

Symbols with a law each are independent by default, and so are two samples. A given that ties them must not be met by
forcing its own parameters, so it ends that independence, in whichever order the givens come.
"""

import re
from collections.abc import Collection, Iterator
from itertools import permutations

from derivations.latex.errors import Cause, ReadError
from derivations.latex.revisions import LOCATED, join, leaves_of
from derivations.latex.scope import Scope
from derivations.latex.shape_conventions import letter_of
from derivations.terms import ONE, Relation, Term, build, mentions, subterms
from derivations.terms.conditioning import conditions_of
from derivations.terms.gaussian_networks import descends
from derivations.terms.operators import LINEAR, MOMENTS

Tie = frozenset[Term]


def _in_moment(moment: Term) -> Iterator[Tie]:
    """The mean of a sum says nothing of how its terms vary together."""
    if moment.op != "mean":
        yield frozenset(t for t in leaves_of(moment) if t.random)
        return
    for t in subterms(*moment.args):
        is_scaled = (t.op == "mul" and sum(a.random for a in t.args) < 2) or (t.op == "div" and not t.args[1].random)
        if not (t.op in LINEAR or is_scaled):
            yield t.depends


def _is_bare(name: Term) -> bool:
    """Whether this names a moment of the symbols themselves, as ρ := Corr(X, Y) does, and not of a sum of them."""
    return not any(t.op == "add" and sum(arg.random for arg in t.args) > 1 for t in subterms(name))


def _ties(scope: Scope) -> Iterator[Tie]:
    """The sets of random symbols of whose joint law the givens speak."""
    stated = [h for h in scope.hypotheses if h not in scope.defaults]
    for op, left, right in stated:
        if op != "perp" or left.depends & right.depends:
            yield left.depends | right.depends
    named = [name for name in scope.written if _is_bare(name)]
    for t in subterms(*(side for h in stated for side in h[1:]), *named):
        yield from _in_moment(t) if t.op in MOMENTS else ()


def _conflict(a: Term, b: Term, advice: str) -> ReadError:
    return ReadError(f"`{a.data}` and `{b.data}` were made independent; {advice}", cause=Cause.CONFLICT)


def _release(scope: Scope, leaf: Term, other: Term) -> None:
    """Keep what can be said of a law without its independence."""
    law = dict(scope.laws)[leaf]
    is_binary = law.op == "bernoulli" and leaf.is_scalar
    varying = (h.left for h in scope.hypotheses if h.op == "=" and conditions_of(h.left) and h.right.random)
    if leaf.data in scope.modelled and any(mentions(moment, leaf) for moment in varying):
        raise _conflict(leaf, other, "write a new equation for `y`, or its conditional law")
    if law.random or not (is_binary or law.op in LOCATED):
        raise _conflict(leaf, other, "state the law of one through the other")
    spread = (build.power(leaf, build.num(2)), leaf) if is_binary else (build.var(leaf), law.args[1])
    scope.laws = tuple(pair for pair in scope.laws if pair[0] is not leaf)
    scope.hypotheses += (Relation("=", build.mean(leaf), law.args[0]), Relation("=", *spread))
    if law.op == "normal" or sum(t.random for t in scope.symbols) > 2:
        scope.unsure = f"of the law of `{leaf.data}`, only the mean and the covariance were used"


def _end_independence(scope: Scope, tie: list[Term]) -> None:
    for a, b in permutations(tie, 2):
        laws = dict(scope.laws)
        if a in laws and not (descends(laws, a, b) or descends(laws, b, a)):
            _release(scope, a, b)
    drawn = [t for t in tie if any(t in sample for sample in scope.samples)]
    for a, b in ((a, b) for a in drawn for b in tie if b not in drawn or a.shape[0] != b.shape[0]):
        raise _conflict(a, b, r"list all in one `(x_i, u_i) \text{ are iid}`")
    if drawn:
        scope.draw_together(drawn)


def _check_parts(scope: Scope) -> None:
    """An x̄ with a law of its own would be independent of its xᵢ, and a β₁ of its β."""
    labelled = [d.term for d in scope.table.values() if d.term.op in ("sym", "random", "name")]
    for part, whole in ((a, b) for a in scope.symbols if a.op == "random" for b in labelled):
        is_mean = part.data.startswith(r"\bar") and whole.random and not whole.data.startswith(r"\bar")
        is_entry = not whole.is_scalar and re.fullmatch(re.escape(whole.data) + r"_[1-9]", part.data)
        if (is_mean and letter_of(part.data) == letter_of(whole.data)) or (is_entry and whole.shape[1] == ONE):
            raise _conflict(part, whole, "give the law of the whole first")


def _check_response(scope: Scope) -> None:
    """The law of the model's response must not outlive other moments, other errors, or a Y in its errors."""
    if not {"y", r"\varepsilon"} <= scope.modelled:
        return
    y, error = (scope.table[label].term for label in ("y", r"\varepsilon"))
    design = scope.table["X"].term if "X" in scope.modelled else y
    stated = subterms(*(side for h in scope.hypotheses if h not in scope.defaults for side in h[1:]))
    is_conditional = design is not y and design.random and y in dict(scope.laws)
    if is_conditional and any(t.op in MOMENTS and mentions(t, y) for t in stated):
        message = "this model gives the whole law of `y` given X; for moments of your own, use the model `random`"
        raise ReadError(message, cause=Cause.CONFLICT)
    for key in (r"\varepsilon_{#}", r"\varepsilon_1", "Y"):
        new = scope.table[key].term if key in scope.table and key not in scope.modelled else y
        if new.op == "name" and new is not y and (mentions(new, error) if key == "Y" else new.depends - y.depends):
            scope.stale[y] = key.split("_")[0]


def settle(scope: Scope) -> None:
    """Draw the consequences of all the givens together."""
    join(scope)
    _check_parts(scope)
    _check_response(scope)
    for tie in [tie for tie in _ties(scope) if len(tie) > 1]:
        _end_independence(scope, sorted(tie, key=lambda t: t.data))


def outdated_name(model: Scope, scope: Scope, written: Collection[str]) -> Term | None:
    """A name in the claim that the model built on a part of a law which a given has replaced, as β̂_GLS is on V.

    An author who writes that V, and has another letter in the new law, tells the two apart.
    """
    now, error = dict(scope.laws), model.table.get(r"\varepsilon")
    old, new = (each.table["y"].term if "y" in each.table else None for each in (model, scope))
    if old and new and old.op == "name" and old.depends != new.depends:  # a new equation has other random terms
        now, written = {}, ()
    changed = (arg for leaf, law in model.laws for arg in law.args if leaf not in now or arg not in now[leaf].args)
    lost = leaves_of(*changed) - leaves_of(error.term) if error else set()
    sides = [side for relation in scope.relations for side in relation[1:]]
    lost = {t for t in lost if t.data not in written or t in leaves_of(*now.values())}
    names = (t for t in subterms(*sides) if t.op == "name" and t not in scope.written) if lost else ()
    released = (t for t in subterms(*sides) if t in scope.released)  # a variance of 4 may be the value of σ²
    return next((t for t in names if t.data in model.table and lost & leaves_of(t)), None) or next(released, None)
