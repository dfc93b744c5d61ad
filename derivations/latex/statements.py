"""The grammar above expressions: chains of relations, with their conditions and the words around them."""

import re
from functools import lru_cache, partial
from typing import NamedTuple

from derivations.latex import spellings as sp
from derivations.latex.brackets import STRAY
from derivations.latex.errors import Cause, ReadError, fault
from derivations.latex.lexer import is_command, tokenize
from derivations.latex.nodes import Grammar, Node
from derivations.latex.rows import Clause, clauses, is_aside
from derivations.latex.syntax import Parser, dimensions
from derivations.latex.tokens import Gap, Token, Tokens, is_digit, outermost, relates, spell, split
from derivations.latex.trees import key, walk

__all__ = ["Chain", "chains", "declared_words", "dimensions", "parse"]

_DECLARING = re.compile(r":=|\\in(?![A-Za-z])|∈|\\coloneqq| <- | in [Rℝ]")
_HEAD = re.compile(r"(?:^|,)\s*(?:\\(?:text|mathrm|mathit|operatorname)\s*\{)?(\\?[A-Za-z]+)")
_FOR = re.compile(r"for( all| every| each| any)?|\\forall")
_HARMLESS = re.compile(r"and$|\(? ?(by|using|from|see|cf|definition)\b")
_QUALIFIERS = {"independently": "independently", "independent": "independently", "iid": "iid", "is smooth": "is smooth"}
_PREDICATES = frozenset(sp.PREDICATES.values())


class Chain(NamedTuple):
    """Sides, with an operator between each two. A predicate, such as "is random", has only one side."""

    sides: tuple[Node, ...]
    operators: tuple[str, ...]
    conditions: tuple["Chain", ...] = ()  # from "for t ≥ 1" or ", i = 1, ..., n"
    qualifiers: tuple[str, ...] = ()  # "independently", "is smooth"
    marks: Tokens = ()  # the token of each operator
    link: str = ""  # the arrow before it: implies, iff or because
    words: str = ""  # the prose or the label before it, such as "where" or "H_0:"
    remarks: str = ""  # the prose among its rows and after it

    @property
    def ranges(self) -> tuple[tuple[str, Node], ...]:
        """Each index that runs from 1, and its limit."""
        runs = (each.sides for each in self.conditions if each.sides[-1].kind == "range")
        return tuple((i.data[0], run.args[1]) for i, run in runs if i.kind == "symbol" and run.args[0].data == 1)

    @property
    def continues(self) -> bool:
        """Whether it starts with a relation, and so goes on from an earlier formula."""
        return self.sides[0].kind == "empty"


@lru_cache(maxsize=2048)
def parse(text: str, grammar: Grammar = Grammar()) -> list[Chain]:  # noqa: B008
    """The statements of a claim or a given, in LaTeX or in plain text."""
    try:
        return chains(tokenize(text, grammar.words), grammar)
    except ReadError as error:
        error.text = text
        raise


def declared_words(text: str) -> frozenset[str]:
    """The names that a given declares or defines, of those that would else be a product or an unknown command."""
    declaring = _DECLARING.search(text)
    heads = _HEAD.findall(text[: declaring.start()]) if declaring else ()
    return frozenset(word for word in heads if (not is_command(word) if word[0] == "\\" else word[1:] or word in "Ed"))


def chains(tokens: Tokens, grammar: Grammar) -> list[Chain]:
    """Parse all the statements of a formula. In ``a, b > 0``, the a shares the rest of the statement after it."""
    if not tokens and not grammar.page:
        raise fault("something is missing here", 0, 1, Cause.MALFORMED)
    reader = _Statements(grammar)
    *listed, last = _with_lists(clauses(tokens, grammar.page))
    for clause in listed:
        reader.marks(clause.marks, clause.tokens[0])
        reader.remarks = " ".join(map(reader.harmless, clause.remarks))
        reader.clause(tuple(clause.tokens))
    reader.marks(last.marks, None)
    return reader.finished(tokens)


def _has_dots(tokens: list[Token] | Tokens) -> bool:
    return any(tokens[k].text == r"\dots" for k in outermost(tokens))


def _with_lists(found: list[Clause]) -> list[Clause]:
    """Put the values of ``i = 1, 2, ..., n`` back into their clause."""
    out: list[Clause] = []
    k = 0
    while k < len(found):
        clause, end = found[k], k + 1
        while end < len(found) and _is_item(found[end]):
            end += 1
            if end > k + 2 and spell(found[end - 2].tokens) == r"\dots":
                break
        is_shared = end < len(found) and [mark.text for mark in found[end].marks] == [","] and found[end].tokens
        is_closed = any(_has_dots(item.tokens) for item in found[k:end]) and spell(found[end - 1].tokens) != r"\dots"
        if relates(clause.tokens) and (is_closed or not is_shared):
            clause.tokens += [token for item in found[k + 1 : end] for token in (*item.marks, *item.tokens)]
            out.append(clause)
        else:
            out += found[k:end]
        k = end
    return out


def _is_item(clause: Clause) -> bool:
    is_listed = [mark.text for mark in clause.marks] == [","] and bool(clause.tokens)
    return (
        is_listed and clause.tokens[0].gap < Gap.COLUMN and not relates(clause.tokens) and not is_aside(clause.tokens)
    )


class _Statements:
    def __init__(self, grammar: Grammar) -> None:
        self.grammar = grammar
        self.found: list[Chain] = []
        self.waiting: list[Chain] = []  # bare expressions, which may be the names of a list
        self.conditions: list[Chain] = []
        self.colon: Token | None = None  # before the next clause
        self.starts_row = False
        self.settled = 0  # how many of the chains have had their conditions
        self.link, self.words, self.remarks, self.is_condition = "", "", "", False

    def marks(self, marks: list[Token], following: Token | None) -> None:
        self.colon = next((mark for mark in marks if mark.text == ":"), None)
        if following and not self.colon and [mark.text for mark in marks] != [","]:
            self.flush()
        if self.is_condition and following and (not self.found or following.gap >= Gap.ROW):
            self.flush()
            self.is_condition = False
        self.starts_row = following is not None and any(token.gap >= Gap.ROW for token in (*marks, following))
        for k, mark in enumerate(marks):
            said = mark.note if mark.font else mark.text
            phrase = said.replace(".", "").strip("() ").lower()
            ends_row = following is None or any(later.gap >= Gap.ROW for later in (*marks[k + 1 :], following))
            if mark.text in sp.ARROWS:
                self.link, self.is_condition = mark.text[1:], False
            elif _FOR.fullmatch(phrase):
                self.is_condition = True
            elif phrase in _QUALIFIERS and self.found:
                self.qualify(_QUALIFIERS[phrase])
            elif not mark.font:
                continue
            elif not self.grammar.page:
                self.harmless(mark)
            elif ends_row and (earlier := self.waiting or self.found) and mark.gap < Gap.ROW:
                earlier[-1] = earlier[-1]._replace(remarks=f"{earlier[-1].remarks} {said}".strip())
                self.words = said * bool(following and said.islower() and " " not in said)
            else:
                self.words, self.is_condition = f"{self.words} {said}".strip(), self.is_condition and said == "and"

    def harmless(self, words: Token) -> str:
        """In a claim, any words but a reason may change what is meant."""
        if not (self.grammar.page or _HARMLESS.match(words.note)):
            raise fault(f"the words `{words.note}` are not read", words.start, words.end)
        return words.note

    def qualify(self, qualifier: str) -> None:
        last = self.found[-1]
        if qualifier != "is smooth" and last.operators == ("~",):
            last = last._replace(operators=("iid",))
        self.found[-1] = last._replace(qualifiers=(*last.qualifiers, *[qualifier] * (qualifier != "iid")))

    def flush(self) -> None:
        """The expressions that were waiting are no names of a list. After "for all", they only name indices."""
        (self.conditions if self.is_condition else self.found).extend(self.waiting)
        if self.waiting:
            self.link = self.words = ""
        self.waiting = []

    def clause(self, tokens: Tokens) -> None:
        if is_aside(tokens):
            for chain in chains(tokens[1:-1], self.grammar):
                self.add(chain)
            return None
        is_map = any(tokens[k].text == "to" for k in outermost(tokens))
        if self.colon and self.waiting and is_map:
            name, chain = self.waiting.pop(), self.chain(tokens, ":")
            marks = (self.colon, *chain.marks)
            return self.add(Chain((*name.sides, *chain.sides), (":", *chain.operators), marks=marks))
        if self.colon and not (self.grammar.page or self.conditions):
            raise fault("`:` is not read here", self.colon.start, self.colon.end, Cause.MALFORMED)
        if self.colon and self.waiting:
            self.words = f"{self.words} {key(self.waiting[-1].sides[0])}:".strip()
            self.waiting = []
        return self.add(self.run(tokens) or self.chain(tokens))

    def add(self, chain: Chain) -> None:
        chain = chain._replace(link=self.link, words=self.words, remarks=self.remarks)
        if not chain.operators:
            self.waiting.append(chain)
            return
        shared = [chain._replace(sides=(*name.sides, *chain.sides[1:])) for name in self.waiting]
        self.waiting, self.link, self.words = [], "", ""
        if self.is_condition or chain.sides[-1].kind == "range" or self.restricts(chain):
            self.conditions += [*shared, chain]
            return
        if self.found and (self.conditions or (self.grammar.page and self.starts_row)):
            self.settle()
        self.found += [*shared, chain._replace(qualifiers=chain.qualifiers + _independence(chain))]

    def restricts(self, chain: Chain) -> bool:
        """Whether a chain only bounds an index of the one before it, as i ≠ j does."""
        if not self.found or chain.link or (chain.operators == ("=",) and not self.grammar.page):
            return False
        indices = set("ijklst" if self.grammar.page else "ij")
        parts = [node for side in chain.sides for node in walk(side)]
        named = {node.data[0] for node in parts if node.kind == "symbol"} & indices
        if not named or any(node.kind not in ("symbol", "number", "add", "neg", "collection") for node in parts):
            return False
        earlier = (node for side in self.found[-1].sides for node in walk(side) if node.kind == "sub")
        return any(token.text in named for node in earlier for token in node.data)

    def settle(self) -> None:
        """The conditions are on the chains since the last that had any."""
        stated = tuple(self.conditions)
        self.found[self.settled :] = [c._replace(conditions=c.conditions + stated) for c in self.found[self.settled :]]
        self.conditions, self.settled = [], len(self.found)

    def finished(self, tokens: Tokens) -> list[Chain]:
        self.is_condition |= bool(self.found) and all(_is_index(name.sides[0]) for name in self.waiting)
        self.flush()
        if not self.found:
            self.found, self.conditions = self.conditions, []
        self.settle()
        bare = [chain.sides[0] for chain in self.found if not chain.operators]
        if not self.grammar.page and (not self.found or (bare and len(self.found) > 1)):
            place = bare[0] if bare else tokens[0]
            raise fault("this is not a relation", place.start, place.end, Cause.MALFORMED)
        return self.found

    # ---- One clause

    def run(self, tokens: Tokens) -> Chain | None:
        """Read ``t = 2, ..., n`` and its variants."""
        if len(tokens) < 5 or tokens[1].text not in ("=", "in") or not re.fullmatch(r"[a-z]|\\ell", tokens[0].text):
            return None
        values = tokens[3:-1] if tokens[2].text == r"\{" and outermost(tokens[2:]) == [0] else tokens[2:]
        marked = [t._replace(text=",") if t.text in (r"\dots", ":") else t for t in values]
        items = [item for item in split(marked, ",") if item]
        is_dotted = _has_dots(values) or len(split(values, ":")) == 2
        if not is_dotted or len(items) < 2 or values[-1].text == r"\dots" or relates(values):
            return None
        firsts = [spell(item) for item in items[:-1]]
        counts_up = all(map(is_digit, firsts)) and all(int(b) == int(firsts[0]) + k for k, b in enumerate(firsts[:9]))
        is_sum = items[0][-1].text in sp.JOINS or "_" in firsts[0] or len(firsts[0]) > 9
        if is_sum or (len(firsts) > 1 and not counts_up):
            return None
        parser = Parser((), self.grammar)
        run = Node("range", (parser.inner(items[0]), parser.inner(items[-1])), values[0].start, values[-1].end)
        return Chain((parser.inner(tokens[:1]), run), ("in",), marks=tokens[1:2])

    def chain(self, tokens: Tokens, lead: str = "") -> Chain:
        places = [k for k in outermost(tokens) if tokens[k].text in sp.STATEMENTS or tokens[k].text == r"\mid"]
        texts = [*(tokens[k].text for k in places), ""]
        cuts, is_conditioned = [], False
        last_law = max((j for j, text in enumerate(texts) if text in ("~", "iid")), default=-1)
        for j, k in enumerate(places):
            if texts[j] == r"\mid":
                is_conditioned = j < last_law and tokens[k + 1].text != "_"
            elif not (is_conditioned and texts[j] == "="):  # as in y | x = 1 ~ N(0, 1)
                cuts.append(k)
                is_conditioned = False
        marks = tuple(tokens[k] for k in cuts)
        sides: list[Node] = []
        for a, b, mark in zip([-1, *cuts], [*cuts, len(tokens)], [None, *marks], strict=True):
            operator, piece = mark.text if mark else lead, tokens[a + 1 : b]
            if operator == "=" and sides[-1].kind == "law":
                operator = "= law"
            if piece or operator not in _PREDICATES:
                sides.append(self.side(piece, operator, mark.end if mark else tokens[0].start))
            if piece and operator in _PREDICATES and not self.grammar.page:
                raise Parser(piece, self.grammar).error()
        return Chain(tuple(sides), tuple(mark.text for mark in marks), marks=marks)

    def side(self, tokens: Tokens, operator: str, place: int) -> Node:
        parser = Parser((), self.grammar, place=place)
        if not self.grammar.page:
            return parser.within(tokens, partial(Parser.side, operator=operator), lambda opaque: opaque)
        if not tokens:
            return Node("empty", (), place, place)
        start, end = tokens[0].start, tokens[-1].end
        whole = tuple(token for token in tokens if not token.text.startswith(STRAY))
        if len(whole) == len(tokens) - 1 and whole:
            return Node("unclear", (self.side(whole, operator, place),), start, end, "a bracket has no partner")

        def listed(opaque: Node) -> Node:
            items, count = parser.contents(tokens)
            return Node("collection", items, start, end, ("", count)) if len(items) == count > 1 else opaque

        return parser.within(tokens, partial(Parser.side, operator=operator), listed)


def _is_index(node: Node) -> bool:
    return node.kind == "symbol" and node.data[0] in ("i", "j", "k", "l", "t")


def _independence(chain: Chain) -> tuple[str, ...]:
    return ("independently",) * any(mark.text == "iid" and "iid" not in mark.note for mark in chain.marks)
