"""The sizes and the names of a model that people take for one another."""

from collections.abc import Sequence
from contextlib import suppress

from derivations.latex import ReadError, read_expression
from derivations.terms import Context, Term

_NAMES = (
    ("I", "H", "(I - H)", "V"),
    ("y", r"\hat y", r"\hat e", r"\varepsilon"),
    (r"\beta", r"\hat\beta"),
    ("SSE", "SST", "SSG"),
    (r"\sigma", "S"),
)


def confusions(context: Context) -> list[list[str]]:
    """Groups, in LaTeX. The first is that of the sizes: n, n - p and the like."""
    labels = {term.data for term in (*context.symbols, *context.names)} | {"I"}
    letters = {name for symbol in context.symbols for dim in symbol.shape for name in dim.names}
    count = "p" if {"p", "p_1"} & letters else "k" if "k" in letters else ""
    sizes = ["n", *(f"n - {c}" for c in (count or "2", "1", f"{count or 2} - 1"))] * ("n" in letters)
    sizes += [count, f"{count} - 1", f"{count} + 1"] * bool(count) + sorted(letters - {"n", count})
    return [sizes, *([name for name in group if {name.strip("()")[-1], name} & labels] for group in _NAMES)]


def confused_terms(context: Context, model: str, given: Sequence[str]) -> list[list[Term]]:
    groups: list[list[Term]] = []
    for texts in confusions(context):
        groups.append([])
        for text in texts:
            with suppress(ReadError):
                groups[-1].append(read_expression("I_n" if text == "I" else text, model, given)[1])
    return groups
