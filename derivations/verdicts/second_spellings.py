"""Ways of typing that people also use for something else than what is read. Each has its pattern and its advice."""

import re
from collections.abc import Iterator, Mapping

from derivations.latex.parsed import Question
from derivations.latex.plain import CODE
from derivations.terms import Term

_CODE = f"^(?=.*({CODE}))"
_BRACKET = "put brackets round all that belongs"

# No verdict rests on these.
_AMBIGUOUS = {
    r"(\^|\*\*)-?(\d+|[a-su-z])(\^|\*\*|²)(?!T)|√\w[²^]": f"which power or root comes first? {_BRACKET} together",
    r"\^-?1/2|(?<![A-Za-z\\])e\^-?(?!mu|nu|pi|xi)[\da-z][A-Za-df-z]\b": f"{_BRACKET} in the power",
    r"\b[yY](_\w|_\{\w+\})?\^\{?[01](?![\d./])": "a superscript was taken for a power; put a label in the subscript",
    r"^[^\\]*_t[-+]\d": f"{_BRACKET} in the subscript, or spaces round the sign",
    r"\w!!|(?<![\w^_])[\dnk]!=\w": "`!!` and `n!=` were not taken for factorials; write them with spaces, or a product",
    _CODE + r".*(\b[A-QT-Z]|[A-Z]\))\s*(\^|\*\*)\s*[-(\d]": "in code, a power is entrywise; write solve(A), or A %*% A",
}

# Nothing is refuted through these.
LOOSE = {
    r"\d[eE][-+]?\d": r"`e` after a number was taken for a factor; write \cdot 10^{...}",
    r"[=<>]\s*-?\d+,\d|^[^(\[{=]*\d,\d": "a comma was taken to part two numbers; write a decimal with a point",
    r"(['T]|\\top)[^()]{0,40}\)[-−]1(?![\d.])": "`-1` was subtracted; for an inverse, write `^-1`",
    r"\d\.000\b": "a point was taken for a decimal one; write thousands without it",
    r"\\dagger|†": "a dagger was taken for the Moore–Penrose inverse, and not for a transpose; write ^+",
    r"^[^{]*\b[a-z]\s*\\times\s*[a-z]\b": r"\times was not taken for a cross product; write \cdot",
    r"(U|Unif\w*)\}?[(\[] ?(1\s*,\s*\d|[01]\s*,\s*[kmnKMN]\b)": "the uniform law was taken to be continuous",
    r"\bsum\([^()]*[-+][^()]*\)\^2": "the sum was squared, and not its terms; put the power inside the bracket",
    r"\\sim\s*\S+\\\{": "the set in a law was taken for its parameters",
    r"\b([a-z])\s*-\s*\1'\s*[)|\\]": "a prime was taken for a transpose; give another point a letter of its own",
    r"^\s*p\([xyXY]\s*(\||;|\\mid)\s*\\[^)]*\)\s*\\propto": "the sides were compared as functions of the data",
    r"√[A-Za-zπ\d]{2}": f"{_BRACKET} under the root",
    r"/[nN][-−][pk\d]": f"{_BRACKET} below the line",
    r"\\sum\S*\s*([a-z])_i\s*-\s*\\(bar|overline)\W*\1": f"{_BRACKET} in the sum",
    r"\)\^\{([ijk])[ijk]\}": "two indices above were taken for a power; for an entry of the inverse, write ^{-1}_{ij}",
    r"\b[a-z] ?@|\b[a-z]\.T\b(?! ?@)": "a vector was taken for a column, which in NumPy it need not be",
}

# These may explain why the shapes do not fit.
MISFITTING = {
    r"\\hat\W*\\(beta|theta)\}?_\{?[nrk]\b": "a subscript was taken for an entry; if it is part of a name, define that",
    r"[A-Z][A-Z]_\{[ijk]{2}\}": "a subscript was taken for that of the last factor; put brackets round the product",
    r"^\s*I_n\s*=": "`I_n` was taken for the identity; for the information, define it with another letter",
}


def found_in(question: Question, spellings: Mapping[str, str]) -> Iterator[str]:
    return (why for each in question.own for pattern, why in spellings.items() if re.search(pattern, each.text))


def ambiguous(question: Question, parts: frozenset[Term]) -> Iterator[str]:
    yield from found_in(question, _AMBIGUOUS)
    texts = [each.text for each in question.own]
    for letter in ("phi", "theta", "epsilon"):  # the last is often spelled both ways by chance
        text = " ".join(texts[:-1] if letter == "epsilon" else texts)
        if f"\\{letter}" in text and f"\\var{letter}" in text:
            yield rf"`\{letter}` and `\var{letter}` are one letter here; write one of them, or another for the second"
    for op, pattern in (("det", r"^(?!.*det).*\babs\(|\babs\([A-Z]\)"), ("sqrt", _CODE + r".*\bsqrt\(")):
        if any(t.op == op and not t.args[0].is_scalar for t in parts) and re.search(pattern, texts[-1]):
            yield "a function of a matrix was not taken entry by entry; write det(A) or A^(1/2), or use the entries"
    raised = (t.args[0] for t in parts if t.op == "pinv" and re.search(r"\^\{?\+", " ".join(texts)))
    if any(t.is_scalar and t.op in ("add", "neg", "random") for t in raised):
        yield "`^+` was taken for a pseudoinverse; for the positive part, write (a)_+"
