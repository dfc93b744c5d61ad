"""From LaTeX to tokens, with one spelling for each thing."""

import re
import unicodedata
from collections.abc import Iterator

from derivations.latex import spellings as sp
from derivations.latex.errors import fault
from derivations.latex.looks import Cleaner
from derivations.latex.rows import joined_rows
from derivations.latex.tokens import MAX_NESTING, Token, Tokens, step
from derivations.terms.labels import ACCENTS, LOWERED, RAISED

MAX_LENGTH = 100_000
_SMALL = {"_": {small: c for c, small in LOWERED.items()}, "^": {small: c for c, small in RAISED.items() if c != "*"}}
_COMBINING = {mark: "\\" + name for name, mark in ACCENTS.items()}
_PIECE = re.compile(
    r"(?P<comment>%.*)|\\(?P<edge>begin|end)\s*\{(?P<environment>[A-Za-z]+)\*?\}|\\\\(?:\[[\d.]+[a-z]{2}\])?"
    r"|\\perp(?:\s|\\!)*\\perp|\\mathbb\s*(?:\{\s*(?P<board>\w)\s*\}|(?P<bare>\w))|\\(?:operatorname|tag|hspace)\*"
    rf"|(?P<low>[{''.join(_SMALL['_'])}]+)|(?P<high>[{''.join(_SMALL['^'])}]+)"
    rf"|\\not=|\\[A-Za-z]+|\\[\s\S]|:=|<=|>=|!=|\|\||\S[{''.join(_COMBINING)}]*"
)
_FOR_ALL = re.compile(
    r"(?:,|\\q?quad|\\forall|\\text\s*\{\s*for(?: all| every| each)?\s*\})(?:\s|\\[,;: ]|\\q?quad|\\forall"
    r"|\\text\s*\{\s*for(?: all| every| each)?\s*\}){0,12}\(?(?P<indices>[ijklt](?:\s*,\s*[ijkl])?)"
    r"(?:\s*=\s*1\s*,(?:\s*2\s*,)?\s*(?:\\[lc]?dots|\.\.\.)\s*,?\s*(?P<limit>[A-Za-z]))?\)?[\s.$]{0,9}$"
)
_ABBREVIATION = re.compile(r"(?:[A-Z]?SS|[A-Z]?MS)[A-Za-z]+$|[A-Z]SS$|[A-Za-z][a-z]{3,}$|VIF$|(?:SS|SE|se)_$|[AB]IC$")
# What \beta, \frac, \tau, \rho and the like turn into when Python or JSON takes the backslash for an escape.
_SWALLOWED = re.compile(
    r"[\a\b\f\v]|\t(?:au|ext|frac|heta|ilde|imes|op\b|r[({])|\r(?:angle|ho|ight|[vV]ert)|\n(?:abla|eq\b)"
)


def tokenize(text: str, words: frozenset[str]) -> Tokens:
    """`words` are the names of several letters that are known; other letters in a row are a product."""
    if len(text) > MAX_LENGTH:
        raise fault(f"a statement may have at most {MAX_LENGTH:,} characters", 0, 1)
    if lost := _SWALLOWED.search(text):
        raise fault(r'a backslash was taken for an escape; in Python write r"...", and in JSON double it', *lost.span())
    every = _FOR_ALL.search(text, max(0, len(text) - 120))
    raw = list(_pieces(text[: every.start()] if every else text))
    tokens = joined_rows(_with_words(Cleaner(raw, text).clean(0, len(raw), False), words), "{multline" in text)
    while tokens and tokens[-1].text in (".", ",", ";"):
        tokens.pop()
    if every and every["limit"]:
        for label in re.findall("[a-z]", every["indices"]):
            tokens += [Token(text, *every.span("limit")) for text in ("runs to", label, every["limit"])]
    depth = 0
    for token in tokens:
        depth += step(token)
        if depth > MAX_NESTING:
            raise fault(f"brackets may be nested at most {MAX_NESTING} deep", token.start, token.end)
    return tuple(tokens)


def _pieces(text: str) -> Iterator[Token]:
    bars = 0
    for match in _PIECE.finditer(text):
        piece = match[0]
        texts: list[str] = []
        if match["environment"]:
            if match["environment"] in sp.MATRICES:
                texts = [r"\begin", match["environment"]] if match["edge"] == "begin" else [r"\end"]
            elif match["environment"] not in sp.DISPLAYS:
                raise fault(f"the environment `{match['environment']}` is not read", *match.span())
        elif letter := match["board"] or match["bare"]:
            texts = [rf"\mathbb{{{letter}}}"] if letter in "REVN" else [r"\mathbf", letter]
        elif match["low"] or match["high"]:
            script = "_" if match["low"] else "^"
            texts = [script, "{", *(_SMALL[script][c] for c in piece), "}"]
        elif piece == "||" and bars % 2:  # as in |a||b|
            texts = ["|", "|"]
        elif piece[0] == "\\":
            texts = ["\\\\" if piece[1:2] == "\\" else "\\ " if piece[1:].isspace() else piece.rstrip("*")]
            texts = [r"\perp"] if piece.startswith(r"\perp") else texts
        elif not match["comment"]:
            letter, *marks = (
                [piece] if piece.isascii() or piece in sp.SPELLING else [*unicodedata.normalize("NFD", piece)]
            )
            texts = [*(_COMBINING.get(mark, mark) for mark in reversed(marks)), letter]
        bars = bars + texts.count("|") if piece not in sp.STATEMENTS else 0
        for item in texts:
            yield Token(sp.SPELLING.get(item, item), *match.span(), gap=sp.WIDE * (piece == "~"))


def _with_words(tokens: list[Token], words: frozenset[str]) -> list[Token]:
    """Join the letters at the end of a run, if they spell a name or a function, or look like an abbreviation."""
    out: list[Token] = []
    run: list[Token] = []
    for token in [*tokens, Token("", 0, 0)]:
        letter = len(token.text) == 1 and token.text.isalpha() and token.end == token.start + 1
        if run and not (letter and token.start == run[-1].end):
            if out and out[-1].text in ("^", "_") and len(run) > 1:
                out.append(run.pop(0))
            text = "".join(t.text for t in run)
            for k in range(max(0, len(run) - 24), len(run) - 1):
                tail = text[k:]
                known = tail in words or tail in sp.FUNCTIONS or tail in sp.OPTIMA or tail in sp.LAWS
                marked = tail + "_" * (len(tail) == 2 and token.text in ("_", "("))  # as in SS_{res} and se(b)
                if known or (
                    _ABBREVIATION.match(marked) and text[k + 1 :] not in sp.FUNCTIONS and text[k + 1 :] not in words
                ):
                    run[k:] = [run[k]._replace(text=tail, end=run[-1].end)]
                    break
            out += run
            run = []
        (run if letter else out).append(token)
    return out[:-1]
