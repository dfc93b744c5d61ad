"""What a symbol means: a name, a size, an index, a mean, or something new."""

import re
from abc import ABC

from derivations.latex import spellings as sp
from derivations.latex.alternatives import Alternative
from derivations.latex.errors import Cause, fault
from derivations.latex.nodes import Node
from derivations.latex.scope import Definition
from derivations.latex.shape_conventions import DATA, Use, is_small, letter_of
from derivations.latex.shape_conventions import label_of as label_of
from derivations.latex.shapes import FAR_FETCHED, Options, unknowns
from derivations.latex.sizing import Sizing
from derivations.latex.tokens import Tokens, spell
from derivations.terms import ONE, SCALAR, Dim, Relation, Shape, Term, build, conditions
from derivations.terms.rewrite import fresh_index, substitute

# What each shape of an undeclared symbol costs. Of two small letters, the Greek one is likelier the scalar.
_LATIN_COLUMN, _GREEK_COLUMN, _UNLIKELY_SCALAR, _ROW_AS_ENTRY = 3, 4, 2, 5
_DATA, _CAPITAL = (0, 6, 7), (0, 10, 12)  # as a matrix, as a row or a column, and as a scalar
_USUAL = {"Y": "y", r"\hat Y": r"\hat y", r"\bar Y": r"\bar y"}
_GRAND = r"\mu_{grand}"
USUAL_INDICES = frozenset("ijklt")  # these make an entry even of an undeclared symbol
INDICES = USUAL_INDICES | frozenset("mrsuv")  # other letters make a name, as in x_f, unless a sum binds them


def family_label(base: str, tokens: Tokens, marks: dict[str, str]) -> str:
    """A label with #, or #1 and #2, in the place of its indices."""
    return base + "_{" + spell([token._replace(text=marks.get(token.text, token.text)) for token in tokens]) + "}"


def family_key(label: str) -> str:
    """The key of a name in the table: # stands for each index, and = for one that is repeated, as in h_{ii}."""
    label = re.sub(r"(#\d),?\1", r"\1=", label)
    return (
        re.sub(r"\*+}", "}", re.sub(r"#\d?,?", "#", re.sub(r"[*.],?(?=[#*.}])", "*", label))) if "#" in label else label
    )


class Names(Sizing, ABC):
    def is_spare(self, label: str) -> bool:
        """Whether a name, such as r or S, is one that the author did not define, and may reuse for something else."""
        name = self.scope.table[label].term
        is_letter = len(label) == 1 and label != "y" and (label in self.scope.modelled or self.known(label + "^2"))
        return is_letter and name.op == "name" and name.is_scalar and name not in self.scope.written

    def known(self, label: str | None) -> bool:
        return label in self.scope.table or label in self.scope.sizes

    def lookup(self, label: str, node: Node) -> Term:
        if label in self.scope.sizes:
            return build.size(self.scope.sizes[label])
        return self.instance(self.scope.table[label], (), node)

    def instance(self, definition: Definition, positions: tuple[Term, ...], node: Node) -> Term:
        """A name at the indices in its subscript. Any other free index of its definition is found by its label."""
        if redefined := self.scope.outdated(definition.term):
            label = redefined.replace("#1", "i").replace("#2", "j")
            message = f"it is not clear what this means after the new `{label}`; define it too"
            raise fault(message, node.start, node.end, Cause.AMBIGUOUS)
        values = dict(zip(definition.indices, positions, strict=False))
        for i in sorted(definition.term.indices - values.keys(), key=lambda i: (i.depth, i.data)):
            values[i] = self.index(i.data[0], node, i.data[1], values[i.args[1]] if i.args else None)
        exists: list[Relation] = []
        for k, (old, new) in enumerate(values.items()):
            self.make(node, build.entry, build.ones(old.data[1]), new, lenient=True)
            first = definition.first if k == 0 else 1
            if first is not None and (new.op == "position" or first > 1):
                exists += [Relation(">=", new, build.num(first))]
                exists += [Relation("<=", new, build.size(old.data[1]))] * (new.op == "position")
            if old.args and new.args != (old.args[0], values[old.args[1]]):
                raise fault("this index must run within its group", node.start, node.end)
        moved = {old: new for old, new in values.items() if old is not new}
        term = self.make(node, substitute, definition.term, moved) if moved else definition.term
        return conditions.where(term, conditions.indicator(*exists)) if exists else term

    def usual(self, node: Node) -> Node:
        """Y is the response y and e_i a residual, unless they are declared."""
        base = node.args[0] if node.kind == "sub" else node
        if base.kind == "symbol" and r"\bar x" in self.scope.modelled and not self.known(label_of(node)):
            indexed = node is not base and len(node.data) == 1 and node.data[0].text in USUAL_INDICES
            if base.data[0] == ("X" if indexed else r"\bar X"):  # on a straight line, X_i is the predictor
                small = base._replace(data=("x" if indexed else r"\bar x", False))
                return small if node is base else node._replace(args=(small,))
        if base.kind != "symbol" or self.known(base.data[0]) or self.known(label_of(node)):
            return node
        label, meant = base.data[0], None
        several = Use.LIKELY_COLUMN in self.use("B")  # Y - XB has a column for each response
        if label in _USUAL and "y" in self.scope.modelled and not (self.known("Y") or several):
            meant = _USUAL[label] if node is base or not self.known(label + "_{#}") else None
        elif label == "e" and node is not base and r"\hat e" in self.scope.modelled and not self.known("e_{#}"):
            meant = None if Use.WIDE in self.use("e_") else self.meaning_of_e()
        if meant is None:
            return node
        base = base._replace(data=(meant, base.data[1]))
        return node._replace(args=(base,)) if node.kind == "sub" else base

    def meaning_of_e(self) -> str:
        """The residuals, except that a given about moments speaks of the errors."""
        assumed = "given" in self.above and {"mean", "var", "cov", "corr", "sd"} & set(self.above)
        is_error = Alternative.ERRORS in self.scope.hints.taken and self.known(r"\varepsilon")
        return r"\varepsilon" if assumed or is_error else r"\hat e"

    def use(self, label: str) -> Use:
        return self.scope.uses.get(label, Use.NONE)

    def symbol(self, node: Node) -> Term:
        label = node.data[0]
        self.free_if_spare(label)
        subscript = label in ("i", "j") or (label in ("k", "s", "t") and Use.FREE in self.use(label))
        if label in self.bound or (
            not self.known(label) and (self.is_index(label) or (subscript and not (self.sizing and label == "k")))
        ):
            index = self.index(label, node)
            if index.args:
                raise fault("an index within a group is not read as a number", node.start, node.end)
            return index
        if label in self.scope.constrained - self.varied:
            raise fault(f"`{label}` is the variable of an optimum; use another letter here", node.start, node.end)
        if label == r"\mu" and self.scope.grouping and label in self.scope.modelled and self.takes(Alternative.GRAND):
            return self.lookup(_GRAND, node) if self.known(_GRAND) else self.infer(_GRAND, SCALAR, node)
        if self.known(label):
            return self.lookup(label, node)
        if label == "I":
            n = self.unknown(node, "eye")
            self.refuse_shrunk(n == ONE and "law" in self.above and "given" in self.above)
            self.scope.cost += 12 * (n == ONE)
            return build.eye(n)
        if label == "e" and r"\hat e" in self.scope.modelled and self.choose(node, (0, 1)) == 0:
            if node.data[1] and self.takes(Alternative.ONES):
                return build.ones(self.unknown(node, "ones"))
            self.takes(Alternative.ERRORS)
            return self.lookup(self.meaning_of_e(), node)
        if label == r"\pi":
            return build.pi()
        if label.startswith(r"\bar") and "^" not in label:
            return self.average(node)
        return self.undeclared(label, node)

    def free_if_spare(self, label: str) -> None:
        """The S of tr(S) is not the model's root of S², nor is the s of w_s."""
        if label in self.scope.modelled and self.is_spare(label):
            use = self.use(label)
            if use & (Use.WIDE | Use.FREE) or (Use.COUNTED in use and not use & Use.SQUARED and label.isupper()):
                self.take_over(label, SCALAR)

    def take_over(self, label: str, shape: Shape) -> None:
        """Forget what this label meant, and the names that it would now be confused with."""
        table, lost = self.scope.table, [label]
        family = table.get(label + "_{#}")
        lost += [label + "^2"] * (shape[0] == shape[1]) + [label + "_{##}"] * (ONE not in shape)
        lost += [label + "_{#}"] * bool(family and (family.indices[0].data[1], ONE) == shape)
        for key in lost:
            table.pop(key, None)
        self.scope.modelled -= set(lost)
        self.scope.inferred.pop(label, None)

    def undeclared(self, label: str, node: Node) -> Term:
        letter = letter_of(label)
        if self.seems_defined(label) or (len(letter) > 1 and letter not in sp.LETTERS):
            raise fault(
                f"`{label}` is not defined; a given such as `{label} := ...` defines it",
                node.start,
                node.end,
                Cause.UNDEFINED,
                label,
            )
        if self.sizing:
            self.scope.sizes[label] = Dim.of(label)
            return build.size(label)
        shape = self.small_shape(label, node) if is_small(label) else self.capital_shape(label, node)
        if label == "e" and shape == SCALAR:
            return build.exp(build.num(1))
        return self.infer(label, shape, node)

    def is_dotted(self, label: str) -> bool:
        """Whether this reading takes a letter for a column because of the sign beside it."""
        use = self.use(label)
        may_be = Use.DOTTED in use and not use & (Use.WIDE | Use.SCALAR) and is_small(label)
        return may_be and letter_of(label) not in sp.LETTERS and self.takes(Alternative.VECTORS)

    def small_shape(self, label: str, node: Node) -> Shape:
        use, column = self.use(label), _GREEK_COLUMN if letter_of(label) in sp.LETTERS else _LATIN_COLUMN
        costs = {0: 0, 1: column, 2: FAR_FETCHED}  # by the number of its sizes
        if self.is_dotted(label):
            costs = {1: 0}
        elif use & (Use.WIDE | Use.LIKELY_COLUMN):
            costs = {1: 0, **({} if Use.WIDE in use else {0: _UNLIKELY_SCALAR}), 2: FAR_FETCHED}
        count = list(costs)[self.choose(node, list(costs.values()))]
        rows = self.unknown(node, "symbol") if count else ONE
        columns = self.unknown(node, "symbol", "c") if count == 2 else ONE
        declared_row = rows == ONE != columns and not unknowns(columns)  # as x₀ may be in x₀β
        self.refuse_shrunk(count > 0 and not declared_row and ONE in (rows, columns)[:count])
        return rows, columns

    def capital_shape(self, label: str, node: Node) -> Shape:
        use = self.use(label)
        variable = label in self.scope.hints.random and not use & (Use.WIDE | Use.LIKELY_COLUMN)
        if variable and self.choose(node, (0, 1)) == 0:
            return SCALAR
        shape = self.unknown(node, "symbol"), self.unknown(node, "symbol", "c")
        self.refuse_shrunk(shape == SCALAR and Use.WIDE in use)
        self.scope.cost += (_DATA if letter_of(label) in DATA else _CAPITAL)[shape.count(ONE)]
        return shape

    def refuse_shrunk(self, shrunk: bool) -> None:
        """Give up a reading that mends a misfit by shrinking a symbol, unless a given has made a size 1."""
        if shrunk and ONE not in self.scope.sizes.values():
            raise Options([], self.scope.cost)

    def seems_defined(self, label: str) -> bool:
        """Whether nobody would mean by this an arbitrary fixed symbol: an estimate, a mean, or H beside h_ij."""
        table = self.scope.table
        random = label.startswith(r"\hat")
        entries = label.isupper() and label + "_{##}" in table
        return bool(random and self.scope.laws) or entries or (label.startswith(r"\bar") and "_" in label)

    def infer(self, label: str, shape: Shape, node: Node) -> Term:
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
        if len(letter_of(head)) > 1 and letter_of(head) not in sp.LETTERS:
            return self.undeclared(head, node)
        wide = count == 2 or Use.WIDE in self.use(head + "_") or self.choose(node, (0, _ROW_AS_ENTRY))
        rows = self.unknown(node, "index")
        if rows == ONE:
            raise fault(f"`{head}` is used both with an index and as a scalar", node.start, node.end)
        columns = self.unknown(node, "symbol") if wide else ONE
        self.scope.tables |= {head} if count == 2 else set()
        self.refuse_shrunk(columns == ONE and (count == 2 or Use.WIDE in self.use(head + "_")))
        return self.infer(head, (rows, columns), node)

    def element(self, a: Term, head: str, i: Term, node: Node) -> Term:
        """Entry i of a column. Of an undeclared lower-case matrix it is row i, as a column, as x_i usually is."""
        if a.shape[1] != ONE and head in self.scope.inferred and (is_small(head) or letter_of(head) in DATA):
            return build.name(head + "_{#1}", build.transpose(self.make(node, build.row, a, i, lenient=True)), i)
        return self.make(node, build.entry, a, i, lenient=True)
