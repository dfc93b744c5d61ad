"""Signs that a text does not say what its author meant, where there is no other reading to try."""

import re
from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise, takewhile

from derivations.instances import examine
from derivations.latex.names import INDICES
from derivations.latex.nodes import Node, head_of
from derivations.latex.parsed import Question
from derivations.latex.reading import read
from derivations.latex.shape_conventions import Use, is_small, label_of, usage
from derivations.latex.statements import Chain
from derivations.latex.trees import tokens_of, walk
from derivations.terms import Context, Relation, build
from derivations.verdicts.second_spellings import LOOSE, found_in
from derivations.verdicts.undeclared_letters import defined_labels, given_letters, letters_in, nodes_of, stated_letters

_ONE_MORE = re.compile(r"-\s*p\s*-\s*1(?![\d.])|(?<![A-Za-z\\])p\s*\+\s*1(?![\d.])")
_SLOPE_FIRST = re.compile(r"[^'^]*(beta|β)[\s*]*X[^'^]*")
_ORDERED = re.compile(r"(?<!\\)\bvec\b|\\(lambda|sigma)_\{?\d\}? ?\(")
_AGREED_LAWS = frozenset(["normal", "moments", "chi2", "student", "fisher", "bernoulli", "binomial", "poisson"])
_AGREED_LAWS |= {"beta", "exponential", "uniform"}
_DECLARING = (("in",), ("=",), (">",), (">=",))

# Sets of the linear model's letters
_COMMON = frozenset("psS")  # elsewhere a chance, or any number
_NEUTRAL = frozenset({"n", r"\sigma"})
_SAMPLE = frozenset({"s", "S", "y", "Y", r"\bar y", "x", *_NEUTRAL})  # these need no regression


def borrowed_letters(question: Question) -> set[str]:
    """The letters of the linear model that the author writes, without their subscripts."""
    scope = read(None, "linear", ())
    known = {re.split("[_^]", label)[0] for label in (*scope.table, *scope.sizes, "Y")}
    known -= {"R"} if Use.SQUARED not in question.uses.get("R", Use.NONE) else set()
    return {label.split("_")[0] for label in question.uses} & known


def is_of_a_sample(question: Question) -> bool:
    """Whether this is about some draws, and needs no regression."""
    has_only_laws = all(chain.operators in (("~",), ("iid",)) for each in question.given for chain in each.chains)
    return has_only_laws and borrowed_letters(question) <= _SAMPLE


def is_self_contained(question: Question) -> bool:
    """Whether the author declares letters with ∈ and borrows none from a model, which is as good as naming `none`."""
    declares = any("in" in chain.operators for each in question.given for chain in each.chains)
    return declares and borrowed_letters(question) <= {
        "n",
        "p",
        *letters_in(nodes_of(Question((), question.given, None))),
    }


def is_general(question: Question) -> bool:
    """Whether this may have nothing to do with regression, though it has letters of the linear model."""
    declaring = [chain for each in question.given for chain in each.chains if chain.operators in _DECLARING]
    free = {*_COMMON, *(label_of(chain.sides[0]) for chain in declaring), *given_letters(question) & {"H"}}
    nodes = nodes_of(question)
    varies = any(n.kind == "derivative" or (n.kind == "call" and n.data[0] in ("mean", "var", "cov")) for n in nodes)
    borrowed = borrowed_letters(question) - (_NEUTRAL - free)
    defined = defined_labels(question)
    if any(label.isupper() for label in question.uses.keys() - defined - {"H", "I", "M"}):  # as in HPHᵀ
        free |= {"H", "x"} if "H" in borrowed else set()
    return bool(borrowed) and borrowed <= free | ({"X", "Y"} if varies or "Y" in borrowed else set())


def of_any_response(question: Question) -> tuple[str, ...]:
    """For a claim on moments in which only its y suggests regression, the givens that make y any random symbol."""
    borrowed = borrowed_letters(question)
    has_moments = any(n.kind == "call" and n.data[0] in ("mean", "var", "cov", "corr") for n in nodes_of(question))
    is_plain = has_moments and borrowed & {"y", "Y"} and borrowed <= {*"xXyYn"} - given_letters(question)
    return tuple(rf"{label} \text{{ is random}}" for label in sorted(borrowed - {"n"})) if is_plain else ()


def _free_indices(*sides: Node) -> set[str]:
    return {label for label, use in usage([(sides, ())]).items() if Use.FREE in use}


def _in_factors(before: Node, this: Node) -> Iterator[str]:
    """Text that is pasted from a page loses its raised characters, and 2½ is no product."""
    if this.kind == "number" and (before.end == this.start or before.kind in ("symbol", "number")):
        yield r"a number after a factor was taken for one; write ^ for a power, _ for a subscript, or \cdot"
    if before.kind == "number" and this.kind == "frac" and all(part.kind == "number" for part in this.args):
        yield r"a number beside a fraction was taken for a product; write + or \cdot between them"


def _in_given(chain: Chain, question: Question, subscripts: set[str]) -> Iterator[str]:
    for label in filter(None, (label_of(condition.sides[0]) for condition in chain.conditions)):
        if label not in subscripts | INDICES or Use.WIDE in question.uses.get(label, Use.NONE):
            yield f"a given was taken at one `{label}`, not at all of them"
    head = head_of(chain.sides[0]) if chain.sides[0].kind == "sub" and chain.operators == ("=",) else None
    recurs = Use.SHIFTED in usage([(chain.sides[1:], ())]).get(f"{head}_", Use.NONE)
    earlier = takewhile(lambda each: chain not in each.chains, question.given)
    if recurs and not any(each.uses.keys() & {f"{head}_0", f"{head}_1"} for each in earlier):
        yield f"nothing says how `{head}` starts; define its first term, and the others from it, with :="


def _in_claim(chain: Chain, question: Question) -> Iterator[str]:
    first, last = chain.sides[0], chain.sides[-1]
    is_at_a_point = question.given or any((head_of(node) or "").startswith(r"\hat") for node in walk(first))
    if first.kind == "derivative" and last.data == 0 and set(chain.operators) == {"="} and not is_at_a_point:
        yield "a derivative that is set to 0 may be an equation to solve; state it at the solution"
    for k, side in enumerate(chain.sides):
        stray = _free_indices(side) - _free_indices(*chain.sides[:k], *chain.sides[k + 1 :])
        if stray and side.kind == "group":  # H = (hᵢⱼ) names the entries
            yield "an entry in brackets was taken for that entry; for the whole column, write (a_i)_{i=1}^n"
        for node in walk(side):  # in Σᵢ yᵢ − βxᵢ, the last i is left without a sum
            for index in stray & {token.text for token in node.data[1][:1]} if node.kind == "big" else ():
                yield f"the sum over {index} ends at the next + or -; put brackets round its terms"


def _in_symbols(question: Question, nodes: list[Node]) -> Iterator[str]:
    """A script I is the information, a bold j a column of ones, and H and S have other meanings even in regression."""
    uses, given = question.uses, given_letters(question)
    taken = {"I", *stated_letters(question)} - given
    for label, is_bold, font in ((*node.data[:2], node.font) for node in nodes if node.kind == "symbol"):
        if (font == "cal" and label in taken) or (is_bold and label in ("i", "j")):
            yield f"`{label}` was taken for the plain letter; define it, with another one"
    marks = [(node.data == "'", label_of(node.args[0])) for node in nodes if node.kind == "transpose"]
    if not all(is_prime for is_prime, _ in marks) and any(is_prime and x and is_small(x) for is_prime, x in marks):
        yield "a prime was taken for a transpose; give another point a letter of its own"
    if "H" in taken & uses.keys() and any(node.kind == "derivative" and len(node.args) > 2 for node in nodes):
        yield "`H` was taken for the hat matrix, and not for a Hessian; define it"
    is_bare = not uses.get("S", Use.SCALAR) & (Use.SCALAR | Use.SQUARED) and all(n.kind != "sqrt" for n in nodes)
    if is_bare and question.model and "S" not in given and uses.keys() & {"X", "y", r"\hat\beta"}:
        yield "`S` was taken for a standard deviation, and not for a matrix; define it"


def loose(question: Question) -> Iterator[str]:
    """Why a failure of this text refutes nothing."""
    yield from found_in(question, LOOSE)
    nodes = list(nodes_of(question))
    subscripts = {token.text for node in nodes for token in tokens_of(node)}
    for each in question.own:
        for chain in each.chains:
            yield from (
                _in_claim(chain, question) if each is question.subject else _in_given(chain, question, subscripts)
            )
            rows = [side for side in chain.sides if side.kind == "matrix" and each.text[side.start] == "("]
            if len(rows) == 1 and chain.operators == ("=",):
                yield "a list in brackets was taken for a row; for a column, transpose it"
    for unit in sorted({"i", "j"} & question.uses.keys() - subscripts - given_letters(question)):
        yield f"`{unit}` was taken for a real number"
    yield from (why for n in nodes if n.kind == "product" for pair in pairwise(n.args) for why in _in_factors(*pair))
    yield from _in_symbols(question, nodes)


def by_convention(question: Question, model: str) -> Iterator[str]:
    """What books define in more ways than can be tried. Who names a model accepts its conventions."""
    if model not in ("none", "linear", "simple"):
        yield "the model was only guessed; name it"
    laws = {node.data[0].removeprefix("noncentral ") for node in nodes_of(question) if node.kind == "law"}
    if laws - _AGREED_LAWS or any(_ORDERED.search(each.text) for each in question.own):
        yield "books define this law, or order these entries, in several ways; name a model to accept ours"


def of_another_book(question: Question, fits: bool) -> Iterator[str]:
    """Why a failure in a model that nobody named may be no slip."""
    borrowed = borrowed_letters(question)
    is_line = question.subject and _SLOPE_FIRST.fullmatch(question.subject.text)
    if not fits and ("x_" in question.uses or not (borrowed & {"X", "H"} or borrowed == {"x"}) or is_line):
        yield "other books give its letters other shapes"
    is_defined = question.subject and re.match(r"\W*[sS]\W*2?\W*=", question.subject.text)
    has_variance = question.uses.keys() & {"s", "S"} and not defined_labels(question) & {"s^2", "S^2"}
    if has_variance and (is_defined or (borrowed & {"n", r"\bar y"} and is_of_a_sample(question))):
        yield "`S^2` is SSE/(n - p) there, and other books divide another sum, or by another number"
    if question.subject and re.match(r"\W*[yY](_\S+)?\s*=.*(epsilon|ε)", question.subject.text) and fits:
        yield "an equation for `y` may state another model, and belongs in a given"
    if question.subject and _ONE_MORE.search(question.subject.text) and "p" not in given_letters(question):
        yield "`p` counts all the columns of X there, and elsewhere the slopes"


def rounded(text: str, context: Context, step: Relation) -> Iterator[str]:
    """As √2 = 1.414 is."""
    digits = max((int(whole + part) for whole, part in re.findall(r"(\d*)\.(\d+)", text)), default=0)
    if step.op == "=" and digits >= 10:
        slack = build.mul(build.num(Fraction(2, 2 * digits + 1)), build.norm(step.right))
        if not examine(context, Relation("<=", build.norm(build.sub(*step[1:])), slack), "quick").counterexample:
            yield "it holds to the digits that are shown, and numbers are read as exact"
