"""What other books mean by the letters of the linear model. A verdict that depends on which is meant is withheld."""

import re
from collections.abc import Iterator

from derivations.latex import Claim
from derivations.latex.nodes import Node
from derivations.latex.parsed import Question
from derivations.latex.reading import read
from derivations.latex.shape_conventions import Use, label_of
from derivations.latex.trees import walk
from derivations.terms import Dim, subterms
from derivations.terms.operators import MOMENTS

_ONE_MORE = re.compile(r"-\s*p\s*-\s*1(?![\d.])|(?<![A-Za-z\\])p\s*\+\s*1(?![\d.])")
_DECLARING = (("in",), ("=",), (">",), (">=",))

# Sets of the linear model's letters
_COMMON = frozenset("psS")  # elsewhere a chance, or any number
_NEUTRAL = frozenset({"n", r"\sigma"})
_SAMPLE = frozenset({"s", "S", "y", "Y", r"\bar y", "x", *_NEUTRAL})  # these need no regression
_SCALARS = frozenset({"y", "Y", r"\hat y", r"\varepsilon", r"\beta", r"\hat\beta"})  # in a book on straight lines


def borrowed_letters(question: Question) -> set[str]:
    """The letters of the linear model that the author writes, without their subscripts."""
    scope = read(None, "linear", ())
    known = {re.split("[_^]", label)[0] for label in (*scope.table, *scope.sizes, "Y")}
    return {label.split("_")[0] for label in question.uses} & known


def given_letters(question: Question) -> set[str]:
    return {label for each in question.given for label in each.uses}


def stated_letters(question: Question) -> set[str]:
    return {label for each in (*question.model, *question.given) for label in each.uses}


def nodes_of(question: Question) -> Iterator[Node]:
    return (node for each in question.own for chain in each.chains for side in chain.sides for node in walk(side))


def is_general(question: Question) -> bool:
    """Whether this may have nothing to do with regression, though it has letters of the linear model."""
    chains = [chain for each in question.own for chain in each.chains]
    declaring = [chain for each in question.given for chain in each.chains if chain.operators in _DECLARING]
    free = {*_COMMON, *(label_of(chain.sides[0]) for chain in chains if chain in declaring)}
    nodes = nodes_of(question)
    varies = any(n.kind == "derivative" or (n.kind == "call" and n.data[0] in ("mean", "var", "cov")) for n in nodes)
    borrowed = borrowed_letters(question) - (_NEUTRAL - free)
    return bool(borrowed) and borrowed <= free | ({"X", "Y"} if varies or "Y" in borrowed else set())


def other_shapes(question: Question) -> str | None:
    """Why a misfit in the linear model, which nobody named, may be no slip."""
    borrowed, uses = borrowed_letters(question), question.uses
    if "x" in borrowed and "x_" in uses and borrowed - {"x", *_NEUTRAL}:
        return "`x_i` is a column there, and elsewhere a row or a scalar"
    vectors = sorted(borrowed - _NEUTRAL - {"p", "S", "s", "x", r"\bar y"})
    if vectors and _SCALARS.issuperset(vectors) and not any(Use.WIDE in use for use in uses.values()):
        return f"`{vectors[0]}` is a vector there, and elsewhere a scalar"
    return None


def is_of_a_sample(question: Question) -> bool:
    """Whether this is about some draws, and needs no regression."""
    has_only_laws = all(chain.operators in (("~",), ("iid",)) for each in question.given for chain in each.chains)
    return has_only_laws and borrowed_letters(question) <= _SAMPLE


def other_meaning(question: Question) -> str | None:
    """Why a failure in a model that nobody named may be no slip."""
    borrowed = borrowed_letters(question)
    if borrowed & {"s", "S"} and borrowed & {"n", r"\bar y"} and is_of_a_sample(question):
        return "`S^2` is SSE/(n - p) there, and elsewhere the variance of a sample"
    if question.subject and _ONE_MORE.search(question.subject.text) and "p" not in given_letters(question):
        return "`p` counts all the columns of X there, and elsewhere the slopes"
    return None


def other_matrix(question: Question) -> str | None:
    """H and S have other meanings even in books on regression."""
    nodes = list(nodes_of(question))
    if "H" in question.uses and any(node.kind == "derivative" and len(node.args) > 2 for node in nodes):
        return "`H` is the hat matrix there, and elsewhere a Hessian"
    is_bare = not question.uses.get("S", Use.SCALAR) & (Use.SCALAR | Use.SQUARED)
    is_bare = is_bare and not any(node.kind == "sqrt" for node in nodes)  # as a standard error has
    if is_bare and borrowed_letters(question) & {"X", "y", r"\hat\beta"} and "S" not in given_letters(question):
        return "`S` is a standard deviation there, and elsewhere a matrix"
    return None


def new_size(question: Question, clash: tuple[Dim, Dim]) -> str | None:
    """The d of I_d may be another book's letter for the size with which it clashes."""
    stated = stated_letters(question)
    names = {name for dim in clash for name in dim.names}
    new = sorted(name for name in names - stated if len(name) == 1)
    return new[0] if new and names & stated else None


def fixed_design(reading: Claim) -> str | None:
    """Who takes a moment of X alone thinks of it as random."""
    for moment in (t for t in subterms(*(side for r in reading.relations for side in r[1:])) if t.op in MOMENTS):
        if {t.data for t in subterms(moment) if t.op in ("sym", "random")} == {"X"}:
            return "X is fixed in the model `linear`; name that model, or `random` or `sampled` for a random X"
    return None


def unused_errors(reading: Claim) -> str | None:
    """A law for u or e that the claim never meets was likely meant for the errors of the model."""
    context = reading.context
    met = set(subterms(*(side for relation in (*reading.relations, *context.hypotheses) for side in relation[1:])))
    has_errors = any(name.data == r"\varepsilon" and name.args[0].random for name in context.names)
    for leaf in context.laws if has_errors and any(t.op == "random" and t.data == "y" for t in met) else ():
        if leaf.data in ("u", "e") and leaf not in met:
            return rf"the law of `{leaf.data}` plays no part; if it is that of the errors, write `\varepsilon`"
    return None
