"""All that regproof understands of a page's words: three tables, and the little grammar that applies them.

`LEADS` say what the next formula is for, `MOODS` colour a sentence, and `TRAITS` describe a symbol. The patterns are
matched against lower-case words, in which a formula is ``$...$`` in its usual spelling.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from derivations.documents.atoms import Atom
from derivations.documents.formats import Piece
from derivations.documents.statements import Item, Part
from derivations.documents.symbols import lone

LEADS = {
    "define": r"let|defin\w+|denot\w+|writ(?:e|ing)(?! out)|put|call(?:ed)?|notation|introduc\w+",
    "where": r"where|with|here",
    "assume": r"assum\w+|suppos\w+|given(?! (?:by|as|in))|impos\w+|such that|satisf\w+|subject to|s\.t|requir\w+|model",
    "if": r"if|iff|when(?:ever)?|under|provided|unless|case|hypothes[ie]s|null|\$H_[01aA]\$|test(?:s|ing)?|versus|vs",
    "solve": r"set(?:ting)?|solv(?:e|ing)|equat(?:e|ing)|conditions?|f\.?o\.?c|constraints?|restrictions?",
    "result": r"then|so|thus|hence|therefore|gives?|yields?|get|obtain|shown?|prove[nd]?|implies|follows|becomes?|recall",
}

MOODS = {
    # The text does not vouch for the formula, or not exactly.
    "disowned": r"mistake\w*|wrong\w*|incorrect\w*|false\w*|erroneous\w*|fallac\w+|tempt\w+|naive\w*|typo|misconception"
    r"|(?:common|the|an|spot|find) error(?! term| var| vec| sum| dist| cov)\b(?= is| in| here|[:.])|contradict\w+|whether"
    r"|(?:not|n't|never|no longer) (?:\w+ ){0,2}(?:true|hold|valid|correct|right|equal|the case|follow|write|have|say"
    r"|conclude|imply|mean|work|exist)|cannot|fails?|invalid|might (?:think|expect|guess|hope)|would|disprove|pitfall",
    "loose": r"approx\w*|asymptot\w+|roughly|large(?: |-)(?:samples?|\$[nN]\$)|in the limit|up to|proportional|ignor\w+"
    r"|dropp?\w*|omitt?\w*|neglect\w*|abus\w+|heuristic\w*|updat\w+|iterat\w+",
    "conditional": r"if|when|whenever|under|suppos\w+|assum\w+|provided|special|case|example|instance|only|simplicity",
    # Words that may stand for an assumption.
    "intercept": r"intercept|constant (?:term|regressor)|(?:column|vector) of (?:all )?(?:ones|1s|1's)|bias term|is one",
    "origin": r"(?:no|without(?: an| the)?) (?:intercept|constant)|through the origin",
    "centred": r"cent(?:er|r)(?:ed|ing)|demeaned|deviations? form|standardi[sz]\w+|standard units|(?:zero|0)[ -]mean",
    "orthogonal": r"orthonormal|orthogonal (?:design|columns|regressors|predictors)|(?:columns|regressors|predictors)"
    r"[^.]{0,30} (?:orthogonal|uncorrelated)",
    "independent": r"independen\w+|uncorrelated|i\.?i\.?d",
    "null": r"null|no (?:effect|difference|relationship)|means are (?:all )?(?:equal|the same)|equal means",
    "normal": r"normal(?:ly|ity)?(?! equation)|gaussian",
    "balanced": r"balanced|equal (?:\w+ )?sizes?|same (?:size|number)",
    # The page has left the linear model with fixed regressors and one variance.
    "exotic": r"logistic|logit|probit|poisson|lasso|instrument\w*|endogen\w+|posterior|prior|random[ -]effects?|mixed"
    r"|heterosc?k?edastic\w*|autocorrelat\w+|serial\w*|misspecifi\w+|omitted|measurement error|two-way|panel|dummy"
    r"|binary|generali[sz]ed inverse|rank[ -]deficient|singular matrix|multivariate (?:regression|linear)|multiple outputs",
}

_M = r"\$([^$]+)\$"
_OF = r"(?: of (?:the |all )?(?:[\w-]+ ){0,2}" + _M + r"(?: and " + _M + ")?)"
TRAITS = {
    "matrix": r"\$(?:\\mathbb\{R\}\^\{)?([^$]+?) \\times ([^$]+?)\}?\$|" + rf"{_M}[ -]by[ -]{_M}|{_M} rows and {_M} (?:\w+ )*columns",
    "vector": rf"{_M}[ -](?:dimensional (?:\w+ )?)?vector|(?:length|dimension|size) {_M}|vector of (?:the )?{_M} \w+"
    r"|holds the " + _M + r"|\$\\mathbb\{R\}\^\{?([^$]+?)\}?\$",
    "scalar": r"^(?:\w+ )?(?:@ (?:is |be )?(?:an? |any )?)?(?:\w+ )?(?:scalar|number)s?\b(?! of)|\$\\mathbb\{R\}\$",
    "rank": rf"rank (?:is )?{_M}",
    "full rank": r"full[ -](?:column[ -]|row[ -])?rank|independent (?:columns|rows)|invertible|non-?singular",
    "definite": r"positive[ -]definite",
    "semidefinite": r"positive[ -]semi-?definite|non-?negative[ -]definite",
    "symmetric": r"(?<![-\w])symmetric",
    "idempotent": r"idempotent",
    "projection": r"project(?:ion|or)",
    "orthonormal": r"orthogonal (?:\$[^$]+\$ )?matri|orthonormal|@ (?:is|are) orthogonal(?! to| proj)",
    "random": r"(?<!non-)(?<!non)random (?:\S+ )?(?:vector|variable|matri)",
    "fixed": r"constant|fixed|non-?random|deterministic|non-?stochastic",
    "mean": rf"(?:with|has|have) (?:mean|expectation|expected value)(?: vector)? (?:{_M}|(zero|0))",
    "variance": rf"(?:with|has|have|and) (?:common |constant )?(?:variance-)?(?:co)?variance(?: matrix)? {_M}",
    "special": r"triangular|diagonal matri|(?:is|are|be) diagonal|eigen\w+|singular va|permutation|unit (?:vector|length|norm)"
    r"|orthogonal to|perpendicular|in the (?:\w+ )?(?:space|span)|indicator|basis|root|weights? matri|contrast|unbiased"
    r"|selection|Cholesky|centring|centering",
    # What a name stands for.
    "ones": r"vector of (?:all |\$[^$]+\$ )?(?:ones|1s|1's)|all-ones",
    "estimate": r"(?:least[ -]squares?|ols) (?:\w+ )?(?:estimat|solution|coeff)|minimi[sz]er",
    "residuals": r"(?:the|of|ols|squares) residuals?(?: vector)?(?! sum| var| mean| stand| deg| mak)\b",
    "hat matrix": r"hat matrix",
    "rss": r"(?:residual|error) sums? of squares|sum of (?:the )?squared (?:residuals|errors)",
    "tss": r"total sums? of squares",
    "ess": r"(?:explained|regression|model|treatment) sums? of squares",
    "design": r"(?:design|feature|data|model|regressor) matrix",
    "response": r"\b(?:responses?|targets?|outcomes?|labels)\b",
    "mean of": r"(?:the|be|is) (?:mean|expectation|expected value)(?: vector)?(?: @)?" + _OF,
    "covariance of": r"covariance matrix(?: @)?" + _OF,
}

_LEAD = re.compile("|".join(rf"(?<![\w\\])(?P<{name}>{words})(?!\w)" for name, words in LEADS.items()))
_MOODS = {name: re.compile(rf"\b(?:{words})(?!\w)") for name, words in MOODS.items()}
_TRAITS = {name: re.compile(words) for name, words in TRAITS.items()}
_JOINS = re.compile(r"(?:\W|\d|\b(?:and|or|with|where|that|also|for all|both)\b)*")
_REFERS_BACK = re.compile(r"\W*(?:but|however|this|that|which|it|no|unfortunately|wrong|false)\b")
_ENDS = re.compile(r"(?<!\b[a-z])(?<!\beq)(?<!\bvs)[.?!](?=[\s*_}]|$)|\n\s*(?:[-*+] |\d+[.)] |\|)|\\item\b")
_IS_OBJECT = re.compile(
    r"\b(?:of|on|by|to|in|from|between|onto|than|at|over|rank|length|dimensions?|size|order|the|an?|any|every|has|have"
    r"|(?:with|has|have|and) (?:mean|(?:co)?variance)(?: matrix| vector)?) $"
)
_PHRASE = re.compile(r"(?:\b(?:the|an?|any|every)\b (?:(?!\b(?:the|an?|is|are|be|and|let|where|with|if)\b)[^,;:()])*)$")


@dataclass
class Sentence:
    paragraph: int
    section: int
    text: str = ""
    parts: list[tuple[Part, int, int]] = field(default_factory=list)  # each with its place in the text
    pieces: list[tuple[int, Piece]] = field(default_factory=list)  # directives and problems, before which part
    moods: frozenset[str] = frozenset()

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
                if lead in ("if", "assume") and "," in between[list(_LEAD.finditer(between))[-1].end() : -4]:
                    lead = None  # "Under normality, ..." goes on to a claim
            yield part, lead
            done = end

    def descriptions(self) -> Iterator[Description]:
        """Yield what is said of each symbol that is a subject, from its article to the next subject's."""
        subjects: list[tuple[list[Atom], int, int, int]] = []
        for part, start, end in self.parts:
            atom = None if part.first else lone(part.chain.sides[0].atoms)
            floor = subjects[-1][3] if subjects else 0
            before = self.text[max(floor, start - 160) : start]
            if not atom or (not part.chain.ops and (_IS_OBJECT.search(before) or self.text[end : end + 1] == "-")):
                continue
            if subjects and re.fullmatch(r" ?,? ?(?:and )?", before) and not re.match(r" (?:is|be|has)\b", self.text[end:]):
                subjects[-1] = ([*subjects[-1][0], atom], *subjects[-1][1:3], end)
            else:
                phrase = _PHRASE.search(before)
                subjects.append(([atom], start - len(phrase[0]) if phrase else start, start, end))
        for k, (atoms, opening, start, end) in enumerate(subjects):
            closing = subjects[k + 1][1] if k + 1 < len(subjects) else len(self.text)
            said = self.text[opening:start] + "@" + re.split(r";|, (?:then|so)\b", self.text[end : min(closing, end + 300)])[0]
            found = {name: pattern.search(said) for name, pattern in _TRAITS.items()}
            traits = {name: tuple(filter(None, match.groups())) for name, match in found.items() if match}
            if re.search(r"\b(?:not|n't)\b", said):
                traits = {name: traits[name] for name in ("matrix", "vector") if name in traits}
            yield from (Description(atom, traits) for atom in atoms if traits)


class Description(NamedTuple):
    symbol: Atom
    traits: dict[str, tuple[str, ...]]  # with the formulas that each one captured


def _words(text: str) -> str:
    """Lower-case prose without its mark-up. A letter in bold or italics is a symbol."""
    text = re.sub(r"\]\([^)\s]*\)|</?\w[^<>\n]*>|\\(?:label|ref|eqref|cite\w*)\{[^}]*\}|\\(?:text\w+|emph|underline)\b", "", text)
    text = re.sub(r"(\*+|\b_)([A-Za-z])\1|([^*_]+|.)", lambda m: f"${m[2]}$" if m[2] else m[0].lower().replace("$", ""), text)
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
    for sentence, following in zip(done, done[1:], strict=False):
        if "disowned" in following.moods and _REFERS_BACK.match(following.text):
            sentence.moods |= {"disowned"}
    return done
