"""Eigenvalues and singular values, and diagonal matrices, whose eigenvalues are their entries."""

from derivations.explain import forms
from derivations.explain.patterns import word
from derivations.explain.rules.rule import identities
from derivations.explain.setting import Setting
from derivations.terms import Term, build, spectra
from derivations.terms.rewrite import fresh_index


@word
def on_eigenvector(setting: Setting, t: Term, i: Term, a: Term | None = None) -> Term | None:
    """What a function of the matrix a comes to on its eigenvector i. With no a, it is one of diagonal matrices."""
    if t is a or t.op == "eye" or forms.in_scalars(t):
        return spectra.eigenvalue(t, i) if t is a else t if t.is_scalar else forms.UNITY
    if a is None and (diagonal := forms.meaning(t)).op == "diag" and not forms.is_column(t):
        return forms.listed_entry(entry := build.entry(diagonal.args[0], i)) or entry
    if t.op not in ("add", "neg", "mul", "div", "inv", "power", "sqrt"):
        return None
    args = [on_eigenvector(setting, arg, i, a) for arg in t.args]
    return forms.times(getattr(build, t.op)(*args)) if all(args) else None


@word
def index(setting: Setting, a: Term) -> Term:
    """An index for the rows of a matrix, that it does not use."""
    return fresh_index(build.index("i", a.shape[0]), *a.indices, build.num(0))


@word
def gram(setting: Setting, singular: Term) -> Term:
    return spectra.gram(singular.args[0], singular.data)


eigenvalues = identities(
    """
    singular(A, i) = sqrt(eigenvalue(gram(it), i))          | definition of a singular value
    entry(spectrum(r I + A), i) = eigenvalue(A, i) + r      | a multiple of the identity shifts each eigenvalue
    sum(i, entry(spectrum(A), i)) = trace(A)                | the spectral theorem
    sum(i, entry(spectrum(A), i)^k) = trace(A^k)            | the spectral theorem
    sum(i, 1 / entry(spectrum(A), i)) = trace(inv(A))       | the spectral theorem
    prod(i, entry(spectrum(A), i)) = det(A)                 | the spectral theorem
    """,
    reversible=True,
)
diagonals = identities(
    """
    trace(A) = sum(i, on_eigenvector(A, i))  if i := index(A)      | add up the diagonal
    U' inv(A) M U = sum(i, on_eigenvector(inv(A) M, i) entry(folded(U), i)^2)  if i := index(A)
                                                                   | the matrix of the form is diagonal
    """,
    may_fit=lambda ops: {"diag", "inv"} <= ops,
)
