"""What a given does to the scope: it declares, defines, gives a law, or is a hypothesis."""

import re

from derivations.latex import readers
from derivations.latex.definitions import Definitions
from derivations.latex.errors import Cause, fault
from derivations.latex.names import label_of
from derivations.latex.nodes import Node, head_of
from derivations.latex.revisions import Shifted, column_of, diagonal_of, is_diagonal, replace
from derivations.latex.scope import Definition, Restart
from derivations.latex.statements import Chain
from derivations.latex.tokens import spell
from derivations.latex.trees import letters
from derivations.terms import ONE, SCALAR, Relation, Term, build, mentions, subterms
from derivations.terms.term import MOMENTS

_ESTIMATE = re.compile(r"\\hat[^_^]+(\^2|_\{[A-Za-z]{2,}\})|[sS]\^2")  # σ̂², β̂ with a word, or s²


class Givens(Definitions):
    def state(self, chain: Chain, own: bool) -> None:
        """`own` says that the user wrote this given, and the model did not."""
        first, last = chain.sides[0], chain.sides[-1]
        node = first._replace(end=last.end)
        self.scope.indices = {}
        self.own, self.scope.limits, self.above = own, (), ["given"]
        before, has_errors = self.scope.symbols, {"y", r"\varepsilon"} <= self.scope.modelled
        response = self.scope.table["y"].term if has_errors else None
        if any(reader(self, chain) for reader in readers.GIVENS):
            drawn = [t for t in self.scope.symbols if t.op == "random" and t not in before]
            whole = first.kind == "symbol" or (first.kind == "sub" and self.is_family(first))
            if response and drawn and whole and head_of(first) in ("y", r"\varepsilon"):
                self.check_reaches_response(drawn, response, node)
            self.scope.indices = {}
            return
        self.set_conditions(chain)
        if set(chain.qualifiers) - {"independently", "iid"} or len(chain.sides) <= len(chain.operators) > 1:
            raise fault("this given is not read", node.start, node.end)
        if (
            chain.operators in (("=",), (":=",), ("~",), ("iid",))
            and {r"\beta", r"\varepsilon"} & self.scope.uses.keys()
        ):
            first = self.usual(first) if head_of(first) != "e" else first
        if has_errors and self.makes_e_the_error(chain):
            self.scope.table["e"] = self.scope.table[r"\varepsilon"]
        match chain.operators:
            case ():
                raise fault(r"a given is a relation, a definition (:=) or a declaration (\in)", node.start, node.end)
            case ("is random",):
                self.randomise(self.term(first), first)
            case (_,) if len(chain.sides) == 1:
                raise fault("this given is not read", node.start, node.end)
            case ("in",) if last.kind == "set":
                self.declaration(first, last)
            case (":=", *rest):
                self.definition(first, chain.sides[1], own)
                if rest:
                    self.state(Chain((first, *chain.sides[2:]), tuple(rest)), own)
            case ("=",) if own and self.names_moment_of_errors(first, last):
                self.state(chain._replace(sides=(last, first)), own)
                self.scope.unsure = "a new letter for a moment of the errors was taken to replace the model's value"
            case ("=",) if self.is_definition(first, last):
                self.definition(first, last, own)
            case ("~",) | ("iid",) if last.kind == "law" and self.distribution(
                first, last, chain.operators[0] == "iid"
            ):
                pass
            case _:
                left = self.term(first)
                for op, side in zip(chain.operators, chain.sides[1:], strict=False):
                    relation, left = self.relate(op, left, side, node)
                    if len(chain.operators) == 1 and own and self.revises(relation, first, side, node):
                        break
                    if not chain.conditions:
                        if self.fixes_index(relation, node, len(chain.operators) == 1):
                            self.state(chain, own)
                            break
                        self.check_diagonal(relation, node)
                    for each in (relation, *self.for_every_parameter(relation)):
                        self.hypothesis(self.restricted(each), node)
        self.scope.indices = {}

    def names_moment_of_errors(self, name: Node, moment: Node) -> bool:
        """Who writes Σ = Var(ε) means any Σ."""
        is_new = name.kind == "symbol" and not self.known(label_of(name))
        if not (is_new and moment.kind == "call" and r"\varepsilon" in self.scope.modelled & letters(moment)):
            return False
        term = self.term(moment)
        is_plain = all(t.op != "add" or self.shifted(t) for t in subterms(term))
        return term.op in MOMENTS and is_plain and letters(moment) <= {r"\varepsilon", *"Xxijt"}

    def makes_e_the_error(self, chain: Chain) -> bool:
        """After a moment of e, or y = Xβ + e with no estimate in it, e is the error, and no residual."""
        first, last = chain.sides[0], chain.sides[-1]
        is_moment = first.kind == "call" and first.data[0] in ("mean", "var", "cov") and "e" in letters(first)
        is_last = chain.operators == ("=",) and last.kind == "add" and head_of(last.args[-1]) == "e"
        has_parameter, has_estimate = (
            any(label.startswith(marks) for label in self.scope.uses) for marks in ((r"\beta", r"\mu"), r"\hat")
        )
        is_model = is_last and head_of(first) in ("y", "Y") and has_parameter and not has_estimate
        return (is_moment or is_model) and not (self.known("e") or self.known("e_{#}"))

    def for_every_parameter(self, relation: Relation) -> list[Relation]:
        """An estimator is unbiased, E[Cy] = β, at every β: so the slopes of the sides in β are equal too."""
        op, left, right = relation
        beta = self.scope.table[r"\beta"].term if r"\beta" in self.scope.modelled else None
        if op != "=" or beta is None or beta.op != "sym" or left.shape[1] != ONE:
            return []
        chosen = [t for t in subterms(left) if t.op == "sym" and t.data not in self.scope.modelled]
        estimates = any(
            t.op == "mean" and t.args[0].random and any(mentions(t, c) for c in chosen) for t in subterms(left)
        )
        weighs_data = any(self.scope.sizes.get("n") in t.shape for t in chosen)
        if not (estimates and (mentions(right, beta) or weighs_data)) or left.random or right.random:
            return []
        return [Relation("=", build.grad(left, beta), build.grad(right, beta))]

    def check_reaches_response(self, drawn: list[Term], old: Term, node: Node) -> None:
        """A new law for the response or the errors must not leave the fit to the old one."""
        now = [self.scope.table[key].term for key in ("y", "y_{#}") if key in self.scope.table]
        if not any(mentions(y, leaf) for y in now for leaf in drawn):
            message = "this law cannot replace that of the model; state the whole model in `none`"
            raise fault(message, node.start, node.end, Cause.CONFLICT)
        if not any(mentions(y, old) for y in now):
            self.scope.stale[old] = "y"

    def is_definition(self, name: Node, formula: Node) -> bool:
        """Whether an equation gives a new letter in terms of other symbols, as b = (X'X)^{-1}X'y does."""
        if name.kind == "sub" and self.is_family(name) and (head := head_of(name)) and head != "e":
            taken = any(label.startswith(head + "_") for label in self.scope.table) or self.known(head)
            return (
                not taken
                and self.usual(name) is name
                and self.term(formula).random
                and head not in self.scope.hints.random
            )
        is_estimate = _ESTIMATE.fullmatch(label_of(name) or "")
        label = label_of(name) if name.kind == "symbol" or (is_estimate and not self.is_taken(name)) else None
        if label is None or self.known(label) or label in ("I", "i", "j") or label.startswith(r"\bar"):
            return False
        body = self.term(formula)
        if label in ("s^2", "S^2") and not (
            body.is_scalar and (body.random or any(t.op == "sum" for t in subterms(body)))
        ):
            return False  # only a sample variance has this name
        return not self.known(label) and not body.indices and any(t.op in ("sym", "random") for t in subterms(body))

    def is_taken(self, name: Node) -> bool:
        """Whether this is a power or an entry of something that has a meaning."""
        return self.known(head_of(name)) if name.kind == "power" else self.is_family(name)

    def revises(self, relation: Relation, first: Node, last: Node, node: Node) -> bool:
        """Take an equation that replaces a moment, the model's equation, or the formula for one of its names."""
        op, left, right = relation
        if op == "~" and (subject := self.shifted(left)) and not subject.place:
            self.new_law(subject, right, node)
            return True
        if op != "=":
            return False
        self.check_lags(first, last, node)
        limits = self.limits_on(relation)
        if self.new_moment(left, right, limits, node) or self.new_moment(right, left, limits, node):
            return True
        if limits:
            return False
        if left.op == "sym" and right.random and left.data not in self.scope.modelled and not mentions(right, left):
            replace(self.scope, left, build.name(left.data, right))  # it was declared only for its shape
            return True
        for name, term, body in ((first, left, right), (last, right, left)):
            if head_of(self.usual(name)) in self.scope.modelled and self.new_equation(term, body, node):
                return True
            is_stated = name is last and (body.op == "entry" or body.indices - term.indices)  # as x₁ = x̄ is
            if label_of(name) and not is_stated and self.redefines(term, body):
                self.name(self.usual(name), body, ())
                return True
            if self.rearranged_equation(term, body, node) or self.solves_for_estimate(name, term, body):
                return True
        self.check_estimating(relation, node)
        self.check_structural(relation, node)
        return False

    def solves_for_estimate(self, side: Node, term: Term, body: Term) -> bool:
        """Take Aβ̂ = c, with A square and c in the data, as a new formula for β̂."""
        if side.kind != "product" or term.op != "mul" or label_of(side.args[-1]) != r"\hat\beta":
            return False
        *factors, estimate = term.args
        if estimate.op != "name" or body.shape != estimate.shape or not body.random:
            return False
        if any(factor.random for factor in factors) or not self.redefines(estimate, body):
            return False
        self.name(side.args[-1], build.mul(build.inv(build.mul(*factors)), body), ())
        return True

    def randomise(self, symbol: Term, node: Node) -> None:
        if symbol.op == "sym":
            raise Restart(self.scope.hints._replace(random=self.scope.hints.random | {symbol.data}))
        if not symbol.random:
            raise fault("only a symbol can be made random", node.start, node.end)
        self.withdraw(lambda h: h.op == "=" and h.left.op != "rank" and symbol in h.left.depends)  # as Σαᵢ = 0 is

    def declaration(self, name: Node, members: Node) -> None:
        label = self.label(name).removesuffix("^2")
        if members.data == "size":
            self.measure(name)
            return
        rows, columns = [*map(self.dim, members.args), ONE, ONE][:2]
        shape, old = (rows, columns), self.scope.table.get(label)
        if name.kind == "sub" and self.is_family(name) and not old:
            self.fit_shape(name, self.term(name), shape)
        elif label in self.scope.sizes:
            if shape != SCALAR:
                raise fault(f"`{label}` is a size already", name.start, name.end)
        elif old and (old.term.op != "name" or (old.term.shape == shape and not self.is_spare(label))):
            self.fit_shape(name, old.term, shape)
            self.scope.inferred.pop(label, None)
        else:
            self.take_over(label, shape)
            self.declare(label, shape, "groups" if members.data == "groups" else "sym")

    def distribution(self, name: Node, side: Node, independent: bool) -> bool:
        """Give a new symbol its law. Returns False if this is rather a hypothesis on what has a meaning already."""
        if name.kind == "call" and name.data[0] == "itself":
            self.term(name._replace(args=name.args[1:2] * 2))
            name = name.args[0]
        indexed = name.kind == "sub" and (self.is_family(name) or (independent and self.could_index(spell(name.data))))
        family = indexed and not self.known(label_of(name))
        label = label_of(name.args[0] if family else name)
        old = self.scope.table.get(label or "")
        if label is None or name.kind == "power" or label in self.scope.sizes or len(side.args) > side.data[1]:
            return False
        if not old and label.startswith(r"\bar") and self.has_draws(label.removeprefix(r"\bar").strip()):
            return False
        if old and (subject := self.shifted(old.term)) and not subject.place:
            return self.replace_law(name, subject, side, independent)
        if old and old.term.op == "name" and (family or not self.is_spare(label)):
            return False
        if independent and (not family or side.data[0] == "moments"):
            raise fault("independent draws are read as z_i with a normal or a Bernoulli law", name.start, side.end)
        if family and not independent:
            raise fault(r"say that these are independent, with \overset{iid}{\sim}", name.start, side.end)
        law = self.term(side)
        if law.random or (old and mentions(law, old.term)):
            raise fault("the parameters of a given law must be fixed", side.start, side.end)
        if family:
            law = self.stacked(law, self.index(name.data[0].text, name), side)
        if law.indices or law.op not in ("normal", "moments", "bernoulli", "chi2"):
            raise fault(
                "a given law is normal, chi-squared, Bernoulli, or a mean and a covariance", side.start, side.end
            )
        if law.op == "chi2":
            n = self.dim(side.args[0])
            z = self.declare(rf"\vec{{{label}}}", (n, ONE), "random")
            self.take_over(label, SCALAR)
            self.scope.table[label] = Definition(build.name(label, build.mul(build.transpose(z), z)))
            self.scope.laws += ((z, build.normal(build.zero(n), build.eye(n))),)
        elif old and old.term.op != "name":
            self.randomise(old.term, name)
            self.fit_shape(name, old.term, law.shape)
            self.scope.laws += ((old.term, law),)
        else:
            self.take_over(label, law.shape)
            self.scope.laws += ((self.declare(label, law.shape, "random"), law),)
        return True

    def has_draws(self, head: str) -> bool:
        whole = self.scope.table.get(head)
        return bool(whole and whole.term.random and not whole.term.is_scalar)

    def replace_law(self, name: Node, subject: Shifted, side: Node, independent: bool) -> bool:
        """A new law for all the entries leaves them independent if they were."""
        entry = self.shifted(self.term(name))
        law = self.term(side)
        if entry and entry.place:
            before = dict(self.scope.laws)[subject.leaf]
            if entry.place.op != "index" or not (
                independent or before.op == "bernoulli" or is_diagonal(before.args[-1])
            ):
                raise fault("give the law of the whole vector", name.start, side.end, Cause.CONFLICT)
            if not (subject.offset or law.indices) and "S^2" in self.scope.modelled:  # it may be the sample variance
                self.scope.stale[self.scope.table["S^2"].term] = subject.leaf.data
            law = self.stacked(law, entry.place, side)
            if law.op == "moments":
                self.scope.unsure = "the errors were taken as uncorrelated, and may be meant as independent"
        self.new_law(subject, law, name._replace(end=side.end))
        return True

    def stacked(self, law: Term, i: Term, node: Node) -> Term:
        """The law of a vector whose entries are independent, with this law each."""
        self.fit(node, law.shape[0], ONE, "independent draws are read for scalars only")
        if law.op not in ("normal", "moments", "bernoulli"):
            return law
        shapers = zip((column_of, diagonal_of), law.args, strict=False)
        return getattr(build, law.op)(*(self.make(node, shaper, i, value) for shaper, value in shapers))
