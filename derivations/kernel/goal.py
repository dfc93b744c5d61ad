"""A claim laid out for the rules: its basic terms in order, and which of them may be taken as defined."""

from dataclasses import dataclass
from itertools import count

from derivations.kernel.algebra import RuleError
from derivations.kernel.calculus import gradient, simpler
from derivations.kernel.tables import extends, lays_out
from derivations.terms import Context, Relation, Term, build, mentions, subterms
from derivations.terms.conditioning import PLAIN
from derivations.terms.rewrite import substitute
from derivations.terms.term import MOMENTS, OPTIMA


def generic_index(like: Term, taken: frozenset[Term]) -> Term:
    used = {i.data for i in taken}
    return next(Term("index", like.args, data) for k in count() if (data := (f"#{k}", like.data[1])) not in used)


def _for_all(relation: Relation) -> Relation:
    """Make the free indices of a hypothesis generic, those of groups before those within them."""
    while named := [i for i in relation.left.indices | relation.right.indices if not i.data[0].startswith("#")]:
        i = min(named, key=lambda i: (i.depth, i.data, repr(i.args)))
        values = {i: generic_index(i, relation.left.indices | relation.right.indices)}
        relation = Relation(relation.op, substitute(relation.left, values), substitute(relation.right, values))
    return relation


def _has_moments(*terms: Term) -> bool:
    return any(t.op in MOMENTS for t in subterms(*terms))


@dataclass
class Optimum:
    """An argmin or argmax. The `rival` is any allowed point; the `chosen` one has yet to be shown the best."""

    rival: Term
    chosen: Term
    at_rival: Term
    at_chosen: Term
    limits: list[Relation]  # what the rival satisfies
    constraints: list[Relation]  # what the chosen point must satisfy
    has_moments: bool


class Goal:
    """Everything that a proof may refer to, by its number in `terms` or `hypotheses`."""

    def __init__(self, context: Context, relation: Relation) -> None:
        self.context, self.relation = context, relation
        self.terms: list[Term] = []
        self.parts: dict[Term, tuple[Term, ...]] = {}  # what each term is computed from
        self.rewritten: set[Term] = set()  # terms that equal their first part
        self.defined: set[Term] = set()  # terms whose side condition is assumed
        self.optima: dict[Term, Optimum] = {}
        self.hypotheses: list[Relation] = []
        self._seen: set[tuple[Term, bool, bool]] = set()
        sides = (relation.left, relation.right)
        of_laws = relation.op in ("~", "perp")
        stated = [side for h in context.hypotheses for side in h[1:]]
        stochastic = of_laws or _has_moments(*sides) or any(t.op in PLAIN for t in subterms(*stated))
        given = [h for h in context.hypotheses if h.op not in ("~", "perp")]
        if not stochastic and any(h.left.random or h.right.random for h in given):
            # These hold at one outcome only, so they must not reach inside a mean.
            given = [h for h in given if not _has_moments(h.left, h.right)]
        self.pointwise = not (stochastic or any(_has_moments(h.left, h.right) for h in given))
        """Whether facts are about the one outcome in question. Otherwise they hold almost surely."""
        for grouping in (symbol for symbol in context.symbols if symbol.op == "groups"):
            self._visit(build.counts(grouping), assumed=True, surely=True)
        for hypothesis in map(_for_all, given):
            self._suppose(hypothesis, surely=True)
        if not self.pointwise or any(law.op not in ("normal", "moments") for law in context.laws.values()):
            for law in context.laws.values():
                self._visit(law, assumed=True, surely=True)
        for term in context.written:
            if not term.indices and not any(t.op in (*OPTIMA, *MOMENTS, "grad", "hessian") for t in subterms(term)):
                self._try(term, surely=False)
        conditional = bool(context.samples) or any(t.op in PLAIN for t in subterms(*sides, *stated))
        for side in sides:  # beside draws and conditions, a claim is meant almost surely
            self._visit(side, assumed=True, surely=of_laws or conditional)
        for extend in extends:
            extend(self)
        self.number = {term: k for k, term in enumerate(self.terms)}

    def include(self, term: Term) -> None:
        """Let rules refer to a term, without assuming that it is defined."""
        self._visit(term, assumed=False, surely=False)

    def _try(self, term: Term, surely: bool) -> bool:
        try:
            self._visit(term, assumed=True, surely=surely)
        except RuleError:
            return False
        return True

    def _suppose(self, hypothesis: Relation, surely: bool) -> None:
        if self._try(hypothesis.left, surely) and self._try(hypothesis.right, surely):
            self.hypotheses.append(hypothesis)

    def _visit(self, t: Term, assumed: bool, surely: bool) -> None:
        """List t after its parts. `surely` says that t is defined at almost every outcome, not just at this one."""
        if (t, assumed, surely) in self._seen:
            return
        parts = self.parts[t] if t in self.parts else self._parts_of(t, assumed, surely)
        for part in parts:
            self._visit(part, assumed, surely or t.op in MOMENTS)
        if t not in self.parts:
            self.parts[t] = parts
            self.terms.append(t)
        if assumed and (self.pointwise or surely or not t.random):
            self.defined.add(t)
        self._seen.add((t, assumed, surely))

    def _parts_of(self, t: Term, assumed: bool, surely: bool) -> tuple[Term, ...]:
        if (parts := lays_out.ask(t.op, self, t)) is not None:
            return parts
        basic = gradient(t, self.context) if t.op == "grad" else simpler(t, self.context)
        if basic is not None:
            self.rewritten.add(t)
            return (basic,)
        if t.op in ("sum", "prod"):
            i = generic_index(t.args[0], t.indices)
            return i, substitute(t.args[1], {t.args[0]: i})
        if t.op in OPTIMA:
            self._lay_out(t, assumed and (self.pointwise or surely or not t.random), surely)
            return ()
        return t.args

    def _lay_out(self, t: Term, defined: bool, surely: bool) -> None:
        f, variable = t.args
        squared = variable.op == "power" and variable.args[1] is build.num(2)
        symbol = variable.args[0] if squared else variable
        limits = [_for_all(h) for h in self.context.hypotheses if mentions(h.left, symbol) or mentions(h.right, symbol)]
        inner = [side for h in limits for side in (h.left, h.right)]
        if (
            not defined
            or symbol.op != "sym"
            or any(i.data[0].startswith("#") for i in t.indices)
            or any(side.random for side in inner)
            or any(sub.op in (*OPTIMA, "grad", "hessian") for sub in subterms(f, *inner))
            or (_has_moments(f, *inner) and any(mentions(law, symbol) for law in self.context.laws.values()))
        ):
            raise RuleError("there is no rule for this kind of optimum")
        label = f"#{len(self._seen)}.{len(self.optima)}"
        rival, chosen = build.sym(label, *symbol.shape), Term("chosen", data=label, shape=symbol.shape)

        def at(point: Term, term: Term) -> Term:
            return substitute(term, {symbol: build.sqrt(point) if squared else point})

        limits, constraints = (
            [Relation(h.op, at(point, h.left), at(point, h.right)) for h in limits] for point in (rival, chosen)
        )
        for h in limits:
            self._suppose(h, surely)
        optimum = Optimum(rival, chosen, at(rival, f), at(chosen, f), limits, constraints, _has_moments(f))
        for term in (rival, optimum.at_rival):
            self._visit(term, True, surely)
        for term in (chosen, optimum.at_chosen, *(side for h in constraints for side in (h.left, h.right))):
            self._visit(term, False, surely)
        self.optima[t] = optimum
