"""What a symbol means, with its accents and subscripts: a name, a size, an index, an entry, or something new."""

import re
from abc import ABC

from derivations.latex import spellings as sp
from derivations.latex.errors import fault
from derivations.latex.scope import Definition
from derivations.latex.shapes import as_dim
from derivations.latex.sizing import Sizing
from derivations.latex.statements import dimensions
from derivations.latex.syntax import Node
from derivations.latex.tokens import Tokens, spell, split
from derivations.terms import ONE, SCALAR, Dim, Shape, Term, build
from derivations.terms.rewrite import fresh_index, substitute

# The costs of shapes that an undeclared symbol can take. A lower-case Greek letter is a scalar where it can be.
_GREEK, _LATIN = (0, 10, 14), (0, 3)
_LETTER_AS_SCALAR, _CAPITAL_AS_VECTOR, _ROW_AS_ENTRY = 1, 2, 5
_USUAL_INDICES = frozenset("ijklt")


def label_of(node: Node) -> str | None:
    """The label that a symbol with its scripts would have if it were declared."""
    if node.kind == "symbol":
        return node.data[0]
    if node.kind == "either":
        return label_of(node.args[1])
    if node.kind == "sub" and node.args[0].kind == "symbol":
        text = spell(node.data)
        return node.args[0].data[0] + "_" + (text if len(text) == 1 or text in sp.LETTERS else f"{{{text}}}")
    if node.kind == "power" and node.args[1].kind == "number" and node.args[1].data == 2:
        label = label_of(node.args[0])
        return label + "^2" if label and "^" not in label else None
    return None


def family_label(base: str, tokens: Tokens, marks: dict[str, str]) -> str:
    """A label with #, or #1 and #2, in the place of its indices."""
    return base + "_{" + spell([token._replace(text=marks.get(token.text, token.text)) for token in tokens]) + "}"


def family_key(label: str) -> str:
    """The key of a name in the table: # stands for each index, and = for one that is repeated, as in h_{ii}."""
    label = re.sub(r"(#\d),?\1", r"\1=", label)
    return re.sub(r"#\d?,?|\*", lambda match: "#" * (match[0] != "*"), label) if "#" in label else label


def _letter(label: str) -> str:
    """The letter under the accents and scripts."""
    words = re.findall(r"\\?[A-Za-z]+", re.split("[_^]", label)[0])
    return next(word for word in words if word not in sp.ACCENT_COMMANDS)


class Names(Sizing, ABC):
    def known(self, label: str | None) -> bool:
        return label in self.scope.table or label in self.scope.sizes

    def lookup(self, label: str, node: Node) -> Term:
        if label in self.scope.sizes:
            return build.size(self.scope.sizes[label])
        return self.instance(self.scope.table[label], (), node)

    def instance(self, definition: Definition, positions: tuple[Term, ...], node: Node) -> Term:
        """A name at the indices in its subscript. Any other free index of its definition is found by its label."""
        values = dict(zip(definition.indices, positions, strict=False))
        for i in sorted(definition.term.indices - values.keys(), key=lambda i: (i.depth, i.data)):
            values[i] = self.index(i.data[0], node, i.data[1], values[i.args[1]] if i.args else None)
        for old, new in values.items():
            self.make(node, build.entry, build.ones(old.data[1]), new, lenient=True)
            if old.args and new.args != (old.args[0], values[old.args[1]]):
                raise fault("this index must run within its group", node.start, node.end)
        moved = {old: new for old, new in values.items() if old is not new}
        return self.make(node, substitute, definition.term, moved) if moved else definition.term

    def symbol(self, node: Node) -> Term:
        label = node.data[0]
        if label in self.bound or (label in self.scope.indices and not self.known(label)):
            index = self.index(label, node)
            if index.args:
                raise fault("an index within a group is not read as a number", node.start, node.end)
            return index
        if self.known(label):
            return self.lookup(label, node)
        if label == "I":
            n = self.unknown(node, "eye")
            self.scope.cost += 12 * (n == ONE)
            return build.eye(n)
        if label == r"\pi":
            return build.pi()
        if label.startswith(r"\bar") and "^" not in label:
            return self.average(node)
        return self.undeclared(label, node)

    def undeclared(self, label: str, node: Node) -> Term:
        letter = _letter(label)
        estimate = label.startswith(r"\hat") and self.scope.laws  # it would be taken as fixed, which nobody means
        if estimate or (len(letter) > 1 and letter not in sp.LETTERS):
            raise fault(f"`{label}` is not defined; a given such as `{label} := ...` defines it", node.start, node.end)
        if self.sizing:
            self.scope.sizes[label] = Dim.of(label)
            return build.size(label)
        shape: Shape = SCALAR
        lower = letter.lstrip("\\").islower()
        kind = 2 if not lower else self.choose(node, _GREEK) if letter in sp.LETTERS else 1 + self.choose(node, _LATIN)
        if kind:
            shape = (self.unknown(node, "symbol"), self.unknown(node, "symbol", "c") if kind == 2 else ONE)
            self.scope.cost += (
                shape.count(ONE) * _CAPITAL_AS_VECTOR if not lower else _LETTER_AS_SCALAR * (shape == SCALAR)
            )
        if label == "e" and shape == SCALAR:
            return build.exp(build.num(1))
        return self.infer(label, shape)

    def infer(self, label: str, shape: Shape) -> Term:
        term = self.scope.inferred[label] = self.declare(label, shape)
        return term

    def declare(self, label: str, shape: Shape, op: str = "sym") -> Term:
        term = Term("random" if label in self.scope.hints.random else op, data=label, shape=shape)
        self.scope.table[label] = Definition(term)
        self.scope.symbols += (term,)
        return term

    def average(self, node: Node) -> Term:
        """A bar that nobody defined is the mean over the index of what is under it."""
        label = node.data[0]
        base = label.removeprefix(r"\bar").strip()
        base = base[1:-1] if base[0] == "{" else base
        family = self.scope.table.get(base + "_{#}")
        under = None if family else self.indexed(base, node, 1)
        limit = family.indices[0].data[1] if family else under.shape[0]  # type: ignore[union-attr]
        i = fresh_index(build.index("i", limit), *([family.term] if family else []))
        body = self.instance(family, (i,), node) if family else self.element(under, base, i, node)  # type: ignore[arg-type]
        return build.name(label, build.mul(build.div(build.num(1), build.size(limit)), build.sum(i, body)))

    # ---- Subscripts

    def subscripted(self, node: Node) -> Term:
        base, tokens = node.args[0], node.data
        if base.kind in ("number", "ones") and base.data in (0, 1):
            dims = [self.dim(size) for size in dimensions(self.parser(tokens), tokens)]
            if base.data == 0 or len(dims) == 1:
                return build.zero(*dims) if base.data == 0 else build.ones(dims[0])
            return build.mul(build.ones(dims[0]), build.transpose(build.ones(dims[1])))
        if base.kind != "symbol":
            return self.select(self.term(base), tokens, node)
        label, head = label_of(node) or "", base.data[0]
        letters = [token.text for token in tokens if self.could_index(token.text)]
        family = self.scope.table.get(family_key(family_label(head, tokens, dict.fromkeys(letters, "#"))))
        if self.known(label) and not (family and any(letter in self.bound for letter in letters)):
            return self.lookup(label, node)
        if found := self.member(head, tokens, node):
            return found
        if self.scope.grouping and (found := self.of_groups(self.scope.grouping, base, tokens, node)):
            return found
        if head == "I" and not self.known(head):
            dims = [self.dim(size) for size in dimensions(self.parser(tokens), tokens)]
            self.fit(node, dims[-1], dims[0], "an identity matrix is square")
            return build.eye(dims[0])
        places = self.places(tokens, 2)
        indexed = any(self.is_index(letter) or letter in _USUAL_INDICES for letter in letters) and len(places) <= 2
        if indexed and all(len(place) == 1 and len(place[0].text) == 1 for place in places):
            return self.entry(base, tokens, node)
        a = self.lookup(head, node) if head in self.scope.table else None
        if a and head not in self.scope.inferred and self.is_selection(a, tokens):
            return self.select(a, tokens, node)
        if a and a.shape[1] == ONE and not a.is_scalar and spell(tokens).isdigit():
            return self.select(a, tokens, node)
        varying = any(self.is_index(letter) or letter in "ij" for letter in letters) and not spell(tokens).isalpha()
        if varying or any(map(self.is_index, letters)) or {"*", "."} & set(spell(tokens)):
            raise fault(f"`{label}` is not defined, and this subscript is not read as an entry", node.start, node.end)
        return self.undeclared(label, node)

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
        return self.is_index(text) or (len(text) == 1 and text.isalpha() and text.islower() and not self.known(text))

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
            return self.index(place[0].text, node, limit, group)
        dim = as_dim(self.term(self.parse(place))) if place else None
        if dim is None or not (dim.parts or dim.constant >= 1):
            message = "a subscript here is an index, a size or a whole number from 1; or declare this name in a given"
            raise fault(message, node.start, node.end)
        return build.size(dim)

    def member(self, head: str, tokens: Tokens, node: Node) -> Term | None:
        """One of a family of names, such as h_i, at these positions."""
        tokens = tuple(token for token in tokens if token.text not in (",", "*", "."))
        free = [t for t in tokens if self.could_index(t.text) or t.text in self.scope.sizes or t.text in "123456789"]
        for chosen in ([t for t in free if self.could_index(t.text)], free):
            marked = [token._replace(text="#") if token in chosen else token for token in tokens]
            key = f"{head}_{{{spell(marked)}}}"
            if len(chosen) == 2 and chosen[0].text == chosen[1].text and key.replace("##", "#=") in self.scope.table:
                key, chosen = key.replace("##", "#="), chosen[:1]
            definition = self.scope.table.get(key) if chosen else None
            if definition and len(definition.indices) != len(chosen):
                raise fault("this name was defined with other indices", node.start, node.end)
            if definition and (len(tokens) == len(node.data) or "," in spell(node.data) or self.scope.grouping):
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
            return build.unit(self.index(places[0][0].text, node))
        if not self.known(head) and (head, len(places)) == (r"\delta", 2):
            return self.select(build.eye(self.unknown(node, "index")), tokens, node)
        count = len(self.places(tokens, 2))
        if not self.known(head) and head.upper() in self.scope.table and count == 2:
            head = head.upper()
        if head.startswith(r"\bar") and head not in self.scope.table.keys() - self.scope.inferred.keys():
            raise fault("say which mean this is, with a given that defines it", node.start, node.end)
        a = self.indexed(head, node, count)
        if count == 2:
            return self.select(a, tokens, node)
        return self.element(a, head, self.position(tokens, node, a.shape[0]), node)

    def indexed(self, head: str, node: Node, count: int) -> Term:
        """The vector or matrix that a letter with `count` indices belongs to. It may be new."""
        if head in self.scope.sizes or (head in self.scope.table and self.scope.table[head].term.is_scalar):
            head = rf"\vec{head}" if head in sp.LETTERS else rf"\vec {head}" if len(head) == 1 else rf"\vec{{{head}}}"
        if head in self.scope.table:
            return self.lookup(head, node)
        if any(re.fullmatch(re.escape(head) + r"_\{?[1-9]\d*\}?", label) for label in self.scope.inferred):
            raise fault(f"declare `{head}`, so that all its subscripts are read as entries", node.start, node.end)
        if len(_letter(head)) > 1 and _letter(head) not in sp.LETTERS:
            return self.undeclared(head, node)
        wide = count == 2 or self.choose(node, (0, _ROW_AS_ENTRY))
        rows = self.unknown(node, "index")
        if rows == ONE:
            raise fault(f"`{head}` is used both with an index and as a scalar", node.start, node.end)
        return self.infer(head, (rows, self.unknown(node, "symbol") if wide else ONE))

    def element(self, a: Term, head: str, i: Term, node: Node) -> Term:
        """Entry i of a column. Of an undeclared lower-case matrix it is row i, as a column, as x_i usually is."""
        if a.shape[1] != ONE and head in self.scope.inferred and _letter(head).lstrip("\\").islower():
            return build.name(head + "_{#1}", build.transpose(self.make(node, build.row, a, i, lenient=True)), i)
        return self.make(node, build.entry, a, i, lenient=True)

    def select(self, a: Term, tokens: Tokens, node: Node) -> Term:
        """An entry, a row, a column or a run of rows."""
        rows, columns = a.shape
        ends = split(tokens, ":")
        if len(ends) == 2 and all(ends) and "," not in spell(tokens):
            first, last = (self.dim(self.parse(end)) for end in ends)
            return self.make(node, build.part, a, first.minus(ONE), last.minus(first).plus(ONE))
        grouped = self.scope.grouping and self.scope.grouping.shape[0] == rows and columns == ONE
        places = self.places(tokens, 1 if columns == ONE and spell(tokens).isdigit() else 2)
        dots = [spell(place) in ("*", ".", ":") for place in places]
        if len(places) > 2 or all(dots) or (grouped and any(dots)):
            raise fault("this subscript is not read", node.start, node.end)
        if any(dots):
            i = self.position(places[dots[0]], node, a.shape[dots[0]])
            return self.make(node, build.column if dots[0] else build.row, a, i, lenient=True)
        if grouped and self.scope.grouping and len(places) == 2:
            i = self.position(places[0], node, self.scope.grouping.shape[1])
            j = self.position(places[1], node, rows, i)
            if j.args != (self.scope.grouping, i) or i.op != "index":
                raise fault("the second index must run within the group of the first", node.start, node.end)
            return self.make(node, build.entry, a, j, lenient=True)
        if len(places) == 1 and rows == ONE != columns:
            a = build.transpose(a)
        positions = [self.position(place, node, limit) for place, limit in zip(places, a.shape, strict=False)]
        return self.make(node, build.entry, a, *positions, lenient=True)
