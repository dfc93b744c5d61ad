"""What may be meant by a letter that nobody declared. Nothing is refuted through one that is not in the tables."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from derivations.latex.nodes import Node, head_of
from derivations.latex.parsed import Question
from derivations.latex.shape_conventions import is_small, label_of, letter_of
from derivations.latex.trees import letters, tokens_of, walk
from derivations.terms import ONE, Context, Term, subterms

Givens = tuple[str, ...]

_SMALL, _DEFINITE, _ORTHONORMAL = "0 < # < 1", r"# \succ 0", "#^T # = I"
_CENTRED = r"\sum_i #_i = 0"
_PROJECTION, _DIAGONAL = "#^T = #; #^2 = #", r"# = \operatorname{diag}(\operatorname{diag}(#))"

# Roles, letters, and the things that may go without saying of such a letter, which stands for #.
# The first row with the letter and one of its roles counts.
_IN_A_REGRESSION: tuple[tuple[str, str, Givens], ...] = (
    ("column", "b", (r"# := \hat\beta", r"# := \beta")),
    ("scalar", "b_0", (r"# := \hat\beta_0", r"# := \beta_0")),
    ("scalar", "b_1", (r"# := \hat\beta_1", r"# := \beta_1")),
    ("column entries", "r u", (r"# := \hat e", r"# := \varepsilon")),
    ("square", "P P_X", ("# := H",)),
    ("square", "M M_X", ("# := I - H",)),
    ("matrix", "R", ()),
    ("scalar", "k K", ("# := p", "# := p - 1")),
    ("scalar", "N", ("# := n",)),
)
_ANYWHERE: tuple[tuple[str, str, Givens], ...] = (
    ("scalar", r"a b c s u v w x y z X Y Z \beta \gamma", (_SMALL, "# > 1")),
    ("scalar", "A B C", ()),
    ("scalar", r"\lambda \sigma \tau", ("# > 0",)),
    ("scalar", r"p t \alpha \theta", (_SMALL,)),
    ("entries", r"p t w \alpha \pi", (r"#_i > 0; \sum_i #_i = 1",)),
    ("entries", "a b c u v", ("#_i > 0", _CENTRED)),
    ("entries", "x y z", ("#_i > 0", _CENTRED, "#_i^2 = #_i", "#_i^2 = 1")),
    ("columns", "q u v", (r"#_i^T #_j = \delta_{ij}",)),
    ("column", r"a b c u v w x y z A B C X Y Z \alpha \beta \gamma \theta", ("#^T # = 1",)),
    ("square", "H M P", (_PROJECTION, _ORTHONORMAL)),
    ("square", r"D W \Lambda", (f"{_DIAGONAL}; {_DEFINITE}",)),
    ("transposed", "Q U V W", (_ORTHONORMAL,)),
    ("transposed-alone", "A B C", (_PROJECTION, _ORTHONORMAL)),
    ("transposed", "A B C X Y Z", ()),
    ("inverted", "A B C Q S", (_DEFINITE,)),
    ("generic", "A B C", ()),
    ("square", "A B C Q S", (_DEFINITE, _PROJECTION)),
    ("square", r"G K V X Y Z \Omega \Psi \Sigma", (_DEFINITE,)),
    ("matrix", "Q U W", (_ORTHONORMAL,)),
    ("matrix", r"a b c u v w x y z A B C X Y Z \alpha \beta \gamma", ()),
)
# The operations that suit any matrix. Roots, logarithms, ranks, eigenvalues and gradients suggest a special one.
_ALGEBRA = {
    "sym",
    "num",
    "size",
    "eye",
    "zero",
    "add",
    "neg",
    "mul",
    "div",
    "power",
    "transpose",
    "inv",
    "trace",
    "det",
}
_ALGEBRA |= {"kron", "vec", "entry", "index", "sum"}
_NEW_POINTS = frozenset(["x_0", "x_f", "x_h", "x_o", "x_*", "x_{new}"])
_KINDS = frozenset(["in", ":=", "<", "<=", ">", ">=", "succ", "succeq", "prec", "preceq"])
_UNMARKED = re.compile(r"(\\vec ?)?(\\[A-Za-z]+|[a-z])(_\d)?|[A-Z]|[ABC]_\d")


class Letter(NamedTuple):
    """An undeclared symbol, with what may go without saying of it; that is None if there is no telling."""

    symbol: Term
    usual: Givens | None
    is_given: bool


def nodes_of(question: Question) -> Iterator[Node]:
    chains = (part for each in question.own for chain in each.chains for part in (chain, *chain.conditions))
    return (node for chain in chains for side in chain.sides for node in walk(side))


def given_letters(question: Question) -> set[str]:
    return {label for each in question.given for label in each.uses}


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


def _is_generic(parts: list[Term], question: Question) -> bool:
    """Whether a claim is plain algebra in several of A, B and C. Nobody leaves a property of them all unsaid."""
    matrices = [t for t in parts if t.op == "sym" and t.shape[1] != ONE and letter_of(t.data) in ("A", "B", "C")]
    relations = {op for chain in (question.subject.chains if question.subject else ()) for op in chain.operators}
    return len(matrices) > 1 and relations == {"="} and all(t.op in _ALGEBRA for t in parts)


def _roles(symbol: Term, question: Question, inverted: set[Term], is_generic: bool) -> Iterator[str]:
    """Who writes Aᵀ does not take A for symmetric, unless the claim is about A alone; nor is A⁻¹ of a projection."""
    (rows, columns), label = symbol.shape, symbol.data
    is_indexed = f"{label}_" in question.uses
    if columns == ONE:
        yield "scalar" if rows == ONE else "entries" if is_indexed else "column"
        return
    yield from ["matrix", *["columns"] * (is_indexed and is_small(label))]
    yield from ["square", *["inverted"] * (symbol in inverted), *["generic"] * is_generic] * (rows == columns)
    if any(node.kind == "transpose" and head_of(node) == label for node in nodes_of(question)):
        yield from ["transposed", *["transposed-alone"] * (rows == columns and question.uses.keys() <= {label, "I"})]


def _usual(label: str, roles: set[str], is_regression: bool) -> Givens | None:
    rows = [(label, *row) for row in _IN_A_REGRESSION if is_regression]
    rows += [(letter_of(label), *row) for row in _ANYWHERE if _UNMARKED.fullmatch(label)]
    found = (usual for key, role, each, usual in rows if key in each.split() and roles & set(role.split()))
    return next((tuple(text.replace("#", label) for text in usual) for usual in found), None)


def _has_mean_on_both_sides(label: str, question: Question) -> bool:
    """Who keeps x̄ throughout does not take it for 0."""
    sides = [side for chain in (question.subject.chains if question.subject else ()) for side in chain.sides]
    return all(any(head_of(node) == rf"\bar {label}" for node in walk(side)) for side in sides)


def _variables(question: Question) -> set[str]:
    """The letters that a derivative, an integral or the definition of a function varies."""
    nodes = list(nodes_of(question))
    heads = (chain.sides[0] for each in question.given for chain in each.chains if chain.operators == (":=",))
    varied = [arg for node in nodes if node.kind in ("derivative", "integral") for arg in node.args[1:]]
    return letters_in(varied) | letters_in(head for head in heads if head.kind in ("apply", "product"))


def undeclared(inferred: Iterable[Term], question: Question, sides: Iterable[Term] = ()) -> list[Letter]:
    """The symbols of whose kind no given speaks, as a sign, a law or PᵀP = I does, and that no optimum binds.

    A variable stands for anything, and so does a parameter: a letter in a law or a moment, or a small Greek one.
    """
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
    found, parts = [], list(subterms(*sides))
    inverted, is_generic = set(subterms(*(t for t in parts if t.op in ("inv", "det")))), _is_generic(parts, question)
    for symbol in (t for t in inferred if t.data not in said and (t.is_scalar or not t.random)):
        label = symbol.data
        is_given = not given.isdisjoint((label, label.removeprefix(r"\vec").strip() + "_"))
        is_any = (is_given and letter_of(label) in parameters) or (bool(question.model) and label in _NEW_POINTS)
        is_any = is_any and label != "R"  # a covariance, or a correlation
        usual = _usual(label, set(_roles(symbol, question, inverted, is_generic)), bool(question.model) and not is_any)
        if usual and _has_mean_on_both_sides(label, question):
            usual = tuple(text for text in usual if text != _CENTRED.replace("#", label))
        found.append(Letter(symbol, usual or () if is_any else usual, is_given or is_any))
    return found


def unaccounted(found: list[Letter], context: Context, asked: Question, left: set[str], right: set[str]) -> list[str]:
    """The letters through which a step may fail only because they have a meaning on its page.

    If no given has a letter, the step must be an identity in it: the letter stands both `left` and `right`.
    A size must be that of some symbol, or an n on both sides.
    """
    stated = stated_letters(asked) | letters_in(nodes_of(Question((), asked.given, None)))
    sizes = (left | right) & letters_in(nodes_of(asked)) - stated - letters_of(*context.symbols)
    doubtful = [t.data for t, usual, is_given in found if usual is None or (not is_given and t.data in left ^ right)]
    return doubtful + sorted(sizes - (left & right & {"n"}))
