"""The letters that nobody declared. Nothing is refuted through one unless it is known to stand for anything."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from derivations.latex.nodes import Node, head_of
from derivations.latex.parsed import Question
from derivations.latex.shape_conventions import label_of, letter_of
from derivations.latex.trees import letters, tokens_of, walk
from derivations.terms import ONE, Context, Term, subterms

# The letters in which rules are stated; those that may also suggest a kind of thing; and those that a regression takes
_PLAIN = frozenset([*"abcuvwxyzABCXYZ", r"\alpha", r"\beta", r"\gamma", r"\theta"])
_NUMBERS = frozenset([*"pst", r"\lambda", r"\sigma", r"\tau"])
_MATRICES = frozenset([*"DGHKMPQSUVW", r"\Lambda", r"\Omega", r"\Psi", r"\Sigma"])
_OF_A_FIT = frozenset("buMP")
_NEW_POINTS = frozenset(["x_0", "x_f", "x_h", "x_o", "x_*", "x_{new}"])
_KINDS = frozenset(["in", ":=", "<", "<=", ">", ">=", "succ", "succeq", "prec", "preceq"])
_UNMARKED = re.compile(r"(\\vec ?)?(\\[A-Za-z]+|[a-z])(_\d)?|[A-Z]|[ABC]_\d")


class Letter(NamedTuple):
    symbol: Term
    is_given: bool  # it stands in a given
    is_parameter: bool  # it is a variable, a new point, or a parameter of a law

    @property
    def is_plain(self) -> bool:
        return letter_of(self.symbol.data) in _PLAIN


def nodes_of(question: Question) -> Iterator[Node]:
    chains = (part for each in question.own for chain in each.chains for part in (chain, *chain.conditions))
    return (node for chain in chains for side in chain.sides for node in walk(side))


def given_letters(question: Question) -> set[str]:
    return {label for each in question.given for label in each.uses}


def defined_labels(question: Question) -> set[str]:
    return {label for each in question.given for label in each.defined}


def stated_letters(question: Question) -> set[str]:
    return {label for each in question.model for label in each.uses} | given_letters(question)


def letters_in(nodes: Iterable[Node]) -> set[str]:
    return set().union(*map(letters, nodes))


def letters_of(*terms: Term) -> set[str]:
    """The labels of the symbols and the sizes in these terms."""
    parts = list(subterms(*terms))
    sizes = [t.data for t in parts if t.op == "size"] + [size for t in parts for size in t.shape]
    sizes += [t.data[1] for t in parts if t.op == "index"]
    return {t.data for t in parts if t.op in ("sym", "random")} | {name for size in sizes for name in size.names}


def _variables(question: Question) -> set[str]:
    """The letters that a derivative, an integral or the definition of a function varies."""
    nodes = list(nodes_of(question))
    heads = (chain.sides[0] for each in question.given for chain in each.chains if chain.operators == (":=",))
    varied = [arg for node in nodes if node.kind in ("derivative", "integral") for arg in node.args[1:]]
    return letters_in(varied) | letters_in(head for head in heads if head.kind in ("apply", "product"))


def undeclared(inferred: Iterable[Term], question: Question) -> list[Letter]:
    """The symbols of whose kind no given speaks, as a sign, a law or PᵀP = I does, and that no optimum binds."""
    bound = (tokens_of(node) for node in nodes_of(question) if node.kind in ("optimum", "limit"))
    said: set[str | None] = {token.text for tokens in bound for token in tokens}
    parameters = _variables(question)
    given = given_letters(question) | parameters
    for chain in (chain for each in question.given for chain in each.chains):
        kinds, own = {node.kind for side in chain.sides for node in walk(side)}, letters_in(chain.sides)
        if _KINDS.intersection(chain.operators) or "law" in kinds:
            said |= {name(side) for side in chain.sides for name in (head_of, label_of)}
        said |= own if "transpose" in kinds and len(own - {"I"}) == 1 else set()
        parameters |= {x for x in own if kinds & {"law", "call"} or (x[0] == "\\" and x.islower())}
        parameters |= letters_in(filter(label_of, chain.sides * (len(chain.sides) > 1)))
    found = []
    for symbol in (t for t in inferred if t.data not in said and (t.is_scalar or not t.random)):
        label = symbol.data
        is_given = not given.isdisjoint((label, label.removeprefix(r"\vec").strip() + "_"))
        is_any = (is_given and letter_of(label) in parameters) or (bool(question.model) and label in _NEW_POINTS)
        found.append(Letter(symbol, is_given or is_any, is_any and label != "R"))  # a covariance, or a correlation
    return found


def _is_familiar(symbol: Term, is_regression: bool) -> bool:
    letter = letter_of(symbol.data)
    others = _NUMBERS if symbol.is_scalar else _MATRICES if symbol.shape[1] != ONE else frozenset()
    return bool(_UNMARKED.fullmatch(symbol.data)) and letter in (_PLAIN | others) - (
        _OF_A_FIT if is_regression else set()
    )


def unaccounted(
    found: list[Letter], context: Context, asked: Question, is_regression: bool, left: set[str], right: set[str]
) -> list[str]:
    """The letters through which a step may fail only because they have a meaning on its page.

    If no given has a letter, the step must be an identity in it: the letter stands both `left` and `right`.
    Two suggestive matrices may be the factors of a third. A size must be that of some symbol, or an n on both sides.
    """
    free = [letter for letter in found if not letter.is_parameter]
    doubtful = [t.data for t, _, _ in free if not _is_familiar(t, is_regression)]
    doubtful += [t.data for t, is_given, _ in free if not is_given and t.data in left ^ right]
    doubtful += [t.data for t, _, _ in free if t.data in _MATRICES][1:]
    stated = stated_letters(asked) | letters_in(nodes_of(Question((), asked.given, None)))
    sizes = (left | right) & letters_in(nodes_of(asked)) - stated - letters_of(*context.symbols)
    return doubtful + sorted(sizes - (left & right & {"n"}))
