"""Givens that change what was said before: a new meaning for a name, or a new moment, law or equation for a symbol.

Such a given is never met as a hypothesis, since that would only force other symbols to 0.
"""

from collections.abc import Callable
from typing import NamedTuple

from derivations.latex.errors import Cause, fault
from derivations.latex.meaning import Meaning
from derivations.latex.names import family_key
from derivations.latex.nodes import Node
from derivations.latex.scope import Scope
from derivations.models import AMBIVALENT, DISPUTED, POPULATION, TIES
from derivations.terms import ONE, Dim, Relation, Term, build, mentions, subterms
from derivations.terms.rewrite import outside, substitute, summands, unfolded, with_args

LOCATED = ("normal", "moments")
_NAMED = ("sym", "random", "name")


class Shifted(NamedTuple):
    """A symbol that has a law, plus something fixed; or one entry of that."""

    leaf: Term
    offset: Term | None
    place: Term | None

    def less_offset(self, value: Term) -> Term:
        return _plus(value, *(summands(build.neg(self.offset)) if self.offset else ()))


def _plus(*terms: Term) -> Term:
    """A sum, without zeros and terms that cancel."""
    kept: list[Term] = []
    for piece in (piece for term in terms for piece in summands(term)):
        opposite = piece.args[0] if piece.op == "neg" else build.neg(piece)
        if opposite in kept:
            kept.remove(opposite)
        elif not is_zero(piece):
            kept.append(piece)
    return build.add(*kept) if kept else build.num(0) if terms[0].is_scalar else build.zero(*terms[0].shape)


def is_zero(t: Term) -> bool:
    return t.op == "zero" or t is build.num(0) or (t.op in ("neg", "mul", "transpose") and any(map(is_zero, t.args)))


def is_diagonal(t: Term) -> bool:
    return t.is_scalar or t.op in ("eye", "diag") or (t.op == "mul" and all(map(is_diagonal, t.args)))


def leaves_of(*terms: Term) -> set[Term]:
    return {t for t in subterms(*terms) if t.op in ("sym", "random", "groups")}


def _parameters(term: Term) -> frozenset[Term]:
    return frozenset(t for t in leaves_of(term) if t.op == "sym" and t.data[0] not in "xX")


def _is_part(name: Term, wholes: frozenset[Term]) -> bool:
    return (piece := unfolded(name)).op in ("entry", "part") and piece.args[0] in wholes


def column_of(i: Term, value: Term) -> Term:
    """The column with this value at each i. Within groups, the value may vary with the group alone."""
    if i not in value.indices and not (i.args and i.args[1] in value.indices):
        return build.zero(i.data[1]) if is_zero(value) else build.mul(value, build.ones(i.data[1]))
    if not i.args:
        return build.vector(i, value)
    if i in value.indices:
        raise ValueError("within a group, this must be the same for every observation")
    return build.mul(i.args[0], build.vector(i.args[1], value))


def diagonal_of(i: Term, value: Term) -> Term:
    return build.diag(column_of(i, value)) if value.indices & i.indices else build.mul(value, build.eye(i.data[1]))


def matrix_of(i: Term, j: Term, value: Term) -> Term:
    """The matrix with this value at each i and j."""
    factors = value.args if value.op == "mul" else (value,)
    varying = [f for f in factors if f.indices & {i, j}]
    if not varying:
        return build.mul(value, build.ones(i.data[1]), build.transpose(build.ones(j.data[1])))
    if (
        len(varying) == 1
        and varying[0].op == "entry"
        and varying[0].args[1:] == (i, j)
        and not varying[0].args[0].indices
    ):
        return build.mul(*(f.args[0] if f in varying else f for f in factors))
    return build.sum(i, build.sum(j, build.mul(value, build.unit(i), build.transpose(build.unit(j)))))


def replacing(old: Term, new: Term) -> Callable[[Term], Term]:
    """The map that puts one term for another and keeps the names round it. A family is replaced at every index."""
    done = {old: new}
    family = old.op == "name" and len(old.args) > 1

    def visit(t: Term) -> Term:
        if t not in done:
            if family and t.op == "name" and t.data == old.data:
                done[t] = substitute(new, {a: b for a, b in zip(new.args[1:], t.args[1:], strict=False) if a is not b})
            else:
                done[t] = with_args(t, [visit(arg) for arg in t.args]) if t.args else t
        return done[t]

    return visit


def replace(scope: Scope, old: Term, new: Term) -> None:
    """Let all that was built on one term follow another, of the same shape."""
    moved = replacing(old, new)
    scope.table = {label: d._replace(term=moved(d.term)) for label, d in scope.table.items()}
    scope.laws = tuple((leaf, moved(law)) for leaf, law in scope.laws if leaf is not old)
    scope.hypotheses = tuple(Relation(op, moved(left), moved(right)) for op, left, right in scope.hypotheses)
    scope.stale |= {moved(term): why for term, why in scope.stale.items() if term is not old}
    scope.written = tuple(map(moved, scope.written))
    scope.symbols = tuple(symbol for symbol in scope.symbols if symbol is not old)
    scope.inferred = {label: symbol for label, symbol in scope.inferred.items() if symbol is not old}


def _between(scope: Scope, a: Term, b: Term) -> Term:
    """The covariance of two symbols that have laws."""
    if stated := scope.crossed.get((b, a)):
        return stated if stated.is_scalar else build.transpose(stated)
    zero = build.num(0) if a.is_scalar and b.is_scalar else build.zero(a.shape[0], b.shape[0])
    return dict(scope.laws)[a].args[1] if a is b else scope.crossed.get((a, b), zero)


def join(scope: Scope) -> None:
    """Make the symbols that were given covariances the parts of one vector, with a joint law."""
    laws, crossed = dict(scope.laws), dict(scope.crossed)
    while crossed:
        linked = set(next(iter(crossed)))
        while more := {leaf for pair in crossed if linked & set(pair) for leaf in pair} - linked:
            linked |= more
        members = [leaf for leaf in laws if leaf in linked]

        kinds = {laws[leaf].op for leaf in members}
        law = (build.normal if kinds == {"normal"} else build.moments)(
            build.block([[laws[leaf].args[0]] for leaf in members]),
            build.block([[_between(scope, a, b) for b in members] for a in members]),
        )
        if len(kinds) > 1:
            scope.unsure = "only the means and covariances of the correlated symbols were used"
        whole, above = build.random(f"({', '.join(leaf.data for leaf in members)})", law.shape[0]), Dim()
        scope.symbols += (whole,)
        scope.laws = tuple((whole, law) if pair[0] is members[0] else pair for pair in scope.laws)
        for leaf in members:
            place = build.size(above.plus(ONE))
            piece = build.entry(whole, place) if leaf.is_scalar else build.part(whole, above, leaf.shape[0])
            replace(scope, leaf, build.name(leaf.data, piece))
            above = above.plus(leaf.shape[0])
        crossed = {pair: value for pair, value in crossed.items() if pair[0] not in linked}
    scope.crossed = {}


class Revisions(Meaning):
    # ---- Names

    def redefines(self, name: Term, body: Term) -> bool:
        """Whether `name = body` gives a name of the model a new formula in the data, and is no hypothesis."""
        if name.op == "entry" and name.args[-1].op == "index" and len(name.args) == 2:
            name = name.args[0]
        if name.op != "name" or family_key(name.data) not in self.scope.modelled - POPULATION:
            return False
        if not body.args:  # β̂₀ = 0 is a hypothesis, unless the other part has a new formula
            return is_zero(body) and any(_are_siblings(name, t) for t in self.scope.written)
        other = _but_for_numbers(body)
        is_other = other.op == "name" and family_key(other.data) in self.scope.modelled
        if is_other and not other.data.startswith(name.data + "_") and (other is body or not mentions(name, other)):
            return False  # two names of the model are compared, as in SSG = 2 SSE
        piece = unfolded(name)
        parameter = piece.op in ("entry", "part") and piece.args[0].op == "sym"
        circular = any(t.op == "name" and t.data == name.data for t in subterms(body))
        is_value = name.random and not body.random and leaves_of(body) <= leaves_of(name)  # as in ŷᵢ = 2 + 3xᵢ
        is_matrix = not name.random and ONE not in name.shape and body.op != "block"  # as H = Z(ZᵀZ)⁻¹Zᵀ is
        is_in_data = bool(leaves_of(name) & leaves_of(body))
        if (
            parameter
            or circular
            or is_value
            or not (is_in_data or is_matrix or (name.random and body.random and not name.indices))
        ):
            return False
        self.scope.unsure = self.scope.unsure if is_in_data else f"`{name.data}` was taken as redefined; then write :="
        return True

    def follow(self, old: Term, new: Term) -> None:
        """A name has a new meaning, and so have its aliases, the whole of which it is a part, and all built on them."""
        scope, meant = self.scope, old.args[0]
        if meant is new.args[0]:
            return
        if old.shape != new.shape or [i.data[1] for i in old.args[1:]] != [i.data[1] for i in new.args[1:]]:
            scope.stale |= {} if mentions(new, old) else {old: old.data}
            return
        own = family_key(old.data) in scope.modelled
        if own and old.data in AMBIVALENT and not _sums_residuals(new):
            scope.stale[old] = old.data
            return
        if own and meant.op == "name" and old.data not in DISPUTED and not mentions(new, meant):
            self.follow(meant, build.name(meant.data, new.args[0]))
            return
        if own and meant.op == "vector" and (entry := meant.args[1]).op == "name":  # π is made of the πᵢ
            i = entry.args[1]
            replace(scope, entry, build.name(entry.data, build.entry(new.args[0], i), i))
            return
        if any(h.op == "=" and is_zero(h.right) and _are_siblings(h.left, old) for h in scope.hypotheses):
            raise ValueError(f"beside a new `{old.data}`, define the other part too, with :=")
        replace(scope, old, new)
        tied = [scope.table[key].term for key in TIES.get(old.data, ()) if own and key in scope.table]
        scope.stale |= {term: old.data for term in tied if not any(term is t for t in scope.written)}
        if own and meant.op in ("entry", "part") and meant.args[0].op == "name" and not old.indices:
            self.rebuild(meant.args[0])

    def rebuild(self, whole: Term) -> None:
        """After a new β̂₁, the vector β̂ is made of its parts."""
        table = self.scope.table
        parts = {key: table[key] for key in sorted(self.scope.modelled & table.keys()) if key[:-1] == whole.data + "_"}
        if len(parts) > 1 and (stacked := build.block([[d.term] for d in parts.values()])).shape == whole.shape:
            replace(self.scope, table[whole.data].term, build.name(whole.data, stacked))
            self.scope.table.update(parts)

    # ---- Laws

    def shifted(self, term: Term) -> Shifted | None:
        term, place = unfolded(term), None
        if term.op == "entry" and len(term.args) == 2:
            term, place = unfolded(term.args[0]), term.args[1]
        if place and place.op == "index" and place.args and place.args[1].op != "index":  # y₁ⱼ is of one group only
            return None
        pieces = summands(term)
        moving = [piece for piece in pieces if piece.random]
        if len(moving) != 1 or (leaf := unfolded(moving[0])) not in dict(self.scope.laws):
            return None
        fixed = [piece for piece in pieces if not piece.random]
        return Shifted(leaf, build.add(*fixed) if fixed else None, place)

    def set_law(self, leaf: Term, law: Term, node: Node) -> None:
        if mentions(law, leaf) or law.indices:
            raise fault("a law cannot depend on its own symbol, or on a free index", node.start, node.end)
        for old, new in zip(dict(self.scope.laws)[leaf].args, law.args, strict=False):
            before, now = _parameters(old), _parameters(new)
            if now <= before:
                parts = {d.term for d in self.scope.table.values() if _is_part(d.term, now)}
                kept = parts.intersection(subterms(new))  # as β₁ is in y = β₁x + ε, where β₀ may be meant as 0
                self.scope.released |= (before - now) | (parts - kept if kept else set())
        self.scope.laws = tuple((z, law if z is leaf else old) for z, old in self.scope.laws)

    def new_law(self, subject: Shifted, law: Term, node: Node) -> None:
        self.make(node, build.relation, "~", subject.leaf, law, lenient=True)
        if dict(self.scope.laws)[subject.leaf].random and not (law.random or subject.offset):
            message = "this has a conditional law already, from which its own follows"
            raise fault(message, node.start, node.end, Cause.CONFLICT)
        if law.op in LOCATED:
            law = with_args(law, (subject.less_offset(law.args[0]), law.args[1]))
        elif subject.offset or law.op != "bernoulli":
            raise fault("only a normal law, or a mean and a covariance, can replace a law", node.start, node.end)
        if r"\ell" in self.scope.modelled and not any(t.op == "name" and t.data[:3] == r"\pi" for t in subterms(law)):
            self.scope.unsure = r"`\pi` and `W` do not follow a new law; define `\pi_i` instead"
            self.scope.stale[self.scope.table[r"\ell"].term] = subject.leaf.data
        self.set_law(subject.leaf, law, node)

    def new_moment(self, moment: Term, value: Term, limits: list[Relation], node: Node) -> bool:
        """Put a value for a mean, a variance, a covariance or a correlation of symbols that have laws."""
        if moment.op == "sqrt" and moment.args[0].op == "var":
            moment, value = moment.args[0], build.power(value, build.num(2))
        scaled = moment.op == "div" and moment.args[0].op == "cov"
        if scaled and moment.args[1] is build.sqrt(build.mul(*map(build.var, moment.args[0].args))):
            kind, args = "corr", moment.args[0].args
        elif moment.op in ("mean", "var", "cov"):
            kind, args = moment.op, moment.args * (2 if moment.op == "var" else 1)
        else:
            return False
        if kind == "mean" and (factors := _two_factors(args[0])):
            kind, args = "raw", factors
        found, laws = [self.shifted(arg) for arg in args], dict(self.scope.laws)
        subjects = [s for s in found if s]
        circular = any(mentions(value, s.leaf) for s in subjects)
        if any(s.place and s.place.op == "position" for s in subjects):
            raise fault("give this moment for entries i and j, with no shift", node.start, node.end)
        if len(subjects) < len(found) or circular or value.random:
            return False
        if any(laws[s.leaf].op not in LOCATED or laws[s.leaf].random for s in subjects):
            return False
        pair = {s.place for s in subjects}
        if limits and (len(pair) < 2 or any(op != "!=" or {a, b} != pair for op, a, b in limits)):
            raise fault(r"give this moment for all entries, or for all i \ne j", node.start, node.end)
        if kind == "mean":
            self.make(node, self.new_mean, subjects[0], value, node, lenient=True)
        else:
            self.make(node, self.new_covariance, kind, *subjects, value, bool(limits), node, lenient=True)
        return True

    def centre(self, s: Shifted) -> Term:
        mean = dict(self.scope.laws)[s.leaf].args[0]
        return _plus(mean, s.offset) if s.offset else mean

    def new_mean(self, s: Shifted, value: Term, node: Node) -> None:
        if s.place and s.place.op == "index":
            value = column_of(s.place, value)
        elif s.place:
            old = self.centre(s)
            self.scope.released |= _parameters(old)
            value = _plus(old, build.mul(build.sub(value, build.entry(old, s.place)), _unit(s)))
        law = dict(self.scope.laws)[s.leaf]
        self.set_law(s.leaf, with_args(law, (s.less_offset(value), law.args[1])), node)

    def new_covariance(self, kind: str, a: Shifted, b: Shifted, value: Term, distinct: bool, node: Node) -> None:
        laws, i, j = dict(self.scope.laws), a.place, b.place
        if (i is None) != (j is None) or (
            i and j and ((i.op == "index") != (j.op == "index") or (i.args and i is not j))
        ):
            raise ValueError("give this covariance for the whole vectors, or for all their entries")
        constant = not value.indices
        if kind == "raw":
            u, v = (build.entry(self.centre(s), s.place) if s.place else self.centre(s) for s in (a, b))
            if not (is_zero(self.centre(a)) or is_zero(self.centre(b))):
                value = build.sub(value, build.mul(u, build.transpose(v)))
        elif kind == "corr":
            u, v = (_variance(laws[s.leaf].args[1], s.place) for s in (a, b))
            value = build.mul(value, u if u is v else build.sqrt(build.mul(u, v)))
        same, law = a.leaf is b.leaf, laws[a.leaf]
        old = law.args[1] if same else build.zero(a.leaf.shape[0], b.leaf.shape[0])
        old = self.scope.crossed.get((a.leaf, b.leaf), old)
        if i and j and not is_diagonal(old):  # some entries of V change, and V does not
            self.scope.released |= {t for t in _parameters(old) if not t.is_scalar}
        if i and j and i.op != "index":
            change = build.mul(build.sub(value, build.entry(old, i, j)), _unit(a), build.transpose(_unit(b)))
            value = _plus(old, change, *[build.transpose(change)] * (same and i is not j))
        elif i and i is j:
            rest = [] if is_diagonal(old) or is_zero(old) else [old, build.neg(_diagonal(old))]
            value = _plus(*rest, diagonal_of(i, value))
        elif i and j:
            value = matrix_of(i, j, value)
            if same and (constant or distinct):  # it speaks of two different entries
                value = _plus(_diagonal(old), *[value, build.neg(_diagonal(value))] * (not is_zero(value)))
        if same:
            self.set_law(a.leaf, with_args(law, (law.args[0], value)), node)
        elif (b.leaf, a.leaf) in self.scope.crossed or value.indices or distinct:
            raise ValueError("give the covariance of two symbols once, and for all their entries")
        elif not (is_zero(value) and law.op == laws[b.leaf].op == "normal"):
            self.scope.crossed[a.leaf, b.leaf] = value

    # ---- The equation of a model

    def new_equation(self, left: Term, body: Term, node: Node) -> bool:
        """Put a new right side, in the errors or in other random symbols, for that of the response."""
        s, scope = self.shifted(left), self.scope
        if not s or not body.random or (s.place and s.place.op != "index"):
            return False
        self.make(node, build.relation, "=", left, body, lenient=True)
        if s.offset:  # an equation for the errors is one for the response
            response = build.entry(s.leaf, s.place) if s.place else s.leaf
            signal = build.neg(build.entry(s.offset, s.place)) if s.place else _plus(build.neg(s.offset))
            if not mentions(body, s.leaf):
                return self.new_equation(response, _plus(signal, body), node)
            rest = [build.neg(piece) for piece in summands(body) if piece is not response]
            return not any(piece.random for piece in rest) and self.new_equation(response, _plus(*rest, left), node)
        y, i, law = s.leaf, s.place, dict(scope.laws)[s.leaf]
        named = scope.table.get(r"\varepsilon")
        error = self.shifted(named.term) if named else None
        noise = build.random(r"\varepsilon", *y.shape)
        if named and error and error.leaf is y and law.op in LOCATED:
            body = replacing(named.term, noise)(body)
        if mentions(body, y) or not body.random:
            return False
        if not (named and error and mentions(body, noise)):
            replace(scope, y, build.name(y.data, self.make(node, column_of, i, body) if i else body))
            return True
        own, centre = build.entry(noise, i) if i else noise, self.centre(error)
        rest = [piece for piece in summands(body) if piece is not own]
        if len(rest) == len(summands(body)) - 1 and rest and not any(piece.random for piece in rest):
            signal = self.make(node, column_of, i, build.add(*rest)) if i else build.add(*rest)
            replace(scope, named.term, build.name(noise.data, build.sub(y, signal)))
            self.set_law(y, with_args(law, (_plus(signal, centre), law.args[1])), node)
            return True
        replace(scope, named.term, noise)
        scope.symbols += (noise,)
        scope.laws += ((noise, with_args(law, (centre, law.args[1]))),)
        replace(scope, y, build.name(y.data, self.make(node, column_of, i, body) if i else body))
        return True

    def rearranged_equation(self, left: Term, body: Term, node: Node) -> bool:
        """y - Xβ = Zγ + ε is an equation for y."""
        s, error = self.shifted(left), self.scope.table.get(r"\varepsilon")
        if not (s and s.offset and error and left.op == "add" and s.leaf in left.args and body is not error.term):
            return False
        return mentions(body, error.term) and self.new_equation(s.leaf, s.less_offset(body), node)


def _but_for_numbers(term: Term) -> Term:
    while term.op in ("mul", "div", "add", "neg") and len(rest := [a for a in term.args if a.op != "num"]) == 1:
        term = rest[0]
    return term


def _sums_residuals(term: Term) -> bool:
    """Whether something is taken from the data, from their squares or from I, and it is not their mean."""
    firsts = (t.args[0] for t in subterms(term) if t.op == "add")
    is_whole = (
        t.op == "eye" or {s.data for s in outside(lambda s: s.op == "name", t) if s.op in _NAMED} == {"y"}
        for t in firsts
    )
    return any(is_whole) and all(t.data != r"\bar y" for t in subterms(term))


def _are_siblings(a: Term, b: Term) -> bool:
    """As the estimates β̂₀ and β̂₁ are."""
    return a.op == b.op == "name" and a.data != b.data and a.data[:-1] == b.data[:-1] == r"\hat\beta_"


def _two_factors(term: Term) -> tuple[Term, ...]:
    """The a and b of a², ab or abᵀ."""
    if term.op == "power" and term.args[1] is build.num(2):
        return term.args[:1] * 2
    if term.op != "mul" or len(term.args) != 2 or not all(arg.random for arg in term.args):
        return ()
    a, b = term.args
    return (a, b.args[0]) if b.op == "transpose" else (a, b) if b.is_scalar else ()


def _unit(s: Shifted) -> Term:
    return build.column(build.eye(s.leaf.shape[0]), s.place or build.num(1))


def _diagonal(a: Term) -> Term:
    return a if is_diagonal(a) else build.diag(build.diag(a))


def _variance(spread: Term, place: Term | None) -> Term:
    if place and spread.op == "mul" and spread.args[-1].op == "eye":
        return build.mul(*spread.args[:-1])
    return build.entry(spread, place, place) if place else spread
