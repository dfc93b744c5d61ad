"""What a symbol means: a name, a size, an index, a mean, or something new."""

import re
from abc import ABC

from derivations.latex import spellings as sp
from derivations.latex.errors import fault
from derivations.latex.nodes import Node
from derivations.latex.scope import Definition
from derivations.latex.sizing import Sizing
from derivations.latex.tokens import Tokens, spell
from derivations.terms import ONE, SCALAR, Dim, Shape, Term, build
from derivations.terms.rewrite import fresh_index, substitute

# The costs of shapes that an undeclared symbol can take. A lower-case Greek letter is a scalar where it can be.
_GREEK, _LATIN = (0, 10, 14), (0, 3)
_LOWER_CASE, _CAPITAL = (0, 0, 1), (0, 2, 12)  # as a matrix, as a row or a column, and as a scalar
_ROW_AS_ENTRY = 5
USUAL_INDICES = frozenset("ijklt")  # these make an entry even of an undeclared symbol
INDICES = USUAL_INDICES | frozenset("mrsuv")  # other letters make a name, as in x_f, unless a sum binds them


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
        if label in self.scope.constrained - self.varied:
            raise fault(f"`{label}` is the variable of an optimum; use another letter here", node.start, node.end)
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
        if label in ("i", "j") and not self.sizing:
            raise fault("an index is read only in a subscript, and takes no condition", node.start, node.end)
        if self.seems_defined(label) or (len(letter) > 1 and letter not in sp.LETTERS):
            raise fault(f"`{label}` is not defined; a given such as `{label} := ...` defines it", node.start, node.end)
        if self.sizing:
            self.scope.sizes[label] = Dim.of(label)
            return build.size(label)
        shape: Shape = SCALAR
        lower = letter.lstrip("\\").islower()
        kind = 2 if not lower else self.choose(node, _GREEK) if letter in sp.LETTERS else 1 + self.choose(node, _LATIN)
        if kind:
            shape = (self.unknown(node, "symbol"), self.unknown(node, "symbol", "c") if kind == 2 else ONE)
            self.scope.cost += (_LOWER_CASE if lower else _CAPITAL)[shape.count(ONE)]
        if label == "e" and shape == SCALAR:
            return build.exp(build.num(1))
        return self.infer(label, shape, node)

    def seems_defined(self, label: str) -> bool:
        """Whether nobody would mean by this an arbitrary fixed symbol: an estimate, or e beside ê."""
        table = self.scope.table
        random = label.startswith(r"\hat") or (label == "e" and r"\hat e" in table)
        entries = label.isupper() and label + "_{##}" in table
        return bool(random and self.scope.laws) or entries or (label.startswith(r"\bar") and "_" in label)

    def infer(self, label: str, shape: Shape, node: Node) -> Term:
        if label == "Y" and shape[1] == ONE and self.scope.laws and "y" in self.scope.table:
            raise fault("`Y` is not defined; the response is `y`", node.start, node.end)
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
        if family := self.scope.table.get(base + "_{#}"):
            i = fresh_index(build.index("i", family.indices[0].data[1]), family.term)
            body = self.instance(family, (i,), node)
        else:
            if base in self.scope.sizes or self.known(base + "^2"):
                raise fault(f"`{label}` is not defined", node.start, node.end)
            under = self.indexed(base, node, 1)
            i = fresh_index(build.index("i", under.shape[0]), under)
            body = self.element(under, base, i, node)
        if self.scope.grouping and self.scope.grouping.shape[1] == i.data[1]:
            raise fault("is this mean weighted by the sizes of the groups? Define it", node.start, node.end)
        return build.name(label, build.mul(build.div(build.num(1), build.size(i.data[1])), build.sum(i, body)))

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
        return self.infer(head, (rows, self.unknown(node, "symbol") if wide else ONE), node)

    def element(self, a: Term, head: str, i: Term, node: Node) -> Term:
        """Entry i of a column. Of an undeclared lower-case matrix it is row i, as a column, as x_i usually is."""
        if a.shape[1] != ONE and head in self.scope.inferred and _letter(head).lstrip("\\").islower():
            return build.name(head + "_{#1}", build.transpose(self.make(node, build.row, a, i, lenient=True)), i)
        return self.make(node, build.entry, a, i, lenient=True)
