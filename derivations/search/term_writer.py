"""From polynomials back to terms, in lowest terms and with common factors taken out."""

from __future__ import annotations

from collections import Counter

from derivations.kernel.algebra import UNIT, Atom, Poly, RuleError, Word, flip, of
from derivations.kernel.law_families import SCALED, NamedLaw
from derivations.kernel.state import leaf
from derivations.search import signs
from derivations.search.attempt import ProofAttempt
from derivations.search.polynomials import coefficients, eye_like, factored, is_square
from derivations.search.reciprocals import fraction
from derivations.search.tables import writes
from derivations.terms import ONE, SCALAR, Dim, Term, build, laws


class TermWriter:
    """Writes polynomials back as terms."""

    def __init__(self, w: ProofAttempt) -> None:
        self.w = w
        terms = w.state.goal.terms
        self.leaves = {leaf(t): t for t in terms if t.op in ("sym", "random", "groups", "pi")}
        self.indices = {a: t for t in terms if t.op == "index" and (a := w.state.unit(t, t.data[1]).atom)}

    def term(self, p: Poly) -> Term:
        p = self.w.reduce(p)
        rows, columns = ([*map(of, self.w.state.rewriter.partitions.get(n, ()))] or [UNIT] for n in p.shape)
        top, below = fraction(self.w, p)
        if not top:
            return build.num(0) if p.shape == SCALAR else build.zero(*p.shape)
        if len(rows) * len(columns) > 1:
            if is_square(p) and self.w.vanishes(p - eye_like(p)):
                return build.eye(p.shape[0])
            return build.block([[self.term(e.T * p * f) for f in columns] for e in rows])
        c, factors, rest = factored(top)
        above: list[Term] = []
        under: list[Term] = []
        for found, pieces in ((above, factors), (under, below)):
            for f, k in Counter(pieces).items():
                if len(f.terms) > 1 and not signs.show(self.w, f, depth=1) and signs.show(self.w, -f, depth=1):
                    f, c = -f, c * (-1) ** k
                found.append(self._power(self._sum(f), k))
        for found, n in ((above, abs(c.numerator)), (under, c.denominator)):
            found[:0] = [build.num(n)] if n != 1 else []
        scale = [build.div(build.mul(*above or [build.num(1)]), build.mul(*under))] if under else above
        result = build.mul(*[*scale, *([self._sum(rest)] if rest != UNIT else [])] or [build.num(1)])
        return result if c > 0 else build.neg(result)

    def law(self, law: NamedLaw) -> Term | None:
        """The law by its name, unless it has a scale that the name cannot state."""
        family, parameters = law
        if family not in SCALED:
            return getattr(build if family == "normal" else laws, family)(*map(self.term, parameters))
        scale, *degrees, shift = parameters
        if not self.w.vanishes(scale - UNIT):
            return None
        if self.w.vanishes(shift):
            return getattr(build, family)(*map(self.term, degrees))
        return getattr(laws, f"noncentral_{family}")(*map(self.term, (*degrees, shift)))

    @staticmethod
    def _power(t: Term, k: int) -> Term:
        return t if k == 1 else build.power(t, build.num(k))

    def _sum(self, p: Poly) -> Term:
        pieces = []
        if p.shape == SCALAR:
            for (m, _), c in sorted(p.terms.items(), key=lambda item: (item[1] < 0, len(item[0][0]))):
                factors = [self._power(self._atom(a), k) for a, k in Counter(sorted(m, key=lambda a: a.kind)).items()]
                number = [build.num(max(c, -c))] if abs(c) != 1 or not factors else []
                pieces.append(build.mul(*number, *factors) if c > 0 else build.neg(build.mul(*number, *factors)))
            return build.add(*pieces)
        for word, scalar in sorted(coefficients(p).items(), key=lambda item: len(item[0])):
            scale = self.term(scalar)
            size = scale.args[0] if scale.op == "neg" else scale
            matrix = self._word(word) if word else build.eye(p.shape[0])
            piece = matrix if size is build.num(1) else build.mul(size, matrix)
            pieces.append(piece if size is scale else build.neg(piece))
        return build.add(*pieces)

    def _position(self, e: Atom) -> Term | None:
        if e.kind == "slice" and e.shape[1] == ONE:
            return build.size(e.data[0].plus(ONE))
        if e.kind in ("index", "member") and e not in self.indices:
            self.indices[e] = build.index(e.data[0], e.shape[0])
        found = self.indices.get(e)
        if found is not None and found.data[0].startswith("#"):
            return Term("index", found.args, ("lmrst"[int(found.data[0][1:]) % 5], found.data[1]))
        return found

    def _word(self, word: Word) -> Term:
        first, last = word[0].T if word[0].flipped else None, word[-1] if not word[-1].flipped else None
        i, j = (self._position(e) if e is not None and len(word) > 1 else None for e in (first, last))
        if i is not None and j is not None and len(word) > 2:
            return build.entry(self._word(word[1:-1]), i, j)
        if i is not None:
            rest = self._word(word[1:])
            return build.entry(rest, i) if rest.shape[1] == ONE else build.row(rest, i)
        if j is not None:
            scalar = word[0].shape[0] == ONE
            return self._word(flip(word)) if scalar else build.column(self._word(word[:-1]), j)
        for k, letter in enumerate(word[:-1]):
            if letter.kind == "slice" and letter.flipped and word[-1].shape[1] == ONE and letter.shape[0] != ONE:
                tail = build.part(self._word(word[k + 1 :]), letter.data[0], letter.shape[0])
                return build.mul(self._word(word[:k]), tail) if k else tail
        return build.mul(*map(self._atom, word))

    def _atom(self, a: Atom) -> Term:
        if a.flipped:
            return term.args[0] if (term := self._atom(a.T)).op == "transpose" else build.transpose(term)
        if a in self.leaves:
            return self.leaves[a]
        if (written := writes.ask(a.kind, self, a)) is not None:
            return written
        n = a.shape[0]
        match a.kind:
            case "size":
                return build.size(Dim.of(a.data[0]))
            case "ones":
                return build.ones(n)
            case "counts":
                return build.counts(self.term(a.data[0]))
            case "slice":
                return build.transpose(build.part(build.eye(n), a.data[0], a.shape[1]))
            case "index" | "member" if (i := self._position(a)) is not None:
                return build.unit(i)
            case "word":
                return self._word(a.data)
            case "trace":
                return build.trace(self._word(a.data))
            case "symmetric" if a.data[0].atom:
                return self._atom(a.data[0].atom)
            case "diag" | "sum" | "prod" if (i := self._position(a.data[1])) is not None:
                body = self.term(a.data[0])
                return build.diag(build.vector(i, body)) if a.kind == "diag" else getattr(build, a.kind)(i, body)
            case "inv":
                known = self.w.state.is_invertible(a.data[0])
                return (build.inv if known else build.pinv)(self.term(a.data[0]))
            case "sqrt" | "log" | "exp" | "det" | "rank" | "mean" | "power":
                return getattr(build, a.kind)(*map(self.term, a.data))
        raise RuleError(f"{a!r} has no closed form")
