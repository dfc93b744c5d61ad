"""How wide a formula is once typeset, and where to break one that is too wide. Widths are in ems."""

import re
from collections.abc import Iterator

_TOKEN = re.compile(r"\\(?:begin|end)\{\w+\*?\}|\\[A-Za-z]+|\\.|\s+|.", re.DOTALL)
_SPACED = {"+", "-", r"\cdot", r"\times"}
_RELATIONS = {
    "=",
    "<",
    ">",
    *(rf"\{name}" for name in ("le", "ge", "ne", "sim", "perp", "succ", "prec", "succeq", "preceq", "propto")),
}
_SILENT = {"hat", "bar", "tilde", "widehat", "overline", "mathbf", "mathrm", "boldsymbol", "mathcal", "mathbb", "text"}
_WIDTHS = {
    **dict.fromkeys((rf"\{name}" for name in _SILENT), 0.0),
    **dict.fromkeys(_SPACED, 1.25),
    **dict.fromkeys(_RELATIONS, 1.35),
    **dict.fromkeys((r"\left", r"\right", r"\bigl", r"\bigr", r"\Bigl", r"\Bigr", r"\operatorname", r"\,"), 0.2),
    **dict.fromkeys("()[],", 0.4),
    **dict.fromkeys((r"\sum", r"\prod", r"\log", r"\exp", r"\det", r"\arg"), 1.7),
    **dict.fromkeys((r"\min", r"\max"), 2.0),
    **dict.fromkeys(("m", "M", "W", r"\sqrt", r"\quad", r"\nabla"), 1.05),
    r"\qquad": 2.0,
}
_OPENING, _CLOSING = {"(", "[", r"\{", r"\lVert", r"\lvert"}, {")", "]", r"\}", r"\rVert", r"\rvert"}


def width(latex: str) -> float:
    """Estimate the width in Computer Modern, erring on the wide side."""
    return _run(iter(token for token in _TOKEN.findall(latex) if not token.isspace()))[0]


def prose_width(text: str) -> float:
    return 0.47 * len(text)


def _run(tokens: Iterator[str]) -> tuple[float, str]:
    """Measure up to the end of a group or a cell, and say which token ended it."""
    total, script = 0.0, 0.0
    for token in tokens:
        if token in ("}", "&", "\\\\") or token.startswith(r"\end"):
            return total, token
        if token in ("^", "_"):  # a second script sits above the first
            size = 0.78 * _item(next(tokens, ""), tokens) + 0.05
            total, script = total + max(size - script, 0), max(size, script)
        else:
            total, script = total + _item(token, tokens), 1.6 if token in (r"\sum", r"\prod") else 0.0
    return total, ""


def _item(token: str, tokens: Iterator[str]) -> float:
    if token == "{":
        return _run(tokens)[0]
    if token in (r"\frac", r"\tfrac"):
        return max(_item(next(tokens, ""), tokens), _item(next(tokens, ""), tokens)) + 0.3
    if token.startswith(r"\begin"):
        columns: dict[int, float] = {}
        place, end = 0, "&"
        while end in ("&", "\\\\"):
            cell, end = _run(tokens)
            columns[place] = max(columns.get(place, 0), cell)
            place = place + 1 if end == "&" else 0
        return (sum(columns.values()) + len(columns) + 0.5) * (0.75 if "small" in token else 1)
    return _WIDTHS.get(token, 0.85 if token.isupper() and len(token) == 1 else 0.57)


def broken(latex: str, room: float) -> list[str]:
    """Split a formula into lines that fit: outside brackets if it can, and before a sign rather than a factor."""
    if width(latex) <= room:
        return [latex]
    for source in (latex, _with_fixed_brackets(latex)):
        places = [(cost, at) for cost, at in _places(source) if room / 5 < width(source[:at]) <= room]
        if places:
            _, at = min(places, key=lambda place: (place[0], -place[1]))
            return [source[:at].rstrip(), *broken(_continued(source[at:]), room - 1)]
    first = min((at for _, at in _places(latex) if width(latex[:at]) > room / 5), default=None)
    if first is None:
        return [_shrunk(latex)]
    return [_shrunk(latex[:first]), *broken(_continued(latex[first:]), room - 1)]


def _continued(tail: str) -> str:
    return tail if _TOKEN.findall(tail)[0] in _SPACED | _RELATIONS else r"\times " + tail


def _places(latex: str) -> Iterator[tuple[int, int]]:
    """Yield (how bad, offset) for each place where TeX allows a break and a reader would accept one."""
    sealed, brackets, last, bars = 0, 0, "", set[str]()
    for match in _TOKEN.finditer(latex):
        token = match.group()
        if token.isspace():
            continue
        if not sealed and last and last not in _OPENING | _SPACED | _RELATIONS | {"^", "_", ","}:
            if token in _RELATIONS:
                yield 2 * brackets - 1, match.start()
            elif token in ("+", "-"):
                yield 2 * brackets, match.start()
            elif _starts_factor(latex, match) and (last in _CLOSING or last == "}" or latex[match.start() - 1] == " "):
                yield 2 * brackets + 1, match.start()
        sealed += (token in ("{", r"\left") or token.startswith(r"\begin")) - (
            token in ("}", r"\right") or token.startswith(r"\end")
        )
        role = token
        if token in ("|", r"\|"):
            role, bars = ")" if token in bars else "(", bars ^ {token}
        brackets += (role in _OPENING) - (role in _CLOSING)
        last = role


def _starts_factor(latex: str, match: re.Match[str]) -> bool:
    token, before = match.group(), latex[: match.start()].rstrip()
    if re.search(r"\\(operatorname\{\w+\}|hat|bar|tilde|log|exp|det|[bB]ig[lr]|right|left)$|\\(sum|nabla)\S*$", before):
        return False
    return (token.isalpha() or token == "(" or token[1:].isalpha() or token.startswith(r"\begin")) and token not in (
        _SPACED | _RELATIONS | _CLOSING | {r"\Bigr"}
    )


def _with_fixed_brackets(latex: str) -> str:
    """A line cannot break between \\left and \\right."""
    return re.sub(r"\\right(?![a-z])", r"\\Bigr", re.sub(r"\\left(?![a-z])", r"\\Bigl", latex))


def with_small_matrices(latex: str) -> str:
    for kind, left, right in (("p", "(", ")"), ("b", "[", "]")):
        latex = latex.replace(rf"\begin{{{kind}matrix}}", rf"\left{left}\begin{{smallmatrix}}")
        latex = latex.replace(rf"\end{{{kind}matrix}}", rf"\end{{smallmatrix}}\right{right}")
    return latex


def _shrunk(latex: str) -> str:
    """Set a fraction or a matrix that cannot be broken in smaller type."""
    return with_small_matrices(latex).replace(r"\frac", r"\tfrac")
