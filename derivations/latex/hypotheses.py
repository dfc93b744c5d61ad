"""What a hypothesis does to the model. It overrules a like one, and is refused where it seems meant as a revision."""

from collections.abc import Callable

from derivations.latex.binders import constrains
from derivations.latex.errors import Cause, fault
from derivations.latex.nodes import Node, head_of
from derivations.latex.revisions import LOCATED, Revisions, is_zero, leaves_of, replacing
from derivations.latex.scope import Restart
from derivations.latex.shape_conventions import Use, usage
from derivations.latex.shapes import isolate, replaced, unknowns
from derivations.terms import ONE, Dim, Relation, Term, build, mentions, subterms
from derivations.terms.conditioning import conditions_of
from derivations.terms.rewrite import as_dim, substitute
from derivations.terms.term import MOMENTS, OPTIMA

_NEW_MODEL = "this would change the model: solve it for `y`, or state the whole model in `none`"


def _alone(term: Term) -> Term | None:
    """The entry with a free index that this is, or is the square or the logarithm of."""
    inner = term.args[0] if term.op in ("power", "log", "where") else term
    return inner if inner.op in ("entry", "name") and inner.indices else None


class Hypotheses(Revisions):
    def hypothesis(self, relation: Relation, node: Node) -> None:
        """An equation between sizes goes into the shapes, for which everything is read again."""
        self.check_law(relation, node)
        self.check_rank(relation, node)
        self.check_varies(relation, node)
        self.check_value(relation, node)
        self.overrule(relation)
        optima = (t for t in subterms(*self.scope.written) if t.op in OPTIMA)
        if any(constrains(relation, t.args[1]) for t in optima):
            raise fault("this is on the variable of an earlier optimum; state it before that", node.start, node.end)
        left, right = as_dim(relation.left), as_dim(relation.right)
        if relation.op == "=" and left and right and (gap := left.minus(right)).parts:
            order = [name for name, _ in left.parts + right.parts if name in dict(gap.parts)]
            values = [(name, value) for name in order if (value := isolate(gap, name))]
            if values:
                name, value = max(values, key=lambda pair: pair[1].at_least(ONE))
                sizes = {(old, replaced(dim, {name: value})) for old, dim in self.scope.hints.sizes} | {(name, value)}
                raise Restart(self.scope.hints._replace(sizes=frozenset(sizes)))
        if not (relation.op == "=" and left and left == right):
            self.assume(relation)

    def check_law(self, relation: Relation, node: Node) -> None:
        """An equation in moments of the random symbols alone can only be meant to change their law."""
        laws, response = dict(self.scope.laws), self.scope.table.get("y") if "y" in self.scope.modelled else None
        for side in relation[1:] if response and response.term.op == "name" and relation.op == "=" else ():
            subject = side.args[0] if side.op in MOMENTS else side
            if (
                response
                and side.op in MOMENTS
                and response.term in (subject, *subject.args[:1] * (subject.op == "entry"))
            ):
                message = r"here `y` is given by an equation: write a new one, or give the moments of `\varepsilon`"
                raise fault(message, node.start, node.end, Cause.CONFLICT)
        for moment in (t for t in subterms(*relation[1:]) if t.op in ("mean", "var", "cov") and relation.op == "="):
            bare = moment
            for t in subterms(moment):
                bare = replacing(t, s.leaf)(bare) if t.op == "name" and (s := self.shifted(t)) and not s.place else bare
            leaves = leaves_of(bare)
            if not leaves or not all(leaf in laws and laws[leaf].op in LOCATED for leaf in leaves):
                continue
            powers = [t.args[1].data for t in subterms(bare) if t.op == "power" and t.args[1].op == "num"]
            if max(powers, default=0) <= 2 and all(laws[leaf].op == "normal" or moment.op != "mean" for leaf in leaves):
                message = "to change a law, give the mean, the variance or the covariance of its symbols themselves"
                raise fault(message, node.start, node.end, Cause.CONFLICT)
            for leaf in (leaf for leaf in leaves if laws[leaf].op == "normal"):
                self.set_law(leaf, build.moments(*laws[leaf].args), node)
                self.scope.unsure = f"with a higher moment given, `{leaf.data}` was no longer taken as normal"

    def check_varies(self, relation: Relation, node: Node) -> None:
        """A law or a moment for what is fixed could only be met by a variance of 0."""
        operands = [t.args for t in subterms(*relation[1:]) if t.op in MOMENTS]
        operands += [(relation.left,)] * (relation.op == "~")
        for fixed in (args[0] for args in operands if not any(t.random for t in leaves_of(*args))):
            if symbols := sorted(t.data for t in leaves_of(fixed)):
                message = rf"`{symbols[0]}` is fixed here; give the whole of it a law first, with \sim"
                raise fault(message, node.start, node.end, Cause.CONFLICT)

    def check_value(self, relation: Relation, node: Node) -> None:
        """A letter that is set equal to something which varies is meant to vary too."""
        op, left, right = relation
        if op == "=" and right.op in ("mul", "div", "add") and [t for t in right.args if t.random] == [left]:
            is_scaled = all(t.is_scalar or t is left for t in right.args)
            if is_scaled and not leaves_of(left).isdisjoint(dict(self.scope.laws)):
                raise fault("give the rescaled or shifted one another letter", node.start, node.end, Cause.CONFLICT)
        for varying, value in (relation[1:], relation[:0:-1]) if relation.op == "=" else ():
            is_drawn = any(t in sample for t in leaves_of(varying) for sample in self.scope.samples)
            known = {t.data for t in leaves_of(*conditions_of(varying))} if varying.op == "mean_given" else set()
            entry = _alone(value)
            is_of_draws = is_drawn and conditions_of(varying) and entry
            is_of_outcomes = varying.random and not conditions_of(varying) and entry and not entry.random
            is_of_condition = value.op == "sym" and known & set(value.data.partition("_")[2])
            if (is_of_draws and not value.random) or is_of_outcomes or is_of_condition:
                message = "a fixed letter is set equal to what varies; define it with := before it is used"
                raise fault(message, node.start, node.end, Cause.CONFLICT)

    def withdraw(self, overruled: Callable[[Relation], bool], doubt: str = "") -> None:
        """Take back some hypotheses of the model."""
        scope = self.scope
        kept = tuple(h for h in scope.hypotheses if not (h in scope.defaults and overruled(h)))
        if len(kept) < len(scope.hypotheses):
            scope.hypotheses, scope.unsure = kept, doubt or scope.unsure

    def overrule(self, new: Relation) -> None:
        """A hypothesis replaces the model's on the same matter: λ ≥ 0 its λ > 0, and α₁ = 0 its Σαᵢ = 0."""
        if new in self.scope.defaults:
            return
        self.withdraw(lambda old: new.op != "!=" and {*old[1:]} == {*new[1:]})
        if new.op == "=" and is_zero(new.right) and not new.left.indices:
            doubt = "a constraint was taken in the place of the model's"
            self.withdraw(lambda old: old.left.op == "sum" and leaves_of(old.left) <= leaves_of(new.left), doubt)
        error = self.scope.table.get(r"\varepsilon")
        if not error or self.scope.uses.keys().isdisjoint((r"\varepsilon", r"\varepsilon_")):
            return
        sides = [side.args[0] if side.op in ("plim", "dlim", *LOCATED) else side for side in new[1:]]
        is_foreign = any(t.data not in self.scope.modelled for t in leaves_of(*sides))
        doubt = "a given replaced what the model says of the errors"
        if (
            new.op == "!="
            and new.left.op == "cov"
            and len(pair := new.left.args[0].depends | new.left.args[1].depends) > 1
        ):
            self.withdraw(lambda old: pair <= leaves_of(old.left), doubt)
        if new.op in ("=", "~") and is_foreign and any(error.term in side.depends for side in sides):
            self.withdraw(lambda old: mentions(old.left, error.term), doubt)

    def check_estimating(self, relation: Relation, node: Node) -> None:
        """As many equations in the residuals as there are coefficients, as Zᵀê = 0, usually define the estimate."""
        if r"\hat\beta" not in self.scope.modelled:
            return
        estimate, rows = self.scope.table[r"\hat\beta"].term, relation.left.shape[0]
        summed = any(side.op == "sum" for side in relation[1:])
        if relation.left.shape[1] != ONE or not (rows == estimate.shape[0] or unknowns(rows) or summed):
            return
        sides = list(map(replacing(estimate, unknown := build.sym("?", *estimate.shape)), relation[1:]))
        foreign = leaves_of(*sides) - leaves_of(estimate) - {unknown} or any(t.op == "eye" for t in subterms(*sides))
        if foreign and unknown in leaves_of(*sides) and leaves_of(*sides) & estimate.depends:
            message = r"does this define a new `\hat\beta`? Then write `\hat\beta := ...`; if not, write it without it"
            raise fault(message, node.start, node.end, Cause.AMBIGUOUS)

    def check_structural(self, relation: Relation, node: Node) -> None:
        """An equation that makes the design random, or has the response on both sides, is a new model."""
        table, left, right = self.scope.table, relation.left, relation.right
        if not {"X", "y", r"\varepsilon"} <= self.scope.modelled:
            return
        design, response, error = (table[label].term for label in ("X", "y", r"\varepsilon"))
        sides = list(map(replacing(error, noise := build.random("?", *error.shape)), (left, right)))
        foreign = leaves_of(*sides) - leaves_of(design, response, error) - {noise}
        implicit = foreign and response.op == "random" and {noise, response} <= leaves_of(*sides)
        is_design = left is design or (noise in leaves_of(sides[1]) and leaves_of(left) == leaves_of(design))
        if (implicit and (left.random or right.random)) or (is_design and right.random and not design.random):
            raise fault(_NEW_MODEL, node.start, node.end, Cause.CONFLICT)

    def check_lags(self, first: Node, last: Node, node: Node) -> None:
        """An equation of the response in its own past is a new model."""
        is_response = first.kind == "sub" and head_of(first) in self.scope.modelled & {"y"}
        if is_response and Use.SHIFTED in usage([((last,), ())]).get("y_", Use.NONE):
            raise fault(_NEW_MODEL, node.start, node.end, Cause.CONFLICT)

    def check_rank(self, relation: Relation, node: Node) -> None:
        """By custom r is a rank that may fall short, so it must not be forced to the full rank of a model."""
        op, left, right = relation
        if op == "=" and left.op == "rank" and left.args[0].data == "X" and "X" in self.scope.modelled:
            stated = any(h.left is left and h.right is not right for h in self.scope.hypotheses)
            if stated and right in (build.size("r"), self.scope.inferred.get("r")):
                message = "in this model X has full rank; for a rank that may be less, use the model `none`"
                raise fault(message, node.start, node.end, Cause.CONFLICT)

    def fixes_index(self, relation: Relation, node: Node, is_alone: bool) -> bool:
        """β_j = 0 is a null hypothesis on one coefficient, yet a free index means "for every".

        What follows from one follows from all, so j is made a number, and nothing is refuted.
        """
        for entry, value in (relation[1:], relation[:0:-1]) if relation.op == "=" else ():
            coefficient = entry.op == "entry" and entry.args[0].data in (r"\beta", r"\hat\beta")
            if coefficient and entry.args[1].op == "index" and not value.indices:
                b, j = entry.args[0].data, entry.args[1].data[0]
                message = rf"is this for one {j}, or for all? Write `{b}_1 = ...` for one, or add `\forall {j}`"
                if not is_alone or self.known(j):
                    raise fault(message, node.start, node.end, Cause.AMBIGUOUS)
                self.scope.sizes[j], self.scope.unsure = Dim.of(j), message
                self.assume(Relation("<=", build.size(j), build.size(entry.args[0].shape[0])))
                return True
        return False

    def check_diagonal(self, relation: Relation, node: Node) -> None:
        """uᵢᵀuⱼ = c is not meant for i = j, nor Aᵢⱼ = c where Aᵢᵢ has a given of its own."""
        left, pair = relation.left, sorted(relation.left.indices, key=lambda i: i.data[0])
        is_constant = relation.op == "=" and not relation.right.indices
        if is_constant and len(pair) == 2 and pair[0].data[1] == pair[1].data[1] and not self.limits_on(relation):
            inner = left.args[0] if left.op in ("mean", "mean_given") else left
            parts = inner.args[: len(inner.args) - len(conditions_of(inner))]
            ends = [substitute(part, {pair[1]: pair[0]}) for part in (*parts[:1], *parts[-1:]) if part.indices]
            is_square = len(ends) == 2 and ends[0].op != "index" and ends[0] in (ends[1], build.transpose(ends[1]))
            diagonal = substitute(left, {pair[1]: pair[0]})
            if (is_square and inner.op != "add") or any(h.left is diagonal for h in self.scope.hypotheses):
                i, j = (index.data[0] for index in pair)
                message = rf"is this meant at {i} = {j} too? Add `{i} \ne {j}`, or `\forall {i}, {j}`"
                raise fault(message, node.start, node.end, Cause.AMBIGUOUS)
