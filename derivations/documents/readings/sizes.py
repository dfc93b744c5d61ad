"""Sizes that nobody wrote. Each starts as an unknown, and is settled when a constructor of terms finds a clash."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from functools import cache
from typing import Any, TypeVar

from derivations.terms import ONE, SCALAR, Dim, ShapeError, Term

T = TypeVar("T")


class UnreadableError(Exception):
    """This has no meaning as a term. Whatever holds it may still be taken as an opaque symbol."""


class MisfitError(Exception):
    """The shapes do not fit under this reading. `labels` are the symbols whose kinds might be otherwise."""

    def __init__(self, message: str, labels: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.labels = frozenset(labels)


def unknowns(*dims: Dim) -> list[str]:
    return [name for dim in dims for name in sorted(dim.names) if name[0] == "?"]


@cache
def _unknown(number: int) -> tuple[str, Dim]:
    return f"?{number}", Dim.of(f"?{number}")


class Sizes:
    def __init__(self) -> None:
        self.values: dict[str, Dim] = {}
        self.plain: dict[Dim, str] = {}  # each unknown as a size, and its name
        self.roles: dict[str, str] = {}  # of each unknown: "soft" (1 unless it must be more), "rows", "columns" or ""

    def new(self, role: str = "") -> Dim:
        name, dim = _unknown(len(self.roles))
        self.roles[name], self.plain[dim] = role, name
        return dim

    def of(self, dim: Dim) -> Dim:
        """A size, with what is known of the unknowns in it."""
        while unknown := dim.parts and self.plain.get(dim):  # the usual case, made quick
            if unknown not in self.values:
                return dim
            dim = self.values[unknown]
        for name, times in dim.parts:
            if "·" in name:  # a product, as the height of vec(A) is
                return dim.substitute({factor: self.of(Dim.of(factor)) for factor in dim.names})
            if name in self.values:
                dim = dim.plus(self.of(self.values[name]).minus(Dim.of(name)), times)
        return dim

    def unify(self, a: Dim, b: Dim) -> bool:
        a, b = self.of(a), self.of(b)
        if a == b:
            return True
        first, second = self.plain.get(a), self.plain.get(b)
        if first and (b == ONE or (second and self._firmness(first) < self._firmness(second))):
            self.values[first] = b
            return True
        if second and (first or a == ONE):
            self.values[second] = a
            return True
        gap = a.minus(b)
        names = [name for name, times in gap.parts if abs(times) == 1 and "·" not in name]
        loose = sorted((name for name in names if name[0] == "?"), key=self._firmness)
        is_misspelt = len(names) == 2 and names[0].lower() == names[1] and not gap.constant  # N and n
        for name in loose or names[:is_misspelt]:
            times = dict(gap.parts)[name]
            value = Dim().plus(gap.plus(Dim.of(name), -times), -times)
            if name not in value.names and (value.constant >= 1 or any(k > 0 for _, k in value.parts)):
                self.values[name] = value
                return True
        return gap == Dim()

    def _firmness(self, name: str) -> tuple[int, int]:
        return {"soft": 0, "": 1}.get(self.roles[name], 2), -int(name[1:])

    def is_soft(self, dim: Dim) -> bool:
        return bool(dim.parts) and any(self.roles.get(name) == "soft" for name, _ in self.of(dim).parts)

    def settle(self, term: Term, rows: bool = True) -> Term:
        """Take what is still soft in this shape for 1. Without `rows`, the term is a column of any height."""
        if term.shape == SCALAR:
            return term
        for name in () if rows else unknowns(self.of(term.shape[0])):
            self.roles[name] = self.roles[name].replace("soft", "")
        for dim in filter(self.is_soft, term.shape):
            self.unify(dim, ONE)
        return self.current(term)

    def current(self, term: Term) -> Term:
        """The term with the shape that it is now known to have. Its parts catch up in `Settled`."""
        if term.op == "index":
            limit = self.of(term.data[1])
            return term if limit is term.data[1] else Term("index", term.args, (term.data[0], limit))
        rows, columns = term.shape
        height, width = rows if rows is ONE else self.of(rows), columns if columns is ONE else self.of(columns)
        return term if height is rows and width is columns else Term(term.op, term.args, term.data, (height, width))

    def make(self, constructor: Callable[..., T], *args: Any) -> T:
        while True:
            try:
                return constructor(*[self.current(arg) if type(arg) is Term else arg for arg in args])
            except ShapeError as error:
                if self.of(error.clash[0]) == self.of(error.clash[1]) or not self.unify(*error.clash):
                    raise MisfitError(str(error)) from None
            except (ValueError, TypeError) as error:
                raise UnreadableError(str(error)) from None


class Settled(dict[Term, Term]):
    """Each term with the settled sizes throughout, and with the symbols of these labels changed."""

    def __init__(self, sizes: Sizes, leaves: Mapping[str, Callable[[Term], Term]]) -> None:
        self.sizes, self.leaves = sizes, leaves

    def __missing__(self, term: Term) -> Term:
        top = self.sizes.current(term)
        data = self.sizes.of(top.data) if type(top.data) is Dim else top.data
        args = tuple(map(self.__getitem__, top.args))
        made = top if data is top.data and args == top.args else Term(top.op, args, data, top.shape)
        if made.op == "sym" and made.data in self.leaves:
            made = self.leaves[made.data](made)
        elif made.op == "size" and not data.parts:
            made = Term("num", data=Fraction(data.constant))
        elif made.op in ("zero", "eye", "ones") and made.is_scalar:
            made = Term("num", data=Fraction(made.op != "zero"))
        self[term] = made
        return made
