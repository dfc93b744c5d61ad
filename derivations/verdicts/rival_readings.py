"""The other usual readings of a claim that fails. It is refuted only if it fails in each of them too."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from derivations.latex import Claim
from derivations.latex.alternatives import Alternative
from derivations.latex.model_choice import choose_model
from derivations.latex.nodes import head_of
from derivations.latex.parsed import Question
from derivations.latex.shape_conventions import is_small, label_of, letter_of
from derivations.latex.statements import Chain
from derivations.latex.trees import walk
from derivations.terms import ONE, Dim, build, subterms
from derivations.verdicts.loose_notation import borrowed_letters, is_of_a_sample
from derivations.verdicts.undeclared_letters import Givens, Letter, letters_in, nodes_of, stated_letters

_THROUGH_ORIGIN = r"\hat\beta := \begin{bmatrix} 0 \\ x^T y / (x^T x) \end{bmatrix}"
# What is written, what it means in another book, and the model that goes with that
_OTHER_BOOKS = (
    (r"\\beta", r"\\hat\\beta", ""),
    (r"\\(var)?epsilon", r"\\hat e", ""),
    ("SSR", "SSE", ""),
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
        return bool(self.given) and not self.model and all(":=" not in text for text in self.given)

    def around(self, own: Givens) -> Givens:
        """A definition comes before the author's givens, which may use it."""
        first = tuple(text for text in self.given if ":=" in text and text != _THROUGH_ORIGIN)
        return first + own + tuple(text for text in self.given if text not in first)

    def __str__(self) -> str:
        if self.meaning:
            return f"if {self.meaning.value}"
        given = ", ".join(f"`{text}`" for text in self.given)
        how = f"as `{self.claim}`" if self.claim else f"given {given}" if given else f"in `{self.model}`"
        return f"{how}; say so if that is meant"


def _customs(found: Sequence[Letter]) -> Iterator[Givens]:
    """Each letter as it first may be meant, then each as it next may be, and so on."""
    usual = [letter.usual for letter in found if letter.usual]
    for k in range(max(map(len, usual), default=0)):
        yield tuple(text for each in usual for text in each[k % len(each)].split("; "))


def _pairs(reading: Claim, found: Sequence[Letter], named: bool) -> Iterator[Givens]:
    """What may go without saying of two letters: i ≠ j, a < b, uᵀv = 0, μ₁ = μ₂ under a null hypothesis, X ⊥ Y."""
    ops = {r.op for r in reading.relations}
    indices = sorted({i.data[0] for t in reading.sides for i in t.indices if not i.args})
    if len(indices) == 2:
        yield from ((op.join(indices),) for op in ([r" \ne "] if named else [r" \ne ", " < ", " > "]))
    lawless = [t.data for t in reading.inferred if t.random and t not in reading.context.laws and not named]
    yield from ((rf"{a} \perp {b}",) for a, b in combinations(lawless, 2))
    columns = [t for t, _, _ in found if t.shape[1] == ONE and not t.random]
    for a, b in (pair for pair in combinations(columns, 2) if pair[0].shape == pair[1].shape):
        if not a.is_scalar:
            yield (f"{a.data}^T {b.data} = 0",)
        elif ops & {"<", "<=", ">", ">="}:
            yield from ((f"0 < {x.data} < {y.data}",) for x, y in ((a, b), (b, a)))
        elif "~" in ops and letter_of(a.data) == letter_of(b.data):
            yield (f"{a.data} = {b.data}",)


def _sizes(reading: Claim, question: Question, named: bool) -> Iterator[Givens]:
    """The sizes that nobody wrote may be one and the same. Who writes out w₁ and w₂ may mean that there is no w₃."""
    written = stated_letters(question) | letters_in(nodes_of(question))
    symbols = [t for t in reading.context.symbols if t in reading.inferred or t in reading.context.laws]
    symbols = [t for t in symbols if t.shape[1] == ONE or not is_small(t.data)]  # that would be a list of columns
    names = sorted({name for t in symbols for dim in t.shape for name in dim.names})
    unwritten = [name for name in names if name not in written]
    parts = subterms(*reading.sides)
    places = {int(t.args[1].data) for t in parts if t.op == "entry" and t.args[1].op == "num"}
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
    return head_of(first) in ("y", "Y") and r"\beta_0" not in map(label_of, walk(last))


def rivals(reading: Claim, question: Question, found: Sequence[Letter], model: str, named: bool) -> Iterator[Rival]:
    text, uses = question.subject.text if question.subject else "", question.uses
    parts = list(subterms(*reading.sides))
    yield from (Rival(meaning=meaning) for meaning in reading.alternatives)
    if model == "linear" and named and found:  # S_{xx}, say, belongs to another model
        fitting = choose_model(text, [each.text for each in question.given])
        yield from [Rival(model=fitting)] * (fitting not in ("linear", "none"))
    givens = [sizes + custom for sizes in ((), *_sizes(reading, question, named)) for custom in ((), *_customs(found))]
    givens += _pairs(reading, found, named)
    if re.search(r"1\s*-\s*y", text) and any(letter.symbol.data == "y" for letter in found):  # one of two classes
        givens += [("y^2 = y",), ("y^2 = 1",)]
    if model == "simple" and r"\hat\beta_0" not in uses:
        givens += [(_THROUGH_ORIGIN,) for each in question.given for chain in each.chains if _drops_intercept(chain)]
    yield from map(Rival, filter(None, dict.fromkeys(givens)))
    if named:
        return
    if any(r.op == "~" for r in reading.relations):  # a null hypothesis
        yield from (Rival((f"{t.data} = 0",)) for t in reading.context.symbols if t.data in (r"\beta", r"\mu"))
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
