"""Plain text, as students and users of R, NumPy and MATLAB type it, as the TeX tokens that mean the same.

Each token keeps the place of the text that it stands for, so the one lexer and parser do the rest.
"""

import re
from collections.abc import Sequence
from itertools import groupby

from derivations.latex import spellings as sp
from derivations.latex.errors import Cause, fault
from derivations.latex.plain_names import latex_of
from derivations.latex.tex import TexToken, scan
from derivations.latex.tokens import MAX_NESTING

_COLUMN = r"\mathbf{1}_{#1}"
_CALLS = {  # for each function, its LaTeX by the number of its arguments
    "inv inverse solve": {1: "(#1)^{-1}", 2: "((#1)^{-1} (#2))"},
    "pinv ginv": {1: "(#1)^+"},
    "t transpose": {1: r"(#1)^\top"},
    "crossprod": {1: r"((#1)^\top (#1))", 2: r"((#1)^\top (#2))"},
    "tcrossprod outer": {1: r"((#1) (#1)^\top)", 2: r"((#1) (#2)^\top)"},
    "dot matmul": {2: r"((#1) \cdot (#2))"},
    "kron kronecker": {2: r"((#1) \otimes (#2))"},
    "sqrt sqrtm": {1: r"\sqrt{#1}"},
    "abs": {1: r"\left| #1 \right|"},
    "norm": {1: r"\left\| #1 \right\|", 2: r"\left\| #1 \right\|_{#2}"},
    "pow power matrix_power": {2: "(#1)^{#2}"},
    "eye identity": {1: "I_{#1}"},
    "ones": {1: _COLUMN, 2: r"(\mathbf{1}_{#1} \mathbf{1}_{#2}^\top)"},
    "hat": {1: r"\hat{#1}"},
    "bar": {1: r"\bar{#1}"},
    "tilde": {1: r"\tilde{#1}"},
    "drop as.numeric as.vector as.matrix float": {1: "(#1)"},
    "cbind column_stack": {2: r"\begin{bmatrix} #1 & #2 \end{bmatrix}"},
    "rbind": {2: r"\begin{bmatrix} #1 \\ #2 \end{bmatrix}"},
    "sum Sum prod mean diag rep": {},
}
_FORMS = {name: forms for names, forms in _CALLS.items() for name in names.split()}
_SIZE = r"(?:\w+|\([\w +-]+\))"
_PHRASES = {
    r"%\*%|@|\.dot(?=\()": r"\cdot",
    r"\.\*": r"\odot",
    "%x%": r"\otimes",
    r"\.T\b|\.'|\.transpose\(\)": "'",
    r"\./": "/",
    r"(?<=\s)<-(?=\s)": ":=",
    r"~\s*\(?i\.?i\.?d\b\.?\)?|i\.?i\.?d\.?\s*~": r"\overset{iid}{\sim}",
    "~=|<>": r"\ne",
    "~": r"\sim",
    "=>": r"\implies",
    r"-+>\s?_?p\b": r"\xrightarrow{p}",
    r"-+>\s?_?d\b": r"\xrightarrow{d}",
    "-+>": r"\to",
    r"_\|+_|(?:is )?indep(?:endent)?(?: of)?(?= \S)|perp\b": r"\perp",
    r"propto\b": r"\propto",
    r"(?<=\s)in(?=\s+[RNℝℕ\\])": r"\in",
    r"(?:is|are) (?:positive definite|pd)\b": r"\succ 0",
    r"(?:is|are) (?:positive semi-?definite|psd)\b": r"\succeq 0",
    r"""(?:ord ?= ?|type ?= ?)?['"](?:fro|F)['"]""": "F",
    r"(?<=\s)#.*|(?:np|numpy|scipy|la|LA|MASS|base)(?:\.linalg)?(?:\.|::)(?=[a-z])|linalg\.": "",
    r"(?<=\b[nmpkq1] )x(?= [nmpkq1]\b)": r"\times",
    r"(?<=[\w)])⊤": "'",
    r"(?<=\()df ?= ?": "",
    r"(?<=~ )X\^?2(?=[(_])": r"\chi^2",
    r"\b(?:(?:len|length|nrow)\([xyX]\)|[xyX]\.shape\[0\])": "n",
    r"\b(?:ncol\(X\)|X\.shape\[1\])": "p",
    r"\bV(?=[(\[](?:[a-z]+_?hat\w*|y|eps\w*|β̂)[)\]|])": "Var",
    "½": r"\frac12",
}
_WORDS = "|".join([*sp.PREDICATES, "for(?: all| each| every)?", "and", "independently", "is smooth"])
_RANGE = r"[ijkt] ?= ?\d ?(?:to|:|,? ?\.{2,3} ?,?) ?\w+"
_NAMED_RANGE = r"(?P<index>[ijkt]) ?= ?(?P<first>\d) ?(?:to|:|,? ?\.{2,3} ?,?) ?(?P<last>\w+)"
_SUM = r"\sum_{{{index}={first}}}^{{{last}}} "
_PROSE = re.compile(r"to|of|is|if|or|the|[b-df-hj-np-tv-w][aeiou][b-df-hj-np-tv-w]")  # no product, though short
_ITEM = re.compile(
    rf"(?P<space>\s+)|(?P<verbatim>\\(?:text\w*|math\w+|operatorname\*?|begin|end|label) ?\{{[^{{}}]*\}})"
    rf"|(?P<ranged>sum(?:\((?={_RANGE}\))| (?:from|over|for) )(?:{_NAMED_RANGE}|(?P<bare>[ijk]))\)?(?: of\b)?)"
    rf"|(?P<shape>(?<=\s)(?:is|are|in\s+[Rℝ]\s?\^)\s?[({{]?\s?(?P<rows>{_SIZE}?) ?(?:x|by|×) ?(?P<columns>{_SIZE})"
    rf"(?(rows)(?:(?<![)}}]) ?[)}}])?)(?!\w))|(?P<words>(?:{_WORDS})\b)|"
    + "".join(f"(?P<phrase{k}>{pattern})|" for k, pattern in enumerate(_PHRASES))
    + r"(?P<number>(?:(?<!\d)\d++\.?\d*+|\.\d++)[eE][-+]?\d+\b)|(?P<script>\*\*|\.?\^|_)"
    r"|(?P<word>as\.[a-z]+|lambda_\b|[a-z]+_(?:rank|power|stack)\b|b(?:eta)?(?:_?hat)?_(?i:ols|gls|ridge)\b"
    r"|[A-Za-z]+[ _-](?i:sq|squared?)\b|"
    r"(?:hat_)?[A-Za-z][A-Za-z\d]*"
    r"(?:(?:_[\dij])?(?:[_.-]| (?=\w+\b(?!\()))(?:hat|bar|tilde)\d*(?![a-z])|_inv\b)?)"
    r"|(?P<division>(?<=[\w)'])\ ?\\(?=\ ?(?:\(|[A-Za-z]\b)))"
    r"|\\[A-Za-z]+|\\.|.",
    re.DOTALL,
)
_MEANS = list(_PHRASES.values())
_EXPONENT = re.compile(r" ?[-+]?(?:\d+(?:\.\d+)?|\.\d+)|-[A-Za-z](?![a-z])")
_SUBSCRIPT = re.compile(r"\d+|(?:[ijklt]{2}|xx|xy|yy|XX|XY|YY|[ij][.\d]|\.[ij.]|[a-z]{3,}|[A-Z]{3,})(?![A-Za-z_])")
_PLACES = re.compile(r"\[ ?([ijk]|:?) ?(?:, ?([ijk]|:?) ?)?\]|\(([ij:]), ?([ij:])\)")
_DERIVATIVE = re.compile(r"\bd(?!et|iag|f\b|ot)\w{0,20}(?:\([^=/]{0,200}\))? ?/ ?d(?!et|iag|f\b|ot)(?= ?[^\W\d])")
_ENGLISH = ("In", "hi", "that", "That", "what", "What", "chat", "fitted", "residuals")
_METHOD = re.compile(r"\.(sum|mean)\(\)")
_INDEXED = re.compile(r"_\{?[ijkt]|[ᵢⱼ]|\[[ij]|\b(?:[xyzeuwh][ij]{1,2})+\b")
_DATA = frozenset({*"xyzeuwh", r"\varepsilon", "ε", "ŷ", "ê"})  # in R's sum(...), these are taken entry by entry
_HAT, _BAR = "\u0302", "\u0304"
_LATEX = re.compile(r"\\(?:text\w*|math\w+|operatorname\*?|begin|end|label|tag|rm) ?\{?[^{}]*\}|\\[A-Za-z]+")
_COMMAND = re.compile(r"(?<![\w)'] )(?<![\w)'])\\|\\(?! ?(?:\(|[A-Za-z]\b))|\\[ERT]\b")
CODE = r"%\*%|@|\bnp\.|\b(?:t|solve|crossprod)\("  # of R or NumPy
_TELLTALE = re.compile(r"%\*%|\b(?:inv|solve|sum|sqrt)\(|\b(?:sigma|beta|lambda|eps)|\b[a-z]+_?(?:hat|bar)\b")


_TYPED = (
    (r"\\(?:left|right|,)|\\(?:operatorname|text)(?=\{)", ""),
    (r"\\mathbf\{1\}_(\w)", r"ones(\1)"),
    (r"\\(hat|bar|tilde) ?\\?([A-Za-z]+)", r"\2\1"),
    (r"\^\{(-?\d+)\}", r"^\1"),
    (r"_\{(\w+)\}", r"_\1"),
    (r"([_^]|sqrt)\{([^{}]*)\}", r"\1(\2)"),
    (r"\\frac\{([^{}]*)\}\{([^{}]*)\}", r"(\1)/(\2)"),
    (r"(?<![\w^_)])\((\w+(?:\^\d)?)\)(?=/|$)", r"\1"),
    (r"(?<=/)\((\w+(?:\^\d)?)\)$", r"\1"),
    (r"\{([A-Za-z]+)\}(?=[(\[])", r"\1"),
    (r"\\le\b", "<="),
    (r"\\ge\b", ">="),
    (r"\\varepsilon", "eps"),
    (r"\\(sqrt|sigma|beta|lambda|mu|tau|theta|chi)", r"\1"),
)


def is_plain(text: str) -> bool:
    """Whether a formula has no command in it, or has words that only plain text has."""
    return not _COMMAND.search(text) or bool(_TELLTALE.search(_LATEX.sub(" ", text)))


def in_style_of(text: str, latex: str) -> str:
    """Some LaTeX that is to be put into a text, as plain text if that is how the text is typed."""
    if "\\" in text or not _TELLTALE.search(text):
        return latex
    for pattern, plain in _TYPED:
        count = 1
        while count:
            latex, count = re.subn(pattern, plain, latex)
    return latex


def is_name(word: str) -> bool:
    """Whether a word of several letters is mathematics, and not prose."""
    is_known = word in _FORMS or word in sp.WORDS or bool(re.fullmatch("[A-Z]SS|[SM]S[A-Z]+", word))
    return word not in _ENGLISH and (is_known or latex_of(word) is not None)


def tex_tokens(
    text: str, start: int = 0, end: int | None = None, words: frozenset[str] = frozenset()
) -> list[TexToken]:
    """`words` are the declared names. Raises `ReadError` only beyond a limit."""
    return _with_indices(_Translator(text, start, len(text) if end is None else end, words).between(start, None))


def _placed(latex: str, start: int, end: int, arguments: Sequence[list[TexToken]] = ()) -> list[TexToken]:
    """The tokens of some LaTeX, all at one place, with arguments for #1 and #2."""
    out: list[TexToken] = []
    for token in scan(latex):
        out += arguments[int(token.text[1]) - 1] if token.text in ("#1", "#2") else [TexToken(token.text, start, end)]
    return out


class _Translator:
    def __init__(self, text: str, start: int, end: int, words: frozenset[str]) -> None:
        self.text, self.start, self.end, self.words = text, start, end, words
        self.closers: dict[int, int] = {}
        opened: list[int] = []
        for bracket in re.compile(r"[(\[{}\])]").finditer(text, start, end):
            if bracket[0] in "([{":
                opened.append(bracket.start())
            elif opened:
                self.closers[opened.pop()] = bracket.start()
            if len(opened) > MAX_NESTING:
                raise fault(f"brackets may be nested at most {MAX_NESTING} deep", *bracket.span(), Cause.LIMIT)
        source = text[start:end]
        self.t_is_letter = bool(
            re.search(r"(?<![A-Za-z_^.\\])t(?:[a-z]?(?![A-Za-z(_]))", re.sub(r"\btr\b", "", source))
        )
        self.has_matrix_product = "%*%" in source or "@" in source  # so * is entrywise
        self.is_code = bool(re.search(CODE, source))
        found = _DERIVATIVE.finditer(text, start, end) if "d" not in words else ()
        self.differentials = {place for each in found for place in (each.start(), each.end() - 1)}
        self.has_matrices = bool(re.search(r"['′ᵀ⊤⁻]|\^[T-]|\b[A-Z]\b|μ|mu", source))
        self.divisions = 0
        self.copies = 0  # how many of the open calls repeat an argument

    def between(self, k: int, stop: int | None) -> list[TexToken]:
        stop = self.end if stop is None else stop
        out: list[TexToken] = []
        while k < stop and (item := _ITEM.match(self.text, k, stop)):
            kind, (start, k) = item.lastgroup or "", item.span()
            if start in self.differentials:
                k = start + 1
                out += _placed(r"\partial ", start, k)
            elif method := self.method(item, stop):
                out += method[0]
                k = method[1]
            elif kind == "word":
                k = self.word(item, stop, out)
            elif kind == "script":
                k = self.script(item, stop, out)
            elif kind == "division":
                self.divide(item, out)
            elif item[0] in "[(" and (k := self.bracket(start, stop, out) or k) > item.end():
                continue
            elif (latex := self.simple(item, kind)) is not None:
                out += _placed(latex, start, k)
            else:
                out += [TexToken(item[0], start, k)] if kind != "verbatim" else scan(self.text, start, k)
        return out

    def simple(self, item: re.Match[str], kind: str) -> str | None:
        text, before, after = item[0], self.text[max(self.start, item.start() - 4) : item.start()], item.end()
        if kind.startswith("phrase"):
            return _MEANS[int(kind.removeprefix("phrase"))] + " "
        if kind == "ranged":
            return rf"\sum_{item['bare']} " if item["bare"] else _SUM.format(**item.groupdict())
        if kind == "number":
            return r"({} \cdot 10^{{{}}})".format(*re.split("[eE]", text))
        if kind == "shape":
            return rf"\in \mathbb{{R}}^{{{item['rows']} \times {item['columns']}}}"
        if kind in ("words", "space"):
            return rf"\text{{ {text} }}" if kind == "words" else " "
        if text == "*" and self.is_code:
            are_matrices = re.search(r"\b[A-Z] ?$", before) and re.compile(r" ?[A-Z]\b").match(self.text, after)
            return r"\odot " if self.has_matrix_product and are_matrices else r"\entrywise "
        is_sum = (
            text == "Σ" and not re.search(r"(?:['ᵀ′,]|\^T) ?$", before) and self.text[after : after + 1] not in "^⁻"
        )
        rest = re.split(r"[=,]|\)\s*$", self.text[after : after + 16].replace("=1", "").replace("₌", ""))[0]
        is_data = _INDEXED.search(rest) or (re.match(r" ?\(?[xyeŷ]", rest) and not self.has_matrices)
        return r"\sum " if is_sum and is_data and not re.match("_.?ij|ᵢⱼ|_.?[ij][ij]", rest) else None

    def method(self, item: re.Match[str], stop: int) -> tuple[list[TexToken], int] | None:
        """NumPy's (...).sum() and x.mean(), and where they end."""
        start = item.start()
        is_bracket = item[0] == "(" and not self.text[start - 1 : start].isalnum()
        end = self.closers.get(start, stop) + 1 if is_bracket else item.end()
        found = _METHOD.match(self.text, end, stop) if is_bracket or item.lastgroup == "word" else None
        total = found and self.total(found[1], start, *((start, end - 1) if is_bracket else (start - 1, end)))
        return (total, found.end()) if found and total else None

    def word(self, item: re.Match[str], stop: int, out: list[TexToken]) -> int:
        word, (start, end) = item[0], item.span()
        close = self.closers.get(end, stop) if self.text[end : end + 1] == "(" else stop
        is_law = any(token.text == r"\sim" for token in out[-4:]) and (word in sp.LAWS or word == "t")
        is_call = close < stop and word in _FORMS and word not in self.words and not is_law
        if is_call and not (word == "t" and self.t_is_letter) and (called := self.call(word, start, end, close)):
            out += called
            return close + 1
        latex = None if word in sp.LAWS or word in sp.WORDS or word in sp.CALLED_WORDS else latex_of(word)
        if word in ("Gamma", "Beta") and close == stop:
            latex = "\\" + word.replace("Beta", "beta")
        if latex is None and _PROSE.fullmatch(word) and not (word in sp.WORDS or word in sp.CALLED_WORDS):
            latex = rf"\text{{{word}}}"
        if latex is None or (word in self.words and latex.count(" ") > latex.count("\\")):
            out += scan(self.text, start, end)
        else:
            out += _placed(latex, start, end)
            out += [TexToken(" ", end, end)] * (self.text[end : end + 1] not in "_^'")
        return end

    def arguments(self, opener: int, close: int, separator: str = ",") -> list[tuple[int, int]]:
        cuts, k = [opener], opener + 1
        while k < close:
            cuts += [k] * (self.text[k] == separator)
            k = self.closers.get(k, k) + 1
        return [(a + 1, b) for a, b in zip(cuts, [*cuts[1:], close], strict=True)]

    def call(self, name: str, start: int, opener: int, close: int) -> list[TexToken] | None:
        spans = self.arguments(opener, close)
        texts = [self.text[a:b].strip() for a, b in spans]
        form = _FORMS[name].get(len(spans))
        if name == "rep" and texts[0] == "1" and len(spans) == 2:
            form, spans = _COLUMN, spans[1:]
        elif name == "ones" and texts[1:] == ["1"]:
            form, spans = _COLUMN, spans[:1]
        elif name == "diag" and re.fullmatch(r"[npk]|[1-9]\d*", ",".join(texts)):
            form = "I_{#1}"
        elif name == "cbind" and texts[0] == "1" and form:
            form = form.replace("#1", r"\mathbf{1}")
        elif name.lower() == "sum" and len(spans) > 1:
            run = re.fullmatch(_NAMED_RANGE, self.text[spans[1][0] : close].strip())
            form, spans = run and f"({_SUM.format(**run.groupdict())}(#1))", spans[:1]
        elif name.lower() in ("sum", "prod", "mean") and len(spans) == 1:
            return self.total(name.lower(), start, opener, close)
        repeats = bool(form and form.count("#1") > 1)
        if not form or self.copies + repeats > 3:
            return None
        self.copies += repeats
        arguments = [self.between(*span) for span in spans]
        self.copies -= repeats
        if re.fullmatch(r"[A-Za-z]\w*", texts[0]) and " " not in (latex_of(texts[0]) or "").replace("hat ", ""):
            form = form.replace("(#1)^", "{#1}^")
        return _placed(form, start, close + 1, arguments)

    def total(self, name: str, start: int, opener: int, close: int) -> list[TexToken] | None:
        """sum(...) ends with its bracket, unless what follows plainly goes on with its term."""
        inside, rest = self.text[opener + 1 : close].strip(), self.text[close + 1 : min(self.end, close + 12)]
        if name == "sum" and (diagonal := re.fullmatch(r"(?:np\.)?diag\(.*\)", inside)):
            inner = self.text.index("(", opener + 1)
            if self.closers.get(inner) == opener + diagonal.end():
                return _placed(r"\operatorname{tr}[#1]", start, close + 1, [self.between(inner + 1, close - 1)])
        body = self.between(opener + 1, close)
        if name == "mean" and inside in ("x", "y", "z"):
            return _placed(r"\bar{#1}", start, close + 1, [body])
        if not _INDEXED.search(inside):
            if name == "sum" and re.search(r"\b[A-Z]\b", inside):
                is_square = self.text[opener + 1] == "(" and re.search(r"\)\s?(\*\*|\.?\^)\s?2$", inside)
                end = self.closers.get(opener + 1, 0)
                if is_square and end == opener + 1 + is_square.start():
                    return _placed(r"\| #1 \|^2", start, close + 1, [self.between(opener + 2, end)])
                return _placed(r"\operatorname{total}(#1)", start, close + 1, [body])
            body, whole = _entrywise(body), body
            if name == "mean" and body == whole:
                return None
        has_terms = len(self.arguments(opener, close, "-")) + len(self.arguments(opener, close, "+")) > 2
        goes_on = re.match(r" ?(?:\^|\*\*|²|\(|\*? ?\(?[a-z]+(?:_[ij]|[ᵢⱼ]))", rest) and _INDEXED.search(inside)
        form = r"\frac1n \sum_{i=1}^n (#1)" if name == "mean" else rf"\{name} (#1)"
        return _placed(form if has_terms and goes_on and name != "mean" else f"({form})", start, close + 1, [body])

    def script(self, item: re.Match[str], stop: int, out: list[TexToken]) -> int:
        """A script takes a whole number, name or bracket, where TeX takes one character."""
        start, k = item.span()
        out += _placed("_" if item[0] == "_" else "^", start, k)
        k += self.text[k : k + 2] == " (" and item[0] != "_"
        whole = (_SUBSCRIPT if item[0] == "_" else _EXPONENT).match(self.text, k, stop)
        if (
            whole
            and whole[0][0] == "-"
            and whole[0][1:].isupper()
            and self.text[:start].rstrip(")").endswith(whole[0][1:])
        ):
            whole = None  # a generalised inverse, as in (X'X)^-X'y
        word = re.compile("[A-Za-z]{2,}").match(self.text, k, stop)
        named = word and latex_of(word[0])
        if self.text[k : k + 1] == "(" and self.closers.get(k, stop) < stop:
            end = self.closers[k] + 1
            is_label = self.text[k + 1 : end - 1] in ("i", "j")
            inner = self.between(k, end) if is_label else self.between(k + 1, end - 1)
        elif word and named and re.fullmatch(r"\\[A-Za-z]+", named):
            end, inner = word.end(), _placed(named, k, word.end())
        elif whole:
            end, inner = whole.end(), _placed(whole[0].upper() if whole[0] == "gls" else whole[0], k, whole.end())
        elif word or re.compile(r"[A-Za-z]\d").match(self.text, k, stop):
            end, inner = k + 1, scan(self.text, k, k + 1)
        else:
            return k
        out += [TexToken("{", k, k), *inner, TexToken("}", end, end)]
        return end

    def bracket(self, start: int, stop: int, out: list[TexToken]) -> int | None:
        """An index, as in H[i, j], or a matrix, as in [a, b; c, d]."""
        close = self.closers.get(start, stop)
        before = re.search(r"(?:[A-Za-z]\w*|\))$", self.text[max(self.start, start - 12) : start])
        is_indexed = before and before[0] not in (*sp.FUNCTIONS, "E", "V", "P", "N", "F")
        if is_indexed and (places := _PLACES.match(self.text, start, stop)) and places[0] != "[]":
            found = [place if place.isalpha() else r"\cdot " for place in places.groups() if place is not None]
            del out[len(out) - (out[-1].text == " ") :]
            out += _placed(f"_{{{''.join(found)}}}", start, places.end())
            return places.end()
        if close >= stop or self.text[start] != "[":
            return None
        if is_indexed and re.fullmatch(r"[\d ,:-]+", self.text[start + 1 : close]):  # does it count from 0 or from 1?
            out += _placed(r"\entry", start, close + 1)
            return close + 1
        rows = self.arguments(start, close, ";")
        if len(rows) == 1:
            return None
        out += _placed(r"\begin{bmatrix}", start, start + 1)
        for first, last in rows:
            cells = self.arguments(first - 1, last)
            if len(cells) == 1 and not re.search(r"[-+*/] ", self.text[first:last]):
                cells = [(a, b) for a, b in self.arguments(first - 1, last, " ") if a < b] or cells
            for a, b in cells:
                out += [*self.between(a, b), TexToken("&" if b != cells[-1][1] else "\\\\", b, b)]
        out += _placed(r"\end{bmatrix}", close, close + 1)
        return close + 1

    def divide(self, item: re.Match[str], out: list[TexToken]) -> None:
        r"""MATLAB's A\b is the inverse of all the product before it, and X\y is least squares."""
        self.divisions += 1
        if self.divisions > MAX_NESTING:
            raise fault(f"a formula may have at most {MAX_NESTING} of these", *item.span(), Cause.LIMIT)
        k, depth = len(out), 0
        while k and (depth or out[k - 1].text not in (*"=+-<>,([", r"\sim")):
            k -= 1
            depth += (out[k].text in (")", "]", "}")) - (out[k].text in ("(", "[", "{"))
        left = [token for token in out[k:] if token.text != " "]
        is_design = [token.text for token in left] == ["X"]
        form = r"(#1^\top #1)^{-1} #1^\top \cdot " if is_design else r"(#1)^{-1} \cdot "
        out[k:] = _placed(form, left[0].start if left else item.start(), item.end(), [out[k:] if left[1:] else left])


def _with_indices(tokens: list[TexToken]) -> list[TexToken]:
    """Give an index to the data under each sum that has none, as in Σxy."""
    out: list[TexToken] = []
    k = 0
    while k < len(tokens):
        out.append(tokens[k])
        k = end = k + 1
        depth = 0
        while out[-1].text in (r"\sum", "∑") and end < len(tokens):
            text = tokens[end].text
            depth += (text in ("(", "[", "{")) - (text in (")", "]", "}"))
            if depth < 0 or text in (r"\sum", "∑") or (not depth and text in "+-−=<>≤≥/,"):
                break
            end += 1
        if not any(token.text in "_ᵢⱼ" for token in tokens[k:end]):
            out += _entrywise(tokens[k:end])
            k = end
    return out


def _entrywise(tokens: list[TexToken]) -> list[TexToken]:
    """Put the index i on each vector of data, in a sum that takes them entry by entry."""
    out: list[TexToken] = []
    depth = 0
    for is_word, group in groupby(tokens, lambda token: token.text.isalpha() or token.text in (*_DATA, _HAT, _BAR)):
        run = list(group)
        texts = [token.text for token in run]
        is_mean = next((token.text for token in reversed(out) if token.text != " "), "") == r"\bar"
        is_data = is_word and not depth and not is_mean and all(text in (*_DATA, _HAT, _BAR) for text in texts)
        depth += texts.count("{") - texts.count("}")
        for token, after in zip(run, [*texts[1:], ""], strict=True):
            out.append(token._replace(text=r"\cdot") if token.text == r"\odot" else token)
            if is_data and token.text != _BAR and after not in (_HAT, _BAR):
                out += _placed("_i", token.start, token.end)
    return out
