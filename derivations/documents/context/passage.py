"""What one step may lean on: the facts near it that still stand, and the customs that the page has not withdrawn."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache, cached_property
from itertools import islice
from typing import Literal

from derivations.documents.context import customs, shapes
from derivations.documents.context.customs import NOISES, Setting, formula
from derivations.documents.context.expressions import (
    ONE,
    TWO,
    ZERO,
    Expr,
    Name,
    bare,
    call,
    hatted,
    is_capital,
    letter_of,
    named,
    substituted,
    summands,
)
from derivations.documents.context.facts import Fact, Facts, is_fitted, is_gathering, key_of, loosely, solved
from derivations.documents.context.page import Page, Statement, Step
from derivations.documents.context.prose import Traits

# How a judged step stands. An `identity` needs no fact; a `custom` holds by custom alone; a `departure` is a premise
# that goes against custom; what is `open` was not settled, and a `mistake` is refuted or queried.
Standing = Literal["premise", "departure", "custom", "derived", "identity", "open", "mistake"]
MEMORY = 60  # how many facts on one symbol are looked at
MAX_DEFINITIONS, MAX_EQUATIONS = 4, 5
_ORDER = {"premise": 0, "departure": 0, "custom": 0, "open": 0.3, "derived": 1, "identity": 1}


class Passage:
    def __init__(self, page: Page, facts: Facts, step: Step, standing: Mapping[int, Standing]) -> None:
        self.page, self.facts, self.step, self.here, self.standing = page, facts, step, step.statement, standing
        self.definitions, self.kinds, self.traits = map(cache, (self._definitions, self._kinds, self._traits))
        self.own = step.left.labels | step.right.labels
        self.scores = cache(self._scores)
        self.conditions, self.reach = cache(self._conditions), cache(self._reach)
        self.options: dict[Hashable, list[tuple[Fact, Expr]]] = {}  # the definitions that fit each use of a symbol

    # ---- Distance

    def distance(self, statement: Statement) -> float:
        if statement.number < 0:  # a given
            return 0
        sections, formulas = abs(self.here.section - statement.section), abs(self.here.number - statement.number)
        return min(sections, 3) * 0.3 + min(formulas, 200) / 400

    def is_near(self, statement: Statement, paragraphs: int) -> bool:
        is_within = abs(self.here.paragraph - statement.paragraph) <= paragraphs
        return statement.number < 0 or (statement.section == self.here.section and is_within)

    def _is_explained(self, statement: Statement) -> bool:
        """Whether a later statement says what the symbols of this one are, as in "where w = ..."."""
        is_clause = statement.lead in ("where", "define") or not (statement.is_display or statement.lead)
        return self.is_near(statement, 1) and statement.number <= self.here.number + 14 and is_clause

    def live(self, facts: Iterable[Fact], ahead: bool = False) -> list[Fact]:
        """Those that come before the step and still stand, the nearest first."""
        found = []
        for fact in reversed(list(facts)):
            statement = fact.statement
            assert statement
            if statement.number < 0:
                is_live = statement.directives.given[0] in self.here.directives.stated
            elif fact.steps[-1] >= self.step.number:
                is_live = ahead and statement is not self.here and self._is_explained(statement)
            else:
                is_passing = (statement.lead == "if" and not (statement.is_display and fact.op == ":=")) or (
                    not fact.right.labels and fact.op == ":="
                )
                is_live = self.is_near(statement, 4) or not is_passing
            if is_live and all(self.standing.get(number) != "mistake" for number in fact.steps):
                found.append(fact)
                if len(found) == MEMORY:
                    break
        return sorted(found, key=lambda fact: bool(fact.statement and fact.statement.number >= 0))

    def _rank(self, fact: Fact) -> float:
        return _ORDER[self.standing.get(fact.steps[0], "premise")] if fact.steps else 0

    def says(self, mood: str, sections: int = 0, paragraphs: int | None = None) -> bool:
        """Whether the page has this mood by now, in this section or so many before it."""
        places = self.page.moods.get(mood, ())
        return any(
            -(paragraphs is None) <= self.here.paragraph - p <= (paragraphs if paragraphs is not None else 10_000)
            and 0 <= self.here.section - s <= sections
            for p, s in places
        )

    # ---- Shapes

    def _scores(self, label: str) -> dict[str, float]:
        """The best evidence for each kind. On a page that sets a vector in bold, its plain letter is a scalar."""
        scores: dict[str, float] = {}
        is_bold = label in self.facts.bold and not is_capital(label)
        for relative, likeness in ({bare(label): 0.7, hatted(label): 0.7} | {label: 1.0}).items():
            for statement, kind, weight in self.facts.kinds.get(relative, ()):
                if kind == "plain" and not (is_bold and statement is self.here and relative == label):
                    continue
                if kind in ("column", "row") and letter_of(label) in shapes.SCALARS and statement is not self.here:
                    continue
                if kind in ("column", "row") and statement is not self.here and self._is_entry(label, weight):
                    continue
                fading = 1 if statement is self.here else 0.8 / (1 + self.distance(statement) * 1.5)
                kind = kind.replace("plain", "scalar")
                scores[kind] = max(scores.get(kind, 0), weight * likeness * fading)
        if any(
            s.statement is self.here and s.kind == "column" and s.weight > 2 for s in self.facts.kinds.get(label, ())
        ):
            scores.pop("scalar", None)
        return scores

    def _is_entry(self, label: str, weight: float) -> bool:
        """Whether a member of a family is a scalar here, whatever other statements show with this weight."""
        stem, is_family, _ = label.partition("_{#")
        is_data = letter_of(stem) in "yY" or (self.setting.is_line and stem.lower() == self.setting.x.lower())
        return bool(is_family) and (weight < 2 or (is_data and weight < shapes.SURE))

    def _kinds(self, label: str) -> tuple[str, ...]:
        kinds = shapes.ranked(label, self.scores(label))
        if label.count("#") > 1:
            return tuple(dict.fromkeys(("scalar", *kinds)))
        if "#" not in label and letter_of(label) not in shapes.SCALARS:  # a soft symbol is a scalar where it can be
            kinds = tuple("soft" if kind == "scalar" else kind for kind in kinds)
        is_open = "#" in label or not (is_capital(label) or self.is_array_here(label))
        return tuple(dict.fromkeys((*kinds, *["scalar"] * is_open)))

    def is_scalar(self, label: str) -> bool:
        """Whether the page shows it to be one."""
        return shapes.ranked(label, self.scores(label))[0] == "scalar"

    def is_array(self, label: str) -> bool:
        return shapes.is_shown(self.scores(label))

    def is_array_here(self, label: str) -> bool:
        """Whether this statement shows that it is no scalar, or the words have just said so."""
        if self.scores(label).get("scalar", 0) > shapes.SHOWN:
            return False
        arrays = (s for s in self.facts.kinds.get(label, ()) if s.kind in ("matrix", "column") and s.weight > 2)
        return any(
            s.statement is self.here or (s.weight != shapes.SHOWN and self.is_near(s.statement, 2)) for s in arrays
        )

    def may_be_scalar(self, label: str) -> bool:
        """A capital must have been used as a scalar."""
        is_small = "#" in label or not is_capital(label) or not {"soft", "scalar"}.isdisjoint(self.scores(label))
        return is_small and not self.is_array_here(label)

    def is_tall(self, label: str) -> bool:
        """Whether the page shows that this matrix need not be square."""
        return "tall" in self.scores(label) or (
            len(set(self.sizes(label)) - {ONE}) == 2 and self.scores(label).get("matrix", 0) > 2.4
        )

    def is_met(self, label: str) -> bool:
        """Whether a relation before this statement has the symbol."""
        return self.facts.first_seen.get(label, self.here.number) < self.here.number

    def is_used(self, label: str) -> bool:
        return label in self.facts.first_seen

    def sizes(self, label: str) -> tuple[Expr, ...]:
        stated = [pair for pair in self.facts.sizes.get(label, ()) if pair[0].paragraph <= self.here.paragraph + 1]
        stated = [pair for pair in stated if len(set(pair[1])) == 2 or "tall" not in self.scores(label)]
        return min(stated, key=lambda pair: self.distance(pair[0]))[1] if stated else ()

    @cached_property
    def group_sizes(self) -> Expr | None:
        """The n_i, if this section sums within groups."""
        return next((n for statement, n in self.facts.group_sizes if self.distance(statement) < 0.35), None)

    @cached_property
    def counts_spare(self) -> bool:
        """Whether the words have just counted p + 1 of something."""
        counts = (
            s.sides[0] for s in self.facts.statements[: self.here.number] if not s.operators and self.is_near(s, 1)
        )
        return any(count.kind == "add" and count.args[1:] == (ONE,) and count.args[0].label in "pk" for count in counts)

    @cached_property
    def has_spare_column(self) -> bool:
        """Whether the design may have p + 1 columns."""
        others = (side for statement in self.facts.statements if statement is not self.here for side in statement.sides)
        sums = ([term for _, term in summands(part)] for side in others for part in side.parts if part.kind == "add")
        return any(
            any(t.data == 1 for t in terms) and any(t.label in ("p", "k", "K", "d", "D") for t in terms if t.label)
            for terms in sums
        ) or (self.says("intercept", 99) or self.is_used(self.setting.b + "_0"))

    def _traits(self, stem: str) -> Traits:
        said: Traits = {}
        for statement in self.facts.described.get(stem, ()):
            if statement.paragraph <= self.here.paragraph + 1 and self.here.section - statement.section <= 2:
                said = (said if self.distance(statement) > 0.2 else {}) | statement.traits | said | statement.traits
        return said

    def formula(self, number: str) -> Expr:
        return self.facts.statements[int(number)].sides[-1] if number.isdigit() and number != "0" else ZERO

    # ---- Definitions

    @cached_property
    def settings(self) -> tuple[Setting, ...]:
        """The nearest regression of each family, the nearer first."""

        def remoteness(pair: tuple[Statement, Setting]) -> tuple[bool, int]:
            return pair[0].number > self.here.number, abs(pair[0].number - self.here.number)

        nearest: dict[bool, Setting] = {}
        for _, setting in sorted(self.facts.settings, key=remoteness):
            nearest.setdefault(setting.is_line, setting)
        stems = self.step.left.stems | self.step.right.stems
        is_line = any(
            stem.endswith(("_0", "_1", "xx}", "xy}", "XX", "XY", "SSX")) or stem == r"\bar x" for stem in stems
        )
        for family in (is_line, not is_line):
            nearest.setdefault(family, Setting(family, x="x" if family else "X", b=r"\beta" + "_1" * family))
        is_matrical = self.step.left.has("transpose") or self.step.right.has("transpose")
        if is_line or is_matrical:
            nearest = {not is_matrical: nearest[not is_matrical]} | nearest
        letters = {letter_of(stem) for stem in stems}
        swapped = [s._replace(y=s.y.swapcase()) if s.y.swapcase() in letters - {s.y} else s for s in nearest.values()]
        kept = [old if old.y in letters else new for old, new in zip(nearest.values(), swapped, strict=True)]
        noise = next((stem for stem in stems if stem == r"\varepsilon"), None)
        return tuple(s._replace(e=noise) if noise and s.e not in stems else s for s in kept)

    @property
    def setting(self) -> Setting:
        return self.settings[0]

    def _definitions(self, key: Hashable) -> tuple[Fact, ...]:
        """What a symbol may stand for: the page's premises, then customs, then results."""
        is_own = self.step.k == 0 and key == key_of(next(p for p in self.step.left.parts if not p.args or key_of(p)))
        found: dict[tuple[Expr, Expr], Fact] = {}
        stated = self.live(self.facts.definitions.get(key, ()), ahead=not is_own)
        for fact in stated:
            assert fact.statement
            is_circular = fact.left.kind == "name" and (fact.left.label in fact.right.labels or fact.left.label == "I")
            is_circular |= is_gathering(fact.left, fact.right)
            is_example = not fact.right.labels and fact.left.kind == "name" and fact.right.kind != "matrix"
            is_fit = letter_of(fact.left.label) in "yY" and not is_fitted(fact.left) and is_fitted(fact.right)
            is_layout = fact.right.kind in ("matrix", "unclear", "big", "opaque", "transpose") and fact.right.has(
                "matrix", "opaque"
            )
            is_example |= is_layout and not self.is_near(fact.statement, 4) and self.own.isdisjoint(fact.right.labels)
            is_example |= self._is_primitive(fact)
            is_default = fact.is_default and not (is_example or is_fit or fact.left.is_moment)
            cost = fact.cost + self.distance(fact.statement) + self._rank(fact) + (not is_default) * 0.5
            if not is_circular:
                found.setdefault((fact.left, fact.right), replace(fact, cost=cost, is_default=is_default))
        ranked = sorted(found.values(), key=lambda fact: fact.cost)[:MAX_DEFINITIONS]
        latest = next((fact for fact in stated if fact.is_default and self._rank(fact) < 1), None)
        is_withdrawn = latest and latest.statement and self.distance(latest.statement) < 0.5 and latest.steps
        is_withdrawn = is_withdrawn and latest and self.standing.get(latest.steps[0]) == "departure"
        usual = [] if is_withdrawn or not key or not isinstance(key, str) else list(self._usual(key))
        known = {fact.right for fact in ranked}
        return tuple(sorted([*ranked, *(f for f in usual if f.right not in known)], key=lambda fact: fact.cost))

    def _is_primitive(self, fact: Fact) -> bool:
        """Whether this defines the data by something that the step does not speak of."""
        setting, stem = self.setting, fact.left.data.stem if fact.left.kind == "name" else ""
        if stem.lower() == setting.y.lower():
            if self.is_noise_in(fact.right):
                return not self.is_chancy and not self._has_noise
            return bool(fact.statement and not self.is_near(fact.statement, 2) and setting.b in fact.right.labels)
        if stem == setting.b.partition("_")[0] and (self.is_chancy or fact.left.indices):
            return True
        is_design = stem.lower() == setting.x.lower() and fact.left.data.subscript in ((), ("#",))
        return (
            is_design and self.own.isdisjoint(fact.right.labels) and not fact.right.has("number") and fact.steps != ()
        )

    @cached_property
    def _has_noise(self) -> bool:
        return self.is_noise_in(self.step.left) or self.is_noise_in(self.step.right)

    def is_noise_in(self, e: Expr) -> bool:
        return any(map(self.is_noise, e.stems))

    def _reach(self, e: Expr) -> frozenset[str]:
        """The symbols that this may lead to, through a few definitions and laws."""
        found, latest = set(e.labels), e.labels
        for _ in range(3):
            kin = {each for label in latest for each in (label, label + "_{#}", label.removesuffix("_{#}"))}
            latest = (
                frozenset().union(*(f.right.labels for x in kin for f in self.definitions(x) if f.cost < 2.5)) - found
            )
            found |= latest
        stems = {label.partition("_{#")[0] for label in found}
        stems |= {stem.removeprefix(r"\bar").strip() for stem in stems}
        if self.is_chancy:
            stems.update(
                *(f.stems for stem in list(stems) for f in (*self.laws(stem), *self.moments(stem))), [r"\sigma"]
            )
        return loosely(*map(named, stems))

    def _usual(self, label: str) -> Iterator[Fact]:
        """What custom offers for a label, the likeliest first."""
        count = label.count("#")
        head = named(Name(label.partition("_{#")[0], ("#",) * count, ("i", "j")[:count]) if count else label)
        if "ones" in self.traits(label):
            yield Fact(":=", head, Expr("ones"))
        offers = (offer for setting in self.settings for offer in self._offers(label, setting))
        for k, (body, is_firm, is_common, is_default) in enumerate(offers):
            cost = 0.95 + 0.15 * k + 0.5 * is_common
            yield Fact(":=", head, body, cost, is_default, is_firm and not self.says("nonlinear"))
        if label == self.setting.b and self._may_be_normal_equations():
            for estimate, _ in customs.usual(hatted(label), self.setting)[:1]:
                yield Fact(":=", head, estimate, 1, False, False, note=f"`{label}` solves the normal equations")
        if label in ("y", "Y") and self.is_used(label.swapcase()):
            yield Fact(":=", head, named(label.swapcase()), 1.5, False)
        for form in customs.FUNCTIONS.get(label, ()):
            yield Fact(":=", Expr("apply", (named(label), named("z")), 1), formula(form)[1], 1)

    def _offers(self, label: str, setting: Setting) -> Iterator[tuple[Expr, bool, bool, bool]]:
        """Each usual meaning in a setting, with whether it is firm, of a letter in common use, and a default."""
        is_model = label.partition("_")[0] == setting.y
        is_invented = setting.is_line and label[0] == "b" and not any(each.is_line for _, each in self.facts.settings)
        if is_invented or (is_model and self._has_model(label, setting)):
            return
        meanings = list(customs.usual(label, setting))
        if not self.is_array(label) and not (is_capital(label) and self.step.left.has("transpose")):
            meanings += [(Expr("sqrt", (body,)), False) for body, _ in customs.usual(label + "^2", setting)]
        for body, is_firm in meanings:
            is_common = len(label) == 1 or body == ONE or label in (setting.a, setting.b, setting.b.partition("_")[0])
            is_settled = label in "HM" or (label == "e" and not self.is_noise(label))
            is_default = self.is_chancy or self._has_noise if is_model else is_settled or not is_common
            is_rival = setting is not self.setting and letter_of(label) == setting.y
            yield body, is_firm, is_common, is_default and not is_rival

    def _has_model(self, label: str, setting: Setting) -> bool:
        """Whether the page states its own model for the response, which then replaces the usual one."""
        equations = [fact for key in {setting.y, label} for fact in self.live(self.facts.definitions.get(key, ()))]
        stated = [fact for fact in equations if setting.e in fact.right.stems]
        stated += [] if self._has_noise else [*self.laws(setting.y), *self.moments(setting.y)]
        return any(not setting.is_line or setting.b in fact.right.labels for fact in stated)

    def _may_be_normal_equations(self) -> bool:
        step, setting = self.step, self.setting
        is_equation = step.op == "=" and (step.k == 0 or step.right == ZERO) and setting.y in self.own
        return is_equation and not (
            setting.is_line or self.is_chancy or self._has_noise or hatted(setting.b) in self.own
        )

    @cached_property
    def is_chancy(self) -> bool:
        return self.step.left.is_chancy or self.step.right.is_chancy

    # ---- Hypotheses

    def _conditions(self, stem: str) -> tuple[Fact, ...]:
        """What the page says of this symbol alone."""
        stated = self.live(self.facts.conditions.get(stem, ()), ahead=True)
        kept = [f for f in stated if f.statement and self.distance(f.statement) < 1 and self._rank(f) < 1]
        kept = [f for f in kept if not (f.op == "=" and f.left.kind == "name" and f.right.has("number", "matrix"))]
        is_design = stem == self.setting.x  # what is said of a design alone is a special case
        special = [replace(f, is_firm=False) for f in kept if f.statement and self.is_near(f.statement, 4)]
        found = [*(f for f in kept if not f.steps), *(f for f in (special if is_design else kept) if f.steps)][:3]
        traits = list(self.traits(stem).keys() & customs.PROPERTIES.keys())
        usual = customs.LETTERS | (customs.FACTORS if self.says("factors", 2) else {})
        guessed = [usual[letter_of(stem)]] if letter_of(stem) in usual and stem[0] != "K" * (stem != "K") else []
        guessed += ["symmetric"] * (stem in self.facts.covariances and stem != "I")
        for trait in sorted({*traits, *guessed}) if is_capital(stem) else ():
            for op, *sides in map(formula, customs.PROPERTIES[trait]):
                left, right = (substituted(side, {named("Z"): named(stem)}) for side in sides)
                found.append(Fact(op, left, right, note=f"`{stem}` is {trait}", is_firm=trait in traits))
        return tuple(found)

    @cached_property
    def equations(self) -> tuple[Fact, ...]:
        """Equations that the step may follow from, the likeliest first."""
        own = loosely(self.step.left, self.step.right)
        letters = {letter_of(stem) for stem in own}
        found: dict[tuple[Expr, Expr], Fact] = {}
        for fact in self.live(self._equations()):
            assert fact.statement
            shared = letters & {letter_of(stem) for stem in loosely(fact.left, fact.right)}
            is_idle = all(self.standing.get(number) == "identity" for number in fact.steps) and fact.steps
            defined = solved(fact.left, fact.right)
            is_defining = defined and defined[0].label and fact.right.kind != "number" and fact.right.label != "I"
            is_defining = is_defining or any(side.has("optimum", "opaque") for side in (fact.left, fact.right))
            is_related = len(shared) >= min(2, len(letters)) or self.is_near(fact.statement, 1)
            is_related &= self.is_chancy or not (fact.left.is_chancy or fact.right.is_chancy)
            if is_related and not is_idle and not is_defining and self.distance(fact.statement) < 0.8:
                found.setdefault((fact.left, fact.right), replace(fact, cost=0.5 + 0.4 * len(found)))
        return (*islice(found.values(), MAX_EQUATIONS), *self._hedges())

    @cached_property
    def given_equations(self) -> list[Fact]:
        return self.live(fact for fact in self.facts.equations if not fact.steps and fact.left.kind != "power")

    def _equations(self) -> Iterator[Fact]:
        """With each derivative that is worked out comes the equation that sets it to 0."""
        is_solving = self.step.k == 0 or self.step.right == ZERO
        is_solving &= not self.step.left.has("derivative") and not self.is_chancy
        for fact in self.facts.equations:
            if fact.left.has("derivative") and fact.right != ZERO:
                if is_solving:
                    yield replace(fact, left=fact.right, right=ZERO, note="the derivative is 0")
            elif fact.steps:
                yield fact

    def _hedges(self) -> Iterator[Fact]:
        if self.group_sizes and self.is_chancy and self.says("null"):
            yield Fact(*formula(r"\mu_i = \mu_0"), cost=0.5, note="the means are equal")
        for mood, note, *forms in customs.HEDGES:
            if mood == "intercept":
                is_said = self.says(mood, 99) and not self.says("origin", 1)
            else:
                is_said = self.says(mood, paragraphs=3) and (mood != "null" or self.is_chancy)
            for setting in self.settings[:1] if is_said else ():
                if form := forms[setting.is_line]:
                    yield Fact(*formula(setting.filled(form)), cost=1.5, note=note)

    # ---- Chance

    def laws(self, stem: str) -> list[Fact]:
        return self.live(self.facts.laws.get(loosely(named(stem)), ()), ahead=True)

    def moments(self, stem: str) -> list[Fact]:
        """The stated moments in which this symbol takes part. Results are left out: they follow from the rest."""
        found = [fact for fact in self.live(self.facts.moments.get(stem, ()), ahead=True) if self._rank(fact) < 1]
        traits, subject = self.traits(stem), named(stem)
        for name, trait in (("mean", "mean"), ("var", "variance")):
            found += [Fact("=", call(name, subject), self.formula(k)) for k in traits.get(trait, ())]
        return found

    def is_noise(self, stem: str) -> bool:
        return stem.partition("_")[0].partition("^")[0] in {r"\varepsilon", *(s.e for s in self.settings)}

    def noise(self) -> tuple[Expr | None, Expr | None]:
        """The mean and the variance that errors have by custom, unless the words take them away."""
        variance = None if self.says("unequal", 1) else Expr("power", (named(r"\sigma"), TWO))
        return (None, None) if self.says("endogenous") else (ZERO, variance)

    def is_random(self, stem: str) -> bool:
        traits = self.traits(stem)
        if traits.keys() & {"random", "draws", "fixed"}:
            return bool(traits.keys() & {"random", "draws"})
        if stem == self.setting.x and self.says("unconditional", paragraphs=0):
            return True
        is_averaged = any(self.distance(statement) < 0.7 for statement in self.facts.averaged.get(stem, ()))
        has_law = any(law.left.stems == {stem} or stem in "yY" for law in self.laws(stem))
        is_usual = letter_of(stem) in "yY" or self.is_noise(stem) or stem.startswith(r"\hat")
        return is_averaged or has_law or is_usual or (stem in NOISES and stem != "r" and self.is_noise(stem))

    def is_premise(self, fact: Fact) -> bool:
        return self._rank(fact) < 1
