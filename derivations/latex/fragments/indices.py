"""Conditions on indices as givens, sequences defined by recursion, and layouts with their dotted means."""

from contextlib import ExitStack
from functools import reduce
from itertools import pairwise

from derivations.latex import readers
from derivations.latex.errors import fault
from derivations.latex.givens import Givens
from derivations.latex.meaning import Meaning
from derivations.latex.names import family_key
from derivations.latex.nodes import Node
from derivations.latex.ranges import compared_letters
from derivations.latex.revisions import matrix_of, replace
from derivations.latex.scope import Definition
from derivations.latex.shape_conventions import Use, is_small, label_of
from derivations.latex.statements import Chain
from derivations.latex.tokens import Token
from derivations.terms import ONE, SCALAR, Dim, Relation, Term, build, conditions, layouts, mentions, subterms
from derivations.terms.kronecker import unvec
from derivations.terms.rewrite import fresh_index, substitute, summands

_DOTS = ("*", ".")


@readers.states
def _condition(g: Givens, chain: Chain) -> bool:
    """A given such as i ≠ j restricts the free indices of what follows."""
    letters = compared_letters(chain)
    indices = {label for label in letters if g.could_index(label) and (label in "ij" or Use.FREE in g.use(label))}
    if not indices or not all(
        label in g.scope.sizes or (len(label) == 1 and not g.known(label)) for label in letters - indices
    ):
        return False
    for label in sorted(letters - indices):
        g.measure(chain.sides[0]._replace(kind="symbol", args=(), data=(label, False)))
    g.scope.conditions += (chain,)
    return True


# ---- Sequences


def _affine(term: Term, before: Term, node: Node) -> tuple[list[Term], list[Term]]:
    """The terms of a and of f, if this is a·before + f."""
    factors, rest = list[Term](), list[Term]()
    for piece in summands(term):
        sign = build.neg if piece.op == "neg" else lambda t: t
        piece = piece.args[0] if piece.op == "neg" else piece
        moving = [k for k, arg in enumerate(piece.args) if mentions(arg, before)]
        if piece is before:
            factors.append(sign(build.num(1) if before.is_scalar else build.eye(before.shape[0])))
        elif not moving:
            rest.append(sign(piece))
        elif piece.op in ("mul", "div") and len(moving) == 1 and (piece.op == "mul" or moving == [0]):
            left, right = piece.args[: moving[0]], piece.args[moving[0] + 1 :]
            if not all(factor.is_scalar for factor in right):
                raise fault("write the earlier term last in its product", node.start, node.end)
            for found, inner in zip((factors, rest), _affine(piece.args[moving[0]], before, node), strict=True):
                scaled = (
                    build.div(t, *right)
                    if piece.op == "div"
                    else build.mul(*(f for f in (*left, t, *right) if f is not build.num(1)))
                    for t in inner
                )
                found += map(sign, scaled)
        else:
            raise fault("only a recursion that is linear in the term before is read", node.start, node.end)
    return factors, rest


def _solved(a: Term, forcing: list[Term], start: Term, first: int, t: Term) -> Term:
    """Term t of the sequence with this term at `first`, in which each later one is a times the last, plus forcing."""

    def carried(since: Term, term: Term) -> Term:
        exponent = t if since is build.num(0) else build.sub(t, since)
        return term if a.op == "eye" or a is build.num(1) else build.mul(build.power(a, exponent), term)

    if not forcing:
        return carried(build.num(first), start)
    s = fresh_index(t, t, a, *forcing)
    later = [Relation(">=", s, build.num(first + 1))] * (first > 0) + [Relation("<=", s, t)]
    pushed = conditions.sum_where(s, carried(s, substitute(build.add(*forcing), {t: s})), *later)
    return build.add(carried(build.num(first), start), pushed)


@readers.states
def _sequence(g: Givens, chain: Chain) -> bool:
    """u_t := ..., after u_0 or u_1 has a meaning, makes one sequence of them."""
    name, formula = chain.sides[0], chain.sides[-1]
    if chain.operators not in ((":=",), ("=",)) or name.kind != "sub" or name.args[0].kind != "symbol":
        return False
    head, letter = name.args[0].data[0], name.data[0].text
    first = next((k for k in (1, 0) if g.known(f"{head}_{k}")), None)
    if (
        first is None
        or len(name.data) != 1
        or not g.could_index(letter)
        or not (chain.conditions or Use.SHIFTED in g.use(head + "_"))
    ):
        return False
    if chain.operators == ("=",) and (g.known(head) or g.known(head + "_{#}")):
        return False
    start, label = g.lookup(f"{head}_{first}", name), head + "_{#1}"
    if (
        start.shape == SCALAR
        and not head.isupper()
        and start.op == "name"
        and start.args[0] is build.num(0)
        and g.choose(name, (0, 1))
    ):
        start = build.zero(g.unknown(name, "symbol"))  # b_0 := 0 may start a sequence of vectors
        g.scope.table[f"{head}_{first}"] = Definition(build.name(f"{head}_{first}", start))
    g.set_conditions(chain)
    t = g.index(letter, name)
    if not set(g.scope.limits) <= {Relation(">=", t, build.num(first + 1)), Relation(">", t, build.num(first))}:
        raise fault(f"the formula must hold for every {letter} after {first}", name.start, formula.end)
    unknown = build.sym("#before", *start.shape)
    g.scope.table[family_key(label)] = Definition(build.name(label, unknown, t), (t,), first=None)
    body = g.term(formula)
    earlier = {s for s in subterms(body) if s.op == "name" and s.args[0] is unknown}
    before = build.name(label, unknown, conditions.position(build.sub(t, build.num(1))))
    if earlier - {before}:
        raise fault(f"a recursion may use only `{head}_{{{letter}-1}}`", formula.start, formula.end)
    g.make(formula, build.add, start, body, lenient=True)
    if earlier:
        factors, forcing = _affine(body, before, formula)
        if t in (a := build.add(*factors)).indices or a.shape[0] != start.shape[0]:
            raise fault("the coefficient of a recursion must be the same at every step", formula.start, formula.end)
        body = _solved(a, forcing, start, first, t)
    else:
        body = conditions.cases(conditions.indicator(Relation("=", t, build.num(first))), start, body)
    term = build.name(label, body, t)
    g.scope.table[family_key(label)] = Definition(term, (t,), first=first)
    g.companions(label, head, term, (t,))
    return True


# ---- Layouts


def _letters(g: Meaning, name: Node) -> list[str]:
    letters = (
        [token.text for token in name.data if token.text != ","]
        if name.kind == "sub" and name.args[0].kind == "symbol"
        else []
    )
    return letters if all(map(g.could_index, letters)) and len(set(letters)) == len(letters) else []


@readers.states
def _layout(g: Givens, chain: Chain) -> bool:
    """Independent normal ε_ij, or fixed y_ijk: the cells of one long column."""
    name, side = chain.sides[0], chain.sides[-1]
    drawn = chain.operators == ("iid",) and side.kind == "law" and side.data == ("normal", 2) and len(side.args) == 2
    declared = chain.operators == ("in",) and side.kind == "set" and side.data == "real" and not side.args
    if not (drawn or declared) or len(letters := _letters(g, name)) < (2 if drawn else 3):
        return False
    head = name.args[0].data[0]
    old = g.scope.table.get(head)
    if old and (old.term.op != "sym" or ONE in old.term.shape or len(letters) != 2):
        return False
    g.set_conditions(chain)
    places = [g.index(letter, name, old.term.shape[k] if old else None) for k, letter in enumerate(letters)]
    limits = [i.data[1] for i in places]
    if g.scope.limits or (old and tuple(limits) != old.term.shape):
        raise fault("each index of a layout runs over all its range", name.start, side.end)
    n = reduce(Dim.times, limits)
    whole = g.declare(rf"\vec{{{head}}}", (n, ONE), "random" if drawn else "sym")
    matrix = unvec(whole, *old.term.shape) if old else None
    body = build.entry(matrix, *places) if matrix else build.mul(build.transpose(layouts.cell(places, limits)), whole)
    if drawn:
        law = g.term(side)
        g.fit(side, law.shape[0], ONE, "the entries of a layout are scalars")
        if law.random:
            raise fault("the parameters of this law must be fixed", side.start, side.end)
        centre, spread = law.args
        g.scope.laws += (
            (whole, build.normal(build.zero(n), build.eye(n) if spread.indices else build.mul(spread, build.eye(n)))),
        )
        body = build.mul(build.sqrt(spread), body) if spread.indices else body
        body = body if centre is build.num(0) else build.add(centre, body)
    label = head + "_{" + "".join(f"#{k + 1}" for k in range(len(places))) + "}"
    term = build.name(label, body, *places)
    g.scope.table[family_key(label)] = Definition(term, tuple(places))
    if old:
        replace(
            g.scope,
            old.term,
            build.name(head, body.args[0] if body.op == "entry" else matrix_of(places[0], places[1], term)),
        )
    return True


def _rank(m: Meaning, head: str, dotted: bool) -> int | None:
    """How many indices the entries of this letter have, if it is a layout."""
    if m.scope.grouping and m.known(head):
        return None
    family = next((k for k in (3, 2) if m.known(f"{head}_{{{'#' * k}}}")), None)
    whole = m.scope.table.get(head)
    return family or (2 if whole and ONE not in whole.term.shape and (dotted or head in m.scope.tables) else None)


@readers.reads("sub", "symbol")
def _dotted(m: Meaning, node: Node) -> Term | None:
    """A bar takes the mean over each dotted index, and over those left out at the end. With no bar it is the total."""
    base, tokens = (node.args[0], node.data) if node.kind == "sub" else (node, ())
    if base.kind != "symbol" or m.known(label_of(node)):
        return None
    head, tokens = base.data[0].removeprefix(r"\bar").strip(), tuple(t for t in tokens if t.text != ",")
    if any(a.text == "." and b.text.isdigit() for a, b in pairwise(tokens)):  # a decimal point
        return None
    barred, dotted = head != base.data[0], any(token.text in _DOTS for token in tokens)
    if not (barred or (dotted and is_small(head) and head != "x")) or head.startswith("{"):
        return None
    rank = _rank(m, head, dotted) or (len(tokens) if dotted and not m.known(head) else 0)
    if rank < 2 or len(tokens) > rank or (head + "_{#}" in m.scope.modelled and not dotted and not m.scope.grouping):
        return None
    if tokens and (defined := m.member(base.data[0], node.data, node)):
        return defined
    if len(tokens) < rank and not dotted and [token.text for token in tokens] != list("ijk"[: len(tokens)]):
        raise fault(r"say which mean this is, with a dot for each index that is averaged", node.start, node.end)
    tokens += (Token("*", node.start, node.end),) * (rank - len(tokens))
    spare = (letter for letter in "lmrsuvabcd" if not m.is_index(letter) and letter not in [t.text for t in tokens])
    filled = [token._replace(text=next(spare)) if token.text in _DOTS else token for token in tokens]
    averaged = [
        build.index(new.text, m.unknown(node, "index", str(k))) for k, new in enumerate(filled) if new != tokens[k]
    ]
    with ExitStack() as bound:
        for i in averaged:
            bound.enter_context(m.binding_index(i))
        body = m.term(Node("sub", (base._replace(data=(head, False)),), node.start, node.end, tuple(filled)))
    for i in reversed(averaged):
        body = build.sum(i, body)
    body = build.div(body, build.mul(*(build.size(i.data[1]) for i in averaged))) if barred and averaged else body
    kept = [m.index(token.text, node) for token in tokens if m.is_index(token.text)]
    marks = iter(range(1, rank + 1))
    script = "".join(
        r"\cdot " if t.text in _DOTS else f"#{next(marks)}" if m.is_index(t.text) else t.text for t in tokens
    )
    return build.name(f"{base.data[0]}_{{{script.strip()}}}", body, *kept)
