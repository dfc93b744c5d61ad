"""Entries, rows and columns."""

from derivations.explain import forms
from derivations.explain.forms import UNITY, meaning, plus, split, times, transposed
from derivations.explain.patterns import word
from derivations.explain.rules.rule import Rewrite, because, identities, rule
from derivations.explain.setting import Setting
from derivations.terms import Term, build
from derivations.terms.rewrite import with_args


def line(setting: Setting, kind: str, a: Term, i: Term) -> Term:
    """A row or a column of a matrix in the plainest way, and by its name if it has one: xᵢᵀ for a row of X."""
    if a.op == "transpose":
        return transposed(line(setting, "column" if kind == "row" else "row", a.args[0], i))
    if forms.is_column(a) and kind == "row":
        return UNITY if a.op == "ones" or a.args == (i,) else build.entry(a, i)
    plain = getattr(build, kind)(a, i)
    return setting.name_of(plain) or transposed(setting.name_of(transposed(plain)) or transposed(plain))


@word
def row(setting: Setting, a: Term, i: Term) -> Term:
    return line(setting, "row", a, i)


@word
def column(setting: Setting, a: Term, i: Term) -> Term:
    return line(setting, "column", a, i)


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
    if a.op == "mul" and term.op != "entry" and not any(factor.is_scalar for factor in a.args):
        factors, end = list(a.args), -(term.op == "column")
        factors[end] = line(setting, term.op, factors[end], *positions)
        return because(times(*factors), f"take the {term.op}")
    if a.op == "diag" and diagonal:
        return because(build.entry(a.args[0], positions[0]), "entry of a diagonal matrix")
    if a.op == "add" or product.coefficient() is not UNITY:
        taken = forms.termwise(a, lambda piece: _at(setting, with_args(term, (piece, *positions))))
        return because(taken, "take the entry")
    return None


def _at(setting: Setting, term: Term) -> Term:
    found = entries(setting, term)
    return found.term if found else term if term.op == "entry" else line(setting, term.op, *term.args)


def entry_in_scalars(setting: Setting, v: Term, i: Term) -> Term:
    """Entry i of a column, where its sums, multiples and blocks of columns allow it to be written with scalars."""
    product = split(v)
    if forms.is_zero(v):
        return build.num(0)
    if v.op == "add" or product.coefficient() is not UNITY:
        return forms.termwise(v, lambda a: a if a.is_scalar else entry_in_scalars(setting, a, i))
    design = meaning(product.chain[0])
    if len(product.chain) == 2 and design.op == "block" and all(map(forms.is_column, design.args)):
        slopes = (build.entry(product.chain[1], build.num(k + 1)) for k in range(len(design.args)))
        named = (setting.name_of(slope) or slope for slope in slopes)
        return plus(*(times(b, entry_in_scalars(setting, x, i)) for b, x in zip(named, design.args, strict=True)))
    return _at(setting, build.entry(v, i))


entry_of_product = identities("""
    entry(A B, i) = row(A, i) B                                  | take the entry
    entry(A M B, i, j) = row(A, i) M column(B, j)  if single(B)  | take the entry
""")
units = identities("""
    unit(i)' unit(j) = entry(identity(unit(i)), i, j)            | pick the entry
    unit(i)' A unit(j) = entry(A, i, j)  if single(A)            | pick the entry
    A unit(j) = column(A, j)  if single(A); not A is u'          | pick the column
    unit(i)' A = row(A, i)                                       | pick the row
""")
gather_entries = identities(
    """
    row(A, i) M row(B, j)' = entry(A M B', i, j)                 | an entry of a product
    row(A, i) M column(B, j) = entry(A M B, i, j)                | an entry of a product
    column(A, i)' M column(B, j) = entry(A' M B, i, j)           | an entry of a product
    row(A, i) M u = entry(A M u, i)                              | an entry of a product
    column(A, i)' M u = entry(A' M u, i)                         | an entry of a product
    u' M row(A, i)' = entry(A M' u, i)                           | an entry of a product
    u' M column(A, i) = entry(A' M' u, i)                        | an entry of a product
    """,
    reversible=True,
)
