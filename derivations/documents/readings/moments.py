"""Moments, laws and densities: which symbols are random, and what the page says of how they are distributed."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from derivations.documents.context import expressions as ex
from derivations.documents.context.expressions import Expr, Name, call, is_greek, letter_of, named, operation
from derivations.documents.context.facts import Fact, is_density, target
from derivations.documents.context.passage import Passage
from derivations.documents.readings.choices import Choices
from derivations.documents.readings.laws import moments_of, shown
from derivations.documents.readings.meanings import meanings
from derivations.documents.readings.operators import Operators
from derivations.documents.readings.posteriors import by_joints
from derivations.documents.readings.sizes import MisfitError, UnreadableError
from derivations.documents.readings.symbols import BAYES, FROZEN, LAWLESS
from derivations.latex import readers
from derivations.terms import ONE, Term, build, subterms
from derivations.terms.densities import integral

CONSTANTS = "constants"
_EVERYWHERE = (("", ""), (r"-\infty", r"\infty"), (r"-\infty", r"+\infty"))
_VARIABLES = frozenset("xyzuvwXYZUVWTD")


class Moments(Operators):
    def __init__(self, passage: Passage, choices: Choices) -> None:
        super().__init__(passage, choices)
        self.averaged: list[Term] = []  # what stands under a moment, or left of ~
        self.held: set[str] = set()  # what is conditioned on
        self.varying: set[str] = set()  # the stems under the moments of the claim, as it is written
        self.unaveraged: list[Expr] = []  # and the factors before its moments
        self.is_of_sample = False
        self.is_mixed = False  # whether the moments of the claim have different conditions

    def meanings(self, e: Expr) -> Sequence[Fact]:
        is_joint = self.choices.picks.get(BAYES) and is_density(e)
        return list((by_joints if is_joint else meanings)(self.passage, e))

    def _call(self, e: Expr) -> Term:
        name = e.data[0]
        if name == "itself" and len(e.arguments) == 1:
            self.held |= {stem for condition in e.given for stem in condition.stems}
            return self.term(e.args[0])
        if name == "binom":
            (n, k), rest = e.args, operation("add", e.args[0], Expr("neg", e.args[1:]))
            return self.term(Expr("div", (_factorial(n), operation("mul", _factorial(k), _factorial(rest)))))
        if name == "factorial" and e.labels and not self.choices.wants("factorials", 1):
            return self.unknown(e)  # in a density it is only a constant, and few instances are whole numbers
        if not e.is_moment:
            return super()._call(e)
        if self.choices.picks.get(FROZEN):  # the step may be plain algebra round its moments
            raise UnreadableError
        if self.is_of_sample and not e.given:
            return self.sample_moment(e, 0)
        if not e.given and not e.indices and (divisor := self.choices.choose("sample", (0, 2, 2.5))):
            return self.sample_moment(e, divisor - 1)
        is_parameter = all(is_greek(stem) or self.is_design(stem) for given in e.given for stem in given.stems)
        is_posterior = any(given.stems & self.varying for given in e.given)  # of what the claim averages over
        if (self.is_mixed or (is_posterior and self.unfolding)) and e.given and not is_parameter:
            raise UnreadableError
        self.held |= {stem for condition in e.given for stem in condition.stems}
        terms = [self.term(arg) for arg in e.arguments]
        for term in terms if name != "mean" else ():
            if self.sizes.is_soft(term.shape[1]):
                self.sizes.unify(term.shape[1], ONE)
        self.averaged += terms
        return self.make(readers.FUNCTIONS[name], *terms)

    def _opaque(self, e: Expr) -> Term:
        """An integral over all values of a symbol."""
        if e.data[0] != "integral" or len(e.args) != 2 or e.data[1:] not in _EVERYWHERE or not e.has("call", "density"):
            return super()._opaque(e)
        if not self.choices.wants("integrals", 0.4):
            raise UnreadableError
        self.kept = self.kept | e.args[1].stems
        f = self.shaped(e.args[0])
        return self.make(integral, f, self.sizes.settle(self.variable(e.args[1], f)))

    def kind(self, label: str) -> str:
        is_customary = label in (r"\Gamma", "B") and label not in self.own and not self.passage.is_used(label)
        return "scalar" if is_customary else super().kind(label)

    def is_design(self, stem: str) -> bool:
        return stem.lower() == self.passage.setting.x.lower()

    def sample_moment(self, e: Expr, lost: int) -> Term:
        """Var(x) of data, with the divisor n or n - 1."""
        columns = [self.spread(arg, "i") for arg in e.args]
        lone = (part.label for column in columns for part in column.parts if part.kind == "name" and not part.indices)
        is_data = all(column.indices for column in columns) and not any(
            "random" in self.passage.traits(x) for x in lone
        )
        if e.data[0] not in ("mean", "var", "cov") or not is_data:
            raise UnreadableError
        if e.data[0] == "mean":
            return self.term(ex.over("average", "i", columns[0]))
        centred = [operation("add", c, operation("neg", ex.over("average", "i", c))) for c in columns]
        total = self.term(ex.over("sum", "i", operation("mul", centred[0], centred[-1])))
        return build.div(total, build.size(total.args[0].data[1].plus(ONE, -lost)))

    def _law(self, e: Expr) -> Term:
        raise UnreadableError

    def law(self, e: Expr, subject: Term) -> Term:
        """A law for a term of this shape. A scalar mean or variance of a column is that of each entry."""
        name, parameters = e.data[0], [self.term(arg) for arg in e.arguments]
        if name not in readers.LAWS:
            raise UnreadableError(f"the law `{name.lstrip('?')}` is not known")
        if name in ("normal", "moments") and len(parameters) == 2:
            if self.sizes.is_soft(subject.shape[0]) and not self.sizes.settle(parameters[1]).is_scalar:
                self.sizes.settle(subject, rows=False)
            elif not self.sizes.is_soft(parameters[0].shape[0]) and self.sizes.is_soft(subject.shape[0]):
                self.make(build.add, subject, parameters[0])
            n = self.sizes.settle(subject).shape[0]
            centre, spread = self.sizes.current(parameters[0]), self.sizes.settle(parameters[1])
            centre = build.mul(centre, build.ones(n)) if centre.is_scalar and n != ONE else centre
            self.make(build.add, subject, centre)
            parameters = [centre, build.mul(spread, build.eye(n)) if spread.is_scalar and n != ONE else spread]
        else:
            parameters = list(map(self.sizes.settle, parameters))
        return self.make(readers.LAWS[name], *parameters)

    def _density(self, e: Expr) -> Term:
        """A normal density, written out."""
        if e.args[1].kind != "law" or e.args[1].data != ("normal", 2):
            raise UnreadableError
        x = self.term(e.args[0])
        law = self.law(e.args[1], x)
        gap, n = self.make(build.sub, x, law.args[0]), law.shape[0]
        spread, half = self.sizes.current(law.args[1]), build.num(Fraction(-1, 2))
        if (spread.op == "mul" and spread.args[-1].op == "eye") or spread.op == "eye" or spread.is_scalar:
            v = spread if spread.is_scalar else build.mul(*spread.args[:-1] or [build.num(1)])
            square = build.div(build.mul(build.transpose(gap), gap), v)
            scale = build.power(
                build.mul(build.num(2), build.pi(), v), build.mul(half, build.size(n)) if n != ONE else half
            )
        else:
            square = self.make(build.mul, build.transpose(gap), build.inv(spread), gap)
            powers = build.power(build.mul(build.num(2), build.pi()), build.mul(half, build.size(n)))
            scale = build.mul(powers, build.power(build.det(spread), half))
        return build.name(repr(e), build.mul(scale, build.exp(build.mul(half, square))))

    # ---- What is random

    def stem(self, label: str) -> str:
        return next(iter(self.origins[label].stems), label) if label not in self.opaque.values() else label

    def under(self, *terms: Term) -> list[str]:
        return [t.data for t in subterms(*terms) if t.op == "sym" and t.data in self.origins]

    def random_symbols(self) -> list[str]:
        """Those that the page or custom makes random; and in a moment that has none, its Latin letters."""
        # Beside a fitted f̂(x), the x is a fixed point, and f(x) is fixed too.
        is_fitted = any(e.kind == "apply" and e.label.startswith(r"\hat") for e in self.origins.values())

        def is_random(label: str) -> bool:
            stems = self.origins[label].stems - self.held
            is_drawn = label in self.opaque.values() and bool(stems & _VARIABLES) and not is_fitted
            is_drawn &= self.origins[label].kind != "opaque"  # an integral binds its variable
            return any(map(self.passage.is_random, stems)) or is_drawn

        found = [label for label in self.leaves if is_random(label)]
        if (constants := set(filter(self.may_be_fixed, found))) and self.choices.wants(CONSTANTS, 0.5):
            found = [label for label in found if label not in constants]
        is_design_random = self.choices.wants("random design", 2)
        if self.choices.picks.get(LAWLESS):
            found += [term.data for term in self.averaged if term.op == "sym" and term.data in self.origins]
        for term in self.averaged:
            labels = self.under(term)
            latin = [x for x in labels if not is_greek(x) and self.stem(x) not in self.held and x not in "nNpk"]
            latin = [x for x in latin if "fixed" not in self.passage.traits(self.stem(x))]
            if is_design_random or not (
                set(labels) & set(found)
                or any(is_greek(x) and not self.sizes.current(self.leaves[x]).is_scalar for x in labels)
                or not latin
            ):
                found += [x for x in latin if letter_of(self.stem(x)) in _VARIABLES] or latin * (not is_design_random)
        return list(dict.fromkeys(found))

    def may_be_fixed(self, label: str) -> bool:
        """A sampling law holds the parameters and the design fixed, though elsewhere on the page they vary."""
        stem, passage = self.stem(label), self.passage
        if passage.traits(stem).keys() & {"random", "draws"}:
            return False
        if stem in self.varying or self.leaves[label] in self.averaged:
            return stem in "abc" and any(stem in e.stems for e in self.unaveraged)
        if self.is_design(stem):
            return not passage.is_design_random
        is_of_estimates = self.varying.isdisjoint({"y", "Y", passage.setting.y})  # y has a marginal law too
        return is_of_estimates and is_greek(stem) and letter_of(stem) == stem and not passage.is_noise(stem)

    def distribution(self, label: str, is_alone: bool) -> tuple[Term | None, list[Fact]]:
        """The law of a random symbol, which makes it independent of the rest; or else hypotheses on its moments."""
        passage, stem, leaf = self.passage, self.stem(label), self.leaves[label]
        stated = [
            replace(fact, right=law)
            for fact in passage.laws(stem)
            for law in moments_of(fact.right, passage.is_repeated)
        ]
        stated = [f for f in stated if target(f.left).kind == "name" and passage.is_premise(f)]
        stated = [f for f in stated if self.varying.isdisjoint(f.left.stems - {stem})]  # or it is a posterior
        stated.sort(key=lambda fact: fact.left.kind != "name" and not fact.left.stems - {stem} <= self.held | {"X"})
        stated = [fact for k, fact in enumerate(stated) if all(fact.right != other.right for other in stated[:k])]
        stated = stated[self.choices.choose(("law", stem), [0, 0.7, 1][: len(stated)]) :] if len(stated) > 1 else stated
        facts = [f for f in passage.moments(stem) if len(set(f.left.indices)) < 2 and f.left.data[0] != "sd"]
        own: dict[str, Fact] = {}
        for fact in facts:
            own.setdefault(_feature(fact.left), fact)
        crossed = [fact for fact in facts if len(frozenset().union(*(a.stems for a in fact.left.arguments))) > 1]
        features: dict[str, Expr] = {name: own[name].right for name in ("mean", "var") if name in own}
        used = [own[name] for name in features]
        is_normal = passage.step.right.kind == "law" or passage.says("normal", 99)
        if stated and not any(fact.steps > stated[0].steps for fact in used):
            features, used = dict(zip(("mean", "var"), stated[0].right.args, strict=False)), stated[:1]
            is_normal = stated[0].right.data[0] == "normal"
        elif stated:
            features = dict(zip(("mean", "var"), stated[0].right.args, strict=False)) | features
        if passage.is_noise(stem) and label not in self.opaque.values():
            usual = dict(zip(("mean", "var"), passage.noise(), strict=True))
            features = {name: value for name, value in usual.items() if value} | features
        if "square" in own and features.get("mean") == ex.ZERO and "var" not in own and not stated:
            features["var"], used = own["square"].right, [*used, own["square"]]
        is_column = self.origins[label].kind == "name" and stem + "_{#}" in self.own and not crossed
        if is_column and len(features) < 2 and passage.says("independent", 1) and self.choices.wants("apart", 0.6):
            own_moments = {name: named(Name(f"{name[0]}^{{({stem})}}", ("#",), ("i",))) for name in ("mean", "var")}
            features = own_moments | features
            self.take_for_granted(f"the entries of `{stem}` are uncorrelated")
        self.used += used
        crossed = [fact for fact in crossed if fact.left.stems - self.held <= set(map(self.stem, self.leaves))]
        is_apart = bool(stated) or is_alone or passage.is_noise(stem) or passage.says("independent")
        if len(features) == 2 and is_apart and all(f.right == ex.ZERO for f in crossed) and (stated or not crossed):
            parts = [_whole(features["mean"]), _whole(features["var"])]
            parts[1] = call("diag", parts[1]) if features["var"].indices else parts[1]
            before = self.state()
            try:
                if any(part.indices for part in parts):
                    raise UnreadableError
                law = self.law(Expr("law", tuple(parts), ("normal" if is_normal else "moments", 2)), leaf)
                self.check_shapes()
                return law, []
            except (UnreadableError, MisfitError):  # the law is of another symbol with this letter
                self.restore(before)
                return None, []
        subject = named(self.origins[label].data) if self.origins[label].kind == "name" else self.origins[label]
        moments = [Fact("=", call(name, subject), _whole(value)) for name, value in features.items()]
        return None, [*moments, *crossed, *([own["square"]] if "square" in own and "var" not in features else [])]


def _factorial(e: Expr) -> Expr:
    return Expr("call", (e,), ("factorial", 1), lambda: f"({shown(e)})!" if e.args else f"{e!r}!")


def _whole(e: Expr) -> Expr:
    return ex.over("vector", e.indices[0], e) if e.indices else e


def _feature(moment: Expr) -> str:
    """Which moment of one symbol this is."""
    name, (inner, *others) = moment.data[0], moment.arguments
    if inner.kind == "name" and all(other == inner for other in others):
        return "mean" if name == "mean" else "var"
    is_square = inner.kind == "power" and inner.args[1] == ex.TWO and inner.args[0].kind == "name"
    is_outer = inner.kind == "mul" and inner.args[1:] == (Expr("transpose", inner.args[:1]),)
    return "square" if name == "mean" and (is_square or is_outer) else ""
