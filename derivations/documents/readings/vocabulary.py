"""Which model a step speaks of, and the page's letter for each slot in the templates of `conventions`."""

import re
from bisect import bisect_right
from dataclasses import replace
from functools import cache, partial

from derivations.documents.context.conventions import MEANS, Setting
from derivations.documents.context.page import LAWS, MEMORY, Page, Place, Stated, Step, Traits
from derivations.documents.formulas.symbols import whole
from derivations.documents.readings.choices import Choices

SLOT = re.compile(r"<([\w^-]+)>")
UNKNOWN_NOISE = r"\Omega_{0}"  # the covariance of errors whose variances differ in a way that was not understood
_NO_MODEL = Stated(Setting(), Place(0, 0, 0))


def settings(page: Page, step: Step) -> list[tuple[Stated, bool]]:
    """Return the models that the step may be in, the likeliest first, each with whether it is sound.

    That is the latest of each family, and then none: a step may be plain algebra, or a lemma that reuses the letters.
    """
    if step.directives.model:
        return [(Stated(Setting("named"), step.place), True)]
    k = bisect_right(page.settings, step.place.paragraph, key=lambda stated: stated.place.paragraph)
    before = sorted(page.settings[max(0, k - MEMORY) : k], key=lambda s: (s.place.section, s.setting.stated))
    coming = [stated for stated in page.settings[k : k + 3] if stated.place.section <= step.place.section + 1]
    ranked: dict[str, Stated] = {}
    for stated in (*reversed(before), *coming):
        ranked.setdefault(stated.setting.family, stated)
    if not ranked:
        return [(_NO_MODEL, True)]
    latest, symbols = next(iter(ranked.values())), page.reached(step)
    own = set(step.symbols)
    if re.search(r"\b[xX]_i\^T|\^T [xX]_i", step.chain.latex):  # then x_i is a row of the design
        own, symbols = (names - {"x_#", "X_#"} | {"X"} for names in (own, symbols))
    options = []
    for stated in sorted(ranked.values(), key=lambda s: _unlikeliness(s.setting, own, symbols)):
        is_near = (
            stated is latest or not latest.setting.stated or 0 <= latest.place.paragraph - stated.place.paragraph <= 3
        )
        is_left = latest.setting.family == "other" and stated is not latest
        is_sound = is_near or _is_shown(stated.setting, symbols)
        if is_sound or is_left or stated.setting.family == "simple":
            setting = replace(_as_typed(stated.setting, symbols), stated=stated.setting.stated and not is_left)
            options.append((stated._replace(setting=setting), _is_shown(setting, symbols) if is_left else is_sound))
    options.sort(key=lambda option: not option[1])
    first, line = options[0][0], options[0][0].setting
    if line.family == "simple" and "matrix" not in ranked and "X" in symbols and line.x != "X":  # it is a special case
        options.append((first._replace(setting=replace(line, family="matrix", x="X", b=whole(line.b))), True))
    start = Place(step.place.section, 0, 0)
    is_lemma = first.place < start and any(
        page.described_since(name, start, step, "random", "draws") for name in symbols
    )
    free = (Stated(Setting(), start), True)
    return [free, *options] if is_lemma else [*options, free]


def _unlikeliness(setting: Setting, own: set[str], reached: set[str]) -> tuple[bool, bool, bool]:
    """A simple regression also has a design matrix, so it comes first if the step shows both."""
    is_shown = _is_shown(setting, own)
    return not is_shown, is_shown and setting.family == "matrix", not _is_shown(setting, reached)


def _as_typed(setting: Setting, symbols: set[str]) -> Setting:
    """Authors pass between Y and y for the response."""
    letters = {re.sub(r"\\(?:hat|bar)\{|\}|_.*", "", name) for name in symbols}
    is_swapped = setting.y in "yY" and setting.y not in letters and setting.y.swapcase() in letters
    return replace(setting, y=setting.y.swapcase()) if is_swapped else setting


def _is_shown(setting: Setting, symbols: set[str]) -> bool:
    """Whether one of the symbols is one that only this family uses."""
    x = re.escape(setting.x)
    marks = {
        "simple": rf"\\bar\{{{x}\}}|^{x}_#$|_[01]$|_\{{?[xX]\b|X[XY]|SSX",
        "blocks": r"^[XZ]_[12]$",
        "oneway": r"^[yY]_##|^n_#|\\bar.*_#",
        "matrix": rf"^{x.upper()}$",
    }
    return setting.family in marks and any(re.search(marks[setting.family], name) for name in symbols)


def size(text: str) -> str | None:
    """Return a size such as ``k + 1`` without its brackets, if this is one."""
    text = text.strip("(){} ")
    return text if re.fullmatch(r"(?:[A-Za-z](?:_\w)?|\d)(?: [+-] (?:[A-Za-z]|\d))*", text) else None


def shape(said: Traits) -> tuple[str, ...] | None:
    """Return the sizes of a matrix (two), a vector (one) or a scalar (none), if they are known."""
    written = said.get("matrix") or said.get("vector") or ()
    sizes = tuple(filter(None, map(size, written)))
    if sizes and len(sizes) == len(written):
        return sizes[:1] if sizes[1:] == ("1",) else sizes
    return () if "scalar" in said else None


class Vocabulary:
    def __init__(self, page: Page, step: Step, stated: Stated) -> None:
        self.page, self.step = page, step
        self.setting, self.place = stated
        self.said = cache(partial(page.traits, step=step))
        self.words = self._letters()
        self.words |= self._sizes()
        self.words |= self._noise()

    def _letters(self) -> dict[str, str]:
        s = self.setting
        words = {"y": s.y, "x": s.x, "X": s.x.upper(), "a": s.a, "b": s.b, "B": s.b, "e": s.e, "sigma": r"\sigma"}
        if s.family == "simple":
            words |= {"X": "X" if s.x != "X" else "X_{all}", "B": whole(s.b) if "_" in s.b else r"\beta_{all}"}
        elif s.x[0] == "\\":
            words["X"] = "\\" + s.x[1:].title()
        for slot, letter in list(words.items()):
            base, mark, sub = letter.partition("_")
            words |= {slot + "^": rf"\hat{{{base}}}{mark}{sub}", slot + "-": rf"\bar{{{base}}}"}
        if s.family == "simple" and not s.stated and s.b[0] != "\\":  # ŷ = a + b x names the estimates
            words |= {"fitted_a": s.a, "fitted_b": s.b}
        return self.page.letters.get(self.step.place.section, {}) | words

    def _sizes(self) -> dict[str, str]:
        s, words = self.setting, self.words
        if s.family == "oneway":
            groups, grand = words.get("groups", "k"), f"{s.a} + " * ("_" not in s.a)
            return {"n": "n", "p": groups, "means": f"({grand}{s.b}_i)_{{i=1}}^{{{groups}}}"}
        design = shape(self.said(words["X"])) if s.family == "matrix" else None
        design = design if design and len(design) == 2 else None
        rows = design or shape(self.said(s.y)) or (words.get("n", "n"),)
        if s.family in ("simple", "blocks"):
            return {"n": rows[0], "p": "2" if s.family == "simple" else "p_1 + p_2"}
        columns = design[1:] if design else shape(self.said(s.b)) or shape(self.said(s.x + "_#"))
        return {"n": rows[0]} | ({"p": columns[-1]} if columns and columns[-1] != "1" else {})

    def _noise(self) -> dict[str, str]:
        """The covariance of the errors, and the matrix in it that is not the identity."""
        s = self.setting
        told = [self.said(name).get("variance") for name in (s.e, s.e + "_#", s.y)]
        noise = s.noise or next(filter(None, told), (r"\sigma^2",))[0]
        spread = re.sub(r"\\sigma(?:_\S)?\^2|\\cdot", "", noise).strip()
        if re.search(r"_(?:[it](?![a-z])|\{[it] )|\\dots", noise):
            noise = spread = UNKNOWN_NOISE
        if not re.search(r"(?<![\\\w])[A-Z]|\\[A-Z]", noise):
            return {"noise": f"{noise} I_{{{self.words['n']}}}"}
        if re.search(r"\bI(?![A-Za-z])", spread):
            return {"noise": re.sub(r"\bI_(?:\w|\{[^{}]*\})", "I", noise)}
        return {"noise": noise, "V": spread if re.fullmatch(r"\\?\w+", spread) else f"({spread})"}

    def can_fill(self, template: str) -> bool:
        return set(SLOT.findall(template)) <= {"p", "divisor", "law", *self.words}

    def filled(self, template: str, choices: Choices) -> str:
        return SLOT.sub(lambda slot: self._word(slot[1], choices), template)

    def _word(self, slot: str, choices: Choices) -> str:
        """Fill a slot. Some are choices, met only if the reading needs them."""
        if slot in self.words:
            return self.words[slot]
        if slot == "divisor":
            return choices.choose(slot, [(f"{self.words['n']} - 1", True), (self.words["n"], True)])
        if slot == "law":
            is_normal = self.step.op in LAWS or self.setting.noise or "normal" in self.said(self.setting.e)
            is_normal = is_normal or self.page.so_far("normal", self.step)
            family = "N" if is_normal else choices.choose(slot, [("", True), ("N", False)])
            return self.filled(f"{family}({MEANS[self.setting.family]}, <noise>)", choices)
        letters = [
            name
            for name in "pkKdD"
            if re.search(
                rf"[nNm] - (?:\( )?{name}\b|[_^]\{{?{name}\b|= {name}$|[ {{]{name} [-+] 1", self.step.chain.latex
            )
        ]
        taken = self.page.definitions.keys()
        spare = (name for name in "pkd" if name + "_#" not in taken)
        letter = next((name for name in (*letters, *spare) if name not in taken), "p")
        shown = self.setting.columns
        counts = [(shown, True), (letter, False)] if shown else [(letter, True), (f"{letter} + 1", True)]
        is_counted = letters or "n" in self.step.symbols or self.step.op in LAWS or self.step.is_closed
        return choices.choose(slot, [*counts, ("2", False)] if is_counted else counts[:1])
