"""Pairing brackets, and telling the bars of |a| and ‖a‖ from that of a condition."""

from derivations.latex import spellings as sp
from derivations.latex.errors import Cause, fault
from derivations.latex.tokens import MAX_NESTING, Token

STRAY = "stray "  # on a page, this is put before the text of a bracket that has no partner
_FIRM = ("{", r"\begin")  # no bracket is paired across these
_ENDS_OPERAND = sp.STATEMENTS | {",", ";", "&&", "\\\\"}
_BEFORE_OPERAND = sp.JOINS | _ENDS_OPERAND | {*sp.BRACKETS, *sp.FUNCTIONS, *sp.OPERATORS, r"\mid"}
_NOTICED = _ENDS_OPERAND | sp.CLOSERS | {*sp.BRACKETS, "|", "‖"}
_PAIR = {"|": (r"\lvert", r"\rvert"), "‖": (r"\lVert", r"\rVert")}


def paired(tokens: list[Token], page: bool) -> list[Token]:
    """Afterwards all brackets nest, and each bar is an opening or closing bracket, a ``\\mid`` or a lone ‖."""

    def stray(k: int) -> None:
        token = tokens[k]
        if not page:
            said = f"is not closed by `{sp.BRACKETS[token.text]}`" if token.text in sp.BRACKETS else "closes nothing"
            raise fault(f"this `{token.text}` {said}", token.start, token.end, Cause.MALFORMED)
        tokens[k] = token._replace(text=STRAY + token.text)

    opened: list[int] = []
    bars: list[list[int]] = [[]]  # those of the current operand, at each depth
    listing: set[int] = set()  # the brackets that hold a comma
    has_bars = False
    for k, token in enumerate(tokens):
        text = token.text
        if text not in _NOTICED:
            continue
        if text in _PAIR:
            bars[-1].append(k)
            has_bars = True
        elif text in sp.BRACKETS:
            opened.append(k)
            bars.append([])
            if len(opened) > MAX_NESTING:
                raise fault(f"brackets may be nested at most {MAX_NESTING} deep", token.start, token.end, Cause.LIMIT)
        elif text in _ENDS_OPERAND:
            _face(tokens, bars[-1])
            listing.update(opened[-1:] * (text == ","))
        else:
            is_interval = text in ")]" and bool(opened) and opened[-1] in listing and tokens[opened[-1]].text in "(["
            depth = 1 if is_interval else _partner(tokens, opened, text)
            if not depth:
                stray(opened[-1] if opened and not page else k)
            for left in reversed(range(depth)):
                _face(tokens, bars.pop())
                if (opener := opened.pop()) >= 0 and left:
                    stray(opener)
    for k in opened:
        stray(k)
    for waiting in bars:
        _face(tokens, waiting)
    return [token for token in tokens if token.text] if has_bars else tokens


def _partner(tokens: list[Token], opened: list[int], closer: str) -> int:
    """How far down among the open brackets the one lies that this closes, or 0."""
    for depth, k in enumerate(reversed(opened), 1):
        if sp.BRACKETS[tokens[k].text] == closer:
            return depth
        if tokens[k].text in _FIRM:
            break
    return 0


def _face(tokens: list[Token], bars: list[int]) -> None:
    """Turn the bars of one operand into brackets, and empty the list.

    The sides that their spellings tell are believed if they pair off. Otherwise a bar opens where an operand must
    start, closes the bar that is open, and else opens if enough bars are left to close it.
    """
    if not bars:
        return
    sides = [tokens[k].note for k in bars]
    is_told = sides.count("l") == sides.count("r")
    left = {bar: sum(tokens[k].text == bar and not (is_told and tokens[k].note) for k in bars) for bar in _PAIR}
    opened: list[int] = []
    for k, after in zip(bars, [*bars[1:], -1], strict=True):
        token = tokens[k]
        if not token.text:
            continue
        bar, side = token.text, token.note if is_told or token.note == "m" else ""
        starts = k == 0 or tokens[k - 1].text in _BEFORE_OPERAND or (k - 1 in opened[-1:])
        starts |= not tokens[k - 1].text and k - 2 in opened[-1:]
        top = tokens[opened[-1]] if opened else None
        left[bar] -= not (is_told and token.note)
        closes_single = top is not None and top.text == "|" and not starts
        if bar == "|" and after == k + 1 and tokens[after].text == "|" and not closes_single and side in ("", "m"):
            left["|"] -= not (is_told and tokens[after].note)
            bar, side = "‖", ""
            token = tokens[k] = token._replace(text=bar, end=tokens[after].end)
            tokens[after] = token._replace(text="")
        fits = top is not None and top.text == bar and (side != "m" or top.note == "m")
        if fits and side != "l" and (side == "r" or not starts):
            first = opened.pop()
            tokens[first], tokens[k] = tokens[first]._replace(text=_PAIR[bar][0]), token._replace(text=_PAIR[bar][1])
        elif starts or side == "l" or (not side and (bar == "‖" or left[bar] % 2)):
            opened.append(k)
        elif bar == "|":
            tokens[k] = token._replace(text=r"\mid")
    bars.clear()
