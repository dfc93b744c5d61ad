"""The other usual readings of a claim that fails. It is refuted only if it fails in each of them too."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from derivations.latex import Claim
from derivations.latex.alternatives import AS_USUAL, Alternative
from derivations.latex.model_choice import choose_model
from derivations.latex.nodes import head_of
from derivations.latex.parsed import Question
from derivations.latex.shape_conventions import Use, is_small, label_of, letter_of
from derivations.latex.statements import Chain
from derivations.latex.trees import key, walk
from derivations.terms import ONE, Dim, Term, build, subterms
from derivations.verdicts.loose_notation import borrowed_letters, is_of_a_sample
from derivations.verdicts.undeclared_letters import (
    Letter,
    given_letters,
    letters_in,
    letters_of,
    nodes_of,
    stated_letters,
)

Givens = tuple[str, ...]


class _Case(NamedTuple):
    """What may go without saying of a letter, which stands for #."""

    given: str
    needless: tuple[str, ...] = ()  # what nobody would leave in an answer if it were so
    is_shared: bool = True  # whether it may be so of two letters at once


_SCALES = (r"\lambda", r"\sigma", r"\tau")
_T = r"#^{\top}"
_PROJECTION = _Case("#^T = #; #^2 = #", (_T,))
_POSITIVE = _Case("# > 0")
_SKEW = _Case("#^T = -#", (_T,), is_shared=False)
_ORTHONORMAL = _Case("#^T # = I", (f"{_T} #", f"# {_T}"))
_CASES = {  # a parameter has only the first of its row
    "scalar": (_POSITIVE, _Case("0 < # < 1"), _Case("# > 1")),
    "column": (_Case(""), _Case("#^T # = 1")),
    "entries": (
        _Case("#_i > 0"),
        _Case(r"\sum_i #_i = 0"),
        _Case(r"#_i > 0; \sum_i #_i = 1"),
        _Case("#_i^2 = #_i"),
        _Case("#_i^2 = 1"),
    ),
    "columns": (_Case(""), _Case(r"#_i^T #_j = \delta_{ij}")),
    "matrix": (_Case(""), _ORTHONORMAL),
    "square": (
        _Case(r"# \succ 0", (_T,)),
        _PROJECTION,
        _ORTHONORMAL,
        _Case(r"# = \operatorname{diag}(\operatorname{diag}(#)); # \succ 0", (_T,), is_shared=False),
        _SKEW,
        _Case("#_{ij} = 0, i > j", (_T,), is_shared=False),
    ),
}
_THROUGH_ORIGIN = r"\hat\beta := \begin{bmatrix} 0 \\ x^T y / (x^T x) \end{bmatrix}"
_NOT_NORMAL = r"\varepsilon \sim (0, \sigma^2 I)"
# What is written, what it means in another book, and the model that goes with that
_OTHER_BOOKS = (
    (r"\\beta", r"\\hat\\beta", ""),
    (r"\\(var)?epsilon", r"\\hat e", ""),
    (r"\be_", r"\\varepsilon_", ""),
    (r"SSE(?=\W*SST\W*$)", "SSG", "intercept"),
)


class Rival(NamedTuple):
    """Another reading of a claim: more givens, another model or text, or a second meaning of its notation."""

    given: Givens = ()
    model: str = ""
    claim: str = ""
    meaning: Alternative | None = None

    @property
    def only_assumes(self) -> bool:
        """Whether it must be readable. One that gives a letter another meaning need not fit at all."""
        return bool(self.given) and not (self.model or self.meaning) and all(":=" not in text for text in self.given)

    def taken(self, reading: Claim) -> frozenset[Alternative]:
        """The second meanings with which to read it."""
        return reading.taken | {self.meaning} if self.meaning else frozenset()

    def around(self, own: Givens) -> Givens:
        """A definition or a law comes before the author's givens, which may use it."""
        first = tuple(text for text in self.given if (":=" in text and text != _THROUGH_ORIGIN) or text == _NOT_NORMAL)
        return first + own + tuple(text for text in self.given if text not in first)

    def __str__(self) -> str:
        if self.meaning:
            return f"if {self.meaning.value}"
        given = ", ".join(f"`{text}`" for text in self.given)
        how = f"as `{self.claim}`" if self.claim else f"given {given}" if given else f"in `{self.model}`"
        return f"{how}; say so if that is meant"


def _cases(letter: Letter, question: Question, answer: str, inverted: set[Term]) -> Iterator[_Case]:
    """A letter that suggests nothing is taken to be special only if that leaves the answer as it is written."""
    label, (rows, columns), uses = letter.symbol.data, letter.symbol.shape, question.uses
    is_indexed = f"{label}_" in uses
    if columns == ONE:
        role = "scalar" if rows == ONE else "entries" if is_indexed else "column"
    else:
        role = "columns" if is_indexed and is_small(label) else "square" if rows == columns else "matrix"
    is_any = uses.keys() >= {*"ABC"} and all(node.kind != "matrix" for node in nodes_of(question))
    if label in "ABC" and (
        role == "scalar" or is_any
    ):  # a rule in all three is about any three, unless they are blocks
        return
    is_anonymous = letter.is_plain and not (label in "ABC" and uses.keys() <= {label, "I"})
    is_transposed = any(node.kind == "transpose" and head_of(node) == label for node in nodes_of(question))
    unfit = [_PROJECTION] * (letter.symbol in inverted) + [_ORTHONORMAL] * (is_anonymous and not is_transposed)
    unfit += [_POSITIVE] * label.isupper()  # it would be taken for a matrix
    unfit += [_SKEW] * (letter.symbol in inverted or not letter.is_plain or answer[:1] not in ("-", "0"))
    for case in _CASES[role][: 1 + (role == "scalar" and label not in _SCALES) if letter.is_parameter else None]:
        is_needless = is_anonymous and any(text.replace("#", label) in answer for text in case.needless)
        if case.given and case not in unfit and not is_needless:
            yield case._replace(given=case.given.replace("#", label))


def _special(cases: list[list[_Case]]) -> Iterator[Givens]:
    """Each letter in each of its cases, and then all the letters at once."""
    yield from (tuple(case.given.split("; ")) for each in cases for case in each)
    shared = [[case for case in each if case.is_shared] for each in cases]
    for k in range(max(map(len, shared), default=0)):
        yield tuple(text for each in shared if each for text in each[k % len(each)].given.split("; "))


def _pairs(reading: Claim, found: Sequence[Letter], named: bool) -> Iterator[Givens]:
    """What may go without saying of two letters: i ≠ j, a < b, uᵀv = 0, μ₁ = μ₂ under a null hypothesis."""
    indices = sorted({i.data[0] for t in reading.sides for i in t.indices if not i.args})
    if len(indices) == 2:
        yield from ((op.join(indices),) for op in ([r" \ne "] if named else [r" \ne ", " < ", " > "]))
    columns = [t for t, _, _ in found if t.shape[1] == ONE and not t.random]
    for a, b in (pair for pair in combinations(columns, 2) if pair[0].shape == pair[1].shape):
        if not a.is_scalar:
            yield (f"{a.data}^T {b.data} = 0",)
        elif any(t.op in ("abs", "sqrt", "max", "min") for t in subterms(*reading.sides)):
            yield from ((f"0 < {x.data} < {y.data}",) for x, y in ((a, b), (b, a)))
        elif not named and letter_of(a.data) == letter_of(b.data):
            yield (f"{a.data} = {b.data}",)


def _variables(found: Sequence[Letter], question: Question) -> Iterator[Givens]:
    """Statistics writes its variables as capitals, so X and Y may be columns, or numbers."""
    given = given_letters(question)
    labels = [t.data for t, _, _ in found if t.data in ("X", "Y") and t.data not in given and ONE not in t.shape]
    size = next((str(t.shape[0]) for t, _, _ in found if t.data in labels), "")
    yield tuple(rf"{label} \in \mathbb{{R}}^{{{size}}}" for label in labels)
    yield tuple(rf"{label} \in \mathbb{{R}}" for label in labels if Use.WIDE not in question.uses[label])


def _laws(reading: Claim) -> Iterator[Givens]:
    """What may go without saying of random symbols with no law: independence, a mean of 0, or values of 0 and 1."""
    lawless = [t for t in reading.inferred if t.random and t not in reading.context.laws]
    apart = tuple(rf"{a.data} \perp {b.data}" for a, b in combinations(lawless, 2))
    nonzero = set(subterms(*(t.args[-1] for t in subterms(*reading.sides) if t.op in ("div", "inv", "log"))))
    centred = tuple(f"E[{t.data}] = 0" for t in lawless if t not in nonzero)
    yield from (apart, centred, apart + centred)
    yield from ((f"{t.data}^2 = {t.data}",) for t in lawless if t.is_scalar and t not in nonzero)


def _sizes(reading: Claim, question: Question, named: bool) -> Iterator[Givens]:
    """The sizes that nobody wrote may be one and the same. Who writes out w₁ and w₂ may mean that there is no w₃."""
    written = stated_letters(question) | letters_in(nodes_of(question))
    symbols = [t for t in reading.context.symbols if t in reading.inferred or t in reading.context.laws]
    symbols = [t for t in symbols if t.shape[1] == ONE or not is_small(t.data)]  # that would be a list of columns
    names = sorted({name for t in symbols for dim in t.shape for name in dim.names})
    unwritten = [name for name in names if name not in written]
    parts = list(subterms(*reading.sides))
    meant = {t.args[0] for t in parts if t.op == "name"}  # as β₁ is, in `simple`
    places = {int(t.args[1].data) for t in parts if t.op == "entry" and t.args[1].op == "num" and t not in meant}
    counts = [Dim(max(places))] if len(places) > 1 else []
    for size in [Dim.of(name) for name in sorted(names, key=unwritten.__contains__)[:1]] + counts:
        shapes = {t: tuple(dim.substitute(dict.fromkeys(unwritten, size)) for dim in t.shape) for t in symbols}
        changed = ((t.data, *shape) for t, shape in shapes.items() if shape != t.shape)
        yield tuple(rf"{a} \in \mathbb{{R}}^{{{m}" + (rf" \times {n}}}" if n != ONE else "}") for a, m, n in changed)
    if counts and not named:
        yield from ((f"{size} = {counts[0]}",) for size in "np" if size not in question.uses)


def _drops_intercept(chain: Chain) -> bool:
    """Whether a given is β₀ = 0, or an equation for y without β₀."""
    first, last = chain.sides[0], chain.sides[-1]
    if label_of(first) == r"\beta_0":
        return chain.operators == ("=",) and last.data == 0
    labels = set(map(label_of, walk(last)))
    return head_of(first) in ("y", "Y") and r"\beta" in labels and r"\beta_0" not in labels


def through_origin(question: Question, model: str, heads: Collection[str] = ("y", "Y", r"\beta")) -> Iterator[Rival]:
    """A line that is given no intercept may be fitted with none."""
    chains = (chain for each in question.given for chain in each.chains if head_of(chain.sides[0]) in heads)
    if model == "simple" and r"\hat\beta_0" not in question.uses and any(map(_drops_intercept, chains)):
        yield Rival((_THROUGH_ORIGIN,))


def _lists_moments(question: Question) -> bool:
    """Whether the givens state the mean and the variance of the errors, and no law: Gauss and Markov's assumptions."""
    chains = [chain for each in question.given for chain in each.chains]
    moments = (chain.sides[0] for chain in chains if chain.sides[0].kind == "call")
    stated = {node.data[0] for node in moments if letters_in([node]) & {"y", "Y", "e", r"\varepsilon"}}
    has_law = any(side.kind == "law" for chain in chains for side in chain.sides)
    return "mean" in stated and bool(stated & {"var", "cov"}) and not has_law


def rivals_to_a_proof(reading: Claim, question: Question, model: str, named: bool) -> Iterator[Rival]:
    """The readings that are as usual as the one that was taken."""
    yield from (Rival(meaning=meaning) for meaning in reading.alternatives if meaning in AS_USUAL)
    letters = {label.split("_")[0] for label in question.uses}
    if "e" in letters and letters & {r"\hat e", r"\hat\varepsilon"}:  # two names may be meant for two things
        yield Rival(meaning=Alternative.ERRORS)
    yield from through_origin(question, model, ("y", "Y"))
    if not named and model in ("linear", "simple", "partitioned") and _lists_moments(question):
        yield Rival((_NOT_NORMAL,))


def rivals(reading: Claim, question: Question, found: Sequence[Letter], model: str, named: bool) -> Iterator[Rival]:
    text, uses = question.subject.text if question.subject else "", question.uses
    parts, chains = list(subterms(*reading.sides)), question.subject.chains if question.subject else ()
    signs = tuple(f"{t.data} > 0" for t, _, _ in found if t.is_scalar and not t.random and t.data.islower())
    yield from (
        Rival(given, meaning=meaning) for meaning in reading.alternatives for given in dict.fromkeys([(), signs])
    )
    if model == "linear" and named and found:  # S_{xx}, say, belongs to another model
        fitting = choose_model(text, [each.text for each in question.given])
        yield from [Rival(model=fitting)] * (fitting not in ("linear", "none"))
    answer = " ".join(key(side) for chain in chains for side in chain.sides[1:]).replace(r"\cdot ", "")
    inverted = set(subterms(*(t for t in parts if t.op == "inv")))
    special = [(), *_special([list(_cases(letter, question, answer, inverted)) for letter in found])]
    givens = [sizes + case for sizes in ((), *_sizes(reading, question, named)) for case in special]
    if model == "none" and any(r.op in ("<", ">") for r in reading.relations) and "n" in letters_of(*parts):
        givens += [("n > 1",)]
    givens += [*_pairs(reading, found, named), *_variables(found, question)]
    if re.search(r"1\s*-\s*y", text) and any(letter.symbol.data == "y" for letter in found):  # one of two classes
        givens += [("y^2 = y",), ("y^2 = 1",)]
    yield from map(Rival, filter(None, dict.fromkeys(givens)))
    yield from through_origin(question, model)
    if "SSR" in uses and "SSR" not in given_letters(question):
        yield Rival(claim=text.replace("SSR", "SSE"))
    if named:
        return
    yield from map(Rival, filter(None, dict.fromkeys(_laws(reading))))
    if borrowed_letters(question):
        yield from _other_books(reading, question, model, answer)


def _other_books(reading: Claim, question: Question, model: str, answer: str) -> Iterator[Rival]:
    """What may go without saying of a model that nobody named, and what its letters mean elsewhere."""
    text, uses, parts = question.subject.text if question.subject else "", question.uses, subterms(*reading.sides)
    if uses.keys() & {"X", r"\hat\beta", r"\hat\beta_"} and model == "linear" and r"X^{\top} X" not in answer:
        yield Rival(("X^T X = n I" if "n" in uses else "X^T X = I",))
    if model == "simple":
        yield Rival((r"\bar x = 0",))
    if model != "none" and not any(label.startswith(r"\beta") for label in uses):  # a null hypothesis
        yield Rival((r"\beta_1 = 0" if model == "simple" else r"\beta = 0",))
    if model not in ("linear", "simple"):
        return
    for written, meant, where in _OTHER_BOOKS:
        if re.search(written, text) and not re.search(r"hat\W*" + written, text):
            yield Rival((), where, re.sub(written, meant, text))
    counts_two = any(t is build.num(2) for s in parts if s.op in ("add", "neg") for t in s.args)
    if counts_two and not borrowed_letters(question) & {"p", "X"}:  # as in n - 2
        yield Rival(model="simple")
    if is_of_a_sample(question) and not question.given:
        yield Rival((r"y_i \overset{iid}{\sim} N(\mu, \sigma^2)",), "none")
