"""The kind and the sizes of a symbol at one step, from the evidence near it."""

from __future__ import annotations

from functools import cached_property

from derivations.documents.context import shapes
from derivations.documents.context.expressions import (
    ONE,
    Expr,
    bare,
    hatted,
    is_capital,
    letter_of,
    summands,
)
from derivations.documents.context.facts import Shown
from derivations.documents.context.surroundings import Surroundings, once, source


class Kinds(Surroundings):
    @once
    def shown(self, label: str) -> list[Shown]:
        return self.recent(self.facts.kinds.get(label, []), lambda shown: shown.statement)

    @once
    def scores(self, label: str) -> dict[str, float]:
        """The best evidence for each kind. On a page that sets a vector in bold, its plain letter is a scalar."""
        scores: dict[str, float] = {}
        is_bold = label in self.facts.bold and not is_capital(label)
        is_written = any(label in side.labels for side in self.here.sides)
        for relative, likeness in ({bare(label): 0.7, hatted(label): 0.7} | {label: 1.0}).items():
            for statement, kind, weight in self.shown(relative):
                if kind == "plain" and not (
                    is_bold and (statement is self.here or not is_written) and relative == label
                ):
                    continue
                if kind in ("column", "row") and letter_of(label) in shapes.SCALARS and statement is not self.here:
                    continue
                if kind in ("column", "row") and statement is not self.here and self._is_entry(label, weight):
                    continue
                fading = 1 if statement is self.here else 0.8 / (1 + self.distance(statement) * 1.5)
                kind = kind.replace("plain", "scalar")
                scores[kind] = max(scores.get(kind, 0), weight * likeness * fading)
        if any(s.statement is self.here and s.kind == "column" and s.weight > 2 for s in self.shown(label)):
            scores.pop("scalar", None)
        return scores

    def _is_entry(self, label: str, weight: float) -> bool:
        """Whether a member of a family is a scalar here, whatever other statements show with this weight."""
        stem, is_family, _ = label.partition("_{#")
        is_data = letter_of(stem) in ("y", "Y", r"\varepsilon") or (
            self.setting.is_line and stem.lower() == self.setting.x.lower()
        )
        return bool(is_family) and (weight < 2 or (is_data and weight < shapes.SURE))

    @once
    def kinds(self, label: str) -> tuple[str, ...]:
        kinds = shapes.ranked(label, self.scores(label))
        if label.count("#") > 1:
            return tuple(dict.fromkeys(("scalar", *kinds)))
        if "#" not in label and letter_of(label) not in shapes.SCALARS:  # a soft symbol is a scalar where it can be
            kinds = tuple("soft" if kind == "scalar" else kind for kind in kinds)
        if self.is_block(label):
            return tuple(dict.fromkeys(kind for kind in kinds if kind not in ("scalar", "soft")))
        is_open = "#" in label or not (is_capital(label) or self.is_array_here(label))
        is_open &= not (label in self.facts.bold and self._is_transposed(label))
        return tuple(dict.fromkeys((*kinds, *["scalar"] * is_open)))

    def _is_transposed(self, label: str) -> bool:
        parts = (part for side in self.here.sides for part in side.parts)
        return any(part.kind == "transpose" and part.args[0].label == label for part in parts)

    def is_block(self, label: str) -> bool:
        """Whether this member of a family stands here as W_i does in X_iᵀ W_i X_i, and so may be a matrix."""
        is_member = label.endswith("_{#}") and is_capital(label) and letter_of(label) not in "XYZDT"
        return is_member and any(s.statement is self.here and s.kind == "column" for s in self.shown(label))

    def is_scalar(self, label: str) -> bool:
        """Whether the page shows it to be one."""
        return shapes.ranked(label, self.scores(label))[0] == "scalar"

    @once
    def is_array(self, label: str) -> bool:
        return shapes.is_shown(self.scores(label))

    @once
    def is_array_here(self, label: str, paragraphs: int = 2) -> bool:
        """Whether this statement shows that it is no scalar, or the words have just said so."""
        if self.scores(label).get("scalar", 0) > shapes.SHOWN:
            return False
        arrays = (s for s in self.shown(label) if s.kind in ("matrix", "column") and s.weight > 2)
        return any(
            s.statement is self.here or (s.weight != shapes.SHOWN and self.is_near(s.statement, paragraphs))
            for s in arrays
        )

    def may_be_scalar(self, label: str) -> bool:
        """A capital must have been used as a scalar."""
        is_small = "#" in label or not is_capital(label) or not {"soft", "scalar"}.isdisjoint(self.scores(label))
        return is_small and not self.is_block(label) and not self.is_array_here(label)

    @once
    def is_tall(self, label: str) -> bool:
        """Whether the page shows that this matrix need not be square."""
        return "tall" in self.scores(label) or (
            len(set(self.sizes(label)) - {ONE}) == 2 and self.scores(label).get("matrix", 0) > 2.4
        )

    @once
    def sizes(self, label: str) -> tuple[Expr, ...]:
        stated = [
            pair
            for pair in self.recent(self.facts.sizes.get(label, []), lambda pair: pair[0])
            if pair[0].paragraph <= self.here.paragraph + 1
        ]
        defined = [source(f) for f in self.live(self.facts.definitions.get(label, [])) if self.is_premise(f)]
        since = defined[0].paragraph - 1 if defined[1:] else 0  # a second definition may have other sizes
        stated = [pair for pair in stated if pair[0].paragraph >= since or pair[0].number < 0]
        stated = [pair for pair in stated if len(set(pair[1])) == 2 or "tall" not in self.scores(label)]
        return min(stated, key=lambda pair: self.distance(pair[0]))[1] if stated else ()

    @cached_property
    def group_sizes(self) -> Expr | None:
        """The n_i, if this section sums within groups and the step is not about a slope."""
        if self.setting.is_line and self.setting.b in map(bare, self.own):
            return None
        return next(
            (
                n
                for statement, n in self.around(self.facts.group_sizes, lambda pair: pair[0])
                if self.distance(statement) < 0.35
            ),
            None,
        )

    @cached_property
    def counts_spare(self) -> bool:
        """Whether the words have just counted p + 1 of something."""
        counts = (
            s.sides[0]
            for s in self.facts.statements[max(0, self.here.number - 30) : self.here.number]
            if not s.operators and self.is_near(s, 1)
        )
        return any(count.kind == "add" and count.args[1:] == (ONE,) and count.args[0].label in "pk" for count in counts)

    @cached_property
    def has_spare_column(self) -> bool:
        """Whether the design may have p + 1 columns."""
        others = (
            side
            for statement in self.around(self.facts.statements, lambda each: each)
            if statement is not self.here
            for side in statement.sides
        )
        sums = ([term for _, term in summands(part)] for side in others for part in side.parts if part.kind == "add")
        return any(
            any(t.data == 1 for t in terms) and any(t.label in ("p", "k", "K", "d", "D") for t in terms if t.label)
            for terms in sums
        ) or (self.says("intercept", 99) or self.is_used(self.setting.b + "_0"))
