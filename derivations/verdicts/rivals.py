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
from derivations.latex.shape_conventions import label_of
from derivations.latex.statements import Chain
from derivations.latex.trees import walk
from derivations.terms import ONE, Dim, build, subterms
from derivations.terms.operators import MOMENTS
from derivations.verdicts.letters import Givens, Letter, letters_in, nodes_of, stated_letters
from derivations.verdicts.loose_notation import borrowed_letters, is_of_a_sample

_THROUGH_ORIGIN = r"\hat\beta := \begin{bmatrix} 0 \\ x^T y / (x^T x) \end{bmatrix}"
_HATLESS = {r"\\beta": r"\\hat\\beta", r"\\(var)?epsilon": r"\\hat e", r"\\sigma\^2": "(SSE/n)"}


class Rival(NamedTuple):
    """Another reading of a claim: more givens, another model or text, or a second meaning of its notation."""

    given: Givens = ()
    model: str = ""
    claim: str = ""
    meaning: Alternative | None = None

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
    """Each letter with its first usual meaning, and then each with its last."""
    for k in (0, -1):
        yield tuple(text for letter in found if letter.usual for text in letter.usual[k].split("; "))


def _sizes(reading: Claim, question: Question, named: bool) -> Iterator[Givens]:
    """The sizes that nobody wrote may be one and the same. Who writes out w₁ and w₂ may mean that there is no w₃."""
    written = stated_letters(question) | letters_in(nodes_of(question))
    symbols = [t for t in reading.context.symbols if t in reading.inferred or t in reading.context.laws]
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
    givens = [(), *_sizes(reading, question, named)]
    givens = [sizes + custom for sizes in givens for custom in ((), *_customs(found))]
    if len(indices := sorted({i.data[0] for side in reading.sides for i in side.indices})) == 2:
        givens += [(r" \ne ".join(indices),)]
    loose = {t.data: t for t, _, _ in found if not t.random}
    if "y" in loose and re.search(r"1\s*-\s*y", text):  # a label of two classes
        givens += [("y^2 = y",), ("y^2 = 1",)]
    columns = [t for t in loose.values() if t.shape[1] == ONE != t.shape[0] and t.data + "_" not in uses]
    givens += [tuple(f"{a.data}^T {b.data} = 0" for a, b in combinations(columns, 2) if a.shape == b.shape)]
    if model == "simple" and r"\hat\beta_0" not in uses:
        givens += [(_THROUGH_ORIGIN,) for each in question.given for chain in each.chains if _drops_intercept(chain)]
    yield from map(Rival, filter(None, dict.fromkeys(givens)))
    if not named and model != "none" and any(r.op == "~" for r in reading.relations):
        yield Rival((r"\beta = 0",))  # a null hypothesis
    if named or model not in ("linear", "simple"):
        return
    if all(r.op == "=" for r in reading.relations) and not any(t.op in MOMENTS for t in parts):
        hatless = (bare for bare in _HATLESS if re.search(bare, text) and not re.search(r"hat\W*" + bare, text))
        yield from (Rival(claim=re.sub(bare, _HATLESS[bare], text)) for bare in hatless)
    if "SSR" in uses and not question.given:
        yield Rival(("SSR := SSE",))
    counts_two = any(t is build.num(2) for s in parts if s.op in ("add", "neg") for t in s.args)
    if counts_two and not borrowed_letters(question) & {"p", "X"}:  # as in n - 2
        yield Rival(model="simple")
    if is_of_a_sample(question) and not question.given:
        yield Rival((r"y_i \overset{iid}{\sim} N(\mu, \sigma^2)",), "none")
