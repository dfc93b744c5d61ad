"""What a subscript means: part of a name, the index of a family of names, or an entry, a row or a column."""

from abc import ABC

from derivations.latex.alternatives import Alternative
from derivations.latex.errors import Cause, fault
from derivations.latex.names import INDICES, USUAL_INDICES, Names, family_key, family_label, label_of
from derivations.latex.nodes import Node
from derivations.latex.shapes import unknowns
from derivations.latex.statements import dimensions
from derivations.latex.tokens import Tokens, spell, split
from derivations.terms import ONE, Dim, Term, build, conditions
from derivations.terms.layouts import is_whole
from derivations.terms.rewrite import as_dim

_DRAWN = frozenset({"y", r"\varepsilon"})


class Subscripts(Names, ABC):
    def subscripted(self, node: Node) -> Term:
        base, tokens = node.args[0], node.data
        if base.kind in ("number", "ones") and base.data in (0, 1):
            dims = [self.dim(size) for size in dimensions(self.parser(tokens), tokens)]
            if base.data == 0 or len(dims) == 1:
                return build.zero(*dims) if base.data == 0 else build.ones(dims[0])
            return build.mul(build.ones(dims[0]), build.transpose(build.ones(dims[1])))
        if base.kind == "abs":
            raise fault(r"write a norm with double bars, as in \|v\|_1", node.start, node.end)
        if base.kind != "symbol":
            return self.select(self.term(base), tokens, node)
        label, head = label_of(node) or "", base.data[0]
        for token in tokens:
            self.free_if_spare(token.text)
        letters = [token.text for token in tokens if self.could_index(token.text)]
        family = self.scope.table.get(family_key(family_label(head, tokens, dict.fromkeys(letters, "#"))))
        bound = any(letter in self.bound for letter in letters)
        if self.known(label) and not (family and bound):
            if bound and len(tokens) == 1:
                raise fault("this is one name, but a sum runs over its subscript", node.start, node.end)
            return self.lookup(label, node)
        if letters and {"+", "-"} & {token.text for token in tokens[1:]} and "(" not in spell(tokens[:1]):
            return self.shifted_entry(base, tokens, node)
        if found := self.member(head, tokens, node):
            return found
        if self.scope.grouping and (found := self.of_groups(self.scope.grouping, base, tokens, node)):
            return found
        if head == "I" and not self.known(head):
            dims = [self.dim(size) for size in dimensions(self.parser(tokens), tokens)]
            self.fit(node, dims[-1], dims[0], "an identity matrix is square")
            return build.eye(dims[0])
        places = self.places(tokens, 2)
        indexed = any(self.is_index(letter) or letter in USUAL_INDICES for letter in letters) and len(places) <= 2
        if indexed and all(len(place) == 1 and len(place[0].text) == 1 for place in places):
            return self.entry(base, tokens, node)
        if head in self.scope.table:
            if spell(tokens) == "1" and node.end - node.start == 2 and ONE not in self.lookup(head, node).shape:
                message = rf"write `{head}\mathbf{{1}}` for a column of ones, or `{head}_1` for a name"
                raise fault(message, node.start, node.end, Cause.AMBIGUOUS)
            if self.picks_a_part(head, node):
                return self.select(self.lookup(head, node), tokens, node)
        elif spell(tokens).isdigit() and (base.data == ("e", True) or (head, len(tokens)) == (r"\delta", 2)):
            return self.entry(base, tokens, node)
        varying = any(self.is_index(letter) or letter in "ij" for letter in letters) and not spell(tokens).isalpha()
        if varying or any(map(self.is_index, letters)) or {"*", "."} & set(spell(tokens)):
            raise fault(f"`{label}` is not defined, and this subscript is not read as an entry", node.start, node.end)
        return self.undeclared(label, node)

    def shifted_entry(self, base: Node, tokens: Tokens, node: Node) -> Term:
        """A subscript that is worked out from indices, as in e_{t-1} and h_{i,i+1}."""
        places = split(tokens, ",")
        family = self.scope.table.get(f"{base.data[0]}_{{{'#' * len(places)}}}")
        if family is None:
            return self.entry(base, tokens, node)
        positions = (self.position(place, node, i.data[1]) for place, i in zip(places, family.indices, strict=True))
        return self.instance(family, tuple(positions), node)

    def picks_a_part(self, head: str, node: Node) -> bool:
        """Whether a subscript with no usual index in it picks a part of a known symbol. If not, it makes a new name."""
        a, text, first = self.lookup(head, node), spell(node.data), self.scope.table.get(head + "_1")
        if a.is_scalar and text.isdigit() and ONE in self.scope.sizes.values() and head not in self.scope.inferred:
            return True  # a vector that an equation between sizes has cut to one entry
        is_new = (not a.random and (len(head) == 1 or head == r"\mu")) or (
            "given" in self.above and head in self.scope.modelled & _DRAWN
        )
        if a.is_scalar or (text == "0" and is_new):  # x₀ is a new point, and y₀ and ε₀ belong to it
            return False
        sized = any(token.text in self.scope.sizes for token in node.data)
        column, selects = (
            a.shape[1] == ONE,
            (sized or head not in self.scope.inferred) and self.is_selection(a, node.data),
        )
        shifted = text.isdigit() and first and first.term.op == "name"  # as where β₁ is the second entry
        if shifted and a.op == "sym" and "given" in self.above:  # a further coefficient, as in β₂x²
            return False
        two_letters = len(text) == 2 and text.islower() and not selects
        if (shifted or text in self.scope.inferred.keys() & INDICES) if column else two_letters:
            raise fault(f"`{label_of(node)}` is not defined, and might not be an entry", node.start, node.end)
        return selects or (column and text.replace(",", "").isdigit())

    def of_groups(self, grouping: Term, base: Node, tokens: Tokens, node: Node) -> Term | None:
        """The size n_i of a group, the mean of a vector within one, or its mean over all, as in ȳ··."""
        head, (rows, count) = base.data[0], grouping.shape
        place = tuple(token for token in tokens if token.text not in ("*", ".", ","))
        if self.scope.sizes.get(head) == rows and len(place) == 1:
            return self.select(build.counts(grouping), place, node)
        under = self.scope.table.get(head.removeprefix(r"\bar").strip())
        if not head.startswith(r"\bar") or not under or under.term.shape != (rows, ONE) or len(place) > 1:
            return None
        if not place:
            return self.symbol(base)
        if place[0] is not tokens[0]:
            return None
        i = self.position(place, node, count)
        n = self.make(node, build.entry, build.counts(grouping), i, lenient=True)
        j = build.index("l" if i.op == "index" and i.data[0] == "j" else "j", rows, (grouping, i))
        return build.name(head + "_{#1}", build.div(build.sum(j, build.entry(under.term, j)), n), i)

    def could_index(self, text: str) -> bool:
        return self.is_index(text) or (text in INDICES and not self.known(text))

    def is_selection(self, a: Term, tokens: Tokens) -> bool:
        """Whether this subscript on a declared symbol picks a part of it, and does not make a new name."""
        texts = [token.text for token in tokens]
        if ":" in texts:
            return True
        if a.is_scalar or not all(self.could_index(t) or t in self.scope.sizes or not t[-1].isalpha() for t in texts):
            return False
        count = len(self.places(tokens, 1 if a.shape[1] == ONE else 2))
        plain = "(" not in texts and texts[0] != "-" and (count > 1 or sum(map(str.isalpha, texts)) < 2)
        return plain and count == (1 if a.shape[1] == ONE else 2)

    def places(self, tokens: Tokens, wanted: int) -> list[Tokens]:
        """Split a subscript into its positions."""
        places = split(tokens, ",")
        return [(token,) for token in tokens] if len(places) == 1 and wanted == len(tokens) == 2 else places

    def position(self, place: Tokens, node: Node, limit: Dim, group: Term | None = None) -> Term:
        if len(place) == 1 and self.could_index(place[0].text):
            i = self.index(place[0].text, node, limit, group)
            partial = i.data[0] in self.bound and not i.args and i.data[1] != limit and not unknowns(limit, i.data[1])
            return conditions.position(i) if partial and limit != ONE and not self.of_model(i.data[1], limit) else i
        indices = [self.index(token.text, node, limit) for token in place if self.could_index(token.text)]
        term = self.term(self.parse(place)) if place else None
        if term and indices and is_whole(term):
            if unknowns(limit, indices[0].data[1]):
                self.fit(node, limit, indices[0].data[1], "this subscript has no entries to run over")
            return conditions.position(term)
        dim = as_dim(term) if term else None
        if dim is None or not (dim.parts or dim.constant >= 1):
            message = "a subscript here is an index, a size or a whole number from 1; or declare this name in a given"
            raise fault(message, node.start, node.end)
        return build.size(dim)

    def of_model(self, *dims: Dim) -> bool:
        """Whether these are sizes that the model tells apart, as its n rows and p columns are."""
        shapes = (self.scope.table[key].term.shape for key in ("X", "G") if key in self.scope.modelled)
        return any(set(dims) == set(shape) for shape in shapes)

    def member(self, head: str, tokens: Tokens, node: Node) -> Term | None:
        """One of a family of names, such as h_i, at these positions."""
        tokens = tuple(
            token._replace(text="*") if token.text == "." else token for token in tokens if token.text != ","
        )
        while tokens and tokens[-1].text == "*":
            tokens = tokens[:-1]
        free = [t for t in tokens if self.could_index(t.text) or t.text in self.scope.sizes or t.text in "123456789"]
        for chosen in ([t for t in free if self.could_index(t.text)], free):
            marked = [token._replace(text="#") if token in chosen else token for token in tokens]
            key = f"{head}_{{{spell(marked)}}}"
            if len(chosen) == 2 and chosen[0].text == chosen[1].text and key.replace("##", "#=") in self.scope.table:
                key, chosen = key.replace("##", "#="), chosen[:1]
            definition = self.scope.table.get(key) if chosen else None
            if definition and len(definition.indices) != len(chosen):
                raise fault("this name was defined with other indices", node.start, node.end)
            if definition and (
                len(tokens) == len(node.data) or "," in spell(node.data) or self.scope.grouping or "bar" in head
            ):
                found: dict[Term, Term] = {}
                for i, token in zip(definition.indices, chosen, strict=True):
                    found[i] = self.position((token,), node, i.data[1], found.get(i.args[1]) if i.args else None)
                return self.instance(definition, tuple(found.values()), node)
        return None

    def entry(self, base: Node, tokens: Tokens, node: Node) -> Term:
        """A symbol whose subscript holds an index."""
        head, bold = base.data
        places = [place for place in self.places(tokens, 2) if spell(place) not in ("*", ".")]
        if not self.known(head) and (head, bold, len(places)) == ("e", True, 1):
            n = self.unknown(node, "index")
            i = self.position(places[0], node, n)
            return build.unit(i) if i.op == "index" else build.column(build.eye(n), i)
        if not self.known(head) and (head, len(places)) == (r"\delta", 2):
            return self.select(build.eye(self.unknown(node, "index")), tokens, node)
        count = len(self.places(tokens, 2))
        if not self.known(head) and head.upper() in self.scope.table and count == 2:
            head = head.upper()
        if self.seems_defined(head) and not self.known(head):
            return self.undeclared(head, node)
        if head.startswith(r"\bar") and head not in self.scope.table.keys() - self.scope.inferred.keys():
            raise fault("say which mean this is, with a given that defines it", node.start, node.end)
        a = self.indexed(head, node, count)
        if count == 2:
            return self.select(a, tokens, node)
        return self.element(a, head, self.position(tokens, node, a.shape[0]), node)

    def counts_from_zero(self) -> bool:
        """Beside an intercept, β₁ may be the first slope."""
        has_intercept = any(h.op == "=" and h.right.op == "ones" for h in self.scope.hypotheses)
        return has_intercept and self.takes(Alternative.FROM_ZERO)

    def select(self, a: Term, tokens: Tokens, node: Node) -> Term:
        """An entry, a row, a column or a run of rows."""
        rows, columns = a.shape
        ends = split(tokens, ":")
        if len(ends) == 2 and all(ends) and "," not in spell(tokens):
            first, last = (self.dim(self.parse(end)) for end in ends)
            return self.make(node, build.part, a, first.minus(ONE), last.minus(first).plus(ONE))
        grouped = self.scope.grouping and self.scope.grouping.shape[0] == rows and columns == ONE
        places = self.places(tokens, 1 if columns == ONE and spell(tokens).isdigit() and not grouped else 2)
        dots = [spell(place) in ("*", ".", ":") for place in places]
        if len(places) > 2 or all(dots) or (grouped and any(dots)):
            raise fault("this subscript is not read", node.start, node.end)
        if any(dots):
            i = self.position(places[dots[0]], node, a.shape[dots[0]])
            return self.make(node, build.column if dots[0] else build.row, a, i, lenient=True)
        if grouped and self.scope.grouping and len(places) == 2:
            i = self.position(places[0], node, self.scope.grouping.shape[1])
            j = self.position(places[1], node, rows, i)
            if j.args != (self.scope.grouping, i):
                raise fault("the second index must run within the group of the first", node.start, node.end)
            return self.make(node, build.entry, a, j, lenient=True)
        if len(places) == 1 and rows == ONE != columns:
            a = build.transpose(a)
        positions = [self.position(place, node, limit) for place, limit in zip(places, a.shape, strict=False)]
        if a.data in (r"\beta", r"\hat\beta") and positions[0].op == "num" and self.counts_from_zero():
            positions[0] = build.num(positions[0].data + 1)
        return self.make(node, build.entry, a, *positions, lenient=True)
