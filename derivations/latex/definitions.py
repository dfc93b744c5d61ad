"""What `:=` does: it makes a name, gives one a new meaning, or sets a part of the model."""

from derivations.latex.errors import Cause, fault
from derivations.latex.hypotheses import Hypotheses
from derivations.latex.names import family_key, family_label, label_of
from derivations.latex.nodes import Node, head_of
from derivations.latex.revisions import column_of, leaves_of, replace
from derivations.latex.scope import Definition
from derivations.latex.shapes import unknowns
from derivations.latex.tokens import spell
from derivations.models import POPULATION
from derivations.terms import ONE, Shape, Term, build, conditions, mentions, subterms
from derivations.terms.dims import describe
from derivations.terms.operators import MOMENTS
from derivations.terms.rewrite import outside, unfolded

_CIRCULAR = "this is part of the model, and is written in itself; give the new one another letter"


class Definitions(Hypotheses):
    own = True

    def label(self, node: Node) -> str:
        label = label_of(node)
        if label is None:
            raise fault("only a name can stand here", node.start, node.end)
        return label

    def is_family(self, name: Node) -> bool:
        return all(token.text in "ijt," or self.is_index(token.text) for token in name.data)

    def is_entry(self, name: Node, whole: Definition | None) -> bool:
        return bool(
            whole and whole.term.shape[1] == ONE != whole.term.shape[0] and name.kind == "sub" and self.is_family(name)
        )

    def fit_shape(self, name: Node, term: Term, shape: Shape) -> None:
        for found, needed in zip(term.shape, shape, strict=True):
            self.fit(name, found, needed, f"this is {describe(term.shape)} already; choose another name")

    def definition(self, name: Node, formula: Node, own: bool) -> None:
        arguments: tuple[Term, ...] = ()
        if name.kind == "apply" or (name.kind == "product" and len(name.args) == 2):
            listed = name.args[1:] if name.kind == "apply" else name.args[1].args
            arguments = tuple(map(self.term, listed))
            if not arguments or any(a.op not in ("sym", "random") for a in arguments):
                raise fault("only a name, with symbols as its arguments, can be defined", name.start, name.end)
            name = name.args[0]
        for token in name.data if name.kind == "sub" and formula.kind == "big" else ():
            if self.could_index(token.text) and token.text in "ijt":  # it may be the limit of the sum
                self.index(token.text, name)
        label, body = self.label(name), self.term(formula)
        old = self.scope.table.get(label)
        whole = self.scope.table.get(head_of(name) or "")
        primitive = old or (whole if name.kind == "power" or self.is_entry(name, whole) else None)
        is_error = own and primitive and (s := self.shifted(primitive.term)) and s.offset and not mentions(body, s.leaf)
        if is_error and body.random and self.new_equation(self.term(name), body, name):
            return
        if primitive and primitive.term in dict(self.scope.laws):
            left = self.term(name)
            self.make(name, build.relation, "=", left, body, lenient=True)
            if not self.new_equation(left, body, name):
                message = "this has a law, so its new equation must be in other random symbols"
                raise fault(message, name.start, name.end, Cause.CONFLICT)
            return
        if own and old and old.term.op == "sym" and label in self.scope.modelled and mentions(body, old.term):
            raise fault(_CIRCULAR, name.start, formula.end, Cause.CONFLICT)
        fixed = primitive and primitive.term.op == "sym" and not body.random and not mentions(body, primitive.term)
        if own and not (arguments or body.random) and self.is_part_of_model(name, body):
            shared = leaves_of(body) & leaves_of(part := self.term(name)) if label not in POPULATION else set()
            is_circular = shared and (body.indices or not body.is_scalar)
            if is_circular and unfolded(part) is not unfolded(body):
                raise fault(_CIRCULAR, name.start, formula.end, Cause.CONFLICT)
            fixed = True
        if label in self.scope.sizes or (fixed and own):
            self.hypothesis(self.make(name, build.relation, "=", self.term(name), body, lenient=True), name)
            return
        if old and old.term.op == "name" and unknowns(*body.shape) and self.choose(name, (0, 1)) == 0:
            self.fit_shape(name, old.term, body.shape)
        self.name(name, body, arguments)

    def is_part_of_model(self, name: Node, body: Term) -> bool:
        """Whether this is some of the model's fixed data or parameters, which a new name would leave as they were."""
        table, modelled = self.scope.table, self.scope.modelled
        if (label := label_of(name)) in modelled and label and not table[label].term.random:
            meant = unfolded(table[label].term)
            if label in POPULATION and meant.op != "sym":
                return meant.shape == body.shape and not any(
                    t.op in MOMENTS for t in outside(lambda t: t.op == "name", body)
                )
            return (meant.op in ("entry", "part") and meant.args[0].op == "sym") or (
                body.is_scalar and not leaves_of(body)
            )
        places = [token.text for token in name.data if token.text not in ",_"] if name.kind == "sub" else []
        head = head_of(name) or ""
        if not places or not all(place in "ijt123456789" for place in places):
            return False
        if head == "n":
            return bool(self.scope.grouping)
        head = head.upper() if head not in table and len(places) == 2 else head
        whole = table[head].term if head in modelled else None
        return bool(whole and whole.op == "sym" and len(places) == 2 - whole.shape.count(ONE))

    def name(self, name: Node, body: Term, arguments: tuple[Term, ...]) -> None:
        label, own = self.label(name), self.own
        lowered = name.args[0] if name.kind == "power" else name
        free = {i.data[0]: i for i in body.indices}
        tokens = lowered.data if lowered.kind == "sub" else ()
        is_fixed = spell(tokens) in self.scope.sizes
        if (spell(tokens) in ("i", "j") or self.is_index(spell(tokens))) and not (
            free or is_fixed
        ):  # the same for every index
            free = {spell(tokens): self.index(spell(tokens), name)}
        family = self.scope.table.get(f"{head_of(name)}_{{{'#' * len(tokens)}}}") if len(tokens) > 1 else None
        for token, place in zip(tokens, family.indices if family and self.is_family(lowered) else (), strict=False):
            free.setdefault(token.text, self.index(token.text, name, place.data[1]))  # ŷᵢⱼ may be the same for every j
        indices = tuple(dict.fromkeys(free[token.text] for token in tokens if token.text in free))
        head = label_of(lowered.args[0]) if tokens else label
        if indices and head:
            head += "^2" * (name.kind == "power")
            label = family_label(head, tokens, {i.data[0]: f"#{k}" for k, i in enumerate(indices, 1)})
        start = [h.right for h in self.scope.limits if h[:2] == (">=", *indices[:1]) and h.right.op == "num"]
        if len(self.scope.limits) > len(start[:1]):
            body = conditions.where(body, conditions.indicator(*self.scope.limits))
        term, first = build.name(label, body, *indices), int(start[0].data) if start else 1
        whole = self.scope.table.get(head or "") if head in self.scope.modelled and len(indices) == 1 else None
        whole = None if f"{head}_{{#}}" in self.scope.modelled else whole
        if whole and head and whole.term.op == "name" and label == head + "_{#1}" and body.is_scalar:  # entry by entry
            self.fit_shape(name, whole.term, (indices[0].data[1], ONE))
            self.name(lowered.args[0], self.make(name, column_of, indices[0], body), ())
            return
        if {f"{head}_{{#}}", f"{head}_{{##}}"} <= self.scope.modelled and body.is_scalar and len(indices) == 1:
            label = f"{head}_{{#1}}"  # h_ii is h_i
            term = build.name(label, body, *indices)
            self.scope.table[f"{head}_{{#=}}"] = Definition(term, indices)
        old, square = self.scope.table.get(family_key(label)), self.scope.table.get(label + "^2")
        if old and old.term.op == "name":
            self.make(name, self.follow, old.term, term, lenient=True)
            if square and term.is_scalar and mentions(old.term, square.term) and not mentions(term, square.term):
                replace(self.scope, square.term, build.name(label + "^2", build.power(term, build.num(2))))
        modelled = self.scope.modelled & {family_key(label)}
        self.take_over(label, body.shape)
        self.scope.modelled |= modelled if old and old.term.shape == term.shape else set()
        self.scope.table[family_key(label)] = Definition(term, indices, arguments, first)
        self.scope.written += (term,) * (own and not arguments and not self.scope.limits)
        if not any(t.op in ("position", "where") for t in subterms(body) if t.indices & set(indices)) and first == 1:
            self.companions(label, head or label, term, indices)

    def companions(self, label: str, head: str, term: Term, indices: tuple[Term, ...]) -> None:
        """Defining S² defines S, and defining each c_i defines the vector c, unless that letter is taken."""
        table = self.scope.table
        root = label.removesuffix("^2")
        if root != label and root != "R" and term.is_scalar and (root not in table or table[root].term.op == "name"):
            table[root] = Definition(build.name(root, build.sqrt(term)))
        if indices and head.endswith("^2") and term.is_scalar:
            root = label.replace("^2", "", 1)
            table[family_key(root)] = Definition(build.name(root, build.sqrt(term), *indices), indices)
        if label == head + "_{#1}" and term.is_scalar and term.indices == set(indices) and not self.known(head):
            table[head] = Definition(build.name(head, build.vector(indices[0], term)))
