"""Means as a textbook writes them: of draw i, with its symbols by their names, or by a name for the whole."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING

from derivations.kernel.algebra import Atom, Poly, RuleError, atom, of
from derivations.kernel.dependence import support_of, with_rows
from derivations.kernel.goal import Goal
from derivations.kernel.state import State, leaf
from derivations.search.tables import writes
from derivations.terms import ONE, Context, Relation, Term, build, conditioning
from derivations.terms.rewrite import substitute

if TYPE_CHECKING:
    from derivations.search.term_writer import TermWriter

FUEL = 5_000


@lru_cache(maxsize=32)
def _named_means(context: Context) -> dict[Atom, Term]:
    """The names that stand for just one mean."""
    found: dict[Atom, Term] = {}
    bare = replace(context, hypotheses=(), written=())
    for name in (name for name in context.names if name.args[0].op == "mean" and not name.indices):
        with suppress(RuleError):
            if a := State(Goal(bare, Relation("=", name, name)), FUEL).value(name).atom:
                found |= {a.T: build.transpose(name), a: name}
    return found


def _draw(context: Context, symbol: Term, position: Term) -> Term:
    """One row of a symbol, as a column."""
    if symbol.shape[1] == ONE:
        return build.entry(symbol, position)
    for name in (name for name in context.names if len(name.args) == 2):
        if name.args[0] is build.transpose(build.row(symbol, name.args[1])):
            return substitute(name, {name.args[1]: position})
    return build.transpose(build.row(symbol, position))


@writes("mean", "mean_given")
def _write(writer: TermWriter, a: Atom) -> Term:
    context, parts = writer.w.state.goal.context, a.data
    if context.samples and a in _named_means(context):
        return _named_means(context)[a]
    drawn = {leaf(symbol): symbol for sample in context.samples for symbol in sample}
    rows = {e for z, e in support_of(*parts) if z in drawn}
    if len(rows) == 1 and (e := rows.pop()) and (position := writer._position(e)):
        position = build.index("i", e.shape[0]) if a.kind == "mean" and e.kind == "slice" else position

        def stand_in(z: Atom) -> Poly:
            column = atom("sym", (f"{z.data[0]} at {position}",), (z.shape[1], ONE))
            writer.leaves[column] = _draw(context, drawn[z], position)
            return of(column).T

        with suppress(RuleError):
            parts = tuple(with_rows(p, drawn, e, stand_in) for p in parts)
    core, *known = map(writer.term, parts)
    return conditioning.mean(core, *(c.args[0] if c.op == "transpose" else c for c in known))
