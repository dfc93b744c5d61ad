"""Entries, rows and columns."""

from derivations.explain import forms
from derivations.explain.forms import UNITY, meaning, plus, split, times, transposed
from derivations.explain.rules.rule import Rewrite, because, rule, run_rule
from derivations.explain.setting import Setting
from derivations.terms import ONE, Term, build
from derivations.terms.rewrite import summands, with_args


def line(kind: str, a: Term, i: Term) -> Term:
    """A row or a column of a matrix, in the plainest way."""
    if a.op == "transpose":
        return transposed(line("column" if kind == "row" else "row", a.args[0], i))
    if forms.is_column(a) and kind == "row":
        return UNITY if a.op == "ones" else build.entry(a, i)
    return getattr(build, kind)(a, i)


@rule("entry", "row", "column", reversible=True, minor=True)
def entries(setting: Setting, term: Term) -> Rewrite | None:
    a, positions, product = term.args[0], term.args[1:], split(term.args[0])
    diagonal = len(positions) == 2 and positions[0] is positions[1]
    if a.is_scalar:
        return because(a, "a scalar is its only entry")
    if listed := forms.listed_entry(term):
        return because(listed, "take the entry")
    if a.op == "eye" and len(positions) == 2 and not diagonal and setting.conditions:
        return because(build.num(0), "it is off the diagonal")
    if a.op == "ones" and term.op != "entry":
        return None
    if a.op == "ones" or (a.op == "eye" and diagonal):
        return because(UNITY, "take the entry")
    if a.op == "mul" and len(a.args) == 2 and forms.is_column(a.args[0]) and len(positions) == 2:
        return entry_of_product(setting, term)
    if a.op == "mul" and len(a.args) == 2 and len(positions) == 1 and positions[0].args[:1] == a.args[:1]:
        return because(build.entry(a.args[1], positions[0].args[1]), "each row is in one group")
    if a.op == "diag" and diagonal:
        return because(build.entry(a.args[0], positions[0]), "entry of a diagonal matrix")
    if a.op == "add" or product.coefficient() is not UNITY:
        parts = [split(piece) for piece in summands(a)]
        taken = [with_args(term, (build.mul(*p.chain or [forms.identity(a.shape)]), *positions)) for p in parts]
        taken = [found.term if (found := entries(setting, piece)) else piece for piece in taken]
        return because(plus(*(times(p.coefficient(), t) for p, t in zip(parts, taken, strict=True))), "take the entry")
    return None


def entry_in_scalars(setting: Setting, column: Term, i: Term) -> Term:
    """Entry i of a column, where its sums, multiples and blocks of columns allow it to be written with scalars."""
    product = split(column)
    if column.op == "add":
        return plus(*(entry_in_scalars(setting, piece, i) for piece in column.args))
    if product.coefficient() is not UNITY:
        whole = entry_in_scalars(setting, build.mul(*product.chain), i) if product.chain else UNITY
        return times(product.coefficient(), whole)
    design = meaning(product.chain[0])
    if len(product.chain) == 2 and design.op == "block" and all(map(forms.is_column, design.args)):
        slopes = (build.entry(product.chain[1], build.num(k + 1)) for k in range(len(design.args)))
        named = (setting.name_of(slope) or slope for slope in slopes)
        return plus(*(times(b, entry_in_scalars(setting, x, i)) for b, x in zip(named, design.args, strict=True)))
    return found.term if (found := entries(setting, build.entry(column, i))) else build.entry(column, i)


@rule("entry")
def entry_of_product(setting: Setting, term: Term) -> Rewrite | None:
    """A row of the first factor, times the rest."""
    if len(chain := term.args[0].args) < 2 or term.args[0].op != "mul" or any(f.is_scalar for f in chain):
        return None
    last = line("column", chain[-1], term.args[2]) if len(term.args) == 3 else chain[-1]
    return because(times(line("row", chain[0], term.args[1]), *chain[1:-1], last), "take the entry")


@rule("mul", reversible=True)
def gather_entries(setting: Setting, term: Term) -> Rewrite | None:
    """A row times a column is an entry of the product, which may have a shorter form."""
    if not forms.is_word(term):
        return None
    word = term.args if term.args[0].indices else tuple(map(transposed, reversed(term.args)))
    ends = [f.args[0] if f.op == "transpose" else f for f in (word[0], word[-1])]
    if ends[0].op not in ("row", "column"):
        return None
    first = ends[0].args[0] if ends[0].op == "row" else transposed(ends[0].args[0])
    last, places = word[-1], [ends[0].args[1]]
    if ends[1].op in ("row", "column"):
        last = ends[1].args[0] if ends[1].op == "column" else transposed(ends[1].args[0])
        places.append(ends[1].args[1])
    return because(build.entry(times(first, *word[1:-1], last), *places), "an entry of a product")


@run_rule(3, 2)
def units(setting: Setting, run: tuple[Term, ...]) -> Rewrite | None:
    """Unit vectors pick a column, a row or an entry."""
    i, j = (end.args[0] if end.op == "unit" else None for end in (transposed(run[0]), run[-1]))
    if i and j:
        return because(build.entry(run[1] if run[2:] else build.eye(run[1].shape[0]), i, j), "pick the entry")
    if len(run) == 2 and j and run[0].shape[0] != ONE:
        return because(line("column", run[0], j), "pick the column")
    return because(line("row", run[1], i), "pick the row") if len(run) == 2 and i else None
