"""Signs that a text says less than its author meant. A failure of such a claim refutes nothing."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import pairwise

from derivations.latex.names import INDICES
from derivations.latex.nodes import Node, head_of
from derivations.latex.parsed import Question
from derivations.latex.shape_conventions import Use, is_small, label_of, usage
from derivations.latex.trees import walk
from derivations.verdicts.other_conventions import given_letters, nodes_of, stated_letters

_LIKELIHOOD = re.compile(r"\s*p\([xyXY]\s*(\||;|\\mid)\s*\\[^)]*\)\s*\\propto")
_FACTORS = frozenset([*"DLPQRUV", r"\Gamma", r"\Lambda", r"\Sigma"])  # of the SVD, QR, Cholesky and the spectrum


def _quantified(question: Question) -> Iterator[str]:
    """A given is read at one value of each symbol, which is enough for a proof."""
    conditions = (condition for each in question.given for chain in each.chains for condition in chain.conditions)
    subscripts = {token.text for node in nodes_of(question) if node.kind == "sub" for token in node.data}
    for condition in conditions:
        for label in filter(None, map(label_of, condition.sides[:1])):
            if label not in subscripts | INDICES or Use.WIDE in question.uses.get(label, Use.NONE):
                yield f"a given was taken at one `{label}`, not at all of them"


def _operators(question: Question) -> Iterator[str]:
    """Letters that were read as factors: the Δ of Δy, the d of dx, the lag L, and the T of XTX."""
    stated = stated_letters(question)
    has_lags = any(Use.SHIFTED in use for use in question.uses.values())
    operators = {r"\Delta", "d", *"BL" * has_lags} - stated
    for factors in (node.args for node in nodes_of(question) if node.kind == "product"):
        for before, this, _ in zip((None, *factors), factors, factors[1:], strict=False):
            parts = this.args[0].args if this.kind == "group" and this.args[0].kind == "add" else ()  # as in (1 - L)
            last = parts[-1].args[0] if parts and parts[-1].kind == "neg" else this
            label = label_of(last.args[0] if last.kind == "over" else last)
            is_transpose = label == "T" and label not in stated and before is not None and before.end == this.start
            if is_transpose or (label in operators and not (parts and label == "d")):
                yield rf"`{label}` was taken for a factor; if it is one, declare it with \in"


def _numerals(question: Question) -> Iterator[str]:
    """The imaginary unit, and the e of 3e-2."""
    subscripts = {token.text for node in nodes_of(question) if node.kind == "sub" for token in node.data}
    limits = {token.text for node in nodes_of(question) if node.kind == "big" for token in node.data[1]}
    stated = given_letters(question)
    if "i" in question.uses.keys() - subscripts - limits - stated:
        yield "`i` was taken for a real number"
    if any(re.search(r"\d[eE][-+]?\d", each.text) for each in question.own):
        yield r"`e` after a number was taken for a factor; write \cdot 10^{...}"


def _lost_scripts(question: Question) -> Iterator[str]:
    """Text that is pasted from a page loses its raised characters, and 2½ is no product."""
    for node in nodes_of(question):
        for first, second in pairwise(node.args if node.kind in ("add", "product") else ()):
            last = first.args[-1] if first.kind == "product" else first
            is_gram = last.kind == "group" and any(part.kind == "transpose" for part in walk(last))
            minus_one = second.kind == "neg" and second.args[0].data == 1 and second.args[0].start == last.end + 1
            if is_gram and minus_one:
                yield "`-1` was subtracted; for an inverse, write `^-1`"
            is_stray = second.kind == "number" and (first.end == second.start or first.kind in ("symbol", "number"))
            if node.kind == "product" and is_stray:
                yield r"a number after a factor was taken for one; write ^ for a power, _ for a subscript, or \cdot"
            numeral = second.kind == "frac" and all(part.kind == "number" for part in second.args)
            if node.kind == "product" and first.kind == "number" and numeral:
                yield r"a number beside a fraction was taken for a product; write + or \cdot between them"


def _decimal_commas(question: Question) -> Iterator[str]:
    for each in question.own:
        for side in (side for chain in each.chains for side in chain.sides):
            if side.kind == "number" and re.match(r",\d", each.text[side.end :]):
                yield "a comma was taken to part two numbers; write a decimal with a point"


def _free_indices(*sides: Node) -> set[str]:
    return {label for label, use in usage([(sides, ())]).items() if Use.FREE in use}


def _short_sums(question: Question) -> Iterator[str]:
    """In Σᵢ yᵢ − βxᵢ, the last i is left without a sum."""
    for chain in question.subject.chains if question.subject else ():
        for k, side in enumerate(chain.sides):
            elsewhere = _free_indices(*chain.sides[:k], *chain.sides[k + 1 :])
            for terms in (node.args for node in walk(side) if node.kind == "add"):
                last = terms[0].args[-1] if terms[0].kind == "product" else terms[0]
                bound = {token.text for token in last.data[1][:1]} if last.kind == "big" else set()
                for index in bound & _free_indices(side) & _free_indices(*terms[1:]) - elsewhere:
                    yield f"the sum over {index} ends at the next + or -; put brackets round its terms"


def _factorisations(question: Question) -> Iterator[str]:
    """X = UDVᵀ goes without saying that U and V are orthonormal, and D diagonal."""
    chains = [chain for each in question.given for chain in each.chains if chain.operators != ("in",)]
    letters = [{head_of(node) for side in chain.sides for node in walk(side)} for chain in chains]
    stated = Counter(letter for each in letters for letter in each)
    stated.update(label for each in question.model for label in each.uses)
    for chain in chains:
        whole, product = chain.sides[0], chain.sides[-1]
        factors = [head_of(factor) or "" for factor in product.args]
        if chain.operators == ("=",) and label_of(whole) and product.kind == "product" and _FACTORS.issuperset(factors):
            for letter in (letter for letter in factors if stated[letter] == 1):
                yield f"no given says what kind of factor `{letter}` is"


def _recursions(question: Question) -> Iterator[str]:
    """An autoregression goes without saying that it is stationary."""
    for chain in (chain for each in question.given for chain in each.chains if chain.operators == ("=",)):
        head = head_of(chain.sides[0]) if chain.sides[0].kind == "sub" else None
        earlier = usage([(chain.sides[1:], ())]).get(f"{head}_", Use.NONE)
        if Use.SHIFTED in earlier and not any(re.fullmatch(rf"{re.escape(head or '')}_[01]", a) for a in question.uses):
            yield f"nothing says how `{head}` starts; define its first term, and the others from it, with :="


def _first_order_conditions(question: Question) -> Iterator[str]:
    for chain in question.subject.chains if question.subject and not question.given else ():
        first, last = chain.sides[0], chain.sides[-1]
        is_at_a_point = any((head_of(node) or "").startswith(r"\hat") for node in walk(first))
        if first.kind == "derivative" and last.data == 0 and set(chain.operators) == {"="} and not is_at_a_point:
            yield "a derivative that is set to 0 may be an equation to solve; state it at the solution"


def _tuples(question: Question) -> Iterator[str]:
    for each in question.own:
        for chain in each.chains:
            rows = [side for side in chain.sides if side.kind == "matrix" and each.text[side.start] == "("]
            if len(rows) == 1 and chain.operators == ("=",):
                yield "a list in brackets was taken for a row; for a column, transpose it"
            if any(side.kind == "law" and each.text[: side.end].endswith(r"\}") for side in chain.sides):
                yield "the set in a law was taken for its parameters"


def _typical_entries(question: Question) -> Iterator[str]:
    """H = (hᵢⱼ) names the entries."""
    for chain in question.subject.chains if question.subject else ():
        for first, second in pairwise(chain.sides):
            if second.kind == "group" and _free_indices(second) and not _free_indices(first):
                yield "an entry in brackets was taken for that entry; for the whole column, write (a_i)_{i=1}^n"


def _likelihoods(question: Question) -> Iterator[str]:
    if question.subject and _LIKELIHOOD.match(question.subject.text):
        yield "the sides were compared as functions of the data, and not of the parameters"


def _fonts(question: Question) -> Iterator[str]:
    """A script I is the information, a bold j a column of ones, and a bar over J no mean."""
    stated = given_letters(question)
    taken = {"I", *(label for each in question.model for label in each.uses)} - stated
    for label, is_bold, font in ((*node.data[:2], node.font) for node in nodes_of(question) if node.kind == "symbol"):
        if (font == "cal" and label in taken) or (is_bold and label in ("i", "j")):
            yield f"`{label}` was taken for the plain letter; define it, with another one"
        if re.fullmatch(r"\\bar [A-CH-MP]", label) and stated.isdisjoint((label, label[-1], label[-1] + "_")):
            yield f"`{label}` was taken for a mean; define it"


def _primes(question: Question) -> Iterator[str]:
    """Who transposes with a T has another use for the prime; and x - x′ is a difference of two points."""
    nodes = list(nodes_of(question))
    primed = {label_of(n.args[0]) for n in nodes if n.kind == "transpose" and n.data == "'"} - {None}
    has_both = any(n.kind == "transpose" and n.data != "'" for n in nodes)
    for label in sorted(filter(is_small, filter(None, primed))):
        if has_both or any(
            re.search(rf"{re.escape(label)}\s*-\s*{re.escape(label)}'\s*[)|\\]", t.text) for t in question.own
        ):
            yield f"`{label}'` was taken for a transpose; give another point a letter of its own"


_SIGNS: tuple[Callable[[Question], Iterator[str]], ...] = (
    _quantified,
    _operators,
    _numerals,
    _lost_scripts,
    _decimal_commas,
    _short_sums,
    _factorisations,
    _recursions,
    _tuples,
    _primes,
    _fonts,
    _typical_entries,
    _likelihoods,
    _first_order_conditions,
)


def left_unsaid(question: Question) -> str | None:
    return next((why for sign in _SIGNS for why in sign(question)), None)


def difference_of_a_product(question: Question) -> str | None:
    """The one such sign that can make a false claim hold: as factors, Δ and d pass through the product in Δ(xy)."""
    stated = stated_letters(question)
    for before, this in (pair for node in nodes_of(question) if node.kind == "product" for pair in pairwise(node.args)):
        label = label_of(before)
        if label in {r"\Delta", "d"} - stated and this.kind == "group" and this.args[0].kind in ("product", "power"):
            return rf"`{label}` was taken for a factor; if it is one, declare it with \in"
    return None
