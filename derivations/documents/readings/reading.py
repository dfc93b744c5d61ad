"""One reading of a step."""

from dataclasses import dataclass

from derivations.documents.context.conventions import Setting
from derivations.documents.formulas.symbols import (
    written,
)
from derivations.documents.readings.choices import Meaning, Picks
from derivations.latex import Claim, ReadError
from derivations.terms import Term


@dataclass(frozen=True)
class Reading:
    claim: str
    model: str
    givens: tuple[str, ...]
    parsed: Claim | ReadError
    setting: Setting
    meanings: dict[str, Meaning]  # of its symbols, and of the assumptions that it takes
    lost: bool  # something that the page says of these symbols could not be read
    picks: Picks

    @property
    def is_free(self) -> bool:
        """Whether it sets aside the model or the definitions, to read the step as plain algebra."""
        return bool(self.picks.get("opaque") or (self.setting.family == "none" and self.picks.get("setting")))

    @property
    def is_firm(self) -> bool:
        return all(meaning.firm for meaning in self.meanings.values())

    def of_origin(self, *origins: str) -> dict[str, Meaning]:
        return {name: meaning for name, meaning in self.meanings.items() if meaning.origin in origins}

    @property
    def unknown(self) -> list[str]:
        return [written(name) for name in self.of_origin("unknown")]

    @property
    def arrays(self) -> list[Term]:
        """The symbols that are vectors or matrices."""
        claim = self.parsed
        symbols = dict.fromkeys((*claim.context.symbols, *claim.inferred)) if isinstance(claim, Claim) else {}
        return [term for term in symbols if term.op == "sym" and not term.is_scalar]

    def meaning(self, name: str) -> Meaning:
        """Return what a symbol means, or what it is an entry of."""
        found = self.meanings.get(name, Meaning(origin="unknown"))
        return self.meanings.get(found.needs, found) if found.needs and found.origin == "entry" else found
