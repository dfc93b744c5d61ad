"""What has a variable of its own: derivatives and optima."""

from abc import ABC, abstractmethod

from derivations.latex.alternatives import Alternative
from derivations.latex.errors import Cause, fault
from derivations.latex.nodes import Node, head_of
from derivations.latex.ranges import Ranges
from derivations.latex.statements import chains
from derivations.latex.tokens import split
from derivations.terms import ONE, Relation, Term, build, mentions, subterms
from derivations.terms.rewrite import outside, substitute, summands, unfolded, with_args
from derivations.terms.term import MOMENTS

MAX_ORDER = 4


def _order(term: Term) -> int:
    """How deeply derivatives are nested in a term."""
    orders: dict[Term, int] = {}
    for t in subterms(term):
        orders[t] = {"grad": 1, "hessian": 2}.get(t.op, 0) + max((orders[arg] for arg in t.args), default=0)
    return orders[term]


def constrains(relation: Relation, symbol: Term) -> bool:
    return mentions(relation.left, symbol) or mentions(relation.right, symbol)


def _is_square_of_symbol(term: Term) -> bool:
    return term.op == "power" and term.args[0].op == "sym" and term.args[1] is build.num(2)


def _is_observed(name: Term) -> bool:
    """Whether a name is the response, or was given a law, for which it is written in hidden draws."""
    draws = (t for t in subterms(name) if t.op == "random")
    own = (rf"\vec{{{name.data.split('_{#')[0]}", rf"\operatorname{{vec}}({name.data.split('_')[0]})")
    return name.data.split("_")[0] in ("y", "Y") or any(t.data.startswith(own) for t in draws)


def _has_noise(name: Term) -> bool:
    """Whether a name is something plus an error, as data are."""
    pieces = (piece.args[0] if piece.op == "entry" else piece for piece in summands(name.args[0]))
    return any(piece.op == "random" and piece.data in (r"\varepsilon", "e", "u") for piece in pieces)


class Binders(Ranges, ABC):
    @abstractmethod
    def relate(self, op: str, left: Term, right: Node, node: Node) -> tuple[Relation, Term]: ...

    def derivative(self, node: Node) -> Term:
        f = self.term(node.args[0])
        if _order(f) + len(node.args[1:]) > MAX_ORDER:
            raise fault(f"a derivative may be of order {MAX_ORDER} at most", node.start, node.end)
        variables = [self.term(arg) for arg in node.args[1:]]
        moving = set(subterms(*variables))
        if node.args[0].kind == "apply" and not any(mentions(f, t) for t in moving if not t.args and t.op != "num"):
            raise fault("is the point put in before the derivative, or after it?", node.start, node.end)
        subject = f.data if f.op in ("sym", "random") and f not in moving else "c"
        is_matrix_path = subject.isupper() and all(v.is_scalar for v in variables)  # as in dA/dt
        undeclared = any(t in self.scope.inferred.values() for t in subterms(f, *variables))
        if undeclared and (is_matrix_path or subject.lower() not in ("a", "b", "c")):  # those are constants by custom
            message = f"is `{subject}` a function here? Define it, as in `{subject} := ...`, or declare it fixed"
            raise fault(message, node.start, node.end, Cause.FUNCTION, subject)
        bare = [v.args[0] if v.op == "transpose" else v for v in variables]
        if len(bare) == 2 and bare[0] is bare[1] and self.is_variable(bare[0]):
            self.check_data_fixed(f, bare[0], node)
            return self.make(node, build.hessian, f, bare[0], lenient=True)
        for variable in reversed(variables):
            layout = Alternative.ROW if f.is_scalar else Alternative.JACOBIAN
            f = self.differentiate(f, variable, node)
            f = build.transpose(f) if variable.shape[1] == ONE != variable.shape[0] and self.takes(layout) else f
        return f

    def check_data_fixed(self, f: Term, variable: Term, node: Node) -> None:
        """The data y are held fixed. That is one of two meanings where the variable reaches f through y."""
        symbol = variable.args[0] if _is_square_of_symbol(variable) else variable
        if symbol.op not in ("sym", "random"):
            return
        names = [t for t in subterms(f) if t.op == "name" and t.random and t is not f and mentions(t, symbol)]
        in_law = any(mentions(f, leaf) and mentions(law, symbol) for leaf, law in self.scope.laws)
        is_hidden = (in_law and not mentions(f, symbol)) or any(map(_is_observed, names))
        is_design = symbol.data in self.scope.modelled & {"x", "X"}
        data = [t for t in names if _is_observed(t) or _has_noise(t) or (is_design and t.data == r"\hat\beta")]
        if (is_hidden and f.random and not symbol.random) or (data and symbol in outside(data.__contains__, f)):
            message = (
                f"are the data held fixed as `{symbol.data}` varies, or do they vary with it? "
                r"Write out the criterion in a new letter, as in \|y - Xb\|^2, or take a mean"
            )
            raise fault(message, node.start, node.end, Cause.AMBIGUOUS)

    def is_variable(self, term: Term) -> bool:
        whole = term.op == "name" and unfolded(term).op not in ("entry", "part", "size", "num") and not term.indices
        return whole or term.op in ("sym", "random") or _is_square_of_symbol(term)

    def differentiate(self, f: Term, variable: Term, node: Node) -> Term:
        """The derivative by a part of a symbol is that part of the derivative by all of it."""
        if variable.op == "transpose":
            return build.transpose(self.differentiate(f, variable.args[0], node))
        if self.is_variable(variable):
            if variable.op == "name" and not mentions(f, variable):
                raise fault("this is a defined name, and the function is not written in it", node.start, node.end)
            inside = [t for t in subterms(variable) if t.op in ("sym", "random")]
            if variable.op == "name" and len(inside) == 1 and inside[0] in outside(lambda t: t is variable, f):
                raise fault(f"write this without `{inside[0].data}`, which varies with it", node.start, node.end)
            self.check_data_fixed(f, variable, node)
            if not (f.is_scalar or variable.is_scalar):
                self.fit(node, f.shape[1], ONE, "the derivative of a row or a matrix by a vector is not read")
            return self.make(node, build.grad, f, variable, lenient=True)
        piece = unfolded(variable)
        if piece.op not in ("entry", "part") or not self.is_variable(piece.args[0]):
            raise fault("a derivative is by a symbol, or a part of one", node.start, node.end)
        whole = self.differentiate(f, piece.args[0], node)
        if f.is_scalar:
            return with_args(piece, (whole, *piece.args[1:]))
        if piece.op == "part":
            return build.part(whole, piece.data, piece.shape[0])
        return build.transpose(build.row(whole, piece.args[1]))

    def optimum(self, node: Node) -> Term:
        """Under it stands the variable, with its set or its sign, and after a colon any other constraints."""
        op, low = node.data
        if not low or op not in ("argmin", "argmax"):
            raise fault(r"say what varies, as in \min_b or \arg\max_b", node.start, node.end, Cause.UNSUPPORTED)
        head, *conditions = split(low, ":")
        chain, *others = chains(head, self.scope.grammar)
        label = head_of(chain.sides[0]) or ""
        new = not self.known(label) or label in self.scope.constrained
        outer, self.varied = self.varied, self.varied | {label}
        variable = self.term(chain.sides[0])
        symbol = variable.args[0] if _is_square_of_symbol(variable) else variable
        members = chain.sides[1] if chain.operators == ("in",) else None
        if others or symbol.op != "sym" or (members and (members.kind, members.data) != ("set", "real")):
            raise fault("an optimum is over one fixed, real symbol", low[0].start, low[-1].end)
        if members:
            sizes = [self.dim(size) for size in members.args] or [ONE]
            self.make(node, build.add, variable, build.zero(*sizes), lenient=True)
        stated = [chain] * (not members) + [c for text in conditions for c in chains(text, self.scope.grammar)]
        limits = [
            self.relate(sign, self.term(left), right, node)[0]
            for each in stated
            for sign, left, right in zip(each.operators, each.sides, each.sides[1:], strict=False)
        ]
        limits = [h._replace(left=symbol) if h == (">", variable, build.num(0)) else h for h in limits]
        self.constrain(limits, symbol, new, node)
        f = self.term(node.args[0])
        self.varied = outer
        self.check_data_fixed(f, variable, node)
        f, variable = self.freed(f, variable, symbol, limits, node)
        return self.make(node, getattr(build, op), f, variable)

    def constrain(self, limits: list[Relation], symbol: Term, new: bool, node: Node) -> None:
        """A constraint under an optimum becomes a hypothesis, so it must be on a symbol that is used nowhere else."""
        if added := [limit for limit in limits if limit not in self.scope.hypotheses]:
            if not new or symbol.data in self.scope.constrained or not all(constrains(h, symbol) for h in added):
                raise fault("a constraint here must be on a letter that is new", node.start, node.end)
            self.scope.constrained |= {symbol.data}
            self.scope.hypotheses += tuple(added)

    def freed(self, f: Term, variable: Term, symbol: Term, limits: list[Relation], node: Node) -> tuple[Term, Term]:
        """A given may state the sign of the variable. Any other on a parameter speaks of its true value alone."""
        given = [h for h in self.scope.hypotheses if constrains(h, symbol) and h not in limits]
        if all(
            symbol in (h.left, h.right) and h.op != "=" and {h.left.op, h.right.op} & {"num", "zero"} for h in given
        ):
            return f, variable
        if limits or symbol is not variable or not any(mentions(law, symbol) for _, law in self.scope.laws):
            message = (
                rf"do the givens on `{symbol.data}` constrain it here? Write \arg\min_{{b : Ab = c}}, or a new letter"
            )
            raise fault(message, node.start, node.end)
        free = build.sym(symbol.data + "^*", *symbol.shape)
        return self.evaluated(node, f, {symbol: free}), free

    def evaluated(self, node: Node, f: Term, values: dict[Term, Term]) -> Term:
        """A function at a point. A mean would capture a random point, and would not see a change in a law."""
        in_law = any(mentions(law, old) for _, law in self.scope.laws for old in values)
        if any(t.op in MOMENTS for t in subterms(f)) and (in_law or any(new.random for new in values.values())):
            raise fault("a mean is not read at a random point, or as a function of its law", node.start, node.end)
        return self.make(node, substitute, f, values)
