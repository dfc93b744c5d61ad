"""All that regproof takes from a page's words. They are hints: they set costs, and withdraw or offer a custom.

`LEADS` say what the next formula is for, `MOODS` colour a sentence, and `TRAITS` describe a symbol. The patterns see
lower-case words, in which a formula is ``$7$`` (its number), a size such as n × p is ``$7x$``, and ``@`` is the symbol
that is being described.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

LEADS = {
    "define": r"let(?!'s| us (?!call))|put|denot\w+|(?<!can )(?<!may )writ(?:e|ing)(?! out)|notation|introduc\w+"
    r"|defin(?:e[sd]?|ing)|or else|instead(?! of)"
    r"|another(?! (?:way|form|expr|proof|deriv))|(?<!by )(?<!the )definition|sean?|seja|seien|sei|soit|posons",
    "where": r"where|with|here|donde|siendo|onde|wobei|mit|où|avec|dove|где|其中",
    "assume": r"assum\w+|suppos\w+|given(?! (?:by|as|in))|impos\w+|subject to|s\.t|requir\w+|such that|supon\w+",
    "if": r"if|iff|when(?:ever)?|under|provided|unless|case|for(?= *$)|hypothes[ie]s|null|test(?:s|ing)?(?! stat)"
    r"|versus|vs|si|cuando|wenn|falls|если",
    "solve": r"set(?:ting)?(?= (?:th|it|to|equal|each|both|\$)| *$)|solv(?:e|ing)|equat(?:e|ing)"
    r"|(?:order|optimality) conditions?|f\.?o\.?c|constraints?"
    r"|restrictions?|igualando",
    "result": r"then|so|thus|hence|therefore|implies|follows|recall|gives?|yields?|becomes?|get|obtain|have|shown?"
    r"|prove[nd]?|entonces|luego|donc|alors",
}

MOODS = {
    # The text does not vouch for the formula, or not exactly.
    "disowned": r"mistake\w*|wrong\w*|incorrect\w*|is false|erroneous\w*|fallac\w+|typo|pitfall"
    r"|misconception|tempt\w+|might (?:think|expect|guess|hope)|(?:common|spot the|find the) error|disprove"
    r"|(?:not|\w+n't|never|no longer) (?:\w+ ){0,2}(?:true|hold|valid|correct|the case|follow|write|have|conclude)",
    "loose": r"approx\w*|asymptot\w+|roughly|large[ -]samples?|in the limit|heuristic\w*|abus\w+|up to|proportional"
    r"|ignor\w+|dropp?\w*|omitt?\w*|neglect\w*|absorb\w*|updat\w+|iterat\w+|without loss|equivalent\w*"
    r"|(?:add|includ|remov|delet)\w* (?:\w+ ){1,2}(?:regressor|predictor|covariate|column|observation|row)s?",
    "recalled": r"(?:have|has been|was|already|we) (?:\w+ )?(?:shown|showed|saw|seen|derived|proved|found)"
    r"|recall|remember|summar\w+|as before",
    "example": r"example|exercise|ejemplo|beispiel|exemple",
    # Words that may stand for an assumption.
    "intercept": r"intercept\w*|constant (?:term|regressor)|(?:column|vector) of (?:all )?(?:ones|1'?s)|bias term",
    "origin": r"(?:no|without(?: an?| the)?|not (?:\w+ )?(?:an?|the)) (?:intercept|constant|column of (?:ones|1))"
    r"|through the origin",
    "centred": r"cent(?:er|r)(?:ed|ing|ad[ao]s?)|demeaned|standardi[sz]ed|standard units|deviations? form",
    "orthogonal": r"ortho(?:normal|gonal) (?:design|regressors|predictors|inputs|features|case)",
    "null": r"null(?! ?space| vec)|no (?:effect|difference|relationship)|means are (?:all )?equal|equal means",
    "unit": r"unit variance|variance (?:of |is |equal to )?(?:one|1)|standard (?:normal|gaussian)|standardi[sz]ed",
    "normal": r"normal(?:ly|ity|es)?(?! equation)|gauss(?!.markov)\w*",
    "independent": r"independen\w+(?! variable)|uncorrelated|i\.?i\.?d",
    "factors": r"svd|qr|singular[ -]value|(?:spectral|eigen\w*)[ -]?decompos\w+|eigenvectors?|diagonali[sz]\w+",
    # These take a custom away.
    "unequal": r"hetero[sc]\w+tic\w*|autocorrelat\w+|serial\w*|(?<!un)correlated errors|non-?spherical|cluster\w*",
    "unconditional": r"unconditional\w*",
    "endogenous": r"endogen\w+|instrument\w*|misspecifi\w+|omitted|measurement error",
    "nonlinear": r"logistic|logit|probit|poisson|lasso|posterior|random[ -]effects?|mixed|panel|two-way",
}

_M = r"\$(\d+)\$"
TRAITS = {
    "size": rf"\$(\d+)x\$|{_M}[ -]by[ -]{_M}|{_M} rows and {_M} (?:\w+ )*columns",
    "matrix": r"\bmatri[xzc]|матриц|矩阵",
    "column": r"(?<!row )\b(?:ve[ck]t(?:or|eur)|vetor)|вектор|向量",
    "length": rf"{_M}[ -](?:dimensional (?:\w+ )?)?vector|vector of (?:length|dimension|size) {_M}",
    "row": r"row vector",
    "scalar": r"\b(?:e?scalars?|(?:real |a )numbers?(?! of)|random variables?)\b",
    "square": r"square matri",
    "full rank": r"full[ -](?:column[ -])?rank|of rank",
    "definite": r"positive[ -]definite",
    "semidefinite": r"positive[ -]semi-?definite|non-?negative[ -]definite|covariance matri",
    "symmetric": r"(?<![-\w])symmetric|simétric|diagonal matri|(?:is|are|be) diagonal",
    "idempotent": r"idempotent",
    "projection": r"project(?:ion|or) (?:matri|onto)|orthogonal project",
    "orthonormal": r"orthogonal (?!proj)(?:\S+ )?matri|orthonormal|unitary|@ is orthogonal(?! to| proj)",
    "ones": r"vector of (?:all |\S+ )?(?:ones|1'?s)|all-ones",
    "random": r"(?<!non-)(?<!non)random (?:\S+ )?(?:vector|variable|matri)|(?:is|are|be) (?:random|stochastic)\b",
    "draws": r"\bi\.?i\.?d\b|independent(?:ly)?(?: and identically| draws| with)|random sample",
    "fixed": r"constant(?! var)|fixed|non-?random|deterministic|non-?stochastic",
    "mean": rf"(?:with|has|have) (?:mean|expectation|expected value)(?: vector)? (?:{_M}|(zero|0))",
    "variance": rf"(?:with|has|have|and) (?:common |constant )?(?:variance-)?(?:co)?variance(?: matrix)? {_M}",
    "precision": rf"(?:with|has|have|and) precision(?: \(inverse variance\)| matrix| parameter)? {_M}",
    # It has some property that no formula states.
    "special": r"triangular|diagonal|permutation|selection|cholesky|root|cent(?:er|r)ing|eigen\w+|singular va|basis"
    r"|unit (?:vector|length|norm)|orthogonal to|perpendicular|in the (?:\w+ )?(?:space|span)|indicator|binary|dummy"
    r"|contrast|unbiased|matrix (?:whose|that|which|of (?:all )?(?:ones|zeros|1))",
}

MAX_LEAD = 12  # words between a lead and its formula
_LEAD = re.compile("|".join(rf"(?<![\w\\])(?P<{name}>{words})(?!\w)" for name, words in LEADS.items()))
_MOODS = {name: re.compile(rf"\b(?:{words})(?!\w)") for name, words in MOODS.items()}
_TRAITS = {name: re.compile(words) for name, words in TRAITS.items()}
_JOINS = re.compile(r"(?:\W|\d|\b(?:and|or|y|e|et|und|with|where|that|also|for all|both)\b)*")
REFERS_BACK = re.compile(r"\W*(?:but|however|this|that|which|it|no|unfortunately|wrong|false)\b")
ENDS = re.compile(r"(?<!\b[a-z])(?<!\beq)(?<!\bvs)[.?!。](?=[\s*_}]|$)|\n\s*(?:[-*+] |\d+[.)] |\|)|\\item\b")
_IS_OBJECT = re.compile(
    r"\b(?:of|on|by|to|in|from|between|onto|than|at|over|rank|length|dimensions?|size|order|the|an?|any|every|has|have"
    r"|(?:with|has|have|and) (?:mean|(?:co)?variance|precision)(?: matrix| vector)?|variance\)) $"
)
_CLAUSE_ENDS = re.compile(r";|, (?:then|so)\b|\b(?:where|let|and write)\b|(?<=[,d]) \$\d+\$ (?:is|are|be|denotes?)\b")
_PHRASE = re.compile(
    r"(?:\b(?:the|an?|any|every|for(?= [a-z-]+ $)|la|el|una?)\b "
    r"(?:(?!\b(?:the|an?|is|are|be|and|let|where|with|if)\b)[^,;:()])*)$"
)
_VERB = re.compile(
    r" ?(?:is|are|be|denotes?|represents?|ha(?:s|ve)|as|for|es|son|ist|sind|est|, (?:the|an?)|\$|:)(?!\w)"
)
Traits = dict[str, tuple[str, ...]]  # each with the numbers of the formulas that it took


def words(text: str) -> str:
    """Lower-case prose without its mark-up."""
    mark_up = r"\]\([^)\s]*\)|</?\w[^<>\n]*>|\\(?:label|ref|eqref|cite\w*)\{[^}]*\}|\\(?:text\w+|emph|underline)\b"
    return re.sub(r"[\s~]+", " ", re.sub(mark_up + r"|[][{}*$]|(?<!\w)_|_(?!\w)", "", text.lower())).replace("’", "'")


@lru_cache(maxsize=20_000)
def moods(sentence: str) -> frozenset[str]:
    return frozenset(name for name, pattern in _MOODS.items() if pattern.search(sentence))


def lead(between: str, earlier: str | None) -> str:
    """What the words since the last relation lead to. In a list of relations, the `earlier` lead goes on."""
    found = list(_LEAD.finditer(between))
    last = (found[-1].lastgroup or "") if found else ""
    if earlier is not None and _JOINS.fullmatch(between):
        return earlier if earlier in ("assume", "if", "define") else last or earlier
    rest = between[found[-1].end() :] if found else ""
    has_comma = bool(re.search(r"[\w$],", rest))  # "Under normality, ..." is a claim
    is_left = has_comma and last in ("if", "assume", "where")
    is_left |= rest.startswith(",") and found[-1][0] in ("hypothesis", "null")
    return "" if is_left or (last != "result" and len(rest.split()) > MAX_LEAD) else last


def descriptions(text: str, places: Sequence[tuple[int, int]]) -> Iterator[tuple[int, Traits]]:
    """Yield what a sentence says of the symbols at these places, each from its article to the next subject's."""
    subjects: list[tuple[list[int], int, int, int]] = []
    for k, (start, end) in enumerate(places):
        before = text[max(subjects[-1][3] if subjects else 0, start - 160) : start]
        if _IS_OBJECT.search(before) or text[end : end + 1] == "-":
            continue
        if subjects and re.fullmatch(r" ?,? ?(?:and )?", before) and not re.match(r" (?:is|be|has)\b", text[end:]):
            subjects[-1] = ([*subjects[-1][0], k], *subjects[-1][1:3], end)
        else:
            phrase = _PHRASE.search(before)
            subjects.append(([k], start - len(phrase[0]) if phrase else start, start, end))
    for k, (members, opening, start, end) in enumerate(subjects):
        closing = subjects[k + 1][1] if k + 1 < len(subjects) else len(text)
        after = _CLAUSE_ENDS.split(text[end : min(closing, end + 300)])[0]
        said = text[opening:start] + "@" + (after if _VERB.match(after) or after.startswith(" with") else "")
        found = {name: pattern.search(said) for name, pattern in _TRAITS.items()}
        nouns = sorted((m.start(), name) for name in ("matrix", "column", "scalar") if (m := found[name]))
        dropped = {name for _, name in nouns[1:]}  # "a vector of scalars"
        is_denied = re.search(r"\bnot\b|n't\b", said)
        traits = {
            name: tuple(filter(None, match.groups()))
            for name, match in found.items()
            if match and name not in dropped and (name == "size" or not is_denied)
        }
        yield from ((member, traits) for member in members if traits)
