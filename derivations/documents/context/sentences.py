"""Gathers words and formulas into sentences, and applies the tables of `prose` to them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from derivations.documents.context.prose import LEADS, MOODS, ROLES, TRAITS
from derivations.documents.formats.scanner import Piece
from derivations.documents.formulas.atoms import Atom
from derivations.documents.formulas.chains import Item, Part
from derivations.documents.formulas.symbols import lone

_LEAD = re.compile("|".join(rf"(?<![\w\\])(?P<{name}>{'|'.join(words)})(?!\w)" for name, words in LEADS.items()))
_MOODS = {name: re.compile(rf"\b(?:{'|'.join(words)})(?!\w)") for name, words in MOODS.items()}
_TRAITS = {name: re.compile("|".join(words)) for name, words in TRAITS.items()}
_ROLES = {name: re.compile("|".join(words)) for name, words in ROLES.items()}
_APPOSED = re.compile(r"[^@]*@(?:(?: is| are| be| denotes?| for| represents?|, the)\b(?: [^\s,;]+){1,12})?")
_JOINS = re.compile(r"(?:\W|\d|\b(?:and|or|with|where|that|also|for all|both)\b)*")
_REFERS_BACK = re.compile(r"\W*(?:but|however|this|that|which|it|no|unfortunately|wrong|false)\b")
_ENDS = re.compile(r"(?<!\b[a-z])(?<!\beq)(?<!\bvs)[.?!](?=[\s*_}]|$)|\n\s*(?:[-*+] |\d+[.)] |\|)|\\item\b")
_IS_OBJECT = re.compile(
    r"\b(?:of|on|by|to|in|from|between|onto|than|at|over|rank|length|dimensions?|size|order|the|an?|any|every|has|have"
    r"|(?:with|has|have|and) (?:mean|(?:co)?variance)(?: matrix| vector)?) $"
)
_CLAUSE_ENDS = re.compile(r";|, (?:then|so)\b|\bwhere\b|(?<=[,d]) \$[^$]+\$ (?:is|are|be|denotes?)\b")
_PHRASE = re.compile(
    r"(?:\b(?:the|an?|any|every|for(?= [a-z-]+ $))\b "
    r"(?:(?!\b(?:the|an?|is|are|be|and|let|where|with|if)\b)[^,;:()$]|\$[^$]*\$)*)$"
)


@dataclass
class Sentence:
    paragraph: int
    section: int
    text: str = ""
    parts: list[tuple[Part, int, int]] = field(default_factory=list)  # each with its place in the text
    pieces: list[tuple[int, Piece]] = field(default_factory=list)  # directives and problems, before which part
    moods: frozenset[str] = frozenset()

    @property
    def is_passing(self) -> bool:
        return bool(re.match(r"\W*(?:if|when)\b", self.text))

    def leads(self) -> Iterator[tuple[Part, str | None]]:
        """Yield each formula with the last lead before it, which also governs a list of formulas."""
        lead, done = None, 0
        for part, start, end in self.parts:
            if not part.chain.ops:
                continue
            between = re.sub(r"^ in \$[^$]*\$", "", self.text[done:start])
            found = [match.lastgroup for match in _LEAD.finditer(between)]
            if _JOINS.fullmatch(between) and done:
                lead = found[-1] if found and lead not in ("assume", "if", "define") else lead
            else:
                lead = found[-1] if found else None
                if lead in ("if", "assume") and re.search(
                    r"[\w$],", between[list(_LEAD.finditer(between))[-1].end() :]
                ):
                    lead = None  # "Under normality, ..." goes on to a claim
            yield part, lead
            done = end

    def descriptions(self) -> Iterator[Description]:
        """Yield what is said of each symbol that is a subject, from its article to the next subject's."""
        subjects: list[tuple[list[Atom], int, int, int]] = []
        for part, start, end in self.parts:
            atom = None if part.first else lone(part.chain.sides[0].atoms)
            atom = None if part.chain.ops[:1] in ([r"\ge"], [r"\le"], ["<"], [">"]) else atom
            floor = subjects[-1][3] if subjects else 0
            before = self.text[max(floor, start - 160) : start]
            if not atom or (not part.chain.ops and (_IS_OBJECT.search(before) or self.text[end : end + 1] == "-")):
                continue
            if (
                subjects
                and re.fullmatch(r" ?,? ?(?:and )?", before)
                and not re.match(r" (?:is|be|has)\b", self.text[end:])
            ):
                subjects[-1] = ([*subjects[-1][0], atom], *subjects[-1][1:3], end)
            else:
                phrase = _PHRASE.search(before)
                subjects.append(([atom], start - len(phrase[0]) if phrase else start, start, end))
        for k, (atoms, opening, start, end) in enumerate(subjects):
            closing = subjects[k + 1][1] if k + 1 < len(subjects) else len(self.text)
            said = self.text[opening:start] + "@" + _CLAUSE_ENDS.split(self.text[end : min(closing, end + 300)])[0]
            found = {name: pattern.search(said) for name, pattern in _TRAITS.items()}
            apposed = close[0] if (close := _APPOSED.match(said)) else ""
            found |= {name: pattern.search(apposed) for name, pattern in _ROLES.items()}
            traits = {name: tuple(filter(None, match.groups())) for name, match in found.items() if match}
            if re.search(r"\b(?:not|n't)\b", said):
                traits = {name: traits[name] for name in ("matrix", "vector") if name in traits}
            yield from (Description(atom, traits) for atom in atoms if traits)


class Description(NamedTuple):
    symbol: Atom
    traits: dict[str, tuple[str, ...]]  # with the formulas that each one captured


def _words(text: str) -> str:
    """Lower-case prose without its mark-up. A letter in bold or italics is a symbol."""
    text = re.sub(
        r"\]\([^)\s]*\)|</?\w[^<>\n]*>|\\(?:label|ref|eqref|cite\w*)\{[^}]*\}|\\(?:text\w+|emph|underline)\b", "", text
    )
    text = re.sub(
        r"(\*+|\b_)([A-Za-z])\1|([^*_]+|.)", lambda m: f"${m[2]}$" if m[2] else m[0].lower().replace("$", ""), text
    )
    return re.sub(r"[\s~]+", " ", re.sub(r"[][{}*]|(?<!\w)_|_(?!\w)", "", text)).replace("’", "'")


def sentences(items: Sequence[Item]) -> list[Sentence]:
    """Gather the words and formulas into sentences. One runs on across a blank line before or after a display."""
    done = [Sentence(0, 0)]
    paragraph = section = 0
    broken = after_display = False

    def begin() -> None:
        nonlocal paragraph, broken
        paragraph, broken = paragraph + broken, False
        if done[-1].text.strip() or done[-1].pieces:
            done.append(Sentence(paragraph, section))
        done[-1].paragraph, done[-1].section = paragraph, section

    for item in items:
        if isinstance(item, Part):
            chain = item.chain
            if broken and not chain.display:
                begin()
            is_named = not item.first and lone(chain.sides[0].atoms) and len(chain.ops) > 0
            shown = chain.sides[0].latex if is_named or not chain.ops else "="
            start = len(done[-1].text)
            done[-1].text += f"${shown[:80]}$"
            done[-1].parts.append((item, start, len(done[-1].text)))
            done[-1].text += f" in ${chain.sides[-1].latex[:80]}$" * (chain.ops[-1:] == [r"\in"])
            broken, after_display = False, chain.display
        elif item.kind == "prose":
            if not item.text.strip():
                done[-1].text += " " * (not done[-1].text.endswith(" "))
                continue
            if broken and not (after_display and re.match(r"\s*[a-z,]", item.text)):
                begin()
            broken, start = False, 0
            for end in _ENDS.finditer(item.text):
                done[-1].text += _words(item.text[start : end.end()])
                start = end.end()
                begin()
            done[-1].text += _words(item.text[start:])
            after_display &= not re.search(r"\w", item.text)
        elif item.kind in ("break", "heading"):
            broken, section = True, section + (item.kind == "heading")
            if item.kind == "heading":
                begin()
        else:
            done[-1].pieces.append((len(done[-1].parts), item))
    for sentence in done:
        sentence.moods = frozenset(name for name, pattern in _MOODS.items() if pattern.search(sentence.text))
        sentence.moods |= {"disowned"} if sentence.text.rstrip().endswith("?") else set()
    for sentence, following in pairwise(done):
        if "disowned" in following.moods and _REFERS_BACK.match(following.text) and not any(following.leads()):
            sentence.moods |= {"disowned"}
    return done
