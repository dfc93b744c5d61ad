"""Cuts formulas into chains of relations, across rows, columns and displays, and sets them among the page's words."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from derivations.documents.formats.scanner import Piece
from derivations.documents.formats.source import Limit, Span
from derivations.documents.formulas.atoms import Atom, Atoms, closing, latex, nesting
from derivations.documents.formulas.indices import counts_by_n, with_usual_indices
from derivations.documents.formulas.shorthand import written_out
from derivations.documents.formulas.typography import read

RELATIONS = frozenset(
    [
        r"=",
        r":=",
        r"=:",
        r"\equiv",
        r"\le",
        r"\ge",
        r"<",
        r">",
        r"\ne",
        r"\sim",
        r"\perp",
        r"\succ",
        r"\succeq",
        r"\prec",
        r"\preceq",
        r"\in",
        r"\approx",
        r"\simeq",
        r"\propto",
        r"\to",
        r"\gets",
        r"\leftarrow",
        r"\subset",
        r"\subseteq",
        r"\gg",
        r"\ll",
        r"\not",
        r"\notin",
        r"\mapsto",
        r"\xrightarrow",
        r"\cong",
        r"\doteq",
        r"\leadsto",
    ]
)
_ARROWS = (r"\implies", r"\iff")
_OPERATIONS = ("+", "-", r"\times", r"\cdot")
_PUNCTUATION = (",", ";", ".", ":", r"\forall", r"\land", r"\wedge")
_OPENS_A_CLAUSE = re.compile(
    r"\W*\(|\W*(?:and|or|where|with|if|iff|for|so|since|as|when|then|thus|hence|but|by|because|under|given|let|is|are"
    r"|such|subject|s\.t|i\.e|using|from|which|provided|assuming)\b",
    re.IGNORECASE,
)


class Side(NamedTuple):
    atoms: Atoms
    span: Span

    @property
    def latex(self) -> str:
        return latex(self.atoms)


@dataclass(eq=False)
class Chain:
    """Sides with a relation between each two. With one side, it only mentions an expression."""

    sides: list[Side]
    ops: list[str] = field(default_factory=list)
    display: bool = False
    silenced: bool = False
    arrow: str | None = None  # \implies or \iff, if one leads here

    @cached_property
    def latex(self) -> str:
        return " ".join(f"{op} {side.latex}" for op, side in zip(["", *self.ops], self.sides, strict=True)).strip()


class Part(NamedTuple):
    """The place among the words where a chain starts, or goes on from its step number `first`."""

    chain: Chain
    first: int = 0


Item = Piece | Part


def statements(pieces: Iterable[Piece]) -> list[Item]:
    cutter = _Cutter()
    for piece in pieces:
        if piece.kind not in ("inline", "display"):
            cutter.aside(piece)
            continue
        try:
            cutter.formula(piece, _unwrapped(read(piece.tokens)))
        except Limit as error:
            cutter.aside(Piece("problem", piece.span, str(error)))
    chains = {item.chain for item in cutter.items if isinstance(item, Part)}
    by_n = counts_by_n(side.atoms for chain in chains for side in chain.sides)
    for chain in chains:
        runs = with_usual_indices([written_out(side.atoms) for side in chain.sides], by_n)
        chain.sides = [side._replace(atoms=atoms) for side, atoms in zip(chain.sides, runs, strict=True)]
    return cutter.items


def _unwrapped(atoms: Atoms) -> Atoms:
    """Take off brackets round a whole relation."""
    whole = atoms and atoms[0].head == "(" and closing(atoms, 0) == len(atoms) - 1 and not atoms[-1].sup
    return atoms[1:-1] if whole and any(atom.head in RELATIONS for atom in atoms) else atoms


def _clauses(atoms: Atoms) -> Iterator[Atoms | Atom]:
    """Yield each run of mathematics, and each mark or remark that stands between two runs."""
    run: list[Atom] = []
    depth, apart = 0, False  # `apart`: a wide space or a column has just passed
    solid = [k for k, atom in enumerate(atoms) if atom.kind != "gap" and atom.head != "&"]
    following = dict(zip(solid, (atoms[k].head for k in solid[1:]), strict=False))
    for k, atom in enumerate(atoms):
        is_open = bool(run) and (run[-1].head in RELATIONS or run[-1].head in _OPERATIONS)
        if atom.kind == "gap" or atom.head == "&":
            apart = True
            continue
        ends_row = following.get(k, "\\\\") == "\\\\"
        is_remark = atom.kind == "text" and bool(_OPENS_A_CLAUSE.match(atom.head))
        is_remark |= atom.kind in ("text", "word") and apart and not is_open and (ends_row and bool(run))
        is_remark |= atom.kind == "text" and not is_open and (atom.head.endswith(":") or (apart and bool(run)))
        if depth <= 0 and (is_remark or atom.head in ("\\\\", *_PUNCTUATION, *_ARROWS)):
            if run:
                yield tuple(run)
            yield atom._replace(kind="text") if is_remark else atom
            run = []
        elif atom.head != "\\\\":
            joins = atom.head in RELATIONS or atom.head in _OPERATIONS
            if apart and depth <= 0 and not is_open and not joins and any(a.head in RELATIONS for a in run):
                yield from (tuple(run), Atom(",", atom.start, atom.start))
                run = []
            run.append(atom)
            depth += nesting(atom)
        apart = False
    if run:
        yield tuple(run)


class _Cutter:
    def __init__(self) -> None:
        self.items: list[Item] = []
        self.last: Chain | None = None  # the latest chain, while no word has followed it
        self.displayed: Chain | None = None  # the latest chain in a display, in this section
        self.arrow: str | None = None
        self.written: list[Chain] = []  # the relations of the latest formula that had any
        self.silent = False  # a comment has asked to ignore the next formula
        self.equals = False  # the prose has just written an equals sign

    def aside(self, piece: Piece) -> None:
        if piece.kind == "directive" and piece.text.lower().startswith("ignore"):
            ends = [chain.sides[-1].span for chain in self.written[-1:]]
            self.silent = not any(
                end.source is piece.span.source and end._replace(start=end.end).line == piece.span.line for end in ends
            )
            for chain in () if self.silent else self.written:
                chain.silenced = True
        words = piece.text.strip() if piece.kind == "prose" else ""
        self.equals = words == "=" and self.last is not None
        if not self.equals:
            self.items.append(piece)
        if re.search(r"\w", words) or piece.kind in ("heading", "problem"):
            self.last = self.arrow = None
        if piece.kind in ("heading", "problem"):
            self.displayed = None

    def formula(self, piece: Piece, atoms: Atoms) -> None:
        latest = None  # of this formula: a reason in the margin does not end its chain
        in_margin, written = False, []
        for clause in _clauses(atoms):
            if isinstance(clause, Atom):
                if clause.head in _ARROWS:
                    self.arrow = clause.head
                in_margin = (in_margin or clause.kind == "text") and clause.head != "\\\\"
                said = {"\\\\": "", r"\forall": "for all", **dict.fromkeys(_ARROWS, "so")}.get(clause.head, clause.head)
                self.items.append(Piece("prose", piece.span, f" {said} "))
                continue
            goes_on = clause[0].head in RELATIONS or clause[0].head in _OPERATIONS
            self.run(piece, clause, latest if goes_on and latest else self.last)
            written += [self.last] if self.last and self.last.ops else []
            latest = latest if in_margin and latest else self.last
        for chain in written:
            chain.silenced |= self.silent or piece.text == "ignore"
        if written:
            self.written, self.silent = written, False
        if piece.kind == "display" and latest:
            self.displayed = latest

    def run(self, piece: Piece, atoms: Atoms, before: Chain | None) -> None:
        sides, ops = _sides(piece.span, atoms)
        is_display = piece.kind == "display"
        if not sides[0].atoms and is_display:
            before = before or self.displayed
        tail = before.sides[-1] if before else None
        hangs = bool(tail and (not tail.atoms or tail.atoms[-1].head in _OPERATIONS))
        adds = is_display and atoms[0].head in _OPERATIONS and (not ops or atoms[0].head != "-")
        if self.equals and before:
            sides, ops = [Side((), sides[0].span), *sides], ["=", *ops]
        if before and tail and not self.arrow and (hangs or adds or not sides[0].atoms):
            if hangs and not tail.atoms and not sides[0].atoms and before.ops:  # the sign is written at both ends
                before.ops.pop()
                before.sides.pop()
            elif sides[0].atoms:
                same = tail.atoms and tail.span.source is piece.span.source
                span = tail.span._replace(end=sides[0].span.end) if same else sides[0].span
                repeats = hangs and tail.atoms and tail.atoms[-1].head == atoms[0].head
                before.sides[-1] = Side(tail.atoms + sides[0].atoms[bool(repeats) :], span)
            if ops:
                self.items.append(Part(before, len(before.ops)))
            before.sides += sides[1:]
            before.ops += ops
            self.last = before
        else:
            self.last = Chain(sides, ops, is_display, arrow=self.arrow)
            self.items.append(Part(self.last))
        self.arrow, self.equals = None, False


def _sides(formula: Span, atoms: Atoms) -> tuple[list[Side], list[str]]:
    sides, ops, depth, start = [], [], 0, 0
    bars = 0
    for k, atom in enumerate([*atoms, Atom("=", atoms[-1].end, atoms[-1].end)]):
        depth += nesting(atom)
        bars += depth <= 0 and atom.head == "|"
        is_condition = atom.head == "=" and bars % 2  # as in Y | X = x
        if k == len(atoms) or (depth <= 0 and atom.head in RELATIONS and not is_condition):
            run = atoms[start:k]
            first, last = (run[0].start, run[-1].end) if run else (atom.start, atom.start)
            sides.append(Side(run, _balanced(Span(formula.source, first, max(first, last)))))
            ops.append(atom.head)
            start, bars = k + 1, 0
    return sides, ops[:-1]


def _balanced(span: Span) -> Span:
    r"""Widen a span over the \left or \big that belongs to its first bracket."""
    lead = re.search(r"\\(?:left|[bB]igg?l?)\s*$", span.source.text[max(0, span.start - 8) : span.start])
    return Span(span.source, span.start - (len(lead[0]) if lead else 0), span.start + len(span.text.rstrip()))
