"""Derivatives. The kernel's differential does the work; here it is read as a gradient, and the rules are named."""

from derivations.explain import expansion, forms
from derivations.explain.forms import UNITY, assemble, meaning, over, plus, split, times
from derivations.explain.rules import brackets, entries, sums
from derivations.explain.rules.rule import Rewrite, because, rule
from derivations.explain.setting import Setting
from derivations.kernel.algebra import RuleError
from derivations.kernel.calculus import differential
from derivations.terms import SCALAR, Relation, Term, build, mentions
from derivations.terms.rewrite import summands, with_args

_RULES = {
    "det": "Jacobi's formula",
    "inv": "derivative of an inverse",
    "trace": "derivative of a trace",
    **dict.fromkeys(("log", "exp", "sqrt", "norm", "abs"), "chain rule"),
}


def moves(term: Term, variable: Term) -> bool:
    """Whether it changes with the variable. Random symbols are data, and stay fixed."""
    return mentions(term, variable.args[0] if variable.op == "power" else variable)


def _logit(setting: Setting, name: Term) -> Term | None:
    """The u for which this name is 1/(1 + exp(-u))."""
    for power in (sub for sub in forms.visible(meaning(name)) if sub.op == "exp" and name.is_scalar):
        for u in (forms.minus(power.args[0]), power.args[0]):
            if setting.equal(meaning(name)) == setting.equal(over(UNITY, plus(UNITY, build.exp(forms.minus(u))))):
                return u
    return None


def tidy(setting: Setting, term: Term) -> Term:
    """A term that the kernel built, as a person would write it."""
    term = forms.mapped(term, lambda part: tidy(setting, part))
    if term.op == "positive":
        return term.args[0]
    if term.op == "add":
        return expansion.collected(term.args, setting.same)
    if term.op == "transpose" and term.args[0].op in ("neg", "mul"):
        return setting.flipped(term.args[0])
    if term.op in ("mul", "neg", "div") or (term.op == "inv" and term.is_scalar):
        return times(term)
    return term.args[0] if term.op in ("trace", "transpose") and term.args[0].is_scalar else term


def _coefficient(setting: Setting, change: Term, d: Term) -> Term:
    """The G for which a change that is linear in the direction d is tr(Gᵀd), or Gᵀd if the change is a column."""
    pieces = []
    for piece in summands(expansion.expanded(change, setting.same, lambda part: d in forms.visible(part))):
        product = split(piece)
        carrier = next((base for base, _ in product.scalars if d in forms.visible(base)), None)
        rest = assemble(product.number, [pair for pair in product.scalars if pair[0] is not carrier], (), SCALAR)
        outer: tuple[Term, ...]
        if carrier is None and (last := product.chain[-1]).op == "sum":  # a matrix times a column of functions
            i, body = last.args
            picked = entries.units.applied(setting, times(*product.chain[:-1], body))
            inner, outer = build.sum(i, setting.folded(_coefficient(setting, picked, d))), ()
        elif carrier is None:  # a matrix times d
            inner, outer = UNITY, product.chain[:-1] or (build.eye(d.shape[0]),)
        else:
            inner, outer = _of_scalar(setting, carrier, d), product.chain
        pieces.append(times(rest, inner, *map(setting.flipped, reversed(outer))))
    return expansion.collected(summands(plus(*pieces)), setting.same)


def _of_scalar(setting: Setting, carrier: Term, d: Term) -> Term:
    if carrier.op == "sum":
        return build.sum(carrier.args[0], _coefficient(setting, carrier.args[1], d))
    if carrier.op == "entry":
        a, i = carrier.args
        return _coefficient(setting, times(forms.picking(a.shape[0], i), a), d)
    gradients = []
    for word in expansion.monomials(carrier.args[0] if carrier.op == "trace" else carrier):
        scale, chain = UNITY if word.is_scalar else split(word).coefficient(), forms.chain_of(word)
        chain = chain if d in chain else tuple(map(setting.flipped, reversed(chain)))
        turned = (*chain[chain.index(d) + 1 :], *chain[: chain.index(d)])
        gradients.append(times(scale, *map(setting.flipped, reversed(turned or [forms.identity(d.shape)]))))
    return plus(*gradients)


def _gradient(setting: Setting, f: Term, variable: Term) -> Term | None:
    symbol = variable.args[0] if variable.op == "power" else variable
    d = UNITY if variable.is_scalar else build.sym("#d", *variable.shape)
    if (change := differential(f, symbol, d, setting.context)) is None:
        return None
    change = tidy(setting, change)
    for name in (sub for sub in forms.visible(f) if sub.op == "name"):
        if u := _logit(setting, name):  # its slope is π(1 - π)
            odds = (s for s in forms.visible(change) if s.op == "exp" and setting.agree(s.args[0], forms.minus(u)))
            for power in odds:
                change = forms.replaced(change, power, over(plus(UNITY, build.neg(name)), name))
            change = _tidy_scalars(setting, change)
    if not variable.is_scalar:
        return _coefficient(setting, change, d)
    pieces = (
        summands(change) if symbol is variable else [over(p, times(build.num(2), symbol)) for p in summands(change)]
    )
    return expansion.collected(pieces, setting.same)


def _tidy_scalars(setting: Setting, term: Term) -> Term:
    return brackets.tidied(setting, forms.mapped(term, lambda part: _tidy_scalars(setting, part)))


def _rules_used(setting: Setting, f: Term, variable: Term) -> list[str]:
    moving = [sub for sub in forms.visible(f) if moves(sub, variable) and sub is not variable]
    used = [_RULES[sub.op] for sub in moving if sub.op in _RULES and not (sub.op == "inv" and sub.is_scalar)]
    used += ["chain rule" for sub in moving if sub.op == "name" or (sub.op == "power" and sub.args[0].op == "add")]
    products = (base for sub in moving if sub.op == "mul" for base, _ in split(sub).scalars if forms.is_word(base))
    words = list(filter(None, (sum(moves(factor, variable) for factor in word.args) for word in products)))
    if words and not used and not variable.is_scalar:
        kinds = {"quadratic" if count > 1 else "linear" for count in words}
        return ["gradients of linear and quadratic forms" if len(kinds) > 1 else f"gradient of a {kinds.pop()} form"]
    used += ["product rule" for sub in moving if sub.op == "mul" and sum(moves(a, variable) for a in sub.args) > 1]
    return list(dict.fromkeys(used)) or ["differentiate term by term"]


def _prepared(setting: Setting, f: Term, variable: Term) -> Rewrite | None:
    """Open the names that hide the variable, and bring a polynomial to the forms whose gradients everybody knows."""
    moving = [sub for sub in forms.visible(f) if moves(sub, variable) and sub is not variable]
    if hiding := [sub for sub in moving if sub.op == "name" and not _logit(setting, sub)]:
        for name in hiding:
            f = forms.replaced(f, name, meaning(name))
        return Rewrite(f, tuple(("definition of ", name) for name in hiding))
    if variable.is_scalar or not f.is_scalar or any(sub.op in ("log", "exp", "name", "sqrt") for sub in moving):
        return None
    if found := sums.as_matrices.everywhere(setting, f):
        return found
    if forms.is_column(variable) and any(sub.op == "add" and not sub.is_scalar for sub in moving):
        result = expansion.expanded(f, setting.same, lambda part: moves(part, variable))
        return None if result is f else because(result, "expand")
    return None


@rule("optimum")
def best_values(setting: Setting, term: Term) -> Rewrite | None:
    (f, variable), point = term.args[0].args, setting.worked_out(term.args[0])
    if point is None:
        return None
    lemma = Relation("=", term.args[0], point)
    return because(forms.replaced(f, variable, point), "its value at the best point", lemmas=[lemma])


@rule("grad", "hessian")
def derivatives(setting: Setting, term: Term) -> Rewrite | None:
    f, variable = term.args
    if term.op == "hessian":
        return because(build.grad(build.grad(f, variable), variable), "the Hessian is the derivative of the gradient")
    if any(
        sub.op in (*forms.PENDING, "density") and (moves(sub, variable) or sub.op != "mean") for sub in forms.visible(f)
    ):
        return None
    if prepared := _prepared(setting, f, variable):
        return prepared._replace(term=with_args(term, (prepared.term, variable)))
    try:
        result = _gradient(setting, f, variable) or forms.zero(term.shape)
    except (RuleError, ValueError, expansion.TooLong):
        return None
    return Rewrite(result, tuple((words,) for words in _rules_used(setting, f, variable)))
