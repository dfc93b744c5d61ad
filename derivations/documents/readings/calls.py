"""Calls of the functions that a page defines, such as J(w) or RSS(b_0, b_1)."""

from collections.abc import Callable

from derivations.documents.context.page import Definition
from derivations.documents.formulas.atoms import Atom, Atoms, closing, latex, rewritten, split
from derivations.documents.formulas.symbols import key, lone, used, whole


def without_calls(atoms: Atoms, definition_of: Callable[[Atom], Definition | None]) -> Atoms:
    """A call on the function's own parameters becomes its bare name, and any other call becomes its body."""

    def rule(run: Atoms) -> Atoms:
        done: list[Atom] = []
        k = 0
        while k < len(run):
            atom, k = run[k], k + 1
            is_call = atom.kind in ("letter", "word") and k < len(run) and run[k].head == "("
            is_gradient = bool(done) and done[-1].head == r"\nabla" and not done[-1].sub
            definition = definition_of(atom) if is_call or is_gradient else None
            if definition and is_gradient and len(definition.head.parameters) == 1:
                done[-1] = done[-1]._replace(sub=definition.head.parameters)
            end = closing(run, k) if definition and is_call else None
            value = _value(definition, split(split(run[k + 1 : end], "|", ";")[0], ",")) if definition and end else None
            if end and value:
                done += [*value[:-1], value[-1]._replace(sup=run[end].sup or value[-1].sup)]
                k = end + 1
            else:
                done.append(atom)
        return tuple(done)

    return rewritten(atoms, rule) if any(atom.head in ("(", r"\nabla") or atom.args for atom in atoms) else atoms


def _value(definition: Definition, arguments: list[Atoms]) -> Atoms | None:
    parameters = definition.head.parameters
    if len(arguments) != len(parameters):
        return None
    changed = [(old, new) for old, new in zip(parameters, arguments, strict=True) if latex([old]) != latex(new)]
    if not changed:
        return (definition.head.symbol,)
    inside = used(definition.body)
    for old, new in changed:
        entries = [name for name in inside if name != key(old) and key(old) == whole(name)]
        if not (key(old) in inside or entries) or ((entries or old.sup) and not lone(new)):
            return None

    def put(run: Atoms) -> Atoms:
        done: list[Atom] = []
        for atom in run:
            old, new = next(((o, n) for o, n in changed if key(o) in (key(atom), whole(key(atom)))), (None, ()))
            if old and (symbol := lone(new)) and latex(symbol.sup) == latex(old.sup):
                done.append(symbol._replace(sub=symbol.sub if key(old) == key(atom) else atom.sub, sup=atom.sup))
            else:
                done += [Atom("("), *new, Atom(")", sup=atom.sup)] if old else [atom]
        return tuple(done)

    return (Atom("("), *rewritten(definition.body, put), Atom(")"))
