"""What a symbol may stand for at one step: the page's definitions and the customs, each with its cost."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property

from derivations.documents.context import customs
from derivations.documents.context.customs import Regression, formula
from derivations.documents.context.expressions import (
    ONE,
    ZERO,
    Expr,
    Name,
    call,
    hatted,
    is_capital,
    letter_of,
    named,
    substituted,
    summands,
)
from derivations.documents.context.facts import Fact, is_fitted, is_gathering, key_of, loosely
from derivations.documents.context.randomness import Randomness
from derivations.documents.context.surroundings import once, source

MAX_DEFINITIONS = 4


class Definitions(Randomness):
    @once
    def definitions(self, key: Hashable) -> tuple[Fact, ...]:
        """What a symbol may stand for: the page's premises, then customs, then results."""
        is_own = self.step.k == 0 and key == key_of(next(p for p in self.step.left.parts if not p.args or key_of(p)))
        stated = self.live(self.facts.definitions.get(key, []), ahead=not is_own)
        found: dict[tuple[Expr, Expr], Fact] = {}
        for fact in stated:
            is_circular = fact.left.kind == "name" and fact.left.label in {"I", *fact.right.labels}
            is_idle = is_circular or (is_gathering(fact.left, fact.right) and not self._is_hidden_design(fact))
            is_idle |= bool(fact.steps) and fact.right.kind == "number" and self._is_kept(fact.left)
            is_idle |= self.has_moments and self._is_bare_line(fact)
            if not (is_idle or self._is_replaced(fact, stated[0])):
                found.setdefault((fact.left, fact.right), self._priced(fact))
        ranked = sorted(found.values(), key=lambda fact: fact.cost)[:MAX_DEFINITIONS]
        usual: Iterable[Fact] = self._usual(key) if key and isinstance(key, str) and not self._departs(stated) else ()
        is_named = isinstance(key, str) and len(key) > 1 and "#" not in key
        is_chosen = key not in self.setting and "#" not in str(key) and any(map(self._is_current, ranked))
        if is_chosen or (is_named and any(fact.is_default for fact in ranked)):
            usual = (fact for fact in usual if fact.is_firm)  # of the forms that vary, the page has chosen its own
        known = {fact.right for fact in ranked}
        return tuple(sorted([*ranked, *(f for f in usual if f.right not in known)], key=lambda fact: fact.cost))

    def _is_replaced(self, old: Fact, latest: Fact) -> bool:
        """Whether the page has just given the symbol a meaning that differs, or has added a term to its model."""
        if old.statement is latest.statement or not (old.steps and latest.steps and self.is_at_hand(source(latest))):
            return False
        is_extended = self.has_moments and set(summands(old.right)) < set(summands(latest.right))
        if is_extended and self.is_noise_in(old.right):
            return self.is_premise(latest)
        is_new = self.standing.get(latest.steps[0]) == "departure" and latest.left == old.left
        return is_new and self.is_near(source(latest), 1) and self._priced(latest).is_default

    def _is_current(self, fact: Fact) -> bool:
        is_only = len({source(each) for each in self.facts.definitions[key_of(fact.left)][:8]}) == 1
        is_kept = is_only or self.is_at_hand(source(fact))
        return is_kept and fact.is_default and fact.left.kind == "name" and self.rank(fact) == 0

    def _priced(self, fact: Fact) -> Fact:
        """A definition with its cost here. It is no default if it is likely an example's, or of no use to the step."""
        assert fact.statement
        name, value = fact.left, fact.right
        is_example = not value.labels and name.kind == "name" and value.kind != "matrix"
        is_fit = letter_of(name.label) in "yY" and not is_fitted(name) and is_fitted(value)
        is_layout = value.kind in ("matrix", "unclear", "big", "opaque", "transpose") and value.has("matrix", "opaque")
        is_stale = is_layout and not self.is_near(fact.statement, 4) and self.own.isdisjoint(value.labels)
        is_stale &= not self._is_hidden_design(fact)
        is_scale = letter_of(name.label) == r"\sigma" and value.has_moments and self.is_noise_in(value)
        is_scale |= name.label in tuple("nNpk") and value.kind == "call"  # as p = dim β is
        is_idle = is_example or is_fit or is_stale or is_scale or name.is_moment or self._is_primitive(fact)
        is_default = fact.is_default and not is_idle
        cost = (
            fact.cost
            + self.distance(fact.statement)
            + self.rank(fact)
            + 0.5 * (not is_default)
            + 0.3 * self.is_shaky(fact)
        )
        return replace(fact, cost=cost, is_default=is_default)

    def _is_hidden_design(self, fact: Fact) -> bool:
        """Whether this gives X a column of ones, for a step that has X only inside its names."""
        design = fact.right
        has_intercept = design.kind == "matrix" and design.args[0].kind == "ones" and not design.has("opaque")
        return has_intercept and fact.left.label == self.setting.x and self.setting.x not in self.own

    def _departs(self, stated: list[Fact]) -> bool:
        """Whether the latest of these definitions is near, and goes against custom."""
        latest = next((fact for fact in stated if fact.is_default and self.is_premise(fact)), None)
        if not latest or not latest.statement or not latest.steps:
            return False
        return self.distance(latest.statement) < 0.5 and self.standing.get(latest.steps[0]) == "departure"

    def _is_kept(self, symbol: Expr) -> bool:
        """Whether the step goes on writing this as a symbol, so that no value has been put in."""
        return symbol.kind == "name" and symbol in self.step.right.parts[1:] and bool(self.step.left.labels)

    def _is_bare_line(self, fact: Fact) -> bool:
        """Whether this gives the response by its coefficients, with no error term. A moment would find it fixed."""
        setting, name = self.setting, fact.left
        is_response = name.kind == "name" and name.data.stem.lower() == setting.y.lower()
        has_coefficient = not fact.right.labels.isdisjoint({setting.a, setting.b, setting.b[:-2]})
        return is_response and has_coefficient and bool(fact.steps) and not self._may_vary(fact.right)

    def _may_vary(self, e: Expr) -> bool:
        return any(letter_of(stem) in customs.NOISES or self.is_noise(stem) for stem in e.stems)

    def _is_primitive(self, fact: Fact) -> bool:
        """Whether this defines the data by something that the step does not speak of."""
        setting, stem = self.setting, fact.left.data.stem if fact.left.kind == "name" else ""
        if stem.lower() == setting.y.lower():
            if self.is_noise_in(fact.right):
                return not self.has_moments and not self._has_noise
            is_far = bool(fact.statement and not self.is_near(fact.statement, 2))
            return is_far and self._is_bare_line(fact)
        if stem and self.is_noise(stem) and not is_fitted(fact.right) and setting.y not in fact.right.stems:
            return bool(fact.statement and not self.is_near(fact.statement, 6))
        if stem == setting.b.partition("_")[0] and (self.has_moments or fact.left.indices):
            return True
        is_design = stem.lower() == setting.x.lower() and fact.left.data.subscript in ((), ("#",))
        return (
            is_design
            and loosely(self.step.left, self.step.right).isdisjoint(loosely(fact.right) - loosely(fact.left))
            and not fact.right.has("number")
            and fact.steps != ()
        )

    @cached_property
    def _has_noise(self) -> bool:
        return self.is_noise_in(self.step.left) or self.is_noise_in(self.step.right)

    @once
    def reach(self, e: Expr) -> frozenset[str]:
        """The symbols that this may lead to, through a few definitions and laws."""
        return frozenset().union(*map(self.reach_of, e.labels))

    @once
    def reach_of(self, label: str) -> frozenset[str]:
        found, latest = {label}, frozenset({label})
        for _ in range(3):
            kin = {each for label in latest for each in (label, label + "_{#}", label.removesuffix("_{#}"))}
            latest = (
                frozenset().union(*(f.right.labels for x in kin for f in self.definitions(x) if f.cost < 2.5)) - found
            )
            found |= latest
        stems = {label.partition("_{#")[0] for label in found}
        stems |= {stem.removeprefix(r"\bar").strip() for stem in stems}
        if self.has_moments:
            stems.update(
                *(f.stems for stem in list(stems) for f in (*self.laws(stem), *self.moments(stem))), [r"\sigma"]
            )
        return loosely(*map(named, stems))

    def _usual(self, label: str) -> Iterator[Fact]:
        """What custom offers for a label, the likeliest first."""
        count = label.count("#")
        stem, _, subscript = label.removesuffix("}").rpartition("_{")
        is_left_out = count == 1 and set(subscript) <= set("()[]-#")
        places = tuple(subscript) if is_left_out else ("#",) * count
        stem = stem if is_left_out else label.partition("_{#")[0]
        head = named(Name(stem, places, ("i", "j")[:count]) if count else label)
        if "ones" in self.traits(label):
            yield Fact(":=", head, Expr("ones"))
        letter = label.removesuffix("_{#}")
        settings = [each._replace(y=letter) if letter == each.y.swapcase() else each for each in self.settings]
        offers = (offer for setting in settings for offer in self._offers(label, setting))
        columns = next((x for x in "pkK" if x in self.own), "p")  # the step's own letter for their number
        for k, (form, is_firm, is_common, is_default) in enumerate(offers):
            body = substituted(form, {named("p"): named(columns)}) if "p" in form.labels else form
            cost = 0.95 + 0.15 * k + 0.5 * is_common
            yield Fact(":=", head, body, cost, is_default, is_firm and not self.says("nonlinear"))
        if label == self.setting.b and self._may_be_normal_equations():
            for estimate, _ in customs.usual(hatted(label), self.setting)[:1]:
                yield Fact(":=", head, estimate, 1, False, False, note=f"`{label}` solves the normal equations")
        has_entries = label in customs.DIAGONALS and customs.DIAGONALS[label] + "_{#}" in self.own
        if has_entries and (label in "DW" or self.says("factors", 2)):
            diagonal = call("diag", named(Name(customs.DIAGONALS[label], ("#",), ("l",))))
            yield Fact(":=", head, diagonal, 0.9, is_firm=False, note=f"`{label}` is diagonal")
        if label in ("y", "Y") and self.is_used(label.swapcase()):
            yield Fact(":=", head, named(label.swapcase()), 1.5, False)
        for text in customs.FUNCTIONS.get(label, ()):
            yield Fact(":=", Expr("apply", (named(label), named("z")), 1), formula(text)[1], 1)

    def objectives(self, parameter: str) -> list[Fact]:
        """The functions of this parameter alone that were defined last, and that it may be chosen to optimise."""
        found = self.live(self.facts.objectives.get(parameter, []))
        return [fact for fact in found if fact.statement and self.distance(fact.statement) < 0.4][:1]

    def _offers(self, label: str, setting: Regression) -> Iterator[tuple[Expr, bool, bool, bool]]:
        """Each usual meaning in a setting, with whether it is firm, of a letter in common use, and a default."""
        meanings, squares = list(customs.usual(label, setting)), customs.usual(label + "^2", setting)
        if not (meanings or squares):
            return
        is_model = label.partition("_{#")[0] == setting.y
        is_invented = setting.is_line and (label[0] in "bX" or label == r"\beta") and not self.facts.has_line
        is_invented |= is_model and not self.facts.has_regression and setting.y in self.stems
        is_invented |= is_model and setting.is_line and not (self.facts.has_line or self.setting.is_line)
        is_invented |= "(#)" in label and {"I", "n"} <= self.own  # a row of zeros still counts as a row
        coefficients = {setting.a, setting.b} if setting.is_line else set()
        is_invented |= label in coefficients and not self.own.isdisjoint(map(hatted, coefficients))  # hats are told
        if is_invented or (is_model and self._has_model(label, setting)):
            return
        if squares and not self.is_array(label) and not (is_capital(label) and self.step.left.has("transpose")):
            meanings += [(Expr("sqrt", (body,)), False) for body, _ in squares]
        for body, is_firm in meanings:
            is_common = len(label) == 1 or body == ONE or label in (setting.a, setting.b, setting.b.partition("_")[0])
            is_settled = (
                label in "HM" or (label == "R" and body.kind == "sqrt") or (label == "e" and not self.is_noise(label))
            )
            is_settled |= label == setting.estimate
            is_default = self.has_moments or self._has_noise if is_model else is_settled or not is_common
            is_rival = setting.is_line != self.setting.is_line and letter_of(label) == setting.y
            yield body, is_firm, is_common, is_default and not is_rival

    def _has_model(self, label: str, setting: Regression) -> bool:
        """Whether the page states its own model for the response, which then replaces the usual one.

        A law in just the letters of a straight line, such as Y | x ~ N(a + b x, σ²), is the usual one.
        """
        equations = [fact for key in {setting.y, label} for fact in self.live(self.facts.definitions.get(key, []))]
        stated = [fact for fact in equations if setting.e in fact.right.stems]
        laws = [] if self._has_noise else [*self.laws(setting.y), *self.moments(setting.y)]
        usual = loosely(*map(named, (*setting[1:], r"\sigma", "I")))
        stated += [f for f in laws if not (setting.is_line and f.right.kind == "law" and loosely(f.right) <= usual)]
        return any(not setting.is_line or setting.b in fact.right.labels for fact in stated)

    def _may_be_normal_equations(self) -> bool:
        step, setting = self.step, self.setting
        is_equation = step.op == "=" and (step.k == 0 or step.right == ZERO) and setting.y in self.own
        return is_equation and not (
            setting.is_line or self.has_moments or self._has_noise or hatted(setting.b) in self.own
        )
