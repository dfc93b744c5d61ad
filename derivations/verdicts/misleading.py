"""Readings under which not even a proof would be one of what was meant."""

from collections.abc import Iterator
from itertools import combinations, pairwise

from derivations.latex import Claim
from derivations.latex.nodes import head_of
from derivations.latex.parsed import Question
from derivations.latex.shape_conventions import label_of, letter_of
from derivations.terms import Context, Term, subterms
from derivations.terms.operators import MOMENTS
from derivations.verdicts.undeclared_letters import nodes_of, stated_letters


def _outside_moments(*terms: Term) -> set[Term]:
    waiting, seen = list(terms), set()
    while waiting:
        if (part := waiting.pop()) not in seen:
            seen.add(part)
            waiting += () if part.op in MOMENTS else part.args
    return seen


def _may_be_random(symbol: Term, question: Question) -> bool:
    """As an estimate b, a statistic t and a random effect αᵢ are. An answer in terms of one shows it to be fixed."""
    letter = letter_of(symbol.data)
    summands = (arg for node in nodes_of(question) if node.kind == "add" for arg in node.args if arg.kind == "sub")
    is_effect = letter in ("a", "b", r"\alpha", r"\gamma") and letter in map(head_of, summands)
    return is_effect or letter == "t" or (letter == "b" and not symbol.is_scalar)


def _tied_though_independent(context: Context, parts: set[Term]) -> Iterator[tuple[Term, Term]]:
    """Symbols with a law each are independent, which one that is the mean of the other, or tied to it, is not."""
    own = [t for t, law in context.laws.items() if not law.random]
    for h in (h for h in context.hypotheses if h.op in ("=", "<", "<=", ">", ">=")):
        yield from combinations((t for t in subterms(h.left, h.right) if t in own), 2)
    labelled = [t for t in parts if t.op in ("random", "name") and t.random]
    for mean in (t for t in labelled if t.op == "random" and t.data.startswith(r"\bar")):
        draws = (t for t in labelled if letter_of(t.data) == letter_of(mean.data) and not t.data.startswith(r"\bar"))
        yield from ((mean, t) for t in sorted(draws, key=lambda t: t.data))


def misleading(question: Question, reading: Claim, named: bool) -> Iterator[str]:
    """Why this text gets no verdict."""
    context, stated = reading.context, stated_letters(question)
    parts = set(subterms(*reading.sides))
    for before, this in (pair for node in nodes_of(question) if node.kind == "product" for pair in pairwise(node.args)):
        label = label_of(before)  # as factors, Δ and d pass through the product in Δ(xy)
        if label in {r"\Delta", "d"} - stated and this.kind == "group" and this.args[0].kind in ("product", "power"):
            yield rf"`{label}` was taken for a factor; if it is one, declare it with \in"
    for moment in (t for t in parts if t.op in MOMENTS and question.model and not named):
        letters = {t.data for t in subterms(moment) if t.op in ("sym", "random")}
        if letters in ({"X"}, {"x"}) and not moment.args[0].random:
            yield "the regressors were taken as fixed; name the model, which is `random` or `sampled` if they are not"
        elif len(letters) < 2 and not (question.given or any(t.random for t in parts)):
            yield "nothing here was taken as random; give a law, or name the model"
    for a, b in _tied_though_independent(context, parts):
        yield f"the laws of `{a.data}` and `{b.data}` make them independent; state the law of one through the other"
    averaged = set(subterms(*(t for t in parts if t.op in MOMENTS)))
    averaged |= set(subterms(*(context.laws[t] for t in averaged if t in context.laws)))
    outside = _outside_moments(*reading.sides)
    in_capitals = any(t.random and t.is_scalar and letter_of(t.data).isupper() for t in context.symbols)
    for t in (t for t in reading.inferred if t.op == "sym" and t in averaged):
        is_variable = in_capitals and t.is_scalar and t in parts and letter_of(t.data) in set("DMNRSTUV")
        if is_variable or (t not in outside and _may_be_random(t, question)):
            yield rf"`{letter_of(t.data)}` was taken as fixed; give it a law, or declare it fixed with \in"
    met = parts.union(subterms(*(side for h in context.hypotheses for side in h[1:])))
    has_errors = any(name.data == r"\varepsilon" and name.args[0].random for name in context.names)
    for leaf in context.laws if has_errors and any(t.op == "random" and t.data == "y" for t in met) else ():
        if leaf.data in ("u", "e") and leaf not in met:
            yield rf"the law of `{leaf.data}` plays no part; if it is that of the errors, write `\varepsilon`"
